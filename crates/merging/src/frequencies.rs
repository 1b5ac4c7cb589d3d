//! The evidence for a merge when a state's output is the distribution of the next step.
//!
//! Each distribution has a Dirichlet prior, and is integrated out. What is left is a sum of terms for
//! each state's total and for each transition's count, so a fold can add them up as it goes.

use deepdfa_datasets::Traces;
use deepdfa_datasets::learner::{LearnError, Run};

use crate::busiest_first::{
    BYTES_PER_NODE, LEAST_GAIN, LikelihoodScore, MOST_LOSS, merge_busiest_first,
};
use crate::prefix_tree::{PrefixTree, ROOT};
use crate::{Caps, MergeScore, NoisyMerge};

/// The prior's weight for each next step. It is small, since a state allows only some of them.
pub const PRIOR_PER_STEP: f64 = 0.1;
/// A trial passes over nodes with fewer traces than this, unless they are this near the blue one.
const FEW_TRACES: u32 = 3;
const NEAR: u32 = 4;
/// It passes over all that are this far: long traces that begin alike would veto every loop.
const FAR: u32 = 12;
/// Fewer traces make no state of their own.
const TRACES_FOR_A_STATE: u32 = 20;
/// Counts below this have their terms in a table.
const TABLED: u32 = 1 << 14;

/// The transition table of a probabilistic automaton for distinct traces, each seen `copies` times.
pub fn merge_by_frequencies(
    traces: &Traces,
    copies: &[u32],
    caps: Caps,
    run: &Run<'_>,
) -> Result<NoisyMerge, LearnError> {
    let words = (0..traces.len()).map(|index| (traces.word(index), copies[index]));
    let tree = PrefixTree::of_words(words.collect(), BYTES_PER_NODE, run)?;
    let ends = |node: usize| tree.nodes[node].label.unwrap_or(0);
    let mut visits: Vec<_> = (0..tree.nodes.len()).map(ends).collect();
    for node in (ROOT as usize + 1..visits.len()).rev() {
        visits[tree.parents[node] as usize] += visits[node];
    }
    let flow = |(node, &visits)| {
        Some(Flow {
            entered: visits,
            visits,
            ends: ends(node),
        })
    };
    let tree = tree.with_labels(visits.iter().enumerate().map(flow).collect());
    let symbols = traces.alphabet().len();
    let score = Frequencies {
        step: Rising::new(PRIOR_PER_STEP),
        total: Rising::new(PRIOR_PER_STEP * (symbols + 1) as f64),
        has_vetoes: true,
    };
    NoisyMerge::of(
        &merge_busiest_first(tree, symbols, score, caps, run)?,
        traces,
        |_| None,
    )
}

/// The traces through one node.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Flow {
    /// By the transition that first led here.
    entered: u32,
    /// By any way.
    visits: u32,
    ends: u32,
}

struct Frequencies {
    step: Rising,
    total: Rising,
    has_vetoes: bool,
}

impl MergeScore for Frequencies {
    type Label = Flow;
    type Gain = f32;
    const HAS_ENTRANCES: bool = true;

    #[inline]
    fn join(&self, kept: Flow, folded: Flow) -> Option<(Flow, f32)> {
        let (visits, ends) = (kept.visits + folded.visits, kept.ends + folded.ends);
        let gain = self.step.joined(kept.ends, folded.ends)
            - self.total.joined(kept.visits, folded.visits);
        Some((
            Flow {
                visits,
                ends,
                ..kept
            },
            gain as f32,
        ))
    }

    #[inline]
    fn join_entrances(&self, kept: Flow, folded: Flow) -> Option<(Flow, f32)> {
        let gain = self.step.joined(kept.entered, folded.entered);
        Some((
            Flow {
                entered: kept.entered + folded.entered,
                ..kept
            },
            gain as f32,
        ))
    }

    #[inline]
    fn allows(&self, &gain: &f32) -> bool {
        gain > -MOST_LOSS || !self.has_vetoes
    }

    #[inline]
    fn is_negligible(&self, flow: Flow, depth: u32) -> bool {
        flow.visits < FEW_TRACES && depth >= NEAR || depth >= FAR
    }
}

impl LikelihoodScore for Frequencies {
    fn evidence(&self, root: Option<Flow>, _: u32) -> u32 {
        root.map_or(0, |flow| flow.visits)
    }

    fn least_gain(&mut self, traces: u32, is_full: bool) -> f32 {
        self.has_vetoes = traces >= TRACES_FOR_A_STATE && !is_full;
        if self.has_vetoes {
            LEAST_GAIN
        } else {
            f32::NEG_INFINITY
        }
    }
}

/// The logarithm of `start (start + 1) ...`, with as many factors as a count.
struct Rising {
    start: f64,
    table: Vec<f64>,
}

impl Rising {
    fn new(start: f64) -> Self {
        let untabled = Self {
            start,
            table: Vec::new(),
        };
        Self {
            start,
            table: (0..TABLED).map(|count| untabled.of(count)).collect(),
        }
    }

    #[inline]
    fn of(&self, count: u32) -> f64 {
        let computed = || libm::lgamma(self.start + f64::from(count)) - libm::lgamma(self.start);
        self.table
            .get(count as usize)
            .copied()
            .unwrap_or_else(computed)
    }

    #[inline]
    fn joined(&self, one: u32, other: u32) -> f64 {
        if other == 0 {
            0.0
        } else {
            self.of(one + other) - self.of(one) - self.of(other)
        }
    }
}
