//! The events of all files, by case.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use deepdfa_automata::{Output, Symbol};
use deepdfa_datasets::{message, option, option_at};
use foldhash::fast::RandomState;

use super::words::Words;
use crate::cells::time::{Spelling, Time};
use crate::error::quoted;
use crate::layout::timing::{Clock, Timing};
use crate::roles::Role;
use crate::rows::Rows;
use crate::{Problem, ReadError, limits};

/// From this many cases in a file with no times, it is no chance that nearly all were in earlier files.
const LEAST_RECURRING: usize = 5;

#[derive(Default)]
pub(crate) struct Cases {
    ids: HashMap<Box<str>, u32, RandomState>,
    /// The latest id and its case, since a case's rows tend to come together.
    latest: (String, u32),
    /// The case of each trace of the XES file that is being read.
    of_traces: Vec<Option<u32>>,
    /// The symbol of each case's first row.
    firsts: Vec<Option<Symbol>>,
    pub steps: Vec<Step>,
    /// Of each step, up to the last that has one.
    pub outputs: Vec<Option<Output>>,
    /// Likewise, where the last label of a case decides.
    pub labels: Vec<Option<Output>>,
    pub(super) files: Vec<Timed>,
}

/// An event, or a row that is there only for its label.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub case: u32,
    pub line: u32,
    pub symbol: Symbol,
    pub is_event: bool,
}

/// The steps of one file, and their times.
pub(super) struct Timed {
    pub path: Option<PathBuf>,
    pub steps: Range<usize>,
    pub timing: Timing,
}

impl Cases {
    /// The number of the record's case, which is `next` if that is new.
    #[inline]
    pub fn case_of(&mut self, rows: &Rows<'_>, next: u32) -> u32 {
        if let Some(trace) = rows.trace_number() {
            self.of_traces
                .resize(self.of_traces.len().max(trace as usize + 1), None);
            return *self.of_traces[trace as usize].get_or_insert(next);
        }
        let id = rows.id();
        if id != self.latest.0 {
            let known = self.ids.get(&*id).copied();
            self.latest.1 = known.unwrap_or_else(|| *self.ids.entry((*id).into()).or_insert(next));
            (*id).clone_into(&mut self.latest.0);
        }
        self.latest.1
    }

    /// The record's times must have been read. It adds nothing if it fails.
    #[inline]
    pub fn add_step(
        &mut self,
        case: u32,
        rows: &mut Rows<'_>,
        words: &mut Words,
        label: Option<Output>,
    ) -> Result<(), ReadError> {
        let mut number = || {
            Problem::check_limit(self.steps.len() + 1, limits::EVENTS, "events in a log")?;
            let (symbol, output) = (rows.symbol(), rows.text(Role::Output));
            if rows.ends_in(Role::Symbol) && words.symbol_names.seems_cut(&symbol)
                || rows.ends_in(Role::Output) && words.output_names.seems_cut(&output)
            {
                return Err(Problem::cut_off());
            }
            let symbol = if rows.is_step && rows.has_messages() {
                words.symbol_names.number(words.templates.name(&symbol))?
            } else if rows.is_step {
                words.symbol_names.number(&symbol)?
            } else {
                0
            };
            Ok((
                symbol,
                (!rows.is_no_output(&output))
                    .then(|| words.output_names.number(&output))
                    .transpose()?,
            ))
        };
        let (symbol, output) = number().map_err(|problem| problem.at(rows.record.line))?;
        for (all, own) in [(&mut self.outputs, output), (&mut self.labels, label)] {
            if own.is_some() {
                all.resize(self.steps.len(), None);
                all.push(own);
            }
        }
        rows.timing.keep();
        self.steps.push(Step {
            case,
            line: rows.record.line as u32,
            symbol,
            is_event: rows.is_step,
        });
        Ok(())
    }

