use deepdfa_datasets::Traces;
use deepdfa_learner::Run;
use deepdfa_model::{Fused, Layout};

use crate::candidate::Candidate;
use crate::description_length::LabelCode;
use crate::distinct_traces::DistinctTraces;
use crate::machine::Machine;
use crate::{AutoSettings, Ingredient};

/// Counted operations, weighted so that one takes about a nanosecond on a current core. The search
/// is scheduled by this and not by the clock, so its result depends on neither load nor threads.
pub(crate) type Work = u64;

/// About a second of one core.
pub(crate) const SECOND: f64 = 1e9;

/// The starts that run side by side at first. More follow with the work done and not with the
/// threads, so that those change no result.
pub(crate) const SLOTS: usize = 4;
/// Models are whole vectors wide.
pub(crate) const STATE_STEP: usize = 16;
/// What larger models may add to the memory of the smallest.
pub(crate) const MODEL_MEMORY: usize = 600_000_000;

/// What every part of one search shares.
pub(crate) struct Context<'a> {
    pub sample: DistinctTraces,
    pub settings: &'a AutoSettings,
    pub run: &'a Run<'a>,
    /// The one-state automaton, which any structure has to beat.
    pub baseline: Candidate,
    /// The bytes of the smallest models. A probabilistic automaton trains none.
    pub least_memory: usize,
}

impl<'a> Context<'a> {
    pub fn new(sample: DistinctTraces, settings: &'a AutoSettings, run: &'a Run<'a>) -> Self {
        let one_state = Machine::one_state(&sample.traces);
        let baseline = Candidate::tidied(one_state, sample.all(), LabelCode::noisy(sample.all()));
        Self {
            least_memory: if baseline.machine.is_probabilistic() {
                0
            } else {
                memory_of_models(&sample.traces, STATE_STEP)
            },
            sample,
            settings,
            run,
            baseline,
        }
    }

    pub fn with_sample(&self, sample: DistinctTraces) -> Self {
        Self::new(sample, self.settings, self.run)
    }

    pub fn uses(&self, ingredient: Ingredient) -> bool {
        !self.settings.without.contains(&ingredient)
    }

    /// Whether to weigh classes: where one is usual, a sketch of the rule makes more errors than no rule.
    pub fn has_rare_classes(&self) -> bool {
        const RARE_SHARE: f64 = 0.25;
        self.baseline.errors < RARE_SHARE * self.labels().labels
            && !self.sample.traces.kind().is_stepwise()
            && self.uses(Ingredient::Balancing)
    }

    pub fn most_states(&self) -> usize {
        self.settings.states.unwrap_or(usize::MAX)
    }

    /// The bytes that models leave to merging and repair: at least half of what the smallest do.
    pub fn spare_memory(&self) -> usize {
        let spare = self.run.memory_limit().saturating_sub(self.least_memory);
        spare - MODEL_MEMORY.min(spare / 2)
    }

    pub fn labels(&self) -> LabelCode {
        LabelCode::noisy(self.sample.all())
    }

    /// How much shorter a description of this length must get for that to count as progress.
    pub fn significant_bits(&self, bits: f64) -> f64 {
        (0.01 * bits).clamp(2.0, 20.0)
    }
}

/// The bytes of a model of this size in every slot.
pub(crate) fn memory_of_models(traces: &Traces, states: usize) -> usize {
    SLOTS.saturating_mul(Fused::memory(traces, states, Layout::SharedOnOneThread))
}
