//! Bytes as text, with `\n` ending each line.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use deepdfa_datasets::{message, option};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};
use quick_xml::events::Event;

use super::record::Record;
use super::source::Source;
use crate::error::quoted;
use crate::limits::LINE_BYTES;
use crate::{Problem, ReadError, ReadOptions};

const CHUNK_BYTES: usize = 1 << 16;
const DECLARATION_BYTES: u64 = 100;

pub(crate) struct Text<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// Where the part of the buffer that is yet to be read begins.
    start: usize,
    pub has_ended: bool,
    /// Whether NULs round a line are dropped, as a crash or a rotation leaves them in a log.
    pub has_holes: bool,
    follows_return: bool,
    /// The lines that have been read.
    pub line: usize,
    is_transcoded: bool,
    /// For bytes that are not UTF-8: the encoding that a model remembers.
    other: &'static Encoding,
}

impl<'a> Text<'a> {
    /// A byte order mark decides the encoding; without one it is as named or as XML declares, or else UTF-8.
    pub fn new(mut source: Source<'a>, options: &ReadOptions) -> Result<Self, ReadError> {
        let remembered =
            options.recall(|schema| named(schema.text_encoding.as_ref()?.as_bytes()).ok());
        let encoding = match (Encoding::for_bom(&source.start), &options.text_encoding) {
            (Some((marked, length)), _) => {
                source.start.drain(..length);
                marked
            }
            (None, Some(name)) => named(name.as_bytes())?,
            (None, None) if source.start.contains(&0) => remembered.unwrap_or(UTF_8),
            (None, None) => declared(&mut source)?,
        };
        let reader = source.into_reader();
        let mut text = match encoding == UTF_8 {
            true => Self::of_utf8(reader),
            false => Self::of_utf8(
                DecodeReaderBytesBuilder::new()
                    .encoding(Some(encoding))
                    .bom_sniffing(false)
                    .build(reader),
            ),
        };
        (text.is_transcoded, text.other) = (
            encoding != UTF_8,
            remembered.map_or(UTF_8, Encoding::output_encoding),
        );
        Ok(text)
    }

    pub fn of_utf8(reader: impl Read + 'a) -> Self {
        Self {
            reader: Box::new(reader),
            buffer: Vec::new(),
            start: 0,
            has_ended: false,
            has_holes: false,
            follows_return: false,
            line: 0,
            is_transcoded: false,
            other: UTF_8,
        }
    }

    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// The whole lines that are at hand, or else the start of the first.
    pub fn head(&self) -> Cow<'_, str> {
        let end = memrchr(b'\n', self.unread()).filter(|_| !self.has_ended);
        self.decoded(&self.unread()[..end.map_or(self.unread().len(), |end| end + 1)])
            .0
    }

    /// Waits for more bytes, or for the end.
    pub fn fill(&mut self) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let old = self.buffer.len();
        self.buffer.try_reserve(CHUNK_BYTES)?;
        self.buffer.resize(old + CHUNK_BYTES, 0);
        let added = self.reader.read(&mut self.buffer[old..]);
        self.buffer.truncate(old + added.as_ref().unwrap_or(&0));
        self.has_ended = added? == 0;
        if self.follows_return || memchr(b'\r', &self.buffer[old..]).is_some() {
            let (mut end, mut at) = (old, old);
            while at < self.buffer.len() {
                at += usize::from(self.follows_return && self.buffer[at] == b'\n');
                let found = memchr(b'\r', &self.buffer[at..]);
                let length = found.map_or(self.buffer.len() - at, |found| found + 1);
                self.buffer.copy_within(at..at + length, end);
                (at, end, self.follows_return) = (at + length, end + length, found.is_some());
                if self.follows_return {
                    self.buffer[end - 1] = b'\n';
                }
            }
            self.buffer.truncate(end);
        }
        Ok(())
    }

    /// Also says whether some bytes may have been no text.
    #[inline]
    pub fn decoded<'b>(&self, bytes: &'b [u8]) -> (Cow<'b, str>, bool) {
        match str::from_utf8(bytes) {
            Ok(text) => (
                text.into(),
                self.is_transcoded || memchr(0, bytes).is_some(),
            ),
            Err(_) => self.other.decode_without_bom_handling(bytes),
        }
    }

    /// Adds the next line to a record's text, or answers `false` at the end.
    pub fn add_line(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        let mut searched = 0;
        let length = loop {
            match memchr(b'\n', &self.unread()[searched..]) {
                Some(end) => break searched + end,
                None if self.has_ended => break self.unread().len(),
                None => searched = self.unread().len(),
            }
            self.check_length(record, searched)?;
            self.fill()?;
        };
        if self.unread().is_empty() {
            return Ok(false);
        }
        self.check_length(record, length)?;
        let (line, may_be_garbled) = self.decoded(&self.unread()[..length]);
        // Files that were joined have a byte order mark at the start of each.
        let line = line.strip_prefix('\u{feff}').unwrap_or(&line);
        record
            .text
            .push_str(match self.has_holes && may_be_garbled {
                true => line.trim_matches('\0'),
                false => line,
            });
        record.may_be_garbled |= may_be_garbled;
        record.is_unended = length == self.unread().len();
        self.start += length + usize::from(!record.is_unended);
        self.line += 1;
        Ok(true)
    }

    /// Goes back before the line that was just read, which must have had its line end.
    pub fn unread_line(&mut self) {
        self.start = memrchr(b'\n', &self.buffer[..self.start - 1]).map_or(0, |end| end + 1);
        self.line -= 1;
    }

    #[inline]
    fn check_length(&mut self, record: &Record, more: usize) -> Result<(), ReadError> {
        Problem::check_limit(
            record.text.len() + more,
            LINE_BYTES,
            "bytes in one line or row",
        )
        .or_else(|problem| {
            self.skip_until(b'\n')?;
            self.line += 1;
            Err(problem.at(record.line))
        })
    }

    pub fn whole(mut self) -> Result<String, ReadError> {
        while !self.has_ended {
            self.fill()?;
        }
        String::from_utf8(self.buffer).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            Problem::not_text().at(1 + memchr_iter(b'\n', before).count())
        })
    }
}

impl Read for Text<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.fill_buf()?.read(buffer)?;
        self.consume(bytes);
        Ok(bytes)
    }
}

impl BufRead for Text<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.start == self.buffer.len() && !self.has_ended {
            self.fill()?;
        }
        Ok(self.unread())
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }
}

fn named(name: &[u8]) -> Result<&'static Encoding, Problem> {
    // Python and its XML writers spell one label in their own way.
    let label = if name.eq_ignore_ascii_case(b"latin-1") {
        b"latin1"
    } else {
        name
    };
    Encoding::for_label_no_replacement(label).ok_or_else(|| {
        let name = quoted(&String::from_utf8_lossy(name));
        let advice = " a name such as windows-1252, latin1, shift_jis or utf-16le";
        Problem::Unfit(message![
            "the encoding {name} is not known: give ",
            option("text_encoding"),
            advice
        ])
    })
}

fn declared(source: &mut Source<'_>) -> Result<&'static Encoding, ReadError> {
    if source.start.starts_with(b"<?xml")
        && source.look_ahead(DECLARATION_BYTES)? > 0
        && let Ok(Event::Decl(declaration)) =
            quick_xml::Reader::from_reader(&source.start[..]).read_event()
        && let Some(Ok(name)) = declaration.encoding()
    {
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        return Ok(named(&name)?.output_encoding());
    }
    Ok(UTF_8)
}
