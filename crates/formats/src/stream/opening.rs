//! A stream's first events are held to what a whole log is. After them it is too late to refuse.

use std::collections::HashMap;

use deepdfa_datasets::Explain;

use crate::cells::time::Time;
use crate::layout::timing::{Basis, Clock};
use crate::log::order::{contradiction, disagreement};
use crate::rows::Rows;
use crate::{Problem, ReadError};

const EVENTS: usize = 10_000;
/// If this many times fail before one is read, it is the spelling that is not known.
const UNREAD_TIMES: usize = 5;

#[derive(Default)]
pub(super) struct Opening {
    events: usize,
    /// Each case's first time, its latest, and its latest by a rival column.
    cases: HashMap<String, [Option<Time>; 3]>,
    has_time: bool,
    unread: Vec<ReadError>,
}

impl Opening {
    /// Takes an event whose times have been read, or the reason why they were not.
    #[inline]
    pub fn take(&mut self, rows: &Rows<'_>, untimed: Option<&ReadError>) -> Result<(), ReadError> {
        self.events += 1;
        if self.events > EVENTS {
            return Ok(());
        }
        let (clocks, line) = (&rows.timing.rivals, rows.record.line);
        let ambiguous = |cause| Problem::Ambiguous(cause).at(line);
        let rival = clocks.iter().find(|own| own.columns != clocks[0].columns);
        let [time, other] = [clocks.first(), rival].map(|own| own.and_then(|own| own.time));
        self.has_time |= time.is_some();
        if let Some(fault) = untimed.filter(|_| !self.has_time) {
            self.unread.push(ambiguous(fault.problem.message()));
        }
        if self.unread.len() == UNREAD_TIMES {
            return Err(self.unread.swap_remove(0));
        }
        let case = self
            .cases
            .entry(rows.id().into_owned())
            .or_insert([time; 3]);
        let [first, latest, latest_other] = std::mem::replace(case, [case[0], time, other]);
        // An id may be used again, and count anew.
        let Some(clock) = clocks.first().filter(|_| time != first) else {
            return Ok(());
        };
        // While several spellings fit, a fall may be that of a wrong one.
        let step = |clock: &Clock, from: Option<Time>, to: Option<Time>| {
            let is_sure = clocks
                .iter()
                .filter(|own| own.columns == clock.columns)
                .count()
                == 1;
            let both = from.zip(to).filter(|_| is_sure && clock.period.is_none());
            both.map_or(0, |(from, to)| to.cmp(&from) as i8)
        };
        match (step(clock, latest, time), rival) {
            (-1, _) if clock.basis == Basis::Unsure => Err(ambiguous(contradiction(clock))),
            (own, Some(rival)) if own * step(rival, latest_other, other) < 0 => {
                Err(ambiguous(disagreement(Some(clock), Some(rival))))
            }
            _ => Ok(()),
        }
    }

    /// At the end of the stream.
    pub fn finish(&mut self, rows: &Rows<'_>) -> Result<(), ReadError> {
        if !self.has_time && self.unread.len() > 1 {
            return Err(self.unread.swap_remove(0));
        } else if self.events > 0 {
            rows.check_ids(self.events, self.cases.len())?;
        }
        Ok(())
    }
}
