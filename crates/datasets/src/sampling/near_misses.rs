//! Samples with near misses: words that are one edit from another.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use deepdfa_automata::{Automaton, Symbol};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{SamplingError, labelled_by, sample_balanced};
use crate::Traces;

/// It gives up after this many walks in a row that bring no new word.
const MOST_FRUITLESS: usize = 20_000;
/// A walk that may end does so with this chance.
const ENDING: f64 = 0.4;

pub(super) fn walks(
    target: &Automaton,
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
            spoil(word, rng.random_range(target.alphabet().symbols()), 4, rng);
        }
        let is_new = word.is_some_and(|word| lengths.contains(&word.len()) && words.insert(word));
        fruitless = if is_new { 0 } else { fruitless + 1 };
        if fruitless == MOST_FRUITLESS {
            return Err(SamplingError::TooFewNearMisses {
                wanted: size,
                found: words.len(),
            });
        }
    }
    Ok(labelled_by(target, words.into_iter().collect()))
}

/// Balanced words, each with a neighbour that one edit gives the other label, if some tries find one.
pub(super) fn pairs(
    target: &Automaton,
    lengths: RangeInclusive<usize>,
    size: usize,
    rng: &mut impl Rng,
) -> Result<Traces, SamplingError> {
    const TRIES: usize = 200;
    let mut words = HashSet::new();
    while words.len() < size {
        let (pool, before) = (
            sample_balanced(target, lengths.clone(), size, rng)?,
            words.len(),
        );
        let mut examples = Vec::from_iter(pool.labelled().filter(|one| !one.word.is_empty()));
        examples.shuffle(rng);
        for example in examples {
            let edited = |_| {
                let mut word = example.word.to_vec();
                spoil(
                    &mut word,
                    rng.random_range(target.alphabet().symbols()),
                    3,
                    rng,
                );
                word
            };
            let is_other = |word: &Vec<_>| {
                lengths.contains(&word.len()) && target.accepts(word) != example.label
            };
            let pair = (0..TRIES)
                .map(edited)
                .find(is_other)
                .map(|other| [example.word.to_vec(), other]);
            for word in pair.into_iter().flatten() {
                words.extend((words.len() < size).then_some(word));
            }
        }
        if words.len() == before {
            return Err(SamplingError::TooFewNearMisses {
                wanted: size,
                found: before,
            });
        }
    }
    Ok(labelled_by(target, words.into_iter().collect()))
}

/// Accepted words as [`sample_balanced`] draws them. Every other one is edited until it is rejected.
pub(super) fn edits(
    target: &Automaton,
    lengths: RangeInclusive<usize>,
    size: usize,
    rng: &mut impl Rng,
) -> Result<Traces, SamplingError> {
    const MOST_EDITS: usize = 200;
    let mut words = HashSet::new();
    while words.len() < size {
        let (pool, before) = (
            sample_balanced(target, lengths.clone(), 2 * size, rng)?,
            words.len(),
        );
        let mut accepted = Vec::from_iter(pool.labelled().filter(|one| one.label));
        accepted.shuffle(rng);
        for example in accepted {
            let (mut word, label) = (example.word.to_vec(), words.len() % 2 == 0);
            for _ in 0..MOST_EDITS {
                if word.is_empty() || target.accepts(&word) == label {
                    break;
                }
                spoil(
                    &mut word,
                    rng.random_range(target.alphabet().symbols()),
                    3,
                    rng,
                );
            }
            let is_wanted = words.len() < size && lengths.contains(&word.len());
            words.extend((is_wanted && target.accepts(&word) == label).then_some(word));
        }
        if words.len() == before {
            return Err(SamplingError::TooFewNearMisses {
                wanted: size,
                found: before,
            });
        }
    }
    Ok(labelled_by(target, words.into_iter().collect()))
}

fn walk(
    target: &Automaton,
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

/// Adds, drops or replaces a symbol or, with a fourth sort of edit, cuts the word short.
fn spoil(word: &mut Vec<Symbol>, symbol: Symbol, sorts: i32, rng: &mut impl Rng) {
    let at = rng.random_range(0..word.len());
    match rng.random_range(0..sorts) {
        0 => word.insert(rng.random_range(0..=word.len()), symbol),
        1 => drop(word.remove(at)),
        2 => word[at] = symbol,
        _ => word.truncate(at),
    }
}
