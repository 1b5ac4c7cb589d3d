//! An event's time, read only so that a case's events can be put in order.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::error::shortened;
use super::{Problem, ReadOptions, labels};

/// The distance from 1970 in UTC, or a plain number taken as seconds.
pub(super) type Time = SignedDuration;

const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// For a format with no year, such as syslog's. It has a 29 February.
const ANY_YEAR: i16 = 2000;

/// Reads the times of one file.
pub(super) struct Clock {
    /// A format, and the same with a colon in its offset: strptime's `%z` takes either.
    formats: Vec<String>,
    /// A format that is only remembered need not fit.
    must_fit: bool,
    has_numbers: Option<bool>,
}

impl Clock {
    pub fn new(options: &ReadOptions) -> Self {
        let remembered = || options.remembered.as_ref()?.time_format.as_ref();
        let format = options.time_format.as_ref().or_else(remembered);
        let both = format.map(|format| vec![format.clone(), format.replace("%z", "%:z")]);
        Self {
            formats: both.unwrap_or_default(),
            must_fit: options.time_format.is_some(),
            has_numbers: None,
        }
    }

    /// Whether its format has no year, so that times wrap round.
    pub fn lacks_years(&self) -> bool {
        let has_year = |format: &String| {
            ["%Y", "%y", "%F", "%D", "%G", "%g", "%s"]
                .iter()
                .any(|year| format.contains(year))
        };
        self.must_fit && !self.formats.iter().any(has_year)
    }

    /// `None` if the spelling needs a format and has none.
    pub fn read(&mut self, text: &str) -> Result<Option<Time>, Problem> {
        if let [format, with_colon] = &self.formats[..] {
            match by_format(format, text).or_else(|e| by_format(with_colon, text).or(Err(e))) {
                Ok(time) => return Ok(Some(time)),
                Err(error) if self.must_fit => {
                    return Err(Problem::WrongTime {
                        found: shortened(text),
                        format: format.clone(),
                        cause: error.to_string(),
                    });
                }
                Err(_) => {}
            }
        }
        let is_dashed = matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', ..]);
        let number = if is_dashed { None } else { number(text) };
        // Numbers and dates cannot be compared.
        if *self.has_numbers.get_or_insert(number.is_some()) != number.is_some() {
            return Ok(None);
        }
        Ok(number.or_else(|| iso_8601(text)))
    }
}

#[inline]
pub(super) fn is_missing(text: &str) -> bool {
    text.is_empty()
        || text.len() <= 4 && (labels::is_missing(text) || matches!(text, "NaT" | "None"))
}

/// Whether a cell of a column that was not chosen may well be a time.
pub(super) fn looks_like_time(name: &str, cell: &str) -> bool {
    let name = name.to_lowercase();
    let is_digit = |byte: u8| byte.is_ascii_digit();
    let has_clock = (cell.as_bytes().windows(4))
        .any(|w| is_digit(w[0]) && w[1] == b':' && is_digit(w[2]) && is_digit(w[3]));
    let is_named = ["time", "date", "stamp", "created", "epoch", "_at"]
        .iter()
        .any(|n| name.contains(n));
    let is_dated = cell.bytes().filter(|&byte| is_digit(byte)).count() >= 6;
    let is_short = cell.len() <= 40;
    let is_iso = cell.contains('-') && iso_8601(cell).is_some();
    matches!(&*name, "t" | "ts") && number(cell).is_some()
        || !name.starts_with("case:") && (is_iso || is_short && is_dated && (is_named || has_clock))
}

/// Whole numbers keep every digit, as nanoseconds since 1970 need.
fn number(text: &str) -> Option<Time> {
    match text.parse() {
        Ok(whole) => Some(Time::from_secs(whole)),
        Err(_) => Time::try_from_secs_f64(text.parse().ok()?).ok(),
    }
}

fn iso_8601(text: &str) -> Option<Time> {
    let read = |text: &str| {
        let pieces = Pieces::parse(text).ok()?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        Some(since_epoch(local, pieces.to_numeric_offset()))
    };
    // R and databases set the zone off with a space.
    read(text).or_else(|| match text.rsplit_once(' ')? {
        (local, "UTC" | "GMT") => read(local),
        (local, zone) if zone.starts_with(['+', '-']) => read(&format!("{local}{zone}")),
        _ => None,
    })
}

fn by_format(format: &str, text: &str) -> Result<Time, jiff::Error> {
    let mut parts = BrokenDownTime::parse(format, text)?;
    if let Some(timestamp) = parts.timestamp() {
        return Ok(timestamp.as_duration());
    }
    if parts.year().is_none() && parts.iso_week_year().is_none() {
        parts.set_year(Some(ANY_YEAR))?;
        parts.set_weekday(None);
    }
    let has_date = parts.month().is_some() || parts.day().is_some();
    let local = match parts.to_datetime() {
        Err(_) if !has_date => EPOCH.date().to_datetime(parts.to_time()?),
        local => local?,
    };
    Ok(since_epoch(local, parts.offset()))
}

fn since_epoch(local: DateTime, offset: Option<Offset>) -> Time {
    local.duration_since(EPOCH) - Time::from_secs(offset.map_or(0, Offset::seconds).into())
}
