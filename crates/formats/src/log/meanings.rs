//! What the labels of a log mean, judged all together.

use deepdfa_automata::{Kind, Output};
use deepdfa_datasets::{Message, message, option, option_at};

use super::labels::{Labels, Stated};
use crate::cells::labels::{is_normal, known, truth};
use crate::cells::names::{as_class, may_be_missing};
use crate::error::{listed, quoted};
use crate::{CaseLabel, Format, Problem, ReadError, ReadOptions, Schema, Warning};

/// Labels past the first two are strays if they are on fewer than one trace in this many, and that many times rarer than the second.
const STRAY: (usize, usize) = (50, 5);

pub(super) struct Meanings {
    /// For each label, the first that says the same, unless it stands for a missing one.
    pub class: Vec<Option<Output>>,
    /// Whether each is positive, if that is known.
    pub sign: Vec<Option<bool>>,
    positive: Option<String>,
}

fn says_the_same(one: &str, other: &str) -> bool {
    known(one).map_or_else(
        || as_class(one) == as_class(other.trim()),
        |sign| known(other.trim()) == Some(sign),
    )
}

impl Labels {
    pub fn meanings(&self, options: &ReadOptions) -> Result<Meanings, ReadError> {
        let names = self.names();
        let remembered = options
            .remembered
            .as_ref()
            .filter(|schema| self.fit(schema, options));
        let are_marks = self.mark_anomalies
            && options.kind.is_none_or(Kind::is_binary)
            && (names.iter()).all(|name| may_be_missing(name) || truth(name).is_some());
        let unmarked = names.iter().find(|name| truth(name) == Some(false));
        let positive = options
            .positive
            .clone()
            .or((are_marks && !names.is_empty())
                .then(|| unmarked.map_or("0", String::as_str).to_owned()))
            .or(remembered.and_then(|schema| schema.positive.clone()));
        let is_positive = |name: &str| {
            positive
                .as_ref()
                .map(|positive| says_the_same(name, positive))
        };
        let firsts = [true, false].map(|sign| {
            names
                .iter()
                .position(|name| !may_be_missing(name) && known(name) == Some(sign))
        });
        let first = |label: usize| {
            known(&names[label])
                .and_then(|sign| firsts[usize::from(!sign)])
                .unwrap_or(label)
        };
        let plain = Vec::from_iter(
            (0..names.len())
                .filter(|&label| first(label) == label && !may_be_missing(&names[label])),
        );
        let is_there = |label: usize| {
            let (name, is_dash) = (&names[label], names[label] == "-");
            let is_class = options.kind == Some(Kind::Classifier)
                && (options.known_outputs.is_none()
                    || self.numbering.known.spelling(name).is_some());
            Ok::<_, ReadError>(match plain[..] {
                _ if !may_be_missing(name) || is_class || is_positive(name) == Some(true) => true,
                _ if is_dash
                    && (self.has_signs
                        || plain.is_empty()
                        || names.iter().any(|own| own.ends_with('+'))) =>
                {
                    true
                }
                [_] if remembered.is_some_and(|schema| {
                    !schema.negative.is_empty() && !schema.negative.contains(name)
                }) =>
                {
                    false
                }
                [only] => known(&names[only]).or(is_normal(&names[only])).is_none(),
                [] | [_, _] => false,
                _ if positive.is_some() || is_dash || options.kind.is_some() || self.is_weak => {
                    positive.is_some()
                }
                _ => {
                    return Err(self.at(
                        label,
                        Problem::Ambiguous(message![
                            quoted(name),
                            " could be a class or a missing label: ",
                            option_at("kind", "classifier"),
                            " keeps it as a class, and an empty cell is missing",
                        ]),
                    ));
                }
            })
        };
        let class = (0..names.len())
            .map(|label| Ok(is_there(label)?.then(|| first(label) as Output)))
            .collect::<Result<_, ReadError>>()?;
        let sign = names.iter().map(|name| {
            is_positive(name)
                .or(known(name))
                .or(is_normal(name).filter(|_| options.needs_no_labels()))
        });
        Ok(Meanings {
            class,
            sign: sign.collect(),
            positive,
        })
    }

