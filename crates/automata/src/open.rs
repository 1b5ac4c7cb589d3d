//! Where a job needs a list of symbols and a formula reads any: which ones to take.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use crate::alphabet::{Open, is_set, members};
use crate::{Alphabet, Automaton, AutomatonError, Emission, FormulaError, ProductTooLarge, Rule};

impl Alphabet {
    /// A closed one of what a formula names: its propositions, activities, characters or words. A closed one stays as it is.
    pub fn mentioned(&self) -> Self {
        self.only(|name| match &self.open {
            None => true,
            Some(Open::Sets) => !is_set(name),
            Some(Open::Regex(own)) if own.separator.is_none() => name.chars().count() == 1,
            Some(Open::Regex(_)) => name != Self::OTHER,
        })
    }

    /// Fails if it is open and yet cannot read one of these names, for the limit on sets.
    pub fn check_reads(&self, names: &Self) -> Result<(), AutomatonError> {
        let mut names = names.names().iter().filter(|_| self.is_open());
        names
            .find(|name| self.symbol(name).is_none())
            .map_or(Ok(()), |name| {
                let sizes = self.names().iter().map(|own| members(own).count());
                Err(AutomatonError::TooManyAtOnce(
                    name.clone(),
                    sizes.fold(1, usize::max),
                ))
            })
    }

    /// The symbols on which two automata are compared. A formula meets a model on the model's symbols and
    /// whatever else it mentions, and another formula on all that both read.
    pub(crate) fn shared_with(&self, other: &Self) -> Result<Self, AutomatonError> {
        let (mut names, [own, theirs]) = (Self::default(), [self, other].map(Self::mentioned));
        if let Some(closed) = [self, other].into_iter().find(|side| !side.is_open()) {
            let (side, added) = if self.is_open() {
                (self, own)
            } else {
                (other, theirs)
            };
            let is_within = |name: &String, added: &String| match &side.open {
                None => false,
                Some(Open::Regex(own)) => own.separator.is_none() && name.contains(added),
                Some(Open::Sets) => members(name).any(|own| own == added),
            };
            let is_new = |own: &&String| {
                !side.is_open() || !closed.names().iter().any(|name| is_within(name, own))
            };
            let mut all = closed
                .names()
                .iter()
                .chain(added.names().iter().filter(is_new));
            return all
                .try_for_each(|name| names.intern(name).map(drop))
                .map(|()| names);
        }
        for name in own.names().iter().chain(theirs.names()) {
            names.intern(name)?;
        }
        let are_sets = [self, other]
            .iter()
            .all(|side| side.open == Some(Open::Sets));
        let all = Self::of_sets(names.names(), if are_sets { usize::MAX } else { 1 })?;
        Ok(all.only(|name| self.symbol(name).and(other.symbol(name)).is_some()))
    }

    /// Whether a name that it does not list is read by its propositions, or not at all. An expression may also
    /// tell names apart by their spelling, as `\w+` does.
    pub fn lists_all_it_tells_apart(&self) -> bool {
        !matches!(self.open, Some(Open::Regex(_)))
    }

    pub(crate) fn only(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        Self::new(self.names().iter().filter(|name| is_kept(name))).expect("they differ")
    }
}

impl Rule {
    /// Its DFA, to draw. That of a formula's rule lacks the propositions that make no difference to it.
    pub(crate) fn to_dfa(&self, alphabet: &Alphabet) -> Automaton {
        let class = |name: &str| Some(self.class_of[usize::from(alphabet.symbol(name)?)]);
        let of = |name| members(name).chain((!is_set(name)).then_some(name));
        let matters = |name| {
            of(name).filter(move |&own| {
                let others = Vec::from_iter(of(name).filter(|&other| other != own));
                class(name) != class(&format!("{{{}}}", others.join(",")))
            })
        };
        let are_sets = alphabet.open == Some(Open::Sets);
        let names = alphabet.names().iter().filter(|_| are_sets);
        let telling = HashSet::<&str>::from_iter(names.flat_map(|name| matters(name)));
        let kept = alphabet.names().iter();
        let kept = kept.filter(|name| !are_sets || of(name).all(|own| telling.contains(own)));
        let kept = Alphabet::new(kept).expect("they differ");
        let classes = Vec::from_iter(kept.names().iter().filter_map(|name| class(name)));
        let own = self.acceptor.with_columns(&classes);
        Automaton::new(kept, own.table, Emission::Dfa(own.accepting)).expect("a rule is complete")
    }
}

