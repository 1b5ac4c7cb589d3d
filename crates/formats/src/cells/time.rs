//! The spellings of an event's time.

use std::borrow::Cow;

use jiff::SignedDuration;
use jiff::civil::{self, Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

/// The distance from 1970 in UTC, or a plain number.
pub(crate) type Time = SignedDuration;

const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
/// For a date with no year, such as syslog's. It has a 29 February.
const ANY_YEAR: i16 = 2000;

const YEAR_FIRST: &str = "%Y %m %d";
const SHORT_YEAR_FIRST: &str = "%y %m %d";
/// The orders of a date's parts, whatever stands between them. The empty one is a time of day alone.
#[rustfmt::skip]
const DATE_ORDERS: [&str; 16] = [
    YEAR_FIRST, "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", SHORT_YEAR_FIRST, "%d %b %Y", "%d %b %y", "%b %d %Y", "%Y %b %d", "%Y%m%d", "%b %d", "%d %b",
    "%m %d", "%d %m", "",
];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// Hours ahead of UTC. Where one name has several zones, their summer times differ from them alike.
#[rustfmt::skip]
const ZONES: [(&str, f64); 25] = [
    ("Z", 0.0), ("UT", 0.0), ("UTC", 0.0), ("GMT", 0.0), ("BST", 1.0), ("WET", 0.0), ("WEST", 1.0), ("CET", 1.0), ("CEST", 2.0), ("EET", 2.0),
    ("EEST", 3.0), ("MSK", 3.0), ("IST", 5.5), ("JST", 9.0), ("KST", 9.0), ("AEST", 10.0), ("AEDT", 11.0), ("EST", -5.0), ("EDT", -4.0),
    ("CST", -6.0), ("CDT", -5.0), ("MST", -7.0), ("MDT", -6.0), ("PST", -8.0), ("PDT", -7.0),
];

/// Other languages' marks for the halves of a day, some of which come before the time.
#[rustfmt::skip]
const HALVES: [(&str, &str); 8] = [
    ("a. m.", "am"), ("p. m.", "pm"), ("上午", "am"), ("下午", "pm"), ("午前", "am"), ("午後", "pm"), ("오전", "am"), ("오후", "pm"),
];

/// How all the times of one column are written.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Spelling {
    Number,
    /// A date in this order, and a time of day and a zone if there are any.
    Dated(&'static str),
    /// As for `strptime`.
    Given(String),
    /// Any other that has the digits of a date and a time, year first. It can show only that rows are out of order.
    Digits,
}

impl Spelling {
    pub fn usual() -> impl Iterator<Item = Self> {
        DATE_ORDERS
            .into_iter()
            .map(Self::Dated)
            .chain([Self::Number])
    }

    pub fn format(&self) -> &str {
        match self {
            Self::Number | Self::Digits => "%s",
            Self::Dated(order) => order,
            Self::Given(format) => format,
        }
    }

    /// Whether it fits most dates of the usual spellings too, and is seldom meant.
    pub fn is_unlikely(&self) -> bool {
        *self == Self::Dated(SHORT_YEAR_FIRST)
    }

    /// The span after which its times start again, for want of a date or a year.
    pub fn period(&self) -> Option<Time> {
        let has = |fields: &[&str]| fields.iter().any(|field| self.format().contains(field));
        let days = if has(&["%d", "%e", "%j"]) { 366 } else { 1 };
        (!has(&["%Y", "%y", "%F", "%D", "%G", "%g", "%s"])).then(|| Time::from_hours(24 * days))
    }

    #[inline]
    pub fn read(&self, text: &str) -> Option<Time> {
        match self {
            Self::Number => number(text),
            Self::Digits => {
                let digits = text.matches(|c: char| c.is_ascii_digit()).take(14);
                let digits = Some(String::from_iter(digits))
                    .filter(|own| own.len() >= 12 && text.starts_with(&own[..4]));
                by_digits(number(&digits?)?).map(Time::from_secs_f64)
            }
            Self::Dated(YEAR_FIRST)
                if text.as_bytes().get(4) == Some(&b'-') || text.contains('T') =>
            {
                iso_8601(text).or_else(|| by_order(YEAR_FIRST, text))
            }
            Self::Dated(order) => by_order(order, text).filter(|_| number(text).is_none()),
            Self::Given(format) => {
                // strptime's `%z` takes a colon too, and spreadsheets write midnight as the date alone.
                let date = ["%H", "%I", "%T", "%R"]
                    .iter()
                    .filter_map(|clock| format.find(clock))
                    .min()
                    .map(|end| format[..end].trim_end_matches([' ', 'T', ',']));
                by_format(format, text)
                    .or_else(|| by_format(&format.replace("%z", "%:z"), text))
                    .or_else(|| by_format(date?, text))
            }
        }
    }
}

/// The hour of the last time that was read. Most times are in the same one, and so need no date read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Hour {
    /// The text before the minutes, and after the seconds.
    around: [String; 2],
    start: Time,
}

