use deepdfa_automata::{Kind, Output, Symbol};
use deepdfa_datasets::Traces;

/// The evidence in a set of traces: distinct traces in a fixed order, shortest first, each with
/// the label or outputs that most of its copies show. Nothing here depends on the order of the file.
pub(crate) struct DistinctTraces {
    pub traces: Traces,
    weights: Vec<u32>,
    /// What a probabilistic automaton observes: each word's symbols and then its end.
    next_steps: Vec<Option<Output>>,
    /// Running totals, from nothing.
    totals: Vec<Totals>,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    observations: u64,
    /// Each observation counts with its trace's weight.
    weight: u64,
    length: u64,
}

/// The shortest traces of a sample.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    sample: &'a DistinctTraces,
    count: usize,
}

impl DistinctTraces {
    pub fn new(traces: &Traces) -> Self {
        let (traces, margins) = traces.by_majority();
        Self::weighted(traces, weights(&margins))
    }

    /// The traces must be distinct and in order already.
    pub fn weighted(traces: Traces, weights: Vec<u32>) -> Self {
        let mut sample = Self {
            traces,
            weights,
            next_steps: Vec::new(),
            totals: vec![Totals::default()],
        };
        let end = sample.traces.alphabet().len() as Output;
        for index in 0..sample.traces.len() {
            let (word, before) = (sample.traces.word(index), sample.totals[index]);
            if sample.traces.kind() == Kind::Pdfa {
                sample
                    .next_steps
                    .extend(word.iter().copied().chain([end]).map(Some));
            }
            let observations = sample.all().observed(index).iter().flatten().count() as u64;
            sample.totals.push(Totals {
                observations: before.observations + observations,
                weight: before.weight + observations * u64::from(sample.weights[index]),
                length: before.length + word.len() as u64,
            });
        }
        sample
    }

    pub fn weights(&self) -> &[u32] {
        &self.weights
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

    /// These words are the first of those.
    #[inline]
    pub fn traces(self) -> &'a Traces {
        &self.sample.traces
    }

    #[inline]
    pub fn word(self, index: usize) -> &'a [Symbol] {
        self.sample.traces.word(index)
    }

    #[inline]
    pub fn observed(self, index: usize) -> &'a [Option<Output>] {
        if self.sample.next_steps.is_empty() {
            return self.sample.traces.observed(index);
        }
        let start = self.sample.totals[index].length as usize + index;
        &self.sample.next_steps[start..=start + self.word(index).len()]
    }

    #[inline]
    pub fn weight(self, index: usize) -> u32 {
        self.sample.weights[index]
    }

    /// The labels or outputs that they show.
    pub fn observations(self) -> u64 {
        self.sample.totals[self.count].observations
    }

    pub fn total_weight(self) -> u64 {
        self.sample.totals[self.count].weight
    }

    /// The symbols in all the words, and one more for each word's end.
    pub fn steps(self) -> u64 {
        self.sample.totals[self.count].length + self.count as u64
    }
}
