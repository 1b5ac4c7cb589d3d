//! Which answers differ by more than chance, and which of those only follow from another.

use super::ChangeKind;
use super::fisher::{Fisher, Tally};
use super::index::Index;
use super::questions::{Question, Step};
use crate::reports::CaseLog;

/// The chance that two samples of one source show any change.
pub(super) const FALSE_ALARMS: f64 = 0.01;
/// Each takes a pass over both logs.
const MOST_RETESTS: usize = 20;

pub(super) struct Finding {
    pub question: Question,
    pub tally: Tally,
    /// Corrected for the number of tests.
    pub ln_p: f64,
    pub steps: Vec<Step>,
    /// The change may be put down to so many of the first `steps`.
    subjects: usize,
    /// Those that it explains.
    pub related: Vec<Finding>,
}

impl Finding {
    fn new(question: Question, tally: Tally, ln_p: f64, index: &Index) -> Self {
        let (mut steps, subjects) = question.steps();
        // A choice has lost the step whose own share fell more.
        if let Question::Either(a, b) = question {
            let [of_a, of_b] = [a, b].map(|step| index.tally(Question::Has(step)).rise());
            steps.rotate_left(usize::from((of_b > of_a) == tally.has_risen()));
        }
        Self {
            question,
            tally,
            ln_p,
            steps,
            subjects,
            related: Vec::new(),
        }
    }

    /// It counts double if it says plainly that a step came or went.
    fn evidence(&self) -> f64 {
        let is_plain = matches!(self.question, Question::Has(_) | Question::Skips(_));
        -self.ln_p * if is_plain { 2.0 } else { 1.0 }
    }
}

/// The significant differences, strongest first, and the number of tests.
///
/// Each kind has an equal share of the false alarms, which its tests divide by Bonferroni's rule. As Tarone
/// showed, a test with too few cases ever to succeed need not count.
pub(super) fn significant(index: &Index, cases: [usize; 2]) -> (Vec<Finding>, usize) {
    let (all, ln_level) = (cases[0] + cases[1], FALSE_ALARMS.ln());
    let fisher = Fisher::new(all);
    // Fewer cases than this could all be on one side by chance.
    let least = ln_level / (cases[0].min(cases[1]) as f64 / all as f64).ln();
    let (mut tests, mut found) = ([0_usize; ChangeKind::Time as usize + 1], Vec::new());
    for question in index.questions(least.ceil().max(1.0) as usize) {
        let tally = index.tally(question);
        let (ln_p, ln_least) = fisher.test(tally);
        tests[question.kind() as usize] += usize::from(ln_least <= ln_level);
        if ln_p <= ln_level {
            found.push(Finding::new(question, tally, ln_p, index));
        }
    }
    let kinds = tests.iter().filter(|&&count| count > 0).count();
    for finding in &mut found {
        finding.ln_p += ((kinds * tests[finding.question.kind() as usize]) as f64).ln();
    }
    found.retain(|finding| finding.ln_p <= ln_level);
    found.sort_by(|a, b| a.ln_p.total_cmp(&b.ln_p));
    // Of a step's limits, only the clearest.
    let mut told = std::collections::HashSet::new();
    found.retain(|finding| match finding.question {
        Question::Repeats(step, _) | Question::Waits(step, _) | Question::Takes(step, _) => {
            told.insert((step, std::mem::discriminant(&finding.question)))
        }
        _ => true,
    });
    (found, tests.iter().sum())
}

/// One dropped step changes many answers. So this takes the step with the most evidence against it, and keeps its
/// best finding of each sort. Those that name it, or that go once it is ignored, are listed under that.
pub(super) fn explained(
    mut open: Vec<Finding>,
    logs: [(&CaseLog, &[Step]); 2],
    steps: usize,
) -> Vec<Finding> {
    let is_time = |finding: &Finding| finding.question.kind() == ChangeKind::Time;
    let fisher = Fisher::new(logs[0].0.traces.len() + logs[1].0.traces.len());
    let (mut told, mut is_ignored) = (Vec::new(), vec![false; steps]);
    for round in 0.. {
        let mut evidence = vec![0.0; steps];
        for finding in open.iter().filter(|own| !is_time(own)) {
            let subjects = &finding.steps[..finding.subjects];
            (subjects.iter()).for_each(|&step| {
                evidence[step as usize] += finding.evidence() / subjects.len() as f64
            });
        }
        let suspects = (0..).zip(evidence).filter(|own| own.1 > 0.0);
        let Some((step, _)) = suspects.min_by(|a, b| b.1.total_cmp(&a.1)) else {
            break;
        };
        let naming = open.extract_if(.., |own| !is_time(own) && own.steps.contains(&step));
        let (mut heads, mut related) = heads_among(naming.collect(), step);

        is_ignored[step as usize] = true;
        let may_follow = |own: &Finding| match own.question {
            Question::Waits(step, _) => !is_ignored[step as usize],
            question => question.kind() == ChangeKind::Neighbours,
        };
        if round < MOST_RETESTS && open.iter().any(may_follow) {
            let without = Index::new(logs, &is_ignored);
            let differs = |question| fisher.test(without.tally(question)).0 <= FALSE_ALARMS.ln();
            let remains = |question| match question {
                Question::Waits(step, _) => without.on_waits(step).any(differs),
                question => differs(question),
            };
            related.extend(open.extract_if(.., |own| may_follow(own) && !remains(own.question)));
        }
        related.sort_by(|a, b| a.ln_p.total_cmp(&b.ln_p));
        heads[0].related = related;
        told.append(&mut heads);
    }
    told.append(&mut open);
    told.sort_by(|a, b| a.ln_p.total_cmp(&b.ln_p));
    told
}

/// The best on whether the step occurs, on its order and on its count, or else on its neighbours; and the rest.
fn heads_among(mut findings: Vec<Finding>, step: Step) -> (Vec<Finding>, Vec<Finding>) {
    let sort = |finding: &Finding| match finding.question.kind() {
        _ if !finding.steps[..finding.subjects].contains(&step) => None,
        ChangeKind::Rule => Some(ChangeKind::Step),
        kind => Some(kind),
    };
    let has_better = (findings.iter().filter_map(sort)).any(|own| own != ChangeKind::Neighbours);
    let mut taken = Vec::from_iter(has_better.then_some(ChangeKind::Neighbours));
    findings.sort_by(|a, b| b.evidence().total_cmp(&a.evidence()));
    findings.into_iter().partition(|finding| {
        let new = sort(finding).filter(|own| !taken.contains(own));
        taken.extend(new);
        new.is_some()
    })
}
