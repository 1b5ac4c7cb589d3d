//! A model for people and for other tools.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;

use crate::sheet::Sheet;
use crate::{
    Automaton, Kind, Model, Output, Picture, ProductTooLarge, Regex, RegexError, StateId, Symbol,
};
use deepdfa_datasets::{Explain, Message, message, option, option_at};

/// Past this, Graphviz takes minutes over a picture that nobody could read.
const MAX_ARROWS: usize = 500;
/// Mermaid's `maxEdges` and `maxTextSize`, which a chart cannot raise for itself.
const MERMAID_EDGES: usize = 500;
const MERMAID_CHARACTERS: usize = 50_000;

/// What [`Model::export`] writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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
    Dot,
    /// A transition table
    Csv,
    /// A model file
    Json,
    /// The picture as a Mermaid flowchart, for Markdown
    Mermaid,
    /// A POSIX extended regular expression for a DFA
    Regex,
    /// The rules in words, if the model has any
    Rules,
    /// The rules in LTLf
    Ltlf,
    /// The rules as Declare's constraints
    Decl,
}

/// What [`Model::export_thinned`] gives.
#[derive(Debug)]
pub struct Exported {
    /// The contents of the file.
    pub contents: Vec<u8>,
    /// What its reader needs to know: what a picture hides, or how to use a regular expression.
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
            "txt" => Self::Rules,
            "ltlf" => Self::Ltlf,
            "decl" => Self::Decl,
            _ => return None,
        })
    }
}

