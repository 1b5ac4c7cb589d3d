//! How a log conforms to a model.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

use deepdfa_datasets::wording::{Summary, count, some_symbols, symbol};
use serde::Serialize;

use super::{CaseLog, EXAMPLES, Excerpt, MOST_SHOWN, duration, median, share};
use crate::fault::event;
use crate::files::{CaseTimes, ReadOptions};
use crate::{Kind, Model, Picture, Predictions, RuleSummary, Traces};

/// A picture with more is thinned.
const MOST_ARROWS: usize = 30;
/// A text has no more of the steps.
const SLOWEST_TOLD: usize = 3;

/// What [`Model::report`] finds. Displayed, it is a summary, and [`Conformance::to_html`] is the page.
#[derive(Debug, Serialize)]
pub struct Conformance {
    /// The log's name.
    pub log: String,
    /// The model's.
    pub kind: Kind,
    /// The traces of the log.
    pub cases: usize,
    /// Their events.
    pub events: usize,
    /// The cases that are accepted or normal, or whose label or outputs, if they have any, are the model's.
    pub conforming: usize,
    /// Their share, which is 1 with no cases.
    pub conforming_share: f64,
    /// Of the others, those for which the model knows no answer.
    pub unknown: usize,
    /// Each case that does not conform is in one of these, by its first fault. The commonest is first.
    pub violations: Vec<Violation>,
    /// How many cases a classifier gives each class.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub classes: BTreeMap<String, usize>,
    /// Each symbol, by the time that goes to it and then by its events.
    pub steps: Vec<StepFigures>,
    /// Whether the events are spans, so that a step's time is how long it takes.
    pub has_durations: bool,
    /// From a case's first event to its last, among those whose events all have times.
    pub median_case_seconds: Option<f64>,
    /// The model's, with the counts of the cases that have only its symbols.
    pub rules: Vec<RuleSummary>,
    /// What a formula names and no case has, which may be misspelled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<String>,
    /// How far its learner trusted the model, and then its doubts. Empty if the model does not say.
    pub verdict: Vec<String>,
    #[serde(skip)]
    pub(super) has_answers: bool,
    #[serde(skip)]
    pub(super) size: String,
    #[serde(skip)]
    pub(super) rules_heading: Option<&'static str>,
    #[serde(skip)]
    pub(super) picture: Option<Picture>,
}

/// The cases that fail in one way.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Violation {
    /// What they have in common.
    pub reason: String,
    /// How many there are.
    pub cases: usize,
    /// The first few. Only the commonest 50 violations have any.
    pub examples: Vec<Excerpt>,
}

/// One symbol's events. The time of an event is that since the one before it in its case, and a span's is its duration.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StepFigures {
    /// Its name.
    pub symbol: String,
    /// The cases that have it.
    pub cases: usize,
    /// How often it occurs.
    pub events: usize,
    /// Among the events whose time is known.
    pub median_seconds: Option<f64>,
    /// Likewise.
    pub total_seconds: Option<f64>,
}

/// Why a case does not conform.
struct Fault {
    cause: String,
    is_unknown: bool,
    /// The position of a label or an output that is not the model's.
    wrong_answer: Option<usize>,
}

impl Model {
    /// The options for reading a log to [report](Model::report) on. As in `predict`, a model with two answers needs no labels.
    pub fn report_options(&self, options: ReadOptions) -> ReadOptions {
        ReadOptions {
            keep_waits: true,
            ignore_labels: self.automaton.kind().is_binary(),
            ..self.read_options(options)
        }
    }

    /// Which cases conform, why the others do not, and where the time goes.
    pub fn report(&self, log: &CaseLog) -> Conformance {
        let (automaton, kind) = (&self.automaton, self.automaton.kind());
        let traces = &*self.in_levels(&log.traces);
        let predictions = self.predict(traces);
        let (mut groups, mut unknown) = (HashMap::<_, Vec<_>>::new(), 0);
        let mut classes = BTreeMap::new();
        for case in 0..traces.len() {
            if let Some(fault) = fault_of(kind, &predictions, traces, case) {
                unknown += usize::from(fault.is_unknown);
                (groups.entry(fault.cause).or_default()).push((case, fault.wrong_answer));
            }
            if kind == Kind::Classifier
                && let Some(class) = predictions.outputs(case).next().flatten()
            {
                *classes.entry(class.to_owned()).or_default() += 1;
            }
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, cases)| (Reverse(cases.len()), cases[0].0));
        let violation = |(rank, (reason, cases)): (usize, (String, Vec<_>))| {
            let shown = cases
                .iter()
                .take(if rank < MOST_SHOWN { EXAMPLES } else { 0 });
            let example = |&(case, wrong_answer)| example(log, &predictions, case, wrong_answer);
            Violation {
                reason,
                cases: cases.len(),
                examples: shown.map(example).collect(),
            }
        };
        let violations = Vec::from_iter(groups.into_iter().enumerate().map(violation));
        let conforming = traces.len() - violations.iter().map(|own| own.cases).sum::<usize>();

