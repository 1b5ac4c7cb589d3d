//! JSON records: each is a trace of symbols or of beliefs, or one event.

mod records;
mod stream;
mod writing;

use std::borrow::Cow;
use std::collections::BTreeSet;

use deepdfa_automata::Kind;
use serde_json::{Map, Value};

pub(super) use records::is_json;
pub(super) use stream::EventRecords;
pub use writing::write_json_lines;

use super::cases::{Cases, unused_time};
use super::roles::{Place, Places, Role, is_same_name, observed_role, shows_outputs};
use super::splitting::{Splitter, Survey};
use super::{Collector, Problem, ReadError, ReadOptions, Warning};
use deepdfa_datasets::Origin;
use records::Records;

const BELIEFS: &str = "beliefs";
const ONE_EACH: &str = "a record for each trace or event, as pandas writes with orient='records'";

type Object = Map<String, Value>;

/// Which keys hold what. It is worked out again only when a record has other keys.
struct Keys {
    /// With the remembered keys that the first record has.
    options: ReadOptions,
    are_events: bool,
    names: Vec<String>,
    places: Places,
}

impl Keys {
    /// The first record settles whether records are traces or events.
    fn of(first: &Object, options: &ReadOptions) -> Result<Self, Problem> {
        let find = |options: ReadOptions| {
            let names: Vec<_> = first.keys().cloned().collect();
            let mut keys = Self {
                options,
                are_events: false,
                names,
                places: Places::default(),
            };
            let trace = keys.trace()?.first().map(|key| &first[&keys.names[key]]);
            let has_trace = trace.is_some_and(|trace| trace.is_array() || trace.is_string());
            let has_symbol = keys.place(Role::Symbol).first().is_some();
            keys.are_events = keys.options.trace_column.is_none()
                && has_symbol
                && (!has_trace || Role::Symbol.is_given(&keys.options));
            keys.assign().map(|()| keys)
        };
        let recalled = options.recalling(|key| first.keys().any(|name| is_same_name(name, key)));
        find(recalled).or_else(|_| find(options.clone()))
    }

    /// A record may lack a key that others have.
    fn place(&self, role: Role) -> Place {
        role.place(&self.names, &self.options, false)
            .unwrap_or_default()
    }

    fn trace(&self) -> Result<Place, Problem> {
        let trace = self.place(Role::Trace);
        let beliefs = self
            .names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(BELIEFS));
        match (
            trace.first(),
            beliefs.filter(|_| self.options.trace_column.is_none()),
        ) {
            (Some(trace), Some(beliefs)) => Err(Problem::AmbiguousColumns {
                names: [trace, beliefs].map(|key| self.names[key].clone()).to_vec(),
                flag: Role::Trace.flag(),
            }),
            (None, beliefs) => Ok(Place::of(beliefs)),
            _ => Ok(trace),
        }
    }

    fn assign(&mut self) -> Result<(), Problem> {
        self.places = Places::default();
        self.places[Role::Case] = self.place(Role::Case);
        if let Some(role) = observed_role(&self.names, &self.options) {
            self.places[role] = self.place(role);
        }
        let needed: &[_] = if self.are_events {
            for role in [Role::Symbol, Role::Time, Role::Lifecycle] {
                self.places[role] = self.place(role);
            }
            &[Role::Case, Role::Symbol]
        } else {
            self.places[Role::Trace] = self.trace()?;
            &[Role::Trace]
        };
        if needed
            .iter()
            .any(|&role| self.places[role].parts.is_empty())
        {
            let names = self.names.clone();
            return Err(Problem::UnknownKeys { names });
        }
        Ok(())
    }

    /// Whether the keys changed.
    fn update(&mut self, object: &Object) -> Result<bool, Problem> {
        let have_changed = !object.keys().eq(&self.names);
        if have_changed {
            self.names = object.keys().cloned().collect();
            self.assign()?;
        }
        self.places
            .check_twins(&self.names, |key| as_text(&object[&self.names[key]]))?;
        Ok(have_changed)
    }

    fn value<'o>(&self, role: Role, object: &'o Object) -> &'o Value {
        let key = self.places[role].first();
        key.map_or(&Value::Null, |key| &object[&self.names[key]])
    }

    /// Whether there is a label.
    fn note(&self, collector: &mut Collector<'_>) -> bool {
        for role in Role::ALL {
            let names = self.places[role]
                .parts
                .iter()
                .map(|&key| self.names[key].clone());
            collector.note_columns(role, names.collect(), &self.options);
        }
        self.places[Role::Label].first().is_some()
    }
}

