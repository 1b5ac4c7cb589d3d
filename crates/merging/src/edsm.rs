//! Blue-fringe evidence-driven state merging (Lang, Pearlmutter and Price, 1998).

use deepdfa_automata::Dfa;
use deepdfa_datasets::Traces;
use deepdfa_datasets::learner::{Conclusion, LearnError, Learned, Learner, Run, SettingError};
use deepdfa_datasets::wording::count;
use serde::{Deserialize, Serialize};

use crate::folding::{BYTES_PER_NODE, MergeScore};
use crate::fringe::{Caps, merge_states};
use crate::prefix_tree::PrefixTree;

/// EDSM's score: equal labels earn a point, and others conflict.
pub(crate) struct EqualLabels;

impl MergeScore for EqualLabels {
    type Label = bool;

    #[inline]
    fn join(&self, kept: bool, folded: bool) -> Option<(bool, bool)> {
        (kept == folded).then_some((kept, true))
    }
}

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

impl Conclusion for EdsmReport {
    fn ending(&self) -> String {
        let merges = count(self.merges, "merge");
        format!("nothing is left to merge after {merges}")
    }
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
        let tree = PrefixTree::new(traces, BYTES_PER_NODE, run)?;
        let (alphabet, prefixes) = (traces.alphabet(), tree.nodes.len());
        let caps = Caps {
            states: self.settings.max_states,
            steps: self.settings.max_steps,
        };
        let merged = merge_states(tree, alphabet.len(), EqualLabels, caps, run)?;
        let report = EdsmReport {
            prefixes,
            red_states: merged.labels.len(),
            merges: merged.merges,
            steps: merged.steps,
            rounded_beliefs: traces.has_beliefs(),
        };
        // Whatever no trace decides is rejected.
        let sink = merged.labels.len();
        let accepting = merged.labels.iter().map(|&label| label == Some(true));
        let targets = merged
            .transitions
            .iter()
            .map(|next| next.map_or(sink, |next| next as usize));
        let targets = targets.chain(alphabet.symbols().map(|_| sink)).collect();
        let dfa = Dfa::new(
            alphabet.clone(),
            0,
            accepting.chain([false]).collect(),
            targets,
        );
        Ok(Learned::new(&dfa.map_err(LearnError::backend)?, report))
    }
}
