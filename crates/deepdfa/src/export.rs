//! A model for people and for other tools.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;

use deepdfa_datasets::wording::cell;

use crate::{Automaton, Kind, Model, Output, Picture, RegexError, StateId, Symbol};

/// Past this, Graphviz takes minutes over a picture that nobody could read.
const MAX_ARROWS: usize = 500;

/// What [`Model::export`] writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ExportFormat {
    /// A picture, drawn by Graphviz
    Svg,
    /// The same as PNG
    Png,
    /// The same as PDF
    Pdf,
    /// The picture's DOT, to restyle
    Picture,
    /// DOT that AALpy, LearnLib and deepdfa load
    #[cfg_attr(feature = "cli", value(alias = "gv"))]
    Dot,
    /// A transition table
    Csv,
    /// A model file
    Json,
    /// The picture as a Mermaid flowchart, for Markdown
    Mermaid,
    /// A regular expression for a DFA
    Regex,
}

/// What [`Model::export_thinned`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The contents of the file.
    pub contents: Vec<u8>,
    /// What its reader needs to know: what a picture hides, or how to spell traces for a regular expression.
    pub note: Option<String>,
}

impl ExportFormat {
    /// The format that a file's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match &*path.extension()?.to_str()?.to_lowercase() {
            "svg" => Self::Svg,
            "png" => Self::Png,
            "pdf" => Self::Pdf,
            "picture" => Self::Picture,
            "dot" | "gv" => Self::Dot,
            "csv" => Self::Csv,
            "json" => Self::Json,
            "mmd" | "mermaid" => Self::Mermaid,
            "regex" => Self::Regex,
            _ => return None,
        })
    }
}

/// Why a model could not be exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ExportError {
    #[error(
        "the picture would have {0} arrows, past the limit of {MAX_ARROWS}: \
         thin it with `min_count`, export a table (.csv), or use `to = picture` and lay it out with Graphviz's `sfdp`"
    )]
    TooLarge(usize),
    #[error(
        "pictures need Graphviz's `dot`, which is not on PATH: run `apt install graphviz` or \
         `brew install graphviz`, or see https://graphviz.org/download/ (.dot and .csv need nothing)"
    )]
    NoGraphviz,
    #[error("Graphviz failed: {0}")]
    Graphviz(String),
    #[error("only a DFA has a regular expression, and this is a {}", .0.title())]
    NotADfa(Kind),
    #[error(transparent)]
    Regex(#[from] RegexError),
    #[error("`min_count` applies only to pictures and Mermaid")]
    NotAPicture,
    #[error(
        "`min_count` needs counts, which this model lacks: learn it again, or continue from it"
    )]
    NoCounts,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Model {
    /// The contents of a file in this format.
    pub fn export(&self, to: ExportFormat) -> Result<Vec<u8>, ExportError> {
        Ok(self.export_thinned(to, None)?.contents)
    }

    /// The same, where a picture leaves out the arrows that training traces took fewer than `min_count` times.
    pub fn export_thinned(
        &self,
        to: ExportFormat,
        min_count: Option<u64>,
    ) -> Result<Exported, ExportError> {
        let (automaton, mut note) = (&self.automaton, None);
        let mut picture = || {
            if min_count.is_some() && !automaton.has_uses() {
                return Err(ExportError::NoCounts);
            }
            let picture = automaton.picture(min_count.unwrap_or(0));
            note = picture.thinning().map(str::to_owned);
            Ok(picture)
        };
        let contents = match to {
            ExportFormat::Svg => draw(&picture()?, "svg")?,
            ExportFormat::Png => draw(&picture()?, "png")?,
            ExportFormat::Pdf => draw(&picture()?, "pdf")?,
            ExportFormat::Picture => picture()?.to_dot().into(),
            ExportFormat::Mermaid => picture()?.to_mermaid().into(),
            _ if min_count.is_some() => return Err(ExportError::NotAPicture),
            ExportFormat::Dot => automaton.to_dot().into(),
            ExportFormat::Csv => transition_table(automaton).map_err(io::Error::from)?,
            ExportFormat::Json => automaton.to_json(&self.learned).into(),
            ExportFormat::Regex => {
                let dfa = automaton.clone().into_dfa();
                let regex = dfa
                    .ok_or(ExportError::NotADfa(automaton.kind()))?
                    .to_regex()?;
                note = (regex.separator).map(|mark| {
                    format!(
                        "it matches a trace's symbols joined by {:?}",
                        mark.to_string()
                    )
                });
                (regex.pattern + "\n").into()
            }
        };
        Ok(Exported { contents, note })
    }

    /// The symbols and outputs that AALpy misreads or refuses in [`ExportFormat::Dot`], valid as that is.
    pub fn symbols_unfit_for_aalpy(&self) -> Vec<&String> {
        // AALpy undoes no escapes, strips braces, and turns digits into a number.
        let is_changed = |name: &&String| {
            name.is_empty()
                || name.contains(['"', '\\', '\n', '\r'])
                || name.contains("__start0 ->")
                || name.starts_with('{') && name.ends_with('}')
                || name.len() > 1
                    && name.starts_with('0')
                    && name.bytes().all(|b| b.is_ascii_digit())
                || !name.is_ascii() && name.chars().all(char::is_numeric)
        };
        let (automaton, kind) = (&self.automaton, self.automaton.kind());
        // It splits a Mealy edge at the first slash, and takes any line with an arrow for an edge.
        let is_split =
            |name: &String| kind == Kind::Mealy && (name.contains('/') || name.contains("&#"));
        let is_edge = |name: &String| kind != Kind::Mealy && name.contains("->");
        let (symbols, outputs) = (
            automaton.alphabet().names().iter(),
            automaton.outputs().names().iter(),
        );
        let symbols = symbols.filter(|name| is_changed(name) || is_split(name));
        symbols
            .chain(outputs.filter(|name| is_changed(name) || is_edge(name)))
            .collect()
    }
}