pub(super) fn parse(text: &str, collector: &mut Collector<'_>) -> Result<(), ReadError> {
    let Some((line, first)) = Records::new(text).next().transpose()? else {
        return Ok(());
    };
    let options = with_settled_kind(text, collector.options);
    let mut keys = Keys::of(&first, &options).map_err(|problem| problem.at(line))?;
    let mut has_labels = keys.note(collector);
    let unused_time = unused_time(&keys.names, &keys.places, first.values().map(as_text));
    let mut cases = keys
        .are_events
        .then(|| Cases::new(&keys.options, collector));
    let mut splitter = None;
    for record in Records::new(text) {
        let (line, object) = record?;
        if keys.update(&object).map_err(|problem| problem.at(line))? {
            has_labels |= keys.note(collector);
        }
        match &mut cases {
            Some(cases) => add_event(&object, line, &keys, cases, collector)?,
            None => {
                if splitter.is_none() && keys.value(Role::Trace, &object).is_string() {
                    splitter = Some(survey(text, &first, collector));
                }
                add_trace(&object, line, &keys, splitter, collector)?;
            }
        }
    }
    if !has_labels {
        collector.warn_of_no_labels(keys.names.clone());
    }
    let Some(cases) = cases else { return Ok(()) };
    if cases.have_one_event_each() {
        let key = keys.names[keys.places[Role::Case].parts[0]].clone();
        collector.warnings.push(Warning::OneRecordEach { key });
    }
    cases.finish(unused_time, collector)
}

/// Any record may lack its label or its outputs, so the keys of all decide which of the two is read.
fn with_settled_kind(text: &str, options: &ReadOptions) -> ReadOptions {
    let mut settled = options.clone();
    if options.kind.is_none() && (text.contains("utput") || text.contains("UTPUT")) {
        let mut names = BTreeSet::new();
        for (_, object) in Records::new(text).map_while(Result::ok) {
            names.extend(object.into_iter().map(|(key, _)| key));
        }
        let has_outputs = shows_outputs(&Vec::from_iter(names), options);
        settled.kind = Some(if has_outputs { Kind::Mealy } else { Kind::Dfa });
    }
    settled
}

fn add_event(
    object: &Object,
    line: usize,
    keys: &Keys,
    cases: &mut Cases,
    collector: &mut Collector<'_>,
) -> Result<(), ReadError> {
    let cells = event_cells(object, keys).map_err(|problem| problem.at(line))?;
    cases.add_row(line, &keys.places, |key| cells[key].trim(), collector)
}

/// By key. One that has no role is empty.
fn event_cells<'o>(object: &'o Object, keys: &Keys) -> Result<Vec<Cow<'o, str>>, Problem> {
    let mut cells = vec![Cow::Borrowed(""); keys.names.len()];
    for role in Role::ALL {
        for &key in &keys.places[role].parts {
            let value = &object[&keys.names[key]];
            cells[key] = match role {
                Role::Case | Role::Symbol => as_name(value)?,
                Role::Output => as_output(value)?,
                _ => as_text(value),
            };
        }
    }
    Ok(cells)
}

