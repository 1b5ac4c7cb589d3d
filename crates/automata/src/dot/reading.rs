use super::graph::{Edge, Graph, Node};
use super::{INPUT_ENTITIES, UNTAKEN};
use crate::{Alphabet, Automaton, AutomatonError, Dfa, Kind, Output};

/// A short file can name many states and symbols, and the table holds every pair.
const MAX_TRANSITIONS: usize = 50_000_000;

/// Why a text is not an automaton in DOT.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DotError {
    #[error("line {line}: not DOT that can be read: expected {expected}")]
    Syntax { line: usize, expected: &'static str },
    #[error("this is a Mealy machine, with `input/output` on its edges, where a DFA is needed")]
    Mealy,
    #[error("this is a Moore machine, with `name|output` in its states, where a DFA is needed")]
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
    #[error("line {line}: the label {label:?} is not `input/output`, as a Mealy machine's must be")]
    NoEdgeOutput { line: usize, label: String },
    #[error("state {state:?} has no label `name|output`, as other states have")]
    NoStateOutput { state: String },
    #[error("this is a probabilistic automaton, whose DOT lacks its threshold: load its JSON")]
    Probabilistic,
}

impl Dfa {
    /// Reads DOT with one symbol an edge, as [`Dfa::to_dot`], AALpy and LearnLib write it.
    ///
    /// Double circles accept, an edge from an invisible node marks the initial state, and missing
    /// edges lead to a rejecting sink. States are numbered in order of appearance.
    pub fn from_dot(text: &str) -> Result<Self, DotError> {
        let automaton = Automaton::from_dot(text)?;
        let is_mealy = automaton.kind == Kind::Mealy;
        let error = if is_mealy {
            DotError::Mealy
        } else {
            DotError::Moore
        };
        automaton.into_dfa().ok_or(error)
    }
}

impl Automaton {
    /// As [`Dfa::from_dot`], for any kind. A Mealy machine has `input/output` on its edges, and a
    /// Moore machine or a classifier `name|output` in its states. Their missing edges are untaken.
    pub fn from_dot(text: &str) -> Result<Self, DotError> {
        let graph = Graph::parse(text)?;
        let markers = start_markers(&graph);
        let (starts, edges): (Vec<_>, Vec<_>) =
            graph.edges.iter().partition(|edge| markers[edge.source]);
        let kind = kind_of(&graph, &edges)?;
        let [start] = starts[..] else {
            return Err(DotError::InitialStates(starts.len()));
        };

        let mut labels = Labels::new(kind);
        let (mut numbers, mut state_outputs) = (Vec::new(), Vec::new());
        for (node, is_marker) in graph.nodes.iter().zip(markers) {
            numbers.push(state_outputs.len());
            state_outputs.extend((!is_marker).then(|| labels.of_node(node)).transpose()?);
        }
        let steps = edges.iter().map(|edge| labels.of_edge(edge));
        let steps: Vec<_> = steps.collect::<Result<_, _>>()?;
        let (states, symbols) = (state_outputs.len(), labels.alphabet.len());
        if states * symbols > MAX_TRANSITIONS {
            return Err(DotError::PastLimit {
                what: "transitions (states times symbols)",
                limit: MAX_TRANSITIONS,
            });
        }

        let mut table = vec![None; states * symbols];
        let mut untaken = vec![true; table.len()];
        for (edge, (symbol, output)) in edges.iter().zip(steps) {
            let place = numbers[edge.source] * symbols + symbol;
            let entry = (numbers[edge.target] as u32, output);
            if *table[place].get_or_insert(entry) != entry {
                return Err(DotError::NotDeterministic {
                    line: edge.line,
                    state: graph.nodes[edge.source].name.to_string(),
                    symbol: labels.alphabet.names()[symbol].clone(),
                });
            }
            untaken[place] = edge.class.as_deref() == Some(UNTAKEN);
        }
        // Where only the end counts, a missing edge leads to a sink that rejects or has no class.
        let sink = if kind.is_stepwise() { 0 } else { states };
        if table.contains(&None) && kind == Kind::Dfa {
            check_not_joined(&edges)?;
        }
        if table.contains(&None) && !kind.is_stepwise() {
            state_outputs.push((kind == Kind::Dfa).then_some(false.into()));
            table.resize(table.len() + symbols, None);
            untaken.resize(table.len(), true);
        }
        let targets = table
            .iter()
            .map(|entry| entry.map_or(sink, |(target, _)| target as usize));
        let site_outputs = match kind {
            Kind::Mealy => table.iter().map(|&entry| entry?.1).collect(),
            _ => state_outputs,
        };
        let (
            Labels {
                alphabet, outputs, ..
            },
            initial,
        ) = (labels, numbers[start.target]);
        let automaton = Self::new(
            kind,
            alphabet,
            initial,
            targets.collect(),
            outputs,
            site_outputs,
        )?;
        Ok(match kind {
            Kind::Dfa => automaton,
            _ => automaton.with_untaken(untaken),
        })
    }
}

