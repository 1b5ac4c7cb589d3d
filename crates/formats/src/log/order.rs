//! The order of each case's events. Every way of reading their times must give the same one.

use std::borrow::Cow;
use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use deepdfa_datasets::{Message, message, option, option_at};

use super::cases::{Cases, Timed};
use super::words::check_length;
use crate::cells::time::{Spelling, Time, is_since_epoch};
use crate::error::quoted;
use crate::layout::timing::{Basis, Clock};
use crate::{Problem, ReadError};

const NONE: Time = Time::MIN;

/// The steps' positions, case after case.
pub(crate) struct Arranged {
    pub steps: Vec<u32>,
    /// Where each case's end.
    pub ends: Vec<u32>,
    /// Which of each file's rival clocks gave it.
    pub rival: usize,
    /// Whether the times told any two events of a case apart.
    has_spoken: bool,
}

impl Arranged {
    pub fn cases(&self) -> impl Iterator<Item = &[u32]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts
            .zip(&self.ends)
            .map(|(&start, &end)| &self.steps[start as usize..end as usize])
    }
}

impl Timed {
    pub(super) fn clock(&self, rival: usize) -> Option<&Clock> {
        self.timing.rivals.get(rival).or(self.timing.rivals.last())
    }
}

impl Cases {
    pub fn arrange(&mut self, cases: usize) -> Result<Arranged, ReadError> {
        // One file may show the order of day and month that another leaves open.
        let settled = self
            .files
            .iter()
            .filter_map(|file| file.timing.date_order())
            .find(|order| order.starts_with("%d %m") || order.starts_with("%m"));
        for file in self
            .files
            .iter_mut()
            .filter(|file| file.timing.date_order().is_none())
        {
            settled.iter().for_each(|order| file.timing.prefer(order));
        }
        let mut chosen = self.arrange_by(0, cases)?;
        for rival in 1..self
            .files
            .iter()
            .filter(|file| !file.timing.is_aside)
            .map(|file| file.timing.rivals.len())
            .max()
            .unwrap_or(0)
        {
            // A spelling that is seldom meant counts only if it alone leaves the rows as they are.
            let is_unlikely = self.files.iter().any(|file| {
                file.clock(rival)
                    .is_some_and(|clock| clock.spelling.is_unlikely())
            });
            let other = match self.arrange_by(rival, cases) {
                Ok(other) if !is_unlikely || other.cases().all(<[u32]>::is_sorted) => other,
                Err(error) if !is_unlikely => return Err(error),
                _ => continue,
            };
            let what = |step: u32| {
                (
                    self.steps[step as usize].symbol,
                    self.outputs.get(step as usize).copied().flatten(),
                )
            };
            match chosen
                .steps
                .iter()
                .zip(&other.steps)
                .find(|&(&one, &other)| what(one) != what(other))
            {
                _ if !chosen.has_spoken => chosen = other,
                Some((&step, _)) if other.has_spoken => {
                    return Err(self.fault(step, |file| {
                        disagreement(file.clock(chosen.rival), file.clock(rival))
                    }));
                }
                _ => {}
            }
        }
        self.check_durations(&chosen)?;
        Ok(chosen)
    }

    /// Cases that begin alike in the file, and anyhow by their numbers, were in order already.
    fn check_durations(&self, arranged: &Arranged) -> Result<(), ReadError> {
        if !self.files.iter().all(|file| file.timing.may_be_durations) {
            return Ok(());
        }
        let cases = || arranged.cases().filter(|steps| steps.len() > 1);
        let most_alike = |first: fn(&[u32]) -> Option<&u32>| {
            let mut counts = HashMap::<_, usize>::new();
            for &step in cases().filter_map(first) {
                *counts.entry(self.steps[step as usize].symbol).or_default() += 1;
            }
            counts.into_values().max().unwrap_or(0)
        };
        match cases().find(|steps| !steps.is_sorted()) {
            Some(steps)
                if most_alike(|own| own.iter().min()) * 10 >= cases().count() * 9
                    && most_alike(<[u32]>::first) * 3 <= cases().count() * 2 =>
            {
                Err(self.fault(steps[0], |file| contradiction(&file.timing.rivals[0])))
            }
            _ => Ok(()),
        }
    }

