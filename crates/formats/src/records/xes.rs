//! XES event logs, after IEEE 1849. An event is a record, with its trace's attributes as `case:KEY`.
//! The XML reader expands no entity but XML's own five, and opens nothing.

use std::borrow::Cow;
use std::collections::HashMap;

use deepdfa_datasets::{message, option};
use memchr::{memchr_iter, memchr2};
use quick_xml::Reader;
use quick_xml::events::Event;

use super::lines::content_lines;
use super::record::{Content, Keys, Opened, Record, Records};
use super::text::Text;
use crate::error::{listed, quoted};
use crate::roles::{JOINER, Role};
use crate::{Format, Problem, ReadError, ReadOptions, Schema, limits};

/// The columns that every log has.
const ID: usize = 0;
const STANDARD: [&str; 2] = ["case:concept:name", "concept:name"];

pub(super) fn is_xes(head: &str) -> bool {
    let starts = |first: &str| {
        first == "<log"
            || ["<?xml", "<log ", "<log>", "<!"]
                .iter()
                .any(|start| first.starts_with(start))
    };
    content_lines(head)
        .next()
        .is_some_and(|(_, first)| starts(first))
}

/// What an open element is to us.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    Global { is_of_traces: bool },
    Trace,
    Event,
    Other,
}

struct Xes<'a> {
    reader: Reader<Text<'a>>,
    bytes: Vec<u8>,
    log: Log,
    /// The record that was begun when the log was opened, and whether it or the log has ended.
    first: Option<(Record, Option<bool>)>,
}

struct Log {
    keys: Keys,
    line: usize,
    open: Vec<Element>,
    globals: Vec<String>,
    /// The name and keys of each classifier, and whether it is of traces.
    classifiers: Vec<(String, String, bool)>,
    has_begun: bool,
    defaults: Record,
    /// The defaults, and the attributes of the open trace.
    trace: Record,
    /// Whether every attribute of the open trace has gone out with an event.
    is_told: bool,
    count: u32,
    /// The columns by which an event outside any trace finds its own, and the traces that they have named.
    identity: Vec<usize>,
    identified: HashMap<String, u32>,
}

pub(super) fn open<'a>(text: Text<'a>, options: &ReadOptions) -> Result<Opened<'a>, ReadError> {
    let mut keys = Keys::new(options);
    STANDARD
        .iter()
        .try_for_each(|key| keys.column(key).map(drop))?;
    let mut xes = Xes {
        reader: Reader::from_reader(text),
        bytes: Vec::new(),
        first: None,
        log: Log {
            keys,
            line: 1,
            open: Vec::new(),
            globals: Vec::new(),
            classifiers: Vec::new(),
            has_begun: false,
            defaults: Record::default(),
            trace: Record::default(),
            is_told: false,
            count: 0,
            identity: Vec::new(),
            identified: HashMap::new(),
        },
    };
    // The classifiers stand before the first trace or event, whose opening tag is then read too.
    let mut first = Record::default();
    let mut has_first = None;
    while !xes.log.has_begun && has_first.is_none() {
        has_first = xes.read_tag(&mut first)?;
    }
    let declared = xes.log.classify(options)?;
    xes.first = Some((first, has_first));
    Ok(Opened {
        records: Box::new(xes),
        schema: Schema {
            format: Some(Format::Xes),
            ..Schema::default()
        },
        declared,
        has_nulls: true,
    })
}

impl Records for Xes<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        let mut outcome = None;
        if let Some(first) = self.first.take() {
            (*record, outcome) = first;
        }
        loop {
            match outcome {
                Some(has_record) => return Ok(has_record),
                None => outcome = self.read_tag(record)?,
            }
        }
    }

    fn names(&self) -> &[String] {
        &self.log.keys.names
    }
}