fn draw(picture: &Picture, format: &str) -> Result<Vec<u8>, ExportError> {
    if picture.arrow_count() > MAX_ARROWS {
        return Err(ExportError::TooLarge(picture.arrow_count()));
    }
    let mut source = tempfile::tempfile()?;
    source.write_all(picture.to_dot().as_bytes())?;
    source.rewind()?;
    // The limit bounds the layout's search, which small automata never reach.
    let mut dot = Command::new("dot");
    let cause = match dot
        .args(["-Gnslimit=5", "-T", format])
        .stdin(source)
        .output()
    {
        Ok(drawn) if drawn.status.success() => return Ok(drawn.stdout),
        Ok(failed) => String::from_utf8_lossy(&failed.stderr).trim().to_owned(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(ExportError::NoGraphviz);
        }
        Err(error) => error.to_string(),
    };
    Err(ExportError::Graphviz(cause))
}

/// A row for each state, and a column for each symbol.
fn transition_table(automaton: &Automaton) -> csv::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let own_column = match automaton.kind() {
        Kind::Dfa => Some("accepting"),
        Kind::Classifier => Some("class"),
        Kind::Moore => Some("output"),
        Kind::Pdfa => Some("end"),
        _ => None,
    };
    let names = automaton.alphabet().names().iter().map(String::as_str);
    let header = ["state", "initial"]
        .into_iter()
        .chain(own_column)
        .chain(names);
    table.write_record(header.map(|name| cell(name).into_owned()))?;
    for state in automaton.states() {
        table.write_field(format!("s{}", state.index()))?;
        table.write_field((state == automaton.initial()).to_string())?;
        if automaton.kind() == Kind::Dfa {
            table.write_field(automaton.is_accepting(state).to_string())?;
        } else if let Some(end) = automaton.probabilities(state).last() {
            table.write_field(end.to_string())?;
        } else if own_column.is_some() {
            table.write_field(&*cell(output_name(
                automaton,
                automaton.state_output(state),
            )))?;
        }
        let symbols = automaton.alphabet().symbols();
        table.write_record(symbols.map(|symbol| transition_cell(automaton, state, symbol)))?;
    }
    Ok(table.into_inner().map_err(|error| error.into_error())?)
}

fn transition_cell(automaton: &Automaton, state: StateId, symbol: Symbol) -> String {
    let next = automaton.next(state, symbol).index();
    match (automaton.kind(), automaton.is_untaken(state, symbol)) {
        (Kind::Pdfa, is_guess) => {
            let chance = automaton.probabilities(state)[usize::from(symbol)];
            format!("s{next}{} / {chance}", if is_guess { "?" } else { "" })
        }
        (Kind::Classifier, true) => format!("s{next}?"),
        (Kind::Moore | Kind::Mealy, true) => String::new(),
        (Kind::Mealy, _) => cell(&format!(
            "s{next} / {}",
            output_name(automaton, automaton.step_output(state, symbol))
        ))
        .into_owned(),
        _ => format!("s{next}"),
    }
}

fn output_name(automaton: &Automaton, output: Option<Output>) -> &str {
    output.map_or("?", |output| automaton.outputs().name(output))
}
