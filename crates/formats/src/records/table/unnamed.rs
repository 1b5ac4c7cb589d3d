//! A table with no names that we know. Its values must show which column is the label, and whether it has a header.

use std::collections::{HashMap, HashSet};

use deepdfa_datasets::{message, option, option_at};

use super::top::{Reading, Top};
use crate::cells::labels::known;
use crate::cells::names::is_missing;
use crate::records::record::Record;
use crate::roles::{Role, given_number, unknown_columns};
use crate::{Format, Problem, ReadError, ReadOptions, Splitting};

pub(super) fn find(
    readings: Vec<Reading>,
    head: &str,
    options: &ReadOptions,
) -> Result<Top, ReadError> {
    let reading = choose(readings, head, options);
    let (all, width) = (Vec::from_iter(reading.data()), reading.regularity().1);
    let is_title = |row: &&&Record| {
        let is_lone =
            row.filled().count() == 1 && !row.cell(0).is_empty() && !is_label(row.cell(0), options);
        options.header != Some(false)
            && is_lone
            && (row.cells.len() < width || width > 1 && !options.ignore_labels)
    };
    let titles = Some(all.iter().take_while(is_title).count()).filter(|&titles| titles < all.len());
    let (titles, rows) = all.split_at(titles.unwrap_or(0));
    let first = *rows.first().ok_or_else(Problem::no_traces)?;

    let given = |role: Role| given_number(role.given(options).next()?);
    let used = Vec::from_iter(
        (0..width).filter(|&column| rows.iter().any(|row| !row.cell(column).is_empty())),
    );
    let (mut trace, mut label, mut declared) = (given(Role::Trace), given(Role::Label), Vec::new());
    let is_numbered = is_pandas_header(rows);
    let has_events = Role::Symbol.is_given(options) || options.format == Some(Format::Events);
    let mut guess = || {
        if label.is_none() && used.len() == 2 {
            let below = &rows[usize::from(is_numbered || options.header == Some(true))..];
            label = likeliest_label(
                below,
                used.iter().copied().filter(|&column| Some(column) != trace),
                options,
            )?;
        }
        let mut others = used.iter().copied().filter(|&column| Some(column) != label);
        trace = trace.or(others
            .next()
            .or(Some(0))
            .filter(|_| others.next().is_none()));
        Ok::<_, Problem>(trace)
    };
    let guessed = if has_events { Ok(None) } else { guess() };
    let is_recalled =
        options.recall(|schema| schema.width) == Some(width) && !matches!(guessed, Ok(Some(_)));
    if is_recalled {
        let numbers = |role: Role| {
            Some((
                role,
                role.remembered(options)
                    .iter()
                    .map(|own| given_number(own))
                    .collect::<Option<Vec<_>>>()?,
            ))
        };
        declared.extend(
            Role::ALL
                .into_iter()
                .filter_map(numbers)
                .filter(|(_, columns)| !columns.is_empty()),
        );
    } else {
        guessed.map_err(|problem| problem.at(first.line))?;
        declared.extend(
            [(Role::Trace, trace), (Role::Label, label)]
                .into_iter()
                .filter_map(|(role, column)| Some((role, vec![column?]))),
        );
    }

    let starts_with_label = |column| {
        let cell = first.cell(column);
        is_label(cell, options)
            || is_missing(cell)
            || rows[1..]
                .iter()
                .any(|row| row.cell(column).eq_ignore_ascii_case(cell))
    };
    let is_named = |role: Role| role.given(options).any(|name| given_number(name).is_none());
    let has_header = match (options.header, label) {
        (Some(has_header), _) => Some(has_header),
        _ if is_numbered || Role::MAIN.into_iter().any(is_named) => Some(true),
        _ if is_recalled => Some(false),
        (_, Some(label)) => Some(!starts_with_label(label)),
        _ if used.len() <= 1 => (!stands_apart(rows, trace.unwrap_or(0), options)).then_some(false),
        _ => None,
    };
    // Names that we do not know are never guessed at: the message lists them.
    let is_told = options.header.is_some()
        || is_numbered
        || Role::MAIN.iter().any(|role| role.is_given(options));
    if !is_told && (declared.iter().all(|own| own.0 == Role::Label) || has_header == Some(true)) {
        let fullest = rows
            .iter()
            .rev()
            .max_by_key(|row| row.filled().count())
            .unwrap_or(&first);
        return Err(
            unknown_columns(&Vec::from_iter(fullest.texts().map(str::to_owned)), options)
                .at(fullest.line),
        );
    }
    let ambiguous = || {
        message![
            "this row could be a header or data: give ",
            option_at("header", true),
            " or ",
            option_at("header", false)
        ]
    };
    if has_header.ok_or_else(|| Problem::Ambiguous(ambiguous()).at(first.line))? {
        let index = reading.rows.iter().position(|row| row.line == first.line);
        return Ok(Top {
            declared,
            ..reading.under(index.unwrap_or(0), options)
        });
    }
    Ok(Top {
        separator: reading.separator,
        first_line: first.line,
        titles: titles.iter().map(|row| row.line).collect(),
        names: vec![String::new(); width],
        has_header: false,
        has_data: true,
        starts_with_symbols: given(Role::Symbol) == Some(0),
        declared,
    })
}

