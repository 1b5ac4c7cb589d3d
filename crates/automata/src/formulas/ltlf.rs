//! LTLf as LTLf2DFA's grammar has it, and the guards of DOT, which are its propositional part.

use std::collections::HashMap;
use std::ops::Range;

use super::FormulaError;
use crate::alphabet::members;
use crate::{Alphabet, Symbol};

const MAX_NESTING: usize = 256;
/// The spellings of each binary operator, from the loosest to the tightest.
const BINARY: [&[&str]; 6] = [
    &["<->", "<=>"],
    &["->", "=>"],
    &["||", "|"],
    &["&&", "&"],
    &["U"],
    &["R"],
];

/// A node's place in [`Formulas::nodes`], which is after those of its operands.
pub(crate) type Id = usize;

/// The other operators are written with these. All but the first three are false of the empty trace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    True,
    Not(Id),
    And(Id, Id),
    Is(Symbol),
    Next(Id),
    Until(Id, Id),
}

/// Formulas that share their equal parts.
#[derive(Default)]
pub(crate) struct Formulas {
    pub(super) nodes: Vec<Node>,
    ids: HashMap<Node, Id>,
    pub propositions: Alphabet,
}

impl Formulas {
    /// Each conjunct, with its text. A formula that begins a line after a whole one is a conjunct too.
    pub(super) fn conjuncts(&mut self, text: &str) -> Result<Vec<(String, Id)>, FormulaError> {
        let (mut parser, mut parts) = (Parser::new(self, text, false), Vec::new());
        loop {
            parts.extend(parser.binary(0)?.conjuncts);
            if parser.rest().is_empty() {
                break;
            } else if !text[parser.end..parser.at].contains('\n') {
                return Err(parser.expected("an operator"));
            }
        }
        let comments = parser.comments;
        let spelled = |part: Part| {
            let (mut pieces, mut from) = (Vec::new(), part.span.start);
            let later = &comments[comments.partition_point(|own| own.start < from)..];
            for comment in later.iter().take_while(|own| own.start < part.span.end) {
                pieces.push(&text[from..comment.start]);
                from = comment.end;
            }
            pieces.push(&text[from..part.span.end]);
            let lines = pieces.iter().flat_map(|piece| piece.lines()).map(str::trim);
            let line = Vec::from_iter(lines.filter(|line| !line.is_empty())).join(" ");
            match part.is_always {
                true => (format!("G({line})"), self.always(part.id)),
                false => (line, part.id),
            }
        };
        Ok(parts.into_iter().map(spelled).collect())
    }

    /// One whole formula. In a guard, every word but `true` and `false` is a proposition.
    pub fn parse(&mut self, text: &str, is_guard: bool) -> Result<Id, FormulaError> {
        let mut parser = Parser::new(self, text, is_guard);
        let id = parser.binary(0)?.id;
        match parser.rest() {
            "" => Ok(id),
            _ => Err(parser.expected("an operator")),
        }
    }

    /// The propositions that hold at each symbol.
    pub fn steps(&self, alphabet: &Alphabet) -> Vec<Vec<Symbol>> {
        let own = |name| self.propositions.listed(name);
        let step = |symbol| match own(alphabet.name(symbol)) {
            Some(proposition) => vec![proposition],
            None => members(alphabet.name(symbol)).filter_map(own).collect(),
        };
        alphabet.symbols().map(step).collect()
    }

    /// Whether each node holds of the empty trace or, for guards, of this step.
    pub fn values(&self, step: &[Symbol]) -> Vec<bool> {
        let mut values = Vec::<bool>::with_capacity(self.nodes.len());
        for &node in &self.nodes {
            values.push(match node {
                Node::True => true,
                Node::Not(inner) => !values[inner],
                Node::And(left, right) => values[left] && values[right],
                Node::Is(proposition) => step.contains(&proposition),
                Node::Next(_) | Node::Until(..) => false,
            });
        }
        values
    }

