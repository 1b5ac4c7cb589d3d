//! JSON records, one after another or inside one array. A nested key is `outer.inner`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::io::BufRead;

use deepdfa_datasets::message;
use serde::Deserializer as _;
use serde::de::{Error as _, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::lines::content_lines;
use super::record::{Content, Keys, Opened, Record, Records};
use super::text::Text;
use crate::error::printable;
use crate::{Format, Problem, ReadError, ReadOptions, Schema, limits};

const RECORD: &str = "a JSON object, or an array of objects or of [trace, label] pairs";

/// Words of brackets are traces too, so a key or an array with commas must follow.
pub(super) fn is_json(head: &str) -> bool {
    let start = |skipped| -> String {
        let characters = content_lines(head)
            .skip(skipped)
            .take(3)
            .flat_map(|(_, line)| line.chars());
        characters.filter(|c| !c.is_whitespace()).take(3).collect()
    };
    // JSON under a stray line, or as Python prints it, is told what is wrong with it.
    let starts_record = |start: String| {
        ["{\"", "{'"]
            .iter()
            .any(|own| start.trim_start_matches('[').starts_with(own))
    };
    let is_sound =
        || serde_json::from_str::<IgnoredAny>(head).map_or_else(|error| error.is_eof(), |_| true);
    (0..3).map(start).any(starts_record)
        || start(0).starts_with("[[") && head.contains(',') && is_sound()
}

pub(super) fn open<'a>(text: Text<'a>, options: &ReadOptions) -> Opened<'a> {
    Opened {
        records: Box::new(Json::new(text, options)),
        schema: Schema {
            format: Some(Format::JsonLines),
            ..Schema::default()
        },
        declared: Vec::new(),
        has_nulls: true,
    }
}

pub(super) struct Json<'a> {
    text: Text<'a>,
    keys: Keys,
    is_in_array: bool,
    /// Whether a whole record has been on one line, so that the next is too.
    has_lines: bool,
    /// Of the latest record.
    bytes: Vec<u8>,
}

impl Records for Json<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        let Some((line, _)) = self.next_record()? else {
            return Ok(false);
        };
        record.clear(line);
        let (text, may_be_garbled) = self.text.decoded(&self.bytes);
        record.may_be_garbled = may_be_garbled;
        let mut cells = Cells {
            keys: &mut self.keys,
            record,
            name: String::new(),
            depth: 0,
        };
        let added = match text
            .starts_with('[')
            .then(|| serde_json::from_str::<(&RawValue, &RawValue)>(&text))
        {
            None => cells.add(&text),
            Some(Ok((trace, label)))
                if trace.get().starts_with('[') && !label.get().starts_with('[') =>
            {
                cells
                    .add_under("trace", trace.get())
                    .and_then(|()| cells.add_under("label", label.get()))
            }
            _ => return Err(Problem::unexpected(RECORD, &text).at(line)),
        };
        added
            .map(|()| true)
            .map_err(|error| invalid(error).at(line))
    }

    fn names(&self) -> &[String] {
        &self.keys.names
    }
}

impl<'a> Json<'a> {
    pub fn new(text: Text<'a>, options: &ReadOptions) -> Self {
        Self {
            text,
            keys: Keys::new(options),
            is_in_array: false,
            has_lines: false,
            bytes: Vec::new(),
        }
    }

    /// The line on which it begins, and its bytes.
    pub fn next_record(&mut self) -> Result<Option<(usize, &[u8])>, ReadError> {
        if !self.pass_gap()? {
            return Ok(None);
        }
        let line = self.text.line + 1;
        self.take_record(line)?;
        Ok(Some((line, &self.bytes)))
    }

    /// Passes whitespace, comments, byte order marks, and the array's own brackets and commas. Says whether a record follows.
    fn pass_gap(&mut self) -> Result<bool, ReadError> {
        while let Some(&byte) = self.text.fill_buf()?.first() {
            // `[INFO]` begins a stray line, and no array.
            let opens_array = || {
                self.text.unread()[1..]
                    .trim_ascii_start()
                    .first()
                    .is_none_or(|next| b"{[]".contains(next))
            };
            match byte {
                b'[' if !self.is_in_array && opens_array() => self.is_in_array = true,
                b']' if self.is_in_array => self.is_in_array = false,
                b'{' => return Ok(true),
                b'[' if self.is_in_array => return Ok(true),
                b'\n' => self.text.line += 1,
                b' ' | b'\t' | b',' | 0xef | 0xbb | 0xbf => {}
                _ => {
                    let mut stray = Record {
                        line: self.text.line + 1,
                        ..Record::default()
                    };
                    if self.text.add_line(&mut stray)? && byte != b'#' {
                        return Err(Problem::unexpected(RECORD, &stray.text).at(stray.line));
                    }
                    continue;
                }
            }
            self.text.consume(1);
        }
        match self.is_in_array {
            true => {
                Err(Problem::damaged("JSON", "the file ends inside its array")
                    .at(self.text.line + 1))
            }
            false => Ok(false),
        }
    }

