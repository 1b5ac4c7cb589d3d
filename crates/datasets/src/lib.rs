//! Traces and what is observed on them: sampling, noise, splits and scoring.

mod classify;
mod confusion;
mod detection;
mod estimates;
mod majority;
mod noise;
mod observations;
mod sampling;
mod score;
mod splits;
mod traces;
#[doc(hidden)]
pub mod wording;

pub use classify::{answers, classify, likelihoods};
pub use confusion::{Confusion, ConfusionCell};
pub use detection::Detection;
pub use estimates::{default_false_alarms, with_estimates};
pub use noise::NoiseError;
pub use observations::Observations;
pub use sampling::{
    Process, ProcessFamily, Sampler, SamplingError, sample_balanced, sample_by_length,
    sample_by_word,
};
pub use score::Score;
pub use traces::{Example, Origin, TraceError, Traces};
