use deepdfa_learner::{LearnError, SettingError};

/// Why [`learn`](crate::learn) has no model to return. A message names options in backticks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum WorkflowError {
    #[error("unknown method `{name}`, expected one of `{}`", known.join("`, `"))]
    UnknownMethod {
        name: String,
        known: Vec<&'static str>,
    },
    #[error("`{setting}` does not apply to `method = {method}`, only to {}", others.join(", "))]
    Inapplicable {
        setting: String,
        method: &'static str,
        others: Vec<&'static str>,
    },
    #[error("`{setting}`: {cause}")]
    Unreadable {
        setting: String,
        cause: serde_json::Error,
    },
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("there are too few distinct traces to hold out a share of {0}")]
    TooFewTraces(f64),
    #[error("there are too few distinct traces, or too few of a class, for `folds = {0}`")]
    TooFewForFolds(usize),
    #[error(
        "with `trust_labels` every trace must fit, and the best automaton gets {errors} wrong ({why})"
    )]
    Misfit { errors: usize, why: String },
    #[error("`false_alarms` applies only to `kind = pdfa`")]
    NoAlarms,
    #[error(transparent)]
    Learn(#[from] LearnError),
}
