//! A table of text as Markdown, CSV and LaTeX.

/// A finished table. Every string is plain text.
#[derive(Clone)]
pub struct Grid {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many columns name the row. The others are aligned right.
    pub key_columns: usize,
    pub notes: Vec<String>,
}

impl Grid {
    /// Padded, so that it reads well on a terminal too.
    pub fn to_markdown(&self) -> String {
        let escaped = |row: &Vec<String>| row.iter().map(|cell| escape_markdown(cell)).collect();
        let mut rows: Vec<Vec<_>> = [&self.header]
            .into_iter()
            .chain(&self.rows)
            .map(escaped)
            .collect();
        let width = |column: usize| {
            rows.iter()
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

    /// A fragment to `\input`. Headings wrap at their spaces to keep the table narrow.
    pub fn to_latex(&self) -> String {
        let alignment = |column| if column < self.key_columns { "l" } else { "r" };
        let heading = |(column, heading): (usize, &String)| {
            let words: Vec<_> = heading.split_whitespace().map(escape_latex).collect();
            format!(
                r"\begin{{tabular}}[b]{{@{{}}{}@{{}}}}{}\end{{tabular}}",
                alignment(column),
                words.join(r"\\")
            )
        };
        let header: Vec<_> = self.header.iter().enumerate().map(heading).collect();
        let header = format!("\\hline\n{} \\\\\n\\hline", header.join(" &\n"));
        let row = |row: &Vec<String>| {
            let cells: Vec<_> = row.iter().map(|cell| escape_latex(cell)).collect();
            cells.join(" & ") + " \\\\\n"
        };
        format!(
            r"% Drawn by `cargo xtask report`. Needs \usepackage{{longtable}}.
\begingroup\scriptsize\setlength{{\tabcolsep}}{{3pt}}
\begin{{longtable}}{{{columns}}}
\caption{{{title}}} \\
{header}
\endfirsthead
{header}
\endhead
{rows}\hline
\end{{longtable}}
\noindent {notes}\par
\endgroup
",
            columns = (0..self.header.len()).map(alignment).collect::<String>(),
            title = escape_latex(&self.title),
            rows = self.rows.iter().map(row).collect::<String>(),
            notes = escape_latex(&self.notes.join(" ")),
        )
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

fn escape_latex(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // Straight after `\\`, these would be its arguments.
        '[' | '*' => format!("{{{c}}}"),
        '<' | '>' | '|' => format!("${c}$"),
        '\\' => r"\textbackslash{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '±' => r"$\pm$".to_owned(),
        '†' => r"$^\dagger$".to_owned(),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
