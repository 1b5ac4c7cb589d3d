//! One measurement: a row of `results/bench/runs.csv`.

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Probe, Reading, Workload};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Sample {
    format: u32,
    pub processor: String,
    pub measure: Measure,
    pub subject: Subject,
    /// A [`Workload`] in words.
    pub workload: String,
    pub round: usize,
    pub value: Option<f64>,
    pub note: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Arithmetic,
    Epoch,
    Learning,
    Sweep,
    Classifying,
    Memory,
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Self::Arithmetic => "Arithmetic (GFLOP/s)",
            Self::Epoch => "Epoch (ms)",
            Self::Learning => "Learning (s)",
            Self::Sweep => "Sweep (s)",
            Self::Classifying => "Classifying (million symbols/s)",
            Self::Memory => "Peak memory (MB)",
        }
    }
}

/// What does the work. It has one thread unless its name says otherwise.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Peak,
    PeakAvx2,
    Fused,
    FusedDense,
    FusedAvx2,
    FusedLate,
    FusedTwoThreads,
    Candle,
    CandleCuda,
    TorchGather,
    TorchSideBySide,
    TorchLayer,
    Auto,
    Edsm,
    Rpni,
    OneJob,
    TwoJobs,
    Dfa,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Peak => "Multiply-add peak",
            Self::PeakAvx2 => "Multiply-add peak, AVX2",
            Self::Fused => "Fused",
            Self::FusedDense => "Fused, nothing shared",
            Self::FusedAvx2 => "Fused, AVX2",
            Self::FusedLate => "Fused, after 200 epochs",
            Self::FusedTwoThreads => "Fused, 2 threads",
            Self::Candle => "candle",
            Self::CandleCuda => "candle, CUDA",
            Self::TorchGather => "PyTorch, gathering",
            Self::TorchSideBySide => "PyTorch, side by side",
            Self::TorchLayer => "PyTorch, our layer",
            Self::Auto => "Default learner",
            Self::Edsm => "EDSM",
            Self::Rpni => "AALpy RPNI",
            Self::OneJob => "1 job at a time",
            Self::TwoJobs => "2 jobs at a time",
            Self::Dfa => "DFA",
        })
    }
}

impl Sample {
    /// The benchmark's folder among the results.
    pub const FOLDER: &str = "bench";

    pub(super) fn new(probe: &Probe, round: usize, reading: Reading, processor: &str) -> Self {
        Self {
            format: FORMAT,
            processor: processor.to_owned(),
            measure: probe.measure,
            subject: probe.subject,
            workload: Workload::describe(probe.workload),
            round,
            value: reading.value.map(|value| (value * 1e4).round() / 1e4),
            note: reading.note,
        }
    }

    pub fn read(path: &Path) -> Result<Vec<Self>> {
        let read = || {
            let samples: Vec<Self> = csv::Reader::from_path(path)?
                .into_deserialize()
                .collect::<Result<_, _>>()?;
            ensure!(!samples.is_empty(), "it holds no measurements");
            ensure!(
                samples.iter().all(|sample| sample.format == FORMAT),
                "this release reads only format {FORMAT}"
            );
            Ok(samples)
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub(super) fn write(samples: &[Self], path: &Path) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        samples
            .iter()
            .try_for_each(|sample| writer.serialize(sample))?;
        fs::write(path, writer.into_inner()?)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
