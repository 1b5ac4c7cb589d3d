use serde::{Deserialize, Serialize};

/// How much of an experiment's protocol to run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    /// The least that shows every method.
    Quick,
    /// What a laptop can do.
    #[default]
    Standard,
    /// The full protocol.
    Paper,
}
