use std::io;
use std::path::{Path, PathBuf};

use deepdfa_datasets::{Explain, Message, message, option, option_at};

/// Why a trace file could not be read, and where.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub struct ReadError {
    /// The file, if it has a name.
    pub path: Option<PathBuf>,
    /// The line at fault, from 1, if one is.
    pub line: Option<usize>,
    /// The cause.
    pub problem: Box<Problem>,
}

impl ReadError {
    /// An error that names a file already keeps it.
    pub(crate) fn in_file(self, path: Option<&Path>) -> Self {
        let path = self.path.or_else(|| path.map(Path::to_owned));
        Self { path, ..self }
    }

    /// Whether only one record is at fault, and the next can be read.
    pub(crate) fn is_of_one_record(&self) -> bool {
        self.line.is_some()
            && matches!(
                *self.problem,
                Problem::BadRecord(_) | Problem::PastLimit { .. }
            )
    }
}

impl Explain for ReadError {
    fn message(&self) -> Message {
        let path = self
            .path
            .as_ref()
            .map(|path| format!("{}: ", path.display()));
        let line = self.line.map(|line| format!("line {line}: "));
        message![
            path.unwrap_or_default(),
            line.unwrap_or_default(),
            self.problem.message()
        ]
    }
}

impl From<Problem> for ReadError {
    fn from(problem: Problem) -> Self {
        Self {
            path: None,
            line: None,
            problem: Box::new(problem),
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Problem::Io).into()
    }
}

/// The cause of a [`ReadError`]. Its message names fields of [`ReadOptions`](crate::ReadOptions).
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub enum Problem {
    /// The source could not be read.
    Io(io::Error),
    /// It is in a format that is not read, or is damaged.
    Unreadable(Message),
    /// One record is wrong. A stream can go on after it.
    BadRecord(Message),
    /// It can be read in several ways, which give different traces.
    Ambiguous(Message),
    /// It lacks what the options, the model or the kind need.
    Unfit(Message),
    /// Nothing says which of these labels is positive.
    UnknownLabels {
        /// The labels.
        found: Vec<String>,
    },
    /// It is too large.
    PastLimit {
        /// What there is too much of.
        what: Message,
        /// The most that is read.
        limit: usize,
    },
}

impl Explain for Problem {
    #[rustfmt::skip]
    fn message(&self) -> Message {
        match self {
            Self::Io(inner) => message!["{inner}"],
            Self::Unreadable(own) | Self::BadRecord(own) | Self::Ambiguous(own) | Self::Unfit(own) => own.clone(),
            Self::UnknownLabels { found } => message![
                "the labels are ", listed(found), ": say which one marks the traces to accept with ", option("positive"),
                match found.len() {
                    ..=2 => Message::default(),
                    _ => message![" (all others would be negative), or keep them apart with ", option_at("kind", "classifier")],
                },
            ],
            Self::PastLimit { what, limit } => message!["past the limit of {limit} ", what.clone()],
        }
    }
}

impl Problem {
    pub(crate) fn at(self, line: usize) -> ReadError {
        ReadError {
            line: Some(line),
            ..self.into()
        }
    }

    pub(crate) fn unexpected(expected: impl Into<Message>, found: &str) -> Self {
        Self::BadRecord(message![
            "expected ",
            expected.into(),
            ", and found ",
            quoted(found)
        ])
    }

    /// What a library said of a file.
    pub(crate) fn damaged(what: &str, cause: impl ToString) -> Self {
        Self::Unreadable(message![
            "not valid {what}: ",
            printable(&cause.to_string())
        ])
    }

    pub(crate) fn not_text() -> Self {
        Self::BadRecord(message![
            "this is not UTF-8 text, nor in an encoding that was named: save it as UTF-8 (from a spreadsheet, as \"CSV UTF-8\"), or name a trace file's encoding, as in ",
            option_at("text_encoding", "windows-1252"),
        ])
    }

    pub(crate) fn no_traces() -> Self {
        Self::Unfit("there are no traces: the file is empty, or has only a header".into())
    }

    pub(crate) fn is_no_traces(&self) -> bool {
        self.to_string() == Self::no_traces().to_string()
    }

    pub(crate) fn cut_off() -> Self {
        Self::BadRecord("the file seems to be cut off in this line: remove it, or add a line end if it is whole".into())
    }

    #[inline]
    pub(crate) fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count > limit {
            let what = what.into();
            return Err(Self::PastLimit { what, limit });
        }
        Ok(())
    }
}

/// Why traces could not be written.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum WriteError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("Abbadingo cannot hold the symbol {}, which is empty or has whitespace: use JSON Lines", quoted(.0))]
    Symbol(String),
    #[error("Abbadingo cannot hold beliefs: use JSON Lines, or round them first")]
    Beliefs,
    #[error("Abbadingo holds only a DFA's labels: use JSON Lines")]
    Outputs,
}

/// A parser's message may quote the file, at any length.
pub(crate) fn printable(message: &str) -> String {
    let shown = message.chars().take(200);
    shown
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

pub(crate) fn shortened(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Escapes control characters too, so that a file cannot drive the terminal.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text))
}

pub(crate) fn listed(values: &[String]) -> String {
    const SHOWN: usize = 20;
    let mut shown: Vec<_> = values.iter().take(SHOWN).map(|v| quoted(v)).collect();
    if values.len() > SHOWN {
        shown.push(format!("and {} more", values.len() - SHOWN));
    }
    shown.join(", ")
}
