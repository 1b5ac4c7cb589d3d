use std::path::PathBuf;

use crate::{ExportFormat, Model, notes};
use anyhow::{Context, Result};

use crate::command::guard::{Guard, Sort};
use crate::command::input;
use crate::command::output::{in_flags, is_dash, tell};

/// Write a model as a picture, Mermaid, a regular expression, DOT for other tools, or a transition table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa export model.json -o model.svg
  deepdfa export model.json -o model.dot
  deepdfa export model.json -o busy.svg --min-count 20
  deepdfa export model.json --to regex")]
pub struct Args {
    /// A model, as JSON or DOT
    model: PathBuf,
    /// The file to write, whose extension says what it holds, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// What to write, whatever the extension [default on standard output: dot]
    #[arg(long, value_name = "KIND", alias = "format")]
    to: Option<ExportFormat>,
    /// Leave out of a picture the arrows that training traces took fewer times
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
}

pub fn run(args: &Args) -> Result<()> {
    let by_name =
        ExportFormat::of_path(&args.output).or(is_dash(&args.output).then_some(ExportFormat::Dot));
    let format = args.to.or(by_name).with_context(|| {
        format!("cannot tell what {} should hold: end it in .svg, .png, .pdf, .mmd, .dot, .csv or .json, or give --to", args.output.display())
    })?;
    let model = input::load_model(&args.model)?;
    let mut guard = Guard::default();
    guard.protect([&args.model]);
    let output = guard.reserve(&args.output, Sort::Export(format))?;
    output.write(contents(&model, format, args.min_count)?)?;
    Ok(())
}

/// Also prints what their reader should know.
pub fn contents(model: &Model, format: ExportFormat, min_count: Option<u64>) -> Result<Vec<u8>> {
    if let Some(warning) = notes::on_dot(model).filter(|_| format == ExportFormat::Dot) {
        tell("warning", warning);
    }
    let exported = model
        .export_thinned(format, min_count)
        .map_err(in_flags::<Args>)?;
    exported.note.inspect(|note| tell("note", note));
    Ok(exported.contents)
}
