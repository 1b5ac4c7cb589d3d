//! XES event logs. The XML reader expands no entity but XML's own five, and opens nothing.

mod tags;

use std::collections::BTreeSet;

use deepdfa_automata::Kind;
use memchr::memmem;
use quick_xml::Reader;
use quick_xml::events::Event;

use super::cases::Cases;
use super::roles::{Place, Places, Role, observed_role, shows_outputs};
use super::{Collector, Problem, ReadError, ReadOptions, limits};
use tags::{Tag, xml};

const NAME: &str = "concept:name";
const INPUT: &str = "input";
const OUTPUT: &str = "output";
const LABELS: [&str; 2] = ["label", "pdc:isPos"];

/// The keys of an event that are read unless others are given.
const EVENT_KEYS: [(Role, &str); 5] = [
    (Role::Symbol, NAME),
    (Role::Time, "time:timestamp"),
    (Role::Lifecycle, "lifecycle:transition"),
    (Role::Label, LABELS[0]),
    (Role::Output, OUTPUT),
];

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

/// An attribute of events that is read, as a column of a table is.
struct Field {
    /// As the file spells it, once it has been met.
    key: String,
    value: String,
    is_in_event: bool,
    is_in_file: bool,
}

struct Parser<'c, 'o> {
    collector: &'c mut Collector<'o>,
    options: ReadOptions,
    /// Each open element with its line.
    open: Vec<(Element, usize)>,
    cases: Cases,
    case: u32,
    fields: Vec<Field>,
    places: Places,
    observed: Option<Role>,
    /// Those that were met, until the one that was asked for is.
    classifiers: Option<Vec<String>>,
    has_trace_labels: bool,
    has_ids: bool,
    trace_keys: BTreeSet<String>,
    unused_time: Option<String>,
}

pub(super) fn parse(text: &str, collector: &mut Collector<'_>) -> Result<(), ReadError> {
    let has = |key: &str| {
        ['"', '\'']
            .iter()
            .any(|q| memmem::find(text.as_bytes(), format!("key={q}{key}{q}").as_bytes()).is_some())
    };
    let mut options = collector.options.recalling(has);
    // Each search reads the whole log, so the others wait for this one.
    let may_show_outputs = Role::Output.is_given(&options)
        || options
            .kind
            .map_or_else(|| !options.ignore_labels && has(OUTPUT), Kind::is_stepwise);
    let keys = [OUTPUT, LABELS[0], LABELS[1]]
        .into_iter()
        .filter(|key| may_show_outputs && has(key));
    let keys: Vec<_> = keys.map(str::to_owned).collect();
    if shows_outputs(&keys, &options) && !Role::Symbol.is_given(&options) && has(INPUT) {
        options.symbol_column = Some(INPUT.to_owned());
    }
    let mut parser = Parser {
        observed: observed_role(&keys, &options),
        cases: Cases::new(&options, collector),
        collector,
        classifiers: options.classifier.as_ref().map(|_| Vec::new()),
        options,
        open: Vec::new(),
        case: 0,
        fields: Vec::new(),
        places: Places::default(),
        has_trace_labels: false,
        has_ids: false,
        trace_keys: BTreeSet::new(),
        unused_time: None,
    };
    parser.choose_fields();
    let mut reader = Reader::from_str(text);
    reader.config_mut().trim_text_start = true;
    let (mut line, mut counted) = (1, 0);
    loop {
        let event = reader.read_event();
        let position = match event {
            Ok(_) => reader.buffer_position(),
            Err(_) => reader.error_position(),
        };
        let position = (position as usize).clamp(counted, text.len());
        let mut line_here = || {
            line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..position]).count();
            counted = position;
            line
        };
        let tag = |parsed| Tag::new(parsed, text.get(..position).unwrap_or_default());
        match event {
            Ok(Event::Start(parsed)) => parser.start(&tag(parsed), line_here)?,
            Ok(Event::Empty(parsed)) => {
                parser.start(&tag(parsed), line_here)?;
                parser.end()?;
            }
            Ok(Event::End(_)) => parser.end()?,
            Ok(Event::Eof) => return parser.finish(line_here()),
            Ok(_) => {}
            Err(error) => return Err(xml(error).at(line_here())),
        }
    }
}

