//! Tables in text, with a row for each trace or for each event.

mod cells;
mod top;
mod unnamed;

use deepdfa_datasets::{message, option};

use super::record::{Opened, Record, Records};
use super::text::Text;
use crate::error::quoted;
use crate::warning::leave_out;
use crate::{Problem, ReadError, ReadOptions, Schema, Warning};
pub(super) use top::SAMPLE;
use top::Top;

struct Table<'a> {
    text: Text<'a>,
    top: Top,
    /// The width of a line that no quote may swallow.
    row_width: Option<usize>,
    /// Where each column now stands, under a later header with another order.
    moved: Option<Vec<usize>>,
    warnings: Vec<Warning>,
}

pub(super) fn open<'a>(
    text: Text<'a>,
    head: &str,
    options: &ReadOptions,
) -> Result<Opened<'a>, ReadError> {
    let mut top = find_top(head, options).map_err(|error| {
        match head.contains(char::REPLACEMENT_CHARACTER) {
            true => Problem::not_text().at(1 + head
                .split(char::REPLACEMENT_CHARACTER)
                .next()
                .unwrap_or_default()
                .matches('\n')
                .count()),
            false => error,
        }
    })?;
    let schema = Schema {
        separator: top.separator.map(char::from),
        header: Some(top.has_header),
        width: (!top.has_header).then_some(top.names.len()),
        ..Schema::default()
    };
    let mut warnings = Vec::new();
    top.titles
        .iter()
        .for_each(|&line| leave_out(&mut warnings, "above the table", line));
    let row_width = Some(top.names.len()).filter(|&width| width > 1 && options.separator.is_none());
    Ok(Opened {
        declared: std::mem::take(&mut top.declared),
        records: Box::new(Table {
            text,
            top,
            row_width,
            moved: None,
            warnings,
        }),
        schema,
        has_nulls: false,
    })
}

fn find_top(head: &str, options: &ReadOptions) -> Result<Top, ReadError> {
    let readings = top::readings(head, options)?;
    top::with_known_names(&readings, options)
        .map_or_else(|| unnamed::find(readings, head, options), Ok)
}

pub(super) fn has_known_names(head: &str, options: &ReadOptions) -> bool {
    top::readings(head, options)
        .is_ok_and(|readings| top::with_known_names(&readings, options).is_some())
}

/// Whether these lines of a stream show its columns, and a row of them.
pub(super) fn has_begun(head: &str, options: &ReadOptions) -> bool {
    find_top(head, options).is_ok_and(|top| top.names.len() > 1 && top.has_data)
}

impl Records for Table<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        let width = self.top.names.len();
        // What stands above the rows need not be a table's text at all.
        while self.text.line + 1 < self.top.first_line
            && self.text.add_line(&mut Record::default())?
        {}
        loop {
            if !cells::read_row(&mut self.text, self.top.separator, self.row_width, record)? {
                return Ok(false);
            }
            let (first, is_short) = (record.cell(0), record.cells.len() < width);
            let is_dressed =
                (self.top.has_header || is_short) && (width > 1 || first.starts_with(['(', '-']));
            if is_dressed && cells::is_furniture(record)
                || is_short && first.starts_with('#')
                || self.follow_header(record)?
            {
                continue;
            } else if width > 1 && cells::is_totals(record) && !self.top.starts_with_symbols {
                leave_out(&mut self.warnings, "of totals", record.line);
                continue;
            }
            if let Some(moved) = &self.moved {
                record.cells = Vec::from_iter(
                    moved
                        .iter()
                        .map(|&from| record.cells.get(from).copied().unwrap_or_default()),
                );
            } else if record.texts().skip(width).any(|cell| !cell.is_empty()) {
                let (found, separator) = (
                    record.cells.len(),
                    char::from(self.top.separator.unwrap_or_default()),
                );
                return Err(Problem::BadRecord(message![
                    "the table has {width} columns, but this row has {found}. A cell that holds the separator {separator:?} needs quotes; ",
                    option("separator"), " names another one",
                ])
                .at(record.line));
            } else if is_short && record.is_unended {
                return Err(Problem::cut_off().at(record.line));
            }
            return Ok(true);
        }
    }

    fn names(&self) -> &[String] {
        &self.top.names
    }

    fn warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings)
    }
}

impl Table<'_> {
    /// Whether the row is the header again, as in files that were joined. Its order then holds.
    #[inline]
    fn follow_header(&mut self, row: &Record) -> Result<bool, ReadError> {
        let names = &self.top.names;
        let is_name = |cell: &&str| names.iter().any(|name| name.eq_ignore_ascii_case(cell));
        let is_header = self.top.has_header
            && row.filled().take(2).any(|cell| is_name(&cell))
            && row
                .filled()
                .filter(is_name)
                .filter(|cell| cell.parse::<f64>().is_err())
                .count()
                * 2
                > row.filled().count();
        if !is_header {
            return Ok(false);
        }
        // R's row names have no cell in a header.
        let shift = usize::from(names[0].is_empty() && row.cells.len() + 1 == names.len());
        let find = |(column, name): (usize, &String)| match row
            .texts()
            .position(|cell| cell.eq_ignore_ascii_case(name))
        {
            _ if name.is_empty() || column >= shift && row.cell(column - shift) == name => {
                Ok(column)
            }
            Some(found) => Ok(found + shift),
            None => Err(Problem::Unfit(message![
                "this header lacks the column ",
                quoted(name),
                " of the first"
            ])
            .at(row.line)),
        };
        let moved: Vec<_> = names
            .iter()
            .enumerate()
            .map(find)
            .collect::<Result<_, _>>()?;
        self.moved = (row.cells.len() + shift != names.len()
            || !moved.iter().copied().eq(0..names.len()))
        .then_some(moved);
        Ok(true)
    }
}
