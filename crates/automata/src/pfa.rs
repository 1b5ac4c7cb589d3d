use crate::automaton::check_state_count;
use crate::{Alphabet, Automaton, AutomatonError, Emission, Symbol, Table};

/// How far from 1 the sum of a distribution in `f32` may be.
const SUM_TOLERANCE: f32 = 1e-3;

/// A probabilistic finite automaton in matrix form (section 3.2 of the paper).
#[derive(Debug, Clone, PartialEq)]
pub struct Pfa {
    alphabet: Alphabet,
    initial: Vec<f32>,
    transitions: Vec<f32>,
    accepting: Vec<f32>,
}

impl Pfa {
    /// Checks and builds an automaton. `transitions` is indexed by symbol, state, then next state.
    pub fn new(
        alphabet: Alphabet,
        initial: Vec<f32>,
        transitions: Vec<f32>,
        accepting: Vec<f32>,
    ) -> Result<Self, AutomatonError> {
        let states = accepting.len();
        check_state_count(states)?;
        check_distributions("the input vector", &initial, 1, states)?;
        check_distributions(
            "the transition matrix",
            &transitions,
            alphabet.len() * states,
            states,
        )?;
        if !accepting.iter().all(|p| (0.0..=1.0).contains(p)) {
            return Err(AutomatonError::NotProbabilities {
                part: "the output vector".to_owned(),
            });
        }
        Ok(Self {
            alphabet,
            initial,
            transitions,
            accepting,
        })
    }

    /// The symbols that the automaton reads.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.accepting.len()
    }

    /// The probability of accepting a word (equation 3).
    pub fn acceptance(&self, word: &[Symbol]) -> f32 {
        self.acceptance_of_steps(word.iter().map(|&symbol| [(usize::from(symbol), 1.0)]))
    }

    /// The probability of accepting beliefs: one distribution over the alphabet after another.
    pub fn acceptance_of_beliefs(&self, beliefs: &[f32]) -> f32 {
        let steps = beliefs.chunks(self.alphabet.len().max(1));
        self.acceptance_of_steps(steps.map(|belief| belief.iter().copied().enumerate()))
    }

    /// The nearest DFA: every distribution rounded to its largest entry, and acceptance at 1/2.
    pub fn to_dfa(&self) -> Automaton {
        let transitions = (0..self.state_count()).flat_map(|state| {
            (0..self.alphabet.len()).map(move |symbol| largest_entry(self.row(symbol, state)))
        });
        let accepting = self.accepting.iter().map(|&p| p > 0.5).collect();
        let table = Table {
            initial: largest_entry(&self.initial) as u32,
            ..Table::new(self.alphabet.len(), transitions)
        };
        Automaton::new(self.alphabet.clone(), table, Emission::Dfa(accepting))
            .expect("it was checked when it was built")
    }

    fn row(&self, symbol: usize, state: usize) -> &[f32] {
        let states = self.state_count();
        &self.transitions[(symbol * states + state) * states..][..states]
    }

    fn acceptance_of_steps<Step>(&self, steps: impl Iterator<Item = Step>) -> f32
    where
        Step: IntoIterator<Item = (usize, f32)>,
    {
        let mut current = self.initial.clone();
        let mut next = vec![0.0; self.state_count()];
        for step in steps {
            next.fill(0.0);
            for (symbol, belief) in step {
                for (state, &mass) in current.iter().enumerate().filter(|(_, mass)| **mass > 0.0) {
                    for (sum, p) in next.iter_mut().zip(self.row(symbol, state)) {
                        *sum += belief * mass * p;
                    }
                }
            }
            std::mem::swap(&mut current, &mut next);
        }
        current
            .iter()
            .zip(&self.accepting)
            .map(|(mass, p)| mass * p)
            .sum()
    }
}

impl From<&Automaton> for Pfa {
    fn from(dfa: &Automaton) -> Self {
        let one_hot = |chosen| dfa.states().map(move |state| f32::from(state == chosen));
        let rows = dfa
            .alphabet()
            .symbols()
            .flat_map(|symbol| dfa.states().map(move |state| dfa.next(state, symbol)));
        Self {
            alphabet: dfa.alphabet().clone(),
            initial: one_hot(dfa.initial()).collect(),
            transitions: rows.flat_map(one_hot).collect(),
            accepting: dfa
                .states()
                .map(|state| f32::from(dfa.is_accepting(state)))
                .collect(),
        }
    }
}

fn check_distributions(
    part: &str,
    values: &[f32],
    rows: usize,
    states: usize,
) -> Result<(), AutomatonError> {
    let part = part.to_owned();
    if values.len() != rows * states {
        return Err(AutomatonError::WrongSize {
            part,
            found: values.len(),
            expected: rows * states,
        });
    }
    let is_distribution = |row: &[f32]| {
        row.iter().all(|&p| p >= 0.0) && (row.iter().sum::<f32>() - 1.0).abs() <= SUM_TOLERANCE
    };
    if !values.chunks(states).all(is_distribution) {
        return Err(AutomatonError::NotProbabilities { part });
    }
    Ok(())
}

/// Ties go to the first.
fn largest_entry(row: &[f32]) -> usize {
    (0..row.len()).fold(
        0,
        |best, index| if row[index] > row[best] { index } else { best },
    )
}
