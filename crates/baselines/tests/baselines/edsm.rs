use deepdfa_automata::Symbol;
use deepdfa_baselines::{Edsm, EdsmReport};
use deepdfa_datasets::{Score, Traces};
use deepdfa_learner::{LearnError, Learned, Learner, Run};
use rand::Rng;
use serde_json::{Value, json};

use crate::{is_out_of_memory, random_labels, settings, tomita, traces_of};

fn learn(fields: Value, traces: &Traces) -> Result<Learned<EdsmReport>, LearnError> {
    Edsm::new(settings(fields))
        .unwrap()
        .learn(traces, &Run::new(0))
}

#[test]
fn finds_the_tomita_languages() {
    for number in 1..=7 {
        let (target, traces) = tomita(number);
        let learned = learn(json!({}), &traces).unwrap();
        assert_eq!(
            learned.automaton.separating_word(&target),
            None,
            "Tomita {number}"
        );
    }
}

#[test]
fn fits_any_labels_whatever_the_order_of_traces() {
    for seed in 0..60 {
        let traces = random_labels(2 + seed as usize % 7, 9, 120, seed);
        let learned = learn(json!({}), &traces).unwrap();
        assert_eq!(
            Score::of(&learned.automaton.clone().without_support(), &traces).errors(),
            0
        );
        let reversed = learn(json!({}), &traces.select((0..traces.len()).rev())).unwrap();
        assert_eq!(
            (
                reversed.automaton.clone().without_support(),
                reversed.report
            ),
            (learned.automaton.clone().without_support(), learned.report)
        );
    }
}

#[test]
fn the_caps_are_exact() {
    let traces = random_labels(2, 9, 100, 0);
    let report = learn(json!({}), &traces).unwrap().report;
    for (cap, used) in [
        ("max_states", report.red_states as u64),
        ("max_steps", report.steps),
    ] {
        assert_eq!(learn(json!({cap: used}), &traces).unwrap().report, report);
        let error = learn(json!({cap: used - 1}), &traces).unwrap_err();
        assert!(matches!(error, LearnError::NoFit { .. }), "{error}");
    }
}

#[test]
fn long_traces_take_far_less_than_quadratic_work() {
    let (length, mut rng) = (100_000, Run::new(0).rng(0));
    let random: Vec<Symbol> = (0..length).map(|_| rng.random_range(0..3)).collect();
    // A trial may walk the whole trace, and random symbols need dozens of states.
    for (word, walks) in [(vec![0; length], 10), (random, 5_000)] {
        let traces = traces_of(
            3,
            &[(&word, true), (&word[..length - 1], false), (&[1], false)],
        );
        let learned = learn(json!({"max_steps": walks * length}), &traces).unwrap();
        assert_eq!(
            Score::of(&learned.automaton.clone().without_support(), &traces).errors(),
            0
        );
    }
}

#[test]
fn only_red_states_pay_for_a_large_alphabet() {
    let word: Vec<Symbol> = (0..20_000).map(|step| step % 7 * 9_000).collect();
    let traces = traces_of(60_000, &[(&word, true), (&word[1..], false)]);
    let edsm = Edsm::new(settings(json!({}))).unwrap();
    let within = |bytes| edsm.learn(&traces, &Run::new(0).with_memory_limit(bytes));
    assert_eq!(
        Score::of(
            &within(30_000_000)
                .unwrap()
                .automaton
                .clone()
                .without_support(),
            &traces
        )
        .errors(),
        0
    );
    assert!(is_out_of_memory(&within(3_000_000).unwrap_err()));
}

#[test]
fn a_sink_counts_towards_the_most_states() {
    let mut with_sink = 0;
    for seed in 0..40 {
        let traces = random_labels(4, 4, 12, seed);
        let free = learn(json!({}), &traces).unwrap();
        let most = free.report.red_states;
        with_sink += usize::from(free.automaton.state_count() > most);
        let capped = learn(json!({"max_states": most}), &traces)
            .unwrap()
            .automaton
            .clone()
            .without_support();
        assert!(capped.state_count() <= most);
        assert_eq!(Score::of(&capped, &traces).errors(), 0);
    }
    assert!(with_sink > 10, "{with_sink}");
}
