use std::fmt;

use serde::{Deserialize, Serialize};

/// What an automaton gives along a word, and so what a trace shows of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Accept or reject, at the end.
    #[default]
    Dfa,
    /// One of several classes, at the end.
    Classifier,
    /// An output in each state that is reached.
    Moore,
    /// An output on each transition.
    Mealy,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Dfa, Self::Classifier, Self::Moore, Self::Mealy];

    /// As options and model files spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dfa => "dfa",
            Self::Classifier => "classifier",
            Self::Moore => "moore",
            Self::Mealy => "mealy",
        }
    }

    /// The kind of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// As a sentence calls an automaton of this kind.
    pub fn title(self) -> &'static str {
        match self {
            Self::Dfa => "DFA",
            Self::Classifier => "classifier",
            Self::Moore => "Moore machine",
            Self::Mealy => "Mealy machine",
        }
    }

    /// As a sentence calls one thing that is observed.
    pub fn observation(self) -> &'static str {
        if self.is_stepwise() {
            "output"
        } else {
            "label"
        }
    }

    /// Whether every step has an output, and not only the end of a word.
    #[inline]
    pub fn is_stepwise(self) -> bool {
        matches!(self, Self::Moore | Self::Mealy)
    }

    /// A site is a place that carries an output: a state or, in a Mealy machine, a transition.
    #[inline]
    pub fn sites_per_state(self, symbols: usize) -> usize {
        if self == Self::Mealy { symbols } else { 1 }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
