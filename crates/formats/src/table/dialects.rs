//! What Excel and R say about a table in its first rows.

use std::collections::HashSet;

use super::layout::{SEPARATORS, TopRow};

/// Excel's `sep=;` line, or the quoted names with spaces between them of R's `write.table`.
pub(super) fn declared_separator(text: &str) -> Option<u8> {
    let first = text.lines().next()?;
    if let Some(declared) = first.trim_start_matches('"').strip_prefix("sep=") {
        return declared.bytes().next().filter(u8::is_ascii);
    }
    let names = first.strip_prefix('"')?.strip_suffix('"')?;
    let is_spaced = names.contains("\" \"")
        && names.split("\" \"").all(|name| !name.contains('"'))
        && !names.bytes().any(|byte| SEPARATORS.contains(&byte));
    is_spaced.then_some(b' ')
}

/// R's `write.table` gives row names no header cell, so this adds an empty one.
///
/// A stray separator in every row gives the same shape. It is ruled out where the names are in
/// quotes, or are numbers before a tab or space.
pub(super) fn head_row_names(rows: &mut [TopRow], separator: u8) {
    let [header, data @ ..] = rows else { return };
    let mut names = HashSet::new();
    let has_name = |row: &TopRow| {
        let is_number = separator.is_ascii_whitespace() && row.cells[0].parse::<u64>().is_ok();
        row.cells.len() == header.cells.len() + 1
            && (row.starts_quoted && header.starts_quoted || is_number)
    };
    if (header.cells.len() > 1 || header.starts_quoted)
        && data
            .iter()
            .all(|row| has_name(row) && names.insert(&row.cells[0]))
        && data
            .iter()
            .any(|row| !row.cells[header.cells.len()].is_empty())
        && data[0].cells[0].contains(|c: char| c.is_ascii_digit() || header.cells.len() > 1)
    {
        header.cells.insert(0, String::new());
    }
}
