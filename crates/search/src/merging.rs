//! State merging as a source of candidates: lanes of attempts, each under its own view of the labels.

use deepdfa_automata::Kind;
use deepdfa_learner::{Interruption, LearnError, Learner, Run};
use deepdfa_merging::{Breadth, Edsm, EdsmSettings, Folding, NoisyMerging, merge_by_frequencies};

use crate::candidate::Candidate;
use crate::context::{Context, Work};
use crate::machine::Machine;
use crate::repair::repaired;
use crate::{Ingredient, walks};

/// The work of copying the prefix tree, for each step of the traces.
const TREE_WORK: Work = 10;
/// The work of one node visited by a trial merge: with two outputs, and with more.
const STEP_WORK: Work = 25;
const WIDE_STEP_WORK: Work = 60;
/// Greedy merging is tried at these multiples of the share of wrong labels that repeats show.
const NOISE_FACTORS: [f64; 3] = [1.0, 2.0, 0.5];
/// Where each trace has one label, nothing shows the noise beforehand, so attempts take turns with these.
const NOISE_GUESSES: [f64; 2] = [0.1, 0.22];
/// Each beam is this many times as wide as the last.
const WIDENING: usize = 4;

/// The prefix tree that the lanes copy, unless there is no room for it.
pub(crate) fn prefix_tree<'a>(context: &'a Context<'_>) -> Option<NoisyMerging<'a>> {
    let tree = || NoisyMerging::new(&context.sample.traces, &lane_run(context)).ok();
    context.uses(Ingredient::Edsm).then(tree).flatten()
}

/// A share of the labels that is wrong under any automaton, by two standard errors.
pub(crate) fn least_noise(tree: &NoisyMerging<'_>) -> f64 {
    let (noise, repeats) = tree.noise_in_repeats();
    (noise - 2.0 * (noise / repeats.max(1) as f64).sqrt()).max(0.0)
}

fn lane_run<'a>(context: &Context<'a>) -> Run<'a> {
    context.run.with_memory_limit(context.spare_memory() / 4)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum View {
    /// Every label is right.
    Exact,
    /// Some are wrong.
    Noisy,
    /// The accepted traces are walks through the automaton, so their own frequencies show its states.
    Walks,
}

pub(crate) struct Lane<'a> {
    pub view: View,
    /// The shortest description that it has found.
    pub best: Candidate,
    /// What describes the accepted traces best too, in the view of walks.
    pub walked: Option<Candidate>,
    /// The attempts that have ended.
    pub attempts: usize,
    tree: &'a NoisyMerging<'a>,
    folding: Option<Folding<'a>>,
    pub is_done: bool,
}

impl<'a> Lane<'a> {
    pub fn all(context: &Context<'_>, tree: &'a NoisyMerging<'a>) -> Vec<Self> {
        let views: &[View] = match context.sample.traces.kind() {
            Kind::Dfa => &[View::Exact, View::Noisy, View::Walks],
            Kind::Classifier => &[View::Exact, View::Noisy],
            _ => &[View::Noisy],
        };
        let lane = |&view| Self {
            view,
            best: context.baseline.clone(),
            walked: None,
            attempts: 0,
            tree,
            folding: None,
            is_done: false,
        };
        views.iter().map(lane).collect()
    }

    /// Works for about `quota`, or until an attempt ends. Returns the work done.
    pub fn advance(&mut self, context: &'a Context<'_>, quota: Work, leader: &Candidate) -> Work {
        let (mut work, run) = (0, lane_run(context));
        let step_work = match context.baseline.machine.choices {
            2 if self.view != View::Walks => STEP_WORK,
            _ => WIDE_STEP_WORK,
        };
        if self.folding.is_none() && !self.is_done {
            work += TREE_WORK * context.sample.all().steps();
            self.folding = self.begin(context, leader, &run);
        }
        let advanced = (self.folding.as_mut()).map(|it| it.advance(quota / step_work, &run));
        // Out of attempts, time or memory: the starts go on.
        let Some(Ok((folded, steps))) = advanced else {
            (self.folding, self.is_done) = (None, true);
            return work;
        };
        work += step_work * steps;
        if let Some(folded) = folded {
            (self.folding, self.attempts) = (None, self.attempts + 1);
            let mut machine = Machine::from_automaton(&folded.automaton);
            if self.view == View::Walks {
                let walked = walks::candidate(context, &folded, &mut work);
                machine = walked.machine.clone();
                let bits = walks::joint_bits(context, &walked);
                if self
                    .walked
                    .as_ref()
                    .is_none_or(|old| bits < walks::joint_bits(context, old))
                {
                    self.walked = Some(walked);
                }
            }
            if Candidate::scored(machine.clone(), 0.0, context.labels()).bits
                < context.baseline.bits
            {
                let found = repaired(context, machine, self.goal(context, leader), &mut work);
                if found.bits < self.best.bits && found.machine.states() <= context.most_states() {
                    self.best = found;
                }
            }
        }
        work
    }

