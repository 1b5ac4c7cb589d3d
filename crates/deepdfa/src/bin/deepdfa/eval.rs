use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use deepdfa::{Dfa, Score, Traces, load_model};
use serde::Serialize;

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
    traces: PathBuf,
    /// Score only traces that this training file lacks, and each of them once
    #[arg(long, value_name = "TRACES")]
    unseen_in: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
}

/// A score with the figures that follow from it.
#[derive(Serialize)]
pub struct Figures {
    traces: usize,
    accuracy: f64,
    balanced_accuracy: f64,
    #[serde(flatten)]
    pub score: Score,
}

impl Figures {
    pub fn of(dfa: &Dfa, traces: &Traces) -> Self {
        let score = Score::of(dfa, traces);
        Self {
            traces: score.traces(),
            accuracy: score.accuracy(),
            balanced_accuracy: score.balanced_accuracy(),
            score,
        }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (accuracy, balanced) = (percent(self.accuracy), percent(self.balanced_accuracy));
        let (errors, traces) = (self.score.errors(), self.traces);
        write!(
            f,
            "{accuracy} accuracy, {balanced} balanced ({errors} of {traces} differ)"
        )
    }
}

pub fn run(args: &Args) -> Result<()> {
    let dfa = load_model(&args.model)?;
    let mut options = args.read.options(Some(&dfa));
    let file = input::read_labelled(&args.traces, &options)?;
    let (format, mut traces) = (input::describe_format(&file), file.traces);
    let name = input::name(&args.traces);
    if let Some(training) = &args.unseen_in {
        options.ignore_labels = true;
        traces = distinct_unseen(&traces, &input::read(training, &options)?.traces);
        ensure!(
            !traces.is_empty(),
            "every trace of {name} is also in {}",
            input::name(training)
        );
    }
    input::warn_of_mismatch(&dfa, &traces, &name);

    let figures = Figures::of(&dfa, &traces);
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

/// The labelled traces whose words `seen` lacks. A word with both labels is kept once with each.
fn distinct_unseen(traces: &Traces, seen: &Traces) -> Traces {
    let names = seen.alphabet().names().iter();
    let renamed: Vec<_> = names.map(|name| traces.alphabet().symbol(name)).collect();
    let rename = |index| -> Option<Vec<_>> {
        let word = seen.word(index).iter();
        word.map(|&symbol| renamed[usize::from(symbol)]).collect()
    };
    let seen: HashSet<_> = (0..seen.len()).filter_map(rename).collect();
    let mut kept = HashSet::new();
    let unseen = traces
        .labelled()
        .filter(|e| !seen.contains(e.word) && kept.insert((e.word, e.label)));
    traces.select(unseen.map(|example| example.index))
}
