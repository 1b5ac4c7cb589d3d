//! Noisy numeric outputs, as the levels that a model has or is to have.

use std::borrow::Cow;

use deepdfa_datasets::Levels;
use serde::Deserialize;

use crate::{LearnOptions, Model, Traces};

impl LearnOptions {
    /// The traces to learn from, and the levels that their outputs were put in. Outputs that are trusted stay.
    pub(crate) fn in_levels(&self, traces: Traces) -> (Traces, Option<Levels>) {
        let levels = match &self.from {
            _ if self.trust_labels => None,
            Some(earlier) => (earlier.levels_found_in(&traces)).or_else(|| earlier.levels()),
            None => Levels::of(&traces),
        };
        match &levels {
            Some(own) => (traces.in_levels(own), levels),
            None => (traces, None),
        }
    }
}

impl Model {
    /// The levels that noisy numbers in these traces belong to: those that it was learned with, or else the
    /// traces' own, under the names of its outputs.
    pub(crate) fn levels_for(&self, traces: &Traces) -> Option<Levels> {
        self.levels().or_else(|| self.levels_found_in(traces))
    }

    /// The traces, with noisy numbers in its levels.
    pub(crate) fn in_levels<'t>(&self, traces: &'t Traces) -> Cow<'t, Traces> {
        let matched = |levels| Cow::Owned(traces.clone().in_levels(&levels));
        (self.levels_for(traces)).map_or(Cow::Borrowed(traces), matched)
    }

    pub(crate) fn levels(&self) -> Option<Levels> {
        let levels = Levels::deserialize(self.learned.get("levels")?).ok();
        levels.filter(|_| !self.automaton.kind().is_binary())
    }

    fn levels_found_in(&self, traces: &Traces) -> Option<Levels> {
        Levels::of(traces)?.named_after(self.automaton.outputs())
    }
}
