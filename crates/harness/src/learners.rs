//! Every learner behind one type. This is the only file that names them.

use std::fmt;

use deepdfa_automata::Dfa;
use deepdfa_baselines::{Edsm, Generator, Lstar, Sat};
use deepdfa_datasets::Traces;
use deepdfa_datasets::learner::{Interruption, LearnError, Learner, Network, Run, SettingError};
use deepdfa_model::DeepDfa;
use deepdfa_search::{Auto, AutoReport, Verdict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::error::Cause;

/// As `deepdfa learn --method` spells it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LearnerName {
    Auto,
    Deepdfa,
    Edsm,
    Generator,
    Lstar,
    Sat,
}

impl LearnerName {
    pub fn label(self) -> &'static str {
        match self {
            Self::Auto => "Default learner",
            Self::Deepdfa => "DeepDFA",
            Self::Edsm => "EDSM",
            Self::Generator => "DFA Generator",
            Self::Lstar => "L* extraction",
            Self::Sat => "SAT",
        }
    }
}

impl fmt::Display for LearnerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

type Learn = dyn Fn(&Traces, &Run<'_>) -> Result<Answer, LearnError> + Send + Sync;

pub(crate) struct AnyLearner {
    /// As JSON, with the defaults filled in.
    pub settings: String,
    pub learn: Box<Learn>,
}

pub(crate) struct Answer {
    pub dfa: Dfa,
    pub interruption: Option<Interruption>,
    pub network: Option<Box<dyn Network>>,
    pub opinion: Option<Opinion>,
}

/// What a learner thinks of its own answer.
pub(crate) struct Opinion {
    pub verdict: String,
    pub trusted: bool,
    pub wrong_labels: Option<f64>,
}

impl Opinion {
    fn of(report: &AutoReport) -> Option<Self> {
        Some(Self {
            verdict: serde_json::to_value(report.verdict)
                .ok()?
                .as_str()?
                .to_owned(),
            trusted: report.verdict == Verdict::Trusted,
            wrong_labels: report.wrong_label_share,
        })
    }
}

impl AnyLearner {
    pub fn new(name: LearnerName, settings: Table) -> Result<Self, Cause> {
        match name {
            LearnerName::Auto => Self::of(Auto::new, settings, Opinion::of),
            LearnerName::Deepdfa => Self::of(DeepDfa::new, settings, |_| None),
            LearnerName::Edsm => Self::of(Edsm::new, settings, |_| None),
            LearnerName::Generator => Self::of(Generator::new, settings, |_| None),
            LearnerName::Lstar => Self::of(Lstar::new, settings, |_| None),
            LearnerName::Sat => Self::of(Sat::new, settings, |_| None),
        }
    }

    fn of<Settings, L>(
        new: fn(Settings) -> Result<L, SettingError>,
        settings: Table,
        opinion: fn(&L::Report) -> Option<Opinion>,
    ) -> Result<Self, Cause>
    where
        Settings: DeserializeOwned + Serialize,
        L: Learner + Send + Sync + 'static,
    {
        let settings: Settings = Value::Table(settings).try_into()?;
        let json = serde_json::to_string(&settings)?;
        let learner = new(settings)?;
        let learn = move |traces: &Traces, run: &Run<'_>| {
            let learned = learner.learn(traces, run)?;
            Ok(Answer {
                opinion: opinion(&learned.report),
                dfa: learned.dfa,
                interruption: learned.interruption,
                network: learned.network,
            })
        };
        Ok(Self {
            settings: json,
            learn: Box::new(learn),
        })
    }
}
