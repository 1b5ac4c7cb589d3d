//! The flags that say how to read a trace file, and what the user is told about one.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::files::{
    self, CaseLabel, Format, Lifecycle, Problem, ReadError, ReadOptions, Splitting, TraceFile,
    Warning, Window,
};
use crate::{Kind, Model, Traces, notes};
use anyhow::{Result, anyhow, ensure};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;

use crate::command::output::{failure, in_flags, is_dash, tell};
use deepdfa_datasets::Explain;
use deepdfa_datasets::wording::{count, some_symbols};

const FORMATS: &[(&str, Format)] = &[
    ("abbadingo", Format::Abbadingo),
    ("stamina", Format::Stamina),
    ("table", Format::Table),
    ("events", Format::Events),
    ("xes", Format::Xes),
    ("jsonl", Format::JsonLines),
    ("pautomac", Format::Pautomac),
    ("log", Format::Log),
];

const SPLITTINGS: &[(&str, Splitting)] = &[
    ("words", Splitting::Words),
    ("chars", Splitting::Chars),
    ("list", Splitting::List),
];

const LIFECYCLES: &[(&str, Lifecycle)] = &[
    ("complete", Lifecycle::Complete),
    ("join", Lifecycle::Join),
    ("ignore", Lifecycle::Ignore),
];

const CASE_LABELS: &[(&str, CaseLabel)] = &[
    ("any", CaseLabel::Any),
    ("all", CaseLabel::All),
    ("last", CaseLabel::Last),
];

// Each field is named as its option is, so that `in_flags` finds it.
#[derive(clap::Args)]
#[command(
    next_help_heading = "Reading traces (a column is a name, a number from 1, or a nested key as outer.inner)"
)]
pub struct ReadFlags {
    /// The format, if it is not recognised; `table` has a row a trace, `events` a row an event, and `log` is free text
    #[arg(long, value_parser = one_of(FORMATS))]
    format: Option<Format>,
    /// The label of the traces to accept, or of the normal ones, where labels are not 1/0, true/false or the like
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub positive: Option<String>,
    /// The column or JSON key that holds a whole trace
    #[arg(long, value_name = "COLUMN")]
    trace_column: Option<String>,
    /// The column, JSON key or XES attribute that holds the label
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// The column, JSON key or XES attribute that holds a trace's id
    #[arg(long, value_name = "COLUMN")]
    case_column: Option<String>,
    /// A case's id is this match, or its first group, in the line or in --case-column
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    case_pattern: Option<String>,
    /// With no case id, a trace is this many events, or this much time such as 30s, 5m or 2h
    #[arg(long, value_name = "SIZE", conflicts_with_all = ["case_pattern", "case_column"])]
    window: Option<Window>,
    /// The column, JSON key or XES attribute that holds one event's symbol; repeat it to join several
    #[arg(long, value_name = "COLUMN")]
    symbol_column: Vec<String>,
    /// The column, JSON key or XES attribute that holds an event's output, or a trace's outputs
    #[arg(long, value_name = "COLUMN")]
    output_column: Option<String>,
    /// Make the symbol of this XES classifier's keys
    #[arg(long, value_name = "NAME", conflicts_with = "symbol_column")]
    classifier: Option<String>,
    /// Keep only completed events, make the phase part of the symbol, or keep all as they are
    #[arg(long, value_parser = one_of(LIFECYCLES))]
    lifecycle: Option<Lifecycle>,
    /// The column, JSON key or XES attribute that holds an event's phase
    #[arg(long, value_name = "COLUMN")]
    lifecycle_column: Option<String>,
    /// What orders a case's events; repeat it for a date and a time, or to break ties
    #[arg(long, value_name = "COLUMN")]
    time_column: Vec<String>,
    /// How times are spelled, such as '%d/%m/%Y %H:%M'; the usual spellings need none
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// Keep a case's events in file order, whatever their times
    #[arg(long, conflicts_with_all = ["time_column", "time_format"])]
    file_order: bool,
    /// Take the labels from this table, by case id
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// Label each trace with its file's name, without the extension
    #[arg(long, conflicts_with_all = ["labels", "label_column"])]
    label_by_file: bool,
    /// Where events have labels: a case is positive if any, all or the last of them is
    #[arg(long, value_parser = one_of(CASE_LABELS))]
    case_label: Option<CaseLabel>,
    /// Split a trace cell at whitespace, into characters, or at commas
    #[arg(long = "symbols", value_name = "SYMBOLS", value_parser = one_of(SPLITTINGS))]
    splitting: Option<Splitting>,
    /// Split a trace cell at this text, such as `;` or `->`
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "splitting", value_parser = NonEmptyStringValueParser::new())]
    symbol_separator: Option<String>,
    /// The character between a table's cells, or `tab` or `space`
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    separator: Option<u8>,
    /// The table's first row names its columns
    #[arg(long)]
    header: bool,
    /// The table's first row is data
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// The sheet of a workbook, where several hold traces
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// An id that several files have is one case [default: it is, unless nearly all ids recur]
    #[arg(long)]
    join_files: bool,
    /// Each file numbers its own cases
    #[arg(long, conflicts_with = "join_files")]
    no_join_files: bool,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or what XES declares]
    #[arg(long, value_name = "NAME")]
    text_encoding: Option<String>,
}