    /// The time of every step by one clock of each file.
    pub fn times<'c>(
        &'c self,
        clock: impl Fn(&'c [Clock], &'c [Clock]) -> Option<&'c Clock>,
    ) -> Cow<'c, [Time]> {
        let own = |file: &'c Timed| {
            let clock = clock(&file.timing.rivals, &file.timing.tie_breakers);
            clock
                .filter(|_| !file.timing.is_aside)
                .map(|own| &own.times[..])
        };
        match &self.files[..] {
            [only] if let Some(times) = own(only) => times.into(),
            files if files.iter().all(|file| own(file).is_none()) => Cow::Borrowed(&[]),
            files => files
                .iter()
                .flat_map(|file| own(file).map_or_else(|| vec![NONE; file.steps.len()], Vec::from))
                .collect(),
        }
    }

    fn arrange_by(&self, rival: usize, cases: usize) -> Result<Arranged, ReadError> {
        let times = self.times(|rivals, _| rivals.get(rival).or(rivals.last()));
        let mut ends = vec![0; cases];
        self.steps
            .iter()
            .for_each(|step| ends[step.case as usize] += 1);
        ends.iter()
            .try_for_each(|&length| check_length(length as usize))?;
        ends.iter_mut()
            .fold(0, |start, length| start + std::mem::replace(length, start));

        let (mut steps, mut latest) = (
            vec![0; self.steps.len()],
            vec![None; if times.is_empty() { 0 } else { cases }],
        );
        let mut files = Vec::new();
        for file in oldest_first(&self.files) {
            let clock = file.clock(rival).filter(|_| !file.timing.is_aside);
            let is_backwards = clock.map(|clock| self.runs_backwards(file, clock, &mut latest));
            files.push((file, is_backwards.transpose()? == Some(true)));
        }
        // The pages of an export that runs newest first do so too.
        if files.iter().all(|own| own.1) {
            files.sort_by_key(|own| own.0.clock(rival).and_then(|clock| clock.times.last()));
        }
        for (file, is_backwards) in files {
            for at in 0..file.steps.len() {
                let step = if is_backwards {
                    file.steps.end - 1 - at
                } else {
                    file.steps.start + at
                };
                let end = &mut ends[self.steps[step].case as usize];
                (steps[*end as usize], *end) = (step as u32, *end + 1);
            }
        }
        let most = self
            .files
            .iter()
            .map(|file| file.timing.tie_breakers.len())
            .max()
            .unwrap_or(0);
        let ties = Vec::from_iter((0..most).map(|at| self.times(|_, own| own.get(at))));
        let (mut has_spoken, mut start) = (false, 0);
        for &end in ends.iter().filter(|_| !times.is_empty()) {
            has_spoken |= self.sort(
                &mut steps[std::mem::replace(&mut start, end as usize)..end as usize],
                rival,
                &times,
                &ties,
            )?;
        }
        Ok(Arranged {
            steps,
            ends,
            rival,
            has_spoken,
        })
    }

    /// Whether the file is newest first, so that events of one time are too. `latest` is room for each case's last step.
    fn runs_backwards(
        &self,
        file: &Timed,
        clock: &Clock,
        latest: &mut [Option<u32>],
    ) -> Result<bool, ReadError> {
        let (mut in_cases, mut in_rows, mut last_time, mut tie) =
            (Moves::default(), Moves::default(), None, None);
        for (step, &time) in file
            .steps
            .clone()
            .zip(&clock.times)
            .filter(|own| *own.1 != NONE)
        {
            let earlier = latest[self.steps[step].case as usize]
                .replace(step as u32)
                .map(|own| own as usize);
            if let Some(earlier) = earlier.filter(|own| file.steps.contains(own)) {
                in_cases.add(clock.times[earlier - file.steps.start], time, clock.period);
                tie = tie
                    .or((self.steps[earlier].symbol != self.steps[step].symbol)
                        .then_some(step as u32));
            }
            if let Some(last) = last_time.replace(time) {
                in_rows.add(last, time, clock.period);
            }
        }
        let is_open = in_cases.rises + in_cases.falls == 0
            && in_rows.rises == 0
            && in_rows.falls > 1
            && file.timing.tie_breakers.is_empty();
        match tie.filter(|_| is_open && clock.basis == Basis::Time && file.timing.rivals.iter().all(|own| own.columns == clock.columns)) {
            Some(step) => Err(self.fault(step, |_| message![
                "the log runs newest first, but each case's events all have one time, so their order is not known: give a finer ",
                option("time_column"), ", or ", option("file_order"),
            ])),
            // Only dates that fall throughout show that a doubtful column is the time.
            None if clock.basis == Basis::Unsure => Ok(in_rows.rises == 0 && in_cases.falls > 0 && clock.spelling != Spelling::Number),
            None => Ok(!file.timing.runs_forwards && in_cases.falls > 3 * in_cases.rises && (in_rows.falls > in_rows.rises || in_cases.falls * 4 >= in_cases.ties.max(20))),
        }
    }

    /// Sorts one case, and says whether its times differ. An event whose time is missing, or has started again
    /// at midnight or New Year, keeps its place if the others are in theirs.
    fn sort(
        &self,
        steps: &mut [u32],
        rival: usize,
        times: &[Time],
        ties: &[Cow<'_, [Time]>],
    ) -> Result<bool, ReadError> {
        let time = |step: &u32| times[*step as usize];
        let tied = |step: &u32| {
            let step = *step as usize;
            ties.iter().map(move |own| own.get(step))
        };
        let compare = |one: &u32, other: &u32| {
            time(one)
                .cmp(&time(other))
                .then_with(|| tied(one).cmp(tied(other)))
        };
        let (mut open, mut fall, mut has_spoken) = (
            steps.iter().copied().find(|step| time(step) == NONE),
            None,
            false,
        );
        let timed = || steps.iter().filter(|step| time(step) != NONE);
        for (one, next) in timed().zip(timed().skip(1)) {
            has_spoken |= time(one) != time(next);
            match compare(one, next)
                .is_gt()
                .then(|| self.file_of(*next).clock(rival))
                .flatten()
            {
                Some(clock) if wraps(time(one), time(next), clock.period) => open = Some(*next),
                Some(clock) => {
                    // Hours back in another file may be the next day.
                    let may_wrap = clock.period == Some(Time::from_hours(24))
                        && time(one) - time(next) > Time::from_hours(1)
                        && !self.file_of(*next).steps.contains(&(*one as usize));
                    (fall, open) = (Some((*next, clock)), open.or(may_wrap.then_some(*next)));
                }
                None => {}
            }
        }
        let Some((step, clock)) = fall else {
            return Ok(has_spoken);
        };
        steps.sort_by(compare);
        let is_repeated = || {
            steps
                .array_windows()
                .any(|[one, next]| compare(one, next) == Ordering::Equal)
        };
        let changes_unit = |[one, next]: &[u32; 2]| {
            let ratio = time(next).as_secs_f64() / time(one).as_secs_f64();
            let is_unit = |unit: &f64| (ratio / unit - 1.0).abs() < 0.005;
            [1e3, 1e6, 1e9].iter().any(is_unit) && is_since_epoch(time(one))
        };
        match open {
            Some(step) => Err(self.fault(step, |_| message![
                "this event's time is missing, or lacks its date or year, and the others of its case are out of order, so its place is not known: complete the time, or give ",
                option("file_order"),
            ])),
            None if clock.basis == Basis::Unsure || clock.basis == Basis::Count && is_repeated() => Err(self.fault(step, |_| contradiction(clock))),
            None if clock.unit.is_some() && steps.array_windows().any(changes_unit) => Err(self.fault(step, |_| message![
                "this case's times are in different units, such as seconds and milliseconds: write them in one, or give ", option("file_order"),
            ])),
            None => Ok(true),
        }
    }

    pub(super) fn file_of(&self, step: u32) -> &Timed {
        &self.files[self
            .files
            .partition_point(|file| file.steps.end <= step as usize)]
    }

    fn fault(&self, step: u32, cause: impl FnOnce(&Timed) -> Message) -> ReadError {
        let file = self.file_of(step);
        Problem::Ambiguous(cause(file))
            .at(self.steps[step as usize].line as usize)
            .in_file(file.path.as_deref())
    }
}

