//! Labelled traces: sampling, noise, trace files, scoring and the shape of a learner.

pub mod files;
pub mod learner;
mod noise;
mod sampling;
mod score;
mod traces;

pub use noise::NoiseError;
pub use sampling::{SamplingError, sample_balanced, sample_by_length, sample_by_word};
pub use score::{Score, classify};
pub use traces::{Example, Origin, TraceError, Traces};
