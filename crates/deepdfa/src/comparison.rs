use crate::{Automaton, Kind, Model};

/// A shortest input on which two models differ.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference<'a> {
    /// The input's symbols.
    pub word: Vec<String>,
    /// What each model gives at its end. `None` is not known, or is a probabilistic automaton's, where it
    /// is the chances of the next step that differ. Their thresholds are not compared.
    pub outputs: [Option<&'a str>; 2],
}

/// Two kinds of model that do not answer the same question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a {} cannot be compared with a {}", .0.title(), .1.title())]
#[non_exhaustive]
pub struct Incomparable(pub Kind, pub Kind);

impl Model {
    /// As [`Automaton::separating_word`]. A Moore machine can be compared with a Mealy machine, and
    /// with a classifier; any other kind only with its own.
    pub fn compare<'a>(&'a self, other: &'a Self) -> Result<Option<Difference<'a>>, Incomparable> {
        let sides = [&self.automaton, &other.automaton];
        let kinds = sides.map(Automaton::kind);
        if kinds[0] != kinds[1]
            && (kinds.iter().any(|kind| kind.is_binary()) || !kinds.contains(&Kind::Moore))
        {
            return Err(Incomparable(kinds[0], kinds[1]));
        }
        Ok(sides[0].separating_word(sides[1]).map(|word| Difference {
            outputs: sides.map(|side| last_output(side, &word)),
            word,
        }))
    }
}

fn last_output<'a>(automaton: &'a Automaton, word: &[String]) -> Option<&'a str> {
    let symbols = word.iter().map(|name| automaton.alphabet().symbol(name));
    let output = match symbols.collect::<Option<Vec<_>>>() {
        _ if automaton.kind() == Kind::Pdfa => None,
        Some(word) if word.is_empty() => automaton.state_output(automaton.initial()),
        Some(word) => automaton.answers(&word).pop()?,
        None => (automaton.kind() == Kind::Dfa).then_some(false.into()),
    };
    Some(automaton.outputs().name(output?))
}
