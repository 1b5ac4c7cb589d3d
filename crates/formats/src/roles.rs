//! Which of a table's columns, or a JSON object's keys, holds what.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use deepdfa_automata::Kind;

use super::{Problem, ReadOptions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Trace,
    Label,
    Case,
    Symbol,
    Time,
    Lifecycle,
    Output,
}

/// Where one role is read from.
#[derive(Debug, Clone, Default)]
pub(super) struct Place {
    /// The columns whose cells are joined. There are none if the role is absent.
    pub parts: Vec<usize>,
    /// Columns that fit as well as the only part does, and so must hold the same values.
    pub twins: Vec<usize>,
}

/// The place of each role.
#[derive(Debug, Clone, Default)]
pub(super) struct Places([Place; Role::ALL.len()]);

impl Role {
    pub const ALL: [Self; 7] = [
        Self::Trace,
        Self::Label,
        Self::Case,
        Self::Symbol,
        Self::Time,
        Self::Lifecycle,
        Self::Output,
    ];

    /// The roles by which a table and its header are recognised.
    pub const MAIN: [Self; 4] = [Self::Trace, Self::Label, Self::Case, Self::Symbol];

    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Label => "label",
            Self::Case => "case",
            Self::Symbol => "symbol",
            Self::Time => "time",
            Self::Lifecycle => "lifecycle",
            Self::Output => "output",
        }
    }

    /// For the public field of two [`Problem`]s. Their messages name the option.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Trace => "--trace-column",
            Self::Label => "--label-column",
            Self::Case => "--case-column",
            Self::Symbol => "--symbol-column",
            Self::Time => "--time-column",
            Self::Lifecycle => "--lifecycle-column",
            Self::Output => "--output-column",
        }
    }

    /// The names or numbers that the user gave.
    pub fn given(self, options: &ReadOptions) -> impl Iterator<Item = &String> {
        let (first, more) = match self {
            Self::Trace => (&options.trace_column, &[][..]),
            Self::Label => (&options.label_column, &[][..]),
            Self::Case => (&options.case_column, &[][..]),
            Self::Symbol => (&options.symbol_column, &options.more_symbol_columns[..]),
            Self::Time => (&options.time_column, &options.more_time_columns[..]),
            Self::Lifecycle => (&options.lifecycle_column, &[][..]),
            Self::Output => (&options.output_column, &[][..]),
        };
        first.iter().chain(more)
    }

    pub fn is_given(self, options: &ReadOptions) -> bool {
        self.given(options).next().is_some()
    }

    pub fn give(self, names: &[String], options: &mut ReadOptions) {
        let (first, more) = (
            names.first().cloned(),
            names.iter().skip(1).cloned().collect(),
        );
        match self {
            Self::Trace => options.trace_column = first,
            Self::Label => options.label_column = first,
            Self::Case => options.case_column = first,
            Self::Symbol => (options.symbol_column, options.more_symbol_columns) = (first, more),
            Self::Time => (options.time_column, options.more_time_columns) = (first, more),
            Self::Lifecycle => options.lifecycle_column = first,
            Self::Output => options.output_column = first,
        }
    }

    /// Whether the user gave this name for any role.
    pub fn is_taken(name: &str, options: &ReadOptions) -> bool {
        let mut given = Self::ALL.into_iter().flat_map(|role| role.given(options));
        given.any(|given| is_same_name(given, name))
    }

    /// The usual names, as [`simplified`] writes them. A name in an earlier group beats one in a
    /// later group, which often means something else; two in one group must hold the same values.
    #[rustfmt::skip]
    fn usual_names(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Trace => &[&["trace", "traces"], &["word", "string", "sequence", "eventsequence"]],
            Self::Label => &[
                &["label", "labels", "case:label", "pdc:ispos", "case:pdc:ispos"],
                &["class", "accepted"],
                &["type"],
            ],
            Self::Case => &[&["case", "caseid", "case:concept:name", "traceid"], &["id"]],
            Self::Symbol => &[&["symb", "symbol", "activity", "concept:name"], &["event"]],
            Self::Time => &[
                &["time:timestamp"],
                &["timestamp", "@timestamp", "datetime", "eventtime", "eventtimestamp"],
                &["starttimestamp", "starttime"],
                &["completetimestamp", "endtimestamp", "endtime"],
                &["time"],
                &["date"],
            ],
            Self::Lifecycle => &[&["lifecycle:transition"], &["lifecycle"]],
            Self::Output => &[&["outputs"], &["output"]],
        }
    }

    /// FlexFringe names a column by its role, as in `symb:event`.
    fn prefix(self) -> Option<&'static str> {
        match self {
            Self::Label => Some("type:"),
            Self::Case => Some("id:"),
            Self::Symbol => Some("symb:"),
            _ => None,
        }
    }

    /// Whether one of these is the role's given name or, if it has none, a usual one.
    pub fn is_named(self, names: &[String], options: &ReadOptions) -> bool {
        match self.given(options).next() {
            Some(given) => given_number(given).is_none() && !named(names, given).is_empty(),
            None => self.usual_place(names, options).first().is_some(),
        }
    }

    /// Where the role is among these names. Only a table's columns `have_numbers`.
    pub fn place(
        self,
        names: &[String],
        options: &ReadOptions,
        have_numbers: bool,
    ) -> Result<Place, Problem> {
        if !self.is_given(options) {
            return Ok(self.usual_place(names, options));
        }
        let mut place = Place::default();
        for given in self.given(options) {
            let found = match given_number(given).filter(|_| have_numbers) {
                Some(column) => Vec::from_iter((column < names.len()).then_some(column)),
                None => named(names, given),
            };
            let Some((&first, twins)) = found.split_first() else {
                return Err(self.missing(given, names));
            };
            if place.parts.is_empty() {
                place.twins = twins.to_vec();
            }
            place.parts.push(first);
        }
        Ok(place)
    }

    pub fn missing(self, given: &str, names: &[String]) -> Problem {
        Problem::NoSuchColumn {
            given: given.to_owned(),
            flag: self.flag(),
            names: filled(names),
        }
    }

    /// `input` and `inputs` may mean anything, so they count only beside outputs.
    fn usual_place(self, names: &[String], options: &ReadOptions) -> Place {
        let usual = self.place_by_usual_names(names, options);
        let input = match self {
            Self::Trace => "inputs",
            Self::Symbol => "input",
            _ => return usual,
        };
        let Some(input) = named(names, input)
            .into_iter()
            .find(|&i| !Self::is_taken(&names[i], options))
        else {
            return usual;
        };
        let has_outputs = Self::Output.is_named(names, options);
        let is_free =
            usual.parts.is_empty() || self == Self::Symbol && shows_outputs(names, options);
        let other = if self == Self::Trace {
            Self::Symbol
        } else {
            Self::Trace
        };
        let has_other = other.place_by_usual_names(names, options).first().is_some();
        if is_free && !has_other && (has_outputs || options.kind.is_some_and(Kind::is_stepwise)) {
            return Place::of([input]);
        }
        usual
    }

    fn place_by_usual_names(self, names: &[String], options: &ReadOptions) -> Place {
        let simple: Vec<_> = names.iter().map(|name| simplified(name)).collect();
        let free = |fits: &dyn Fn(&str) -> bool| -> Vec<_> {
            let is_free = |&i: &usize| fits(&simple[i]) && !Self::is_taken(&names[i], options);
            (0..names.len()).filter(is_free).collect()
        };
        let prefixed = free(&|name| self.prefix().is_some_and(|start| name.starts_with(start)));
        if !prefixed.is_empty() && self != Self::Label {
            return Place::of(prefixed);
        }
        let groups = self.usual_names().iter();
        let found = std::iter::once(prefixed)
            .chain(groups.map(|group| free(&|name| group.contains(&name))))
            .find(|found| !found.is_empty())
            .unwrap_or_default();
        match (self, &found[..]) {
            (_, []) => Place::default(),
            // A time of day alone would misorder a case that runs past midnight.
            (Self::Time, &[time, ..]) if simple[time] == "time" => {
                let date = free(&|name| name == "date");
                Place::of(date.into_iter().take(1).chain([time]))
            }
            (Self::Time, &[first, ..]) => Place::of([first]),
            (_, &[first, ref twins @ ..]) => Place {
                parts: vec![first],
                twins: twins.to_vec(),
            },
        }
    }
}

