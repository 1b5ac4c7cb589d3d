//! The settings of one start. No one choice suits every problem, so each start draws its own.

use std::ops::RangeInclusive;

use deepdfa_datasets::Traces;
use deepdfa_model::Weights;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::Ingredient;
use crate::context::{Context, STATE_STEP};
use crate::emission::Machine;

/// Added to the diagonal logits. Without it, long traces wash out the gradient of a language in
/// which most symbols change nothing.
const LOOP_BIAS: f32 = 6.0;
/// Added to the logit of a copied edge, and shared among the same target's other copies.
const COPY_BIAS: f32 = 10.0;
const CROSSING_BIAS: f32 = 5.0;
const LABEL_BIAS: f32 = 2.0;

#[derive(Debug, Clone)]
pub(crate) struct Hyperparameters {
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
    /// It sees no more of the commonest class than of the next, or rare ones would give no gradient.
    pub is_balanced: bool,
}

fn log_uniform(low: f64, high: f64, rng: &mut ChaCha8Rng) -> f64 {
    low * (high / low).powf(rng.random())
}

impl Hyperparameters {
    /// Those of the `number`th start from random weights. The loop bias gets two starts in
    /// three if the best automaton so far mostly loops, and otherwise one.
    pub fn draw(
        context: &Context<'_>,
        number: usize,
        states: RangeInclusive<usize>,
        best: &Machine,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let states = log_uniform(*states.start() as f64, *states.end() as f64, rng);
        let batch = log_uniform(128.0, 512.0, rng);
        let learning_rate = log_uniform(0.3, 1.2, rng) as f32;
        let loop_bias = number % 3 == 1 || (number % 3 == 2 && best.mostly_loops());
        Self {
            states: (states.round() as usize).next_multiple_of(STATE_STEP),
            learning_rate: if context.uses(Ingredient::HighRate) {
                learning_rate
            } else {
                0.01
            },
            batch: (batch as usize).min(context.evidence.traces.len().div_ceil(4)),
            first_decay: log_uniform(0.015, 0.12, rng) as f32,
            ramp_steps: log_uniform(300.0, 1200.0, rng) as f32,
            loop_bias: loop_bias && context.uses(Ingredient::LoopBias),
            short_first: number.is_multiple_of(2) && context.uses(Ingredient::ShortFirst),
            is_balanced: number % 4 != 3 && context.has_rare_classes(),
        }
    }

    /// The same for a start that begins near an answer, and so needs less time.
    pub fn for_warm_start(mut self) -> Self {
        self.ramp_steps /= 3.0;
        self
    }

    /// Random logits, on which as many copies of `machine` as fit are laid. Its initial state must
    /// be 0.
    ///
    /// The copies behave as the machine does, so training loses nothing at first. To remember one
    /// more fact, it then only has to find the edges that cross from copy to copy.
    pub fn weights(
        &self,
        traces: &Traces,
        machine: Option<&Machine>,
        rng: &mut ChaCha8Rng,
    ) -> Weights {
        let mut weights = Weights::random_for(traces, self.states, 1.0, rng);
        let copied = machine.map_or(0, |machine| lay_copies(machine, self.states, &mut weights));
        if self.loop_bias {
            for state in copied..self.states {
                for symbol in 0..traces.alphabet().len() {
                    weights.row_mut(symbol, state)[state] += LOOP_BIAS;
                }
            }
        }
        weights
    }
}

/// Returns the number of states that the copies take.
fn lay_copies(machine: &Machine, states: usize, weights: &mut Weights) -> usize {
    let size = machine.states();
    let copies = states / size;
    let crossing_bias = CROSSING_BIAS - (copies as f32).ln();
    // Against all the other outputs together.
    let label_bias = LABEL_BIAS + ((machine.choices - 1) as f32).ln();
    for state in 0..copies * size {
        let (own_copy, original) = (state / size, state % size);
        let targets = machine.table.row(original as u32);
        for (symbol, &target) in targets.iter().enumerate() {
            for copy in 0..copies {
                let is_own = copy == own_copy;
                let bias = if is_own { COPY_BIAS } else { crossing_bias };
                weights.row_mut(symbol, state)[copy * size + target as usize] += bias;
            }
        }
    }
    let outputs = machine
        .outputs
        .iter()
        .cycle()
        .take(copies * machine.outputs.len());
    for (site, &output) in outputs.enumerate() {
        weights.favour(site, output, label_bias);
    }
    copies * size
}
