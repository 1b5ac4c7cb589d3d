//! A stream's time, by which cases idle. One odd time does not move it.

use crate::Monitor;
use crate::files::{Backlog, Event};

/// How many later events are asked whether a leap in time is true.
pub const WITNESSES: usize = 10;

#[derive(Default)]
pub struct Timeline {
    /// The log's latest time that was believed, and the monitor's time then.
    latest: Option<f64>,
    then: f64,
    /// The seconds by the clock since.
    waited: f64,
    /// The events in a row whose times were not believed.
    astray: usize,
    /// The first and last lines so far.
    lines: Option<(usize, usize)>,
}

impl Timeline {
    pub fn now(&self) -> f64 {
        self.then + self.waited
    }

    /// Whether the latest event's time was not believed.
    pub fn is_astray(&self) -> bool {
        self.astray > 0
    }

    pub fn wait(&mut self, seconds: f64) {
        self.waited += seconds;
    }

    /// The time of the event at this position. A leap past `idle` would end every open case, so later events must bear it out.
    #[inline]
    pub fn at(
        &mut self,
        event: &Event<'_>,
        (held, at): (&Backlog, usize),
        idle: f64,
        has_ended: bool,
    ) -> f64 {
        let (line, lines) = (event.line.unwrap_or(0), self.lines);
        self.lines = Some(lines.map_or((line, line), |(first, last)| {
            (first.min(line), last.max(line))
        }));
        let Some(seconds) = event.seconds else {
            return self.now();
        };
        let (latest, reach) = (self.latest.unwrap_or(seconds), self.waited + idle);
        let is_borne_out = || {
            let later = Vec::from_iter(
                (at + 1..held.len())
                    .map(|at| held.get(at))
                    .filter(|own| own.seconds.is_some())
                    .take(WITNESSES),
            );
            // A file is told in the order of its times, so a stray time comes last, though its line is not at either end.
            let is_outermost =
                |line: usize| lines.is_none_or(|(first, last)| line < first || line > last);
            let are_enough =
                later.len() >= 2 || has_ended && (later.len() == 1 || is_outermost(line));
            are_enough && later.iter().all(|own| own.seconds > Some(latest + reach))
        };
        let is_astray = (seconds - latest).abs() > Monitor::LONGEST_GAP
            || seconds - latest > reach && !is_borne_out();
        self.astray = if is_astray { self.astray + 1 } else { 0 };
        if self.astray > WITNESSES || self.latest.is_none() {
            // The log's clock was set, which takes no time.
            (self.latest, self.then, self.waited, self.astray) =
                (Some(seconds), self.now(), 0.0, 0);
        } else if !is_astray && seconds > latest {
            (self.latest, self.then, self.waited) =
                (Some(seconds), self.then + seconds - latest, 0.0);
        }
        self.now()
    }
}
