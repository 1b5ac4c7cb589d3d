use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::{Explanation, Kind, Origin, Predictions, Surprise, Traces};
use anyhow::{Result, ensure};
use serde::Serialize;

use crate::command::input::{self, ReadFlags};
use crate::command::rate::RateFlag;
use crate::sheet::Sheet;
use deepdfa_datasets::wording::{answer, outputs, symbol};

/// Run a model on traces: CSV on standard output, a row a trace, under its id or else its line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa predict model.json new.csv > answers.csv
  echo '? open read close' | deepdfa predict model.json - --path")]
pub struct Args {
    /// A model, as JSON or DOT, or a formula
    model: PathBuf,
    /// Traces, or - for standard input; any labels or outputs are ignored
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// Add the path of states, and the reason for each rejection, alarm or unknown output
    #[arg(long)]
    path: bool,
    /// pdfa: print only this many traces, the oddest first, each with what is oddest about it
    #[arg(long, value_name = "N")]
    oddest: Option<NonZeroUsize>,
    /// Print JSON Lines in place of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rate: RateFlag,
    #[command(flatten)]
    read: ReadFlags,
}

/// A kind has only its own keys.
#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip)]
    index: usize,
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
        #[serde(skip_serializing_if = "Option::is_none")]
        rule: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        step: Option<usize>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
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
        #[serde(skip_serializing_if = "Option::is_none")]
        p_value: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
}

impl<'a> Answer<'a> {
    /// With `has_explanation`, that gives the reason.
    fn of(
        kind: Kind,
        predictions: &Predictions<'a, 'a>,
        index: usize,
        has_explanation: bool,
    ) -> Self {
        let mut outputs = predictions.outputs(index);
        if let Some((log_probability, least_likely)) = predictions.surprise(index) {
            let (prediction, p_value) = (outputs.next().flatten(), predictions.p_value(index));
            let has_reason =
                prediction == Some("anomalous") && p_value.is_some() && !has_explanation;
            return Self::Likelihood {
                prediction,
                log_probability,
                least_likely,
                p_value,
                reason: has_reason.then(|| predictions.explanation(index).reason),
            };
        }
        match kind {
            Kind::Dfa | Kind::Rules => {
                let accepted = outputs.eq([Some("accept")]);
                let breach = (!accepted).then(|| predictions.breach(index)).flatten();
                Self::Dfa {
                    accepted,
                    rule: breach.as_ref().and_then(|breach| breach.rule),
                    step: breach.as_ref().map(|breach| breach.step),
                    reason: breach
                        .filter(|_| !has_explanation)
                        .map(|breach| breach.reason),
                }
            }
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
    let model = args.rate.load(&args.model)?;
    let kind = model.automaton.kind();
    ensure!(
        args.oddest.is_none() || kind == Kind::Pdfa,
        "--oddest ranks traces by a model from `learn --kind pdfa`, and this is a {}",
        kind.title()
    );
    let mut options = model.read_options(args.read.options(None));
    options.ignore_labels = true;
    let traces = input::read(&args.traces, &options)?.traces;
    input::warn_of_mismatch(&model, &traces, &input::name(&args.traces));

    let predictions = model.predict(&traces);
    // A DFA's CSV keeps the columns that scripts know, and a guess shows in a probability.
    let tells_guesses = args.json || !kind.is_binary();
    let chosen: Box<dyn Iterator<Item = _>> = match args.oddest {
        Some(count) => Box::new(
            predictions
                .oddest(count.get())
                .into_iter()
                .map(|own| (own.0, Some(own.1))),
        ),
        None => Box::new((0..traces.len()).map(|index| (index, None))),
    };
    let rows = chosen.map(|(index, oddest)| {
        let (id, line) = match traces.origin(index) {
            Origin::Id(id) => (Some(&**id), None),
            Origin::Line(line) => (None, Some(*line)),
            _ => (None, None),
        };
        let mut row = Row {
            index,
            id,
            line,
            answer: Answer::of(kind, &predictions, index, args.path),
            guessed_from: tells_guesses
                .then(|| predictions.guessed_from(index))
                .flatten(),
            explanation: args.path.then(|| predictions.explanation(index)),
        };
        match (oddest, &mut row.explanation, &mut row.answer) {
            (Some(oddest), Some(explanation), _) => explanation.reason = oddest,
            (oddest @ Some(_), _, Answer::Likelihood { reason, .. }) => *reason = oddest,
            _ => {}
        }
        row
    });
    let mut stdout = BufWriter::new(io::stdout().lock());
    if args.json {
        for row in rows {
            writeln!(stdout, "{}", serde_json::to_string(&row)?)?;
        }
        return Ok(stdout.flush()?);
    }

    let mut table = Sheet::new(&mut stdout);
    let (is_likelihood, is_rules) = (
        kind == Kind::Pdfa,
        kind == Kind::Rules || model.automaton.is_plainer_as_rules() && !args.path,
    );
    let has_p_values = model.automaton.alarms().is_some();
    let columns = [
        ("id", true),
        ("prediction", true),
        ("probability", kind == Kind::Classifier),
        ("log_probability", is_likelihood),
        ("rule", is_rules),
        ("step", is_likelihood || is_rules),
        ("symbol", is_likelihood),
        ("surprise", is_likelihood),
        ("expected", is_likelihood),
        ("guessed_from", tells_guesses),
        ("reason", args.path || is_rules || has_p_values),
        ("path", args.path && !is_rules),
        ("p_value", has_p_values),
    ];
    table.finish_row(
        columns
            .iter()
            .filter(|column| column.1)
            .map(|column| column.0),
    )?;
    for row in rows {
        write_row(&mut table, row, &traces, &predictions, is_rules)?;
    }
    Ok(stdout.flush()?)
}

fn write_row(
    table: &mut Sheet<impl Write>,
    row: Row<'_>,
    traces: &Traces,
    predictions: &Predictions<'_, '_>,
    is_rules: bool,
) -> Result<()> {
    let index = row.index;
    table.origin(traces.origin(index))?;
    match &row.answer {
        Answer::Dfa {
            accepted,
            rule,
            step,
            reason,
        } if is_rules => {
            table.text(answer(*accepted))?;
            for number in [rule, step] {
                table.number(number.map(|own| own.to_string()).unwrap_or_default())?;
            }
            let reason = reason
                .as_ref()
                .or(row.explanation.as_ref().map(|own| &own.reason));
            return Ok(table.finish_row([reason.map_or("", String::as_str)])?);
        }
        Answer::Dfa { accepted, .. } => table.text(answer(*accepted))?,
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
            p_value,
            reason,
        } => {
            table.text(prediction.unwrap_or_default())?;
            table.number(format!("{log_probability:.4}"))?;
            table.number(least_likely.step)?;
            table.text(least_likely.symbol.unwrap_or_default())?;
            table.number(format!("{:.2}", least_likely.surprise))?;
            table.text(&least_likely.expected_in_words())?;
            if p_value.is_some() && row.explanation.is_none() {
                table.text(reason.as_deref().unwrap_or_default())?;
            }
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
        let mut steps = predictions.state_name(path[0]);
        for (name, state) in traces.names(index).zip(&path[1..]) {
            write!(
                steps,
                " -{}-> {}",
                symbol(name),
                predictions.state_name(*state)
            )?;
        }
        table.text(&reason)?;
        table.text(&steps)?;
    }
    if let Some(p_value) = predictions.p_value(index) {
        table.number(p_value as f32)?;
    }
    Ok(table.finish_row([""; 0])?)
}