/// Why a model could not be exported.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[error("{}", self.message())]
pub enum ExportError {
    TooLarge(usize),
    TooLargeForMermaid { edges: usize, characters: usize },
    NoGraphviz,
    Graphviz(String),
    NotADfa(Kind),
    Regex(#[from] RegexError),
    NotAPicture,
    NoCounts,
    NoRules,
    NoFormula,
    NoTemplate(Vec<usize>),
    NothingToThin,
    Product(#[from] ProductTooLarge),
    Io(#[from] io::Error),
}

impl Explain for ExportError {
    #[rustfmt::skip]
    fn message(&self) -> Message {
        match self {
            Self::TooLarge(inner) => message![
                "the picture would have {inner} arrows, past the limit of {MAX_ARROWS}: thin it with ",
                option("min_count"), ", export a table (.csv), or use ", option_at("to", "picture"),
                " and lay it out with Graphviz's `sfdp`",
            ],
            Self::TooLargeForMermaid { edges, characters } => message![
                "the flowchart would have {edges} edges and {characters} characters, and Mermaid draws at most {MERMAID_EDGES} and {MERMAID_CHARACTERS}: thin it with ",
                option("min_count"), ", or export a table (.csv)",
            ],
            Self::NoGraphviz => message![
                "pictures need Graphviz's `dot`, which is not on PATH: run `apt install graphviz` or `brew install graphviz`, or see https://graphviz.org/download/ (.dot and .csv need nothing)",
            ],
            Self::Graphviz(inner) => message!["Graphviz failed: {inner}"],
            Self::NotADfa(inner) => message![
                "only a DFA has a regular expression, and this is a ", inner.title(),
            ],
            Self::Regex(inner) => message!["{inner}"],
            Self::NotAPicture => message![option("min_count"), " applies only to pictures and Mermaid"],
            Self::NoCounts => message![
                option("min_count"), " needs counts, which this model lacks: learn it again, or continue from it",
            ],
            Self::NothingToThin => message![option("min_count"), " thins a flat table, and rules have none"],
            Self::NoRules => message!["this model has no rules: ", option_at("kind", "rules"), " learns them"],
            Self::NoFormula => message!["only rules or a DFA can be a formula, and a union of rules only in LTLf"],
            Self::NoTemplate(rules) if rules.is_empty() => message![
                "the templates of this format say no part of this model; ", option_at("kind", "rules"), " learns rules that they may",
            ],
            Self::NoTemplate(rules) => message![
                "the templates of this format cannot say ", crate::rules::numbered(rules), ": ", option("partial"), " writes the others alone",
            ],
            Self::Product(inner) => message![
                "this format needs a flat table, and {inner}: export the rules as text (.txt) or as a picture",
            ],
            Self::Io(inner) => message!["{inner}"],
        }
    }
}

impl Model {
    /// The contents of a file in this format.
    pub fn export(&self, to: ExportFormat) -> Result<Vec<u8>, ExportError> {
        Ok(self.export_thinned(to, None)?.contents)
    }

    /// The same, where a picture leaves out the arrows that training traces took fewer than `min_count` times,
    /// as [`Automaton::picture`] does.
    pub fn export_thinned(
        &self,
        to: ExportFormat,
        min_count: Option<u64>,
    ) -> Result<Exported, ExportError> {
        let (automaton, mut note) = (&self.automaton, None);
        let mut picture = || {
            if min_count.is_some() && automaton.kind() == Kind::Rules {
                return Err(ExportError::NothingToThin);
            }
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
            ExportFormat::Mermaid => flowchart(&picture()?)?,
            _ if min_count.is_some() => return Err(ExportError::NotAPicture),
            ExportFormat::Rules => self.rules_in_words().ok_or(ExportError::NoRules)?.into(),
            ExportFormat::Ltlf | ExportFormat::Decl => return self.export_formula(to, false),
            ExportFormat::Dot => automaton.flattened()?.to_dot().into(),
            ExportFormat::Csv => transition_table(&*automaton.flattened()?)?,
            ExportFormat::Json => automaton.to_json(&self.learned).into(),
            ExportFormat::Regex if !automaton.kind().is_acceptor() => {
                return Err(ExportError::NotADfa(automaton.kind()));
            }
            ExportFormat::Regex => {
                let regex = automaton.flattened()?.to_regex()?;
                note = Some(usage(&regex));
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

/// Which tools read it, and how to spell a trace for it.
fn usage(regex: &Regex) -> String {
    let dialect = match (regex.is_posix, regex.is_large) {
        (true, false) => {
            "it is a POSIX extended expression, for grep -E, which PCRE, Python, JavaScript and Rust read alike"
        }
        (true, true) => {
            "it is a POSIX extended expression, for grep -E -f FILE; PCRE, as in grep -P, and others may refuse one this large"
        }
        (false, false) => {
            "it has control characters as \\x escapes, which PCRE, Python, JavaScript and Rust read, and grep -E does not"
        }
        (false, true) => {
            "it has control characters as \\x escapes, which grep -E does not read; PCRE and others may refuse one this large"
        }
    };
    let joined = (regex.separator).map(|mark| {
        format!(
            "; it matches a trace's symbols joined by {:?}",
            mark.to_string()
        )
    });
    format!("{dialect}{}", joined.unwrap_or_default())
}

fn flowchart(picture: &Picture) -> Result<Vec<u8>, ExportError> {
    let text = picture.to_mermaid();
    // One more edge leads from the start, and JavaScript counts in UTF-16.
    let (edges, characters) = (picture.arrow_count() + 1, text.encode_utf16().count());
    if edges > MERMAID_EDGES || characters > MERMAID_CHARACTERS {
        return Err(ExportError::TooLargeForMermaid { edges, characters });
    }
    Ok(text.into())
}

pub(crate) fn draw(picture: &Picture, format: &str) -> Result<Vec<u8>, ExportError> {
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
fn transition_table(automaton: &Automaton) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut table = Sheet::new(&mut bytes);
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
    table.finish_row(header)?;
    for state in automaton.states() {
        table.text(&format!("s{}", state.index()))?;
        table.number(state == automaton.initial())?;
        if automaton.kind() == Kind::Dfa {
            table.number(automaton.is_accepting(state))?;
        } else if let Some(end) = automaton.probabilities(state).last() {
            table.number(end)?;
        } else if own_column.is_some() {
            table.text(output_name(automaton, automaton.state_output(state)))?;
        }
        let symbols = automaton.alphabet().symbols();
        table.finish_row(symbols.map(|symbol| transition_cell(automaton, state, symbol)))?;
    }
    Ok(bytes)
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
        (Kind::Mealy, _) => format!(
            "s{next} / {}",
            output_name(automaton, automaton.step_output(state, symbol))
        ),
        _ => format!("s{next}"),
    }
}

fn output_name(automaton: &Automaton, output: Option<Output>) -> &str {
    output.map_or("?", |output| automaton.outputs().name(output))
}
