//! A picture as DOT, for Graphviz to lay out.

use super::{Arrow, FILLS, Node, Picture, Shape};
use crate::dot::escaped;

/// The graph's name, by which the reader knows that edges were joined.
pub(crate) const GRAPH_NAME: &str = "deepdfa_picture";
/// With more states than this, a picture runs down the page and not across it.
const STATES_ACROSS: usize = 6;
/// The lines of a loop's label that fit beside its state.
const LOOP_LINES: usize = 4;

impl Picture {
    /// DOT to draw or restyle. It does not load as a model.
    pub fn to_dot(&self) -> String {
        let is_downwards = self.nodes.len() > STATES_ACROSS;
        let direction = if is_downwards { "TB" } else { "LR" };
        let mut lines = vec![
            format!("digraph {GRAPH_NAME} {{"),
            format!("graph [rankdir={direction}, nodesep=0.35, pad=0.15, fontname=Helvetica, fontsize=10, fontcolor=gray40];"),
            "node [fontname=Helvetica, fontsize=12, shape=circle, style=filled, fillcolor=white, margin=0.03];".into(),
            "edge [fontname=Helvetica, fontsize=11, color=gray35, arrowsize=0.7];".into(),
            "start [shape=point, fillcolor=black];".into(),
            format!("start -> s{};", self.initial),
        ];
        lines.extend(
            (!self.legend.is_empty()).then(|| format!("label=\"\\n{}\";", self.legend.join("\\n"))),
        );
        lines.extend(self.nodes.iter().map(node_statement));
        lines.extend(
            self.arrows
                .iter()
                .map(|arrow| arrow_statement(arrow, is_downwards)),
        );
        lines.push("}\n".into());
        lines.join("\n")
    }
}

fn node_statement(node: &Node) -> String {
    let look = match node.shape {
        Shape::Plain => String::new(),
        Shape::Accepting => format!(", shape=doublecircle, fillcolor=\"{}\"", FILLS[0]),
        Shape::Output(output) => {
            let fill = FILLS[usize::from(output) % FILLS.len()];
            format!(", shape=box, margin=0.08, style=\"rounded,filled\", fillcolor=\"{fill}\"")
        }
    };
    let lines: String = node
        .lines
        .iter()
        .map(|line| format!("\\n{}", text(line)))
        .collect();
    format!("s{0} [label=\"s{0}{lines}\"{look}];", node.state)
}

fn arrow_statement(arrow: &Arrow, is_downwards: bool) -> String {
    // Spaces keep a label apart from its own arrow and from its neighbours.
    let label =
        Vec::from_iter(arrow.lines.iter().map(|line| format!("  {}  ", text(line)))).join("\\n");
    let looks = [
        (arrow.is_phrase, ", fontname=\"Helvetica-Oblique\""),
        (arrow.is_guess, ", style=dashed, fontcolor=gray40"),
        (arrow.is_rare, ", color=gray80, fontcolor=gray60"),
        (
            arrow.target.is_none(),
            ", color=firebrick, fontcolor=firebrick",
        ),
    ];
    let look: String = looks
        .iter()
        .filter(|look| look.0)
        .map(|look| look.1)
        .collect();
    let (source, list) = (
        arrow.source,
        format!("[label=\"{label}\", penwidth={:.1}{look}]", arrow.width),
    );
    match arrow.target {
        // Graphviz lets arrows cross a loop's label, and a second loop cross the first's. It keeps them off a node.
        Some(target)
            if target == source
                && (arrow.is_guess || is_downwards && arrow.lines.len() > LOOP_LINES) =>
        {
            let (name, width) = (
                format!("loop{source}_{}", u8::from(arrow.is_guess)),
                arrow.width,
            );
            format!(
                "{name} [label=\"{label}\", shape=box, style=rounded, color=gray70, fontsize=11, height=0.3{look}];\n\
                 s{source} -> {name} [arrowhead=none, penwidth={width:.1}{look}];\n\
                 s{source} -> {name} [dir=back, penwidth={width:.1}{look}];"
            )
        }
        Some(target) => format!("s{source} -> s{target} {list};"),
        // One for each state, or these arrows would cross the whole picture.
        None => format!(
            "r{source} [label=reject, shape=box, height=0.3, margin=0.08, color=firebrick, fillcolor=\"{}\"];\ns{source} -> r{source} {list};",
            FILLS[5]
        ),
    }
}

/// Graphviz reads `&` as the start of an entity.
fn text(line: &str) -> String {
    escaped(&line.replace('&', "&amp;"))
}
