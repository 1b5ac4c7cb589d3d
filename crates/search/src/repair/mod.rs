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
