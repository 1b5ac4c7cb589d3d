//! What a model makes of traces, and why.

use deepdfa_datasets::wording::symbol;
use deepdfa_datasets::{Observations, answers};
use serde::Serialize;

use crate::{Automaton, Kind, Model, StateId, Traces};

/// A model's answers for some traces. Each method takes a trace's position.
pub struct Predictions<'m, 't> {
    model: &'m Automaton,
    /// The model over the traces' alphabet.
    automaton: Automaton,
    is_rejecting_sink: Vec<bool>,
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
    /// Why the trace is rejected, or has an output that is not known. Otherwise empty.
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
            is_rejecting_sink: model
                .states()
                .map(|state| model.is_rejecting_sink(state))
                .collect(),
            traces,
            answers: answers(model, traces),
        }
    }
}

impl<'m> Predictions<'m, '_> {
    /// An output for each step, or one label: `accept`, `reject` or a class. `None` is not known.
    pub fn outputs(&self, index: usize) -> impl Iterator<Item = Option<&'m str>> {
        let outputs = self.answers.of(self.traces, index).iter();
        outputs.map(|output| output.map(|output| self.model.outputs().name(output)))
    }

    /// The step, from 1, at which the trace first takes a transition that no training trace took.
    pub fn guessed_from(&self, index: usize) -> Option<usize> {
        Some(self.automaton.first_untaken(self.traces.word(index))? + 1)
    }

    /// Each class of a learned classifier, with its [probability](Automaton::label_probabilities).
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

    /// The path, and the reason for a rejection or an unknown output.
    pub fn explanation(&self, index: usize) -> Explanation {
        let mut state = self.model.initial();
        let mut path = vec![state.index()];
        for (event, name) in (1..).zip(self.traces.names(index)) {
            let (next, fault) = self.step(state, name);
            path.extend(next.map(StateId::index));
            if let Some(fault) = fault {
                let reason = format!("event {event} ({}) {fault}", symbol(name));
                return Explanation { path, reason };
            }
            state = next.unwrap_or(state);
        }
        let rejects = self.model.kind() == Kind::Dfa && !self.model.is_accepting(state);
        let reason = rejects.then(|| format!("ends in the rejecting state s{}", state.index()));
        let reason = reason.unwrap_or_default();
        Explanation { path, reason }
    }

    /// The next state if there is one, and what is wrong with going there.
    fn step(&self, state: StateId, name: &str) -> (Option<StateId>, Option<String>) {
        let (model, here) = (self.model, state.index());
        let Some(symbol) = model.alphabet().symbol(name) else {
            return (None, Some("is not in the model's alphabet".to_owned()));
        };
        if model.kind().is_stepwise() && model.is_untaken(state, symbol) {
            return (None, Some(format!("was never seen in s{here}")));
        }
        let next = model.next(state, symbol);
        let is_forbidden = self.is_rejecting_sink[next.index()];
        (
            Some(next),
            is_forbidden.then(|| format!("is not allowed in s{here}")),
        )
    }
}