impl Hour {
    #[inline]
    pub fn read(&mut self, spelling: &Spelling, text: &str) -> Option<Time> {
        if !matches!(spelling, Spelling::Dated(_))
            || text.as_bytes().get(4) == Some(&b'-') && !text.contains(',')
        {
            return spelling.read(text);
        }
        let [before, after] = &mut self.around;
        let inner = text
            .strip_prefix(&**before)
            .and_then(|rest| rest.strip_suffix(&**after));
        if let Some(past) = inner.filter(|_| !before.is_empty()).and_then(past_the_hour) {
            return Some(self.start + past);
        }
        let (time, (_, clock, rest)) = (spelling.read(text)?, around_clock(text));
        if let Some((_, minutes)) = clock.split_once(':')
            && let Some(past) = past_the_hour(minutes)
        {
            text[..text.len() - rest.len() - minutes.len()].clone_into(before);
            rest.clone_into(after);
            self.start = time - past;
        }
        Some(time)
    }
}

/// Such as `58:07` or `58:07,250`.
fn past_the_hour(text: &str) -> Option<Time> {
    let (seconds, fraction) = match *text.as_bytes() {
        [
            a @ b'0'..=b'5',
            b @ b'0'..=b'9',
            b':',
            c @ b'0'..=b'5',
            d @ b'0'..=b'9',
            ref rest @ ..,
        ] => {
            let [a, b, c, d] = [a, b, c, d].map(|digit| i64::from(digit - b'0'));
            (600 * a + 60 * b + 10 * c + d, rest)
        }
        _ => return None,
    };
    let nanoseconds = match fraction {
        [] => 0,
        [b'.' | b',', digits @ ..]
            if (1..=9).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit) =>
        {
            text[6..].parse::<i32>().ok()? * 10_i32.pow(9 - digits.len() as u32)
        }
        _ => return None,
    };
    Some(Time::new(seconds, nanoseconds))
}

/// Whole numbers keep every digit, as nanoseconds since 1970 need. `1,000` could be either number, and so is none.
fn number(text: &str) -> Option<Time> {
    if let Ok(whole) = text.parse() {
        return Some(Time::from_secs(whole));
    } else if text
        .split_once(',')
        .is_some_and(|(whole, rest)| whole.len() <= 3 && rest.len() == 3)
    {
        return None;
    }
    Time::try_from_secs_f64(text.replace(',', ".").parse().ok()?).ok()
}

#[inline]
fn iso_8601(text: &str) -> Option<Time> {
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Some(since_epoch(local, pieces.to_numeric_offset()))
}

