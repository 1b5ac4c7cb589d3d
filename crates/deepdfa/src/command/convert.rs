use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::Kind;
use crate::command::guard::{Guard, Sort};
use crate::command::input::{self, ReadFlags};
use crate::command::output::extension;
use crate::files::{write_abbadingo, write_json_lines};

/// Write traces as they were read: a line for each, with its events in order
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa convert log.xlsx -o traces.jsonl
  deepdfa convert logs/ --case-column session --model model.json")]
pub struct Args {
    /// Trace files or folders, or - for standard input
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// JSON Lines, or Abbadingo for .abd
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// What to read the traces as [default: by their labels or outputs]
    #[arg(long, value_parser = input::kinds())]
    kind: Option<Kind>,
    /// Read them as `eval` would for this model
    #[arg(long, conflicts_with = "kind")]
    model: Option<PathBuf>,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: &Args) -> Result<()> {
    let is_abbadingo = match &*extension(&args.output) {
        "abd" => true,
        "" | "jsonl" | "json" | "ndjson" => false,
        other => bail!("traces are written as .jsonl or .abd, and not as .{other}"),
    };
    let mut guard = Guard::default();
    guard.protect(
        args.traces
            .iter()
            .chain(&args.read.labels)
            .chain(&args.model),
    );
    let output = guard.reserve(&args.output, Sort::Converted)?;
    let mut options = args.read.options(args.kind);
    options.exact_numbers = true;
    if let Some(model) = &args.model {
        options = input::load_model(model)?.read_options(options);
    }
    let (traces, mut bytes) = (input::read(&args.traces, &options)?.traces, Vec::new());
    if is_abbadingo {
        write_abbadingo(&traces, &mut bytes)
    } else {
        write_json_lines(&traces, &mut bytes)
    }?;
    output.write(bytes).map(drop)
}
