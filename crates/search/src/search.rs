//! Shares work among starts in rounds, and keeps the shortest description.

use deepdfa_datasets::learner::{Interruption, LearnError, Progress};
use deepdfa_model::{Fused, Layout};
use rayon::prelude::*;

use crate::candidate::Candidate;
use crate::merging::Merging;
use crate::problem::{Problem, SECOND, Work};
use crate::recipe::{Recipe, STATE_STEP};
use crate::start::Start;
use crate::stopping::{self, Standing};
use crate::verdict::errors_cluster;
use crate::{Ingredient, Stop};

/// The starts that run side by side. It is fixed, so that the thread count changes no result.
const SLOTS: usize = 4;
/// The least work that each start does in a round.
const LEAST_QUOTA: Work = 4_000_000;
/// What larger models may add to the memory of the smallest.
const MODEL_MEMORY: usize = 600_000_000;
const MOST_MODEL_STATES: usize = 1024;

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
    retrainings: usize,
    largest_model: usize,
    work: Work,
    work_at_progress: Work,
    bits_at_progress: f64,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Result<Self, Interruption> {
        let (traces, best) = (&problem.sample.traces, problem.baseline.clone());
        let memory =
            |states| SLOTS.saturating_mul(Fused::memory(traces, states, Layout::SharedOnOneThread));
        problem.run.check_memory(memory(STATE_STEP))?;
        let limit = problem
            .run
            .memory_limit()
            .min(memory(STATE_STEP) + MODEL_MEMORY);
        let sizes: Vec<_> = (STATE_STEP..=MOST_MODEL_STATES)
            .step_by(STATE_STEP)
            .collect();
        Ok(Self {
            problem,
            errors_cluster: false,
            retrainings: 0,
            largest_model: STATE_STEP * sizes.partition_point(|&states| memory(states) <= limit),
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
        })
    }

    pub fn run(mut self) -> Result<Findings, LearnError> {
        let problem = self.problem;
        let mut merging = Merging::new(problem);
        let mut slots: Vec<(usize, Start)> = Vec::new();
        loop {
            if let Some(stop) = self.reason_to_stop() {
                return Ok(Findings {
                    stop,
                    ..self.findings
                });
            }
            slots.retain(|(_, start)| !start.is_done());
            while slots.len() < SLOTS {
                slots.push((self.findings.starts, self.next_start()));
            }

            let quota = (self.work / 64)
                .clamp(LEAST_QUOTA, 400_000_000)
                .max(100 * problem.sample.all().steps());
            let (merged, advanced) = rayon::join(
                || {
                    merging
                        .is_due(self.work)
                        .then(|| merging.attempt(problem))
                        .unwrap_or_default()
                },
                || {
                    slots
                        .par_iter_mut()
                        .with_max_len(1)
                        .map(|(_, start)| start.advance(problem, quota))
                        .collect::<Result<Vec<_>, _>>()
                },
            );
            self.work += merged.1 + advanced?.iter().sum::<Work>();
            for (number, start) in &slots {
                self.consider(&start.best, start.is_independent.then_some(*number));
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
        let Findings { best, finders, .. } = &self.findings;
        match self.problem.run.check() {
            Err(Interruption::Cancelled) => Some(Stop::Cancelled),
            Err(_) => Some(Stop::TimeLimit),
            Ok(()) => stopping::stop(
                self.problem,
                &Standing {
                    work: self.work,
                    work_at_progress: self.work_at_progress,
                    unexplained: ((best.bits - best.machine_bits) / self.problem.baseline.bits)
                        .min(1.0),
                    is_confirmed: finders.len() >= 2 && !self.errors_cluster,
                },
            ),
        }
    }

    /// Every other start trains again from the best automaton, once there is one worth it.
    fn next_start(&mut self) -> Start {
        let (problem, best, number) = (
            self.problem,
            &self.findings.best.machine,
            self.findings.starts,
        );
        self.findings.starts += 1;
        let mut rng = problem.run.rng(number as u64);
        let can_retrain = problem.uses(Ingredient::Retraining)
            && (2..self.largest_model).contains(&best.states());
        let from = (can_retrain && number % 2 == 1).then_some(best);
        self.retrainings += usize::from(from.is_some());

        // Gradient descent wants a few times the target's states. Sizes also grow with the work
        // done, in case the target is out of reach of all so far.
        let by_work = 48.0 * (1.0 + self.work as f64 / SECOND).sqrt();
        let by_data = 3.0 * (problem.sample.traces.len() as f64).sqrt();
        let most = (by_work.min(by_data).min(256.0) as usize)
            .max(2 * best.states())
            .min(self.largest_model);
        let least = (most / 2).max(best.states() * 5 / 4 + 1).min(most);
        let kind_number = if from.is_some() {
            self.retrainings
        } else {
            number - self.retrainings
        };
        let recipe = Recipe::draw(problem, kind_number, (least, most), &mut rng);
        Start::new(problem, recipe, from, rng)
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
