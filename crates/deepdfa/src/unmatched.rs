//! A formula reads every symbol, so a misspelled name is no error, and the formula may hold of anything.

use std::collections::BTreeSet;

use deepdfa_datasets::wording::{some_symbols, symbol};

use crate::{Alphabet, Model, Symbol, Traces};

/// Shorter names differ by a letter on purpose.
const LEAST_MISTYPED: usize = 4;

impl Model {
    /// A warning, if it is a formula that names nothing in these traces, or seems to misspell one of their symbols.
    pub fn on_unmatched_names(&self, traces: &Traces) -> Option<String> {
        let alphabet = Some(self.automaton.alphabet()).filter(|own| own.is_open())?;
        let (used, mentioned) = (used_names(traces), alphabet.mentioned());
        let is_other = |name: &&str| alphabet.symbol(name) == alphabet.listed(Alphabet::OTHER);
        let others = Vec::from_iter(used.iter().copied().filter(is_other));
        let ours = Vec::from_iter(
            (mentioned.names().iter()).map(|own| (own, plain(own), !used.contains(&**own))),
        );
        let mut near = others.iter().filter_map(|&name| {
            let theirs = plain(name);
            let found = ours.iter().find(|(own, plain, is_absent)| {
                *own != name && (*plain == theirs || *is_absent && is_mistyped(plain, &theirs))
            });
            found.map(|own| (own.0, name, own.1 == theirs))
        });
        if let Some((ours, theirs, is_alike)) = near.next() {
            let (ours, theirs) = (symbol(ours), symbol(theirs));
            let why = if is_alike {
                ", since letter case and spacing count"
            } else {
                ""
            };
            let more = match near.count() {
                0 => String::new(),
                more => format!(", and {more} more differ likewise"),
            };
            return Some(format!(
                "the formula's {ours} does not match the traces' {theirs}{why}{more}"
            ));
        }
        (!mentioned.is_empty() && !used.is_empty() && others.len() == used.len()).then(|| {
            format!(
                "nothing that the formula names occurs in the traces: {}",
                some_symbols(mentioned.names())
            )
        })
    }

    /// What a formula names and the traces lack. An expression's names may be only examples of what it matches.
    pub(crate) fn absent_names(&self, traces: &Traces) -> Vec<String> {
        let alphabet = self.automaton.alphabet();
        if !alphabet.is_open() || !alphabet.lists_all_it_tells_apart() {
            return Vec::new();
        }
        let (used, mut names) = (used_names(traces), alphabet.mentioned().names().to_vec());
        names.retain(|name| !used.contains(&**name));
        names
    }
}

/// The symbols that occur, or the members of those that are sets.
fn used_names(traces: &Traces) -> BTreeSet<&str> {
    let mut is_used = vec![false; traces.alphabet().len()];
    let events = (0..traces.len()).flat_map(|index| traces.word(index));
    events.for_each(|&own: &Symbol| is_used[usize::from(own)] = true);
    let used = (traces.alphabet().names().iter().zip(is_used)).filter(|own| own.1);
    BTreeSet::from_iter(used.flat_map(|(name, _)| {
        let inside = name.strip_prefix('{').and_then(|own| own.strip_suffix('}'));
        inside.map_or(vec![&**name], |own| own.split(',').map(str::trim).collect())
    }))
}

fn plain(name: &str) -> Vec<char> {
    let kept = name
        .chars()
        .filter(|&own| !own.is_whitespace() && !"_-".contains(own));
    kept.flat_map(char::to_lowercase).collect()
}

/// Whether they differ by one letter, or by the order of two.
fn is_mistyped(one: &[char], other: &[char]) -> bool {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (a, b) = (&one[start..], &other[start..]);
    let end = a
        .iter()
        .rev()
        .zip(b.iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    one.len().max(other.len()) >= LEAST_MISTYPED
        && (a.len().max(b.len()) == 1 || a.len() == 2 && a.iter().eq(b.iter().rev()))
        && a.iter().chain(b).all(|own| own.is_alphabetic())
}
