//! CSV in which no spreadsheet finds a formula, whether it splits at commas or at semicolons.
//!
//! The `csv` crate cannot be told to quote one cell.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use deepdfa_datasets::wording::without_controls;

pub(crate) struct Sheet<W> {
    out: W,
    is_in_row: bool,
    /// Whether a reader that splits at semicolons may have lost count of the quotes.
    has_stray_quote: bool,
}

impl<W: Write> Sheet<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            is_in_row: false,
            has_stray_quote: false,
        }
    }

    pub fn text(&mut self, text: &str) -> io::Result<()> {
        let mut text = without_controls(text);
        // A reader that splits at semicolons honours quotes only at the start of a line.
        if text.contains(';') && (self.is_in_row || self.has_stray_quote) {
            self.has_stray_quote |= text.ends_with(';') || text.contains(";\"");
            let (first, rest) = text.split_once(';').unwrap_or_default();
            let pieces = [first.into()]
                .into_iter()
                .chain(rest.split(';').map(|piece| inert(piece, true)));
            text = Vec::from_iter(pieces).join(";").into();
        }
        let text = inert(&text, false);
        match text.contains([',', ';', '"']) {
            true => self.number(format_args!("\"{}\"", text.replace('"', "\"\""))),
            false => self.number(text),
        }
    }

    /// A figure of our own, which is written as it is.
    pub fn number(&mut self, number: impl Display) -> io::Result<()> {
        let comma = if self.is_in_row { "," } else { "" };
        self.is_in_row = true;
        write!(self.out, "{comma}{number}")
    }

    /// A trace's id, or else its line.
    #[cfg(feature = "cli")]
    pub fn origin(&mut self, origin: &crate::Origin) -> io::Result<()> {
        use crate::Origin::{Id, Line, Position};
        match origin {
            Id(id) => self.text(id),
            Line(number) | Position(number) => self.number(number),
        }
    }

    pub fn finish_row(&mut self, texts: impl IntoIterator<Item: AsRef<str>>) -> io::Result<()> {
        texts
            .into_iter()
            .try_for_each(|text| self.text(text.as_ref()))?;
        self.is_in_row = false;
        writeln!(self.out)
    }
}

/// With an apostrophe before it, if it would run. Bare quotes at its start would be dropped.
fn inert(text: &str, is_bare: bool) -> Cow<'_, str> {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || is_bare && c == '"');
    match start.starts_with(['=', '+', '-', '@']) && text.parse::<i64>().is_err() {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}
