//! Events one at a time, read as a log's are.

mod event;
mod opening;
mod replay;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use deepdfa_automata::Kind;
use deepdfa_datasets::{message, option};

use crate::cells::names::{Known, as_symbol};
use crate::cells::time::{Time, step_in_any_year};
use crate::layout::timing::{Basis, Clock};
use crate::records::{Pace, Source};
use crate::roles::Role;
use crate::rows::Rows;
use crate::templates::Templates;
use crate::{Format, Problem, ReadError, ReadOptions, Warning, limits};
pub use event::{Backlog, Event};
use opening::Opening;
use replay::Replay;

/// A reader of events from a source that may never end.
pub struct EventStream<'a> {
    rows: Rows<'a>,
    known: Known,
    templates: Templates,
    /// Set for a file, whose events come in their order or are replayed in it.
    is_ordered: bool,
    /// Set for a file that has to be read to its end first.
    replay: Option<Box<Replay>>,
    /// Why the latest event has no time, until that has been told.
    untimed: Option<ReadError>,
    /// The case of a record that could not be read, likewise.
    broken: Option<String>,
    opening: Opening,
    /// The latest time.
    now: Option<Time>,
}

/// What the next record of a stream was.
#[derive(Debug)]
pub enum StreamLine<'a> {
    /// An event.
    Event(Event<'a>),
    /// No event, or one whose phase is left out.
    Nothing,
    /// A fault of this record alone.
    Bad(ReadError),
    /// An event's time could not be read. It counts all the same, and keeps its place.
    Untimed(ReadError),
}

impl<'a> EventStream<'a> {
    /// Events in their order of arrival, for a [`Backlog`] to order. It waits for the first.
    pub fn new(source: impl Read + 'a, options: &ReadOptions) -> Result<Self, ReadError> {
        Self::open(source, Pace::Live, options)
    }

    /// A file's events, each case's in the order that its trace has. Unless the rows are in the order of their times,
    /// they are all held in memory.
    pub fn of_file(mut file: File, options: &ReadOptions) -> Result<Self, ReadError> {
        let start = file.stream_position()?;
        let is_in_order = EventStream::open(&file, Pace::Stored, options)?.is_in_order()?;
        file.seek(SeekFrom::Start(start))?;
        let stream = Self::open(file, Pace::Stored, options)?;
        Ok(Self {
            is_ordered: true,
            replay: (!is_in_order).then(|| Box::new(Replay::new(options))),
            ..stream
        })
    }

    fn open(source: impl Read + 'a, pace: Pace, options: &ReadOptions) -> Result<Self, ReadError> {
        if options.labels.is_some() || options.label_by_file {
            return Err(Problem::Unfit(message![
                option("labels"),
                " and ",
                option("label_by_file"),
                " have no meaning for a stream"
            ])
            .into());
        }
        let options = ReadOptions {
            ignore_labels: !options.kind.is_some_and(Kind::is_stepwise),
            ..options.clone()
        };
        options.check_grouping()?;
        let mut rows = Rows::open(Source::new(source), pace, &options)?;
        rows.check_is_cut(false)?;
        if !rows.layout.has_events {
            return Err(Problem::Unfit(message![
                "each record here is read as a whole trace, and a stream has one for each event: ",
                option("case_column"),
                " and ",
                option("symbol_column"),
                " say where its parts are",
            ])
            .into());
        }
        Ok(Self {
            rows,
            templates: Templates::new(&options),
            known: Known::new(as_symbol, options.known_alphabet.as_ref()),
            is_ordered: false,
            replay: None,
            untimed: None,
            broken: None,
            opening: Opening::default(),
            now: None,
        })
    }

