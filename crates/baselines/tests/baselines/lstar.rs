use std::time::Duration;

use deepdfa_baselines::{Lstar, LstarReport};
use deepdfa_datasets::{Score, Traces};
use deepdfa_learner::{Interruption, LearnError, Learned, Learner, Run};
use serde_json::{Value, json};

use crate::{is_out_of_memory, random_labels, settings, tomita, traces_of};

fn learn(fields: Value, traces: &Traces, run: Run<'_>) -> Result<Learned<LstarReport>, LearnError> {
    Lstar::new(settings(fields)).unwrap().learn(traces, &run)
}

#[test]
fn extracts_tomita_4_from_either_cell() {
    let (target, traces) = tomita(4);
    for (cell, layers, weights) in [("gru", 1, 3001), ("lstm", 1, 3991), ("gru", 2, 8491)] {
        let learned = learn(
            json!({"cell": cell, "layers": layers}),
            &traces,
            Run::new(0),
        )
        .unwrap();
        assert_eq!(
            learned.automaton.separating_word(&target),
            None,
            "{cell}({layers}, 30)"
        );
        assert_eq!(learned.interruption, None);
        assert_eq!(learned.report.network_accuracy, Some(1.0));
        assert!(learned.report.refinements > 0);
        let network = learned.network.unwrap();
        assert_eq!(network.weights(), weights);
        assert_eq!(
            Score::of_answers(&network.classify(&traces).unwrap(), &traces).errors(),
            0
        );
    }
}

#[test]
fn a_network_that_imitates_no_automaton_leaves_the_last_hypothesis() {
    let traces = random_labels(2, 8, 100, 0);
    let run = Run::new(0).with_memory_limit(400_000);
    let learned = learn(json!({"hidden": 16, "epochs": 2000}), &traces, run).unwrap();
    assert!(matches!(
        learned.interruption,
        Some(Interruption::OutOfMemory { .. })
    ));
    assert!(learned.automaton.state_count() > 10);
}

#[test]
fn training_leaves_time_for_extraction() {
    let run = Run::new(0).with_time_limit(Duration::from_secs(1));
    let learned = learn(
        json!({"epochs": 1_000_000}),
        &random_labels(2, 30, 2000, 0),
        run,
    )
    .unwrap();
    assert_eq!(learned.interruption, Some(Interruption::OutOfTime));
    assert!(learned.report.equivalence_queries > 0);
}

#[test]
fn a_long_trace_overflows_no_stack() {
    for (backend, cell, length) in [
        ("fused", "gru", 100_000),
        ("candle", "gru", 5_000),
        ("candle", "lstm", 5_000),
    ] {
        let traces = traces_of(2, &[(&vec![0; length], true), (&[0], true), (&[1], false)]);
        let fields = json!({"cpu_backend": backend, "cell": cell, "hidden": 2, "epochs": 1, "extraction_seconds": 1});
        assert_eq!(
            learn(fields, &traces, Run::new(0)).unwrap().report.epochs,
            1
        );
    }
}

#[test]
fn a_network_past_the_budget_is_refused() {
    let error = learn(json!({"hidden": 1_000_000}), &tomita(4).1, Run::new(0)).unwrap_err();
    assert!(is_out_of_memory(&error), "{error}");
}

#[test]
fn unusable_settings_are_named() {
    for (fields, name) in [
        (json!({"layers": 3}), "layers"),
        (json!({"hidden": 0}), "hidden"),
        (json!({"extraction_seconds": -1}), "extraction_seconds"),
    ] {
        assert_eq!(Lstar::new(settings(fields)).unwrap_err().name, name);
    }
}

#[test]
#[cfg(not(feature = "cuda"))]
fn cuda_never_falls_back_to_the_processor() {
    let error = learn(json!({"device": "cuda"}), &tomita(4).1, Run::new(0)).unwrap_err();
    assert!(matches!(error, LearnError::CudaNotBuilt), "{error}");
}