fn add_trace(
    object: &Object,
    line: usize,
    keys: &Keys,
    splitter: Option<Splitter<'_>>,
    collector: &mut Collector<'_>,
) -> Result<(), ReadError> {
    let at_line = |problem: Problem| problem.at(line);
    match (keys.value(Role::Trace, object), splitter) {
        (Value::Array(steps), _) => steps
            .iter()
            .try_for_each(|step| add_step(step, line, collector)),
        (Value::String(cell), Some(splitter)) => splitter.add_events(cell.trim(), line, collector),
        (other @ Value::Object(_), _) => Err(unexpected(ONE_EACH, other)),
        (other, _) => Err(unexpected("a list of symbols or of beliefs", other)),
    }
    .map_err(at_line)?;
    add_outputs(keys.value(Role::Output, object), splitter, collector).map_err(at_line)?;
    let label = keys.value(Role::Label, object);
    if label.is_array() {
        return Err(unexpected(ONE_EACH, label).at(line));
    }
    let label = collector.label(&as_text(label), line)?;
    let origin = match as_name(keys.value(Role::Case, object))
        .map_err(at_line)?
        .trim()
    {
        "" => Origin::Line(line),
        id => Origin::Id(id.into()),
    };
    collector.end_trace(label, origin).map_err(at_line)
}

fn add_outputs(
    outputs: &Value,
    splitter: Option<Splitter<'_>>,
    collector: &mut Collector<'_>,
) -> Result<(), Problem> {
    match (outputs, splitter) {
        (Value::Null, _) => Ok(()),
        (Value::Array(outputs), _) => {
            let numbers = outputs
                .iter()
                .map(|output| collector.output(&as_output(output)?));
            let numbers: Vec<_> = numbers.collect::<Result<_, _>>()?;
            collector.set_outputs(&numbers)
        }
        (Value::String(cell), Some(splitter)) => splitter.add_outputs(cell.trim(), collector),
        (other, _) => Err(unexpected("a list of outputs", other)),
    }
}

/// Traces that are strings split as table cells do, so the first one starts a survey of them all.
fn survey<'o>(text: &str, first: &Object, collector: &mut Collector<'o>) -> Splitter<'o> {
    let mut survey = Survey::new(collector.options);
    if let Ok(mut keys) = Keys::of(first, collector.options) {
        for (_, object) in Records::new(text).map_while(Result::ok) {
            if keys.update(&object).is_err() {
                break;
            }
            survey.add(
                keys.value(Role::Trace, &object)
                    .as_str()
                    .unwrap_or_default()
                    .trim(),
            );
        }
    }
    survey.decide(collector)
}

fn add_step(step: &Value, line: usize, collector: &mut Collector<'_>) -> Result<(), Problem> {
    let Value::Object(belief) = step else {
        if step.is_null() || step.is_array() {
            return Err(unexpected(
                "a symbol, or a belief such as {\"a\": 0.9, \"b\": 0.1}",
                step,
            ));
        }
        return collector.add_event(&as_name(step)?, line);
    };
    let weight = |value: &Value| value.as_f64().map(|p| p as f32).filter(|&p| p >= 0.0);
    let total: Option<f32> = belief.values().map(weight).sum();
    if !total.is_some_and(f32::is_normal) {
        return Err(unexpected(
            "a belief whose weights are 0 or more, and not all 0",
            step,
        ));
    }
    let weights = belief.iter();
    collector.add_belief(weights.filter_map(|(name, value)| Some((name.as_str(), weight(value)?))))
}

/// Parsing has lost how a fraction or a huge number was written, and `1.10` is not `1.1`.
fn as_name(value: &Value) -> Result<Cow<'_, str>, Problem> {
    if value.is_object() || value.is_array() {
        return Err(unexpected(ONE_EACH, value));
    }
    if value.is_f64() {
        return Err(unexpected(
            "quotes round a symbol or id that is not a plain whole number",
            value,
        ));
    }
    Ok(as_text(value))
}

/// A reward such as 0.5 is an output too.
fn as_output(value: &Value) -> Result<Cow<'_, str>, Problem> {
    if value.is_object() || value.is_array() {
        return Err(unexpected(
            "an output, which is text, a number or null",
            value,
        ));
    }
    Ok(as_text(value))
}

fn as_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

fn unexpected(expected: &'static str, found: &Value) -> Problem {
    Problem::unexpected(expected, &found.to_string())
}
