//! Records with their roles: the one way from any source to events and traces.

mod events;
mod free_text;
mod grouping;

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use deepdfa_datasets::{message, option_at};

use crate::cells::sets;
use crate::error::quoted;
use crate::layout::timing::Timing;
use crate::layout::{Evidence, Layout, keeps_file_order};
use crate::records::{self, Content, Opened, Pace, Record, Source};
use crate::roles::{Names, Role, Rule, has_meaning};
use crate::warning::leave_out;
use crate::{Format, Problem, ReadError, ReadOptions, Schema, Warning};
use grouping::Grouping;

const NO_CASE: &str = "with no case id";
/// The columns are found from this many records, of at most this many bytes.
const SAMPLE: (usize, usize) = (1000, 4_000_000);
/// A stream may begin with this many records that are no events.
const LIVE_SAMPLE: usize = 20;

pub(crate) struct Rows<'a> {
    opened: Opened<'a>,
    pub options: ReadOptions,
    may_grow: bool,
    /// The records that were read ahead, and the end if that was.
    ahead: VecDeque<Result<Option<Record>, ReadError>>,
    /// What was read of those that have a fault.
    faulty: VecDeque<Record>,
    /// The number of columns that the layout was found among.
    columns: usize,
    pub layout: Layout,
    pub timing: Timing,
    pub grouping: Option<Grouping>,
    /// The latest message's shape, if the symbols are free text.
    shape: Option<String>,
    /// Whether the latest record's times have been read.
    has_read_times: bool,
    /// The latest that [`Rows::advance`] gave.
    pub record: Record,
    /// Whether that is an event that counts. If not, it may still give its case a label.
    pub is_step: bool,
    /// Whether an event's symbol was a list, and so a set.
    pub has_sets: bool,
    /// The phase in which each activity was first met.
    phases: HashMap<String, String>,
    has_other_phases: bool,
    has_completions: bool,
    shortest_time: usize,
    /// How many events had a case, and whether a symbol of theirs began with a digit.
    pub rows: usize,
    has_numbers: bool,
    pub warnings: Vec<Warning>,
}

impl<'a> Rows<'a> {
    pub fn open(source: Source<'a>, pace: Pace, options: &ReadOptions) -> Result<Self, ReadError> {
        Self::of(records::open(source, pace, options)?, pace, options)
    }

