//! DOT, written for tools and for people, and read.

mod graph;
mod picture;
mod reading;
mod tokens;
mod warning;

pub use reading::DotError;
pub use warning::DotWarning;

use crate::Dfa;

const GRAPH_NAME: &str = "dfa";

impl Dfa {
    /// DOT for other tools: one statement a line and one symbol an edge, as AALpy needs.
    pub fn to_dot(&self) -> String {
        let mut lines = vec![format!("digraph {GRAPH_NAME} {{")];
        for state in self.states() {
            let shape = if self.is_accepting(state) {
                "doublecircle"
            } else {
                "circle"
            };
            lines.push(format!(
                "s{0} [label=\"s{0}\", shape={shape}];",
                state.index()
            ));
        }
        for state in self.states() {
            for (target, name) in self.successors(state).iter().zip(self.alphabet().names()) {
                lines.push(format!(
                    "s{} -> s{} [label=\"{}\"];",
                    state.index(),
                    target.index(),
                    escaped(name)
                ));
            }
        }
        lines.push("__start0 [label=\"\", shape=none];".to_owned());
        lines.push(format!("__start0 -> s{};", self.initial().index()));
        lines.push("}\n".to_owned());
        lines.join("\n")
    }
}

fn escaped(name: &str) -> String {
    name.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\n', "\\n")
        .replace('\r', "\\r")
}
