use std::path::{Path, PathBuf};

use deepdfa_automata::Automaton;
use deepdfa_formats::{ReadOptions, read_path};
use deepdfa_learner::Run;

use crate::learn;

fn data(name: String) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared/data/paper")
        .join(name)
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn the_authors_targets_are_found_with_and_without_wrong_labels() {
    for (set, flipped) in [("tomita5", 0.1), ("q20p3n0", 0.01), ("q30p3n0", 0.0)] {
        let target = std::fs::read_to_string(data(format!("{set}.target.json"))).unwrap();
        let file = read_path(data(format!("{set}.train.abd")), &ReadOptions::default());
        let mut traces = file.unwrap().traces;
        traces
            .flip_labels(flipped, &mut Run::new(0).rng(0))
            .unwrap();
        let witness = learn(&traces)
            .automaton
            .separating_word(&Automaton::from_json(&target).unwrap().0);
        assert_eq!(witness, None, "{set}");
    }
}
