use std::fmt;

use deepdfa_automata::Kind;
use serde::{Deserialize, Serialize};

use super::{Device, MAX_OUTPUTS};
use deepdfa_datasets::Origin;

/// What cut a run short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LearnError {
    #[error(transparent)]
    Interrupted(#[from] Interruption),
    #[error("there are no labelled traces to learn from")]
    NoLabels,
    #[error(
        "every labelled trace is {}: learning needs both traces to accept and traces to reject, \
         or one state that {} everything fits them all",
        if *label { "positive" } else { "negative" },
        if *label { "accepts" } else { "rejects" }
    )]
    OneClass { label: bool },
    #[error(
        "the same word is positive at {positive} and negative at {negative}, so no automaton fits both"
    )]
    Contradiction { positive: Origin, negative: Origin },
    #[error("no automaton that fits every trace was found within {states} states")]
    NoFit { states: usize },
    #[error("the traces do not have the alphabet that the network was trained on")]
    OtherAlphabet,
    #[error("this program was built without CUDA: rebuild it with `--features cuda`")]
    CudaNotBuilt,
    #[error("this program was built without `{feature}`: rebuild it with `--features {feature}`")]
    NotBuilt { feature: &'static str },
    #[error("no usable CUDA card was found: {0}")]
    NoCudaCard(Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Backend(Box<dyn std::error::Error + Send + Sync>),
    #[error("this method learns only DFAs, and not a {}: use `method = auto`{}", kind.title(), if *kind == Kind::Pdfa { "" } else { " or `method = deepdfa`" })]
    OnlyDfa { kind: Kind },
    #[error("the model to start from is a {}, and these traces are for a {}", earlier.title(), kind.title())]
    OtherKind { earlier: Kind, kind: Kind },
    #[error("`{setting}` has no meaning for a {}: leave it out", kind.title())]
    SettingNotForKind { setting: &'static str, kind: Kind },
    #[error("every {} is {name:?}: learning needs two different ones, or one state fits them all", kind.observation())]
    OneOutput { kind: Kind, name: String },
    #[error("there are {found} different {0}s, past the limit of {MAX_OUTPUTS}: is this the right `{0}_column`?", kind.observation())]
    TooManyOutputs { kind: Kind, found: usize },
    #[error("the same {events} events give one {} at {first} and another at {second}, so no automaton fits both", kind.observation())]
    OutputsDiffer {
        kind: Kind,
        first: Origin,
        second: Origin,
        events: usize,
    },
    #[error(
        "this method needs labels or outputs: `method = auto` learns a probabilistic automaton"
    )]
    NeedsObservations,
    #[error(
        "no normal trace has any event to learn from: `positive` names the label of the normal ones"
    )]
    NoNormalEvents,
    #[error(
        "there are {found} different symbols, past a probabilistic automaton's limit of {MAX_OUTPUTS}: do they hold ids or times?"
    )]
    TooManySymbols { found: usize },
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
#[error("`{name}` must be {expected}, not {found}")]
#[non_exhaustive]
pub struct SettingError {
    /// The setting.
    pub name: &'static str,
    /// What it may be.
    pub expected: String,
    /// What it was.
    pub found: String,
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
