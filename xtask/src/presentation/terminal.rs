//! A table cut down to the width of a terminal.

use super::markup::{Grid, wrapped};

const COLUMNS: usize = 120;

impl Grid {
    /// A table that is too wide loses its deviations, then its last columns, and says so.
    pub fn to_terminal(&self) -> String {
        let mut grid = self.clone();
        let mut left_out = Vec::new();
        if grid.width() > COLUMNS {
            for cell in grid
                .rows
                .iter_mut()
                .flat_map(|row| &mut row[self.key_columns..])
            {
                if let Some((mean, _)) = cell.split_once(" ± ") {
                    *cell = mean.to_owned();
                    left_out = vec!["deviations".to_owned()];
                }
            }
        }
        while grid.width() > COLUMNS && grid.header.len() > 1 {
            grid.header.pop();
        }
        left_out.extend_from_slice(&self.header[grid.header.len()..]);

        let widths = grid.widths();
        let headings: Vec<_> = grid
            .header
            .iter()
            .zip(&widths)
            .map(|(heading, &width)| wrapped(heading, width))
            .collect();
        let depth = headings.iter().map(Vec::len).max().unwrap_or(0);
        let header = (0..depth).map(|line| {
            let part = |heading: &Vec<String>| heading.get(line).cloned().unwrap_or_default();
            headings.iter().map(part).collect()
        });
        let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
        let mut lines = wrapped(&self.title, COLUMNS);
        for row in header.chain([rule]).chain(grid.rows) {
            lines.push(self.padded(&row, &widths));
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
        self.widths()
            .iter()
            .map(|width| width + "|  ".len())
            .sum::<usize>()
            + "|".len()
    }
}
