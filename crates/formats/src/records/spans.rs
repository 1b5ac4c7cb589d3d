//! Jaeger's and OTLP's JSON. Each span is an event of its trace, at the time of its start.

use std::collections::{BTreeMap, VecDeque};

use serde::Deserialize;
use serde_json::Value;

use super::json::{Json, invalid};
use super::record::{Content, Keys, Opened, Record, Records};
use super::text::Text;
use crate::roles::Role;
use crate::{Format, Problem, ReadError, ReadOptions, Schema};

/// In seconds. Of spans that start together the longer comes first, as a parent does.
pub(crate) const MINUS_DURATION: &str = "minus_duration";
const COLUMNS: [&str; 6] = [
    "trace_id",
    "name",
    "start_time",
    MINUS_DURATION,
    "service",
    "status",
];

pub(super) fn has_spans(head: &str) -> bool {
    let has_list = |key: &str| {
        let mut values = head
            .split(key)
            .skip(1)
            .filter_map(|rest| rest.trim_start().strip_prefix(':'));
        values.any(|value| value.trim_start().starts_with('['))
    };
    let is_of_spans =
        || head.contains("\"operationName\"") || head.contains("\"startTimeUnixNano\"");
    has_list("\"resourceSpans\"")
        || has_list("\"resource_spans\"")
        || has_list("\"spans\"") && is_of_spans()
}

pub(super) fn open<'a>(text: Text<'a>, options: &ReadOptions) -> Result<Opened<'a>, ReadError> {
    let mut keys = Keys::new(options);
    for name in COLUMNS {
        keys.column(name)?;
    }
    Ok(Opened {
        records: Box::new(Spans {
            json: Json::new(text, options),
            keys,
            line: 0,
            waiting: VecDeque::new(),
        }),
        schema: Schema {
            format: Some(Format::JsonLines),
            ..Schema::default()
        },
        declared: vec![
            (Role::Case, vec![0]),
            (Role::Symbol, vec![1]),
            (Role::Time, vec![2, 3]),
        ],
        has_nulls: true,
    })
}

/// Any of the objects that hold spans, or hold others that do.
#[derive(Deserialize)]
struct Group {
    #[serde(alias = "resourceSpans", alias = "resource_spans", alias = "batches")]
    #[serde(
        alias = "scopeSpans",
        alias = "scope_spans",
        alias = "instrumentationLibrarySpans"
    )]
    data: Option<Vec<Group>>,
    #[serde(alias = "trace")]
    result: Option<Box<Group>>,
    spans: Option<Vec<Span>>,
    resource: Option<Process>,
    processes: Option<BTreeMap<String, Process>>,
}

#[derive(Deserialize)]
struct Process {
    #[serde(rename = "serviceName")]
    name: Option<String>,
    attributes: Option<Vec<Attribute>>,
}

/// Protobuf's JSON leaves out what is empty, and writes large numbers as text.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Span {
    #[serde(alias = "traceID", alias = "traceId")]
    trace_id: String,
    #[serde(alias = "operationName")]
    name: String,
    #[serde(
        alias = "startTime",
        alias = "startTimeUnixNano",
        alias = "start_time_unix_nano"
    )]
    start: Value,
    #[serde(alias = "endTimeUnixNano", alias = "end_time_unix_nano")]
    end: Value,
    duration: Value,
    #[serde(rename = "processID")]
    process_id: Option<String>,
    process: Option<Process>,
    status: Value,
    #[serde(alias = "tags")]
    attributes: Option<Vec<Attribute>>,
}

#[derive(Deserialize)]
struct Attribute {
    key: String,
    #[serde(default)]
    value: Value,
}

/// OTLP wraps a value in its type, as in `{"stringValue": "a"}`.
fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Object(typed) => typed.values().next().map(text_of).unwrap_or_default(),
        other => other.to_string(),
    }
}

impl Process {
    fn service(&self) -> Option<String> {
        let named = self
            .attributes
            .iter()
            .flatten()
            .find(|own| own.key == "service.name");
        self.name.clone().or(named.map(|own| text_of(&own.value)))
    }
}

impl Group {
    /// Adds its spans, each with its service.
    fn unpack(self, service: Option<&str>, all: &mut VecDeque<(Span, String)>) {
        let own = self.resource.and_then(|resource| resource.service());
        let service = own.as_deref().or(service);
        for span in self.spans.into_iter().flatten() {
            let listed = || self.processes.as_ref()?.get(span.process_id.as_ref()?);
            let own = span
                .process
                .as_ref()
                .or_else(listed)
                .and_then(Process::service);
            all.push_back((
                span,
                own.unwrap_or_else(|| service.unwrap_or_default().to_owned()),
            ));
        }
        for inner in self
            .data
            .into_iter()
            .flatten()
            .chain(self.result.map(|own| *own))
        {
            inner.unpack(service, all);
        }
    }
}

struct Spans<'a> {
    json: Json<'a>,
    keys: Keys,
    /// Where the latest batch begins, and what is left of it.
    line: usize,
    waiting: VecDeque<(Span, String)>,
}

impl Records for Spans<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        let (span, service) = loop {
            if let Some(next) = self.waiting.pop_front() {
                break next;
            }
            let Some((line, bytes)) = self.json.next_record()? else {
                return Ok(false);
            };
            let group: Group =
                serde_json::from_slice(bytes).map_err(|error| invalid(error).at(line))?;
            group.unpack(None, &mut self.waiting);
            self.line = line;
        };
        record.clear(self.line);
        self.fill(record, span, service)
            .map_err(|problem| problem.at(self.line))?;
        Ok(true)
    }

    fn names(&self) -> &[String] {
        &self.keys.names
    }
}

impl Spans<'_> {
    fn fill(&mut self, record: &mut Record, span: Span, service: String) -> Result<(), Problem> {
        let number = |value: &Value| text_of(value).parse::<i64>().ok();
        let lasted = || number(&span.end)?.checked_sub(number(&span.start)?);
        // Jaeger counts microseconds, and OTLP nanoseconds.
        let duration = number(&span.duration).map(|own| own.saturating_mul(1000));
        let duration = duration.or_else(lasted).unwrap_or(0);
        let mut has_failed = matches!(&*text_of(&span.status["code"]), "2" | "STATUS_CODE_ERROR");
        for Attribute { key, value } in span.attributes.iter().flatten() {
            let value = text_of(value);
            has_failed |= key == "error" && value == "true";
            if let Some(column) = self.keys.column(&format!("attributes.{key}"))? {
                record.set(column, &value, Content::Text);
            }
        }
        let status = if has_failed { "error" } else { "ok" };
        let (start, rank) = (
            text_of(&span.start),
            (duration.saturating_neg() as f64 / 1e9).to_string(),
        );
        for (column, text) in [&span.trace_id, &span.name, &start, &rank, &service, status]
            .into_iter()
            .enumerate()
        {
            record.set(column, text, Content::Text);
        }
        Ok(())
    }
}
