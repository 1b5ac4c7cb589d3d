use std::fmt;
use std::ops::Range;

use deepdfa_automata::{Alphabet, Automaton, AutomatonError, Kind, Output, Symbol};

/// Traces over one alphabet, stored flat, each with a label or none.
///
/// With [`Traces::of_kind`] they show classes, or an output at each step, in place of labels. Those of a
/// probabilistic automaton are normal, which is the positive label, unless they are labelled otherwise.
///
/// A trace is a word of symbols, or of beliefs: a distribution over the alphabet at each step.
/// Beliefs are kept beside their nearest symbols, so [`Traces::word`] serves both kinds.
#[derive(Debug, Clone, PartialEq)]
pub struct Traces {
    alphabet: Alphabet,
    symbols: Vec<Symbol>,
    beliefs: Option<Vec<f32>>,
    offsets: Vec<usize>,
    pub(crate) observations: Observations,
    origins: Vec<Origin>,
}

/// One labelled trace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Example<'a> {
    /// The trace's position in its [`Traces`].
    pub index: usize,
    /// Its symbols, rounded if it holds beliefs.
    pub word: &'a [Symbol],
    /// Whether it should be accepted.
    pub label: bool,
}

/// How a person finds a trace again.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Its position, from 1, among traces that were made in memory.
    Position(usize),
    /// Its line in a file, from 1.
    Line(usize),
    /// The id that its file gave it.
    Id(Box<str>),
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Position(position) => write!(f, "trace {position}"),
            Self::Line(line) => write!(f, "line {line}"),
            Self::Id(id) => write!(f, "id {id:?}"),
        }
    }
}

/// Why a trace does not fit its alphabet.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum TraceError {
    #[error("symbol number {symbol} is outside an alphabet of {symbols}")]
    SymbolOutOfRange { symbol: Symbol, symbols: usize },
    #[error("{values} belief values do not make whole steps of {symbols} symbols")]
    RaggedBeliefs { values: usize, symbols: usize },
    #[error("the belief at step {step} needs finite values of 0 or more, not all 0")]
    BadBelief { step: usize },
    #[error("there are {found} outputs where {expected} are needed")]
    WrongOutputCount { found: usize, expected: usize },
    #[error("output number {output} is outside the {outputs} that there are")]
    OutputOutOfRange { output: Output, outputs: usize },
}

/// The labels or outputs of some [`Traces`], as a log has them or as an automaton answers.
#[derive(Debug, Clone, PartialEq)]
pub struct Observations {
    pub(crate) kind: Kind,
    pub(crate) outputs: Alphabet,
    /// One for each trace, or for each step. `None` was not seen.
    pub(crate) values: Vec<Option<Output>>,
}

impl Traces {
    /// The most events in a trace that is read or sampled.
    pub const MAX_LENGTH: usize = 10_000_000;

    /// No traces yet.
    pub fn new(alphabet: Alphabet) -> Self {
        Self {
            alphabet,
            symbols: Vec::new(),
            beliefs: None,
            offsets: vec![0],
            observations: Observations {
                kind: Kind::Dfa,
                outputs: Kind::Dfa.two_answers().cloned().unwrap_or_default(),
                values: Vec::new(),
            },
            origins: Vec::new(),
        }
    }

    /// No traces yet, of the same kind as these.
    pub(crate) fn none_over(&self, alphabet: &Alphabet) -> Self {
        Self::new(alphabet.clone()).of_kind(self.kind(), self.outputs().clone())
    }

    /// Appends a word of symbols. Only the traces of a [binary](Kind::is_binary) kind take the label.
    pub fn push(&mut self, word: &[Symbol], label: Option<bool>) -> Result<(), TraceError> {
        let symbols = self.alphabet.len();
        if let Some(&symbol) = word.iter().find(|&&symbol| usize::from(symbol) >= symbols) {
            return Err(TraceError::SymbolOutOfRange { symbol, symbols });
        }
        if let Some(beliefs) = &mut self.beliefs {
            beliefs.extend(one_hot(word, symbols));
        }
        self.symbols.extend(word);
        self.end_trace(label);
        Ok(())
    }

