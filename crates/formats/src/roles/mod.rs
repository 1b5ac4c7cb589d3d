//! What a column may hold, and the names that say so.

mod names;
mod rule;

use deepdfa_datasets::option;

use crate::ReadOptions;
pub(crate) use names::{Names, has_meaning, unknown_columns};
pub(crate) use rule::Rule;

/// Stands between the parts of a symbol or an id, as in the classifiers of XES.
pub(crate) const JOINER: &str = "+";

/// Of the usual names, XES has only these.
const XES_NAMES: [&str; 12] = [
    "concept:name",
    "case:concept:name",
    "case:label",
    "case:pdc:ispos",
    "time:timestamp",
    "lifecycle:transition",
    "lifecycle:state",
    "label",
    "input",
    "output",
    "timestamp",
    "lifecycle",
];

/// The names of columns that may count a case's events, or may be anything.
#[rustfmt::skip]
pub(crate) const MAYBE_COUNTS: [&str; 11] = [
    "order", "position", "pos", "index", "idx", "sorting", "sortorder", "timesec", "timems", "timeus", "timens",
];

/// The names of label columns in which 1 or true marks an anomaly.
#[rustfmt::skip]
const ANOMALY_MARKS: [&str; 16] = [
    "isanomaly", "anomaly", "isanomalous", "anomalous", "isabnormal", "abnormal", "isoutlier", "outlier", "isattack", "attack", "isfraud", "fraud",
    "ismalicious", "malicious", "anomalylabel", "hasanomaly",
];
/// These rank lower, since a file may have both.
#[rustfmt::skip]
const FAILURE_MARKS: [&str; 6] = ["isfailure", "isfailed", "hasfailed", "hasfailure", "isfault", "isfaulty"];

/// Whether a label column's name says that it marks anomalies.
pub(crate) fn marks_anomalies(name: &str) -> bool {
    let mut marks = ANOMALY_MARKS.iter().chain(&FAILURE_MARKS);
    marks.any(|&mark| mark == simplified(name).trim_start_matches("case:"))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Trace,
    Label,
    Case,
    Symbol,
    Time,
    Lifecycle,
    Output,
}

impl Role {
    pub const ALL: [Self; 7] = [
        Self::Trace,
        Self::Label,
        Self::Case,
        Self::Symbol,
        Self::Time,
        Self::Lifecycle,
        Self::Output,
    ];

    /// The roles by which a table and its header are recognised.
    pub const MAIN: [Self; 4] = [Self::Trace, Self::Label, Self::Case, Self::Symbol];

    pub fn name(self) -> &'static str {
        [
            "trace",
            "label",
            "case",
            "symbol",
            "time",
            "lifecycle",
            "output",
        ][self as usize]
    }

    pub fn option(self) -> deepdfa_datasets::Message {
        option(format!("{}_column", self.name()))
    }

    /// The names or numbers that the user gave.
    pub fn given(self, options: &ReadOptions) -> impl Iterator<Item = &String> {
        let (first, more) = match self {
            Self::Trace => (&options.trace_column, &[][..]),
            Self::Label => (&options.label_column, &[][..]),
            Self::Case => (&options.case_column, &[][..]),
            Self::Symbol => (&options.symbol_column, &options.more_symbol_columns[..]),
            Self::Time => (&options.time_column, &options.more_time_columns[..]),
            Self::Lifecycle => (&options.lifecycle_column, &[][..]),
            Self::Output => (&options.output_column, &[][..]),
        };
        first.iter().chain(more)
    }

    pub fn is_given(self, options: &ReadOptions) -> bool {
        self.given(options).next().is_some()
    }

    /// The names or numbers that a model's training file had.
    pub fn remembered(self, options: &ReadOptions) -> &[String] {
        let names = options
            .remembered
            .as_ref()
            .and_then(|schema| schema.columns.get(self.name()));
        names.map_or(&[], Vec::as_slice)
    }

    /// The usual names as [`simplified`] writes them, in ranks. Two of one rank must hold the same values. One that
    /// ends in a colon is FlexFringe's prefix, as in `symb:event`.
    fn ranks(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Trace => &[
                &["trace", "traces", "beliefs"],
                &["word", "string", "sequence", "eventsequence"],
                &["inputs"],
            ],
            Self::Label => &[
                &["type:"],
                &["case:label", "case:pdc:ispos"],
                &["label", "labels", "pdc:ispos"],
                &["class", "accepted"],
                &ANOMALY_MARKS,
                &FAILURE_MARKS,
                &["type"],
            ],
            Self::Case => &[
                &["id:"],
                &["case", "caseid", "case:concept:name", "traceid"],
                &["id"],
            ],
            Self::Symbol => &[
                &["symb:"],
                &["symb", "symbol", "activity", "concept:name"],
                &["event"],
                &["input"],
            ],
            Self::Time => &[
                &["time:timestamp"],
                &[
                    "timestamp",
                    "@timestamp",
                    "datetime",
                    "eventtime",
                    "eventtimestamp",
                ],
                &["starttimestamp", "starttime"],
                &["completetimestamp", "endtimestamp", "endtime"],
                &["ts", "createdat"],
                &["time"],
                &["date"],
            ],
            Self::Lifecycle => &[&["lifecycle:transition"], &["lifecycle", "lifecycle:state"]],
            Self::Output => &[&["outputs"], &["output"]],
        }
    }

    pub fn rank(self, simple: &str) -> Option<usize> {
        let fits =
            |usual: &&str| *usual == simple || usual.ends_with(':') && simple.starts_with(usual);
        self.ranks().iter().position(|rank| rank.iter().any(fits))
    }
}

/// Whether a column of this name counts a case's events.
pub(crate) fn is_count(name: &str) -> bool {
    let name = simplified(name);
    let mut stems = ["step", "sequence", "seq", "event"].into_iter();
    let ends = [
        "", "no", "nr", "num", "number", "index", "idx", "order", "seq",
    ];
    let end = stems.find_map(|stem| name.strip_prefix(stem));
    end.is_some_and(|end| ends.contains(&end)) && name != "event"
        || ["ordinal", "t", "timestep"].contains(&&*name)
}

/// The position, from 0, of a column that was given by number.
pub(crate) fn given_number(given: &str) -> Option<usize> {
    given.parse::<usize>().ok()?.checked_sub(1)
}

/// `Case ID`, `case_id` and `# case-id` are one name. R writes a dot for a space or a colon, and SQL an underscore.
pub(crate) fn simplified(name: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !matches!(c, '_' | '-' | '#' | '.');
    let name: String = name.to_lowercase().chars().filter(is_kept).collect();
    let standard = XES_NAMES
        .into_iter()
        .find(|full| full.split(':').flat_map(str::chars).eq(name.chars()));
    standard.map_or(name, str::to_owned)
}
