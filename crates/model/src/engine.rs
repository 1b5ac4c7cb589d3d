use deepdfa_datasets::Traces;
use deepdfa_learner::{LearnError, Run};

use crate::Weights;

/// Adam's decay for the mean gradient.
pub(crate) const BETA1: f32 = 0.9;
/// Adam's guard against dividing by zero.
pub(crate) const EPSILON: f32 = 1e-8;

/// Equations 5 and 6 with their gradient and Adam, holding one model's weights.
pub trait Engine {
    /// Traces prepared for this engine. They can be used for many steps.
    type Batch;

    /// Prepares the traces at these positions. An unlabelled one adds nothing to the loss.
    /// Panics if their kind, or the size of an alphabet, is not the model's.
    fn batch(&self, traces: &Traces, members: &[usize]) -> Result<Self::Batch, LearnError>;

    /// The probability of accepting each member of the batch. For other kinds it is that of each
    /// label or output in turn, or of the first output where none was seen.
    fn acceptance(&mut self, batch: &Self::Batch, temperature: f32)
    -> Result<Vec<f32>, LearnError>;

    /// The batch's mean loss and its gradient. The weights do not move.
    fn gradient(&mut self, batch: &Self::Batch, step: &Step) -> Result<(f64, Weights), LearnError>;

    /// One step of Adam on the batch's mean loss.
    fn step(&mut self, batch: &Self::Batch, step: &Step) -> Result<(), LearnError>;

    /// The same, unless the run is interrupted first, which leaves the weights as they were.
    fn step_within(
        &mut self,
        batch: &Self::Batch,
        step: &Step,
        run: &Run<'_>,
    ) -> Result<(), LearnError> {
        run.check()?;
        self.step(batch, step)
    }

    /// The loss summed over the observations of all steps since the last call.
    fn take_loss(&mut self) -> Result<f64, LearnError>;

    /// The current weights.
    fn weights(&self) -> Result<Weights, LearnError>;
}

/// The settings of one step. The default is the paper's first.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// What to minimise.
    pub objective: Objective,
    /// Divides the logits before both activations.
    pub temperature: f32,
    /// Adam's learning rate.
    pub learning_rate: f32,
    /// Adam's decay for the mean squared gradient.
    pub beta2: f32,
    /// Decoupled weight decay: each step shrinks the logits by this times the learning rate.
    pub weight_decay: f32,
}

impl Default for Step {
    fn default() -> Self {
        Self {
            // Small enough to be plain cross-entropy, and keeps the loss finite in f32.
            objective: Objective::CrossEntropy { floor: 1e-6 },
            temperature: 1.0,
            learning_rate: 0.01,
            beta2: 0.999,
            weight_decay: 0.0,
        }
    }
}

/// An observation's loss, from the probability `p` that the model gives to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Objective {
    /// `-ln(floor + (1 - 2 floor) p)`: cross-entropy when labels are flipped at the rate `floor`.
    /// With more than two outputs, the wrong ones share that rate.
    CrossEntropy {
        /// The least probability of any label, from 0 to 1/2.
        floor: f32,
    },
    /// `ln(1 + exp(1 - 2p))`: the two probabilities used as logits, as in the authors' code.
    DoubleSoftmax,
}

impl Objective {
    /// The loss, and its derivative by `p`.
    pub(crate) fn loss_and_derivative(self, p: f32, outputs: usize) -> (f32, f32) {
        match self {
            Self::CrossEntropy { floor } => {
                let (floor, scale) = floor_and_scale(floor, outputs);
                let likelihood = floor + scale * p;
                (-likelihood.ln(), -scale / likelihood)
            }
            Self::DoubleSoftmax => {
                let odds = (1.0 - 2.0 * p).exp();
                (odds.ln_1p(), -2.0 * odds / (1.0 + odds))
            }
        }
    }
}

/// The likelihood of an output of probability `p` is `floor + scale * p`, if `rate` of them are wrong.
pub(crate) fn floor_and_scale(rate: f32, outputs: usize) -> (f32, f32) {
    let floor = rate / (outputs.max(2) - 1) as f32;
    (floor, 1.0 - outputs as f32 * floor)
}
