//! The order of merges where evidence is a likelihood, so that no conflict is final.
//!
//! Each decision takes the blue node with the most evidence, and folds it into a red state or promotes
//! it. A beam keeps the likeliest sequences of decisions. They share one tree, which moves from each
//! to the next by undoing as far as they differ.

use std::cmp::Reverse;

use deepdfa_automata::Automaton;
use deepdfa_learner::{Interruption, Pacer, Run};

use crate::merger::{BYTES_PER_TRANSITION, Edge, Mark, MergeScore, Merged, Merger};
use crate::prefix_tree::PrefixTree;
use crate::size_prior::SizePrior;

/// A node with its label, the observations there, and its share of the stacks in a fold.
pub(crate) const BYTES_PER_NODE: usize = 160;
/// With no prior on the size, a merge must gain more than this many nats. A new state costs a few too.
pub(crate) const LEAST_GAIN: f32 = -2.0;
/// One place may lose this many nats in a merge. More vetoes it, whatever the others gain.
pub(crate) const MOST_LOSS: f32 = 6.0;
/// A right merge gains on the whole, and falls this many nats behind about once in `e` to that power.
pub(crate) const HOPELESS: f32 = -12.0;
/// A hypothesis this many nats behind the best leaves the beam, which is thus narrow where evidence is strong.
const WINDOW: f64 = 24.0;
/// It has lost its way when it adds this many states, and some more for each doubling of the width,
/// or a quarter of its states, and becomes no likelier.
const FRUITLESS_STATES: (usize, usize) = (48, 6);

/// Hypotheses may differ in this many last decisions, and some more for each doubling of the width.
/// Moving between two takes time in proportion.
const HORIZON: (usize, usize) = (16, 8);

/// A score in nats.
pub(crate) trait LikelihoodScore: MergeScore<Gain = f32> {
    /// How much evidence a blue tree holds, given its root's label and its number of labels.
    fn evidence(&self, _root: Option<Self::Label>, labels: u32) -> u32 {
        labels
    }

    /// Readies the score for the trials of one blue tree, and says whether that may become a state.
    fn may_promote(&mut self, _evidence: u32, is_full: bool) -> bool {
        !is_full
    }
}

/// How widely to search over merges.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    /// Make the best merge unless it clearly loses. That suits machines whose states are much alike.
    Greedy,
    /// Keep this many hypotheses, ranked by their chance if the target is random. It gives up
    /// when new states explain nothing.
    Beam(usize),
}

#[derive(Clone, Copy)]
struct Decision {
    /// The position in the history of the decision before it.
    earlier: u32,
    blue: u32,
    /// The state to merge with, or [`PROMOTE`].
    red: u32,
}

const PROMOTE: u32 = u32::MAX;
/// The position in the history that stands for no decision yet.
const START: u32 = 0;

#[derive(Clone, Copy)]
struct Hypothesis {
    decision: Decision,
    states: usize,
    /// The likelihood that its merges have gained, and that with the prior.
    gain: f64,
    nats: f64,
}

/// A decision that the tree now shows, with what it takes to undo it.
struct Applied {
    position: u32,
    mark: Mark,
    /// Where its blue node was in the list, and how long that was without it.
    slot: usize,
    others: usize,
}

/// The states, and whether they decide every transition that a trace takes.
type Ended<Label> = (Merged<Label>, bool);

pub(crate) struct Beam<S: MergeScore> {
    merger: Merger<S>,
    symbols: usize,
    breadth: Breadth,
    most_states: usize,
    prior: SizePrior,
    blues: Vec<Edge>,
    history: Vec<Decision>,
    applied: Vec<Applied>,
    /// Those left to extend, the next one last, each with its position in the history.
    open: Vec<(u32, Hypothesis)>,
    /// The decisions that each of them has made.
    depth: usize,
    extended: Vec<Hypothesis>,
    /// The likeliest hypothesis of the last depth, and of all depths.
    leader: (u32, usize),
    peak: Hypothesis,
    /// The nats, position and depth of the best one that has nothing left to decide.
    finished: Option<(f64, u32, usize)>,
    replay_steps: u64,
}

