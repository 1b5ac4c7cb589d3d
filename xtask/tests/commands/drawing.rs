//! Tables, claims and figures from made-up records, whose summaries are worked out by hand.

use deepdfa_harness::{Experiment, Outcome, Profile, Record};

use crate::{Lab, assert_has};

pub const SHOWN: &str = r#"
title = "Shown"
command = "reproduce"

[[problems]]
name = "a|b_<i> 5%"
target = "tomita"
language = 4
train = { lengths = [0, 8], size = 150 }

[every_method]
time_limit = 10
seeds = 4

[[methods]]
name = "deepdfa"
variant = "D{settings.states}"
vary.settings.states = [30, 10, 5]

[[methods]]
name = "sat"

[[methods]]
name = "edsm"
addition = true

[[tables]]
title = "Main"
rows = ["problem", "method"]
best_half = ["test_accuracy"]
columns = ["test_accuracy", "exact"]
published = { heading = "Paper", columns = ["test_accuracy"], rows = [["a|b_<i> 5%", "deepdfa", "99 ± 1"]] }

[[tables]]
name = "wide"
title = "Wide"
rows = ["flipped"]
across = "method"
columns = ["trusted_wrong"]

[[figures]]
name = "states"
title = "States"
kind = "box"
x = "problem"
y = "states"

[[claims]]
text = "Perfect."
method = "deepdfa"
each = "variant"
where.method = ["deepdfa"]
measure = "test_accuracy"
rule = { at_least = 100 }

[[claims]]
text = "Beats SAT."
method = "deepdfa"
each = "problem"
measure = "test_accuracy"
rule = { at_least = "sat" }

[[claims]]
text = "Small."
method = "deepdfa"
each = "problem"
measure = "extra_states"
rule = { at_most = -1 }

[[claims]]
text = "Beats EDSM."
method = "deepdfa"
each = "problem"
measure = "exact"
rule = { at_least = "edsm" }

[[claims]]
text = "Faster than SAT."
method = "deepdfa"
each = "problem"
measure = "seconds"
rule = { at_most = "sat" }
"#;

/// D30 ties with D10 on dev and has more weights. D5 is perfect when it answers, and mostly does not.
pub fn recorded() -> Lab {
    let lab = Lab::new(SHOWN);
    let experiment = Experiment::load(&lab.path("experiments/tiny.toml")).unwrap();
    let mut records = experiment.planned(Profile::Standard).unwrap();
    for record in records.iter_mut().filter(|record| record.method != "edsm") {
        (record.target_states, record.dev_traces) = (Some(4), Some(20));
        record.data = Some("digest".to_owned());
        record.seconds = Some(if record.method == "sat" { 0.01 } else { 2.0 });
        let (weights, dev, test) = match (record.variant.as_str(), record.repeat) {
            ("D30", _) => (1830, 0.75, 1.0),
            ("D10", repeat) => (
                210,
                [0.5, 1.0, 0.5, 1.0][repeat],
                [1.0, 0.9, 0.6, 0.7][repeat],
            ),
            ("D5", 0) => (55, 1.0, 1.0),
            (_, repeat) => {
                record.outcome = if repeat == 0 {
                    Outcome::OutOfMemory
                } else {
                    Outcome::OutOfTime
                };
                continue;
            }
        };
        (record.outcome, record.states, record.weights) =
            (Outcome::Finished, Some(4), Some(weights));
        (
            record.dev_accuracy,
            record.test_accuracy,
            record.balanced_accuracy,
        ) = (Some(dev), Some(test), Some(test));
        (record.exact, record.trusted) = (Some(test == 1.0), Some(test > 0.8));
    }
    lab.write("results/tiny/runs.csv", Record::to_csv(&records));
    lab.succeed("report");
    lab
}

#[test]
fn the_small_print_gives_each_number_of_seeds() {
    let lab = recorded();
    let mut records = Record::read(&lab.path("results/tiny/runs.csv")).unwrap();
    records.retain(|record| record.variant != "D5" || record.repeat < 2);
    lab.write("results/tiny/runs.csv", Record::to_csv(&records));
    lab.succeed("report");
    assert_has(&lab.read("results/tiny/table.md"), &["D5: 4 or 2 seeds,"]);
}

