//! One step of a model of any kind, and what is wrong with it.

use crate::surprise::event;
use crate::{Automaton, Kind, Next, StateId, Surprise};

pub(crate) struct Stepper<'m> {
    pub automaton: &'m Automaton,
    /// The states from which a DFA accepts nothing.
    is_dead: Vec<bool>,
}

/// Why a trace is followed no further.
pub(crate) enum Fault {
    /// Nothing that comes later can make it right.
    Violation(String),
    /// The model cannot tell.
    Unknown(String),
}

impl<'m> Stepper<'m> {
    pub fn new(automaton: &'m Automaton) -> Self {
        let is_dead = if automaton.kind() == Kind::Dfa {
            dead_states(automaton)
        } else {
            Vec::new()
        };
        Self { automaton, is_dead }
    }

    /// The next state if there is one, and what is wrong with going there. `step` counts from 1.
    #[inline]
    pub fn step(
        &self,
        state: StateId,
        step: usize,
        name: &str,
    ) -> (Option<StateId>, Option<Fault>) {
        let (automaton, kind) = (self.automaton, self.automaton.kind());
        let here = |fault| format!("{} {fault} in s{}", event(step, name), state.index());
        let Some(symbol) = automaton.alphabet().symbol(name) else {
            let reason = format!("{} is not in the model's alphabet", event(step, name));
            return (
                None,
                Some(if kind.is_binary() {
                    Fault::Violation(reason)
                } else {
                    Fault::Unknown(reason)
                }),
            );
        };
        if kind.is_stepwise() && automaton.is_untaken(state, symbol) {
            return (None, Some(Fault::Unknown(here("was never seen"))));
        }
        let next = automaton.next(state, symbol);
        let reason = if self.is_dead.get(next.index()) == Some(&true) {
            let is_guess = automaton.is_untaken(state, symbol);
            Some(
                here("is not allowed")
                    + if is_guess {
                        ", by a guess: no training trace tried it"
                    } else {
                        ""
                    },
            )
        } else {
            self.is_alarming(state, Next::Symbol(Some(symbol)))
                .then(|| Surprise::at(automaton, state, step, Some(name)).reason())
        };
        (Some(next), reason.map(Fault::Violation))
    }

    /// What is wrong with ending here, after this many steps.
    pub fn fault_of_ending(&self, state: StateId, steps: usize) -> Option<String> {
        if self.automaton.kind() == Kind::Dfa && !self.automaton.is_accepting(state) {
            return Some(format!("ends in the rejecting state s{}", state.index()));
        }
        self.is_alarming(state, Next::End)
            .then(|| Surprise::at(self.automaton, state, steps + 1, None).reason())
    }

    #[inline]
    fn is_alarming(&self, state: StateId, next: Next) -> bool {
        self.automaton.kind() == Kind::Pdfa
            && self
                .automaton
                .is_alarming(self.automaton.surprise(state, next))
    }
}

/// A drawn automaton need not be minimal, so there may be several.
fn dead_states(dfa: &Automaton) -> Vec<bool> {
    let mut sources = vec![Vec::new(); dfa.state_count()];
    for state in dfa.states() {
        dfa.successors(state)
            .iter()
            .for_each(|next| sources[next.index()].push(state));
    }
    let mut is_dead = vec![true; dfa.state_count()];
    let mut alive = Vec::from_iter(dfa.states().filter(|&state| dfa.is_accepting(state)));
    while let Some(state) = alive.pop() {
        if std::mem::replace(&mut is_dead[state.index()], false) {
            alive.append(&mut sources[state.index()]);
        }
    }
    is_dead
}
