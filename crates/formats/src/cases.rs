//! From events to traces: which events count, their order, and the label of their case.

use deepdfa_automata::{Output, Symbol};
use foldhash::fast::RandomState;
use std::collections::HashMap;

use super::collector::{check_trace_count, check_trace_length};
use super::error::shortened;
use super::labels::{Label, StatedLabel};
use super::roles::{JOINER, Places, Role, is_same_name};
use super::time::{self, Clock, Time};
use super::{CaseLabel, Collector, Lifecycle, Problem, ReadError, ReadOptions, Warning};
use deepdfa_datasets::Origin;

/// The cases of one file, in order of first appearance.
pub(super) struct Cases {
    options: ReadOptions,
    cases: Vec<Case>,
    numbers: HashMap<Box<str>, u32, RandomState>,
    /// The latest id and its number, since a case's rows tend to come together.
    latest: (String, u32),
    steps: Vec<Step>,
    /// `None` once file order is settled on.
    clock: Option<Clock>,
    /// Of each step, up to the last that has one.
    times: Vec<Time>,
    /// Likewise. Labels are kept only where a rule chooses among them.
    labels: Vec<Option<Label>>,
    outputs: Vec<Option<Output>>,
    first_without_time: Option<usize>,
    /// The phase that each symbol was first met in, or nothing.
    phases: Vec<String>,
    has_phases: bool,
    has_completions: bool,
    has_mixed_phases: bool,
}

struct Case {
    origin: Origin,
    steps: u32,
    label: StatedLabel,
    lacks_time: bool,
}

/// An event, or a row that is there only for its label.
struct Step {
    case: u32,
    symbol: Symbol,
    is_event: bool,
}

impl Cases {
    pub fn new(options: &ReadOptions, collector: &mut Collector<'_>) -> Self {
        collector.reading.note_events(options);
        Self {
            options: options.clone(),
            cases: Vec::new(),
            numbers: HashMap::default(),
            latest: Default::default(),
            steps: Vec::new(),
            clock: (!options.file_order).then(|| Clock::new(options)),
            times: Vec::new(),
            labels: Vec::new(),
            outputs: Vec::new(),
            first_without_time: None,
            phases: Vec::new(),
            has_phases: false,
            has_completions: false,
            has_mixed_phases: false,
        }
    }

    /// Starts a case, and gives its number.
    pub fn open(&mut self, line: usize) -> Result<u32, ReadError> {
        check_trace_count(self.cases.len() + 1).map_err(|problem| problem.at(line))?;
        self.cases.push(Case {
            origin: Origin::Line(line),
            steps: 0,
            label: StatedLabel::default(),
            lacks_time: false,
        });
        Ok(self.cases.len() as u32 - 1)
    }

    pub fn set_id(&mut self, case: u32, id: &str) {
        self.cases[case as usize].origin = Origin::Id(id.into());
    }

    pub fn add_label(
        &mut self,
        case: u32,
        label: Option<Label>,
        line: usize,
    ) -> Result<(), ReadError> {
        let rule = self.options.case_label;
        self.cases[case as usize].label.add(label, line, rule)
    }

