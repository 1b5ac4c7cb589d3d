//! The names of classes and outputs, which one log may spell in several ways.

use std::collections::HashMap;

use deepdfa_automata::{Alphabet, Output};
use foldhash::fast::RandomState;

use super::{Problem, limits};

/// Numbers names as they come.
#[derive(Default)]
pub(super) struct OutputNames {
    ignores_case: bool,
    numbers: HashMap<String, Output, RandomState>,
    /// The least spelling of each, which does not depend on the order of the file.
    spellings: Vec<String>,
}

impl OutputNames {
    pub fn ignoring_case() -> Self {
        Self {
            ignores_case: true,
            ..Self::default()
        }
    }

    pub fn number(&mut self, name: &str) -> Result<Output, Problem> {
        let identity = self.identity(name);
        if let Some(&number) = self.numbers.get(&*identity) {
            let spelling = &mut self.spellings[usize::from(number)];
            if name < spelling.as_str() {
                name.clone_into(spelling);
            }
            return Ok(number);
        }
        let number = self.spellings.len();
        Problem::check_limit(
            name.len(),
            limits::SYMBOL_BYTES,
            "bytes in one label or output",
        )?;
        Problem::check_limit(number + 1, Alphabet::MAX_SYMBOLS, "different outputs")?;
        self.numbers.insert(identity.into_owned(), number as Output);
        self.spellings.push(name.to_owned());
        Ok(number as Output)
    }

    fn identity<'n>(&self, name: &'n str) -> std::borrow::Cow<'n, str> {
        match without_zero_fraction(name) {
            name if self.ignores_case => name.to_lowercase().into(),
            name => name.into(),
        }
    }

    /// The names by number, spelled as a model at hand has them.
    pub fn spelled_as(mut self, known: Option<&Alphabet>) -> Vec<String> {
        for name in known.map_or(&[][..], Alphabet::names) {
            if let Some(&number) = self.numbers.get(&*self.identity(name)) {
                name.clone_into(&mut self.spellings[usize::from(number)]);
            }
        }
        self.spellings
    }
}

/// pandas writes `2.0` for `2` once a column has a gap, so those are one name.
pub(super) fn without_zero_fraction(name: &str) -> &str {
    let whole = name.strip_suffix(".0");
    whole
        .filter(|whole| whole.parse::<i64>().is_ok())
        .unwrap_or(name)
}
