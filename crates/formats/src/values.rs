//! Traces that a program already holds, read by the same rules as a file's.
//!
//! Wherever a message or an [`Origin`] has a line, it is the position of a trace or a row, from 0.

use deepdfa_automata::{Alphabet, Kind, Symbol};

use super::cases::{Cases, unused_time};
use super::roles::{Places, Role, is_same_name};
use super::splitting::Survey;
use super::{Collector, Columns, Format, Problem, ReadError, ReadOptions, TraceFile, Warning};
use super::{labels, sources, spelling, table};
use deepdfa_datasets::Origin;

/// Reads words whose symbols are positions among `names`. One that has no name is padding, which
/// only more padding may follow.
pub fn read_words(
    names: &[Option<String>],
    words: impl Iterator<Item = impl Iterator<Item = usize>>,
    options: &ReadOptions,
) -> Result<TraceFile, ReadError> {
    let mut collector = Collector::new(options, options, false);
    let mut symbols: Vec<Option<Symbol>> = vec![None; names.len()];
    for (line, word) in words.enumerate() {
        let mut has_ended = false;
        let add = |code: usize| match &names[code] {
            None => {
                has_ended = true;
                Ok(())
            }
            Some(name) if has_ended => Err(Problem::unexpected(
                "nothing more after a missing symbol or `padding`",
                name,
            )),
            Some(name) => {
                let symbol = symbols[code].map_or_else(|| collector.intern(name), Ok)?;
                symbols[code] = Some(symbol);
                collector.add_symbol(symbol)
            }
        };
        { word }
            .try_for_each(add)
            .and_then(|()| collector.end_trace(None, Origin::Line(line)))
            .map_err(|problem| problem.at(line))?;
    }
    collector.finish(Format::Table)
}

/// Reads traces that are strings, which split as the cells of a table do.
pub fn read_strings(strings: &[String], options: &ReadOptions) -> Result<TraceFile, ReadError> {
    let (mut collector, mut survey) = (
        Collector::new(options, options, false),
        Survey::new(options),
    );
    strings.iter().for_each(|cell| survey.add(cell.trim()));
    let splitter = survey.decide(&mut collector);
    for (line, cell) in strings.iter().enumerate() {
        splitter
            .add_events(cell.trim(), line, &mut collector)
            .and_then(|()| collector.end_trace(None, Origin::Line(line)))
            .map_err(|problem| problem.at(line))?;
    }
    collector.finish(Format::Table)
}

/// A table of which only the header is known so far.
pub struct Frame {
    header: Vec<String>,
    format: Format,
    places: Places,
    /// With the remembered columns that the header has.
    options: ReadOptions,
}

impl Frame {
    /// Finds which column holds what.
    pub fn new(header: Vec<String>, options: &ReadOptions) -> Result<Self, ReadError> {
        sources::check_kind(options)?;
        let assign = |options: ReadOptions| {
            let find = |role: Role| role.place(&header, &options, false);
            table::assign(find, &header, &options).map(|found| (found, options))
        };
        let recalled = options.recalling(|key| header.iter().any(|name| is_same_name(name, key)));
        let ((format, places), options) = assign(recalled).or_else(|_| assign(options.clone()))?;
        Ok(Self {
            header,
            format,
            places,
            options,
        })
    }

    /// Whether a row is an event, and not a whole trace.
    pub fn has_events(&self) -> bool {
        self.format == Format::Events
    }

    /// The positions of each role's columns, and of those that must hold the same values.
    pub fn roles(&self) -> impl Iterator<Item = (&'static str, &[usize], &[usize])> {
        let places = Role::ALL
            .into_iter()
            .map(|role| (role.name(), &self.places[role]));
        places.map(|(role, place)| (role, &place.parts[..], &place.twins[..]))
    }

    /// The columns that were asked for, as a [`Reading`](super::Reading) keeps them.
    pub fn asked_columns(&self) -> Columns {
        let asked = Role::ALL
            .into_iter()
            .filter(|role| role.is_given(&self.options));
        asked
            .map(|role| (role.name().to_owned(), self.names_of(role)))
            .filter(|(_, names)| !names.is_empty())
            .collect()
    }

    fn names_of(&self, role: Role) -> Vec<String> {
        self.places[role]
            .parts
            .iter()
            .map(|&column| self.header[column].clone())
            .collect()
    }

    /// Reads the rows as events, to show this `kind`. `cell` takes a row and a column, and gives an
    /// empty text for a missing value. Of a column with no role, only the first row is asked for.
    pub fn read_events<'a>(
        &self,
        kind: Kind,
        rows: usize,
        cell: impl Fn(usize, usize) -> &'a str + Copy,
    ) -> Result<TraceFile, ReadError> {
        let options = ReadOptions {
            kind: Some(kind),
            positive: None,
            ..self.options.clone()
        };
        let mut collector = Collector::new(&options, &options, false);
        collector.has_nulls = true;
        for role in Role::ALL {
            collector.note_columns(role, self.names_of(role), &options);
        }
        let mut cases = Cases::new(&options, &mut collector);
        for row in 0..rows {
            cases.add_row(
                row,
                &self.places,
                |column| cell(row, column).trim(),
                &mut collector,
            )?;
        }
        if cases.have_one_event_each() {
            let key = self.names_of(Role::Case).concat();
            collector.warnings.push(Warning::OneRecordEach { key });
        }
        let first_row = (0..self.header.len()).map(|column| cell(0, column));
        cases.finish(
            unused_time(&self.header, &self.places, first_row),
            &mut collector,
        )?;
        collector.note_missing_symbols();
        collector.finish(Format::Events)
    }
}

/// Whether a label is the positive one of a binary kind, if that needs no saying.
pub fn label_meaning(label: &str, kind: Kind) -> Option<bool> {
    labels::known(label).or(labels::is_normal(label).filter(|_| kind == Kind::Pdfa))
}

/// These names, each once, in the order that readers give them.
pub fn sorted_alphabet(names: &[String]) -> Result<Alphabet, Problem> {
    Problem::check_limit(
        names.len(),
        Alphabet::MAX_SYMBOLS,
        "different symbols, labels or outputs",
    )?;
    let mut distinct = Vec::from_iter(names.iter().map(String::as_str));
    distinct.sort_unstable();
    distinct.dedup();
    Ok(spelling::sorted(distinct.into_iter().zip(0..=Symbol::MAX)).0)
}
