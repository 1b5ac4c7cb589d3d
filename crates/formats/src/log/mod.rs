//! From the records of one or more files to one set of traces.

pub(crate) mod cases;
mod edges;
mod finish;
mod label_table;
mod labels;
mod meanings;
pub(crate) mod order;
mod waits;
pub(crate) mod words;

use std::ops::Range;
use std::path::{Path, PathBuf};

use deepdfa_automata::Output;
use deepdfa_datasets::Origin;

use crate::records::Content;
use crate::roles::{Role, marks_anomalies};
use crate::rows::Rows;
use crate::{CaseLabel, Format, Problem, ReadError, ReadOptions, Schema, Warning, limits};
use cases::Cases;
pub use finish::TraceFile;
use labels::Labels;
pub use waits::CaseTimes;
use words::{Cells, Words};

/// Gathers traces and holds them to the limits. How cells split, the order of events and the meaning
/// of labels show only at the end.
pub(crate) struct Log<'a> {
    options: &'a ReadOptions,
    pub words: Words,
    /// The cells that are yet to be split.
    pub cells: Cells,
    cases: Cases,
    labels: Labels,
    traces: Vec<Trace>,
    files: Vec<File>,
    /// Of the first file.
    schema: Option<Schema>,
    unused: Vec<String>,
    times: Vec<CaseTimes>,
    /// The start and the first line of each trace that is a window.
    windows: Vec<(i128, usize)>,
    pub has_several_files: bool,
    has_messages: bool,
}

struct Trace {
    /// Where its symbols are among the words.
    steps: Range<u32>,
    /// The first that it was given, with its line.
    label: Option<(Output, u32)>,
    origin: Origin,
}

struct File {
    path: Option<PathBuf>,
    first_trace: usize,
    warnings: Vec<Warning>,
}

impl<'a> Log<'a> {
    pub fn new(options: &'a ReadOptions) -> Result<Self, Problem> {
        options.check_kind()?;
        Ok(Self {
            options,
            words: Words::new(options),
            cells: Cells::default(),
            cases: Cases::default(),
            labels: Labels::new(options),
            traces: Vec::new(),
            files: Vec::new(),
            schema: None,
            unused: Vec::new(),
            times: Vec::new(),
            windows: Vec::new(),
            has_several_files: false,
            has_messages: false,
        })
    }

    /// `label` is that of all its traces, if the file's name gives them one.
    pub fn add(
        &mut self,
        mut rows: Rows<'_>,
        path: Option<&Path>,
        label: Option<String>,
    ) -> Result<(), ReadError> {
        let (first_trace, format) = (self.traces.len(), rows.format());
        self.labels.path = path.map(Path::to_owned);
        self.labels.has_signs |= format == Format::Stamina;
        let mut is_empty = true;
        while rows.advance()? {
            is_empty = false;
            match rows.layout.has_events {
                true if self.words.templates.is_due() => {
                    self.settle_templates()?;
                    self.add_event(&mut rows)?;
                }
                true => self.add_event(&mut rows)?,
                false => self
                    .add_trace(&rows, format)
                    .map_err(|problem| problem.at(rows.record.line))?,
            }
        }
        let schema = rows.finish()?;
        if rows.layout.has_events {
            rows.check_ids(self.cases.steps_in_file(), self.traces.len() - first_trace)?;
            let goes_by_lines = rows
                .grouping
                .as_ref()
                .is_some_and(|own| own.goes_by_lines());
            let is_apart =
                goes_by_lines || label.is_some() || self.options.join_files == Some(false);
            self.cases.end_file(
                &mut rows,
                path,
                first_trace as u32,
                is_apart
                    || self.options.join_files.is_some()
                    || schema.window.is_some()
                    || !self.has_several_files,
            )?;
            if goes_by_lines {
                // These keep their first lines for names, and so their files'.
                let ids = self
                    .cases
                    .take_ids()
                    .filter(|own| (own.1 as usize) < first_trace);
                ids.for_each(|(id, case)| self.traces[case as usize].origin = Origin::Id(id));
            } else if is_apart {
                self.name_cases();
            }
            rows.check_is_cut(self.has_several_files)?;
            self.has_messages |= rows.has_messages();
        }
        // Another file may have the ids that this one lacks.
        if is_empty && rows.rows == 0 && schema.case_pattern.is_none() {
            return Err(Problem::no_traces().into());
        }
        if let Some(label) = label.filter(|_| !self.options.ignore_labels) {
            let label = self.labels.number(&label, None)?.map(|label| (label, 0));
            self.traces[first_trace..]
                .iter_mut()
                .for_each(|trace| trace.label = label);
        }
        self.labels.is_weak |= rows.layout[Role::Label].is_weak;
        self.labels.is_stand_in |= rows.layout[Role::Label].is_stand_in;
        let marks = |schema: &Schema| {
            schema
                .columns
                .get(Role::Label.name())
                .is_some_and(|own| own.iter().any(|name| marks_anomalies(name)))
        };
        // A model that took such a column's 1 as positive goes on doing so.
        let is_settled = (self.options.remembered.as_ref()).is_some_and(|own| {
            marks(own)
                && own
                    .positive
                    .as_deref()
                    .and_then(crate::cells::labels::truth)
                    != Some(false)
        });
        self.labels.mark_anomalies |=
            marks(&schema) && !is_settled && self.options.positive.is_none();
        if self.schema.is_none() {
            let is_unused = |name: &&String| {
                !name.is_empty()
                    && format != Format::Log
                    && !schema.columns.values().flatten().any(|own| own == *name)
            };
            self.unused = rows.names().iter().filter(is_unused).cloned().collect();
            self.schema = Some(schema);
        }
        self.files.push(File {
            path: path.map(Path::to_owned),
            first_trace,
            warnings: rows.warnings,
        });
        Ok(())
    }