    fn add(&mut self, node: Node) -> Id {
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    fn not(&mut self, inner: Id) -> Id {
        match self.nodes[inner] {
            Node::Not(twice) => twice,
            _ => self.add(Node::Not(inner)),
        }
    }

    fn dual(&mut self, node: fn(Id, Id) -> Node, left: Id, right: Id) -> Id {
        let node = node(self.not(left), self.not(right));
        let id = self.add(node);
        self.not(id)
    }

    fn implies(&mut self, left: Id, right: Id) -> Id {
        let left = self.not(left);
        self.dual(Node::And, left, right)
    }

    fn constant(&mut self, value: bool) -> Id {
        let id = self.add(Node::True);
        if value { id } else { self.not(id) }
    }

    fn always(&mut self, inner: Id) -> Id {
        let never = self.constant(false);
        self.dual(Node::Until, never, inner)
    }

    fn weak_next(&mut self, inner: Id) -> Id {
        self.dual(|inner, _| Node::Next(inner), inner, inner)
    }

    /// As in LTLf2DFA, `->` groups to the left, `U` and `R` to the right, and `<->` says that all are equal.
    fn chain(&mut self, operator: &str, mut operands: Vec<Id>) -> Id {
        if operator == "<->" {
            let after = operands.iter().cycle().skip(1);
            let each = operands.iter().zip(after);
            let each = each.map(|(&own, &next)| self.implies(own, next)).collect();
            return self.chain("&&", each);
        } else if matches!(operator, "U" | "R") {
            operands.reverse();
        }
        let join = |chain, next| match operator {
            "->" => self.implies(chain, next),
            "||" => self.dual(Node::And, chain, next),
            "&&" => self.add(Node::And(chain, next)),
            "U" => self.add(Node::Until(next, chain)),
            _ => self.dual(Node::Until, next, chain),
        };
        operands.into_iter().reduce(join).expect("there are some")
    }
}

/// A proposition as a formula spells it.
pub(super) fn spelled(name: &str) -> String {
    let is_bare = name.starts_with(|first: char| first.is_ascii_lowercase())
        && (name.chars()).all(|own| matches!(own, 'a'..='z' | '0'..='9' | '_'))
        && !["true", "false", "last"].contains(&name);
    match is_bare {
        true => name.to_owned(),
        false => serde_json::Value::from(name).to_string(),
    }
}

struct Parsed {
    id: Id,
    conjuncts: Vec<Part>,
}

struct Part {
    id: Id,
    span: Range<usize>,
    /// Whether it is one of several under a `G`.
    is_always: bool,
}

struct Parser<'p> {
    formulas: &'p mut Formulas,
    text: &'p str,
    is_guard: bool,
    /// Where the next token starts, and where the last one ended.
    at: usize,
    end: usize,
    comments: Vec<Range<usize>>,
    depth: usize,
}

impl<'p> Parser<'p> {
    fn new(formulas: &'p mut Formulas, text: &'p str, is_guard: bool) -> Self {
        let mut parser = Self {
            formulas,
            text,
            is_guard,
            at: 0,
            end: 0,
            comments: Vec::new(),
            depth: 0,
        };
        parser.take(0);
        parser
    }

    fn binary(&mut self, level: usize) -> Result<Parsed, FormulaError> {
        let Some(spellings) = BINARY.get(level) else {
            return self.unary();
        };
        let (start, mut operands) = (self.at, vec![self.binary(level + 1)?]);
        while spellings.iter().any(|spelling| self.skip(spelling)) {
            operands.push(self.binary(level + 1)?);
        }
        if operands.len() == 1 {
            return Ok(operands.remove(0));
        }
        let ids = operands.iter().map(|operand| operand.id).collect();
        let id = self.formulas.chain(spellings[0], ids);
        if spellings[0] != "&&" {
            return Ok(self.whole(id, start));
        }
        let conjuncts = operands.into_iter().flat_map(|own| own.conjuncts).collect();
        Ok(Parsed { id, conjuncts })
    }

