//! Shares work among starts in rounds, and keeps the shortest description.

use deepdfa_datasets::learner::{LearnError, Progress};

use crate::Stop;
use crate::candidate::Candidate;
use crate::context::{Context, Work};
use crate::merging::Merging;
use crate::slots::Slots;
use crate::stopping::{self, SearchState};
use crate::verdict::{Findings, errors_cluster, is_confirmed};

/// The work that each start does in a round is a share of all so far, within these bounds.
const QUOTA: (Work, Work) = (4_000_000, 400_000_000);

/// The number that stands for merging among the finders. Its attempts make the same mistakes, so
/// they do not confirm each other.
const MERGING: usize = usize::MAX;

pub(crate) struct Search<'a> {
    context: &'a Context<'a>,
    findings: Findings,
    errors_cluster: bool,
    /// The bits of the wrong labels that no automaton can explain.
    noise_bits: f64,
    work: Work,
    work_at_progress: Work,
    bits_at_progress: f64,
}

impl<'a> Search<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let best = context.baseline.clone();
        Self {
            context,
            errors_cluster: false,
            noise_bits: 0.0,
            work: 0,
            work_at_progress: 0,
            bits_at_progress: best.bits,
            findings: Findings {
                best,
                finders: Vec::new(),
                rival_bits: f64::INFINITY,
                starts: 0,
                stop: Stop::NoProgress,
            },
        }
    }

    pub fn run(mut self) -> Result<Findings, LearnError> {
        let context = self.context;
        let mut merging = Merging::new(context);
        let (labels, noise) = (context.labels(), merging.least_noise());
        self.noise_bits = labels.bits(noise * labels.labels) - labels.bits(0.0);
        let mut slots = Slots::new(context)?;
        loop {
            if let Some(stop) = self.reason_to_stop() {
                self.findings.stop = stop;
                return Ok(self.findings);
            }
            slots.refill(&self.findings.best, self.work);
            self.findings.starts = slots.begun();

            let quota = (self.work / 64)
                .clamp(QUOTA.0, QUOTA.1)
                .max(100 * context.sample.all().steps());
            let (merged, advanced) = rayon::join(
                || merging.attempt_if_due(context, self.work),
                || slots.advance(quota),
            );
            self.work += merged.1 + advanced?;
            for start in slots.running() {
                self.consider(&start.best, start.is_independent().then_some(start.number));
            }
            if let Some(candidate) = merged.0 {
                self.consider(&candidate, Some(MERGING));
            }
            self.report_progress();
        }
    }

    fn consider(&mut self, candidate: &Candidate, finder: Option<usize>) {
        let (best, finders) = (&mut self.findings.best, &mut self.findings.finders);
        if candidate.machine.states() > self.context.most_states() {
            return;
        }
        if candidate.machine != best.machine {
            self.findings.rival_bits = self.findings.rival_bits.min(candidate.bits.max(best.bits));
            if candidate.bits >= best.bits {
                return;
            }
            *best = candidate.clone();
            finders.clear();
            self.errors_cluster = errors_cluster(self.context, &best.machine);
            if best.bits < self.bits_at_progress - self.context.significant_bits(best.bits) {
                (self.bits_at_progress, self.work_at_progress) = (best.bits, self.work);
            }
        }
        finders.extend(finder.filter(|finder| !finders.contains(finder)));
    }

    fn reason_to_stop(&self) -> Option<Stop> {
        let best = &self.findings.best;
        let baseline_bits = (self.context.baseline.bits - self.noise_bits).max(1.0);
        let bits = best.bits - self.noise_bits;
        let state = SearchState {
            work: self.work,
            work_at_progress: self.work_at_progress,
            whole_share: bits / baseline_bits,
            unexplained: ((bits - best.machine_bits) / baseline_bits).clamp(0.0, 1.0),
            is_confirmed: is_confirmed(self.context, &self.findings),
            errors_cluster: self.errors_cluster,
        };
        Stop::of_interruption(self.context.run.check().err())
            .or_else(|| stopping::stop(self.context, &state))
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
