//! Tables, with a row for each trace or for each event.

mod columns;
mod dialects;
mod label_table;
mod layout;
mod recall;
mod rows;

pub(super) use label_table::join_labels;
pub(super) use layout::assign;
pub(super) use rows::trimmed;

use super::cases::{Cases, unused_time};
use super::collector::check_trace_count;
use super::roles::{Places, Role};
use super::splitting::Survey;
use super::{Collector, Format, Problem, ReadError, ReadOptions, Warning, lists};
use deepdfa_datasets::Origin;
use layout::Layout;
use rows::Row;

/// Returns which kind of table it was.
pub(super) fn parse(text: &str, collector: &mut Collector<'_>) -> Result<Format, ReadError> {
    super::text::check_line_lengths(text)?;
    let (layout, options) = recall::layout(text, collector.options)?;
    layout.note_columns(&Role::ALL, &options, collector);
    collector.reading.passed_over = layout.passed_over(&options);
    if layout.has_guessed_title {
        let line = layout.first_line;
        collector.warnings.push(Warning::Title { line });
    }
    if options.header.is_none() && layout.header.is_empty() && has_numbered_header(text) {
        collector.warnings.push(Warning::NumberedHeader);
    }
    if layout.places[Role::Label].parts.is_empty() {
        collector.warn_of_no_labels(layout.header.clone());
    }
    match layout.format {
        Format::Events => read_events(&layout, &options, collector)?,
        _ => read_traces(&layout, collector)?,
    }
    let cut = layout
        .cut_cell()?
        .filter(|cut| !collector.warnings.contains(cut));
    collector.warnings.extend(cut);
    Ok(layout.format)
}

/// `0,1` is also a word of digits with its label, so the next row must have letters.
fn has_numbered_header(text: &str) -> bool {
    let mut lines = text.lines();
    let first = lines.next().unwrap_or_default().replace([';', '\t'], ",");
    matches!(&*first, "0,1" | ",0" | ",0,1")
        && lines
            .next()
            .is_some_and(|row| row.contains(char::is_alphabetic))
}

/// The separator, the header if there is one, the columns and the options of a table of events that
/// starts with this line.
pub(super) fn event_columns(
    line: &str,
    options: &ReadOptions,
) -> Result<(u8, Vec<String>, Places, ReadOptions), ReadError> {
    let mut options = options.clone();
    options.format = Some(Format::Events);
    let (layout, options) = recall::layout(line, &options)?;
    Ok((
        layout.sheet.separator,
        layout.header,
        layout.places,
        options,
    ))
}

fn read_traces(layout: &Layout<'_>, collector: &mut Collector<'_>) -> Result<(), ReadError> {
    let (mut survey, mut count) = (Survey::new(collector.options), 0);
    let doubts = layout.visit_data(|row| {
        layout.check_cells(row, &[Role::Trace, Role::Label, Role::Output])?;
        survey.add(&layout.places.text(Role::Trace, |column| row.cell(column)));
        count += 1;
        check_trace_count(count).map_err(|problem| problem.at(row.line))
    })?;
    collector.warnings.extend(doubts);
    let splitter = survey.decide(collector);

    layout.visit_data(|row| {
        let at_row = |problem: Problem| problem.at(row.line);
        let text = |role| layout.places.text(role, |column| row.cell(column));
        splitter
            .add_events(&text(Role::Trace), row.line, collector)
            .map_err(at_row)?;
        splitter
            .add_outputs(&text(Role::Output), collector)
            .map_err(at_row)?;
        let label = collector.label(&text(Role::Label), row.line)?;
        let origin = match &*text(Role::Case) {
            "" => Origin::Line(row.line),
            id => Origin::Id(id.into()),
        };
        collector.end_trace(label, origin).map_err(at_row)
    })?;
    Ok(())
}

fn read_events(
    layout: &Layout<'_>,
    options: &ReadOptions,
    collector: &mut Collector<'_>,
) -> Result<(), ReadError> {
    let (mut cases, mut unused) = (Cases::new(options, collector), None);
    let doubts = layout.visit_data(|row| {
        layout.check_cells(row, &[Role::Case, Role::Symbol])?;
        unused.get_or_insert_with(|| unused_time(&layout.header, &layout.places, row.cells()));
        cases.add_row(
            row.line,
            &layout.places,
            |column| row.cell(column),
            collector,
        )
    })?;
    collector.warnings.extend(doubts);
    if cases.have_one_event_each() {
        let column = layout.places[Role::Case].parts[0] + 1;
        collector.warnings.push(Warning::OneEventEach { column });
    }
    cases.finish(unused.flatten(), collector)
}

