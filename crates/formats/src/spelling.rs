//! The order of an alphabet, and names in it that look alike.

use std::collections::HashMap;

use deepdfa_automata::{Alphabet, Symbol};
use unicode_normalization::UnicodeNormalization;

use super::Warning;

/// The alphabet of these numbered names, with whole numbers first and by value, and each old
/// number's new one.
pub(super) fn sorted<'n>(
    numbered: impl Iterator<Item = (&'n str, Symbol)>,
) -> (Alphabet, Vec<Symbol>) {
    let mut names: Vec<_> = numbered.collect();
    names.sort_by_cached_key(|&(name, _)| (name.parse().unwrap_or(i128::MAX), name));
    let mut new_numbers = vec![0; names.len()];
    for (new, &(_, old)) in names.iter().enumerate() {
        new_numbers[usize::from(old)] = new as Symbol;
    }
    let sorted = Alphabet::new(names.iter().map(|&(name, _)| name));
    (
        sorted.expect("the names differ, and are within the limit"),
        new_numbers,
    )
}

/// The first two names that are probably one, typed twice. `a` and `A` are often meant to differ.
pub(super) fn similar_symbols(alphabet: &Alphabet) -> Option<Warning> {
    let mut seen = HashMap::new();
    alphabet.names().iter().find_map(|name| {
        let mut plain: String = name.nfkc().filter(|c| !c.is_whitespace()).collect();
        if plain.chars().count() > 2 {
            plain = plain.strip_suffix('.').unwrap_or(&plain).to_lowercase();
        }
        let other = seen.insert(plain, name)?;
        Some(Warning::SimilarSymbols(vec![other.clone(), name.clone()]))
    })
}
