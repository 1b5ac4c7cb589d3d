//! The cases that a report is about.

use deepdfa_datasets::wording::{some_symbols, symbol};
use deepdfa_datasets::{Explain, Message, message, option};
use serde::Serialize;

use crate::files::{CaseLabel, CaseTimes, ReadOptions, TraceFile};
use crate::{Kind, Origin, Traces};

/// An excerpt has at most so many events, of which so many come before the one that matters.
const EXCERPT: (usize, usize) = (24, 16);
/// Of two values, one with such a word is the earlier.
const EARLIER: [&str; 8] = [
    "before",
    "old",
    "pre",
    "previous",
    "last",
    "baseline",
    "control",
    "yesterday",
];

/// Traces with a name, and their times if they have any.
#[derive(Debug, Clone)]
pub struct CaseLog {
    /// What a page calls it.
    pub name: String,
    /// A trace for each case.
    pub traces: Traces,
    /// As [`TraceFile::times`].
    pub times: Vec<CaseTimes>,
    /// Whether its symbols are the templates of free text.
    pub has_templates: bool,
}

/// A case, or the part of a long one that matters.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Excerpt {
    /// Its id, or else its line.
    pub id: String,
    /// The number of its events.
    pub length: usize,
    /// The number, from 1, of the first of `events`.
    pub first_event: usize,
    /// Their symbols.
    pub events: Vec<String>,
    /// What is wrong with it, if it shows a violation.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

/// Why a log does not split in two.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[error("{}", self.message())]
pub enum SplitError {
    NotTwo(Vec<String>),
    NoSuchValue(String, Vec<String>),
    SameSides,
}

impl Explain for SplitError {
    #[rustfmt::skip]
    fn message(&self) -> Message {
        match self {
            Self::NotTwo(values) if values.is_empty() => message!["no case has a value for ", option("by")],
            Self::NotTwo(values) if values.len() == 1 => message![
                option("by"), " needs two values, and has only ", some_symbols(values),
            ],
            Self::NotTwo(values) => message![
                option("by"), " has more than two values (", some_symbols(values), "): choose with ",
                option("before_value"), " and ", option("after_value"), ", or with one of them against the rest",
            ],
            Self::NoSuchValue(value, values) => message![
                "no case has the value ", symbol(value).into_owned(), "; there are ", some_symbols(values),
            ],
            Self::SameSides => message![option("before_value"), " and ", option("after_value"), " are the same"],
        }
    }
}

impl CaseLog {
    /// The file must have been read with [`ReadOptions::keep_waits`] to have times.
    pub fn new(name: impl Into<String>, file: TraceFile) -> Self {
        Self {
            name: name.into(),
            traces: file.traces,
            times: file.times,
            has_templates: !file.schema.templates.is_empty(),
        }
    }

    /// The options for reading a log that is to be compared, with the same names as one that was read `earlier`.
    pub fn read_options(options: ReadOptions, earlier: Option<&TraceFile>) -> ReadOptions {
        ReadOptions {
            keep_waits: true,
            ignore_labels: true,
            known_alphabet: earlier.map(|file| file.traces.alphabet().clone()),
            remembered: earlier.map(|file| file.schema.clone()),
            ..options
        }
    }

    /// The options for reading a log that is to be [split](CaseLog::split) by a column. A case goes by its last value.
    pub fn read_options_by(options: ReadOptions, column: &str) -> ReadOptions {
        ReadOptions {
            keep_waits: true,
            plain_labels: true,
            kind: Some(Kind::Classifier),
            label_column: Some(column.to_owned()),
            case_label: Some(CaseLabel::Last),
            ..options
        }
    }

