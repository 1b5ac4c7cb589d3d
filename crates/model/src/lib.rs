//! DeepDFA: a probabilistic relaxation of a DFA, trained by gradient descent.
//!
//! [`DeepDfa`] is the recipe of Umili and Capobianco (ECAI 2024). Other recipes are built on an
//! [`Engine`]: the [`Fused`] CPU kernel, or the [`Candle`] module that is its reference.

mod engine;
mod kernel;
mod module;
mod recipe;
mod weights;

pub use engine::{Engine, Objective, Step};
pub use kernel::{Fused, FusedBatch, InstructionSet, Layout};
pub use module::{Candle, CandleBatch};
pub use recipe::{Backend, DeepDfa, DeepDfaReport, DeepDfaSettings, Loss, length_batches};
pub use weights::Weights;
