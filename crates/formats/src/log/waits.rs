//! When a case starts, the time between its events, and how long they take.

use super::cases::Cases;
use super::order::Arranged;
use crate::cells::time::Time;
use crate::layout::unit::Unit;
use crate::records::MINUS_DURATION;

/// One case's times in seconds. NaN is one that is not known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseTimes {
    /// That of its first event, if it has a date.
    pub start: Option<f64>,
    /// From each event's predecessor to it.
    pub waits: Vec<f64>,
    /// How long each event takes. It is empty unless they are spans.
    pub durations: Vec<f64>,
}

impl Cases {
    /// See [`TraceFile::times`](crate::TraceFile::times).
    pub fn case_times(&self, arranged: &Arranged) -> Vec<CaseTimes> {
        let mut all = self.times_by(arranged, arranged.rival);
        // Dates that fit with the day first and with the month first may give one order, and yet other times.
        let is_likely = |&rival: &usize| {
            let mut clocks = (self.files.iter())
                .filter_map(|file| file.clock(rival).zip(file.clock(arranged.rival)));
            clocks.all(|(other, own)| other.columns == own.columns && !other.spelling.is_unlikely())
        };
        let rivals = self.files.iter().map(|file| file.timing.rivals.len()).max();
        let others = (0..rivals.unwrap_or(0)).filter(|&rival| rival != arranged.rival);
        for rival in others.filter(is_likely) {
            for (own, other) in all.iter_mut().zip(self.times_by(arranged, rival)) {
                own.start
                    .take_if(|start| other.start.is_some_and(|other| other != *start));
                if (own.waits.iter().zip(other.waits)).any(|(own, other)| (own - other).abs() > 1.0)
                {
                    return Vec::new();
                }
            }
        }
        // Spans that give no duration have 0 for one.
        if !all
            .iter()
            .flat_map(|own| &own.durations)
            .any(|&own| own > 0.0)
        {
            all.iter_mut().for_each(|own| own.durations.clear());
        }
        let is_untimed = |own: &CaseTimes| {
            own.start.is_none()
                && own.durations.is_empty()
                && own.waits.iter().all(|wait| wait.is_nan())
        };
        if all.iter().all(is_untimed) {
            Vec::new()
        } else {
            all
        }
    }

    fn times_by(&self, arranged: &Arranged, rival: usize) -> Vec<CaseTimes> {
        let seconds = |step: u32| {
            let file = self.file_of(step);
            let clock = (file.clock(rival)).filter(|own| own.unit != Some(Unit::SecondsOrDays))?;
            let time = clock.times[step as usize - file.steps.start];
            Some((clock.seconds(time)?, clock.period))
        };
        let duration = |step: u32| {
            let file = self.file_of(step);
            let clock =
                (file.timing.tie_breakers.first()).filter(|own| own.name == MINUS_DURATION)?;
            let time = clock.times[step as usize - file.steps.start];
            (time != Time::MIN).then(|| time.as_secs_f64().abs())
        };
        let of_case = |steps: &[u32]| {
            let mut earlier = None;
            let events = (steps.iter().copied()).filter(|&step| self.steps[step as usize].is_event);
            let waits = events.clone().map(|step| {
                let both = std::mem::replace(&mut earlier, seconds(step)).zip(earlier);
                let wait = both.and_then(|((from, _), (to, period))| match to - from {
                    // Times with no date or no year start again.
                    wait @ ..0.0 => Some(wait + period?.as_secs_f64()),
                    wait => Some(wait),
                });
                // Seconds since 1970 hold no finer digits.
                wait.map_or(f64::NAN, |wait| (wait * 1e6).round() / 1e6)
            });
            let start = events.clone().find_map(seconds);
            CaseTimes {
                start: start
                    .filter(|own| own.1 != Some(Time::from_hours(24)))
                    .map(|own| own.0),
                waits: waits.collect(),
                durations: events
                    .map(duration)
                    .collect::<Option<_>>()
                    .unwrap_or_default(),
            }
        };
        arranged.cases().map(of_case).collect()
    }
}
