mod method;
mod outputs;
mod report;
mod suggestion;
pub mod suspects;
mod watcher;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crate::{Fit, Kind, LearnError, LearnOptions, Run, Traces, WorkflowError};
use anyhow::{Result, anyhow};
use rayon::ThreadPoolBuilder;

use crate::command::input::{self, NoSecondClass, ReadFlags};
use crate::command::output::{failure, in_flags, is_dash, print, print_to_stderr, tell};
use crate::notes;
use method::MethodFlags;
use outputs::Outputs;
use report::Printed;
use watcher::Watcher;

const MEGABYTE: usize = 1_000_000;
const MAX_THREADS: u64 = 1024;

/// Learn an automaton from traces with labels or outputs, or from normal traces alone
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  deepdfa learn log.csv -o model.json --suspects suspects.csv
  deepdfa learn log.xes -o model.json --holdout 0.2 --time-limit 60
  deepdfa learn log.csv -o model.json --folds 5
  deepdfa learn more.csv -o better.json --from model.json
  deepdfa learn rewards.jsonl -o model.json --kind moore
  deepdfa learn normal.csv -o model.json --kind pdfa --false-alarms 0.01
  deepdfa learn process.xes -o model.json --kind rules
  deepdfa learn train.abd -o model.json --method deepdfa --states 100 --dev dev.abd

Ctrl-C or SIGTERM saves the best automaton so far, beside any file that is there. A second one exits at once."
)]
pub struct Args {
    /// Trace files or folders, or - for standard input
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// The model file; .dot writes DOT [default: model.json, or model-2.json and so on if it exists]
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// What to learn; pdfa and rules need no labels [default: dfa for two labels, classifier for more, mealy for outputs and no labels]
    #[arg(long, value_parser = input::kinds())]
    kind: Option<Kind>,
    /// pdfa: the share of new normal traces that may raise an alarm [default: what --from was given, or from 0.001 to 0.02 plus the share that is set aside]
    #[arg(long, value_name = "RATE", value_parser = rate)]
    false_alarms: Option<f64>,
    /// Also score on this file, which the learner is not given
    #[arg(long, value_name = "TRACES")]
    dev: Option<PathBuf>,
    /// Keep this share of the distinct traces, such as 0.2, from the learner, and score on them
    #[arg(long, value_name = "SHARE", value_parser = share)]
    holdout: Option<f64>,
    /// Also cross-validate on this many folds of the distinct traces; each has the whole time limit
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// Start from an earlier or hand-drawn model, and report what changed; --holdout and --folds then score models learned without it
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// Accept nothing that this formula or model forbids, and list the training traces that it contradicts [default: that of --from]
    #[arg(long, value_name = "FILE")]
    require: Option<PathBuf>,
    /// Drop the requirement that the model of --from was learned with
    #[arg(long, requires = "from", conflicts_with = "require")]
    no_require: bool,
    /// List the training labels or outputs that the model disputes, as CSV
    #[arg(long, value_name = "FILE")]
    suspects: Option<PathBuf>,
    /// The same seed gives the same model at any thread count, unless the run is cut short
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::from(1..=MAX_THREADS))]
    threads: Option<usize>,
    /// Stop learning after this long, and save the best automaton so far; over 60, a hard search may use it
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<f64>,
    /// The memory that the learner may plan to use, in megabytes, or with MB or GB; the system's caps lower it
    #[arg(long, value_name = "SIZE", default_value = "4GB", value_parser = bytes)]
    memory_limit: usize,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    method: MethodFlags,
    #[command(flatten)]
    read: ReadFlags,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|&s| s > 0.0 && s < 1.0);
    share.ok_or("give a share above 0 and below 1, such as 0.2")
}

pub fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.0..1.0).contains(rate));
    rate.ok_or("give a share from 0 and below 1, such as 0.01 for 1%")
}

pub fn seconds(text: &str) -> Result<f64, &'static str> {
    let is_usable = |&s: &f64| Duration::try_from_secs_f64(s).is_ok_and(|limit| !limit.is_zero());
    let seconds = text.parse().ok().filter(is_usable);
    seconds.ok_or("give a number of seconds above 0")
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let text = text.to_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let megabytes = match (number.trim().parse::<f64>(), &text[number.len()..]) {
        (Ok(size), "" | "m" | "mb") if size > 0.0 => size,
        (Ok(size), "g" | "gb") if size > 0.0 => size * 1000.0,
        _ => return Err("give a size above 0, such as 500 (megabytes) or 2GB"),
    };
    Ok((megabytes * MEGABYTE as f64) as usize)
}

/// `words` are the arguments as they were given.
pub fn run(args: &Args, words: &[OsString]) -> Result<()> {
    learn_and_save(args, words).map_err(|error| match error.downcast() {
        Ok(NoSecondClass(message)) if args.from.is_some() => {
            anyhow!("{message}. To continue from a model, give its earlier traces too")
        }
        Ok(NoSecondClass(message)) if args.kind == Some(Kind::Rules) => {
            anyhow!("{message}. Rules need traces to accept: label those, or give no labels at all")
        }
        Ok(NoSecondClass(message)) => anyhow!(
            "{message}. If these traces are normal behaviour, --kind rules learns rules that they keep. For their probabilities, learn what is normal with: {}",
            suggestion::command_for_pdfa(words)
        ),
        Err(error) => error,
    })
}

