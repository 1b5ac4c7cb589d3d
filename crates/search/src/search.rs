//! Shares work among lanes of merging and starts of training in rounds, and keeps the shortest description.

use deepdfa_learner::{LearnError, Progress};
use deepdfa_merging::NoisyMerging;
use rayon::prelude::*;

use crate::candidate::Candidate;
use crate::context::{Context, Work};
use crate::counters::best_counter;
use crate::disputes::{self, Pattern};
use crate::machine::Machine;
use crate::merging::{Lane, View, least_noise};
use crate::repair::repaired;
use crate::slots::Slots;
use crate::stopping::{self, SearchState};
use crate::verdict::{Findings, is_confirmed};
use crate::{Ingredient, Stop, walks};

/// The work that each lane or start does in a round is a share of all so far, within these bounds.
const QUOTA: (Work, Work) = (4_000_000, 400_000_000);
/// Merging is quick where it works, so it has this much work to itself, and more for each step.
const OPENING: (Work, Work) = (100_000_000, 400);
/// A source whose best saves under this share of the leader's bits gets one part in so many of a quota.
const LAGGING: (f64, Work) = (0.8, 6);
/// Attempts agree if their answers differ on at most this share of the labels.
const AGREEMENT: f64 = 0.003;
/// The work of looking for a pattern in the disputed labels, for each step.
const PATTERN_WORK: Work = 20;

/// The number that stands for merging among the finders. Its attempts make the same mistakes, so
/// they do not confirm each other.
const MERGING: usize = usize::MAX;

pub(crate) struct Search<'a> {
    pub work: Work,
    context: &'a Context<'a>,
    lanes: Vec<Lane<'a>>,
    slots: Slots<'a>,
    findings: Findings,
    /// The last candidate of each independent attempt that came near the best.
    near: Vec<(usize, Candidate)>,
    /// Whether the findings' pattern is that of their best automaton.
    is_examined: bool,
    /// The shortest description that training has found by itself, or by improving on its source.
    trained_bits: f64,
    /// The bits of the wrong labels that no automaton can explain.
    noise_bits: f64,
    work_at_progress: Work,
    bits_at_progress: f64,
}

impl<'a> Search<'a> {
    pub fn new(
        context: &'a Context<'a>,
        tree: Option<&'a NoisyMerging<'a>>,
    ) -> Result<Self, LearnError> {
        let (best, labels) = (context.baseline.clone(), context.labels());
        let noise = tree.map_or(0.0, least_noise);
        let mut search = Self {
            work: 0,
            context,
            lanes: tree.map_or_else(Vec::new, |tree| Lane::all(context, tree)),
            slots: Slots::new(context)?,
            near: Vec::new(),
            is_examined: false,
            trained_bits: best.bits,
            noise_bits: labels.bits(noise * labels.labels) - labels.bits(0.0),
            work_at_progress: 0,
            bits_at_progress: best.bits,
            findings: Findings::of(best),
        };
        if context.uses(Ingredient::Counters)
            && context.run.check().is_ok()
            && !context.sample.traces.kind().is_stepwise()
        {
            let counter = best_counter(context, &mut search.work);
            let counter = Candidate::tidied(counter, context.sample.all(), labels);
            if counter.bits < context.baseline.bits {
                search.offer(counter.machine);
            }
        }
        Ok(search)
    }

    /// Repairs a machine from elsewhere, and keeps it if it is then the best.
    pub fn offer(&mut self, machine: Machine) {
        let candidate = repaired(self.context, machine, f64::INFINITY, &mut self.work);
        self.consider(&candidate, None);
    }

    /// Goes on until it has a reason to stop, which may be that its work has reached `budget`.
    pub fn run(&mut self, budget: Work) -> Result<Stop, LearnError> {
        loop {
            let out_of_work = (self.work >= budget).then_some(Stop::WorkLimit);
            if let Some(stop) = self.reason_to_stop().or(out_of_work) {
                self.findings.stop = stop;
                return Ok(stop);
            }
            self.round()?;
            self.report_progress();
        }
    }

    /// Whether the best automaton so far has halved the bits.
    pub fn is_promising(&self) -> bool {
        2.0 * self.findings.best.bits < self.context.baseline.bits
    }

    pub fn finish(mut self) -> Findings {
        let walked = self.lanes.iter_mut().find_map(|lane| lane.walked.take());
        if let Some(walked) =
            walked.filter(|walked| walks::is_better(self.context, walked, &self.findings.best))
        {
            (self.findings.best, self.is_examined) = (walked, false);
            self.compare_attempts();
        }
        if !self.is_examined {
            self.findings.pattern =
                disputes::pattern(&self.findings.best.machine, self.context.sample.all());
        }
        self.findings
    }

