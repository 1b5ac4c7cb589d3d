//! One JSON object on each line, with a trace of symbols or of beliefs.

use std::borrow::Cow;
use std::io::{BufWriter, Write};

use serde_json::{Map, Value, json};

use super::roles::{Role, is_same_name};
use super::splitting::{Survey, add_events};
use super::text::{check_line_lengths, content_lines};
use super::{Collector, Problem, ReadError, ReadOptions, Splitting, WriteError};
use crate::{Origin, Traces};

const BELIEFS: &str = "beliefs";

type Object = Map<String, Value>;

/// Which keys hold what. It is worked out again only when a line has other keys.
#[derive(Default)]
struct Keys {
    names: Vec<String>,
    trace: String,
    label: Option<String>,
    id: Option<String>,
    /// With the remembered keys that the object has.
    options: ReadOptions,
}

impl Keys {
    fn update(&mut self, object: &Object, options: &ReadOptions) -> Result<(), Problem> {
        if !self.names.is_empty() && object.keys().eq(&self.names) {
            return Ok(());
        }
        let names: Vec<_> = object.keys().cloned().collect();
        self.options = options.recalling(|key| names.iter().any(|name| is_same_name(name, key)));
        let options = &self.options;
        let find = |role: Role| Ok(role.find(&names, options)?.map(|key| names[key].clone()));
        let beliefs = names.iter().find(|name| name.eq_ignore_ascii_case(BELIEFS));
        let beliefs = beliefs.filter(|_| options.trace_column.is_none()).cloned();
        self.trace = match (find(Role::Trace)?, beliefs) {
            (Some(key), None) | (None, Some(key)) => key,
            (Some(trace), Some(beliefs)) => {
                let (names, flag) = (vec![trace, beliefs], Role::Trace.flag());
                return Err(Problem::AmbiguousColumns { names, flag });
            }
            (None, None) => return Err(Problem::UnknownKeys { names }),
        };
        (self.label, self.id) = (find(Role::Label)?, find(Role::Case)?);
        self.names = names;
        Ok(())
    }
}

pub(super) fn parse(text: &str, collector: &mut Collector<'_>) -> Result<(), ReadError> {
    check_line_lengths(text)?;
    let (mut keys, mut has_labels) = (Keys::default(), false);
    for (line, source) in content_lines(text) {
        let at_line = |problem: Problem| problem.at(line);
        let object = parse_line(source, &mut keys, collector.options).map_err(at_line)?;
        match &object[&keys.trace] {
            Value::Array(steps) => steps.iter().try_for_each(|step| add_step(step, collector)),
            Value::String(cell) => add_events(cell.trim(), splitting(text, collector), collector),
            other => Err(unexpected("a list of symbols or of beliefs", other)),
        }
        .map_err(at_line)?;

        let label = keys.label.as_ref().map(|key| as_text(&object[key]));
        has_labels |= label.is_some();
        let label = collector.labels.meaning(&label.unwrap_or_default(), line)?;
        let id = keys
            .id
            .as_ref()
            .map(|key| as_name(&object[key]))
            .transpose()
            .map_err(at_line)?;
        let origin = id.map_or(Origin::Line(line), |id| Origin::Id(id.into()));
        collector.end_trace(label, origin).map_err(at_line)?;
    }
    let trace = Some(keys.trace);
    for (role, key) in [
        (Role::Trace, trace),
        (Role::Label, keys.label),
        (Role::Case, keys.id),
    ] {
        collector.note_columns(role, Vec::from_iter(key), role.is_given(&keys.options));
    }
    if !has_labels {
        collector.warn_of_no_labels(keys.names);
    }
    Ok(())
}

fn parse_line(source: &str, keys: &mut Keys, options: &ReadOptions) -> Result<Object, Problem> {
    let object = serde_json::from_str(source).map_err(|error| {
        let message = error
            .to_string()
            .replace(" at line 1 column ", " at column ");
        Problem::syntax(
            "JSON Lines, which has one whole object on each line",
            &message,
        )
    })?;
    keys.update(&object, options)?;
    Ok(object)
}

/// Traces that are strings split as table cells do, so the first one starts a survey of them all.
fn splitting(text: &str, collector: &mut Collector<'_>) -> Splitting {
    collector.splitting.unwrap_or_else(|| {
        let (options, mut keys) = (collector.options, Keys::default());
        let mut survey = Survey::new(options);
        for (_, source) in content_lines(text) {
            let Ok(object) = parse_line(source, &mut keys, options) else {
                break;
            };
            survey.add(object[&keys.trace].as_str().unwrap_or_default().trim());
        }
        survey.decide(collector)
    })
}

fn add_step(step: &Value, collector: &mut Collector<'_>) -> Result<(), Problem> {
    let Value::Object(belief) = step else {
        if step.is_null() || step.is_array() {
            return Err(unexpected(
                "a symbol, or a belief such as {\"a\": 0.9, \"b\": 0.1}",
                step,
            ));
        }
        return collector.add_event(&as_name(step)?);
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
    if value.is_f64() {
        return Err(unexpected(
            "quotes round a symbol or id that is not a plain whole number",
            value,
        ));
    }
    Ok(as_text(value))
}

fn as_text(value: &Value) -> Cow<'_, str> {
    value
        .as_str()
        .map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

fn unexpected(expected: &'static str, found: &Value) -> Problem {
    Problem::unexpected(expected, &found.to_string())
}

/// Writes traces as JSON Lines, which can hold any symbol, and beliefs.
pub fn write_json_lines(traces: &Traces, writer: impl Write) -> Result<(), WriteError> {
    let (mut writer, alphabet) = (BufWriter::new(writer), traces.alphabet());
    let belief = |step: &[f32]| -> Object {
        // Going through text keeps 0.9 from becoming 0.8999999761581421.
        let weights = step
            .iter()
            .map(|p| json!(p.to_string().parse::<f64>().ok()));
        alphabet.names().iter().cloned().zip(weights).collect()
    };
    for index in 0..traces.len() {
        let (key, steps) = match traces.beliefs(index) {
            Some(beliefs) => (
                BELIEFS,
                Value::from_iter(beliefs.chunks(alphabet.len().max(1)).map(belief)),
            ),
            None => (
                "trace",
                traces
                    .word(index)
                    .iter()
                    .map(|&s| alphabet.name(s))
                    .collect(),
            ),
        };
        let label = json!(traces.label(index));
        writeln!(writer, "{{\"{key}\":{steps},\"label\":{label}}}")?;
    }
    Ok(writer.flush()?)
}
