//! A table's text as rows of trimmed cells.

use csv::{ReaderBuilder, StringRecord};

use crate::files::{Problem, ReadError, limits};

/// A table's text and the character between its cells.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a> {
    pub text: &'a str,
    pub separator: u8,
}

pub(super) struct Row<'a> {
    pub line: usize,
    record: &'a StringRecord,
}

impl Row<'_> {
    pub fn width(&self) -> usize {
        self.record.len()
    }

    /// The cell in this column, if the row reaches it.
    pub fn cell(&self, column: usize) -> Option<&str> {
        self.record.get(column).map(trimmed)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(trimmed)
    }

    /// One empty cell is `""`, as pandas writes the empty word; several are a spreadsheet's gap.
    fn is_blank(&self, raw: &str) -> bool {
        self.cells().all(str::is_empty) && (self.width() > 1 || !raw.contains('"'))
    }
}

/// After padding, as in `1, "a b"`, the CSV reader leaves the quotes on.
fn trimmed(cell: &str) -> &str {
    let text = cell.trim();
    let unquoted = || text.strip_prefix('"')?.strip_suffix('"');
    let is_padded = cell.starts_with(char::is_whitespace);
    is_padded.then(unquoted).flatten().unwrap_or(text)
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
            if raw.trim_end().contains('\n') && raw.matches('"').count() % 2 == 1 {
                return Err(Problem::UnclosedQuote.at(line));
            }
            Problem::check_limit(record.len(), limits::COLUMNS, "columns")
                .map_err(|problem| problem.at(line))?;
            let record = &record;
            let row = Row { line, record };
            if !row.is_blank(raw) && !visit(&row)? {
                return Ok(());
            }
        }
    }
}
