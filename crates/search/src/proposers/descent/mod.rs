//! Gradient descent: DeepDFA starts that run side by side, from random weights or warm from the best table.

mod hyperparameters;
mod start;

use std::ops::RangeInclusive;

use deepdfa_learner::LearnError;
use rayon::prelude::*;

use super::{Claim, Offer, Proposer, Turn};
use crate::Ingredient;
use crate::code::{Candidate, significant_bits};
use crate::context::{
    Context, FIRST_STARTS, MODEL_MEMORY, SECOND, STATE_STEP, Work, memory_of_models,
};
use crate::standings::Standings;
use hyperparameters::Hyperparameters;
use start::Start;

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
/// The starts double at each of these seconds of work, so that a long search can use many cores.
const MORE_STARTS: [Work; 2] = [16, 64];

pub(super) struct Descent {
    running: Vec<Start>,
    /// The starts begun from random weights, and from the best table.
    fresh: usize,
    warm: usize,
    largest_model: usize,
    /// Whether more memory would allow a larger one.
    is_cramped: bool,
}

impl Proposer for Descent {
    fn claim(&self, _: &Context<'_>, _: &Standings) -> Claim {
        Claim::Share
    }

    fn advance(
        &mut self,
        context: &Context<'_>,
        standings: &Standings,
        slice: Work,
    ) -> Result<Turn, LearnError> {
        let begun = self.fresh + self.warm;
        self.refill(context, &standings.best_table, standings.work);
        let starts = self.running.par_iter_mut().with_max_len(1);
        let works = starts.map(|start| start.advance(context, slice));
        let work = works.sum::<Result<Work, _>>()?;
        let offer = |start: &Start| Offer {
            candidate: start.best.clone(),
            finder: start.is_independent().then_some(("descent", start.number)),
        };
        let with_news = self.running.iter().filter(|start| start.has_own_result());
        Ok(Turn {
            work,
            offers: with_news.map(offer).collect(),
            starts: self.fresh + self.warm - begun,
        })
    }
}

impl Descent {
    pub fn begin(context: &Context<'_>) -> Option<Box<dyn Proposer>> {
        if context.baseline.machine.is_probabilistic() {
            return None;
        }
        let limit = context.run.memory_limit() - context.spare_memory();
        let memory = |states| memory_of_models(&context.evidence.traces, states);
        let sizes = Vec::from_iter((STATE_STEP..=MOST_MODEL_STATES).step_by(STATE_STEP));
        let largest = |limit| STATE_STEP * sizes.partition_point(|&states| memory(states) <= limit);
        Some(Box::new(Self {
            running: Vec::new(),
            fresh: 0,
            warm: 0,
            largest_model: largest(limit),
            is_cramped: largest(limit) < largest(context.least_memory + MODEL_MEMORY),
        }))
    }

    /// Half of the starts follow the best table: they train again from it, and begin anew when
    /// another candidate leaves them behind.
    fn refill(&mut self, context: &Context<'_>, best: &Candidate, work: Work) {
        let (behind, known) = (
            best.bits + significant_bits(best.bits),
            best.machine.states(),
        );
        let can_follow =
            context.uses(Ingredient::Retraining) && (2..self.largest_model).contains(&known);
        // More starts share the memory that was planned for the first.
        let largest = |is_warm| *self.sizes(context, known, is_warm, work).end();
        let size = largest(true).max(largest(false));
        let has_room = |doublings: &usize| size << doublings <= self.largest_model;
        let due = MORE_STARTS.partition_point(|&seconds| work >= seconds * SECOND);
        let count = FIRST_STARTS << (0..=due).rfind(has_room).unwrap_or(0);
        self.running.truncate(count);
        for place in 0..count {
            let follows = can_follow && place % FIRST_STARTS >= FIRST_STARTS / 2;
            let goes_on =
                |start: &Start| !start.is_done() && (!follows || start.least_bits() <= behind);
            if self.running.get(place).is_some_and(goes_on) {
                continue;
            }
            // The ended start goes first, or its model would be one more than was planned.
            if place < self.running.len() {
                self.running.remove(place);
            }
            let start = self.next_start(context, best, follows, work);
            self.running.insert(place, start);
        }
    }

    fn next_start(
        &mut self,
        context: &Context<'_>,
        best: &Candidate,
        is_warm: bool,
        work: Work,
    ) -> Start {
        let number = self.fresh + self.warm;
        let mut rng = context.run.rng(number as u64);
        let sizes = self.sizes(context, best.machine.states(), is_warm, work);
        let count = if is_warm {
            &mut self.warm
        } else {
            &mut self.fresh
        };
        let mut drawn = Hyperparameters::draw(context, *count, sizes, &best.machine, &mut rng);
        *count += 1;
        if is_warm {
            drawn = drawn.for_warm_start();
        }
        Start::new(context, number, drawn, is_warm.then_some(best), rng)
    }

    /// Gradient descent wants a few times the target's states. Sizes also grow with the work done,
    /// in case the target is out of reach of all so far.
    fn sizes(
        &self,
        context: &Context<'_>,
        known: usize,
        is_warm: bool,
        work: Work,
    ) -> RangeInclusive<usize> {
        let traces = &context.evidence.traces;
        let width = (traces.alphabet().len() as f64 / WIDE_ALPHABET).max(1.0);
        let by_work = FIRST_STATES * ((1.0 + work as f64 / SECOND as f64) / width).sqrt();
        let by_data = STATES_PER_ROOT_TRACE * (traces.len() as f64).sqrt();
        let most = (by_work.min(by_data).min(MOST_BLIND_STATES) as usize).max(2 * known);
        // A warm start needs room for two or three copies; a fresh start, a quarter more than one.
        let (least, most) = if is_warm {
            (2 * known, most.min(3 * known + STATE_STEP))
        } else {
            ((most / 2).max(known * 5 / 4 + 1), most)
        };
        if self.is_cramped && most >= self.largest_model + STATE_STEP {
            context.run.note_shortage();
        }
        least.min(self.largest_model)..=most.min(self.largest_model)
    }
}
