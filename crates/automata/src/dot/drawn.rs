//! The labels of a drawing.

/// How drawings spell a move that reads no symbol, in lower case.
const EPSILON: [&str; 17] = [
    "tau",
    "τ",
    "",
    "ε",
    "ϵ",
    "ɛ",
    "λ",
    "∊",
    "𝜀",
    "&lambda;",
    "eps",
    "epsilon",
    "<eps>",
    "\\epsilon",
    "\\varepsilon",
    "&epsilon;",
    "&#949;",
];

/// These are symbols, unless they label a loop at a state that lacks other edges.
pub(super) const CATCH_ALLS: [&str; 5] = ["*", "other", "others", "default", "any"];

/// What an edge's label says, where a person or another tool wrote it.
pub(super) enum Drawn<'l> {
    Symbols(Vec<&'l str>),
    Epsilon,
    /// One symbol, several, or a condition on them.
    Unclear,
}

impl<'l> Drawn<'l> {
    /// Plain names between commas or on lines of their own are several symbols, and spaces round them are padding.
    pub fn of(label: &'l str) -> Self {
        let names = Vec::from_iter(label.trim().split([',', '\n']).map(str::trim));
        let is_plain = |name: &&str| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_alphanumeric() || " _-".contains(c))
                && !is_joined(name)
        };
        let names = if names.len() > 1 && names.iter().all(is_plain) {
            names
        } else {
            vec![label.trim()]
        };
        match names.iter().any(|name| is_epsilon(name)) {
            true => Self::Epsilon,
            false if is_joined(names[0]) || is_condition(label.trim()) => Self::Unclear,
            false => Self::Symbols(names),
        }
    }
}

fn is_condition(label: &str) -> bool {
    let after = |start: &str| label.strip_prefix(start).map(str::trim);
    ["else", "otherwise"].contains(&label)
        || after("Σ").is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        || ["[^", "≠"]
            .into_iter()
            .filter_map(after)
            .any(|rest| !rest.is_empty())
        || after("not ").is_some_and(|rest| rest.chars().count() == 1)
        || [" & ", "&&", "¬"].iter().any(|mark| label.contains(mark))
        || matches!(Vec::from_iter(label.split(' '))[..], [_, "or", _])
        || label.split("..").all(|end| end.chars().count() == 1) && label.contains("..")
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
