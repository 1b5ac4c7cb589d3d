//! Labels in a table of their own, joined to the traces by case id.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use super::columns::is_label;
use super::layout::{Layout, Top};
use crate::labels::StatedLabel;
use crate::roles::{Place, Places, Role, filled, given_number, is_same_name};
use crate::{Collector, Format, Problem, ReadError, ReadOptions, Warning};

/// Labels the collected traces. `options` are the user's, whose label column is in this table.
pub(crate) fn join_labels(
    text: &str,
    options: &ReadOptions,
    collector: &mut Collector<'_>,
) -> Result<(), ReadError> {
    crate::text::check_line_lengths(text)?;
    let (layout, options) = find_layout(text, options, collector)?;
    layout.note_columns(&[Role::Label], &options, collector);
    let mut labels = HashMap::<_, (StatedLabel, usize), RandomState>::default();
    let doubts = layout.visit_data(|row| {
        layout.check_cells(row, &[Role::Case])?;
        let text = |role| layout.places.text(role, |column| row.cell(column));
        let label = collector.labels.meaning(&text(Role::Label), row.line)?;
        let (stated, _) = (labels.entry(text(Role::Case).into_owned()))
            .or_insert((StatedLabel::default(), row.line));
        stated.add(label, row.line, options.case_label)
    })?;
    collector.warnings.extend(doubts);
    if labels.is_empty() {
        return Err(Problem::NoTraces.into());
    }

    let (mut matched, mut unmatched, mut first_unmatched) =
        (HashSet::<_, RandomState>::default(), 0, None);
    let traces = collector.trace_count();
    for (id, label) in collector.labels_by_id() {
        if let Some((stated, line)) = id.and_then(|id| labels.get(id)) {
            *label = stated.get();
            matched.insert(*line);
        } else {
            unmatched += 1;
            first_unmatched = first_unmatched.or_else(|| id.map(str::to_owned));
        }
    }
    let unused = labels
        .iter()
        .filter(|(_, (_, line))| !matched.contains(line));
    let first_unused = unused
        .min_by_key(|(_, (_, line))| line)
        .map(|(id, _)| id.clone());
    if unmatched == traces {
        let (trace, row) = (first_unmatched, first_unused.unwrap_or_default());
        return Err(trace
            .map_or(Problem::NoIds, |trace| Problem::NoIdMatches { trace, row })
            .into());
    }
    if unmatched > 0 || first_unused.is_some() {
        collector.warnings.push(Warning::UnmatchedIds {
            traces: unmatched,
            rows: labels.len() - matched.len(),
            examples: first_unmatched.into_iter().chain(first_unused).collect(),
        });
    }
    Ok(())
}

/// The layout, and the options that hold for this table.
fn find_layout<'a>(
    text: &'a str,
    options: &ReadOptions,
    collector: &mut Collector<'_>,
) -> Result<(Layout<'a>, ReadOptions), ReadError> {
    let mut own = ReadOptions {
        label_column: options.label_column.clone(),
        case_label: options.case_label,
        positive: options.positive.clone(),
        remembered: options.remembered.clone(),
        ..ReadOptions::default()
    };
    let top = Top::fittest(text, &own)?;
    let has = |name: &str| {
        top.data()
            .flat_map(|row| &row.cells)
            .any(|cell| is_same_name(cell, name))
    };
    if let Some([name]) = collector.columns.get(Role::Case.name()).map(Vec::as_slice) {
        own.case_column =
            Some(name.clone()).filter(|name| given_number(name).is_none() && has(name));
    }
    own.label_column = own
        .recalling(|name| given_number(name).is_none() && has(name))
        .label_column;

    let header = top.header(&own).map(|(row, _)| row);
    let first = header.or_else(|| top.data().find(|row| row.filled() > 1));
    let first = first.or(top.data().next()).ok_or(Problem::NoTraces)?;
    let mut places = Places::default();
    for role in [Role::Case, Role::Label] {
        if header.is_some() || role.is_given(&own) {
            places[role] = role
                .place(&first.cells, &own, true)
                .map_err(|p| p.at(first.line))?;
        }
    }
    // Of two columns, the one that is not the label is the id, whatever its name. Beside named
    // ones, a column with no name is pandas' index.
    let is_used = |&column: &usize| first.filled() < 2 || !first.cells[column].is_empty();
    let used: Vec<_> = (0..first.cells.len()).filter(is_used).collect();
    for (role, other) in [(Role::Case, Role::Label), (Role::Label, Role::Case)] {
        if places[role].parts.is_empty() && used.len() == 2 {
            let free = used
                .iter()
                .copied()
                .find(|&column| Some(column) != places[other].first());
            places[role] = Place::of(free);
        }
    }
    let (Some(case), Some(label)) = (places[Role::Case].first(), places[Role::Label].first())
    else {
        let names = filled(&first.cells);
        return Err(Problem::UnknownLabelColumns { names }.at(first.line));
    };

    let (id, value) = (&first.cells[case], &first.cells[label]);
    let recurs = top
        .data()
        .filter(|row| row.cells.get(label) == Some(value))
        .count()
        > 1;
    let has_header = header.is_some()
        || !collector.labels_by_id().any(|(known, _)| known == Some(id))
            && (Role::Case.is_named(&first.cells, &own) || !recurs && !is_label(value, &own));
    let layout = Layout {
        sheet: top.sheet,
        first_line: first.line + usize::from(has_header),
        header: if has_header {
            first.cells.clone()
        } else {
            Vec::new()
        },
        has_guessed_title: false,
        width: first.cells.len(),
        format: Format::Table,
        places,
    };
    Ok((layout, own))
}
