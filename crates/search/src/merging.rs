//! State merging as one more source of candidates.

use deepdfa_automata::Kind;
use deepdfa_datasets::learner::{LearnError, Learner, Run};
use deepdfa_merging::{Caps, Edsm, EdsmSettings, NoisyMerging};

use crate::candidate::Candidate;
use crate::context::{Context, Work};
use crate::machine::Machine;
use crate::repair::repaired;

/// The work of building the prefix tree, for each step of the traces.
const TREE_WORK: Work = 20;
/// The work of one node visited by a trial merge: by EDSM, and with likelihoods.
const STEP_WORK: Work = 12;
const NOISY_STEP_WORK: Work = 60;
/// EDSM's first budget, and that of merging under noise for each step of the traces.
const FIRST_BUDGET: Work = 50_000_000;
const FIRST_NOISY_BUDGET: Work = 10_000;
/// Merging under noise is tried at these multiples of the estimated share of wrong labels.
const NOISE_FACTORS: [f64; 3] = [1.0, 2.0, 0.5];

/// A machine, unless finding one would pass the budget, and the work done.
type Attempt = (Option<Machine>, Work);

/// A machine that fits every trace.
pub(crate) fn merge_exactly(
    context: &Context<'_>,
    budget: Option<Work>,
    run: &Run<'_>,
) -> Result<Attempt, LearnError> {
    let traces = &context.sample.traces;
    if traces.kind() != Kind::Dfa {
        return merge_under_noise(context, &NoisyMerging::new(traces, run)?, 0.0, budget, run);
    }
    let mut settings = EdsmSettings::default();
    settings.max_steps = budget.map(|work| work / STEP_WORK);
    settings.max_states = context.settings.states;
    let edsm = Edsm::new(settings).map_err(LearnError::backend)?;
    let merged = edsm.learn(traces, run).map(|learned| {
        // The sample may have lost a symbol with the traces whose labels tie.
        let mut dfa = learned.dfa;
        if dfa.alphabet() != traces.alphabet() {
            dfa = dfa.over(traces.alphabet()).minimized();
        }
        (
            Machine::from_automaton(dfa.as_ref()),
            STEP_WORK * learned.report.steps,
        )
    });
    charged(context, merged, budget)
}

fn merge_under_noise(
    context: &Context<'_>,
    merging: &NoisyMerging<'_>,
    noise: f64,
    budget: Option<Work>,
    run: &Run<'_>,
) -> Result<Attempt, LearnError> {
    let mut caps = Caps::default();
    caps.steps = budget.map(|work| work / NOISY_STEP_WORK);
    // Repair can still shrink a machine that need not fit every trace.
    caps.states = context.settings.states.filter(|_| noise == 0.0);
    let merged = merging.merge(noise, caps, run);
    let merged = merged.map(|merged| {
        (
            Machine::from_automaton(&merged.automaton),
            NOISY_STEP_WORK * merged.steps,
        )
    });
    charged(context, merged, budget)
}

fn charged(
    context: &Context<'_>,
    merged: Result<(Machine, Work), LearnError>,
    budget: Option<Work>,
) -> Result<Attempt, LearnError> {
    let tree_work = TREE_WORK * context.sample.all().steps();
    match merged {
        Ok((machine, work)) => Ok((Some(machine), tree_work + work)),
        Err(LearnError::NoFit { .. }) => Ok((None, tree_work + budget.unwrap_or(0))),
        Err(error) => Err(error),
    }
}

/// Tries merging with a growing budget. It is quick where labels are dense, and hopeless where they
/// are sparse and noisy, so it only ever gets a share of the work. A DFA is merged by EDSM, and the
/// other kinds under noise.
pub(crate) struct Merging<'a> {
    noisy: Option<NoisyMerging<'a>>,
    budget: Work,
    /// The work of the search from which the next attempt is due.
    due: Work,
    /// The attempts that have given a machine, and how many are to.
    made: usize,
    planned: usize,
}

impl<'a> Merging<'a> {
    pub fn new(context: &'a Context<'_>) -> Self {
        let (traces, run) = (&context.sample.traces, limited_run(context));
        let is_dfa = traces.kind() == Kind::Dfa;
        let noisy = (!is_dfa)
            .then(|| NoisyMerging::new(traces, &run).ok())
            .flatten();
        let (budget, due, planned) = match noisy {
            Some(_) => (
                FIRST_BUDGET.max(FIRST_NOISY_BUDGET * context.sample.all().observations()),
                0,
                NOISE_FACTORS.len(),
            ),
            None => (FIRST_BUDGET, 4 * FIRST_BUDGET, usize::from(is_dfa)),
        };
        Self {
            noisy,
            budget,
            due,
            made: 0,
            planned: if context.uses(crate::Ingredient::Edsm) {
                planned
            } else {
                0
            },
        }
    }

    /// A share of the labels that is wrong under any automaton, by two standard errors.
    pub fn least_noise(&self) -> f64 {
        let (noise, repeats) = self
            .noisy
            .as_ref()
            .map_or((0.0, 0), NoisyMerging::noise_in_repeats);
        (noise - 2.0 * (noise / repeats.max(1) as f64).sqrt()).max(0.0)
    }

    /// Its candidate, if it has one now, and the work done.
    pub fn attempt_if_due(
        &mut self,
        context: &Context<'_>,
        work_so_far: Work,
    ) -> (Option<Candidate>, Work) {
        if self.made >= self.planned || work_so_far < self.due {
            return (None, 0);
        }
        let (budget, run) = (Some(self.budget), limited_run(context));
        let outcome = match &self.noisy {
            Some(noisy) => {
                let noise = NOISE_FACTORS[self.made] * noisy.estimated_noise();
                merge_under_noise(context, noisy, noise, budget, &run)
            }
            None => merge_exactly(context, budget, &run),
        };
        match outcome {
            Ok((Some(_), _)) => self.made += 1,
            Ok((None, _)) => (self.budget, self.due) = (4 * self.budget, 16 * self.budget),
            // It fails on beliefs that round to a contradiction, or for memory: the starts go on.
            Err(_) => self.planned = 0,
        }
        let (machine, mut work) = outcome.unwrap_or_default();
        let compresses = |machine: &Machine| {
            Candidate::scored(machine.clone(), 0.0, context.labels()).bits < context.baseline.bits
        };
        let repair = |machine| repaired(context, machine, f64::INFINITY, &mut work);
        (machine.filter(compresses).map(repair), work)
    }
}

fn limited_run<'a>(context: &Context<'a>) -> Run<'a> {
    context
        .run
        .with_memory_limit(context.spare_memory() / 4 * 3)
}
