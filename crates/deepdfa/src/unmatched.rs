//! A formula reads every symbol, so a misspelled name is no error, and the formula may hold of anything.

use std::collections::{BTreeSet, HashMap};

use deepdfa_datasets::wording::{some_symbols, symbol};

use crate::{Alphabet, Model, Symbol, Traces};

impl Model {
    /// A warning, if it is a formula that names nothing in these traces, or names a symbol in another letter case or spacing.
    pub fn on_unmatched_names(&self, traces: &Traces) -> Option<String> {
        let alphabet = Some(self.automaton.alphabet()).filter(|own| own.is_open())?;
        let mut is_used = vec![false; traces.alphabet().len()];
        let events = (0..traces.len()).flat_map(|index| traces.word(index));
        events.for_each(|&own: &Symbol| is_used[usize::from(own)] = true);
        let used = (traces.alphabet().names().iter().zip(is_used)).filter(|own| own.1);
        let used = BTreeSet::from_iter(used.flat_map(|own| propositions(own.0)));
        let is_other = |name: &&&str| alphabet.symbol(name) == alphabet.listed(Alphabet::OTHER);
        let others = Vec::from_iter(used.iter().filter(is_other));

        let mentioned = alphabet.mentioned();
        let plain = |name: &str| {
            name.replace(|own: char| own.is_whitespace() || "_-".contains(own), "")
                .to_lowercase()
        };
        let spellings =
            HashMap::<_, _>::from_iter(mentioned.names().iter().map(|own| (plain(own), own)));
        let mut near = others.iter().filter_map(|&&name| {
            Some((
                spellings.get(&plain(name)).filter(|own| **own != name)?,
                name,
            ))
        });
        if let Some((ours, theirs)) = near.next() {
            let (ours, theirs) = (symbol(ours), symbol(theirs));
            let more = match near.count() {
                0 => String::new(),
                more => format!(", and {more} more differ likewise"),
            };
            return Some(format!(
                "the formula's {ours} does not match the traces' {theirs}, since letter case and spacing count{more}"
            ));
        }
        (!mentioned.is_empty() && !used.is_empty() && others.len() == used.len()).then(|| {
            format!(
                "nothing that the formula names occurs in the traces: {}",
                some_symbols(mentioned.names())
            )
        })
    }
}

/// A set's members, or else the name itself.
fn propositions(name: &str) -> Vec<&str> {
    let inside = name.strip_prefix('{').and_then(|own| own.strip_suffix('}'));
    inside.map_or(vec![name], |own| own.split(',').map(str::trim).collect())
}
