use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use crate::{Explanation, Kind, Origin, Predictions, Surprise, Traces};
use anyhow::Result;
use serde::Serialize;

use crate::command::input::{self, ReadFlags};
use crate::sheet::Sheet;
use deepdfa_datasets::wording::{answer, outputs, symbol};

/// Run a model on traces: CSV on standard output, a row a trace, under its id or else its line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa predict model.json new.csv > answers.csv
  echo '? open read close' | deepdfa predict model.json - --path")]
pub struct Args {
    /// A model, as JSON or DOT
    model: PathBuf,
    /// Traces, or - for standard input; any labels or outputs are ignored
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// Add the path of states, and the reason for each rejection, alarm or unknown output
    #[arg(long, alias = "explain")]
    path: bool,
    /// Print JSON Lines in place of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
}

/// A kind has only its own keys.
#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(flatten)]
    answer: Answer<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guessed_from: Option<usize>,
    #[serde(flatten)]
    explanation: Option<Explanation>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Answer<'a> {
    Dfa {
        accepted: bool,
    },
    Class {
        prediction: Option<&'a str>,
        probability: Option<f64>,
        probabilities: Option<BTreeMap<&'a str, f64>>,
    },
    Steps {
        outputs: Vec<Option<&'a str>>,
    },
    Likelihood {
        prediction: Option<&'a str>,
        log_probability: f64,
        #[serde(flatten)]
        least_likely: Surprise<'a>,
    },
}

impl<'a> Answer<'a> {
    fn of(kind: Kind, predictions: &Predictions<'a, 'a>, index: usize) -> Self {
        let mut outputs = predictions.outputs(index);
        if let Some((log_probability, least_likely)) = predictions.surprise(index) {
            return Self::Likelihood {
                prediction: outputs.next().flatten(),
                log_probability,
                least_likely,
            };
        }
        match kind {
            Kind::Dfa => Self::Dfa {
                accepted: outputs.eq([Some("accept")]),
            },
            Kind::Classifier => {
                let prediction = outputs.next().flatten();
                let probabilities = predictions.probabilities(index).map(BTreeMap::from_iter);
                let probability =
                    prediction.and_then(|class| probabilities.as_ref()?.get(class).copied());
                Self::Class {
                    prediction,
                    probability,
                    probabilities,
                }
            }
            _ => Self::Steps {
                outputs: outputs.collect(),
            },
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let model = input::load_model(&args.model)?;
    let mut options = model.read_options(args.read.options(None));
    options.ignore_labels = true;
    let traces = input::read(&args.traces, &options)?.traces;
    input::warn_of_mismatch(&model, &traces, &input::name(&args.traces));

    let (predictions, kind) = (model.predict(&traces), model.automaton.kind());
    // A DFA's CSV keeps the columns that scripts know, and a guess shows in a probability.
    let tells_guesses = args.json || !kind.is_binary();
    let rows = (0..traces.len()).map(|index| {
        let (id, line) = match traces.origin(index) {
            Origin::Id(id) => (Some(&**id), None),
            Origin::Line(line) => (None, Some(*line)),
            _ => (None, None),
        };
        Row {
            id,
            line,
            answer: Answer::of(kind, &predictions, index),
            guessed_from: tells_guesses
                .then(|| predictions.guessed_from(index))
                .flatten(),
            explanation: args.path.then(|| predictions.explanation(index)),
        }
    });
    let mut stdout = BufWriter::new(io::stdout().lock());
    if args.json {
        for row in rows {
            writeln!(stdout, "{}", serde_json::to_string(&row)?)?;
        }
        return Ok(stdout.flush()?);
    }

    let mut table = Sheet::new(&mut stdout);
    let is_likelihood = kind == Kind::Pdfa;
    let columns = [
        ("id", true),
        ("prediction", true),
        ("probability", kind == Kind::Classifier),
        ("log_probability", is_likelihood),
        ("step", is_likelihood),
        ("symbol", is_likelihood),
        ("surprise", is_likelihood),
        ("expected", is_likelihood),
        ("guessed_from", tells_guesses),
        ("reason", args.path),
        ("path", args.path),
    ];
    table.finish_row(
        columns
            .iter()
            .filter(|column| column.1)
            .map(|column| column.0),
    )?;
    for (index, row) in rows.enumerate() {
        write_row(&mut table, row, &traces, index)?;
    }
    Ok(stdout.flush()?)
}

fn write_row(
    table: &mut Sheet<impl Write>,
    row: Row<'_>,
    traces: &Traces,
    index: usize,
) -> Result<()> {
    table.origin(traces.origin(index))?;
    match &row.answer {
        Answer::Dfa { accepted } => table.text(answer(*accepted))?,
        Answer::Class {
            prediction,
            probability,
            ..
        } => {
            table.text(prediction.unwrap_or_default())?;
            // Rounded down, so that it never reads as certain.
            let shown = probability.map(|p| format!("{:.3}", (p * 1000.0).floor() / 1000.0));
            table.number(shown.unwrap_or_default())?;
        }
        Answer::Likelihood {
            prediction,
            log_probability,
            least_likely,
        } => {
            table.text(prediction.unwrap_or_default())?;
            table.number(format!("{log_probability:.4}"))?;
            table.number(least_likely.step)?;
            table.text(least_likely.symbol.unwrap_or_default())?;
            table.number(format!("{:.2}", least_likely.surprise))?;
            table.text(&least_likely.expected_in_words())?;
        }
        Answer::Steps { outputs: names } => table.text(&outputs(names.iter().copied()))?,
    }
    if !matches!(row.answer, Answer::Dfa { .. } | Answer::Likelihood { .. }) {
        table.number(
            row.guessed_from
                .map(|step| step.to_string())
                .unwrap_or_default(),
        )?;
    }
    if let Some(Explanation { path, reason, .. }) = row.explanation {
        let mut steps = format!("s{}", path[0]);
        for (name, state) in traces.names(index).zip(&path[1..]) {
            write!(steps, " -{}-> s{state}", symbol(name))?;
        }
        table.text(&reason)?;
        table.text(&steps)?;
    }
    Ok(table.finish_row([""; 0])?)
}
