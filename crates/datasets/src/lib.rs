//! Traces and what is observed on them: sampling, noise, splits and scoring.

mod beliefs;
mod classify;
mod confusion;
mod detection;
mod estimates;
mod levels;
mod majority;
mod message;
mod noise;
mod observations;
mod sampling;
mod score;
mod splits;
mod traces;
#[doc(hidden)]
pub mod wording;

pub use beliefs::{Forecast, forecast};
pub use classify::{answers, classify, likelihoods, oddness};
pub use confusion::{Confusion, ConfusionCell};
pub use detection::{AtRate, Detection};
pub use estimates::{with_alarms, with_estimates};
pub use levels::{Levels, Thinning};
pub use message::{Explain, Message, Named, option, option_at};
pub use noise::NoiseError;
pub use sampling::{
    Process, ProcessFamily, Sampler, SamplingError, sample_balanced, sample_by_length,
    sample_by_word,
};
pub use score::Score;
pub use traces::{Example, Observations, Origin, TraceError, Traces};