    /// Whether the log has the remembered positive label, or only remembered negative ones. `False` is `0`, but `-` is neither.
    fn fit(&self, remembered: &Schema, options: &ReadOptions) -> bool {
        let is_same = |label: &str, other: &str| {
            as_class(label) == as_class(other.trim())
                || !self.is_stand_in && truth(label).is_some() && truth(label) == truth(other)
        };
        let Some(positive) = &remembered.positive else {
            return false;
        };
        let mut found = self
            .names()
            .iter()
            .filter(|label| !may_be_missing(label) || self.has_signs);
        // A model of normal traces met no other label, so one that means nothing else is an anomaly's.
        let is_other = |label: &String| {
            is_normal(label).is_none()
                && (known(label).is_none() || truth(positive).and(truth(label)).is_some())
        };
        self.names().iter().any(|label| is_same(label, positive))
            || options.needs_no_labels() && found.clone().all(is_other)
            || found.all(|label| {
                remembered
                    .negative
                    .iter()
                    .any(|other| is_same(label, other))
            })
    }

    /// Leaves each trace one label, or none.
    pub fn merge(
        &self,
        labels: &mut [Option<Stated>],
        meanings: &mut Meanings,
        rule: Option<CaseLabel>,
    ) -> Result<(), ReadError> {
        let is_there = |&(label, _): &Stated| meanings.class[usize::from(label)].is_some();
        let says = |(label, _): Stated| {
            (
                meanings.class[usize::from(label)],
                meanings.sign[usize::from(label)],
            )
        };
        labels
            .iter_mut()
            .for_each(|label| *label = label.filter(is_there));
        for &(trace, label) in self.further.iter().filter(|own| is_there(&own.1)) {
            let so_far = labels[trace as usize].get_or_insert(label);
            let ((class, sign), (first_class, first_sign)) = (says(label), says(*so_far));
            match rule {
                Some(CaseLabel::Any) if sign != Some(true) => {}
                Some(CaseLabel::All) if sign != Some(false) => {}
                Some(_) => *so_far = label,
                None if class == first_class || sign.is_some() && sign == first_sign => {}
                // A `type` that varies within a case is its events'.
                None if self.is_weak => {
                    labels.fill(None);
                    meanings.class.fill(None);
                    break;
                }
                None => {
                    let cause = message![
                        "this trace has another label on line ",
                        so_far.1.to_string(),
                        ", and can have only one: ",
                        option_at("case_label", "any"),
                        " or ",
                        option_at("case_label", "last"),
                        " decides between them, and ",
                        option("label_column"),
                        " chooses where labels are read from",
                    ];
                    return Err(Problem::Ambiguous(cause)
                        .at(label.1 as usize)
                        .in_file(self.path.as_deref()));
                }
            }
        }
        Ok(())
    }

    /// The kind that the traces show, unless it is `asked` for. Puts what the labels mean into the schema.
    pub fn judge(
        &self,
        labels: &[Option<Stated>],
        meanings: &mut Meanings,
        (asked, options): (Option<Kind>, &ReadOptions),
        schema: &mut Schema,
    ) -> Result<(Kind, Option<Warning>), ReadError> {
        let names = self.names();
        let classes = Vec::from_iter(
            (0..names.len()).filter(|&label| meanings.class[label] == Some(label as Output)),
        );
        let needs_two = meanings.positive.is_some()
            || matches!(options.case_label, Some(CaseLabel::Any | CaseLabel::All));
        let kind = asked.unwrap_or(if classes.len() > 2 && !needs_two {
            Kind::Classifier
        } else {
            Kind::Dfa
        });
        if kind == Kind::Classifier && asked.is_none() && !options.label_by_file {
            self.check_strays(&classes, labels, meanings)?;
        }
        if !kind.is_binary() {
            return Ok((kind, None));
        }
        let named = |is_wanted: &dyn Fn(usize) -> bool| {
            Vec::from_iter(
                classes
                    .iter()
                    .filter(|&&label| is_wanted(label))
                    .map(|&label| names[label].clone()),
            )
        };
        if let Some(positive) = meanings.positive.clone() {
            let negative = named(&|label| meanings.sign[label] == Some(false));
            (schema.positive, schema.negative) = (Some(positive.clone()), negative.clone());
            return match (negative.len() < classes.len(), negative.len()) {
                (true, 1) | (_, 0) => Ok((kind, None)),
                (true, _) => Ok((kind, Some(Warning::SeveralNegatives { positive, negative }))),
                (false, 1) => Ok((kind, Some(Warning::NoPositives { positive }))),
                (false, _) => Err(Problem::Unfit(message![
                    "no trace has the label ",
                    quoted(&positive),
                    " given with ",
                    option("positive"),
                    "; the labels are ",
                    listed(&negative),
                ])
                .into()),
            };
        }
        // Whatever a training file calls its one class, that is what normal traces are called. Rules can learn from bad
        // traces too, so for them a label that says so, or sets some apart, is not that.
        let says_more = |label: &str| {
            is_normal(label) == Some(false)
                || kind == Kind::Rules && (known(label) == Some(false) || labels.contains(&None))
        };
        if let [only] = classes[..]
            && kind.needs_no_labels()
            && options.known_alphabet.is_none()
            && !says_more(&names[only])
        {
            schema.positive = Some(names[only].clone());
            meanings.sign.fill(None);
            return Ok((kind, None));
        }
        if kind == Kind::Pdfa && !matches!(schema.format, Some(Format::Abbadingo)) {
            self.check_marks(labels)?;
        }
        if let Some(normal) = named(&|label| is_normal(&names[label]) == Some(true))
            .pop()
            .filter(|_| kind == Kind::Rules)
        {
            (schema.negative, schema.positive) =
                (named(&|label| names[label] != normal), Some(normal));
        }
        match classes
            .iter()
            .find(|&&label| meanings.sign[label].is_none())
        {
            Some(&label) => Err(self.at(
                label,
                Problem::UnknownLabels {
                    found: named(&|_| true),
                },
            )),
            None => Ok((kind, None)),
        }
    }

