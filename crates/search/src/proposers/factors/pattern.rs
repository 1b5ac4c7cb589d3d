//! Some symbols in order, each either next to the last or any time after it. That covers runs,
//! subsequences, beginnings and endings.
//!
//! One pass over the traces, forwards and backwards with a bit for each part of a pattern, counts its
//! matches with every symbol put in at every place.

use deepdfa_automata::{Symbol, Table};

use super::glance::{Glance, PLACES};
use super::product::Factor;
use crate::code::adaptive_bits;
use crate::context::Work;
use crate::emission::WELL_USED;
use crate::evidence::Words;

/// A symbol is put in at one of its places, with or without a gap on each side.
pub(super) const WAYS: usize = 4 * PLACES;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Pattern {
    pub symbols: Vec<Symbol>,
    /// Bit `i` is set if anything may come between the first `i` symbols and the rest.
    gaps: u16,
}

impl Pattern {
    pub fn of_run(symbols: Vec<Symbol>) -> Self {
        let gaps = 1 | 1 << symbols.len();
        Self { symbols, gaps }
    }

    /// Its sort, its length, its gaps and its symbols. The traces are known, so those may be named by
    /// pointing at one of its matches among all the places where a pattern of this shape could be.
    pub fn bits(&self, glance: &Glance, matched: u32) -> f64 {
        let length = self.symbols.len() as f64;
        let inner = self.inner_gaps().count() as f64;
        let inner_gaps = adaptive_bits(&[inner, length - 1.0 - inner]);
        let places = glance.placings[self.gaps.count_ones().saturating_sub(1) as usize];
        let pointing = (places / f64::from(matched)).log2().max(0.0);
        // Few patterns are tied to an end of the trace.
        let ends = [0, self.symbols.len()].map(|place| if self.has_gap(place) { 0.2 } else { 3.0 });
        2.0 + ends[0]
            + ends[1]
            + (length * (length + 1.0)).log2()
            + inner_gaps
            + pointing.min(length * glance.symbol_bits)
    }

    /// For each symbol, the places that come right after it.
    fn places_after(&self, symbols: usize) -> Vec<u16> {
        let mut places = vec![0; symbols];
        for (position, &symbol) in self.symbols.iter().enumerate() {
            places[usize::from(symbol)] |= 2 << position;
        }
        places
    }

    /// A state is the places that a trace has reached.
    pub fn factor(&self, symbols: usize, bits: f64) -> Option<Factor> {
        let (after, last) = (self.places_after(symbols), self.symbols.len());
        let next = |&places: &u16, symbol: Symbol| self.next(places, after[usize::from(symbol)]);
        let (table, states) = Table::reached_from(1, symbols, PLACES * PLACES, next)?;
        let answer = |state: u32| u32::from(states[state as usize] >> last);
        let (table, kept) = table.minimized(answer);
        Some(Factor {
            table,
            answers: kept.into_iter().map(answer).collect(),
            bits,
        })
    }

    /// With the neighbours that this share of its matches have, and without the gaps that they do not use,
    /// if there are any.
    pub fn closed(
        &self,
        words: Words<'_>,
        glance: &Glance,
        share: f64,
        passes: &mut Work,
    ) -> Option<Self> {
        let length = self.symbols.len();
        if length + 1 == PLACES {
            return None;
        }
        *passes += 2;
        let least = (share * f64::from(self.matched(words, glance))).max((2 * WELL_USED).into());
        let counts = self.matches(words, glance);
        let with_neighbour =
            counts
                .chunks(glance.totals.len())
                .enumerate()
                .find_map(|(way, matched)| {
                    let (place, sides) = (way % PLACES, way / PLACES % 4);
                    let is_neighbour = (sides == 1 && place < length) || (sides == 2 && place > 0);
                    let is_kept = f64::from(matched.iter().sum::<u32>()) >= least;
                    (is_neighbour && is_kept && self.has_gap(place)).then(|| self.with(way))
                });
        let without_gap = |place: usize| Self {
            symbols: self.symbols.clone(),
            gaps: self.gaps ^ 1 << place,
        };
        let mut tighter = self.inner_gaps().map(without_gap);
        let tighter = tighter.find(|form| f64::from(form.matched(words, glance)) >= least);
        let closer = tighter.or(with_neighbour)?;
        closer.closed(words, glance, share, passes).or(Some(closer))
    }

    pub fn inner_gaps(&self) -> impl Iterator<Item = usize> {
        (1..self.symbols.len()).filter(|&place| self.has_gap(place))
    }

    /// Whether it is a run or a subsequence.
    pub fn is_plain(&self) -> bool {
        [0, self.symbols.len() - 1].contains(&self.inner_gaps().count())
    }

    fn has_gap(&self, place: usize) -> bool {
        self.gaps >> place & 1 == 1
    }

    /// How many traces of the glance it matches.
    pub fn matched(&self, words: Words<'_>, glance: &Glance) -> u32 {
        let after = self.places_after(words.traces().alphabet().len());
        let places = |index| {
            words.word(index).iter().fold(1, |places, &symbol| {
                self.next(places, after[usize::from(symbol)])
            })
        };
        let answers = glance
            .indices
            .iter()
            .map(|&index| places(index) >> self.symbols.len());
        answers.map(u32::from).sum()
    }

