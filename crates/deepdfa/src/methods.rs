//! Every [`Learner`], with its settings and its report, and the one list of them.

pub use deepdfa_baselines::{
    Edsm, EdsmReport, EdsmSettings, Generator, GeneratorReport, GeneratorSettings, Lstar,
    LstarReport, LstarSettings, RnnBackend, RnnCell,
};
#[cfg(feature = "sat")]
pub use deepdfa_baselines::{Sat, SatEncoding, SatReport, SatSettings};
pub use deepdfa_model::{
    Activation, Backend, DeepDfa, DeepDfaReport, DeepDfaSettings, Loss, Stopping,
};
pub use deepdfa_search::{
    Auto, AutoReport, AutoSettings, Doubt, Guessing, Ingredient, Stop, Verdict,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::learner::{Conclusion, SettingError};
use crate::{Automaton, LearnError, Learned, Learner, Run, Traces, WorkflowError};

/// Every method, from the default one. The command and experiment files know only this list.
#[rustfmt::skip]
pub const METHODS: &[Method] = &[
    Method { name: "auto", title: "Default learner", reads_beliefs: true, configure: |s| AnyLearner::new(Auto::new, s), about: "Finds the size and the wrong labels by itself, and says how far to trust the result" },
    Method { name: "deepdfa", title: "DeepDFA", reads_beliefs: true, configure: |s| AnyLearner::new(DeepDfa::new, s), about: "The paper's recipe: one training run of a fixed size" },
    #[cfg(feature = "sat")]
    Method { name: "sat", title: "SAT", reads_beliefs: false, configure: |s| AnyLearner::new(Sat::new, s), about: "A smallest automaton that fits every trace" },
    #[cfg(not(feature = "sat"))]
    Method { name: "sat", title: "SAT", reads_beliefs: false, configure: |_| Err(LearnError::NotBuilt { feature: "sat" }.into()), about: "Not in this build" },
    Method { name: "edsm", title: "EDSM", reads_beliefs: false, configure: |s| AnyLearner::new(Edsm::new, s), about: "State merging: fast, and fits every trace" },
    Method { name: "lstar", title: "L* extraction", reads_beliefs: false, configure: |s| AnyLearner::new(Lstar::new, s), about: "Train a recurrent network, then extract an automaton from it with L*" },
    Method { name: "generator", title: "DFA Generator", reads_beliefs: false, configure: |s| AnyLearner::new(Generator::new, s), about: "DFA Generator" },
];

/// A method's settings by name, as its typed settings serialise. Those left out keep their default.
pub type Settings = Map<String, Value>;

/// One entry of [`METHODS`].
#[derive(Debug, Clone, Copy)]
pub struct Method {
    /// As `--method` and experiment files spell it.
    pub name: &'static str,
    /// As a table of results shows it.
    pub title: &'static str,
    /// A line of help.
    pub about: &'static str,
    /// Whether it trains on beliefs. If not, it rounds them to symbols.
    pub reads_beliefs: bool,
    configure: fn(Settings) -> Result<AnyLearner, WorkflowError>,
}

impl Method {
    /// The method of this name.
    pub fn named(name: &str) -> Result<Self, WorkflowError> {
        let found = METHODS.iter().find(|method| method.name == name);
        found.copied().ok_or_else(|| WorkflowError::UnknownMethod {
            name: name.to_owned(),
            known: METHODS.iter().map(|method| method.name).collect(),
        })
    }

    /// Validates the settings, of which a null is left out. One that the method would ignore is an
    /// error. `states` also stands for `max_states`, and `backend` for `cpu_backend`.
    pub fn learner(&self, given: &Settings) -> Result<AnyLearner, WorkflowError> {
        let mut settings = Settings::new();
        for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
            let key = self.key_for(name)?;
            let takes_it = |method: &&Self| matches!(method.key_for(name), Ok(Some(_)));
            let others: Vec<_> = METHODS.iter().filter(takes_it).map(|m| m.name).collect();
            if key.is_none() && !others.is_empty() {
                let (setting, method) = (name.clone(), self.name);
                return Err(WorkflowError::Inapplicable {
                    setting,
                    method,
                    others,
                });
            }
            settings.insert(key.unwrap_or_else(|| name.clone()), value.clone());
        }
        (self.configure)(settings).map_err(|mut error| {
            if let WorkflowError::Setting(SettingError { name, .. }) = &mut error
                && !given.contains_key(*name)
            {
                *name = name.trim_start_matches("max_");
            }
            error
        })
    }

    /// What the method calls a setting, if it has it.
    pub(crate) fn key_for(&self, name: &str) -> Result<Option<String>, WorkflowError> {
        let defaults = (self.configure)(Settings::new())?.settings();
        let keys = ["", "max_", "cpu_"].map(|prefix| format!("{prefix}{name}"));
        Ok(keys.into_iter().find(|key| defaults.get(key).is_some()))
    }
}

