use serde::{Deserialize, Serialize};

/// Settings for [`Auto`](crate::Auto). The defaults are meant for every problem.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AutoSettings {
    /// Fit every trace, or fail.
    pub trust_labels: bool,
    /// The most states that the answer may have.
    pub states: Option<usize>,
    /// Parts to leave out, to measure what they earn.
    pub without: Vec<Ingredient>,
}

/// A part of the default learner that can be left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ingredient {
    /// Shrinking the logits at each step.
    WeightDecay,
    /// Learning rates far above the paper's 0.01.
    HighRate,
    /// Starting some models with a bias towards self-loops.
    LoopBias,
    /// Training some models on the shortest traces first.
    ShortFirst,
    /// All local search on the crisp automaton.
    Repair,
    /// Repair's move that adds a state.
    Splitting,
    /// Training again from copies of the best automaton.
    Retraining,
    /// All state merging.
    #[serde(rename = "edsm")]
    Merging,
    /// Searching over orders of merges.
    Beam,
    /// Merging by the frequencies of the accepted traces.
    Walks,
    /// All gradient descent.
    Descent,
    /// All products of the best so far with a small automaton.
    Factors,
    /// The factors that look for symbols in order.
    Patterns,
    /// The factors that count round a cycle.
    Counters,
    /// Several small rules, trained side by side.
    Rules,
    /// Weighing the classes equally, in a view and in some starts.
    Balancing,
    /// Learning first with symbols that act alike as one.
    SymbolGroups,
    /// Searching a sample of many traces first.
    Sampling,
}
