//! The starts that run side by side, and what replaces one that ends.

use std::ops::RangeInclusive;

use deepdfa_datasets::learner::{Interruption, LearnError};
use deepdfa_model::{Fused, Layout};
use rayon::prelude::*;

use crate::Ingredient;
use crate::candidate::Candidate;
use crate::problem::{Problem, SECOND, Work};
use crate::recipe::{Recipe, STATE_STEP};
use crate::start::Start;

/// It is fixed, so that the thread count changes no result.
const SLOTS: usize = 4;
/// What larger models may add to the memory of the smallest.
const MODEL_MEMORY: usize = 600_000_000;
const MOST_MODEL_STATES: usize = 1024;

pub(crate) struct Slots<'a> {
    problem: &'a Problem<'a>,
    running: Vec<Start>,
    /// The starts begun from random weights, and from the best automaton.
    fresh: usize,
    retrained: usize,
    largest_model: usize,
}

impl<'a> Slots<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Result<Self, Interruption> {
        let traces = &problem.sample.traces;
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
            running: Vec::new(),
            fresh: 0,
            retrained: 0,
            largest_model: STATE_STEP * sizes.partition_point(|&states| memory(states) <= limit),
        })
    }

    pub fn running(&self) -> &[Start] {
        &self.running
    }

    pub fn begun(&self) -> usize {
        self.fresh + self.retrained
    }

    /// Gives each start about `quota` of work, and returns the work done.
    pub fn advance(&mut self, quota: Work) -> Result<Work, LearnError> {
        let starts = self.running.par_iter_mut().with_max_len(1);
        starts.map(|start| start.advance(self.problem, quota)).sum()
    }

    /// Half of the slots follow the best automaton: they train again from it, and begin anew when
    /// another start leaves them behind.
    pub fn refill(&mut self, best: &Candidate, work: Work) {
        let behind = best.bits + self.problem.significant_bits(best.bits);
        let can_retrain = self.problem.uses(Ingredient::Retraining)
            && (2..self.largest_model).contains(&best.machine.states());
        for slot in 0..SLOTS {
            let follows = can_retrain && slot >= SLOTS / 2;
            let goes_on =
                |start: &Start| !start.is_done() && (!follows || start.least_bits() <= behind);
            if self.running.get(slot).is_some_and(goes_on) {
                continue;
            }
            let start = self.begin(best, follows, work);
            match self.running.get_mut(slot) {
                Some(ended) => *ended = start,
                None => self.running.push(start),
            }
        }
    }

    fn begin(&mut self, best: &Candidate, retrains: bool, work: Work) -> Start {
        let (problem, number) = (self.problem, self.begun());
        let mut rng = problem.run.rng(number as u64);
        let sizes = self.sizes(best.machine.states(), retrains, work);
        let count = if retrains {
            &mut self.retrained
        } else {
            &mut self.fresh
        };
        let recipe = Recipe::fresh(problem, *count, sizes, &best.machine, &mut rng);
        *count += 1;
        if retrains {
            Start::new(problem, number, recipe.hurried(), Some(best), rng)
        } else {
            Start::new(problem, number, recipe, None, rng)
        }
    }

    /// Gradient descent wants a few times the target's states. Sizes also grow with the work done,
    /// in case the target is out of reach of all so far.
    fn sizes(&self, known: usize, retrains: bool, work: Work) -> RangeInclusive<usize> {
        // A step touches every symbol's matrix, so a wide alphabet starts smaller.
        let width = (self.problem.sample.traces.alphabet().len() as f64 / 64.0).max(1.0);
        let by_work = 48.0 * ((1.0 + work as f64 / SECOND) / width).sqrt();
        let by_data = 3.0 * (self.problem.sample.traces.len() as f64).sqrt();
        let most = (by_work.min(by_data).min(256.0) as usize).max(2 * known);
        let (least, most) = if retrains {
            (2 * known, most.min(3 * known + STATE_STEP))
        } else {
            ((most / 2).max(known * 5 / 4 + 1), most)
        };
        least.min(self.largest_model)..=most.min(self.largest_model)
    }
}
