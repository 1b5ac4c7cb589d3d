//! A table's text as rows of trimmed cells.

use csv::{ReaderBuilder, StringRecord};

use crate::{Problem, ReadError, limits};

/// A table's text and the character between its cells.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a> {
    pub text: &'a str,
    pub separator: u8,
}

pub(super) struct Row<'a> {
    pub line: usize,
    /// As the file has it, with its quotes.
    pub raw: &'a str,
    pub spans_lines: bool,
    record: &'a StringRecord,
}

impl Row<'_> {
    pub fn width(&self) -> usize {
        self.record.len()
    }

    /// The cell in this column, which is empty if the row does not reach it.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.record.get(column).map_or("", trimmed)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(trimmed)
    }

    /// One empty cell is `""`, as pandas writes the empty word; several are a spreadsheet's gap.
    fn is_blank(&self) -> bool {
        self.cells().all(str::is_empty) && (self.width() > 1 || !self.raw.contains('"'))
    }
}

/// After padding, as in `1, "a b"`, the CSV reader leaves the quotes on.
#[inline]
pub(crate) fn trimmed(cell: &str) -> &str {
    if let [first, .., last] | [first @ last] = cell.as_bytes()
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return cell;
    }
    let text = cell.trim();
    let unquoted = || text.strip_prefix('"')?.strip_suffix('"');
    let is_padded = cell.starts_with(char::is_whitespace);
    is_padded.then(unquoted).flatten().unwrap_or(text)
}

/// The CSV reader forgives a quote that never closes, or that another cell's opening quote closes.
fn has_open_quote(row: &str, separator: char) -> bool {
    let mut rest = row;
    loop {
        let mut spans_lines = false;
        while let Some(quoted) = rest.strip_prefix('"') {
            let Some((inside, after)) = quoted.split_once('"') else {
                return true;
            };
            spans_lines |= inside.contains('\n');
            rest = after;
        }
        let (after_quotes, next) = rest.split_once(separator).unwrap_or((rest, ""));
        if spans_lines && !after_quotes.trim().is_empty() {
            return true;
        } else if next.is_empty() {
            return false;
        }
        rest = next;
    }
}

impl Sheet<'_> {
    /// Visits the rows that are not blank, until `visit` answers `false`.
    pub fn visit_while(
        &self,
        mut visit: impl FnMut(&Row<'_>) -> Result<bool, ReadError>,
    ) -> Result<(), ReadError> {
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .from_reader(self.text.as_bytes());
        let mut record = StringRecord::new();
        loop {
            let before = reader.position().clone();
            let has_row = reader.read_record(&mut record);
            if !has_row.map_err(std::io::Error::from)? {
                return Ok(());
            }
            // The reader's position is from before it skipped empty lines.
            let span = before.byte() as usize..reader.position().byte() as usize;
            let with_gap = self.text.get(span).unwrap_or_default();
            let raw = with_gap.trim_start_matches('\n');
            let line = before.line() as usize + with_gap.len() - raw.len();
            let line_ends = reader.position().line() as usize - line;
            let spans_lines = line_ends > usize::from(raw.ends_with('\n'));
            let is_last = reader.position().byte() as usize == self.text.len();
            if (spans_lines || is_last) && has_open_quote(raw, self.separator.into()) {
                return Err(Problem::UnclosedQuote.at(line));
            }
            Problem::check_limit(record.len(), limits::COLUMNS, "columns")
                .map_err(|problem| problem.at(line))?;
            let record = &record;
            let row = Row {
                line,
                raw,
                spans_lines,
                record,
            };
            if !row.is_blank() && !visit(&row)? {
                return Ok(());
            }
        }
    }
}
