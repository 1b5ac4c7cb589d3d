//! DOT's statements, read into nodes and edges. Nothing recurses, so nesting cannot overflow.

use std::collections::HashMap;
use std::rc::Rc;

use super::DotError;
use super::tokens::{Token, Tokens};

const MAX_NESTING: usize = 128;

#[derive(Default)]
pub(super) struct Graph {
    pub name: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    numbers: HashMap<String, usize>,
}

pub(super) struct Node {
    pub name: Rc<str>,
    pub attributes: Attributes,
}

pub(super) struct Edge {
    pub line: usize,
    pub source: usize,
    pub target: usize,
    pub label: Option<Rc<str>>,
    pub class: Option<Rc<str>>,
    pub is_invisible: bool,
}

/// The attributes that say something about an automaton.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub label: Option<Rc<str>>,
    pub class: Option<Rc<str>>,
    pub shape: Option<Rc<str>>,
    pub style: Option<Rc<str>>,
    pub dir: Option<Rc<str>>,
    pub peripheries: Option<Rc<str>>,
}

impl Attributes {
    /// Reads any `[key=value, ...]` lists that come next, over the values so far.
    fn read(&mut self, tokens: &mut Tokens<'_>) -> Result<(), DotError> {
        while tokens.skip(&Token::Mark('['))? {
            while !tokens.skip(&Token::Mark(']'))? {
                let key = tokens
                    .name()?
                    .ok_or_else(|| tokens.expected("an attribute or `]`"))?;
                let value = if tokens.skip(&Token::Mark('='))? {
                    tokens.name()?
                } else {
                    None
                };
                let value = Some(
                    value
                        .ok_or_else(|| tokens.expected("`=` and a value"))?
                        .into(),
                );
                match key.as_str() {
                    "label" => self.label = value,
                    "class" => self.class = value,
                    "shape" => self.shape = value,
                    "dir" => self.dir = value,
                    "style" => self.style = value,
                    "peripheries" => self.peripheries = value,
                    _ => {}
                }
                tokens.skip(&Token::Mark(','))?;
                tokens.skip(&Token::Mark(';'))?;
            }
        }
        Ok(())
    }
}

/// The defaults inside one pair of braces.
#[derive(Clone, Default)]
struct Scope {
    node: Attributes,
    edge: Attributes,
}

fn keyword(word: &str) -> Token {
    Token::Bare(word.to_owned())
}

impl Graph {
    pub fn parse(text: &str) -> Result<Self, DotError> {
        let (mut graph, tokens) = (Self::default(), &mut Tokens::new(text)?);
        tokens.skip(&keyword("strict"))?;
        if !tokens.skip(&keyword("digraph"))? {
            return Err(tokens.expected("`digraph`"));
        }
        graph.name = tokens.name()?.unwrap_or_default();
        if !tokens.skip(&Token::Mark('{'))? {
            return Err(tokens.expected("`{`"));
        }
        let mut scopes = vec![Scope::default()];
        while let Some(scope) = scopes.last_mut() {
            if tokens.skip(&Token::Mark('}'))? {
                scopes.pop();
            } else if tokens.skip(&Token::Mark('{'))? {
                let inner = scope.clone();
                scopes.push(inner);
                if scopes.len() > MAX_NESTING {
                    return Err(DotError::PastLimit {
                        what: "nested subgraphs",
                        limit: MAX_NESTING,
                    });
                }
            } else if !tokens.skip(&Token::Mark(';'))? {
                graph.statement(tokens, scope)?;
            }
        }
        match tokens.current {
            Token::End => Ok(graph),
            _ => Err(tokens.expected("the end of the file")),
        }
    }

    fn statement(&mut self, tokens: &mut Tokens<'_>, scope: &mut Scope) -> Result<(), DotError> {
        let line = tokens.line;
        if tokens.skip(&keyword("subgraph"))? {
            return tokens.name().map(drop);
        } else if tokens.skip(&keyword("node"))? {
            return scope.node.read(tokens);
        } else if tokens.skip(&keyword("edge"))? {
            return scope.edge.read(tokens);
        } else if tokens.skip(&keyword("graph"))? {
            return Attributes::default().read(tokens);
        }
        let name = tokens
            .name()?
            .ok_or_else(|| tokens.expected("a statement or `}`"))?;
        if tokens.skip(&Token::Mark('='))? {
            return tokens.name().map(drop);
        }
        let mut chain = vec![self.node(name, tokens, scope)?];
        while tokens.skip(&Token::Arrow)? {
            let name = tokens
                .name()?
                .ok_or_else(|| tokens.expected("one node after `->`"))?;
            chain.push(self.node(name, tokens, scope)?);
        }
        if let [node] = chain[..] {
            return self.nodes[node].attributes.read(tokens);
        }
        let mut attributes = scope.edge.clone();
        attributes.read(tokens)?;
        let ways: &[[usize; 2]] = match attributes.dir.as_deref() {
            Some("back") => &[[1, 0]],
            Some("both") => &[[0, 1], [1, 0]],
            _ => &[[0, 1]],
        };
        let ends = chain
            .windows(2)
            .flat_map(|pair| ways.iter().map(|way| way.map(|end| pair[end])));
        self.edges.extend(ends.map(|[source, target]| {
            Edge {
                line,
                source,
                target,
                label: attributes.label.clone(),
                class: attributes.class.clone(),
                is_invisible: attributes
                    .style
                    .as_ref()
                    .is_some_and(|style| style.starts_with("invis")),
            }
        }));
        Ok(())
    }

    /// The number of the node just named, which takes the defaults if it is new.
    fn node(
        &mut self,
        name: String,
        tokens: &mut Tokens<'_>,
        scope: &Scope,
    ) -> Result<usize, DotError> {
        // A port only says where on the node an edge is drawn.
        while tokens.skip(&Token::Mark(':'))? {
            tokens.name()?;
        }
        Ok(*self.numbers.entry(name).or_insert_with_key(|name| {
            self.nodes.push(Node {
                name: name.as_str().into(),
                attributes: scope.node.clone(),
            });
            self.nodes.len() - 1
        }))
    }
}