    /// The cases of two classes. A side that is not given has all the others. With neither, there must be two
    /// classes, and the earlier is the one whose cases clearly start first. Failing that, it is the one called `before`,
    /// `old` or the like, or else the first in natural order.
    pub fn split(
        &self,
        before: Option<&str>,
        after: Option<&str>,
    ) -> Result<[Self; 2], SplitError> {
        let class = |case| self.traces.observed_names(case).next().flatten();
        let counted = (self.traces.outputs().names().iter()).zip(self.traces.output_counts());
        let mut values = Vec::from_iter(counted.filter(|own| own.1 > 0).map(|own| own.0.clone()));
        values.sort_by_cached_key(|value| natural_order(value));
        let find = |asked: &str| {
            let is_same = |own: &&String| own.to_lowercase() == asked.to_lowercase();
            let found = values
                .iter()
                .find(|own| *own == asked)
                .or(values.iter().find(is_same));
            found.ok_or_else(|| SplitError::NoSuchValue(asked.to_owned(), values.clone()))
        };
        let sides = match (
            before.map(find).transpose()?,
            after.map(find).transpose()?,
            &values[..],
        ) {
            (None, None, [first, second]) => {
                let start = |value: &str, quarters: usize| {
                    let cases = (0..self.traces.len()).filter(|&case| class(case) == Some(value));
                    let mut starts =
                        Vec::from_iter(cases.filter_map(|case| self.times_of(case).start));
                    starts.sort_unstable_by(f64::total_cmp);
                    starts.get(starts.len() * quarters / 4).copied()
                };
                // Groups that run side by side differ in their times only by chance.
                match start(second, 3).zip(start(first, 1)) {
                    Some((late, early)) if late < early => [Some(second), Some(first)],
                    _ => [Some(first), Some(second)],
                }
            }
            (None, None, _) | (_, _, [_]) => return Err(SplitError::NotTwo(values)),
            (before, after, _) if before == after => return Err(SplitError::SameSides),
            (before, after, _) => [before, after],
        };
        let [before, after] = sides.map(|side| side.map(String::as_str));
        Ok([(before, after), (after, before)].map(|(own, other)| {
            let is_in = |class: &str| own.map_or(Some(class) != other, |own| own == class);
            let cases = (0..self.traces.len()).filter(|&case| class(case).is_some_and(is_in));
            let value = own.map_or(
                format!("all but {}", other.unwrap_or_default()),
                str::to_owned,
            );
            Self {
                name: format!("{}, {value}", self.name),
                traces: self.traces.select(cases.clone()),
                times: cases.map(|case| self.times_of(case).clone()).collect(),
                has_templates: self.has_templates,
            }
        }))
    }

    /// Empty if the case has no times.
    pub(super) fn times_of(&self, case: usize) -> &CaseTimes {
        static NONE: CaseTimes = CaseTimes {
            start: None,
            waits: Vec::new(),
            durations: Vec::new(),
        };
        self.times.get(case).unwrap_or(&NONE)
    }

    /// It has the event at this position, from 0.
    pub(super) fn excerpt(&self, case: usize, position: usize) -> Excerpt {
        let length = self.traces.word(case).len();
        let skipped = (position.saturating_sub(EXCERPT.1)).min(length.saturating_sub(EXCERPT.0));
        let events = self.traces.names(case).skip(skipped).take(EXCERPT.0);
        Excerpt {
            id: match self.traces.origin(case) {
                Origin::Id(id) => id.to_string(),
                origin => origin.to_string(),
            },
            length,
            first_event: skipped + 1,
            events: events.map(str::to_owned).collect(),
            reason: String::new(),
        }
    }
}

/// By which `week 9` comes before `week 10`.
fn natural_order(value: &str) -> impl Ord + use<> {
    let value = value.to_lowercase();
    let is_earlier = (value.split(|c: char| !c.is_alphabetic())).any(|own| EARLIER.contains(&own));
    let pieces = (value.as_bytes()).chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let piece = |own: &[u8]| {
        (
            String::from_utf8_lossy(own).parse::<u128>().ok(),
            own.to_vec(),
        )
    };
    (!is_earlier, Vec::from_iter(pieces.map(piece)))
}
