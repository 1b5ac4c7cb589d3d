use deepdfa_datasets::{Explain, Message, message, option, option_at};
use deepdfa_learner::{LearnError, SettingError};

/// Why [`learn`](crate::learn) has no model to return.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[error("{}", self.message())]
pub enum WorkflowError {
    UnknownMethod {
        name: String,
        known: Vec<&'static str>,
    },
    Inapplicable {
        setting: String,
        method: &'static str,
        others: Vec<&'static str>,
    },
    Unreadable {
        setting: String,
        cause: serde_json::Error,
    },
    Setting(#[from] SettingError),
    TooFewTraces(f64),
    TooFewForFolds(usize),
    Misfit {
        errors: usize,
        why: String,
    },
    NoAlarms,
    NoPValues,
    NotRequirable(crate::Kind),
    Required(crate::AutomatonError),
    Inherited(deepdfa_automata::ModelFileError),
    AllForbidden(Option<crate::Contradicted>),
    Learn(#[from] LearnError),
}

impl Explain for WorkflowError {
    #[rustfmt::skip]
    fn message(&self) -> Message {
        match self {
            Self::UnknownMethod { name, known } => message![
                "unknown method `{name}`, expected one of `", known.join("`, `"), "`",
            ],
            Self::Inapplicable { setting, method, others } => message![
                option(setting), " does not apply to ", option_at("method", method), ", only to ",
                others.join(", "),
            ],
            Self::Unreadable { setting, cause } => message![option(setting), ": {cause}"],
            Self::Setting(inner) => inner.message(),
            Self::TooFewTraces(inner) => message![
                "there are too few distinct traces to hold out a share of {inner}",
            ],
            Self::TooFewForFolds(inner) => message![
                "there are too few distinct traces, or too few of a class, for ", option_at("folds", inner),
            ],
            Self::Misfit { errors, why } => message![
                "with ", option("trust_labels"),
                " every trace must fit, and the best automaton gets {errors} wrong ({why})",
            ],
            Self::NoAlarms => message![
                option("false_alarms"), " applies only to ", option_at("kind", "pdfa"),
            ],
            Self::NoPValues => message![
                "this model has one threshold and no p-values, so ", option("false_alarms"), " cannot be chosen: learn it again",
            ],
            Self::NotRequirable(kind) => message![
                option("require"), " is for models that accept or reject, a DFA or rules, and not a ", kind.title(),
            ],
            Self::Required(inner) => message![option("require"), ": {inner}"],
            Self::Inherited(inner) => message![option("from"), ": the requirement that it remembers: {inner}"],
            Self::AllForbidden(first) => message![
                option("require"), " leaves no good trace to learn from",
                first.as_ref().map(|own| format!(", such as {}: {}", own.origin, own.reason)).unwrap_or_default(),
            ],
            Self::Learn(inner) => inner.message(),
        }
    }
}
