//! The formats that are not read, by name.

use std::collections::HashSet;

use deepdfa_datasets::{message, option_at};

use crate::{Problem, ReadError, ReadOptions};

/// How files that are not text begin, and what they are.
const BINARY: [(&[u8], &str); 9] = [
    (b"ARROW1", "an Arrow or Feather file"),
    (b"SQLite format 3", "an SQLite database"),
    (b"\x93NUMPY", "a NumPy array file"),
    (b"\x80\x04\x95", "a Python pickle"),
    (b"\x80\x05\x95", "a Python pickle"),
    (b"X\n\0\0\0", "an R data file"),
    (b"BZh", "a bzip2 archive"),
    (b"\xfd7zXZ", "an xz archive"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
];

pub(super) fn check_is_text(head: &[u8]) -> Result<(), ReadError> {
    let zero = memchr::memchr(0, head);
    let is_binary = || zero.is_some() || str::from_utf8(head).is_err();
    if let Some((_, kind)) = BINARY
        .iter()
        .find(|(start, _)| head.starts_with(start) && is_binary())
    {
        let advice = if kind.ends_with("archive") {
            "unpack it first"
        } else {
            "export it as CSV or Parquet"
        };
        return Err(Problem::Unreadable(message![
            "this is {kind}, which cannot be read: {advice}"
        ])
        .into());
    }
    zero.map_or(Ok(()), |at| {
        Err(Problem::not_text().at(1 + memchr::memchr_iter(b'\n', &head[..at]).count()))
    })
}

/// Fails on another tool's text, which would pass for a column of traces.
pub(super) fn check_is_ours(head: &str, options: &ReadOptions) -> Result<(), ReadError> {
    let is_rule =
        |line: &str| line.contains("-- --") || line.contains("--  --") || line.contains("─┬─");
    if head.lines().take(4).any(|line| {
        is_rule(line) && !line.contains(|c: char| c.is_alphanumeric() || "|+,;".contains(c))
    }) {
        return Err(Problem::Unreadable("this table is lined up for the eye, as an SQL shell prints it, and is not read: export it as CSV".into()).into());
    }
    let lines = Vec::from_iter(head.trim().lines().map(str::trim));
    let is_spmf =
        |line: &&str| line.ends_with(" -1 -2") || line.starts_with(['@', '#']) || line.is_empty();
    let is_gap = |line: &&str| line.bytes().all(|byte| matches!(byte, b'-' | b'='));
    let runs = || lines.split(is_gap).filter(|run| !run.is_empty());
    let has_a_line_an_event = || {
        let events = Vec::from_iter(runs().flatten());
        let has_dashes = lines
            .iter()
            .any(|line| line.starts_with("--") && is_gap(line));
        runs().filter(|run| run.len() > 1).count() * 2 > runs().count().max(2)
            && HashSet::<_>::from_iter(&events).len() * 3 <= events.len() * 2
            && events
                .iter()
                .all(|line| !line.contains([',', ';', '\t']) && (has_dashes || !line.contains(' ')))
    };
    let what = match options.splitting {
        None if head.contains(" -1 -2") && lines.iter().all(is_spmf) => {
            "SPMF's format, with -1 after each event and -2 after each trace"
        }
        None if has_a_line_an_event() => {
            "Texada's or Synoptic's format, with an event on each line and a gap between traces"
        }
        _ => return Ok(()),
    };
    Err(Problem::Unreadable(message![
        "this seems to be {what}, which is not read: write each trace on one line, with spaces between its symbols. If it is so already, give ",
        option_at("format", "table"),
    ])
    .into())
}
