//! How two logs differ.

mod findings;
mod fisher;
mod index;
mod questions;
mod showing;

use std::collections::BTreeSet;

use serde::Serialize;

use super::{CaseLog, EXAMPLES, Excerpt, MOST_SHOWN, duration};
use crate::Traces;
use crate::files::joint_templates;
use findings::Finding;
use fisher::Tally;
use index::Index;
use questions::{EDGE, Question, Step};

/// What [`diff`] finds. Displayed, it is a list, and [`Diff::to_html`] is the page.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diff {
    /// The earlier log.
    pub before: Side,
    /// The later one.
    pub after: Side,
    /// The tests that had enough cases to show anything.
    pub tested: usize,
    /// Strongest first.
    pub changes: Vec<Change>,
}

/// One of two logs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Side {
    /// Its [`CaseLog::name`].
    pub name: String,
    /// Its traces.
    pub cases: usize,
    /// Their events.
    pub events: usize,
}

/// A statement that holds of another share of the cases than before.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    /// What it is about.
    pub kind: ChangeKind,
    /// Which way it went.
    pub trend: Trend,
    /// Such as "a case has `pay`".
    pub statement: String,
    /// The steps that it names. Where it is about one of them, that is the first.
    pub symbols: Vec<String>,
    /// The earlier cases of which it holds.
    pub before: usize,
    /// The earlier cases to which it applies.
    pub before_of: usize,
    /// The later cases of which it holds.
    pub after: usize,
    /// The later cases to which it applies.
    pub after_of: usize,
    /// By Fisher's exact test, corrected for the number of tests.
    pub p_value: f64,
    /// For a time: its median over the cases, before and after.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub median_seconds: Option<[f64; 2]>,
    /// Later cases of the sort that became more common. Only the first 50 changes have any.
    pub examples: Vec<Excerpt>,
    /// Likewise, earlier cases of the sort that became less common.
    pub examples_before: Vec<Excerpt>,
    /// The other differences that name the same step, or that go when it is ignored. These have no examples.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Change>,
}

/// What a [`Change`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// Whether a case has a step.
    Step,
    /// Whether a case with one step has another, or a case has one of two.
    Rule,
    /// Which of two steps comes first, or last.
    Order,
    /// How often a step comes.
    Count,
    /// What comes directly after a step.
    Neighbours,
    /// The time from the event before, or that which a span takes.
    Time,
}

/// How the share of a [`Change`] moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    /// From no case.
    Appeared,
    /// To no case.
    Vanished,
    /// From every case.
    NoLongerAlways,
    /// To every case.
    NowAlways,
    /// Otherwise up.
    Rose,
    /// Otherwise down.
    Fell,
    /// A time went up.
    Slower,
    /// A time went down.
    Faster,
}

/// The steps, rules, orders, counts and times that differ between two logs. Symbols are matched by name, and
/// templates are found in both logs together.
///
/// Cases are taken to be independent, and their events are not. Two samples of one source then show a
/// change at most once in a hundred times.
pub fn diff(before: &CaseLog, after: &CaseLog) -> Diff {
    let logs = [before, after];
    let raw = logs.into_iter().filter(|log| log.has_templates);
    let templates = joint_templates(raw.flat_map(|log| counted_symbols(&log.traces)));
    let symbols = logs.map(|log| {
        let own = log.traces.alphabet().names().iter();
        Vec::from_iter(own.map(|name| templates.get(name).unwrap_or(name).as_str()))
    });
    let names = Vec::from_iter(BTreeSet::from_iter(symbols.concat()));
    let step = |name: &str| names.partition_point(|&other| other < name) as Step;
    let steps = symbols.map(|own| Vec::from_iter(own.into_iter().map(step)));
    let spelled = [(before, &steps[0][..]), (after, &steps[1][..])];
    let index = Index::new(spelled, &vec![false; names.len()]);
    let (found, tested) = findings::significant(&index, logs.map(|log| log.traces.len()));
    let found = findings::explained(found, spelled, names.len());
    let changes = found.iter().enumerate().map(|(rank, finding)| {
        let mut change = change(finding, &index, &names);
        if rank < MOST_SHOWN {
            [change.examples_before, change.examples] =
                [0, 1].map(|side| examples(finding, &index, side, spelled[side]));
            let shown = change
                .examples
                .iter_mut()
                .chain(&mut change.examples_before);
            for event in shown.flat_map(|own| &mut own.events) {
                templates
                    .get(event)
                    .inspect(|template| event.clone_from(template));
            }
        }
        change
    });
    let [before, after] = logs.map(|log| Side {
        name: log.name.clone(),
        cases: log.traces.len(),
        events: log.traces.symbol_count(),
    });
    Diff {
        before,
        after,
        tested,
        changes: changes.collect(),
    }
}

