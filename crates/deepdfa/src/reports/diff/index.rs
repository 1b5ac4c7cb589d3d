//! The cases of both logs by what they have, which answer the questions.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::fisher::Tally;
use super::questions::{EDGE, Question, Step};
use crate::reports::{CaseLog, median};

/// Only so many of the commonest steps are asked about in pairs that need not be neighbours.
const MOST_PAIRED: usize = 100;
/// A count or a time is compared with these quantiles of it, so that a change in a few cases shows too.
const QUANTILES: [f64; 8] = [0.0, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97];

/// How one case has a step.
#[derive(Clone, Copy)]
struct Occurrence {
    count: u32,
    first: u32,
    last: u32,
    /// The median, or NaN.
    wait: f64,
    /// Likewise.
    duration: f64,
}

/// The cases of two logs, numbered through both, by what they have. Every list of cases is in order.
#[derive(Default)]
pub(super) struct Index {
    all: Vec<u32>,
    /// The number of the second log's first case.
    pub split: u32,
    of_steps: Vec<(Vec<u32>, Vec<Occurrence>)>,
    pairs: HashMap<[Step; 2], Vec<u32>, RandomState>,
    /// Only those whose outer two are also a pair.
    triples: HashMap<[Step; 3], Vec<u32>, RandomState>,
}

impl Index {
    /// Each log comes with the step of each of its symbols. A step that `is_ignored` passes its time on to the next.
    pub fn new(logs: [(&CaseLog, &[Step]); 2], is_ignored: &[bool]) -> Self {
        let mut index = Self {
            split: logs[0].0.traces.len() as u32,
            of_steps: vec![Default::default(); is_ignored.len()],
            ..Self::default()
        };
        let (mut words, mut ends, mut timed, mut waits) =
            (Vec::new(), vec![0], Vec::new(), Vec::new());
        for (log, steps) in logs {
            for trace in 0..log.traces.len() {
                let (case, mut wait) = (index.all.len() as u32, 0.0);
                words.push(EDGE);
                for (at, &symbol) in (0..).zip(log.traces.word(trace)) {
                    let step = steps[usize::from(symbol)];
                    let times = log.times_of(trace);
                    wait += times.waits.get(at as usize).unwrap_or(&f64::NAN);
                    if !is_ignored[step as usize] {
                        words.push(step);
                        index.add(case, step, at);
                        let duration = *times.durations.get(at as usize).unwrap_or(&f64::NAN);
                        let both = [std::mem::take(&mut wait), duration];
                        timed.extend(both.iter().any(|own| !own.is_nan()).then_some((step, both)));
                    }
                }
                words.push(EDGE);
                ends.push(words.len());
                index.all.push(case);
                timed.sort_unstable_by_key(|own| own.0);
                for own in timed.chunk_by(|a, b| a.0 == b.0) {
                    let latest = index.of_steps[own[0].0 as usize].1.last_mut();
                    let latest = latest.expect("it was just added");
                    [latest.wait, latest.duration] = [0, 1].map(|which| {
                        waits.clear();
                        waits.extend(own.iter().map(|own| own.1[which]));
                        median(&mut waits).unwrap_or(f64::NAN)
                    });
                }
                timed.clear();
            }
        }
        let cases = || (0..).zip(ends.array_windows().map(|&[start, end]| &words[start..end]));
        let note = |cases: &mut Vec<u32>, case| {
            cases.extend((cases.last() != Some(&case)).then_some(case))
        };
        for (case, word) in cases() {
            (word.array_windows())
                .for_each(|&pair| note(index.pairs.entry(pair).or_default(), case));
        }
        for (case, word) in cases() {
            for &triple @ [from, step, to] in word.array_windows() {
                if step != from && step != to && index.pairs.contains_key(&[from, to]) {
                    note(index.triples.entry(triple).or_default(), case);
                }
            }
        }
        index
    }

