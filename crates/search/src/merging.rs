//! State merging as one more source of candidates.

use deepdfa_datasets::learner::{LearnError, Learner, Run};
use deepdfa_merging::{Edsm, EdsmSettings};

use crate::candidate::Candidate;
use crate::context::{Context, Work};
use crate::machine::Machine;
use crate::repair::repaired;

/// The work of one node visited by a trial merge.
const STEP_WORK: Work = 12;

/// EDSM's automaton and the work done, or no automaton if it would pass `budget`.
pub(crate) fn merge_states(
    context: &Context<'_>,
    budget: Option<Work>,
    run: &Run<'_>,
) -> Result<(Option<Machine>, Work), LearnError> {
    let mut settings = EdsmSettings::default();
    settings.max_steps = budget.map(|work| work / STEP_WORK);
    settings.max_states = context.settings.states;
    let tree_work = 20 * context.sample.all().steps();
    let edsm = Edsm::new(settings).map_err(LearnError::backend)?;
    match edsm.learn(&context.sample.traces, run) {
        Ok(learned) => {
            // The sample may have lost a symbol with the traces whose labels tie.
            let (mut dfa, alphabet) = (learned.dfa, context.sample.traces.alphabet());
            if dfa.alphabet() != alphabet {
                dfa = dfa.over(alphabet).minimized();
            }
            let work = tree_work + STEP_WORK * learned.report.steps;
            Ok((Some(Machine::from_dfa(&dfa)), work))
        }
        Err(LearnError::NoFit { .. }) => Ok((None, tree_work + budget.unwrap_or(0))),
        Err(error) => Err(error),
    }
}

/// Tries EDSM with a growing budget. It is quick where labels are clean and dense, and hopeless
/// where they are noisy, so it only ever gets a share of the work.
pub(crate) struct Merging {
    budget: Work,
    is_done: bool,
}

impl Merging {
    pub fn new(context: &Context<'_>) -> Self {
        Self {
            budget: 50_000_000,
            is_done: !context.uses(crate::Ingredient::Edsm),
        }
    }

    /// Its candidate, if it has one now, and the work done.
    pub fn attempt_if_due(
        &mut self,
        context: &Context<'_>,
        work_so_far: Work,
    ) -> (Option<Candidate>, Work) {
        if self.is_done || work_so_far < 4 * self.budget {
            return (None, 0);
        }
        // It fails on beliefs that round to a contradiction, or for memory: the starts go on.
        let memory = context.spare_memory() / 4 * 3;
        let run = context.run.with_memory_limit(memory);
        let outcome = merge_states(context, Some(self.budget), &run);
        self.budget *= 4;
        self.is_done = !matches!(outcome, Ok((None, _)));
        let (machine, mut work) = outcome.unwrap_or_default();
        let compresses = |machine: &Machine| {
            Candidate::scored(machine.clone(), 0.0, context.labels()).bits < context.baseline.bits
        };
        let repair = |machine| repaired(context, machine, f64::INFINITY, &mut work);
        (machine.filter(compresses).map(repair), work)
    }
}