impl<S: LikelihoodScore> Beam<S> {
    pub fn new(
        tree: PrefixTree<S::Label>,
        symbols: usize,
        score: S,
        breadth: Breadth,
        most_states: Option<usize>,
    ) -> Self {
        let merger = Merger::new(tree, symbols, score);
        let decision = Decision {
            earlier: START,
            blue: 0,
            red: PROMOTE,
        };
        let first = Hypothesis {
            decision,
            states: 1,
            gain: 0.0,
            nats: 0.0,
        };
        Self {
            blues: merger.newest_blues().collect(),
            prior: SizePrior::new(merger.label_count(), symbols),
            merger,
            symbols,
            breadth,
            most_states: most_states.unwrap_or(usize::MAX).min(Automaton::MAX_STATES),
            history: vec![decision],
            applied: Vec::new(),
            open: vec![(START, first)],
            depth: 0,
            extended: Vec::new(),
            leader: (START, 0),
            peak: first,
            finished: None,
            replay_steps: 0,
        }
    }

    /// The nodes that it has visited.
    pub fn steps(&self) -> u64 {
        self.merger.steps() + self.replay_steps
    }

    /// Visits about this many nodes more. Gives the result if it has ended.
    pub fn advance(
        &mut self,
        steps: u64,
        run: &Run<'_>,
    ) -> Result<Option<Ended<S::Label>>, Interruption> {
        let (last_step, mut pacer) = (self.steps().saturating_add(steps), Pacer::new(run));
        while self.steps() < last_step {
            if let Some((position, hypothesis)) = self.open.pop() {
                self.go_to(position, self.depth);
                self.extend(position, hypothesis, &mut pacer)?;
                continue;
            }
            self.select();
            run.check_memory(self.bytes())?;
            if self.open.is_empty() {
                let finished = self.finished.map(|(_, position, depth)| (position, depth));
                let (position, depth) = finished.unwrap_or(self.leader);
                self.go_to(position, depth);
                let merges = depth + 1 - self.merger.red_count();
                return Ok(Some((self.merger.finish(merges), finished.is_some())));
            }
        }
        Ok(None)
    }

    fn width(&self) -> usize {
        match self.breadth {
            Breadth::Greedy => 1,
            Breadth::Beam(width) => width.max(1),
        }
    }

    fn widened(&self, (first, more): (usize, usize)) -> usize {
        first + more * self.width().ilog2() as usize
    }

    fn bytes(&self) -> usize {
        self.merger.node_count() * BYTES_PER_NODE
            + (self.merger.red_count() + 1) * self.symbols * BYTES_PER_TRANSITION
            + self.history.capacity() * size_of::<Decision>()
            + (self.extended.capacity() + self.open.capacity()) * size_of::<Hypothesis>()
    }

    /// Tries each decision that could follow the one at which the tree stands.
    fn extend(
        &mut self,
        position: u32,
        from: Hypothesis,
        pacer: &mut Pacer<'_>,
    ) -> Result<(), Interruption> {
        let merger = &self.merger;
        let evidence = |&blue: &Edge| {
            let evidence = (merger.scoring).evidence(merger.label(blue), merger.labels_below(blue));
            (evidence, Reverse(blue))
        };
        let Some((evidence @ 1.., Reverse(blue))) = self.blues.iter().map(evidence).max() else {
            if self.finished.is_none_or(|(nats, ..)| from.nats > nats) {
                self.finished = Some((from.nats, position, self.depth));
            }
            return Ok(());
        };
        self.replay_steps += self.blues.len() as u64 / 4;
        pacer.spend(self.blues.len())?;
        let (states, depth) = (from.states, self.depth + 1);
        let [merged, promoted] = [states, states + 1].map(|states| match self.breadth {
            Breadth::Greedy => f64::from(LEAST_GAIN) * states as f64,
            Breadth::Beam(_) => self.prior.nats(states, depth),
        });
        let next = |red, states, gain: f32, prior: f64| Hypothesis {
            decision: Decision {
                earlier: position,
                blue: blue as u32,
                red,
            },
            states,
            gain: from.gain + f64::from(gain),
            nats: from.gain + f64::from(gain) + prior,
        };
        if (self.merger.scoring).may_promote(evidence, states == self.most_states) {
            self.extended.push(next(PROMOTE, states + 1, 0.0, promoted));
        }
        for red in 0..states {
            let before = self.merger.steps();
            let gain = self.merger.score(red, blue);
            self.extended
                .extend(gain.map(|gain| next(red as u32, states, gain, merged)));
            pacer.spend(8 * (self.merger.steps() - before) as usize)?;
        }
        if self.extended.len() > self.width().saturating_mul(4) {
            self.keep_likeliest();
        }
        Ok(())
    }

