use deepdfa_automata::{Kind, Output, Symbol};
use deepdfa_datasets::Traces;

/// The evidence in a set of traces: distinct traces in a fixed order, shortest first, each with
/// the label or outputs that most of its copies show. Nothing here depends on the order of the file.
pub(crate) struct DistinctTraces {
    pub traces: Traces,
    weights: Vec<u32>,
    /// Whether more copies back each than back most. Empty if that is not known.
    is_repeated: Vec<bool>,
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
        let mut sorted = margins.clone();
        sorted.sort_unstable();
        let usual = sorted.get(sorted.len() / 2).unwrap_or(&1);
        // Copies of a trace often copy its label too, so they are not independent votes. A trace gains
        // a little weight for being repeated more than most, and none when the whole file is.
        let weight = |margin| 1 + usize::max(margin / usual, 1).ilog(4);
        Self {
            is_repeated: margins.iter().map(|margin| margin > usual).collect(),
            ..Self::weighted(traces, margins.iter().map(weight).collect())
        }
    }

    /// Traces with about this many steps: half in the shortest, which merging needs, and half in an
    /// even share of the rest.
    pub fn part(&self, steps: u64) -> Self {
        let count = self.traces.len();
        let steps_before = |index: usize| self.totals[index].length + index as u64;
        let shortest = (0..count)
            .take_while(|&index| steps_before(index) < steps / 2)
            .count();
        let stride = (steps_before(count) - steps_before(shortest)).div_ceil(steps / 2);
        let chosen = (0..shortest).chain((shortest..count).step_by(stride.max(1) as usize));
        self.chosen(chosen, |_| 1)
    }

    /// A few of the traces with the commonest label for each of the others, which weigh as much together.
    pub fn balanced(&self, commonest: Output) -> Self {
        const USUAL_PER_RARE: usize = 3;
        let is_usual = |index: usize| self.traces.observed(index)[0] == Some(commonest);
        let count = self.traces.len();
        let usual = (0..count).filter(|&index| is_usual(index)).count();
        let stride = (usual / (USUAL_PER_RARE * (count - usual)).max(1)).max(1);
        let mut ranks = 0..;
        let is_kept = |&index: &usize| {
            !is_usual(index) || ranks.next().is_some_and(|rank| rank % stride == 0)
        };
        let factor = (usual / stride / (count - usual).max(1)).max(1) as u32;
        let chosen = Vec::from_iter((0..count).filter(is_kept));
        self.chosen(
            chosen.into_iter(),
            |index| if is_usual(index) { 1 } else { factor },
        )
    }

    fn chosen(
        &self,
        chosen: impl Iterator<Item = usize> + Clone,
        factor: impl Fn(usize) -> u32,
    ) -> Self {
        let weights = chosen
            .clone()
            .map(|index| factor(index) * self.weights[index])
            .collect();

        Self {
            is_repeated: chosen
                .clone()
                .map(|index| self.all().is_repeated(index))
                .collect(),
            ..Self::weighted(self.traces.select(chosen), weights)
        }
    }

    /// The traces must be distinct and in order already.
    pub fn weighted(traces: Traces, weights: Vec<u32>) -> Self {
        let mut sample = Self {
            traces,
            weights,
            is_repeated: Vec::new(),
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

    pub fn is_repeated(self, index: usize) -> bool {
        self.sample.is_repeated.get(index) == Some(&true)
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
