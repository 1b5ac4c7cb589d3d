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
        let seen = input::name(training);
        ensure!(
            !traces.is_empty(),
            "every trace of {name} is also in {seen}"
        );
    }
    input::warn_of_mismatch(&model.dfa, &traces, &name);

    let figures = model.evaluate(&traces);
    if figures.balanced_accuracy < 0.25 {
        let question = "was the model learned with another --positive?";
        let note = format!("most answers are the opposite of the labels: {question}");
        tell("note", note);
    }
    if args.json {
        return print_json(&figures);
    }
    let (score, mut summary) = (figures.score, Summary::default());
    let kind = args.unseen_in.as_ref().map(|_| "distinct unseen trace");
    let scored = count(figures.traces, kind.unwrap_or("trace"));
    summary.add("scored", format!("{scored} ({format})"));
    summary.add("accuracy", percent(figures.accuracy));
    summary.add("balanced accuracy", percent(figures.balanced_accuracy));
    let (right, wrong) = (score.true_positives, score.false_negatives);
    summary.add("positive", format!("{right} accepted, {wrong} rejected"));
    let (right, wrong) = (score.true_negatives, score.false_positives);
    summary.add("negative", format!("{right} rejected, {wrong} accepted"));
    Ok(print(summary.to_string())?)
}
