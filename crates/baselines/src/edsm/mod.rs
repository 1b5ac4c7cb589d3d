//! Blue-fringe evidence-driven state merging (Lang, Pearlmutter and Price, 1998).

mod fringe;

use deepdfa_automata::{Alphabet, Automaton};
use deepdfa_datasets::Traces;
use deepdfa_datasets::wording::count;
use deepdfa_learner::{Conclusion, LearnError, Learned, Learner, Run, SettingError};
use deepdfa_merging::prefix_tree::PrefixTree;
use deepdfa_merging::{MergeScore, Merged};
use serde::{Deserialize, Serialize};

use fringe::{BYTES_PER_NODE, Caps, merge_states};

/// EDSM's score: equal labels earn a point, and others conflict.
struct EqualLabels;

impl MergeScore for EqualLabels {
    type Label = bool;
    type Gain = u32;

    #[inline]
    fn join(&self, kept: bool, folded: bool) -> Option<(bool, u32)> {
        (kept == folded).then_some((kept, 1))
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
pub struct EdsmSettings {
    /// The most states. If that leaves none for a rejecting sink, what no trace decides loops.
    pub max_states: Option<usize>,
    /// The most nodes that trial merges may visit.
    pub max_steps: Option<u64>,
}

/// What a run of [`Edsm`] did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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
        // Unused symbols took no part in any merge, so they can be left out now.
        let used = traces.used_alphabet();
        let mut dfa = completed(&merged, alphabet, |_| report.red_states)?.over(&used);
        if caps.states == Some(report.red_states)
            && dfa.clone().without_support().minimized().state_count() > report.red_states
        {
            dfa = completed(&merged, alphabet, |state| state)?.over(&used);
        }
        Ok(Learned::new(&dfa.without_support(), traces, report))
    }
}

/// The red states and a rejecting sink after them. A state that no trace decides rejects, and such
/// a transition goes where `undecided` sends its state.
fn completed(
    merged: &Merged<bool>,
    alphabet: &Alphabet,
    undecided: impl Fn(usize) -> usize,
) -> Result<Automaton, LearnError> {
    let labels = merged.labels.iter().chain([&None]);
    let accepting = labels.map(|&label| label == Some(true)).collect();
    let of_sink = alphabet.symbols().map(|_| None);
    let edges = merged.transitions.iter().copied().chain(of_sink);
    let target = |(edge, next): (usize, Option<u32>)| {
        next.map_or_else(|| undecided(edge / alphabet.len()), |next| next as usize)
    };
    let targets = edges.enumerate().map(target);
    Automaton::dfa(alphabet.clone(), accepting, targets).map_err(LearnError::backend)
}
