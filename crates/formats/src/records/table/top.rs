//! The first rows of a table: its separator, and its header if that has names that we know.

use std::collections::HashSet;

use super::cells::{is_furniture, read_row};
use crate::cells::labels::known;
use crate::records::record::Record;
use crate::records::text::Text;
use crate::roles::{Names, Role};
use crate::{Problem, ReadError, ReadOptions};

const SEPARATORS: [u8; 4] = *b"\t;,|";
/// How many rows are looked at, and how many of them for a header.
pub(crate) const SAMPLE: usize = 1000;
const HEADER_SAMPLE: usize = 50;

pub(super) struct Top {
    /// `None` where a line is one cell.
    pub separator: Option<u8>,
    /// The lines above this are a title or the header.
    pub first_line: usize,
    /// The lines that are left out with no header to show where a title ends.
    pub titles: Vec<usize>,
    /// One for each column, empty where there is no header.
    pub names: Vec<String>,
    pub has_header: bool,
    pub has_data: bool,
    pub starts_with_symbols: bool,
    pub declared: Vec<(Role, Vec<usize>)>,
}

/// The first rows, as read with one separator.
pub(super) struct Reading {
    pub separator: Option<u8>,
    pub rows: Vec<Record>,
}

/// With each separator that the table may have, the likeliest first.
pub(super) fn readings(head: &str, options: &ReadOptions) -> Result<Vec<Reading>, ReadError> {
    let remembered = options.recall(|schema| u8::try_from(schema.separator?).ok());
    let separators = match options.separator.or_else(|| declared_separator(head)) {
        Some(separator) => vec![separator],
        None => remembered.into_iter().chain(SEPARATORS).collect(),
    };
    let (mut readings, mut failure) = (Vec::new(), None);
    for separator in separators {
        let (reading, fault) = Reading::of(head, Some(separator));
        failure = fault.or(failure);
        if reading.data().count() > 0 {
            readings.push(reading);
        }
    }
    match failure {
        Some(failure)
            if readings.is_empty() || matches!(*failure.problem, Problem::PastLimit { .. }) =>
        {
            Err(failure)
        }
        _ if readings.is_empty() => Err(Problem::no_traces().into()),
        _ => Ok(readings),
    }
}

/// The reading whose header names the most roles.
pub(super) fn with_known_names(readings: &[Reading], options: &ReadOptions) -> Option<Top> {
    let headed = readings.iter().filter(|_| options.header != Some(false));
    let headed = headed.filter_map(|reading| Some((reading, reading.header(options)?)));
    // Of equals `max_by_key` takes the last, and the first is to win.
    let (reading, (index, _)) = headed
        .rev()
        .max_by_key(|(reading, (_, roles))| (*roles, reading.regularity().0))?;
    Some(reading.under(index, options))
}

impl Reading {
    /// The rows up to the first fault, which reading them in earnest will meet again.
    pub fn of(head: &str, separator: Option<u8>) -> (Self, Option<ReadError>) {
        let (mut text, mut rows, mut row) = (
            Text::of_utf8(head.as_bytes()),
            Vec::new(),
            Record::default(),
        );
        let fault = loop {
            match read_row(&mut text, separator, None, &mut row) {
                Ok(true) if row.text.len() > 2 && is_furniture(&row) && separator.is_some() => {}
                Ok(true) if rows.len() < SAMPLE => rows.push(row.clone()),
                outcome => break outcome.err(),
            }
        };
        (Self { separator, rows }, fault)
    }

    pub fn data(&self) -> impl Iterator<Item = &Record> + Clone {
        self.rows.iter().filter(|row| !is_comment(row))
    }

    /// The most rows that agree on a width of 2 or more, and that width.
    pub fn regularity(&self) -> (usize, usize) {
        let mut widths = Vec::from_iter(
            self.data()
                .map(|row| row.cells.len())
                .filter(|&width| width > 1),
        );
        widths.sort_unstable();
        widths
            .chunk_by(usize::eq)
            .map(|same| (same.len(), same[0]))
            .max()
            .unwrap_or((0, 1))
    }

