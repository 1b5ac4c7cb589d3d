//! A language as several small rules. Its minimal DFA is their product, which may be far too large to build.

mod acceptor;
mod rule;
mod sentence;
mod stored;
mod templates;
mod walks;
mod words;

pub(crate) use acceptor::Acceptor;
pub use rule::{Rule, RuleCounts};
pub(crate) use stored::StoredRule;

use crate::{AutomatonError, Symbol, Table};

/// Past this, rules that differ are compared only by their product.
const MOST_IMPLICATION_STEPS: usize = 1 << 28;

/// Rules over one alphabet, of which a word must keep all, or any.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rules {
    /// In the order in which they are numbered, from 1.
    pub each: Vec<Rule>,
    /// Whether keeping one is enough.
    pub is_union: bool,
    /// Of the training traces that were rejected and then of those accepted: how many had each label, if both occur.
    pub endings: Option<[[u64; 2]; 2]>,
}

impl Rules {
    /// The most rules in one model.
    pub const MAX_RULES: usize = 1000;

    /// With no counts.
    pub fn new(each: Vec<Rule>, is_union: bool) -> Self {
        Self {
            each,
            is_union,
            endings: None,
        }
    }

    /// Whether a word is accepted.
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        self.joined(self.each.iter().map(|rule| rule.holds(word)))
    }

    /// The states of all the rules.
    pub fn state_count(&self) -> usize {
        self.each.iter().map(Rule::state_count).sum()
    }

    /// See [`Rule::over`].
    pub fn over(&self, ours: &[Option<Symbol>], is_lenient: bool) -> Self {
        let mut each = Vec::from_iter(self.each.iter().map(|rule| rule.over(ours, is_lenient)));
        if each.is_empty() && !self.is_union && !is_lenient && ours.contains(&None) {
            let anything = Rule::new(&[0], Table::one_state(1), vec![true]).expect("it is whole");
            let known = Vec::from_iter(ours.iter().map(|symbol| symbol.and(Some(0))));
            each.push(anything.over(&known, false));
        }
        Self { each, ..*self }
    }

    /// The minimal DFA's table and its accepting states, unless finding it takes more than `most_edges` transitions.
    pub fn product(&self, symbols: usize, most_edges: usize) -> Option<(Table, Vec<bool>)> {
        let next = |states: &Option<Box<[u8]>>, symbol| {
            let mut states = states.clone()?;
            self.advance(&mut states, symbol).then_some(states)
        };
        let accepts =
            |states: &Option<Box<[u8]>>| states.as_ref().is_some_and(|own| self.may_end(own));
        let most_states = most_edges / symbols.max(1);
        let found =
            Acceptor::reached_from(Some(self.start()), symbols, most_states, next, accepts)?;
        Some((found.table, found.accepting))
    }

    /// The state of each rule before any symbol is read.
    pub fn start(&self) -> Box<[u8]> {
        vec![0; self.each.len()].into()
    }

    /// Moves each rule's state, and says whether the rules that are not broken for good would still do.
    #[inline]
    pub fn advance(&self, states: &mut [u8], symbol: Symbol) -> bool {
        let mut dead = 0;
        for (rule, state) in self.each.iter().zip(states) {
            *state = rule.next(*state, symbol);
            dead += usize::from(Some(*state) == rule.dead);
        }
        dead < if self.is_union { self.each.len() } else { 1 }
    }

    /// Whether a word that leaves the rules in these states is accepted.
    pub fn may_end(&self, states: &[u8]) -> bool {
        self.joined((self.each.iter().zip(states)).map(|(rule, &state)| rule.may_end(state)))
    }

    fn joined(&self, mut kept: impl Iterator<Item = bool>) -> bool {
        kept.any(|is_kept| is_kept == self.is_union) == self.is_union
    }

    /// Whether they plainly say the same: they are the same rules in any order, or some are split into parts.
    pub(crate) fn are_those_of(&self, other: &Self) -> bool {
        self.is_union == other.is_union && self.cover(other) && other.cover(self)
    }

    /// Whether each of the other's rules is one of ours or, in a conjunction, follows from one or from its own parts.
    fn cover(&self, other: &Self) -> bool {
        let is_new = |rule: &&Rule| !self.each.iter().any(|own| own.has_language_of(rule));
        let new = Vec::from_iter(other.each.iter().filter(is_new));
        let symbols = new.first().map_or(0, |rule| rule.class_of.len());
        let states: usize = new.iter().map(|rule| rule.state_count()).sum();
        let follows = |rule: &&Rule| {
            let wide = |rule: &Rule| rule.acceptor.with_columns(&rule.class_of);
            let (whole, mut parts) = (wide(rule), None::<Acceptor>);
            let implies_it = |own: &Acceptor| own.implies(&rule.acceptor, 0, &rule.class_of);
            whole.accepting == [true]
                || self.each.iter().any(|own| {
                    let is_part = whole.implies(&own.acceptor, 0, &own.class_of);
                    let (own, so_far) = (wide(own), parts.as_ref());
                    if is_part && so_far.is_none_or(|all| all.accepting.len() < Rule::MAX_STATES) {
                        parts = Some(so_far.map_or_else(|| own.clone(), |all| all.and(&own)));
                    }
                    implies_it(&own) || is_part && parts.as_ref().is_some_and(implies_it)
                })
        };
        let is_quick = states * self.state_count() * symbols <= MOST_IMPLICATION_STEPS;
        new.is_empty() || !self.is_union && is_quick && new.iter().all(follows)
    }

    pub(crate) fn check(&self, symbols: usize) -> Result<(), AutomatonError> {
        let mut found = self.each.iter().map(|rule| rule.class_of.len());
        found.try_for_each(|found| AutomatonError::check_size("a rule's alphabet", found, symbols))
    }
}