    /// Takes the bytes up to where the record's bracket closes, or where it was broken off. Python's `NaN` becomes `null`.
    fn take_record(&mut self, line: usize) -> Result<(), ReadError> {
        self.bytes.clear();
        let (mut depth, mut is_in_string, mut is_escaped, mut has_ended) =
            (0_usize, false, false, false);
        // The last byte outside a string, and the last such that is no space.
        let (mut previous, mut mark, mut non_numbers) = (0, 0, Vec::new());
        while !has_ended && !self.text.fill_buf()?.is_empty() {
            let (chunk, mut taken, mut lines) = (self.text.unread(), 0, 0);
            while !has_ended && let Some(&byte) = chunk.get(taken) {
                if is_in_string {
                    (is_in_string, has_ended) = (is_escaped || byte != b'"', byte == b'\n');
                    is_escaped = !is_escaped && byte == b'\\';
                    taken += usize::from(!has_ended);
                    continue;
                }
                match byte {
                    b'{' if previous == b'\n' && (self.has_lines || depth == 1 && mark != b':') => {
                        has_ended = true;
                        continue;
                    }
                    b'{' | b'[' => depth += 1,
                    b'}' | b']' => (depth, has_ended) = (depth - 1, depth == 1),
                    b'"' => is_in_string = true,
                    b'\n' => lines += 1,
                    b'N' | b'I' if !previous.is_ascii_alphabetic() => {
                        non_numbers.push(self.bytes.len() + taken - usize::from(previous == b'-'))
                    }
                    _ => {}
                }
                (previous, mark, taken) = (byte, if byte > b' ' { byte } else { mark }, taken + 1);
            }
            self.bytes.extend_from_slice(&chunk[..taken]);
            self.text.consume(taken);
            self.text.line += lines;
            Problem::check_limit(self.bytes.len(), limits::LINE_BYTES, "bytes in one record")
                .map_err(|problem| problem.at(line))?;
        }
        self.has_lines |= depth == 0 && self.text.line < line;
        if !non_numbers.is_empty() {
            self.bytes = with_nulls(&self.bytes, &non_numbers);
        }
        Ok(())
    }
}

fn with_nulls(bytes: &[u8], places: &[usize]) -> Vec<u8> {
    let (mut changed, mut done) = (Vec::new(), 0);
    for &at in places {
        if let Some(word) = ["NaN", "Infinity", "-Infinity"]
            .iter()
            .find(|word| bytes[at..].starts_with(word.as_bytes()))
        {
            changed.extend([&bytes[done..at], b"null"].concat());
            done = at + word.len();
        }
    }
    [&changed, &bytes[done..]].concat()
}

pub(super) fn invalid(error: serde_json::Error) -> Problem {
    let cause = format!("{error} of the record").replace(" at line 1 column ", " at column ");
    Problem::BadRecord(message!["not valid JSON: ", printable(&cause)])
}

/// Puts JSON values into a record. Numbers keep their spelling.
pub(super) struct Cells<'r> {
    pub keys: &'r mut Keys,
    pub record: &'r mut Record,
    pub name: String,
    pub depth: usize,
}

impl Cells<'_> {
    pub fn add_under(&mut self, key: &str, value: &str) -> Result<(), serde_json::Error> {
        let outer = self.name.len();
        self.name.extend([if outer > 0 { "." } else { "" }, key]);
        self.add(value).map(|()| self.name.truncate(outer))
    }

    fn add(&mut self, value: &str) -> Result<(), serde_json::Error> {
        if value.starts_with('{') {
            self.depth += 1;
            Problem::check_limit(self.depth, limits::NESTING, "nested objects")
                .map_err(serde_json::Error::custom)?;
            serde_json::Deserializer::from_str(value).deserialize_map(&mut *self)?;
            self.depth -= 1;
        } else if let Some(column) = self
            .keys
            .column(&self.name)
            .map_err(serde_json::Error::custom)?
            && value != "null"
        {
            let content = if value.starts_with('[') {
                Content::List
            } else {
                Content::Text
            };
            self.record.set(column, &text_of(value)?, content);
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Cells<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some((key, value)) = entries.next_entry::<&RawValue, &RawValue>()? {
            text_of(key.get())
                .and_then(|key| self.add_under(&key, value.get()))
                .map_err(A::Error::custom)?;
        }
        Ok(())
    }
}

/// A string's text, or any other value as it is written.
#[inline]
fn text_of(value: &str) -> Result<Cow<'_, str>, serde_json::Error> {
    match value
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(text) if text.contains('\\') => serde_json::from_str::<String>(value).map(Cow::Owned),
        text => Ok(text.unwrap_or(value).into()),
    }
}

/// What a list in a cell holds.
pub(crate) enum Item<'a> {
    Null,
    Text(&'a str),
    Belief(BTreeMap<String, f32>),
    Set(Vec<String>),
}

/// `expected` says what an item should be, and `visit` answers whether it was that.
pub(crate) fn visit_items(
    list: &str,
    expected: &str,
    mut visit: impl FnMut(Item<'_>) -> Result<bool, Problem>,
) -> Result<(), Problem> {
    for item in serde_json::from_str::<Vec<&RawValue>>(list).map_err(invalid)? {
        let item = item.get();
        let is_right = match item.as_bytes().first() {
            Some(b'[') => {
                serde_json::from_str(item).map_or(Ok(false), |names| visit(Item::Set(names)))?
            }
            Some(b'n') => visit(Item::Null)?,
            Some(b'{') => serde_json::from_str(item)
                .map_or(Ok(false), |weights| visit(Item::Belief(weights)))?,
            _ => visit(Item::Text(&text_of(item).map_err(invalid)?))?,
        };
        if !is_right {
            return Err(Problem::unexpected(expected, item));
        }
    }
    Ok(())
}
