use std::path::PathBuf;

use crate::{ExportFormat, Kind, Model, notes};
use anyhow::{Context, Result};

use crate::command::guard::{Guard, Sort};
use crate::command::input;
use crate::command::output::{failure, is_dash, tell};

/// Write a model as a picture, its rules in words, Mermaid, a regular expression, DOT for other tools, or a transition table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa export model.json -o model.svg
  deepdfa export model.json -o model.dot
  deepdfa export model.json -o busy.svg --min-count 20
  deepdfa export model.json --to regex")]
pub struct Args {
    /// A model or a formula
    model: PathBuf,
    /// The file to write, whose extension says what it holds, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// What to write, whatever the extension [default on standard output: dot, or rules for that kind]
    #[arg(long, value_name = "KIND")]
    to: Option<ExportFormat>,
    /// Leave out of a picture the arrows that training traces took fewer times, but for the main path and those that join the rest
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Leave out of .ltlf or .decl the rules that no template says
    #[arg(long, conflicts_with = "min_count")]
    partial: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let model = input::load_model(&args.model)?;
    let usual = match model.automaton.kind() {
        Kind::Rules => ExportFormat::Rules,
        _ => ExportFormat::Dot,
    };
    let by_name = ExportFormat::of_path(&args.output).or(is_dash(&args.output).then_some(usual));
    let format = args.to.or(by_name).with_context(|| {
        format!("cannot tell what {} should hold: end it in .svg, .png, .pdf, .mmd, .dot, .csv, .txt, .ltlf, .decl or .json, or give --to", args.output.display())
    })?;
    let mut guard = Guard::default();
    guard.protect([&args.model]);
    let output = guard.reserve(&args.output, Sort::Export(format))?;
    if args.partial {
        let exported =
            (model.export_formula(format, true)).map_err(|error| failure::<Args>(&error))?;
        exported.note.inspect(|note| tell("note", note));
        return output.write(exported.contents).map(drop);
    }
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
        .map_err(|error| failure::<Args>(&error))?;
    exported.note.inspect(|note| tell("note", note));
    Ok(exported.contents)
}
