//! How a run ended, as finely as a reader must be told.

use std::fmt;

use anyhow::Result;
use deepdfa_harness::{Outcome, Record};
use polars::prelude::*;
use serde::Serialize;

use super::Runs;
use super::measure::trimmed;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Finished,
    CutShort,
    OutOfTime,
    OutOfMemory,
    NoFit,
    Failed,
    NotRun,
    Refused,
    Unfitted,
}

/// A status that a table must own up to.
pub struct Mark {
    pub status: Status,
    pub text: &'static str,
    pub meaning: &'static str,
}

const fn mark(status: Status, text: &'static str, meaning: &'static str) -> Mark {
    Mark {
        status,
        text,
        meaning,
    }
}

pub const MARKS: [Mark; 8] = [
    mark(
        Status::CutShort,
        "cut short",
        "Cut short: reached a limit, and its last automaton is scored.",
    ),
    mark(
        Status::OutOfTime,
        "o.o.t.",
        "o.o.t.: out of time, with no automaton.",
    ),
    mark(
        Status::OutOfMemory,
        "o.o.m.",
        "o.o.m.: its search grew until it reached the memory limit, with no automaton.",
    ),
    mark(
        Status::NoFit,
        "no fit",
        "No fit: no automaton fits the traces.",
    ),
    mark(
        Status::Failed,
        "failed",
        "Failed: an error, which the run's record names.",
    ),
    mark(
        Status::NotRun,
        "not run",
        "Not run: not made yet, left out of the profile, or its files were not given.",
    ),
    mark(
        Status::Refused,
        "refused",
        "Refused: never started, as its estimated memory is past the limit. It is in no mean or verdict.",
    ),
    mark(
        Status::Unfitted,
        "unfitted",
        "Unfitted: the network missed over 1% of its training labels beyond those flipped. Its automaton is in no mean or verdict.",
    ),
];

impl Status {
    pub fn of(record: &Record) -> Self {
        match record.outcome {
            _ if record.refused == Some(true) => Self::Refused,
            _ if record.fitted == Some(false) => Self::Unfitted,
            Outcome::Finished => Self::Finished,
            Outcome::CutShort => Self::CutShort,
            Outcome::OutOfTime => Self::OutOfTime,
            Outcome::OutOfMemory => Self::OutOfMemory,
            Outcome::NoFit => Self::NoFit,
            Outcome::Failed => Self::Failed,
            Outcome::NotRun => Self::NotRun,
        }
    }
}

/// What became of runs that gave no automaton, such as `> 60 s` or `needs about 25 GB`.
pub fn fates(runs: &Runs) -> Result<String> {
    let mut fates = Vec::new();
    for mark in MARKS {
        let runs = runs.with_status(mark.status)?;
        let range = |column, shown: fn(f64) -> String| -> Result<Option<String>> {
            let values = runs.numbers(column)?;
            let ends = values.min().map(shown).zip(values.max().map(shown));
            Ok(ends.map(|(low, high)| {
                if low == high {
                    low
                } else {
                    format!("{low} to {high}")
                }
            }))
        };
        let gigabytes = |megabytes| trimmed(megabytes / 1000.0, 3);
        let about = |megabytes: f64| {
            trimmed(
                megabytes / 1000.0,
                (4 - megabytes.log10() as i32).clamp(0, 3),
            )
        };
        let fate = match mark.status {
            Status::OutOfTime => {
                range("time_limit", |limit| limit.to_string())?.map(|limit| format!("> {limit} s"))
            }
            Status::OutOfMemory => {
                range("memory_limit_mb", gigabytes)?.map(|limit| format!("> {limit} GB"))
            }
            // Older records have only the limit.
            Status::Refused => match range("needed_memory_mb", about)? {
                Some(needed) => Some(format!("needs about {needed} GB")),
                None => range("memory_limit_mb", gigabytes)?
                    .map(|limit| format!("needs over {limit} GB")),
            },
            _ => None,
        };
        fates.extend((runs.len() > 0).then(|| (fate.unwrap_or(mark.text.to_owned()), runs.len())));
    }
    let counted = |(fate, count): &(String, usize)| match fates.len() {
        1 => fate.clone(),
        _ => format!("{fate} ({count})"),
    };
    Ok(Vec::from_iter(fates.iter().map(counted)).join(", "))
}

/// As in the column `outcome`.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
