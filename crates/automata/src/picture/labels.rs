//! The lines of text on an arrow.

use std::collections::BTreeMap;

use crate::{Automaton, Kind, StateId, Symbol};

const MAX_NAMES: usize = 24;
const MAX_NAME_CHARS: usize = 120;
const LINE_CHARS: usize = 24;
/// Up to this many symbols are listed, even where the others would make a shorter list.
const ALWAYS_LISTED: usize = 5;

impl Automaton {
    /// The label of an arrow for these symbols, and whether it has words of ours. `shows_all` says that
    /// every symbol has an arrow from this state.
    pub(super) fn label(
        &self,
        state: StateId,
        symbols: &[Symbol],
        shows_all: bool,
    ) -> (Vec<String>, bool) {
        let others = self
            .alphabet
            .symbols()
            .filter(|symbol| symbols.binary_search(symbol).is_err());
        let others: Vec<_> = others.collect();
        let phrase = |words: &str| vec![words.to_owned()];
        match self.kind() {
            Kind::Mealy => (self.inputs_and_outputs(state, symbols), false),
            Kind::Pdfa => (self.symbols_and_chances(state, symbols), false),
            _ if symbols.len() <= ALWAYS_LISTED.max(others.len()) => {
                (with_rest(self.listed(symbols), symbols), false)
            }
            _ if others.is_empty() => (phrase("any"), true),
            _ if shows_all => (phrase("any other"), true),
            _ => (
                [phrase("any but"), with_rest(self.listed(&others), &others)].concat(),
                true,
            ),
        }
    }

    /// The inputs that give each output, and then that output.
    fn inputs_and_outputs(&self, state: StateId, symbols: &[Symbol]) -> Vec<String> {
        let mut inputs = BTreeMap::<_, Vec<_>>::new();
        for &symbol in symbols.iter().take(MAX_NAMES) {
            inputs
                .entry(self.step_output(state, symbol))
                .or_default()
                .push(self.alphabet.name(symbol));
        }
        let lines = inputs.into_iter().flat_map(|(output, names)| {
            let output = output.map_or("?", |output| self.outputs().name(output));
            let mut lines = wrapped(&names.join(", "));
            let (last, mut output) = (lines.len() - 1, wrapped(&format!("/ {output}")));
            if output.len() == 1
                && lines[last].chars().count() + output[0].chars().count() < LINE_CHARS
            {
                lines[last] = format!("{} {}", lines[last], output.remove(0));
            }
            lines.into_iter().chain(output)
        });
        with_rest(lines.collect(), symbols)
    }

    /// The likeliest first.
    fn symbols_and_chances(&self, state: StateId, symbols: &[Symbol]) -> Vec<String> {
        let chance = |symbol: Symbol| self.probabilities(state)[usize::from(symbol)];
        let mut symbols = symbols.to_vec();
        symbols.sort_by(|&a, &b| chance(b).total_cmp(&chance(a)));
        let lines = symbols.iter().take(MAX_NAMES).flat_map(|&symbol| {
            let mut lines = wrapped(self.alphabet.name(symbol));
            let last = lines.pop().unwrap_or_default();
            lines
                .into_iter()
                .chain([format!("{last}: {}", percentage(chance(symbol)))])
        });
        with_rest(lines.collect(), &symbols)
    }

    /// Short names share a line; each of the others begins its own.
    fn listed(&self, symbols: &[Symbol]) -> Vec<String> {
        let names = Vec::from_iter(
            symbols
                .iter()
                .take(MAX_NAMES)
                .map(|&symbol| self.alphabet.name(symbol)),
        );
        let is_short = |name: &&str| name.len() <= 4 && name.chars().all(char::is_alphanumeric);
        if names.iter().all(is_short) {
            return names.chunks(6).map(|line| line.join(", ")).collect();
        }
        let mut each = Vec::from_iter(names.into_iter().map(wrapped));
        // Where a line could be part of a name, commas show where each ends.
        if each
            .iter()
            .any(|lines| lines.len() > 1 || lines[0].contains(' '))
        {
            let ends = each
                .iter_mut()
                .rev()
                .skip(1)
                .filter_map(|lines| lines.last_mut());
            ends.for_each(|line| line.push(','));
        }
        each.concat()
    }
}

fn with_rest(mut lines: Vec<String>, symbols: &[Symbol]) -> Vec<String> {
    let rest = symbols.len().saturating_sub(MAX_NAMES);
    lines.extend((rest > 0).then(|| format!("and {rest} more")));
    lines
}

/// At least one line. It breaks after a space or a mark if it can, and spells out control characters,
/// which Graphviz would copy into SVG.
pub(super) fn wrapped(text: &str) -> Vec<String> {
    let cut = |name: &str| match name.char_indices().nth(MAX_NAME_CHARS) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    };
    wrapped_at(
        &String::from_iter(text.split_inclusive(", ").map(cut)),
        LINE_CHARS,
    )
}

/// The same with lines of this width, and no name cut short.
pub(super) fn wrapped_at(text: &str, width: usize) -> Vec<String> {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\0'..' '
            | '\u{7f}'..='\u{9f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                shown.extend(character.escape_default());
            }
            _ => shown.push(character),
        }
    }
    let mut lines = vec![String::new()];
    let mut rest = &shown[..];
    while let Some((limit, _)) = rest.char_indices().nth(width) {
        let after = |marks: &[char]| {
            rest[..limit]
                .rfind(marks)
                .filter(|&at| 3 * at > limit)
                .map(|at| at + 1)
        };
        let end = after(&[' '])
            .or_else(|| after(&['_', '-', '.', '/', ':', ',', ';', '+', '(']))
            .unwrap_or(limit);
        lines.insert(lines.len() - 1, rest[..end].trim_end().to_owned());
        rest = &rest[end..];
    }
    *lines.last_mut().expect("it began with one") = rest.to_owned();
    lines
}

pub(super) fn percentage(chance: f64) -> String {
    match 100.0 * chance {
        ..0.1 => "<0.1%".to_owned(),
        percent @ ..9.95 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}
