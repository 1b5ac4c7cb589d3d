use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::files::{EventStream, StreamLine};
use crate::{Closing, Kind, Monitor, MonitorOptions, Notice, Status};
use anyhow::{Context, Result, anyhow};

use crate::command::input::{self, ReadFlags};
use crate::command::output::{is_dash, tell};
use deepdfa_datasets::wording::count;

/// How often idle cases are looked for while no event comes.
const TICK: Duration = Duration::from_millis(50);
/// A stream for a machine with outputs should show one within this many events.
const EVENTS_BEFORE_OUTPUT: usize = 100;
const NO_OUTPUTS: &str =
    "no event has shown an output, so none was checked: --output-column says where they are";
/// As seconds since 1970, a time past this is thousands of years away.
const LATEST_SECONDS: f64 = 1e11;

/// Watch the interleaved events of many cases, and print a JSON line as soon as one goes wrong
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  tail -n +1 -F events.csv | deepdfa monitor model.json --idle 600
  deepdfa monitor model.json events.jsonl --end-symbol logout

A line's status is violated, pending (cut off, and might have ended well), unknown (the model cannot
follow it), classified or ok. A bad line is reported on standard error and skipped."
)]
pub struct Args {
    /// A model of any kind, as JSON or DOT
    model: PathBuf,
    /// A table with a row an event, or JSON Lines with an event a line
    #[arg(default_value = "-")]
    events: PathBuf,
    /// A symbol that ends its case; repeat it for several
    #[arg(long, value_name = "SYMBOL", alias = "end", allow_hyphen_values = true)]
    end_symbol: Vec<String>,
    /// End a case that has had no event for this long: by the clock, or by --time-column if that is given, which here orders nothing
    #[arg(long, value_name = "SECONDS", value_parser = crate::command::learn::seconds)]
    idle: Option<f64>,
    /// Judge the cases that are open when the stream ends as whole ones, and leave none pending
    #[arg(long)]
    complete: bool,
    /// The most open cases; past it, the one that has been idle longest is forgotten
    #[arg(long, value_name = "N", default_value_t = MonitorOptions::default().max_cases)]
    max_cases: NonZeroUsize,
    /// Also print the cases that end well
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    read: ReadFlags,
}

/// What the thread that reads and the thread that keeps time share.
struct Watch<'m> {
    monitor: Monitor<'m>,
    printer: Printer,
    /// The stream's time, and when it was that. In between it runs with the clock.
    time: (f64, Instant),
}

struct Printer {
    stdout: BufWriter<io::Stdout>,
    prints_all: bool,
    /// The time spent on writing, which a slow reader can make long and is no case's idling.
    busy: Duration,
    warned: Vec<&'static str>,
    failure: Option<io::Error>,
}

pub fn run(args: &Args) -> Result<()> {
    let model = input::load_model(&args.model)?;
    let name = input::name(&args.events);
    let source: Box<dyn Read> = if is_dash(&args.events) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(&args.events).with_context(|| name.clone())?)
    };
    let mut reading = model.read_options(args.read.options(None));
    if args.idle.is_none() && reading.time_column.take().is_some() {
        tell(
            "warning",
            "events count in their order of arrival, so --time-column matters only with --idle",
        );
    }
    let stream =
        EventStream::new(source, &reading).map_err(|error| input::explained(&error, &name))?;
    let ends = args.end_symbol.iter();
    let options = MonitorOptions {
        end_symbols: ends.map(|end| end.trim().to_owned()).collect(),
        idle: args.idle,
        max_cases: args.max_cases,
        complete: args.complete,
    };
    let printer = Printer {
        stdout: BufWriter::new(io::stdout()),
        prints_all: args.all,
        busy: Duration::ZERO,
        warned: Vec::new(),
        failure: None,
    };
    let start = if reading.time_column.is_some() {
        f64::NEG_INFINITY
    } else {
        0.0
    };
    let watch = Mutex::new(Watch {
        monitor: Monitor::new(&model, options),
        printer,
        time: (start, Instant::now()),
    });

    let skipped = std::thread::scope(|scope| {
        let (_reading, ended) = mpsc::channel::<()>();
        let watch = &watch;
        if args.idle.is_some() {
            scope.spawn(move || {
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    // While events are being read they keep the time themselves.
                    watch.try_lock().map(|mut watch| watch.tick()).ok();
                }
            });
        }
        follow(stream, watch, args, model.automaton.kind())
    })?;

    let Watch {
        mut monitor,
        mut printer,
        ..
    } = watch.into_inner().map_err(|error| anyhow!("{error}"))?;
    monitor.finish(&mut |notice| printer.print(&notice));
    printer.flush()?;
    let totals = monitor.totals();
    let (events, cases) = (count(totals.events, "event"), count(totals.cases, "case"));
    let rest = [
        (totals.pending, "pending"),
        (totals.unknown, "unknown"),
        (totals.forgotten, "forgotten"),
        (skipped, "skipped"),
    ];
    let rest = rest
        .into_iter()
        .filter(|part| part.0 > 0)
        .map(|(number, what)| format!(", {number} {what}"));
    tell(
        "note",
        format_args!(
            "{events} of {cases}: {} violated{}",
            totals.violated,
            String::from_iter(rest)
        ),
    );
    Ok(())
}

