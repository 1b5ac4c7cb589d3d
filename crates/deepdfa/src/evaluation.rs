//! What a model makes of traces.

use std::fmt;

use deepdfa_datasets::wording::{percent, symbol};
use serde::Serialize;

use crate::{Dfa, Example, Model, Score, Traces, classify};

/// Rounding beliefs gives many wrong words whose labels are right, so with beliefs a label is
/// disputed only if the model gives it less than this chance.
const UNLIKELY: f64 = 0.05;

/// A [`Score`] with the figures that follow from it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// See [`Score::traces`].
    pub traces: usize,
    /// See [`Score::accuracy`].
    pub accuracy: f64,
    /// See [`Score::balanced_accuracy`].
    pub balanced_accuracy: f64,
    /// The four counts.
    #[serde(flatten)]
    pub score: Score,
    /// Of the continuous model that the automaton was read from, if that is at hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_accuracy: Option<f64>,
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (accuracy, balanced) = (percent(self.accuracy), percent(self.balanced_accuracy));
        let (errors, traces) = (self.score.errors(), self.traces);
        write!(
            f,
            "{accuracy} accuracy, {balanced} balanced ({errors} of {traces} differ)"
        )?;
        let network = self.network_accuracy.map(percent);
        network.map_or(Ok(()), |share| write!(f, "; the network has {share}"))
    }
}

/// How a model came to its answer for one trace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The states from the initial one, as far as the event that settles a rejection.
    pub path: Vec<usize>,
    /// Why the trace is rejected. Empty if it is accepted.
    pub reason: String,
}

impl Model {
    /// Whether each trace is accepted, as [`classify`] says.
    pub fn predict(&self, traces: &Traces) -> Vec<bool> {
        classify(&self.dfa, traces)
    }

    /// The score on the labelled traces.
    pub fn evaluate(&self, traces: &Traces) -> Evaluation {
        let score = Score::of(&self.dfa, traces);
        Evaluation {
            traces: score.traces(),
            accuracy: score.accuracy(),
            balanced_accuracy: score.balanced_accuracy(),
            score,
            network_accuracy: None,
        }
    }

    /// An explanation of each trace in turn.
    pub fn explain(&self, traces: &Traces) -> impl Iterator<Item = Explanation> {
        let dfa = &self.dfa;
        let sinks: Vec<_> = dfa.states().map(|s| dfa.is_rejecting_sink(s)).collect();
        (0..traces.len()).map(move |index| explain(dfa, &sinks, traces.names(index)))
    }

    /// The traces whose labels the model disputes.
    pub fn suspects<'a>(&self, traces: &'a Traces) -> Vec<Example<'a>> {
        let (answers, dfa) = (self.predict(traces), self.dfa.over(traces.alphabet()));
        let is_disputed = |example: &Example<'_>| match traces.beliefs(example.index) {
            None => example.label != answers[example.index],
            Some(beliefs) if example.label => dfa.acceptance_of_beliefs(beliefs) < UNLIKELY,
            Some(beliefs) => 1.0 - dfa.acceptance_of_beliefs(beliefs) < UNLIKELY,
        };
        traces.labelled().filter(is_disputed).collect()
    }
}

fn explain<'a>(dfa: &Dfa, sinks: &[bool], word: impl Iterator<Item = &'a str>) -> Explanation {
    let mut state = dfa.initial();
    let mut path = vec![state.index()];
    for (event, name) in (1..).zip(word) {
        let fault = match dfa
            .alphabet()
            .symbol(name)
            .map(|known| dfa.next(state, known))
        {
            None => "is not in the model's alphabet".to_owned(),
            Some(next) if sinks[next.index()] => {
                path.push(next.index());
                format!("is not allowed in s{}", state.index())
            }
            Some(next) => {
                state = next;
                path.push(next.index());
                continue;
            }
        };
        let reason = format!("event {event} ({}) {fault}", symbol(name));
        return Explanation { path, reason };
    }
    let reason = if dfa.is_accepting(state) {
        String::new()
    } else {
        format!("ends in the rejecting state s{}", state.index())
    };
    Explanation { path, reason }
}