        let has_durations = log.times.iter().any(|own| !own.durations.is_empty());
        let verdict = self.learned["verdict"].as_array().into_iter().flatten();
        Conformance {
            log: log.name.clone(),
            kind,
            cases: traces.len(),
            events: traces.symbol_count(),
            conforming,
            conforming_share: (conforming as f64 / traces.len() as f64).min(1.0),
            unknown,
            violations,
            classes,
            steps: step_figures(log, has_durations),
            has_durations,
            median_case_seconds: median(&mut log.times.iter().map(length).collect()),
            rules: self.rules_among(traces),
            absent: self.absent_names(traces),
            verdict: verdict
                .filter_map(|own| Some(own.as_str()?.to_owned()))
                .collect(),
            has_answers: traces.informative().next().is_some(),
            size: match automaton.rules().filter(|_| kind == Kind::Rules) {
                Some(rules) => format!("a set of {}", count(rules.each.len(), "rule")),
                None => format!("a {} of {}", kind.title(), count(automaton.size(), "state")),
            },
            rules_heading: automaton.rules().map(crate::rules::heading),
            picture: (!automaton.is_plainer_as_rules()).then(|| self.picture_with(traces)),
        }
    }

    /// Unlike [`Model::rules_on`], it counts traces with no label.
    fn rules_among(&self, traces: &Traces) -> Vec<RuleSummary> {
        let mut summaries = self.rules();
        if let Some(rules) = self.automaton.rules() {
            let known = traces.over(self.automaton.alphabet()).0;
            for (summary, rule) in summaries.iter_mut().zip(&rules.each) {
                summary.counts = Some(rule.count((0..known.len()).map(|case| known.word(case))));
            }
        }
        summaries
    }

    fn picture_with(&self, traces: &Traces) -> Picture {
        let names = traces.alphabet().names().iter();
        let ours = Vec::from_iter(names.map(|name| self.automaton.alphabet().symbol(name)));
        let word = |case| (traces.word(case).iter()).map(|&symbol| ours[usize::from(symbol)]);
        (self.automaton).picture_with((0..traces.len()).map(word), MOST_ARROWS)
    }
}

fn fault_of(
    kind: Kind,
    predictions: &Predictions<'_, '_>,
    traces: &Traces,
    case: usize,
) -> Option<Fault> {
    let told = |is_unknown| Fault {
        cause: (predictions.cause(case)).unwrap_or_else(|| "the model has no answer for it".into()),
        is_unknown,
        wrong_answer: None,
    };
    let mut answers = predictions.outputs(case);
    if let Some(both) = kind.two_answers() {
        return (answers.next().flatten() != Some(both.name(true.into()))).then(|| told(false));
    }
    let observed = traces.observed_names(case).chain(std::iter::repeat(None));
    answers.zip(observed).enumerate().find_map(|(at, pair)| {
        let cause = match pair {
            (None, _) => return Some(told(true)),
            (Some(answer), Some(seen)) if answer != seen => {
                let what = match traces.names(case).nth(at).filter(|_| kind.is_stepwise()) {
                    Some(name) => format!("{} gave", symbol(name)),
                    None => "the label is".to_owned(),
                };
                format!(
                    "{what} {} where the model gives {}",
                    symbol(seen),
                    symbol(answer)
                )
            }
            _ => return None,
        };
        Some(Fault {
            cause,
            is_unknown: false,
            wrong_answer: Some(at),
        })
    })
}

