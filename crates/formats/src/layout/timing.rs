//! Each way in which the columns that order events can still be read.

use std::borrow::Cow;

use deepdfa_datasets::{message, option};

use super::unit::Unit;
use crate::Problem;
use crate::cells::names::is_blank;
use crate::cells::time::{Hour, Spelling, Time};
use crate::error::quoted;
use crate::records::Record;

/// Go's zero time and pandas' `NaT` as a number are earlier, and mean none.
const EARLIEST: Time = Time::from_secs(-62_000_000_000);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Basis {
    Time,
    /// A number that no two events of a case share.
    Count,
    /// It may be neither, so it must not contradict the file's order.
    Unsure,
}

/// Some columns, read in one spelling.
#[derive(Debug, Clone)]
pub(crate) struct Clock {
    pub columns: Vec<usize>,
    pub name: String,
    pub spelling: Spelling,
    /// That of its spelling.
    pub period: Option<Time>,
    /// If it is spelled as numbers.
    pub unit: Option<Unit>,
    pub basis: Basis,
    /// Of the latest record.
    pub time: Option<Time>,
    /// Of the last record before it that had one.
    pub earlier: Option<Time>,
    /// Of the records that were kept, where [`Time::MIN`] is none.
    pub times: Vec<Time>,
    pub hour: Hour,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Timing {
    /// Each could be the one that was meant, so all must give the same traces.
    pub rivals: Vec<Clock>,
    pub tie_breakers: Vec<Clock>,
    /// Whether the format says that events are listed oldest first.
    pub runs_forwards: bool,
}

impl Clock {
    #[inline]
    pub fn text<'r>(&self, record: &'r Record) -> Cow<'r, str> {
        text(&self.columns, record)
    }

    /// Whether the latest time has started again, at midnight or New Year.
    pub fn has_wrapped(&self) -> bool {
        let fall = self
            .earlier
            .zip(self.time)
            .map(|(earlier, time)| earlier.saturating_sub(time));
        fall.zip(self.period)
            .is_some_and(|(fall, period)| fall > period / 2)
    }

    /// One of its times as seconds, if it is a time.
    #[inline]
    pub fn seconds(&self, time: Time) -> Option<f64> {
        let time = Some(time).filter(|_| self.basis == Basis::Time && time != Time::MIN)?;
        self.unit
            .map_or(Some(time.as_secs_f64()), |unit| unit.seconds(time))
    }
}

/// Empty if any part is missing.
#[inline]
pub(super) fn text<'r>(columns: &[usize], record: &'r Record) -> Cow<'r, str> {
    match columns {
        &[only] => record.cell(only).into(),
        _ if columns.iter().any(|&column| is_blank(record.cell(column))) => "".into(),
        _ => Vec::from_iter(columns.iter().map(|&column| record.cell(column)))
            .join(" ")
            .into(),
    }
}

impl Timing {
    /// Reads a record's times, and drops the spellings that they rule out.
    #[inline]
    pub fn read(&mut self, record: &Record) -> Result<(), Problem> {
        for clocks in [&mut self.rivals, &mut self.tie_breakers] {
            let mut misfits = Vec::new();
            for (at, clock) in clocks.iter_mut().enumerate() {
                let text = clock.text(record);
                clock.earlier = clock.time.or(clock.earlier);
                clock.time = (!is_blank(&text))
                    .then(|| clock.hour.read(&clock.spelling, &text))
                    .flatten();
                misfits.extend((clock.time.is_none() && !is_blank(&text)).then_some(at));
                clock.time.take_if(|time| *time < EARLIEST);
            }
            for at in misfits.into_iter().rev() {
                if clocks
                    .iter()
                    .filter(|clock| clock.columns == clocks[at].columns)
                    .count()
                    == 1
                {
                    return Err(misfit(&clocks[at], record));
                }
                clocks.remove(at);
            }
        }
        Ok(())
    }

    #[inline]
    pub fn keep(&mut self) {
        self.rivals
            .iter_mut()
            .chain(&mut self.tie_breakers)
            .for_each(|clock| clock.times.push(clock.time.unwrap_or(Time::MIN)));
    }

    /// Of several spellings that fit, only this one is kept, if it is among them.
    pub fn prefer(&mut self, format: &str) {
        let is_preferred = |clock: &Clock| clock.spelling.format() == format;
        let settled = Vec::from_iter(
            self.rivals
                .iter()
                .filter(|clock| is_preferred(clock))
                .map(|clock| clock.columns.clone()),
        );
        self.rivals
            .retain(|clock| is_preferred(clock) || !settled.contains(&clock.columns));
    }

    /// The order of a date's parts, if the times leave only one that is likely.
    pub fn date_order(&self) -> Option<&'static str> {
        let mut likely = self
            .rivals
            .iter()
            .filter(|clock| !clock.spelling.is_unlikely());
        match (
            &likely.next().or(self.rivals.first())?.spelling,
            likely.next(),
        ) {
            (Spelling::Dated(order), None) => Some(*order).filter(|order| !order.is_empty()),
            _ => None,
        }
    }

    /// Those that a schema keeps.
    pub fn columns(&self) -> Vec<usize> {
        let clocks = self
            .rivals
            .iter()
            .take(1)
            .filter(|clock| clock.basis != Basis::Unsure)
            .chain(&self.tie_breakers);
        let mut columns = Vec::from_iter(clocks.flat_map(|clock| clock.columns.iter().copied()));
        columns.dedup();
        columns
    }
}

fn misfit(clock: &Clock, record: &Record) -> Problem {
    let (time, column) = (quoted(&clock.text(record)), quoted(&clock.name));
    Problem::BadRecord(match &clock.spelling {
        Spelling::Given(format) => message![
            "the time {time} does not fit the ",
            option("time_format"),
            " ",
            quoted(format)
        ],
        _ => message![
            "{time} in {column} is not a time, or is spelled unlike the others: correct it, give the spelling with ",
            option("time_format"),
            ", such as '%d/%m/%Y %H:%M', or give ",
            option("file_order"),
        ],
    })
}