fn by_order(order: &str, text: &str) -> Option<Time> {
    // Mail and JavaScript name the zone again in brackets.
    let text = text.split_once(" (").map_or(text, |(own, _)| own);
    let text = &*plain(text);
    let (before, clock, after) = around_clock(text);
    let (mut time, mut offset, mut dated) = (
        time_of_day(clock)?,
        None,
        vec![before.trim_end_matches('T')],
    );
    for word in after.split([' ', ',', ']']).filter(|word| !word.is_empty()) {
        let hours = Time::from_hours;
        match (&*word.to_lowercase(), zone(word)) {
            (_, Some(own)) => offset = offset.or(Some(own)),
            ("am" | "a.m.", _) => time -= hours(if time >= hours(12) { 12 } else { 0 }),
            ("pm" | "p.m.", _) => time += hours(if time < hours(12) { 12 } else { 0 }),
            _ => dated.push(word),
        }
    }
    let words = dated
        .iter()
        .flat_map(|part| part.split(|c: char| !c.is_alphanumeric()))
        .filter_map(|word| match word.chars().next()? {
            '0'..='9' => Some(word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h'])),
            _ => Some(word.get(..3).unwrap_or(word))
                .filter(|start| *start != "at" && !WEEKDAYS.contains(&&*start.to_lowercase())),
        });
    let words = Vec::from_iter(words);
    // No one writes the month or a short year first between dots, nor a year of one digit.
    if words.len() != order.split_whitespace().count()
        || (order.starts_with("%m") || order == SHORT_YEAR_FIRST) && before.contains('.')
        || order == SHORT_YEAR_FIRST && words[0].len() < 2
        || matches!(order, "%m %d" | "%d %m") && clock.is_empty()
    {
        return None;
    } else if order.is_empty() {
        return Some(time - offset.unwrap_or_default()).filter(|_| !clock.is_empty());
    }
    let date = date_of(BrokenDownTime::parse(order, words.join(" ")).ok()?)
        .filter(|date| date.year() >= 1000)?;
    Some(since_epoch(date.into(), None) + time - offset.unwrap_or_default())
}

/// With plain spaces, colons in its time of day, and `am` or `pm` after that.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    if !text.is_ascii() || text.ends_with(" m.") {
        let is_gap = |c: char| c.is_whitespace() || "年月日년월일".contains(c);
        text = text.replace(is_gap, " ").into();
        if let Some((mark, half)) = HALVES.iter().find(|own| text.contains(own.0)) {
            text = format!("{} {half}", text.replace(mark, " ")).into();
        }
    }
    let is_dotted = |word: &&str| {
        let mut parts = word.split('.');
        let is_part = |part: &str| part.len() == 2 && part.parse::<u8>().is_ok();
        parts.next().is_some_and(|hour| hour.len() <= 2) && parts.next().is_some_and(is_part)
    };
    if !text.contains(':')
        && let Some((date, rest)) = text.split_once(' ')
        && date.len() >= 6
        && date.starts_with(|c: char| c.is_ascii_digit())
        && let Some(clock) = rest.split(' ').find(is_dotted)
    {
        let rest = rest.replace(clock, &clock.replacen('.', ":", 2));
        return format!("{date} {rest}").into();
    }
    text
}

/// Spreadsheets and databases give a day a time of midnight.
#[inline]
pub(crate) fn without_midnight(text: &str) -> &str {
    let (date, clock, after) = around_clock(text);
    let minutes = match after.trim() {
        "" | "Z" => Some(clock),
        "AM" => clock.strip_prefix("12"),
        _ => None,
    };
    match minutes.is_some_and(|own| own.bytes().all(|byte| b"0:.,".contains(&byte))) {
        true if !date.is_empty() => date.trim_end_matches([' ', 'T']),
        _ => text,
    }
}

/// The seconds that a date written to the day or the minute leaves open, or else 1.
pub(crate) fn tick(text: &str) -> f64 {
    match around_clock(&plain(text)).1.matches(':').count() {
        0 if number(text).is_none() && text.bytes().filter(u8::is_ascii_digit).count() <= 8 => {
            86_400.0
        }
        1 => 60.0,
        _ => 1.0,
    }
}

/// The step between two dates that have no year. Where neither is a 29 February, the year is taken to have none.
#[inline]
pub(crate) fn step_in_any_year(from: Time, to: Time) -> Time {
    const LEAP_DAY: i64 = 951_782_400;
    let side = |time: Time| (time.as_secs() - LEAP_DAY).div_euclid(86_400).signum();
    let (step, leaps) = (to - from, (side(to) - side(from)) / 2);
    step - Time::from_hours(24 * leaps * i64::from(step.as_hours().abs() < 24 * 183))
}

