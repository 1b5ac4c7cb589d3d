//! Automata that are, or have, [`Rules`]: their flat table, and where two differ.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::rules::Acceptor;
use crate::{
    Alphabet, Automaton, AutomatonError, Emission, Kind, Rule, Rules, StateId, Symbol, Table,
};

/// The flat product of some rules is too large to build or search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "the product of the rules has over {} transitions, which is the limit",
    Automaton::MAX_PRODUCT
)]
pub struct ProductTooLarge;

/// A conjunction has a flat table too, if that takes no more transitions to find.
const SMALL_PRODUCT: usize = 1 << 16;

/// Where a DFA or some rules are after a word. `None` rejects whatever follows.
type Position = Option<(StateId, Box<[u8]>)>;

impl Automaton {
    /// The most transitions of a product of rules that are visited, to build it or to compare it.
    pub const MAX_PRODUCT: usize = 1 << 22;

    /// Checks and builds one of the kind [`Kind::Rules`].
    pub fn of_rules(alphabet: Alphabet, rules: Rules) -> Result<Self, AutomatonError> {
        let table = Table::one_state(alphabet.len());
        Self::new(alphabet, table, Emission::Rules(rules))
    }

    /// Notes that a DFA is the product of these rules. That is not checked here, as it is in a file.
    pub fn with_rules(mut self, rules: Rules) -> Result<Self, AutomatonError> {
        rules.check(self.alphabet.len())?;
        match &mut self.emission {
            Emission::Rules(own) => *own = rules,
            Emission::Dfa(_) => self.support.rules = Some(rules),
            _ => {}
        }
        Ok(self)
    }

    /// The rules that it is, or that it is the product of.
    #[inline]
    pub fn rules(&self) -> Option<&Rules> {
        match &self.emission {
            Emission::Rules(rules) => Some(rules),
            _ => self.support.rules.as_ref(),
        }
    }

    /// Whether it has rules, and no table or one with more states than they have together. Those of a formula always are.
    pub fn is_plainer_as_rules(&self) -> bool {
        let are_plainer = |rules: &Rules| {
            rules.state_count() < self.state_count()
                || rules.each.iter().any(|own| own.conjunct.is_some())
        };
        self.kind() == Kind::Rules || self.rules().is_some_and(are_plainer)
    }

    /// Its states or, if it has no flat table, those of its rules.
    pub fn size(&self) -> usize {
        match &self.emission {
            Emission::Rules(rules) => rules.state_count(),
            _ => self.state_count(),
        }
    }

