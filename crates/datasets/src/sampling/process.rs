//! Random processes that emit traces: what a probabilistic automaton is learned from and scored against.

use deepdfa_automata::{Alphabet, Automaton, Chances, Emission, Kind, Symbol, Table};
use rand::Rng;
use rand_distr::weighted::WeightedIndex;
use rand_distr::{Distribution, Exp1};
use serde::{Deserialize, Serialize};

use super::SamplingError;
use crate::Traces;

/// The range of the chance that a state of a random process emits a given symbol at all.
const DENSITY: std::ops::Range<f64> = 0.2..0.8;
/// The range of its mean chance of ending at a step.
const ENDING: std::ops::Range<f64> = 0.05..0.2;
/// The states that one step may lead to, where it is not deterministic.
const BRANCHES: usize = 2;
/// The most events in one sample.
const MAX_EVENTS: usize = 250_000_000;

/// How a step's symbol and next state hang together. PAutomaC's problems are of these three kinds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProcessFamily {
    /// The symbol decides the next state.
    #[default]
    Deterministic,
    /// The symbol leaves a choice of next states.
    Nondeterministic,
    /// The next state is drawn without regard to the symbol.
    HiddenMarkov,
}

/// A distribution over traces, as a probabilistic automaton that need not be deterministic.
#[derive(Debug, Clone)]
pub struct Process {
    alphabet: Alphabet,
    /// From the initial one.
    states: Vec<State>,
}

#[derive(Debug, Clone)]
struct State {
    /// In order of symbol.
    steps: Vec<Step>,
    end: f64,
}

#[derive(Debug, Clone, Copy)]
struct Step {
    symbol: Symbol,
    target: usize,
    probability: f64,
}

impl Process {
    /// A sparse random process in which every state can be reached and can end. The probabilities
    /// of a state's symbols are uniform on the simplex. Panics with no states or no symbols.
    pub fn random(
        family: ProcessFamily,
        states: usize,
        alphabet: Alphabet,
        rng: &mut impl Rng,
    ) -> Self {
        let (density, ending) = (rng.random_range(DENSITY), rng.random_range(ENDING));
        let state = |number: usize| {
            let mut symbols =
                Vec::from_iter(alphabet.symbols().filter(|_| rng.random_bool(density)));
            if symbols.is_empty() {
                symbols.push(rng.random_range(alphabet.symbols()));
            }
            let branches = if family == ProcessFamily::Deterministic {
                1
            } else {
                BRANCHES
            };
            // A chain runs through all the states, and the last can always end.
            let is_last = number + 1 == states;
            let (chained, onward) = (rng.random_range(0..symbols.len()), (number + 1) % states);
            let end = if is_last || rng.random() {
                rng.random_range(0.5..3.5) * ending
            } else {
                0.0
            };
            let (mut steps, mut targets) = (Vec::new(), Vec::new());
            for (place, (symbol, share)) in
                symbols.iter().zip(simplex(symbols.len(), rng)).enumerate()
            {
                let is_shared = family == ProcessFamily::HiddenMarkov;
                if place == 0 || !is_shared {
                    targets = simplex(branches, rng)
                        .into_iter()
                        .map(|share| (rng.random_range(0..states), share))
                        .collect();
                }
                if place == chained || is_shared {
                    targets[0].0 = onward;
                }
                steps.extend(targets.iter().map(|&(target, branch)| Step {
                    symbol: *symbol,
                    target,
                    probability: (1.0 - end) * share * branch,
                }));
            }
            State { steps, end }
        };
        let states = (0..states).map(state).collect();
        Self { alphabet, states }
    }

    /// The process that a probabilistic automaton describes. `None` for another kind.
    pub fn of(automaton: &Automaton) -> Option<Self> {
        let automaton = automaton.trimmed();
        let state = |state| {
            let (&end, probabilities) = automaton.probabilities(state).split_last()?;
            let step = |(symbol, &probability)| Step {
                symbol,
                target: automaton.next(state, symbol).index(),
                probability,
            };
            Some(State {
                steps: automaton
                    .alphabet()
                    .symbols()
                    .zip(probabilities)
                    .map(step)
                    .collect(),
                end,
            })
        };
        let states = automaton.states().map(state).collect::<Option<_>>()?;
        Some(Self {
            alphabet: automaton.alphabet().clone(),
            states,
        })
    }

    /// The same as an automaton, if it is deterministic.
    pub fn to_automaton(&self) -> Option<Automaton> {
        let (states, symbols) = (self.states.len(), self.alphabet.len());
        let (mut targets, mut probabilities) =
            (vec![0; states * symbols], vec![0.0; states * (symbols + 1)]);
        for (number, (state, row)) in self
            .states
            .iter()
            .zip(probabilities.chunks_mut(symbols + 1))
            .enumerate()
        {
            if state
                .steps
                .array_windows()
                .any(|[a, b]| a.symbol == b.symbol)
            {
                return None;
            }
            for step in &state.steps {
                targets[number * symbols + usize::from(step.symbol)] = step.target;
                row[usize::from(step.symbol)] = step.probability;
            }
            row[symbols] = state.end;
        }
        let chances = Chances {
            probabilities,
            threshold: None,
            alarms: None,
        };
        let table = Table::new(symbols, targets);
        Automaton::new(self.alphabet.clone(), table, Emission::Pdfa(chances)).ok()
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// Independent traces, so that a likely one recurs.
    pub fn sample(&self, size: usize, rng: &mut impl Rng) -> Result<Traces, SamplingError> {
        let choice = |state: &State| {
            let weights = state
                .steps
                .iter()
                .map(|step| step.probability)
                .chain([state.end]);
            WeightedIndex::new(weights).expect("a state has a distribution")
        };
        let choices: Vec<_> = self.states.iter().map(choice).collect();
        let mut traces =
            Traces::new(self.alphabet.clone()).of_kind(Kind::Pdfa, Alphabet::default());
        for _ in 0..size {
            let (mut word, mut state) = (Vec::new(), 0);
            while let Some(step) = self.states[state].steps.get(choices[state].sample(rng)) {
                word.push(step.symbol);
                state = step.target;
                if word.len() > Traces::MAX_LENGTH {
                    return Err(SamplingError::Endless(Traces::MAX_LENGTH));
                }
            }
            if traces.symbol_count() + word.len() > MAX_EVENTS {
                return Err(SamplingError::Endless(MAX_EVENTS));
            }
            traces.push(&word, None).expect("the alphabet is its own");
        }
        Ok(traces)
    }

    /// The natural logarithm of a word's probability, summed over its paths.
    pub fn log_probability(&self, word: &[Symbol]) -> f64 {
        let (mut shares, mut logarithm) = (vec![0.0; self.states.len()], 0.0);
        shares[0] = 1.0;
        for &symbol in word {
            let mut later = vec![0.0; shares.len()];
            for (state, share) in self
                .states
                .iter()
                .zip(shares)
                .filter(|&(_, share)| share > 0.0)
            {
                for step in state.steps.iter().filter(|step| step.symbol == symbol) {
                    later[step.target] += share * step.probability;
                }
            }
            let total: f64 = later.iter().sum();
            logarithm += total.ln();
            shares = later
                .iter()
                .map(|share| share / total.max(f64::MIN_POSITIVE))
                .collect();
        }
        let ends = self
            .states
            .iter()
            .zip(shares)
            .map(|(state, share)| share * state.end);
        logarithm + ends.sum::<f64>().ln()
    }
}

fn simplex(size: usize, rng: &mut impl Rng) -> Vec<f64> {
    let weights: Vec<f64> = (0..size).map(|_| rng.sample(Exp1)).collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}
