use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::input::{self, ReadFlags};
use crate::output::{print, print_json, tell};
use crate::wording::{Summary, count, percent};

/// Score a model on labelled traces
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa eval model.json test.csv
  deepdfa eval model.json test.csv --unseen-in train.csv --json")]
pub struct Args {
    /// A model, as JSON or DOT
    model: PathBuf,
    /// Labelled traces, or - for standard input
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// Score only traces that this training file lacks, and each of them once
    #[arg(long, value_name = "TRACES")]
    unseen_in: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let model = input::load_model(&args.model)?;
    let mut options = args.read.options(Some(&model.dfa));
    options.remembered = model.reading();
    let file = input::read_labelled(&args.traces, &options)?;
    let (format, mut traces) = (input::describe_format(&file), file.traces);
    let name = input::name(&args.traces);
    if let Some(training) = &args.unseen_in {
        options.ignore_labels = true;
        let seen = input::read(training, &options)?.traces;
        traces = traces.select(traces.distinct_unseen(&seen));
        ensure!(
            !traces.is_empty(),
            "every trace of {name} is also in {}",
            input::name(training)
        );
    }
    input::warn_of_mismatch(&model.dfa, &traces, &name);

    let figures = model.evaluate(&traces);
    if figures.balanced_accuracy < 0.25 {
        tell(
            "note",
            "most answers are the opposite of the labels: was the model learned with another --positive?",
        );
    }
    if args.json {
        return print_json(&figures);
    }
    let (score, mut summary) = (figures.score, Summary::default());
    let kind = if args.unseen_in.is_some() {
        "distinct unseen trace"
    } else {
        "trace"
    };
    summary.add(
        "scored",
        format_args!("{} ({format})", count(figures.traces, kind)),
    );
    summary.add("accuracy", percent(figures.accuracy));
    summary.add("balanced accuracy", percent(figures.balanced_accuracy));
    summary.add(
        "positive",
        format_args!(
            "{} accepted, {} rejected",
            score.true_positives, score.false_negatives
        ),
    );
    summary.add(
        "negative",
        format_args!(
            "{} rejected, {} accepted",
            score.true_negatives, score.false_positives
        ),
    );
    Ok(print(summary.to_string())?)
}
