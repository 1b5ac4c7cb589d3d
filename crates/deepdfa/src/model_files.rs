use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use deepdfa_automata::{Dfa, DotError, ModelFileError};
use deepdfa_datasets::files::{ReadError, read_text};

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

/// Loads and validates a model from JSON or DOT. The text decides which, not the name.
pub fn load_model(path: impl AsRef<Path>) -> Result<Dfa, LoadError> {
    let path = path.as_ref().to_owned();
    let text = read_text(&path)?;
    if text.trim_start().starts_with('{') {
        return Dfa::from_json(&text).map_err(|cause| LoadError::Json { path, cause });
    }
    Dfa::from_dot(&text).map_err(|cause| {
        if text.contains("graph") {
            LoadError::Dot { path, cause }
        } else {
            LoadError::NotAModel { path }
        }
    })
}

/// Saves a model as JSON, with [`write_atomically`].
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
