//! Estimates, in one pass, of how many errors every redirection would remove.

use deepdfa_automata::Kind;
use rayon::prelude::*;

use super::editor::Editor;
use crate::description_length::step_credits;
use crate::distinct_traces::Words;

/// Walks each word backwards, keeping for every state the weight of the later labels or outputs that
/// would be right from there. At each step `visit` gets the edges taken so far, from the way into
/// the initial state on, and those weights. A probabilistic automaton has credits for its later steps instead.
#[inline]
fn walk_back(
    editor: &Editor<'_>,
    words: Words<'_>,
    indices: impl Iterator<Item = usize>,
    mut visit: impl FnMut(&[usize], &[i32]),
) {
    let (machine, states) = (&editor.machine, editor.machine.states());
    let credits = machine
        .is_probabilistic()
        .then(|| step_credits(&editor.ledger.tally, states, machine.choices));
    let targets = by_column(&machine.targets, machine.symbols);
    let outputs = by_column(&machine.outputs, machine.sites_per_state());
    // A power of two, so that masking an index replaces its bounds check.
    let padded = states.next_power_of_two();
    let (mut outcomes, mut earlier, mut path) = (vec![0; padded], vec![0; padded], Vec::new());
    for index in indices {
        let (word, observed, weight) = (
            words.word(index),
            words.observed(index),
            words.weight(index) as i32,
        );
        let credit = |outcomes: &mut [i32], slot: usize, column: usize| {
            let Some(seen) = observed[slot] else { return };
            if let Some(credits) = &credits {
                for (outcome, credit) in outcomes
                    .iter_mut()
                    .zip(&credits[usize::from(seen) * states..][..states])
                {
                    *outcome = outcome.wrapping_add(credit.wrapping_mul(weight));
                }
                return;
            }
            for (outcome, &output) in outcomes
                .iter_mut()
                .zip(&outputs[column * states..][..states])
            {
                *outcome += weight & -i32::from(output == seen);
            }
        };
        path.clear();
        path.push(machine.targets.len());
        machine.walk(word, |edge| path.push(edge));
        outcomes.fill(0);
        if !machine.kind.is_stepwise() {
            credit(&mut outcomes, observed.len() - 1, 0);
        }
        for (position, &symbol) in word.iter().enumerate().rev() {
            if machine.kind == Kind::Moore {
                credit(&mut outcomes, position, 0);
            }
            visit(&path[..position + 2], &outcomes[..states]);
            let (later, symbol) = (&outcomes[..padded], usize::from(symbol));
            for (outcome, &target) in earlier
                .iter_mut()
                .zip(&targets[symbol * states..][..states])
            {
                *outcome = later[target as usize & (padded - 1)];
            }
            std::mem::swap(&mut outcomes, &mut earlier);
            if machine.kind == Kind::Mealy {
                credit(&mut outcomes, position, symbol);
            } else if credits.is_some() {
                credit(&mut outcomes, position, 0);
            }
        }
        visit(&path[..1], &outcomes[..states]);
    }
}

fn by_column<T: Copy>(table: &[T], width: usize) -> Vec<T> {
    let columns = (0..width).flat_map(|column| table[column..].iter().step_by(width));
    columns.copied().collect()
}

/// For each row and target, the weight of the labels or outputs that would be right. The sums
/// may wrap, since only their differences count.
///
/// A word that takes an edge twice is counted as if only one of the two steps changed, so these
/// only rank the moves.
pub(super) struct Gains {
    states: usize,
    votes: Vec<i32>,
}

impl Gains {
    /// A row for each edge, and a last one for the way into the initial state.
    pub fn of_edges(editor: &Editor<'_>, words: Words<'_>, memory: usize) -> Self {
        let rows = editor.machine.targets.len() + 1;
        Self::summed(editor, words, rows, memory, |path| path.last().copied())
    }

    /// A row for each of some edges and the symbol that comes next, at `place * symbols + symbol`.
    pub fn of_edge_pairs(
        editor: &Editor<'_>,
        words: Words<'_>,
        places: &[Option<usize>],
        memory: usize,
    ) -> Self {
        let symbols = editor.machine.symbols;
        let rows = places.iter().flatten().count() * symbols;
        Self::summed(editor, words, rows, memory, |path| {
            let &[first, second] = path.last_chunk()?;
            Some(places[first]? * symbols + second % symbols)
        })
    }

    /// Sums of integers are the same however the words are shared among threads.
    fn summed(
        editor: &Editor<'_>,
        words: Words<'_>,
        rows: usize,
        memory: usize,
        row: impl Fn(&[usize]) -> Option<usize> + Sync,
    ) -> Self {
        const STEPS_PER_PART: usize = 50_000;
        let states = editor.machine.states();
        let parts = (memory / (rows * states * size_of::<i32>()).max(1))
            .min(words.steps() as usize / STEPS_PER_PART.max(4 * rows))
            .clamp(1, 2 * rayon::current_num_threads());
        let part = |part| {
            let votes = vec![0; rows * states];
            let mut gains = Self { states, votes };
            walk_back(
                editor,
                words,
                (part..words.len()).step_by(parts),
                |path, outcomes| {
                    if let Some(row) = row(path) {
                        gains.add(row, outcomes);
                    }
                },
            );
            gains
        };
        let sum = (0..parts)
            .into_par_iter()
            .map(part)
            .reduce_with(|mut sum, part| {
                (0..)
                    .zip(part.votes.chunks(states))
                    .for_each(|(row, votes)| sum.add(row, votes));
                sum
            });
        sum.expect("there is a part")
    }

    #[inline]
    fn add(&mut self, row: usize, outcomes: &[i32]) {
        for (sum, &right) in self.votes[row * self.states..][..self.states]
            .iter_mut()
            .zip(outcomes)
        {
            *sum = sum.wrapping_add(right);
        }
    }

    /// The errors saved by each target, against the current one.
    pub fn against(&self, row: usize, current: u32) -> impl Iterator<Item = (u32, f64)> {
        let votes = &self.votes[row * self.states..][..self.states];
        (0..).zip(votes).map(move |(target, vote)| {
            (
                target,
                f64::from(vote.wrapping_sub(votes[current as usize])),
            )
        })
    }
}