/// Whether a number could be the seconds, or a finer unit, from 1970 to a time from 2010 to 2036.
pub(crate) fn is_since_epoch(time: Time) -> bool {
    let is_recent = |unit| (1.26e9..2.1e9).contains(&(time.as_secs_f64() / unit));
    [1.0, 1e3, 1e6, 1e9].into_iter().any(is_recent)
}

/// The text before a time of day such as `9:58:00.5`, that, and the text after it.
fn around_clock(text: &str) -> (&str, &str, &str) {
    let bytes = text.as_bytes();
    let digits_before = |colon: usize| {
        bytes[..colon]
            .iter()
            .rev()
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    };
    // Apache has a colon after the year as well.
    let Some((colon, _)) = text
        .match_indices(':')
        .find(|&(colon, _)| matches!(digits_before(colon), 1 | 2))
    else {
        return (text, "", "");
    };
    let goes_on = |at: &usize| {
        bytes[*at].is_ascii_digit()
            || b":.,".contains(&bytes[*at]) && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
    };
    let (start, end) = (
        colon - digits_before(colon),
        colon + (colon..bytes.len()).take_while(goes_on).count(),
    );
    (&text[..start], &text[start..end], &text[end..])
}

fn time_of_day(clock: &str) -> Option<Time> {
    if clock.is_empty() {
        return Some(Time::ZERO);
    }
    let mut fields = clock.splitn(3, ':');
    let [hour, minute] = [24, 59].map(|most| {
        fields
            .next()?
            .parse()
            .ok()
            .filter(|own| (0..=most).contains(own))
    });
    let second = fields
        .next()
        .unwrap_or("0")
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|own| (0.0..61.0).contains(own))?;
    Some(Time::from_hours(hour?) + Time::from_mins(minute?) + Time::from_secs_f64(second))
}

/// Such as `CET`, `+01:00` or `GMT-0500`.
fn zone(word: &str) -> Option<Time> {
    if let Some((_, hours)) = ZONES.iter().find(|zone| zone.0 == word) {
        return Some(Time::from_secs_f64(hours * 3600.0));
    }
    let offset = word
        .trim_start_matches("GMT")
        .trim_start_matches("UTC")
        .replace(':', "");
    let number: i64 = offset
        .parse()
        .ok()
        .filter(|_| offset.starts_with(['+', '-']) && offset.len() <= 5)?;
    Some(Time::from_mins(if offset.len() <= 3 {
        number * 60
    } else {
        number / 100 * 60 + number % 100
    }))
}

fn by_format(format: &str, text: &str) -> Option<Time> {
    let parts = BrokenDownTime::parse(format, text).ok()?;
    if let Some(timestamp) = parts.timestamp() {
        return Some(timestamp.as_duration());
    }
    let (offset, time) = (parts.offset(), parts.to_time().ok());
    let has_date = parts.month().is_some()
        || parts.day().is_some()
        || parts.year().is_some()
        || parts.iso_week_year().is_some();
    let local = match has_date {
        true => date_of(parts)?.to_datetime(time.unwrap_or_default()),
        false => EPOCH.date().to_datetime(time?),
    };
    Some(since_epoch(local, offset))
}

fn date_of(mut parts: BrokenDownTime) -> Option<Date> {
    if parts.year().is_none() && parts.iso_week_year().is_none() {
        parts.set_year(Some(ANY_YEAR)).ok()?;
        parts.set_weekday(None);
    }
    parts.to_date().ok()
}

#[inline]
fn since_epoch(local: DateTime, offset: Option<Offset>) -> Time {
    local.duration_since(EPOCH) - Time::from_secs(offset.map_or(0, Offset::seconds).into())
}

/// The seconds since 1970 of a date from 1900 to 2099 that is written to the day, minute, second or millisecond.
pub(crate) fn by_digits(time: Time) -> Option<f64> {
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
