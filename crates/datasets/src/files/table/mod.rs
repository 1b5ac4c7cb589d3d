//! Tables, with a row for each trace or for each event.

mod columns;
mod layout;
mod recall;
mod rows;

use std::collections::HashMap;

use deepdfa_automata::Symbol;

use super::collector::{CaseLabel, check_trace_count, check_trace_length};
use super::roles::Role;
use super::splitting::{Survey, add_events};
use super::{Collector, Format, Problem, ReadError, ReadOptions, Warning};
use crate::Origin;
use layout::{Content, Layout};
use rows::Row;

/// Returns which kind of table it was.
pub(super) fn parse(text: &str, collector: &mut Collector<'_>) -> Result<Format, ReadError> {
    super::text::check_line_lengths(text)?;
    let (layout, options) = recall::layout(text, collector.options)?;
    layout.note_columns(&options, collector);
    if layout.has_guessed_title {
        let line = layout.first_line;
        collector.warnings.push(Warning::Title { line });
    }
    if layout.label.is_none() {
        collector.warn_of_no_labels(layout.header.clone());
    }
    match layout.content {
        Content::Traces { trace, id } => {
            read_traces(&layout, trace, id, collector).map(|()| Format::Table)
        }
        Content::Events { case, symbol } => {
            read_events(&layout, case, symbol, collector).map(|()| Format::Events)
        }
    }
}

fn read_traces(
    layout: &Layout<'_>,
    trace: usize,
    id: Option<usize>,
    collector: &mut Collector<'_>,
) -> Result<(), ReadError> {
    let (mut survey, mut count) = (Survey::new(collector.options), 0);
    layout.visit_data(|row| {
        survey.add(layout.cell(row, trace)?);
        count += 1;
        check_trace_count(count).map_err(|problem| problem.at(row.line))
    })?;
    let splitting = survey.decide(collector);

    layout.visit_data(|row| {
        let at_row = |problem: Problem| problem.at(row.line);
        add_events(layout.cell(row, trace)?, splitting, collector).map_err(at_row)?;
        let label = layout
            .label
            .map_or(Ok(""), |column| layout.cell(row, column))?;
        let label = collector.labels.meaning(label, row.line)?;
        let id = id.and_then(|id| row.cell(id)).filter(|id| !id.is_empty());
        let origin = id.map_or(Origin::Line(row.line), |id| Origin::Id(id.into()));
        collector.end_trace(label, origin).map_err(at_row)
    })
}

#[derive(Default)]
struct Case {
    symbols: Vec<Symbol>,
    label: CaseLabel,
}

fn read_events(
    layout: &Layout<'_>,
    case_column: usize,
    symbol_column: usize,
    collector: &mut Collector<'_>,
) -> Result<(), ReadError> {
    let (mut numbers, mut cases) = (HashMap::<Box<str>, usize>::new(), Vec::<Case>::new());
    let mut first_without_symbol = None;
    layout.visit_data(|row| {
        let at_row = |problem: Problem| problem.at(row.line);
        let id = layout.cell(row, case_column)?;
        if id.is_empty() {
            return Err(at_row(Problem::NoCase));
        }
        let number = numbers.get(id).copied().unwrap_or(cases.len());
        if number == cases.len() {
            check_trace_count(number + 1).map_err(at_row)?;
            numbers.insert(id.into(), number);
            cases.push(Case::default());
        }
        let case = &mut cases[number];
        match layout.cell(row, symbol_column)? {
            "" => _ = first_without_symbol.get_or_insert(row.line),
            name => case.symbols.push(collector.intern(name).map_err(at_row)?),
        }
        check_trace_length(case.symbols.len()).map_err(at_row)?;
        let label = layout.label.and_then(|column| row.cell(column));
        let label = collector
            .labels
            .meaning(label.unwrap_or_default(), row.line)?;
        case.label.add(label, row.line)
    })?;
    let warning = first_without_symbol.map(|line| Warning::NoSymbol { line });
    collector.warnings.extend(warning);
    // A database export's `id` numbers the rows.
    if cases.len() > 2 && cases.iter().all(|case| case.symbols.len() == 1) {
        collector.warnings.push(Warning::OneEventEach {
            column: case_column + 1,
        });
    }

    let mut ids: Vec<_> = numbers.into_iter().collect();
    ids.sort_unstable_by_key(|&(_, number)| number);
    for ((id, _), case) in ids.into_iter().zip(cases) {
        for symbol in case.symbols {
            collector.add_symbol(symbol)?;
        }
        collector.end_trace(case.label.get(), Origin::Id(id))?;
    }
    Ok(())
}

impl Layout<'_> {
    fn note_columns(&self, options: &ReadOptions, collector: &mut Collector<'_>) {
        let (content, case) = match self.content {
            Content::Traces { trace, id } => ((Role::Trace, Some(trace)), id),
            Content::Events { case, symbol } => ((Role::Symbol, Some(symbol)), Some(case)),
        };
        for (role, column) in [content, (Role::Case, case), (Role::Label, self.label)] {
            let Some(column) = column else { continue };
            // A name that is a number would be recalled as a position.
            let is_name = |name: &&String| !name.is_empty() && name.parse::<usize>().is_err();
            let name = self.header.get(column).filter(is_name).cloned();
            let is_kept = role.is_given(options) && (name.is_some() || self.header.is_empty());
            if is_kept && name.is_none() {
                collector.reading.width = Some(self.width);
            }
            let name = name.unwrap_or_else(|| (column + 1).to_string());
            collector.note_columns(role, vec![name], is_kept);
        }
    }

    /// Visits each row of data, leaving out comments and repeats of the header.
    fn visit_data(
        &self,
        mut visit: impl FnMut(&Row<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.sheet.visit_while(|row| {
            let is_comment =
                row.width() < self.width && row.cells().next().is_some_and(|c| c.starts_with('#'));
            let is_header = self.header.len() > 1 && row.cells().eq(&self.header);
            if row.line >= self.first_line && !is_comment && !is_header {
                if row.cells().skip(self.width).any(|cell| !cell.is_empty()) {
                    return Err(self.wrong_width(row));
                }
                visit(row)?;
            }
            Ok(true)
        })
    }

    /// A cell that the row cannot do without.
    fn cell<'r>(&self, row: &'r Row<'_>, column: usize) -> Result<&'r str, ReadError> {
        let cell = row.cell(column).ok_or_else(|| self.wrong_width(row))?;
        // Two stray quotes would otherwise swallow the rows between them.
        if cell.contains('\n') && cell.contains(char::from(self.sheet.separator)) {
            return Err(Problem::UnclosedQuote.at(row.line));
        }
        Ok(cell)
    }

    fn wrong_width(&self, row: &Row<'_>) -> ReadError {
        let problem = Problem::WrongWidth {
            found: row.width(),
            expected: self.width,
            separator: self.sheet.separator.into(),
        };
        problem.at(row.line)
    }
}