/// Numbers the symbols and outputs that labels name.
struct Labels {
    kind: Kind,
    alphabet: Alphabet,
    outputs: Alphabet,
}

impl Labels {
    fn new(kind: Kind) -> Self {
        let outputs = (kind == Kind::Dfa).then(Automaton::dfa_outputs);
        Self {
            kind,
            alphabet: Alphabet::default(),
            outputs: outputs.unwrap_or_default(),
        }
    }

    fn of_node(&mut self, node: &Node) -> Result<Option<Output>, DotError> {
        match self.kind {
            Kind::Dfa => return Ok(Some(accepts(node).into())),
            Kind::Mealy => return Ok(None),
            _ => {}
        }
        let label = node.attributes.label.as_deref().unwrap_or_default().trim();
        // Braces stack a record's fields.
        let bare = label
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'));
        let state = || node.name.to_string();
        let (_, output) = (bare.unwrap_or(label).split_once('|'))
            .ok_or_else(|| DotError::NoStateOutput { state: state() })?;
        self.output(output)
    }

    fn of_edge(&mut self, edge: &Edge) -> Result<(usize, Option<Output>), DotError> {
        let line = edge.line;
        let label = edge
            .label
            .as_deref()
            .ok_or(DotError::UnlabelledEdge { line })?;
        if self.kind != Kind::Mealy {
            return Ok((self.alphabet.intern(label)?.into(), None));
        }
        let (input, output) = label
            .split_once('/')
            .ok_or_else(|| DotError::NoEdgeOutput {
                line,
                label: label.to_owned(),
            })?;
        let entities = INPUT_ENTITIES.iter().rev();
        let input = entities.fold(input.trim().to_owned(), |text, (to, from)| {
            text.replace(from, to)
        });
        Ok((self.alphabet.intern(&input)?.into(), self.output(output)?))
    }

    fn output(&mut self, name: &str) -> Result<Option<Output>, DotError> {
        let name = Some(name.trim()).filter(|name| !name.is_empty());
        Ok(name.map(|name| self.outputs.intern(name)).transpose()?)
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

/// The graph's name settles it, where that is one that we write and the labels bear it out.
fn kind_of(graph: &Graph, edges: &[&Edge]) -> Result<Kind, DotError> {
    if graph.name == crate::picture::GRAPH_NAME {
        return Err(DotError::Picture);
    }
    let has =
        |label: &Option<std::rc::Rc<str>>, mark| label.as_ref().is_some_and(|l| l.contains(mark));
    let has_state_outputs = graph
        .nodes
        .iter()
        .any(|node| has(&node.attributes.label, '|'));
    let with_slash = edges.iter().filter(|edge| has(&edge.label, '/')).count();
    Ok(match Kind::named(&graph.name) {
        _ if graph.nodes.iter().any(accepts) => Kind::Dfa,
        Some(Kind::Dfa) => Kind::Dfa,
        Some(Kind::Pdfa) if has_state_outputs => return Err(DotError::Probabilistic),
        Some(kind @ (Kind::Classifier | Kind::Moore)) if has_state_outputs => kind,
        Some(Kind::Mealy) if with_slash > 0 => Kind::Mealy,
        _ if has_state_outputs => Kind::Moore,
        _ if with_slash > 0 && with_slash == edges.len() => Kind::Mealy,
        _ => Kind::Dfa,
    })
}

/// Where a DFA's edges are missing, `a,b` may be how the author wrote them.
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