impl Xes<'_> {
    /// Answers as [`Records::read`] does, once it can.
    #[inline]
    fn read_tag(&mut self, record: &mut Record) -> Result<Option<bool>, ReadError> {
        let log = &mut self.log;
        self.bytes.clear();
        let event = self
            .reader
            .read_event_into(&mut self.bytes)
            .map_err(|error| match error {
                quick_xml::Error::Io(cause) => std::sync::Arc::try_unwrap(cause)
                    .map_or_else(|shared| damaged(shared).into(), ReadError::from),
                error => damaged(error).at(log.line),
            })?;
        let mut has_record = false;
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            let (attributes, may_be_garbled) = self.reader.get_ref().decoded(tag.attributes_raw());
            let started = log.start(tag.local_name().as_ref(), &attributes, record);
            started.map_err(|problem| problem.at(log.line))?;
            (if log.open.contains(&Element::Event) {
                &mut *record
            } else {
                &mut log.trace
            })
            .may_be_garbled |= may_be_garbled;
        }
        match event {
            Event::Empty(_) | Event::End(_) => has_record = log.end(record),
            Event::Eof if log.open.is_empty() => return Ok(Some(false)),
            Event::Eof => {
                return Err(damaged("the file ends before its elements are closed").at(log.line));
            }
            _ => {}
        }
        log.line += memchr_iter(b'\n', &self.bytes).count();
        Ok(has_record.then_some(true))
    }
}

impl Log {
    #[inline]
    fn start(&mut self, name: &[u8], attributes: &str, record: &mut Record) -> Result<(), Problem> {
        Problem::check_limit(self.open.len() + 1, limits::NESTING, "nested elements")?;
        let is_of_traces = || attribute(attributes, "scope").map(|scope| scope == "trace");
        let mut element = Element::Other;
        match (self.open.last(), name) {
            (Some(Element::Event), _) => set(record, &mut self.keys, "", attributes)?,
            (None, b"log") => element = Element::Log,
            (None, other) => {
                return Err(Problem::Unreadable(message![
                    "expected the `log` element of XES, and found ",
                    quoted(&String::from_utf8_lossy(other))
                ]));
            }
            (Some(Element::Log), b"global") => {
                element = Element::Global {
                    is_of_traces: is_of_traces()?,
                }
            }
            (Some(Element::Log), b"classifier") => {
                let [name, keys] =
                    ["name", "keys"].map(|own| attribute(attributes, own).map(Cow::into_owned));
                self.classifiers.push((name?, keys?, is_of_traces()?));
            }
            (Some(Element::Log), b"trace") => {
                self.trace.copy_from(&self.defaults);
                (self.trace.line, self.trace.case, self.is_told) =
                    (self.line, Some(self.count), false);
                (self.count, self.has_begun, element) = (self.count + 1, true, Element::Trace);
            }
            (Some(&parent @ (Element::Log | Element::Trace)), b"event") => {
                record.copy_from(if parent == Element::Log {
                    &self.defaults
                } else {
                    &self.trace
                });
                (record.line, self.has_begun, self.is_told, element) =
                    (self.line, true, true, Element::Event);
            }
            (Some(Element::Trace), _) => {
                set(&mut self.trace, &mut self.keys, "case:", attributes)?;
                self.is_told = false;
            }
            (Some(&Element::Global { is_of_traces }), _) => {
                let (key, value) = key_and_value(attributes)?;
                // A default time or id would give events an order, or cases a name, that they do not have.
                if name != b"date"
                    && value != "__INVALID__"
                    && !(is_of_traces && key == STANDARD[1])
                {
                    set(
                        &mut self.defaults,
                        &mut self.keys,
                        if is_of_traces { "case:" } else { "" },
                        attributes,
                    )?;
                }
                self.globals.push(key.into_owned());
            }
            _ => {}
        }
        self.open.push(element);
        Ok(())
    }

    /// Says whether the record is now whole.
    #[inline]
    fn end(&mut self, record: &mut Record) -> bool {
        match self.open.pop() {
            Some(Element::Event) if self.identity.is_empty() => {}
            Some(Element::Event) => self.identify(record),
            Some(Element::Trace) if !self.is_told => {
                record.copy_from(&self.trace);
                record.is_eventless = true;
            }
            _ => return false,
        }
        true
    }

    fn identify(&mut self, event: &mut Record) {
        let identity =
            Vec::from_iter(self.identity.iter().map(|&column| event.cell(column))).join(JOINER);
        if event.cell(ID).is_empty() {
            event.set(ID, &identity, Content::Text);
        }
        let first = *self
            .identified
            .entry(identity)
            .or_insert(event.case.unwrap_or(self.count));
        self.count += u32::from(first == self.count);
        event.case = event.case.or(Some(first));
    }

