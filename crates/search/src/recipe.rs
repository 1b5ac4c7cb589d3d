//! The settings of one start. No one choice suits every problem, so each start draws its own.

use deepdfa_model::Weights;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::Ingredient;
use crate::machine::Machine;
use crate::problem::Problem;

/// Models are whole vectors wide.
pub(crate) const STATE_STEP: usize = 16;
/// Added to the diagonal logits. Without it, long traces wash out the gradient of a language in
/// which most symbols change nothing.
const LOOP_BIAS: f32 = 6.0;

#[derive(Debug, Clone)]
pub(crate) struct Recipe {
    pub states: usize,
    pub learning_rate: f32,
    pub batch: usize,
    /// The weight decay at the first step. It acts as a temperature: too little memorises, too
    /// much collapses, and the good range is narrow. So it rises through training.
    pub first_decay: f32,
    /// The steps in which the decay grows by a factor of e.
    pub ramp_steps: f32,
    pub loop_bias: bool,
    pub short_first: bool,
    pub floor: f32,
    pub sharp: f32,
}

fn log_uniform(low: f64, high: f64, rng: &mut ChaCha8Rng) -> f64 {
    low * (high / low).powf(rng.random())
}

impl Recipe {
    /// The recipe of the `number`th start of its kind, with a size in the range given.
    pub fn draw(
        problem: &Problem<'_>,
        number: usize,
        states: (usize, usize),
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let states = log_uniform(states.0 as f64, states.1 as f64, rng).round() as usize;
        let batch = log_uniform(128.0, 512.0, rng);
        let learning_rate = log_uniform(0.3, 1.2, rng) as f32;
        let first_decay = log_uniform(0.02, 0.15, rng) as f32;
        Self {
            states: states.next_multiple_of(STATE_STEP),
            learning_rate: if problem.uses(Ingredient::HighRate) {
                learning_rate
            } else {
                0.01
            },
            batch: (batch as usize).min(problem.sample.traces.len().div_ceil(4)),
            first_decay,
            ramp_steps: log_uniform(300.0, 1200.0, rng) as f32,
            loop_bias: number % 3 == 1 && problem.uses(Ingredient::LoopBias),
            short_first: number.is_multiple_of(2) && problem.uses(Ingredient::ShortFirst),
            floor: if rng.random() { 0.1 } else { 0.02 },
            sharp: rng.random_range(3.0..8.0),
        }
    }

    /// Random logits, leaning towards `machine` if there is one. Its initial state must be 0.
    pub fn weights(
        &self,
        symbols: usize,
        machine: Option<&Machine>,
        rng: &mut ChaCha8Rng,
    ) -> Weights {
        let mut weights = Weights::random(symbols, self.states, 1.0, rng);
        let known = machine.map_or(0, Machine::states);
        for state in 0..self.states {
            for symbol in 0..symbols {
                let row = weights.row_mut(symbol, state);
                match machine {
                    Some(machine) if state < known => {
                        row[machine.targets[state * symbols + symbol] as usize] += self.sharp
                    }
                    _ if self.loop_bias => row[state] += LOOP_BIAS,
                    _ => {}
                }
            }
        }
        for (logit, &accepting) in weights
            .outputs_mut()
            .iter_mut()
            .zip(machine.map_or(&[][..], |m| &m.accepting))
        {
            *logit = if accepting { 2.0 } else { -2.0 };
        }
        weights
    }
}
