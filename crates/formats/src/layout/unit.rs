//! What the numbers in a column of times count. It bears on durations, and never on the order.

use crate::cells::time::{Time, by_digits};

const DAY: f64 = 86_400.0;
/// A spreadsheet's numbers for the days of 1970-01-01, and of 2000 to 2049.
const SERIAL_EPOCH: f64 = 25_569.0;
const SERIALS: std::ops::Range<f64> = 36_526.0..54_789.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    /// Or a finer unit, if the number would be thousands of years from 1970.
    Seconds,
    /// So many to a second, as the column's name says.
    Parts(f64),
    /// The digits of a date, as in `20240304085950`.
    Digits,
    /// A spreadsheet's days.
    Days,
    /// Taken as seconds where something must be, and never reported as a duration.
    SecondsOrDays,
}

impl Unit {
    /// By a column's name and its first numbers.
    pub fn of(name: &str, times: &[Time]) -> Self {
        let numbers = || times.iter().map(Time::as_secs_f64);
        let is_whole = |number: f64| (number - number.round()).abs() < 0.002;
        let mut words = name.rsplit(|c: char| !c.is_alphabetic());
        let parts = match words.find(|word| !word.is_empty()) {
            Some("ms" | "millis" | "msec") => Some(1e3),
            Some("us" | "micros" | "usec") => Some(1e6),
            Some("ns" | "nanos" | "nsec") => Some(1e9),
            _ => None,
        };
        if times.is_empty() {
            Self::Seconds
        } else if let Some(parts) = parts.filter(|_| numbers().any(|own| own < 1e9)) {
            Self::Parts(parts)
        } else if times.iter().all(|&time| by_digits(time).is_some()) {
            Self::Digits
        } else if !numbers().all(|own| SERIALS.contains(&own)) {
            Self::Seconds
        } else if name.to_lowercase().contains("date")
            // Long fractions are no whole seconds of a day by chance.
            || numbers().all(|own| is_whole(own * DAY)) && !numbers().all(|own| is_whole(own * 1e5))
        {
            Self::Days
        } else {
            Self::SecondsOrDays
        }
    }

    #[inline]
    pub fn seconds(self, time: Time) -> Option<f64> {
        let number = time.as_secs_f64();
        match self {
            Self::Parts(parts) => Some(number / parts),
            Self::Digits => by_digits(time),
            Self::Days => Some(((number - SERIAL_EPOCH) * DAY * 1e3).round() / 1e3),
            Self::Seconds | Self::SecondsOrDays => {
                let mut finer = [(1e17, 1e9), (1e14, 1e6), (1e11, 1e3)].into_iter();
                Some(number / finer.find(|own| number >= own.0).map_or(1.0, |own| own.1))
            }
        }
    }
}
