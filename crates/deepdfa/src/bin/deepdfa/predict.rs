use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use deepdfa::{Explanation, Origin};
use serde::Serialize;

use crate::input::{self, ReadFlags};
use crate::wording::{answer, cell, id_cell, symbol};

/// Classify traces: CSV on standard output, a row a trace, under its id or else its line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa predict model.json new.csv > answers.csv
  echo '? open read close' | deepdfa predict model.json - --path")]
pub struct Args {
    /// A model, as JSON or DOT
    model: PathBuf,
    /// Traces, or - for standard input; any labels are ignored
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// Add the path of states, and the reason for each rejection
    #[arg(long, alias = "explain")]
    path: bool,
    /// Print JSON Lines in place of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Serialize)]
struct Prediction<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    accepted: bool,
    #[serde(flatten)]
    explanation: Option<Explanation>,
}

pub fn run(args: &Args) -> Result<()> {
    let model = input::load_model(&args.model)?;
    let mut options = args.read.options(Some(&model.dfa));
    options.remembered = model.reading();
    options.ignore_labels = true;
    let traces = input::read(&args.traces, &options)?.traces;
    input::warn_of_mismatch(&model.dfa, &traces, &input::name(&args.traces));

    let mut explanations = args.path.then(|| model.explain(&traces));
    let answers = model.predict(&traces).into_iter();
    let predictions = answers.enumerate().map(|(index, accepted)| {
        let (id, line) = match traces.origin(index) {
            Origin::Id(id) => (Some(&**id), None),
            Origin::Line(line) => (None, Some(*line)),
            _ => (None, None),
        };
        let explanation = explanations.as_mut().and_then(Iterator::next);
        Prediction {
            id,
            line,
            accepted,
            explanation,
        }
    });
    let mut stdout = BufWriter::new(io::stdout().lock());
    if args.json {
        for prediction in predictions {
            writeln!(stdout, "{}", serde_json::to_string(&prediction)?)?;
        }
        return Ok(stdout.flush()?);
    }

    let mut table = csv::Writer::from_writer(stdout);
    table.write_record(&["id", "prediction", "reason", "path"][..if args.path { 4 } else { 2 }])?;
    for (index, prediction) in predictions.enumerate() {
        table.write_field(&*id_cell(traces.origin(index)))?;
        table.write_field(answer(prediction.accepted))?;
        if let Some(Explanation { path, reason, .. }) = prediction.explanation {
            let mut steps = format!("s{}", path[0]);
            for (name, state) in traces.names(index).zip(&path[1..]) {
                write!(steps, " -{}-> s{state}", symbol(name))?;
            }
            table.write_field(&*cell(&reason))?;
            table.write_field(&*cell(&steps))?;
        }
        table.write_record([""; 0])?;
    }
    Ok(table.flush()?)
}
