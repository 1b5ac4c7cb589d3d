use std::io;
use std::path::{Path, PathBuf};

use deepdfa_automata::{Automaton, DotError, FormulaError, Kind, ModelFileError, Syntax};
use deepdfa_datasets::{Explain, Message};
use deepdfa_formats::{ReadError, ReadOptions, Schema, read_text};
use serde::Deserialize;
use serde_json::Value;

use crate::write_atomically;

/// Why a model could not be loaded.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LoadError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{}: {cause}", path.display())]
    Json {
        path: PathBuf,
        cause: ModelFileError,
    },
    #[error("{}: {cause}", path.display())]
    Dot { path: PathBuf, cause: DotError },
    #[error("{}: {cause}", path.display())]
    Formula { path: PathBuf, cause: FormulaError },
    #[error("{}: not a model, which is JSON from `deepdfa learn` or a DOT `digraph`, or a formula in a file named .ltlf, .decl or .regex", path.display())]
    NotAModel { path: PathBuf },
}

impl Explain for LoadError {
    fn message(&self) -> Message {
        match self {
            Self::Read(error) => error.message(),
            _ => self.to_string().into(),
        }
    }
}

/// An automaton with what its file says of how it was made.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The automaton.
    pub automaton: Automaton,
    /// The model file's key `learned`, whole, or null.
    pub learned: Value,
}

impl<A: Into<Automaton>> From<A> for Model {
    fn from(automaton: A) -> Self {
        let (automaton, learned) = (automaton.into(), Value::Null);
        Self { automaton, learned }
    }
}

impl Model {
    /// Loads and validates a model from JSON or DOT, of which the text decides, or from a formula, whose
    /// extension gives its [`Syntax`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref().to_owned();
        let text = read_text(&path)?;
        if text.trim_start().starts_with('{') {
            let model =
                Automaton::from_json(&text).map(|(automaton, learned)| Self { automaton, learned });
            return model.map_err(|cause| LoadError::Json { path, cause });
        }
        if let Some(syntax) = Syntax::of_path(&path) {
            let model = Self::from_formula(&text, syntax);
            return model.map_err(|cause| LoadError::Formula { path, cause });
        }
        let automaton = Automaton::from_dot(&text).map_err(|cause| {
            if text.contains("graph") {
                LoadError::Dot { path, cause }
            } else {
                LoadError::NotAModel { path }
            }
        })?;
        Ok(automaton.into())
    }

    /// See [`Automaton::from_formula`].
    pub fn from_formula(text: &str, syntax: Syntax) -> Result<Self, FormulaError> {
        Automaton::from_formula(text, syntax).map(Self::from)
    }

    /// Saves the model as JSON, with [`write_atomically`].
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        write_atomically(path, self.automaton.to_json(&self.learned).as_bytes())
    }

    /// The options for reading traces to run this model on: with its kind and its names, and as its
    /// training file was read. One that has rules also reads for [`Kind::Rules`], if that is asked.
    pub fn read_options(&self, mut options: ReadOptions) -> ReadOptions {
        // Rules that were learned from labels need them as a DFA does.
        let had_labels = (self.automaton.rules()).is_some_and(|rules| rules.endings.is_some());
        let is_formula = self.automaton.alphabet().is_open() && self.automaton.rules().is_some();
        options.kind = Some(match options.kind {
            Some(Kind::Rules) if self.automaton.rules().is_some() => Kind::Rules,
            _ if had_labels => Kind::Dfa,
            // A formula was learned from no labels, and needs none.
            None if is_formula => Kind::Rules,
            _ => self.automaton.kind(),
        });
        options.known_alphabet = Some(self.automaton.alphabet().clone());
        options.known_outputs = Some(self.automaton.outputs().clone());
        options.remembered = self.schema();
        options
    }

    /// How its training file was read.
    pub(crate) fn schema(&self) -> Option<Schema> {
        // The first release kept only `positive`, beside the other keys.
        Schema::deserialize(self.learned.get("reading").unwrap_or(&self.learned)).ok()
    }
}
