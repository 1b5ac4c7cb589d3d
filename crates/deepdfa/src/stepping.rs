//! One step of a model of any kind, and what is wrong with it.

use std::sync::OnceLock;

use deepdfa_automata::{Alarms, Oddness, Sign, Watch};
use deepdfa_datasets::Levels;
use deepdfa_datasets::wording::{self, alternatives};

use crate::fault::{Fault, Place};
use crate::signs::in_words;
use crate::{Automaton, Kind, Next, Rule, Rules, StateId, Symbol};

pub(crate) struct Stepper<'m> {
    pub automaton: &'m Automaton,
    /// The oddness from which a trace is an alarm.
    pub limit: Oddness,
    /// Those that noisy numeric outputs fall into.
    pub levels: Option<Levels>,
    /// The states from which a DFA accepts nothing.
    is_dead: Vec<bool>,
    /// Each rule in words, once it has been broken.
    sentences: Vec<OnceLock<Option<String>>>,
}

/// What a trace's state does not tell.
#[derive(Clone)]
pub(crate) enum Memory {
    /// The state of each rule, if there are any.
    Rules(Box<[u8]>),
    Scores(Box<Watch>),
}

impl<'m> Stepper<'m> {
    pub fn new(automaton: &'m Automaton) -> Self {
        let is_dead = if automaton.kind() == Kind::Dfa {
            dead_states(automaton)
        } else {
            Vec::new()
        };
        let rules = automaton.rules().or(automaton.alarms().map(Alarms::rules));
        Self {
            automaton,
            limit: automaton.alarm_limit(),
            levels: None,
            is_dead,
            sentences: vec![OnceLock::new(); rules.map_or(0, |rules| rules.each.len())],
        }
    }

    /// Before any step.
    pub fn start(&self) -> Memory {
        match self.automaton.alarms() {
            Some(alarms) => Memory::Scores(Box::new(alarms.watch())),
            None => Memory::Rules(self.automaton.rules().map(Rules::start).unwrap_or_default()),
        }
    }

    /// The next state if there is one, and what is wrong with going there. `step` counts from 1. With no `symbol` the model lacks it.
    #[inline]
    pub fn step(
        &self,
        state: StateId,
        memory: &mut Memory,
        (step, name): (usize, &str),
        symbol: Option<Symbol>,
    ) -> (Option<StateId>, Option<Fault>) {
        let (automaton, kind) = (self.automaton, self.automaton.kind());
        let (place, next) = (
            || Place::Event(step, name.to_owned()),
            symbol.map(|own| automaton.next(state, own)),
        );
        let rule_states = match memory {
            Memory::Rules(states) => states,
            Memory::Scores(watch) => {
                let sign = watch.step(automaton, state, Next::Symbol(symbol), self.limit);
                return (next, sign.map(|sign| self.alarm(sign, state, place())));
            }
        };
        let Some((symbol, next)) = symbol.zip(next) else {
            let fault = Fault::new(place(), "is not in the model's alphabet");
            return (
                None,
                Some(fault.unknown_if(!kind.is_binary() || automaton.alphabet().is_open())),
            );
        };
        if kind.is_stepwise() && automaton.is_untaken(state, symbol) {
            let text = format!("was never seen in {}", self.state_name(state));
            return (None, Some(Fault::new(place(), text).unknown_if(true)));
        }
        let is_dead = self.is_dead.get(next.index()) == Some(&true);
        let fault = if let Some(rules) = automaton.rules() {
            if !rules.advance(rule_states, symbol) {
                Some(self.breach(
                    rules,
                    rule_states,
                    |rule, state| Some(state) == rule.dead_state(),
                    place(),
                ))
            } else {
                // A table knows when the rules can no longer all be kept, though each alone could.
                let unfinished = || {
                    self.breach(
                        rules,
                        rule_states,
                        |rule, state| !rule.may_end(state),
                        place(),
                    )
                };
                is_dead.then(|| {
                    unfinished().after("leaves no way on that keeps all the rules, and so ")
                })
            }
        } else if is_dead {
            let guess = match automaton.is_untaken(state, symbol) {
                true => ", by a guess: no training trace tried it",
                false => "",
            };
            let (name, allowed) = (self.state_name(state), self.allowed_in_words(state));
            Some(Fault::new(
                place(),
                format!("is not allowed in {name}{guess}{allowed}"),
            ))
        } else {
            self.is_alarming(state, Next::Symbol(Some(symbol)))
                .then(|| self.alarm(Sign::Step, state, place()))
        };
        (Some(next), fault)
    }

