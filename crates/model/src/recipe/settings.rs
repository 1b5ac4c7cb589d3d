//! What a researcher can vary of the recipe.

use deepdfa_learner::{Device, SettingError};
use serde::{Deserialize, Serialize};

use super::stopping::{MOST_EPOCHS, Stopping};

const MAX_STATES: usize = 4096;

/// Settings for [`DeepDfa`](crate::DeepDfa). The defaults are the paper's, or its code's where it is silent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeepDfaSettings {
    /// The model's states, from 1 to 4,096. Several times the target's works best.
    pub states: usize,
    /// Train exactly this many epochs, whatever `stopping` says.
    pub epochs: Option<usize>,
    /// What computes the model on the CPU. CUDA always uses candle.
    pub backend: Backend,
    /// Where it runs.
    pub device: Device,
    /// What it minimises.
    pub loss: Loss,
    /// Adam's learning rate.
    pub learning_rate: f64,
    /// The temperature starts at 1, and each epoch multiplies it by this.
    pub cooling: f64,
    /// The standard deviation of the first logits.
    pub initial_spread: f64,
    /// Deal the traces into new random batches of this size in each epoch. Without it, each length is a batch.
    pub batch_size: Option<usize>,
    /// When training ends.
    pub stopping: Stopping,
    /// How a DFA's state accepts. The other kinds always have a softmax.
    pub head: Activation,
}

impl Default for DeepDfaSettings {
    fn default() -> Self {
        Self {
            states: 100,
            epochs: None,
            backend: Backend::Fused,
            device: Device::Cpu,
            loss: Loss::Paper,
            learning_rate: 0.01,
            cooling: 0.999,
            initial_spread: 0.1,
            batch_size: None,
            stopping: Stopping::Paper,
            head: Activation::Sigmoid,
        }
    }
}

impl DeepDfaSettings {
    pub(super) fn check(&self) -> Result<(), SettingError> {
        SettingError::check("states", self.states, 1..=MAX_STATES)?;
        SettingError::check("epochs", self.epochs.unwrap_or(1), 1..=MOST_EPOCHS)?;
        SettingError::check("learning_rate", self.learning_rate, 1e-9..=100.0)?;
        SettingError::check("cooling", self.cooling, 0.001..=1.0)?;
        SettingError::check("initial_spread", self.initial_spread, 0.0..=100.0)?;
        SettingError::check(
            "batch_size",
            self.batch_size.unwrap_or(1),
            1..=1_000_000_000,
        )
    }
}

/// What computes the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    /// [`Fused`](crate::Fused).
    Fused,
    /// The candle module. Needs the `candle` feature.
    Candle,
}

/// Both give the same models, but Adam moves the odds of a softmax twice as fast.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    /// One logit, as in the paper's equation 5.
    Sigmoid,
    /// Two, as in its released code.
    Softmax,
}

/// The paper and its released code minimise different losses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    /// Binary cross-entropy.
    Paper,
    /// [`Objective::DoubleSoftmax`](crate::Objective::DoubleSoftmax).
    Released,
}
