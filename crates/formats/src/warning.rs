use std::path::PathBuf;

use super::Splitting;
use super::error::{listed, quoted};

/// Something about a file that was read, which its user should know. Messages name options as
/// those of a [`Problem`](super::Problem) do.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Warning {
    #[error("the header says {claimed} traces, but there are {found}; all were read")]
    WrongCount { claimed: String, found: usize },
    #[error(
        "only {} is positive; {} all count as negative",
        quoted(positive),
        listed(negative)
    )]
    SeveralNegatives {
        positive: String,
        negative: Vec<String>,
    },
    #[error("no trace has the label {}, so all are negative", quoted(positive))]
    NoPositives { positive: String },
    #[error(
        "no labels were found{}: if there are some, give `label_column`, `labels` or `label_by_file`, or `separator` or `format`",
        if names.is_empty() { String::new() } else { format!(" among {}", listed(names)) }
    )]
    NoLabelColumn { names: Vec<String> },
    #[error("events with no symbol, as on line {line}, are left out of their trace")]
    NoSymbol { line: usize },
    #[error(
        "the rows above line {line} were taken as a title: `header = false` reads them as traces"
    )]
    Title { line: usize },
    #[error("{} are different symbols, though only spaces, letter case, a final stop or their Unicode form tell them apart", listed(.0))]
    SimilarSymbols(Vec<String>),
    #[error(
        "traces were split into words because {cells} of them hold whitespace, though most hold none: `splitting = words` or `splitting = chars` settles it"
    )]
    FewSpaces { cells: usize },
    #[error(
        "many traces hold commas, and were split into {splitting}: give `splitting = list` if the commas stand between symbols"
    )]
    Commas { splitting: Splitting },
    #[error(
        "many traces hold `{joiner}`, and were split into {splitting}: give `symbol_separator = '{joiner}'` if it stands between symbols"
    )]
    Joined {
        joiner: &'static str,
        splitting: Splitting,
    },
    #[error(
        "no two rows share a value in column {column}, so each trace has one event: if another column names the trace, give `case_column`"
    )]
    OneEventEach { column: usize },
    #[error(
        "no two records share a value of {}, so each trace has one event: if another key names the trace, give `case_column`",
        quoted(key)
    )]
    OneRecordEach { key: String },
    #[error(
        "the time {} on line {line} is not read, so events stay in file order: give its spelling with `time_format`, such as '%d/%m/%Y %H:%M', or give `file_order`",
        quoted(found)
    )]
    UnreadableTime { line: usize, found: String },
    #[error(
        "some events have no time, as on line {line}, so {cases} of the cases stay in file order"
    )]
    MissingTime { line: usize, cases: usize },
    #[error(
        "events stay in file order, though {} seems to hold times: give it as `time_column`, or give `file_order`",
        quoted(column)
    )]
    UnusedTime { column: String },
    #[error("no times were found, so events stay in file order: `time_column` says where they are")]
    NoTimes,
    #[error(
        "the log runs newest first and some events of a case share a time; those stay in file order, which may be backwards: a finer `time_column` settles it"
    )]
    TiedTimes,
    #[error(
        "the activity {} has several lifecycle phases ({}), which all count as one symbol: `lifecycle = complete` keeps completions only, `lifecycle = join` tells them apart, and `lifecycle = ignore` leaves it so",
        quoted(activity),
        listed(phases)
    )]
    MixedPhases {
        activity: String,
        phases: Vec<String>,
    },
    #[error(
        "no event has a lifecycle phase, so `lifecycle` changes nothing: `lifecycle_column` says where phases are"
    )]
    NoPhases,
    #[error("the last row, on line {line}, seems incomplete: the file may have been cut off")]
    CutOff { line: usize },
    #[error(
        "a quote on line {line} closes only on a later line, and what lies between looks like rows: they were read as one cell"
    )]
    RowsInCell { line: usize },
    #[error(
        "some ids found no match: {traces} of the traces, which stay unlabelled, and {rows} in this table, such as {}",
        listed(examples)
    )]
    UnmatchedIds {
        traces: usize,
        rows: usize,
        examples: Vec<String>,
    },
    #[error(
        "the id {} names several traces: a case does not run on from one file into the next",
        quoted(id)
    )]
    RepeatedId { id: String },
    #[error("every trace is empty: `trace_column` or `symbol_column` says where the symbols are")]
    NoEvents,
    #[error(
        "most events are positive, so `case_label = any` overrules the negative ones: `case_label = all` lets one negative event decide"
    )]
    MostlyPositive,
    #[error(
        "no outputs were found among {}: if there are some, give `output_column`",
        listed(names)
    )]
    NoOutputColumn { names: Vec<String> },
    #[error(
        "events are ordered by {}, though {} seems to hold times too: `time_column` chooses, and may be repeated for a date and a time",
        listed(chosen),
        quoted(column)
    )]
    OtherTime { chosen: Vec<String>, column: String },
    #[error(
        "cases were reordered by times that lack a date or a year, which misorders one that runs past midnight or New Year: give a `time_column` for the date as well, or give `file_order`"
    )]
    PartialTimes,
    #[error(
        "each case's events all have the same time, so they stay in file order: give a finer `time_column`, or give `file_order`"
    )]
    EqualTimes,
    #[error(
        "no event has the phase \"complete\", so `lifecycle = complete` keeps none that has a phase"
    )]
    NoCompletions,
    #[error(
        "the first row was read as a trace, though it may be the numbers that pandas gives columns: `header = true` or `header = false` settles it"
    )]
    NumberedHeader,
    #[error(
        "an output spelled NULL counts as not seen: if it is a real reply, rename it, or use JSON Lines where only null is missing"
    )]
    NullOutputs,
    /// A warning about one of several files.
    #[error("{}: {warning}", path.display())]
    InFile {
        path: PathBuf,
        warning: Box<Warning>,
    },
}
