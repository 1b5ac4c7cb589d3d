//! Traces and what is observed on them: sampling, noise, trace files, scoring and the shape of a learner.

mod classify;
mod confusion;
pub mod files;
pub mod learner;
mod majority;
mod noise;
mod observations;
mod sampling;
mod score;
mod splits;
mod support;
mod traces;
#[doc(hidden)]
pub mod wording;

pub use classify::{answers, classify};
pub use confusion::{Confusion, ConfusionCell};
pub use noise::NoiseError;
pub use observations::Observations;
pub use sampling::{Sampler, SamplingError, sample_balanced, sample_by_length, sample_by_word};
pub use score::Score;
pub use traces::{Example, Origin, TraceError, Traces};
