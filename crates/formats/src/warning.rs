use std::path::PathBuf;

use deepdfa_datasets::wording::count;
use deepdfa_datasets::{Explain, Message, message, option, option_at};

use crate::error::{listed, quoted};

/// A fact about a file that was read, which its user should know. None is a doubt about the reading: that is an error.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[error("{}", self.message())]
pub enum Warning {
    WrongCount {
        claimed: String,
        found: usize,
    },
    SeveralNegatives {
        positive: String,
        negative: Vec<String>,
    },
    NoPositives {
        positive: String,
    },
    LeftOut {
        why: &'static str,
        rows: usize,
        line: usize,
    },
    OneTrace,
    SimilarSymbols(Vec<String>),
    UnmatchedIds {
        traces: usize,
        rows: usize,
        examples: Vec<String>,
    },
    InFile {
        path: PathBuf,
        warning: Box<Warning>,
    },
}

impl Explain for Warning {
    #[rustfmt::skip]
    fn message(&self) -> Message {
        match self {
            Self::WrongCount { claimed, found } => message![
                "the header says {claimed} traces, but there are {found}; all were read",
            ],
            Self::SeveralNegatives { positive, negative } => message![
                "only ", quoted(positive), " is positive; ", listed(negative), " all count as negative",
            ],
            Self::NoPositives { positive } => message!["no trace has the label ", quoted(positive), ", so all are negative"],
            Self::LeftOut { why, rows, line } => message!["leaving out ", count(*rows, "record"), " {why}, as on line {line}"],
            Self::OneTrace => message!["the whole log is one trace: ", how_to_cut()],
            Self::SimilarSymbols(inner) => message![
                listed(inner), " are different symbols, though only spaces, letter case or a final stop tell them apart",
            ],
            Self::UnmatchedIds { traces, rows, examples } => message![
                "some ids found no match: {traces} of the traces, which stay unlabelled, and {rows} in this table, such as ",
                listed(examples),
            ],
            Self::InFile { path, warning } => message![path.display().to_string(), ": ", warning.message()],
        }
    }
}

pub(crate) fn how_to_cut() -> Message {
    message![
        "say what a case's id looks like, as in ",
        option_at("case_pattern", r"'order-\d+'"),
        ", or cut it into traces with ",
        option("window"),
        ", which takes a number of lines or a time such as 5m",
    ]
}

/// Counts a record that is left out, in one warning for each reason.
pub(crate) fn leave_out(warnings: &mut Vec<Warning>, why: &'static str, line: usize) {
    for warning in warnings.iter_mut() {
        if let Warning::LeftOut { why: own, rows, .. } = warning
            && *own == why
        {
            return *rows += 1;
        }
    }
    warnings.push(Warning::LeftOut { why, rows: 1, line });
}
