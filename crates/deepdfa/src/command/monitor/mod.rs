mod feed;
mod timeline;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use deepdfa_datasets::wording::count;
use same_file::Handle;

use crate::command::input::{self, ReadFlags};
use crate::command::output::{is_dash, tell};
use crate::command::rate::RateFlag;
use crate::command::signals::{self, Deferral};
use crate::files::{Backlog, Problem, Warning};
use crate::{Closing, Monitor, MonitorOptions, Notice, Status};
use feed::{BATCH_BYTES, BATCH_EVENTS, Batch, Feed, Source};
use timeline::{Timeline, WITNESSES};

/// A stream for a machine with outputs should show one within this many events.
const EVENTS_BEFORE_OUTPUT: usize = 100;

/// Watch the interleaved events of many cases, and print a JSON line as soon as one goes wrong
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  tail -n +1 -F events.csv | deepdfa monitor model.json --idle 600
  deepdfa monitor model.json events.jsonl --end-symbol logout

A line's status is violated, pending (cut off, and might have ended well), unknown (it cannot be followed),
classified or ok. Bad records are counted on standard error and skipped."
)]
pub struct Args {
    /// A model of any kind, as JSON or DOT, or a formula
    model: PathBuf,
    /// A file with a record for each event, or - for standard input
    #[arg(default_value = "-")]
    events: PathBuf,
    /// A symbol that ends its case; repeat it for several
    #[arg(long, value_name = "SYMBOL", allow_hyphen_values = true)]
    end_symbol: Vec<String>,
    /// End a case that has had no event for this long: by the events' times, or by the clock if they have none
    #[arg(long, value_name = "SECONDS", value_parser = crate::command::learn::seconds)]
    idle: Option<f64>,
    /// On a pipe, hold events that have times for this long, so that late ones find their place
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = |text: &str| text.parse().ok().and_then(|own| Duration::try_from_secs_f64(own).ok()).ok_or("give a number of seconds"))]
    wait: Duration,
    /// Cases may have begun before the stream did [default: on a pipe, if most of its first cases begin in the middle]
    #[arg(long)]
    midway: bool,
    /// Every case begins in the stream
    #[arg(long, conflicts_with = "midway")]
    no_midway: bool,
    /// Judge the cases that are open when the stream ends as whole ones, and leave none pending
    #[arg(long)]
    complete: bool,
    /// The most cases to keep; past it, the one that has been idle longest is forgotten
    #[arg(long, value_name = "N", default_value_t = MonitorOptions::default().max_cases)]
    max_cases: NonZeroUsize,
    /// Also print the cases that end well
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    rate: RateFlag,
    #[command(flatten)]
    read: ReadFlags,
}

struct Watch<'a> {
    args: &'a Args,
    name: String,
    is_live: bool,
    monitor: Monitor<'a>,
    printer: Printer,
    timeline: Timeline,
    held: Backlog,
    /// When the held events came, and how many each time.
    arrivals: VecDeque<(Instant, usize)>,
    lacks_outputs: bool,
    /// The counts of the latest batch that had any.
    left_out: Batch,
}

struct Printer {
    stdout: BufWriter<io::Stdout>,
    prints_all: bool,
    has_told_of_limit: bool,
    failure: Option<io::Error>,
}

