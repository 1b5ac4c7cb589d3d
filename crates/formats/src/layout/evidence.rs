//! Finds each role's columns. An option decides, or else the format, a model's schema, and last the names and first records.

use std::borrow::Cow;
use std::collections::HashSet;

use deepdfa_automata::Kind;
use deepdfa_datasets::{message, option};

use super::{Layout, Place};
use crate::cells::names::is_blank;
use crate::error::quoted;
use crate::records::{Content, Record};
use crate::roles::{MAYBE_COUNTS, Names, Role, Rule, is_count, simplified, unknown_columns};
use crate::{Format, Lifecycle, Problem};

/// The transitions of XES's standard lifecycle, and common spellings of its first and last.
#[rustfmt::skip]
const PHASES: [&str; 17] = [
    "schedule", "assign", "reassign", "withdraw", "start", "suspend", "resume", "pi_abort", "ate_abort", "autoskip", "manualskip", "unknown",
    "complete", "completed", "started", "end", "finished",
];

/// What the columns are found from.
pub(crate) struct Evidence<'a> {
    pub names: Names<'a>,
    pub sample: &'a [&'a Record],
    pub declared: &'a [(Role, Vec<usize>)],
    /// Whether a key that the first records lack may come later.
    pub may_grow: bool,
}

impl Evidence<'_> {
    pub fn layout(&self) -> Result<Layout, Problem> {
        let (names, options) = (&self.names, self.names.options);
        let mut layout = Layout::default();
        let (mut trace, mut symbol, mut case) = (
            self.place(Role::Trace)?,
            self.place(Role::Symbol)?,
            self.place(Role::Case)?,
        );
        let rule = Rule::of(names);
        let is_in_column = Role::Case.is_given(options)
            || names.format == Some(Format::Log)
            || options.case_pattern.is_none()
                && self.is_told(Role::Case)
                && !Role::Case.remembered(options).is_empty();
        let shows_outputs = self.shows_outputs(&trace);
        if let Some(input) = names
            .named("input")
            .filter(|_| shows_outputs && !self.is_told(Role::Symbol))
        {
            symbol = Place::of(vec![input]);
        }
        // The steps of a new file may be more than the model's had.
        if (trace.parts.len() > 1 || trace.parts.is_empty() && symbol.parts.is_empty())
            && names.format.is_none()
        {
            trace = Place::of(names.steps());
        }
        layout.has_events = match rule {
            Some(_) if !symbol.parts.is_empty() && !Role::Trace.is_given(options) => true,
            _ => self.has_events(&trace, &symbol, &mut case)?,
        };
        let is_grouped = layout.has_events && rule.is_some();
        if is_grouped && !(is_in_column && matches!(rule, Some(Rule::Pattern(_)))) {
            case = Place::default();
        }
        let (role, content) = if layout.has_events {
            (Role::Symbol, symbol)
        } else {
            (Role::Trace, trace)
        };
        if content.parts.is_empty() || layout.has_events && case.parts.is_empty() && !is_grouped {
            let holds_records = |column: &usize| {
                self.sample[0].content(*column) == Content::List
                    && self.sample[0].cell(*column)[1..]
                        .trim_start()
                        .starts_with('{')
            };
            return Err(
                match (0..names.all.len())
                    .find(|column| !self.sample.is_empty() && holds_records(column))
                {
                    Some(column) => Problem::Unfit(message![
                        "the records seem to be in the list ",
                        quoted(&names.all[column]),
                        ": take them out of it, as jq does with '.KEY[]'",
                    ]),
                    None => unknown_columns(names.all, options),
                },
            );
        }
        let worded = self
            .values(&case)
            .filter(|id| !id.is_empty() && !id.contains(|c: char| c.is_ascii_digit()) && id != "-");
        layout.has_worded_ids = HashSet::<_>::from_iter(worded).len() > 1;
        (
            layout.places[role as usize],
            layout.places[Role::Case as usize],
        ) = (content, case);
        let mut checked = vec![role];
        if layout.has_events {
            layout.places[Role::Lifecycle as usize] = self.phases()?;
            layout.lifecycle = options
                .lifecycle
                .or(options.recall(|schema| schema.lifecycle));
            checked.extend((!is_grouped).then_some(Role::Case));
            checked.push(Role::Lifecycle);
        }
        layout.any_label = self.place(Role::Label).unwrap_or_default();
        if !options.ignore_labels {
            let observed = if shows_outputs {
                Role::Output
            } else {
                Role::Label
            };
            let mut place = self.place(observed)?;
            // Traces with no labels can still be run.
            match self.check_stand_in(observed, place.first()) {
                Ok(is_stand_in) => place.is_stand_in = is_stand_in,
                Err(_) => place = Place::default(),
            }
            layout.places[observed as usize] = place;
        }
        checked
            .into_iter()
            .try_for_each(|role| self.check_stand_in(role, layout[role].first()).map(drop))?;
        Ok(layout)
    }

    pub fn is_told(&self, role: Role) -> bool {
        role.is_given(self.names.options)
            || self.declared.iter().any(|own| own.0 == role)
            || self.names.recalled(role).is_some()
    }

    pub fn place(&self, role: Role) -> Result<Place, Problem> {
        let (names, mut place) = (&self.names, Place::default());
        for given in role.given(names.options) {
            match names.find(role, given).split_first() {
                Some((&first, twins)) => {
                    place
                        .twins
                        .extend(twins.iter().filter(|_| place.parts.is_empty()));
                    place.parts.push(first);
                }
                None if self.may_grow && matches!(role, Role::Label | Role::Output) => {}
                None => return Err(names.lacks(role, given)),
            }
        }
        if let Some((_, columns)) = self
            .declared
            .iter()
            .find(|own| own.0 == role && place.parts.is_empty())
        {
            return Ok(Place::of(columns.clone()));
        } else if role.is_given(names.options) {
            return Ok(place);
        }
        let usual = names.usual(role);
        let is_prefixed = role != Role::Label
            && usual.first().is_some_and(|&column| {
                role.rank(&names.simple[column]) == Some(0) && names.simple[column].contains(':')
            });
        place = match names.recalled(role) {
            Some(recalled) => Place::of(recalled),
            None if is_prefixed && matches!(role, Role::Case | Role::Symbol) => Place::of(usual),
            None => Place {
                twins: usual.iter().skip(1).copied().collect(),
                ..Place::of(Vec::from_iter(usual.first().copied()))
            },
        };
        place.is_weak = place.first().is_some_and(|column| names.is_weak(column));
        Ok(place)
    }

    fn values(&self, place: &Place) -> impl Iterator<Item = Cow<'_, str>> + Clone {
        self.sample.iter().map(|record| place.text(record))
    }

    /// Whether a record is an event. Beside a symbol, a column named for the trace may number the events, or name their case.
    fn has_events(&self, trace: &Place, symbol: &Place, case: &mut Place) -> Result<bool, Problem> {
        let (names, options) = (&self.names, self.names.options);
        let is_given = |role: Role| role.is_given(options);
        match (options.format, trace.first(), symbol.first()) {
            (Some(Format::Table), ..) => Ok(false),
            (Some(Format::Events), ..) => Ok(true),
            (_, None, _) | (.., None) => Ok(trace.parts.is_empty()),
            _ if is_given(Role::Trace) != is_given(Role::Symbol) => Ok(is_given(Role::Symbol)),
            _ if self.is_told(Role::Trace) != self.is_told(Role::Symbol)
                && (self.is_told(Role::Trace) || self.is_told(Role::Case)) =>
            {
                Ok(self.is_told(Role::Symbol))
            }
            (_, Some(column), _)
                if self
                    .sample
                    .iter()
                    .any(|record| record.content(column) == Content::List) =>
            {
                Ok(false)
            }
            _ if !case.parts.is_empty()
                && self.values(trace).all(|text| text.parse::<f64>().is_ok()) =>
            {
                Ok(true)
            }
            _ if case.parts.is_empty()
                && self.values(trace).all(|text| !text.contains([' ', ','])) =>
            {
                *case = Place {
                    is_weak: true,
                    ..trace.clone()
                };
                Ok(true)
            }
            (_, Some(trace), Some(symbol)) => Err(Problem::Ambiguous(message![
                "a row could be a whole trace (column ",
                quoted(&names.all[trace]),
                ") or one event (column ",
                quoted(&names.all[symbol]),
                "): give ",
                option("trace_column"),
                ", or ",
                option("case_column"),
                " and ",
                option("symbol_column"),
            ])),
        }
    }

    /// Whether the records are read for their outputs, and not for their labels.
    fn shows_outputs(&self, trace: &Place) -> bool {
        let (names, options) = (&self.names, self.names.options);
        let wants_labels =
            options.ignore_labels || options.positive.is_some() || Role::Label.is_given(options);
        // Beside a whole trace, one `output` is more likely its label. Beside inputs, `type` is more likely a message's.
        let is_a_trace = trace
            .first()
            .is_some_and(|column| names.simple.get(column).is_none_or(|name| name != "inputs"));
        let has_outputs =
            names.named("outputs").is_some() || !is_a_trace && names.named("output").is_some();
        let has_labels = names
            .usual(Role::Label)
            .first()
            .is_some_and(|&label| !names.is_weak(label) || names.named("input").is_none());
        options.kind.map_or(
            Role::Output.is_given(options) || has_outputs && !wants_labels && !has_labels,
            Kind::is_stepwise,
        )
    }

    /// By its name, or else the column that holds nothing but standard phases, with a start among them.
    fn phases(&self) -> Result<Place, Problem> {
        let (mut place, options) = (self.place(Role::Lifecycle)?, self.names.options);
        let symbols = self.place(Role::Symbol)?.parts;
        let holds_phases = |column: &usize| {
            let cells = self
                .sample
                .iter()
                .map(|record| record.cell(*column).to_lowercase())
                .filter(|cell| !is_blank(cell));
            let is_free = self.names.simple[*column].len() > 1
                && Role::ALL
                    .iter()
                    .all(|role| role.rank(&self.names.simple[*column]).is_none());
            is_free
                && !symbols.contains(column)
                && cells.clone().any(|cell| cell.starts_with("start"))
                && cells.clone().all(|cell| PHASES.contains(&&*cell))
        };
        if place.parts.is_empty() {
            place = Place::of(Vec::from_iter((0..self.names.all.len()).find(holds_phases)));
        }
        if place.parts.is_empty()
            && !self.may_grow
            && matches!(
                options.lifecycle,
                Some(Lifecycle::Complete | Lifecycle::Join)
            )
        {
            return Err(Problem::Unfit(message![
                option("lifecycle"),
                " needs phases, and no column is known to hold them: name it with ",
                option("lifecycle_column")
            ]));
        }
        Ok(place)
    }

    /// Says whether the role's column of the model's had a name of the user's own, and is missing. A file that is laid out
    /// in another way may have a usual one in its place. One that is laid out as the model's was may not.
    pub fn check_stand_in(&self, role: Role, found: Option<usize>) -> Result<bool, Problem> {
        let (names, options) = (&self.names, self.names.options);
        let Some(schema) = options.remembered.as_ref().filter(|schema| {
            schema.width.is_none() && !self.is_told(role) && !names.all.is_empty()
        }) else {
            return Ok(false);
        };
        let own = |role: Role| {
            let is_steps = role == Role::Trace && role.remembered(options).len() > 1;
            role.remembered(options).iter().filter(move |name| {
                let is_tie_breaker = role == Role::Time
                    && role.remembered(options)[0] != **name
                    && MAYBE_COUNTS.contains(&&*simplified(name));
                !is_steps
                    && role.rank(&simplified(name)).is_none()
                    && !is_count(name)
                    && !is_tie_breaker
            })
        };
        let Some(missing) = own(role).find(|name| names.find(role, name).is_empty()) else {
            return Ok(false);
        };
        let has_own = Role::ALL
            .into_iter()
            .any(|other| own(other).any(|name| !names.find(other, name).is_empty()));
        let has_rest = [Role::Trace, Role::Symbol]
            .into_iter()
            .any(|content| names.recalled(content).is_some());
        let fits = match found {
            Some(column) => {
                !names.is_weak(column)
                    && !(schema.unread.contains(&names.all[column])
                        && (has_rest || role == Role::Symbol && self.is_told(Role::Case)))
            }
            None => !has_rest || role == Role::Lifecycle,
        };
        if has_own || !fits {
            Err(names.lacks_remembered(role, missing))
        } else {
            Ok(true)
        }
    }
}
