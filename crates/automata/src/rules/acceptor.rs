//! A small DFA with no names, and the questions that rules ask of one.

use crate::{Symbol, Table};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Acceptor {
    pub table: Table,
    pub accepting: Vec<bool>,
}

impl Acceptor {
    /// One whose states are what `next` reaches, made minimal. `None` if it reaches over `most_states`.
    pub fn reached_from<State: Clone + Eq + std::hash::Hash>(
        start: State,
        symbols: usize,
        most_states: usize,
        next: impl Fn(&State, Symbol) -> State,
        accepts: impl Fn(&State) -> bool,
    ) -> Option<Self> {
        let (table, states) = Table::reached_from(start, symbols, most_states, next)?;
        let accepting = states.iter().map(accepts).collect();
        Some(Self { table, accepting }.minimized())
    }

    pub fn minimized(&self) -> Self {
        let (table, kept) = self.table.minimized(|state| self.accepts(state));
        let accepting = kept.into_iter().map(|state| self.accepts(state)).collect();
        Self { table, accepting }
    }

    #[inline]
    pub fn accepts(&self, state: u32) -> bool {
        self.accepting[state as usize]
    }

    /// The state of a minimal one from which nothing is accepted.
    pub fn dead_state(&self) -> Option<u32> {
        let mut states = 0..self.accepting.len() as u32;
        states.find(|&state| !self.accepts(state) && self.table.is_sink(state))
    }

    /// One whose symbol `i` does what `own[i]` does here.
    pub fn with_columns(&self, own: &[Symbol]) -> Self {
        let row = |state| own.iter().map(move |&own| self.table.next(state, own));
        let targets = (0..self.accepting.len() as u32).flat_map(row).collect();
        Self {
            table: Table {
                symbols: own.len(),
                initial: self.table.initial,
                targets,
            },
            accepting: self.accepting.clone(),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        let next = |&(own, theirs): &(u32, u32), symbol| {
            (
                self.table.next(own, symbol),
                other.table.next(theirs, symbol),
            )
        };
        let accepts = |&(own, theirs): &(u32, u32)| self.accepts(own) && other.accepts(theirs);
        let start = (self.table.initial, other.table.initial);
        Self::reached_from(start, self.table.symbols, usize::MAX, next, accepts)
            .expect("there is no limit")
    }

    /// Whether the other accepts from `start` all that this one does. Our symbol `i` is its `theirs[i]`.
    pub fn implies(&self, other: &Self, start: u32, theirs: &[Symbol]) -> bool {
        let width = other.accepting.len();
        let mut is_seen = vec![false; self.accepting.len() * width];
        let mut pending = vec![(self.table.initial, start)];
        while let Some((own, state)) = pending.pop() {
            for (&own, &symbol) in self.table.row(own).iter().zip(theirs) {
                let state = other.table.next(state, symbol);
                if self.accepts(own) && !other.accepts(state) {
                    return false;
                }
                if !std::mem::replace(&mut is_seen[own as usize * width + state as usize], true) {
                    pending.push((own, state));
                }
            }
        }
        !self.accepts(self.table.initial) || other.accepts(start)
    }

    /// The share of the words that both accept, summed over their lengths up to `longest`.
    pub fn share_with(&self, other: &Self, longest: usize) -> f64 {
        let (width, each) = (other.accepting.len(), (self.table.symbols as f64).recip());
        let pair = |own: u32, theirs: u32| own as usize * width + theirs as usize;
        let mut shares = vec![0.0; self.accepting.len() * width];
        let (mut later, mut total) = (shares.clone(), 0.0);
        shares[pair(self.table.initial, other.table.initial)] = 1.0;
        for _ in 0..=longest {
            for (at, share) in shares.iter_mut().enumerate().filter(|pair| *pair.1 > 0.0) {
                let (own, theirs) = ((at / width) as u32, (at % width) as u32);
                total += *share * f64::from(self.accepts(own) && other.accepts(theirs));
                for (&own, &theirs) in self.table.row(own).iter().zip(other.table.row(theirs)) {
                    later[pair(own, theirs)] += *share * each;
                }
                *share = 0.0;
            }
            std::mem::swap(&mut shares, &mut later);
        }
        total
    }
}
