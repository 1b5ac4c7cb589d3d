use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::Splitting;
use crate::TraceError;

/// Why a trace file could not be read, and where.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct ReadError {
    /// The file, if it has a name.
    pub path: Option<PathBuf>,
    /// The line at fault, from 1, if one is.
    pub line: Option<usize>,
    /// The cause.
    pub problem: Box<Problem>,
}

impl ReadError {
    pub(super) fn in_file(self, path: &Path) -> Self {
        Self {
            path: Some(path.to_owned()),
            ..self
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        self.problem.fmt(f)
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
        Problem::Io(error).into()
    }
}

/// The cause of a [`ReadError`]. Messages name fields of [`ReadOptions`](super::ReadOptions) as
/// `` `name` `` or `` `name = value` ``, and put the file's own text in double quotes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Problem {
    #[error(transparent)]
    Io(io::Error),
    #[error("the gzip data is damaged or cut short: {0}")]
    Gzip(io::Error),
    #[error("this is not UTF-8 text: save it as UTF-8 (from a spreadsheet, as \"CSV UTF-8\")")]
    NotText,
    #[error("there are no traces: the file is empty, or has only a header")]
    NoTraces,
    #[error("past the limit of {limit} {what}")]
    PastLimit { what: &'static str, limit: usize },
    #[error("expected {expected}, and found {}", quoted(found))]
    Unexpected {
        expected: &'static str,
        found: String,
    },
    #[error("the length is given as {claimed}, but {found} symbols follow")]
    WrongLength { claimed: usize, found: usize },
    #[error(
        "the labels are {}: say which one marks the traces to accept with `positive`{}",
        listed(found),
        if found.len() > 2 { " (there are only two classes, so all others would be negative)" } else { "" }
    )]
    UnknownLabels { found: Vec<String> },
    #[error(
        "no trace has the label {} given with `positive`; the labels are {}",
        quoted(positive),
        listed(found)
    )]
    PositiveNotFound {
        positive: String,
        found: Vec<String>,
    },
    #[error(
        "this trace has another label on line {other_line}, and can have only one (`label_column` chooses where labels are read from)"
    )]
    TwoLabels { other_line: usize },
    #[error("not valid {language}: {message}")]
    Syntax {
        language: &'static str,
        message: String,
    },
    #[error(
        "cannot tell which column holds what; the row reads {}. For a row a trace, give \
         `trace_column` and `label_column`; for a row an event, give `case_column`, \
         `symbol_column` and `label_column`. Each takes a name, or a number from 1",
        listed(names)
    )]
    UnknownColumns { names: Vec<String> },
    #[error(
        "no key holds a trace; the keys are {}. Name it with `trace_column`",
        listed(names)
    )]
    UnknownKeys { names: Vec<String> },
    #[error(
        "`{}` is {}, but there is no such column; the row reads {}",
        option(flag),
        quoted(given),
        listed(names)
    )]
    NoSuchColumn {
        given: String,
        flag: &'static str,
        names: Vec<String>,
    },
    #[error(
        "more than one column fits ({}): choose with `{}`",
        listed(names),
        option(flag)
    )]
    AmbiguousColumns {
        names: Vec<String>,
        flag: &'static str,
    },
    #[error(
        "a row could be a whole trace (column {}) or one event (column {}): give `trace_column`, \
         or `case_column` and `symbol_column`",
        quoted(trace),
        quoted(symbol)
    )]
    AmbiguousRows { trace: String, symbol: String },
    #[error("this row could be a header or data: give `header = true` or `header = false`")]
    AmbiguousHeader,
    #[error(
        "the table has {expected} columns, but this row has {found}. A cell that holds the \
         separator {separator:?} needs quotes; `separator` names another one"
    )]
    WrongWidth {
        found: usize,
        expected: usize,
        separator: char,
    },
    #[error(
        "a quote opens on this line and is not closed on it, so the cell runs into the next rows"
    )]
    UnclosedQuote,
    #[error("this event has no case id: fill it in on every row, or choose another `case_column`")]
    NoCase,
    #[error(
        "this event has no {}: name the attribute that holds the symbol with `symbol_column`",
        quoted(key)
    )]
    UnnamedEvent { key: String },
    #[error(transparent)]
    Trace(TraceError),
}

impl Problem {
    pub(super) fn at(self, line: usize) -> ReadError {
        ReadError {
            line: Some(line),
            ..self.into()
        }
    }

    pub(super) fn unexpected(expected: &'static str, found: &str) -> Self {
        Self::Unexpected {
            expected,
            found: shortened(found),
        }
    }

    /// A parser's message may quote the file, at any length.
    pub(super) fn syntax(language: &'static str, message: &str) -> Self {
        let shown = message.chars().take(200);
        let message = shown
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        Self::Syntax { language, message }
    }

    pub(super) fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count > limit {
            return Err(Self::PastLimit { what, limit });
        }
        Ok(())
    }
}

/// Something about a file that was read, which its user should know. Messages name options as
/// those of a [`Problem`] do.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Warning {
    #[error("the header says {claimed} traces, but there are {found}; all were read")]
    WrongCount { claimed: String, found: usize },
    #[error(
        "only {} is positive; {} all count as negative",
        quoted(positive),
        listed(negative)
    )]
    SeveralNegatives {
        positive: String,
        negative: Vec<String>,
    },
    #[error("no trace has the label {}, so all are negative", quoted(positive))]
    NoPositives { positive: String },
    #[error(
        "no labels were found{}: if there are some, give `label_column`, or `separator` or `format`",
        if names.is_empty() { String::new() } else { format!(" among {}", listed(names)) }
    )]
    NoLabelColumn { names: Vec<String> },
    #[error("rows with no symbol, as on line {line}, add no event to their trace")]
    NoSymbol { line: usize },
    #[error(
        "the rows above line {line} were taken as a title: `header = false` reads them as traces"
    )]
    Title { line: usize },
    #[error("{} are different symbols, though only spaces or letter case tell them apart", listed(.0))]
    SimilarSymbols(Vec<String>),
    #[error(
        "traces were split into words because {cells} of them hold whitespace, though most hold none: `splitting = words` or `splitting = chars` settles it"
    )]
    FewSpaces { cells: usize },
    #[error(
        "most traces hold commas, and were split into {splitting}: give `splitting = list` if the commas stand between symbols"
    )]
    Commas { splitting: Splitting },
    #[error(
        "most traces hold `{joiner}`, and were split into {splitting}: give `symbol_separator = '{joiner}'` if it stands between symbols"
    )]
    Joined {
        joiner: &'static str,
        splitting: Splitting,
    },
    #[error(
        "no two rows share a value in column {column}, so each trace has one event: if another column names the trace, give `case_column`"
    )]
    OneEventEach { column: usize },
}

/// Why traces could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum WriteError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("Abbadingo cannot hold the symbol {}, which is empty or has whitespace: use JSON Lines", quoted(.0))]
    Symbol(String),
    #[error("Abbadingo cannot hold beliefs: use JSON Lines, or round them first")]
    Beliefs,
}

fn option(flag: &str) -> String {
    flag.trim_start_matches('-').replace('-', "_")
}

pub(super) fn shortened(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Escapes control characters too, so that a file cannot drive the terminal.
fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text))
}

fn listed(values: &[String]) -> String {
    const SHOWN: usize = 20;
    let mut shown: Vec<_> = values.iter().take(SHOWN).map(|v| quoted(v)).collect();
    if values.len() > SHOWN {
        shown.push(format!("and {} more", values.len() - SHOWN));
    }
    shown.join(", ")
}