impl Automaton {
    /// A formula's automaton over just these symbols, with its rules.
    pub fn restricted_to(&self, symbols: &Alphabet) -> Result<Self, FormulaError> {
        self.alphabet.check_reads(symbols)?;
        AutomatonError::check_size("a list of symbols", symbols.len(), symbols.len().max(1))?;
        Ok(match self.rules().filter(|rules| !rules.is_union) {
            Some(_) => Self::conjunction(symbols.clone(), self.conjuncts_over(symbols)?)?,
            None => self.over(symbols).minimized(),
        })
    }

    /// A flat table with a closed alphabet, to draw traces from. A formula's has its [`Automaton::needed_symbols`], and
    /// sets too if the conjuncts need them together. It lacks [`Alphabet::OTHER`] if other symbols break it as well.
    pub fn closed(&self) -> Result<Cow<'_, Self>, ProductTooLarge> {
        if !self.alphabet.is_open() {
            return self.flattened();
        }
        let mut flat = self.flat_over(&self.needed_symbols()?)?;
        if self.alphabet.open == Some(Open::Sets) && flat.alphabet.len() < self.alphabet.len() {
            match self.flat_over(&self.alphabet.only(|_| true)) {
                Ok(all) if all.reach(&all.alphabet)? != flat.reach(&flat.alphabet)? => flat = all,
                Err(cause) if flat.state_count() == 1 => return Err(cause),
                _ => {}
            }
        }
        let fewer = flat.without_fatal_other();
        let is_whole = fewer.state_count() == flat.state_count();
        Ok(Cow::Owned(if is_whole { fewer } else { flat }))
    }

    /// A model's symbols. A formula's are what it [mentions](Alphabet::mentioned) and [`Alphabet::OTHER`], with sets if
    /// without them a conjunct loses a state, or never allows one of its propositions.
    pub fn needed_symbols(&self) -> Result<Alphabet, ProductTooLarge> {
        let mut singles = self.alphabet.mentioned();
        if self.alphabet.is_open() {
            singles
                .intern(Alphabet::OTHER)
                .map_err(|_| ProductTooLarge)?;
        }
        let needs_sets = self.alphabet.open == Some(Open::Sets)
            && (!self.kind().is_acceptor()
                || self.reach(&singles)? != self.reach(&self.alphabet)?);
        Ok(if needs_sets {
            self.alphabet.only(|_| true)
        } else {
            singles
        })
    }

    pub(crate) fn flat_over(&self, names: &Alphabet) -> Result<Self, ProductTooLarge> {
        Ok(self.over(names).flattened()?.minimized())
    }

    /// A minimal table without [`Alphabet::OTHER`], if that always breaks it.
    pub(crate) fn without_fatal_other(&self) -> Self {
        let is_fatal = |other| {
            self.states()
                .all(|own| self.is_rejecting_sink(self.next(own, other)))
        };
        let other = self.alphabet.listed(Alphabet::OTHER);
        let is_dropped = self.alphabet.len() > 1 && other.is_some_and(is_fatal);
        self.over(
            &self
                .alphabet
                .only(|name| !is_dropped || name != Alphabet::OTHER),
        )
        .minimized()
    }

    /// For each conjunct over these symbols: its states, and the propositions that it ever allows.
    fn reach<'n>(
        &self,
        names: &'n Alphabet,
    ) -> Result<Vec<(usize, BTreeSet<&'n str>)>, ProductTooLarge> {
        let reach = |rule: &Rule| {
            let allowed = rule
                .allowed_symbols()
                .into_iter()
                .map(|own| names.name(own));
            let allowed = allowed.flat_map(|own| members(own).chain((!is_set(own)).then_some(own)));
            (rule.state_count(), allowed.collect())
        };
        Ok(self.conjuncts_over(names)?.iter().map(reach).collect())
    }
}