/// The flags that a reader's message may name.
#[derive(clap::Args)]
struct NamedByReaders {
    #[arg(long)]
    kind: Option<String>,
    #[command(flatten)]
    read: ReadFlags,
}

/// Parses a library's enum by these names, which help and completions then list.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(|given| {
        let choice = choices.iter().find(|&&(name, _)| name == given);
        choice
            .map(|&(_, value)| value)
            .ok_or("not a possible value")
    })
}

pub fn kinds() -> impl TypedValueParser<Value = Kind> {
    let names = PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name()));
    names.try_map(|name| Kind::named(&name).ok_or("not a possible value"))
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Ok(byte),
        _ => Err("give one ASCII character other than a quote, or `tab` or `space`"),
    }
}

impl ReadFlags {
    pub fn options(&self, kind: Option<Kind>) -> ReadOptions {
        let mut options = ReadOptions {
            kind,
            ..ReadOptions::default()
        };
        options.output_column.clone_from(&self.output_column);
        options.format = self.format;
        options.positive.clone_from(&self.positive);
        options.trace_column.clone_from(&self.trace_column);
        options.label_column.clone_from(&self.label_column);
        options.case_column.clone_from(&self.case_column);
        options.case_pattern.clone_from(&self.case_pattern);
        options.window = self.window;
        (options.symbol_column, options.more_symbol_columns) = first_and_more(&self.symbol_column);
        (options.time_column, options.more_time_columns) = first_and_more(&self.time_column);
        options.classifier.clone_from(&self.classifier);
        options.lifecycle = self.lifecycle;
        options.lifecycle_column.clone_from(&self.lifecycle_column);
        options.time_format.clone_from(&self.time_format);
        options.file_order = self.file_order;
        options.labels.clone_from(&self.labels);
        options.label_by_file = self.label_by_file;
        options.case_label = self.case_label;
        options.text_encoding.clone_from(&self.text_encoding);
        options.splitting = self.splitting;
        options.symbol_separator = self.symbol_separator.clone();
        options.separator = self.separator;
        options.sheet.clone_from(&self.sheet);
        options.join_files = (self.join_files || self.no_join_files).then_some(self.join_files);
        options.header = (self.header || self.no_header).then_some(self.header);
        options
    }
}

fn first_and_more(names: &[String]) -> (Option<String>, Vec<String>) {
    let mut names = names.iter().cloned();
    (names.next(), names.collect())
}

/// One trace file, or several that are read as one.
pub trait Paths {
    fn paths(&self) -> Vec<&Path>;
}

impl Paths for Path {
    fn paths(&self) -> Vec<&Path> {
        vec![self]
    }
}

impl Paths for PathBuf {
    fn paths(&self) -> Vec<&Path> {
        vec![self]
    }
}

impl Paths for Vec<PathBuf> {
    fn paths(&self) -> Vec<&Path> {
        self.iter().map(PathBuf::as_path).collect()
    }
}