    fn unary(&mut self) -> Result<Parsed, FormulaError> {
        self.depth += 1;
        FormulaError::check("levels of nesting", self.depth, MAX_NESTING)?;
        let (start, mut operators) = (self.at, ["!", "~", "¬", "G", "F", "X", "WX"].into_iter());
        let parsed = if let Some(operator) = operators.find(|own| self.skip(own)) {
            let (mut inner, formulas) = (self.unary()?, &mut *self.formulas);
            let always = formulas.constant(true);
            let id = match operator {
                "G" => formulas.always(inner.id),
                "F" => formulas.add(Node::Until(always, inner.id)),
                "X" => formulas.add(Node::Next(inner.id)),
                "WX" => formulas.weak_next(inner.id),
                _ => formulas.not(inner.id),
            };
            if operator == "G" && inner.conjuncts.len() > 1 {
                (inner.conjuncts.iter_mut()).for_each(|part| part.is_always = true);
                Parsed { id, ..inner }
            } else {
                self.whole(id, start)
            }
        } else if self.skip("(") {
            let inner = self.binary(0)?;
            if !self.skip(")") {
                return Err(self.expected("an operator or `)`"));
            }
            inner
        } else {
            let id = self.atom()?;
            self.whole(id, start)
        };
        self.depth -= 1;
        Ok(parsed)
    }

    fn atom(&mut self) -> Result<Id, FormulaError> {
        let (word, mut quoted) = (
            self.word(),
            serde_json::Deserializer::from_str(self.rest()).into_iter::<String>(),
        );
        let (name, bytes) = match &*word.to_lowercase() {
            constant @ ("true" | "false") => {
                self.take(word.len());
                return Ok(self.formulas.constant(constant == "true"));
            }
            "last" if !self.is_guard => {
                self.take(word.len());
                let never = self.formulas.constant(false);
                return Ok(self.formulas.weak_next(never));
            }
            "" if self.rest().starts_with('"') => match quoted.next() {
                Some(Ok(name)) => (name, quoted.byte_offset()),
                _ => return Err(self.expected("a name with a closing quote, as JSON writes it")),
            },
            _ if word.is_empty() || !self.is_guard && matches!(word, "U" | "R") => {
                return Err(self.expected("a formula"));
            }
            lower if lower != word && !self.is_guard => {
                let problem = format!(
                    "capitals are for operators: put a space after an operator, and a name in quotes, as in \"{word}\""
                );
                return Err(FormulaError::at(self.text, self.at, problem));
            }
            _ => (word.to_owned(), word.len()),
        };
        self.take(bytes);
        let proposition = self.formulas.propositions.intern(&name)?;
        Ok(self.formulas.add(Node::Is(proposition)))
    }

    fn whole(&self, id: Id, start: usize) -> Parsed {
        let (span, is_always) = (start..self.end, false);
        let conjuncts = vec![Part {
            id,
            span,
            is_always,
        }];
        Parsed { id, conjuncts }
    }

    fn rest(&self) -> &'p str {
        &self.text[self.at..]
    }

    fn word(&self) -> &'p str {
        let mut words = (self.rest()).split(|own: char| !own.is_alphanumeric() && own != '_');
        words.next().unwrap_or_default()
    }

    /// Moves past this operator or bracket, if it comes next. Letters may run together, as in `GF a`.
    fn skip(&mut self, token: &str) -> bool {
        let are_operators = |letters: &str| letters.chars().all(|own| "GFXW".contains(own));
        let is_next = self.rest().starts_with(token)
            && (!token.starts_with(char::is_alphabetic)
                || !self.is_guard && are_operators(&self.word()[token.len()..]));
        if is_next {
            self.take(token.len());
        }
        is_next
    }

    fn take(&mut self, bytes: usize) {
        self.end = self.at + bytes;
        self.at = self.text.len() - self.text[self.end..].trim_start().len();
        while self.rest().starts_with('#') && !self.is_guard {
            let end = self.at + self.rest().find('\n').unwrap_or(self.rest().len());
            self.comments.push(self.at..end);
            self.at = self.text.len() - self.text[end..].trim_start().len();
        }
    }

    fn expected(&self, what: &str) -> FormulaError {
        match self.rest() {
            "" => FormulaError::at(self.text, self.end, format!("it ends before {what}")),
            _ => FormulaError::at(self.text, self.at, format!("expected {what}")),
        }
    }
}
