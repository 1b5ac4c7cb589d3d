use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use deepdfa_harness::{Outcome, Record};

use crate::{Lab, assert_has, succeed, xtask};

const TINY: &str = r#"
title = "Tiny"
command = "reproduce"

[[problems]]
name = "T4"
target = "tomita"
language = 4
train = { lengths = [0, 8], size = 150 }
test = { lengths = [16, 16], size = 20 }
files.train = "t4.abd"

[[methods]]
name = "edsm"
seeds = 3
time_limit = 100

# It always runs to its limit, so a sweep is still going when the test kills it.
[[methods]]
name = "deepdfa"
settings = { states = 32, epochs = 1000000 }
time_limit = 2

[[tables]]
title = "Tiny"
rows = ["method"]
columns = ["test_accuracy", "exact"]
"#;

#[test]
fn a_killed_sweep_resumes_losing_no_run_and_repeating_none() {
    let lab = Lab::new(TINY);
    let mut child = lab
        .command("reproduce tiny --jobs 1")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("[3/4]")));
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());

    let journal = fs::read_dir(lab.path("results/tiny/journal"))
        .unwrap()
        .map(|file| file.unwrap().path());
    let files = journal.filter(|path| path.extension().is_some_and(|ending| ending == "csv"));
    let survivors: Vec<_> = files
        .flat_map(|path| Record::read(&path).unwrap())
        .collect();
    assert_eq!(survivors.len(), 3);

    let (table, progress) = lab.succeed("reproduce tiny --jobs 1");
    assert_has(&progress, &["1 run and 3 reused"]);
    assert_has(
        &table,
        &[
            "| EDSM | 3 | 100 ± 0 | 3/3 |",
            "| DeepDFA | 1 (1 cut short) |",
        ],
    );
    let records = Record::read(&lab.path("results/tiny/runs.csv")).unwrap();
    assert!(survivors.iter().all(|record| records.contains(record)));
    assert_eq!(records[3].outcome, Outcome::CutShort);
}

#[test]
fn a_dry_run_lists_the_jobs_and_writes_nothing() {
    let lab = Lab::new(TINY);
    let (list, _) = lab.succeed("reproduce all --dry-run --jobs 1");
    assert_eq!(list.lines().count(), 5);
    assert_has(
        &list,
        &["edsm [EDSM], seed #2, at most 100 s", "4 jobs", "5 min 2 s"],
    );
    assert_has(
        &lab.succeed("reproduce tiny --dry-run --shard 2/3").0,
        &["1 jobs"],
    );
    assert!(!lab.path("results").exists());
}

#[test]
fn a_method_with_no_time_limit_is_listed_and_reported_so() {
    let lab = Lab::new(&TINY.replace("time_limit = 100", "time_limit = inf"));
    assert_has(
        &lab.succeed("reproduce tiny --dry-run").0,
        &["seed #2, no time limit", "some stop only by their own rule"],
    );
    lab.succeed("reproduce tiny --methods edsm");
    assert_has(
        &lab.read("results/tiny/table.md"),
        &["EDSM: 3 seeds, with no time limit and up to 4000 MB"],
    );
}

#[test]
fn a_failed_run_is_recorded_and_fails_the_command() {
    let lab = Lab::new(TINY);
    lab.write("data/t4.abd", "1 1\n1 1 a\n");
    lab.fail(
        "reproduce tiny --data data --methods edsm",
        &["3 of the runs failed"],
    );
    assert_has(
        &lab.read("results/tiny/table.md"),
        &["| 3 (3 failed) | failed |", "| DeepDFA | 0 | not run |"],
    );
}

#[test]
fn a_bad_argument_is_named_with_the_valid_choices() {
    let lab = Lab::new(TINY);
    lab.fail("reproduce tinny", &["`tinny`", "tiny, all"]);
    lab.fail("ablation tiny", &["`ablation` has no experiment `tiny`"]);
    lab.fail(
        "reproduce tiny --methods edsm,sat",
        &["`sat`", "deepdfa, edsm"],
    );
    lab.fail("reproduce tiny --profile fast", &["fast", "`quick`"]);
    lab.fail("reproduce tiny --shard 0/2", &["from 1 to N"]);
    lab.fail("reproduce tiny --data nowhere", &["nowhere", "t4.abd"]);
    assert!(!lab.path("results").exists());
}

#[test]
fn the_command_ends_with_a_table_that_fits_a_terminal_and_the_paths() {
    let columns = r#""train_accuracy", "balanced_accuracy", "states", "extra_states", "target_states", "train_traces",
        "train_positive", "train_length", "test_traces", "answered", "solved", "seconds", "test_accuracy""#;
    let lab = Lab::new(&TINY.replace(r#""test_accuracy""#, columns));
    let (out, _) = lab.succeed("reproduce tiny --methods edsm");
    assert!(out.lines().all(|line| line.chars().count() <= 120), "{out}");
    assert_has(
        &out,
        &[
            "| EDSM | 3 | 100 | 100 | 4 |",
            "Only in the files: deviations;",
            "results/tiny/table.tex",
        ],
    );
    assert!(out.ends_with("results/README.md\n"));
}

#[test]
fn two_series_of_one_learner_stand_side_by_side() {
    let second = "[[methods]]\nname = 'edsm'\nseries = 'again'\nlabel = 'Again'\ntime_limit = 100\n[[tables]]";
    let lab = Lab::new(&TINY.replace("[[tables]]", second));
    assert_has(
        &lab.succeed("reproduce tiny --methods edsm").0,
        &["| EDSM | 3 |", "| Again | 1 |"],
    );
}

#[test]
fn the_experiments_of_the_project_load() {
    let (list, _) = succeed(xtask("reproduce all --dry-run --profile paper"));
    // 7 languages, each with 5 seeds of 3 + 6 + 3 + 1 stochastic variants, and 3 exact ones.
    assert_has(
        &list,
        &["table1: 476 jobs", "table2: 476 jobs", "frontier: "],
    );
}
