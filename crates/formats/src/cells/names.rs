//! Symbols, classes and outputs, which are compared as what they are and not as they are spelled.

use std::borrow::Cow;
use std::collections::HashMap;

use deepdfa_automata::{Alphabet, Symbol};
use deepdfa_datasets::Thinning;
use foldhash::fast::RandomState;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::{Problem, Warning, limits};

/// How spreadsheets, pandas, R and databases write a value that is not there.
const MISSING: [&str; 13] = [
    "", "?", "na", "<na>", "n/a", "#n/a", "nan", "nat", "null", "(null)", "<nil>", "(empty)", "\\n",
];

#[inline]
pub(crate) fn is_missing(text: &str) -> bool {
    text.len() <= 7
        && matches!(
            text.as_bytes(),
            [] | [b'?' | b'n' | b'N' | b'<' | b'#' | b'(' | b'\\', ..]
        )
        && MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Other programs' spellings of a missing value, which are also names in their own right.
#[inline]
pub(crate) fn may_be_missing(text: &str) -> bool {
    matches!(text, "-" | "nil" | "undefined") || text.eq_ignore_ascii_case("none")
}

#[inline]
pub(crate) fn is_blank(text: &str) -> bool {
    is_missing(text) || may_be_missing(text)
}

/// What two spellings of one name have in common.
pub(crate) type Identity = fn(&str) -> Cow<'_, str>;

/// pandas writes `2.0` for `2` once a column has a gap, and Excel `TRUE` for `True`. `1.10` may be a code, and is not `1.1`.
pub(crate) fn as_symbol(name: &str) -> Cow<'_, str> {
    match without_zero_fraction(name) {
        name if name.eq_ignore_ascii_case("true") || name.eq_ignore_ascii_case("false") => {
            name.to_lowercase().into()
        }
        name if name.is_ascii() || is_nfc(name) => name.into(),
        name => name.nfc().collect(),
    }
}

#[inline]
pub(crate) fn without_zero_fraction(name: &str) -> &str {
    name.strip_suffix(".0")
        .filter(|whole| whole.parse::<i64>().is_ok())
        .unwrap_or(name)
}

pub(crate) fn as_output(name: &str) -> Cow<'_, str> {
    let is_decimal = |(whole, fraction): (&str, &str)| {
        whole.parse::<i64>().is_ok() && fraction.bytes().all(|byte| byte.is_ascii_digit())
    };
    let plain = match name.split_once('.').is_some_and(is_decimal) {
        true => name.trim_end_matches('0').trim_end_matches('.').into(),
        false => as_symbol(name),
    };
    if plain == "-0" { "0".into() } else { plain }
}

pub(crate) fn as_class(name: &str) -> Cow<'_, str> {
    as_output(name).to_lowercase().into()
}

/// The names that a model at hand has.
pub(crate) struct Known {
    identity: Identity,
    alphabet: Alphabet,
    by_identity: HashMap<String, Symbol, RandomState>,
}

impl Known {
    pub fn new(identity: Identity, alphabet: Option<&Alphabet>) -> Self {
        let alphabet = alphabet.map(Alphabet::mentioned).unwrap_or_default();
        let by_identity = alphabet
            .symbols()
            .map(|symbol| (identity(alphabet.name(symbol)).into_owned(), symbol))
            .collect();
        Self {
            identity,
            alphabet,
            by_identity,
        }
    }

    /// The name as the model spells it, if it has it.
    #[inline]
    pub fn spelling(&self, name: &str) -> Option<&str> {
        let symbol = (self.alphabet.symbol(name)).or_else(|| {
            self.by_identity
                .get(&*(self.identity)(name.trim()))
                .copied()
        });
        symbol.map(|symbol| self.alphabet.name(symbol))
    }

    /// Whether it lacks this name, and has one that starts so.
    pub fn seems_cut(&self, name: &str) -> bool {
        self.spelling(name).is_none() && starts_any(name, self.alphabet.names())
    }
}

/// Numbers names as they come.
pub(crate) struct Numbering {
    pub known: Known,
    by_spelling: HashMap<Box<str>, Symbol, RandomState>,
    by_identity: HashMap<String, Symbol, RandomState>,
    /// The model's spelling of each or else the least, which does not depend on the order of the file.
    pub names: Vec<String>,
    /// Set if names may be measurements, of which there is no end.
    pub thinning: Option<Thinning>,
}

