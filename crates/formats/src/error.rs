use std::path::{Path, PathBuf};
use std::{fmt, io};

use deepdfa_automata::Kind;

use deepdfa_datasets::TraceError;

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
    /// An error that names a file already keeps it.
    pub(super) fn in_file(self, path: &Path) -> Self {
        Self {
            path: self.path.or_else(|| Some(path.to_owned())),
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
    #[error(
        "this is not UTF-8 text: save it as UTF-8 (from a spreadsheet, as \"CSV UTF-8\"), or name a trace file's encoding, as in `text_encoding = windows-1252`"
    )]
    NotText,
    #[error("this is not {name} text: `text_encoding` names another encoding")]
    WrongEncoding { name: &'static str },
    #[error(
        "the encoding {} is not known: give `text_encoding` a name such as windows-1252, latin1, shift_jis or utf-16le",
        quoted(name)
    )]
    UnknownEncoding { name: String },
    #[error("this is {kind}, which cannot be read: {}", if kind.ends_with("archive") { "unpack it first" } else { "export it as CSV" })]
    Binary { kind: &'static str },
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
        if found.len() > 2 { " (all others would be negative), or keep them apart with `kind = classifier`" } else { "" }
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
        "this trace has another label on line {other_line}, and can have only one: `case_label = any` or `case_label = last` decides between them, and `label_column` chooses where labels are read from"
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
         `symbol_column` and `label_column`. Each takes a name, or a number from 1. If a whole \
         line is one trace, give `splitting = list` for commas or else `symbol_separator`",
        listed(names)
    )]
    UnknownColumns { names: Vec<String> },
    #[error(
        "no key holds a trace, nor a case and a symbol; the keys are {}. For a record a trace, give \
         `trace_column`; for a record an event, give `case_column` and `symbol_column`",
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
        "a quote opens on this line and is not closed on it, so the cell runs into the next rows or the file was cut off"
    )]
    UnclosedQuote,
    #[error("this event has no case id: fill it in on every row, or choose another `case_column`")]
    NoCase,
    #[error(
        "this event has no {}: name the attribute that holds the symbol with `symbol_column`",
        quoted(key)
    )]
    UnnamedEvent { key: String },
    #[error(
        "no event has the attribute {}, which is to be part of the symbol",
        quoted(key)
    )]
    NoSuchAttribute { key: String },
    #[error("`classifier` is {}, but the log has {}", quoted(given), if names.is_empty() { "none".to_owned() } else { format!("only {}", listed(names)) })]
    NoSuchClassifier { given: String, names: Vec<String> },
    #[error("only XES has a `classifier`: here, give `symbol_column` for each part of the symbol")]
    ClassifierWithoutXes,
    #[error(
        "this list was printed with `...` in place of some events, which are lost: write it again whole (from NumPy, with tolist())"
    )]
    AbbreviatedList,
    #[error(
        "the time {} does not fit the `time_format` {}: {}",
        quoted(found),
        quoted(format),
        printable(cause)
    )]
    WrongTime {
        found: String,
        format: String,
        cause: String,
    },
    #[error(
        "cannot tell which columns hold the case id and the label; the row reads {}. Name the label's with `label_column`, and head the id's as in the traces",
        listed(names)
    )]
    UnknownLabelColumns { names: Vec<String> },
    #[error("the traces have no ids by which to find these labels: name theirs with `case_column`")]
    NoIds,
    #[error(
        "no id here is that of a trace: these are like {}, and the traces' like {}",
        quoted(row),
        quoted(trace)
    )]
    NoIdMatches { trace: String, row: String },
    #[error("`label_by_file` needs a file with a name")]
    NoFileName,
    #[error(transparent)]
    Trace(TraceError),
    #[error(
        "the trace has {events} events and {found} outputs: each event needs one, with ? or null where none was seen"
    )]
    WrongOutputCount { events: usize, found: usize },
    #[error("`{option}` has no meaning for a {}", kind.title())]
    NotForKind { option: &'static str, kind: Kind },
    #[error(
        "{0} cannot be read as a stream, which has an event on each line: a table's row or a JSON record"
    )]
    NotForStream(&'static str),
    #[error("there is no case and symbol among {}", listed(names))]
    NoEvent { names: Vec<String> },
    #[error(
        "no line names a case and a symbol: a stream has an event on each line, and `case_column` and `symbol_column` say where"
    )]
    NoEventColumns,
    #[error("this event has no symbol")]
    NoSymbol,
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

    pub(super) fn syntax(language: &'static str, message: &str) -> Self {
        let message = printable(message);
        Self::Syntax { language, message }
    }

    #[inline]
    pub(super) fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count > limit {
            return Err(Self::PastLimit { what, limit });
        }
        Ok(())
    }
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
    #[error("Abbadingo holds only a DFA's labels: use JSON Lines")]
    Outputs,
}

/// A parser's message may quote the file, at any length.
fn printable(message: &str) -> String {
    let shown = message.chars().take(200);
    shown
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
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
pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text))
}

pub(super) fn listed(values: &[String]) -> String {
    const SHOWN: usize = 20;
    let mut shown: Vec<_> = values.iter().take(SHOWN).map(|v| quoted(v)).collect();
    if values.len() > SHOWN {
        shown.push(format!("and {} more", values.len() - SHOWN));
    }
    shown.join(", ")
}
