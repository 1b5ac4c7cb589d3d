use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use deepdfa::files::{EventStream, StreamLine};
use deepdfa::{Closing, Monitor, MonitorOptions, Notice, Status};

use crate::input::{self, ReadFlags};
use crate::output::{is_dash, tell};
use crate::wording::count;

/// How often idle cases are looked for while no event comes.
const TICK: Duration = Duration::from_millis(50);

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
    /// End a case that has had no event for this long: by the clock, or by --time-column if that is given
    #[arg(long, value_name = "SECONDS", value_parser = crate::learn::seconds)]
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
    has_forgotten: bool,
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
    let reading = model.read_options(args.read.options(None));
    let stream =
        EventStream::new(source, &reading).map_err(|error| input::explained(&error, &name))?;
    let mut options = MonitorOptions::default();
    options.end_symbols = args
        .end_symbol
        .iter()
        .map(|end| end.trim().to_owned())
        .collect();
    (options.idle, options.max_cases, options.complete) =
        (args.idle, args.max_cases, args.complete);
    let printer = Printer {
        stdout: BufWriter::new(io::stdout()),
        prints_all: args.all,
        has_forgotten: false,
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
        follow(stream, watch, &name)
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
        (skipped, "lines skipped"),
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
    name: &str,
) -> Result<usize> {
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
                time.0 = event.seconds.unwrap_or(time.0);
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
        self.time = (self.time.0 + (now - self.time.1).as_secs_f64(), now);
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
        if notice.ended_by == Some(Closing::Limit)
            && !std::mem::replace(&mut self.has_forgotten, true)
        {
            tell(
                "warning",
                "more cases are open than --max-cases allows: the longest idle are forgotten, and their later events open new cases",
            );
        }
        if notice.status != Status::Ok || self.prints_all {
            let written = serde_json::to_writer(&mut self.stdout, notice).map_err(io::Error::from);
            if let Err(error) = written.and_then(|()| writeln!(self.stdout)) {
                self.failure.get_or_insert(error);
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.failure.take().map_or_else(|| self.stdout.flush(), Err)
    }
}
