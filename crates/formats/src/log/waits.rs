//! The time between a case's events.

use super::cases::Cases;
use super::order::Arranged;
use crate::layout::unit::Unit;

impl Cases {
    /// See [`TraceFile::waits`](crate::TraceFile::waits).
    pub fn waits(&self, arranged: &Arranged) -> Vec<Vec<f64>> {
        let waits = self.waits_by(arranged, arranged.rival);
        // Dates that fit with the day first and with the month first may give one order, and yet other waits.
        let is_likely = |&rival: &usize| {
            let mut clocks = (self.files.iter())
                .filter_map(|file| file.clock(rival).zip(file.clock(arranged.rival)));
            clocks.all(|(other, own)| other.columns == own.columns && !other.spelling.is_unlikely())
        };
        let differs = |rival| {
            let other = self.waits_by(arranged, rival);
            let mut pairs = waits.iter().flatten().zip(other.iter().flatten());
            pairs.any(|(own, other)| (own - other).abs() > 1.0)
        };
        let rivals = self.files.iter().map(|file| file.timing.rivals.len()).max();
        let others = (0..rivals.unwrap_or(0)).filter(|&rival| rival != arranged.rival);
        let is_open = others.filter(is_likely).any(differs);
        match is_open || waits.iter().flatten().all(|wait| wait.is_nan()) {
            true => Vec::new(),
            false => waits,
        }
    }

    fn waits_by(&self, arranged: &Arranged, rival: usize) -> Vec<Vec<f64>> {
        let seconds = |step: u32| {
            let file = self.file_of(step);
            let clock = (file.clock(rival)).filter(|own| own.unit != Some(Unit::SecondsOrDays))?;
            let time = clock.times[step as usize - file.steps.start];
            Some((clock.seconds(time)?, clock.period))
        };
        let of_case = |steps: &[u32]| {
            let mut earlier = None;
            let events = (steps.iter()).filter(|&&step| self.steps[step as usize].is_event);
            Vec::from_iter(events.map(|&step| {
                let both = std::mem::replace(&mut earlier, seconds(step)).zip(earlier);
                let wait = both.and_then(|((from, _), (to, period))| match to - from {
                    // Times with no date or no year start again.
                    wait @ ..0.0 => Some(wait + period?.as_secs_f64()),
                    wait => Some(wait),
                });
                // Seconds since 1970 hold no finer digits.
                wait.map_or(f64::NAN, |wait| (wait * 1e6).round() / 1e6)
            }))
        };
        arranged.cases().map(of_case).collect()
    }
}
