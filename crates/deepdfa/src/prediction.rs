//! What a model makes of traces, and why.

use std::sync::OnceLock;

use deepdfa_datasets::{Observations, answers};
use serde::Serialize;

use crate::stepping::{Fault, Stepper};
use crate::{Automaton, Edit, Kind, Model, StateId, Surprise, Symbol, Traces, edits};

/// A model's answers for some traces. Each method takes a trace's position.
pub struct Predictions<'m, 't> {
    model: &'m Automaton,
    /// The model over the traces' alphabet.
    automaton: Automaton,
    steps: Stepper<'m>,
    traces: &'t Traces,
    answers: Observations,
    ways_on: OnceLock<Vec<Vec<(StateId, Symbol, u64)>>>,
}

/// How a model came to its answer for one trace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The states from the initial one, as far as the event that settles a rejection, or after
    /// which nothing is known.
    pub path: Vec<usize>,
    /// Why the trace is rejected or anomalous, or has an output that is not known. Otherwise empty.
    pub reason: String,
    /// The fewest edits that would make it pass, if a DFA rejects it only for where it ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
}

impl Model {
    /// Runs the model on each trace. Symbols are matched by name: one that the model lacks rejects
    /// in a DFA, and otherwise leaves the rest unknown.
    pub fn predict<'m, 't>(&'m self, traces: &'t Traces) -> Predictions<'m, 't> {
        let model = &self.automaton;
        Predictions {
            model,
            automaton: model.over(traces.alphabet()),
            steps: Stepper::new(model),
            traces,
            answers: answers(model, traces),
            ways_on: OnceLock::new(),
        }
    }
}

impl<'m, 't> Predictions<'m, 't> {
    /// An output for each step, or one label: `accept`, `reject`, `normal`, `anomalous` or a class.
    /// `None` is not known.
    pub fn outputs(&self, index: usize) -> impl Iterator<Item = Option<&'m str>> {
        let outputs = self.answers.of(self.traces, index).iter();
        outputs.map(|output| output.map(|output| self.model.outputs().name(output)))
    }

    /// The step, from 1, at which the trace first takes a transition that no training trace took.
    pub fn guessed_from(&self, index: usize) -> Option<usize> {
        Some(self.automaton.first_untaken(self.traces.word(index))? + 1)
    }

    /// Each class of a learned DFA or classifier, with its [probability](Automaton::label_probabilities).
    pub fn probabilities(&self, index: usize) -> Option<Vec<(&'m str, f64)>> {
        let end = self
            .automaton
            .run_from(self.automaton.initial(), self.traces.word(index));
        let classes = self.model.outputs().names().iter().map(String::as_str);
        Some(
            classes
                .zip(self.automaton.label_probabilities(end)?)
                .collect(),
        )
    }

    /// A probabilistic automaton's natural log probability of the trace, and its least likely step.
    pub fn surprise<'a>(&self, index: usize) -> Option<(f64, Surprise<'a>)>
    where
        'm: 'a,
        't: 'a,
    {
        let (model, names) = (self.model, || self.traces.names(index));
        let word = names().map(|name| model.alphabet().symbol(name));
        let found = (model.kind() == Kind::Pdfa).then(|| model.likelihood(word))?;
        let least_likely =
            Surprise::at(model, found.state, found.step + 1, names().nth(found.step));
        Some((found.log_probability, least_likely))
    }

    /// The path, and the reason for a rejection, an alarm or an unknown output.
    pub fn explanation(&self, index: usize) -> Explanation {
        let mut state = self.model.initial();
        let (mut path, mut steps) = (vec![state.index()], 0);
        for name in self.traces.names(index) {
            steps += 1;
            let (next, fault) = self.steps.step(state, steps, name);
            path.extend(next.map(StateId::index));
            if let Some(Fault::Violation(reason) | Fault::Unknown(reason)) = fault {
                return Explanation {
                    path,
                    reason,
                    edits: Vec::new(),
                };
            }
            state = next.unwrap_or(state);
        }
        let (fault, model) = (self.steps.fault_of_ending(state, steps), self.model);
        let names = Vec::from_iter(self.traces.names(index));
        let mended = || {
            let word = Vec::from_iter(
                names
                    .iter()
                    .filter_map(|name| model.alphabet().symbol(name)),
            );
            edits::fewest_edits(
                model,
                self.ways_on.get_or_init(|| edits::ways_on(model)),
                &word,
            )
        };
        let edits = (fault.is_some() && model.kind() == Kind::Dfa)
            .then(mended)
            .flatten();
        let reason = edits
            .as_ref()
            .map(|edits| edits::in_words(edits, &names))
            .or(fault);
        Explanation {
            path,
            reason: reason.unwrap_or_default(),
            edits: edits.unwrap_or_default(),
        }
    }
}
