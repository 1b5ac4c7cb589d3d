use std::cmp::Reverse;
use std::fmt::Write;
use std::path::PathBuf;

use crate::{ConfusionCell, Detection, Evaluation, Model, RuleSummary, Traces};
use anyhow::{Result, ensure};
use clap::ArgMatches;

use crate::command::input::{self, ReadFlags};
use crate::command::output::{print, print_json, tell};
use crate::command::rate::RateFlag;
use deepdfa_datasets::wording::{Summary, count, outputs, percent};

/// Past this many outputs a table is too wide, and only the commonest errors are listed.
const TABLE_OUTPUTS: usize = 12;
const LISTED_ERRORS: usize = 20;
const NAME_CHARS: usize = 40;

/// Score a model on traces with labels or outputs; a model that was learned without them takes unlabelled ones for normal
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa eval model.json test.csv
  deepdfa eval model.json test.csv --unseen-in train.csv --json")]
pub struct Args {
    /// A model, as JSON or DOT, or a formula
    model: PathBuf,
    /// Traces, or - for standard input
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// Score only traces that this training file lacks, and each of them once; repeat it for several
    #[arg(long, value_name = "TRACES")]
    unseen_in: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rate: RateFlag,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(serde::Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    figures: &'a Evaluation,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<RuleSummary>,
}

pub fn run(args: &Args, matches: &ArgMatches) -> Result<()> {
    let model = args.rate.load(&args.model)?;
    let mut options = model.read_options(args.read.options(None));
    let file = input::read_labelled(&args.traces, &options)?;
    let (format, mut traces) = (input::describe_format(&file), file.traces);
    let name = input::name(&args.traces);
    let training = &args.unseen_in;
    if !training.is_empty() {
        options.ignore_labels = true;
        let seen = input::read(training, &options)?.traces;
        check_training_files(&model, &seen, matches)?;
        traces = traces.once_each(traces.unseen(&seen));
        let seen = input::name(training);
        ensure!(
            !traces.is_empty(),
            "every trace of {name} is also in {seen}"
        );
    }
    input::warn_of_mismatch(&model, &traces, &name);

    let figures = model.evaluate(&traces);
    if figures.score.is_some() && figures.balanced_accuracy < 0.25 {
        let question = "was the model learned with another --positive?";
        let note = format!("most answers are the opposite of the labels: {question}");
        tell("note", note);
    }
    if figures
        .detection
        .as_ref()
        .is_some_and(|found| found.auc.is_some_and(|auc| auc < 0.25))
    {
        tell(
            "note",
            "the normal traces surprise the model more than the anomalous: --positive names the label of the normal ones",
        );
    }
    let rules = model.rules_on(&traces);
    if args.json {
        return print_json(&Printed {
            figures: &figures,
            rules,
        });
    }
    let mut summary = Summary::default();
    let kind = training.first().map(|_| "distinct unseen trace");
    let scored = count(figures.traces, kind.unwrap_or("trace"));
    summary.add("scored", format!("{scored} ({format})"));
    if let Some(found) = &figures.detection {
        return Ok(print(
            with_detection(summary, found).to_string() + &rates(found)?,
        )?);
    }
    if let (Some(steps), Some(share)) = (figures.steps, figures.step_accuracy) {
        summary.add("step accuracy", format!("{} of {steps}", percent(share)));
        summary.add("whole-trace accuracy", percent(figures.accuracy));
    } else {
        summary.add("accuracy", percent(figures.accuracy));
        summary.add("balanced accuracy", percent(figures.balanced_accuracy));
    }
    let Some(score) = figures.score else {
        return Ok(print(format!(
            "{summary}{}",
            confusion(&figures.confusion)?
        ))?);
    };
    let (right, wrong) = (score.true_positives, score.false_negatives);
    summary.add("positive", format!("{right} accepted, {wrong} rejected"));
    let (right, wrong) = (score.true_negatives, score.false_positives);
    summary.add("negative", format!("{right} rejected, {wrong} accepted"));
    for rule in rules {
        summary.add(if rule.number == 1 { "rules" } else { "" }, rule);
    }
    Ok(print(summary.to_string())?)
}

/// A training file that is not named would be scored as unseen, as with `--unseen-in train-*.csv`.
fn check_training_files(model: &Model, seen: &Traces, matches: &ArgMatches) -> Result<()> {
    let places = |name| {
        let places = matches
            .subcommand()
            .and_then(|(_, own)| own.indices_of(name));
        Vec::from_iter(places.into_iter().flatten())
    };
    let (files, flags) = (places("traces"), places("unseen_in"));
    let learned_from = model.learned["traces"].as_u64().unwrap_or(0);
    let is_short = (seen.len() as u64) < learned_from;
    ensure!(
        files.last() < flags.first() || files.len() == 1 && !is_short,
        "--unseen-in takes one file, and those after it would be scored: repeat it for each training file, and put the files to score first"
    );
    if is_short {
        let seen = count(seen.len(), "trace");
        tell(
            "warning",
            format_args!(
                "--unseen-in has {seen}, and the model was learned from {learned_from}: the others count as unseen"
            ),
        );
    }
    Ok(())
}

fn with_detection(mut summary: Summary, found: &Detection) -> Summary {
    if let Some((perplexity, rate)) = found.perplexity.zip(found.false_alarm_rate()) {
        summary.add(
            "perplexity",
            format_args!("{perplexity:.4} for a step of a normal trace"),
        );
        summary.add(
            "false alarms",
            format_args!(
                "{} of {} ({})",
                found.false_alarms,
                count(found.normal, "normal trace"),
                percent(rate)
            ),
        );
    }
    if found.anomalous > 0 {
        summary.add(
            "caught",
            format_args!(
                "{} of {}",
                found.caught,
                count(found.anomalous, "anomalous trace")
            ),
        );
    }
    for (name, share) in [
        ("precision", found.precision),
        ("recall", found.recall),
        ("F1", found.f1),
        ("AUC", found.auc),
    ] {
        share.inspect(|share| summary.add(name, format_args!("{share:.4}")));
    }
    summary
}

fn rates(found: &Detection) -> Result<String> {
    let (mut text, has_anomalies) = (String::new(), found.anomalous > 0);
    if !found.rates.is_empty() {
        let more = if has_anomalies {
            "    caught      F1"
        } else {
            ""
        };
        writeln!(text, "\n--false-alarms  false alarms{more}")?;
    }
    let share = |part: usize, whole: usize| percent(part as f64 / whole.max(1) as f64);
    for row in &found.rates {
        write!(
            text,
            "{:>14.4}  {:>12}",
            row.rate,
            share(row.false_alarms, found.normal)
        )?;
        if let Some(f1) = row.f1 {
            write!(text, "  {:>8}  {f1:.4}", share(row.caught, found.anomalous))?;
        }
        text.push('\n');
    }
    Ok(text)
}

fn confusion(cells: &[ConfusionCell]) -> Result<String> {
    let mut names = Vec::new();
    let observed = cells.iter().map(|cell| Some(&*cell.observed));
    for name in observed.chain(cells.iter().map(|cell| cell.predicted.as_deref())) {
        if names.len() <= TABLE_OUTPUTS && !names.contains(&name) {
            names.push(name);
        }
    }
    if names.len() > TABLE_OUTPUTS {
        return commonest_errors(cells);
    }
    // Names may be long, so a column goes by the letter of its output's row.
    let shown = |name| match outputs([name]) {
        text if text.chars().count() > NAME_CHARS => {
            text.chars().take(NAME_CHARS - 1).chain(['…']).collect()
        }
        _ if name.is_none() => "(not known)".to_owned(),
        text => text,
    };
    let title = "observed \\ predicted";
    let name_width = names
        .iter()
        .map(|&name| shown(name).chars().count())
        .fold(title.len(), usize::max);
    let width = 2 + cells
        .iter()
        .map(|cell| cell.count.to_string().len())
        .max()
        .unwrap_or(0);
    let mut text = format!("\n   {title:name_width$}");
    for (letter, _) in ('A'..).zip(&names) {
        write!(text, "{letter:>width$}")?;
    }
    for (letter, &row) in ('A'..).zip(&names) {
        write!(text, "\n{letter}  {:name_width$}", shown(row))?;
        for &column in &names {
            let is_here = |cell: &&ConfusionCell| {
                (Some(&*cell.observed), cell.predicted.as_deref()) == (row, column)
            };
            let count = cells.iter().find(is_here).map_or(0, |cell| cell.count);
            write!(text, "{count:>width$}")?;
        }
    }
    Ok(text + "\n")
}

fn commonest_errors(cells: &[ConfusionCell]) -> Result<String> {
    let mut wrong: Vec<_> = cells.iter().filter(|cell| !cell.is_right()).collect();
    wrong.sort_by_key(|cell| Reverse(cell.count));
    let mut text = String::new();
    if !wrong.is_empty() {
        text += "\n  count  observed -> predicted (--json has the whole table)\n";
    }
    for cell in wrong.iter().take(LISTED_ERRORS) {
        let [observed, predicted] =
            [Some(&*cell.observed), cell.predicted.as_deref()].map(|name| outputs([name]));
        writeln!(text, "{:>7}  {observed} -> {predicted}", cell.count)?;
    }
    Ok(text)
}
