use std::io;
use std::path::{Path, PathBuf};

use deepdfa_automata::{Automaton, DotError, DotWarning, ModelFileError};
use deepdfa_formats::{ReadError, ReadOptions, Reading, read_text};
use serde::Deserialize;
use serde_json::Value;

use crate::write_atomically;

/// Why a model could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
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
    #[error("{}: not a model, which is JSON from `deepdfa learn` or a DOT `digraph`", path.display())]
    NotAModel { path: PathBuf },
}

/// An automaton with what its file says of how it was made.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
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
    /// Loads and validates a model from JSON or DOT. The text decides which, not the name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Ok(Self::load_with_warnings(path)?.0)
    }

    /// Also says why a model in DOT may not be the one that its author meant.
    pub fn load_with_warnings(
        path: impl AsRef<Path>,
    ) -> Result<(Self, Vec<DotWarning>), LoadError> {
        let path = path.as_ref().to_owned();
        let text = read_text(&path)?;
        if text.trim_start().starts_with('{') {
            let model = Automaton::from_json(&text)
                .map(|(automaton, learned)| (Self { automaton, learned }, Vec::new()));
            return model.map_err(|cause| LoadError::Json { path, cause });
        }
        let automaton = Automaton::from_dot(&text).map_err(|cause| {
            if text.contains("graph") {
                LoadError::Dot { path, cause }
            } else {
                LoadError::NotAModel { path }
            }
        })?;
        let warnings = automaton.dot_warnings(&text);
        Ok((automaton.into(), warnings))
    }

    /// Saves the model as JSON, with [`write_atomically`].
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        write_atomically(path, self.automaton.to_json(&self.learned).as_bytes())
    }

    /// The options for reading traces to run this model on: with its kind and its names, and as its
    /// training file was read.
    pub fn read_options(&self, mut options: ReadOptions) -> ReadOptions {
        options.kind = Some(self.automaton.kind());
        options.known_alphabet = Some(self.automaton.alphabet().clone());
        options.known_outputs = Some(self.automaton.outputs().clone());
        options.remembered = self.reading();
        options
    }

    /// How its training file was read.
    pub(crate) fn reading(&self) -> Option<Reading> {
        // The first release kept only `positive`, beside the other keys.
        Reading::deserialize(self.learned.get("reading").unwrap_or(&self.learned)).ok()
    }
}
