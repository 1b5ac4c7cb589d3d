//! A file whose rows are not in order: it is read as a log, and then told in the order of its times.

use std::collections::HashSet;
use std::vec;

use super::event::Event;
use crate::log::cases::Cases;
use crate::log::words::Words;
use crate::roles::Role;
use crate::rows::Rows;
use crate::{Problem, ReadError, ReadOptions, limits};

pub(super) struct Replay {
    pub is_whole: bool,
    /// The ids of records that could not be read.
    pub broken: HashSet<String>,
    /// Of each step, if the cases are windows.
    shares: Vec<f32>,
    cases: Cases,
    words: Words,
    ids: Vec<Box<str>>,
    /// The text of every step's time, and where each ends.
    times: (String, Vec<usize>),
    /// The steps that are yet to be told, each with its seconds or with minus infinity.
    order: vec::IntoIter<(f64, u32)>,
}

impl Replay {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            is_whole: false,
            broken: HashSet::new(),
            shares: Vec::new(),
            cases: Cases::default(),
            words: Words::new(options),
            ids: Vec::new(),
            times: Default::default(),
            order: Default::default(),
        }
    }

    /// Takes one more record, or puts all in order after the last.
    pub fn take(
        &mut self,
        rows: &mut Rows<'_>,
        untimed: &mut Option<ReadError>,
    ) -> Result<(), ReadError> {
        if !rows.advance()? {
            return self.arrange(rows);
        }
        let case = self.cases.case_of(rows, self.ids.len() as u32);
        if case as usize == self.ids.len() {
            self.ids.push(
                rows.trace_number()
                    .map(|trace| format!("trace {}", trace + 1).into())
                    .unwrap_or_default(),
            );
            Problem::check_limit(
                self.ids.len(),
                limits::TRACES,
                "cases in a file that is not in the order of its times",
            )?;
        }
        if rows.trace_number().is_some()
            && let id = rows.text(Role::Case)
            && !id.is_empty()
        {
            self.ids[case as usize] = id.into();
        }
        if rows.is_step {
            *untimed = rows.read_times().err();
            self.cases.add_step(case, rows, &mut self.words, None)?;
            self.shares
                .extend(rows.grouping.as_ref().and_then(|own| own.share));
            self.times.0.extend(
                rows.timing
                    .rivals
                    .first()
                    .filter(|clock| clock.time.is_some())
                    .map(|clock| clock.text(&rows.record)),
            );
            self.times.1.push(self.times.0.len());
        }
        Ok(())
    }

    fn arrange(&mut self, rows: &mut Rows<'_>) -> Result<(), ReadError> {
        rows.finish()?;
        rows.check_ids(self.cases.steps.len(), self.ids.len())?;
        self.cases.end_file(rows, None, 0, true)?;
        self.cases
            .take_ids()
            .for_each(|(id, case)| self.ids[case as usize] = id);
        let arranged = self.cases.arrange(self.ids.len())?;
        let (clock, mut order) = (
            self.cases.briefest_clock(arranged.rival),
            Vec::with_capacity(arranged.steps.len()),
        );
        for steps in arranged.cases() {
            let own =
                |&step: &u32| clock.and_then(|clock| clock.seconds(clock.times[step as usize]));
            // An event that has no time comes with its neighbour.
            let mut latest = steps.iter().find_map(own).unwrap_or(f64::NEG_INFINITY);
            for step in steps {
                latest = own(step).map_or(latest, |own| own.max(latest));
                order.push((latest, *step));
            }
        }
        order.sort_by(|one, other| one.0.total_cmp(&other.0));
        self.cases.forget_times();
        (self.order, self.is_whole) = (order.into_iter(), true);
        Ok(())
    }

    pub fn next(&mut self) -> Option<Event<'_>> {
        let (seconds, at) = self
            .order
            .next()
            .map(|(seconds, at)| (Some(seconds).filter(|own| own.is_finite()), at as usize))?;
        let (step, (times, ends)) = (self.cases.steps[at], &self.times);
        let time = &times[at.checked_sub(1).map_or(0, |before| ends[before])..ends[at]];
        Some(Event {
            output: self.cases.outputs.get(at).copied().flatten().map(|own| {
                self.words.output_names.names[usize::from(own)]
                    .as_str()
                    .into()
            }),
            time: seconds.filter(|_| !time.is_empty()).map(|_| time.into()),
            seconds,
            line: Some(step.line as usize),
            window: self.shares.get(at).copied(),
            is_broken: self.broken.contains(&*self.ids[step.case as usize]),
            ..Event::new(
                &self.ids[step.case as usize],
                &self.words.symbol_names.names[usize::from(step.symbol)],
            )
        })
    }
}
