//! `cargo xtask bench`: speed and memory, beside the peers.

mod epochs;
mod learning;
mod memory;
mod peak;
mod peers;
mod sample;
mod workload;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use deepdfa_harness::Record;

pub use memory::MemoryCase;
use peers::Peers;
pub use sample::{Measure, Sample, Subject};
pub use workload::Workload;

#[derive(Args)]
pub struct Options {
    /// How many times each thing is measured
    #[arg(long, value_name = "N", default_value = "5")]
    rounds: NonZeroUsize,
    /// A Python that has the packages of xtask/peers/requirements.txt
    #[arg(long, value_name = "PROGRAM", default_value = "python3")]
    python: PathBuf,
    /// Take only these measures
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only: Option<Vec<Measure>>,
}

/// One thing to measure, again and again.
struct Probe {
    measure: Measure,
    subject: Subject,
    workload: Option<Workload>,
    take: Box<dyn FnMut() -> Result<Reading>>,
}

#[derive(Default, serde::Deserialize)]
struct Reading {
    /// `None` if it could not be run, and then the note says why.
    value: Option<f64>,
    note: Option<String>,
}

impl Reading {
    fn of(value: f64) -> Self {
        Self {
            value: Some(value),
            note: None,
        }
    }

    fn not_run(cause: impl ToString) -> Self {
        Self {
            value: None,
            note: Some(cause.to_string()),
        }
    }
}

fn seconds_of(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    work()?;
    Ok(started.elapsed().as_secs_f64())
}

/// Runs `work` on this many threads.
fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    pool.install(work)
}

/// Measures, and records the samples under `results`.
pub fn run(options: &Options, results: &Path) -> Result<()> {
    let folder = results.join(Sample::FOLDER);
    fs::create_dir_all(&folder).with_context(|| format!("cannot write {}", folder.display()))?;

    let peers = Peers::new(&options.python);
    let mut probes: Vec<_> = [
        peak::probes(),
        epochs::probes(&peers),
        learning::probes(&peers),
        memory::probes(),
    ]
    .into_iter()
    .flatten()
    .collect();
    probes.retain(|probe| {
        options
            .only
            .as_ref()
            .is_none_or(|only| only.contains(&probe.measure))
    });

    // Each round takes every probe once, so that a slow spell of the machine hits all alike.
    let (processor, mut samples) = (deepdfa_harness::machine::processor(), Vec::new());
    for round in 1..=options.rounds.get() {
        eprintln!("round {round} of {}", options.rounds);
        for probe in &mut probes {
            let reading =
                (probe.take)().with_context(|| format!("cannot measure {}", probe.subject))?;
            samples.push(Sample::new(probe, round, reading, &processor));
        }
    }
    Sample::write(&samples, &folder.join(Record::FILE))
}
