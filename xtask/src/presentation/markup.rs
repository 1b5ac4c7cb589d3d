//! A table of text as Markdown and CSV.

use std::ops::Range;

/// A finished table. Every string is plain text.
#[derive(Clone, Default)]
pub struct Grid {
    pub title: String,
    pub header: Vec<String>,
    /// What each column belongs to, such as a method. Empty for a table with no groups.
    pub groups: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Other people's figures, to go under those of each row. Empty for a table with none there.
    pub beneath: Vec<Vec<String>>,
    /// How many columns name the row. The others are aligned right.
    pub key_columns: usize,
    pub notes: Vec<String>,
}

impl Grid {
    /// Padded, so that it reads well on a terminal too.
    pub fn to_markdown(&self) -> String {
        let stacked = |above: &str, below: String| match above.is_empty() || below.is_empty() {
            true => escape_markdown(above) + &below,
            false => format!("{}<br>{below}", escape_markdown(above)),
        };
        let header = (self.header.iter().enumerate())
            .map(|(column, heading)| stacked(self.group(column), escape_markdown(heading)));
        let mut rows = vec![Vec::from_iter(header)];
        // A line that broke there would read as the figure beneath.
        let plus_or_minus = if self.beneath.is_empty() {
            " ± "
        } else {
            "±"
        };
        for (row, cells) in self.rows.iter().enumerate() {
            let below = |column: usize| match self.beneath.get(row).map(|below| &below[column]) {
                Some(text) if !text.is_empty() => format!("*{}*", escape_markdown(text)),
                _ => String::new(),
            };
            rows.push(
                (cells.iter().enumerate())
                    .map(|(column, cell)| stacked(cell, below(column)))
                    .map(|cell| cell.replace(" ± ", plus_or_minus))
                    .collect(),
            );
        }
        let width = |column: usize| {
            // Stacked cells are too wide to read unrendered anyway.
            (rows.iter().filter(|_| self.beneath.is_empty()))
                .map(|row| row[column].chars().count())
                .fold(3, usize::max)
        };
        let widths: Vec<_> = (0..self.header.len()).map(width).collect();
        let rule = |(column, &width): (usize, &usize)| {
            "-".repeat(width - 1) + if column < self.key_columns { "-" } else { ":" }
        };
        rows.insert(1, widths.iter().enumerate().map(rule).collect());

        let mut text = format!("**{}**\n\n", escape_markdown(&self.title));
        for row in rows {
            text += &(self.padded(&row, &widths) + "\n");
        }
        text + "\n" + &escape_markdown(&self.notes.join(" ")) + "\n"
    }

    pub(super) fn group(&self, column: usize) -> &str {
        self.groups.get(column).map_or("", String::as_str)
    }

    /// The neighbouring columns that share a group. Those with none share the empty one.
    pub(super) fn spans(&self) -> Vec<(&str, Range<usize>)> {
        let columns = Vec::from_iter(0..self.header.len());
        let spans = columns.chunk_by(|&a, &b| self.group(a) == self.group(b));
        spans
            .map(|span| (self.group(span[0]), span[0]..span[0] + span.len()))
            .collect()
    }

    /// A row between bars, with as many cells as there are widths.
    pub(super) fn padded(&self, row: &[String], widths: &[usize]) -> String {
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
            if column < self.key_columns {
                format!("| {cell:<width$} ")
            } else {
                format!("| {cell:>width$} ")
            }
        };
        row.iter()
            .zip(widths)
            .enumerate()
            .map(cell)
            .collect::<String>()
            + "|"
    }

    /// The cells alone.
    pub fn to_csv(&self) -> anyhow::Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [&self.header].into_iter().chain(&self.rows) {
            writer.write_record(row)?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

/// Lines of at most this many characters, unless one word is longer.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().chain(word.chars()).count() < width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

pub fn escape_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' | '#' => {
            format!("\\{c}")
        }
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
