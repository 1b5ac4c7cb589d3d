//! The Generator's weights, and one step of its training.

use deepdfa_automata::{Alphabet, Automaton, Symbol};
use deepdfa_datasets::Traces;
use deepdfa_learner::{Interruption, LearnError, Network, Pacer, Run, classify_over};
use rand::Rng;

const TRANSITION_STEP: f32 = 0.7;
const ACCEPTANCE_STEP: f32 = 0.21;

/// At each symbol, the gradient is rescaled to this many times its first L1 norm.
const GRADIENT_GAIN: f32 = 2.0;

/// A gradient with a smaller L1 norm is left as it is.
const SMALLEST_RESCALED_NORM: f32 = 0.001;

/// Anything smaller counts as 0, which keeps slow subnormal numbers out of every product.
const NEGLIGIBLE: f32 = 1e-15;

/// Weights in [0, 1]. Rows need not sum to 1, since the state vector is renormalised.
#[derive(Debug, Clone)]
pub(super) struct GeneratorNetwork {
    alphabet: Alphabet,
    /// Indexed by symbol, state, then next state.
    transitions: Vec<f32>,
    acceptance: Vec<f32>,
}

/// Buffers that are kept from one trace to the next.
#[derive(Default)]
pub(super) struct Workspace {
    /// The state vector before the first symbol, and after each.
    vectors: Vec<f32>,
    /// What each vector but the first was divided by.
    totals: Vec<f32>,
    /// The gradient at each of those vectors, before its division.
    gradients: Vec<f32>,
}

impl GeneratorNetwork {
    pub(super) fn bytes_to_train(states: usize, symbols: usize, longest: usize) -> usize {
        size_of::<f32>() * (symbols * states * (states + 12) + (longest + 1) * (2 * states + 2))
    }

    pub(super) fn new(
        states: usize,
        alphabet: &Alphabet,
        rng: &mut impl Rng,
        pacer: &mut Pacer<'_>,
    ) -> Result<Self, Interruption> {
        let mut transitions = vec![0.0; alphabet.len() * states * states];
        for row in transitions.chunks_mut(states) {
            pacer.spend(states)?;
            row.fill_with(|| rng.random());
            normalise(row);
        }
        Ok(Self {
            alphabet: alphabet.clone(),
            transitions,
            acceptance: (1..=states)
                .map(|rank| rank as f32 / states as f32)
                .collect(),
        })
    }

    /// How far the word is accepted, from 0 to 1.
    pub(super) fn answer(
        &self,
        word: &[Symbol],
        workspace: &mut Workspace,
        pacer: &mut Pacer<'_>,
    ) -> Result<f32, Interruption> {
        let (
            states,
            Workspace {
                vectors, totals, ..
            },
        ) = (self.acceptance.len(), workspace);
        totals.clear();
        vectors.clear();
        vectors.resize((word.len() + 1) * states, 0.0);
        vectors[0] = 1.0;
        for (step, &symbol) in word.iter().enumerate() {
            pacer.spend(states * states)?;
            let (current, next) = vectors[step * states..][..2 * states].split_at_mut(states);
            for (&mass, row) in current.iter().zip(self.rows(symbol)) {
                if mass > 0.0 {
                    next.iter_mut()
                        .zip(row)
                        .for_each(|(sum, weight)| *sum += mass * weight);
                }
            }
            totals.push(normalise(next));
        }
        Ok(dot(&vectors[word.len() * states..], &self.acceptance))
    }

    /// One step of descent on one trace.
    pub(super) fn train(
        &mut self,
        word: &[Symbol],
        label: bool,
        workspace: &mut Workspace,
        pacer: &mut Pacer<'_>,
    ) -> Result<(), Interruption> {
        let states = self.acceptance.len();
        let error = self.answer(word, workspace, pacer)? - f32::from(label);
        self.propagate_back(word, error, workspace, pacer)?;

        let rate = TRANSITION_STEP / word.len() as f32;
        let steps = workspace
            .vectors
            .chunks(states)
            .zip(workspace.gradients.chunks(states));
        for (&symbol, (vector, gradient)) in word.iter().zip(steps) {
            pacer.spend(states * states)?;
            for (row, &mass) in self.matrix_mut(symbol).chunks_mut(states).zip(vector) {
                if mass > 0.0 {
                    row.iter_mut()
                        .zip(gradient)
                        .for_each(|(weight, g)| *weight -= rate * mass * g);
                }
            }
        }
        let mut symbols = word.to_vec();
        symbols.sort_unstable();
        symbols.dedup();
        for symbol in symbols {
            self.matrix_mut(symbol).iter_mut().for_each(clip);
        }

        let last = &workspace.vectors[word.len() * states..];
        for (weight, mass) in self.acceptance.iter_mut().zip(last) {
            // The released code has this last factor, which the true gradient lacks.
            *weight -= ACCEPTANCE_STEP * error * mass * *weight;
            clip(weight);
        }
        Ok(())
    }

