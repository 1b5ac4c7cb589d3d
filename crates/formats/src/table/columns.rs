//! Finds the labels by their values, in a table whose columns have no names that we know.

use std::collections::HashSet;

use super::rows::Sheet;
use crate::labels::{is_missing, known};
use crate::roles::Role;
use crate::{Problem, ReadError, ReadOptions};

/// What one column holds, judged on the whole table: the first words may well be `0` and `1`.
#[derive(Default, Clone)]
pub(super) struct Column {
    pub is_used: bool,
    first: String,
    first_is_label: bool,
    first_recurs: bool,
    labels: usize,
    others: usize,
    /// The first few different values below the first row.
    values: HashSet<String>,
}

impl Column {
    pub fn survey(
        sheet: Sheet<'_>,
        first_line: usize,
        first_cells: &[String],
        options: &ReadOptions,
    ) -> Result<Vec<Self>, ReadError> {
        let is_label = |cell: &str| is_label(cell, options);
        let start = |cell: &String| Self {
            is_used: !cell.is_empty(),
            first: cell.clone(),
            first_is_label: is_label(cell) || is_missing(cell),
            labels: usize::from(is_label(cell)),
            ..Self::default()
        };
        let mut columns: Vec<_> = first_cells.iter().map(start).collect();
        sheet.visit_while(|row| {
            if row.line <= first_line {
                return Ok(true);
            }
            columns.resize(columns.len().max(row.width()), Self::default());
            for (column, cell) in columns.iter_mut().zip(row.cells()) {
                column.is_used |= !cell.is_empty();
                column.first_recurs |= cell.eq_ignore_ascii_case(&column.first);
                if !is_missing(cell) {
                    *if is_label(cell) {
                        &mut column.labels
                    } else {
                        &mut column.others
                    } += 1;
                    if column.values.len() <= 2 {
                        column.values.insert(cell.to_lowercase());
                    }
                }
            }
            Ok(true)
        })?;
        Ok(columns)
    }

    pub fn starts_with_label(&self) -> bool {
        self.first_is_label || self.first_recurs
    }

    /// Higher is likelier; 0 is no label column.
    fn label_rank(&self) -> u8 {
        if self.others == 0 {
            3
        } else if self.values.len() <= 2 && self.first_recurs {
            2
        } else {
            u8::from(self.labels > self.others)
        }
    }
}

pub(super) fn likeliest_label(
    columns: &[Column],
    candidates: impl Iterator<Item = usize> + Clone,
) -> Result<Option<usize>, Problem> {
    let rank = |&column: &usize| columns[column].label_rank();
    let best = candidates.clone().map(|column| rank(&column)).max();
    let mut found = candidates.filter(|column| rank(column) > 0 && Some(rank(column)) == best);
    match (found.next(), found.next()) {
        (Some(one), Some(other)) => Err(Problem::AmbiguousColumns {
            names: [one, other].map(|column| (column + 1).to_string()).to_vec(),
            flag: Role::Label.flag(),
        }),
        (only, _) => Ok(only),
    }
}

pub(super) fn is_label(cell: &str, options: &ReadOptions) -> bool {
    let positive = options.positive.as_deref();
    known(cell).is_some() || positive.is_some_and(|label| label.eq_ignore_ascii_case(cell))
}
