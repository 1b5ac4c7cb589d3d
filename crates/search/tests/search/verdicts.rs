use deepdfa_automata::{Alphabet, Dfa};
use deepdfa_datasets::learner::Run;
use deepdfa_datasets::{Traces, sample_balanced};
use deepdfa_search::{Doubt, Stop, Verdict};

use crate::{learn, noisy_sample, tomita};

#[test]
fn a_well_backed_answer_is_trusted() {
    let report = learn(&noisy_sample(&tomita(3), 800, 0.05)).report;
    assert_eq!(
        (report.verdict, report.stop),
        (Verdict::Trusted, Stop::Agreement)
    );
    assert!(report.agreeing_starts >= 2 && report.doubts.is_empty());
}

#[test]
fn random_labels_have_no_structure() {
    let learned = learn(&noisy_sample(&tomita(4), 150, 0.5));
    assert_eq!(learned.report.verdict, Verdict::NoStructure);
    assert_eq!(learned.report.wrong_label_share, None);
}

#[test]
fn outvoted_copies_count_as_disputed() {
    let sample = noisy_sample(&tomita(4), 300, 0.0);
    let mut traces = sample.select((0..5).flat_map(|_| 0..sample.len()));
    for index in 0..2 * sample.len() {
        traces.set_label(index, traces.label(index).map(|label| !label));
    }
    let learned = learn(&traces);
    assert_eq!(
        (learned.dfa, learned.report.wrong_label_share),
        (tomita(4), Some(0.4))
    );
    assert!(learned.report.doubts.contains(&Doubt::ManyDisputed));
}

#[test]
fn a_handful_of_traces_is_doubted() {
    let traces = sample_balanced(&tomita(6), 0..=4, 10, &mut Run::new(0).rng(0)).unwrap();
    let report = learn(&traces).report;
    assert_eq!(report.verdict, Verdict::Doubtful);
    assert!(report.doubts.contains(&Doubt::FewTraces));
}

#[test]
fn a_symbol_that_one_trace_uses_is_doubted() {
    let sample = noisy_sample(&tomita(4), 300, 0.0);
    let mut traces = Traces::new(Alphabet::numbered(3).unwrap());
    for example in sample.labelled() {
        traces.push(example.word, Some(example.label)).unwrap();
    }
    traces.push(&[1, 2], Some(true)).unwrap();
    let report = learn(&traces).report;
    assert_eq!(report.thin_transitions, 4);
    assert!(report.doubts.contains(&Doubt::ThinTransitions));
}

#[test]
fn wrong_labels_of_one_class_only_are_not_taken_for_plain_noise() {
    let ends_in_1 = Dfa::new(
        Alphabet::numbered(2).unwrap(),
        0,
        vec![false, true],
        vec![0, 1, 0, 1],
    );
    let mut traces = noisy_sample(&ends_in_1.unwrap(), 400, 0.0);
    let positives: Vec<_> = traces
        .labelled()
        .filter(|e| e.label)
        .map(|e| e.index)
        .collect();
    for &index in positives.iter().step_by(7) {
        traces.set_label(index, Some(false));
    }
    assert!(
        learn(&traces)
            .report
            .doubts
            .contains(&Doubt::ClusteredErrors)
    );
}
