//! The results that `docs/baselines.md` reports on public benchmarks.

use std::path::{Path, PathBuf};

use deepdfa_automata::Automaton;
use deepdfa_baselines::{Edsm, Generator, Lstar, Sat};
use deepdfa_datasets::{Score, Traces};
use deepdfa_formats::{ReadOptions, read_path};
use deepdfa_learner::{Learner, Run};

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared/data")
        .join(name)
}

fn read(name: &str) -> Traces {
    read_path(data(name), &ReadOptions::default())
        .unwrap()
        .traces
}

fn is_exact(learner: &impl Learner, set: &str, seed: u64) -> bool {
    let target = std::fs::read_to_string(data(&format!("paper/{set}.target.json"))).unwrap();
    let traces = read(&format!("paper/{set}.train.abd"));
    let learned = learner.learn(&traces, &Run::new(seed)).unwrap();
    learned
        .automaton
        .separating_word(&Automaton::from_json(&target).unwrap().0)
        .is_none()
}

fn tomita_sets() -> impl Iterator<Item = String> {
    (1..=7).map(|number| format!("tomita{number}"))
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn edsm_is_exact_on_the_papers_sets() {
    let edsm = Edsm::new(Default::default()).unwrap();
    let kinds = ["q10p2", "q10p3", "q20p2", "q20p3", "q30p2", "q30p3"];
    let random = kinds
        .iter()
        .flat_map(|kind| (0..3).map(move |n| format!("{kind}n{n}")));
    for set in tomita_sets().chain(random) {
        assert!(is_exact(&edsm, &set, 0), "{set}");
    }
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn edsm_solves_the_dense_abbadingo_problems_in_300_mb() {
    let edsm = Edsm::new(Default::default()).unwrap();
    let run = Run::new(0).with_memory_limit(300_000_000);
    let sizes = [
        ("a", 61),
        ("1", 63),
        ("4", 68),
        ("b", 119),
        ("2", 138),
        ("3", 260),
        ("r", 499),
    ];
    for (problem, published) in sizes {
        let traces = read(&format!("abbadingo/train.{problem}"));
        let dfa = edsm
            .learn(&traces, &run)
            .unwrap()
            .automaton
            .clone()
            .without_support();
        assert_eq!(Score::of(&dfa, &traces).errors(), 0);
        assert!(dfa.state_count().abs_diff(published) <= 3, "{problem}");
    }
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn sat_is_exact_on_tomita_and_20_states() {
    let sat = Sat::new(Default::default()).unwrap();
    for set in tomita_sets().chain(["q20p3n0".to_owned()]) {
        assert!(is_exact(&sat, &set, 0), "{set}");
    }
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn lstar_is_exact_on_tomita_3_4_and_7() {
    let lstar = Lstar::new(Default::default()).unwrap();
    for set in ["tomita3", "tomita4", "tomita7"] {
        assert!(is_exact(&lstar, set, 0), "{set}");
    }
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn the_generator_is_exact_on_tomita_6_for_most_seeds() {
    let generator = Generator::new(Default::default()).unwrap();
    assert!(
        (0..5)
            .filter(|&seed| is_exact(&generator, "tomita6", seed))
            .count()
            >= 3
    );
}

/// The peaks are those of a process on Linux, less the 12 MB that it takes with no formula.
#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn sats_memory_estimate_is_within_a_tenth_of_the_measured_peak() {
    let settings = serde_json::json!({"encoding": "breadth_first"});
    let sat = Sat::new(serde_json::from_value(settings).unwrap()).unwrap();
    for (set, peak) in [("tomita3", 64.5e6), ("tomita6", 55.8e6), ("q10p3n0", 870e6)] {
        let traces = read(&format!("paper/{set}.train.abd"));
        let fits = |bytes: f64| {
            sat.learn(&traces, &Run::new(0).with_memory_limit(bytes as usize))
                .is_ok()
        };
        assert!(fits(1.1 * peak) && !fits(0.9 * peak), "{set}");
    }
}
