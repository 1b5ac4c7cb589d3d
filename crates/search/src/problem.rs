use deepdfa_datasets::learner::Run;

use crate::beliefs;
use crate::candidate::Candidate;
use crate::code::LabelCode;
use crate::machine::Machine;
use crate::repair::Repair;
use crate::sample::{Sample, Words};
use crate::{AutoSettings, Ingredient};

/// Counted operations, weighted so that one takes about a nanosecond on a current core. The search
/// is scheduled by this and not by the clock, so its result depends on neither load nor threads.
pub(crate) type Work = u64;

/// About a second of one core.
pub(crate) const SECOND: f64 = 1e9;

/// What every part of one search shares.
pub(crate) struct Problem<'a> {
    pub sample: Sample,
    pub settings: &'a AutoSettings,
    pub run: &'a Run<'a>,
    /// The one-state automaton, which any structure has to beat.
    pub baseline: Candidate,
}

impl<'a> Problem<'a> {
    pub fn new(sample: Sample, settings: &'a AutoSettings, run: &'a Run<'a>) -> Self {
        let one_state = Machine::one_state(sample.traces.alphabet().len());
        let baseline = Candidate::tidied(one_state, sample.all(), LabelCode::noisy(sample.all()));
        Self {
            sample,
            settings,
            run,
            baseline,
        }
    }

    pub fn uses(&self, ingredient: Ingredient) -> bool {
        !self.settings.without.contains(&ingredient)
    }

    pub fn most_states(&self) -> usize {
        self.settings.states.unwrap_or(usize::MAX)
    }

    pub fn labels(&self) -> LabelCode {
        LabelCode::noisy(self.sample.all())
    }

    /// How much shorter a description of this length must get for that to count as progress.
    pub fn significant_bits(&self, bits: f64) -> f64 {
        (0.01 * bits).clamp(2.0, 20.0)
    }

    pub fn repair<'s>(&'s self, words: Words<'s>) -> Repair<'s> {
        Repair {
            words,
            labels: LabelCode::noisy(words),
            edits: self.uses(Ingredient::Repair),
            most_states: if self.uses(Ingredient::Splitting) {
                self.most_states()
            } else {
                0
            },
            goal: f64::INFINITY,
            run: self.run,
        }
    }

    /// The best that repair makes of a machine, scored on the whole sample. It gives up early if
    /// it is not on course for `goal` bits.
    pub fn finished(&self, machine: Machine, goal: f64, work: &mut Work) -> Candidate {
        let repair = self.repair(self.sample.all());
        if self.sample.traces.has_beliefs() {
            return beliefs::finished(self, machine, repair, goal, work);
        }
        Repair { goal, ..repair }.apply(machine, work)
    }
}