    /// What repair has to be on course for.
    fn goal(&self, context: &Context<'_>, leader: &Candidate) -> f64 {
        if context.sample.traces.kind().is_stepwise() {
            f64::INFINITY
        } else {
            leader.bits
        }
    }

    fn begin(
        &self,
        context: &'a Context<'_>,
        leader: &Candidate,
        run: &Run<'_>,
    ) -> Option<Folding<'a>> {
        let (traces, attempt) = (&context.sample.traces, self.attempts);
        let beam = |round: usize| {
            let width = WIDENING.checked_pow(round as u32)?;
            (round == 0 || context.uses(Ingredient::Beam)).then_some(Breadth::Beam(width))
        };
        let (noise, breadth) = match self.view {
            View::Exact => (0.0, beam(attempt)?),
            View::Walks => {
                let breadth = beam(attempt).filter(|_| context.uses(Ingredient::Walks))?;
                return merge_by_frequencies(traces, context.sample.weights(), breadth, None, run)
                    .ok();
            }
            View::Noisy if traces.kind().is_stepwise() => {
                let factor = NOISE_FACTORS.get(attempt)?;
                (factor * self.tree.estimated_noise(), Breadth::Greedy)
            }
            View::Noisy => {
                let turns = NOISE_GUESSES.len();
                // An automaton that explains the labels bounds the noise by its errors.
                let bound = (leader.errors / context.labels().labels).max(0.02);
                let guess = NOISE_GUESSES[attempt % turns].min(bound);
                match attempt / turns {
                    0 => (guess, Breadth::Greedy),
                    round => (guess, beam(round)?),
                }
            }
        };
        Some(self.tree.begin(noise, breadth, None))
    }
}

/// A machine that fits every trace, unless finding one would pass the budget or the most states.
pub(crate) fn merge_exactly(
    context: &Context<'_>,
    budget: Option<Work>,
) -> Result<Option<Machine>, LearnError> {
    let (traces, run) = (&context.sample.traces, context.run);
    if traces.kind() != Kind::Dfa {
        let tree = NoisyMerging::new(traces, run)?;
        let mut budget = budget.unwrap_or(Work::MAX);
        return Ok(fit_within(
            &tree,
            Breadth::Greedy,
            context.settings.states,
            &mut budget,
            run,
        )?);
    }
    let mut settings = EdsmSettings::default();
    settings.max_steps = budget.map(|work| work / STEP_WORK);
    settings.max_states = context.settings.states;
    let mut dfa = match Edsm::new(settings)
        .map_err(LearnError::backend)?
        .learn(traces, run)
    {
        Err(LearnError::NoFit { .. }) => return Ok(None),
        learned => learned?.dfa,
    };
    // The sample may have lost a symbol with the traces whose labels tie.
    if dfa.alphabet() != traces.alphabet() {
        dfa = dfa.over(traces.alphabet()).minimized();
    }
    Ok(Some(Machine::from_automaton(dfa.as_ref())))
}

/// The same by likelihood. Takes its work off the budget.
pub(crate) fn fit_within(
    tree: &NoisyMerging<'_>,
    breadth: Breadth,
    most_states: Option<usize>,
    budget: &mut Work,
    run: &Run<'_>,
) -> Result<Option<Machine>, Interruption> {
    let mut folding = tree.begin(0.0, breadth, most_states);
    let (folded, steps) = folding.advance(*budget / WIDE_STEP_WORK, run)?;
    *budget = budget.saturating_sub(WIDE_STEP_WORK * steps);
    let fit = folded.filter(|folded| folded.is_complete);
    Ok(fit.map(|folded| Machine::from_automaton(&folded.automaton)))
}
