//! The training sets of Umili and Capobianco, who use the generator of Weiss, Goldberg and Yahav.

use deepdfa_automata::{Automaton, Symbol};
use rand::Rng;
use rand::seq::SliceRandom;

use super::{distinct, labelled_by, words_of_length};
use crate::Traces;

/// The random words that are looked at for each length. A thin class may have none among them.
const SEARCHED: usize = 1000;
const MOST_OF_A_CLASS: usize = 150;
/// How far the larger class may be ahead at one length.
const MOST_AHEAD: usize = 20;

/// Every length to 15, then every fifth.
pub(super) fn is_scheduled(length: &usize) -> bool {
    *length <= 15 || length.is_multiple_of(5)
}

pub(super) fn sample(
    target: &Automaton,
    lengths: impl Iterator<Item = usize>,
    rng: &mut impl Rng,
) -> Traces {
    let symbols = target.alphabet().symbols();
    let mut words = Vec::new();
    for length in lengths {
        let count = words_of_length(target, length).min(SEARCHED);
        let mut searched = distinct(count, || -> Vec<Symbol> {
            (0..length)
                .map(|_| rng.random_range(symbols.clone()))
                .collect()
        });
        // They come in hash order, which no seed decides.
        searched.sort_unstable();
        searched.shuffle(rng);
        let (positive, negative): (Vec<_>, Vec<_>) =
            searched.into_iter().partition(|word| target.accepts(word));
        let quota = MOST_OF_A_CLASS.min(positive.len().min(negative.len()) + MOST_AHEAD);
        for class in [positive, negative] {
            words.extend(class.into_iter().take(quota));
        }
    }
    labelled_by(target, words)
}
