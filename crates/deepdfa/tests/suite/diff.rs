//! `diff` finds what was changed, and nothing in two samples of one source.

use std::fmt::Write as _;

use deepdfa::files::{CaseTimes, ReadOptions, read_path};
use deepdfa::reports::{CaseLog, Change, ChangeKind, Trend, diff};
use deepdfa::{Alphabet, Run, Traces};
use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::json;

use crate::shell::{Shell, repository};

/// Each event's name and wait.
type Case = Vec<(String, f64)>;

fn log_of(cases: &[Case]) -> CaseLog {
    let mut alphabet = Alphabet::default();
    let words =
        Vec::from_iter(cases.iter().map(|case| {
            Vec::from_iter(case.iter().map(|event| alphabet.intern(&event.0).unwrap()))
        }));
    let mut traces = Traces::new(alphabet);
    words
        .iter()
        .for_each(|word| traces.push(word, None).unwrap());
    CaseLog {
        name: "log".into(),
        traces,
        times: Vec::from_iter(cases.iter().map(|case| CaseTimes {
            waits: case.iter().map(|event| event.1).collect(),
            ..CaseTimes::default()
        })),
        has_templates: false,
    }
}

/// Its wait passes to the next event.
fn drop_step(case: &mut Case, name: &str) {
    while let Some(at) = case.iter().position(|event| event.0 == name) {
        let wait = case.remove(at).1;
        case.iter_mut()
            .skip(at)
            .take(1)
            .for_each(|next| next.1 += wait);
    }
}

/// A case's events depend on each other: some cases poll in long bursts, and some are slow throughout.
fn order(rng: &mut impl Rng) -> Case {
    let mut middle = ["invoice", "pick"];
    middle.shuffle(rng);
    let polls = if rng.random_bool(0.05) {
        200
    } else {
        rng.random_range(1..3)
    };
    let ending: &[&str] = if rng.random_bool(0.4) {
        &["gift", "wrap", "ship"]
    } else {
        &["label", "ship"]
    };
    let names = [
        &["order", "check"],
        &middle[..],
        &["pay"],
        &vec!["poll"; polls],
        ending,
    ]
    .concat();
    let pace = rng.random_range(1.0..3.0);
    (names
        .iter()
        .map(|&name| (name.to_owned(), pace * rng.random_range(1.0..2.0))))
    .collect()
}

/// Between two samples of 600 orders, where this share of the later ones is edited.
fn changes(share: f64, edit: impl Fn(&mut Case)) -> Vec<Change> {
    let mut rng = Run::new(0).rng(0);
    let [before, mut after] = [(); 2].map(|()| Vec::from_iter((0..600).map(|_| order(&mut rng))));
    after
        .iter_mut()
        .filter(|_| rng.random_bool(share))
        .for_each(edit);
    diff(&log_of(&before), &log_of(&after)).changes
}

fn in_brief(changes: &[Change]) -> Vec<(ChangeKind, Trend, &str)> {
    (changes
        .iter()
        .map(|own| (own.kind, own.trend, &*own.symbols[0])))
    .collect()
}