    /// Each transition's largest entry, the first if several tie, and acceptance above 1/2.
    pub(super) fn to_dfa(&self) -> Result<Automaton, LearnError> {
        let (states, symbols) = (self.acceptance.len(), self.alphabet.len());
        let mut transitions = vec![0; states * symbols];
        for (index, row) in self.transitions.chunks(states).enumerate() {
            let largest = (0..states).min_by(|&a, &b| row[b].total_cmp(&row[a]));
            transitions[index % states * symbols + index / states] = largest.unwrap_or(0);
        }
        let accepting = self.acceptance.iter().map(|&weight| weight > 0.5).collect();
        Automaton::dfa(self.alphabet.clone(), accepting, transitions).map_err(LearnError::backend)
    }

    fn propagate_back(
        &self,
        word: &[Symbol],
        error: f32,
        workspace: &mut Workspace,
        pacer: &mut Pacer<'_>,
    ) -> Result<(), Interruption> {
        let states = self.acceptance.len();
        let l1_norm = |vector: &[f32]| vector.iter().map(|g| g.abs()).sum::<f32>();
        let mut gradient: Vec<_> = self.acceptance.iter().map(|a| error * a).collect();
        let wanted_norm = GRADIENT_GAIN * l1_norm(&gradient);
        workspace.gradients.resize(word.len() * states, 0.0);
        for (step, &symbol) in word.iter().enumerate().rev() {
            pacer.spend(states * states)?;
            let norm = l1_norm(&gradient);
            let scale = if norm < SMALLEST_RESCALED_NORM {
                1.0
            } else {
                wanted_norm / norm
            };
            let mean = dot(
                &gradient,
                &workspace.vectors[(step + 1) * states..][..states],
            );
            let before_division = &mut workspace.gradients[step * states..][..states];
            let factor = scale / workspace.totals[step];
            for (before, after) in before_division.iter_mut().zip(&gradient) {
                *before = without_negligible((after - mean) * factor);
            }
            for (entry, row) in gradient.iter_mut().zip(self.rows(symbol)) {
                *entry = dot(row, before_division);
            }
        }
        Ok(())
    }

    fn rows(&self, symbol: Symbol) -> impl Iterator<Item = &[f32]> {
        let states = self.acceptance.len();
        self.transitions[usize::from(symbol) * states * states..][..states * states]
            .chunks_exact(states)
    }

    fn matrix_mut(&mut self, symbol: Symbol) -> &mut [f32] {
        let size = self.acceptance.len().pow(2);
        &mut self.transitions[usize::from(symbol) * size..][..size]
    }
}

impl Network for GeneratorNetwork {
    fn weights(&self) -> usize {
        self.transitions.len() + self.acceptance.len()
    }

    fn classify(&self, traces: &Traces) -> Result<Vec<bool>, LearnError> {
        let (mut workspace, mut unlimited) = (Workspace::default(), Pacer::new(&Run::new(0)));
        let mut accepts =
            |word: &[Symbol]| Ok(self.answer(word, &mut workspace, &mut unlimited)? > 0.5);
        classify_over(&self.alphabet, traces, |traces| {
            (0..traces.len()).map(|i| accepts(traces.word(i))).collect()
        })
    }
}

/// Scales the vector to sum to 1, and returns the divisor. Where clipping has left it no mass,
/// it becomes uniform.
fn normalise(vector: &mut [f32]) -> f32 {
    let total: f32 = vector.iter().sum();
    if total < NEGLIGIBLE {
        vector.fill(1.0 / vector.len() as f32);
        return 1.0;
    }
    vector
        .iter_mut()
        .for_each(|mass| *mass = without_negligible(*mass / total));
    total
}

fn clip(weight: &mut f32) {
    *weight = without_negligible(weight.clamp(0.0, 1.0));
}

fn without_negligible(value: f32) -> f32 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}

/// Eight running sums let the compiler use vector instructions.
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let rest = left_rest.iter().zip(right_rest).map(|(l, r)| l * r);
    rest.chain(sums).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected weights come from the same rule written with whole Jacobians in NumPy.
    #[test]
    fn a_step_matches_an_independent_implementation() {
        let mut network = GeneratorNetwork {
            alphabet: Alphabet::numbered(2).unwrap(),
            transitions: vec![0.9, 0.3, 0.2, 0.6, 0.05, 0.7, 1.0, 0.4],
            acceptance: vec![0.3, 0.8],
        };
        let pacer = &mut Pacer::new(&Run::new(0));
        network
            .train(&[1, 0, 1], true, &mut Workspace::default(), pacer)
            .unwrap();
        let expected = [
            0.91444, 0.29386, 0.40212, 0.51404, 0.35588, 0.69437, 0.97261, 0.44009, 0.3186, 0.83389,
        ];
        let weights = network.transitions.iter().chain(&network.acceptance);
        for (weight, expected) in weights.zip(expected) {
            assert!((weight - expected).abs() < 1e-5, "{network:?}");
        }
    }
}
