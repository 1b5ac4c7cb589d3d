//! Every learner behind one type, and what each one's report says to a person.

use anyhow::{Result, anyhow};
use deepdfa::learner::{Interruption, Network, SettingError};
use deepdfa::methods::{
    AutoReport, DeepDfaReport, EdsmReport, GeneratorReport, LstarReport, SatReport,
};
use deepdfa::{Dfa, Learner, Run, Traces};
use serde::Serialize;
use serde_json::Value;

use crate::wording::{Summary, count, percent};

/// A learner with its settings.
pub trait Configured: Sync {
    fn run(&self, traces: &Traces, run: &Run<'_>) -> Result<Outcome>;
}

pub struct Outcome {
    pub dfa: Dfa,
    pub interruption: Option<Interruption>,
    pub network: Option<Box<dyn Network>>,
    pub settings: Value,
    pub report: Value,
    pub account: Box<dyn Account>,
}

/// Makes a learner from its default settings, as `adjust` leaves them.
pub fn configured<S: Default + Serialize, L>(
    new: impl FnOnce(S) -> Result<L, SettingError>,
    adjust: impl FnOnce(&mut S),
) -> Result<Box<dyn Configured>>
where
    L: Learner<Report: Account> + Sync + 'static,
{
    let mut settings = S::default();
    adjust(&mut settings);
    let recorded = serde_json::to_value(&settings)?;
    let learner = new(settings).map_err(
        |SettingError {
             name,
             expected,
             found,
             ..
         }| {
            let flag = name.trim_start_matches("max_").replace('_', "-");
            anyhow!("--{flag} must be {expected}, not {found}")
        },
    )?;
    Ok(Box::new((learner, recorded)))
}

impl<L: Learner<Report: Account> + Sync> Configured for (L, Value) {
    fn run(&self, traces: &Traces, run: &Run<'_>) -> Result<Outcome> {
        let (learner, settings) = self;
        let learned = learner.learn(traces, run)?;
        Ok(Outcome {
            dfa: learned.dfa,
            interruption: learned.interruption,
            network: learned.network,
            settings: settings.clone(),
            report: serde_json::to_value(&learned.report)?,
            account: Box::new(learned.report),
        })
    }
}

/// A learner's report, in words.
pub trait Account: Send + 'static {
    /// Why the method stopped, if nothing interrupted it.
    fn ending(&self) -> String;

    /// Anything else that a person should know.
    fn add_findings(&self, _summary: &mut Summary) {}
}

fn training_ended(converged: bool, epochs: usize) -> String {
    let epochs = count(epochs, "epoch");
    if converged {
        format!("training converged after {epochs}")
    } else {
        format!("training reached its limit of {epochs}")
    }
}

impl Account for AutoReport {
    fn ending(&self) -> String {
        self.stop.to_string()
    }

    fn add_findings(&self, summary: &mut Summary) {
        if let Some(share) = self.wrong_label_share {
            summary.add(
                "noise",
                format_args!("about {} of labels look wrong", percent(share)),
            );
        }
        summary.add("verdict", self.verdict);
        for doubt in &self.doubts {
            summary.add("doubt", doubt);
        }
    }
}

impl Account for DeepDfaReport {
    fn ending(&self) -> String {
        training_ended(self.converged, self.epochs)
    }
}

impl Account for GeneratorReport {
    fn ending(&self) -> String {
        training_ended(self.converged, self.epochs)
    }
}

impl Account for LstarReport {
    fn ending(&self) -> String {
        "no word was found on which the automaton and the network differ".to_owned()
    }

    fn add_findings(&self, summary: &mut Summary) {
        let (epochs, seconds) = (count(self.epochs, "epoch"), self.extraction_seconds);
        summary.add(
            "network",
            format_args!("{epochs} of training, then {seconds:.1} s of extraction"),
        );
    }
}

impl Account for SatReport {
    fn ending(&self) -> String {
        "every trace fits, and no smaller automaton does that".to_owned()
    }
}

impl Account for EdsmReport {
    fn ending(&self) -> String {
        format!(
            "nothing is left to merge after {}",
            count(self.merges, "merge")
        )
    }
}
