//! Local search on the crisp automaton, by description length.

mod beliefs;
mod editor;
mod fragility;
mod gains;
mod ledger;
mod moves;

use deepdfa_learner::Run;

use crate::Ingredient;
use crate::code::{Candidate, Code, on_beliefs};
use crate::context::{Context, FIRST_STARTS, STEP, Work};
use crate::emission::Machine;
use crate::evidence::Words;
use editor::{Editor, LEAST_SAVING};
use gains::Gains;

/// Repair gives up when its goal is more sweeps away than this, at the last sweep's pace.
pub(crate) const HORIZON: f64 = 8.0;

/// Some edit nearly always gains a probabilistic automaton a few bits. A sweep that saves less than
/// this share of them is no progress.
const LEAST_PROGRESS: f64 = 5e-5;

/// A measure that has to rerun every trace checks each merge only up to this many states.
const MOST_STATES_TO_MERGE: u32 = 16;

/// The best that repair makes of a machine, scored on all the evidence. It gives up early if it is
/// not on course for `goal` bits.
pub(crate) fn repaired(
    context: &Context<'_>,
    machine: Machine,
    goal: f64,
    work: &mut Work,
) -> Candidate {
    let words = context.evidence.all();
    if words.traces().has_beliefs() {
        return beliefs::repaired(context, machine, goal, work);
    }
    let repair = Repair::new(context, words);
    Repair { goal, ..repair }.apply(machine, work)
}

/// The machine only tidied, and scored on all the evidence.
pub(crate) fn unrepaired(context: &Context<'_>, machine: Machine) -> Candidate {
    let words = context.evidence.all();
    match words.traces().has_beliefs() {
        true => on_beliefs(&machine, words),
        false => Candidate::tidied(machine, words, context.code()),
    }
}

/// A small machine with each state merged into each other in turn, for a measure that sweeps cannot follow.
pub(crate) fn every_merge(machine: &Machine, run: &Run<'_>) -> impl Iterator<Item = Machine> {
    let states = Some(machine.states() as u32).filter(|&states| states <= MOST_STATES_TO_MERGE);
    let both_ways = |state| (0..state).flat_map(move |other| [(state, other), (other, state)]);
    let pairs = (1..states.unwrap_or(0)).rev().flat_map(both_ways);
    pairs
        .take_while(|_| run.check().is_ok())
        .map(|(state, target)| machine.merged(state, target))
}

#[derive(Clone, Copy)]
pub(crate) struct Repair<'a> {
    pub words: Words<'a>,
    pub code: Code,
    /// Without edits it only relabels and minimises.
    pub edits: bool,
    /// Every edit has a price, and a smaller machine is no gain.
    pub amends: bool,
    /// It splits no state once there are this many.
    pub most_states: usize,
    /// The bytes that its tables may take.
    pub memory: usize,
    /// The bits to beat.
    pub goal: f64,
    pub run: &'a Run<'a>,
}

impl<'a> Repair<'a> {
    pub fn new(context: &'a Context<'a>, words: Words<'a>) -> Self {
        let splits = context.uses(Ingredient::Splitting);
        Self {
            words,
            code: Code::of(words),
            edits: context.uses(Ingredient::Repair),
            amends: false,
            most_states: if splits { context.most_states() } else { 0 },
            // The starts divide it.
            memory: context.within_a_share().memory_limit() / FIRST_STARTS,
            goal: f64::INFINITY,
            run: context.run,
        }
    }

    /// Redirects, merges and splits until nothing shortens the description. Adds to `work`.
    pub fn apply(self, machine: Machine, work: &mut Work) -> Candidate {
        let mut best = self.tidied(machine);
        *work += 2 * STEP * self.words.steps();
        let mut splitting = false;
        while self.edits && self.run.check().is_ok() {
            if !self.has_room(&best.machine) {
                self.run.note_shortage();
                break;
            }
            let next = self.sweep(&best, splitting, work);
            let saved = best.bits - next.bits;
            let is_probabilistic = best.machine.is_probabilistic();
            let progress = if is_probabilistic {
                LEAST_PROGRESS * best.bits
            } else {
                LEAST_SAVING
            };
            if saved > LEAST_SAVING {
                best = next;
                if best.bits - HORIZON * saved > self.goal {
                    break;
                }
            }
            let has_more_to_explain = best.errors > 0.0 || is_probabilistic;
            if saved > progress {
                splitting = false;
            } else if !splitting && has_more_to_explain && best.machine.states() < self.most_states
            {
                splitting = true;
            } else {
                break;
            }
        }
        best
    }

    fn tidied(self, machine: Machine) -> Candidate {
        if !self.amends {
            return Candidate::tidied(machine, self.words, self.code);
        }
        let mut kept = Candidate::relabelled(machine, self.words, self.code);
        kept.bits -= kept.machine_bits;
        kept
    }

