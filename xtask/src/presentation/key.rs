//! The columns of `runs.csv` that runs are filtered and grouped by.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use toml::Value;

use super::Runs;
use super::measure::trimmed;

/// Marks a method that the paper does not have.
pub const ADDITION: &str = "†";

/// The values that each key may have.
pub type Filter = BTreeMap<Key, Vec<Value>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Key {
    Group,
    Problem,
    Instance,
    NominalStates,
    Flipped,
    SymbolNoise,
    Dropped,
    Garbled,
    Method,
    Variant,
    Verdict,
}

impl Key {
    pub fn title(self) -> &'static str {
        match self {
            Self::Group => "Problems",
            Self::Problem => "Problem",
            Self::Instance => "Target",
            Self::NominalStates => "Nominal states",
            Self::Flipped => "Labels flipped",
            Self::SymbolNoise => "Variance of symbol noise",
            Self::Dropped => "Steps dropped",
            Self::Garbled => "Events garbled",
            Self::Method => "Method",
            Self::Variant => "Variant",
            Self::Verdict => "Verdict",
        }
    }

    /// How a reader sees the value that these runs share.
    pub fn label(self, runs: &Runs) -> Result<String> {
        let value = runs.first(&self.to_string())?;
        let mark = if runs.first("addition")? == "true" {
            ADDITION
        } else {
            ""
        };
        Ok(match (self, value.parse::<f64>()) {
            (Self::Method, _) => format!("{}{mark}", runs.first("label")?),
            (Self::Flipped | Self::Dropped | Self::Garbled, Ok(share)) => {
                format!("{}%", trimmed(100.0 * share, 4))
            }
            (Self::SymbolNoise, Ok(variance)) => variance.to_string(),
            _ if value.is_empty() => "none".to_owned(),
            (Self::Verdict, _) => value.replace('_', " "),
            _ => value.to_owned(),
        })
    }

    /// Fails if no planned run has this value.
    pub fn check(self, value: &Value, planned: &Runs) -> Result<()> {
        let known = planned.distinct(&self.to_string())?;
        ensure!(
            self == Self::Verdict || known.iter().any(|text| is_same(value, text)),
            "unknown {self} {value}, expected one of {known:?}"
        );
        Ok(())
    }
}

/// The column's name.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub fn check_filter(filter: &Filter, planned: &Runs) -> Result<()> {
    for (key, values) in filter {
        values
            .iter()
            .try_for_each(|value| key.check(value, planned))?;
    }
    Ok(())
}

/// Whether a value from an experiment file is the one in a record, where 0 is written `0.0`.
pub fn is_same(value: &Value, recorded: &str) -> bool {
    match value {
        Value::Integer(number) => recorded.parse() == Ok(*number as f64),
        Value::Float(number) => recorded.parse() == Ok(*number),
        other => other.as_str() == Some(recorded),
    }
}