    /// Takes up the classifier that was asked for, and one of traces. Returns the symbol's columns, if that gives them.
    fn classify(&mut self, options: &ReadOptions) -> Result<Vec<(Role, Vec<usize>)>, Problem> {
        let is_asked = |name: &String| {
            options
                .classifier
                .as_ref()
                .is_some_and(|given| given.eq_ignore_ascii_case(name))
        };
        let mut declared = Vec::new();
        for (name, keys, is_of_traces) in &self.classifiers {
            if is_asked(name) || *is_of_traces && self.identity.is_empty() {
                let columns = split_keys(keys, &self.globals)
                    .into_iter()
                    .filter_map(|key| self.keys.column(&key).transpose());
                match (is_of_traces, columns.collect::<Result<_, _>>()?) {
                    (true, columns) => self.identity = columns,
                    (false, columns) => declared.push((Role::Symbol, columns)),
                }
            }
        }
        let names = Vec::from_iter(self.classifiers.iter().map(|own| own.0.clone()));
        match options
            .classifier
            .as_ref()
            .filter(|_| !names.iter().any(is_asked))
        {
            Some(given) if names.is_empty() => Err(Problem::Unfit(message![
                option("classifier"),
                " is ",
                quoted(given),
                ", but the log has none"
            ])),
            Some(given) => Err(Problem::Unfit(message![
                option("classifier"),
                " is ",
                quoted(given),
                ", but the log has only ",
                listed(&names)
            ])),
            None => Ok(declared),
        }
    }
}

/// A key that holds a space is in single quotes, or else is known from the global attributes.
fn split_keys(list: &str, globals: &[String]) -> Vec<String> {
    let (mut keys, mut rest) = (Vec::new(), list.trim());
    while !rest.is_empty() {
        let global = globals.iter().filter_map(|key| {
            let after = rest
                .strip_prefix(key.as_str())
                .filter(|after| !key.is_empty() && (after.is_empty() || after.starts_with(' ')))?;
            Some((key.as_str(), after))
        });
        let (key, after) = (rest
            .strip_prefix('\'')
            .and_then(|quoted| quoted.split_once('\'')))
        .or(global.max_by_key(|(key, _)| key.len()))
        .or(rest.split_once(' '))
        .unwrap_or((rest, ""));
        keys.push(key.to_owned());
        rest = after.trim_start();
    }
    keys
}

#[inline]
fn set(
    record: &mut Record,
    keys: &mut Keys,
    prefix: &str,
    attributes: &str,
) -> Result<(), Problem> {
    let (key, value) = key_and_value(attributes)?;
    let key = if prefix.is_empty() {
        key
    } else {
        [prefix, &key].concat().into()
    };
    Problem::check_limit(
        record.text.len() + value.len(),
        limits::LINE_BYTES,
        "bytes in one event",
    )?;
    if let Some(column) = keys.column(&key)? {
        record.set(column, &value, Content::Text);
    }
    Ok(())
}

#[inline]
fn key_and_value(attributes: &str) -> Result<(Cow<'_, str>, Cow<'_, str>), Problem> {
    /// `None` if an entity comes first.
    fn up_to_quote(text: &str) -> Option<(&str, &str)> {
        let (before, rest) = text.split_at(memchr2(b'"', b'&', text.as_bytes())?);
        rest.starts_with('"').then_some((before, rest))
    }
    // Writers spell nearly every tag so, and the general parser is much slower.
    if let Some((key, rest)) = attributes.strip_prefix(" key=\"").and_then(up_to_quote)
        && let Some((value, _)) = rest.strip_prefix("\" value=\"").and_then(up_to_quote)
    {
        return Ok((key.into(), value.into()));
    }
    Ok((
        attribute(attributes, "key")?,
        attribute(attributes, "value")?,
    ))
}

/// An XML attribute's value, or the empty text if it is absent.
fn attribute<'t>(attributes: &'t str, name: &str) -> Result<Cow<'t, str>, Problem> {
    for attribute in quick_xml::events::attributes::Attributes::new(attributes, 0) {
        let attribute = attribute.map_err(damaged)?;
        if attribute.key.as_ref() == name.as_bytes() {
            return attribute.unescape_value().map_err(damaged);
        }
    }
    Ok("".into())
}

fn damaged(cause: impl ToString) -> Problem {
    Problem::damaged("XML", cause)
}
