//! A table cut down to the width of a terminal.

use super::markup::{Grid, wrapped};

const COLUMNS: usize = 120;
const BARS: usize = "|  ".len();
/// In a table that is too wide, longer cells are broken into lines.
const CELL_CHARACTERS: usize = 9;

impl Grid {
    /// A table that is too wide loses its deviations, then breaks its cells, then loses its last columns, and says so.
    pub fn to_terminal(&self) -> String {
        let mut grid = self.clone();
        let mut beneath = std::mem::take(&mut grid.beneath).into_iter();
        let rows = grid
            .rows
            .into_iter()
            .flat_map(|row| [Some(row), beneath.next()]);
        grid.rows = rows.flatten().collect();
        let mut left_out = Vec::new();
        if grid.width() > COLUMNS {
            for cell in grid
                .rows
                .iter_mut()
                .flat_map(|row| &mut row[self.key_columns..])
            {
                if let Some((mean, deviation)) = cell.split_once(" ± ") {
                    let mark =
                        deviation.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
                    *cell = format!("{mean}{mark}");
                    left_out = vec!["deviations".to_owned()];
                }
            }
        }
        if grid.width() > COLUMNS {
            let width = |column| {
                if column < self.key_columns {
                    COLUMNS
                } else {
                    CELL_CHARACTERS
                }
            };
            grid.rows = grid
                .rows
                .iter()
                .flat_map(|row| in_lines(row, width))
                .collect();
        }
        while grid.width() > COLUMNS && grid.header.len() > 1 {
            grid.header.pop();
        }
        let in_full = |column| {
            format!("{} {}", self.group(column), self.header[column])
                .trim()
                .to_owned()
        };
        left_out.extend((grid.header.len()..self.header.len()).map(in_full));

        let widths = grid.widths();
        let mut lines = wrapped(&self.title, COLUMNS);
        let (groups, spanned): (Vec<_>, Vec<_>) = (grid.spans().into_iter())
            .map(|(group, span)| (group.to_owned(), with_bars(&widths[span]) - BARS))
            .unzip();
        for row in in_lines(&groups, |span| spanned[span]) {
            let cells = row
                .iter()
                .zip(&spanned)
                .map(|(cell, &width)| format!("| {cell:^width$.width$} "));
            lines.push(String::from_iter(cells) + "|");
        }
        let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
        let header = in_lines(&grid.header, |column| widths[column]);
        for row in header.iter().chain([&rule]).chain(&grid.rows) {
            lines.push(self.padded(row, &widths));
        }
        if !left_out.is_empty() {
            grid.notes
                .insert(0, format!("Only in the files: {}.", left_out.join("; ")));
        }
        lines.extend(wrapped(&grid.notes.join(" "), COLUMNS));
        lines.join("\n") + "\n"
    }

    /// Of each column, with its heading wrapped at every space.
    fn widths(&self) -> Vec<usize> {
        let width = |(column, heading): (usize, &String)| {
            let cells = self.rows.iter().map(|row| row[column].as_str());
            let texts = cells.chain(heading.split_whitespace());
            texts.map(|text| text.chars().count()).fold(1, usize::max)
        };
        self.header.iter().enumerate().map(width).collect()
    }

    fn width(&self) -> usize {
        with_bars(&self.widths()) + "|".len()
    }
}

fn with_bars(widths: &[usize]) -> usize {
    widths.iter().map(|width| width + BARS).sum()
}

/// A row as several, with each cell wrapped at its column's width.
fn in_lines(row: &[String], width: impl Fn(usize) -> usize) -> Vec<Vec<String>> {
    let cells =
        Vec::from_iter((row.iter().enumerate()).map(|(column, cell)| wrapped(cell, width(column))));
    let depth = cells.iter().map(Vec::len).max().unwrap_or(0);
    let line = |line| {
        cells
            .iter()
            .map(|cell: &Vec<String>| cell.get(line).cloned().unwrap_or_default())
            .collect()
    };
    (0..depth).map(line).collect()
}