/// Whether a file with these columns is read for its outputs, and not for its labels.
pub(super) fn shows_outputs(names: &[String], options: &ReadOptions) -> bool {
    if let Some(kind) = options.kind {
        return kind.is_stepwise();
    }
    let wants_labels =
        options.ignore_labels || options.positive.is_some() || Role::Label.is_given(options);
    // Beside a whole trace, one `output` is more likely its label.
    let is_a_trace = Role::Trace
        .place_by_usual_names(names, options)
        .first()
        .is_some()
        || Role::Trace.is_given(options);
    let has_outputs =
        !named(names, "outputs").is_empty() || !is_a_trace && !named(names, "output").is_empty();
    // Beside inputs, `type` is more likely a message's than a label.
    let label = Role::Label.usual_place(names, options).first();
    let has_labels = label.is_some_and(|label| {
        !is_same_name(&names[label], "type") || named(names, "input").is_empty()
    });
    Role::Output.is_given(options) || has_outputs && !wants_labels && !has_labels
}

/// The role that holds what is observed, unless that is to be ignored.
pub(super) fn observed_role(names: &[String], options: &ReadOptions) -> Option<Role> {
    let role = if shows_outputs(names, options) {
        Role::Output
    } else {
        Role::Label
    };
    (!options.ignore_labels).then_some(role)
}

