//! What the numbers in a column of times count. It bears on durations, and never on the order.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::cells::time::Time;

const DAY: f64 = 86_400.0;
/// A spreadsheet's numbers for the days of 1970-01-01, and of 2000 to 2049.
const SERIAL_EPOCH: f64 = 25_569.0;
const SERIALS: std::ops::Range<f64> = 36_526.0..54_789.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    /// Or a finer unit, if the number would be thousands of years from 1970.
    Seconds,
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
        if times.is_empty() {
            Self::Seconds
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
            Self::Digits => by_digits(time),
            Self::Days => Some(((number - SERIAL_EPOCH) * DAY * 1e3).round() / 1e3),
            Self::Seconds | Self::SecondsOrDays => {
                let mut finer = [(1e17, 1e9), (1e14, 1e6), (1e11, 1e3)].into_iter();
                Some(number / finer.find(|own| number >= own.0).map_or(1.0, |own| own.1))
            }
        }
    }
}

/// The seconds since 1970 of a date from 1900 to 2099 that is written to the day, minute, second or millisecond.
fn by_digits(time: Time) -> Option<f64> {
    let length = time.as_secs().checked_ilog10()? + 1;
    let missing = matches!(length, 8 | 12 | 14 | 17).then(|| 17 - length)?;
    let digits = time.as_secs() * 10_i64.pow(missing);
    let year = Some((digits / 10_i64.pow(13)) as i16).filter(|own| (1900..2100).contains(own))?;
    let [month, day, hour, minute, second] =
        [11, 9, 7, 5, 3].map(|place| (digits / 10_i64.pow(place) % 100) as i8);
    let nanoseconds = (digits % 1000) as i32 * 1_000_000 + time.subsec_nanos();
    let date = DateTime::new(year, month, day, hour, minute, second, nanoseconds).ok()?;
    let moment = Offset::UTC.to_timestamp(date).ok()?;
    Some(moment.as_duration().as_secs_f64())
}