pub fn run(args: &Args) -> Result<()> {
    let model = args.rate.load(&args.model)?;
    let name = input::name(&args.events);
    let source = open(&args.events).with_context(|| name.clone())?;
    let is_live = matches!(source, Source::Pipe(_));
    let options = MonitorOptions {
        end_symbols: args
            .end_symbol
            .iter()
            .map(|end| end.trim().to_owned())
            .collect(),
        idle: args.idle,
        max_cases: args.max_cases,
        complete: args.complete,
        midway: (args.midway || args.no_midway || !is_live).then_some(args.midway),
    };
    let mut watch = Watch {
        args,
        name,
        is_live,
        monitor: Monitor::new(&model, options),
        printer: Printer {
            stdout: BufWriter::new(io::stdout()),
            prints_all: args.all,
            has_told_of_limit: false,
            failure: None,
        },
        timeline: Timeline::default(),
        held: Backlog::default(),
        arrivals: VecDeque::new(),
        lacks_outputs: model.automaton.kind().is_stepwise(),
        left_out: Batch::default(),
    };
    let _deferral = Deferral::start()?;
    let followed = watch.follow(&Feed::start(
        source,
        model.read_options(args.read.options(None)),
    )?);
    if followed.is_ok() {
        let notify = &mut |notice: Notice<'_>| watch.printer.print(&notice);
        if signals::is_caught() {
            watch.monitor.stop(notify)
        } else {
            watch.monitor.finish(notify)
        }
    }
    watch.printer.flush()?;
    if followed.is_ok() || watch.monitor.totals().events > 0 {
        watch.tell_totals()?;
    }
    followed
}

/// Standard input may be a file too.
fn open(path: &Path) -> io::Result<Source> {
    let file = if is_dash(path) {
        Handle::stdin()?.as_file().try_clone()?
    } else {
        File::open(path)?
    };
    Ok(if file.metadata()?.is_file() {
        Source::File(file)
    } else {
        Source::Pipe(Box::new(file))
    })
}

