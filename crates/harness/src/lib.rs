//! Experiment files to jobs, and jobs to run records.
//!
//! An [`Experiment`] lists problems and methods. At one [`Profile`] they expand into jobs, which a
//! [`Sweep`] runs, keeping each [`Record`] on disk as soon as it is made. `docs/experiments.md`
//! describes the files.

mod constraints;
mod dataset;
mod detectors;
mod digest;
mod error;
mod exception;
mod expand;
mod experiment;
mod job;
mod journal;
mod limits;
mod logs;
pub mod machine;
mod method;
mod peer;
mod problem;
mod profile;
mod record;
mod rewards;
mod scoring;
mod sweep;
mod target;

pub use error::HarnessError;
pub use experiment::{Command, Experiment};
pub use profile::Profile;
pub use record::{Outcome, Record, Source};
pub use sweep::{Selection, Shard, Sweep};

/// The package version, then a digest of the sources that a run's result depends on.
const PROGRAM: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    "+",
    env!("DEEPDFA_SOURCE_DIGEST")
);
