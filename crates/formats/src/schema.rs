use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Format, Window};

/// The columns, JSON keys or XES attributes of each role, such as `label`. A column with no name
/// is its number from 1.
pub type Columns = BTreeMap<String, Vec<String>>;

/// All that reading a file decided, as a model file keeps it.
///
/// Given as [`ReadOptions::remembered`](crate::ReadOptions::remembered), it settles whatever a new file leaves open,
/// and yields to every other option. Unknown and missing keys are allowed when it is deserialised.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schema {
    /// The format; of several files, the first one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    /// The encoding that was named. It applies where a new file is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_encoding: Option<String>,
    /// The sheet of a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The character between a table's cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// Whether a table has a header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    /// The width of a table whose columns go by number. They fit no other width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<usize>,
    /// The columns that were read.
    #[serde(skip_serializing_if = "Columns::is_empty")]
    pub columns: Columns,
    /// The columns that were not read, though their names are usual ones. They never stand in for one that is missing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// The regular expression that finds a case's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_pattern: Option<String>,
    /// How events with no case id are cut into traces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Window>,
    /// The templates of messages in free text, which are the symbols. The first that fits a message is its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<String>,
    /// How times are spelled, as for `strptime`, if that was said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_format: Option<String>,
    /// The order of a date's parts, such as `%d %m %Y`, where the times showed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<String>,
    /// Whether times play no part.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub file_order: bool,
    /// What becomes of phases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Lifecycle>,
    /// How labels on events become the case's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_label: Option<CaseLabel>,
    /// How a trace cell splits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub splitting: Option<Splitting>,
    /// The text between symbols, with [`Splitting::Separator`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol_separator: Option<String>,
    /// The label of the traces to accept, unless the labels speak for themselves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// The other labels, by which a file with no positive trace is known to fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub negative: Vec<String>,
}

impl Schema {
    /// This, with all that it leaves open as an earlier file had it.
    pub fn or(mut self, mut earlier: Self) -> Self {
        // A file of lines says nothing of tables, and numbered columns fit only their own width.
        if self.columns.is_empty()
            && self.format != Some(Format::Log)
            && !earlier.columns.is_empty()
        {
            (self.format, self.header) = (earlier.format, earlier.header);
            (self.width, self.unread) = (earlier.width, earlier.unread);
        }
        if self.case_pattern.is_none()
            && self.window.is_none()
            && !self.columns.contains_key("case")
        {
            (self.case_pattern, self.window) = (earlier.case_pattern, earlier.window);
        } else if !self.columns.contains_key("case") {
            earlier.columns.remove("case");
        }
        if self.templates.is_empty() {
            self.templates = earlier.templates;
        }
        self.file_order |= earlier.file_order && !self.columns.contains_key("time");
        if self.width == earlier.width {
            earlier.columns.retain(|role, names| {
                let is_taken = (self.columns.values().flatten()).any(|name| names.contains(name));
                !(is_taken || self.file_order && role == "time")
            });
            earlier.columns.append(&mut self.columns);
            self.columns = earlier.columns;
        }
        if self.splitting.is_none() {
            (self.splitting, self.symbol_separator) = (earlier.splitting, earlier.symbol_separator);
        }
        if self.positive.is_none() || self.positive == earlier.positive {
            self.positive = earlier.positive;
            self.negative.extend(earlier.negative);
            self.negative.sort();
            self.negative.dedup();
        }
        Self {
            text_encoding: self.text_encoding.or(earlier.text_encoding),
            sheet: self.sheet.or(earlier.sheet),
            separator: self.separator.or(earlier.separator),
            time_format: self.time_format.or(earlier.time_format),
            date_order: self.date_order.or(earlier.date_order),
            lifecycle: self.lifecycle.or(earlier.lifecycle),
            case_label: self.case_label.or(earlier.case_label),
            ..self
        }
    }
}

/// What becomes of an event's phase. An event with no phase is always kept as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
pub enum Splitting {
    /// At whitespace.
    Words,
    /// Each character but whitespace is a symbol.
    Chars,
    /// At commas, or as NumPy prints an array. Brackets round the cell and quotes round a symbol are dropped, so
    /// `['open', 'log in']` has two symbols.
    List,
    /// At [`Schema::symbol_separator`].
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
