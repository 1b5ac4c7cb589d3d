//! What a model makes of traces, and why.

use deepdfa_datasets::{Observations, answers};
use serde::Serialize;

use crate::stepping::{Fault, Stepper};
use crate::{Automaton, Kind, Model, StateId, Surprise, Traces};

/// A model's answers for some traces. Each method takes a trace's position.
pub struct Predictions<'m, 't> {
    model: &'m Automaton,
    /// The model over the traces' alphabet.
    automaton: Automaton,
    steps: Stepper<'m>,
    traces: &'t Traces,
    answers: Observations,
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
                return Explanation { path, reason };
            }
            state = next.unwrap_or(state);
        }
        let reason = self.steps.fault_of_ending(state, steps).unwrap_or_default();
        Explanation { path, reason }
    }
}
