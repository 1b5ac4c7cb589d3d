use std::collections::HashMap;

use crate::AutomatonError;

/// A symbol's position in its [`Alphabet`].
pub type Symbol = u16;

/// Distinct symbol names in a fixed order. Two alphabets are matched by name, never by position.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Alphabet {
    names: Vec<String>,
    positions: HashMap<String, Symbol>,
}

impl Alphabet {
    /// The most symbols that an alphabet holds.
    pub const MAX_SYMBOLS: usize = Symbol::MAX as usize;

    /// An alphabet of these names, in this order.
    pub fn new<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self, AutomatonError> {
        let mut alphabet = Self::default();
        for name in names {
            let name = name.as_ref();
            if alphabet.symbol(name).is_some() {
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
        if let Some(symbol) = self.symbol(name) {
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

    /// The symbol with this name, if there is one.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.positions.get(name).copied()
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