impl Numbering {
    pub fn new(identity: Identity, known: Option<&Alphabet>) -> Self {
        Self {
            known: Known::new(identity, known),
            by_spelling: HashMap::default(),
            by_identity: HashMap::default(),
            names: Vec::new(),
            thinning: None,
        }
    }

    #[inline]
    pub fn number(&mut self, name: &str) -> Result<Symbol, Problem> {
        match self.by_spelling.get(name) {
            Some(&number) => Ok(number),
            None => self.add(name),
        }
    }

    fn add(&mut self, name: &str) -> Result<Symbol, Problem> {
        Problem::check_limit(
            name.len(),
            limits::SYMBOL_BYTES,
            "bytes in one symbol, label or output",
        )?;
        if let Some(near) = (self.thinning.as_mut()).and_then(|own| own.stand_in(&self.names, name))
        {
            return Ok(near as Symbol);
        }
        let known = self.known.spelling(name);
        // A name stays whole if nothing would be left.
        let spelling = known
            .or(Some(name.trim()).filter(|own| !own.is_empty()))
            .unwrap_or(name);
        let identity = known.map_or_else(|| (self.known.identity)(spelling), Cow::from);
        let number = match self.by_identity.get(&*identity) {
            Some(&number) => number,
            None => {
                Problem::check_limit(
                    self.names.len() + 1,
                    Alphabet::MAX_SYMBOLS,
                    "different symbols, labels or outputs",
                )?;
                self.by_identity
                    .insert(identity.into_owned(), self.names.len() as Symbol);
                self.names.push(spelling.to_owned());
                (self.names.len() - 1) as Symbol
            }
        };
        let least = &self.names[usize::from(number)][..];
        if (spelling.starts_with('-'), spelling) < (least.starts_with('-'), least) {
            self.names[usize::from(number)] = spelling.to_owned();
        }
        self.by_spelling.insert(name.into(), number);
        Ok(number)
    }

    /// Starts again from no names, and gives those that it had.
    pub fn take_names(&mut self) -> Vec<String> {
        self.by_spelling.clear();
        self.by_identity.clear();
        std::mem::take(&mut self.names)
    }

    /// Whether this name is new, and the start of an earlier one, as the last word of a file that was cut off is.
    pub fn seems_cut(&self, name: &str) -> bool {
        !self.by_spelling.contains_key(name)
            && self.known.spelling(name).is_none()
            && starts_any(name, &self.names)
    }
}

fn starts_any(name: &str, others: &[String]) -> bool {
    let mut rests = others.iter().filter_map(|other| other.strip_prefix(name));
    name.starts_with(char::is_alphabetic) && rests.any(|rest| rest.starts_with(char::is_alphabetic))
}

/// The alphabet of these different names, with whole numbers first and by value, and each one's number in it.
pub(crate) fn sorted(names: &[String]) -> (Alphabet, Vec<Symbol>) {
    let mut order = Vec::from_iter(0..names.len());
    order.sort_by_cached_key(|&old| (names[old].parse().unwrap_or(i128::MAX), &names[old]));
    let mut numbers = vec![0; names.len()];
    order
        .iter()
        .enumerate()
        .for_each(|(new, &old)| numbers[old] = new as Symbol);
    let alphabet = Alphabet::new(order.iter().map(|&old| &names[old]));
    (
        alphabet.expect("the names differ, and are within the limit"),
        numbers,
    )
}

/// The first two names that are probably one, typed twice. `a` and `A` are often meant to differ.
pub(crate) fn similar_symbols(alphabet: &Alphabet) -> Option<Warning> {
    let mut seen = HashMap::new();
    alphabet.names().iter().find_map(|name| {
        let mut plain: String = name.chars().filter(|c| !c.is_whitespace()).collect();
        if plain.chars().count() > 2 {
            plain = plain.strip_suffix('.').unwrap_or(&plain).to_lowercase();
        }
        let other = seen.insert(plain, name)?;
        Some(Warning::SimilarSymbols(vec![other.clone(), name.clone()]))
    })
}
