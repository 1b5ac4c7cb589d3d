//! The problems that the benchmark runs on.

use anyhow::Result;
use deepdfa_automata::{Alphabet, Automaton, random_target};
use deepdfa_datasets::{Traces, sample_balanced};
use deepdfa_learner::Run;
use serde::{Deserialize, Serialize};

/// The variance of the symbol noise that makes beliefs.
const BELIEF_NOISE: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    /// The model's, if a model is trained.
    pub states: Option<usize>,
    pub symbols: usize,
    pub traces: usize,
    pub beliefs: bool,
    pub flipped: f64,
    target_states: usize,
    longest: usize,
}

impl Workload {
    /// A 20-state, 3-symbol problem with the mean size of the paper's table 6.
    pub const PAPER: Self = Self {
        states: None,
        symbols: 3,
        traces: 4213,
        beliefs: false,
        flipped: 0.0,
        target_states: 20,
        longest: 30,
    };
    /// The paper's largest problem, with its largest model.
    pub const LARGEST: Self = Self {
        states: Some(200),
        traces: 13_557,
        target_states: 30,
        longest: 50,
        ..Self::PAPER
    };
    pub const TENFOLD: Self = Self {
        traces: 10 * Self::PAPER.traces,
        ..Self::model(100)
    };
    pub const NOISY: Self = Self {
        flipped: 0.01,
        ..Self::PAPER
    };
    /// Too many traces for a cache.
    pub const MILLION: Self = Self {
        traces: 1_000_000,
        ..Self::PAPER
    };

    pub const fn model(states: usize) -> Self {
        Self {
            states: Some(states),
            ..Self::PAPER
        }
    }

    pub const fn with_symbols(self, symbols: usize) -> Self {
        Self { symbols, ..self }
    }

    pub const fn with_beliefs(self, beliefs: bool) -> Self {
        Self { beliefs, ..self }
    }

    /// The target and its traces, the same at every call.
    pub(super) fn draw(self) -> Result<(Automaton, Traces)> {
        let rng = &mut Run::new(0).rng(0);
        let target = random_target(self.target_states, Alphabet::numbered(self.symbols)?, rng)?;
        let mut traces = sample_balanced(&target, 0..=self.longest, self.traces, rng)?;
        traces.flip_labels(self.flipped, rng)?;
        if self.beliefs {
            traces = traces.with_symbol_noise(BELIEF_NOISE, rng)?;
        }
        Ok((target, traces))
    }

    pub fn describe(workload: Option<Self>) -> String {
        let Some(workload) = workload else {
            return String::new();
        };
        let parts = [
            workload.states.map(|states| format!("{states} states")),
            Some(format!("{} symbols", workload.symbols)),
            workload.beliefs.then(|| "beliefs".to_owned()),
            Some(format!("{} traces", workload.traces)),
            (workload.flipped > 0.0).then(|| format!("{}% flipped", 100.0 * workload.flipped)),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }
}
