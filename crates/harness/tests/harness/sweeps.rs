use std::fs;
use std::num::NonZeroUsize;
use std::time::Instant;

use deepdfa_harness::{HarnessError, Outcome, Profile, Record, Selection, Shard, Source, Sweep};

use crate::{Lab, TINY, edited};

fn everything() -> Selection {
    Selection::default()
}

fn only(method: &str) -> Selection {
    Selection {
        methods: Some(vec![method.to_owned()]),
        ..everything()
    }
}

fn timeless(mut records: Vec<Record>) -> Vec<Record> {
    records.iter_mut().for_each(|record| record.seconds = None);
    records
}

#[test]
fn a_record_scores_the_automaton_and_the_network() {
    let lab = Lab::new();
    assert_eq!(lab.run(TINY, &everything()).unwrap(), 10);
    let records = lab.records();
    let (edsm, deepdfa) = (&records[0], &records[1]);
    assert_eq!(
        (edsm.outcome, edsm.exact, edsm.states),
        (Outcome::Finished, Some(true), Some(4))
    );
    for accuracy in [
        edsm.train_accuracy,
        edsm.dev_accuracy,
        edsm.test_accuracy,
        edsm.balanced_accuracy,
        edsm.mixed_accuracy,
    ] {
        assert_eq!(accuracy, Some(1.0));
    }
    assert_eq!(
        (edsm.train_traces, edsm.train_length, edsm.weights),
        (Some(150), Some(8), None)
    );
    assert_eq!(deepdfa.weights, Some(2 * 4 * 4 + 4));
    assert!(
        deepdfa
            .network_train_accuracy
            .and(deepdfa.network_dev_accuracy)
            .is_some()
    );
    assert!(deepdfa.settings.contains(r#""loss":"paper""#));
    assert_eq!(deepdfa.data, edsm.data);
}

#[test]
fn a_run_is_reused_only_for_the_same_settings_and_data() {
    let lab = Lab::new();
    lab.run(TINY, &everything()).unwrap();
    let first = lab.records();
    assert_eq!(lab.run(TINY, &everything()).unwrap(), 0);
    assert_eq!(lab.records(), first);
    for (from, to, changed) in [
        ("epochs = 3", "epochs = 4", 8),
        ("time_limit = 600", "time_limit = 601", 10),
        ("size = 150", "size = 151", 10),
        ("size = 50", "size = 51", 10),
    ] {
        assert_eq!(
            lab.run(&edited(from, to), &everything()).unwrap(),
            changed,
            "{to}"
        );
    }
}

#[test]
fn committed_records_alone_are_not_reused() {
    let lab = Lab::new();
    lab.run(TINY, &everything()).unwrap();
    assert_eq!(
        fs::read_to_string(lab.path("out/journal/.gitignore")).unwrap(),
        "*\n"
    );
    fs::remove_dir_all(lab.path("out/journal")).unwrap();
    assert_eq!(lab.run(TINY, &everything()).unwrap(), 10);
}

#[test]
fn shards_merge_to_the_records_of_one_sweep() {
    let (whole, sharded) = (Lab::new(), Lab::new());
    whole.run(TINY, &everything()).unwrap();
    let run_shard = |shard: &str| {
        let shard = Some(shard.parse().unwrap());
        sharded
            .run(
                TINY,
                &Selection {
                    shard,
                    ..everything()
                },
            )
            .unwrap()
    };
    assert_eq!(["3/3", "1/3", "2/3"].map(run_shard), [3, 4, 3]);
    assert!(!sharded.path("out/runs.csv").exists());
    assert_eq!(sharded.run(TINY, &everything()).unwrap(), 0);
    assert_eq!(timeless(sharded.records()), timeless(whole.records()));
    for bad in ["0/3", "4/3", "3", "1/0", "a/b"] {
        assert!(bad.parse::<Shard>().is_err(), "{bad}");
    }
}

#[test]
fn some_methods_keep_the_records_of_the_others() {
    let lab = Lab::new();
    lab.run(TINY, &only("deepdfa")).unwrap();
    let before = lab.records();
    assert_eq!(before[0].outcome, Outcome::NotRun);

    fs::remove_dir_all(lab.path("out/journal")).unwrap();
    assert_eq!(lab.run(TINY, &only("edsm")).unwrap(), 2);
    let after = lab.records();
    assert_eq!(after[0].outcome, Outcome::Finished);
    assert_eq!(after[1..5], before[1..5]);

    let quick = Selection {
        profile: Profile::Quick,
        ..only("edsm")
    };
    for (text, selection) in [
        (TINY.to_owned(), quick),
        (edited("epochs = 3", "epochs = 4"), only("edsm")),
        (edited("size = 150", "size = 151"), only("edsm")),
    ] {
        let error = lab.run(&text, &selection).unwrap_err();
        assert!(
            matches!(error, HarnessError::WouldLoseRecords { .. }),
            "{error}"
        );
        assert_eq!(lab.records(), after);
    }
}

#[test]
fn each_limit_is_an_outcome() {
    for (limit, edsm) in [
        ("time_limit = 0", Outcome::OutOfTime),
        (
            "time_limit = 600\nmemory_limit_mb = 0",
            Outcome::OutOfMemory,
        ),
    ] {
        let lab = Lab::new();
        lab.run(&edited("time_limit = 600", limit), &only("edsm"))
            .unwrap();
        let record = &lab.records()[0];
        assert_eq!((record.outcome, record.states), (edsm, None));
    }
}

#[test]
fn a_run_may_have_no_time_limit() {
    let lab = Lab::new();
    let text = edited("time_limit = 600", "time_limit = inf");
    lab.run(&text, &only("edsm")).unwrap();
    let record = &lab.records()[0];
    assert_eq!(
        (record.outcome, record.time_limit),
        (Outcome::Finished, f64::INFINITY)
    );
    assert_eq!(lab.run(&text, &only("edsm")).unwrap(), 0);
}

const FROM_FILES: &str = r#"
title = "Files"
command = "reproduce"

[[problems]]
name = "{id}"
vary.id = ["one-class", "both-labels", "even", "absent"]
files = { train = "{id}.abd", test = "test.csv", unseen = true }

[[problems]]
name = "flipped"
flipped = 1
files = { train = "even.abd", test = "test.csv" }

[[methods]]
name = "edsm"
time_limit = 600
"#;

#[test]
fn problems_come_from_files_and_one_failure_stops_no_other() {
    let lab = Lab::new();
    lab.write("one-class.abd", "2 1\n1 0\n1 1 a\n");
    lab.write("both-labels.abd", "2 1\n1 1 a\n0 1 a\n");
    lab.write("even.abd", "4 1\n1 0\n0 1 a\n1 2 a a\n0 3 a a a\n");
    lab.write(
        "test.csv",
        "trace,label\na a,1\na a a a,1\na a a a,1\na a a a a,0\n",
    );
    let selection = Selection {
        data: Some(lab.path("")),
        ..everything()
    };
    assert_eq!(lab.run(FROM_FILES, &selection).unwrap(), 4);

    let records = lab.records();
    let outcomes: Vec<_> = records.iter().map(|record| record.outcome).collect();
    use Outcome::{Failed, Finished, NoFit, NotRun};
    assert_eq!(outcomes, [Failed, NoFit, Finished, NotRun, Finished]);
    let summary = |record: &Record| (record.source, record.test_traces, record.test_accuracy);
    assert_eq!(summary(&records[2]), (Source::Files, Some(2), Some(1.0)));
    assert_eq!(summary(&records[4]), (Source::Files, Some(4), Some(0.0)));
    let csv = fs::read_to_string(lab.path("out/runs.csv")).unwrap();
    assert!(!csv.contains(lab.0.path().to_str().unwrap()));

    assert_eq!(
        lab.run(FROM_FILES, &selection).unwrap(),
        1,
        "only the failure runs again"
    );
    lab.run(FROM_FILES, &everything()).unwrap();
    assert_eq!(
        lab.records()[2],
        records[2],
        "a sweep without the files keeps their records"
    );

    fs::remove_file(lab.path("test.csv")).unwrap();
    let message = lab.run(FROM_FILES, &selection).unwrap_err().to_string();
    assert!(message.contains("test.csv"), "{message}");
}

#[test]
fn a_resumed_sweep_makes_only_the_runs_that_the_records_lack() {
    let lab = Lab::new();
    lab.run(TINY, &only("edsm")).unwrap();
    fs::remove_dir_all(lab.path("out/journal")).unwrap();
    let new_runs = |deadline| {
        let sweep = Sweep::new(&lab.load(TINY).unwrap(), &everything(), &lab.path("out"));
        let sweep = sweep.unwrap().resuming(true).until(deadline);
        sweep
            .run(NonZeroUsize::MIN, |run, reused| {
                assert_eq!(reused, run.method == "edsm")
            })
            .unwrap()
            .len()
            - 2
    };
    let before = lab.records();
    assert_eq!(new_runs(Some(Instant::now())), 0);
    assert_eq!(lab.records(), before);
    assert_eq!(new_runs(None), 8);
}

#[test]
fn a_refusal_is_told_from_a_search_that_reached_the_limit() {
    let refused = |megabytes: usize| {
        let lab = Lab::new();
        let sat = format!("name = 'sat'\nmemory_limit_mb = {megabytes}");
        let noisy = edited("name = \"edsm\"", &sat)
            .replace("vary.language = [4, 6]", "language = 4\nflipped = 0.3");
        lab.run(&noisy, &only("sat")).unwrap();
        let run = lab.records().remove(0);
        assert_eq!(run.outcome, Outcome::OutOfMemory);
        run.refused
    };
    assert_eq!((refused(0), refused(12)), (Some(true), Some(false)));
}

#[test]
fn only_a_network_that_must_fit_is_marked_when_it_does_not() {
    let lab = Lab::new();
    lab.run(TINY, &everything()).unwrap();
    assert!(lab.records().iter().all(|run| run.fitted.is_none()));
    for (epochs, fitted) in [(1, false), (300, true)] {
        let (lab, method) = (
            Lab::new(),
            format!("must_fit = true\nsettings.epochs = {epochs}"),
        );
        lab.run(&edited("settings.epochs = 3", &method), &everything())
            .unwrap();
        assert_eq!(
            lab.records().iter().any(|run| run.fitted == Some(true)),
            fitted
        );
    }
}

#[test]
fn majority_labels_let_an_exact_method_answer_on_rounded_beliefs() {
    let noisy = edited("target =", "symbol_noise = 1\ntarget =");
    for (majority, outcome) in [(false, Outcome::NoFit), (true, Outcome::Finished)] {
        let (lab, method) = (
            Lab::new(),
            format!("name = 'edsm'\nmajority_labels = {majority}"),
        );
        lab.run(&noisy.replace("name = \"edsm\"", &method), &only("edsm"))
            .unwrap();
        assert_eq!(lab.records()[0].outcome, outcome);
    }
}

#[test]
fn a_method_can_run_on_the_first_instances_alone() {
    let text = edited("target =", "instances = 3\ntarget =")
        .replace("name = \"edsm\"", "name = 'edsm'\ninstances = 2");
    assert_eq!(Lab::new().run(&text, &only("edsm")).unwrap(), 4);
}
