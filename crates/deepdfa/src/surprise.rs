//! What a probabilistic automaton expected in place of a step.

use deepdfa_datasets::wording::{percent, symbol};
use serde::Serialize;

use crate::{Automaton, Next, StateId};

/// A state expects its likeliest steps, up to this many, that have at least this chance.
const MOST_EXPECTED: usize = 3;
const LEAST_EXPECTED: f64 = 0.01;

/// A probabilistic automaton's least likely step on some trace.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Surprise<'a> {
    /// Its position from 1. The end of a trace comes after its last event.
    pub step: usize,
    /// Its symbol, or `None` for the end.
    pub symbol: Option<&'a str>,
    /// Minus the natural logarithm of its probability.
    pub surprise: f64,
    /// The likeliest steps there.
    pub expected: Vec<Expected<'a>>,
}

/// A step that a probabilistic automaton expects.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Expected<'a> {
    /// Its symbol, or `None` for the end.
    pub symbol: Option<&'a str>,
    /// Its chance.
    pub probability: f64,
}

impl<'a> Surprise<'a> {
    pub(crate) fn at(
        automaton: &'a Automaton,
        state: StateId,
        step: usize,
        name: Option<&'a str>,
    ) -> Self {
        let next = name.map_or(Next::End, |name| {
            Next::Symbol(automaton.alphabet().symbol(name))
        });
        let expected = |(next, probability)| Expected {
            symbol: match next {
                Next::Symbol(symbol) => symbol.map(|symbol| automaton.alphabet().name(symbol)),
                Next::End => None,
            },
            probability,
        };
        let likeliest = automaton
            .expectations(state)
            .into_iter()
            .take(MOST_EXPECTED)
            .enumerate();
        let likeliest =
            likeliest.filter(|&(rank, (_, chance))| rank == 0 || chance >= LEAST_EXPECTED);
        Self {
            step,
            symbol: name,
            surprise: automaton.surprise(state, next),
            expected: likeliest.map(|(_, step)| expected(step)).collect(),
        }
    }

    /// Such as `read (80.00%) or the end (20.00%)`.
    pub fn expected_in_words(&self) -> String {
        let words = |step: &Expected<'_>| {
            format!(
                "{} ({})",
                step.symbol.map_or("the end".into(), symbol),
                percent(step.probability)
            )
        };
        Vec::from_iter(self.expected.iter().map(words)).join(" or ")
    }
}