    /// Rules as their minimal DFA, and any other kind as it is.
    pub fn flattened(&self) -> Result<Cow<'_, Self>, ProductTooLarge> {
        let Emission::Rules(rules) = &self.emission else {
            return Ok(Cow::Borrowed(self));
        };
        let product = rules.product(self.alphabet.len(), Self::MAX_PRODUCT);
        let (table, accepting) = product.ok_or(ProductTooLarge)?;
        let dfa = Self::new(self.alphabet.clone(), table, Emission::Dfa(accepting));
        Ok(Cow::Owned(dfa.expect("a product is complete")))
    }

    /// What this DFA or these rules accept, less what `required` does not. The result has the rules of both, the
    /// required ones first, unless this is a table that no sentence says. It also lists those of `more` symbols that
    /// `required` reads, so that a rule can forbid them by name, and it still rejects them.
    pub fn within(&self, required: &Self, more: &Alphabet) -> Result<Self, ProductTooLarge> {
        let mut alphabet = self.alphabet.clone();
        for name in more.names() {
            if self.alphabet.symbol(name).is_none() && required.alphabet.symbol(name).is_some() {
                alphabet.intern(name).map_err(|_| ProductTooLarge)?;
            }
        }
        let mut each = required.conjuncts_over(&alphabet)?;
        let mut own = self.conjuncts_over(&self.alphabet)?;
        if alphabet.len() > self.alphabet.len() {
            own = own.iter().map(|rule| rule.widened(&alphabet)).collect();
            // One more rule forbids the new symbols that no required one does.
            let allowed = Vec::from_iter(each.iter().map(Rule::allowed_symbols));
            let is_left = |symbol: Symbol| {
                usize::from(symbol) >= self.alphabet.len()
                    && allowed.iter().all(|own| own.binary_search(&symbol).is_ok())
            };
            let classes = Vec::from_iter(alphabet.symbols().map(|own| Symbol::from(is_left(own))));
            let never = Rule::new(&classes, Table::new(2, [0, 1, 1, 1]), vec![true, false]);
            own.push(never.expect("it is whole"));
        }
        let is_a_table = self.rules().is_none_or(|own| own.is_union)
            && own.iter().any(|own| own.sentence(&alphabet).is_none());
        for rule in own {
            let is_idle = rule.acceptor.accepting == [true];
            if !is_idle && !each.iter().any(|own| own.has_language_of(&rule)) {
                each.push(rule);
            }
        }
        if is_a_table && let Ok(flat) = Self::flat_conjunction(alphabet.clone(), &each) {
            return Ok(flat);
        }
        let both = Self::conjunction(alphabet.clone(), each)?;
        Ok(match both.rules().filter(|_| self.kind() == Kind::Rules) {
            Some(rules) => Self::of_rules(alphabet, rules.clone()).expect("they are over it"),
            None => both,
        })
    }

    /// A DFA or some rules as rules that must all hold, over another alphabet. They may be of any size.
    pub(crate) fn conjuncts_over(&self, alphabet: &Alphabet) -> Result<Vec<Rule>, ProductTooLarge> {
        let ours = Vec::from_iter(alphabet.names().iter().map(|own| self.alphabet.symbol(own)));
        Ok(match self.rules().filter(|rules| !rules.is_union) {
            Some(rules) => rules.over(&ours, false).each,
            None => {
                let own = self.over(alphabet).flattened()?.acceptor();
                vec![Rule::of(&Vec::from_iter(alphabet.symbols()), &own)]
            }
        })
    }

    pub(crate) fn acceptor(&self) -> Acceptor {
        let accepting = self.states().map(|own| self.is_accepting(own)).collect();
        let table = self.table.clone();
        Acceptor { table, accepting }
    }

    /// The rules, with their table if it is small. If they are too large or too many for [`Rules`], only the table.
    pub(crate) fn conjunction(
        alphabet: Alphabet,
        each: Vec<Rule>,
    ) -> Result<Self, ProductTooLarge> {
        // Over another alphabet, a rule may need one more state.
        let is_large = |rule: &Rule| rule.state_count() >= Rule::MAX_STATES;
        if each.len() > Rules::MAX_RULES || each.iter().any(is_large) {
            return Self::flat_conjunction(alphabet, &each);
        }
        let rules = Rules::new(each, false);
        let whole = match rules.product(alphabet.len(), SMALL_PRODUCT) {
            Some((table, accepting)) => Self::new(alphabet, table, Emission::Dfa(accepting))
                .and_then(|dfa| dfa.with_rules(rules)),
            None => Self::of_rules(alphabet, rules),
        };
        Ok(whole.expect("a product is complete"))
    }

    fn flat_conjunction(alphabet: Alphabet, each: &[Rule]) -> Result<Self, ProductTooLarge> {
        let dead = Vec::from_iter(each.iter().map(|rule| rule.acceptor.dead_state()));
        let next = |states: &Option<Vec<u32>>, symbol: Symbol| {
            let step = |((rule, &state), &dead): ((&Rule, _), _)| {
                let class = rule.class_of[usize::from(symbol)];
                Some(rule.acceptor.table.next(state, class)).filter(|&own| Some(own) != dead)
            };
            each.iter()
                .zip(states.as_ref()?)
                .zip(&dead)
                .map(step)
                .collect()
        };
        let accepts = |states: &Option<Vec<u32>>| {
            let all = |states| (each.iter().zip(states)).all(|(own, &at)| own.acceptor.accepts(at));
            states.as_ref().is_some_and(all)
        };
        let most = Self::MAX_PRODUCT / (alphabet.len() * each.len().div_ceil(8)).max(1);
        let start = Some(vec![0; each.len()]);
        let found = Acceptor::reached_from(start, alphabet.len(), most, next, accepts);
        let Acceptor { table, accepting } = found.ok_or(ProductTooLarge)?;
        Ok(Self::new(alphabet, table, Emission::Dfa(accepting)).expect("a product is complete"))
    }

    /// [`Automaton::separating_word`] for every kind. Rules are compared with rules or a DFA, and their product
    /// is visited only as far as the first difference.
    pub fn difference(&self, other: &Self) -> Result<Option<Vec<String>>, ProductTooLarge> {
        if self.kind() != Kind::Rules && other.kind() != Kind::Rules {
            return Ok(self.separating_word(other));
        }
        let names = (self.alphabet.shared_with(&other.alphabet)).map_err(|_| ProductTooLarge)?;
        let sides = [self, other].map(|side| side.over(&names));
        if (sides[0].rules().zip(sides[1].rules())).is_some_and(|(one, two)| one.are_those_of(two))
        {
            return Ok(None);
        }
        let start = sides.each_ref().map(Self::start);
        let differs =
            |pair: &[Position; 2]| sides[0].accepts_at(&pair[0]) != sides[1].accepts_at(&pair[1]);
        if differs(&start) {
            return Ok(Some(Vec::new()));
        }
        let mut seen = HashSet::from([start.clone(), [None, None]]);
        let (mut visits, mut current) = (vec![(start, None::<(usize, Symbol)>)], 0);
        while let Some((pair, _)) = visits.get(current).cloned() {
            if current * names.len() > Self::MAX_PRODUCT {
                return Err(ProductTooLarge);
            }
            // Those past the limit would never be visited, and one of them is enough to meet it.
            for symbol in names.symbols() {
                let has_room = (visits.len() - 1) * names.len() <= Self::MAX_PRODUCT;
                let next = [0, 1].map(|side| sides[side].after(&pair[side], symbol));
                if differs(&next) {
                    let last = Some((current, symbol));
                    let steps = std::iter::successors(last, |&(parent, _)| visits[parent].1);
                    let mut word = Vec::from_iter(steps.map(|step| names.name(step.1).to_owned()));
                    word.reverse();
                    return Ok(Some(word));
                }
                if has_room && seen.insert(next.clone()) {
                    visits.push((next, Some((current, symbol))));
                }
            }
            current += 1;
        }
        Ok(None)
    }

    fn deciding_rules(&self) -> Option<&Rules> {
        self.rules().filter(|_| self.kind() == Kind::Rules)
    }

    fn start(&self) -> Position {
        let states = self.deciding_rules().map(Rules::start);
        Some((self.initial(), states.unwrap_or_default()))
    }

    fn after(&self, position: &Position, symbol: Symbol) -> Position {
        let (state, mut states) = position.clone()?;
        let is_open =
            (self.deciding_rules()).is_none_or(|rules| rules.advance(&mut states, symbol));
        is_open.then(|| (self.next(state, symbol), states))
    }

    fn accepts_at(&self, position: &Position) -> bool {
        position.as_ref().is_some_and(|(state, states)| {
            (self.deciding_rules()).map_or(self.is_accepting(*state), |rules| rules.may_end(states))
        })
    }
}