impl Place {
    pub fn of(parts: impl IntoIterator<Item = usize>) -> Self {
        Self {
            parts: parts.into_iter().collect(),
            twins: Vec::new(),
        }
    }

    pub fn first(&self) -> Option<usize> {
        self.parts.first().copied()
    }
}

impl Places {
    /// The role's value in one row: empty if it has no place, or all its parts are empty.
    #[inline]
    pub fn text<'r>(&self, role: Role, cell: impl Fn(usize) -> &'r str) -> Cow<'r, str> {
        match self[role].parts[..] {
            [] => "".into(),
            [only] => cell(only).into(),
            ref parts => joined(role, parts.iter().map(|&part| cell(part)).collect()).into(),
        }
    }

    /// Fails if columns that fit one role equally well differ in this row.
    #[inline]
    pub fn check_twins<T: PartialEq>(
        &self,
        names: &[String],
        cell: impl Fn(usize) -> T,
    ) -> Result<(), Problem> {
        if self.0.iter().all(|place| place.twins.is_empty()) {
            return Ok(());
        }
        for (role, Place { parts, twins }) in Role::ALL.into_iter().zip(&self.0) {
            if let Some(&twin) = twins.iter().find(|&&twin| cell(twin) != cell(parts[0])) {
                return Err(Problem::AmbiguousColumns {
                    names: vec![names[parts[0]].clone(), names[twin].clone()],
                    flag: role.flag(),
                });
            }
        }
        Ok(())
    }
}

impl Index<Role> for Places {
    type Output = Place;

    fn index(&self, role: Role) -> &Place {
        &self.0[role as usize]
    }
}

impl IndexMut<Role> for Places {
    fn index_mut(&mut self, role: Role) -> &mut Place {
        &mut self.0[role as usize]
    }
}

/// Stands between the parts of a symbol, as in the classifiers of XES.
pub(super) const JOINER: &str = "+";

fn joined(role: Role, cells: Vec<&str>) -> String {
    if cells.iter().all(|cell| cell.is_empty()) {
        return String::new();
    }
    cells.join(if role == Role::Time { " " } else { JOINER })
}

/// The position, from 0, of a column that was given by number.
pub(super) fn given_number(given: &str) -> Option<usize> {
    given.parse::<usize>().ok()?.checked_sub(1)
}

/// The names to list in a message.
pub(super) fn filled(names: &[String]) -> Vec<String> {
    let filled = names.iter().filter(|name| !name.is_empty());
    filled.cloned().collect()
}

fn named(names: &[String], given: &str) -> Vec<usize> {
    let positions = |fits: &dyn Fn(&str) -> bool| -> Vec<_> {
        (0..names.len()).filter(|&i| fits(&names[i])).collect()
    };
    let exact = positions(&|name| name == given);
    if exact.is_empty() {
        return positions(&|name| is_same_name(name, given));
    }
    exact
}

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    simplified(one) == simplified(other)
}

/// `Case ID`, `case_id` and `# case-id` are one name. R writes a dot for a space or a colon, and
/// SQL an underscore.
fn simplified(name: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !matches!(c, '_' | '-' | '#' | '.');
    let name: String = name.to_lowercase().chars().filter(is_kept).collect();
    let mut standard = XES_NAMES.into_iter();
    let standard = standard.find(|full| full.split(':').flat_map(str::chars).eq(name.chars()));
    standard.map_or(name, str::to_owned)
}

const XES_NAMES: [&str; 5] = [
    "concept:name",
    "case:concept:name",
    "case:label",
    "time:timestamp",
    "lifecycle:transition",
];
