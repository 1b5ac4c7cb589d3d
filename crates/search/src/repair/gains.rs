//! Estimates, in one pass, of how many errors every redirection would remove.

use crate::distinct_traces::Words;
use crate::machine::Machine;

/// Walks each word backwards, keeping for every state whether the rest of the word would be
/// accepted from there. At each step `visit` gets the edges taken so far, from the way into the
/// initial state on, the word's weight signed by its label, and those outcomes as masks.
#[inline]
fn walk_back(machine: &Machine, words: Words<'_>, mut visit: impl FnMut(&[usize], i32, &[i32])) {
    let states = machine.states();
    let by_symbol: Vec<_> = (0..machine.symbols)
        .flat_map(|symbol| machine.targets[symbol..].iter().step_by(machine.symbols))
        .copied()
        .collect();
    let at_the_end: Vec<_> = machine
        .accepting
        .iter()
        .map(|&accepting| -i32::from(accepting))
        .collect();
    // A power of two, so that masking an index replaces its bounds check.
    let padded = states.next_power_of_two();
    let (mut outcomes, mut earlier, mut path) = (vec![0; padded], vec![0; padded], Vec::new());
    for index in 0..words.len() {
        let word = words.word(index);
        let vote = words.weight(index) as i32 * if words.label(index) { 1 } else { -1 };
        path.clear();
        path.push(machine.targets.len());
        machine.walk(word, |edge| path.push(edge));
        outcomes[..states].copy_from_slice(&at_the_end);
        for (position, &symbol) in word.iter().enumerate().rev() {
            visit(&path[..position + 2], vote, &outcomes[..states]);
            let later = &outcomes[..padded];
            for (outcome, &target) in earlier
                .iter_mut()
                .zip(&by_symbol[usize::from(symbol) * states..][..states])
            {
                *outcome = later[target as usize & (padded - 1)];
            }
            std::mem::swap(&mut outcomes, &mut earlier);
        }
        visit(&path[..1], vote, &outcomes[..states]);
    }
}

/// For each row and target, the weight of the words that would be right, less a constant of the row.
///
/// A word that takes an edge twice is counted as if only one of the two steps changed, so these
/// only rank the moves.
pub(super) struct Gains {
    states: usize,
    votes: Vec<i32>,
}

impl Gains {
    /// A row for each edge, and a last one for the way into the initial state.
    pub fn of_edges(machine: &Machine, words: Words<'_>) -> Self {
        let mut gains = Self::zeroed(machine.targets.len() + 1, machine.states());
        walk_back(machine, words, |path, vote, outcomes| {
            gains.add(path[path.len() - 1], vote, outcomes)
        });
        gains
    }

    /// A row for each of those and the symbol that comes next, at `edge * symbols + symbol`.
    pub fn of_edge_pairs(machine: &Machine, words: Words<'_>) -> Self {
        let symbols = machine.symbols;
        let mut gains = Self::zeroed((machine.targets.len() + 1) * symbols, machine.states());
        walk_back(machine, words, |path, vote, outcomes| {
            if let [.., first, second] = path {
                gains.add(first * symbols + second % symbols, vote, outcomes);
            }
        });
        gains
    }

    fn zeroed(rows: usize, states: usize) -> Self {
        Self {
            states,
            votes: vec![0; rows * states],
        }
    }

    #[inline]
    fn add(&mut self, row: usize, vote: i32, outcomes: &[i32]) {
        for (sum, accepted) in self.votes[row * self.states..][..self.states]
            .iter_mut()
            .zip(outcomes)
        {
            *sum += vote & accepted;
        }
    }

    /// The errors saved by each target, against the current one.
    pub fn against(&self, row: usize, current: u32) -> impl Iterator<Item = (u32, f64)> {
        let votes = &self.votes[row * self.states..][..self.states];
        (0..)
            .zip(votes)
            .map(move |(target, vote)| (target, f64::from(vote - votes[current as usize])))
    }
}
