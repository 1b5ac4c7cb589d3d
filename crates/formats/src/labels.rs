use std::collections::HashMap;
use std::path::PathBuf;

use deepdfa_automata::{Kind, Output};
use foldhash::fast::RandomState;

use super::output_names::{OutputNames, without_zero_fraction};
use super::{CaseLabel, Problem, ReadError, ReadOptions, Reading, Warning};

/// Far more than any label column has, and few enough to keep while the rest is read.
const MAX_SPELLINGS: usize = 10_000;

const PAIRS: [(&str, &str); 8] = [
    ("true", "false"),
    ("yes", "no"),
    ("+", "-"),
    ("accept", "reject"),
    ("accepted", "rejected"),
    ("positive", "negative"),
    ("pos", "neg"),
    ("required", "forbidden"),
];

/// Understood too where the traces are a probabilistic automaton's.
const NORMALITY: [(&str, bool); 4] = [
    ("normal", true),
    ("anomalous", false),
    ("anomaly", false),
    ("abnormal", false),
];

/// How spreadsheets, pandas and R write a value that is not there.
const MISSING: [&str; 8] = ["", "?", "na", "<na>", "n/a", "#n/a", "nan", "null"];

/// Gives labels their meaning one at a time, and judges them together at the end.
pub(super) struct Labels<'a> {
    options: &'a ReadOptions,
    meanings: HashMap<String, Option<Label>, RandomState>,
    names: OutputNames,
    /// Each class of label once, in order of appearance.
    classes: Vec<(String, Class)>,
    /// Where the first label that is not understood stands.
    first_unknown: Option<(Option<PathBuf>, Option<usize>)>,
    /// The file that is being read.
    pub path: Option<PathBuf>,
}

/// A label as both a classifier and a DFA would take it. Which it is shows only at the end.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub class: Output,
    /// `None` if it is neither understood nor settled by `positive`.
    pub is_positive: Option<bool>,
}

impl Label {
    fn agrees_with(self, other: Self) -> bool {
        self.class == other.class
            || self.is_positive.is_some() && self.is_positive == other.is_positive
    }
}

/// Labels of one class are spellings of the same thing.
#[derive(PartialEq)]
enum Class {
    Known(bool),
    Own(String),
}

impl Class {
    fn of(label: &str) -> Self {
        let own = || Self::Own(without_zero_fraction(label.trim()).to_lowercase());
        known(label).map_or_else(own, Self::Known)
    }
}

