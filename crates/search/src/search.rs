//! Shares work among starts in rounds, and keeps the shortest description.

use deepdfa_datasets::learner::{Interruption, LearnError, Progress};

use crate::Stop;
use crate::candidate::Candidate;
use crate::merging::Merging;
use crate::problem::{Problem, Work};
use crate::slots::Slots;
use crate::stopping::{self, Standing};
use crate::verdict::{errors_cluster, is_confirmed};

/// The work that each start does in a round is a share of all so far, within these bounds.
const QUOTA: (Work, Work) = (4_000_000, 400_000_000);

/// What a search found.
pub(crate) struct Findings {
    pub best: Candidate,
    /// The independent attempts that reached `best`.
    pub finders: Vec<usize>,
    /// The shortest description by any other automaton.
    pub rival_bits: f64,
    pub starts: usize,
    pub stop: Stop,
}

/// The number that stands for EDSM among the finders.
const EDSM: usize = usize::MAX;

pub(crate) struct Search<'a> {
    problem: &'a Problem<'a>,
    findings: Findings,
    errors_cluster: bool,
    work: Work,
    work_at_progress: Work,
    bits_at_progress: f64,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let best = problem.baseline.clone();
        Self {
            problem,
            errors_cluster: false,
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
        let problem = self.problem;
        let mut merging = Merging::new(problem);
        let mut slots = Slots::new(problem)?;
        loop {
            if let Some(stop) = self.reason_to_stop() {
                return Ok(Findings {
                    stop,
                    ..self.findings
                });
            }
            slots.refill(&self.findings.best, self.work);
            self.findings.starts = slots.begun();

            let quota = (self.work / 64)
                .clamp(QUOTA.0, QUOTA.1)
                .max(100 * problem.sample.all().steps());
            let (merged, advanced) = rayon::join(
                || merging.attempt_if_due(problem, self.work),
                || slots.advance(quota),
            );
            self.work += merged.1 + advanced?;
            for start in slots.running() {
                self.consider(&start.best, start.is_independent().then_some(start.number));
            }
            if let Some(candidate) = merged.0 {
                self.consider(&candidate, Some(EDSM));
            }
            self.report_progress();
        }
    }

    fn consider(&mut self, candidate: &Candidate, finder: Option<usize>) {
        let Findings {
            best,
            finders,
            rival_bits,
            ..
        } = &mut self.findings;
        if candidate.machine.states() > self.problem.most_states() {
            return;
        }
        if candidate.machine != best.machine {
            *rival_bits = rival_bits.min(candidate.bits.max(best.bits));
            if candidate.bits >= best.bits {
                return;
            }
            *best = candidate.clone();
            finders.clear();
            self.errors_cluster = errors_cluster(self.problem, &best.machine);
            if best.bits < self.bits_at_progress - self.problem.significant_bits(best.bits) {
                (self.bits_at_progress, self.work_at_progress) = (best.bits, self.work);
            }
        }
        finders.extend(finder.filter(|finder| !finders.contains(finder)));
    }

    fn reason_to_stop(&self) -> Option<Stop> {
        let best = &self.findings.best;
        match self.problem.run.check() {
            Err(Interruption::Cancelled) => Some(Stop::Cancelled),
            Err(_) => Some(Stop::TimeLimit),
            Ok(()) => stopping::stop(
                self.problem,
                &Standing {
                    work: self.work,
                    work_at_progress: self.work_at_progress,
                    whole_share: best.bits / self.problem.baseline.bits,
                    unexplained: ((best.bits - best.machine_bits) / self.problem.baseline.bits)
                        .min(1.0),
                    is_confirmed: is_confirmed(self.problem, &self.findings),
                    errors_cluster: self.errors_cluster,
                },
            ),
        }
    }

    fn report_progress(&self) {
        let best = &self.findings.best;
        let disputed = 100.0 * best.errors / self.problem.labels().labels;
        let detail = format!(
            "best so far: {} states, {disputed:.1}% of labels disputed",
            best.machine.states()
        );
        self.problem
            .run
            .report(Progress::new("start", self.findings.starts, None, detail));
    }
}