    /// The first row that names the most roles, and how many.
    fn header(&self, options: &ReadOptions) -> Option<(usize, usize)> {
        let candidates =
            self.rows
                .iter()
                .take(HEADER_SAMPLE)
                .enumerate()
                .filter_map(|(index, row)| {
                    let cells = Vec::from_iter(row.texts().map(str::to_owned));
                    let names = Names::new(&cells, None, options);
                    // A trace `e1,e2,e3` looks like the header of a column a step, but a header's cells do not recur.
                    let recurs = || {
                        self.rows[index + 1..].iter().any(|other| {
                            other
                                .filled()
                                .any(|cell| row.filled().any(|own| own == cell))
                                && !other.texts().eq(row.texts())
                        })
                    };
                    let has_steps = names.steps().len() > 1
                        && (names.has(Role::Label)
                            || names.has(Role::Case)
                            || index == 0 && !recurs());
                    let roles = Role::MAIN
                        .iter()
                        .filter(|&&role| names.has(role) || role == Role::Trace && has_steps)
                        .count();
                    // One name alone may be a trace that happens to read `word`.
                    let mut above = self.rows[..index].iter().filter(|row| !is_comment(row));
                    let is_plausible = above
                        .all(|title| title.filled().count() == 1 && row.filled().count() > 1)
                        && (has_steps || row.texts().all(|cell| known(cell).is_none()));
                    (roles > 1 || roles == 1 && is_plausible).then_some((index, roles))
                });
        candidates.rev().max_by_key(|&(_, roles)| roles)
    }

    /// The table that has this row for its header.
    pub fn under(&self, index: usize, options: &ReadOptions) -> Top {
        let (header, data) = (&self.rows[index], &self.rows[index + 1..]);
        let mut names = Vec::from_iter(header.texts().map(str::to_owned));
        if self.has_row_names(header, data) {
            names.insert(0, String::new());
        }
        Top {
            separator: self
                .separator
                .filter(|_| names.len() > 1 || options.separator.is_some()),
            first_line: header.line + header.text.matches('\n').count() + 1,
            titles: Vec::new(),
            starts_with_symbols: Names::new(&names[..1], None, options).has(Role::Symbol),
            names,
            has_header: true,
            has_data: !data.is_empty(),
            declared: Vec::new(),
        }
    }

    /// R's `write.table` gives row names no header cell. A stray separator in every row gives the same
    /// shape, which is ruled out where the names are in quotes, or are numbers before a tab or space.
    fn has_row_names(&self, header: &Record, data: &[Record]) -> bool {
        let (width, is_quoted, mut names) = (
            header.cells.len(),
            |row: &Record| row.text.starts_with('"'),
            HashSet::new(),
        );
        let has_name = |row: &Record| {
            let is_number = self.separator.is_some_and(|own| own.is_ascii_whitespace())
                && row.cell(0).parse::<u64>().is_ok();
            row.cells.len() == width + 1 && (is_quoted(row) && is_quoted(header) || is_number)
        };
        (width > 1 || is_quoted(header))
            && data
                .iter()
                .take(HEADER_SAMPLE)
                .take_while(|row| row.text != header.text)
                .all(|row| has_name(row) && names.insert(row.cell(0)))
            && data.iter().any(|row| !row.cell(width).is_empty())
            && data[0]
                .cell(0)
                .contains(|c: char| c.is_ascii_digit() || width > 1)
    }
}

fn is_comment(row: &Record) -> bool {
    row.cell(0).starts_with("# ") || row.cell(0).starts_with("sep=")
}

/// Excel's `sep=;` line, or the quoted names with spaces between them of R's `write.table`.
fn declared_separator(head: &str) -> Option<u8> {
    let first = head.lines().next()?;
    if let Some(declared) = first.trim_start_matches('"').strip_prefix("sep=") {
        return declared.bytes().next().filter(u8::is_ascii);
    }
    let names = first.strip_prefix('"')?.strip_suffix('"')?;
    let is_spaced = names.contains("\" \"")
        && names.split("\" \"").all(|name| !name.contains('"'))
        && !names.bytes().any(|byte| SEPARATORS.contains(&byte));
    is_spaced.then_some(b' ')
}
