//! Merging under noise, for each kind.

use deepdfa_automata::{Alphabet, Automaton, Kind, uniform_target};
use deepdfa_datasets::learner::Run;
use deepdfa_datasets::{Confusion, Sampler, Traces};
use deepdfa_merging::{Caps, NoisyMerging};

fn log(kind: Kind, seed: u64, noise: f64) -> (Automaton, Traces) {
    let (rng, numbered) = (&mut Run::new(seed).rng(0), |size| {
        Alphabet::numbered(size).unwrap()
    });
    let target = uniform_target(kind, 8, numbered(3), numbered(4), rng).unwrap();
    let mut traces = Sampler::ByLength
        .draw_any(&target, 1..=12, Some(2000), rng)
        .unwrap();
    traces.flip_labels(noise, rng).unwrap();
    (target, traces)
}

#[test]
fn the_noise_is_estimated_from_repeated_prefixes() {
    for noise in [0.0, 0.05, 0.3] {
        let (_, traces) = log(Kind::Mealy, 0, noise);
        let estimate = NoisyMerging::new(&traces, &Run::new(0))
            .unwrap()
            .estimated_noise();
        assert!((estimate - noise).abs() < 0.015, "{estimate} for {noise}");
    }
}

#[test]
fn most_targets_are_found_in_spite_of_noise() {
    let run = &Run::new(0);
    // One label a trace is thin evidence, so a classifier is only a sketch for repair to finish.
    for (kind, least) in [
        (Kind::Classifier, 0.8),
        (Kind::Moore, 0.95),
        (Kind::Mealy, 0.95),
    ] {
        let is_found = |&seed: &u64| {
            let (target, traces) = log(kind, seed, 0.05);
            let merging = NoisyMerging::new(&traces, run).unwrap();
            let merged = merging
                .merge(merging.estimated_noise(), Caps::default(), run)
                .unwrap();
            Confusion::of(&merged.automaton, &traces.answered_by(&target)).trace_accuracy() > least
        };
        let found = (0..10).filter(is_found).count();
        assert!(found >= 7, "{kind}: {found}");
    }
}

#[test]
fn with_no_noise_every_trace_fits() {
    let run = &Run::new(0);
    for kind in [Kind::Classifier, Kind::Moore, Kind::Mealy] {
        let (_, traces) = log(kind, 1, 0.0);
        let few = traces.select((0..traces.len()).step_by(100));
        let merged = NoisyMerging::new(&few, run)
            .unwrap()
            .merge(0.0, Caps::default(), run);
        assert_eq!(Confusion::of(&merged.unwrap().automaton, &few).errors(), 0);
    }
}
