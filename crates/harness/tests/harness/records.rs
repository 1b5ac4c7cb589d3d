use std::fs;
use std::path::Path;

use deepdfa_harness::{Outcome, Profile, Record, Selection, Source, machine};

use crate::{Lab, TINY, edited};

/// A real first row, then a made-up one for each other kind of run. Never edit it: add another
/// file for each new format.
const VERSION_1: &str = "tests/harness/runs-v1.csv";

#[test]
fn version_1_records_open() {
    let records = Record::read(Path::new(VERSION_1)).unwrap();
    let outcomes: Vec<_> = records.iter().map(|record| record.outcome).collect();
    use Outcome::{CutShort, Failed, Finished, NoFit, NotRun, OutOfMemory, OutOfTime};
    assert_eq!(
        outcomes,
        [
            Finished,
            Finished,
            CutShort,
            OutOfTime,
            OutOfMemory,
            NoFit,
            Failed,
            NotRun
        ]
    );
    let (edsm, auto, deepdfa) = (&records[0], &records[1], &records[2]);
    assert_eq!(
        (edsm.profile, edsm.source, edsm.problem.as_str()),
        (Profile::Standard, Source::Sampled, "T4")
    );
    assert_eq!(
        (edsm.states, edsm.exact, edsm.mixed_accuracy),
        (Some(4), Some(true), Some(1.0))
    );
    assert_eq!((auto.trusted, auto.flipped), (Some(true), 0.1));
    assert_eq!(
        (deepdfa.weights, deepdfa.network_dev_accuracy),
        (Some(36), Some(0.55))
    );
    assert_eq!(records[7].data, None);
}

#[test]
fn seeds_and_data_are_those_of_the_first_release() {
    let lab = Lab::new();
    lab.run(TINY, &Selection::default()).unwrap();
    let (old, new) = (
        &Record::read(Path::new(VERSION_1)).unwrap()[0],
        &lab.records()[0],
    );
    assert_eq!((new.seed, &new.data), (old.seed, &old.data));
}

#[test]
fn columns_may_be_added_and_a_later_format_is_refused() {
    let (lab, text) = (Lab::new(), fs::read_to_string(VERSION_1).unwrap());
    let read = |text: &str| {
        lab.write("runs.csv", text);
        Record::read(&lab.path("runs.csv"))
    };
    let original = read(&text).unwrap();
    assert_eq!(read(&text.replace('\n', ",later\r\n")).unwrap(), original);
    assert_eq!(
        read(&text.replacen(",verdict,", ",gone,", 1)).unwrap()[1].verdict,
        None
    );
    let message = read(&text.replace("\n1,", "\n2,")).unwrap_err().to_string();
    assert!(
        message.contains("format 2") && message.contains("runs.csv"),
        "{message}"
    );
}

#[test]
fn a_run_records_its_processor_and_the_time_of_its_own_threads() {
    let lab = Lab::new();
    lab.run(&edited("epochs = 3", "epochs = 300"), &Selection::default())
        .unwrap();
    let records = lab.records();
    assert!(
        records
            .iter()
            .all(|run| run.processor == Some(machine::processor()))
    );
    assert!(
        records
            .iter()
            .map(|run| run.cpu_seconds.unwrap())
            .sum::<f64>()
            > 0.0
    );
    let old = Record::read(Path::new(VERSION_1)).unwrap();
    assert_eq!((&old[0].processor, old[0].cpu_seconds), (&None, None));
}

#[test]
fn a_record_from_before_a_setting_existed_is_kept_while_that_has_its_default() {
    let lab = Lab::new();
    lab.run(TINY, &Selection::default()).unwrap();
    let mut records = lab.records();
    for run in &mut records {
        if let Some((released, _)) = run.settings.split_once(r#","learning_rate""#) {
            run.settings = format!("{released}}}");
        }
    }
    assert_ne!(records, lab.records());
    fs::write(lab.path("out/runs.csv"), Record::to_csv(&records)).unwrap();
    let only_edsm = Selection {
        methods: Some(vec!["edsm".to_owned()]),
        ..Selection::default()
    };
    lab.run(TINY, &only_edsm).unwrap();
    assert_eq!(lab.records(), records);
    lab.run(
        &edited("seeds = 3", "seeds = 3\nlabel = 'Renamed'"),
        &only_edsm,
    )
    .unwrap();
    assert_eq!(
        (&*lab.records()[1].label, lab.records()[1].seconds),
        ("Renamed", records[1].seconds)
    );
    let cooled = edited(
        "settings.epochs = 3",
        "settings = { epochs = 3, cooling = 0.9 }",
    );
    assert!(lab.run(&cooled, &only_edsm).is_err());
}

#[test]
fn limits_change_only_the_runs_that_they_name() {
    let (lab, limits) = (
        Lab::new(),
        "[[limits]]\nmethod = 'edsm'\nproblem = 'T6'\nmemory_limit_mb = 0",
    );
    lab.run(&format!("{TINY}{limits}"), &Selection::default())
        .unwrap();
    let mut records = lab.records();
    records.retain(|run| run.memory_limit_mb != 4000);
    let [run] = &records[..] else {
        panic!("{records:?}")
    };
    assert_eq!(
        (&*run.problem, run.refused, run.needed_memory_mb),
        ("T6", Some(true), Some(1))
    );
    let error = lab
        .load(&format!("{TINY}{}", limits.replace("T6", "T7")))
        .unwrap_err();
    assert!(error.to_string().contains("[[limits]] number 1"), "{error}");
}