    /// Gives each symbol its new number.
    pub fn renumber(&mut self, numbers: &[Symbol]) {
        let steps = self.steps.iter_mut().filter(|step| step.is_event);
        for symbol in steps
            .map(|step| &mut step.symbol)
            .chain(self.firsts.iter_mut().flatten())
        {
            *symbol = numbers[usize::from(*symbol)];
        }
    }

    pub fn steps_in_file(&self) -> usize {
        self.steps.len() - self.files.last().map_or(0, |file| file.steps.end)
    }

    /// The cases below `first_case` are from earlier files. Unless it `is_settled` what such an id means, as it is with one file, nearly all may not recur.
    pub fn end_file(
        &mut self,
        rows: &mut Rows<'_>,
        path: Option<&Path>,
        first_case: u32,
        is_settled: bool,
    ) -> Result<(), Problem> {
        let steps = self.steps.len() - self.steps_in_file()..self.steps.len();
        let mut firsts = HashMap::<_, _, RandomState>::default();
        for step in self.steps[steps.clone()].iter().filter(|_| !is_settled) {
            firsts.entry(step.case).or_insert(step.symbol);
        }
        let earlier = Vec::from_iter(firsts.iter().filter(|own| *own.0 < first_case));
        // Cases that go on do not begin again as they began.
        let alike = earlier
            .iter()
            .filter(|own| self.firsts.get(*own.0 as usize) == Some(&Some(*own.1)))
            .count();
        let is_untimed = rows.timing.rivals.is_empty() && earlier.len() >= LEAST_RECURRING;
        if earlier.len() > 9 * (firsts.len() - earlier.len())
            && (is_untimed || alike * 2 > earlier.len())
        {
            return Err(Problem::Ambiguous(message![
                "nearly all of these ids, such as ",
                quoted(&self.latest.0),
                ", are in an earlier file too: give ",
                option_at("join_files", true),
                " if they are the same cases, or ",
                option_at("join_files", false),
                " if each file numbers its own",
            ]));
        }
        let is_number = |timing: &Timing| {
            timing
                .rivals
                .first()
                .map(|clock| clock.spelling == Spelling::Number)
        };
        let before = self.files.last().and_then(|file| is_number(&file.timing));
        if !earlier.is_empty()
            && before
                .zip(is_number(&rows.timing))
                .is_some_and(|(one, other)| one != other)
        {
            return Err(Problem::Ambiguous(message![
                "a case goes on from a file whose times are dates into one whose times are numbers, or the other way: spell them alike, or give ",
                option("file_order"),
            ]));
        }
        for (case, symbol) in firsts.into_iter().filter(|own| own.0 >= first_case) {
            self.firsts
                .resize(self.firsts.len().max(case as usize + 1), None);
            self.firsts[case as usize] = Some(symbol);
        }
        let mut timing = std::mem::take(&mut rows.timing);
        // A column of times may have come after the first events.
        for clock in timing.rivals.iter_mut().chain(&mut timing.tie_breakers) {
            clock
                .times
                .splice(..0, vec![Time::MIN; steps.len() - clock.times.len()]);
        }
        self.of_traces.clear();
        self.files.push(Timed {
            path: path.map(Path::to_owned),
            steps,
            timing,
        });
        Ok(())
    }

    /// Of the spellings that fit one of the first file's rival clocks, that by which the least time passes.
    pub fn briefest_clock(&self, rival: usize) -> Option<&Clock> {
        let rivals = &self.files.first()?.timing.rivals;
        let chosen = rivals.get(rival)?;
        let span = |clock: &&Clock| {
            let times = || clock.times.iter().filter(|&&time| time != Time::MIN);
            Some(times().max()?.saturating_sub(*times().min()?))
        };
        let likely = rivals
            .iter()
            .filter(|own| own.columns == chosen.columns && !own.spelling.is_unlikely());
        likely.chain([chosen]).min_by_key(span)
    }

    pub fn forget_times(&mut self) {
        self.files.clear();
    }

    pub fn take_ids(&mut self) -> impl Iterator<Item = (Box<str>, u32)> + use<> {
        self.latest.0.clear();
        std::mem::take(&mut self.ids).into_iter()
    }
}