/// Rotation counts backwards: `app.log.2.gz` is older than `app.log.1`, and that than `app.log`. Other numbered parts
/// keep their order, unless there is a current one.
fn oldest_first(files: &[Timed]) -> Vec<&Timed> {
    fn rotation(file: &Timed) -> (&str, Option<u8>) {
        let name = file.path.as_ref().and_then(|path| path.to_str());
        let name = name.unwrap_or_default().trim_end_matches(".gz");
        let split = name.rsplit_once('.');
        // `split -d` numbers its parts from 00, oldest first.
        let is_padded = |age: &str| age.len() > 1 && age.starts_with('0');
        split
            .filter(|own| !is_padded(own.1))
            .and_then(|(log, age)| Some((log, Some(age.parse().ok()?))))
            .unwrap_or((name, None))
    }
    let mut places = HashMap::new();
    for (at, (log, age)) in files.iter().map(rotation).enumerate() {
        if age.is_none() || log.ends_with(".log") {
            places.entry(log).or_insert(at);
        }
    }
    let mut files = Vec::from_iter(files.iter().enumerate());
    files.sort_by_cached_key(|&(at, file)| {
        let (log, age) = rotation(file);
        (places.get(log).copied().unwrap_or(at), Reverse(age))
    });
    files.into_iter().map(|own| own.1).collect()
}