fn counted_symbols(traces: &Traces) -> impl Iterator<Item = (&str, usize)> {
    let mut counts = vec![0; traces.alphabet().len()];
    let events = (0..traces.len()).flat_map(|case| traces.word(case));
    events.for_each(|&own| counts[usize::from(own)] += 1);
    traces
        .alphabet()
        .names()
        .iter()
        .map(String::as_str)
        .zip(counts)
}

fn change(finding: &Finding, index: &Index, names: &[&str]) -> Change {
    let (Tally { yes, asked }, kind) = (finding.tally, finding.question.kind());
    Change {
        kind,
        trend: match (kind, finding.tally.has_risen()) {
            (ChangeKind::Time, true) => Trend::Slower,
            (ChangeKind::Time, false) => Trend::Faster,
            _ if yes[0] == 0 => Trend::Appeared,
            _ if yes[1] == 0 => Trend::Vanished,
            _ if yes[0] == asked[0] => Trend::NoLongerAlways,
            _ if yes[1] == asked[1] => Trend::NowAlways,
            (_, true) => Trend::Rose,
            (_, false) => Trend::Fell,
        },
        statement: statement(finding.question, names),
        symbols: (finding
            .steps
            .iter()
            .map(|&step| names[step as usize].to_owned()))
        .collect(),
        before: yes[0],
        before_of: asked[0],
        after: yes[1],
        after_of: asked[1],
        p_value: finding.ln_p.exp(),
        median_seconds: index.median_seconds(finding.question),
        examples: Vec::new(),
        examples_before: Vec::new(),
        related: (finding.related.iter().map(|own| change(own, index, names))).collect(),
    }
}

/// Symbols are quoted as in the sentences of rules.
fn statement(question: Question, names: &[&str]) -> String {
    let name = |step: Step| match names[step as usize] {
        name if name.contains('`') || name.escape_debug().ne(name.chars()) => format!("{name:?}"),
        name => format!("`{name}`"),
    };
    let or = |step, edge: &str| {
        if step == EDGE {
            edge.to_owned()
        } else {
            name(step)
        }
    };
    match question {
        Question::Has(step) => format!("a case has {}", name(step)),
        Question::Accompanies(a, b) => format!("a case with {} also has {}", name(b), name(a)),
        Question::Either(a, b) => format!("a case has {} or {}", name(a), name(b)),
        Question::Precedes(a, b) => format!("{} comes before any {}", name(a), name(b)),
        Question::Answers(a, b) => format!("each {} has a later {}", name(b), name(a)),
        Question::Outnumbers(a, b) => format!("a case has more of {} than of {}", name(a), name(b)),
        Question::Repeats(step, limit) => {
            format!("a case has at least {} of {}", limit + 1.0, name(step))
        }
        Question::Skips([from, step, to]) => {
            let (from, to) = (or(from, "the start"), or(to, "the end"));
            format!("{} is left out between {from} and {to}", name(step))
        }
        Question::Follows([EDGE, EDGE]) => "a case has no events".to_owned(),
        Question::Follows([EDGE, step]) => format!("a case with {} starts with it", name(step)),
        Question::Follows([step, EDGE]) => format!("a case with {} ends with it", name(step)),
        Question::Follows([a, b]) => format!("{} is directly followed by {}", name(a), name(b)),
        Question::Takes(step, limit) => format!("{} takes over {}", name(step), duration(limit)),
        Question::Waits(step, limit) => {
            format!(
                "{} comes over {} after the event before it",
                name(step),
                duration(limit)
            )
        }
    }
}

/// The first cases of one side that give the answer which is commoner there.
fn examples(
    finding: &Finding,
    index: &Index,
    side: usize,
    (log, steps): (&CaseLog, &[Step]),
) -> Vec<Excerpt> {
    let [asked, yes] = index.ask(finding.question);
    let wanted = finding.tally.has_risen() == (side == 1);
    let is_example = |case: &&u32| {
        (**case >= index.split) == (side == 1) && yes.binary_search(case).is_ok() == wanted
    };
    let excerpt = |&case: &u32| {
        let trace = case as usize - side * index.split as usize;
        let word = log.traces.word(trace);
        let position = |step: &Step| {
            word.iter()
                .position(|&symbol| steps[usize::from(symbol)] == *step)
        };
        log.excerpt(trace, finding.steps.iter().find_map(position).unwrap_or(0))
    };
    asked
        .iter()
        .filter(is_example)
        .take(EXAMPLES)
        .map(excerpt)
        .collect()
}
