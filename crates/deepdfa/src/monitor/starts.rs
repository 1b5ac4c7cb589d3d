//! What can be told of a case whose start may not have been seen.

use crate::stepping::Stepper;
use crate::{Kind, Symbol};

/// A table of states that a trace runs through: the model's own, or one rule's.
struct Part<'m> {
    states: usize,
    initial: usize,
    /// `None` for a step that would be a fault.
    next: Box<dyn Fn(usize, Symbol) -> Option<usize> + 'm>,
}

pub(super) struct Starts<'m> {
    /// A trace must pass them all.
    parts: Vec<Part<'m>>,
    is_sure: Vec<Option<bool>>,
}

impl<'m> Starts<'m> {
    pub fn new(steps: Stepper<'m>) -> Self {
        let automaton = steps.automaton;
        let parts = match automaton
            .rules()
            .filter(|_| automaton.kind() == Kind::Rules)
        {
            Some(rules) => Vec::from_iter(rules.each.iter().map(|rule| Part {
                states: rule.state_count(),
                initial: 0,
                next: Box::new(move |state, symbol| {
                    Some(rule.next(state as u8, symbol))
                        .filter(|&next| rules.is_union || Some(next) != rule.dead_state())
                        .map(usize::from)
                }),
            })),
            None => {
                let states = Vec::from_iter(automaton.states());
                let next = move |state: usize, symbol| {
                    steps
                        .allowed(states[state], symbol)
                        .map(|next| next.index())
                };
                vec![Part {
                    states: automaton.state_count(),
                    initial: automaton.initial().index(),
                    next: Box::new(next),
                }]
            }
        };
        Self {
            parts,
            is_sure: vec![None; automaton.alphabet().len()],
        }
    }

    /// Whether a case may begin with the symbol, and is in the same state after it wherever it was before.
    pub fn is_sure(&mut self, symbol: Symbol) -> bool {
        let agrees = |part: &Part<'_>| {
            let first = (part.next)(part.initial, symbol);
            first.is_some()
                && (0..part.states)
                    .all(|state| (part.next)(state, symbol).is_none_or(|next| Some(next) == first))
        };
        *self.is_sure[usize::from(symbol)].get_or_insert_with(|| self.parts.iter().all(agrees))
    }

    /// Whether the symbol is allowed nowhere but at the start.
    pub fn only_starts(&mut self, symbol: Symbol) -> bool {
        let is_exclusive = |part: &Part<'_>| {
            (0..part.states)
                .all(|state| state == part.initial || (part.next)(state, symbol).is_none())
        };
        self.is_sure(symbol) && self.parts.iter().any(is_exclusive)
    }

    pub fn may_begin(&self, symbols: &[Symbol]) -> bool {
        self.parts
            .iter()
            .all(|part| part.passes(part.initial, symbols))
    }

    /// Whether no case begins so, though one may go on so.
    pub fn is_a_middle(&self, symbols: &[Symbol]) -> bool {
        !self.may_begin(symbols)
            && self
                .parts
                .iter()
                .all(|part| (0..part.states).any(|state| part.passes(state, symbols)))
    }
}

impl Part<'_> {
    fn passes(&self, state: usize, symbols: &[Symbol]) -> bool {
        symbols
            .iter()
            .try_fold(state, |state, &symbol| (self.next)(state, symbol))
            .is_some()
    }
}
