//! One rule: a small DFA over classes of symbols.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::acceptor::Acceptor;
use crate::formulas::Conjunct;
use crate::{Alphabet, AutomatonError, Symbol, Table};

/// A small DFA in which symbols that act alike are one class. It is minimal, and equal languages give equal tables.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    /// Each symbol's. Class 0 is the largest.
    pub(crate) class_of: Vec<Symbol>,
    /// Over the classes.
    pub(crate) acceptor: Acceptor,
    pub(crate) dead: Option<u8>,
    /// How it was stated, if it is from a formula.
    pub(crate) conjunct: Option<Conjunct>,
    /// What the training traces made of it, if that is known.
    pub counts: Option<RuleCounts>,
}

/// How some traces met a [`Rule`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct RuleCounts {
    /// Those that it asks something of: all, if the empty trace breaks it, and otherwise those that break it or
    /// have an event that would restrict a trace which began with it.
    pub exercised: u64,
    /// Those that break it.
    pub broken: u64,
}

impl Rule {
    /// The most states that a rule has.
    pub const MAX_STATES: usize = 250;

    /// Checks and builds one from a table with a column for each class, and the class of each symbol.
    pub fn new(
        class_of: &[Symbol],
        table: Table,
        accepting: Vec<bool>,
    ) -> Result<Self, AutomatonError> {
        let (states, limit) = (accepting.len(), Self::MAX_STATES);
        if states > limit {
            return Err(AutomatonError::TooManyStates { states, limit });
        }
        let found = table.targets.len();
        AutomatonError::check_size("a rule's table", found, states * table.symbols)?;
        if class_of.is_empty()
            || (table.targets.iter().chain([&table.initial])).any(|&state| state as usize >= states)
            || (class_of.iter()).any(|&class| usize::from(class) >= table.symbols)
        {
            return Err(AutomatonError::BadRule);
        }
        Ok(Self::of(class_of, &Acceptor { table, accepting }))
    }

    pub(crate) fn of(class_of: &[Symbol], acceptor: &Acceptor) -> Self {
        let (class_of, acceptor) = grouped(class_of, acceptor);
        let (class_of, acceptor) = grouped(&class_of, &acceptor.minimized());
        let acceptor = acceptor.minimized();
        Self {
            class_of,
            dead: acceptor.dead_state().map(|state| state as u8),
            acceptor,
            conjunct: None,
            counts: None,
        }
    }

    /// Its states, with the one in which it is broken for good.
    pub fn state_count(&self) -> usize {
        self.acceptor.accepting.len()
    }

    /// The state after reading `symbol` in `state`. It starts in 0.
    #[inline]
    pub fn next(&self, state: u8, symbol: Symbol) -> u8 {
        let class = self.class_of[usize::from(symbol)];
        self.acceptor.table.next(state.into(), class) as u8
    }

    /// Whether a trace may end in this state.
    #[inline]
    pub fn may_end(&self, state: u8) -> bool {
        self.acceptor.accepts(state.into())
    }

    /// The state from which nothing can mend it, if there is one.
    pub fn dead_state(&self) -> Option<u8> {
        self.dead
    }

    /// Whether a word keeps it.
    pub fn holds(&self, word: &[Symbol]) -> bool {
        self.may_end((word.iter()).fold(0, |state, &symbol| self.next(state, symbol)))
    }

    /// The rule that just the other words keep.
    pub fn complement(&self) -> Self {
        let mut acceptor = self.acceptor.clone();
        acceptor.accepting.iter_mut().for_each(|own| *own ^= true);
        Self::of(&self.class_of, &acceptor)
    }

    /// The same rule over other symbols, each of which acts as one of ours. `None` acts as most of ours do
    /// if `is_lenient`, and otherwise breaks the rule.
    pub fn over(&self, ours: &[Option<Symbol>], is_lenient: bool) -> Self {
        let (table, sink) = (&self.acceptor.table, self.state_count());
        let rows = (0..sink as u32).flat_map(|state| {
            let row = table.row(state).iter().map(|&target| target as usize);
            row.chain([sink])
        });
        let acceptor = Acceptor {
            table: Table::new(table.symbols + 1, rows.chain(vec![sink; table.symbols + 1])),
            accepting: [&self.acceptor.accepting[..], &[false]].concat(),
        };
        let unknown = if is_lenient { 0 } else { table.symbols } as Symbol;
        let class = |ours: &Option<Symbol>| ours.map_or(unknown, |s| self.class_of[usize::from(s)]);
        Self {
            // A symbol that it could not read makes it say something else.
            conjunct: self.conjunct.clone().filter(|_| !ours.contains(&None)),
            ..Self::of(&Vec::from_iter(ours.iter().map(class)), &acceptor)
        }
    }

