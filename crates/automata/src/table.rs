//! The transitions of an automaton, with no names and no outputs.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use crate::Symbol;

/// One flat table of transitions, open to edits. An [`Automaton`](crate::Automaton) checks the one
/// that it is built from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Table {
    /// The width of a row.
    pub symbols: usize,
    /// The state before any symbol is read.
    pub initial: u32,
    /// The target of each edge, at `state * symbols + symbol`.
    pub targets: Vec<u32>,
}

impl Table {
    /// A table that starts in state 0, with these targets row after row.
    pub fn new(symbols: usize, targets: impl IntoIterator<Item = usize>) -> Self {
        let targets = targets.into_iter().map(|target| target as u32).collect();
        Self {
            symbols,
            initial: 0,
            targets,
        }
    }

    /// One state, in which every symbol loops.
    pub fn one_state(symbols: usize) -> Self {
        Self::new(symbols, vec![0; symbols])
    }

    /// The table of whatever `next` reaches from `start`, numbered breadth first, and what each state
    /// stands for. `None` if that is more than `most_states`.
    pub fn reached_from<State: Clone + Eq + Hash>(
        start: State,
        symbols: usize,
        most_states: usize,
        next: impl Fn(&State, Symbol) -> State,
    ) -> Option<(Self, Vec<State>)> {
        let mut numbers = HashMap::from([(start.clone(), 0)]);
        let (mut states, mut targets, mut visited) = (vec![start], Vec::new(), 0);
        while visited < states.len() {
            for symbol in 0..symbols {
                let target = next(&states[visited], symbol as Symbol);
                targets.push(*numbers.entry(target).or_insert_with_key(|target| {
                    states.push(target.clone());
                    states.len() - 1
                }));
            }
            if states.len() > most_states {
                return None;
            }
            visited += 1;
        }
        Some((Self::new(symbols, targets), states))
    }

    /// The number of states. With no symbols, there are none past the initial one.
    #[inline]
    pub fn states(&self) -> usize {
        let rows = self.targets.len().checked_div(self.symbols);
        rows.unwrap_or(self.initial as usize + 1)
    }

    /// A transition's place among the targets.
    #[inline]
    pub fn edge(&self, state: u32, symbol: Symbol) -> usize {
        state as usize * self.symbols + usize::from(symbol)
    }

    /// The state that an edge leaves.
    #[inline]
    pub fn source(&self, edge: usize) -> u32 {
        (edge / self.symbols) as u32
    }

    /// The edges out of a state.
    #[inline]
    pub fn edges_from(&self, state: u32) -> Range<usize> {
        self.edge(state, 0)..self.edge(state + 1, 0)
    }

    /// Their targets.
    #[inline]
    pub fn row(&self, state: u32) -> &[u32] {
        &self.targets[self.edges_from(state)]
    }

    /// The state after reading `symbol` in `state`.
    #[inline]
    pub fn next(&self, state: u32, symbol: Symbol) -> u32 {
        self.targets[self.edge(state, symbol)]
    }

    /// Calls `take` with each edge that the word takes, and returns its last state.
    #[inline]
    pub fn walk(&self, word: &[Symbol], mut take: impl FnMut(usize)) -> u32 {
        word.iter().fold(self.initial, |state, &symbol| {
            let edge = self.edge(state, symbol);
            take(edge);
            self.targets[edge]
        })
    }

    /// Whether a state can never be left.
    pub fn is_sink(&self, state: u32) -> bool {
        self.row(state).iter().all(|&target| target == state)
    }

    /// Sends every way into `state` to `target` instead.
    pub fn merge(&mut self, state: u32, target: u32) {
        let ways = self.targets.iter_mut().chain([&mut self.initial]);
        ways.filter(|way| **way == state)
            .for_each(|way| *way = target);
    }
}