fn example(
    log: &CaseLog,
    predictions: &Predictions<'_, '_>,
    case: usize,
    wrong_answer: Option<usize>,
) -> Excerpt {
    let (position, reason) = match wrong_answer {
        Some(at) if log.traces.kind().is_stepwise() => {
            let name = log.traces.names(case).nth(at).unwrap_or_default();
            (at, format!("{} has that output", event(at + 1, name)))
        }
        Some(_) => (0, String::new()),
        None => {
            let explanation = predictions.explanation(case);
            let step = (predictions.breach(case)).map_or(explanation.path.len(), |own| own.step);
            (step, explanation.reason)
        }
    };
    Excerpt {
        reason,
        ..log.excerpt(case, position)
    }
}

/// The seconds until its last event, or until its last span ends.
fn length(case: &CaseTimes) -> f64 {
    let (mut start, mut end) = (0.0, 0.0_f64);
    for (at, wait) in case.waits.iter().enumerate() {
        start += if at == 0 { 0.0 } else { *wait };
        end = end.max(start + case.durations.get(at).unwrap_or(&0.0));
    }
    if start.is_nan() || case.waits.is_empty() {
        f64::NAN
    } else {
        end
    }
}

fn step_figures(log: &CaseLog, has_durations: bool) -> Vec<StepFigures> {
    let names = log.traces.alphabet().names();
    // The latest case, the cases, the events and their waits.
    let mut tallies = vec![(None, 0, 0, Vec::new()); names.len()];
    for case in 0..log.traces.len() {
        let times = log.times_of(case);
        let times = if has_durations {
            &times.durations
        } else {
            &times.waits
        };
        for (at, &symbol) in log.traces.word(case).iter().enumerate() {
            let (latest, cases, events, waits) = &mut tallies[usize::from(symbol)];
            *cases += usize::from(latest.replace(case) != Some(case));
            *events += 1;
            waits.extend(times.get(at));
        }
    }
    let figures = |(name, (_, cases, events, mut waits)): (&String, (_, _, _, Vec<f64>))| {
        let median_seconds = median(&mut waits);
        StepFigures {
            symbol: name.clone(),
            cases,
            events,
            median_seconds,
            total_seconds: median_seconds.map(|_| waits.iter().sum()),
        }
    };
    let mut steps = Vec::from_iter(names.iter().zip(tallies).map(figures));
    steps.retain(|step| step.events > 0);
    let total = |step: &StepFigures| step.total_seconds.unwrap_or(-1.0);
    steps.sort_by(|a, b| total(b).total_cmp(&total(a)).then(b.events.cmp(&a.events)));
    steps
}

impl Conformance {
    pub(super) fn on_absent(&self) -> Option<String> {
        let names = some_symbols(&self.absent);
        (!self.absent.is_empty()).then(|| format!("no case has {names}, which the formula names"))
    }

    /// Of the violations that are not shown, if there are any.
    pub(super) fn other_violations(&self) -> Option<String> {
        let others = self
            .violations
            .get(MOST_SHOWN..)
            .filter(|own| !own.is_empty())?;
        let cases = count(others.iter().map(|own| own.cases).sum(), "case");
        Some(format!(
            "and {cases} for {}",
            count(others.len(), "rarer reason")
        ))
    }
}

impl fmt::Display for Conformance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = Summary::default();
        let mut add = |heading, lines: Vec<String>| {
            let headings = [heading].into_iter().chain(std::iter::repeat(""));
            headings
                .zip(lines)
                .for_each(|(heading, line)| summary.add(heading, line));
        };
        add("conform", vec![share(self.conforming, self.cases)]);
        add("absent", Vec::from_iter(self.on_absent()));
        let violations = self.violations.iter().take(MOST_SHOWN).map(|own| {
            let example = symbol(&own.examples[0].id);
            format!(
                "{}, such as {example}: {}",
                count(own.cases, "case"),
                own.reason
            )
        });
        add(
            "others",
            violations.chain(self.other_violations()).collect(),
        );
        let slowest = self.steps.iter().take(SLOWEST_TOLD).filter_map(|step| {
            let [total, median] = [step.total_seconds?, step.median_seconds?].map(duration);
            let name = symbol(&step.symbol);
            Some(match self.has_durations {
                true => format!("{name} takes {total} in all, with a median of {median}"),
                false => format!("{total} before {name}, with a median of {median}"),
            })
        });
        add("time", slowest.collect());
        add(
            "model",
            [vec![self.size.clone()], self.verdict.clone()].concat(),
        );
        summary.fmt(f)
    }
}
