//! Estimates, in one pass, of how many errors every redirection would remove.

use std::ops::Range;

use deepdfa_automata::Kind;
use rayon::prelude::*;

use super::editor::Editor;
use crate::code::step_credits;
use crate::emission::Machine;
use crate::evidence::Words;

/// The words that are walked back together, if each has one label.
const LANES: usize = i32::BITS as usize;
/// Rows of sums are whole vectors of this many.
const VECTOR: usize = 8;

/// Walks each word backwards, keeping for every state the weight of the later outputs that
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
    let targets = by_column(&machine.table.targets, machine.table.symbols);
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
        let credit = |outcomes: &mut [i32], position: usize, column: usize| {
            let Some(seen) = observed[position] else {
                return;
            };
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
        path.push(machine.table.targets.len());
        machine.table.walk(word, |edge| path.push(edge));
        outcomes.fill(0);
        if credits.is_some() {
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

/// The same where a word has one label, so that a state needs only a bit for it. A batch then takes
/// each symbol's step at once. `visit` also gets the word's lane and weight.
#[inline(always)]
fn walk_back_in_lanes(
    machine: &Machine,
    words: Words<'_>,
    batches: impl Iterator<Item = Range<usize>>,
    mut visit: impl FnMut(&[usize], &[i32], usize, i32),
) {
    let (table, states) = (&machine.table, machine.states());
    let (targets, padded) = (
        by_column(&table.targets, table.symbols),
        states.next_power_of_two().max(VECTOR),
    );
    let (mut is_right, mut earlier) = (vec![0; padded], vec![0; padded]);
    let (mut paths, mut lanes_of) = (
        vec![Vec::new(); LANES],
        vec![0; table.symbols.max(machine.choices)],
    );
    let (mut symbols, mut members) = ([0; LANES], Vec::new());
    for batch in batches {
        members.clear();
        members.extend(
            batch
                .clone()
                .map(|index| (words.word(index), words.weight(index) as i32)),
        );
        for (lane, index) in batch.clone().enumerate() {
            let path = &mut paths[lane];
            path.push(table.targets.len());
            table.walk(words.word(index), |edge| path.push(edge));
            words.observed(index)[0].inspect(|&label| lanes_of[usize::from(label)] |= 1 << lane);
        }
        for (lanes, &output) in is_right.iter_mut().zip(&machine.outputs) {
            *lanes = lanes_of[usize::from(output)];
        }
        lanes_of[..machine.choices].fill(0);
        loop {
            let mut count = 0;
            for (lane, (path, &(word, weight))) in paths.iter_mut().zip(&members).enumerate() {
                if !path.is_empty() {
                    visit(path, &is_right, lane, weight);
                    path.pop();
                }
                if let Some(position) = path.len().checked_sub(1) {
                    let symbol = usize::from(word[position]);
                    // Written whether or not it is new, since that cannot be predicted.
                    symbols[count] = symbol;
                    count += usize::from(lanes_of[symbol] == 0);
                    lanes_of[symbol] |= 1 << lane;
                }
            }
            if count == 0 {
                break;
            }
            earlier.fill(0);
            for &symbol in &symbols[..count] {
                let (later, lanes) = (&is_right[..padded], std::mem::take(&mut lanes_of[symbol]));
                for (own, &target) in earlier
                    .iter_mut()
                    .zip(&targets[symbol * states..][..states])
                {
                    *own |= later[target as usize & (padded - 1)] & lanes;
                }
            }
            std::mem::swap(&mut is_right, &mut earlier);
        }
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
        let rows = editor.machine.table.targets.len() + 1;
        Self::summed(editor, words, rows, memory, |path| path.last().copied())
    }

    /// A row for each of some edges and the symbol that comes next, at `place * symbols + symbol`.
    pub fn of_edge_pairs(
        editor: &Editor<'_>,
        words: Words<'_>,
        places: &[Option<usize>],
        memory: usize,
    ) -> Self {
        let symbols = editor.machine.table.symbols;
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
            let votes = vec![0; rows * states.next_multiple_of(VECTOR)];
            let mut gains = Self { states, votes };
            if editor.machine.has_labels() {
                let firsts = (part * LANES..words.len()).step_by(parts * LANES);
                let batches = firsts.map(|first| first..words.len().min(first + LANES));
                pulp::Arch::new().dispatch(
                    #[inline(always)]
                    || {
                        walk_back_in_lanes(
                            &editor.machine,
                            words,
                            batches,
                            #[inline(always)]
                            |path, is_right, lane, weight| {
                                if let Some(row) = row(path) {
                                    gains.add_lane(row, is_right, lane, weight);
                                }
                            },
                        )
                    },
                );
            } else {
                let indices = (part..words.len()).step_by(parts);
                walk_back(editor, words, indices, |path, outcomes| {
                    if let Some(row) = row(path) {
                        gains.add(row, outcomes);
                    }
                });
            }
            gains
        };
        let sum = (0..parts)
            .into_par_iter()
            .map(part)
            .reduce_with(|mut sum, part| {
                (0..)
                    .zip(part.votes.chunks(states.next_multiple_of(VECTOR)))
                    .for_each(|(row, votes)| sum.add(row, votes));
                sum
            });
        sum.expect("there is a part")
    }

    #[inline(always)]
    fn row_mut(&mut self, row: usize) -> &mut [i32] {
        let width = self.states.next_multiple_of(VECTOR);
        &mut self.votes[row * width..][..width]
    }

    /// Adds the weight for each state that has this lane's bit.
    #[inline(always)]
    fn add_lane(&mut self, row: usize, is_right: &[i32], lane: usize, weight: i32) {
        let sums = self.row_mut(row).as_chunks_mut::<VECTOR>().0;
        for (sums, is_right) in sums.iter_mut().zip(is_right.as_chunks::<VECTOR>().0) {
            let own = is_right.map(|lanes| weight & (lanes << (LANES - 1 - lane) >> (LANES - 1)));
            *sums = std::array::from_fn(|state| sums[state].wrapping_add(own[state]));
        }
    }

    #[inline]
    fn add(&mut self, row: usize, outcomes: &[i32]) {
        for (sum, &right) in self.row_mut(row).iter_mut().zip(outcomes) {
            *sum = sum.wrapping_add(right);
        }
    }

    /// The errors saved by each target, against the current one.
    pub fn against(&self, row: usize, current: u32) -> impl Iterator<Item = (u32, f64)> {
        let votes = &self.votes[row * self.states.next_multiple_of(VECTOR)..][..self.states];
        (0..).zip(votes).map(move |(target, vote)| {
            (
                target,
                f64::from(vote.wrapping_sub(votes[current as usize])),
            )
        })
    }
}
