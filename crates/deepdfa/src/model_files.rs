use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use deepdfa_automata::{Dfa, DotError, DotWarning, ModelFileError};
use deepdfa_datasets::files::{ReadError, Reading, read_text};
use serde::Deserialize;
use serde_json::Value;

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
    pub dfa: Dfa,
    /// The model file's key `learned`, whole, or null.
    pub learned: Value,
}

impl From<Dfa> for Model {
    fn from(dfa: Dfa) -> Self {
        let learned = Value::Null;
        Self { dfa, learned }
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
            let model = Dfa::from_json_with_origin(&text)
                .map(|(dfa, learned)| (Self { dfa, learned }, Vec::new()));
            return model.map_err(|cause| LoadError::Json { path, cause });
        }
        let dfa = Dfa::from_dot(&text).map_err(|cause| {
            if text.contains("graph") {
                LoadError::Dot { path, cause }
            } else {
                LoadError::NotAModel { path }
            }
        })?;
        let warnings = dfa.dot_warnings(&text);
        Ok((dfa.into(), warnings))
    }

    /// Saves the model as JSON, with [`write_atomically`].
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        write_atomically(path, self.dfa.to_json_with_origin(&self.learned).as_bytes())
    }

    /// How its training file was read, for [`ReadOptions::remembered`](crate::files::ReadOptions).
    pub fn reading(&self) -> Option<Reading> {
        // The first release kept only `positive`, beside the other keys.
        Reading::deserialize(self.learned.get("reading").unwrap_or(&self.learned)).ok()
    }
}

/// The automaton that [`Model::load`] gives.
pub fn load_model(path: impl AsRef<Path>) -> Result<Dfa, LoadError> {
    Ok(Model::load(path)?.dfa)
}

/// Saves an automaton as JSON, with [`write_atomically`].
pub fn save_model(dfa: &Dfa, path: impl AsRef<Path>) -> io::Result<()> {
    write_atomically(path, dfa.to_json().as_bytes())
}

/// Replaces a file in one step, so that a failure leaves its old contents whole.
///
/// A link is followed, and the file keeps its permissions. A device or pipe is written directly.
pub fn write_atomically(path: impl AsRef<Path>, contents: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return fs::write(path, contents);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Opened by us, since a temporary file would otherwise be private to its owner.
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| {
        fs::File::create_new(path)
    })?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