#[test]
fn a_table_chooses_on_dev_and_owns_up_to_every_missing_run() {
    let lab = recorded();
    assert_has(
        &lab.read("results/tiny/table.md"),
        &[
            "| DeepDFA | D10 | 4 | 80 ± 14.1 | 99 ± 1 | 80 ± 18.3 | 1/4 |",
            "| SAT | | 4 (3 o.o.t., 1 o.o.m.) | \\> 10 s (3), \\> 4 GB (1) | | – | 0/4 |",
            "| EDSM† | | 0 | not run | | – | – |",
            "Profile standard",
            "DeepDFA, chosen on dev accuracy from D30, D10, D5: 4 seeds, up to 10 s",
        ],
    );
    assert_has(
        &lab.read("results/tiny/table.csv"),
        &["deepdfa,D10,4,0,0,0,0,0,0,0,0,80.0,14.142136,99 ± 1,80.0,18.257419,25.0"],
    );
    assert_has(
        &lab.read("results/tiny/wide.md"),
        &["| 0% | D10 | 4 | 1/2 | | 4 (3 o.o.t., 1 o.o.m.) |"],
    );
}

#[test]
fn each_claim_gets_a_verdict_from_the_records() {
    assert_has(
        &recorded().read("results/tiny/README.md"),
        &[
            "| Perfect. | **holds in part** |",
            "Unsettled at D5: 100, from 4 runs (3 o.o.t.). Missed at D10: 80 ± 18.3.",
            "| Beats SAT. | **holds** |",
            "| Small. | **does not hold** |",
            "| Beats EDSM. | **not tested** |",
            "| Faster than SAT. | **holds** |",
            r"2 ± 0 against \> 10 s (3), \> 4 GB (1)",
        ],
    );
}

#[test]
fn the_overview_gives_each_claim_one_line_and_links_to_the_rest() {
    let overview = recorded().read("results/README.md");
    assert_has(
        &overview,
        &[
            "| [Shown](<tiny/README.md>) | `cargo xtask reproduce tiny --experiments DIR` | 16 of 20 |",
            "| Perfect. | **holds in part** | Met in 1 of 3, unsettled in 1. Test accuracy, furthest at D10: 80 ± 18.3. |",
        ],
    );
    assert!(!overview.contains("Main") && !overview.contains("states.svg"));
}

/// The records, after a change to those of one variant.
pub fn changed(variant: &str, change: impl Fn(&mut Record)) -> Lab {
    let lab = recorded();
    let mut records = Record::read(&lab.path("results/tiny/runs.csv")).unwrap();
    records
        .iter_mut()
        .filter(|run| run.variant == variant)
        .for_each(change);
    lab.write("results/tiny/runs.csv", Record::to_csv(&records));
    lab.succeed("report");
    lab
}

#[test]
fn no_claim_holds_on_refusals_alone() {
    let lab = changed("SAT", |run| {
        (run.outcome, run.refused) = (Outcome::OutOfMemory, Some(true));
        run.needed_memory_mb = Some(24_600 + 8000 * run.repeat);
    });
    assert_has(
        &lab.read("results/tiny/README.md"),
        &[
            "| Beats SAT. | **not tested** |",
            "| Faster than SAT. | **not tested** |",
            "| SAT | | 4 (4 refused) | needs about 25 to 49 GB | | – | – |",
        ],
    );
}

#[test]
fn a_rival_is_met_only_on_the_targets_that_both_have_run() {
    let lab = changed("D10", |run| run.instance = usize::from(run.repeat > 0));
    assert_has(
        &lab.read("results/tiny/README.md"),
        &["| Beats SAT. | **holds** |", r": 100 against \> 10 s"],
    );
}

#[test]
fn an_unfitted_networks_automaton_is_marked_and_not_averaged() {
    let lab = changed("D30", |run| {
        run.fitted = Some(run.repeat > 0);
        run.dev_accuracy = Some(1.0);
        run.test_accuracy = Some(if run.repeat > 0 { 1.0 } else { 0.5 });
    });
    assert_has(
        &lab.read("results/tiny/README.md"),
        &["D30: 100 ± 0, from 4 runs (1 unfitted)"],
    );
}

