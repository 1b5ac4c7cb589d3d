use deepdfa_harness::{Experiment, Profile};

use crate::{Lab, TINY, edited};

#[test]
fn profiles_cut_the_protocol_down_and_keep_each_seed() {
    let experiment = Lab::new().load(TINY).unwrap();
    let seeds = |profile| -> Vec<_> {
        let jobs = experiment.planned(profile).unwrap();
        jobs.iter().map(|job| job.seed).collect()
    };
    let [paper, standard, quick] = [Profile::Paper, Profile::Standard, Profile::Quick].map(seeds);
    assert_eq!([paper.len(), standard.len(), quick.len()], [14, 10, 6]);
    assert!(quick.iter().all(|seed| standard.contains(seed)));
    assert!(standard.iter().all(|seed| paper.contains(seed)));
}

#[test]
fn a_seed_does_not_depend_on_the_other_jobs() {
    let seeds_of_t6 = |text: &str| -> Vec<_> {
        let jobs = Lab::new()
            .load(text)
            .unwrap()
            .planned(Profile::Paper)
            .unwrap();
        let jobs = jobs.into_iter().filter(|job| job.problem == "T6");
        jobs.map(|job| (job.variant, job.seed)).collect()
    };
    assert_eq!(seeds_of_t6(TINY).len(), 7);
    assert_eq!(
        seeds_of_t6(TINY),
        seeds_of_t6(&edited("[4, 6]", "[6, 1, 2]"))
    );
}

#[test]
fn a_file_extends_another() {
    let lab = Lab::new();
    lab.load(TINY).unwrap();
    lab.write(
        "noisy.toml",
        "title = 'Noisy'\ncommand = 'ablation'\nextends = 'tiny'\nevery_problem.flipped = 0.1",
    );
    let experiment = Experiment::load(&lab.path("noisy.toml")).unwrap();
    let jobs = experiment.planned(Profile::Standard).unwrap();
    assert_eq!(jobs.len(), 10);
    assert!(
        jobs.iter()
            .all(|job| job.flipped == 0.1 && job.time_limit == 600.0)
    );
}

#[test]
fn a_mistake_is_named_with_the_valid_choices() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("title", "titel", &["titel", "`title`"]),
        ("\"reproduce\"", "\"rerun\"", &["rerun", "`ablation`"]),
        (
            "\"tomita\"",
            "\"tomato\"",
            &["[[problems]] number 1", "tomato", "`uniform`"],
        ),
        ("size = 150", "count = 150", &["count", "`size`"]),
        (
            "size = 150",
            "size = 150, sampler = 'even'",
            &["even", "`by_word`"],
        ),
        ("[0, 8]", "[8, 0]", &["`lengths`", "from 8"]),
        ("[4, 6]", "[4, 8]", &["`language`", "from 1 to 7", "not 8"]),
        ("[4, 6]", "4", &["`language`", "list"]),
        ("T{language}", "T{number}", &["{number}", "language"]),
        ("T{language}", "T", &["two jobs", "`name`"]),
        (
            "\"edsm\"",
            "\"esdm\"",
            &["[[methods]] number 1", "esdm", "`edsm`"],
        ),
        (
            "name = \"edsm\"",
            "name = 'edsm'\ngroups = ['big']",
            &["unknown group `big`"],
        ),
        (
            "settings.epochs",
            "settings.epoch",
            &["`epoch`", "`epochs`"],
        ),
        ("[4, 8]", "[0]", &["`states`", "not 0"]),
        (
            "quick.seeds",
            "quick.seed",
            &["profile quick", "`seed`", "`seeds`"],
        ),
        ("quick.seeds", "qiuck.seeds", &["qiuck", "`quick`"]),
        (
            "time_limit = 600",
            "time_limit = -1",
            &["`time_limit`", "not -1"],
        ),
        ("time_limit = 600", "time_limit = nan", &["`time_limit`"]),
    ];
    for (from, to, expected) in cases {
        let message = Lab::new().load(&edited(from, to)).unwrap_err().to_string();
        for part in expected.iter().chain(&["tiny.toml"]) {
            assert!(message.contains(part), "{to}: no {part:?} in {message:?}");
        }
    }
}
