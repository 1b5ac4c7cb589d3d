//! Automata that fit every trace: where labels are trusted, or too few to tell a mistake from a rule.

use deepdfa_learner::LearnError;
use deepdfa_merging::{Breadth, NoisyMerging};

use crate::candidate::Candidate;
use crate::context::{Context, SECOND, Work};
use crate::machine::Machine;
use crate::merging::{fit_within, merge_exactly};
use crate::repair::Repair;

/// Each number of states is tried with beams of these widths, and all of them with this much work.
const WIDTHS: [usize; 3] = [16, 256, 4096];
const FEWEST_STATES_WORK: Work = 2 * SECOND as Work;

/// The shorter exact fit of two: the best automaton grown to take in its errors, and state merging's.
pub(crate) fn exact_fit(
    context: &Context<'_>,
    best: Candidate,
    quick_fit: Option<Machine>,
) -> Result<Candidate, LearnError> {
    let mut repair = Repair::new(context, context.sample.all());
    repair.labels = repair.labels.trusted();
    let grown = repair.apply(best.machine, &mut 0);
    let merged = match quick_fit.map_or_else(|| merge_exactly(context, None), |fit| Ok(Some(fit))) {
        Err(error) if grown.errors > 0.0 => return Err(error),
        merged => merged.unwrap_or_default(),
    };
    let grown = (grown.errors == 0.0).then_some(grown.machine);
    let states = context.most_states();
    let allowed = merged
        .into_iter()
        .chain(grown)
        .filter(|machine| machine.states() <= states);
    let scored = allowed.map(|machine| Candidate::scored(machine, 0.0, context.labels()));
    let shortest = scored.min_by(|a, b| a.bits.total_cmp(&b.bits));
    (shortest.or_else(|| with_fewest_states(context, states))).ok_or(LearnError::NoFit { states })
}

/// The exact fit with the fewest states that a short search finds, if it has at most `most`.
pub(crate) fn with_fewest_states(context: &Context<'_>, mut most: usize) -> Option<Candidate> {
    let (words, run) = (context.sample.all(), context.run);
    let tree = NoisyMerging::new(words.traces(), run).ok()?;
    let (mut best, mut budget) = (None, FEWEST_STATES_WORK);
    for width in WIDTHS {
        while most > 0
            && let Ok(Some(fit)) =
                fit_within(&tree, Breadth::Beam(width), Some(most), &mut budget, run)
        {
            let fit = Candidate::tidied(fit, words, context.labels());
            most = fit.machine.states() - 1;
            best = Some(fit).filter(|fit| fit.errors == 0.0).or(best);
        }
    }
    best
}
