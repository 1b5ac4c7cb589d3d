//! DOT, written for tools, and read.

mod drawn;
mod graph;
mod guards;
mod reading;
mod tokens;

pub use reading::DotError;

use crate::{Automaton, Kind, StateId, Symbol};

/// The name of a picture's graph, by which reading refuses it.
pub(crate) const PICTURE_NAME: &str = "deepdfa_picture";

/// The start of a comment that says how a formula's automaton reads the symbols that no edge has.
const OPEN: &str = "// open: ";

/// The class of a classifier's edge that no trace took.
const UNTAKEN: &str = "untaken";

/// A Mealy edge is split at its first slash, so one in an input is written as Graphviz's entity.
/// A start of an entity in the input itself comes first, so that reading undoes it last.
const INPUT_ENTITIES: [(&str, &str); 2] = [("&#", "&#38;#"), ("/", "&#47;")];

impl Automaton {
    /// DOT for other tools: one statement a line and one symbol an edge, as AALpy needs.
    ///
    /// The untaken transitions of a Moore or Mealy machine are left out, and a classifier's dashed.
    /// A probabilistic automaton has its probabilities in place of outputs, and is not read back.
    /// Panics on rules that are not [flattened](Automaton::flattened).
    pub fn to_dot(&self) -> String {
        assert_ne!(self.kind(), Kind::Rules, "rules have no table");
        let mut lines = vec![format!("digraph {} {{", self.kind())];
        let open = (self.alphabet.open.as_ref()).and_then(|own| serde_json::to_string(own).ok());
        lines.extend(open.map(|open| format!("{OPEN}{open}")));
        lines.extend(self.states().map(|state| self.node_statement(state)));
        for state in self.states() {
            let edges = self.alphabet.symbols();
            lines.extend(edges.filter_map(|symbol| self.edge_statement(state, symbol)));
        }
        lines.push("__start0 [label=\"\", shape=none];".to_owned());
        lines.push(format!("__start0 -> s{};", self.initial().index()));
        lines.push("}\n".to_owned());
        lines.join("\n")
    }

    /// An output's name, or nothing for one that is not known.
    fn output_name(&self, output: Option<Symbol>) -> &str {
        output.map_or("", |output| self.outputs().name(output))
    }

    fn node_statement(&self, state: StateId) -> String {
        let name = format!("s{}", state.index());
        if matches!(self.kind(), Kind::Classifier | Kind::Moore) {
            let output = escaped(self.output_name(self.state_output(state)));
            return format!("{name} [label=\"{name}|{output}\", shape=box, style=rounded];");
        }
        if let Some(end) = self.probabilities(state).last() {
            return format!("{name} [label=\"{name}|{end}\", shape=box, style=rounded];");
        }
        let double = if self.is_accepting(state) {
            "double"
        } else {
            ""
        };
        format!("{name} [label=\"{name}\", shape={double}circle];")
    }

    fn edge_statement(&self, state: StateId, symbol: Symbol) -> Option<String> {
        let style = match self.kind() {
            Kind::Dfa => String::new(),
            _ if !self.is_untaken(state, symbol) => String::new(),
            Kind::Classifier | Kind::Pdfa => format!(", style=dashed, class={UNTAKEN}"),
            _ => return None,
        };
        let mut label = self.alphabet.name(symbol).to_owned();
        if self.kind() == Kind::Mealy {
            let input = INPUT_ENTITIES
                .iter()
                .fold(label, |text, (from, to)| text.replace(from, to));
            label = format!(
                "{input}/{}",
                self.output_name(self.step_output(state, symbol))
            );
        }
        if let Some(probability) = self.probabilities(state).get(usize::from(symbol)) {
            label = format!("{label}:{probability}");
        }
        let (source, target) = (state.index(), self.next(state, symbol).index());
        Some(format!(
            "s{source} -> s{target} [label=\"{}\"{style}];",
            escaped(&label)
        ))
    }
}

pub(crate) fn escaped(name: &str) -> String {
    name.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n")
        .replace('\r', "\\r")
}