    /// The next state of a model that has a table, unless going there would be a fault.
    pub fn allowed(&self, state: StateId, symbol: Symbol) -> Option<StateId> {
        let (automaton, next) = (self.automaton, self.automaton.next(state, symbol));
        let is_unknown = automaton.kind().is_stepwise() && automaton.is_untaken(state, symbol);
        let is_fault = is_unknown
            || self.is_dead.get(next.index()) == Some(&true)
            || self.is_alarming(state, Next::Symbol(Some(symbol)));
        (!is_fault).then_some(next)
    }

    /// What is wrong with ending here, after this many steps.
    pub fn fault_of_ending(&self, state: StateId, memory: &Memory, steps: usize) -> Option<Fault> {
        let (automaton, place) = (self.automaton, Place::End(steps));
        match (memory, automaton.rules()) {
            (Memory::Scores(watch), _) => {
                let sign = watch
                    .clone()
                    .step(automaton, state, Next::End, self.limit)?;
                Some(self.alarm(sign, state, place))
            }
            (Memory::Rules(states), Some(rules)) if !rules.may_end(states) => {
                Some(self.breach(rules, states, |rule, state| !rule.may_end(state), place))
            }
            _ if automaton.kind() == Kind::Dfa && !automaton.is_accepting(state) => {
                let (name, allowed) = (self.state_name(state), self.allowed_in_words(state));
                Some(Fault::new(
                    Place::Trace,
                    format!("ends in the rejecting state {name}{allowed}"),
                ))
            }
            _ => self
                .is_alarming(state, Next::End)
                .then(|| self.alarm(Sign::Step, state, place)),
        }
    }

    pub fn state_name(&self, state: StateId) -> String {
        let drawn = self.automaton.state_name(state);
        drawn.map_or_else(
            || format!("s{}", state.index()),
            |name| wording::symbol(name).into_owned(),
        )
    }

    /// Of a drawing, whose author knows its states.
    fn allowed_in_words(&self, state: StateId) -> String {
        let (alphabet, may_end) = (
            self.automaton.alphabet(),
            self.automaton.is_accepting(state),
        );
        if self.automaton.state_name(state).is_none() {
            return String::new();
        }
        let allowed = alphabet
            .symbols()
            .filter(|&own| self.allowed(state, own).is_some());
        let allowed = allowed.map(|own| wording::symbol(alphabet.name(own)));
        format!(
            ", which allows {}",
            alternatives(allowed.chain(may_end.then(|| "the end".into())))
        )
    }

    /// Names the first broken rule. A union is rejected only when all of its rules are.
    fn breach(
        &self,
        rules: &Rules,
        states: &[u8],
        is_broken: impl Fn(&Rule, u8) -> bool,
        place: Place,
    ) -> Fault {
        let first =
            (rules.each.iter().zip(states)).position(|(rule, &state)| is_broken(rule, state));
        let Some(at) = first.filter(|_| !rules.is_union || rules.each.len() == 1) else {
            return Fault::new(place, "leaves no rule kept, and one must be");
        };
        let (number, text) = (
            at + 1,
            self.sentence(rules, at).unwrap_or("see its picture"),
        );
        Fault::new(place, format!("breaks rule {number}: {text}")).of_rule(number)
    }

    pub fn sentence(&self, rules: &Rules, at: usize) -> Option<&str> {
        let sentence = || rules.each[at].sentence(self.automaton.alphabet());
        self.sentences[at].get_or_init(sentence).as_deref()
    }

    #[cold]
    fn alarm(&self, sign: Sign, state: StateId, place: Place) -> Fault {
        in_words(self, sign, state, place)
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
