use std::fmt;

use deepdfa_automata::Alphabet;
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
    /// The column or XES attribute that holds one event's symbol.
    pub symbol_column: Option<String>,
    /// The label of the traces to accept. Every other label is negative.
    pub positive: Option<String>,
    /// Leaves every trace unlabelled, whatever the file says.
    pub ignore_labels: bool,
    /// How a trace cell splits into symbols.
    pub splitting: Option<Splitting>,
    /// The text between the symbols of a trace cell. It overrides `splitting`.
    pub symbol_separator: Option<String>,
    /// The alphabet of a model at hand. It only decides the splitting, when that is not given.
    pub known_alphabet: Option<Alphabet>,
    /// How a model's training file was read. It fills in the options left open, where it fits.
    pub remembered: Option<Reading>,
}

impl ReadOptions {
    /// Whether some option makes sense only for a table.
    pub(super) fn describes_table(&self) -> bool {
        let has_column = Role::ALL.iter().any(|role| role.is_given(self));
        has_column || self.separator.is_some() || self.header.is_some()
    }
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
    /// At commas. Brackets round the cell and quotes round a symbol are dropped, so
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
