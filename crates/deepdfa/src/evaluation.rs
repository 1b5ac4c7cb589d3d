//! How a model's answers compare with what traces show.

use std::collections::HashMap;
use std::fmt;

use deepdfa_datasets::wording::percent;
use deepdfa_datasets::{Confusion, ConfusionCell, forecast};
use serde::Serialize;

use crate::{Detection, Kind, Model, Score, Traces};

/// Rounding beliefs gives many wrong words whose labels are right, so with beliefs a label is
/// disputed only if the model gives it less than this chance.
const UNLIKELY: f64 = 0.05;

/// A model's score on some traces. An output that it does not know counts as wrong.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Evaluation {
    /// The traces that show a label or an output.
    pub traces: usize,
    /// The share of them whose label, or whose every output, is right.
    pub accuracy: f64,
    /// The mean, over the classes or outputs that occur, of the share that is right.
    pub balanced_accuracy: f64,
    /// The labels or outputs that are wrong.
    #[serde(skip)]
    pub errors: usize,
    /// The outputs that were observed, where each step has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<usize>,
    /// The share of those that are right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_accuracy: Option<f64>,
    /// A DFA's four counts.
    #[serde(flatten)]
    pub score: Option<Score>,
    /// With classes or outputs, each pair of an observed and a predicted output that occurs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub confusion: Vec<ConfusionCell>,
    /// A probabilistic automaton's alarms and perplexity.
    #[serde(flatten)]
    pub detection: Option<Detection>,
    /// Of the continuous model that the automaton was read from, if that is at hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_accuracy: Option<f64>,
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(found) = &self.detection {
            let (alarms, normal) = (found.false_alarms, found.normal);
            let perplexity = found
                .perplexity
                .map(|value| format!("perplexity {value:.4}, "));
            write!(
                f,
                "{}alarms on {alarms} of {normal} normal traces",
                perplexity.unwrap_or_default()
            )?;
            return match found.anomalous {
                0 => Ok(()),
                anomalous => write!(f, " and {} of {anomalous} anomalous", found.caught),
            };
        }
        let (accuracy, balanced) = (percent(self.accuracy), percent(self.balanced_accuracy));
        let (errors, traces) = (self.errors, self.traces);
        match self.steps.zip(self.step_accuracy.map(percent)) {
            Some((steps, share)) => write!(
                f,
                "{share} of steps ({errors} of {steps} differ), {accuracy} of {traces} whole traces"
            )?,
            None => write!(
                f,
                "{accuracy} accuracy, {balanced} balanced ({errors} of {traces} differ)"
            )?,
        }
        let network = self.network_accuracy.map(percent);
        network.map_or(Ok(()), |share| write!(f, "; the network has {share}"))
    }
}

/// A label or an output that a model disputes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Suspect<'a> {
    /// The trace's position.
    pub index: usize,
    /// The step, from 1, where each has an output.
    pub step: Option<usize>,
    /// What the trace shows.
    pub observed: &'a str,
    /// What the model gives.
    pub predicted: &'a str,
}

impl Model {
    /// The score on the traces that show anything. A noisy number counts as its level.
    pub fn evaluate(&self, traces: &Traces) -> Evaluation {
        let (confusion, kind) = (
            Confusion::of(&self.automaton, &self.in_levels(traces)),
            self.automaton.kind(),
        );
        Evaluation {
            traces: confusion.traces,
            accuracy: confusion.trace_accuracy(),
            balanced_accuracy: confusion.balanced_accuracy(),
            errors: confusion.errors(),
            steps: kind.is_stepwise().then(|| confusion.observations()),
            step_accuracy: kind.is_stepwise().then(|| confusion.step_accuracy()),
            score: kind.is_acceptor().then(|| confusion.score()),
            confusion: if kind.is_binary() {
                Vec::new()
            } else {
                confusion.cells
            },
            detection: (kind == Kind::Pdfa).then(|| Detection::of(&self.automaton, traces, 1.0)),
            network_accuracy: None,
        }
    }

    /// The labels or outputs that the model disputes. Where it knows no output, it disputes none.
    pub fn suspects<'a>(&'a self, traces: &'a Traces) -> Vec<Suspect<'a>> {
        let (predictions, is_stepwise) = (self.predict(traces), traces.kind().is_stepwise());
        let unlikely = self.unlikely(traces);
        let levels = self.levels_for(traces);
        let mut suspects = Vec::new();
        for index in traces.informative() {
            let mut answers: Vec<_> = predictions.outputs(index).collect();
            if let Some(unlikely) = &unlikely {
                (answers.iter_mut().enumerate())
                    .for_each(|(place, own)| *own = unlikely.get(&(index, place)).copied());
            }
            for (step, pair) in (1..).zip(traces.observed_names(index).zip(answers)) {
                if let (Some(observed), Some(predicted)) = pair
                    && levels
                        .as_ref()
                        .map_or(observed, |own| own.name_of(observed))
                        != predicted
                {
                    let step = is_stepwise.then_some(step);
                    suspects.push(Suspect {
                        index,
                        step,
                        observed,
                        predicted,
                    });
                }
            }
        }
        suspects
    }

    /// With beliefs: what it expects where it gives an observation little chance, by trace and position.
    fn unlikely(&self, traces: &Traces) -> Option<HashMap<(usize, usize), &str>> {
        if !traces.has_beliefs() || self.automaton.kind().needs_no_labels() {
            return None;
        }
        let (automaton, traces) = (
            self.automaton.over(traces.alphabet()),
            self.in_levels(traces),
        );
        let mut found = HashMap::new();
        forecast(&automaton, &traces, traces.informative(), UNLIKELY, |own| {
            if let Some(output) = own.likeliest.filter(|_| own.chance < UNLIKELY) {
                found.insert(
                    (own.index, own.position),
                    self.automaton.outputs().name(output),
                );
            }
        });
        Some(found)
    }
}
