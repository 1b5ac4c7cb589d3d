//! How a run ended, as finely as a reader must be told.

use std::fmt;

use deepdfa_harness::{Outcome, Record};
use serde::Serialize;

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

/// As in the column `outcome`.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
