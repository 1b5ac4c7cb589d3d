//! State merging: attempts of growing breadth, under one assumption about the labels.

use deepdfa_automata::Kind;
use deepdfa_learner::LearnError;
use deepdfa_merging::{Breadth, Folded, Folding, merge_by_frequencies};

use super::{Claim, Offer, Proposer, Turn};
use crate::Ingredient;
use crate::code::{Candidate, as_process, walk_bits};
use crate::context::{Context, STEP, Work};
use crate::repair::{Repair, repaired};
use crate::standings::Standings;

/// The work of one node visited by a trial merge: with two outputs, and with more.
const NODE_WORK: Work = 25;
pub(crate) const WIDE_NODE_WORK: Work = 60;
/// Greedy merging is tried at these multiples of the share of wrong labels that repeats show.
const NOISE_FACTORS: [f64; 3] = [1.0, 2.0, 0.5];
/// Where each trace has one label, nothing shows the noise beforehand, so attempts take turns with these.
const NOISE_GUESSES: [f64; 2] = [0.1, 0.22];
/// Each beam is this many times as wide as the last.
const WIDENING: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Assumption {
    /// Every label is right.
    Exact,
    /// Some are wrong.
    Noisy,
    /// The accepted traces are walks through the automaton, so their own frequencies show its states.
    Walks,
}

pub(super) struct Merging {
    assumption: Assumption,
    /// The attempts that have ended.
    attempts: usize,
    folding: Option<Folding>,
    /// Of labels and walks together, in the best attempt that read walks.
    joint_bits: f64,
    is_done: bool,
}

impl Merging {
    pub fn begin(context: &Context<'_>, assumption: Assumption) -> Option<Box<dyn Proposer>> {
        let kind = context.evidence.traces.kind();
        let serves = match assumption {
            Assumption::Exact => context.has_labels(),
            Assumption::Noisy => kind != Kind::Pdfa,
            Assumption::Walks => kind == Kind::Dfa && context.uses(Ingredient::Walks),
        };
        serves.then(|| {
            Box::new(Self {
                assumption,
                attempts: 0,
                folding: None,
                joint_bits: f64::INFINITY,
                is_done: false,
            }) as _
        })
    }

    /// `None` when it is out of attempts, time or memory.
    fn next_attempt(&self, context: &Context<'_>, best: &Candidate) -> Option<Folding> {
        let (evidence, attempt) = (&context.evidence, self.attempts);
        let beam = |round: usize| {
            let width = WIDENING.checked_pow(round as u32)?;
            (round == 0 || context.uses(Ingredient::Beam)).then_some(Breadth::Beam(width))
        };
        let (noise, breadth) = match self.assumption {
            Assumption::Exact => (0.0, beam(attempt)?),
            Assumption::Walks => {
                let (traces, run) = (&evidence.traces, context.within_a_share());
                return merge_by_frequencies(
                    traces,
                    evidence.weights(),
                    beam(attempt)?,
                    None,
                    &run,
                )
                .ok();
            }
            Assumption::Noisy if !context.has_labels() => {
                let factor = NOISE_FACTORS.get(attempt)?;
                (factor * context.tree()?.estimated_noise(), Breadth::Greedy)
            }
            Assumption::Noisy => {
                let turns = NOISE_GUESSES.len();
                // An automaton that explains the labels bounds the noise by its errors.
                let bound = (best.errors / context.labels()).max(0.02);
                let guess = NOISE_GUESSES[attempt % turns].min(bound);
                match attempt / turns {
                    0 => (guess, Breadth::Greedy),
                    round => (guess, beam(round)?),
                }
            }
        };
        Some(context.tree()?.begin(noise, breadth, None))
    }

    /// What an attempt comes to, which is at least the baseline.
    fn candidates(
        &mut self,
        context: &Context<'_>,
        standings: &Standings,
        folded: Folded,
        work: &mut Work,
    ) -> Vec<Candidate> {
        let (words, baseline) = (context.evidence.all(), &context.baseline);
        let mut candidates = vec![baseline.clone()];
        let machine = if self.assumption == Assumption::Walks {
            let walked = accepting_the_walks(context, folded, work);
            let joint_bits = walked.bits + walk_bits(&walked.machine, words);
            if joint_bits < self.joint_bits && !words.traces().has_beliefs() {
                self.joint_bits = joint_bits;
                candidates.push(as_process(walked.clone(), baseline, words));
            }
            walked.machine
        } else {
            baseline.machine.with(folded.table, folded.outputs)
        };
        if Candidate::scored(machine.clone(), 0.0, context.code()).bits < baseline.bits {
            // With outputs at each step, a first sweep says little of what later ones will do.
            let goal = match context.has_labels() || words.traces().has_beliefs() {
                true => standings.best_table.bits,
                false => f64::INFINITY,
            };
            candidates.push(repaired(context, machine, goal, work));
        }
        candidates
    }
}

impl Proposer for Merging {
    fn claim(&self, context: &Context<'_>, standings: &Standings) -> Claim {
        match self.assumption {
            _ if self.is_done => Claim::Nothing,
            Assumption::Walks => Claim::Share,
            _ => Claim::early(context, standings),
        }
    }

    fn advance(
        &mut self,
        context: &Context<'_>,
        standings: &Standings,
        slice: Work,
    ) -> Result<Turn, LearnError> {
        let (mut turn, run) = (Turn::default(), context.within_a_share());
        let node_work = match context.baseline.machine.choices {
            2 if self.assumption != Assumption::Walks => NODE_WORK,
            _ => WIDE_NODE_WORK,
        };
        if self.folding.is_none() {
            turn.work += 5 * STEP * context.evidence.all().steps();
            self.folding = self.next_attempt(context, &standings.best);
        }
        let advanced = (self.folding.as_mut()).map(|it| it.advance(slice / node_work, &run));
        let Some(Ok((folded, nodes))) = advanced else {
            (self.folding, self.is_done) = (None, true);
            return Ok(turn);
        };
        turn.work += node_work * nodes;
        if let Some(folded) = folded {
            (self.folding, self.attempts) = (None, self.attempts + 1);
            // Attempts at merging make the same mistakes, so they do not confirm each other.
            let finder = Some(("merging", 0));
            let found = self.candidates(context, standings, folded, &mut turn.work);
            (turn.offers).extend(
                found
                    .into_iter()
                    .map(|candidate| Offer { candidate, finder }),
            );
        }
        Ok(turn)
    }
}

/// What merging by frequencies found, with only the edits that wrong answers ask for.
fn accepting_the_walks(context: &Context<'_>, folded: Folded, work: &mut Work) -> Candidate {
    let words = context.evidence.all();
    let mut machine = context.baseline.machine.with(folded.table, folded.outputs);
    // Where no accepted trace goes, none is accepted.
    let sink = machine.states() as u32;
    let edges = machine.table.targets.iter_mut().zip(&folded.is_decided);
    edges.for_each(|(target, &is_decided)| *target = if is_decided { *target } else { sink });
    machine.push_state(vec![sink; machine.table.symbols], false.into());
    let mut repair = Repair::new(context, words);
    (repair.amends, repair.edits) = (true, repair.edits && folded.is_complete);
    let amended = repair.apply(machine, work);
    // A log has no empty traces, so that none ends at the start is no reason for a state.
    let mut other = amended.machine.clone();
    other.outputs[other.table.initial as usize] ^= 1;
    let other = other.minimized();
    let is_simpler =
        other.states() < amended.machine.states() && other.errors(words) as f64 <= amended.errors;
    let machine = if is_simpler { other } else { amended.machine };
    Candidate::scored(machine, amended.errors, context.code())
}
