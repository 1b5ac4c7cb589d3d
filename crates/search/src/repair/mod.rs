//! Local search on the crisp automaton, by description length.

mod beliefs;
mod editor;
mod fragility;
mod gains;
mod ledger;
mod proposals;

use deepdfa_learner::Run;

use crate::Ingredient;
use crate::candidate::Candidate;
use crate::context::{Context, SLOTS, Work};
use crate::description_length::LabelCode;
use crate::distinct_traces::Words;
use crate::machine::Machine;
pub(crate) use beliefs::scored_on_beliefs;
use editor::{Editor, LEAST_SAVING};
use gains::Gains;

/// Repair gives up when its goal is more sweeps away than this, at the last sweep's pace.
const HORIZON: f64 = 8.0;

/// Some edit nearly always gains a probabilistic automaton a few bits. A sweep that saves less than
/// this share of them is no progress.
const LEAST_PROGRESS: f64 = 5e-5;

/// A sweep's work, by what it grows with. Tidying runs the words and minimises. Estimating gains
/// runs them back from every state, two to the unit on vector instructions.
const TIDY_WORK_PER_STEP: Work = 4;
const SWEEP_WORK_PER_STEP: Work = 8;
const STATES_PER_WORK: Work = 2;
const WORK_PER_CHECKED_STEP: Work = 2;
const WORK_PER_GAIN: Work = 3;
const WORK_PER_SWEEP: Work = 10_000;

/// The best that repair makes of a machine, scored on the whole sample. It gives up early if it is
/// not on course for `goal` bits.
pub(crate) fn repaired(
    context: &Context<'_>,
    machine: Machine,
    goal: f64,
    work: &mut Work,
) -> Candidate {
    let repair = Repair::new(context, context.sample.all());
    if !context.sample.traces.has_beliefs() {
        return Repair { goal, ..repair }.apply(machine, work);
    }
    // Repair sees only rounded symbols, which may mislead it, so the beliefs judge both.
    let repaired = repair.apply(machine.clone(), work).machine;
    beliefs::shortest(context, [machine, repaired], goal, work)
}

#[derive(Clone, Copy)]
pub(crate) struct Repair<'a> {
    pub words: Words<'a>,
    pub labels: LabelCode,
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
            labels: LabelCode::noisy(words),
            edits: context.uses(Ingredient::Repair),
            amends: false,
            most_states: if splits { context.most_states() } else { 0 },
            // The slots share the quarter that merging leaves.
            memory: context.spare_memory() / 4 / SLOTS,
            goal: f64::INFINITY,
            run: context.run,
        }
    }

    /// Redirects, merges and splits until nothing shortens the description. Adds to `work`.
    pub fn apply(self, machine: Machine, work: &mut Work) -> Candidate {
        let mut best = self.tidied(machine);
        *work += TIDY_WORK_PER_STEP * self.words.steps();
        let mut splitting = false;
        while self.edits && self.has_room(&best.machine) && self.run.check().is_ok() {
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

    /// An earlier machine with only the edits that the labels pay for, unless `rival` fits them
    /// clearly better. What no trace speaks of stays as it was.
    pub fn amended(
        mut self,
        context: &Context<'_>,
        earlier: Machine,
        rival: &Candidate,
    ) -> Option<Candidate> {
        self.amends = true;
        self.labels = if context.settings.trust_labels {
            self.labels.trusted()
        } else {
            self.labels.priced_at(rival.errors)
        };
        let earlier = earlier.minimized(self.words.traces());
        let size = earlier.states();
        let amended = self.apply(earlier, &mut 0);
        let labels = context.labels();
        let added =
            amended.machine.states().saturating_sub(size) as f64 / amended.machine.states() as f64;
        let is_as_good = labels.bits(amended.errors) + added * amended.machine_bits <= rival.bits
            && amended.errors <= rival.errors + (2.0 * rival.errors).sqrt()
            && amended.machine.states() <= context.most_states();
        is_as_good.then(|| Candidate::scored(amended.machine, amended.errors, labels))
    }

    fn tidied(self, machine: Machine) -> Candidate {
        if !self.amends {
            return Candidate::tidied(machine, self.words, self.labels);
        }
        let mut kept = Candidate::relabelled(machine, self.words, self.labels);
        kept.bits -= kept.machine_bits;
        kept
    }

    /// A sweep keeps the gain of each edge for each target.
    fn has_room(self, machine: &Machine) -> bool {
        let table = machine.targets.len() * machine.states() * size_of::<i32>();
        let allowed = self.run.with_memory_limit(self.memory);
        allowed.check_memory(table).is_ok()
    }

    fn sweep(self, candidate: &Candidate, splitting: bool, work: &mut Work) -> Candidate {
        let (machine, mut editor) = (
            &candidate.machine,
            Editor::new(candidate, self.words, self.amends),
        );
        let moves = if splitting {
            let pairs = machine
                .targets
                .len()
                .pow(2)
                .min(proposals::MAX_PAIR_ENTRIES);
            if pairs * size_of::<i32>() > self.memory {
                self.run.note_shortage();
            }
            proposals::splits(&editor, self.words, self.memory)
        } else {
            let gains = Gains::of_edges(&editor, self.words, self.memory);
            proposals::redirections_and_merges(&editor, self.words, &gains)
        };
        for change in &moves {
            if self.run.check().is_err()
                || (splitting && editor.machine.states() >= self.most_states)
            {
                break;
            }
            editor.attempt(change);
        }
        let rows = machine.targets.len() * if splitting { machine.symbols } else { 1 };
        let table = (rows * machine.states()).min(proposals::MAX_PAIR_ENTRIES) as Work;
        let passes = 1 + Work::from(machine.kind.is_stepwise());
        *work += passes
            * self.words.steps()
            * (machine.states() as Work / STATES_PER_WORK + SWEEP_WORK_PER_STEP)
            + WORK_PER_CHECKED_STEP * editor.steps
            + WORK_PER_GAIN * table
            + WORK_PER_SWEEP;
        self.tidied(editor.machine)
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{Alphabet, random_target};
    use deepdfa_datasets::sample_by_length;
    use rand::Rng;

    use super::*;
    use crate::distinct_traces::DistinctTraces;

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
        let (sample, target) = (
            DistinctTraces::new(&traces),
            Machine::from_automaton(target.as_ref()),
        );
        let (words, labels) = (sample.all(), LabelCode::noisy(sample.all()));
        let (edge, state) = (
            rng.random_range(0..target.targets.len()),
            rng.random_range(0..target.states()),
        );
        let damaged = damage(&target, edge, state as u32);
        let repair = Repair {
            words,
            labels,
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
            damaged.targets[edge] = state;
            damaged
        });
    }

    #[test]
    fn a_lost_state_is_split_off_again() {
        assert_mostly_undone(|target, edge, state| target.merged(target.targets[edge], state));
    }

    #[test]
    fn a_spare_state_is_removed() {
        assert_mostly_undone(|target, edge, state| {
            let (mut damaged, copied) = (target.clone(), target.targets[edge]);
            damaged
                .targets
                .extend_from_within(target.edge(copied, 0)..target.edge(copied + 1, 0));
            damaged.outputs.push(target.outputs[copied as usize]);
            damaged.targets[edge] = target.states() as u32;
            *damaged.targets.last_mut().unwrap() = state;
            damaged
        });
    }
}
