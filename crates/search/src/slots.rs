//! The starts that run side by side, and what replaces one that ends.

use std::ops::RangeInclusive;

use deepdfa_learner::{Interruption, LearnError};
use rayon::prelude::*;

use crate::Ingredient;
use crate::candidate::Candidate;
use crate::context::{Context, MODEL_MEMORY, SECOND, SLOTS, STATE_STEP, Work, memory_of_models};
use crate::hyperparameters::Hyperparameters;
use crate::start::Start;

/// A step cannot be interrupted, and at this size its work already nears a second.
const MOST_MODEL_STATES: usize = 1024;
/// The states of the first models. A step costs their square, so they grow with the root of the
/// work done, and a start keeps to about the same share of it.
const FIRST_STATES: f64 = 48.0;
/// A step touches every symbol's matrix, so an alphabet past this size starts smaller.
const WIDE_ALPHABET: f64 = 64.0;
/// Times the root of the number of traces: a larger model has weights enough to memorise them.
const STATES_PER_ROOT_TRACE: f64 = 3.0;
/// Only a large best automaton justifies a larger model.
const MOST_BLIND_STATES: f64 = 256.0;
/// The slots double at each of these seconds of work, so that a long search can use many cores.
const MORE_SLOTS: [f64; 2] = [16.0, 64.0];

pub(crate) struct Slots<'a> {
    context: &'a Context<'a>,
    running: Vec<Start>,
    /// The starts begun from random weights, and from the best automaton.
    fresh: usize,
    retrained: usize,
    largest_model: usize,
    /// Whether more memory would allow a larger one.
    is_cramped: bool,
}

impl<'a> Slots<'a> {
    pub fn new(context: &'a Context<'a>) -> Result<Self, Interruption> {
        context.run.check_memory(context.least_memory)?;
        let limit = context.run.memory_limit() - context.spare_memory();
        let memory = |states| memory_of_models(&context.sample.traces, states);
        let sizes: Vec<_> = (STATE_STEP..=MOST_MODEL_STATES)
            .step_by(STATE_STEP)
            .collect();
        let largest = |limit| STATE_STEP * sizes.partition_point(|&states| memory(states) <= limit);
        Ok(Self {
            context,
            running: Vec::new(),
            fresh: 0,
            retrained: 0,
            largest_model: largest(limit),
            is_cramped: largest(limit) < largest(context.least_memory + MODEL_MEMORY),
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
        starts.map(|start| start.advance(self.context, quota)).sum()
    }

    /// Half of the slots follow the best automaton: they train again from it, and begin anew when
    /// another start leaves them behind.
    pub fn refill(&mut self, best: &Candidate, work: Work) {
        let behind = best.bits + self.context.significant_bits(best.bits);
        let can_retrain = self.context.uses(Ingredient::Retraining)
            && (2..self.largest_model).contains(&best.machine.states());
        // More slots share the memory that was planned for the first.
        let size = *self
            .sizes(best.machine.states(), true, work)
            .end()
            .max(self.sizes(best.machine.states(), false, work).end());
        let has_room = |doublings: &usize| size << doublings <= self.largest_model;
        let due = MORE_SLOTS
            .iter()
            .filter(|&&seconds| work as f64 >= seconds * SECOND)
            .count();
        let slots = SLOTS << (0..=due).rfind(has_room).unwrap_or(0);
        self.running.truncate(slots);
        for slot in 0..slots {
            let follows = can_retrain && slot % SLOTS >= SLOTS / 2;
            let goes_on =
                |start: &Start| !start.is_done() && (!follows || start.least_bits() <= behind);
            if self.running.get(slot).is_some_and(goes_on) {
                continue;
            }
            // The ended start goes first, or its model would be one more than was planned.
            if slot < self.running.len() {
                self.running.remove(slot);
            }
            let start = self.begin(best, follows, work);
            self.running.insert(slot, start);
        }
    }

    fn begin(&mut self, best: &Candidate, retrains: bool, work: Work) -> Start {
        let (context, number) = (self.context, self.begun());
        let mut rng = context.run.rng(number as u64);
        let sizes = self.sizes(best.machine.states(), retrains, work);
        let count = if retrains {
            &mut self.retrained
        } else {
            &mut self.fresh
        };
        let hyperparameters =
            Hyperparameters::draw(context, *count, sizes, &best.machine, &mut rng);
        *count += 1;
        if retrains {
            Start::new(
                context,
                number,
                hyperparameters.for_warm_start(),
                Some(best),
                rng,
            )
        } else {
            Start::new(context, number, hyperparameters, None, rng)
        }
    }

    /// Gradient descent wants a few times the target's states. Sizes also grow with the work done,
    /// in case the target is out of reach of all so far.
    fn sizes(&self, known: usize, retrains: bool, work: Work) -> RangeInclusive<usize> {
        let traces = &self.context.sample.traces;
        let width = (traces.alphabet().len() as f64 / WIDE_ALPHABET).max(1.0);
        let by_work = FIRST_STATES * ((1.0 + work as f64 / SECOND) / width).sqrt();
        let by_data = STATES_PER_ROOT_TRACE * (traces.len() as f64).sqrt();
        let most = (by_work.min(by_data).min(MOST_BLIND_STATES) as usize).max(2 * known);
        // Retraining needs room for two or three copies; a fresh start, a quarter more than one.
        let (least, most) = if retrains {
            (2 * known, most.min(3 * known + STATE_STEP))
        } else {
            ((most / 2).max(known * 5 / 4 + 1), most)
        };
        if self.is_cramped && most >= self.largest_model + STATE_STEP {
            self.context.run.note_shortage();
        }
        least.min(self.largest_model)..=most.min(self.largest_model)
    }
}
