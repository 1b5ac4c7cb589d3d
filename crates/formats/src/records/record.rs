//! What every format gives: records of cells, in columns that have names.

use foldhash::fast::RandomState;
use std::collections::HashMap;

use crate::roles::{Role, has_meaning};
use crate::{Problem, ReadError, ReadOptions, Schema, Warning, limits};

/// A source of records.
pub(crate) trait Records {
    /// Fills in the next record, or answers `false` at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError>;

    /// The columns so far. More may come, and none moves. They are empty where there is no header.
    fn names(&self) -> &[String];

    /// Asked for once, at the end.
    fn warnings(&mut self) -> Vec<Warning> {
        Vec::new()
    }
}

/// Records, with what opening them decided.
pub(crate) struct Opened<'a> {
    pub records: Box<dyn Records + 'a>,
    pub schema: Schema,
    /// The columns whose roles the format itself tells.
    pub declared: Vec<(Role, Vec<usize>)>,
    /// Whether it has its own way to leave a value out, so that `NA` is only text.
    pub has_nulls: bool,
}

#[derive(Default, Clone)]
pub(crate) struct Record {
    pub line: usize,
    pub text: String,
    pub cells: Vec<Cell>,
    /// The number of its case, in a format that groups events by itself.
    pub case: Option<u32>,
    /// Whether it only tells of its case, and is no event.
    pub is_eventless: bool,
    /// Whether it goes on from the record before it, as a stack trace does.
    pub is_continuation: bool,
    /// Whether some of its bytes may not have been text.
    pub may_be_garbled: bool,
    /// Whether the file ends in it, with no line end.
    pub is_unended: bool,
}

/// A part of its record's text.
#[derive(Default, Clone, Copy)]
pub(crate) struct Cell {
    pub start: u32,
    pub end: u32,
    pub content: Content,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub(crate) enum Content {
    #[default]
    Absent,
    Text,
    /// A JSON array.
    List,
}

impl Record {
    pub fn clear(&mut self, line: usize) {
        self.text.clear();
        self.cells.clear();
        (self.line, self.case, self.is_continuation) = (line, None, false);
        (self.is_eventless, self.may_be_garbled, self.is_unended) = (false, false, false);
    }

    /// Keeps its own buffers.
    pub fn copy_from(&mut self, other: &Self) {
        self.clear(other.line);
        self.text.push_str(&other.text);
        self.cells.extend(&other.cells);
        (self.case, self.may_be_garbled) = (other.case, other.may_be_garbled);
    }

    #[inline]
    pub fn set(&mut self, column: usize, text: &str, content: Content) {
        let start = self.text.len() as u32;
        self.text.push_str(trimmed(text));
        self.cells
            .resize(self.cells.len().max(column + 1), Cell::default());
        let end = self.text.len() as u32;
        self.cells[column] = Cell {
            start,
            end,
            content,
        };
    }

    /// Empty if the record lacks it.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column);
        cell.map_or("", |cell| {
            &self.text[cell.start as usize..cell.end as usize]
        })
    }

    #[inline]
    pub fn content(&self, column: usize) -> Content {
        self.cells
            .get(column)
            .map_or(Content::Absent, |cell| cell.content)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.texts().filter(|text| !text.is_empty())
    }
}

#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] | [first @ last]
            if first.is_ascii_graphic() && last.is_ascii_graphic() =>
        {
            text
        }
        _ => text.trim(),
    }
}

/// Past this many keys, which may be data themselves, only those that mean something get a column.
const ANY_KEYS: usize = 500;

/// The columns of a format in which each record names its own.
pub(crate) struct Keys {
    pub names: Vec<String>,
    columns: HashMap<String, usize, RandomState>,
    options: ReadOptions,
}

impl Keys {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            names: Vec::new(),
            columns: HashMap::default(),
            options: options.clone(),
        }
    }

    #[inline]
    pub fn column(&mut self, key: &str) -> Result<Option<usize>, Problem> {
        if let Some(&column) = self.columns.get(key) {
            return Ok(Some(column));
        } else if self.names.len() >= ANY_KEYS && !has_meaning(key, &self.options) {
            return Ok(None);
        }
        Problem::check_limit(self.names.len() + 1, limits::COLUMNS, "columns")?;
        self.columns.insert(key.to_owned(), self.names.len());
        self.names.push(key.to_owned());
        Ok(Some(self.names.len() - 1))
    }
}