impl Parser<'_, '_> {
    fn choose_fields(&mut self) {
        self.fields.clear();
        for (role, usual) in EVENT_KEYS {
            let shows_outputs = self.observed == Some(Role::Output);
            if role
                == if shows_outputs {
                    Role::Label
                } else {
                    Role::Output
                }
            {
                continue;
            }
            let given = role.given(&self.options).map(String::as_str);
            let usual = (!role.is_given(&self.options)).then_some(usual);
            self.places[role] = Place::of(given.chain(usual).map(|key| {
                let known = self
                    .fields
                    .iter()
                    .position(|f| f.key.eq_ignore_ascii_case(key));
                known.unwrap_or_else(|| {
                    self.fields.push(Field {
                        key: key.to_owned(),
                        value: String::new(),
                        is_in_event: false,
                        is_in_file: false,
                    });
                    self.fields.len() - 1
                })
            }));
        }
    }

    /// Lines are counted only where one is needed: most tags are the attributes of events.
    fn start(&mut self, tag: &Tag<'_>, mut line: impl FnMut() -> usize) -> Result<(), ReadError> {
        Problem::check_limit(self.open.len() + 1, limits::NESTING, "nested elements")
            .map_err(|problem| problem.at(line()))?;
        let mut opened = (Element::Other, 0);
        match self.open.last().map(|&(element, _)| element) {
            Some(Element::Event) => self.event_attribute(tag).map_err(|p| p.at(line()))?,
            Some(Element::Other) => {}
            parent => match (parent, tag.name()) {
                (None, b"log") => opened.0 = Element::Log,
                (None, other) => {
                    let found = String::from_utf8_lossy(other);
                    return Err(Problem::unexpected("the `log` element of XES", &found).at(line()));
                }
                (Some(Element::Log), b"classifier") => {
                    self.classifier(tag).map_err(|p| p.at(line()))?
                }
                (Some(Element::Log), b"trace") => {
                    if let (Some(given), Some(names)) =
                        (&self.options.classifier, self.classifiers.take())
                    {
                        let given = given.clone();
                        return Err(Problem::NoSuchClassifier { given, names }.into());
                    }
                    self.case = self.cases.open(line())?;
                    opened.0 = Element::Trace;
                }
                (Some(Element::Trace), b"event") => opened = (Element::Event, line()),
                (Some(Element::Trace), _) => self.trace_attribute(tag, line())?,
                _ => {}
            },
        }
        self.open.push(opened);
        Ok(())
    }

    fn classifier(&mut self, tag: &Tag<'_>) -> Result<(), Problem> {
        let (Some(given), Some(met)) = (&self.options.classifier, &mut self.classifiers) else {
            return Ok(());
        };
        let (name, keys) = (tag.attribute("name")?, tag.attribute("keys")?);
        if !name.eq_ignore_ascii_case(given) {
            met.push(name.into_owned());
            return Ok(());
        }
        // A key that holds a space is in single quotes.
        let keys = keys
            .split('\'')
            .enumerate()
            .flat_map(|(index, piece)| match index % 2 {
                0 => piece.split_whitespace().map(str::to_owned).collect(),
                _ => vec![piece.to_owned()],
            });
        Role::Symbol.give(&keys.collect::<Vec<_>>(), &mut self.options);
        self.classifiers = None;
        self.choose_fields();
        Ok(())
    }

