mod account;
mod holdout;
mod method;
mod report;
mod suspects;
mod watcher;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use deepdfa::learner::{require_both_classes, require_consistent_labels};
use deepdfa::{LearnError, Run, Score, Traces};
use serde_json::json;

use crate::eval::Figures;
use crate::export::{Kind, dot_for_tools};
use crate::input::{self, ReadFlags};
use crate::inspect::Counts;
use crate::output::{Outputs, is_dash, print, print_to_stderr, tell};
use crate::wording::count;
use account::{Configured, Outcome};
use method::MethodFlags;
use report::{Report, Scores};
use watcher::Watcher;

const MEGABYTE: usize = 1_000_000;
const MAX_THREADS: u64 = 1024;
/// candle's backward pass recurses once for each event of a trace.
const STACK_BYTES: usize = 256 * MEGABYTE;
/// A random stream of the seed that no learner reaches.
const HOLDOUT_STREAM: u64 = u64::MAX;

/// Learn an automaton from labelled traces
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  deepdfa learn log.csv -o model.json --suspects suspects.csv
  deepdfa learn log.xes -o model.json --holdout 0.2 --time-limit 60
  deepdfa learn train.abd -o model.json --method deepdfa --states 100 --dev dev.abd

Ctrl-C saves the best automaton so far. A second Ctrl-C exits at once."
)]
pub struct Args {
    /// Labelled traces, or - for standard input
    traces: PathBuf,
    /// The model file; .dot writes DOT [default: model.json, or model-2.json and so on if it exists]
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Also score on this file, which the learner does not see
    #[arg(long, value_name = "TRACES")]
    dev: Option<PathBuf>,
    /// Keep this share of the distinct traces, such as 0.2, from the learner, and score on them
    #[arg(long, value_name = "SHARE", value_parser = share)]
    holdout: Option<f64>,
    /// List the training traces whose labels the model disputes, as CSV
    #[arg(long, value_name = "FILE")]
    suspects: Option<PathBuf>,
    /// The same seed gives the same model at any thread count, unless the run is cut short
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::from(1..=MAX_THREADS))]
    threads: Option<usize>,
    /// Stop learning after this long, and save the best automaton so far
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The memory that the learner may plan to use, in megabytes, or with MB or GB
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
    let share = text
        .parse()
        .ok()
        .filter(|&share| share > 0.0 && share < 1.0);
    share.ok_or("give a share above 0 and below 1, such as 0.2")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text
        .parse()
        .ok()
        .and_then(|s| Duration::try_from_secs_f64(s).ok());
    limit
        .filter(|limit| !limit.is_zero())
        .ok_or("give a number of seconds above 0")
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

pub fn run(args: &Args) -> Result<()> {
    let learner = args.method.learner()?;
    if args.method.uses_candle() {
        restart_for_candle();
    }
    let model_path = args.output.clone().unwrap_or_else(unused_model_path);
    let writes_dot = is_dot(&model_path)?;
    let mut outputs = Outputs::apart_from(args.dev.iter().chain([&args.traces]));
    let model_output = outputs.reserve(&model_path)?;
    let suspects_output = args
        .suspects
        .as_ref()
        .map(|path| outputs.reserve(path))
        .transpose()?;

    let data = Data::read(args)?;
    let (outcome, seconds) = args.learn(&*learner, &data.training)?;
    let (dfa, method) = (&outcome.dfa, args.method.method.to_string());
    if args.method.trust_labels {
        check_fit(&outcome, &data.training)?;
    }

    let origin = json!({
        "release": env!("CARGO_PKG_VERSION"),
        "method": method,
        "settings": outcome.settings,
        "seed": args.seed,
        "positive": args.read.positive,
        "traces": data.training.labelled().count(),
        "interruption": outcome.interruption,
    });
    model_output.write(if writes_dot {
        dot_for_tools(dfa)
    } else {
        dfa.to_json_with_origin(&origin)
    })?;
    let mut suspect_count = None;
    if let Some(output) = &suspects_output {
        let suspects = suspects::find(dfa, &data.training);
        output.write(suspects::to_csv(&suspects, &data.training)?)?;
        suspect_count = Some(suspects.len());
    }
    if let Some(interruption) = outcome.interruption {
        tell("warning", report::cut_short(interruption));
    }

    let held_out = |traces: &Option<Traces>, source| {
        let traces = traces.as_ref()?;
        input::warn_of_mismatch(dfa, traces, source);
        Some(scores(&outcome, traces))
    };
    let report = Report {
        method,
        model: model_path.display().to_string(),
        format: data.format,
        states: dfa.state_count(),
        symbols: dfa.alphabet().len(),
        conflicts: Counts::of(&data.training).conflicts,
        rounded_beliefs: data.training.has_beliefs() && args.method.rounds_beliefs(),
        training: scores(&outcome, &data.training),
        dev: held_out(&data.dev, "--dev"),
        holdout: held_out(&data.holdout, "--holdout"),
        suspects: args
            .suspects
            .as_ref()
            .map(|path| path.display().to_string()),
        suspect_count,
        seed: args.seed,
        seconds,
        interruption: outcome.interruption,
        settings: outcome.settings,
        report: outcome.report,
    };
    let text = if args.json {
        serde_json::to_string_pretty(&report)? + "\n"
    } else {
        report.summary(&*outcome.account).to_string()
    };
    if args
        .suspects
        .iter()
        .chain([&model_path])
        .any(|path| is_dash(path))
    {
        print_to_stderr(&text);
        return Ok(());
    }
    Ok(print(text)?)
}

