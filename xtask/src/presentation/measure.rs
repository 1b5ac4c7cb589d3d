//! What can be measured of a run, and its summary over many.

use std::fmt;

use anyhow::Result;
use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::Runs;
use super::status::{Status, fates};

/// The balanced test accuracy from which a model counts as right.
pub const SOLVED: f64 = 0.99;
/// The test accuracy from which a model deserves trust, and that under which it does not.
const GOOD: f64 = 0.995;
const POOR: f64 = 0.99;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    TrainAccuracy,
    DevAccuracy,
    TestAccuracy,
    StepAccuracy,
    BalancedAccuracy,
    MixedAccuracy,
    MixedBalancedAccuracy,
    NetworkTrainAccuracy,
    NetworkDevAccuracy,
    EstimatedFlipped,
    ExcessPerplexity,
    FalseAlarms,
    Promised,
    Precision,
    Recall,
    F1,
    Auc,
    States,
    ExtraStates,
    Rules,
    Weights,
    Seconds,
    CpuSeconds,
    Answered,
    Exact,
    Solved,
    Trusted,
    TrustedWrong,
    TrustedInexact,
    GoodTrusted,
    TrustedPoor,
    TargetStates,
    TrainTraces,
    TrainPositive,
    TrainLength,
    DevTraces,
    TestTraces,
}

