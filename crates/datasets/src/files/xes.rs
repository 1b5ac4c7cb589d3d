//! XES event logs. The XML reader expands no entity but XML's own five, and opens nothing.

use std::borrow::Cow;
use std::collections::BTreeSet;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::collector::CaseLabel;
use super::roles::Role;
use super::{Collector, Problem, ReadError, ReadOptions, limits};
use crate::Origin;

const NAME: &str = "concept:name";
const LABELS: [&str; 2] = ["label", "pdc:isPos"];

/// How many attribute keys are kept to show when no label is found.
const KEYS_KEPT: usize = 100;

/// What an open element is to us.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    Trace,
    Event,
    Other,
}

struct Parser<'c, 'o> {
    collector: &'c mut Collector<'o>,
    options: ReadOptions,
    /// Each open element with its line.
    open: Vec<(Element, usize)>,
    id: Option<Box<str>>,
    label: CaseLabel,
    has_symbol: bool,
    has_labels: bool,
    trace_keys: BTreeSet<String>,
}

pub(super) fn parse(text: &str, collector: &mut Collector<'_>) -> Result<(), ReadError> {
    let mut reader = Reader::from_str(text);
    let has = |key: &str| {
        ['"', '\'']
            .iter()
            .any(|q| text.contains(&format!("key={q}{key}{q}")))
    };
    let mut parser = Parser {
        options: collector.options.recalling(has),
        collector,
        open: Vec::new(),
        id: None,
        label: CaseLabel::default(),
        has_symbol: false,
        has_labels: false,
        trace_keys: BTreeSet::new(),
    };
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, text.len());
        let passed = &text.as_bytes()[counted..position];
        line += passed.iter().filter(|&&byte| byte == b'\n').count();
        counted = position;
        match reader.read_event().map_err(|error| xml(error).at(line))? {
            Event::Start(tag) => parser.start(&tag, line)?,
            Event::Empty(tag) => parser.start(&tag, line).and_then(|()| parser.end())?,
            Event::End(_) => parser.end()?,
            Event::Eof => return parser.finish(line),
            _ => {}
        }
    }
}

impl Parser<'_, '_> {
    fn start(&mut self, tag: &BytesStart<'_>, line: usize) -> Result<(), ReadError> {
        let at_tag = |problem: Problem| problem.at(line);
        Problem::check_limit(self.open.len() + 1, limits::NESTING, "nested elements")
            .map_err(at_tag)?;
        let parent = self.open.last().map(|&(element, _)| element);
        let element = match (parent, tag.local_name().as_ref()) {
            (None, b"log") => Element::Log,
            (None, other) => {
                let found = String::from_utf8_lossy(other);
                return Err(at_tag(Problem::unexpected(
                    "the `log` element of XES",
                    &found,
                )));
            }
            (Some(Element::Log), b"trace") => Element::Trace,
            (Some(Element::Trace), b"event") => Element::Event,
            (Some(Element::Trace), _) => {
                self.trace_attribute(tag, line)?;
                Element::Other
            }
            (Some(Element::Event), _) => {
                self.event_attribute(tag).map_err(at_tag)?;
                Element::Other
            }
            _ => Element::Other,
        };
        self.open.push((element, line));
        Ok(())
    }

    fn trace_attribute(&mut self, tag: &BytesStart<'_>, line: usize) -> Result<(), ReadError> {
        let text_of = |name| attribute(tag, name).map_err(|problem| problem.at(line));
        let (options, key) = (&self.options, text_of("key")?);
        let is_label = match &options.label_column {
            Some(given) => key.eq_ignore_ascii_case(given),
            None => LABELS.iter().any(|name| key.eq_ignore_ascii_case(name)),
        };
        if is_label {
            if !std::mem::replace(&mut self.has_labels, true) {
                let is_given = Role::Label.is_given(options);
                self.collector
                    .note_columns(Role::Label, vec![key.to_string()], is_given);
            }
            let label = self.collector.labels.meaning(&text_of("value")?, line)?;
            self.label.add(label, line)?;
        }
        if key.eq_ignore_ascii_case(options.case_column.as_deref().unwrap_or(NAME)) {
            self.id = Some(text_of("value")?.into());
        }
        if !self.has_labels && self.trace_keys.len() < KEYS_KEPT {
            self.trace_keys.insert(key.into_owned());
        }
        Ok(())
    }

    fn event_attribute(&mut self, tag: &BytesStart<'_>) -> Result<(), Problem> {
        if !self.has_symbol && attribute(tag, "key")?.eq_ignore_ascii_case(self.symbol_key()) {
            self.has_symbol = true;
            self.collector.add_event(attribute(tag, "value")?.trim())?;
        }
        Ok(())
    }

    fn symbol_key(&self) -> &str {
        self.options.symbol_column.as_deref().unwrap_or(NAME)
    }

    fn end(&mut self) -> Result<(), ReadError> {
        match self.open.pop() {
            Some((Element::Event, line)) if !std::mem::take(&mut self.has_symbol) => {
                let key = self.symbol_key().to_owned();
                Err(Problem::UnnamedEvent { key }.at(line))
            }
            Some((Element::Trace, line)) => {
                let origin = self.id.take().map_or(Origin::Line(line), Origin::Id);
                let label = std::mem::take(&mut self.label).get();
                let ended = self.collector.end_trace(label, origin);
                ended.map_err(|problem| problem.at(line))
            }
            _ => Ok(()),
        }
    }

    fn finish(self, line: usize) -> Result<(), ReadError> {
        if !self.open.is_empty() {
            return Err(xml("the file ends before its elements are closed").at(line));
        }
        for role in [Role::Case, Role::Symbol] {
            let key = role.given(&self.options).unwrap_or(NAME).to_owned();
            self.collector
                .note_columns(role, vec![key], role.is_given(&self.options));
        }
        if !self.has_labels {
            let keys = self.trace_keys.into_iter().collect();
            self.collector.warn_of_no_labels(keys);
        }
        Ok(())
    }
}

/// An XML attribute's value, or the empty text if it is absent.
fn attribute<'t>(tag: &'t BytesStart<'_>, name: &str) -> Result<Cow<'t, str>, Problem> {
    match tag.try_get_attribute(name).map_err(xml)? {
        Some(found) => found.unescape_value().map_err(xml),
        None => Ok(Cow::Borrowed("")),
    }
}

fn xml(error: impl ToString) -> Problem {
    Problem::syntax("XML", &error.to_string())
}
