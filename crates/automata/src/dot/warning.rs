//! DOT that is an automaton as it stands, but probably not the one that its author meant.

use crate::{Automaton, Kind};

/// How drawings spell a move that reads no symbol, in lower case.
const EPSILON: [&str; 14] = [
    "tau",
    "τ",
    "",
    "ε",
    "ϵ",
    "ɛ",
    "λ",
    "eps",
    "epsilon",
    "<eps>",
    "\\epsilon",
    "\\varepsilon",
    "&epsilon;",
    "&#949;",
];

/// Why an automaton from DOT may accept another language than its author meant.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DotWarning {
    #[error(
        "the label {0:?} was read as one symbol: if it stands for several, give each its own edge"
    )]
    JoinedEdge(String),
    #[error(
        "the label {0:?} was read as a symbol: a DFA has no epsilon edges, so make the automaton deterministic if it is one"
    )]
    EpsilonEdge(String),
    #[error(
        "no state is accepting, so this accepts nothing: mark accepting states with shape=doublecircle"
    )]
    NoAcceptingState,
}

impl Automaton {
    /// What to tell someone who loaded this automaton from `text` with [`Automaton::from_dot`].
    /// What [`Automaton::to_dot`] wrote means what it says.
    pub fn dot_warnings(&self, text: &str) -> Vec<DotWarning> {
        let find = |fits: fn(&str) -> bool| {
            self.alphabet()
                .names()
                .iter()
                .find(|name| fits(name))
                .cloned()
        };
        let accepts_nothing =
            self.kind == Kind::Dfa && !self.states().any(|state| self.is_accepting(state));
        let warnings = [
            find(is_joined).map(DotWarning::JoinedEdge),
            find(is_epsilon).map(DotWarning::EpsilonEdge),
            accepts_nothing.then_some(DotWarning::NoAcceptingState),
        ];
        let mut warnings: Vec<_> = warnings.into_iter().flatten().collect();
        if !warnings.is_empty() && text.lines().eq(self.to_dot().lines()) {
            warnings.clear();
        }
        warnings
    }
}

fn is_epsilon(label: &str) -> bool {
    EPSILON.contains(&label.trim().to_lowercase().as_str())
}

/// `a,b`, `open|close`, `0 1` and `[a-z]`, but not `ACK(V,V,0)` or `log in`.
fn is_joined(label: &str) -> bool {
    let label = label.trim();
    let before_arguments = match label.split_once('(') {
        Some((name, arguments))
            if !name.is_empty() && label.ends_with(')') && !arguments.contains('(') =>
        {
            name
        }
        _ => label,
    };
    let parts = |marks: &'static [char]| {
        let parts = before_arguments
            .trim_matches(['[', ']', '{', '}'])
            .split(marks);
        parts.filter(|part| !part.trim().is_empty())
    };
    let mut characters = parts(&[' ', '/', '+', '-']);
    parts(&[',', ';', '|', '\n']).count() > 1
        || characters.clone().count() > 1 && characters.all(|part| part.chars().count() == 1)
}
