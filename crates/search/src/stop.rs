use std::fmt;

use deepdfa_learner::Interruption;
use serde::Serialize;

/// Why the search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// Independent starts agreed or a tiny automaton fitted every label, and further work found nothing better.
    Agreement,
    /// Nothing better was found for a long while.
    NoProgress,
    /// It did the most work that it gives to data of this size.
    WorkLimit,
    /// The time was up.
    TimeLimit,
    /// The caller cancelled it.
    Cancelled,
    /// Nothing was left to try, as when no edit of a probabilistic automaton shortens its description.
    Converged,
}

impl Stop {
    pub(crate) fn interruption(self) -> Option<Interruption> {
        match self {
            Self::TimeLimit => Some(Interruption::OutOfTime),
            Self::Cancelled => Some(Interruption::Cancelled),
            _ => None,
        }
    }

    pub(crate) fn of_interruption(interruption: Option<Interruption>) -> Option<Self> {
        Some(if interruption? == Interruption::Cancelled {
            Self::Cancelled
        } else {
            Self::TimeLimit
        })
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Agreement => "the answer was confirmed, and more work found nothing better",
            Self::NoProgress => "nothing better was found for a long while",
            Self::WorkLimit => "it did the most work that it gives to data of this size",
            Self::TimeLimit => "the time limit was reached",
            Self::Cancelled => "it was cancelled",
            Self::Converged => "no further edit described the traces better",
        })
    }
}
