//! Labelled traces: sampling, noise, trace files, scoring and the shape of a learner.

mod classify;
pub mod files;
pub mod learner;
mod noise;
mod sampling;
mod score;
mod splits;
mod traces;
#[doc(hidden)]
pub mod wording;

pub use classify::classify;
pub use noise::NoiseError;
pub use sampling::{Sampler, SamplingError, sample_balanced, sample_by_length, sample_by_word};
pub use score::Score;
pub use traces::{Example, Origin, TraceError, Traces};
