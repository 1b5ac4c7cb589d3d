//! A picture as DOT, for Graphviz to lay out.

use super::{Arrow, FILLS, Node, Panel, Picture, Shape};
use crate::dot::{PICTURE_NAME, escaped};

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
            format!("digraph {PICTURE_NAME} {{"),
            format!("graph [rankdir={direction}, nodesep=0.35, pad=0.15, fontname=Helvetica, fontsize=10, fontcolor=gray40];"),
            "node [fontname=Helvetica, fontsize=12, shape=circle, style=filled, fillcolor=white, margin=0.03];".into(),
            "edge [fontname=Helvetica, fontsize=11, color=gray35, arrowsize=0.7];".into(),
        ];
        let title =
            |panel: &Panel| String::from_iter(panel.title.iter().map(|line| text(line) + "\\l"));
        let legend = self.legend.join("\\n");
        if self.initial.is_none() {
            let sentences = self.panels.iter().filter(|panel| panel.drawing.is_none());
            let sentences = String::from_iter(sentences.map(|panel| title(panel) + "\\l"));
            let legend = legend.replace("\\n", "\\l");
            lines.push("graph [labelloc=t, labeljust=l, fontsize=12, fontcolor=black];".into());
            lines.push(format!("label=\"{legend}\\l\\l{sentences}\";"));
        } else if !legend.is_empty() {
            lines.push(format!("label=\"\\n{legend}\";"));
        }
        lines.extend(self.statements("", is_downwards));
        // Graphviz stacks them from the bottom.
        for (at, panel) in self.panels.iter().enumerate().rev() {
            if let Some(drawing) = &panel.drawing {
                lines.push(format!(
                    "subgraph cluster_{at} {{\ngraph [color=gray60, label=\"{}\"];",
                    title(panel)
                ));
                lines.extend(drawing.statements(&format!("rule{}_", at + 1), false));
                lines.push("}".into());
            }
        }
        lines.push("}\n".into());
        lines.join("\n")
    }

    /// `id` comes before the name of each node.
    fn statements(&self, id: &str, is_downwards: bool) -> impl Iterator<Item = String> {
        let start = (self.initial).map(|initial| {
            format!("{id}start [shape=point, fillcolor=black];\n{id}start -> {id}s{initial};")
        });
        let nodes = self.nodes.iter().map(move |node| node_statement(node, id));
        let arrows =
            (self.arrows.iter()).map(move |arrow| arrow_statement(arrow, id, is_downwards));
        start.into_iter().chain(nodes).chain(arrows)
    }
}

fn node_statement(node: &Node, id: &str) -> String {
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
    format!("{id}s{0} [label=\"s{0}{lines}\"{look}];", node.state)
}

fn arrow_statement(arrow: &Arrow, id: &str, is_downwards: bool) -> String {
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
                format!("{id}loop{source}_{}", u8::from(arrow.is_guess)),
                arrow.width,
            );
            format!(
                "{name} [label=\"{label}\", shape=box, style=rounded, color=gray70, fontsize=11, height=0.3{look}];\n\
                 {id}s{source} -> {name} [arrowhead=none, penwidth={width:.1}{look}];\n\
                 {id}s{source} -> {name} [dir=back, penwidth={width:.1}{look}];"
            )
        }
        Some(target) => format!("{id}s{source} -> {id}s{target} {list};"),
        // One for each state, or these arrows would cross the whole picture.
        None => format!(
            "{id}r{source} [label=reject, shape=box, height=0.3, margin=0.08, color=firebrick, fillcolor=\"{}\"];\n{id}s{source} -> {id}r{source} {list};",
            FILLS[5]
        ),
    }
}

/// Graphviz reads `&` as the start of an entity.
fn text(line: &str) -> String {
    escaped(&line.replace('&', "&amp;"))
}
