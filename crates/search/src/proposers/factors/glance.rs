//! Ranks factors quickly, by the entropy that they leave in the labels of some of the traces.

use super::product::Groups;
use crate::context::Context;

/// A pattern has a place before, between and after its symbols. They are bits of one quarter of a word.
pub(super) const PLACES: usize = 16;

pub(super) struct Glance {
    pub indices: Vec<usize>,
    /// Each one's cell, which is `group * choices + label`, and how many there are of each.
    pub cells: Vec<u32>,
    pub totals: Vec<u32>,
    pub choices: usize,
    /// For each number of parts, at least how many ways there are to place them in order in the traces.
    pub placings: [f64; PLACES],
    pub symbol_bits: f64,
    /// `n log n`, for each count.
    terms: Vec<f64>,
}

impl Glance {
    pub fn new(context: &Context<'_>, groups: &Groups, indices: Vec<usize>) -> Self {
        let (words, choices) = (context.evidence.all(), context.baseline.machine.choices);
        let label = |index| u32::from(words.observed(index)[0].unwrap_or(0));
        let cell = |&index: &usize| groups.of_trace[index] * choices as u32 + label(index);
        let cells = Vec::from_iter(indices.iter().map(cell));
        let mut totals = vec![0; groups.count * choices];
        cells.iter().for_each(|&cell| totals[cell as usize] += 1);
        let term = |count: usize| count as f64 * libm::log2(count.max(1) as f64);
        let mut placings = [0.0; PLACES];
        for length in indices.iter().map(|&index| words.word(index).len() as f64) {
            let mut ways = 1.0;
            for (parts, placings) in (0..).zip(&mut placings) {
                *placings += ways;
                ways *= (length - f64::from(parts)).max(0.0) / f64::from(parts + 1);
            }
        }
        Self {
            placings,
            symbol_bits: (words.traces().alphabet().len() as f64).log2(),
            terms: (0..=indices.len()).map(term).collect(),
            indices,
            cells,
            totals,
            choices,
        }
    }

    /// [`Glance::bits`], and the bit or so that each share gains by being fitted.
    pub fn fitted_bits(&self, counts: &[u32]) -> f64 {
        self.bits(counts) + counts.iter().filter(|&&count| count > 0).count() as f64
    }

    /// The bits of the labels at each group's own shares, given their counts group after group.
    #[inline]
    pub fn bits(&self, counts: &[u32]) -> f64 {
        let term = |count: u32| self.terms[count as usize];
        let of_group = |counts: &[u32]| {
            term(counts.iter().sum()) - counts.iter().map(|&n| term(n)).sum::<f64>()
        };
        counts.chunks(self.choices).map(of_group).sum()
    }
}
