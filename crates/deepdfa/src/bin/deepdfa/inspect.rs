use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use deepdfa::Traces;
use deepdfa::files::Splitting;
use serde::Serialize;

use crate::input::{self, ReadFlags};
use crate::output::{print, print_json};
use crate::wording::{Summary, count, some_symbols, word};

/// Show how a trace file is understood
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa inspect log.xes.gz
  deepdfa inspect runs.csv --trace-column steps --label-column outcome --positive pass")]
pub struct Args {
    /// A trace file, or - for standard input
    traces: PathBuf,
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
    const PREVIEW: usize = 12;
    let file = input::read(&args.traces, &args.read.options(None))?;
    let (traces, counts) = (&file.traces, Counts::of(&file.traces));
    let alphabet = traces.alphabet().names();
    if args.json {
        return print_json(&Inspection {
            format: file.format.to_string(),
            symbols: file.splitting,
            beliefs: traces.has_beliefs(),
            counts,
            alphabet,
        });
    }

    let mut summary = Summary::default();
    summary.add("format", input::describe_format(&file));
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
    if let Some(index) = (0..traces.len()).find(|&index| !traces.word(index).is_empty()) {
        let symbols = traces.word(index);
        let start = word(
            symbols
                .iter()
                .take(PREVIEW)
                .map(|&s| traces.alphabet().name(s)),
        );
        let more = if symbols.len() > PREVIEW { " …" } else { "" };
        summary.add(
            "example",
            format_args!("{}: {start}{more}", traces.origin(index)),
        );
    }
    Ok(print(summary.to_string())?)
}
