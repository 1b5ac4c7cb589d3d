use std::collections::BTreeMap;

use deepdfa_automata::Automaton;
use serde::Serialize;

use crate::wording::answer;
use crate::{Score, Traces, answers};

/// How an automaton's answers compare with what traces show, for any kind. Outputs are matched by
/// name. What was not observed is not counted, and an answer that is not known is wrong.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Confusion {
    /// The traces that show anything.
    pub traces: usize,
    /// Those on which every answer is right.
    pub right_traces: usize,
    /// Each pair that occurs, in the order of the observed outputs and then of the predicted names.
    pub cells: Vec<ConfusionCell>,
}

/// How often one output was observed where the automaton gives another, or the same.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ConfusionCell {
    /// What the traces show.
    pub observed: String,
    /// What the automaton gives, if it knows.
    pub predicted: Option<String>,
    /// The labels or steps.
    pub count: usize,
}

impl ConfusionCell {
    /// Whether the two are the same.
    pub fn is_right(&self) -> bool {
        self.predicted.as_ref() == Some(&self.observed)
    }
}

impl Confusion {
    /// Scores an automaton's [`answers`].
    pub fn of(automaton: &Automaton, traces: &Traces) -> Self {
        let answers = answers(automaton, traces);
        let names = traces.outputs().names().iter();
        let theirs: Vec<_> = names.map(|name| automaton.outputs().symbol(name)).collect();
        let (mut confusion, mut counts) = (Self::default(), BTreeMap::new());
        for index in traces.informative() {
            let mut is_right = true;
            // From the end, where a label and the last output meet.
            let pairs = traces
                .observed(index)
                .iter()
                .rev()
                .zip(answers.of(traces, index).iter().rev());
            for (observed, &answer) in pairs.filter_map(|(&seen, answer)| Some((seen?, answer))) {
                is_right &= answer.is_some() && answer == theirs[usize::from(observed)];
                *counts.entry((observed, answer)).or_default() += 1;
            }
            confusion.traces += 1;
            confusion.right_traces += usize::from(is_right);
        }
        let cell = |((observed, answer), count)| ConfusionCell {
            observed: traces.outputs().name(observed).to_owned(),
            predicted: answers.name(answer).map(str::to_owned),
            count,
        };
        confusion.cells = counts.into_iter().map(cell).collect();
        for row in confusion
            .cells
            .chunk_by_mut(|a, b| a.observed == b.observed)
        {
            row.sort_by(|a, b| a.predicted.cmp(&b.predicted));
        }
        confusion
    }

    /// The four counts, where the outputs are a DFA's.
    pub fn score(&self) -> Score {
        let mut score = Score::default();
        for cell in &self.cells {
            score.count(cell.is_right(), cell.observed == answer(true), cell.count);
        }
        score
    }

    /// The labels or steps that were observed.
    pub fn observations(&self) -> usize {
        self.cells.iter().map(|cell| cell.count).sum()
    }

    /// Those that the automaton gets wrong.
    pub fn errors(&self) -> usize {
        self.observations() - right(&self.cells)
    }

    /// The share of traces on which every answer is right; NaN with no traces.
    pub fn trace_accuracy(&self) -> f64 {
        self.right_traces as f64 / self.traces as f64
    }

    /// The share of right answers; NaN with no traces.
    pub fn step_accuracy(&self) -> f64 {
        right(&self.cells) as f64 / self.observations() as f64
    }

    /// The mean of that share over the outputs that were observed; NaN with no traces.
    pub fn balanced_accuracy(&self) -> f64 {
        let rows = self.cells.chunk_by(|a, b| a.observed == b.observed);
        let total = |row: &[ConfusionCell]| row.iter().map(|cell| cell.count).sum::<usize>();
        let recalls = rows
            .clone()
            .map(|row| right(row) as f64 / total(row) as f64);
        recalls.sum::<f64>() / rows.count() as f64
    }
}

fn right(cells: &[ConfusionCell]) -> usize {
    let right = cells.iter().filter(|cell| cell.is_right());
    right.map(|cell| cell.count).sum()
}
