//! Lines of free text. A record has the whole line, the time in its header, and its message.

mod header;
mod latest;
mod stamp;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lines::{self, content_lines};
use super::record::{Cell, Content, Opened, Record, Records};
use super::text::Text;
use super::{json, table, xes};
use crate::roles::Role;
use crate::{Format, ReadError, ReadOptions, Schema};
use latest::Latest;

/// How many lines are looked at to recognise a log.
const SAMPLE: usize = 200;
/// The starts of a stack trace's lines that are not indented.
#[rustfmt::skip]
const IN_STACK_TRACES: [&str; 5] = ["Caused by: ", "Traceback (", "During handling of the above", "The above exception", "Stack trace:"];
/// Colours for a terminal, and spaces that do not break.
static DRESSING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]|(\xa0)").expect("the pattern is valid"));

/// Whether it is no table, and its lines have headers or the options expect free text.
pub(super) fn is_log(head: &str, options: &ReadOptions) -> bool {
    let lines = content_lines(head).take(SAMPLE);
    let lines = Vec::from_iter(lines.map(|(_, line)| plain(line)));
    let is_entry = |line: &str| match header::around_time(line) {
        Some((before, stamp, after)) => {
            let mark = line.as_bytes()[line.len() - after.len() - 1];
            let is_cell = mark == b',' && !after.starts_with(' ') || after.starts_with(';');
            let is_sure = stamp.text.contains([':', ' ']) || before.len() + after.len() > 20;
            !is_cell && is_sure && after.contains(char::is_alphabetic)
        }
        None => header::has_marks(line),
    };
    let Some(first) = lines.first() else {
        return false;
    };
    let is_given = options.case_pattern.is_some() || options.window.is_some();
    let has_columns = |separator| {
        let mut widths = lines.iter().map(|line| line.matches(separator).count());
        widths
            .next()
            .is_some_and(|width| width > 0 && widths.all(|own| own == width))
    };
    let has_names = || {
        !first.contains(|c: char| c.is_ascii_digit())
            && [',', ';', '\t', '|'].into_iter().any(has_columns)
    };
    let is_other = || {
        let has_traces = || matches!(lines::recognise(head, false, options), Ok(Some(_)));
        // A log's second line may well be JSON.
        let is_timed = !first.starts_with(['{', '"'])
            && header::around_time(first).is_some_and(|own| !own.0.contains(['{', '"', '?']));
        table::has_known_names(head, options)
            || !is_timed
                && (has_names() || xes::is_xes(head) || json::is_json(head) || has_traces())
    };
    let has_headers = || {
        // Stack traces may be most of the lines.
        let unindented = head.lines().take(SAMPLE).filter(|line| !is_indented(line));
        let is_cut_otherwise = options.splitting.is_some()
            || options.symbol_separator.is_some()
            || options.recall(|schema| schema.header) == Some(false);
        !is_cut_otherwise
            && lines.iter().filter(|line| is_entry(line)).count() * 2 > unindented.count()
    };
    (is_given || options.recall(|schema| schema.format) == Some(Format::Log) || has_headers())
        && !is_other()
}

fn plain(line: &str) -> Cow<'_, str> {
    match memchr::memchr2(0x1b, 0xa0, line.as_bytes()) {
        Some(_) => DRESSING.replace_all(line, |found: &Captures<'_>| {
            found.get(1).map_or("", |_| " ")
        }),
        None => line.into(),
    }
}

fn undress(record: &mut Record) {
    if let Cow::Owned(own) = plain(&record.text) {
        record.text = own;
    }
}

fn is_indented(line: &str) -> bool {
    line.is_empty() || line.starts_with([' ', '\t'])
}

pub(super) fn open<'a>(text: Text<'a>, head: &str) -> Opened<'a> {
    let head = plain(head);
    let entries = || head.lines().take(SAMPLE).filter(|line| !is_indented(line));
    let timed = entries().filter_map(header::around_time).count();
    let roles = [Role::Case, Role::Time, Role::Symbol];
    Opened {
        records: Box::new(TextLog {
            text,
            names: ["line", "time", "message"].map(str::to_owned),
            latest: Latest::of(head.lines().take(SAMPLE)),
            has_times: false,
            are_times_usual: timed * 5 >= entries().count(),
            own_time: String::new(),
            message: String::new(),
            has_entry: false,
        }),
        schema: Schema {
            format: Some(Format::Log),
            ..Schema::default()
        },
        declared: (0..)
            .zip(roles)
            .map(|(column, role)| (role, vec![column]))
            .collect(),
        has_nulls: true,
    }
}

struct TextLog<'a> {
    text: Text<'a>,
    names: [String; 3],
    latest: Latest,
    has_times: bool,
    /// Where few lines have one, as a banner does, a line with none does not go on from the one above.
    are_times_usual: bool,
    own_time: String,
    /// Of the latest line that was not indented.
    message: String,
    /// Whether a line has begun at the margin or with a time, so that another can continue it.
    has_entry: bool,
}

impl Records for TextLog<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        loop {
            record.clear(self.text.line + 1);
            if !self.text.add_line(record)? {
                return Ok(false);
            }
            undress(record);
            if header::has_message_below(&record.text) && self.text.add_line(record)? {
                undress(record);
            }
            if !record.text.trim_start().is_empty() {
                break;
            }
        }
        let line = record.text.trim();
        record.is_continuation = self.has_entry
            && is_indented(&record.text)
            && header::around_time(line).is_none_or(|own| own.0.contains(char::is_lowercase));
        if !record.is_continuation {
            header::split(line, &mut self.own_time, &mut self.message);
            self.has_entry |= !is_indented(&record.text) || !self.own_time.is_empty();
            if self.own_time.is_empty() {
                record.is_continuation = IN_STACK_TRACES.iter().any(|own| line.starts_with(own))
                    || self.has_times && !header::has_level(line);
            } else {
                self.has_times = self.are_times_usual;
                self.latest.advance(&mut self.own_time);
            }
        }
        record.cells.push(Cell {
            start: 0,
            end: record.text.len() as u32,
            content: Content::Text,
        });
        record.set(1, &self.latest.time, Content::Text);
        record.set(2, &self.message, Content::Text);
        Ok(true)
    }

    fn names(&self) -> &[String] {
        &self.names
    }
}
