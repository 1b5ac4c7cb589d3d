//! A header `N K`, then `length symbol...` on each line: Abbadingo with no labels.

use std::str::SplitWhitespace;

use super::Problem;

/// A line's label, which is empty, and its symbols.
pub(super) fn split_trace(line: &str) -> Result<(&str, SplitWhitespace<'_>), Problem> {
    let mut fields = line.split_whitespace();
    let Some(Ok(claimed)) = fields.next().map(str::parse) else {
        let expected = "PAutomaC's `length symbol...` (`format` names another format)";
        return Err(Problem::unexpected(expected, line));
    };
    match fields.clone().count() {
        found if found == claimed => Ok(("", fields)),
        found => Err(Problem::WrongLength { claimed, found }),
    }
}
