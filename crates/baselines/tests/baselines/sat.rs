use std::time::Duration;

use deepdfa_baselines::{Sat, SatReport};
use deepdfa_datasets::{Score, Traces};
use deepdfa_learner::{Interruption, LearnError, Learned, Learner, Run};
use serde_json::{Value, json};

use crate::{is_out_of_memory, random_labels, settings, tomita};

const ENCODINGS: [&str; 3] = ["naive", "breadth_first", "counterexample_guided"];

fn learn(fields: Value, traces: &Traces, run: Run<'_>) -> Result<Learned<SatReport>, LearnError> {
    Sat::new(settings(fields)).unwrap().learn(traces, &run)
}

/// The size that all three encodings give, each with an automaton that fits.
fn agreed_size(traces: &Traces) -> usize {
    let sizes = ENCODINGS.map(|encoding| {
        let learned = learn(json!({"encoding": encoding}), traces, Run::new(0)).unwrap();
        assert_eq!(
            Score::of(&learned.automaton.clone().without_support(), traces).errors(),
            0
        );
        learned.automaton.state_count()
    });
    assert_eq!(sizes, [sizes[0]; 3]);
    sizes[0]
}

/// Tries every transition table.
fn some_automaton_fits(states: usize, traces: &Traces) -> bool {
    let symbols = traces.alphabet().len();
    (0..states.pow((states * symbols) as u32)).any(|table| {
        let next = |state: usize, &symbol: &u16| {
            table / states.pow((state * symbols) as u32 + u32::from(symbol)) % states
        };
        let mut labels = vec![None; states];
        traces.labelled().all(|example| {
            let end = example.word.iter().fold(0, next);
            *labels[end].get_or_insert(example.label) == example.label
        })
    })
}

#[test]
fn the_size_is_that_of_brute_force() {
    let mut sizes = std::collections::BTreeSet::new();
    for seed in 0..90 {
        let (symbols, longest, words) = [(1, 6, 5), (2, 4, 9), (3, 3, 6)][seed as usize % 3];
        let traces = random_labels(symbols, longest, words, seed);
        let size = agreed_size(&traces);
        assert!(!some_automaton_fits(size - 1, &traces), "seed {seed}");
        sizes.insert(size);
    }
    assert!(sizes.len() >= 4, "{sizes:?}");
}

#[test]
fn the_encodings_agree_where_counterexamples_are_needed() {
    for seed in 0..20 {
        assert!(agreed_size(&random_labels(2 + seed as usize % 2, 5, 22, seed)) > 2);
    }
}

#[test]
fn finds_the_tomita_languages_from_few_of_their_words() {
    for number in 1..=7 {
        let (target, traces) = tomita(number);
        let learned = learn(json!({}), &traces, Run::new(0)).unwrap();
        assert_eq!(
            learned.automaton.separating_word(&target),
            None,
            "Tomita {number}"
        );
        assert!(learned.report.words_used < traces.len() / 4);
    }
}

#[test]
fn too_few_states_are_no_fit() {
    let error = learn(json!({"max_states": 4}), &tomita(7).1, Run::new(0)).unwrap_err();
    assert!(matches!(error, LearnError::NoFit { states: 4 }), "{error}");
}

#[test]
fn a_formula_past_the_budget_is_not_built() {
    let traces = random_labels(2, 200, 4000, 0);
    let run = Run::new(0).with_memory_limit(100_000_000);
    let error = learn(json!({"encoding": "breadth_first"}), &traces, run).unwrap_err();
    assert!(is_out_of_memory(&error), "{error}");
}

#[test]
fn a_hard_problem_ends_at_the_time_limit() {
    let traces = random_labels(2, 12, 400, 0);
    for encoding in ENCODINGS {
        let run = Run::new(0).with_time_limit(Duration::from_millis(200));
        let error = learn(json!({"encoding": encoding}), &traces, run).unwrap_err();
        assert!(
            matches!(error, LearnError::Interrupted(Interruption::OutOfTime)),
            "{error}"
        );
    }
}