    /// The same over an alphabet that has more symbols after ours, which do not matter. It ignores them, unless only
    /// reading them as most others leaves it a sentence.
    pub(crate) fn widened(&self, alphabet: &Alphabet) -> Self {
        let (table, accepting) = (&self.acceptor.table, self.acceptor.accepting.clone());
        let rows = (0..accepting.len() as u32)
            .flat_map(|state| table.row(state).iter().copied().chain([state]));
        let table = Table::new(table.symbols + 1, rows.map(|own| own as usize));
        let acceptor = Acceptor { table, accepting };
        let [ignoring, alike] = [self.class_count() as Symbol, 0].map(|class| {
            let mut class_of = self.class_of.clone();
            class_of.resize(alphabet.len(), class);
            Self::of(&class_of, &acceptor)
        });
        let is_said = |own: &Self| own.sentence(alphabet).is_some();
        if is_said(&ignoring) || !is_said(&alike) {
            ignoring
        } else {
            alike
        }
    }

    /// The symbols that some word which keeps it has.
    pub(crate) fn allowed_symbols(&self) -> Vec<Symbol> {
        let (table, dead) = (&self.acceptor.table, self.acceptor.dead_state());
        let is_allowed =
            |class| (0..self.state_count() as u32).any(|own| Some(table.next(own, class)) != dead);
        let is_allowed = Vec::from_iter((0..table.symbols as Symbol).map(is_allowed));
        self.members(|class| is_allowed[class])
    }

    /// How these words meet it.
    pub fn count<'w>(&self, words: impl IntoIterator<Item = &'w [Symbol]>) -> RuleCounts {
        let own = &self.acceptor;
        let classes = Vec::from_iter(0..own.table.symbols as Symbol);
        let after = own.table.row(0).iter();
        let restricts = Vec::from_iter(after.map(|&next| !own.implies(own, next, &classes)));
        let is_trigger =
            |&symbol: &Symbol| restricts[usize::from(self.class_of[usize::from(symbol)])];
        let mut counts = RuleCounts::default();
        for word in words {
            let is_broken = !self.holds(word);
            counts.broken += u64::from(is_broken);
            counts.exercised +=
                u64::from(is_broken || !self.may_end(0) || word.iter().any(is_trigger));
        }
        counts
    }

    pub(crate) fn has_language_of(&self, other: &Self) -> bool {
        (&self.class_of, &self.acceptor) == (&other.class_of, &other.acceptor)
    }

    pub(crate) fn class_count(&self) -> usize {
        self.acceptor.table.symbols
    }

    /// The symbols whose class passes a test.
    pub(crate) fn members(&self, is_in: impl Fn(usize) -> bool) -> Vec<Symbol> {
        let symbols = (0..).zip(&self.class_of);
        let members = symbols.filter(|&(_, &class)| is_in(class.into()));
        members.map(|(symbol, _)| symbol).collect()
    }
}

/// With one class for each column that a symbol has: the largest first, and the others as they occur.
fn grouped(class_of: &[Symbol], acceptor: &Acceptor) -> (Vec<Symbol>, Acceptor) {
    let (table, states) = (&acceptor.table, 0..acceptor.accepting.len() as u32);
    let mut firsts = HashMap::new();
    let first_alike = Vec::from_iter((0..table.symbols as Symbol).map(|class| {
        let column = Vec::from_iter(states.clone().map(|state| table.next(state, class)));
        *firsts.entry(column).or_insert(class)
    }));
    let (mut order, mut sizes) = (Vec::new(), vec![0; table.symbols]);
    let merged = class_of
        .iter()
        .map(|&class| first_alike[usize::from(class)]);
    for class in merged.clone() {
        order.extend((sizes[usize::from(class)] == 0).then_some(class));
        sizes[usize::from(class)] += 1;
    }
    let only_loops = |class| {
        states
            .clone()
            .all(|state| table.next(state, class) == state)
    };
    let rank = |&at: &usize| Reverse((sizes[usize::from(order[at])], only_loops(order[at])));
    if let Some(largest) = (0..order.len()).min_by_key(rank) {
        order[..=largest].rotate_right(1);
    }
    let mut numbers = vec![0; table.symbols];
    for (number, &class) in (0..).zip(&order) {
        numbers[usize::from(class)] = number;
    }
    let class_of = merged.map(|class| numbers[usize::from(class)]).collect();
    (class_of, acceptor.with_columns(&order))
}