/// Everything that is read, so that a bad file is found before training.
struct Data {
    format: String,
    training: Traces,
    dev: Option<Traces>,
    holdout: Option<Traces>,
}

impl Data {
    fn read(args: &Args) -> Result<Self> {
        let mut options = args.read.options(None);
        let file = input::read_labelled(&args.traces, &options)?;
        let (format, name) = (input::describe_format(&file), input::name(&args.traces));
        require_both_classes(&file.traces).map_err(|error| anyhow!("{name}: {error}"))?;
        let (training, holdout) = match args.holdout {
            Some(share) => {
                let rng = &mut Run::new(args.seed).rng(HOLDOUT_STREAM);
                let (training, held) = holdout::split(&file.traces, share, rng)?;
                (training, Some(held))
            }
            None => (file.traces, None),
        };
        let training = holdout::without_unused_symbols(training)?;
        if args.method.trust_labels {
            let rounding = if training.has_beliefs() {
                "after rounding beliefs, "
            } else {
                ""
            };
            require_consistent_labels(&training)
                .map_err(|error| anyhow!("{name}: {rounding}{error}"))?;
        }
        if training.has_beliefs() && args.method.rounds_beliefs() {
            let method = args.method.method;
            tell(
                "note",
                format_args!(
                    "{method} needs symbols, so beliefs are rounded to their likeliest ones"
                ),
            );
        } else if training.has_beliefs() {
            tell(
                "note",
                "training uses the beliefs; to score the automaton they are rounded",
            );
        }
        options.known_alphabet = Some(training.alphabet().clone());
        let dev = args
            .dev
            .as_ref()
            .map(|path| input::read_labelled(path, &options));
        let dev = dev.transpose()?.map(|file| file.traces);
        Ok(Self {
            format,
            training,
            dev,
            holdout,
        })
    }
}

impl Args {
    /// The outcome, and the seconds that it took.
    fn learn(&self, learner: &dyn Configured, traces: &Traces) -> Result<(Outcome, f64)> {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(cores))
            .stack_size(STACK_BYTES)
            .build()?;
        let watcher = Watcher::start()?;
        let run = Run::new(self.seed)
            .with_observer(&watcher)
            .with_memory_limit(self.memory_limit);
        let run = self
            .time_limit
            .map_or(run, |limit| run.with_time_limit(limit));
        let mut outcome =
            pool.install(|| learner.run(traces, &run))
                .map_err(|error| match error.downcast_ref() {
                    Some(&LearnError::Interrupted(interruption)) => {
                        anyhow!(
                            "{}, before there was an automaton to save",
                            report::cause(interruption)
                        )
                    }
                    Some(LearnError::Contradiction { .. }) => {
                        anyhow!(
                            "{}: {error}; the default method allows for wrong labels",
                            input::name(&self.traces)
                        )
                    }
                    _ => error,
                })?;
        if run.check().is_err() {
            // Scoring it would keep the user waiting.
            outcome.network = None;
        }
        Ok((outcome, run.elapsed().as_secs_f64()))
    }
}

/// Unless this variable is set, each candle matmul re-reads /proc/cpuinfo, and a process cannot
/// safely set its own. If the restart fails, the work is only slower.
fn restart_for_candle() {
    #[cfg(unix)]
    if let (None, Ok(program)) = (
        std::env::var_os("RAYON_NUM_THREADS"),
        std::env::current_exe(),
    ) {
        let mut command = std::process::Command::new(program);
        command
            .args(std::env::args_os().skip(1))
            .env("RAYON_NUM_THREADS", "1");
        let _failure = std::os::unix::process::CommandExt::exec(&mut command);
    }
}

fn unused_model_path() -> PathBuf {
    let (mut path, mut number) = (PathBuf::from("model.json"), 1);
    while path.exists() {
        number += 1;
        path = format!("model-{number}.json").into();
    }
    path
}

fn is_dot(path: &Path) -> Result<bool> {
    match Kind::of_path(path) {
        None | Some(Kind::Json) => Ok(false),
        Some(Kind::Dot) => Ok(true),
        Some(_) => bail!(
            "a model is saved as .json or .dot; `deepdfa export` makes {} from it",
            path.display()
        ),
    }
}

fn check_fit(outcome: &Outcome, traces: &Traces) -> Result<()> {
    let errors = Score::of(&outcome.dfa, traces).errors();
    let why = outcome
        .interruption
        .map_or_else(|| outcome.account.ending(), report::cause);
    ensure!(
        errors == 0,
        "--trust-labels: nothing was saved, since the best automaton gets {} wrong ({why})",
        count(errors, "trace")
    );
    Ok(())
}

fn scores(outcome: &Outcome, traces: &Traces) -> Scores {
    // A network cannot score traces over another alphabet.
    let network = outcome.network.as_ref();
    let answers = network.and_then(|network| network.classify(traces).ok());
    Scores {
        automaton: Figures::of(&outcome.dfa, traces),
        network_accuracy: answers.map(|answers| Score::of_answers(&answers, traces).accuracy()),
    }
}