impl Watch<'_> {
    /// Returns at the end of the stream, or at a signal.
    fn follow(&mut self, feed: &Feed) -> Result<()> {
        let mut since = Instant::now();
        loop {
            let mut batch = feed.next();
            let (end, is_stopped) = (batch.end.take(), signals::is_caught());
            self.take(batch);
            let has_ended = end.is_some() || is_stopped;
            if self.is_live && self.held.order() {
                let advice = "the events run newest first, so they cannot be followed as they come: give them as a file";
                ensure!(
                    has_ended || self.held.len() < BATCH_EVENTS,
                    "{}: {advice}",
                    self.name
                );
            }
            // A slow reader of our output is no case's idling, so only the time outside printing counts.
            self.timeline.wait(if self.is_live {
                since.elapsed().as_secs_f64()
            } else {
                0.0
            });
            // A stream that turns out to be ambiguous may have been misread, so what is held of it is not judged.
            if !matches!(&end, Some(Err(error)) if matches!(*error.problem, Problem::Ambiguous(_)))
            {
                self.release(has_ended);
            }
            self.printer.flush()?;
            since = Instant::now();
            if has_ended {
                return end
                    .unwrap_or(Ok(()))
                    .map_err(|error| input::explained(&error, &self.name));
            }
        }
    }

    fn take(&mut self, mut batch: Batch) {
        for (fault, is_skipped) in batch.faults.drain(..) {
            let fate = if is_skipped {
                "such records are skipped"
            } else {
                "such events keep their place"
            };
            tell(
                "warning",
                format_args!("{}; {fate}", input::explained(&fault, &self.name)),
            );
        }
        let events = std::mem::take(&mut batch.events);
        self.arrivals
            .extend((!events.is_empty()).then(|| (Instant::now(), events.len())));
        self.held.append(events);
        if batch.skipped + batch.untimed + batch.warnings.len() > 0 {
            // On a pipe the count may be long in coming.
            let new = batch
                .warnings
                .iter()
                .skip(self.left_out.warnings.len())
                .filter(|_| self.is_live);
            for warning in new {
                if let Warning::LeftOut { why, line, .. } = warning {
                    tell(
                        "warning",
                        format_args!(
                            "{}: leaving out records {why}, as on line {line}",
                            self.name
                        ),
                    );
                }
            }
            self.left_out = batch;
        }
    }

    /// Judges the events that have waited long enough.
    fn release(&mut self, has_ended: bool) {
        let (held, last) = (&self.held, self.held.len().checked_sub(1));
        let is_ranked = last.is_some_and(|last| held.get(0).rank.or(held.get(last).rank).is_some());
        let due = match self.is_live {
            _ if has_ended || held.bytes() > 4 * BATCH_BYTES => held.len(),
            false => held.len().saturating_sub(WITNESSES),
            true if !is_ranked => held.len(),
            true => {
                let waited = self
                    .arrivals
                    .iter()
                    .take_while(|own| own.0.elapsed() >= self.args.wait)
                    .map(|own| own.1)
                    .sum::<usize>();
                waited.max(held.len().saturating_sub(BATCH_EVENTS))
            }
        };
        if due > 0 && self.monitor.preview((0..due).map(|at| held.get(at))) {
            tell(
                "note",
                "most cases begin in the middle, so the stream was joined midway: a case is judged only if it is sure to start here, until such cases stop coming (--no-midway judges all)",
            );
        }
        let notify = &mut |notice: Notice<'_>| self.printer.print(&notice);
        for at in 0..due {
            let event = held.get(at);
            let now = self.args.idle.map_or(0.0, |idle| {
                self.timeline.at(&event, (held, at), idle, has_ended)
            });
            self.monitor.observe(&event, now, notify);
            if self.timeline.is_astray() {
                self.monitor.note_ahead(&event);
            }
            self.lacks_outputs &= event.output.is_none();
        }
        if due == held.len() {
            self.monitor.advance(self.timeline.now(), notify);
        }
        if (has_ended || self.monitor.totals().events >= EVENTS_BEFORE_OUTPUT)
            && std::mem::take(&mut self.lacks_outputs)
        {
            tell(
                "warning",
                "no event has shown an output, so none was checked: --output-column says where they are",
            );
        }
        self.held.remove(due);
        let mut left = due;
        while let Some((_, count)) = self.arrivals.front_mut().filter(|_| left > 0) {
            let taken = left.min(*count);
            (*count, left) = (*count - taken, left - taken);
            self.arrivals.pop_front_if(|own| own.1 == 0);
        }
    }

    fn tell_totals(&self) -> Result<()> {
        let (totals, left_out) = (self.monitor.totals(), &self.left_out);
        left_out
            .warnings
            .iter()
            .for_each(|warning| tell("warning", format_args!("{}: {warning}", self.name)));
        ensure!(
            totals.events > 0 || signals::is_caught(),
            "{}: no event could be read",
            self.name
        );
        let rest = [
            (totals.pending, "pending"),
            (totals.unknown, "unknown"),
            (totals.forgotten, "forgotten"),
            (
                totals.unfollowed,
                "events of forgotten or ended cases not followed",
            ),
            (left_out.skipped, "skipped"),
            (left_out.untimed, "with a time that was not read"),
        ];
        let rest = String::from_iter(
            rest.into_iter()
                .filter(|part| part.0 > 0)
                .map(|(number, what)| format!(", {number} {what}")),
        );
        let (events, cases) = (count(totals.events, "event"), count(totals.cases, "case"));
        tell(
            "note",
            format_args!("{events} of {cases}: {} violated{rest}", totals.violated),
        );
        Ok(())
    }
}

impl Printer {
    fn print(&mut self, notice: &Notice<'_>) {
        if notice.ended_by == Some(Closing::Limit)
            && !std::mem::replace(&mut self.has_told_of_limit, true)
        {
            tell(
                "warning",
                "more cases are open than --max-cases allows: the longest idle are forgotten, and their later events are not followed",
            );
        }
        if self.failure.is_none()
            && (notice.status != Status::Ok
                || self.prints_all
                || notice.ended_by == Some(Closing::Stop))
        {
            let written = serde_json::to_writer(&mut self.stdout, notice).map_err(io::Error::from);
            self.failure = written.and_then(|()| writeln!(self.stdout)).err();
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.failure.take().map_or_else(|| self.stdout.flush(), Err)
    }
}
