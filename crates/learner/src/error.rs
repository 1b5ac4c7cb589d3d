use std::fmt;

use deepdfa_automata::Kind;
use deepdfa_datasets::{Explain, Message, Origin, message, option, option_at};
use serde::{Deserialize, Serialize};

use super::Device;

/// The most classes or outputs that a learner takes. Its tables have an entry for each, at every
/// state or transition.
pub const MAX_OUTPUTS: usize = 1000;

/// What cut a run short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Interruption {
    #[error("out of time")]
    OutOfTime,
    #[error("out of memory: it needs about {} MB, and the limit is {} MB", needed.div_ceil(1_000_000), limit / 1_000_000)]
    OutOfMemory { needed: usize, limit: usize },
    #[error("cancelled")]
    Cancelled,
}

/// Why a learner has no automaton to return.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[error("{}", self.message())]
pub enum LearnError {
    Interrupted(#[from] Interruption),
    NoLabels,
    OneClass {
        label: bool,
    },
    Contradiction {
        positive: Origin,
        negative: Origin,
    },
    NoFit {
        states: usize,
    },
    OtherAlphabet,
    CudaNotBuilt,
    NotBuilt {
        feature: &'static str,
    },
    NoCudaCard(Box<dyn std::error::Error + Send + Sync>),
    Backend(Box<dyn std::error::Error + Send + Sync>),
    OnlyDfa {
        kind: Kind,
    },
    OtherKind {
        earlier: Kind,
        kind: Kind,
    },
    SettingNotForKind {
        setting: Message,
        kind: Kind,
    },
    OneOutput {
        kind: Kind,
        name: String,
    },
    TooManyOutputs {
        kind: Kind,
        found: usize,
    },
    OutputsDiffer {
        kind: Kind,
        first: Origin,
        second: Origin,
        events: usize,
    },
    NeedsObservations,
    NoNormalEvents,
    TooManySymbols {
        found: usize,
        kind: Kind,
    },
    UnionNeedsLabels,
}

impl Explain for LearnError {
    #[rustfmt::skip]
    fn message(&self) -> Message {
        match self {
            Self::Interrupted(inner) => message!["{inner}"],
            Self::NoLabels => message!["there are no labelled traces to learn from"],
            Self::OneClass { label } => message![
                "every labelled trace is ", if *label { "positive" } else { "negative" },
                ": learning needs both traces to accept and traces to reject, or one state that ",
                if *label { "accepts" } else { "rejects" }, " everything fits them all",
            ],
            Self::Contradiction { positive, negative } => message![
                "the same word is positive at {positive} and negative at {negative}, so no automaton fits both",
            ],
            Self::NoFit { states } => message![
                "no automaton that fits every trace was found within {states} states",
            ],
            Self::OtherAlphabet => message![
                "the traces do not have the alphabet that the network was trained on",
            ],
            Self::CudaNotBuilt => message![
                "this program was built without CUDA: rebuild it with `--features cuda`",
            ],
            Self::NotBuilt { feature } => message![
                "this program was built without `{feature}`: rebuild it with `--features {feature}`",
            ],
            Self::NoCudaCard(inner) => message!["no usable CUDA card was found: {inner}"],
            Self::Backend(inner) => message!["{inner}"],
            Self::OnlyDfa { kind } => message![
                "this method learns only DFAs, and not a ", kind.title(), ": use ", option_at("method", "auto"),
                if kind.needs_no_labels() { Message::default() } else { message![" or ", option_at("method", "deepdfa")] },
            ],
            Self::OtherKind { earlier, kind } => message![
                "the model to start from is a ", earlier.title(), ", and these traces are for a ", kind.title(),
            ],
            Self::SettingNotForKind { setting, kind } => message![
                setting.clone(), " has no meaning for a ", kind.title(), ": leave it out",
            ],
            Self::OneOutput { kind, name } => message![
                "every ", kind.observation(),
                " is {name:?}: learning needs two different ones, or one state fits them all",
            ],
            Self::TooManyOutputs { kind, found } => message![
                "there are {found} different ", kind.observation(),
                "s, past the limit of {MAX_OUTPUTS}: is this the right ",
                option(format!("{}_column", kind.observation())), "?",
            ],
            Self::OutputsDiffer { kind, first, second, events } => message![
                "the same {events} events give one ", kind.observation(),
                " at {first} and another at {second}, so no automaton fits both",
            ],
            Self::NeedsObservations => message![
                "this method needs labels or outputs: ", option_at("method", "auto"),
                " learns a probabilistic automaton",
            ],
            Self::NoNormalEvents => message![
                "no normal trace has any event to learn from: ", option("positive"),
                " names the label of the normal ones",
            ],
            Self::TooManySymbols { found, kind } => message![
                "there are {found} different symbols, past the limit of {MAX_OUTPUTS} for a ", kind.title(), ": do they hold ids or times?",
            ],
            Self::UnionNeedsLabels => message![
                "the model to start from accepts a trace that keeps any one of its rules, which needs labels to continue",
            ],
        }
    }
}

impl LearnError {
    /// Wraps a failure of a numerical library or device.
    pub fn backend(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Backend(Box::new(error))
    }

    /// Names the feature that a build with no candle lacks, to run it on this device.
    pub fn without_candle(device: Device) -> Self {
        match device {
            Device::Cpu => Self::NotBuilt { feature: "candle" },
            Device::Cuda => Self::CudaNotBuilt,
        }
    }
}

/// A setting that no run could use.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
pub struct SettingError {
    /// The setting.
    pub name: &'static str,
    /// What it may be.
    pub expected: String,
    /// What it was.
    pub found: String,
}

impl Explain for SettingError {
    fn message(&self) -> Message {
        let (expected, found) = (&self.expected, &self.found);
        message![option(self.name), " must be {expected}, not {found}"]
    }
}

impl SettingError {
    /// Fails unless the value is in the range.
    pub fn check<T: PartialOrd + fmt::Display>(
        name: &'static str,
        value: T,
        range: std::ops::RangeInclusive<T>,
    ) -> Result<(), Self> {
        if range.contains(&value) {
            return Ok(());
        }
        Err(Self {
            name,
            expected: format!("from {} to {}", range.start(), range.end()),
            found: value.to_string(),
        })
    }
}
