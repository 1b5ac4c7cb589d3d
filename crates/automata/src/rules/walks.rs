//! Words drawn on the rules themselves, where their product is too large to build.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rand::Rng;
use rand::seq::SliceRandom;

use super::{Rule, Rules};
use crate::Symbol;

/// It gives up after this many walks in a row that bring no new word.
const MOST_FRUITLESS: usize = 2000;
const MOST_EDITS: usize = 20;

impl Rules {
    /// Up to `size` distinct words: accepted walks, and as many that were edited until they were rejected.
    pub fn walks(
        &self,
        lengths: RangeInclusive<usize>,
        size: usize,
        rng: &mut impl Rng,
    ) -> BTreeSet<Vec<Symbol>> {
        let distances = Vec::from_iter(self.each.iter().map(Rule::distances));
        let symbols = self.each.first().map_or(0, |rule| rule.class_of.len()) as Symbol;
        let (mut words, mut fruitless) = (BTreeSet::new(), 0);
        while words.len() < size && fruitless < MOST_FRUITLESS {
            fruitless += 1;
            let Some(mut word) = self.walk(symbols, &distances, &lengths, rng) else {
                continue;
            };
            let label = words.len() % 2 == 0;
            for _ in 0..MOST_EDITS {
                if self.accepts(&word) != label {
                    // Adds, drops or replaces a symbol.
                    let at = rng.random_range(0..=word.len());
                    let end = word.len().min(at + rng.random_range(0..2));
                    let new = (end == at || rng.random()).then(|| rng.random_range(0..symbols));
                    word.splice(at..end, new);
                }
            }
            if self.accepts(&word) == label && lengths.contains(&word.len()) && words.insert(word) {
                fruitless = 0;
            }
        }
        words
    }

    /// It wanders for a while, and then prefers steps that bring some rule nearer to where it may end.
    fn walk(
        &self,
        symbols: Symbol,
        distances: &[Vec<u8>],
        lengths: &RangeInclusive<usize>,
        rng: &mut impl Rng,
    ) -> Option<Vec<Symbol>> {
        let (mut states, mut word) = (self.start(), Vec::new());
        let (least, mut order) = (
            rng.random_range(lengths.clone()),
            Vec::from_iter(0..symbols),
        );
        let wandering = rng.random_range(0..=least);
        while word.len() < least || !self.may_end(&states) {
            order.shuffle(rng);
            let mut ways = order.iter().filter_map(|&symbol| {
                let mut next = states.clone();
                self.advance(&mut next, symbol).then_some((symbol, next))
            });
            let any = ways.next().filter(|_| word.len() < *lengths.end())?;
            let is_nearer = |(_, next): &(_, Box<[u8]>)| {
                let mut moves = distances.iter().zip(states.iter().zip(next));
                moves.any(|(own, (&from, &to))| own[usize::from(to)] < own[usize::from(from)])
            };
            let is_free = word.len() < wandering || is_nearer(&any);
            let (symbol, next) = if is_free {
                any
            } else {
                ways.find(is_nearer).unwrap_or(any)
            };
            word.push(symbol);
            states = next;
        }
        Some(word)
    }
}

impl Rule {
    /// The fewest steps from each state to one in which it may end.
    fn distances(&self) -> Vec<u8> {
        let accepting = self.acceptor.accepting.iter();
        let mut distances = Vec::from_iter(accepting.map(|&own| if own { 0 } else { u8::MAX }));
        for state in (0..distances.len()).cycle().take(distances.len().pow(2)) {
            for &next in self.acceptor.table.row(state as u32) {
                distances[state] = distances[state].min(distances[next as usize].saturating_add(1));
            }
        }
        distances
    }
}