    fn add(&mut self, case: u32, step: Step, at: u32) {
        let (cases, occurrences) = &mut self.of_steps[step as usize];
        match occurrences
            .last_mut()
            .filter(|_| cases.last() == Some(&case))
        {
            Some(own) => (own.count, own.last) = (own.count + 1, at),
            None => {
                cases.push(case);
                occurrences.push(Occurrence {
                    count: 1,
                    first: at,
                    last: at,
                    wait: f64::NAN,
                    duration: f64::NAN,
                });
            }
        }
    }

    /// Those about what at least `least` cases have, in a fixed order.
    pub fn questions(&self, least: usize) -> Vec<Question> {
        use Question::*;
        let cases = |step: Step| self.of_steps[step as usize].0.len();
        let mut steps =
            Vec::from_iter((0..self.of_steps.len() as Step).filter(|&step| cases(step) >= least));
        steps.sort_by_key(|&step| Reverse(cases(step)));
        let mut questions = Vec::new();
        for &step in &steps {
            let counts = self.limits(step, |own| own.count.into());
            questions.extend(counts.into_iter().map(|limit| Repeats(step, limit)));
            let durations = self.limits(step, |own| own.duration);
            questions.extend(durations.into_iter().map(|limit| Takes(step, limit)));
            questions.extend(self.on_waits(step).chain([Has(step)]));
        }
        steps.truncate(MOST_PAIRED);
        // Where neither step ever recurs, their first order says all.
        let recurs = Vec::from_iter(
            self.of_steps
                .iter()
                .map(|own| own.1.iter().any(|own| own.count > 1)),
        );
        let all = self.all.len();
        let are_choices =
            |a, b| cases(a).max(cases(b)) < all && 4 * (cases(a) + cases(b)) >= 3 * all;
        for (&a, &b) in steps.iter().flat_map(|a| steps.iter().map(move |b| (a, b))) {
            let (a_recurs, b_recurs) = (recurs[a as usize], recurs[b as usize]);
            let asked = [
                (a != b && cases(b) < all, Accompanies(a, b)),
                (a < b && are_choices(a, b), Either(a, b)),
                (a < b, Precedes(a, b)),
                (a != b && (a_recurs || b_recurs), Answers(a, b)),
                (a != b && a_recurs && b_recurs, Outnumbers(a, b)),
            ];
            questions.extend(asked.into_iter().filter(|own| own.0).map(|own| own.1));
        }
        questions.extend(
            (self.pairs.iter().filter(|own| own.1.len() >= least)).map(|own| Follows(*own.0)),
        );
        let is_common = |&(&[from, _, to], cases): &(&[Step; 3], &Vec<u32>)| {
            cases.len().min(self.pairs[&[from, to]].len()) >= least
        };
        questions.extend(
            self.triples
                .iter()
                .filter(is_common)
                .map(|own| Skips(*own.0)),
        );
        questions.sort_by(|a, b| a.partial_cmp(b).expect("no limit is NaN"));
        questions
    }

    pub fn on_waits(&self, step: Step) -> impl Iterator<Item = Question> + use<> {
        let limits = self.limits(step, |own| own.wait).into_iter();
        limits.map(move |limit| Question::Waits(step, limit))
    }

    /// The different quantiles of a figure that some case exceeds.
    fn limits(&self, step: Step, figure: impl Fn(&Occurrence) -> f64) -> Vec<f64> {
        let figures = self.of_steps[step as usize].1.iter().map(figure);
        let mut sorted = Vec::from_iter(figures.filter(|own| !own.is_nan()));
        sorted.sort_unstable_by(f64::total_cmp);
        let Some(&most) = sorted.last() else {
            return Vec::new();
        };
        let below_most = &sorted[..sorted.partition_point(|&own| own < most)];
        let quantile = |share: f64| {
            below_most
                .get((share * sorted.len() as f64) as usize)
                .or(below_most.last())
        };
        let mut limits = Vec::from_iter(QUANTILES.into_iter().filter_map(quantile).copied());
        limits.dedup();
        limits
    }

