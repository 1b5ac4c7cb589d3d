//! What a probabilistic automaton has beyond its table: how likely each step is, and when to alarm.

use crate::{Automaton, Chances, Emission, StateId, Symbol};

/// What may come next in a state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// A symbol, or `None` for one outside the alphabet.
    Symbol(Option<Symbol>),
    /// The end of the trace.
    End,
}

/// How likely a trace is, and its least likely step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Likelihood {
    /// The natural logarithm of its probability.
    pub log_probability: f64,
    /// The greatest [surprise](Automaton::surprise) of any step.
    pub surprise: f64,
    /// The first step that has it, from 0. The end is the step past the last symbol.
    pub step: usize,
    /// The state before that step.
    pub state: StateId,
}

impl Automaton {
    /// The probability of a symbol outside the alphabet, and the least that any step counts for.
    pub const LEAST_PROBABILITY: f64 = 1e-12;

    pub(crate) fn chances(&self) -> Option<&Chances> {
        match &self.emission {
            Emission::Pdfa(chances) => Some(chances),
            _ => None,
        }
    }

    /// See [`Chances::threshold`].
    pub fn threshold(&self) -> Option<f64> {
        self.chances()?.threshold
    }

    /// A state's probability for each symbol and then for the end. Empty in the other kinds.
    #[inline]
    pub fn probabilities(&self, state: StateId) -> &[f64] {
        let width = self.alphabet.len() + 1;
        let all = self.chances().map(|chances| &chances.probabilities);
        all.map_or(&[], |all| &all[state.index() * width..][..width])
    }

    /// Minus the natural logarithm of a step's probability. Panics in the other kinds.
    #[inline]
    pub fn surprise(&self, state: StateId, next: Next) -> f64 {
        let row = self.probabilities(state);
        let probability = match next {
            Next::Symbol(symbol) => symbol.map_or(0.0, |symbol| row[usize::from(symbol)]),
            Next::End => row[self.alphabet.len()],
        };
        probability.max(Self::LEAST_PROBABILITY).recip().ln()
    }

    /// Whether a step this surprising makes its trace anomalous. One with no chance always does.
    #[inline]
    pub fn is_alarming(&self, surprise: f64) -> bool {
        surprise >= Self::LEAST_PROBABILITY.recip().ln()
            || self.threshold().is_some_and(|most| surprise > most)
    }

    /// What a state expects, likeliest first.
    pub fn expectations(&self, state: StateId) -> Vec<(Next, f64)> {
        let symbols = self
            .alphabet
            .symbols()
            .map(|symbol| Next::Symbol(Some(symbol)));
        let steps = symbols
            .chain([Next::End])
            .zip(self.probabilities(state).iter().copied());
        let mut steps: Vec<_> = steps.collect();
        steps.sort_by(|a, b| b.1.total_cmp(&a.1));
        steps
    }

    /// Runs a probabilistic automaton on a word. A symbol outside the alphabet leaves it where it is.
    pub fn likelihood(&self, word: impl IntoIterator<Item = Option<Symbol>>) -> Likelihood {
        let mut state = self.initial();
        let mut found = Likelihood {
            log_probability: 0.0,
            surprise: 0.0,
            step: 0,
            state,
        };
        for (step, next) in word
            .into_iter()
            .map(Next::Symbol)
            .chain([Next::End])
            .enumerate()
        {
            let surprise = self.surprise(state, next);
            found.log_probability -= surprise;
            if surprise > found.surprise {
                (found.surprise, found.step, found.state) = (surprise, step, state);
            }
            if let Next::Symbol(Some(symbol)) = next {
                state = self.next(state, symbol);
            }
        }
        found
    }

    /// How often a trace of up to `steps` symbols is expected to be in each state.
    pub fn expected_visits(&self, steps: usize) -> Vec<f64> {
        let mut here = vec![0.0; self.state_count()];
        here[self.initial().index()] = 1.0;
        let mut visits = here.clone();
        for _ in 0..steps {
            let mut later = vec![0.0; here.len()];
            for (state, share) in self.states().zip(here) {
                for (next, probability) in self.successors(state).zip(self.probabilities(state)) {
                    later[next.index()] += share * probability;
                }
            }
            visits
                .iter_mut()
                .zip(&later)
                .for_each(|(sum, share)| *sum += share);
            here = later;
        }
        visits
    }
}
