//! The choice of what to promote and what to merge.
//!
//! The choices are those of scoring every red and blue pair in every round. Two facts save most
//! of that work: a pair that conflicts does so for ever, and no score exceeds the number of
//! labels in the blue tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use deepdfa_learner::{LearnError, Pacer, Progress, Run};
use deepdfa_merging::prefix_tree::PrefixTree;
use deepdfa_merging::{BYTES_PER_TRANSITION, Edge, MergeScore, Merged, Merger};

/// A node, its count, and its share of the two stacks in the largest possible fold.
pub const BYTES_PER_NODE: usize = 56;

/// Caps on merging that do not depend on the clock. Passing one gives [`LearnError::NoFit`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Caps {
    /// The most red states.
    pub states: Option<usize>,
    /// The most nodes that trial merges may visit.
    pub steps: Option<u64>,
}

/// Makes the best merge of a blue node into a red one, or promotes one that has none, until
/// nothing is blue. The tree's symbols must be under `symbols`.
///
/// A join may gain one point at most, and a merge that conflicts must do so after any others too.
pub fn merge_states<S: MergeScore<Gain = u32>>(
    tree: PrefixTree<S::Label>,
    symbols: usize,
    score: S,
    caps: Caps,
    run: &Run<'_>,
) -> Result<Merged<S::Label>, LearnError> {
    let mut fringe = Fringe::new(Merger::new(tree, symbols, score), symbols, caps, run);
    let mut merges = 0;
    loop {
        fringe.promote_unmergeable()?;
        fringe.check_budget()?;
        let Some(choice) = fringe.best_merge()? else {
            return Ok(fringe.merger.finish(merges));
        };
        fringe.merge(choice);
        merges += 1;
    }
}

/// The blue nodes, shallowest first.
struct Fringe<'a, S: MergeScore<Gain = u32>> {
    merger: Merger<S>,
    symbols: usize,
    caps: Caps,
    run: &'a Run<'a>,
    pacer: Pacer<'a>,
    red_depths: Vec<usize>,
    blues: Vec<Blue>,
}

struct Blue {
    depth: usize,
    edge: Edge,
    /// The red states before this one have been tried.
    untried: u32,
    /// Those of them that have not conflicted, in order.
    candidates: Vec<u32>,
    /// The first candidate's score in this round.
    first_score: u32,
}

/// The greatest is the best: the highest score, then the shallowest blue, then the oldest red.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    score: u32,
    blue: Reverse<usize>,
    red: Reverse<u32>,
}

impl Choice {
    fn new(score: u32, blue: usize, red: u32) -> Self {
        Self {
            score,
            blue: Reverse(blue),
            red: Reverse(red),
        }
    }
}

impl<'a, S: MergeScore<Gain = u32>> Fringe<'a, S> {
    fn new(merger: Merger<S>, symbols: usize, caps: Caps, run: &'a Run<'a>) -> Self {
        let edges = merger.newest_blues().collect();
        let mut fringe = Self {
            merger,
            symbols,
            caps,
            run,
            pacer: Pacer::new(run),
            red_depths: vec![0],
            blues: Vec::new(),
        };
        fringe.add_blues(edges);
        fringe
    }

    fn merge(&mut self, choice: Choice) {
        let edge = self.blues.remove(choice.blue.0).edge;
        let (edges, _) = self.merger.merge(choice.red.0 as usize, edge);
        self.merger.forget();
        self.add_blues(edges);
    }

    fn add_blues(&mut self, edges: Vec<Edge>) {
        if edges.is_empty() {
            return;
        }
        self.blues.extend(edges.into_iter().map(|edge| Blue {
            depth: self.red_depths[self.merger.source(edge)] + 1,
            edge,
            untried: 0,
            candidates: Vec::new(),
            first_score: 0,
        }));
        self.blues.sort_by_key(|blue| (blue.depth, blue.edge));
    }

    /// Leaves every blue node with a first candidate that has been scored in this round.
    fn promote_unmergeable(&mut self) -> Result<(), LearnError> {
        let mut blue = 0;
        while blue < self.blues.len() {
            if let Some((_, score)) = self.score_candidate(blue, 0)? {
                self.blues[blue].first_score = score;
                blue += 1;
                continue;
            }
            let states = self.merger.red_count();
            if self.caps.states == Some(states) {
                return Err(LearnError::NoFit { states });
            }
            let promoted = self.blues.remove(blue);
            self.merger.promote(promoted.edge);
            self.red_depths.push(promoted.depth);
            // They are deeper, so they sort after the blues that have been passed.
            self.add_blues(self.merger.newest_blues().collect());
            self.check_budget()?;
            let detail = format!("{} blue", self.blues.len());
            self.run
                .report(Progress::new("state", states + 1, None, detail));
        }
        Ok(())
    }