impl Layout<'_> {
    fn content_role(&self) -> Role {
        match self.format {
            Format::Events => Role::Symbol,
            _ => Role::Trace,
        }
    }

    /// The column that would hold the symbols of the other kind of table, but for the options.
    fn passed_over(&self, options: &ReadOptions) -> Option<String> {
        let own = self.content_role();
        let other = if own == Role::Trace {
            Role::Symbol
        } else {
            Role::Trace
        };
        let place = other
            .place(&self.header, &ReadOptions::default(), true)
            .ok()?;
        let column = place.first().filter(|_| own.is_given(options))?;
        Some(self.header[column].clone())
    }

    fn note_columns(&self, roles: &[Role], options: &ReadOptions, collector: &mut Collector<'_>) {
        let unasked = ReadOptions::default();
        for &role in roles {
            let parts = self.places[role].parts.iter();
            // A name that is a number would be recalled as a position.
            let is_name = |name: &String| !name.is_empty() && name.parse::<usize>().is_err();
            let name = |&column: &usize| self.header.get(column).cloned().filter(is_name);
            if let Some(names) = parts.clone().map(name).collect() {
                collector.note_columns(role, names, options);
                continue;
            }
            let is_kept = self.header.is_empty() && role.is_given(options);
            if is_kept {
                collector.reading.width = Some(self.width);
            }
            let numbers = parts.map(|column| (column + 1).to_string()).collect();
            collector.note_columns(role, numbers, if is_kept { options } else { &unasked });
        }
    }

    /// Visits each row of data, leaving out comments and repeats of the header. Returns what
    /// suggests that rows were lost.
    fn visit_data(
        &self,
        mut visit: impl FnMut(&Row<'_>) -> Result<(), ReadError>,
    ) -> Result<Vec<Warning>, ReadError> {
        let (mut short_rows, mut short_last, mut swallowing) = (0, None, None);
        self.sheet.visit_while(|row| {
            let is_short = row.width() < self.width;
            let is_comment = is_short && row.cell(0).starts_with('#');
            let is_header = self.header.len() > 1 && row.cells().eq(&self.header);
            if row.line < self.first_line || is_comment || is_header {
                return Ok(true);
            }
            if (self.width..row.width()).any(|column| !row.cell(column).is_empty()) {
                return Err(self.wrong_width(row));
            }
            short_rows += usize::from(is_short);
            short_last = is_short.then_some(row.line);
            if row.spans_lines && self.seems_several(row) {
                swallowing.get_or_insert(row.line);
            }
            visit(row).map(|()| true)
        })?;
        let is_cut = short_rows == 1 || !self.sheet.text.ends_with('\n');
        let cut = short_last
            .filter(|_| is_cut)
            .map(|line| Warning::CutOff { line });
        let swallowing = swallowing.map(|line| Warning::RowsInCell { line });
        Ok(swallowing.into_iter().chain(cut).collect())
    }

    /// A text with no last line end may stop inside a label, an output or a time. That cell is then
    /// the only one of its value, and the start of another.
    fn cut_cell(&self) -> Result<Option<Warning>, ReadError> {
        let (text, column) = (self.sheet.text, self.width - 1);
        let is_read = [Role::Label, Role::Output, Role::Time]
            .iter()
            .any(|&role| self.places[role].parts.contains(&column));
        if text.ends_with('\n') || !is_read {
            return Ok(None);
        }
        let last = text
            .rsplit([self.sheet.separator.into(), '\n'])
            .next()
            .unwrap_or_default()
            .trim();
        let (mut copies, mut starts_another, mut line) = (0, false, 0);
        self.visit_data(|row| {
            let cell = row.cell(column);
            copies += usize::from(cell == last);
            starts_another |= cell
                .strip_prefix(last)
                .is_some_and(|rest| rest.starts_with(|c| c != ' ' && c != '.'));
            line = row.line;
            Ok(())
        })?;
        Ok((last.len() > 1 && copies == 1 && starts_another).then_some(Warning::CutOff { line }))
    }

    /// Whether each line of the row would be a whole row, but for the quotes.
    fn seems_several(&self, row: &Row<'_>) -> bool {
        let separator = char::from(self.sheet.separator);
        let mut lines = row.raw.lines().filter(|line| !line.is_empty());
        lines.all(|line| line.split(separator).count() >= self.width)
            && row
                .cells()
                .any(|cell| cell.contains('\n') && lists::inside(cell).is_none())
    }

    /// Fails unless the row has a sound cell for each role that it cannot do without.
    fn check_cells(&self, row: &Row<'_>, needed: &[Role]) -> Result<(), ReadError> {
        let is_plain = row.width() >= self.width && !row.spans_lines;
        let needed = if is_plain { &[] } else { needed };
        for &column in needed.iter().flat_map(|&role| &self.places[role].parts) {
            if column >= row.width() {
                return Err(self.wrong_width(row));
            }
            // Two stray quotes would otherwise swallow the rows between them. NumPy wraps a list.
            if row.spans_lines
                && let cell = row.cell(column)
                && cell.contains('\n')
                && cell.contains(char::from(self.sheet.separator))
                && lists::inside(cell).is_none_or(|items| items.contains("\n["))
            {
                return Err(Problem::UnclosedQuote.at(row.line));
            }
        }
        let twins = self
            .places
            .check_twins(&self.header, |column| row.cell(column));
        twins.map_err(|problem| problem.at(row.line))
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
