use std::collections::BTreeMap;

use super::escaped;
use crate::{Dfa, StateId, Symbol};

/// The graph's name, by which the reader knows that edges were joined.
pub(super) const GRAPH_NAME: &str = "deepdfa_picture";

const MAX_NAMES: usize = 24;
const MAX_NAME_CHARS: usize = 60;
/// Up to this many symbols are listed, even where the others would make a shorter list.
const ALWAYS_LISTED: usize = 5;

impl Dfa {
    /// Whether this state rejects and can never be left.
    pub fn is_rejecting_sink(&self, state: StateId) -> bool {
        !self.is_accepting(state) && self.successors(state).iter().all(|&next| next == state)
    }

    /// DOT for people: parallel edges are joined, and the rejecting sink is hidden.
    pub fn to_picture_dot(&self) -> String {
        let is_shown = |&state: &StateId| state == self.initial() || !self.is_rejecting_sink(state);
        let shown: Vec<_> = self.states().map(|state| is_shown(&state)).collect();
        let mut lines = vec![
            format!("digraph {GRAPH_NAME} {{"),
            "graph [rankdir=LR, pad=0.15, fontname=Helvetica, fontsize=10, fontcolor=gray40];"
                .into(),
            "node [fontname=Helvetica, fontsize=12, shape=circle, style=filled, fillcolor=white];"
                .into(),
            "edge [fontname=Helvetica, fontsize=11, color=gray35, arrowsize=0.7];".into(),
            "start [shape=point, fillcolor=black];".into(),
            format!("start -> s{};", self.initial().index()),
        ];
        if shown.contains(&false) {
            lines
                .push("label=\"A double circle accepts. A symbol with no arrow rejects.\";".into());
        }
        for state in self.states().filter(|state| shown[state.index()]) {
            let source = state.index();
            if self.is_accepting(state) {
                lines.push(format!(
                    "s{source} [shape=doublecircle, fillcolor=\"#dcefdc\"];"
                ));
            }
            let mut edges = BTreeMap::<_, Vec<_>>::new();
            for symbol in self.alphabet().symbols() {
                edges
                    .entry(self.next(state, symbol).index())
                    .or_default()
                    .push(symbol);
            }
            for (target, symbols) in edges.iter().filter(|&(&target, _)| shown[target]) {
                lines.push(format!(
                    "s{source} -> s{target} [{}];",
                    self.edge_attributes(symbols)
                ));
            }
        }
        lines.push("}\n".into());
        lines.join("\n")
    }

    /// Our own words are in italics, so that they are not taken for a symbol.
    fn edge_attributes(&self, symbols: &[Symbol]) -> String {
        if symbols.len() <= ALWAYS_LISTED || symbols.len() * 2 <= self.alphabet().len() {
            return format!("label=\"{}\"", self.listed(symbols));
        }
        let others = self.alphabet().symbols();
        let others: Vec<_> = others
            .filter(|s| symbols.binary_search(s).is_err())
            .collect();
        let label = match others[..] {
            [] => "any".to_owned(),
            _ => format!("any but\\n{}", self.listed(&others)),
        };
        format!("label=\"{label}\", fontname=\"Helvetica-Oblique\"")
    }

    /// Short names share a line; each of the others has its own.
    fn listed(&self, symbols: &[Symbol]) -> String {
        let names = symbols.iter().map(|&symbol| self.alphabet().name(symbol));
        let is_short = |name: &str| name.len() <= 4 && name.chars().all(char::is_alphanumeric);
        let per_line = if names.clone().all(is_short) { 6 } else { 1 };
        let names: Vec<_> = names.take(MAX_NAMES).map(drawn).collect();
        let mut lines: Vec<_> = names.chunks(per_line).map(|line| line.join(", ")).collect();
        if symbols.len() > MAX_NAMES {
            lines.push(format!("and {} more", symbols.len() - MAX_NAMES));
        }
        lines.join("\\n")
    }
}

/// Graphviz reads `&` as the start of an entity, and copies characters that XML forbids into SVG.
fn drawn(name: &str) -> String {
    let mut text = String::new();
    for (position, character) in name.chars().enumerate().take(MAX_NAME_CHARS + 1) {
        match character {
            _ if position == MAX_NAME_CHARS => text.push('…'),
            '&' => text.push_str("&amp;"),
            '\0'..' '
            | '\u{7f}'..='\u{9f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                text.extend(character.escape_default());
            }
            _ => text.push(character),
        }
    }
    escaped(&text)
}