/// The reading with the most rows of one width, unless its separator is likelier to stand between symbols.
fn choose(mut readings: Vec<Reading>, head: &str, options: &ReadOptions) -> Reading {
    let remembered = options.recall(|schema| {
        schema
            .separator
            .filter(|_| schema.header != Some(true) && schema.width.is_none_or(|width| width == 1))
    });
    if readings.len() == 1
        || remembered.is_some() && remembered == readings[0].separator.map(char::from)
    {
        return readings.swap_remove(0);
    }
    let best = (0..readings.len())
        .rev()
        .max_by_key(|&at| readings[at].regularity().0);
    let reading = readings.swap_remove(best.unwrap_or(0));
    let separator = char::from(reading.separator.unwrap_or_default());
    let joins = |joiner: &Option<String>, splitting| {
        joiner.as_ref().is_some_and(|own| own.contains(separator))
            || splitting == Some(Splitting::List) && separator == ','
    };
    let is_joiner = joins(&options.symbol_separator, options.splitting)
        || options
            .recall(|schema| joins(&schema.symbol_separator, schema.splitting).then_some(()))
            .is_some();
    let rows = || reading.data().skip_while(|row| row.cells.len() == 1);
    let (count, regular) = (rows().count(), reading.regularity().0);
    let labelled = rows().filter(|row| {
        row.cells.len() > 1
            && [0, row.cells.len() - 1]
                .iter()
                .any(|&column| is_label(row.cell(column), options))
    });
    let labelled = labelled.count();
    let is_ragged = regular * 5 < count * 4 || regular * 2 <= reading.data().count() && regular < 2;
    let has_columns = Role::MAIN.iter().any(|role| role.is_given(options))
        || labelled * 2 > count && !(is_joiner && is_ragged);
    match regular == 0 || !has_columns && (is_joiner || is_ragged) {
        true => Reading::of(head, None).0,
        false => reading,
    }
}

fn is_label(cell: &str, options: &ReadOptions) -> bool {
    let is_positive = |label: &Option<String>| {
        label
            .as_ref()
            .is_some_and(|own| own.eq_ignore_ascii_case(cell))
    };
    known(cell).is_some()
        || is_positive(&options.positive)
        || options
            .remembered
            .as_ref()
            .is_some_and(|schema| is_positive(&schema.positive))
}

/// The first row may be a header, so it only counts where it recurs or is a label.
fn likeliest_label(
    rows: &[&Record],
    columns: impl Iterator<Item = usize>,
    options: &ReadOptions,
) -> Result<Option<usize>, Problem> {
    let rank = |column| {
        let cells = rows.iter().map(|row| row.cell(column));
        let (first, below) = (
            cells.clone().next().unwrap_or_default(),
            cells.clone().skip(1).filter(|cell| !is_missing(cell)),
        );
        let others = below
            .clone()
            .filter(|cell| !is_label(cell, options))
            .count();
        let labels = cells.filter(|cell| is_label(cell, options)).count();
        let values = HashSet::<_>::from_iter(below.map(str::to_lowercase));
        match others {
            0 if labels > 0 || rows.len() > 1 => 3,
            _ if values.len() <= 2 && values.contains(&first.to_lowercase()) => 2,
            _ => u8::from(labels > others),
        }
    };
    let mut ranked = Vec::from_iter(
        columns
            .map(|column| (rank(column), column))
            .filter(|own| own.0 > 0),
    );
    ranked.sort_unstable();
    match ranked[..] {
        [(one, _), (other, _)] if one == other => Err(Problem::Ambiguous(message![
            "either column could hold the labels: choose with ",
            option("label_column")
        ])),
        _ => Ok(ranked.last().map(|own| own.1)),
    }
}

/// pandas numbers columns that have no names. `0,1` is also a word of digits with its label, so the next row must have letters.
fn is_pandas_header(rows: &[&Record]) -> bool {
    let [first, second, ..] = rows else {
        return false;
    };
    let first_column = first.texts().position(|cell| !cell.is_empty()).unwrap_or(0);
    first.cells.len() > 1
        && first
            .filled()
            .zip(0..)
            .all(|(cell, number)| cell.parse() == Ok(number))
        && second.cell(first_column).contains(char::is_alphabetic)
}

/// Whether the first of a column's cells is made of what no other has, while the others are alike. So a header would be.
fn stands_apart(rows: &[&Record], column: usize, options: &ReadOptions) -> bool {
    let is_mark = |c: char| c.is_whitespace() || ",;|>[]'\"".contains(c);
    let has_words = rows
        .iter()
        .skip(1)
        .any(|row| row.cell(column).contains(is_mark));
    let pieces = Vec::from_iter(rows.iter().map(|row| match (has_words, row.cell(column)) {
        (true, cell) => {
            HashSet::<_>::from_iter(cell.split(is_mark).filter(|word| !word.is_empty()))
        }
        (false, cell) => cell.matches(|_| true).collect(),
    }));
    let mut counts = HashMap::<_, usize>::new();
    pieces
        .iter()
        .flatten()
        .for_each(|&piece| *counts.entry(piece).or_default() += 1);
    let is_known = |name: &str| {
        options
            .known_alphabet
            .as_ref()
            .is_some_and(|known| known.listed(name).is_some())
    };
    let is_odd = |own: &&HashSet<&str>| {
        own.iter()
            .filter(|piece| counts[**piece] == 1 && !is_known(piece))
            .count()
            * 2
            > own.len()
    };
    let first = rows[0].cell(column);
    rows.len() > 1
        && first.starts_with(char::is_alphabetic)
        && first.len() > 1
        && !is_known(first)
        && (!has_words
            || pieces[0]
                .iter()
                .all(|piece| counts[piece] == 1 && !is_known(piece)))
        && is_odd(&&pieces[0])
        && pieces[1..].iter().filter(is_odd).count() * 20 < rows.len() - 1
}
