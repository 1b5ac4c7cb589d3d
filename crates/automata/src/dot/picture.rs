use std::collections::BTreeMap;

use super::escaped;
use crate::{Automaton, Dfa, Kind, StateId, Symbol};

/// The graph's name, by which the reader knows that edges were joined.
pub(super) const GRAPH_NAME: &str = "deepdfa_picture";

const MAX_NAMES: usize = 24;
const INPUTS_PER_LINE: usize = 3;
const MAX_NAME_CHARS: usize = 60;
/// Up to this many symbols are listed, even where the others would make a shorter list.
const ALWAYS_LISTED: usize = 5;

/// An arrow is rare if a trace is expected to take it fewer times, within so many steps.
const RARE_USES: f64 = 0.02;
const COUNTED_STEPS: usize = 1000;
/// A state that ends fewer of its traces is not drawn as an end.
const LEAST_ENDING: f64 = 0.005;

/// The fills of states with outputs, light enough to write on and taken in turn.
const FILLS: [&str; 8] = [
    "#dcefdc", "#dbe7f6", "#fbe3cf", "#eadff3", "#f9f3c9", "#f8dcdf", "#d5eeee", "#e6e6e6",
];

impl Dfa {
    /// DOT for people: parallel edges are joined, and the rejecting sink is hidden.
    pub fn to_picture_dot(&self) -> String {
        self.0.to_picture_dot()
    }
}

impl Automaton {
    /// DOT for people: parallel edges are joined, and a DFA's rejecting sink is hidden. An untaken
    /// transition is dashed, or left out where it has no output or next to no chance.
    pub fn to_picture_dot(&self) -> String {
        let is_shown = |state| state == self.initial || !self.is_rejecting_sink(state);
        let shown: Vec<_> = self.states().map(is_shown).collect();
        let (mut statements, mut has_dashes, mut hides_guesses) = (Vec::new(), false, false);
        let is_probabilistic = self.kind == Kind::Pdfa;
        let visits = self.expected_visits(if is_probabilistic { COUNTED_STEPS } else { 0 });
        for state in self.states().filter(|state| shown[state.index()]) {
            let source = state.index();
            statements.extend(
                self.node_attributes(state)
                    .map(|list| format!("s{source} [{list}];")),
            );
            let mut arrows = BTreeMap::<_, Vec<_>>::new();
            for symbol in self.alphabet.symbols() {
                let (target, is_guess) = (
                    self.next(state, symbol).index(),
                    self.is_untaken(state, symbol),
                );
                let is_hidden = is_guess && (self.kind.is_stepwise() || is_probabilistic)
                    || self.probabilities(state).get(usize::from(symbol)) == Some(&0.0);
                hides_guesses |= is_guess && !shown[target];
                if shown[target] && !is_hidden {
                    arrows.entry((target, is_guess)).or_default().push(symbol);
                }
            }
            for ((target, is_guess), symbols) in arrows {
                let label = match self.kind {
                    Kind::Mealy => self.inputs_and_outputs(state, &symbols),
                    Kind::Pdfa => self.symbols_and_chances(state, &symbols, visits[source]),
                    _ => self.edge_attributes(&symbols),
                };
                let style = if is_guess {
                    ", style=dashed, fontcolor=gray40"
                } else {
                    ""
                };
                statements.push(format!("s{source} -> s{target} [{label}{style}];"));
                has_dashes |= is_guess;
            }
        }
        let legend = [
            (
                shown.contains(&false),
                "A double circle accepts. A symbol with no arrow rejects.",
            ),
            (
                hides_guesses,
                "Some of those rejections are guesses that no trace tried.",
            ),
            (self.kind == Kind::Mealy, "An arrow reads input / output."),
            (
                is_probabilistic,
                "Percentages are the chances of the next step. A trace rarely takes a faded arrow.",
            ),
            (
                has_dashes,
                "No trace took a dashed arrow, so it is a guess.",
            ),
            (
                self.kind.is_stepwise() && self.untaken_count() > 0,
                "An input with no arrow was never seen in that state.",
            ),
        ];
        let legend: Vec<_> = legend
            .iter()
            .filter(|note| note.0)
            .map(|note| note.1)
            .collect();
        let mut lines = vec![
            format!("digraph {GRAPH_NAME} {{"),
            "graph [rankdir=LR, pad=0.15, fontname=Helvetica, fontsize=10, fontcolor=gray40];"
                .into(),
            "node [fontname=Helvetica, fontsize=12, shape=circle, style=filled, fillcolor=white];"
                .into(),
            "edge [fontname=Helvetica, fontsize=11, color=gray35, arrowsize=0.7];".into(),
            "start [shape=point, fillcolor=black];".into(),
            format!("start -> s{};", self.initial.index()),
        ];
        lines.extend((!legend.is_empty()).then(|| format!("label=\"{}\";", legend.join(" "))));
        lines.extend(statements);
        lines.push("}\n".into());
        lines.join("\n")
    }

