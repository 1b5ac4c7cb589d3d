//! A sign, then symbols, on each line.

use super::text::content_lines;
use super::{Collector, Problem, ReadError};

pub(super) fn parse(text: &str, collector: &mut Collector<'_>) -> Result<(), ReadError> {
    for (number, line) in content_lines(text) {
        let Some((sign, names)) = split_trace(line) else {
            let expected = "StaMinA's `+`, `-` or `?` and a space (`format` names another format)";
            return Err(Problem::unexpected(expected, line).at(number));
        };
        collector.add_line(number, names.split_whitespace(), sign)?;
    }
    Ok(())
}

/// The sign and what follows it.
pub(super) fn split_trace(line: &str) -> Option<(&str, &str)> {
    let (sign, names) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    matches!(sign, "+" | "-" | "?").then_some((sign, names))
}