#[test]
fn each_sort_of_edit_is_one_change() {
    use {ChangeKind::*, Trend::*};
    let slow = |case: &mut Case| {
        (case.iter_mut().filter(|own| own.0 == "ship")).for_each(|own| own.1 *= 10.0)
    };
    let wait = |name: &str| (name.to_owned(), 0.0);
    type Edit<'a> = &'a dyn Fn(&mut Case);
    #[rustfmt::skip]
    let edits: [(f64, Edit<'_>, _); 8] = [
        (0.08, &|case| drop_step(case, "pay"), (Step, NoLongerAlways, "pay")),
        (1.0, &|case| drop_step(case, "pay"), (Step, Vanished, "pay")),
        (0.2, &|case| drop_step(case, "wrap"), (Rule, NoLongerAlways, "wrap")),
        (0.15, &|case| drop_step(case, "label"), (Rule, NoLongerAlways, "label")),
        (0.08, &|case| case.insert(2, wait("audit")), (Step, Appeared, "audit")),
        (0.08, &|case| case.swap(0, 1), (Order, Appeared, "check")),
        (0.08, &|case| case.insert(2, wait("check")), (Count, Appeared, "check")),
        (0.15, &slow, (Time, Slower, "ship")),
    ];
    for (share, edit, expected) in edits {
        assert_eq!(in_brief(&changes(share, edit)), [expected]);
    }
    let both = changes(0.5, |case| {
        drop_step(case, "check");
        slow(case);
    });
    assert_eq!(
        in_brief(&both),
        [(Step, NoLongerAlways, "check"), (Time, Slower, "ship")]
    );
    let has_check = |events: &[String]| events.contains(&"check".to_owned());
    assert!(
        !has_check(&both[0].examples[0].events) && has_check(&both[0].examples_before[0].events)
    );
}

#[test]
fn samples_of_one_source_show_nothing() {
    let mut rng = Run::new(1).rng(0);
    let mut shows = |sizes: [usize; 2]| {
        let [before, after] =
            sizes.map(|size| log_of(&Vec::from_iter((0..size).map(|_| order(&mut rng)))));
        !diff(&before, &after).changes.is_empty()
    };
    let sizes = [[300, 300], [1000, 20], [5, 5], [0, 9], [0, 0]].repeat(20);
    assert!(sizes.into_iter().filter(|&sizes| shows(sizes)).count() <= 2);
}

#[test]
fn two_files_and_one_that_is_split_give_the_same_changes() {
    let shell = Shell::new();
    let rows = |period: &str, is_changed: bool| {
        let mut rows = String::new();
        for case in 0..40 {
            let is_kept = |name: &&str| !(is_changed && case % 2 == 0 && *name == "pay");
            for name in ["order", "pay", "ship"].into_iter().filter(is_kept) {
                writeln!(rows, "{period}{case},{name},{period}").unwrap();
            }
        }
        rows
    };
    let header = "case,activity,period\n";
    for (earlier, later) in [("before", "after"), ("week9", "week10"), ("A", "B")] {
        let (before, after) = (rows(earlier, false), rows(later, true));
        shell.write("before.csv", &[header, &before].concat());
        shell.write("after.csv", &[header, &after].concat());
        shell.write("both.csv", &[header, &after, &before].concat());
        let changes = &shell
            .succeed("deepdfa diff before.csv after.csv --json")
            .json()["changes"];
        assert_eq!(
            &shell
                .succeed("deepdfa diff both.csv --by period --json")
                .json()["changes"],
            changes
        );
        let first = ["symbols", "before", "after"].map(|key| changes[0][key].clone());
        assert_eq!(first, [json!(["pay"]), json!(40), json!(20)]);
        assert!(changes[0]["p_value"].as_f64().unwrap() < 1e-5 && changes[1].is_null());
    }
    shell.write("three.csv", &(shell.read("both.csv") + &rows("C", false)));
    shell.fail(
        "deepdfa diff three.csv --by period",
        &["A B C", "--before", "--after"],
    );
    shell.fail(
        "deepdfa diff three.csv --by period --after D",
        &["no case has the value D"],
    );
    shell.fail(
        "deepdfa diff three.csv --by week",
        &["week", "no such column"],
    );
    shell.fail("deepdfa diff before.csv --by period", &["two values"]);
    shell.fail("deepdfa diff before.csv", &["two logs"]);
    let against_rest = shell
        .succeed("deepdfa diff three.csv --by period --after b")
        .stdout;
    assert!(
        against_rest.contains("80 of 80 (100%) before, 20 of 40 (50.00%) after"),
        "{against_rest}"
    );
}

#[test]
fn a_split_column_is_plain_text_and_times_say_which_side_is_earlier() {
    let shell = Shell::new();
    for (earlier, later) in [
        ("28/02/2024", "06/03/2024"),
        ("March", "April"),
        ("1.1", "1.10"),
        ("NA", "EU"),
    ] {
        let row = |case: usize| {
            let (day, period) = if case < 9 { (13, earlier) } else { (20, later) };
            format!(
                "c{case},a,2024-03-{day} 10:00:00,{period}\nc{case},b,2024-03-{day} 10:00:05,{period}\n"
            )
        };
        shell.write(
            "log.csv",
            &format!(
                "case,activity,time,period\n{}",
                String::from_iter((0..20).map(row))
            ),
        );
        let found = shell
            .succeed("deepdfa diff log.csv --by period --json")
            .json();
        assert_eq!(
            [&found["before"]["cases"], &found["after"]["cases"]],
            [9, 11],
            "{earlier}"
        );
    }
}

#[test]
fn templates_are_found_in_both_logs_together() {
    let shell = Shell::new();
    for (name, users) in [("few.log", 3), ("many.log", 16), ("more.log", 20)] {
        let line = |case: u8| {
            format!(
                "10:00:00 Received o-{case} from x{}\n",
                char::from(b'g' + case % users)
            )
        };
        shell.write(name, &String::from_iter((0..200).map(line)));
    }
    for logs in ["few.log many.log", "few.log more.log", "more.log few.log"] {
        let found = shell
            .succeed(&format!(
                "deepdfa diff {logs} --case-pattern 'o-[0-9]+' --json"
            ))
            .json();
        assert_eq!(found["changes"], json!([]), "{logs}");
    }
}

#[test]
fn a_span_takes_its_duration() {
    let shell = Shell::new();
    for (name, seconds) in [("a.json", 1), ("b.json", 90)] {
        let span = |trace: i64, name, start: i64, end: i64| {
            let [start, end] = [start, end].map(|own| (1_709_539_200 + own) * 1_000_000_000);
            json!({"traceId": format!("t{trace}"), "name": name, "startTimeUnixNano": start, "endTimeUnixNano": end})
        };
        let spans =
            (0..30).flat_map(|own| [span(own, "send", 0, 1), span(own, "query", 2, 2 + seconds)]);
        shell.write(
            name,
            &json!({"resourceSpans": [{"scopeSpans": [{"spans": Vec::from_iter(spans)}]}]})
                .to_string(),
        );
    }
    let changes = &shell.succeed("deepdfa diff a.json b.json --json").json()["changes"];
    assert_eq!(changes[0]["statement"], "`query` takes over 1.0 s");
    assert_eq!(
        [&changes[0]["median_seconds"], &changes[1]],
        [&json!([1.0, 90.0]), &json!(null)]
    );
    shell.write("f.ltlf", "F query");
    let report = shell.succeed("deepdfa report f.ltlf b.json --json").json();
    assert_eq!(
        [
            &report["steps"][0]["median_seconds"],
            &report["median_case_seconds"]
        ],
        [90.0, 92.0]
    );
}

/// The figures of `docs/reports.md`, which `--nocapture` shows.
#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn in_public_logs_a_dropped_step_comes_first_and_halves_show_nothing() {
    for name in ["receipt", "a22f0n00", "a22f0n10"] {
        let path = repository().join(format!("../shared/data/processes/{name}.xes.gz"));
        let file = read_path(path, &CaseLog::read_options(ReadOptions::default(), None)).unwrap();
        let case = |index: usize| {
            let waits = file
                .times
                .get(index)
                .into_iter()
                .flat_map(|own| &own.waits)
                .copied()
                .chain(std::iter::repeat(f64::NAN));
            Case::from_iter(file.traces.names(index).map(str::to_owned).zip(waits))
        };
        let (mut cases, mut rng) = (
            Vec::from_iter((0..file.traces.len()).map(case)),
            Run::new(0).rng(0),
        );
        let half = cases.len() / 2;
        let mut shows = || {
            cases.shuffle(&mut rng);
            !diff(&log_of(&cases[..half]), &log_of(&cases[half..]))
                .changes
                .is_empty()
        };
        let false_alarms = (0..200).filter(|_| shows()).count();

        let has = |case: &Case, step: &str| case.iter().any(|event| event.0 == step);
        let (mut missed, mut by_share) = (Vec::new(), 0);
        let is_common =
            |step: &&String| 4 * cases.iter().filter(|case| has(case, step)).count() >= cases.len();
        let steps =
            Vec::from_iter(file.traces.alphabet().names().iter().filter(is_common)).repeat(5);
        for &step in &steps {
            cases.shuffle(&mut rng);
            let mut after = cases[half..].to_vec();
            let edited = after
                .iter_mut()
                .filter(|case| has(case, step))
                .take(half * 8 / 100);
            edited.for_each(|case| drop_step(case, step));
            // The simplest rival takes the step whose number of cases moved most.
            let having =
                |cases: &[Case], step: &str| cases.iter().filter(|case| has(case, step)).count();
            let names = file.traces.alphabet().names().iter();
            let moved =
                names.max_by_key(|own| having(&cases[..half], own).abs_diff(having(&after, own)));
            by_share += usize::from(moved == Some(step));
            let found = diff(&log_of(&cases[..half]), &log_of(&after)).changes;
            missed.extend(
                found
                    .first()
                    .is_none_or(|first| first.symbols[0] != *step)
                    .then_some(step),
            );
        }
        missed.sort();
        println!(
            "{name}: {false_alarms} of 200 halves show a change; of {} drops it misses {missed:?}, and the rival finds {by_share}",
            steps.len()
        );
        assert!(
            false_alarms <= 10 && 10 * missed.len() < steps.len(),
            "{name}"
        );
    }
}
