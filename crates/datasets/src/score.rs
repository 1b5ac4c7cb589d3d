use deepdfa_automata::Automaton;
use serde::{Deserialize, Serialize};

use crate::{Traces, classify};

/// How answers compare with labels. Unlabelled traces are not counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// Positive traces that were accepted.
    pub true_positives: usize,
    /// Negative traces that were accepted.
    pub false_positives: usize,
    /// Negative traces that were rejected.
    pub true_negatives: usize,
    /// Positive traces that were rejected.
    pub false_negatives: usize,
}

impl Score {
    /// Scores an automaton's answers, as [`classify`] gives them.
    pub fn of(dfa: &Automaton, traces: &Traces) -> Self {
        Self::of_answers(&classify(dfa, traces), traces)
    }

    /// Scores one answer for each trace. Panics if there are too few.
    pub fn of_answers(answers: &[bool], traces: &Traces) -> Self {
        let mut score = Self::default();
        for example in traces.labelled() {
            score.count(answers[example.index] == example.label, example.label, 1);
        }
        score
    }

    pub(crate) fn count(&mut self, is_right: bool, label: bool, traces: usize) {
        *match (is_right, label) {
            (true, true) => &mut self.true_positives,
            (false, false) => &mut self.false_positives,
            (true, false) => &mut self.true_negatives,
            (false, true) => &mut self.false_negatives,
        } += traces;
    }

    /// The number of labelled traces.
    pub fn traces(&self) -> usize {
        self.true_positives + self.true_negatives + self.errors()
    }

    /// The number of wrong answers.
    pub fn errors(&self) -> usize {
        self.false_positives + self.false_negatives
    }

    /// The share of right answers; NaN with no labelled traces.
    pub fn accuracy(&self) -> f64 {
        (self.traces() - self.errors()) as f64 / self.traces() as f64
    }

    /// The mean accuracy of the classes that occur; NaN with no labelled traces.
    pub fn balanced_accuracy(&self) -> f64 {
        let classes = [
            (self.true_positives, self.false_negatives),
            (self.true_negatives, self.false_positives),
        ];
        let present = classes.iter().filter(|(right, wrong)| right + wrong > 0);
        let recalls = present
            .clone()
            .map(|&(right, wrong)| right as f64 / (right + wrong) as f64);
        recalls.sum::<f64>() / present.count() as f64
    }
}
