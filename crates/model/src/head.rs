//! How outputs are read from a distribution over states.
//!
//! A DFA has the paper's one row of sigmoids. The other kinds have a row for each output, with a
//! softmax over the rows in each state; a Mealy machine has such a group of rows for each symbol.

use deepdfa_automata::{Kind, Output};
use deepdfa_datasets::Traces;

/// The shape of a model's outputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Head {
    pub kind: Kind,
    pub symbols: usize,
    pub outputs: usize,
}

/// One probability that a trace asks of the model: the distribution after some symbols, times a row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Readout {
    pub symbols_read: usize,
    /// In a Mealy machine, that of the nearest symbol: see [`Head::mixture`].
    pub row: usize,
    /// Whether the trace shows the row's output or, in a DFA, the other. `None` if it shows nothing.
    pub is_seen: Option<bool>,
}

impl Head {
    pub fn of_dfa(symbols: usize) -> Self {
        Self {
            kind: Kind::Dfa,
            symbols,
            outputs: 2,
        }
    }

    pub fn of(traces: &Traces) -> Self {
        Self {
            kind: traces.kind(),
            symbols: traces.alphabet().len(),
            outputs: traces.outputs().len(),
        }
    }

    pub fn is_sigmoid(self) -> bool {
        self.kind == Kind::Dfa
    }

    pub fn groups(self) -> usize {
        self.kind.sites_per_state(self.symbols)
    }

    pub fn rows(self) -> usize {
        if self.is_sigmoid() {
            1
        } else {
            self.groups() * self.outputs
        }
    }

    /// Whether a readout's row depends on a symbol that is uncertain.
    pub fn mixes_rows(self, traces: &Traces) -> bool {
        self.kind == Kind::Mealy && traces.has_beliefs()
    }

    /// The rows that a readout of this trace weighs together, with their weights.
    pub fn mixture(
        self,
        traces: &Traces,
        index: usize,
        readout: Readout,
    ) -> impl Iterator<Item = (usize, f32)> {
        let (first, weights) = match traces.beliefs(index).filter(|_| self.mixes_rows(traces)) {
            Some(beliefs) => (
                readout.row % self.outputs,
                &beliefs[readout.symbols_read * self.symbols..][..self.symbols],
            ),
            None => (readout.row, &[1.0][..]),
        };
        (first..).step_by(self.outputs).zip(weights.iter().copied())
    }

    /// One for each label or output that the trace could show.
    pub fn readouts(self, traces: &Traces, index: usize) -> impl Iterator<Item = Readout> {
        let (word, observed) = (traces.word(index), traces.observed(index));
        let first = word.len() + 1 - observed.len();
        (first..)
            .zip(observed)
            .map(move |(symbols_read, &output): (_, &Option<Output>)| {
                let (row, is_seen) = (usize::from(output.unwrap_or(0)), output.map(|_| true));
                let (symbols_read, row, is_seen) = match self.kind {
                    Kind::Dfa => (symbols_read, 0, output.map(|label| label == 1)),
                    Kind::Mealy => (
                        symbols_read - 1,
                        usize::from(word[symbols_read - 1]) * self.outputs + row,
                        is_seen,
                    ),
                    _ => (symbols_read, row, is_seen),
                };
                Readout {
                    symbols_read,
                    row,
                    is_seen,
                }
            })
    }
}

/// The labels or outputs that these traces show.
pub(crate) fn observation_count(
    traces: &Traces,
    members: impl IntoIterator<Item = usize>,
) -> usize {
    let observed = members
        .into_iter()
        .flat_map(|member| traces.observed(member));
    observed.flatten().count()
}
