use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::AutomatonError;
use crate::formulas::Pattern;

/// A symbol's position in its [`Alphabet`].
pub type Symbol = u16;

/// Distinct symbol names in a fixed order. Two alphabets are matched by name, never by position.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Alphabet {
    names: Vec<String>,
    positions: HashMap<String, Symbol>,
    pub(crate) open: Option<Open>,
}

/// How a formula's alphabet reads a name that it does not list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Open {
    /// As the set of the listed propositions that it holds.
    Sets,
    /// As the name that does the same to this expression.
    Regex(Box<Pattern>),
}

impl Alphabet {
    /// The most symbols that an alphabet holds.
    pub const MAX_SYMBOLS: usize = Symbol::MAX as usize;
    /// The step at which no proposition holds, which stands for all that a formula does not mention.
    pub const OTHER: &str = "{}";
    /// The most sets of propositions that an alphabet lists: every set of 12, or the smallest sets of more.
    pub const MAX_SETS: usize = 1 << 12;

    /// An alphabet of these names, in this order.
    pub fn new<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self, AutomatonError> {
        let mut alphabet = Self::default();
        for name in names {
            let name = name.as_ref();
            if alphabet.listed(name).is_some() {
                return Err(AutomatonError::RepeatedSymbol(name.to_owned()));
            }
            alphabet.intern(name)?;
        }
        Ok(alphabet)
    }

    /// The alphabet `0`, `1`, and so on, as the benchmarks name their symbols.
    pub fn numbered(size: usize) -> Result<Self, AutomatonError> {
        Self::new((0..size).map(|number| number.to_string()))
    }

    /// The symbol with this name, which is appended if it is new.
    pub fn intern(&mut self, name: &str) -> Result<Symbol, AutomatonError> {
        if let Some(symbol) = self.listed(name) {
            return Ok(symbol);
        }
        if self.len() == Self::MAX_SYMBOLS {
            return Err(AutomatonError::TooManySymbols {
                limit: Self::MAX_SYMBOLS,
            });
        }
        let symbol = self.len() as Symbol;
        self.names.push(name.to_owned());
        self.positions.insert(name.to_owned(), symbol);
        Ok(symbol)
    }

    /// The symbol with this name or else that the name is read as: `a` and `{a}` stand in for each other, and an
    /// [open](Alphabet::is_open) alphabet reads more.
    #[inline]
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.listed(name).or_else(|| match &self.open {
            Some(Open::Regex(pattern)) => self.listed(pattern.listed(name)?),
            Some(Open::Sets) if !is_set(name) => self.listed(Self::OTHER),
            Some(Open::Sets) => {
                let own = members(name).filter(|own| self.listed(own).is_some());
                self.listed(&set_name(own.collect()))
            }
            None if self.is_empty() || name.is_empty() || name.contains(',') => None,
            None if is_set(name) => self.listed(members(name).next()?),
            None => self.listed(&["{", name, "}"].concat()),
        })
    }

    /// The symbol with just this name.
    #[inline]
    pub fn listed(&self, name: &str) -> Option<Symbol> {
        self.positions.get(name).copied()
    }

    /// Whether it is a formula's, which reads names that it does not list. A name such as `{door,key}` is then a set
    /// of propositions, a plain name is the set of itself alone, and propositions that it lacks are ignored.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub(crate) fn opened(self, open: Option<Open>) -> Self {
        Self { open, ..self }
    }

    /// An open one with each proposition, none, and the sets of up to `most_at_once` as far as [`Self::MAX_SETS`] allows.
    pub(crate) fn of_sets(
        propositions: &[String],
        most_at_once: usize,
    ) -> Result<Self, AutomatonError> {
        let mut names = Vec::from_iter(propositions.iter().map(String::as_str));
        names.sort_unstable();
        let mut alphabet = Self::new(&names)?;
        alphabet.intern(Self::OTHER)?;
        names.retain(|name| !name.contains([',', '{', '}']));
        let mut sets = Vec::from_iter((0..names.len()).map(|at| vec![at]));
        for size in 2..=most_at_once.min(names.len()) {
            if alphabet.len() + sets.len() * (names.len() + 1 - size) / size > Self::MAX_SETS {
                break;
            }
            let larger = |set: Vec<usize>| {
                (set[size - 2] + 1..names.len()).map(move |next| [&set[..], &[next]].concat())
            };
            sets = sets.into_iter().flat_map(larger).collect();
            for set in &sets {
                alphabet.intern(&set_name(set.iter().map(|&at| names[at]).collect()))?;
            }
        }
        Ok(alphabet.opened(Some(Open::Sets)))
    }

    /// The name of a symbol. Panics if the symbol is not of this alphabet.
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.names[usize::from(symbol)]
    }

    /// Every name, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Every symbol, in order.
    pub fn symbols(&self) -> std::ops::Range<Symbol> {
        0..self.len() as Symbol
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are no symbols.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

pub(crate) fn is_set(name: &str) -> bool {
    name.starts_with('{') && name.ends_with('}')
}

/// The propositions of a set. Any other name has none.
pub(crate) fn members(name: &str) -> impl Iterator<Item = &str> {
    let inside = name.strip_prefix('{').and_then(|own| own.strip_suffix('}'));
    let members = inside.unwrap_or_default().split(',').map(str::trim);
    members.filter(|own| !own.is_empty())
}

fn set_name(mut members: Vec<&str>) -> String {
    members.sort_unstable();
    members.dedup();
    match members[..] {
        [only] => only.to_owned(),
        _ => format!("{{{}}}", members.join(",")),
    }
}
