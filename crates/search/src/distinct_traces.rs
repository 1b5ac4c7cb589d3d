use deepdfa_automata::{Alphabet, Symbol};
use deepdfa_datasets::Example;
use deepdfa_datasets::Traces;

/// The evidence in a set of traces: distinct traces in a fixed order, shortest first, each with
/// its majority label. Nothing here depends on the order of the file.
pub(crate) struct DistinctTraces {
    pub traces: Traces,
    weights: Vec<u32>,
    /// Running totals of weights and of lengths, from 0.
    totals: Vec<(u64, u64)>,
}

/// The shortest traces of a sample.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    sample: &'a DistinctTraces,
    count: usize,
}

impl DistinctTraces {
    pub fn new(traces: &Traces) -> Self {
        let belief_bits = |example: &Example<'_>| {
            traces
                .beliefs(example.index)
                .unwrap_or_default()
                .iter()
                .map(|p| p.to_bits())
        };
        let order = |a: &Example<'_>, b: &Example<'_>| {
            (a.word.len(), a.word)
                .cmp(&(b.word.len(), b.word))
                .then_with(|| belief_bits(a).cmp(belief_bits(b)))
        };
        let mut examples: Vec<_> = traces.labelled().collect();
        examples.sort_unstable_by(order);

        let (mut kept, mut margins) = (Vec::new(), Vec::new());
        for copies in examples.chunk_by(|a, b| order(a, b).is_eq()) {
            let positive = copies.iter().filter(|copy| copy.label).count();
            let margin = positive.abs_diff(copies.len() - positive);
            let majority = copies
                .iter()
                .find(|copy| copy.label == (2 * positive > copies.len()));
            if let Some(example) = majority.filter(|_| margin > 0) {
                kept.push(example.index);
                margins.push(margin);
            }
        }

        let (traces, weights) = (traces.select(kept), weights(&margins));
        let mut totals = vec![(0, 0)];
        for (index, &weight) in weights.iter().enumerate() {
            let (weights, lengths) = totals[index];
            totals.push((
                weights + u64::from(weight),
                lengths + traces.word(index).len() as u64,
            ));
        }
        Self {
            traces,
            weights,
            totals,
        }
    }

    pub fn all(&self) -> Words<'_> {
        self.shortest(self.traces.len())
    }

    pub fn shortest(&self, count: usize) -> Words<'_> {
        Words {
            sample: self,
            count: count.min(self.traces.len()),
        }
    }
}

/// Copies of a trace often copy its label too, so they are not independent votes. A trace gains a
/// little weight for being repeated more than most, and none when the whole file is.
fn weights(margins: &[usize]) -> Vec<u32> {
    let mut sorted = margins.to_vec();
    sorted.sort_unstable();
    let usual = sorted.get(sorted.len() / 2).unwrap_or(&1);
    margins
        .iter()
        .map(|margin| 1 + (margin / usual).max(1).ilog(4))
        .collect()
}

impl<'a> Words<'a> {
    pub fn len(self) -> usize {
        self.count
    }

    pub fn alphabet(self) -> &'a Alphabet {
        self.sample.traces.alphabet()
    }

    #[inline]
    pub fn word(self, index: usize) -> &'a [Symbol] {
        self.sample.traces.word(index)
    }

    #[inline]
    pub fn label(self, index: usize) -> bool {
        self.sample.traces.label(index) == Some(true)
    }

    #[inline]
    pub fn weight(self, index: usize) -> u32 {
        self.sample.weights[index]
    }

    pub fn total_weight(self) -> u64 {
        self.sample.totals[self.count].0
    }

    /// The symbols in all the words, and one more for each word's end.
    pub fn steps(self) -> u64 {
        self.sample.totals[self.count].1 + self.count as u64
    }
}
