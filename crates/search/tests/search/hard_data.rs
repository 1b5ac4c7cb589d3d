//! Data that is large, long, lopsided or over many symbols.

use deepdfa_automata::{Alphabet, Automaton};
use deepdfa_datasets::{Traces, sample_by_length};
use deepdfa_learner::{Learner, Run};
use deepdfa_search::{Auto, Stop, Verdict};

use crate::{learn, random};

fn noisy(target: &Automaton, lengths: std::ops::RangeInclusive<usize>, size: usize) -> Traces {
    let rng = &mut Run::new(1).rng(0);
    let mut traces = sample_by_length(target, lengths, size, rng).unwrap();
    traces.flip_labels(0.05, rng).unwrap();
    traces
}

#[test]
fn counters_are_found_in_long_traces() {
    for (cycle, counted) in [(2, &[3][..]), (5, &[0]), (2, &[1, 4, 6, 7])] {
        let next = |edge: usize| (edge / 10 + usize::from(counted.contains(&(edge % 10)))) % cycle;
        let accepting = (0..cycle).map(|count| count == 0).collect();
        let target = Automaton::dfa(
            Alphabet::numbered(10).unwrap(),
            accepting,
            (0..10 * cycle).map(next),
        )
        .unwrap();
        let learned = learn(&noisy(&target, 150..=300, 300));
        assert_eq!(
            learned.automaton.separating_word(&target),
            None,
            "{counted:?} modulo {cycle}"
        );
    }
}

#[test]
fn a_clean_easy_problem_needs_no_training() {
    let target = random(20, 2, 0);
    let learned = learn(&sample_by_length(&target, 0..=30, 4000, &mut Run::new(1).rng(0)).unwrap());
    assert_eq!(
        (
            learned.automaton.clone().without_support(),
            learned.report.starts
        ),
        (target, 0)
    );
    assert_eq!(
        (learned.report.verdict, learned.report.stop),
        (Verdict::Trusted, Stop::Agreement)
    );
}

#[test]
fn what_a_sample_misses_is_finished_on_all_the_traces() {
    // The last symbol is in 12 long traces of 30,012, and turns their label over.
    let next = |edge: usize| [[0, 1, 2], [0, 1, 2], [3, 2, 2], [3, 2, 2]][edge / 3][edge % 3];
    let target = Automaton::dfa(
        Alphabet::numbered(3).unwrap(),
        vec![false, true, false, true],
        (0..12).map(next),
    )
    .unwrap();
    let usual =
        sample_by_length(&random(3, 2, 0), 10..=30, 30_000, &mut Run::new(1).rng(0)).unwrap();
    let mut traces = Traces::new(target.alphabet().clone());
    let rare = (0..12).map(|index| [&[2], usual.word(29_000 + index)].concat());
    for word in (0..usual.len())
        .map(|index| usual.word(index).to_vec())
        .chain(rare)
    {
        traces.push(&word, Some(target.accepts(&word))).unwrap();
    }
    assert_eq!(learn(&traces).report.wrong_label_share, Some(0.0));
}

#[test]
fn symbols_that_act_alike_are_learned_together() {
    let plain = random(5, 4, 1);
    let accepting = plain
        .states()
        .map(|state| plain.is_accepting(state))
        .collect();
    let rows = plain
        .states()
        .flat_map(|state| plain.successors(state).cycle().take(40));
    let target = Automaton::dfa(
        Alphabet::numbered(40).unwrap(),
        accepting,
        rows.map(|next| next.index()),
    )
    .unwrap();
    assert_eq!(
        learn(&noisy(&target, 5..=15, 6000))
            .automaton
            .separating_word(&target),
        None
    );
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let traces = noisy(&random(25, 2, 3), 0..=14, 500);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let learned = pool
            .install(|| Auto::default().learn(&traces, &Run::new(0)))
            .unwrap();
        (learned.automaton.clone().without_support(), learned.report)
    };
    assert_eq!(on(1), on(5));
}