    pub fn of(opened: Opened<'a>, pace: Pace, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut rows = Self {
            may_grow: pace != Pace::Live
                && matches!(opened.schema.format, Some(Format::JsonLines | Format::Xes)),
            opened,
            options: options.clone(),
            ahead: VecDeque::new(),
            faulty: VecDeque::new(),
            columns: 0,
            layout: Layout::default(),
            timing: Timing::default(),
            grouping: None,
            shape: None,
            has_read_times: false,
            record: Record::default(),
            is_step: false,
            has_sets: false,
            phases: HashMap::new(),
            has_other_phases: false,
            has_completions: false,
            shortest_time: usize::MAX,
            rows: 0,
            has_numbers: false,
            warnings: Vec::new(),
        };
        let mut bytes = 0;
        loop {
            let mut record = Record::default();
            let next = rows.opened.records.read(&mut record);
            rows.faulty.extend(next.is_err().then(|| record.clone()));
            let next = next.map(|has_record| has_record.then_some(record));
            let has_ended = next
                .as_ref()
                .map_or_else(|error| !error.is_of_one_record(), Option::is_none);
            bytes += next
                .iter()
                .flatten()
                .map(|record| record.text.len())
                .sum::<usize>();
            rows.ahead.push_back(next);
            let is_enough = has_ended
                || bytes > SAMPLE.1
                || rows.ahead.len()
                    >= if pace == Pace::Live {
                        LIVE_SAMPLE
                    } else {
                        SAMPLE.0
                    };
            let first_line = rows
                .ahead
                .iter()
                .flatten()
                .flatten()
                .map(|record| record.line)
                .next();
            match first_line
                .filter(|_| is_enough || pace == Pace::Live)
                .map(|line| (line, rows.find_layout()))
            {
                Some((_, Ok(()))) => return Ok(rows),
                _ if !is_enough => {}
                // A record that could not be read may be why the columns are not found.
                outcome => {
                    let fault = rows
                        .ahead
                        .into_iter()
                        .find_map(Result::err)
                        .filter(|fault| {
                            outcome.is_none() || pace == Pace::Whole || !fault.is_of_one_record()
                        });
                    let unfit = outcome.and_then(|(line, found)| Some(found.err()?.at(line)));
                    return Err(fault
                        .or(unfit)
                        .unwrap_or_else(|| Problem::no_traces().into()));
                }
            }
        }
    }

    fn find_layout(&mut self) -> Result<(), Problem> {
        let (names, format) = (self.opened.records.names(), self.opened.schema.format);
        let sample = Vec::from_iter(
            self.ahead
                .iter()
                .flatten()
                .flatten()
                .chain([&self.record])
                .filter(|record| !record.cells.is_empty()),
        );
        let names = Names::new(names, format, &self.options);
        if names.all.is_empty() && !self.opened.declared.is_empty() {
            self.layout = Layout::of_lines(&self.opened.declared, self.options.ignore_labels);
            return self.check_ungrouped();
        }
        let evidence = Evidence {
            names,
            sample: &sample,
            declared: &self.opened.declared,
            may_grow: self.may_grow,
        };
        let has_worded_ids = self.columns > 0 && self.layout.has_worded_ids;
        self.layout = evidence.layout()?;
        self.layout.has_worded_ids |= has_worded_ids;
        if self.layout.has_events && self.timing.rivals.is_empty() {
            self.timing = evidence.timing()?;
        }
        self.columns = evidence.names.all.len();
        if !self.layout.has_events {
            return self.check_ungrouped();
        } else if self.grouping.is_none() {
            self.grouping = Rule::of(&evidence.names).map(Grouping::new).transpose()?;
        }
        // A symbol that holds its case's id would never recur.
        let (symbols, case) = (
            &self.layout[Role::Symbol].parts,
            self.layout[Role::Case].first(),
        );
        let holds_ids = |grouping: &Grouping| {
            let mut searched = symbols
                .iter()
                .filter(|&&own| case.is_none_or(|case| case == own));
            searched.any(|&column| sample.iter().any(|own| grouping.finds_id(own.cell(column))))
        };
        if free_text::has_messages(&evidence.names) || self.grouping.as_ref().is_some_and(holds_ids)
        {
            self.shape.get_or_insert_default();
        }
        Ok(())
    }

    pub fn format(&self) -> Format {
        self.opened
            .schema
            .format
            .unwrap_or(if self.layout.has_events {
                Format::Events
            } else {
                Format::Table
            })
    }

    pub fn names(&self) -> &[String] {
        self.opened.records.names()
    }

    /// Goes to the next record that counts, or answers `false` at the end.
    pub fn advance(&mut self) -> Result<bool, ReadError> {
        if self.grouping.as_mut().is_some_and(Grouping::advance) {
            return Ok(true);
        }
        loop {
            self.has_read_times = false;
            match self.ahead.pop_front() {
                Some(Ok(Some(record))) => self.record = record,
                Some(end) => {
                    self.record = self.faulty.pop_front().unwrap_or_default();
                    return end.map(|_| false);
                }
                None if self.opened.records.read(&mut self.record)? => {}
                None => return Ok(false),
            }
            let taken = self.take().map_err(|problem| problem.at(self.record.line));
            match (taken, &mut self.grouping) {
                (Ok(true), Some(_)) => return self.cut().map(|()| true),
                (Ok(true), None) => return Ok(true),
                (outcome, grouping) => {
                    grouping.iter_mut().for_each(Grouping::skip);
                    outcome?;
                }
            }
        }
    }

    #[inline]
    fn take(&mut self) -> Result<bool, Problem> {
        let new = &self.names()[self.columns..];
        if !new.is_empty() {
            match new.iter().any(|name| has_meaning(name, &self.options)) {
                true => self.find_layout()?,
                false => self.columns = self.names().len(),
            }
        }
        self.name_sets()?;
        self.check_cells()?;
        if !self.layout.has_events {
            return Ok(true);
        }
        if self.grouping.is_some() {
            return self.take_grouped();
        } else if self.trace_number().is_none() && !self.has_case()? {
            leave_out(&mut self.warnings, NO_CASE, self.record.line);
            return Ok(false);
        } else if self.is_total() {
            leave_out(&mut self.warnings, "of totals", self.record.line);
            return Ok(false);
        }
        self.shape_message();
        self.is_step = !self.record.is_eventless && self.is_kept()?;
        // A row with no symbol stands for an empty trace only if it has a label. Otherwise it may be a note.
        Ok(self.is_step
            || self.trace_number().is_some()
            || self.options.labels.is_some()
            || !events::is_no_symbol(&self.text(Role::Symbol))
            || !self.layout.any_label.text(&self.record).is_empty())
    }

    /// A list of names in place of an event's symbol is a set of propositions.
    #[inline]
    fn name_sets(&mut self) -> Result<(), Problem> {
        for &column in &self.layout[Role::Symbol].parts {
            if self.record.content(column) == Content::List
                && let Ok(names) = serde_json::from_str::<Vec<String>>(self.record.cell(column))
            {
                self.record
                    .set(column, &sets::name_of(&names)?, Content::Text);
                self.has_sets = true;
            }
        }
        Ok(())
    }

    #[inline]
    fn check_cells(&self) -> Result<(), Problem> {
        let (layout, record) = (&self.layout, &self.record);
        layout.check_twins(self.names(), record)?;
        for role in Role::ALL {
            for &column in &layout[role].parts {
                let is_needed = || match role {
                    Role::Trace => {
                        Some(column) == layout[role].first() && layout[role].twins.is_empty()
                    }
                    Role::Case | Role::Symbol => layout.has_events && !self.opened.has_nulls,
                    _ => !layout.has_events && !self.opened.has_nulls,
                };
                let name = || {
                    quoted(
                        self.names()
                            .get(column)
                            .filter(|name| !name.is_empty())
                            .map_or(role.name(), |name| name),
                    )
                };
                match record.content(column) {
                    Content::Absent if is_needed() => {
                        return Err(Problem::BadRecord(message!["this record has no ", name()]));
                    }
                    Content::List
                        if layout.has_events || !matches!(role, Role::Trace | Role::Output) =>
                    {
                        return Err(Problem::unexpected(
                            message![
                                "one value for ",
                                name(),
                                ", as pandas writes with orient='records'"
                            ],
                            record.cell(column),
                        ));
                    }
                    _ if record.may_be_garbled && self.is_garbled(record.cell(column)) => {
                        return Err(Problem::not_text());
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// A stray byte costs a message nothing, but messages in another script could not be told apart.
    fn is_garbled(&self, text: &str) -> bool {
        let strays = text.matches(['\0', char::REPLACEMENT_CHARACTER]).count();
        match self.format() {
            Format::Log => strays > 3 && strays * 3 > text.chars().count(),
            _ => strays > 0,
        }
    }

    #[inline]
    pub fn text(&self, role: Role) -> Cow<'_, str> {
        match &self.grouping {
            Some(grouping) if role == Role::Case => grouping.id().into(),
            _ => self.layout[role].text(&self.record),
        }
    }

    /// Whether the file ends in this role's cell, with no line end.
    pub fn ends_in(&self, role: Role) -> bool {
        self.record.is_unended
            && self.layout[role]
                .parts
                .last()
                .is_some_and(|last| last + 1 == self.record.cells.len())
    }

    /// Makes the checks that need every record, and gives what was decided.
    pub fn finish(&mut self) -> Result<Schema, Problem> {
        let (options, names) = (&self.options, self.opened.records.names());
        if self.has_other_phases && !self.has_completions && options.lifecycle.is_some() {
            return Err(Problem::Unfit(message![
                "no event has the phase \"complete\", so ",
                option_at("lifecycle", "complete"),
                " would keep none that has one"
            ]));
        }
        for role in [Role::Label, Role::Output]
            .into_iter()
            .filter(|_| !options.ignore_labels)
        {
            let own = Names::new(names, self.opened.schema.format, options);
            if let Some(given) = role
                .given(options)
                .find(|given| own.find(role, given).is_empty() && !names.is_empty())
            {
                return Err(own.lacks(role, given));
            }
        }
        let remembered = [
            options.recall(|schema| schema.date_order.clone()),
            options.recall(|schema| schema.time_format.clone()),
        ];
        remembered
            .iter()
            .rev()
            .flatten()
            .for_each(|format| self.timing.prefer(format));
        let mut schema = self.opened.schema.clone();
        self.layout.note(names, &self.timing.columns(), &mut schema);
        if schema.format == Some(Format::Log) {
            schema.columns.clear();
            schema.unread.clear();
        }
        self.grouping.iter().for_each(|own| own.note(&mut schema));
        schema.date_order = self.timing.date_order().map(str::to_owned);
        if self.layout.has_events {
            (schema.time_format, schema.file_order) =
                (options.time_format.clone(), keeps_file_order(options));
        }
        self.warnings.extend(self.opened.records.warnings());
        Ok(schema)
    }
}
