use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use deepdfa::{Dfa, load_model};

use crate::output::{Outputs, extension, is_dash, tell};
use crate::wording::{cell, some_symbols};

/// Past this, Graphviz takes minutes over a picture that nobody could read.
const MAX_ARROWS: usize = 500;

/// Write a model as a picture, as DOT for other tools, or as a transition table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa export model.json -o model.svg
  deepdfa export model.json -o model.dot
  deepdfa export model.json --to csv")]
pub struct Args {
    /// A model, as JSON or DOT
    model: PathBuf,
    /// The file to write, whose extension says what it holds, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// What to write, whatever the extension [default on standard output: dot]
    #[arg(long, value_name = "KIND", alias = "format")]
    to: Option<Kind>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    /// A picture, drawn by Graphviz
    Svg,
    /// The same as PNG
    Png,
    /// The same as PDF
    Pdf,
    /// The picture's DOT, to restyle
    Picture,
    /// DOT that AALpy, LearnLib and deepdfa load
    #[value(alias = "gv")]
    Dot,
    /// A transition table
    Csv,
    /// A model file
    Json,
}

impl Kind {
    pub fn of_path(path: &std::path::Path) -> Option<Self> {
        Self::from_str(&extension(path), true).ok()
    }
}

pub fn run(args: &Args) -> Result<()> {
    let by_name = Kind::of_path(&args.output).or(is_dash(&args.output).then_some(Kind::Dot));
    let kind = args.to.or(by_name).with_context(|| {
        format!("cannot tell what {} should hold: end it in .svg, .png, .pdf, .dot, .csv or .json, or give --to", args.output.display())
    })?;
    let dfa = load_model(&args.model)?;
    let output = Outputs::apart_from([&args.model]).reserve(&args.output)?;
    output.write(match kind {
        Kind::Svg => draw(&dfa, "svg")?,
        Kind::Png => draw(&dfa, "png")?,
        Kind::Pdf => draw(&dfa, "pdf")?,
        Kind::Picture => dfa.to_picture_dot().into(),
        Kind::Dot => dot_for_tools(&dfa).into(),
        Kind::Csv => transition_table(&dfa)?,
        Kind::Json => dfa.to_json().into(),
    })
}

pub fn dot_for_tools(dfa: &Dfa) -> String {
    // AALpy undoes no escapes, strips braces, and turns digits into a number.
    let is_changed = |name: &&String| {
        name.is_empty()
            || name.contains(['"', '\\', '\n', '\r'])
            || name.contains("__start0 ->")
            || name.starts_with('{') && name.ends_with('}')
            || name.len() > 1 && name.starts_with('0') && name.bytes().all(|b| b.is_ascii_digit())
            || !name.is_ascii() && name.chars().all(char::is_numeric)
    };
    let changed: Vec<_> = dfa.alphabet().names().iter().filter(is_changed).collect();
    if !changed.is_empty() {
        let changed = some_symbols(&changed);
        tell(
            "warning",
            format_args!(
                "the DOT is valid, but AALpy will misread or refuse these symbols: {changed}"
            ),
        );
    }
    dfa.to_dot()
}

fn draw(dfa: &Dfa, format: &str) -> Result<Vec<u8>> {
    let picture = dfa.to_picture_dot();
    let arrows = picture.lines().filter(|line| line.contains(" -> ")).count();
    ensure!(
        arrows <= MAX_ARROWS,
        "the picture would have {arrows} arrows, past the limit of {MAX_ARROWS}: \
         export a table (.csv), or use `--to picture` and lay it out with Graphviz's `sfdp`"
    );
    let mut source = tempfile::tempfile()?;
    source.write_all(picture.as_bytes())?;
    source.rewind()?;
    // The limits bound the layout's search, which small automata never reach.
    let drawn = Command::new("dot")
        .args(["-Gnslimit=5", "-T", format])
        .stdin(source)
        .output();
    let drawn = drawn.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!(
            "pictures need Graphviz's `dot`, which is not on PATH: run `apt install graphviz` or \
             `brew install graphviz`, or see https://graphviz.org/download/ (.dot and .csv need nothing)"
        ),
        _ => anyhow!("cannot run Graphviz's `dot`: {error}"),
    })?;
    ensure!(
        drawn.status.success(),
        "Graphviz failed: {}",
        String::from_utf8_lossy(&drawn.stderr).trim()
    );
    Ok(drawn.stdout)
}

/// A row for each state, and a column for each symbol.
fn transition_table(dfa: &Dfa) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let symbols = dfa
        .alphabet()
        .names()
        .iter()
        .map(|name| cell(name).into_owned());
    table.write_record(
        ["state", "initial", "accepting"]
            .map(String::from)
            .into_iter()
            .chain(symbols),
    )?;
    for state in dfa.states() {
        table.write_field(format!("s{}", state.index()))?;
        table.write_field((state == dfa.initial()).to_string())?;
        table.write_field(dfa.is_accepting(state).to_string())?;
        table.write_record(
            dfa.successors(state)
                .iter()
                .map(|next| format!("s{}", next.index())),
        )?;
    }
    Ok(table.into_inner()?)
}