#[derive(Default)]
struct Moves {
    rises: usize,
    falls: usize,
    ties: usize,
}

impl Moves {
    #[inline]
    fn add(&mut self, from: Time, to: Time, period: Option<Time>) {
        match from.cmp(&to) {
            Ordering::Equal => self.ties += 1,
            _ if wraps(from.max(to), from.min(to), period) => {}
            Ordering::Less => self.rises += 1,
            Ordering::Greater => self.falls += 1,
        }
    }
}

/// Whether a fall is likelier the start of a new day or year.
fn wraps(from: Time, to: Time, period: Option<Time>) -> bool {
    period.is_some_and(|period| from.saturating_sub(to) > period / 2)
}

#[rustfmt::skip]
pub(crate) fn contradiction(clock: &Clock) -> Message {
    message![
        "the rows of this case are not in the order of ", quoted(&clock.name), ": give that as ", option("time_column"), " if it orders them, or else ",
        option("file_order"),
    ]
}

#[rustfmt::skip]
pub(crate) fn disagreement(one: Option<&Clock>, other: Option<&Clock>) -> Message {
    match one.zip(other) {
        Some((one, other)) if one.columns != other.columns => message![
            quoted(&one.name), " and ", quoted(&other.name), " both hold times, and order this case differently: choose with ", option("time_column"),
        ],
        _ => message![
            "the dates fit with the day first, and with the month or the year first, and those order this case differently: give their spelling, as in ",
            option_at("time_format", "'%d/%m/%Y %H:%M'"), " or ", option_at("time_format", "'%m/%d/%Y %H:%M'"),
        ],
    }
}
