//! From one line of a stream to its cells, and which of them holds what.

use std::borrow::Cow;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use deepdfa_automata::Kind;

use crate::json::EventRecords;
use crate::roles::{Places, Role};
use crate::{Format, Lifecycle, Problem, ReadError, ReadOptions, table};

/// A title or stray lines may stand before the header or the first event, but no more than this many.
const LINES_BEFORE_EVENTS: usize = 20;

pub(super) struct Cells {
    options: ReadOptions,
    syntax: Option<Syntax>,
    lines_tried: usize,
    /// The latest line's cells, end to end.
    text: Vec<u8>,
    ends: Vec<usize>,
}

enum Syntax {
    Table(Box<Table>),
    Json(Box<EventRecords>),
}

struct Table {
    reader: Reader,
    header: Vec<String>,
    places: Places,
    separator: u8,
}

impl Cells {
    pub fn new(options: &ReadOptions) -> Result<Self, Problem> {
        let is_of_events = matches!(
            options.format,
            None | Some(Format::Events | Format::JsonLines)
        );
        if !is_of_events || options.trace_column.is_some() {
            return Err(Problem::NotForStream("a format of whole traces"));
        }
        if options.labels.is_some() || options.label_by_file || options.classifier.is_some() {
            return Err(Problem::NotForStream(
                "a source with `labels`, `label_by_file` or `classifier`",
            ));
        }
        let mut options = options.clone();
        options.ignore_labels = !options.kind.is_some_and(Kind::is_stepwise);
        Ok(Self {
            options,
            syntax: None,
            lines_tried: 0,
            text: Vec::new(),
            ends: Vec::new(),
        })
    }

    pub fn awaits_header(&self) -> bool {
        self.syntax.is_none()
    }

    /// Whether the line is a row, or its own fault. The outer error is that there is no header.
    pub fn read(&mut self, line: &str, number: usize) -> Result<Result<bool, Problem>, ReadError> {
        let line = line.trim_end_matches(['\n', '\r']);
        if line.trim().is_empty() {
            return Ok(Ok(false));
        }
        let is_comment = line.starts_with('#');
        if self.awaits_header() {
            if line.contains('\r') {
                return Err(Problem::NotForStream("text whose lines end in CR alone").into());
            }
            match self.start(line) {
                Ok(true) => return Ok(Ok(false)),
                Ok(false) => {}
                Err(_) if is_comment => return Ok(Ok(false)),
                Err(error) => return self.pass_over(*error.problem, number),
            }
        }
        let is_row = match &mut self.syntax {
            Some(Syntax::Table(table)) => table.split(line, &mut self.text, &mut self.ends),
            Some(Syntax::Json(records)) => records
                .split(line, &mut self.text, &mut self.ends)
                .map(|()| true),
            None => Ok(false),
        };
        Ok(if is_comment {
            is_row.or(Ok(false))
        } else {
            is_row
        })
    }

    /// Settles the syntax from a line, and says whether that is a header.
    fn start(&mut self, line: &str) -> Result<bool, ReadError> {
        if line.trim_start().starts_with('{') || self.options.format == Some(Format::JsonLines) {
            let records = EventRecords::new(line, &self.options)?;
            self.options = records.options().clone();
            self.syntax = Some(Syntax::Json(Box::new(records)));
            return Ok(false);
        }
        let (separator, header, places, options) = table::event_columns(line, &self.options)?;
        let (reader, has_header) = (
            ReaderBuilder::new().delimiter(separator).build(),
            !header.is_empty(),
        );
        self.syntax = Some(Syntax::Table(Box::new(Table {
            reader,
            header,
            places,
            separator,
        })));
        self.options = options;
        Ok(has_header)
    }

    fn pass_over(
        &mut self,
        problem: Problem,
        number: usize,
    ) -> Result<Result<bool, Problem>, ReadError> {
        self.lines_tried += 1;
        if self.lines_tried > LINES_BEFORE_EVENTS {
            return Err(Problem::NoEventColumns.at(number));
        }
        Ok(Err(match problem {
            Problem::UnknownColumns { names } | Problem::UnknownKeys { names } => {
                Problem::NoEvent { names }
            }
            other => other,
        }))
    }

    /// Fails if there were lines and none was a header.
    pub fn finish(&self) -> Result<(), ReadError> {
        if self.awaits_header() && self.lines_tried > 0 {
            return Err(Problem::NoEventColumns.into());
        }
        Ok(())
    }

    fn places(&self) -> Option<&Places> {
        Some(match self.syntax.as_ref()? {
            Syntax::Table(table) => &table.places,
            Syntax::Json(records) => records.places(),
        })
    }

    #[inline]
    pub fn text(&self, role: Role) -> Cow<'_, str> {
        let cell = |column| cell(&self.text, &self.ends, column);
        self.places()
            .map(|places| places.text(role, cell))
            .unwrap_or_default()
    }

    /// A phase that is part of the symbol already is not joined on again.
    pub fn lifecycle(&self) -> Option<Lifecycle> {
        let places = self.places()?;
        let is_in_name = places[Role::Symbol]
            .parts
            .contains(&places[Role::Lifecycle].first()?);
        self.options
            .lifecycle
            .filter(|&rule| rule != Lifecycle::Join || !is_in_name)
    }

    pub fn has_nulls(&self) -> bool {
        matches!(self.syntax, Some(Syntax::Json(_)))
    }
}

impl Table {
    fn split(
        &mut self,
        line: &str,
        text: &mut Vec<u8>,
        ends: &mut Vec<usize>,
    ) -> Result<bool, Problem> {
        text.resize(line.len() + 1, 0);
        ends.resize(line.len() + 1, 0);
        self.reader.reset();
        let (early, _, written, ended) = self.reader.read_record(line.as_bytes(), text, ends);
        let (result, _, _, last) =
            self.reader
                .read_record(b"\n", &mut text[written..], &mut ends[ended..]);
        if early != ReadRecordResult::InputEmpty {
            return Err(Problem::unexpected("one row on a line", line));
        } else if result != ReadRecordResult::Record {
            return Err(Problem::UnclosedQuote);
        }
        ends.truncate(ended + last);
        let cell = |column| cell(text, ends, column);
        let is_header = |(column, name): (usize, &String)| cell(column) == name;
        if (0..ends.len()).all(|column| cell(column).is_empty())
            || !self.header.is_empty() && self.header.iter().enumerate().all(is_header)
        {
            return Ok(false);
        }
        let needed = [Role::Case, Role::Symbol]
            .into_iter()
            .flat_map(|role| &self.places[role].parts);
        let expected = self
            .header
            .len()
            .max(needed.clone().max().map_or(0, |last| last + 1));
        let has_extra = !self.header.is_empty()
            && (expected..ends.len()).any(|column| !cell(column).is_empty());
        if has_extra || needed.into_iter().any(|&column| column >= ends.len()) {
            let (found, separator) = (ends.len(), self.separator.into());
            return Err(Problem::WrongWidth {
                found,
                expected,
                separator,
            });
        }
        self.places.check_twins(&self.header, cell).map(|()| true)
    }
}

/// Empty if the row does not reach the column.
#[inline]
fn cell<'a>(text: &'a [u8], ends: &[usize], column: usize) -> &'a str {
    let start = column.checked_sub(1).and_then(|before| ends.get(before));
    let bytes = ends
        .get(column)
        .map_or(&[][..], |&end| &text[*start.unwrap_or(&0)..end]);
    table::trimmed(str::from_utf8(bytes).unwrap_or_default())
}