impl<'a> Labels<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            meanings: HashMap::default(),
            names: OutputNames::ignoring_case(),
            classes: Vec::new(),
            first_unknown: None,
            path: None,
        }
    }

    /// `None` for a label that is missing.
    pub fn meaning(&mut self, label: &str, line: usize) -> Result<Option<Label>, ReadError> {
        self.meaning_at(label, Some(line))
            .map_err(|problem| problem.at(line))
    }

    /// The meaning of a file's name.
    pub fn meaning_of_name(&mut self, name: &str) -> Result<Option<Label>, Problem> {
        self.meaning_at(name, None)
    }

    fn meaning_at(&mut self, label: &str, line: Option<usize>) -> Result<Option<Label>, Problem> {
        if let Some(&meaning) = self.meanings.get(label) {
            return Ok(meaning);
        }
        let what = "different labels: is this the label column? (`label_column`)";
        Problem::check_limit(self.meanings.len() + 1, MAX_SPELLINGS, what)?;
        let meaning = self.new_meaning(label.trim(), line)?;
        self.meanings.insert(label.to_owned(), meaning);
        Ok(meaning)
    }

    fn new_meaning(&mut self, label: &str, line: Option<usize>) -> Result<Option<Label>, Problem> {
        let class = Class::of(label);
        let is_positive = self.positive_class().map(|positive| positive == class);
        if is_missing(label) && is_positive != Some(true) {
            return Ok(None);
        }
        if self.classes.iter().all(|(_, seen)| *seen != class) {
            self.classes.push((label.to_owned(), class));
        }
        let normality = is_normal(label).filter(|_| self.options.kind == Some(Kind::Pdfa));
        let meaning = is_positive.or(known(label)).or(normality);
        if meaning.is_none() {
            self.first_unknown
                .get_or_insert_with(|| (self.path.clone(), line));
        }
        Ok(Some(Label {
            class: self.names.number(label)?,
            is_positive: meaning,
        }))
    }

    /// What the labels make of the traces, unless the options say.
    pub fn kind(&self) -> Kind {
        let needs_two = self.options.positive.is_some()
            || matches!(
                self.options.case_label,
                Some(CaseLabel::Any | CaseLabel::All)
            );
        if self.classes.len() > 2 && !needs_two {
            Kind::Classifier
        } else {
            Kind::Dfa
        }
    }

    /// The label of every trace that has one, if they are all of one class and it does not say so.
    pub fn only_if_not_anomalous(&self) -> Option<String> {
        match &self.classes[..] {
            [(label, _)] if is_normal(label) != Some(false) => Some(label.clone()),
            _ => None,
        }
    }

    pub fn into_names(self) -> OutputNames {
        self.names
    }

    fn positive_class(&self) -> Option<Class> {
        self.options.positive.as_deref().map(Class::of)
    }

    /// Whether the file has the remembered positive label, or only remembered negative ones.
    /// `0` and `false` are of one class, but say nothing of each other here.
    pub fn fit(&self, remembered: &Reading) -> bool {
        let is_among = |label: &str, labels: &[String]| {
            labels
                .iter()
                .any(|other| match (number(label), number(other)) {
                    (Some(one), Some(other)) => one == other,
                    _ => label.to_lowercase() == other.trim().to_lowercase(),
                })
        };
        let mut found = self.classes.iter().map(|(label, _)| label);
        // A model of normal traces met no other label, so one that means nothing else is an anomaly's.
        let is_numbered = remembered.positive.as_deref().and_then(number).is_some();
        let is_other = |label: &String| {
            is_normal(label).is_none()
                && (known(label).is_none() || is_numbered && number(label).is_some())
        };
        if self.options.kind == Some(Kind::Pdfa) && found.clone().all(is_other) {
            return true;
        }
        (found.clone()).any(|label| is_among(label, remembered.positive.as_slice()))
            || found.all(|label| is_among(label, &remembered.negative))
    }

    /// Each class but the one that was named as positive.
    pub fn others(&self) -> Vec<String> {
        let positive_class = self.positive_class();
        let others = self.classes.iter();
        let others = others.filter(|(_, class)| Some(class) != positive_class.as_ref());
        others.map(|(label, _)| label.clone()).collect()
    }

    /// Fails unless every label is positive or negative.
    pub fn finish(self) -> Result<Option<Warning>, ReadError> {
        let others = self.others();
        if let Some((path, line)) = self.first_unknown {
            let problem = Problem::UnknownLabels { found: others }.into();
            return Err(ReadError {
                path,
                line,
                problem,
            });
        }
        let Some(positive) = self.options.positive.clone() else {
            return Ok(None);
        };
        let has_positive = others.len() < self.classes.len();
        match (has_positive, others.len()) {
            (true, 1) | (_, 0) => Ok(None),
            (true, _) => Ok(Some(Warning::SeveralNegatives {
                positive,
                negative: others,
            })),
            (false, 1) => Ok(Some(Warning::NoPositives { positive })),
            (false, _) => Err(Problem::PositiveNotFound {
                positive,
                found: others,
            }
            .into()),
        }
    }
}

/// The label of a case that may state it any number of times, with the line of the first.
#[derive(Default)]
pub(super) struct StatedLabel(Option<(Label, usize)>);

impl StatedLabel {
    pub fn add(
        &mut self,
        label: Option<Label>,
        line: usize,
        rule: Option<CaseLabel>,
    ) -> Result<(), ReadError> {
        let Some(label) = label else { return Ok(()) };
        let (so_far, other_line) = self.0.get_or_insert((label, line));
        match rule {
            Some(CaseLabel::Any) if label.is_positive != Some(true) => {}
            Some(CaseLabel::All) if label.is_positive != Some(false) => {}
            Some(_) => *so_far = label,
            None if so_far.agrees_with(label) => {}
            None => {
                let other_line = *other_line;
                return Err(Problem::TwoLabels { other_line }.at(line));
            }
        }
        Ok(())
    }

    pub fn get(&self) -> Option<Label> {
        self.0.map(|(label, _)| label)
    }
}

/// The meaning of a label that need not be named as positive.
pub(super) fn known(label: &str) -> Option<bool> {
    // A spreadsheet may put an apostrophe before `+` and `-`.
    let label = label.trim().trim_start_matches('\'');
    // A word such as `001` is no label, though it is a number.
    let is_word = label.len() > 1 && label.bytes().all(|byte| byte.is_ascii_digit());
    if let (false, Some(number)) = (is_word, number(label)) {
        return (number == 0.0 || number == 1.0).then_some(number == 1.0);
    }
    PAIRS.iter().find_map(|(yes, no)| {
        let is_yes = label.eq_ignore_ascii_case(yes);
        (is_yes || label.eq_ignore_ascii_case(no)).then_some(is_yes)
    })
}

pub(super) fn is_normal(label: &str) -> Option<bool> {
    let word = NORMALITY
        .iter()
        .find(|word| label.eq_ignore_ascii_case(word.0));
    word.map(|word| word.1)
}

/// pandas writes 1.0 once a column has a gap, and some locales write 1,0.
fn number(label: &str) -> Option<f64> {
    label.replace(',', ".").parse().ok()
}

pub(super) fn is_missing(label: &str) -> bool {
    let label = label.trim();
    MISSING.iter().any(|word| label.eq_ignore_ascii_case(word))
}