    /// Appends beliefs: for each step, a weight for each symbol. Each step is scaled to sum to 1.
    pub fn push_beliefs(&mut self, beliefs: &[f32], label: Option<bool>) -> Result<(), TraceError> {
        let symbols = self.alphabet.len();
        if !beliefs.len().is_multiple_of(symbols) {
            return Err(TraceError::RaggedBeliefs {
                values: beliefs.len(),
                symbols,
            });
        }
        let steps = beliefs.chunks(symbols.max(1));
        let is_usable =
            |step: &[f32]| step.iter().all(|&p| p >= 0.0) && step.iter().sum::<f32>().is_normal();
        if let Some(step) = steps.clone().position(|step| !is_usable(step)) {
            return Err(TraceError::BadBelief { step: step + 1 });
        }
        let stored = self
            .beliefs
            .get_or_insert_with(|| one_hot(&self.symbols, symbols).collect());
        for step in steps {
            let total: f32 = step.iter().sum();
            stored.extend(step.iter().map(|p| p / total));
            self.symbols.push(nearest_symbol(step));
        }
        self.end_trace(label);
        Ok(())
    }

    fn end_trace(&mut self, label: Option<bool>) {
        self.offsets.push(self.symbols.len());
        self.origins.push(Origin::Position(self.len() + 1));
        let slots = self.observations.slots(self, self.len() - 1);
        let label = stored(label, self.kind());
        self.observations.values.resize(slots.end, label);
    }

    /// Ends a trace that is another's in all but its symbols.
    fn end_copy(&mut self, original: &Self, index: usize) {
        self.offsets.push(self.symbols.len());
        self.observations.values.extend(original.observed(index));
        self.origins.push(original.origin(index).clone());
    }

    /// Records where a trace came from.
    pub fn set_origin(&mut self, index: usize, origin: Origin) {
        self.origins[index] = origin;
    }

    /// Changes or removes a trace's label. Panics unless the kind is binary.
    pub fn set_label(&mut self, index: usize, label: Option<bool>) {
        assert!(self.kind().is_binary(), "use `set_observed`");
        self.observations.values[index] = stored(label, self.kind());
    }

    /// The alphabet that the words are written in.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of traces, labelled or not.
    pub fn len(&self) -> usize {
        self.origins.len()
    }

    /// Whether there are no traces.
    pub fn is_empty(&self) -> bool {
        self.origins.is_empty()
    }

    /// The lengths of all traces, summed.
    pub fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    /// Whether the traces hold beliefs.
    pub fn has_beliefs(&self) -> bool {
        self.beliefs.is_some()
    }

    /// A trace's symbols, or the nearest symbols to its beliefs.
    #[inline]
    pub fn word(&self, index: usize) -> &[Symbol] {
        &self.symbols[self.steps(index)]
    }

    /// The names of a trace's symbols.
    pub fn names(&self, index: usize) -> impl Iterator<Item = &str> {
        self.word(index)
            .iter()
            .map(|&symbol| self.alphabet.name(symbol))
    }

    /// A trace's beliefs, step after step, if the traces hold beliefs.
    pub fn beliefs(&self, index: usize) -> Option<&[f32]> {
        let (steps, symbols) = (self.steps(index), self.alphabet.len());
        Some(&self.beliefs.as_ref()?[steps.start * symbols..steps.end * symbols])
    }

    /// A trace's label, if it has one and the kind is binary.
    #[inline]
    pub fn label(&self, index: usize) -> Option<bool> {
        (self.kind().is_binary()).then(|| Some(self.observations.values[index]? == 1))?
    }

    /// Where a trace came from.
    pub fn origin(&self, index: usize) -> &Origin {
        &self.origins[index]
    }