    /// Adds a row that names its own case.
    pub fn add_row<'r>(
        &mut self,
        line: usize,
        places: &Places,
        cell: impl Fn(usize) -> &'r str + Copy,
        collector: &mut Collector<'_>,
    ) -> Result<(), ReadError> {
        let id = places.text(Role::Case, cell);
        if id.is_empty() {
            return Err(Problem::NoCase.at(line));
        }
        if id != self.latest.0 {
            self.latest.1 = match self.numbers.get(&*id) {
                Some(&case) => case,
                None => {
                    let case = self.open(line)?;
                    self.numbers.insert(id.as_ref().into(), case);
                    case
                }
            };
            (*id).clone_into(&mut self.latest.0);
        }
        self.add_event(self.latest.1, line, places, cell, collector)
    }

    pub fn add_event<'r>(
        &mut self,
        case: u32,
        line: usize,
        places: &Places,
        cell: impl Fn(usize) -> &'r str + Copy,
        collector: &mut Collector<'_>,
    ) -> Result<(), ReadError> {
        let at_line = |problem: Problem| problem.at(line);
        let label = collector.label(&places.text(Role::Label, cell), line)?;
        self.add_label(case, label, line)?;

        let (name, phase) = (
            places.text(Role::Symbol, cell),
            places.text(Role::Lifecycle, cell),
        );
        let symbol = if name.is_empty() {
            collector.note_no_symbol(line);
            None
        } else if time::is_missing(&phase) {
            Some(collector.intern(&name).map_err(at_line)?)
        } else {
            self.symbol_in_phase(&name, &phase, places, collector)
                .map_err(at_line)?
        };
        if symbol.is_none() && (label.is_none() || self.options.case_label != Some(CaseLabel::Last))
        {
            return Ok(());
        }
        self.add_time(case, &places.text(Role::Time, cell), line, collector)
            .map_err(at_line)?;
        if label.is_some() && self.options.case_label.is_some() {
            self.labels.resize(self.steps.len(), None);
            self.labels.push(label);
        }
        if let Some(output) = collector
            .output(&places.text(Role::Output, cell))
            .map_err(at_line)?
        {
            self.outputs.resize(self.steps.len(), None);
            self.outputs.push(Some(output));
        }
        self.steps.push(Step {
            case,
            symbol: symbol.unwrap_or_default(),
            is_event: symbol.is_some(),
        });
        let steps = &mut self.cases[case as usize].steps;
        *steps += 1;
        check_trace_length(*steps as usize).map_err(at_line)
    }

    /// `None` for an event whose phase is left out.
    fn symbol_in_phase(
        &mut self,
        name: &str,
        phase: &str,
        places: &Places,
        collector: &mut Collector<'_>,
    ) -> Result<Option<Symbol>, Problem> {
        let is_completion = phase.eq_ignore_ascii_case("complete");
        self.has_phases = true;
        self.has_completions |= is_completion;
        let is_part = |column| places[Role::Symbol].parts.contains(&column);
        let is_in_name = places[Role::Lifecycle].first().is_some_and(is_part);
        let symbol = match self.options.lifecycle {
            Some(Lifecycle::Complete) if !is_completion => {
                return Ok(None);
            }
            Some(Lifecycle::Join) if !is_in_name => {
                collector.intern(&[name, phase].join(JOINER))?
            }
            _ => collector.intern(name)?,
        };
        if self.options.lifecycle.is_none() && !self.has_mixed_phases {
            let index = usize::from(symbol);
            self.phases
                .resize(self.phases.len().max(index + 1), String::new());
            let first = &mut self.phases[index];
            if first.is_empty() {
                phase.clone_into(first);
            } else if !first.eq_ignore_ascii_case(phase) {
                self.has_mixed_phases = true;
                collector.warnings.push(Warning::MixedPhases {
                    activity: name.to_owned(),
                    phases: vec![first.clone(), phase.to_owned()],
                });
            }
        }
        Ok(Some(symbol))
    }

    /// Notes the time of the step that comes next.
    fn add_time(
        &mut self,
        case: u32,
        text: &str,
        line: usize,
        collector: &mut Collector<'_>,
    ) -> Result<(), Problem> {
        let Some(clock) = &mut self.clock else {
            return Ok(());
        };
        if time::is_missing(text) {
            self.cases[case as usize].lacks_time = true;
            self.first_without_time.get_or_insert(line);
        } else if let Some(time) = clock.read(text)? {
            self.times.resize(self.steps.len(), Time::ZERO);
            self.times.push(time);
        } else {
            (self.clock, self.times) = (None, Vec::new());
            let found = shortened(text);
            collector
                .warnings
                .push(Warning::UnreadableTime { line, found });
        }
        Ok(())
    }

    /// Whether every case has one event, as when the ids are a database's row numbers.
    pub fn have_one_event_each(&self) -> bool {
        self.cases.len() > 2 && self.cases.iter().all(|case| case.steps == 1)
    }

    /// `unused_time` is a column that was not chosen, though it seems to hold times.
    pub fn finish(
        mut self,
        unused_time: Option<String>,
        collector: &mut Collector<'_>,
    ) -> Result<(), ReadError> {
        let asked = collector.options;
        if self.clock.is_some() && self.times.is_empty() {
            let was_asked = asked.time_format.is_some() || Role::Time.is_given(asked);
            let unused = unused_time.map(|column| Warning::UnusedTime { column });
            collector
                .warnings
                .extend(unused.or(was_asked.then_some(Warning::NoTimes)));
        } else if let (Some(column), Some(chosen)) =
            (unused_time, collector.columns.get(Role::Time.name()))
            && self.clock.is_some()
            && !Role::Time.is_given(&self.options)
            && chosen
                .iter()
                .all(|name| is_same_name(name, "time") || is_same_name(name, "date"))
        {
            let chosen = chosen.clone();
            collector
                .warnings
                .push(Warning::OtherTime { chosen, column });
        }
        if self.has_phases && !self.has_completions && asked.lifecycle == Some(Lifecycle::Complete)
        {
            collector.warnings.push(Warning::NoCompletions);
        }
        if !self.has_phases
            && matches!(asked.lifecycle, Some(Lifecycle::Complete | Lifecycle::Join))
        {
            collector.warnings.push(Warning::NoPhases);
        }
        if asked.positive.is_some() && self.overrules_marks() {
            collector.warnings.push(Warning::MostlyPositive);
        }
        for (id, case) in std::mem::take(&mut self.numbers) {
            self.cases[case as usize].origin = Origin::Id(id);
        }
        let mut order = self.grouped_by_case();
        if !self.times.is_empty() {
            self.sort_by_time(&mut order, collector);
        }

        let mut order = order.into_iter().map(|step| step as usize);
        for case in self.cases {
            let mut last_label = None;
            for step in order.by_ref().take(case.steps as usize) {
                last_label = self.labels.get(step).copied().flatten().or(last_label);
                if self.steps[step].is_event {
                    collector.add_symbol(self.steps[step].symbol)?;
                    if let Some(&output) = self.outputs.get(step) {
                        collector.set_last_output(output);
                    }
                }
            }
            let last_label =
                last_label.filter(|_| self.options.case_label == Some(CaseLabel::Last));
            collector.end_trace(last_label.or(case.label.get()), case.origin)?;
        }
        Ok(())
    }

    /// Whether the negative events seem to be the marked ones, and yet do not decide.
    fn overrules_marks(&self) -> bool {
        let is = |label: Option<Label>, sign| label.is_some_and(|l| l.is_positive == Some(sign));
        let labelled = |sign| {
            self.steps
                .iter()
                .zip(&self.labels)
                .filter(move |&(_, &label)| is(label, sign))
        };
        self.options.case_label == Some(CaseLabel::Any)
            && labelled(true).count() > labelled(false).count()
            && labelled(false).any(|(step, _)| is(self.cases[step.case as usize].label.get(), true))
    }

    /// The steps' positions, case after case and in file order within each.
    fn grouped_by_case(&self) -> Vec<u32> {
        let start =
            |total: &mut u32, case: &Case| Some(std::mem::replace(total, *total + case.steps));
        let mut next: Vec<_> = self.cases.iter().scan(0, start).collect();
        let mut order = vec![0; self.steps.len()];
        for (position, step) in (0..).zip(&self.steps) {
            let place = &mut next[step.case as usize];
            order[*place as usize] = position;
            *place += 1;
        }
        order
    }

    fn sort_by_time(&self, mut order: &mut [u32], collector: &mut Collector<'_>) {
        let time = |step: &u32| self.times[*step as usize];
        let (mut untimed, mut reordered, mut rises, mut has_ties) = (0, 0, false, false);
        for case in &self.cases {
            let steps;
            (steps, order) = order.split_at_mut(case.steps as usize);
            if case.lacks_time {
                untimed += usize::from(steps.len() > 1);
                continue;
            }
            let mut falls = false;
            for [one, next] in steps.array_windows() {
                let symbol = |step: &u32| self.steps[*step as usize].symbol;
                rises |= time(one) < time(next);
                falls |= time(one) > time(next);
                has_ties |= time(one) == time(next) && symbol(one) != symbol(next);
            }
            if falls {
                steps.sort_by_key(time);
                reordered += 1;
            }
        }
        collector.reordered += reordered;
        if let Some(line) = self.first_without_time.filter(|_| untimed > 0) {
            collector.warnings.push(Warning::MissingTime {
                line,
                cases: untimed,
            });
        }
        if !rises && has_ties {
            collector.warnings.push(if reordered > 0 {
                Warning::TiedTimes
            } else {
                Warning::EqualTimes
            });
        }
        if reordered > 0 && self.clock.as_ref().is_some_and(Clock::lacks_years) {
            collector.warnings.push(Warning::PartialTimes);
        }
    }
}

/// The name of a cell that has no role, though it seems to be a time.
pub(super) fn unused_time<S: AsRef<str>>(
    names: &[String],
    places: &Places,
    cells: impl Iterator<Item = S>,
) -> Option<String> {
    let has_role = |column| {
        Role::ALL
            .iter()
            .any(|&role| places[role].parts.contains(&column))
    };
    cells.enumerate().find_map(|(column, cell)| {
        let name = names.get(column).filter(|name| !name.is_empty());
        let name = name.cloned().unwrap_or_else(|| (column + 1).to_string());
        (!has_role(column) && time::looks_like_time(&name, cell.as_ref())).then_some(name)
    })
}