/// A measure over some runs.
pub struct Summary {
    /// For a measure that is yes or no, the percentage of runs with yes.
    pub mean: Option<f64>,
    /// The sample standard deviation.
    pub deviation: Option<f64>,
    /// The cell of a table.
    pub text: String,
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Self::TrainAccuracy => "Train accuracy",
            Self::DevAccuracy => "Dev accuracy",
            Self::TestAccuracy => "Test accuracy",
            Self::StepAccuracy => "Step accuracy",
            Self::BalancedAccuracy => "Balanced accuracy",
            Self::MixedAccuracy => "Mixed lengths",
            Self::MixedBalancedAccuracy => "Mixed lengths, balanced",
            Self::NetworkTrainAccuracy => "Network, train",
            Self::NetworkDevAccuracy => "Network, dev",
            Self::EstimatedFlipped => "Estimated noise",
            Self::ExcessPerplexity => "Excess perplexity",
            Self::FalseAlarms => "False alarms",
            Self::Promised => "Promised",
            Self::Precision => "Precision",
            Self::Recall => "Recall",
            Self::F1 => "F1",
            Self::Auc => "AUC",
            Self::States => "States",
            Self::ExtraStates => "Extra states",
            Self::Rules => "Rules",
            Self::Weights => "Weights",
            Self::Seconds => "Seconds",
            Self::CpuSeconds => "CPU seconds",
            Self::Answered => "Answered",
            Self::Exact => "Exact",
            Self::Solved => "Solved",
            Self::Trusted => "Trusted",
            Self::TrustedWrong => "Trusted, not solved",
            Self::TrustedInexact => "Trusted, not exact",
            Self::GoodTrusted => "Good, and trusted",
            Self::TrustedPoor => "Trusted, but poor",
            Self::TargetStates => "Target states",
            Self::TrainTraces => "Train traces",
            Self::TrainPositive => "Positive share",
            Self::TrainLength => "Longest",
            Self::DevTraces => "Dev traces",
            Self::TestTraces => "Test traces",
        }
    }

    /// What a reader needs to know beyond the title.
    pub fn explanation(self) -> Option<String> {
        let text = match self {
            Self::MixedAccuracy => "accuracy on a second test set, of many lengths",
            Self::MixedBalancedAccuracy => {
                "the mean accuracy on the two classes of a second test set, of many lengths"
            }
            Self::BalancedAccuracy => "the mean of the test accuracies on the two classes",
            Self::StepAccuracy => "of single outputs, where test accuracy is of whole traces",
            Self::TrainAccuracy => "against the labels as given, flipped ones included",
            Self::ExcessPerplexity => "PAutomaC's score, in percent over that of the target itself",
            Self::FalseAlarms => "the percentage of held-out normal traces that raise an alarm",
            Self::Promised => "the percentage that the model allows itself",
            Self::Seconds => "wall time, runs that reached a limit included",
            Self::Rules => "over the runs whose model is a product of rules",
            Self::CpuSeconds => "of all a run's threads, where its record has them",
            Self::Exact => "runs whose language is the target's",
            Self::Solved => &format!(
                "runs with a balanced test accuracy of at least {}%",
                trimmed(100.0 * SOLVED, 1)
            ),
            Self::Trusted => "runs whose verdict says to trust the model",
            Self::TrustedWrong => "of the trusted models, those that are not solved",
            Self::TrustedInexact => {
                "of the trusted models, those whose language is not the target's"
            }
            Self::GoodTrusted => &format!(
                "of the models with a test accuracy of at least {}%, those that are trusted",
                trimmed(100.0 * GOOD, 1)
            ),
            Self::TrustedPoor => &format!(
                "of the trusted models, those with a test accuracy under {}%",
                trimmed(100.0 * POOR, 1)
            ),
            _ => return None,
        };
        Some(format!("{}: {text}.", self.title()))
    }

    fn is_share(self) -> bool {
        use Measure::*;
        matches!(
            self,
            TrainAccuracy
                | DevAccuracy
                | TestAccuracy
                | StepAccuracy
                | BalancedAccuracy
                | MixedAccuracy
                | MixedBalancedAccuracy
                | NetworkTrainAccuracy
                | NetworkDevAccuracy
                | EstimatedFlipped
                | TrainPositive
                | ExcessPerplexity
                | FalseAlarms
                | Promised
                | Precision
                | Recall
                | F1
                | Auc
        )
    }

    pub fn is_yes_or_no(self) -> bool {
        use Measure::*;
        matches!(
            self,
            Answered
                | Exact
                | Solved
                | Trusted
                | TrustedWrong
                | TrustedInexact
                | GoodTrusted
                | TrustedPoor
        )
    }

    pub fn is_percentage(self) -> bool {
        self.is_share() || self.is_yes_or_no()
    }

    /// Whether it describes the data and not a run.
    pub fn is_of_data(self) -> bool {
        use Measure::*;
        matches!(
            self,
            TargetStates | TrainTraces | TrainPositive | TrainLength | DevTraces | TestTraces
        )
    }

    /// A value for each run that has one. Shares are in percent, and yes is 100. A run that was made
    /// and has no automaton is neither exact nor solved.
    pub fn values(self, runs: &Runs) -> Result<Vec<f64>> {
        let is_of_automaton = !self.is_of_data()
            && !matches!(self, Self::NetworkTrainAccuracy | Self::NetworkDevAccuracy);
        let runs = &if is_of_automaton {
            runs.telling()?
        } else {
            runs.made()?
        };
        let among = |column: &str, test: fn(&str) -> bool, runs: Runs| -> Result<Vec<f64>> {
            let texts = runs.texts(column)?.into_iter();
            Ok(texts
                .map(|text| if test(text) { 100.0 } else { 0.0 })
                .collect())
        };
        let having = |column| runs.keep(column, |text| !text.is_empty());
        let trusted_having = |column| having(column)?.keep("trusted", |text| text == "true");
        match self {
            Self::Answered => among("states", |text| !text.is_empty(), runs.clone()),
            Self::Exact => among("exact", |text| text == "true", having("target_states")?),
            Self::Solved => among(
                "balanced_accuracy",
                is_solved,
                runs.keep("test_traces", |n| !matches!(n, "" | "0"))?,
            ),
            Self::Trusted => among("trusted", |text| text == "true", having("trusted")?),
            Self::TrustedWrong => among(
                "balanced_accuracy",
                |text| !is_solved(text),
                trusted_having("balanced_accuracy")?,
            ),
            Self::TrustedInexact => {
                among("exact", |text| text == "false", trusted_having("exact")?)
            }
            Self::GoodTrusted => {
                let good = having("trusted")?.keep("test_accuracy", |text| reaches(text, GOOD))?;
                among("trusted", |text| text == "true", good)
            }
            Self::TrustedPoor => among(
                "test_accuracy",
                |text| !reaches(text, POOR),
                trusted_having("test_accuracy")?,
            ),
            Self::ExtraStates => {
                let extra = &runs.numbers("states")? - &runs.numbers("target_states")?;
                Ok(extra.iter().flatten().collect())
            }
            _ => {
                let scale = if self.is_share() { 100.0 } else { 1.0 };
                let column = runs.numbers(&self.to_string())?;
                Ok(column.iter().flatten().map(|value| scale * value).collect())
            }
        }
    }

    pub fn summary(self, runs: &Runs) -> Result<Summary> {
        let values = Float64Chunked::from_vec("".into(), self.values(runs)?);
        // Rounded, so that the order of a sum on another machine cannot make a file stale.
        let round = |value: f64| (value * 1e6).round() / 1e6;
        let mean = values.mean().map(round);
        let deviation = values
            .std(1)
            .filter(|_| values.len() > 1 && !self.is_yes_or_no())
            .map(round);
        let text = match (mean, deviation) {
            (None, _) => self.text_for_nothing(runs)?,
            _ if self.is_yes_or_no() => {
                format!("{}/{}", values.sum().unwrap_or(0.0) / 100.0, values.len())
            }
            (Some(mean), Some(deviation))
                if deviation > 0.0 || !(self.is_of_data() || self == Self::Weights) =>
            {
                format!("{} ± {}", self.number(mean), self.number(deviation))
            }
            (Some(mean), _) => self.number(mean),
        };
        Ok(Summary {
            mean,
            deviation,
            text,
        })
    }

    /// Why there is no automaton; nothing where there is one and the measure does not apply.
    fn text_for_nothing(self, runs: &Runs) -> Result<String> {
        let answered = runs.count(Status::Finished)? + runs.count(Status::CutShort)?;
        if answered > 0 || self.is_of_data() && runs.made()?.len() > 0 {
            return Ok(String::new());
        }
        fates(runs)
    }

    /// 100% is kept for no error at all.
    pub fn number(self, value: f64) -> String {
        match self {
            Self::Seconds | Self::CpuSeconds if value < 10.0 => trimmed(value, 2),
            Self::ExcessPerplexity | Self::FalseAlarms | Self::Promised if value < 10.0 => {
                trimmed(value, 3)
            }
            Self::ExcessPerplexity => trimmed(value, 1),
            _ if self.is_share() && value < 100.0 => trimmed(value.min(99.9), 1),
            _ => trimmed(value, 1),
        }
    }
}

/// The name in experiment files, which is the column's if there is one.
impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

fn is_solved(balanced_accuracy: &str) -> bool {
    reaches(balanced_accuracy, SOLVED)
}

fn reaches(accuracy: &str, least: f64) -> bool {
    accuracy.parse().is_ok_and(|share: f64| share >= least)
}

/// A number to at most this many places.
pub fn trimmed(value: f64, places: i32) -> String {
    let scale = 10_f64.powi(places);
    // Adding 0 turns -0 into 0.
    ((value * scale).round() / scale + 0.0).to_string()
}
