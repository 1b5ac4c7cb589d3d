use super::drawn::{CATCH_ALLS, Drawn};
use super::graph::{Edge, Graph, Node};
use super::guards::{Guards, MONA};
use super::{INPUT_ENTITIES, OPEN, PICTURE_NAME, UNTAKEN};
use crate::{Alphabet, Automaton, AutomatonError, Emission, FormulaError, Kind, Output, Table};

/// A short file can name many states and symbols, and the table holds every pair.
const MAX_TRANSITIONS: usize = 50_000_000;

/// The class of an edge whose label is one symbol, exactly as it stands.
const SYMBOL: &str = "symbol";

/// Why a text is not an automaton in DOT.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DotError {
    #[error("line {line}: not DOT that can be read: expected {expected}")]
    Syntax { line: usize, expected: &'static str },
    #[error(
        "this is a picture, with edges joined and hidden: load the model that it was drawn from"
    )]
    Picture,
    #[error("{0} initial states are marked: mark one with an edge such as `__start0 -> s0`")]
    InitialStates(usize),
    #[error("line {line}: this edge has no label, so it reads no symbol")]
    UnlabelledEdge { line: usize },
    #[error(
        "line {line}: the label {label:?} could be one symbol or several: give each symbol its own edge or, if it is one, give the edge class={SYMBOL}"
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
    #[error(
        "line {line}: the label {label:?} marks an epsilon edge, which a deterministic automaton cannot have: remove it or, if it is a symbol, give the edge class={SYMBOL}"
    )]
    EpsilonEdge { line: usize, label: String },
    #[error(
        "no state is accepting, so this accepts nothing: mark accepting states with shape=doublecircle"
    )]
    NoAcceptingState,
    #[error(
        "this is FlexFringe's DOT, which has counts in place of accepting states, and is not read: learn from its traces instead"
    )]
    FlexFringe,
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
    #[error(
        "this is MONA's own DOT, whose labels are bits that name no propositions: load the formula, or LTLf2DFA's DOT of it"
    )]
    Mona,
    #[error("in the guard of an edge, {0}")]
    Guard(FormulaError),
}

impl Automaton {
    /// Reads DOT as [`Automaton::to_dot`], AALpy and LearnLib write it, or as it is drawn by hand. An edge
    /// from an invisible node marks the initial state, and states are numbered in order of appearance.
    ///
    /// In a DFA, double circles accept and missing edges lead to a rejecting sink. A Mealy machine has
    /// `input/output` on its edges, and a Moore machine or a classifier `name|output` in its states.
    /// Their missing edges are untaken. Labels such as `a & ~b` are guards, which give it an [open](Alphabet::is_open) alphabet.
    pub fn from_dot(text: &str) -> Result<Self, DotError> {
        let graph = Graph::parse(text)?;
        if graph.nodes.iter().any(|node| {
            node.attributes
                .label
                .as_ref()
                .is_some_and(|label| label.contains("fin:") && label.contains("path:"))
        }) {
            return Err(DotError::FlexFringe);
        }
        // What we wrote ourselves means what it says, whatever its symbols look like.
        let is_ours = |own: &Self| sorted_lines(text) == sorted_lines(&own.to_dot());
        let open = text
            .lines()
            .find_map(|line| serde_json::from_str(line.strip_prefix(OPEN)?).ok());
        let read = |is_literal, most_at_once| {
            let mut own = Self::of_graph(&graph, is_literal, most_at_once)?;
            own.alphabet.open = own.alphabet.open.or(open.clone());
            Ok(own)
        };
        let literal = Kind::named(&graph.name).and_then(|_| read(true, 0).ok());
        literal.filter(is_ours).map_or_else(
            // Guards that overlap were drawn for one proposition at a time.
            || match read(false, usize::MAX) {
                Err(DotError::NotDeterministic { .. }) => read(false, 1),
                read => read,
            },
            Ok,
        )
    }