    /// A tie goes to the earlier one.
    fn keep_likeliest(&mut self) {
        self.extended.sort_by(|a, b| b.nats.total_cmp(&a.nats));
        self.extended.truncate(self.width());
    }

    /// Opens the best extensions, in an order that keeps those with common decisions together.
    fn select(&mut self) {
        self.keep_likeliest();
        let Some(&best) = self.extended.first() else {
            return;
        };
        if best.nats > self.peak.nats {
            self.peak = best;
        }
        let fruitless = self.widened(FRUITLESS_STATES).max(self.peak.states / 4);
        if self.breadth != Breadth::Greedy && best.states > self.peak.states + fruitless {
            return;
        }
        let finished = self.finished.map_or(f64::NEG_INFINITY, |(nats, ..)| nats);
        // What is open can still gain, so a finished hypothesis ends it only from far ahead.
        let least = (best.nats - WINDOW).max(finished - 4.0 * WINDOW);
        let (history, horizon) = (&self.history, self.widened(HORIZON));
        let ancestor = |next: &Hypothesis| {
            (0..horizon).fold(next.decision.earlier, |at, _| history[at as usize].earlier)
        };
        let settled = ancestor(&best);
        (self.extended).retain(|next| next.nats >= least && ancestor(next) == settled);
        self.extended.sort_by_key(|next| next.decision.earlier);
        self.depth += 1;
        for next in self.extended.drain(..) {
            let position = self.history.len() as u32;
            if next.nats == best.nats {
                self.leader = (position, self.depth);
            }
            self.history.push(next.decision);
            self.open.push((position, next));
        }
        self.open.reverse();
    }

    /// Makes the tree show the `depth` decisions that end at this position in the history.
    fn go_to(&mut self, mut position: u32, mut depth: usize) {
        let mut missing = Vec::new();
        let is_applied = |applied: &Applied, position| applied.position == position;
        while depth > 0 && !(self.applied.get(depth - 1)).is_some_and(|a| is_applied(a, position)) {
            missing.push(position);
            (position, depth) = (self.history[position as usize].earlier, depth - 1);
        }
        for undone in self.applied.drain(depth..).rev() {
            self.merger.undo(undone.mark);
            self.blues.truncate(undone.others);
            let blue = self.history[undone.position as usize].blue as Edge;
            self.blues.insert(undone.slot, blue);
        }
        for position in missing.into_iter().rev() {
            let Decision { blue, red, .. } = self.history[position as usize];
            let slot = self.blues.iter().position(|&edge| edge == blue as Edge);
            let slot = slot.expect("it was blue when it was decided");
            let blue = self.blues.remove(slot);
            self.applied.push(Applied {
                position,
                mark: self.merger.mark(),
                slot,
                others: self.blues.len(),
            });
            if red == PROMOTE {
                self.merger.promote(blue);
                self.blues.extend(self.merger.newest_blues());
            } else {
                let (blues, steps) = self.merger.merge(red as usize, blue);
                self.blues.extend(blues);
                self.replay_steps += 2 * steps;
            }
        }
        if self.breadth == Breadth::Greedy {
            self.merger.forget();
        }
    }
}
