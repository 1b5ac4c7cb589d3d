//! The records of a JSON text, one at a time: one after another, or inside one array.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::Object;
use crate::limits::LINE_BYTES;
use crate::text::content_lines;
use crate::{Problem, ReadError};

/// Words of brackets are traces too, so a key or a whole array with commas must follow.
pub(crate) fn is_json(text: &str) -> bool {
    let start = |skipped| -> String {
        let lines = content_lines(text).skip(skipped).take(3);
        let characters = lines.flat_map(|(_, line)| line.chars());
        characters.filter(|c| !c.is_whitespace()).take(3).collect()
    };
    // JSON under a stray line, or as Python prints it, is told what is wrong with it.
    let starts_record = |start: String| {
        let start = start.trim_start_matches('[');
        start.starts_with("{\"") || start.starts_with("{'")
    };
    (0..3).map(start).any(starts_record)
        || start(0).starts_with("[[")
            && text.contains(',')
            && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub(super) struct Records<'a> {
    rest: &'a str,
    line: usize,
    is_in_array: bool,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            line: 1,
            is_in_array: false,
        }
    }

    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count();
        self.rest = rest;
    }

    /// Passes whitespace, comments, and the array's own brackets and commas.
    fn pass_gap(&mut self) {
        while let Some(character) = self.rest.chars().next() {
            match character {
                '#' => {
                    self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
                    continue;
                }
                '[' if !self.is_in_array => self.is_in_array = true,
                ']' if self.is_in_array => self.is_in_array = false,
                ',' if self.is_in_array => {}
                '\n' => self.line += 1,
                _ if character.is_whitespace() => {}
                _ => return,
            }
            self.rest = &self.rest[character.len_utf8()..];
        }
    }

    fn record(&mut self) -> Result<Object, Problem> {
        // A parsed record is much larger than its text, so the parser is shown no more.
        let shown = &self.rest[..self.rest.floor_char_boundary(LINE_BYTES)];
        let mut values = Deserializer::from_str(shown).into_iter();
        let value = match values.next() {
            Some(Ok(value)) => value,
            Some(Err(error)) if error.is_eof() && shown.len() < self.rest.len() => {
                let (what, limit) = ("bytes in one record", LINE_BYTES);
                return Err(Problem::PastLimit { what, limit });
            }
            Some(Err(error)) => {
                let message = format!("{error} of the record");
                let message = message.replace(" at line 1 column ", " at column ");
                return Err(Problem::syntax("JSON", &message));
            }
            None => return Err(Problem::syntax("JSON", "the file ends inside its array")),
        };
        self.advance(values.byte_offset());
        match value {
            Value::Object(object) => Ok(object),
            Value::Array(pair) if matches!(&pair[..], [Value::Array(_), label] if !label.is_array()) => {
                Ok(["trace", "label"]
                    .map(str::to_owned)
                    .into_iter()
                    .zip(pair)
                    .collect())
            }
            other => {
                let expected = "an object, or an array of objects or of [trace, label] pairs";
                Err(super::unexpected(expected, &other))
            }
        }
    }
}

impl Iterator for Records<'_> {
    /// A record with its first line.
    type Item = Result<(usize, Object), ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.pass_gap();
        let line = self.line;
        let has_more = !self.rest.is_empty() || self.is_in_array;
        has_more.then(|| Ok((line, self.record().map_err(|problem| problem.at(line))?)))
    }
}
