//! Traces of one length, side by side.

use deepdfa_automata::Symbol;
use deepdfa_datasets::Traces;

const MOST_ROWS: usize = 64;

pub(super) struct Batch {
    /// The position of each row's trace.
    pub(super) traces: Vec<usize>,
    /// Indexed by step, then row.
    pub(super) symbols: Vec<Symbol>,
    /// 1 for a positive row, and 0 for any other.
    pub(super) labels: Vec<f32>,
}

impl Batch {
    /// Shortest first. Traces of one length keep their order, and are split evenly.
    pub(super) fn by_length(traces: &Traces, mut indices: Vec<usize>) -> Vec<Self> {
        let length = |&index: &usize| traces.word(index).len();
        indices.sort_by_key(length);
        let groups = indices.chunk_by(|a, b| length(a) == length(b));
        let parts = groups
            .flat_map(|group| group.chunks(group.len().div_ceil(group.len().div_ceil(MOST_ROWS))));
        let batch = |rows: &[usize]| {
            let at_step = |step| rows.iter().map(move |&index| traces.word(index)[step]);
            Self {
                traces: rows.to_vec(),
                symbols: (0..length(&rows[0])).flat_map(at_step).collect(),
                labels: rows
                    .iter()
                    .map(|&i| f32::from(traces.label(i) == Some(true)))
                    .collect(),
            }
        };
        parts.map(batch).collect()
    }

    pub(super) fn rows(&self) -> usize {
        self.traces.len()
    }

    pub(super) fn steps(&self) -> usize {
        self.symbols.len() / self.rows()
    }
}