    fn of_graph(graph: &Graph, is_literal: bool, most_at_once: usize) -> Result<Self, DotError> {
        let markers = start_markers(graph);
        let (starts, mut edges): (Vec<_>, Vec<_>) =
            graph.edges.iter().partition(|edge| markers[edge.source]);
        edges.retain(|edge| !edge.is_invisible);
        let kind = kind_of(graph, &edges)?;
        let [start] = starts[..] else {
            return Err(DotError::InitialStates(starts.len()));
        };

        let inputs = edges.iter().map(|edge| {
            let label = edge
                .label
                .as_deref()
                .filter(|_| edge.class.as_deref() != Some(SYMBOL))?;
            let input = label.split_once('/').filter(|_| kind == Kind::Mealy);
            Some(input.map_or(label, |own| own.0).trim())
        });
        let inputs = inputs.collect::<Option<Vec<_>>>().filter(|_| !is_literal);
        let sources = Vec::from_iter(edges.iter().map(|edge| edge.source));
        let guards = inputs.map(|inputs| Guards::of(&graph.name, &inputs, &sources, most_at_once));
        let mut labels = Labels::new(kind, guards.transpose()?.flatten());
        let (mut numbers, mut state_outputs, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for (node, is_marker) in graph.nodes.iter().zip(markers) {
            numbers.push(state_outputs.len());
            names.extend((!is_marker && !is_literal).then(|| shown_name(node)));
            state_outputs.extend((!is_marker).then(|| labels.of_node(node)).transpose()?);
        }
        let mut steps = Vec::new();
        for &edge in &edges {
            let (symbols, output) =
                labels.of_edge(edge, is_literal || edge.class.as_deref() == Some(SYMBOL))?;
            steps.extend(symbols.into_iter().map(|symbol| (edge, symbol, output)));
        }
        let (states, symbols) = (state_outputs.len(), labels.alphabet.len());
        if states * symbols > MAX_TRANSITIONS {
            return Err(DotError::PastLimit {
                what: "transitions (states times symbols)",
                limit: MAX_TRANSITIONS,
            });
        }

        let mut table = vec![None; states * symbols];
        let mut untaken = vec![true; table.len()];
        for (edge, symbol, output) in steps {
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
        for edge in edges
            .iter()
            .filter(|edge| edge.source == edge.target && !is_literal)
        {
            let (line, label) = (edge.line, edge.label.as_deref().unwrap_or_default());
            if CATCH_ALLS.contains(&label.trim())
                && edge.class.as_deref() != Some(SYMBOL)
                && table[numbers[edge.source] * symbols..][..symbols].contains(&None)
            {
                let label = label.to_owned();
                return Err(DotError::JoinedEdge { line, label });
            }
        }
        if kind == Kind::Dfa
            && !is_literal
            && graph.name != MONA
            && !graph.nodes.iter().any(accepts)
        {
            return Err(DotError::NoAcceptingState);
        }
        // Where only the end counts, a missing edge leads to a sink that rejects or has no class.
        let sink = if kind.is_stepwise() { 0 } else { states };
        if table.contains(&None) && !kind.is_stepwise() {
            state_outputs.push(None);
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
        let emission = Emission::of_kind(kind, symbols, &labels.outputs, site_outputs);
        let table = Table {
            initial: numbers[start.target] as u32,
            ..Table::new(symbols, targets)
        };
        let mut automaton = Self::new(labels.alphabet, table, emission)?;
        automaton.support.names = names;
        Ok(match kind {
            Kind::Dfa => automaton,
            _ => automaton.with_untaken(untaken),
        })
    }
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    lines
}

/// Numbers the symbols and outputs that labels name.
struct Labels<'g> {
    kind: Kind,
    guards: Option<Guards<'g>>,
    alphabet: Alphabet,
    outputs: Alphabet,
}

impl<'g> Labels<'g> {
    fn new(kind: Kind, guards: Option<Guards<'g>>) -> Self {
        Self {
            kind,
            alphabet: (guards.as_ref()).map_or_else(Alphabet::default, |own| own.alphabet.clone()),
            guards,
            outputs: Alphabet::default(),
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

    fn of_edge(
        &mut self,
        edge: &Edge,
        is_literal: bool,
    ) -> Result<(Vec<usize>, Option<Output>), DotError> {
        let (line, whole) = (edge.line, edge.label.as_deref());
        let whole = whole.ok_or(DotError::UnlabelledEdge { line })?;
        let label = || whole.to_owned();
        let (input, output) = match whole.split_once('/') {
            _ if self.kind != Kind::Mealy => (whole, ""),
            Some((input, output)) => (input.trim(), output),
            None => {
                return Err(DotError::NoEdgeOutput {
                    line,
                    label: label(),
                });
            }
        };
        if let Some(guards) = &self.guards {
            return Ok((guards.symbols[input.trim()].clone(), self.output(output)?));
        }
        let has_more_steps = output
            .split(['\n', ','])
            .skip(1)
            .any(|rest| rest.contains('/'));
        let names = match Drawn::of(input) {
            _ if is_literal => vec![input],
            Drawn::Epsilon => {
                return Err(DotError::EpsilonEdge {
                    line,
                    label: label(),
                });
            }
            Drawn::Symbols(names) if !has_more_steps => names,
            _ => {
                return Err(DotError::JoinedEdge {
                    line,
                    label: label(),
                });
            }
        };
        let entities = INPUT_ENTITIES
            .iter()
            .rev()
            .filter(|_| self.kind == Kind::Mealy);
        let names = Vec::from_iter(names.into_iter().map(|name| {
            entities
                .clone()
                .fold(name.to_owned(), |text, (to, from)| text.replace(from, to))
        }));
        let symbols = names
            .iter()
            .map(|name| self.alphabet.intern(name).map(usize::from));
        Ok((symbols.collect::<Result<_, _>>()?, self.output(output)?))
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

/// Its label, without an output, or else its name.
fn shown_name(node: &Node) -> String {
    let label = node.attributes.label.as_deref().unwrap_or_default();
    let label = label
        .split('|')
        .next()
        .unwrap_or_default()
        .trim_matches(['{', ' ']);
    let is_text = !label.is_empty() && !label.contains(['\\', '<']);
    if is_text {
        label.replace('\n', " ")
    } else {
        node.name.to_string()
    }
}

fn accepts(node: &Node) -> bool {
    node.attributes.shape.as_deref() == Some("doublecircle")
        || node.attributes.peripheries.as_deref() == Some("2")
}

/// The graph's name settles it, where that is one that we write and the labels bear it out.
fn kind_of(graph: &Graph, edges: &[&Edge]) -> Result<Kind, DotError> {
    if graph.name == PICTURE_NAME {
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
