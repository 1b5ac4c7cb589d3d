use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::Alphabet;

/// What an automaton gives along a word, and so what a trace shows of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// Accept or reject, by several small DFAs and no flat table. It is learned from labels, or from none.
    Rules,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Dfa,
        Self::Classifier,
        Self::Moore,
        Self::Mealy,
        Self::Pdfa,
        Self::Rules,
    ];

    /// As options and model files spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dfa => "dfa",
            Self::Classifier => "classifier",
            Self::Moore => "moore",
            Self::Mealy => "mealy",
            Self::Pdfa => "pdfa",
            Self::Rules => "rules",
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
            Self::Rules => "set of rules",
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
    pub fn two_answers(self) -> Option<&'static Alphabet> {
        static NAMES: LazyLock<[Alphabet; 2]> = LazyLock::new(|| {
            [["reject", "accept"], ["anomalous", "normal"]]
                .map(|names| Alphabet::new(names).expect("the two differ"))
        });
        match self {
            Self::Dfa | Self::Rules => Some(&NAMES[0]),
            Self::Pdfa => Some(&NAMES[1]),
            _ => None,
        }
    }

    /// Whether it has [two answers](Kind::two_answers).
    #[inline]
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Dfa | Self::Pdfa | Self::Rules)
    }

    /// Whether its two answers are to accept and to reject.
    #[inline]
    pub fn is_acceptor(self) -> bool {
        matches!(self, Self::Dfa | Self::Rules)
    }

    /// Whether it can be learned from normal traces alone.
    pub fn needs_no_labels(self) -> bool {
        matches!(self, Self::Pdfa | Self::Rules)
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