    /// Starts a trace, and gives its number.
    pub fn open(&mut self, origin: Origin) -> Result<usize, Problem> {
        Problem::check_limit(self.traces.len() + 1, limits::TRACES, "traces in a log")?;
        self.traces.push(Trace {
            steps: 0..0,
            label: None,
            origin,
        });
        Ok(self.traces.len() - 1)
    }

    /// Gives a trace the symbols that were added to the words since the last call.
    pub fn close(&mut self, trace: usize) -> Result<(), Problem> {
        self.words
            .end()
            .map(|steps| self.traces[trace].steps = steps)
    }

    fn add_trace(&mut self, rows: &Rows<'_>, format: Format) -> Result<(), Problem> {
        let (record, place) = (&rows.record, &rows.layout[Role::Trace]);
        let trace = self.open(match &*rows.text(Role::Case) {
            "" => Origin::Line(record.line),
            id => Origin::Id(id.into()),
        })?;
        self.add_label(trace, rows)?;
        let is_list = |role: Role| {
            rows.layout[role]
                .parts
                .iter()
                .chain(&rows.layout[role].twins)
                .any(|&column| record.content(column) == Content::List)
        };
        let outputs = (rows.text(Role::Output), is_list(Role::Output));
        if place.parts.len() > 1 {
            self.words
                .add_steps(place.parts.iter().map(|&column| record.cell(column)))?;
        } else if is_list(Role::Trace) {
            self.words.add_list(&rows.text(Role::Trace))?;
        } else if matches!(
            format,
            Format::Abbadingo | Format::Pautomac | Format::Stamina
        ) {
            self.words
                .add_cell(&rows.text(Role::Trace), None, record.is_unended)?;
        } else {
            self.cells.push(
                trace,
                record.line,
                &rows.text(Role::Trace),
                (&outputs.0, outputs.1),
                rows.ends_in(Role::Trace),
            );
            return Ok(());
        }
        self.words.add_outputs((&outputs.0, outputs.1), None)?;
        self.close(trace)
    }

    fn add_event(&mut self, rows: &mut Rows<'_>) -> Result<(), ReadError> {
        let line = rows.record.line;
        let mut find = || {
            let case = self.cases.case_of(rows, self.traces.len() as u32) as usize;
            if case == self.traces.len() {
                self.open(Origin::Line(line))?;
                let start = rows.grouping.as_ref().and_then(|own| own.window_start());
                self.windows.extend(start.map(|start| (start, line)));
            }
            // Other ids are kept once, by the cases.
            if rows.trace_number().is_some()
                && matches!(self.traces[case].origin, Origin::Line(_))
                && let id = rows.text(Role::Case)
                && !id.is_empty()
            {
                self.traces[case].origin = Origin::Id(id.into());
            }
            let label = self.add_label(case, rows)?.filter(|_| {
                self.case_label() == Some(CaseLabel::Last) && !rows.record.is_eventless
            });
            Ok::<_, Problem>((case as u32, label))
        };
        let (case, label) = find().map_err(|problem| problem.at(line))?;
        if rows.is_step || label.is_some() {
            rows.read_times()?;
            self.cases.add_step(case, rows, &mut self.words, label)?;
        }
        Ok(())
    }

    #[inline]
    fn add_label(&mut self, trace: usize, rows: &Rows<'_>) -> Result<Option<Output>, Problem> {
        let label = self
            .labels
            .number(&rows.text(Role::Label), Some(rows.record.line))?;
        Ok(label.inspect(|&label| {
            self.labels.state(
                trace,
                &mut self.traces[trace].label,
                label,
                rows.record.line,
            )
        }))
    }

    /// Mines the shapes that have no template yet, and gives their events the symbols of those.
    fn settle_templates(&mut self) -> Result<(), Problem> {
        let (words, renamed) = (&mut self.words.symbol_names, self.words.templates.settle());
        if renamed.is_empty() {
            return Ok(());
        }
        let old = words.take_names();
        let numbers = old
            .iter()
            .map(|name| words.number(renamed.get(name).unwrap_or(name)));
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
        self.cases.renumber(&numbers);
        self.words.renumber(&numbers);
        Ok(())
    }

    /// After this, an id that comes again is a new case.
    fn name_cases(&mut self) {
        self.cases
            .take_ids()
            .for_each(|(id, case)| self.traces[case as usize].origin = Origin::Id(id));
    }

    fn case_label(&self) -> Option<CaseLabel> {
        // The user speaks of marks, and those are the negative label.
        let of_marks = |rule| match rule {
            CaseLabel::Any if self.labels.mark_anomalies => CaseLabel::All,
            CaseLabel::All if self.labels.mark_anomalies => CaseLabel::Any,
            rule => rule,
        };
        (self.options.case_label.map(of_marks))
            .or_else(|| self.options.recall(|schema| schema.case_label))
            .or(self.labels.mark_anomalies.then_some(CaseLabel::All))
    }

    fn path_of(&self, trace: usize) -> Option<&Path> {
        self.files[..self.files.partition_point(|file| file.first_trace <= trace)]
            .last()?
            .path
            .as_deref()
    }
}
