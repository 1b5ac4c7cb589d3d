use std::sync::OnceLock;

use deepdfa_automata::Rules;
use deepdfa_datasets::Traces;
use deepdfa_learner::Run;
use deepdfa_merging::NoisyMerging;
use deepdfa_model::{Fused, Layout};

use crate::code::{Candidate, Code};
use crate::emission::Machine;
use crate::evidence::Evidence;
use crate::{AutoSettings, Ingredient};

/// Counted operations, weighted so that one takes about a nanosecond on a current core. The search
/// is scheduled by this and not by the clock, so its result depends on neither load nor threads.
pub(crate) type Work = u64;

/// About a second of one core.
pub(crate) const SECOND: Work = 1_000_000_000;
/// The work of one step of a word, when all the words are run and counted.
pub(crate) const STEP: Work = 2;

/// The starts that run side by side at first. More follow with the work done and not with the
/// threads, so that those change no result.
pub(crate) const FIRST_STARTS: usize = 4;
/// Models are whole vectors wide.
pub(crate) const STATE_STEP: usize = 16;
/// What larger models may add to the memory of the smallest.
pub(crate) const MODEL_MEMORY: usize = 600_000_000;

/// What every part of one search shares.
pub(crate) struct Context<'a> {
    pub evidence: Evidence,
    pub settings: &'a AutoSettings,
    pub run: &'a Run<'a>,
    /// The one-state automaton, which any structure has to beat.
    pub baseline: Candidate,
    /// The bytes of the smallest models. A probabilistic automaton trains none.
    pub least_memory: usize,
    /// Set if the answer must be rules, with these among them.
    pub rules_to_keep: Option<&'a Rules>,
    tree: OnceLock<Option<NoisyMerging>>,
}

impl<'a> Context<'a> {
    pub fn new(evidence: Evidence, settings: &'a AutoSettings, run: &'a Run<'a>) -> Self {
        let (one_state, words) = (Machine::one_state(&evidence.traces), evidence.all());
        let baseline = Candidate::tidied(one_state, words, Code::of(words));
        Self {
            least_memory: if baseline.machine.is_probabilistic() {
                0
            } else {
                memory_of_models(&evidence.traces, STATE_STEP)
            },
            evidence,
            settings,
            run,
            baseline,
            rules_to_keep: None,
            tree: OnceLock::new(),
        }
    }

    pub fn with_evidence(&self, evidence: Evidence) -> Self {
        Self {
            rules_to_keep: self.rules_to_keep,
            ..Self::new(evidence, self.settings, self.run)
        }
    }

    pub fn keeping(self, rules: &'a Rules) -> Self {
        let rules_to_keep = Some(rules);
        Self {
            rules_to_keep,
            ..self
        }
    }

    pub fn uses(&self, ingredient: Ingredient) -> bool {
        !self.settings.without.contains(&ingredient)
    }

    pub fn has_labels(&self) -> bool {
        self.baseline.machine.has_labels()
    }

    /// Whether bits saved say little of an answer: on beliefs, even a wrong machine saves some at every step.
    pub fn rewards_any_sketch(&self) -> bool {
        !self.has_labels() && self.evidence.traces.has_beliefs()
    }

    /// Whether to weigh classes: where one is usual, a sketch of the rule makes more errors than no rule.
    pub fn has_rare_classes(&self) -> bool {
        const RARE_SHARE: f64 = 0.25;
        self.has_labels()
            && self.baseline.errors < RARE_SHARE * self.labels()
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

    /// The run within one share of that. Each of merging's three assumptions has one, as do
    /// factors and repair. Rules borrow from those.
    pub fn within_a_share(&self) -> Run<'a> {
        self.run.with_memory_limit(self.spare_memory() / 5)
    }

    /// The prefix tree, unless there is no room for it. It is built when first asked for.
    pub fn tree(&self) -> Option<&NoisyMerging> {
        let build = || NoisyMerging::new(&self.evidence.traces, &self.within_a_share()).ok();
        self.tree.get_or_init(build).as_ref()
    }

    pub fn code(&self) -> Code {
        Code::of(self.evidence.all())
    }

    /// The weight of all the labels or outputs.
    pub fn labels(&self) -> f64 {
        self.evidence.all().total_weight().max(1) as f64
    }
}

/// The bytes of the first starts, if each has a model of this size.
pub(crate) fn memory_of_models(traces: &Traces, states: usize) -> usize {
    FIRST_STARTS.saturating_mul(Fused::memory(traces, states, Layout::SharedOnOneThread))
}