fn learn_and_save(args: &Args, words: &[OsString]) -> Result<()> {
    let mut options = args.method.options()?;
    (options.holdout, options.false_alarms) = (args.holdout, args.false_alarms);
    options.folds = args.folds;
    options.from = args.from.as_deref().map(input::load_model).transpose()?;
    options.require = args.require.as_deref().map(input::load_model).transpose()?;
    options.no_require = args.no_require;
    if options.inherited().is_some() {
        tell(
            "note",
            "the earlier model's requirement still holds; --no-require drops it",
        );
    }
    options.learner().map_err(|error| failure::<Args>(&error))?;
    if cfg!(feature = "candle") && options.settings["backend"] == "candle" {
        restart_for_candle(words);
    }
    let earlier_kind = (options.from.as_ref()).map(|earlier| earlier.automaton.kind());
    let outputs = Outputs::reserve(args, args.kind.or(earlier_kind))?;

    // Both files are read first, so that a bad one is found before training.
    let mut reading = args.read.options(args.kind);
    if let Some(earlier) = &options.from {
        reading = earlier.read_options(reading);
        reading.kind = args.kind.or(earlier_kind);
    }
    let file = input::read_labelled(&args.traces, &reading)?;
    let format = input::describe_format(&file);
    options.schema = file.schema;
    reading.known_alphabet = Some(file.traces.alphabet().clone());
    reading.known_outputs = Some(file.traces.outputs().clone());
    reading.kind = Some(file.traces.kind());
    reading.remembered = Some(options.schema_to_keep());
    // One file is one class by name, so it must hold its own labels to be scored on.
    reading.label_by_file = false;
    let read_dev = |path| input::read_labelled(path, &reading).map(|file| file.traces);
    let dev = args.dev.as_deref().map(read_dev).transpose()?;
    let unmatched = (options.require.as_ref()).and_then(|own| own.on_unmatched_names(&file.traces));
    unmatched.inspect(|warning| tell("warning", format_args!("--require: {warning}")));
    let fit = args.learn(file.traces, &options)?;

    for warning in fit.report.warnings() {
        tell("warning", in_flags::<Args>(&warning));
    }
    crate::notes::on_rate(&fit.model).inspect(|note| tell("note", note));
    let saved = outputs.save(&fit)?;
    for (traces, source) in [(&dev, "--dev"), (&fit.holdout, "--holdout")] {
        if let Some(traces) = traces {
            input::warn_of_mismatch(&fit.model, traces, source);
        }
    }
    let uses_stdout = is_dash(&saved.model) || saved.suspects.iter().any(|(path, _)| is_dash(path));
    let printed = Printed::new(&fit, saved, format, dev.as_ref());
    let text = if args.json {
        serde_json::to_string_pretty(&printed)? + "\n"
    } else {
        printed.summary().to_string()
    };
    if uses_stdout {
        print_to_stderr(&text);
        return Ok(());
    }
    Ok(print(text)?)
}

impl Args {
    fn learn(&self, traces: Traces, options: &LearnOptions) -> Result<Fit> {
        let (has_beliefs, method) = (traces.has_beliefs(), options.method);
        if has_beliefs && traces.kind().needs_no_labels() {
            let note = "needs symbols, so beliefs are rounded to their likeliest ones";
            tell("note", format_args!("a {} {note}", traces.kind().title()));
        } else if has_beliefs && method.reads_beliefs {
            let note = "training uses the beliefs; to score the automaton they are rounded";
            tell("note", note);
        } else if has_beliefs {
            let note = "needs symbols, so beliefs are rounded to their likeliest ones";
            tell("note", format_args!("{} {note}", method.name));
        }
        if let Some(warning) = notes::on_anomalies_left_out(&traces) {
            tell("warning", in_flags::<Self>(&warning));
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = crate::command::caps::room_for_threads(self.threads.unwrap_or(cores))?;
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        let watcher = Watcher::start()?;
        let mut run = Run::new(self.seed)
            .with_observer(&watcher)
            .with_memory_limit(self.memory_limit);
        if let Some(seconds) = self.time_limit {
            run = run.with_time_limit(Duration::from_secs_f64(seconds));
        }
        let name = input::name(&self.traces);
        let fit = pool.install(|| crate::learn(traces, options, &run));
        fit.map_err(|error| match error {
            WorkflowError::Learn(LearnError::Interrupted(interruption)) => {
                let cause = in_flags::<Args>(&notes::cause(interruption));
                anyhow!("{cause}, before there was an automaton to save")
            }
            WorkflowError::Learn(
                LearnError::Contradiction { .. } | LearnError::OutputsDiffer { .. },
            ) => {
                let rounding = has_beliefs.then_some("after rounding beliefs, ");
                let rounding = rounding.unwrap_or_default();
                let advice = "without --trust-labels, the default method allows for wrong labels";
                anyhow!("{name}: {rounding}{error}; {advice}")
            }
            WorkflowError::Learn(LearnError::OneClass { .. } | LearnError::OneOutput { .. }) => {
                NoSecondClass(format!("{name}: {error}")).into()
            }
            WorkflowError::Misfit { .. } => {
                anyhow!("nothing was saved: {}", failure::<Self>(&error))
            }
            _ => failure::<Self>(&error),
        })
    }
}

/// Unless this variable is set, each candle matmul re-reads /proc/cpuinfo, and a process cannot
/// safely set its own. If the restart fails, the work is only slower.
fn restart_for_candle(words: &[OsString]) {
    #[cfg(unix)]
    if let (None, Ok(program)) = (
        std::env::var_os("RAYON_NUM_THREADS"),
        std::env::current_exe(),
    ) {
        let mut command = std::process::Command::new(program);
        command.args(words);
        command.env("RAYON_NUM_THREADS", "1");
        let _failure = std::os::unix::process::CommandExt::exec(&mut command);
    }
}
