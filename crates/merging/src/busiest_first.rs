//! The order of merges where evidence is a likelihood, so that no conflict is final.

use std::cmp::Reverse;

use deepdfa_datasets::learner::{LearnError, Pacer, Run};

use crate::Caps;
use crate::folding::{MergeScore, Merged, Merger};
use crate::prefix_tree::PrefixTree;

/// A node with its label, the observations there, and its share of the stacks in a fold.
pub(crate) const BYTES_PER_NODE: usize = 160;
/// A transition of a red state, and its share of building the automaton.
const BYTES_PER_TRANSITION: usize = 48;
/// A merge must gain more than this many nats. A new state costs a few too.
pub(crate) const LEAST_GAIN: f32 = -2.0;
/// One place may lose this many nats in a merge. More vetoes it, whatever the others gain.
pub(crate) const MOST_LOSS: f32 = 6.0;

/// A score in nats.
pub(crate) trait LikelihoodScore: MergeScore<Gain = f32> {
    /// How much evidence a blue tree holds, given its root's label and its number of labels.
    fn evidence(&self, _root: Option<Self::Label>, labels: u32) -> u32 {
        labels
    }

    /// Readies the score for the trials of one blue tree, and says what a merge of it must gain.
    /// If `is_full`, it cannot become a state of its own.
    fn least_gain(&mut self, _evidence: u32, _is_full: bool) -> f32 {
        LEAST_GAIN
    }
}

/// Takes the blue node with the most evidence, folds it into the red state that gains the most
/// likelihood, and promotes it if none gains.
pub(crate) fn merge_busiest_first<S: LikelihoodScore>(
    tree: PrefixTree<S::Label>,
    symbols: usize,
    score: S,
    caps: Caps,
    run: &Run<'_>,
) -> Result<Merged<S::Label>, LearnError> {
    let (mut merger, mut pacer) = (Merger::new(tree, symbols, score), Pacer::new(run));
    let (mut blues, mut merges) = (Vec::from_iter(merger.newest_blues()), 0);
    let evidence = |merger: &Merger<S>, blue| {
        merger
            .scoring
            .evidence(merger.label(blue), merger.labels_below(blue))
    };
    while let Some(busiest) =
        (0..blues.len()).max_by_key(|&i| (evidence(&merger, blues[i]), Reverse(blues[i])))
    {
        let (blue, states) = (blues.swap_remove(busiest), merger.red_count());
        let is_full = caps.states == Some(states);
        let evidence = evidence(&merger, blue);
        let mut best = (merger.scoring.least_gain(evidence, is_full), None);
        for red in 0..states {
            let before = merger.steps();
            if let Some(gain) = merger.score(red, blue).filter(|&gain| gain > best.0) {
                best = (gain, Some(red));
            }
            pacer.spend(8 * (merger.steps() - before) as usize)?;
        }
        if best.1.is_none() && is_full || caps.steps.is_some_and(|cap| merger.steps() > cap) {
            return Err(LearnError::NoFit { states });
        }
        if let Some(red) = best.1 {
            blues.extend(merger.merge(red, blue));
            merges += 1;
        } else {
            run.check_memory(
                merger.node_count() * BYTES_PER_NODE
                    + (states + 1) * symbols * BYTES_PER_TRANSITION,
            )?;
            merger.promote(blue);
            blues.extend(merger.newest_blues());
        }
        pacer.spend(blues.len())?;
    }
    Ok(merger.finish(merges))
}
