use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::PathBuf;

use crate::files::{Columns, Splitting};
use crate::{Kind, Traces, notes, rare_classes};
use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::command::input::{self, ReadFlags};
use crate::command::output::{print, print_json};
use deepdfa_datasets::wording::{Summary, count, outputs, some_symbols, symbol, word};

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
    /// Trace files or folders, or - for standard input
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// What to read the traces as [default: by their labels or outputs]
    #[arg(long, value_parser = input::kinds())]
    kind: Option<Kind>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Serialize)]
struct Inspection<'a> {
    format: String,
    kind: Kind,
    symbols: Option<Splitting>,
    beliefs: bool,
    #[serde(flatten)]
    counts: Counts,
    alphabet: &'a [String],
    /// How often each class or output is seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<BTreeMap<&'a String, usize>>,
    rare_classes: Vec<String>,
    columns: &'a Columns,
    reordered: usize,
    first_traces: Vec<Shown<'a>>,
}

/// A trace as it was read.
#[derive(Serialize)]
struct Shown<'a> {
    origin: String,
    label: Value,
    length: usize,
    /// The first few.
    symbols: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Vec<Option<&'a str>>>,
}

impl<'a> Shown<'a> {
    fn of(traces: &'a Traces, index: usize) -> Self {
        let word = traces.word(index);
        let start = word.iter().take(SYMBOLS_SHOWN);
        Self {
            origin: traces.origin(index).to_string(),
            label: match traces.kind() {
                Kind::Classifier => traces.observed_names(index).flatten().next().into(),
                _ => traces.label(index).into(),
            },
            outputs: (traces.kind().is_stepwise())
                .then(|| traces.observed_names(index).take(SYMBOLS_SHOWN).collect()),
            length: word.len(),
            symbols: start
                .map(|&symbol| traces.alphabet().name(symbol))
                .collect(),
        }
    }
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match &self.label {
            _ if self.outputs.is_some() => String::new(),
            Value::Bool(true) => ", positive".to_owned(),
            Value::Bool(false) => ", negative".to_owned(),
            Value::String(class) => format!(", {}", symbol(class)),
            _ => ", unlabelled".to_owned(),
        };
        let steps = match &self.outputs {
            Some(given) => {
                let step = |(input, &output)| format!("{}/{}", word([input]), outputs([output]));
                let steps: Vec<_> = self.symbols.iter().copied().zip(given).map(step).collect();
                steps.join(" ")
            }
            None => word(self.symbols.iter().copied()),
        };
        write!(f, "{}{label}: {steps}", self.origin)?;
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
    /// Words that occur with different labels or outputs.
    pub conflicts: usize,
    events: usize,
    shortest: usize,
    longest: usize,
}

impl Counts {
    pub fn of(traces: &Traces) -> Self {
        // Each word's first copy that shows anything, and whether a later one differs from it.
        let mut words = HashMap::<_, (Option<usize>, bool)>::new();
        for index in 0..traces.len() {
            let (first, differs) = words.entry(traces.word(index)).or_default();
            let observed = traces.observed(index);
            if observed.iter().any(Option::is_some) {
                let mut pairs = traces
                    .observed(*first.get_or_insert(index))
                    .iter()
                    .zip(observed);
                *differs |= pairs.any(|(a, b)| a.is_some() && b.is_some() && a != b);
            }
        }
        let positive = traces.labelled().filter(|example| example.label).count();
        let negative = traces.labelled().count() - positive;
        let lengths = (0..traces.len()).map(|index| traces.word(index).len());
        Self {
            traces: traces.len(),
            positive,
            negative,
            unlabelled: traces.len() - traces.informative().count(),
            distinct: words.len(),
            conflicts: words.values().filter(|&&(_, differs)| differs).count(),
            events: traces.symbol_count(),
            shortest: lengths.clone().min().unwrap_or(0),
            longest: lengths.max().unwrap_or(0),
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let file = input::read(&args.traces, &args.read.options(args.kind))?;
    let (traces, counts) = (&file.traces, Counts::of(&file.traces));
    let alphabet = traces.alphabet().names();
    let first_traces = (0..traces.len().min(TRACES_SHOWN)).map(|index| Shown::of(traces, index));
    let (kind, output_counts) = (
        traces.kind(),
        traces.outputs().names().iter().zip(traces.output_counts()),
    );
    if args.json {
        return print_json(&Inspection {
            format: file.format.to_string(),
            kind,
            symbols: file.schema.splitting,
            beliefs: traces.has_beliefs(),
            counts,
            alphabet,
            outputs: (!kind.is_acceptor()).then(|| output_counts.collect()),
            rare_classes: rare_classes(traces),
            columns: &file.schema.columns,
            reordered: file.reordered,
            first_traces: first_traces.collect(),
        });
    }

    let mut summary = Summary::default();
    summary.add("format", input::describe_format(&file));
    if !file.schema.columns.is_empty() {
        let described = file.schema.columns.iter().map(|(role, names)| {
            let names: Vec<_> = names.iter().map(|name| symbol(name)).collect();
            format!("{role} from {}", names.join(" + "))
        });
        summary.add("columns", described.collect::<Vec<_>>().join(", "));
    }
    if !file.unused.is_empty() {
        summary.add("not read", some_symbols(&file.unused));
    }
    summary.add("traces", counts.traces);
    if kind.is_acceptor() {
        summary.add("positive", counts.positive);
        summary.add("negative", counts.negative);
    } else {
        let counted: Vec<_> = output_counts
            .map(|(name, count)| format!("{} ({count})", symbol(name)))
            .collect();
        let more = Some(counted.len().saturating_sub(SYMBOLS_SHOWN)).filter(|&more| more > 0);
        let more = more
            .map(|more| format!(" and {more} more"))
            .unwrap_or_default();
        let heading = if kind.is_stepwise() {
            "outputs"
        } else {
            "classes"
        };
        summary.add("kind", kind);
        summary.add(
            heading,
            counted[..counted.len().min(SYMBOLS_SHOWN)].join(", ") + &more,
        );
    }
    if let Some(note) = notes::on_rare_classes(&rare_classes(traces)) {
        summary.add("rare", note);
    }
    if kind.is_stepwise() {
        let silent = counts.events - traces.output_counts().iter().sum::<usize>();
        summary.add(
            "no output",
            format_args!(
                "{}, and {}",
                count(silent, "step"),
                count(counts.unlabelled, "whole trace")
            ),
        );
    } else {
        summary.add("unlabelled", counts.unlabelled);
    }
    summary.add("distinct", counts.distinct);
    summary.add("conflicts", notes::on_conflicts(counts.conflicts, kind));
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
