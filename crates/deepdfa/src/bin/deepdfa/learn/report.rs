use deepdfa::learner::Interruption;
use serde::Serialize;
use serde_json::Value;

use super::account::Account;
use crate::eval::Figures;
use crate::wording::{Summary, count, percent};

/// What `learn` prints: this as JSON, or [`Report::summary`].
#[derive(Serialize)]
pub struct Report {
    pub method: String,
    pub model: String,
    pub format: String,
    pub states: usize,
    pub symbols: usize,
    /// Words that occur with both labels.
    pub conflicts: usize,
    pub rounded_beliefs: bool,
    pub training: Scores,
    pub dev: Option<Scores>,
    pub holdout: Option<Scores>,
    pub suspects: Option<String>,
    pub suspect_count: Option<usize>,
    pub seed: u64,
    pub seconds: f64,
    pub interruption: Option<Interruption>,
    pub settings: Value,
    pub report: Value,
}

#[derive(Serialize)]
pub struct Scores {
    #[serde(flatten)]
    pub automaton: Figures,
    /// Of the continuous model that the automaton was read from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_accuracy: Option<f64>,
}

impl Report {
    pub fn summary(&self, account: &dyn Account) -> Summary {
        let mut summary = Summary::default();
        let (states, symbols) = (count(self.states, "state"), count(self.symbols, "symbol"));
        summary.add("read as", &self.format);
        summary.add(
            "learned",
            format_args!(
                "{states} over {symbols}, by {} in {:.1} s",
                self.method, self.seconds
            ),
        );
        let sets = [
            ("training", Some(&self.training)),
            ("dev", self.dev.as_ref()),
            ("held out", self.holdout.as_ref()),
        ];
        for (name, scores) in sets {
            let Some(scores) = scores else { continue };
            let network = scores
                .network_accuracy
                .map(|share| format!("; the network has {}", percent(share)));
            summary.add(
                name,
                format_args!("{}{}", scores.automaton, network.unwrap_or_default()),
            );
        }
        if self.conflicts > 0 {
            summary.add(
                "conflicts",
                format_args!("{} with both labels", count(self.conflicts, "word")),
            );
        }
        account.add_findings(&mut summary);
        summary.add(
            "stopped",
            self.interruption
                .map_or_else(|| account.ending(), cut_short),
        );
        summary.add("model", &self.model);
        if let Some((path, suspects)) = self.suspects.as_ref().zip(self.suspect_count) {
            let disputed = count(suspects, "trace");
            summary.add("suspects", format_args!("{path} ({disputed})"));
        }
        summary
    }
}

pub fn cut_short(interruption: Interruption) -> String {
    format!("{}; this is the best automaton so far", cause(interruption))
}

/// The interruption by name, for a person.
pub fn cause(interruption: Interruption) -> String {
    match interruption {
        Interruption::OutOfTime => "out of time: the time limit was reached".to_owned(),
        Interruption::OutOfMemory { .. } => format!("{interruption} (--memory-limit)"),
        Interruption::Cancelled => "interrupted".to_owned(),
        other => other.to_string(),
    }
}