    /// The places that are reached from these by a symbol with those after it.
    #[inline]
    fn next(&self, places: u16, after: u16) -> u16 {
        (places << 1 & after) | (places & self.gaps)
    }

    /// With one more symbol. Bit 0 of a way's sides allows a gap before that, and bit 1 one after.
    pub fn with(&self, way: usize) -> Self {
        let (symbol, sides, place) = ((way / WAYS) as Symbol, way / PLACES % 4, way % PLACES);
        let mut symbols = self.symbols.clone();
        symbols.insert(place, symbol);
        let (before, after) = (
            self.gaps & ((1 << place) - 1),
            u32::from(self.gaps) >> (place + 1),
        );
        let gaps = before | (sides << place) as u16 | (after << (place + 2)) as u16;
        Self { symbols, gaps }
    }

    /// For each symbol, side and place in turn: the traces of each cell that match with it put in.
    pub fn matches(&self, words: Words<'_>, glance: &Glance) -> Vec<u32> {
        let (symbols, cells) = (words.traces().alphabet().len(), glance.totals.len());
        let (after, end) = (self.places_after(symbols), 1 << self.symbols.len());
        let quarters =
            |quarters: [u16; 4]| quarters.iter().rfold(0, |all, &q| all << 16 | u64::from(q));
        let mut counts = vec![0; symbols * WAYS * cells];
        let (mut forwards, mut hits) = (Vec::new(), vec![0_u64; symbols]);
        for (&index, &cell) in glance.indices.iter().zip(&glance.cells) {
            let word = words.word(index);
            // The places reached by the last symbol, those still open, and those ever reached.
            let (mut just, mut open, mut ever) = (1, 1, 1);
            forwards.clear();
            forwards.extend(word.iter().map(|&symbol| {
                let before = quarters([just, ever, just, ever]);
                just = open << 1 & after[usize::from(symbol)];
                (open, ever) = (just | open & self.gaps, ever | just);
                before
            }));
            (just, open, ever) = (end, end, end);
            for (&symbol, before) in word.iter().zip(&forwards).rev() {
                hits[usize::from(symbol)] |= before & quarters([just, just, ever, ever]);
                just = (open & after[usize::from(symbol)]) >> 1;
                (open, ever) = (just | open & self.gaps, ever | just);
            }
            for symbol in word.iter().map(|&symbol| usize::from(symbol)) {
                let mut hit = std::mem::take(&mut hits[symbol]);
                while hit != 0 {
                    let way = symbol * WAYS + hit.trailing_zeros() as usize;
                    counts[way * cells + cell as usize] += 1;
                    hit &= hit - 1;
                }
            }
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::Tomita;
    use deepdfa_datasets::sample_by_length;
    use deepdfa_learner::Run;
    use rand::Rng;

    use super::*;
    use crate::AutoSettings;
    use crate::context::Context;
    use crate::evidence::Evidence;
    use crate::proposers::factors::product::Product;

    fn is_match(symbols: &[Symbol], gaps: u16, word: &[Symbol]) -> bool {
        let skips = if gaps & 1 == 1 { word.len() } else { 0 };
        (0..=skips).any(|skipped| match (symbols, &word[skipped..]) {
            ([], rest) => rest.is_empty(),
            ([first, later @ ..], [next, rest @ ..]) => {
                first == next && is_match(later, gaps >> 1, rest)
            }
            _ => false,
        })
    }

    #[test]
    fn the_counts_and_the_automaton_agree_with_the_definition() {
        let (run, settings) = (Run::new(0), AutoSettings::default());
        let rng = &mut run.rng(0);
        let traces = sample_by_length(&Tomita::new(4).unwrap().dfa(), 0..=9, 200, rng).unwrap();
        let context = Context::new(Evidence::new(&traces), &settings, &run);
        let (words, product) = (
            context.evidence.all(),
            Product::new(&context.baseline, &context),
        );
        let glance = Glance::new(&context, &product.groups, (0..words.len()).collect());
        for length in (0..5).cycle().take(40) {
            let pattern = Pattern {
                symbols: (0..length).map(|_| rng.random_range(0..2)).collect(),
                gaps: rng.random_range(0..2 << length),
            };
            let counts = pattern.matches(words, &glance);
            for way in (0..2 * WAYS).filter(|way| way % PLACES <= length) {
                let longer = pattern.with(way);
                let (factor, mut expected) = (longer.factor(2, 0.0).unwrap(), [0; 2]);
                for index in 0..words.len() {
                    let word = words.word(index);
                    let matches = u32::from(is_match(&longer.symbols, longer.gaps, word));
                    assert_eq!(
                        factor.answers[factor.table.walk(word, |_| {}) as usize],
                        matches
                    );
                    expected[glance.cells[index] as usize] += matches;
                }
                assert_eq!(counts[2 * way..][..2], expected, "{longer:?}");
            }
        }
    }
}
