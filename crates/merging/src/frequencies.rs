//! The evidence for a merge when a state's output is the distribution of the next step.
//!
//! Each distribution has a Dirichlet prior, and is integrated out. What is left is a sum of terms for
//! each state's total and for each transition's count, so a fold can add them up as it goes.

use deepdfa_automata::Kind;
use deepdfa_datasets::Traces;
use deepdfa_learner::{Interruption, Run};

use crate::beam::{BYTES_PER_NODE, Beam, Breadth, HOPELESS, LikelihoodScore, MOST_LOSS};
use crate::prefix_tree::{PrefixTree, ROOT};
use crate::{Folding, MergeScore};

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

/// What a merge loses where an accepted and a rejected trace come to end in one state.
const CONFLICT: f32 = 5.0;

/// Finds the transition table by which distinct traces were walked, each `copies` times. One that a DFA
/// rejects is no walk, and only speaks against states in which walks end. Where no walk goes is undecided.
pub fn merge_by_frequencies(
    traces: &Traces,
    copies: &[u32],
    breadth: Breadth,
    most_states: Option<usize>,
    run: &Run<'_>,
) -> Result<Folding, Interruption> {
    let is_pdfa = traces.kind() == Kind::Pdfa;
    let walks = |index| copies[index] * u32::from(is_pdfa || traces.label(index) == Some(true));
    let words = (0..traces.len()).map(|index| (traces.word(index), walks(index)));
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
            rejects: tree.nodes[node].label == Some(0),
        })
    };
    let tree = tree.with_labels(visits.iter().enumerate().map(flow).collect());
    let symbols = traces.alphabet().len();
    let score = Frequencies {
        step: Rising::new(PRIOR_PER_STEP),
        total: Rising::new(PRIOR_PER_STEP * (symbols + 1) as f64),
        has_vetoes: true,
        is_greedy: breadth == Breadth::Greedy,
    };
    let beam = Beam::new(tree, symbols, score, breadth, most_states);
    Ok(Folding::new(beam, symbols, |_| 0))
}

/// The traces through one node.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Flow {
    /// By the transition that first led here.
    entered: u32,
    /// By any way.
    visits: u32,
    ends: u32,
    /// Whether a rejected trace ends here.
    rejects: bool,
}

struct Frequencies {
    step: Rising,
    total: Rising,
    has_vetoes: bool,
    /// A beam can afford to weigh a few traces, and to give them a state.
    is_greedy: bool,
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
        let conflicts = |one: Flow, other: Flow| one.rejects && other.ends > 0;
        let loss = CONFLICT * f32::from(conflicts(kept, folded) || conflicts(folded, kept));
        let rejects = ends == 0 && (kept.rejects || folded.rejects);
        Some((
            Flow {
                visits,
                ends,
                rejects,
                ..kept
            },
            gain as f32 - loss,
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
        self.is_greedy && flow.visits < FEW_TRACES && depth >= NEAR || depth >= FAR
    }

    #[inline]
    fn is_hopeless(&self, &so_far: &f32) -> bool {
        !self.is_greedy && so_far < HOPELESS
    }
}

impl LikelihoodScore for Frequencies {
    fn evidence(&self, root: Option<Flow>, _: u32) -> u32 {
        root.map_or(0, |flow| flow.visits)
    }

    fn may_promote(&mut self, traces: u32, is_full: bool) -> bool {
        self.has_vetoes = self.is_greedy && traces >= TRACES_FOR_A_STATE && !is_full;
        self.has_vetoes || !(self.is_greedy || is_full)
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
