use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Alphabet;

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
    /// In each state, a probability for each next symbol and for the end. A trace needs no label.
    Pdfa,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Dfa,
        Self::Classifier,
        Self::Moore,
        Self::Mealy,
        Self::Pdfa,
    ];

    /// As options and model files spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dfa => "dfa",
            Self::Classifier => "classifier",
            Self::Moore => "moore",
            Self::Mealy => "mealy",
            Self::Pdfa => "pdfa",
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
            Self::Pdfa => "probabilistic automaton",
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

    /// The names of the negative and the positive answer, if it has just those two.
    pub fn two_answers(self) -> Option<Alphabet> {
        let names = match self {
            Self::Dfa => ["reject", "accept"],
            Self::Pdfa => ["anomalous", "normal"],
            _ => return None,
        };
        Alphabet::new(names).ok()
    }

    /// Whether it has [two answers](Kind::two_answers).
    #[inline]
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Dfa | Self::Pdfa)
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