    /// The traces that have a label, in order.
    pub fn labelled(&self) -> impl Iterator<Item = Example<'_>> + Clone {
        (0..self.len()).filter_map(|index| {
            Some(Example {
                index,
                word: self.word(index),
                label: self.label(index)?,
            })
        })
    }

    /// The traces at these positions, in this order, with their origins.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = self.none_over(&self.alphabet);
        for index in indices {
            if let Some(beliefs) = self.beliefs(index) {
                selected.beliefs.get_or_insert_default().extend(beliefs);
            }
            selected.symbols.extend(self.word(index));
            selected.end_copy(self, index);
        }
        selected
    }

    /// The symbols that informative traces use, in the alphabet's order. Beliefs use them all.
    pub fn used_alphabet(&self) -> Alphabet {
        let mut is_used = vec![self.has_beliefs(); self.alphabet.len()];
        for &symbol in self.informative().flat_map(|index| self.word(index)) {
            is_used[usize::from(symbol)] = true;
        }
        let names = self.alphabet.names().iter().zip(is_used);
        Alphabet::new(names.filter_map(|(name, is_used)| is_used.then_some(name)))
            .expect("part of an alphabet is one")
    }

    /// The traces that another alphabet can spell, written in it, and their positions here.
    /// Symbols are matched by name, and belief in a symbol that it lacks is dropped.
    pub fn over(&self, alphabet: &Alphabet) -> (Self, Vec<usize>) {
        let matches = |from: &Alphabet, to: &Alphabet| -> Vec<_> {
            from.names().iter().map(|name| to.symbol(name)).collect()
        };
        let (theirs, ours) = (
            matches(&self.alphabet, alphabet),
            matches(alphabet, &self.alphabet),
        );
        let (mut spelled, mut positions) = (self.none_over(alphabet), Vec::new());
        for index in 0..self.len() {
            let word = self.word(index).iter().map(|&s| theirs[usize::from(s)]);
            if word.clone().any(|symbol| symbol.is_none()) {
                continue;
            }
            for step in self
                .beliefs(index)
                .unwrap_or_default()
                .chunks(theirs.len().max(1))
            {
                let step = ours.iter().map(|s| s.map_or(0.0, |s| step[usize::from(s)]));
                spelled.beliefs.get_or_insert_default().extend(step);
            }
            spelled.symbols.extend(word.flatten());
            spelled.end_copy(self, index);
            positions.push(index);
        }
        (spelled, positions)
    }

    /// The same traces, with an automaton's symbols and outputs added to those that they can name.
    pub fn with_names_of(&self, automaton: &Automaton) -> Result<Self, AutomatonError> {
        let union = |ours: &Alphabet, theirs: &Alphabet| {
            let mut union = ours.clone();
            theirs
                .names()
                .iter()
                .try_for_each(|name| union.intern(name).map(drop))
                .map(|()| union)
        };
        let (mut traces, _) = self.over(&union(&self.alphabet, &automaton.alphabet().mentioned())?);
        traces.observations.outputs = union(self.outputs(), automaton.outputs())?;
        Ok(traces)
    }

    /// The same traces with each belief rounded to its nearest symbol.
    pub fn rounded(self) -> Self {
        Self {
            beliefs: None,
            ..self
        }
    }

    #[inline]
    pub(crate) fn steps(&self, index: usize) -> Range<usize> {
        self.offsets[index]..self.offsets[index + 1]
    }
}

pub(crate) fn stored(label: Option<bool>, kind: Kind) -> Option<Output> {
    let label = label.filter(|_| kind.is_binary());
    label
        .or((kind == Kind::Pdfa).then_some(true))
        .map(Output::from)
}

fn one_hot(word: &[Symbol], symbols: usize) -> impl Iterator<Item = f32> {
    word.iter()
        .flat_map(move |&hot| (0..symbols).map(move |symbol| f32::from(symbol == usize::from(hot))))
}

/// Ties go to the first.
pub(crate) fn nearest_symbol(belief: &[f32]) -> Symbol {
    (0..belief.len()).fold(0, |best, s| if belief[s] > belief[best] { s } else { best }) as Symbol
}
