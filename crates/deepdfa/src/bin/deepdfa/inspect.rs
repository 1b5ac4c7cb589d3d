use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use deepdfa::Traces;
use deepdfa::files::{Columns, Splitting};
use serde::Serialize;

use crate::input::{self, ReadFlags};
use crate::output::{print, print_json};
use crate::wording::{Summary, count, some_symbols, symbol, word};

const TRACES_SHOWN: usize = 3;
const SYMBOLS_SHOWN: usize = 12;

/// Show how a trace file is understood
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa inspect log.xes.gz
  deepdfa inspect runs.csv --trace-column steps --label-column outcome --positive pass
  deepdfa inspect normal.txt abnormal.txt --label-by-file --positive normal")]
pub struct Args {
    /// Trace files, or - for standard input
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Serialize)]
struct Inspection<'a> {
    format: String,
    symbols: Option<Splitting>,
    beliefs: bool,
    #[serde(flatten)]
    counts: Counts,
    alphabet: &'a [String],
    columns: &'a Columns,
    reordered: usize,
    first_traces: Vec<Shown<'a>>,
}

/// A trace as it was read.
#[derive(Serialize)]
struct Shown<'a> {
    origin: String,
    label: Option<bool>,
    length: usize,
    /// The first few.
    symbols: Vec<&'a str>,
}

impl<'a> Shown<'a> {
    fn of(traces: &'a Traces, index: usize) -> Self {
        let word = traces.word(index);
        let start = word.iter().take(SYMBOLS_SHOWN);
        Self {
            origin: traces.origin(index).to_string(),
            label: traces.label(index),
            length: word.len(),
            symbols: start
                .map(|&symbol| traces.alphabet().name(symbol))
                .collect(),
        }
    }
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.label {
            Some(true) => "positive",
            Some(false) => "negative",
            None => "unlabelled",
        };
        write!(
            f,
            "{}, {label}: {}",
            self.origin,
            word(self.symbols.iter().copied())
        )?;
        match self.length {
            0 => f.write_str("(no events)"),
            length if length > self.symbols.len() => write!(f, " … ({length} events)"),
            _ => Ok(()),
        }
    }
}

#[derive(Serialize)]
pub struct Counts {
    traces: usize,
    pub positive: usize,
    pub negative: usize,
    unlabelled: usize,
    distinct: usize,
    /// Words that occur with both labels.
    pub conflicts: usize,
    events: usize,
    shortest: usize,
    longest: usize,
}

impl Counts {
    pub fn of(traces: &Traces) -> Self {
        let mut labels_seen = HashMap::<_, [bool; 2]>::new();
        let mut class_sizes = [0; 2];
        for index in 0..traces.len() {
            let seen = labels_seen.entry(traces.word(index)).or_default();
            if let Some(class) = traces.label(index).map(usize::from) {
                seen[class] = true;
                class_sizes[class] += 1;
            }
        }
        let [negative, positive] = class_sizes;
        let lengths = (0..traces.len()).map(|index| traces.word(index).len());
        Self {
            traces: traces.len(),
            positive,
            negative,
            unlabelled: traces.len() - positive - negative,
            distinct: labels_seen.len(),
            conflicts: labels_seen
                .values()
                .filter(|&&seen| seen == [true; 2])
                .count(),
            events: traces.symbol_count(),
            shortest: lengths.clone().min().unwrap_or(0),
            longest: lengths.max().unwrap_or(0),
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let file = input::read(&args.traces, &args.read.options(None))?;
    let (traces, counts) = (&file.traces, Counts::of(&file.traces));
    let alphabet = traces.alphabet().names();
    let first_traces = (0..traces.len().min(TRACES_SHOWN)).map(|index| Shown::of(traces, index));
    if args.json {
        return print_json(&Inspection {
            format: file.format.to_string(),
            symbols: file.splitting,
            beliefs: traces.has_beliefs(),
            counts,
            alphabet,
            columns: &file.columns,
            reordered: file.reordered,
            first_traces: first_traces.collect(),
        });
    }

    let mut summary = Summary::default();
    summary.add("format", input::describe_format(&file));
    if !file.columns.is_empty() {
        let described = file.columns.iter().map(|(role, names)| {
            let names: Vec<_> = names.iter().map(|name| symbol(name)).collect();
            format!("{role} from {}", names.join(" + "))
        });
        summary.add("columns", described.collect::<Vec<_>>().join(", "));
    }
    summary.add("traces", counts.traces);
    summary.add("positive", counts.positive);
    summary.add("negative", counts.negative);
    summary.add("unlabelled", counts.unlabelled);
    summary.add("distinct", counts.distinct);
    summary.add(
        "conflicts",
        format_args!("{} with both labels", count(counts.conflicts, "word")),
    );
    summary.add(
        "length",
        format_args!("{} to {}", counts.shortest, counts.longest),
    );
    summary.add(
        "alphabet",
        format_args!(
            "{}: {}",
            count(alphabet.len(), "symbol"),
            some_symbols(alphabet)
        ),
    );
    if traces.has_beliefs() {
        summary.add("beliefs", "yes; the counts are of their likeliest symbols");
    }
    for (heading, shown) in ["examples"]
        .into_iter()
        .chain(std::iter::repeat(""))
        .zip(first_traces)
    {
        summary.add(heading, shown);
    }
    Ok(print(summary.to_string())?)
}