type Learn = dyn Fn(&Traces, &Run<'_>) -> Result<Learned<AnyReport>, LearnError> + Send + Sync;

/// Any method, with validated settings.
pub struct AnyLearner {
    /// Its settings as JSON, with the defaults filled in, in the order of their fields.
    pub settings_json: String,
    learn: Box<Learn>,
}

/// Any method's report. It serialises as the method's own does.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct AnyReport {
    /// The method's own figures.
    pub figures: Value,
    /// See [`Conclusion::ending`].
    #[serde(skip)]
    pub ending: String,
    /// See [`Conclusion::findings`].
    #[serde(skip)]
    pub findings: Vec<(&'static str, String)>,
}

impl AnyReport {
    /// Whether the method doubts its answer for want of memory.
    pub(crate) fn lacked_memory(&self) -> bool {
        let mut doubts = self.figures["doubts"].as_array().into_iter().flatten();
        doubts.any(|doubt| *doubt == serde_json::json!(Doubt::MemoryLimit))
    }
}

impl AnyLearner {
    fn new<S: DeserializeOwned + Serialize, L>(
        new: impl FnOnce(S) -> Result<L, SettingError>,
        settings: Settings,
    ) -> Result<Self, WorkflowError>
    where
        L: Learner<Report: Conclusion> + Send + Sync + 'static,
    {
        // Read one at a time, since serde's error does not say which was wrong.
        for (setting, value) in settings.clone() {
            if let Err(cause) = S::deserialize(Settings::from_iter([(setting.clone(), value)])) {
                return Err(WorkflowError::Unreadable { setting, cause });
            }
        }
        let settings = S::deserialize(settings).map_err(LearnError::backend)?;
        let settings_json = serde_json::to_string(&settings).map_err(LearnError::backend)?;
        let learner = new(settings)?;
        let learn = Box::new(move |traces: &Traces, run: &Run<'_>| {
            let learned = learner.learn(traces, run)?;
            let report = AnyReport {
                figures: serde_json::to_value(&learned.report).map_err(LearnError::backend)?,
                ending: learned.report.ending(),
                findings: learned.report.findings(),
            };
            Ok(learned.with_report(report))
        });
        Ok(Self {
            settings_json,
            learn,
        })
    }

    /// The default learner with these settings, [starting from](Auto::starting_from) an automaton.
    pub(crate) fn starting_from(&self, earlier: Automaton) -> Result<Self, WorkflowError> {
        let settings = serde_json::from_value(self.settings()).map_err(LearnError::backend)?;
        Self::new(
            |settings| Ok(Auto::new(settings)?.starting_from(earlier)),
            settings,
        )
    }

    pub(crate) fn settings(&self) -> Value {
        self.settings_json.parse().expect("serde_json wrote it")
    }
}

impl Learner for AnyLearner {
    type Report = AnyReport;

    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<AnyReport>, LearnError> {
        (self.learn)(traces, run)
    }
}
