use deepdfa_automata::{Kind, Output, Symbol};
use deepdfa_datasets::Traces;

/// The steps that are enough to rank guesses by. What is kept is then checked on all.
pub(crate) const GLANCE: u64 = 300_000;

/// The evidence in a set of traces: distinct traces in a fixed order, shortest first, each with
/// the label or outputs that most of its copies show. Nothing here depends on the order of the file.
pub(crate) struct Evidence {
    pub traces: Traces,
    weights: Vec<u32>,
    /// The copies that back each, as a multiple of those that back most. Empty if that is not known.
    copies: Vec<f32>,
    /// About this share of the copies of repeated traces lost their vote.
    pub outvoted_share: f64,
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

/// The shortest traces of some evidence.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    evidence: &'a Evidence,
    count: usize,
}

impl Evidence {
    pub fn new(traces: &Traces) -> Self {
        let given = traces.informative().count();
        let (traces, margins) = traces.by_majority();
        let cancelled = given - margins.iter().sum::<usize>();
        let mut sorted = margins.clone();
        sorted.sort_unstable();
        let usual = sorted.get(sorted.len() / 2).unwrap_or(&1);
        // Copies of a trace often copy its label too, so they are not independent votes. A trace gains
        // a little weight for being repeated more than most, and none when the whole file is.
        let weight = |margin| 1 + usize::max(margin / usual, 1).ilog(4);
        Self {
            copies: Vec::from_iter(margins.iter().map(|&own| own as f32 / *usual as f32)),
            outvoted_share: cancelled as f64 / (2 * (given - traces.len()) + 1) as f64,
            ..Self::weighted(traces, margins.iter().map(weight).collect())
        }
    }

    /// The same, with every copy as a vote.
    pub fn in_full(&self) -> Self {
        let weights = self.copies.iter().map(|&own| (own as u32).max(1));
        Self {
            copies: self.copies.clone(),
            outvoted_share: self.outvoted_share,
            ..Self::weighted(self.traces.clone(), weights.collect())
        }
    }

    /// The traces at these rising positions, each with its weight times a multiple.
    pub fn chosen(
        &self,
        chosen: impl Iterator<Item = usize> + Clone,
        multiple: impl Fn(usize) -> u32,
    ) -> Self {
        let weights = chosen
            .clone()
            .map(|index| multiple(index) * self.weights[index])
            .collect();

        Self {
            copies: Vec::from_iter(
                chosen
                    .clone()
                    .flat_map(|index| self.copies.get(index).copied()),
            ),
            ..Self::weighted(self.traces.select(chosen), weights)
        }
    }

    /// The traces must be distinct and in order already.
    pub fn weighted(traces: Traces, weights: Vec<u32>) -> Self {
        let mut evidence = Self {
            traces,
            weights,
            copies: Vec::new(),
            outvoted_share: 0.0,
            next_steps: Vec::new(),
            totals: vec![Totals::default()],
        };
        let end = evidence.traces.alphabet().len() as Output;
        for index in 0..evidence.traces.len() {
            let (word, before) = (evidence.traces.word(index), evidence.totals[index]);
            if evidence.traces.kind() == Kind::Pdfa {
                evidence
                    .next_steps
                    .extend(word.iter().copied().chain([end]).map(Some));
            }
            let observations = evidence.all().observed(index).iter().flatten().count() as u64;
            evidence.totals.push(Totals {
                observations: before.observations + observations,
                weight: before.weight + observations * u64::from(evidence.weights[index]),
                length: before.length + word.len() as u64,
            });
        }
        evidence
    }

    pub fn copies(&self) -> &[f32] {
        &self.copies
    }

    pub fn weights(&self) -> &[u32] {
        &self.weights
    }

    pub fn all(&self) -> Words<'_> {
        self.shortest(self.traces.len())
    }

    pub fn shortest(&self, count: usize) -> Words<'_> {
        Words {
            evidence: self,
            count: count.min(self.traces.len()),
        }
    }
}

impl<'a> Words<'a> {
    pub fn len(self) -> usize {
        self.count
    }

    /// These words are the first of those.
    #[inline]
    pub fn traces(self) -> &'a Traces {
        &self.evidence.traces
    }

    #[inline]
    pub fn word(self, index: usize) -> &'a [Symbol] {
        self.evidence.traces.word(index)
    }

    #[inline]
    pub fn observed(self, index: usize) -> &'a [Option<Output>] {
        if self.evidence.next_steps.is_empty() {
            return self.evidence.traces.observed(index);
        }
        let start = self.evidence.totals[index].length as usize + index;
        &self.evidence.next_steps[start..=start + self.word(index).len()]
    }

    #[inline]
    pub fn weight(self, index: usize) -> u32 {
        self.evidence.weights[index]
    }

    pub fn is_repeated(self, index: usize) -> bool {
        self.evidence.copies.get(index) > Some(&1.0)
    }

    /// An even share of them that has about this many steps, or all.
    pub fn thinned(self, steps: u64) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
        (0..self.count).step_by(self.steps().div_ceil(steps.max(1)).max(1) as usize)
    }

    /// The labels or outputs that they show.
    pub fn observations(self) -> u64 {
        self.evidence.totals[self.count].observations
    }

    pub fn total_weight(self) -> u64 {
        self.evidence.totals[self.count].weight
    }

    /// The symbols in all the words, and one more for each word's end.
    pub fn steps(self) -> u64 {
        self.evidence.totals[self.count].length + self.count as u64
    }
}
