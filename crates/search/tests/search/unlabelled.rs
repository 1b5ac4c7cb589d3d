//! Probabilistic automata.

use deepdfa_automata::Alphabet;
use deepdfa_datasets::{Detection, Process, ProcessFamily, Traces};
use deepdfa_learner::{Learner, Run};
use deepdfa_search::{Auto, AutoSettings, Doubt, Verdict};

fn emitted(states: usize, size: usize, seed: u64) -> (Process, Traces) {
    let rng = &mut Run::new(seed).rng(0);
    let process = Process::random(
        ProcessFamily::Deterministic,
        states,
        Alphabet::numbered(6).unwrap(),
        rng,
    );
    let traces = process.sample(size, rng).unwrap();
    (process, traces)
}

#[test]
fn a_target_s_size_and_perplexity_are_found_whatever_the_order() {
    for seed in 0..5 {
        let (process, traces) = emitted(12, 20_000, seed);
        let (train, test) = (traces.select(0..10_000), traces.select(10_000..20_000));
        let learned = Auto::default().learn(&train, &Run::new(0)).unwrap();
        assert!(learned.automaton.state_count().abs_diff(12) <= 1, "{seed}");
        assert_eq!(
            (learned.report.verdict, learned.report.has_replays),
            (Verdict::Estimated, Some(false))
        );
        let perplexity = |automaton| Detection::of(automaton, &test, 1.0).perplexity.unwrap();
        assert!(
            perplexity(&learned.automaton) < 1.005 * perplexity(&process.to_automaton().unwrap()),
            "{seed}"
        );
        let reversed = Auto::default().learn(&traces.select((0..10_000).rev()), &Run::new(0));
        assert_eq!(reversed.unwrap().automaton, learned.automaton);
    }
}

#[test]
fn replayed_traces_are_not_learned_by_heart() {
    let (_, traces) = emitted(12, 2000, 0);
    let long = (0..traces.len())
        .filter(|&index| traces.word(index).len() > 12)
        .take(30);
    let log = traces.select((0..traces.len()).chain(long.flat_map(|index| [index; 300])));
    assert_eq!(log.len(), 11_000);
    let learned = Auto::default().learn(&log, &Run::new(0)).unwrap();
    assert_eq!(learned.report.has_replays, Some(true));
    assert!(
        learned.automaton.state_count() <= 30,
        "{}",
        learned.automaton.state_count()
    );
}

#[test]
fn a_limit_on_states_is_kept_and_doubted() {
    let settings = AutoSettings {
        states: Some(4),
        ..AutoSettings::default()
    };
    let learned = Auto::new(settings)
        .unwrap()
        .learn(&emitted(20, 5000, 0).1, &Run::new(0))
        .unwrap();
    assert_eq!(
        (learned.automaton.state_count(), &learned.report.doubts[..]),
        (4, &[Doubt::StateLimit][..])
    );
}

#[test]
fn independent_steps_have_no_structure() {
    let learned = Auto::default()
        .learn(&emitted(1, 2000, 0).1, &Run::new(0))
        .unwrap();
    assert_eq!(
        (learned.automaton.state_count(), learned.report.verdict),
        (1, Verdict::NoStructure)
    );
}
