use std::path::{Path, PathBuf};

/// A fault that another library found, or one of ours in words.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why an experiment cannot be loaded or run. A learner's failure is not one: it is an outcome.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum HarnessError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Cause },
    #[error("{}, in {part}: {}", path.display(), cause.to_string().trim_end())]
    Experiment {
        path: PathBuf,
        part: String,
        cause: Cause,
    },
    #[error("cannot make the data of problem `{problem}`: {cause}")]
    Data { problem: String, cause: Cause },
    #[error(
        "{} holds records of format {found}, and this program reads format {known}",
        path.display()
    )]
    RecordFormat {
        path: PathBuf,
        found: u32,
        known: u32,
    },
    #[error(
        "{} holds runs of `{method}` from another profile, other data or other settings, which a \
         sweep of only some methods would lose: choose another folder with --out, or run every method",
        path.display()
    )]
    WouldLoseRecords { path: PathBuf, method: String },
    #[error("a shard is I/N with I from 1 to N, such as 2/8, not `{0}`")]
    Shard(String),
}

impl HarnessError {
    /// For `map_err`: blames a file.
    pub(crate) fn in_file<E: Into<Cause>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::File {
            path: path.to_owned(),
            cause: cause.into(),
        }
    }
}
