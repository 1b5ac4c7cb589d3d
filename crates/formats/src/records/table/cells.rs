//! A table's text as rows of trimmed cells.

use deepdfa_datasets::{message, option};
use memchr::memchr;

use crate::records::record::{Cell, Content, Record, trimmed};
use crate::records::text::Text;
use crate::{Problem, ReadError, limits};

/// With no separator, a line is one cell. A line of `row_width` cells is never taken for part of a quoted one.
pub(super) fn read_row(
    text: &mut Text<'_>,
    separator: Option<u8>,
    row_width: Option<usize>,
    record: &mut Record,
) -> Result<bool, ReadError> {
    let separator = separator.unwrap_or(b'\n');
    loop {
        record.clear(text.line + 1);
        if !text.add_line(record)? {
            return Ok(false);
        }
        while !split(record, separator) {
            extend(text, separator, row_width, record)?;
        }
        Problem::check_limit(record.cells.len(), limits::COLUMNS, "columns")
            .map_err(|problem| problem.at(record.line))?;
        // One empty cell is `""`, as pandas writes the empty word; several are a spreadsheet's gap.
        if record.filled().next().is_some() || record.cells.len() == 1 && record.text.contains('"')
        {
            return Ok(true);
        }
    }
}

/// Adds lines up to one that may close the open quote.
fn extend(
    text: &mut Text<'_>,
    separator: u8,
    row_width: Option<usize>,
    record: &mut Record,
) -> Result<(), ReadError> {
    loop {
        record.text.push('\n');
        let start = record.text.len();
        if !text.add_line(record)? {
            return Err(unclosed().at(record.line));
        }
        let (line, separator) = (&record.text[start..], char::from(separator));
        let after =
            closing_quote(line.as_bytes(), 0).map(|(at, _)| line[at + 1..].trim_start_matches(' '));
        // A row may lack its last cell. Prose has a space after each comma.
        let cells = line.split(separator).count();
        let is_row = cells > 1
            && row_width.is_some_and(|width| cells == width || cells + 1 == width)
            && !line
                .split(separator)
                .skip(1)
                .any(|cell| cell.starts_with(' '));
        match after {
            Some(after) if after.is_empty() || after.starts_with(separator) => return Ok(()),
            None if !is_row => {}
            // The line is the next row, whose own opening quote may have closed this one.
            _ => {
                if !record.is_unended {
                    text.unread_line();
                }
                return Err(unclosed().at(record.line));
            }
        }
    }
}

fn unclosed() -> Problem {
    Problem::BadRecord(message![
        "a quote opens on this line, and runs into the next rows or is never closed; if a cell does hold lines that look like rows, give ",
        option("separator"),
    ])
}

/// Answers `false` if the text ends inside quotes.
#[inline]
fn split(record: &mut Record, separator: u8) -> bool {
    record.cells.clear();
    let (line, mut start, mut escaped) = (record.text.as_str(), 0, Vec::new());
    let next_separator = |from: usize| {
        line.as_bytes()[from..]
            .iter()
            .position(|&byte| byte == separator)
            .map_or(line.len(), |at| from + at)
    };
    while start <= line.len() && record.cells.len() <= limits::COLUMNS {
        let mut end = next_separator(start);
        let mut cell = trimmed(&line[start..end]);
        if cell.starts_with('"') {
            let opening = cell.as_ptr() as usize - line.as_ptr() as usize;
            let Some((closing, has_escapes)) = closing_quote(line.as_bytes(), opening + 1) else {
                return false;
            };
            end = next_separator(closing + 1);
            cell = &line[opening + 1..closing];
            if line[closing + 1..end].trim().is_empty() {
                escaped.extend(has_escapes.then_some(record.cells.len()));
            } else {
                cell = &line[opening..end];
            }
            cell = trimmed(cell);
        }
        let from = cell.as_ptr() as usize - line.as_ptr() as usize;
        record.cells.push(Cell {
            start: from as u32,
            end: (from + cell.len()) as u32,
            content: Content::Text,
        });
        start = end + 1;
    }
    for column in escaped {
        let plain = record.cell(column).replace("\"\"", "\"");
        record.set(column, &plain, Content::Text);
    }
    true
}

/// Also says whether doubled quotes came before it.
fn closing_quote(line: &[u8], start: usize) -> Option<(usize, bool)> {
    let mut from = start;
    loop {
        let at = from + memchr(b'"', &line[from..])?;
        if line.get(at + 1) != Some(&b'"') {
            return Some((at, from > start));
        }
        from = at + 2;
    }
}

/// Whether a row is one that a shell or a writer puts round a table: a rule, or a count of its rows.
pub(super) fn is_furniture(row: &Record) -> bool {
    let Some(first) = row
        .filled()
        .next()
        .filter(|first| first.starts_with(['-', '=', '+', ':', '(']) || row.cells.len() == 1)
    else {
        return false;
    };
    let is_rule = |cell: &str| {
        cell.bytes().all(|byte| b"-=+: ".contains(&byte))
            && (cell.contains("---") || cell.contains("==="))
    };
    let after_number = first
        .trim_start_matches('(')
        .trim_start_matches(|c: char| c.is_ascii_digit());
    let is_count = after_number.len() + 1 < first.len() + usize::from(!first.starts_with('('))
        && after_number.strip_prefix(" row").is_some_and(|rest| {
            rest.trim_start_matches('s')
                .chars()
                .next()
                .is_none_or(|c| !c.is_alphanumeric())
        });
    row.filled().all(is_rule) || is_count && row.filled().count() == 1
}

/// Whether a row has a spreadsheet's word for totals, and otherwise only numbers.
#[inline]
pub(super) fn is_totals(row: &Record) -> bool {
    let first = row.cell(0).trim_end_matches(':');
    (first == "Sum"
        || ["total", "totals", "grand total", "subtotal"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word)))
        && row
            .filled()
            .skip(1)
            .all(|cell| !cell.contains(char::is_alphabetic))
}
