use deepdfa_automata::{Alphabet, Automaton, Emission, Output, Table};
use deepdfa_datasets::Traces;
use rand::Rng;
use rand_distr::StandardNormal;

use crate::head::Head;

/// The logits of equation 5, or a gradient of the same shape. State 0 is the initial state.
#[derive(Debug, Clone, PartialEq)]
pub struct Weights {
    pub(crate) head: Head,
    states: usize,
    /// Transitions by symbol, state and next state, then the outputs.
    values: Vec<f32>,
}

impl Weights {
    /// A DFA's normal logits with mean 0. Panics if there are no states.
    pub fn random(symbols: usize, states: usize, deviation: f32, rng: &mut impl Rng) -> Self {
        Self::drawn(Head::of_dfa(symbols), states, deviation, rng)
    }

    /// The same for the kind, the symbols and the outputs of these traces.
    pub fn random_for(traces: &Traces, states: usize, deviation: f32, rng: &mut impl Rng) -> Self {
        Self::drawn(Head::of(traces), states, deviation, rng)
    }

    fn drawn(head: Head, states: usize, deviation: f32, rng: &mut impl Rng) -> Self {
        let count = (head.symbols * states + head.rows()) * states;
        let values = (0..count).map(|_| deviation * rng.sample::<f32, _>(StandardNormal));
        Self::from_values(head, states, values.collect())
    }

    pub(crate) fn from_values(head: Head, states: usize, values: Vec<f32>) -> Self {
        assert!(states > 0, "a model needs a state");
        Self {
            head,
            states,
            values,
        }
    }

    /// A classifier's of two classes as a DFA's: their softmax is the sigmoid of their difference.
    pub(crate) fn with_sigmoid(mut self) -> Self {
        let accepting = self.values.split_off(self.values.len() - self.states);
        for (logit, accepting) in self.outputs_mut().iter_mut().zip(accepting) {
            *logit = accepting - *logit;
        }
        self.head = Head::of_dfa(self.symbols());
        self
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.states
    }

    /// The number of symbols.
    pub fn symbols(&self) -> usize {
        self.head.symbols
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

    /// Each state's logit of accepting. Other kinds have such a row for each output, and a Mealy
    /// machine those rows for each symbol in turn.
    pub fn outputs(&self) -> &[f32] {
        &self.values[self.head.symbols * self.states * self.states..]
    }

    /// See [`Weights::outputs`].
    pub fn outputs_mut(&mut self) -> &mut [f32] {
        &mut self.values[self.head.symbols * self.states * self.states..]
    }

    /// Raises an output's logit at a site of [`Automaton::site_outputs`].
    pub fn favour(&mut self, site: usize, output: Output, bias: f32) {
        let (place, is_sigmoid) = (
            self.output_place(site, output.into()),
            self.head.is_sigmoid(),
        );
        self.outputs_mut()[place] += if is_sigmoid && output == 0 {
            -bias
        } else {
            bias
        };
    }

    fn output_place(&self, site: usize, output: usize) -> usize {
        let (state, group) = (site / self.head.groups(), site % self.head.groups());
        let row = if self.head.is_sigmoid() {
            0
        } else {
            group * self.head.outputs + output
        };
        row * self.states + state
    }

    /// The automaton at the coldest temperature, not yet minimised: each row's largest logit, and the
    /// likeliest output at each site. Panics if the alphabets have other sizes.
    pub fn to_automaton(&self, alphabet: &Alphabet, outputs: &Alphabet) -> Automaton {
        let targets = |state| {
            (0..self.symbols()).map(move |symbol| largest(self.row(symbol, state).iter().copied()))
        };
        let output = |site| {
            let logits = (0..self.head.outputs).map(|output| match output {
                0 if self.head.is_sigmoid() => 0.0,
                _ => self.outputs()[self.output_place(site, output)],
            });
            Some(largest(logits) as Output)
        };
        let table = Table::new(self.symbols(), (0..self.states).flat_map(targets));
        let of_site = (0..self.states * self.head.groups()).map(output);
        let emission = Emission::of_kind(self.head.kind, self.symbols(), outputs, of_site);
        Automaton::new(alphabet.clone(), table, emission)
            .expect("the alphabets are those of the weights")
    }
}

/// The position of the first.
fn largest(logits: impl Iterator<Item = f32>) -> usize {
    let best = logits
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map_or(0, |(position, _)| position)
}