    /// Whether no row is older than the one before it, by any clock, and nothing else needs the whole file.
    fn is_in_order(&mut self) -> Result<bool, ReadError> {
        if self.rows.format() == Format::Xes || self.rows.layout[Role::Case].is_weak {
            return Ok(false);
        }
        while !self.rows.timing.rivals.is_empty() {
            match self.rows.advance() {
                Ok(true) if self.rows.is_step && self.rows.read_times().is_ok() => {}
                Ok(true) => continue,
                Err(error) if error.is_of_one_record() => continue,
                end => return end.map(|_| true),
            }
            let timing = &self.rows.timing;
            let falls = |clock: &Clock| clock.time.is_some() && clock.time < clock.earlier;
            if timing.rivals.iter().any(|clock| {
                falls(clock) || clock.time == clock.earlier && timing.tie_breakers.iter().any(falls)
            }) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Waits for a record, or gives `None` at the end. After an error the stream cannot go on.
    pub fn next_line(&mut self) -> Result<Option<StreamLine<'_>>, ReadError> {
        if let Some(error) = self.untimed.take() {
            return Ok(Some(StreamLine::Untimed(error)));
        } else if let Some(case) = self.broken.take() {
            return Ok(Some(StreamLine::Event(Event {
                case: case.into(),
                line: Some(self.rows.record.line),
                is_broken: true,
                ..Event::new("", "")
            })));
        }
        let advanced = match &mut self.replay {
            Some(replay) if !replay.is_whole => replay
                .take(&mut self.rows, &mut self.untimed)
                .map(|()| None),
            Some(_) => {
                return Ok(self
                    .replay
                    .as_mut()
                    .and_then(|replay| replay.next())
                    .map(StreamLine::Event));
            }
            None => self.advance().map(Some),
        };
        Ok(match advanced {
            Ok(Some(false)) => None,
            Ok(Some(true)) if self.rows.is_step => Some(StreamLine::Event(self.event())),
            Ok(_) => Some(StreamLine::Nothing),
            Err(error) if error.is_of_one_record() => {
                // A line with one cell is more likely a remark than an event.
                let is_event =
                    self.rows.grouping.is_none() && self.rows.record.filled().count() > 1;
                let id = is_event.then(|| self.rows.id().into_owned());
                let id = id.filter(|id| (1..=limits::STREAM_ID_BYTES).contains(&id.len()));
                match &mut self.replay {
                    Some(replay) => replay.broken.extend(id),
                    None => self.broken = id,
                }
                Some(StreamLine::Bad(error))
            }
            Err(error) => return Err(error),
        })
    }

    fn advance(&mut self) -> Result<bool, ReadError> {
        if !self.rows.advance()? {
            self.rows.finish()?;
            return self.opening.finish(&self.rows).map(|()| false);
        }
        let length = self.rows.text(Role::Case).len();
        Problem::check_limit(length, limits::STREAM_ID_BYTES, "bytes in a case's id")
            .map_err(|problem| problem.at(self.rows.record.line))?;
        if self.rows.ends_in(Role::Symbol) && self.known.seems_cut(&self.rows.symbol()) {
            return Err(Problem::cut_off().at(self.rows.record.line));
        } else if self.rows.is_step {
            self.untimed = self.rows.read_times().err();
            self.opening.take(&self.rows, self.untimed.as_ref())?;
        }
        Ok(true)
    }

    #[inline]
    fn event(&mut self) -> Event<'_> {
        let time = self.time();
        let (rows, clock) = (&self.rows, self.rows.timing.rivals.first());
        let (symbol, clock) = (
            rows.symbol(),
            clock.filter(|clock| clock.basis == Basis::Time && time.is_some()),
        );
        let template = rows
            .has_messages()
            .then(|| self.templates.find(&symbol))
            .flatten();
        let tie = rows.timing.tie_breakers.first().and_then(|own| own.time);
        Event {
            case: Some(rows.id())
                .filter(|id| !id.is_empty())
                .unwrap_or_else(|| format!("trace {}", rows.record.case.unwrap_or(0) + 1).into()),
            symbol: template
                .or_else(|| self.known.spelling(&symbol))
                .map_or(symbol, Into::into),
            output: Some(rows.text(Role::Output)).filter(|output| !rows.is_no_output(output)),
            time: clock.map(|clock| clock.text(&rows.record)),
            seconds: clock
                .zip(time)
                .and_then(|(clock, time)| clock.seconds(time)),
            line: Some(rows.record.line),
            rank: time
                .filter(|_| !self.is_ordered)
                .map(|time| [time, tie.unwrap_or_default()]),
            window: rows.grouping.as_ref().and_then(|own| own.share),
            is_broken: false,
        }
    }

    /// Where it is open whether the day or the month comes first, or whether midnight has passed, the least step in time is taken,
    /// and one forwards before any back.
    #[inline]
    fn time(&mut self) -> Option<Time> {
        let clocks = &self.rows.timing.rivals;
        let first = clocks
            .first()
            .filter(|clock| clock.basis != Basis::Unsure)?;
        let now = self.now.get_or_insert(first.time?);
        let steps = clocks
            .iter()
            .filter(|clock| clock.columns == first.columns)
            .filter_map(|clock| {
                let step = match clock.period {
                    Some(_) => step_in_any_year(clock.earlier?, clock.time?),
                    None => clock.time?.saturating_sub(clock.earlier?),
                };
                // A fall is a new day or year. A rise of nearly a whole one is a late event from the one before.
                Some(match clock.period {
                    Some(period) if step < -period / 2 => step + period,
                    Some(period) if step > period - period / 24 => step - period,
                    _ => step,
                })
            });
        *now = now.saturating_add(
            steps
                .min_by_key(|step| (step.is_negative(), step.unsigned_abs()))
                .unwrap_or_default(),
        );
        Some(*now)
    }

    /// What was left out so far.
    pub fn warnings(&self) -> &[Warning] {
        &self.rows.warnings
    }
}
