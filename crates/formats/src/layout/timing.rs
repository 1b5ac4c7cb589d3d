//! Each way in which the columns that order events can still be read.

use std::borrow::Cow;

use deepdfa_datasets::{message, option};

use super::unit::Unit;
use crate::Problem;
use crate::cells::names::is_blank;
use crate::cells::time::{Hour, Spelling, Time, without_midnight};
use crate::error::quoted;
use crate::records::Record;

/// Go's zero time and pandas' `NaT` as a number are earlier, and mean none.
const EARLIEST: Time = Time::from_secs(-62_000_000_000);
/// The starts of 1970 and 1900.
const ZEROS: [i64; 2] = [0, -2_208_988_800];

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
    /// Whether its first times are of these years, or none.
    pub is_recent: bool,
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
    /// Whether the times give only durations, and the rows keep their order.
    pub is_aside: bool,
    /// Whether they are small numbers under a name that durations have too.
    pub may_be_durations: bool,
}

impl Clock {
    #[inline]
    pub fn text<'r>(&self, record: &'r Record) -> Cow<'r, str> {
        text(&self.columns, record)
    }

    /// Programs write the zero of their calendar for no time.
    #[inline]
    fn means_none(&self, time: Time) -> bool {
        let is_zero = |zero: &i64| zero.abs_diff(time.as_secs()) <= 2 * 86_400;
        time < EARLIEST || self.is_recent && time.as_secs() < 1_000_000 && ZEROS.iter().any(is_zero)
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
    match *columns {
        [only] => record.cell(only).into(),
        _ if columns.iter().any(|&column| is_blank(record.cell(column))) => "".into(),
        [day, time] => [without_midnight(record.cell(day)), record.cell(time)]
            .join(" ")
            .into(),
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
                clock.time = clock.time.filter(|&time| !clock.means_none(time));
            }
            if misfits.is_empty() {
                continue;
            }
            // A text that fits no spelling rules none out.
            let is_read = |&at: &usize| {
                let mut same = clocks
                    .iter()
                    .filter(|own| own.columns == clocks[at].columns);
                same.any(|own| own.time.is_some())
            };
            let (ruled_out, unread): (Vec<_>, Vec<_>) = misfits.into_iter().partition(is_read);
            let mut unread = unread.into_iter().map(|at| &clocks[at]);
            if let Some(clock) = unread.find(|own| own.basis != Basis::Unsure && !self.is_aside) {
                return Err(misfit(clock, record));
            }
            ruled_out
                .into_iter()
                .rev()
                .for_each(|at| drop(clocks.remove(at)));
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
