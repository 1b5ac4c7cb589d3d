use deepdfa_automata::{Alphabet, Automaton};
use deepdfa_datasets::{Traces, sample_balanced};
use deepdfa_learner::Run;
use deepdfa_search::{Doubt, Stop, Verdict};

use crate::{learn, noisy_sample, random, tomita};

#[test]
fn a_well_backed_answer_is_trusted() {
    let report = learn(&noisy_sample(&tomita(3), 800, 0.05)).report;
    assert_eq!(
        (report.verdict, report.stop),
        (Verdict::Trusted, Stop::Agreement)
    );
    assert!(report.expected_error < Some(0.005) && report.doubts.is_empty());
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
        (
            learned.automaton.clone().without_support(),
            learned.report.wrong_label_share
        ),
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
fn thin_transitions_are_counted_and_doubted_only_if_new_traces_would_take_them() {
    let sample = noisy_sample(&tomita(4), 300, 0.0);
    let mut traces = Traces::new(Alphabet::numbered(13).unwrap());
    for example in sample.labelled() {
        traces.push(example.word, Some(example.label)).unwrap();
    }
    traces.push(&[1, 2], Some(true)).unwrap();
    let report = learn(&traces).report;
    assert_eq!(
        (report.thin_transitions, report.verdict),
        (4, Verdict::Trusted)
    );

    for symbol in 3..13 {
        traces.push(&[1, symbol], Some(symbol % 2 == 0)).unwrap();
    }
    let report = learn(&traces).report;
    assert!(report.doubts.contains(&Doubt::ThinTransitions));
}

#[test]
fn wrong_labels_of_one_class_only_might_be_a_missed_rule() {
    let ends_in_1 = Automaton::dfa(
        Alphabet::numbered(2).unwrap(),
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
    assert_eq!(learn(&traces).report.doubts, [Doubt::OneSidedErrors]);
}

#[test]
fn a_rare_rule_is_learned_and_not_taken_for_noise() {
    let (run, rng) = ([2, 0, 1, 1, 2], &mut Run::new(0).rng(0));
    let mut traces = sample_balanced(&random(4, 3, 1), 5..=20, 2000, rng).unwrap();
    for index in 0..traces.len() {
        if traces.word(index).windows(5).any(|part| part == run) {
            traces.set_label(index, Some(false));
        }
    }
    assert_eq!(learn(&traces).report.wrong_label_share, Some(0.0));
}

#[test]
fn errors_in_long_traces_alone_are_named() {
    let mut traces = sample_balanced(&tomita(5), 0..=40, 1000, &mut Run::new(0).rng(0)).unwrap();
    for index in (750..1000).step_by(7) {
        traces.set_label(index, traces.label(index).map(|label| !label));
    }
    assert_eq!(learn(&traces).report.doubts, [Doubt::LongTraces]);
}

#[test]
fn a_count_is_doubted_unless_the_traces_show_its_end() {
    // Symbol 0 opens and 1 closes, to a depth of at most `deepest`.
    let doubts_of = |deepest: usize| {
        let dead = deepest + 1;
        let row = |depth: usize| {
            if depth == dead {
                [dead; 2]
            } else {
                [depth + 1, depth.checked_sub(1).unwrap_or(dead)]
            }
        };
        let accepting = (0..=dead).map(|depth| depth == 0).collect();
        let target = Automaton::dfa(
            Alphabet::numbered(2).unwrap(),
            accepting,
            (0..=dead).flat_map(row),
        )
        .unwrap();
        let mut traces = sample_balanced(&target, 0..=14, 1500, &mut Run::new(0).rng(0)).unwrap();
        for depth in 1..=7 {
            let word = [vec![0; depth], vec![1; depth]].concat();
            (0..3).for_each(|tail| {
                let word = [word.clone(), [0, 1].repeat(tail)].concat();
                traces.push(&word, Some(target.accepts(&word))).unwrap();
            });
        }
        learn(&traces).report.doubts
    };
    assert!(doubts_of(20).contains(&Doubt::OpenCount));
    assert!(!doubts_of(4).contains(&Doubt::OpenCount));
}