    fn node_attributes(&self, state: StateId) -> Option<String> {
        if self.kind == Kind::Dfa {
            let accepting = format!("shape=doublecircle, fillcolor=\"{}\"", FILLS[0]);
            return self.is_accepting(state).then_some(accepting);
        }
        if let Some(&end) = self.probabilities(state).last() {
            let (name, end_shown) = (state.index(), percentage(end));
            let ending = format!(
                "label=\"s{name}\\nend {end_shown}\", shape=box, style=\"rounded,filled\", fillcolor=\"{}\"",
                FILLS[0]
            );
            return (end >= LEAST_ENDING).then_some(ending);
        }
        let output = self.state_output(state)?;
        let (name, fill) = (
            drawn(self.outputs.name(output)),
            FILLS[usize::from(output) % FILLS.len()],
        );
        Some(format!(
            "label=\"s{}\\n{name}\", shape=box, style=\"rounded,filled\", fillcolor=\"{fill}\"",
            state.index()
        ))
    }

    /// A line for each output, with the inputs that give it. Spaces keep neighbouring labels apart.
    fn inputs_and_outputs(&self, state: StateId, symbols: &[Symbol]) -> String {
        let mut inputs = BTreeMap::<_, Vec<_>>::new();
        for &symbol in symbols.iter().take(MAX_NAMES) {
            let name = drawn(self.alphabet.name(symbol));
            inputs
                .entry(self.step_output(state, symbol))
                .or_default()
                .push(name);
        }
        let mut lines = Vec::new();
        for (&output, names) in &inputs {
            let output = output.map_or("?".to_owned(), |output| drawn(self.outputs.name(output)));
            lines.extend(
                names
                    .chunks(INPUTS_PER_LINE)
                    .map(|some| format!("  {} / {output}  ", some.join(", "))),
            );
        }
        if symbols.len() > MAX_NAMES {
            lines.push(format!("and {} more", symbols.len() - MAX_NAMES));
        }
        format!("label=\"{}\"", lines.join("\\n"))
    }

    /// A line for each symbol, likeliest first. A trace is expected to be in the state `visits` times.
    fn symbols_and_chances(&self, state: StateId, symbols: &[Symbol], visits: f64) -> String {
        let chance = |symbol: Symbol| self.probabilities(state)[usize::from(symbol)];
        let mut symbols = symbols.to_vec();
        symbols.sort_by(|&a, &b| chance(b).total_cmp(&chance(a)));
        let line = |&symbol: &Symbol| {
            format!(
                " {}: {} ",
                drawn(self.alphabet.name(symbol)),
                percentage(chance(symbol))
            )
        };
        let mut lines: Vec<_> = symbols.iter().take(MAX_NAMES).map(line).collect();
        if symbols.len() > MAX_NAMES {
            lines.push(format!("and {} more", symbols.len() - MAX_NAMES));
        }
        let is_rare = visits * symbols.into_iter().map(chance).sum::<f64>() < RARE_USES;
        let fading = if is_rare {
            ", color=gray80, fontcolor=gray60"
        } else {
            ""
        };
        format!("label=\"{}\"{fading}", lines.join("\\n"))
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

fn percentage(chance: f64) -> String {
    match 100.0 * chance {
        ..0.1 => "<0.1%".to_owned(),
        percent @ ..9.95 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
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
