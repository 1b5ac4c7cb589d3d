use deepdfa_baselines::Generator;
use deepdfa_datasets::Score;
use deepdfa_learner::{LearnError, Learner, Run};
use serde_json::json;

use crate::{is_out_of_memory, random_labels, settings, tomita, traces_of};

#[test]
fn most_seeds_find_tomita_6() {
    let (target, traces) = tomita(6);
    let generator = Generator::new(settings(json!({}))).unwrap();
    let runs = (0..5).map(|seed| generator.learn(&traces, &Run::new(seed)).unwrap());
    let exact: Vec<_> = runs
        .filter(|run| run.automaton.separating_word(&target).is_none())
        .collect();
    assert!(exact.len() >= 3, "{}", exact.len());

    let network = exact[0].network.as_ref().unwrap();
    assert_eq!(network.weights(), 210);
    assert!(Score::of_answers(&network.classify(&traces).unwrap(), &traces).accuracy() > 0.95);
    let foreign = network.classify(&traces_of(3, &[(&[2], true)]));
    assert!(matches!(foreign, Err(LearnError::OtherAlphabet)));
}

#[test]
fn random_labels_end_at_the_last_epoch_with_a_finite_error() {
    let generator = Generator::new(settings(json!({"states": 3, "epochs": 20}))).unwrap();
    let report = generator
        .learn(&random_labels(2, 20, 300, 0), &Run::new(0))
        .unwrap()
        .report;
    assert_eq!((report.epochs, report.converged), (20, false));
    assert!((0.01..=1.0).contains(&report.held_out_error.unwrap()));
}

#[test]
fn a_tensor_past_the_budget_is_refused() {
    let generator = Generator::new(settings(json!({"states": 10_000}))).unwrap();
    let traces = traces_of(50, &[(&Vec::from_iter(0..50), true), (&[1], false)]);
    assert!(is_out_of_memory(
        &generator.learn(&traces, &Run::new(0)).unwrap_err()
    ));
}