#[test]
fn a_method_has_one_colour_whatever_stands_beside_it() {
    let lab = recorded();
    let alone = "[[figures]]\nname = 'alone'\ntitle = 'Alone'\nkind = 'line'\nx = 'problem'\ny = 'states'\nwhere.method = ['edsm']";
    lab.write("experiments/tiny.toml", format!("{SHOWN}\n{alone}"));
    lab.succeed("report");
    let last_in_legend = |figure| {
        let svg = lab.read(&format!("results/tiny/{figure}.svg"));
        let after = svg.split_once("EDSM†").unwrap().1;
        after.split_once("stroke=").unwrap().1[..9].to_owned()
    };
    assert_eq!(last_in_legend("alone"), last_in_legend("states"));
}

#[test]
fn a_name_stays_text_in_every_format() {
    let lab = recorded();
    assert_has(&lab.read("results/tiny/table.md"), &[r"| a\|b\_\<i\> 5% |"]);
    assert_has(
        &lab.read("results/tiny/table.tex"),
        &[r"a$|$b\_$<$i$>$ 5\% & DeepDFA & D10 & 4 & 80 $\pm$ 14.1"],
    );
    assert_has(
        &lab.read("results/tiny/states.svg"),
        &["a|b_&lt;i&gt; 5%", "Target&apos;s size"],
    );
}

#[test]
fn the_check_finds_stale_missing_and_left_over_files() {
    let lab = recorded();
    lab.succeed("report --check");
    lab.write("results/tiny/table.md", "edited");
    lab.write("results/tiny/old.svg", "");
    std::fs::remove_file(lab.path("results/tiny/states.svg")).unwrap();
    lab.fail(
        "report --check",
        &[
            "table.md is stale",
            "states.svg is stale",
            "old.svg is drawn by no",
        ],
    );
    assert_eq!(lab.read("results/tiny/table.md"), "edited");
}

#[test]
fn an_experiment_can_show_the_runs_of_another() {
    let lab = recorded();
    let borrower = "title = 'Borrower'\ncommand = 'reproduce'
        tables = [{ title = 'Data', from = 'tiny', rows = ['flipped'], columns = ['dev_traces'] }]";
    lab.write("experiments/borrower.toml", borrower);
    lab.write(
        "experiments/idle.toml",
        "title = 'Idle'\ncommand = 'ablation'\nextends = 'tiny'",
    );
    lab.succeed("report");
    assert_has(&lab.read("results/borrower/table.md"), &["| 0% | 20 |"]);
    assert_has(
        &lab.read("results/README.md"),
        &["| Idle | `cargo xtask ablation idle --experiments DIR` | not run |"],
    );
    assert_has(
        &lab.succeed("reproduce borrower --dry-run").0,
        &["tiny: 20 jobs"],
    );
}

#[test]
fn a_mistake_in_what_to_show_stops_the_command_before_any_run() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            r#"["trusted_wrong"]"#,
            r#"["wrong"]"#,
            &["`wrong`", "`test_accuracy`"],
        ),
        (r#"["flipped"]"#, r#"["noise"]"#, &["`noise`", "`flipped`"]),
        (r#""box""#, r#""pie""#, &["`pie`", "`line`"]),
        (
            r#"["deepdfa"]"#,
            r#"["deep"]"#,
            &[r#"unknown method "deep""#, r#""edsm""#],
        ),
        (
            r#""deepdfa", "99"#,
            r#""dfa", "99"#,
            &[r#"unknown method "dfa""#],
        ),
        (r#", "99 ± 1""#, "", &["2 keys, then 1 figures"]),
        (
            r#"at_least = "sat""#,
            r#"at_least = "lstar""#,
            &[r#"unknown method "lstar""#],
        ),
        (
            r#"name = "wide""#,
            "name = 'wide'\nmain = true",
            &["`main` needs `published`"],
        ),
        (
            r#"measure = "exact""#,
            "measure = 'exact'\nstatistic = 'median'",
            &["no median"],
        ),
        (r#""wide""#, r#""runs""#, &[r#""runs" is taken"#]),
        (r#""wide""#, r#""../wide""#, &["names a file"]),
        (
            r#"name = "wide""#,
            "name = 'wide'\nfrom = 'other'",
            &["`other`", "tiny"],
        ),
    ];
    for (from, to, expected) in cases {
        assert!(SHOWN.contains(from), "{from}");
        let lab = Lab::new(&SHOWN.replacen(from, to, 1));
        lab.fail("reproduce tiny", &[expected, &["tiny.toml"][..]].concat());
        assert!(!lab.path("results").exists());
    }
}
