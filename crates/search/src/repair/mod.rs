//! Local search on the crisp automaton, by description length.

mod editor;
mod gains;
mod proposals;

use deepdfa_datasets::learner::Run;

use crate::candidate::Candidate;
use crate::code::LabelCode;
use crate::machine::Machine;
use crate::problem::Work;
use crate::sample::Words;
use editor::Editor;

/// Repair gives up when its goal is more sweeps away than this, at the last sweep's pace.
const HORIZON: f64 = 8.0;

#[derive(Clone, Copy)]
pub(crate) struct Repair<'a> {
    pub words: Words<'a>,
    pub labels: LabelCode,
    /// Without edits it only relabels and minimises.
    pub edits: bool,
    /// It splits no state once there are this many.
    pub most_states: usize,
    /// The bits to beat.
    pub goal: f64,
    pub run: &'a Run<'a>,
}

impl Repair<'_> {
    /// Redirects, merges and splits until nothing shortens the description. Adds to `work`.
    pub fn apply(self, machine: Machine, work: &mut Work) -> Candidate {
        let mut best = Candidate::tidied(machine, self.words, self.labels);
        *work += 4 * self.words.steps();
        let mut splitting = false;
        while self.edits && self.run.check().is_ok() {
            let next = self.sweep(&best.machine, splitting, work);
            let saved = best.bits - next.bits;
            if saved > 1e-6 {
                (best, splitting) = (next, false);
                if best.bits - HORIZON * saved > self.goal {
                    break;
                }
            } else if !splitting && best.errors > 0.0 && best.machine.states() < self.most_states {
                splitting = true;
            } else {
                break;
            }
        }
        best
    }

    fn sweep(self, machine: &Machine, splitting: bool, work: &mut Work) -> Candidate {
        let mut editor = Editor::new(machine.clone(), self.words, self.labels);
        let moves = if splitting {
            proposals::splits(&editor, self.words)
        } else {
            proposals::redirections_and_merges(&editor, self.words)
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
        *work += self.words.steps() * (machine.states() as Work / 2 + 8)
            + 2 * editor.steps
            + 3 * table
            + 10_000;
        Candidate::tidied(editor.machine, self.words, self.labels)
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{Alphabet, random_target};
    use deepdfa_datasets::sample_by_length;
    use rand::Rng;

    use super::*;
    use crate::sample::Sample;

    /// A random target, and what repair makes of it after `damage`.
    fn repaired(seed: u64, damage: impl Fn(&Machine, usize, u32) -> Machine) -> [Candidate; 3] {
        let (run, alphabet) = (Run::new(seed), Alphabet::numbered(3).unwrap());
        let rng = &mut run.rng(0);
        let target = random_target(12, alphabet, rng).unwrap().minimized();
        let mut traces = sample_by_length(&target, 0..=10, 1500, rng).unwrap();
        traces.flip_labels(0.02, rng).unwrap();
        let (sample, target) = (Sample::new(&traces), Machine::from_dfa(&target));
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
            most_states: usize::MAX,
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
        let outcomes: Vec<_> = (0..30).map(|seed| repaired(seed, damage)).collect();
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
            damaged.accepting.push(target.accepting[copied as usize]);
            damaged.targets[edge] = target.states() as u32;
            *damaged.targets.last_mut().unwrap() = state;
            damaged
        });
    }
}