    /// A sweep keeps the gain of each edge for each target.
    fn has_room(self, machine: &Machine) -> bool {
        machine.table.targets.len() * machine.states() * size_of::<i32>() <= self.memory
    }

    fn sweep(self, candidate: &Candidate, splitting: bool, work: &mut Work) -> Candidate {
        let (machine, mut editor) = (
            &candidate.machine,
            Editor::new(candidate, self.words, self.amends),
        );
        let moves = if splitting {
            let pairs = machine
                .table
                .targets
                .len()
                .pow(2)
                .min(moves::MAX_PAIR_ENTRIES);
            if pairs * size_of::<i32>() > self.memory {
                self.run.note_shortage();
            }
            moves::splits(&editor, self.words, self.memory)
        } else {
            let gains = Gains::of_edges(&editor, self.words, self.memory);
            moves::redirections_and_merges(&editor, self.words, &gains)
        };
        for change in &moves {
            if self.run.check().is_err()
                || (splitting && editor.machine.states() >= self.most_states)
            {
                break;
            }
            editor.attempt(change);
        }
        let rows = machine.table.targets.len() * if splitting { machine.table.symbols } else { 1 };
        let table = (rows * machine.states()).min(moves::MAX_PAIR_ENTRIES) as Work;
        // Estimating gains runs the words back from every state, several to the unit on vector instructions.
        let states = machine.states() as Work;
        let per_step = match machine.has_labels() {
            true => 4 * STEP + states * (machine.table.symbols.min(32) as Work + 8) / 80,
            false => (4 * STEP + states / 2) << u8::from(machine.kind.is_stepwise()),
        };
        *work += per_step * self.words.steps() + STEP * editor.steps + 3 * table + 10_000;
        self.tidied(editor.machine)
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{Alphabet, random_target};
    use deepdfa_datasets::sample_by_length;
    use rand::Rng;

    use super::*;
    use crate::evidence::Evidence;

    /// A random target, and what repair makes of it after `damage`.
    fn damaged_and_repaired(
        seed: u64,
        damage: impl Fn(&Machine, usize, u32) -> Machine,
    ) -> [Candidate; 3] {
        let (run, alphabet) = (Run::new(seed), Alphabet::numbered(3).unwrap());
        let rng = &mut run.rng(0);
        let target = random_target(12, alphabet, rng).unwrap().minimized();
        let mut traces = sample_by_length(&target, 0..=10, 1500, rng).unwrap();
        traces.flip_labels(0.02, rng).unwrap();
        let (sample, target) = (Evidence::new(&traces), Machine::of(&target, &traces));
        let (words, labels) = (sample.all(), Code::of(sample.all()));
        let (edge, state) = (
            rng.random_range(0..target.table.targets.len()),
            rng.random_range(0..target.states()),
        );
        let damaged = damage(&target, edge, state as u32);
        let repair = Repair {
            words,
            code: labels,
            edits: true,
            amends: false,
            most_states: usize::MAX,
            memory: usize::MAX,
            goal: f64::INFINITY,
            run: &run,
        };
        let repaired = repair.apply(damaged.clone(), &mut 0);
        assert_eq!(repaired.errors, repaired.machine.errors(words) as f64);
        [
            Candidate::tidied(target, words, labels),
            Candidate::tidied(damaged, words, labels),
            repaired,
        ]
    }

    fn assert_mostly_undone(damage: impl Fn(&Machine, usize, u32) -> Machine + Copy) {
        let outcomes: Vec<_> = (0..30)
            .map(|seed| damaged_and_repaired(seed, damage))
            .collect();
        assert!(
            outcomes
                .iter()
                .all(|[_, damaged, repaired]| repaired.bits <= damaged.bits)
        );
        let undone = outcomes
            .iter()
            .filter(|[target, _, repaired]| repaired.bits <= target.bits);
        assert!(undone.count() >= 24);
    }

    #[test]
    fn a_wrong_edge_is_redirected() {
        assert_mostly_undone(|target, edge, state| {
            let mut damaged = target.clone();
            damaged.table.targets[edge] = state;
            damaged
        });
    }

    #[test]
    fn a_lost_state_is_split_off_again() {
        assert_mostly_undone(|target, edge, state| {
            target.merged(target.table.targets[edge], state)
        });
    }

    #[test]
    fn a_spare_state_is_removed() {
        assert_mostly_undone(|target, edge, state| {
            let (mut damaged, copied) = (target.clone(), target.table.targets[edge]);
            let row = target.table.row(copied).iter().copied();
            damaged.push_state(row, target.outputs[copied as usize]);
            damaged.table.targets[edge] = target.states() as u32;
            *damaged.table.targets.last_mut().unwrap() = state;
            damaged
        });
    }
}
