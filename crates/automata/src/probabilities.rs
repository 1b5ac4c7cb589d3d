//! What a probabilistic automaton has beyond its table: how likely each step is, and when to alarm.

use crate::{Automaton, AutomatonError, Kind, StateId, Symbol};

/// How far from 1 a row may sum, so that `0.333` three times can be typed.
const ROUNDING: f64 = 0.005;
/// Probabilities that differ by less are the same number, written and read back.
const SAME: f64 = 1e-9;

/// Empty in the other kinds.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Chances {
    /// For each state, one for each symbol and then one for the end.
    pub probabilities: Vec<f64>,
    pub threshold: Option<f64>,
}

/// Every number in it is finite.
impl Eq for Chances {}

impl Chances {
    pub fn uniform(kind: Kind, states: usize, symbols: usize) -> Self {
        let entries = usize::from(kind == Kind::Pdfa) * states * (symbols + 1);
        Self {
            probabilities: vec![1.0 / (symbols + 1) as f64; entries],
            threshold: None,
        }
    }
}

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
#[non_exhaustive]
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

    /// Sets a probabilistic automaton's probabilities: for each state, one for each symbol and then
    /// one for the end.
    pub fn with_probabilities(mut self, probabilities: Vec<f64>) -> Result<Self, AutomatonError> {
        let expected = self.chances.probabilities.len();
        AutomatonError::check_size("the table of probabilities", probabilities.len(), expected)?;
        let is_distribution = |row: &[f64]| {
            row.iter().all(|p| (0.0..=1.0).contains(p))
                && (row.iter().sum::<f64>() - 1.0).abs() <= ROUNDING
        };
        let mut rows = probabilities.chunks(self.alphabet.len() + 1);
        if let Some(state) = rows.position(|row| !is_distribution(row)) {
            let part = format!("the row of state {state} in `probabilities`");
            return Err(AutomatonError::NotProbabilities { part });
        }
        self.chances.probabilities = probabilities;
        Ok(self)
    }

    /// Sets the [surprise](Automaton::surprise) above which a step is an alarm.
    pub fn with_threshold(mut self, nats: f64) -> Result<Self, AutomatonError> {
        if !(0.0..f64::INFINITY).contains(&nats) {
            return Err(AutomatonError::BadThreshold(nats));
        }
        self.chances.threshold = Some(nats);
        Ok(self)
    }

    /// See [`Automaton::with_threshold`]. With none, only a step that has no chance is an alarm.
    pub fn threshold(&self) -> Option<f64> {
        self.chances.threshold
    }

    /// A state's probability for each symbol and then for the end. Empty in the other kinds.
    #[inline]
    pub fn probabilities(&self, state: StateId) -> &[f64] {
        let width = self.alphabet.len() + 1;
        let row = state.index() * width..(state.index() + 1) * width;
        self.chances.probabilities.get(row).unwrap_or_default()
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
        let mut state = self.initial;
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
        here[self.initial.index()] = 1.0;
        let mut visits = here.clone();
        for _ in 0..steps {
            let mut later = vec![0.0; here.len()];
            for (state, share) in self.states().zip(here) {
                for (next, probability) in
                    self.successors(state).iter().zip(self.probabilities(state))
                {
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

    /// The rows of [`Automaton::over`], where `ours` has our number for each of its symbols.
    pub(crate) fn chances_over(&self, ours: &[Option<Symbol>], states: usize) -> Chances {
        let mut chances = Chances::uniform(self.kind, states, ours.len());
        for (state, row) in self
            .states()
            .zip(chances.probabilities.chunks_mut(ours.len() + 1))
        {
            let steps = ours
                .iter()
                .map(|symbol| symbol.map(usize::from))
                .chain([Some(self.alphabet.len())]);
            for (entry, step) in row.iter_mut().zip(steps) {
                *entry = step.map_or(0.0, |step| self.probabilities(state)[step]);
            }
        }
        Chances {
            threshold: self.threshold(),
            ..chances
        }
    }
}

pub(crate) fn are_same(one: &[f64], other: &[f64]) -> bool {
    one.iter().zip(other).all(|(a, b)| (a - b).abs() < SAME)
}
