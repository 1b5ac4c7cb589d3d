//! The labels of a log, as they come.

use std::path::PathBuf;

use deepdfa_automata::{Kind, Output};
use deepdfa_datasets::{message, option};

use crate::cells::names::{Numbering, as_class, as_symbol, is_missing};
use crate::{Problem, ReadError, ReadOptions};

/// Far more than any label column has, and few enough to keep while the rest is read.
const MOST_LABELS: usize = 10_000;

/// A label with its line.
pub(super) type Stated = (Output, u32);

pub(super) struct Labels {
    pub numbering: Numbering,
    /// Where each first stands.
    places: Vec<(Option<PathBuf>, Option<usize>)>,
    /// The labels of traces that had another before.
    pub further: Vec<(u32, Stated)>,
    positive: Option<String>,
    are_plain: bool,
    /// The file that is being read.
    pub path: Option<PathBuf>,
    /// Whether `-` is a sign, even with no `+`.
    pub has_signs: bool,
    pub is_weak: bool,
    pub is_stand_in: bool,
    /// Whether their column's name says that 1 is an anomaly.
    pub mark_anomalies: bool,
}

impl Labels {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            numbering: Numbering::new(
                if options.plain_labels {
                    as_symbol
                } else {
                    as_class
                },
                options
                    .known_outputs
                    .as_ref()
                    .filter(|_| options.kind == Some(Kind::Classifier)),
            ),
            places: Vec::new(),
            further: Vec::new(),
            positive: options
                .positive
                .clone()
                .or(options.recall(|schema| schema.positive.clone())),
            are_plain: options.plain_labels,
            path: None,
            has_signs: false,
            is_weak: false,
            is_stand_in: false,
            mark_anomalies: false,
        }
    }

    pub fn names(&self) -> &[String] {
        &self.numbering.names
    }

    /// `None` for a label that is missing.
    #[inline]
    pub fn number(&mut self, label: &str, line: Option<usize>) -> Result<Option<Output>, Problem> {
        if is_missing(label)
            && !(self.are_plain && label.starts_with(char::is_alphabetic))
            && self
                .positive
                .as_ref()
                .is_none_or(|positive| !positive.eq_ignore_ascii_case(label))
        {
            return Ok(None);
        }
        let number = self.numbering.number(label)?;
        if usize::from(number) == self.places.len() {
            self.places.push((self.path.clone(), line));
        }
        match self.places.len() > MOST_LABELS {
            true => Err(Problem::PastLimit {
                what: message![
                    "different labels: is this the label column? (",
                    option("label_column"),
                    ")"
                ],
                limit: MOST_LABELS,
            }),
            false => Ok(Some(number)),
        }
    }

    /// Gives a trace a label. `first` is the first that it was given.
    #[inline]
    pub fn state(&mut self, trace: usize, first: &mut Option<Stated>, label: Output, line: usize) {
        if first.get_or_insert((label, line as u32)).0 != label {
            self.further.push((trace as u32, (label, line as u32)));
        }
    }

    pub fn at(&self, label: usize, problem: Problem) -> ReadError {
        let (path, line) = self.places[label].clone();
        ReadError {
            path,
            line,
            problem: problem.into(),
        }
    }
}
