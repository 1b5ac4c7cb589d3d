use super::graph::{Edge, Graph, Node};
use super::{GRAPH_NAME, picture};
use crate::{Alphabet, AutomatonError, Dfa};

/// A short file can name many states and symbols, and the table holds every pair.
const MAX_TRANSITIONS: usize = 50_000_000;

/// Why a text is not a DFA in DOT.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DotError {
    #[error("line {line}: not DOT that can be read: expected {expected}")]
    Syntax { line: usize, expected: &'static str },
    #[error("this is a Mealy machine, with `input/output` on its edges; only DFAs can be loaded")]
    Mealy,
    #[error("this is a Moore machine, with `name|output` in its states; only DFAs can be loaded")]
    Moore,
    #[error(
        "this is a picture, with edges joined and hidden: load the model that it was drawn from"
    )]
    Picture,
    #[error("{0} initial states are marked: mark one with an edge such as `__start0 -> s0`")]
    InitialStates(usize),
    #[error("line {line}: this edge has no label, so it reads no symbol")]
    UnlabelledEdge { line: usize },
    #[error(
        "line {line}: the label {label:?} could be one symbol or several: give each symbol its own edge"
    )]
    JoinedEdge { line: usize, label: String },
    #[error(
        "line {line}: state {state:?} has a second edge on {symbol:?}, so this is not deterministic"
    )]
    NotDeterministic {
        line: usize,
        state: String,
        symbol: String,
    },
    #[error("past the limit of {limit} {what}")]
    PastLimit { what: &'static str, limit: usize },
    #[error(transparent)]
    Invalid(#[from] AutomatonError),
}

impl Dfa {
    /// Reads DOT with one symbol an edge, as [`Dfa::to_dot`], AALpy and LearnLib write it.
    ///
    /// Double circles accept, an edge from an invisible node marks the initial state, and missing
    /// edges lead to a rejecting sink. States are numbered in order of appearance.
    pub fn from_dot(text: &str) -> Result<Self, DotError> {
        let graph = Graph::parse(text)?;
        let markers = start_markers(&graph);
        let (starts, edges): (Vec<_>, Vec<_>) =
            graph.edges.iter().partition(|edge| markers[edge.source]);
        check_kind(&graph, &edges)?;
        let [start] = starts[..] else {
            return Err(DotError::InitialStates(starts.len()));
        };

        let (mut numbers, mut accepting) = (Vec::new(), Vec::new());
        for (node, is_marker) in graph.nodes.iter().zip(markers) {
            numbers.push(accepting.len());
            accepting.extend((!is_marker).then(|| accepts(node)));
        }
        let (mut alphabet, mut symbols) = (Alphabet::default(), Vec::new());
        for &Edge { line, label, .. } in &edges {
            let name = label
                .as_deref()
                .ok_or(DotError::UnlabelledEdge { line: *line })?;
            symbols.push(usize::from(alphabet.intern(name)?));
        }
        let sink = accepting.len();
        if sink * alphabet.len() > MAX_TRANSITIONS {
            return Err(DotError::PastLimit {
                what: "transitions (states times symbols)",
                limit: MAX_TRANSITIONS,
            });
        }

        let mut transitions = vec![sink; sink * alphabet.len()];
        for (edge, symbol) in edges.iter().zip(symbols) {
            let entry = &mut transitions[numbers[edge.source] * alphabet.len() + symbol];
            if ![sink, numbers[edge.target]].contains(entry) {
                return Err(DotError::NotDeterministic {
                    line: edge.line,
                    state: graph.nodes[edge.source].name.to_string(),
                    symbol: alphabet.names()[symbol].clone(),
                });
            }
            *entry = numbers[edge.target];
        }
        if transitions.contains(&sink) {
            check_not_joined(&edges)?;
            accepting.push(false);
            transitions.resize(accepting.len() * alphabet.len(), sink);
        }
        Ok(Self::new(
            alphabet,
            numbers[start.target],
            accepting,
            transitions,
        )?)
    }
}

/// Whether each node is there only to point at the initial state.
fn start_markers(graph: &Graph) -> Vec<bool> {
    let is_invisible = |node: &Node| {
        let (shape, style) = (
            node.attributes.shape.as_deref(),
            node.attributes.style.as_deref(),
        );
        node.name.starts_with("__start")
            || matches!(shape, Some("none" | "point" | "plain" | "plaintext"))
            || style.is_some_and(|style| style.starts_with("invis"))
    };
    let mut markers: Vec<_> = graph.nodes.iter().map(is_invisible).collect();
    for edge in &graph.edges {
        markers[edge.target] = false;
    }
    markers
}

fn accepts(node: &Node) -> bool {
    node.attributes.shape.as_deref() == Some("doublecircle")
        || node.attributes.peripheries.as_deref() == Some("2")
}

fn check_kind(graph: &Graph, edges: &[&Edge]) -> Result<(), DotError> {
    if graph.name == picture::GRAPH_NAME {
        return Err(DotError::Picture);
    }
    if graph.name == GRAPH_NAME || graph.nodes.iter().any(accepts) {
        return Ok(());
    }
    let has =
        |label: &Option<std::rc::Rc<str>>, mark| label.as_ref().is_some_and(|l| l.contains(mark));
    if !edges.is_empty() && edges.iter().all(|edge| has(&edge.label, '/')) {
        return Err(DotError::Mealy);
    }
    if graph
        .nodes
        .iter()
        .any(|node| has(&node.attributes.label, '|'))
    {
        return Err(DotError::Moore);
    }
    Ok(())
}

/// Where edges are missing, `a,b` may be how the author wrote them.
fn check_not_joined(edges: &[&Edge]) -> Result<(), DotError> {
    for edge in edges {
        let label = edge.label.as_deref().unwrap_or_default();
        if label.trim_matches([',', '\n']).contains([',', '\n']) {
            let (line, label) = (edge.line, label.to_owned());
            return Err(DotError::JoinedEdge { line, label });
        }
    }
    Ok(())
}
