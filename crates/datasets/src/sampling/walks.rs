use std::collections::HashSet;
use std::ops::RangeInclusive;

use deepdfa_automata::{Dfa, Symbol};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{SamplingError, labelled_by};
use crate::Traces;

/// It gives up after this many walks in a row that bring no new word.
const MOST_FRUITLESS: usize = 20_000;
/// A walk that may end does so with this chance.
const ENDING: f64 = 0.4;

pub(super) fn sample(
    target: &Dfa,
    lengths: RangeInclusive<usize>,
    size: usize,
    rng: &mut impl Rng,
) -> Result<Traces, SamplingError> {
    let target = &target.minimized();
    let is_dead = Vec::from_iter(target.states().map(|state| target.is_rejecting_sink(state)));
    let allowed = |state| {
        let is_allowed = |&symbol: &Symbol| !is_dead[target.next(state, symbol).index()];
        Vec::from_iter(target.alphabet().symbols().filter(is_allowed))
    };
    let allowed = Vec::from_iter(target.states().map(allowed));
    let (mut words, mut fruitless) = (HashSet::new(), 0);
    while words.len() < size {
        let mut word = walk(target, &allowed, *lengths.end(), rng);
        if let Some(word) = word
            .as_mut()
            .filter(|word| words.len() % 2 == 1 && !word.is_empty())
        {
            spoil(word, rng.random_range(target.alphabet().symbols()), rng);
        }
        let is_new = word.is_some_and(|word| lengths.contains(&word.len()) && words.insert(word));
        fruitless = if is_new { 0 } else { fruitless + 1 };
        if fruitless == MOST_FRUITLESS {
            return Err(SamplingError::TooFewWalks {
                wanted: size,
                found: words.len(),
            });
        }
    }
    Ok(labelled_by(target, words.into_iter().collect()))
}

fn walk(
    target: &Dfa,
    allowed: &[Vec<Symbol>],
    longest: usize,
    rng: &mut impl Rng,
) -> Option<Vec<Symbol>> {
    let (mut state, mut word) = (target.initial(), Vec::new());
    while !(target.is_accepting(state) && rng.random_bool(ENDING)) {
        let &symbol = allowed[state.index()]
            .choose(rng)
            .filter(|_| word.len() < longest)?;
        state = target.next(state, symbol);
        word.push(symbol);
    }
    Some(word)
}

fn spoil(word: &mut Vec<Symbol>, symbol: Symbol, rng: &mut impl Rng) {
    let at = rng.random_range(0..word.len());
    match rng.random_range(0..4) {
        0 => word.insert(rng.random_range(0..=word.len()), symbol),
        1 => drop(word.remove(at)),
        2 => word[at] = symbol,
        _ => word.truncate(at),
    }
}