    fn best_merge(&mut self) -> Result<Option<Choice>, LearnError> {
        let blues = self.blues.iter().enumerate();
        let firsts = blues.clone();
        let firsts = firsts.map(|(i, blue)| Choice::new(blue.first_score, i, blue.candidates[0]));
        let Some(mut best) = firsts.max() else {
            return Ok(None);
        };
        let bounds = blues.map(|(i, blue)| Choice::new(self.merger.labels_below(blue.edge), i, 0));
        let mut bounds: BinaryHeap<_> = bounds.filter(|&bound| bound > best).collect();
        while let Some(bound) = bounds.pop() {
            let mut position = 1;
            while (bound.score, bound.blue) > (best.score, best.blue)
                && let Some((red, score)) = self.score_candidate(bound.blue.0, position)?
            {
                best = best.max(Choice::new(score, bound.blue.0, red));
                position += 1;
            }
        }
        Ok(Some(best))
    }

    /// The red state at this position among those that the blue node can merge with, and the
    /// score. Positions are asked for in order.
    fn score_candidate(
        &mut self,
        blue: usize,
        position: usize,
    ) -> Result<Option<(u32, u32)>, LearnError> {
        let blue = &mut self.blues[blue];
        loop {
            let states = self.merger.red_count();
            if position == blue.candidates.len() {
                if blue.untried as usize == states {
                    return Ok(None);
                }
                blue.candidates.push(blue.untried);
                blue.untried += 1;
            }
            let (red, before) = (blue.candidates[position], self.merger.steps());
            let score = self.merger.score(red as usize, blue.edge);
            let steps = self.merger.steps();
            if self.caps.steps.is_some_and(|cap| steps > cap) {
                return Err(LearnError::NoFit { states });
            }
            self.pacer.spend((steps - before) as usize)?;
            match score {
                Some(score) => return Ok(Some((red, score))),
                None => blue.candidates.remove(position),
            };
        }
    }

    /// Called after each change of the fringe, which takes time in proportion to its size.
    fn check_budget(&mut self) -> Result<(), LearnError> {
        self.pacer.spend(self.blues.len() + self.symbols)?;
        let blue_bytes = |blue: &Blue| size_of::<Blue>() + 4 * blue.candidates.capacity();
        let bytes = self.merger.node_count() * BYTES_PER_NODE
            + (self.merger.red_count() + 1) * self.symbols * BYTES_PER_TRANSITION
            + self.blues.iter().map(blue_bytes).sum::<usize>();
        Ok(self.run.check_memory(bytes)?)
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{Alphabet, random_target};
    use deepdfa_datasets::sample_by_length;

    use super::*;
    use crate::edsm::EqualLabels;

    #[test]
    fn the_shortcuts_choose_what_scoring_every_pair_would() {
        let mut rounds = 0;
        for seed in 0..40 {
            let (run, symbols) = (Run::new(seed), 2 + seed as usize % 3);
            let rng = &mut run.rng(0);
            let target = random_target(30, Alphabet::numbered(symbols).unwrap(), rng).unwrap();
            let traces = sample_by_length(&target, 0..=10, 150, rng).unwrap();
            let Ok(tree) = PrefixTree::new(&traces, 0, &run) else {
                continue;
            };
            let merger = Merger::new(tree, symbols, EqualLabels);
            let mut fringe = Fringe::new(merger, symbols, Caps::default(), &run);
            loop {
                fringe.promote_unmergeable().unwrap();
                let mut expected = None;
                for (index, blue) in fringe.blues.iter().enumerate() {
                    for red in 0..fringe.merger.red_count() {
                        let score = fringe.merger.score(red, blue.edge);
                        expected = expected.max(score.map(|s| Choice::new(s, index, red as u32)));
                    }
                }
                assert_eq!(fringe.best_merge().unwrap(), expected);
                let Some(choice) = expected else { break };
                fringe.merge(choice);
                rounds += 1;
            }
        }
        assert!(rounds > 500, "{rounds}");
    }
}
