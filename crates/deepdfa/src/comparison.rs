use crate::{Automaton, Kind, Model, ProductTooLarge};

/// A shortest input on which two models differ.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference<'a> {
    /// The input's symbols.
    pub word: Vec<String>,
    /// What each model gives at its end. `None` is not known, or is a probabilistic automaton's, where it
    /// is the chances of the next step that differ. Their thresholds are not compared.
    pub outputs: [Option<&'a str>; 2],
}

/// Why two models cannot be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Incomparable {
    /// They do not answer the same question.
    #[error("a {} cannot be compared with a {}", .0.title(), .1.title())]
    Kinds(Kind, Kind),
    /// The search ended before it knew.
    #[error("they agree on every trace that was tried, and not all could be: {0}")]
    TooLarge(ProductTooLarge),
}

impl Model {
    /// As [`Automaton::difference`]. A Moore machine can be compared with a Mealy machine, and
    /// with a classifier; rules with a DFA; any other kind only with its own.
    pub fn compare<'a>(&'a self, other: &'a Self) -> Result<Option<Difference<'a>>, Incomparable> {
        let sides = [&self.automaton, &other.automaton];
        let kinds = sides.map(Automaton::kind);
        if kinds[0] != kinds[1]
            && !kinds.iter().all(|kind| kind.is_acceptor())
            && (kinds.iter().any(|kind| kind.is_binary()) || !kinds.contains(&Kind::Moore))
        {
            return Err(Incomparable::Kinds(kinds[0], kinds[1]));
        }
        let word = sides[0]
            .difference(sides[1])
            .map_err(Incomparable::TooLarge)?;
        Ok(word.map(|word| Difference {
            outputs: sides.map(|side| last_output(side, &word)),
            word,
        }))
    }
}

fn last_output<'a>(automaton: &'a Automaton, word: &[String]) -> Option<&'a str> {
    let symbols = word.iter().map(|name| automaton.alphabet().symbol(name));
    let output = match symbols.collect::<Option<Vec<_>>>() {
        _ if automaton.kind() == Kind::Pdfa => None,
        Some(word) if word.is_empty() && automaton.kind() != Kind::Rules => {
            automaton.state_output(automaton.initial())
        }
        Some(word) => automaton.answers(&word).pop()?,
        None => automaton.kind().is_acceptor().then_some(false.into()),
    };
    Some(automaton.outputs().name(output?))
}