/// Returns the number of bad lines.
fn follow(
    mut stream: EventStream<impl Read>,
    shared: &Mutex<Watch<'_>>,
    args: &Args,
    kind: Kind,
) -> Result<usize> {
    let (name, mut lacks_outputs) = (&input::name(&args.events), kind.is_stepwise());
    let (mut skipped, mut held) = (0, None::<MutexGuard<'_, Watch<'_>>>);
    loop {
        // All that has come is answered before waiting for more, and the wait is the clock's.
        if !stream.has_line()
            && let Some(mut watch) = held.take()
        {
            watch.printer.flush()?;
        }
        let Some(line) = stream
            .next_line()
            .map_err(|error| input::explained(&error, name))?
        else {
            if lacks_outputs {
                tell("warning", NO_OUTPUTS);
            }
            return Ok(skipped);
        };
        let watch = match &mut held {
            Some(watch) => watch,
            None => {
                let watch = held.insert(shared.lock().map_err(|error| anyhow!("{error}"))?);
                watch.wind();
                watch
            }
        };
        match line {
            StreamLine::Event(event) => {
                let Watch {
                    monitor,
                    printer,
                    time,
                } = &mut **watch;
                lacks_outputs &= event.output.is_none();
                if monitor.totals().events == EVENTS_BEFORE_OUTPUT
                    && std::mem::take(&mut lacks_outputs)
                {
                    tell("warning", NO_OUTPUTS);
                }
                if let Some((seconds, idle)) = event.seconds.zip(args.idle) {
                    time.0 = seconds;
                    if seconds > LATEST_SECONDS {
                        printer.warn_once("a time that is a number counts as seconds, and these look like milliseconds or finer: give --idle in the same unit");
                    } else if seconds < monitor.now() - idle {
                        printer.warn_once("an event is more than --idle older than the stream's time, which never goes back: cases may end too early or too late");
                    }
                }
                monitor.observe(&event, time.0, &mut |notice| printer.print(&notice));
            }
            StreamLine::Bad(error) => {
                skipped += 1;
                tell(
                    "warning",
                    format_args!("{}; skipped", input::explained(&error, name)),
                );
            }
            _ => {}
        }
    }
}

impl Watch<'_> {
    fn wind(&mut self) {
        let now = Instant::now();
        let passed = (now - self.time.1).saturating_sub(std::mem::take(&mut self.printer.busy));
        self.time = (self.time.0 + passed.as_secs_f64(), now);
    }

    fn tick(&mut self) {
        self.wind();
        let printer = &mut self.printer;
        self.monitor
            .advance(self.time.0, &mut |notice| printer.print(&notice));
        printer.failure = printer.flush().err();
    }
}

impl Printer {
    fn print(&mut self, notice: &Notice<'_>) {
        if notice.ended_by == Some(Closing::Limit) {
            self.warn_once("more cases are open than --max-cases allows: the longest idle are forgotten, and their later events open new cases");
        }
        if notice.status != Status::Ok || self.prints_all {
            self.write(|stdout| {
                serde_json::to_writer(&mut *stdout, notice)
                    .map_err(io::Error::from)
                    .and_then(|()| writeln!(stdout))
            });
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write(Write::flush);
        self.failure.take().map_or(Ok(()), Err)
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<io::Stdout>) -> io::Result<()>) {
        let started = Instant::now();
        self.failure = self.failure.take().or(write(&mut self.stdout).err());
        self.busy += started.elapsed();
    }

    fn warn_once(&mut self, warning: &'static str) {
        if !self.warned.contains(&warning) {
            self.warned.push(warning);
            tell("warning", warning);
        }
    }
}
