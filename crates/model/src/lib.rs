//! DeepDFA: a probabilistic relaxation of an automaton, trained by gradient descent.
//!
//! [`DeepDfa`] is the recipe of Umili and Capobianco (ECAI 2024). Other recipes are built on an
//! [`Engine`]: the [`Fused`] CPU kernel, or its reference `Candle`, with that feature. [`Lanes`] trains
//! a product of tiny ones.

mod engine;
mod head;
mod kernel;
#[cfg(feature = "candle")]
mod module;
mod recipe;
mod weights;

pub use engine::{Engine, Objective, Step};
pub use kernel::{Fused, FusedBatch, InstructionSet, LaneExample, Lanes, Layout};
#[cfg(feature = "candle")]
pub use module::{Candle, CandleBatch};
pub use recipe::{
    Activation, Backend, DeepDfa, DeepDfaReport, DeepDfaSettings, Loss, Stopping, length_batches,
};
pub use weights::Weights;
