//! Random processes, and the estimates that are made from their traces.

use deepdfa_automata::{Alphabet, Symbol};
use deepdfa_datasets::{
    Detection, Process, ProcessFamily, Traces, likelihoods, with_alarms, with_estimates,
};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn process(family: ProcessFamily, seed: u64) -> (Process, Traces) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let process = Process::random(family, 8, Alphabet::numbered(5).unwrap(), rng);
    let traces = process.sample(20_000, rng).unwrap();
    (process, traces)
}

#[test]
fn a_word_is_drawn_as_often_as_its_probability_says() {
    use ProcessFamily::*;
    for (family, seed) in [(Deterministic, 0), (Nondeterministic, 1), (HiddenMarkov, 2)] {
        let (process, traces) = process(family, seed);
        let mut words: Vec<&[Symbol]> = (0..traces.len()).map(|index| traces.word(index)).collect();
        words.sort_unstable();
        let commonest = words
            .chunk_by(|a, b| a == b)
            .max_by_key(|copies| copies.len())
            .unwrap();
        let expected = 20_000.0 * process.log_probability(commonest[0]).exp();
        assert!(
            (commonest.len() as f64 - expected).abs() < 4.0 * expected.sqrt(),
            "{family:?}"
        );
        assert_eq!(process.to_automaton().is_some(), family == Deterministic);
    }
}

#[test]
fn an_automaton_gives_its_process_s_probabilities() {
    let (process, traces) = process(ProcessFamily::Deterministic, 3);
    let automaton = process.to_automaton().unwrap();
    let back = Process::of(&automaton).unwrap();
    for (index, found) in likelihoods(&automaton, &traces).enumerate().take(100) {
        for process in [&process, &back] {
            assert!(
                (found.log_probability - process.log_probability(traces.word(index))).abs() < 1e-9
            );
        }
    }
}

#[test]
fn alarms_keep_to_the_rate_on_new_traces() {
    let mut total = 0.0;
    for seed in 0..10 {
        let (process, traces) = process(ProcessFamily::Deterministic, seed);
        let training = &traces.select(0..5000);
        let estimated = with_estimates(process.to_automaton().unwrap(), training);
        let (estimated, _) = with_alarms(estimated, training, Default::default(), None);
        let estimated = estimated.with_false_alarms(0.05).unwrap();
        assert!(
            estimated
                .states()
                .all(|state| estimated.probabilities(state).iter().all(|&p| p > 0.0))
        );
        let rate = Detection::of(&estimated, &traces.select(5000..20_000), 1.0)
            .false_alarm_rate()
            .unwrap();
        assert!(rate < 0.065, "{seed}: {rate}");
        total += rate;
    }
    // Traces that share a score pass or fail together, so the rate is often less.
    assert!(total > 0.3, "{total}");
}

#[test]
fn alarms_are_scored_with_ties_as_a_half() {
    let mut traces = process(ProcessFamily::Deterministic, 0).1.select(0..5);
    (3..5).for_each(|index| traces.set_label(index, Some(false)));
    let found = Detection::of_scores(
        &[0.0, 1.0, 3.0, 1.0, 4.0],
        |score| score > 2.0,
        &traces,
        3.0,
    );
    assert_eq!(
        [found.precision, found.recall, found.f1, found.auc],
        [0.25, 0.5, 2.0 / 6.0, 4.5 / 6.0].map(Some)
    );
}
