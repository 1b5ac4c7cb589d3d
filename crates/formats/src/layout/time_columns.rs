//! Finds the columns that order events.

use std::borrow::Cow;
use std::collections::HashSet;

use deepdfa_datasets::{message, option};

use super::evidence::Evidence;
use super::timing::{Basis, Clock, Timing, text};
use super::unit::Unit;
use crate::cells::names::is_blank;
use crate::cells::time::{Hour, Spelling, Time, is_since_epoch, plain, without_midnight};
use crate::error::quoted;
use crate::roles::{MAYBE_COUNTS, Role, Rule, is_count, simplified};
use crate::{Format, Problem, ReadOptions, Window};

/// Parts of the name of an event's time, and words in that of another date.
#[rustfmt::skip]
const TIME_NAMES: [&str; 15] = ["time", "stamp", "epoch", "date", "datum", "created", "logged", "occurred", "when", "wann", "zeit", "tijd", "fecha", "hora", "heure"];
#[rustfmt::skip]
const OTHER_DATES: [&str; 11] = ["due", "deadline", "expires", "expiry", "expiration", "birth", "birthday", "valid", "until", "planned", "scheduled"];
/// So many values are enough to tell a column of dates.
const SAMPLE: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    /// Dates with a time of day, or numbers as large as the seconds since 1970.
    Moments,
    Days,
    TimesOfDay,
    Numbers,
    Other,
}

/// The columns of one time, and whether it is sure to be the events'.
type Candidate = (Vec<usize>, bool);