    fn trace_attribute(&mut self, tag: &Tag<'_>, line: usize) -> Result<(), ReadError> {
        let at_tag = |problem: Problem| problem.at(line);
        let (options, key) = (&self.options, tag.key().map_err(at_tag)?);
        let is_label = match &options.label_column {
            Some(given) => key.eq_ignore_ascii_case(given),
            None => LABELS.iter().any(|name| key.eq_ignore_ascii_case(name)),
        };
        if is_label {
            if !std::mem::replace(&mut self.has_trace_labels, true) {
                // Where traces have labels, an attribute of events by that name is something else.
                self.places[Role::Label] = Place::default();
                self.collector
                    .note_columns(Role::Label, vec![key.to_string()], options);
            }
            let label = self.collector.label(&tag.value().map_err(at_tag)?, line)?;
            self.cases.add_label(self.case, label, line)?;
        }
        if key.eq_ignore_ascii_case(options.case_column.as_deref().unwrap_or(NAME)) {
            if !std::mem::replace(&mut self.has_ids, true) {
                self.collector
                    .note_columns(Role::Case, vec![key.to_string()], options);
            }
            self.cases
                .set_id(self.case, tag.value().map_err(at_tag)?.trim());
        }
        if !self.has_trace_labels
            && self.trace_keys.len() < KEYS_KEPT
            && !self.trace_keys.contains(&*key)
        {
            self.trace_keys.insert(key.into_owned());
        }
        Ok(())
    }

    fn event_attribute(&mut self, tag: &Tag<'_>) -> Result<(), Problem> {
        let key = tag.key()?;
        let is_key = |known: &str| known == key || known.eq_ignore_ascii_case(&key);
        match self.fields.iter_mut().find(|field| is_key(&field.key)) {
            Some(field) if !field.is_in_event => {
                if !field.is_in_file {
                    field.key = key.into_owned();
                }
                (field.is_in_event, field.is_in_file) = (true, true);
                field.value.push_str(tag.value()?.trim());
            }
            None if self.unused_time.is_none()
                && (tag.name() == b"date" || key.ends_with("timestamp")) =>
            {
                self.unused_time = Some(key.into_owned());
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn end(&mut self) -> Result<(), ReadError> {
        match self.open.pop() {
            Some((Element::Event, line)) => self.end_event(line),
            _ => Ok(()),
        }
    }

    fn end_event(&mut self, line: usize) -> Result<(), ReadError> {
        let (parts, fields) = (&self.places[Role::Symbol].parts, &self.fields);
        if !parts.iter().any(|&part| fields[part].is_in_event) {
            let key = fields[parts[0]].key.clone();
            return Err(Problem::UnnamedEvent { key }.at(line));
        }
        let cell = |field: usize| fields[field].value.as_str();
        self.cases
            .add_event(self.case, line, &self.places, cell, self.collector)?;
        for field in &mut self.fields {
            field.value.clear();
            field.is_in_event = false;
        }
        Ok(())
    }

    fn finish(self, line: usize) -> Result<(), ReadError> {
        if !self.open.is_empty() {
            return Err(xml("the file ends before its elements are closed").at(line));
        }
        let mut has_labels = self.has_trace_labels;
        for (role, _) in EVENT_KEYS {
            let fields = self.places[role]
                .parts
                .iter()
                .map(|&part| &self.fields[part]);
            let (met, unmet): (Vec<_>, Vec<_>) = fields.partition(|field| field.is_in_file);
            if let (Role::Symbol, [_, ..], [field, ..]) = (role, &met[..], &unmet[..]) {
                let key = field.key.clone();
                return Err(Problem::NoSuchAttribute { key }.into());
            }
            has_labels |= role == Role::Label && !met.is_empty();
            let keys = met.iter().map(|field| field.key.clone()).collect();
            self.collector.note_columns(role, keys, &self.options);
        }
        if !has_labels {
            self.collector
                .warn_of_no_labels(self.trace_keys.into_iter().collect());
        }
        self.cases.finish(self.unused_time, self.collector)
    }
}
