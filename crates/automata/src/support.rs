//! What the training traces showed of an automaton.

use crate::automaton::Support;
use crate::{Automaton, Emission, StateId, Symbol};

impl Automaton {
    /// Marks the transitions that no trace took, by their place in the table. In a Moore or Mealy
    /// machine they become loops with no output of their own. Panics if the sizes differ.
    pub fn with_untaken(mut self, untaken: Vec<bool>) -> Self {
        assert_eq!(untaken.len(), self.table.targets.len());
        if self.kind().is_stepwise() {
            for edge in (0..untaken.len()).filter(|&edge| untaken[edge]) {
                self.table.targets[edge] = self.table.source(edge);
            }
        }
        if matches!(self.emission, Emission::Mealy(_)) {
            self = self.with_unknown_outputs(|edge| untaken[edge]);
        }
        self.support.untaken = untaken.contains(&true).then_some(untaken);
        self
    }

    /// Forgets the outputs at the sites of a Moore or Mealy machine for which `is_unknown` holds.
    /// Other kinds stay as they are.
    pub fn with_unknown_outputs(mut self, is_unknown: impl Fn(usize) -> bool) -> Self {
        if let Emission::Moore(outputs) | Emission::Mealy(outputs) = &mut self.emission {
            for (site, output) in outputs.of_site.iter_mut().enumerate() {
                output.take_if(|_| is_unknown(site));
            }
        }
        self
    }

    /// Records how many training traces ended in each state with each label, at
    /// `state * outputs + output`. Panics if that is not the size.
    pub fn with_endings(mut self, endings: Vec<u64>) -> Self {
        assert_eq!(endings.len(), self.state_count() * self.outputs().len());
        self.support.endings = Some(endings).filter(|endings| !endings.is_empty());
        self
    }

    /// Records how often the training traces took each transition. Panics if that is not the size.
    pub fn with_uses(mut self, uses: Vec<u64>) -> Self {
        assert_eq!(uses.len(), self.table.targets.len());
        self.support.uses = Some(uses).filter(|uses| !uses.is_empty());
        self
    }

    /// What its drawing calls a state, if it was drawn with names of its own.
    pub fn state_name(&self, state: StateId) -> Option<&str> {
        self.support.names.get(state.index()).map(String::as_str)
    }

    /// The table and what it emits, with no marks or counts.
    pub fn without_support(self) -> Self {
        let support = Support::default();
        Self { support, ..self }
    }

    /// Whether it knows its [`Automaton::uses`], as one that was learned does.
    pub fn has_uses(&self) -> bool {
        self.support.uses.is_some()
    }

    /// How often the training traces took this transition.
    pub fn uses(&self, state: StateId, symbol: Symbol) -> Option<u64> {
        Some(self.support.uses.as_ref()?[self.edge(state, symbol)])
    }

    /// The number of transitions that are only guesses.
    pub fn untaken_count(&self) -> usize {
        let marks = self.support.untaken.iter().flatten();
        marks.filter(|&&is_untaken| is_untaken).count()
    }

    /// How many training traces ended in a state with each label, if that was recorded.
    pub(crate) fn endings(&self, state: StateId) -> Option<&[u64]> {
        let labels = self.outputs().len();
        let endings = self.support.endings.as_ref()?;
        endings.get(state.index() * labels..)?.get(..labels)
    }

    /// The chance of each label for a trace that ends in this state: the shares among the training
    /// traces that did, with half a trace added to each. `None` if those were not recorded.
    pub fn label_probabilities(&self, state: StateId) -> Option<Vec<f64>> {
        let weights = self.endings(state)?.iter().map(|&count| count as f64 + 0.5);
        let total: f64 = weights.clone().sum();
        Some(weights.map(|weight| weight / total).collect())
    }
}
