use std::fmt;
use std::path::PathBuf;

use deepdfa_automata::{Alphabet, Kind};
use serde::{Deserialize, Serialize};

use super::roles::Role;
use super::{Format, Reading};

/// What to tell the readers when the defaults do not fit.
///
/// A column is given by its name in any letter case, or by its number from 1.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format, in place of recognising it from the text.
    pub format: Option<Format>,
    /// What the traces are to show. Without it, two labels or `positive` make a DFA's traces, more
    /// labels a classifier's, and outputs with no labels a Mealy machine's.
    pub kind: Option<Kind>,
    /// The text's encoding, such as `windows-1252`, in place of UTF-8 or what XES declares.
    pub text_encoding: Option<String>,
    /// The character between a table's cells, in place of trying tab, semicolon, comma and bar.
    pub separator: Option<u8>,
    /// Whether a table has a header, in place of judging by its first rows.
    pub header: Option<bool>,
    /// The column or JSON key that holds a whole trace.
    pub trace_column: Option<String>,
    /// The column, JSON key or XES attribute that holds the label.
    pub label_column: Option<String>,
    /// The column, JSON key or XES attribute that holds a trace's id.
    pub case_column: Option<String>,
    /// The column, JSON key or XES attribute that holds one event's symbol.
    pub symbol_column: Option<String>,
    /// Further parts of the symbol, each joined on with `+`.
    pub more_symbol_columns: Vec<String>,
    /// The column, JSON key or XES attribute that holds an event's output, or a trace's outputs.
    pub output_column: Option<String>,
    /// The XES classifier whose keys make the symbol.
    pub classifier: Option<String>,
    /// The column, JSON key or XES attribute that orders a case's events.
    pub time_column: Option<String>,
    /// Further parts of the time, each joined on with a space.
    pub more_time_columns: Vec<String>,
    /// How times are spelled, as for `strptime`. ISO 8601 and numbers need none.
    pub time_format: Option<String>,
    /// Keeps a case's events in file order, whatever their times.
    pub file_order: bool,
    /// The column, JSON key or XES attribute that holds an event's phase.
    pub lifecycle_column: Option<String>,
    /// What to do with phases such as `start` and `complete`.
    pub lifecycle: Option<Lifecycle>,
    /// A table of case ids and labels, to be read in place of the traces' own labels.
    /// `label_column` then names one of its columns.
    pub labels: Option<PathBuf>,
    /// Labels each trace with its file's name, without the extension.
    pub label_by_file: bool,
    /// How labels on events become the case's. Without it they must agree.
    pub case_label: Option<CaseLabel>,
    /// The label of the traces to accept. Every other label is negative.
    pub positive: Option<String>,
    /// Leaves every trace without its label or outputs, whatever the file says.
    pub ignore_labels: bool,
    /// How a trace cell splits into symbols.
    pub splitting: Option<Splitting>,
    /// The text between the symbols of a trace cell. It overrides `splitting`.
    pub symbol_separator: Option<String>,
    /// The alphabet of a model at hand. It only decides the splitting, when that is not given.
    pub known_alphabet: Option<Alphabet>,
    /// The classes or outputs of a model at hand, whose spellings are kept.
    pub known_outputs: Option<Alphabet>,
    /// How a model's training file was read. It fills in the options left open, where it fits.
    pub remembered: Option<Reading>,
}

impl ReadOptions {
    /// Whether some option makes sense only for a table.
    pub(super) fn describes_table(&self) -> bool {
        let has_column = Role::MAIN.iter().any(|role| role.is_given(self));
        has_column || self.separator.is_some() || self.header.is_some()
    }
}

/// What becomes of an event's phase. An event with no phase is always kept as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lifecycle {
    /// Only completions are kept.
    Complete,
    /// The phase is part of the symbol, as in `pack+start`.
    Join,
    /// Every event is kept, under its activity alone.
    Ignore,
}

/// How the labels on a case's events become one. Events with no label have no say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CaseLabel {
    /// The case is positive if any event is.
    Any,
    /// The case is positive only if every event is.
    All,
    /// The last event decides.
    Last,
}

/// How a cell that holds a whole trace splits into symbols.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Splitting {
    /// At whitespace.
    Words,
    /// Each character but whitespace is a symbol.
    Chars,
    /// At commas, or as NumPy prints an array. Brackets round the cell and quotes round a symbol are dropped, so
    /// `['open', 'log in']` has two symbols.
    List,
    /// At [`ReadOptions::symbol_separator`].
    Separator,
}

impl fmt::Display for Splitting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Words => "words",
            Self::Chars => "chars",
            Self::List => "list",
            Self::Separator => "separated symbols",
        })
    }
}