/// Reads files, or standard input for `-`, and prints their warnings.
pub fn read(paths: &(impl Paths + ?Sized), options: &ReadOptions) -> Result<TraceFile> {
    let (source, paths) = (name(paths), paths.paths());
    let is_stream = paths.iter().any(|path| is_dash(path));
    ensure!(
        !is_stream || paths.len() == 1,
        "standard input cannot be read together with files"
    );
    let spinner = ProgressBar::new_spinner().with_message("reading");
    if !(is_stream && io::stdin().is_terminal()) {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    let file = if is_stream {
        files::read(io::stdin().lock(), options)
    } else {
        files::read_paths(&paths, options)
    };
    spinner.finish_and_clear();
    let file = file.map_err(|error| explained(&error, &source))?;
    if let Some(known) = &options.known_alphabet {
        (known.check_reads(file.traces.alphabet()))
            .map_err(|error| anyhow!("{source}: {error}"))?;
    }
    for warning in &file.warnings {
        let (source, warning) = match warning {
            Warning::InFile { path, warning } => (&name(path), &**warning),
            warning => (&source, warning),
        };
        let warning = in_flags::<ReadFlags>(&warning.message());
        tell("warning", format_args!("{source}: {warning}"));
    }
    Ok(file)
}

/// `source` stands in for the file, if the error names none.
pub fn explained(error: &ReadError, source: &str) -> anyhow::Error {
    let file = error.path.as_deref().map_or(source.to_owned(), name);
    let line = error.line.map(|line| format!("line {line}: "));
    let problem = in_flags::<NamedByReaders>(&error.problem.message());
    let message = format!("{file}: {}{problem}", line.unwrap_or_default());
    match &*error.problem {
        Problem::UnknownLabels { found } if found.len() == 1 => NoSecondClass(message).into(),
        _ => anyhow!(message),
    }
}

/// A failure for want of labels, or of a second class, which `--kind pdfa` does without.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoSecondClass(pub String);

/// Reads a file whose labels or outputs are needed.
pub fn read_labelled(paths: &(impl Paths + ?Sized), options: &ReadOptions) -> Result<TraceFile> {
    let file = read(paths, options)?;
    let (name, labelled) = (name(paths), file.traces.informative().count());
    let is_stepwise = file.traces.kind().is_stepwise();
    let role = if is_stepwise { "output" } else { "label" };
    let learned_from = options
        .remembered
        .as_ref()
        .and_then(|schema| schema.columns.get(role))
        .map(|names| format!(" (the model's were in {})", some_symbols(names)));
    let unused = (!file.unused.is_empty())
        .then(|| format!(" (the other columns are {})", some_symbols(&file.unused)));
    let unused = String::from_iter(learned_from.into_iter().chain(unused));
    ensure!(
        labelled > 0 || !is_stepwise,
        "{name}: there are no outputs{unused}; --output-column says where they are, and `deepdfa predict` needs none"
    );
    ensure!(
        labelled > 0,
        NoSecondClass(format!(
            "{name}: there are no labelled traces{unused}; --label-column, --labels or --label-by-file says where labels are, and `deepdfa predict` classifies unlabelled ones"
        ))
    );
    if let Some(warning) = notes::on_unobserved(&file.traces) {
        tell("warning", format_args!("{name}: {warning}"));
    }
    Ok(file)
}

pub fn name(paths: &(impl Paths + ?Sized)) -> String {
    match paths.paths()[..] {
        [path] if is_dash(path) => "standard input".to_owned(),
        [path] => path.display().to_string(),
        [first, ref others @ ..] => format!(
            "{} and {}",
            first.display(),
            count(others.len(), "other file")
        ),
        [] => String::new(),
    }
}

/// Such as `table, split into chars`.
pub fn describe_format(file: &TraceFile) -> String {
    let mut description = file.format.to_string();
    if let Some(splitting) = file.schema.splitting {
        description += &format!(", split into {splitting}");
    }
    if file.reordered > 0 {
        description += &format!(", {} reordered by time", count(file.reordered, "case"));
    }
    description
}

pub fn load_model(path: &Path) -> Result<Model> {
    Model::load(path).map_err(|error| failure::<ReadFlags>(&error))
}

/// Says what the automaton cannot take as it stands: beliefs, and symbols that it lacks.
pub fn warn_of_mismatch(model: &Model, traces: &Traces, source: &str) {
    if traces.has_beliefs() {
        tell(
            "note",
            format_args!(
                "{source}: beliefs are rounded to their likeliest symbols to run the automaton"
            ),
        );
    }
    let warning = notes::on_unknown_symbols(model, traces);
    if let Some(warning) = warning.or_else(|| model.on_unmatched_names(traces)) {
        tell("warning", format_args!("{source}: {warning}"));
    }
}
