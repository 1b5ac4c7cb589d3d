//! Traces that a program already holds, read by the same rules as a file's.
//!
//! Wherever a message or an [`Origin`] has a line, it is the position of a trace or a row, from 0.

use deepdfa_automata::{Alphabet, Kind, Symbol};
use deepdfa_datasets::{Origin, message, option};

use crate::cells::{labels, names};
use crate::layout::{Evidence, Layout};
use crate::log::Log;
use crate::records::{Content, Opened, Pace, Record, Records};
use crate::roles::{Names, Role, Rule};
use crate::rows::Rows;
use crate::{Problem, ReadError, ReadOptions, Schema, TraceFile};

/// Reads words whose symbols are positions among `names`. One that has no name is padding, which
/// only more padding may follow.
pub fn read_words(
    names: &[Option<String>],
    words: impl Iterator<Item = impl Iterator<Item = usize>>,
    options: &ReadOptions,
) -> Result<TraceFile, ReadError> {
    let mut log = Log::new(options)?;
    let mut symbols: Vec<Option<Symbol>> = vec![None; names.len()];
    for (line, word) in words.enumerate() {
        let mut has_ended = false;
        let add = |code: usize| {
            match &names[code] {
                None => has_ended = true,
                Some(name) if has_ended => {
                    return Err(Problem::unexpected(
                        message!["nothing more after a missing symbol or ", option("padding")],
                        name,
                    ));
                }
                Some(name) => {
                    let symbol =
                        symbols[code].map_or_else(|| log.words.symbol_names.number(name), Ok)?;
                    log.words.symbols.push(*symbols[code].insert(symbol));
                }
            }
            Ok(())
        };
        let added = { word }
            .try_for_each(add)
            .and_then(|()| log.open(Origin::Line(line)));
        added
            .and_then(|trace| log.close(trace))
            .map_err(|problem| problem.at(line))?;
    }
    log.finish()
}

/// Reads traces that are strings, which split as the cells of a table do.
pub fn read_strings(strings: &[String], options: &ReadOptions) -> Result<TraceFile, ReadError> {
    let mut log = Log::new(options)?;
    for (line, cell) in strings.iter().enumerate() {
        let trace = log.open(Origin::Line(line))?;
        log.cells.push(trace, line, cell.trim(), ("", false), false);
    }
    log.finish()
}

/// A table of which only the header and the first rows are known so far.
pub struct Frame {
    header: Vec<String>,
    layout: Layout,
    times: Vec<usize>,
    /// The columns in which a pattern looks for ids, if that is all of them.
    searched: Vec<usize>,
    schema: Schema,
    options: ReadOptions,
}

impl Frame {
    /// Finds which column holds what. A missing value is an empty text.
    pub fn new(
        header: Vec<String>,
        first_rows: &[Vec<String>],
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        options.check_kind()?;
        let mut sample = vec![Record::default(); first_rows.len()];
        for (record, row) in sample.iter_mut().zip(first_rows) {
            row.iter()
                .enumerate()
                .for_each(|(column, cell)| record.set(column, cell, Content::Text));
        }
        let evidence = Evidence {
            names: Names::new(&header, None, options),
            sample: &Vec::from_iter(&sample),
            declared: &[],
            may_grow: false,
        };
        let layout = evidence.layout()?;
        let timing = if layout.has_events {
            evidence.timing()?
        } else {
            Default::default()
        };
        let times = timing
            .rivals
            .iter()
            .chain(&timing.tie_breakers)
            .flat_map(|clock| clock.columns.clone())
            .collect();
        let mut schema = Schema::default();
        layout.note(&header, &timing.columns(), &mut schema);
        let has_pattern = matches!(Rule::of(&evidence.names), Some(Rule::Pattern(_)));
        let is_searched = has_pattern && layout.has_events && layout[Role::Case].parts.is_empty();
        Ok(Self {
            searched: Vec::from_iter((0..header.len()).filter(|_| is_searched)),
            header,
            layout,
            times,
            schema,
            options: options.clone(),
        })
    }

    /// Whether a row is an event, and not a whole trace.
    pub fn has_events(&self) -> bool {
        self.layout.has_events
    }

    /// The positions of each role's columns, and of those that must hold the same values.
    pub fn roles(&self) -> impl Iterator<Item = (&'static str, &[usize], &[usize])> {
        let parts = |role| {
            if role == Role::Time {
                &self.times[..]
            } else if role == Role::Case && !self.searched.is_empty() {
                &self.searched[..]
            } else {
                &self.layout[role].parts[..]
            }
        };
        Role::ALL
            .into_iter()
            .map(move |role| (role.name(), parts(role), &self.layout[role].twins[..]))
    }

    /// What was decided of its columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Reads the rows as events, to show this `kind`. `cell` takes a row and a column that has a role.
    pub fn read_events<'a>(
        &self,
        kind: Kind,
        rows: usize,
        cell: impl Fn(usize, usize) -> &'a str,
    ) -> Result<TraceFile, ReadError> {
        // The caller has numbered the labels, so what a model remembers of them does not apply.
        let remembered = self.options.remembered.clone().map(|schema| Schema {
            positive: None,
            ..schema
        });
        let options = ReadOptions {
            kind: Some(kind),
            positive: None,
            known_outputs: None,
            remembered,
            ..self.options.clone()
        };
        let columns = self
            .roles()
            .flat_map(|(_, parts, _)| parts)
            .copied()
            .collect();
        let records = Box::new(Cells {
            header: &self.header,
            columns,
            rows: 0..rows,
            cell,
        });
        let opened = Opened {
            records,
            schema: Schema::default(),
            declared: Vec::new(),
            has_nulls: true,
        };
        let mut log = Log::new(&options)?;
        log.add(Rows::of(opened, Pace::Whole, &options)?, None, None)?;
        log.finish()
    }
}

struct Cells<'f, F> {
    header: &'f [String],
    columns: Vec<usize>,
    rows: std::ops::Range<usize>,
    cell: F,
}

impl<'a, F: Fn(usize, usize) -> &'a str> Records for Cells<'_, F> {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        let Some(row) = self.rows.next() else {
            return Ok(false);
        };
        record.clear(row);
        self.columns
            .iter()
            .for_each(|&column| record.set(column, (self.cell)(row, column), Content::Text));
        Ok(true)
    }

    fn names(&self) -> &[String] {
        self.header
    }
}

/// Whether a label is the positive one of a binary kind, if that needs no saying.
pub fn label_meaning(label: &str, kind: Kind) -> Option<bool> {
    labels::known(label.trim()).or(labels::is_normal(label).filter(|_| kind.needs_no_labels()))
}

/// These names, each once, in the order that readers give them.
pub fn sorted_alphabet(names: &[String]) -> Result<Alphabet, Problem> {
    Problem::check_limit(
        names.len(),
        Alphabet::MAX_SYMBOLS,
        "different symbols, labels or outputs",
    )?;
    let mut distinct = names.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    Ok(names::sorted(&distinct).0)
}
