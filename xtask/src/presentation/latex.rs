//! A table as LaTeX that fits a page.

use super::markup::{Grid, wrapped};

/// With their header and notes, this many fit the text of an `article` page.
const LINES_PER_PAGE: usize = 32;
/// A longer text is broken into lines, so that it does not shrink the whole table.
const CELL_CHARACTERS: usize = 18;

/// The small letters, in Unicode's order. pdfLaTeX has them only as mathematics.
const GREEK: &str = r"\alpha \beta \gamma \delta \epsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \phi \chi \psi \omega";

impl Grid {
    /// A fragment to `\input`: a float that shrinks to the line's width, and one more for each further page.
    pub fn to_latex(&self, label: &str) -> String {
        let mut pages = vec![(String::new(), 0)];
        for row in 0..self.rows.len() {
            let (text, lines) = self.latex_row(row);
            match pages.last_mut() {
                Some((page, used)) if *used + lines <= LINES_PER_PAGE => {
                    *page += &text;
                    *used += lines;
                }
                _ => pages.push((text, lines)),
            }
        }
        let (title, header) = (escape_latex(&self.title), self.latex_header());
        let columns: String = (0..self.header.len())
            .map(|column| self.alignment(column))
            .collect();
        let mut latex =
            "% Drawn by `cargo xtask report`. Needs \\usepackage{booktabs,graphicx}.\n".to_owned();
        for (page, (rows, _)) in pages.iter().enumerate() {
            let caption = match page {
                0 => format!(r"\caption{{{title}}}\label{{{label}}}"),
                _ => format!(r"\addtocounter{{table}}{{-1}}\caption[]{{{title} (continued)}}"),
            };
            let notes = (page + 1 == pages.len()).then(|| escape_latex(&self.notes.join(" ")));
            latex += &format!(
                r"\begin{{table*}}[tbp]
{caption}
\centering\footnotesize\setlength{{\tabcolsep}}{{3pt}}\smallskip
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{\spaceskip=0.2em
\begin{{tabular}}{{{columns}}}
\toprule
{header}\midrule
{rows}\bottomrule
\end{{tabular}}}}
\par\smallskip\scriptsize\raggedright {notes}\par
\end{{table*}}
",
                notes = notes.unwrap_or_default()
            );
        }
        latex
    }

    fn alignment(&self, column: usize) -> char {
        if column < self.key_columns { 'l' } else { 'r' }
    }

    /// Headings wrap at their spaces to keep the table narrow.
    fn latex_header(&self) -> String {
        let (mut names, mut rules) = (Vec::new(), String::new());
        for (group, span) in self.spans() {
            names.push(format!(
                r"\multicolumn{{{}}}{{c}}{{{}}}",
                span.len(),
                escape_latex(group)
            ));
            if !group.is_empty() {
                rules += &format!(r"\cmidrule(lr){{{}-{}}}", span.start + 1, span.end);
            }
        }
        let groups = (!rules.is_empty()).then(|| format!("{}{rules}\n", line(names)));
        let headings = self.header.iter().enumerate();
        let headings =
            headings.map(|(column, heading)| self.stacked(column, &wrapped(heading, 0), 'b'));
        groups.unwrap_or_default() + &line(headings)
    }

    /// Also says how many lines it takes.
    fn latex_row(&self, row: usize) -> (String, usize) {
        let broken = |(column, cell): (usize, &String)| match column < self.key_columns {
            true => vec![cell.clone()],
            false => wrapped(cell, CELL_CHARACTERS),
        };
        let cells = Vec::from_iter(self.rows[row].iter().enumerate().map(broken));
        let lines = cells.iter().map(Vec::len).fold(1, usize::max);
        let ours = line(
            cells
                .iter()
                .enumerate()
                .map(|(column, cell)| self.stacked(column, cell, 't')),
        );
        let Some(beneath) = self.beneath.get(row) else {
            return (ours, lines);
        };
        let theirs = line(
            beneath
                .iter()
                .map(|cell| format!(r"\textit{{{}}}", escape_latex(cell))),
        );
        let gap = if row == 0 { "" } else { "\\addlinespace\n" };
        (format!("{gap}{ours}{theirs}"), lines + 2)
    }

    fn stacked(&self, column: usize, lines: &[String], anchor: char) -> String {
        let text = Vec::from_iter(lines.iter().map(|line| escape_latex(line))).join(r"\\");
        match lines.len() {
            0 | 1 => text,
            _ => format!(
                r"\begin{{tabular}}[{anchor}]{{@{{}}{}@{{}}}}{text}\end{{tabular}}",
                self.alignment(column)
            ),
        }
    }
}

fn line(cells: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(cells).join(" & ") + " \\\\\n"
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
        '‡' => r"$^\ddagger$".to_owned(),
        '≤' => r"$\leq$".to_owned(),
        '≥' => r"$\geq$".to_owned(),
        'α'..='ω' => format!(
            "${}$",
            GREEK
                .split(' ')
                .nth(c as usize - 'α' as usize)
                .unwrap_or_default()
        ),
        '–' => "--".to_owned(),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