    fn round(&mut self) -> Result<(), LearnError> {
        let (context, leader) = (self.context, &self.findings.best);
        let steps = context.sample.all().steps();
        let quota = (self.work / 64).max(50 * steps).clamp(QUOTA.0, QUOTA.1);
        let saved = |bits: f64| context.baseline.bits - bits;
        let quota_for = |bits: f64| {
            let is_lagging = saved(bits) < LAGGING.0 * saved(leader.bits);
            if is_lagging { quota / LAGGING.1 } else { quota }
        };
        let is_opening = self.work < OPENING.0 + OPENING.1 * steps
            && self
                .lanes
                .iter()
                .any(|lane| !lane.is_done && lane.view != View::Walks);
        if !is_opening {
            self.slots.refill(leader, self.work);
        }
        let training_quota = quota_for(self.trained_bits).max(quota / 2);
        let advance = |lane: &mut Lane<'a>| {
            if is_opening && lane.view == View::Walks {
                return 0;
            }
            let quota = if lane.attempts == 0 {
                quota
            } else {
                quota_for(lane.best.bits)
            };
            lane.advance(context, quota, leader)
        };
        let (merged, trained) = rayon::join(
            || {
                self.lanes
                    .par_iter_mut()
                    .with_max_len(1)
                    .map(advance)
                    .sum::<Work>()
            },
            || self.slots.advance(training_quota),
        );
        self.work += merged + trained?;
        self.findings.starts = self.slots.begun();

        let mut found = Vec::from_iter(
            self.lanes
                .iter()
                .map(|lane| (lane.best.clone(), Some(MERGING))),
        );
        for start in self.slots.running() {
            if start.has_own_result() {
                self.trained_bits = self.trained_bits.min(start.best.bits);
            }
            found.push((
                start.best.clone(),
                start.is_independent().then_some(start.number),
            ));
        }
        for (candidate, finder) in found {
            self.consider(&candidate, finder);
        }
        Ok(())
    }

    fn consider(&mut self, candidate: &Candidate, finder: Option<usize>) {
        let (context, best) = (self.context, &mut self.findings.best);
        if candidate.machine.states() > context.most_states() {
            return;
        }
        let mut is_news = candidate.bits < best.bits && candidate.machine != best.machine;
        if is_news {
            (*best, self.is_examined) = (candidate.clone(), false);
            if best.bits < self.bits_at_progress - context.significant_bits(best.bits) {
                (self.bits_at_progress, self.work_at_progress) = (best.bits, self.work);
            }
        }
        let far = best.bits + 0.1 * (context.baseline.bits - best.bits).max(30.0);
        let is_known = |(own, known): &(usize, Candidate)| {
            Some(*own) == finder && known.bits <= candidate.bits
        };
        if let Some(finder) =
            finder.filter(|_| candidate.bits < far && !self.near.iter().any(is_known))
        {
            self.near.retain(|&(own, _)| own != finder);
            self.near.push((finder, candidate.clone()));
            is_news = true;
        }
        if is_news {
            self.near.retain(|(_, near)| near.bits < far);
            self.near.sort_by(|a, b| a.1.bits.total_cmp(&b.1.bits));
            self.near.truncate(Findings::MOST_FINDERS);
            self.compare_attempts();
        }
    }

    fn compare_attempts(&mut self) {
        let (findings, words) = (&mut self.findings, self.context.sample.all());
        (findings.finders, findings.rival_bits) = (0, f64::INFINITY);
        for (_, near) in &self.near {
            if near.machine.disagreement(&findings.best.machine, words) <= AGREEMENT {
                findings.finders += 1;
            } else {
                findings.rival_bits = findings.rival_bits.min(near.bits);
            }
        }
    }

    fn reason_to_stop(&mut self) -> Option<Stop> {
        if let Some(stop) = Stop::of_interruption(self.context.run.check().err()) {
            return Some(stop);
        }
        // A pattern only ever makes it wait longer, so it is looked for when the search would end.
        while !self.is_examined && self.stop_by_rule().is_some() {
            let (machine, words) = (&self.findings.best.machine, self.context.sample.all());
            (self.findings.pattern, self.is_examined) = (disputes::pattern(machine, words), true);
            self.work += PATTERN_WORK * words.steps();
            if let Some(Pattern::Run(run)) = &self.findings.pattern {
                let (best, remembering) =
                    (&self.findings.best, disputes::remembering(machine, run));
                let exception = disputes::with_exception(best, run, words);
                let repaired = repaired(self.context, remembering, best.bits, &mut self.work);
                for candidate in [exception, repaired] {
                    self.consider(&candidate, None);
                }
            }
        }
        self.stop_by_rule()
    }

    fn stop_by_rule(&self) -> Option<Stop> {
        let best = &self.findings.best;
        let baseline_bits = (self.context.baseline.bits - self.noise_bits).max(1.0);
        let bits = best.bits - self.noise_bits;
        let state = SearchState {
            work: self.work,
            work_at_progress: self.work_at_progress,
            whole_share: bits / baseline_bits,
            unexplained: ((bits - best.machine_bits) / baseline_bits).clamp(0.0, 1.0),
            errors: best.errors,
            is_confirmed: is_confirmed(self.context, &self.findings),
            has_pattern: self.is_examined && self.findings.pattern.is_some(),
        };
        stopping::stop(self.context, &state)
    }

    fn report_progress(&self) {
        let best = &self.findings.best;
        let disputed = 100.0 * best.errors / self.context.labels().labels;
        let states = best.machine.states();
        let what = best.machine.kind.observation();
        let detail = format!("best so far: {states} states, {disputed:.1}% of {what}s disputed");
        let progress = Progress::new("start", self.findings.starts, None, detail);
        self.context.run.report(progress);
    }
}