impl Evidence<'_> {
    pub fn timing(&self) -> Result<Timing, Problem> {
        let options = self.names.options;
        // A text log's lines are in their order, unless cases or times are to be picked out of them.
        let is_log = self.names.format == Some(Format::Log);
        let is_aside = is_log
            && matches!(
                Rule::of(&self.names),
                Some(Rule::File | Rule::Window(Window::Events(_)))
            );
        if keeps_file_order(options)
            || is_aside && !options.keep_waits
            || is_log
                && self
                    .values_of(&self.place(Role::Time)?.parts)
                    .next()
                    .is_none()
        {
            return Ok(Timing::default());
        }
        let mut timing = if self.is_told(Role::Time) {
            self.of_parts(&self.place(Role::Time)?.parts, true)
        } else {
            self.found()?
        };
        timing.is_aside = is_aside;
        timing
            .rivals
            .first()
            .map_or(Ok(()), |own| self.check_digits(own))?;
        self.check_stand_in(Role::Time, timing.columns().first().copied())?;
        if timing.rivals.is_empty() && options.time_format.is_some() {
            return Err(Problem::Unfit(message![
                option("time_format"),
                " is given, and no column is known to hold times: name it with ",
                option("time_column")
            ]));
        }
        Ok(timing)
    }

    /// A spreadsheet saves a long number as it shows it, as in `1.71042E+12`.
    fn check_digits(&self, clock: &Clock) -> Result<(), Problem> {
        let is_rounded = |text: Cow<'_, str>| {
            text.split_once("E+").is_some_and(|own| own.0.len() <= 7)
                && Spelling::Number.read(&text).is_some_and(is_since_epoch)
        };
        let mut values = self.values_of(&clock.columns).peekable();
        if clock.basis == Basis::Time && values.peek().is_some() && values.all(is_rounded) {
            return Err(Problem::Unfit(message![
                "the times in ",
                quoted(&clock.name),
                " were rounded to hours by a spreadsheet: export them again, as text, or give ",
                option("file_order"),
            ]));
        }
        Ok(())
    }

    /// The first columns are one time, as a date and a time of day are. The rest break ties.
    fn of_parts(&self, parts: &[usize], is_time: bool) -> Timing {
        let is_one = |&count: &usize| {
            self.fitting(&parts[..count], true).iter().any(|own| {
                matches!(own, Spelling::Given(_))
                    || matches!(own, Spelling::Dated(_))
                        && self.holds(parts[count - 1]) == Holds::TimesOfDay
            })
        };
        let (first, rest) = parts.split_at((2..=parts.len()).rev().find(is_one).unwrap_or(1));
        let is_counted = is_count(&self.names.all[first[0]])
            && self.holds(first[0]) == Holds::Numbers
            && self.names.all[first[0]] != "t";
        let basis = if is_counted && !Role::Time.is_given(self.names.options) {
            Basis::Count
        } else if is_time {
            Basis::Time
        } else {
            Basis::Unsure
        };
        Timing {
            runs_forwards: self.names.format == Some(Format::Xes),
            rivals: self.clocks(first, basis, true),
            tie_breakers: rest
                .iter()
                .flat_map(|&column| self.clocks(&[column], Basis::Count, false))
                .collect(),
            ..Timing::default()
        }
    }

    /// A usual name decides, unless it is as vague as `date`. Any other column of times is then its rival.
    fn found(&self) -> Result<Timing, Problem> {
        let (names, case) = (&self.names, self.place(Role::Case)?);
        let read = Vec::from_iter(
            (Role::MAIN[1..].iter().chain([&Role::Output]))
                .flat_map(|&role| self.place(role).map(|own| own.parts).unwrap_or_default()),
        );
        let has_header = names.all.iter().any(|name| !name.is_empty());
        let is_free = |&column: &usize| {
            let name = self.simple(column);
            let is_nameless = has_header && name.is_empty() && names.all[column] != "#";
            !(read.contains(&column) || is_nameless || name.starts_with("case:"))
        };
        let free = Vec::from_iter(
            (0..names.all.len())
                .filter(is_free)
                .map(|column| (column, self.holds(column))),
        );
        let holding = |holds: Holds| {
            free.iter()
                .filter(move |own| own.1 == holds && !self.is_other_date(own.0))
                .map(|own| own.0)
        };
        // XES lists a trace's events in their order.
        let numbers = || {
            holding(Holds::Numbers).filter(|&column| {
                names.format != Some(Format::Xes)
                    && !(self.codes_symbols(column) && self.begins_alike(column, &case))
            })
        };
        let is_named = |column| self.is_named(column);
        let with_day = |column: usize| self.with_day(column, &Vec::from_iter(holding(Holds::Days)));

        let mut others = Vec::from_iter(free.iter().filter_map(|&(column, holds)| {
            match holds {
                _ if self.is_other_date(column) => None,
                Holds::Moments => Some((vec![column], is_named(column))),
                Holds::Numbers => self
                    .simple(column)
                    .contains("stamp")
                    .then(|| (vec![column], true)),
                // Reading it will say that its spelling is not known.
                Holds::Other => (is_named(column)
                    && self
                        .values_of(&[column])
                        .next()
                        .is_some_and(|text| text.len() < 40 && has_clock(&text)))
                .then(|| (vec![column], true)),
                _ => None,
            }
        }));
        // A time that each case has only one of may be that of its start.
        let pairs = |column| {
            HashSet::<_>::from_iter(
                self.sample
                    .iter()
                    .map(|record| (case.text(record), record.cell(column))),
            )
            .len()
        };
        let cases =
            HashSet::<_>::from_iter(self.sample.iter().map(|record| case.text(record))).len();
        let usual = names.usual(Role::Time).first().copied();
        // A day goes with the time of day beside it, whichever has the usual name.
        let usual = (holding(Holds::TimesOfDay).filter(|&column| is_named(column)))
            .find(|&column| usual.is_some_and(|day| with_day(column).0 == [day, column]))
            .or(usual);
        others.retain(|own| Some(own.0[0]) != usual);
        let is_vague = |column: usize| match &*self.simple(column) {
            "time" | "date" => self.holds(column) != Holds::Moments,
            name => {
                name.ends_with("createdat") || pairs(column) == cases && cases < self.sample.len()
            }
        };
        let count = holding(Holds::Numbers)
            .find(|&column| is_count(&self.simple(column)) && !self.codes_symbols(column));
        let mut rivals = match usual {
            Some(column) if !is_vague(column) => vec![with_day(column)],
            Some(column) => [with_day(column)]
                .into_iter()
                .chain(others.into_iter().map(|own| (own.0, true)))
                .collect(),
            None if others.iter().any(|own| own.1) => {
                others.into_iter().filter(|own| own.1).collect()
            }
            None => Vec::from_iter(
                holding(Holds::TimesOfDay)
                    .map(with_day)
                    .find(|own| own.0.len() > 1)
                    .or(count.map(|column| (vec![column], true))),
            ),
        };
        if rivals.is_empty() {
            let dated = [Holds::Moments, Holds::Days, Holds::TimesOfDay]
                .into_iter()
                .flat_map(holding);
            let counted = numbers().filter(|&column| {
                MAYBE_COUNTS.contains(&&*self.simple(column))
                    || self.is_like_times(column)
                    || self.has_runs(column, &case)
            });
            let unknown = holding(Holds::Other).filter(|&column| {
                let values = Vec::from_iter(self.values_of(&[column]));
                let is_dated = |text: &Cow<'_, str>| {
                    text.len() < 50
                        && (text.contains([':', ' ', 'T'])
                            || text.matches(char::is_numeric).count() >= 14)
                        && Spelling::Digits.read(text).is_some()
                };
                !values.is_empty() && values.iter().all(is_dated)
            });
            let doubtful = dated.chain(counted).chain(unknown);
            rivals.extend(doubtful.map(|column| (vec![column], false)));
        }
        let mut timings = rivals.into_iter().map(|(mut parts, is_sure)| {
            parts.extend(count.filter(|count| !parts.contains(count)));
            self.of_parts(&parts, is_sure)
        });
        let mut timing = timings.next().unwrap_or_default();
        timing.rivals.extend(timings.flat_map(|other| other.rivals));
        if let Some(clock) = timing.rivals.first().filter(|own| own.basis == Basis::Time) {
            let is_other = |column: &usize| count.is_none() && !clock.columns.contains(column);
            let tie_breaker = numbers()
                .filter(is_other)
                .find_map(|own| Some((own, self.breaks_ties(own, &case, clock)?)));
            timing.may_be_durations = clock.unit == Some(Unit::Seconds)
                && !clock.is_recent
                && simplified(&clock.name) == "time";
            match tie_breaker {
                Some((own, Basis::Unsure)) => {
                    timing
                        .rivals
                        .extend(self.clocks(&[own], Basis::Unsure, false))
                }
                Some((own, basis)) => timing
                    .tie_breakers
                    .extend(self.clocks(&[own], basis, false)),
                None => {}
            }
        }
        Ok(timing)
    }

    /// A time of day goes with its date, or with the parts of that.
    fn with_day(&self, column: usize, days: &[usize]) -> Candidate {
        let (names, own) = (&self.names, self.simple(column));
        if self.holds(column) != Holds::TimesOfDay && own != "time" {
            return (vec![column], true);
        }
        let namesake = days
            .iter()
            .copied()
            .find(|&day| self.simple(day) == own.replace("time", "date"));
        let lone = days
            .first()
            .copied()
            .filter(|_| days.len() == 1 && self.holds(column) == Holds::TimesOfDay);
        let parts = [
            names.named("year"),
            names.named("month"),
            names.named("date").or(names.named("day")),
        ];
        let day = namesake.or(lone).map_or_else(
            || Vec::from_iter(parts.into_iter().flatten()),
            |day| vec![day],
        );
        let is_sure = !day.is_empty() || days.is_empty() || self.holds(column) != Holds::TimesOfDay;
        ([day, vec![column]].concat(), is_sure)
    }

    /// Empty for a column that has another role.
    fn simple(&self, column: usize) -> Cow<'_, str> {
        match self.names.format {
            Some(Format::Xes) => simplified(&self.names.all[column]).into(),
            _ => (&self.names.simple[column]).into(),
        }
    }

    fn is_named(&self, column: usize) -> bool {
        TIME_NAMES
            .iter()
            .any(|part| self.simple(column).contains(part))
            || matches!(&*self.simple(column), "clock" | "eventts")
            || self.names.all[column].starts_with("ts_")
            || ["_at", "At"]
                .iter()
                .any(|end| self.names.all[column].ends_with(end))
    }

    fn is_other_date(&self, column: usize) -> bool {
        let (name, simple) = (self.names.all[column].to_lowercase(), self.simple(column));
        let is_word = |word: &&str| {
            name.split(|c: char| !c.is_alphabetic())
                .any(|own| own == *word)
        };
        OTHER_DATES.iter().any(|word| {
            is_word(word)
                || ["date", "time", "at"].contains(&simple.strip_prefix(word).unwrap_or_default())
        })
    }

    /// A version such as `1.2.24` is no date: it has neither a whole year nor a time of day.
    fn holds(&self, column: usize) -> Holds {
        let (spellings, values) = (
            self.fitting(&[column], true),
            Vec::from_iter(self.values_of(&[column])),
        );
        let is_named = self.is_named(column);
        match &spellings[..] {
            [] => Holds::Other,
            [Spelling::Number] if is_named && values[0].parse().is_ok_and(|own: f64| own > 1e9) => {
                Holds::Moments
            }
            [Spelling::Number] => Holds::Numbers,
            _ if is_time_of_day(&spellings) => Holds::TimesOfDay,
            _ if values.iter().all(|text| without_midnight(text) != text)
                && (0..self.names.all.len())
                    .any(|other| is_time_of_day(&self.fitting(&[other], true))) =>
            {
                Holds::Days
            }
            _ if values.iter().any(|text| plain(text).contains([':', 'T'])) => Holds::Moments,
            _ if is_named || spellings.iter().any(|own| own.format().contains("%Y")) => Holds::Days,
            _ => Holds::Other,
        }
    }

    fn values_of(&self, columns: &[usize]) -> impl Iterator<Item = Cow<'_, str>> + Clone {
        self.sample
            .iter()
            .map(|record| text(columns, record))
            .filter(|text| !is_blank(text))
            .take(SAMPLE)
    }

    /// The spellings that most of the first values fit.
    fn fitting(&self, columns: &[usize], takes_format: bool) -> Vec<Spelling> {
        let values = Vec::from_iter(self.values_of(columns));
        let fit = |spelling: &Spelling| {
            values
                .iter()
                .filter(|text| text.len() < 80 && spelling.read(text).is_some())
                .count()
        };
        let mut spellings = self.spellings(takes_format);
        let best = spellings.iter().map(fit).max().unwrap_or(0);
        spellings.retain(|spelling| best * 2 > values.len() && fit(spelling) == best);
        spellings
    }

    fn spellings(&self, takes_format: bool) -> Vec<Spelling> {
        let options = self.names.options;
        match options.time_format.clone().filter(|_| takes_format) {
            Some(format) => vec![Spelling::Given(format)],
            None => options
                .recall(|schema| schema.time_format.clone().filter(|_| takes_format))
                .map(Spelling::Given)
                .into_iter()
                .chain(Spelling::usual())
                .collect(),
        }
    }

    fn clocks(&self, columns: &[usize], basis: Basis, takes_format: bool) -> Vec<Clock> {
        let spellings = Some(self.fitting(columns, takes_format))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| match basis {
                Basis::Unsure => vec![Spelling::Digits],
                _ => self.spellings(takes_format),
            });
        let name = Some(&self.names.all[columns[0]])
            .filter(|name| !name.is_empty())
            .map_or_else(|| (columns[0] + 1).to_string(), String::clone);
        let numbers = self
            .values_of(columns)
            .filter_map(|text| Spelling::Number.read(&text));
        let unit = Unit::of(&name, &Vec::from_iter(numbers));
        let clock = |spelling: Spelling| Clock {
            columns: columns.to_vec(),
            name: name.clone(),
            period: spelling.period(),
            is_recent: {
                let times = self
                    .values_of(columns)
                    .filter_map(|text| spelling.read(&text));
                let mut times = times.filter(|time| time.as_secs() > 1_000_000).peekable();
                times.peek().is_some() && times.all(is_since_epoch)
            },
            unit: (spelling == Spelling::Number).then_some(unit),
            spelling,
            basis,
            time: None,
            earlier: None,
            times: Vec::new(),
            hour: Hour::default(),
        };
        spellings.into_iter().map(clock).collect()
    }
}

fn is_time_of_day(spellings: &[Spelling]) -> bool {
    spellings.first().and_then(Spelling::period) == Some(Time::from_hours(24))
}

fn has_clock(text: &str) -> bool {
    text.as_bytes()
        .array_windows()
        .any(|[hour, colon, minute]| {
            hour.is_ascii_digit() && *colon == b':' && minute.is_ascii_digit()
        })
}

pub(crate) fn keeps_file_order(options: &ReadOptions) -> bool {
    let is_remembered = options
        .remembered
        .as_ref()
        .is_some_and(|schema| schema.file_order);
    options.file_order
        || is_remembered && options.time_format.is_none() && !Role::Time.is_given(options)
}
