//! Automata that fit every trace: where labels are trusted, or too few to tell a mistake from a rule.

use deepdfa_learner::{Interruption, LearnError};
use deepdfa_merging::{Breadth, NoisyMerging};

use crate::code::{Candidate, Code};
use crate::context::{Context, SECOND, Work};
use crate::proposers::WIDE_NODE_WORK;
use crate::repair::Repair;

/// Each number of states is tried with beams of these widths.
const WIDTHS: [usize; 3] = [16, 256, 4096];
/// The work for a fit that may not be needed, or may not exist.
const QUICK: Work = 2 * SECOND;

/// The shorter exact fit of two: the best automaton grown to take in its errors, and state merging's.
pub(crate) fn exact_fit(
    context: &Context<'_>,
    best: &Candidate,
    quick_fit: Option<Candidate>,
) -> Result<Candidate, LearnError> {
    let repair = Repair {
        code: Code::trusted(),
        ..Repair::new(context, context.evidence.all())
    };
    let grown = repair.apply(best.machine.clone(), &mut 0);
    let merged = match quick_fit.map_or_else(|| merged_exactly(context, false), |fit| Ok(Some(fit)))
    {
        Err(error) if grown.errors > 0.0 => return Err(error.into()),
        merged => merged.unwrap_or_default(),
    };
    let states = context.most_states();
    let is_allowed = grown.errors == 0.0 && grown.machine.states() <= states;
    let grown = is_allowed.then(|| Candidate::scored(grown.machine, 0.0, context.code()));
    let shortest = merged
        .into_iter()
        .chain(grown)
        .reduce(Candidate::or_shorter);
    (shortest.or_else(|| with_fewest_states(context, states))).ok_or(LearnError::NoFit { states })
}

/// Greedy merging's fit, unless that would pass the most states or, if it must be quick, take long.
pub(crate) fn merged_exactly(
    context: &Context<'_>,
    is_quick: bool,
) -> Result<Option<Candidate>, Interruption> {
    let tree = NoisyMerging::new(&context.evidence.traces, context.run)?;
    let mut budget = if is_quick { QUICK } else { Work::MAX };
    fit_within(
        context,
        &tree,
        Breadth::Greedy,
        context.most_states(),
        &mut budget,
    )
}

/// The exact fit with the fewest states that a short search finds, if it has at most `most`.
pub(crate) fn with_fewest_states(context: &Context<'_>, mut most: usize) -> Option<Candidate> {
    let (tree, mut best, mut budget) = (context.tree()?, None, QUICK);
    for breadth in WIDTHS.map(Breadth::Beam) {
        while most > 0
            && let Ok(Some(fit)) = fit_within(context, tree, breadth, most, &mut budget)
        {
            most = fit.machine.states() - 1;
            best = Some(fit);
        }
    }
    best
}

/// Takes its work off the budget.
fn fit_within(
    context: &Context<'_>,
    tree: &NoisyMerging,
    breadth: Breadth,
    most_states: usize,
    budget: &mut Work,
) -> Result<Option<Candidate>, Interruption> {
    let mut folding = tree.begin(0.0, breadth, Some(most_states));
    let (folded, nodes) = folding.advance(*budget / WIDE_NODE_WORK, context.run)?;
    *budget = budget.saturating_sub(WIDE_NODE_WORK * nodes);
    let fit = folded.filter(|folded| folded.is_complete).map(|folded| {
        let machine = context.baseline.machine.with(folded.table, folded.outputs);
        let fit = Candidate::tidied(machine, context.evidence.all(), Code::trusted());
        Candidate::scored(fit.machine, fit.errors, context.code())
    });
    Ok(fit.filter(|fit| fit.errors == 0.0))
}
