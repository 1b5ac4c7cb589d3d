use deepdfa_automata::{Alphabet, Dfa};
use rand::Rng;
use rand_distr::StandardNormal;

/// The logits of equation 5, or a gradient of the same shape. State 0 is the initial state.
#[derive(Debug, Clone, PartialEq)]
pub struct Weights {
    states: usize,
    /// Transitions by symbol, state and next state, then the outputs.
    values: Vec<f32>,
}

impl Weights {
    /// Normal logits with mean 0. Panics if there are no states.
    pub fn random(symbols: usize, states: usize, deviation: f32, rng: &mut impl Rng) -> Self {
        let count = (symbols * states + 1) * states;
        Self::from_values(
            states,
            (0..count)
                .map(|_| deviation * rng.sample::<f32, _>(StandardNormal))
                .collect(),
        )
    }

    pub(crate) fn from_values(states: usize, values: Vec<f32>) -> Self {
        assert!(states > 0, "a model needs a state");
        Self { states, values }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.states
    }

    /// The number of symbols.
    pub fn symbols(&self) -> usize {
        (self.values.len() / self.states - 1) / self.states
    }

    /// Every weight: transitions by symbol, state and next state, then the outputs.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Every weight, in the order of [`Weights::values`].
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// The logits of the next state.
    pub fn row(&self, symbol: usize, state: usize) -> &[f32] {
        &self.values[(symbol * self.states + state) * self.states..][..self.states]
    }

    /// The logits of the next state.
    pub fn row_mut(&mut self, symbol: usize, state: usize) -> &mut [f32] {
        &mut self.values[(symbol * self.states + state) * self.states..][..self.states]
    }

    /// Each state's logit of accepting.
    pub fn outputs(&self) -> &[f32] {
        &self.values[self.values.len() - self.states..]
    }

    /// Each state's logit of accepting.
    pub fn outputs_mut(&mut self) -> &mut [f32] {
        let start = self.values.len() - self.states;
        &mut self.values[start..]
    }

    /// The automaton at the coldest temperature, not yet minimised: each row's largest logit,
    /// and each output's sign. Panics if the alphabet has another size.
    pub fn to_dfa(&self, alphabet: &Alphabet) -> Dfa {
        let largest = |row: &[f32]| {
            (0..row.len()).fold(
                0,
                |best, next| if row[next] > row[best] { next } else { best },
            )
        };
        let targets =
            |state| (0..self.symbols()).map(move |symbol| largest(self.row(symbol, state)));
        let accepting = self.outputs().iter().map(|&logit| logit > 0.0).collect();
        Dfa::new(
            alphabet.clone(),
            0,
            accepting,
            (0..self.states).flat_map(targets).collect(),
        )
        .expect("the alphabet has one symbol for each matrix")
    }
}
