//! An automaton as people read it: parallel transitions are joined, and what explains nothing is left out.

mod dot;
mod labels;
mod mermaid;
mod rules;
mod table;
mod thinning;

use crate::Output;

/// The fills of states with outputs, light enough to write on and taken in turn.
const FILLS: [&str; 8] = [
    "#dcefdc", "#dbe7f6", "#fbe3cf", "#eadff3", "#f9f3c9", "#f8dcdf", "#d5eeee", "#e6e6e6",
];

/// The states and arrows to draw, in no tool's syntax.
#[derive(Debug, Clone)]
pub struct Picture {
    /// Rules have none, and only panels.
    initial: Option<usize>,
    nodes: Vec<Node>,
    arrows: Vec<Arrow>,
    legend: Vec<String>,
    thinning: Option<String>,
    panels: Vec<Panel>,
}

/// One rule.
#[derive(Debug, Clone)]
struct Panel {
    title: Vec<String>,
    drawing: Option<Picture>,
}

#[derive(Debug, Clone)]
struct Node {
    state: usize,
    shape: Shape,
    /// Those under its name.
    lines: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
enum Shape {
    Plain,
    Accepting,
    /// With the number of its fill.
    Output(Output),
}

#[derive(Debug, Clone)]
struct Arrow {
    source: usize,
    /// `None` rejects for good.
    target: Option<usize>,
    lines: Vec<String>,
    /// Whether the label has words of ours, which must not be taken for a symbol.
    is_phrase: bool,
    is_guess: bool,
    is_rare: bool,
    uses: Option<u64>,
    width: f64,
}

impl Picture {
    /// How many arrows it has.
    pub fn arrow_count(&self) -> usize {
        let drawings = self.panels.iter().flat_map(|panel| &panel.drawing);
        self.arrows.len() + drawings.map(|own| own.arrow_count() + 1).sum::<usize>()
    }

    /// A sentence on what was left out for being rare, if anything was.
    pub fn thinning(&self) -> Option<&str> {
        self.thinning.as_deref()
    }

    /// What its marks mean, in sentences.
    pub fn legend(&self) -> &[String] {
        &self.legend
    }

    /// The same with no legend, for a page that has its own place for that.
    pub fn without_legend(self) -> Self {
        let legend = Vec::new();
        Self { legend, ..self }
    }

    /// The picture as a table: each state in words, with the label, the target and the uses of its arrows, busiest first.
    pub fn rows(&self) -> impl Iterator<Item = (String, Vec<(String, String, u64)>)> {
        let is_count = |line: &String| {
            let inner = line.strip_prefix('(').and_then(|own| own.strip_suffix(')'));
            inner.is_some_and(|inner| inner.parse::<u64>().is_ok())
        };
        let joined = move |lines: &[String], has_count: bool| {
            let has_count = has_count && lines.last().is_some_and(is_count);
            lines[..lines.len() - usize::from(has_count)].join("\n")
        };
        self.nodes.iter().map(move |node| {
            let notes = [
                (self.initial == Some(node.state)).then(|| "start".to_owned()),
                matches!(node.shape, Shape::Accepting).then(|| "accepts".to_owned()),
                Some(joined(&node.lines, true)).filter(|text| !text.is_empty()),
            ];
            let notes = String::from_iter(notes.iter().flatten().map(|note| format!("\n{note}")));
            let own = self.arrows.iter().filter(|own| own.source == node.state);
            let mut arrows = Vec::from_iter(own.map(|arrow| {
                let uses = arrow.uses.unwrap_or(0);
                let target = (arrow.target).map_or("reject".into(), |state| format!("s{state}"));
                (joined(&arrow.lines, uses > 0), target, uses)
            }));
            arrows.sort_by_key(|arrow| std::cmp::Reverse(arrow.2));
            (format!("s{}{notes}", node.state), arrows)
        })
    }
}
