//! Languages that are a few small rules, which factors find.

use std::hash::Hash;
use std::ops::RangeInclusive;

use deepdfa_automata::{Alphabet, Automaton, Emission, Symbol, Table};
use deepdfa_datasets::sample_balanced;
use deepdfa_learner::Run;

use crate::learn;

fn rule<State: Clone + Eq + Hash>(
    symbols: usize,
    start: State,
    next: impl Fn(&State, Symbol) -> State,
    accepts: impl Fn(&State) -> bool,
) -> Automaton {
    let (table, states) = Table::reached_from(start, symbols, usize::MAX, next).unwrap();
    let emission = Emission::Dfa(states.iter().map(accepts).collect());
    Automaton::new(Alphabet::numbered(symbols).unwrap(), table, emission).unwrap()
}

fn assert_found(target: &Automaton, lengths: RangeInclusive<usize>, flipped: f64) {
    let rng = &mut Run::new(1).rng(0);
    let mut traces = sample_balanced(target, lengths, 1500, rng).unwrap();
    traces.flip_labels(flipped, rng).unwrap();
    assert_eq!(learn(&traces).automaton.separating_word(target), None);
}

#[test]
fn a_count_modulo_8() {
    let next = |count: &u16, symbol| (count + u16::from(symbol == 2)) % 8;
    assert_found(&rule(5, 0, next, |&count| count == 0), 20..=80, 0.03);
}

#[test]
fn two_counts_that_must_both_hold() {
    let next = |&(a, b): &(u16, u16), symbol| {
        (
            (a + u16::from(symbol == 0)) % 2,
            (b + u16::from(symbol == 5)) % 3,
        )
    };
    assert_found(
        &rule(8, (0, 0), next, |&counts| counts == (0, 1)),
        20..=60,
        0.03,
    );
}

#[test]
fn a_check_digit_whose_weights_alternate() {
    let next = |&(sum, weight): &(u16, u16), digit| ((sum + weight * digit) % 10, 4 - weight);
    assert_found(&rule(10, (0, 1), next, |state| state.0 == 0), 8..=15, 0.03);
}

#[test]
fn a_subsequence_in_long_traces() {
    let next =
        |&seen: &usize, symbol| seen + usize::from([3, 17, 3, 8, 11].get(seen) == Some(&symbol));
    assert_found(&rule(20, 0, next, |&seen| seen == 5), 60..=120, 0.03);
}

/// No accepted word has one of the runs, once the symbols from `skipped` on are taken out.
fn forbidding(symbols: usize, runs: &[&[Symbol]], skipped: Symbol) -> Automaton {
    let next = |last: &Option<Vec<Symbol>>, symbol| {
        let seen = [last.as_deref()?, &[symbol][..usize::from(symbol < skipped)]].concat();
        let is_begun = |end: &&[Symbol]| runs.iter().any(|run| run.starts_with(end));
        let begun = (0..=seen.len()).map(|from| &seen[from..]).find(is_begun)?;
        (!runs.contains(&begun)).then(|| begun.to_vec())
    };
    rule(symbols, Some(Vec::new()), next, Option::is_some)
}

#[test]
fn forbidden_runs_are_whole_though_their_starts_would_fit_the_labels() {
    let runs: [&[_]; 2] = [&[0, 1, 2, 0, 1, 3], &[4, 4, 5, 6, 7, 7]];
    assert_found(&forbidding(16, &runs, 16), 20..=29, 0.0);
}

#[test]
fn forbidden_runs_are_told_apart_though_what_they_share_says_most() {
    assert_found(
        &forbidding(40, &[&[0, 1, 1, 0], &[1, 0, 0, 1]], 40),
        20..=29,
        0.0,
    );
}

#[test]
fn symbols_that_change_nothing_loop_in_every_state() {
    assert_found(&forbidding(16, &[&[0, 0, 0], &[1, 1, 1]], 5), 20..=29, 0.0);
}

/// A cycle would describe these labels in fewer bits, since no trace goes round it.
#[test]
fn a_count_that_never_comes_round_is_no_cycle() {
    let next = |count: &u16, symbol| u16::min(count + u16::from(symbol == 0), 3);
    assert_found(&rule(12, 0, next, |&count| count == 2), 5..=15, 0.03);
}