    /// 1 is usual for a good trace, and as usual for an anomaly.
    fn check_marks(&self, labels: &[Option<Stated>]) -> Result<(), Problem> {
        let (truths, mut counts) = (
            Vec::from_iter(self.names().iter().map(|name| truth(name))),
            [0, 0],
        );
        let stated = labels
            .iter()
            .flatten()
            .filter_map(|own| truths[usize::from(own.0)]);
        stated.for_each(|truth| counts[usize::from(truth)] += 1);
        let name = |truth| Some(&self.names()[truths.iter().position(|&own| own == Some(truth))?]);
        match name(false).zip(name(true)) {
            Some((no, yes)) if counts[1] <= 2 * counts[0] => Err(Problem::Ambiguous(message![
                "the label {yes} may mark the normal traces or the anomalies: ",
                option("positive"),
                " {no} says that {no} is normal, and ",
                option("positive"),
                " {yes} that {yes} is",
            ])),
            _ => Ok(()),
        }
    }

    /// One odd row is not to make a classifier of what would be a DFA.
    fn check_strays(
        &self,
        classes: &[usize],
        labels: &[Option<Stated>],
        meanings: &Meanings,
    ) -> Result<(), ReadError> {
        let mut counts = vec![0; self.names().len()];
        labels
            .iter()
            .flatten()
            .filter_map(|own| meanings.class[usize::from(own.0)])
            .for_each(|class| counts[usize::from(class)] += 1);
        let mut ranked = classes.to_vec();
        ranked.sort_by_key(|&class| {
            std::cmp::Reverse((counts[class], meanings.sign[class].is_some()))
        });
        let (second, odd) = (
            counts[ranked[1]],
            ranked[2..]
                .iter()
                .map(|&class| counts[class])
                .sum::<usize>(),
        );
        let is_rare = odd * STRAY.0 <= counts.iter().sum() && odd * STRAY.1 <= second;
        let is_pair = ranked[..2]
            .iter()
            .all(|&class| meanings.sign[class].is_some());
        // Beside a known pair, a class needs more than a few traces, and a name like theirs.
        let is_number = |class: usize| self.names()[class].parse::<f64>().is_ok();
        let is_unlike = |&class: &usize| {
            let name = self.names()[class].trim_start_matches('-');
            match is_number(ranked[0]) {
                true => !name.starts_with(char::is_numeric),
                false => !name.starts_with(char::is_alphanumeric),
            }
        };
        let are_few = odd * 3 <= second && (odd <= 3 || ranked[2..].iter().all(is_unlike));
        if !(is_rare
            || is_pair && are_few
            || counts[ranked[2]] <= 1 && odd < second
            || is_pair && odd == 1 && counts[ranked[0]] > 1)
        {
            return Ok(());
        }
        let [usual, odd] = [&ranked[..2], &ranked[2..]].map(|classes| {
            listed(&Vec::from_iter(
                classes.iter().map(|&class| self.names()[class].clone()),
            ))
        });
        let advice: Message = message![
            "correct it, or give ",
            option_at("kind", "classifier"),
            " if it is a class, or ",
            option("positive"),
            " if all but one label are negative"
        ];
        Err(self.at(
            ranked[2],
            Problem::Ambiguous(message![
                "nearly every label is one of {usual}, but there is also {odd}: ",
                advice
            ]),
        ))
    }
}
