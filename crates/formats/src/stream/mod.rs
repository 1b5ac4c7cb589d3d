//! Events read one line at a time, as they arrive: a table with a header, or JSON Lines.

mod cells;

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use encoding_rs::Encoding;

use super::labels::is_missing;
use super::output_names::without_zero_fraction;
use super::roles::{JOINER, Role};
use super::time::{self, Clock};
use super::{Lifecycle, Problem, ReadError, ReadOptions, limits, text};
use cells::Cells;

/// A reader of events from a source that may never end. It holds one line.
///
/// Columns and keys are found as in a file of events. Events keep their order of arrival, and a
/// quoted cell cannot span lines, so that one bad line costs no others.
pub struct EventStream<R> {
    source: BufReader<R>,
    encoding: &'static Encoding,
    bytes: Vec<u8>,
    line: usize,
    cells: Cells,
    /// Only where a time column was asked for.
    clock: Option<Clock>,
}

/// One event of a case.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// Its case's id.
    pub case: Cow<'a, str>,
    /// Its symbol.
    pub symbol: Cow<'a, str>,
    /// Its output, if one was seen and the kind has them.
    pub output: Option<Cow<'a, str>>,
    /// Its time in seconds, if [`ReadOptions::time_column`] was given.
    pub seconds: Option<f64>,
    /// Its line, from 1.
    pub line: Option<usize>,
}

impl<'a> Event<'a> {
    /// An event with no output, time or line.
    pub fn new(case: &'a str, symbol: &'a str) -> Self {
        Self {
            case: case.into(),
            symbol: symbol.into(),
            output: None,
            seconds: None,
            line: None,
        }
    }

    /// Whether it shows an output other than this one. `2.0` is `2`, as in a file.
    pub fn contradicts(&self, output: &str) -> bool {
        let own = self.output.as_deref().map(without_zero_fraction);
        own.is_some_and(|own| own != without_zero_fraction(output))
    }
}

/// What one line of a stream held.
#[derive(Debug)]
#[non_exhaustive]
pub enum StreamLine<'a> {
    /// An event.
    Event(Event<'a>),
    /// A header, a blank, a comment, or an event whose phase is left out.
    Nothing,
    /// A fault of this line alone.
    Bad(ReadError),
}

impl<R: Read> EventStream<R> {
    /// Reads nothing yet.
    pub fn new(source: R, options: &ReadOptions) -> Result<Self, ReadError> {
        let encoding = text::named(
            options
                .text_encoding
                .as_deref()
                .unwrap_or("utf-8")
                .as_bytes(),
        )?;
        if !encoding.is_ascii_compatible() {
            return Err(Problem::NotForStream(encoding.name()).into());
        }
        Ok(Self {
            source: BufReader::with_capacity(1 << 16, source),
            encoding,
            bytes: Vec::new(),
            line: 0,
            cells: Cells::new(options)?,
            clock: options.time_column.is_some().then(|| Clock::new(options)),
        })
    }

    /// Whether [`EventStream::next_line`] can answer without waiting for the source.
    pub fn has_line(&self) -> bool {
        self.source.buffer().contains(&b'\n')
    }

    /// Waits for a line, or gives `None` at the end. After an error the stream cannot go on.
    pub fn next_line(&mut self) -> Result<Option<StreamLine<'_>>, ReadError> {
        self.bytes.clear();
        let most = limits::STREAM_LINE_BYTES;
        let length = (&mut self.source)
            .take(most as u64 + 1)
            .read_until(b'\n', &mut self.bytes)?;
        if length == 0 {
            return self.cells.finish().map(|()| None);
        }
        self.line += 1;
        let line = self.line;
        if length > most && !self.bytes.ends_with(b"\n") {
            self.source.skip_until(b'\n')?;
            let what = "bytes on one line of a stream";
            return Ok(Some(StreamLine::Bad(
                Problem::PastLimit { what, limit: most }.at(line),
            )));
        }
        let (text, is_malformed) = self.encoding.decode_with_bom_removal(&self.bytes);
        if is_malformed || self.cells.awaits_header() && text.contains('\0') {
            let error = Problem::NotText.at(line);
            return if line == 1 {
                Err(error)
            } else {
                Ok(Some(StreamLine::Bad(error)))
            };
        }
        let found = match self.cells.read(&text, line)? {
            Ok(true) => event(&self.cells, self.clock.as_mut(), line),
            other => other.map(|_| None),
        };
        Ok(Some(match found {
            Ok(found) => found.map_or(StreamLine::Nothing, StreamLine::Event),
            Err(problem) => StreamLine::Bad(problem.at(line)),
        }))
    }
}

fn event<'a>(
    cells: &'a Cells,
    clock: Option<&mut Clock>,
    line: usize,
) -> Result<Option<Event<'a>>, Problem> {
    let (case, mut symbol, phase) = (
        cells.text(Role::Case),
        cells.text(Role::Symbol),
        cells.text(Role::Lifecycle),
    );
    if case.is_empty() {
        return Err(Problem::NoCase);
    } else if symbol.is_empty() {
        return Err(Problem::NoSymbol);
    }
    Problem::check_limit(case.len(), limits::STREAM_ID_BYTES, "bytes in a case's id")?;
    match cells.lifecycle().filter(|_| !time::is_missing(&phase)) {
        Some(Lifecycle::Complete) if !phase.eq_ignore_ascii_case("complete") => return Ok(None),
        Some(Lifecycle::Join) => symbol = [symbol, phase].join(JOINER).into(),
        _ => {}
    }
    let (time, mut seconds) = (cells.text(Role::Time), None);
    if let Some(clock) = clock.filter(|_| !time::is_missing(&time)) {
        let unreadable = || Problem::unexpected("a time (`time_format` gives its spelling)", &time);
        seconds = Some(clock.read(&time)?.ok_or_else(unreadable)?.as_secs_f64());
    }
    let is_seen =
        |output: &Cow<'_, str>| !output.is_empty() && (cells.has_nulls() || !is_missing(output));
    let output = Some(cells.text(Role::Output)).filter(is_seen);
    Ok(Some(Event {
        case,
        symbol,
        output,
        seconds,
        line: Some(line),
    }))
}
