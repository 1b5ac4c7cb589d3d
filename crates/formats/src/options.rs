use std::path::PathBuf;

use deepdfa_automata::{Alphabet, Kind};

use deepdfa_datasets::{message, option, option_at};

use crate::{CaseLabel, Format, Lifecycle, Problem, Schema, Splitting, Window};

/// What to tell the readers when the defaults do not fit.
///
/// A column is given by its name in any letter case, or by its number from 1. A nested key is `outer.inner`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The format, in place of recognising it from the text.
    pub format: Option<Format>,
    /// What the traces are to show. Without it, two labels or `positive` make a DFA's traces, more
    /// labels a classifier's, and outputs with no labels a Mealy machine's.
    pub kind: Option<Kind>,
    /// The text's encoding, such as `windows-1252`, in place of UTF-8 or what XES declares.
    pub text_encoding: Option<String>,
    /// The character between a table's cells, in place of trying tab, semicolon, comma and bar.
    pub separator: Option<u8>,
    /// Whether a table has a header, in place of judging by its first rows.
    pub header: Option<bool>,
    /// The sheet of a workbook, where several hold traces.
    pub sheet: Option<String>,
    /// Whether an id that several files have is one case. Without it, it is, unless nearly all ids recur.
    pub join_files: Option<bool>,
    /// The column or JSON key that holds a whole trace.
    pub trace_column: Option<String>,
    /// The column, JSON key or XES attribute that holds the label.
    pub label_column: Option<String>,
    /// The column, JSON key or XES attribute that holds a trace's id.
    pub case_column: Option<String>,
    /// A regular expression whose match, or its first group, is a case's id: in `case_column`, or else anywhere in the record.
    pub case_pattern: Option<String>,
    /// Cuts events that have no case id into traces.
    pub window: Option<Window>,
    /// The column, JSON key or XES attribute that holds one event's symbol. With [`Format::Log`], it holds messages.
    pub symbol_column: Option<String>,
    /// Further parts of the symbol, each joined on with `+`.
    pub more_symbol_columns: Vec<String>,
    /// The column, JSON key or XES attribute that holds an event's output, or a trace's outputs.
    pub output_column: Option<String>,
    /// The XES classifier whose keys make the symbol.
    pub classifier: Option<String>,
    /// The column, JSON key or XES attribute that orders a case's events.
    pub time_column: Option<String>,
    /// Further columns, each a part of the time or else one that breaks its ties.
    pub more_time_columns: Vec<String>,
    /// How times are spelled, as for `strptime`. The usual spellings need none.
    pub time_format: Option<String>,
    /// Keeps a case's events in file order, whatever their times.
    pub file_order: bool,
    /// The column, JSON key or XES attribute that holds an event's phase.
    pub lifecycle_column: Option<String>,
    /// What to do with phases such as `start` and `complete`.
    pub lifecycle: Option<Lifecycle>,
    /// A table of case ids and labels, to be read in place of the traces' own labels.
    /// `label_column` then names one of its columns.
    pub labels: Option<PathBuf>,
    /// Labels each trace with its file's name, without the extension.
    pub label_by_file: bool,
    /// How labels on events become the case's. Without it they must agree.
    pub case_label: Option<CaseLabel>,
    /// The label of the traces to accept. Every other label is negative.
    pub positive: Option<String>,
    /// Leaves every trace without its label or outputs, whatever the file says.
    pub ignore_labels: bool,
    /// Fills in [`TraceFile::times`](crate::TraceFile::times).
    pub keep_waits: bool,
    /// Reads labels as symbols are read, so that `1.10` is not `1.1`, and `NA` is not missing.
    pub plain_labels: bool,
    /// How a trace cell splits into symbols.
    pub splitting: Option<Splitting>,
    /// The text between the symbols of a trace cell. It overrides `splitting`.
    pub symbol_separator: Option<String>,
    /// The alphabet of a model at hand. Its spellings are kept, and it helps to decide the splitting.
    pub known_alphabet: Option<Alphabet>,
    /// The classes or outputs of a model at hand, whose spellings are kept.
    pub known_outputs: Option<Alphabet>,
    /// Keeps every numeric output as it is, or fails. Otherwise they are [thinned](deepdfa_datasets::Thinning) to fit.
    pub exact_numbers: bool,
    /// How a model's training file was read. It fills in the options left open.
    pub remembered: Option<Schema>,
}

impl ReadOptions {
    /// What a model's schema says, if there is one.
    pub(crate) fn recall<T>(&self, part: impl FnOnce(&Schema) -> Option<T>) -> Option<T> {
        self.remembered.as_ref().and_then(part)
    }

    pub(crate) fn needs_no_labels(&self) -> bool {
        self.kind.is_some_and(Kind::needs_no_labels)
    }

    pub(crate) fn check_grouping(&self) -> Result<(), Problem> {
        if self.window.is_some() && (self.case_pattern.is_some() || self.case_column.is_some()) {
            let ids = option(if self.case_pattern.is_some() {
                "case_pattern"
            } else {
                "case_column"
            });
            return Err(Problem::Unfit(message![
                option("window"),
                " is for events with no case id, and cannot go with ",
                ids
            ]));
        }
        Ok(())
    }

    /// Fails on an option that the kind would ignore.
    pub(crate) fn check_kind(&self) -> Result<(), Problem> {
        self.check_grouping()?;
        let by_column = self.output_column.as_ref().map(|_| Kind::Mealy);
        let Some(kind) = self.kind.or(by_column) else {
            return Ok(());
        };
        let (has_many, is_stepwise) = (!kind.is_binary(), kind.is_stepwise());
        let has_rule = |rule| self.case_label == Some(rule) && has_many;
        let misfits = [
            (option("positive"), self.positive.is_some() && has_many),
            (option_at("case_label", "any"), has_rule(CaseLabel::Any)),
            (option_at("case_label", "all"), has_rule(CaseLabel::All)),
            (option("labels"), self.labels.is_some() && is_stepwise),
            (option("label_by_file"), self.label_by_file && is_stepwise),
            (option("output_column"), by_column.is_some() && !is_stepwise),
        ];
        match misfits.into_iter().find(|misfit| misfit.1) {
            Some((named, _)) => Err(Problem::Unfit(message![
                named,
                " has no meaning for a ",
                kind.title()
            ])),
            None => Ok(()),
        }
    }
}