    /// The cases that are asked, and those of them that say yes.
    pub fn ask(&self, question: Question) -> [Cow<'_, [u32]>; 2] {
        let having = |step: Step| {
            self.of_steps
                .get(step as usize)
                .map_or(&self.all[..], |own| &own.0)
        };
        let pair = |pair| self.pairs.get(&pair).map_or(&[][..], Vec::as_slice);
        match question {
            Question::Has(step) => [(&self.all).into(), having(step).into()],
            Question::Accompanies(a, b) => {
                let [both, _] = self.ask_both(a, b, |_, _| false);
                [having(b).into(), both]
            }
            Question::Either(a, b) => [(&self.all).into(), union(having(a), having(b))],
            Question::Precedes(a, b) => self.ask_both(a, b, |a, b| a.first < b.first),
            Question::Answers(a, b) => self.ask_both(a, b, |a, b| a.last > b.last),
            Question::Outnumbers(a, b) => self.ask_both(a, b, |a, b| a.count > b.count),
            Question::Repeats(step, limit) => self.ask_one(step, |own| own.count.into(), limit),
            Question::Waits(step, limit) => self.ask_one(step, |own| own.wait, limit),
            Question::Takes(step, limit) => self.ask_one(step, |own| own.duration, limit),
            Question::Follows([from, to]) => [
                having(if from == EDGE { to } else { from }).into(),
                pair([from, to]).into(),
            ],
            Question::Skips(triple @ [from, _, to]) => {
                let through = self.triples.get(&triple).map_or(&[][..], Vec::as_slice);
                [union(pair([from, to]), through), pair([from, to]).into()]
            }
        }
    }

    fn ask_one(
        &self,
        step: Step,
        figure: fn(&Occurrence) -> f64,
        limit: f64,
    ) -> [Cow<'_, [u32]>; 2] {
        let (cases, occurrences) = &self.of_steps[step as usize];
        let over = |limit: f64| {
            cases
                .iter()
                .zip(occurrences)
                .filter(move |own| figure(own.1) > limit)
        };
        [f64::NEG_INFINITY, limit].map(|limit| over(limit).map(|own| *own.0).collect())
    }

    fn ask_both(
        &self,
        a: Step,
        b: Step,
        holds: impl Fn(&Occurrence, &Occurrence) -> bool,
    ) -> [Cow<'_, [u32]>; 2] {
        let (a, b) = (&self.of_steps[a as usize], &self.of_steps[b as usize]);
        let (mut asked, mut yes, mut at_a, mut at_b) = (Vec::new(), Vec::new(), 0, 0);
        while let (Some(&of_a), Some(&of_b)) = (a.0.get(at_a), b.0.get(at_b)) {
            if of_a == of_b {
                asked.push(of_a);
                if holds(&a.1[at_a], &b.1[at_b]) {
                    yes.push(of_a);
                }
            }
            at_a += usize::from(of_a <= of_b);
            at_b += usize::from(of_b <= of_a);
        }
        [asked.into(), yes.into()]
    }

    pub fn tally(&self, question: Question) -> Tally {
        let [asked, yes] = self.ask(question).map(|cases| {
            let before = cases.partition_point(|&case| case < self.split);
            [before, cases.len() - before]
        });
        Tally { yes, asked }
    }

    /// On each side, the median over cases of the time that the question is about.
    pub fn median_seconds(&self, question: Question) -> Option<[f64; 2]> {
        let (step, time): (_, fn(&Occurrence) -> f64) = match question {
            Question::Waits(step, _) => (step, |own| own.wait),
            Question::Takes(step, _) => (step, |own| own.duration),
            _ => return None,
        };
        let (cases, occurrences) = &self.of_steps[step as usize];
        let (before, after) =
            occurrences.split_at(cases.partition_point(|&case| case < self.split));
        let [before, after] =
            [before, after].map(|own| median(&mut own.iter().map(time).collect()));
        Some([before?, after?])
    }
}

fn union(one: &[u32], other: &[u32]) -> Cow<'static, [u32]> {
    let mut either = [one, other].concat();
    // A stable sort merges the two runs.
    either.sort();
    either.dedup();
    either.into()
}
