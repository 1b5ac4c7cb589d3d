//! Merging under noise, for each kind.

use deepdfa_automata::{Alphabet, Automaton, Emission, Kind, random_target, uniform_target};
use deepdfa_datasets::{Confusion, Sampler, Traces, sample_by_word};
use deepdfa_learner::Run;
use deepdfa_merging::{Breadth, Folded, NoisyMerging};

fn automaton(folded: Folded, traces: &Traces) -> Automaton {
    let (symbols, outputs) = (folded.table.symbols, folded.outputs.into_iter().map(Some));
    let emission = Emission::of_kind(traces.kind(), symbols, traces.outputs(), outputs);
    Automaton::new(traces.alphabet().clone(), folded.table, emission).unwrap()
}

fn log(kind: Kind, seed: u64, noise: f64) -> (Automaton, Traces) {
    let (rng, numbered) = (&mut Run::new(seed).rng(0), |size| {
        Alphabet::numbered(size).unwrap()
    });
    let target = uniform_target(kind, 8, numbered(3), numbered(4), rng).unwrap();
    let mut traces = Sampler::ByLength
        .draw(&target, 1..=12, Some(2000), rng)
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
                .begin(merging.estimated_noise(), Breadth::Greedy, None)
                .finish(run)
                .unwrap();
            Confusion::of(&automaton(merged, &traces), &traces.answered_by(&target))
                .trace_accuracy()
                > least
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
            .begin(0.0, Breadth::Greedy, None)
            .finish(run);
        assert_eq!(
            Confusion::of(&automaton(merged.unwrap(), &few), &few).errors(),
            0
        );
    }
}

#[test]
fn pausing_changes_nothing() {
    let (run, (_, traces)) = (&Run::new(0), log(Kind::Classifier, 2, 0.05));
    let merging = NoisyMerging::new(&traces, run).unwrap();
    let begin = || merging.begin(0.05, Breadth::Beam(4), None);
    let (mut folding, mut pauses) = (begin(), 0);
    let paused = loop {
        match folding.advance(500, run).unwrap() {
            (Some(folded), _) => break folded,
            (None, _) => pauses += 1,
        }
    };
    assert!(pauses > 10);
    let whole = begin().finish(run).unwrap();
    assert_eq!((paused.table, paused.outputs), (whole.table, whole.outputs));
}

#[test]
fn a_beam_finds_sparse_targets_that_one_order_of_merges_misses() {
    let run = &Run::new(0);
    let found_by = |width| {
        let is_found = |&seed: &u64| {
            let rng = &mut Run::new(seed).rng(0);
            let target = random_target(32, Alphabet::numbered(2).unwrap(), rng).unwrap();
            let traces = sample_by_word(&target, 0..=13, 600, rng).unwrap();
            let folding =
                NoisyMerging::new(&traces, run)
                    .unwrap()
                    .begin(0.0, Breadth::Beam(width), None);
            let folded = folding.finish(run).unwrap();
            folded.is_complete && folded.table.states() <= target.state_count() + 1
        };
        (0..10).filter(is_found).count()
    };
    let (narrow, wide) = (found_by(1), found_by(64));
    assert!(wide >= narrow + 2, "{narrow}, {wide}");
}
