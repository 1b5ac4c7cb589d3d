//! Blue-fringe evidence-driven state merging (Lang, Pearlmutter and Price, 1998).

mod fringe;
mod merger;

use deepdfa_datasets::Traces;
use deepdfa_datasets::learner::{LearnError, Learned, Learner, Run, SettingError};
use serde::{Deserialize, Serialize};

use crate::prefix_tree::PrefixTree;
use fringe::Fringe;
use merger::Merger;

/// Evidence-driven state merging. Its automaton fits every trace, but may not be the smallest.
///
/// It uses no randomness, and the order of the traces does not matter.
#[derive(Debug, Clone)]
pub struct Edsm {
    settings: EdsmSettings,
}

/// Caps on [`Edsm`] that do not depend on the clock. Passing one gives [`LearnError::NoFit`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct EdsmSettings {
    /// The most red states. The automaton may have a rejecting sink besides them.
    pub max_states: Option<usize>,
    /// The most nodes that trial merges may visit.
    pub max_steps: Option<u64>,
}

/// What a run of [`Edsm`] did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EdsmReport {
    /// The nodes of the prefix tree.
    pub prefixes: usize,
    /// The nodes that became states.
    pub red_states: usize,
    /// The merges that were kept.
    pub merges: usize,
    /// The nodes that trial merges visited.
    pub steps: u64,
    /// Whether beliefs were rounded to symbols.
    pub rounded_beliefs: bool,
}

impl Edsm {
    /// Checks the settings.
    pub fn new(settings: EdsmSettings) -> Result<Self, SettingError> {
        if let Some(states) = settings.max_states {
            SettingError::check("max_states", states, 1..=usize::MAX)?;
        }
        Ok(Self { settings })
    }
}

impl Learner for Edsm {
    type Report = EdsmReport;

    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<EdsmReport>, LearnError> {
        let tree = PrefixTree::new(traces, Merger::BYTES_PER_NODE, run)?;
        let symbols = traces.alphabet().len();
        let mut merger = Merger::new(tree, symbols);
        let merges = Fringe::new(&mut merger, symbols, &self.settings, run).merge_all()?;
        let report = EdsmReport {
            prefixes: merger.node_count(),
            red_states: merger.red_count(),
            merges,
            steps: merger.steps(),
            rounded_beliefs: traces.has_beliefs(),
        };
        Ok(Learned::new(&merger.into_dfa(traces.alphabet())?, report))
    }
}
