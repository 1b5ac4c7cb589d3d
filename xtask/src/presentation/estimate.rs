//! The figure that a claim is judged by, and how far chance may have moved it.

use anyhow::Result;
use serde::Deserialize;

use super::Runs;
use super::key::Key;
use super::measure::Measure;

/// Two standard errors: about 95% of repetitions fall within them.
const STANDARD_ERRORS: f64 = 2.0;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    #[default]
    Mean,
    /// What a box plot shows.
    Median,
}

#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    spread: Spread,
}

#[derive(Clone, Copy)]
enum Spread {
    /// How far chance may have moved it.
    Error(f64),
    /// It is a percentage of this many runs.
    Trials(f64),
}

impl Estimate {
    pub fn exact(value: f64) -> Self {
        let spread = Spread::Error(0.0);
        Self { value, spread }
    }

    /// `None` if no run has the measure.
    pub fn of(statistic: Statistic, measure: Measure, runs: &Runs) -> Result<Option<Self>> {
        let (values, Some(mean)) = (measure.values(runs)?, measure.summary(runs)?.mean) else {
            return Ok(None);
        };
        let (value, variance) = match statistic {
            // Where runs either succeed or fail, the scatter of a median would excuse any shortfall.
            Statistic::Median => (quartiles(&values)[1], 0.0),
            Statistic::Mean if measure.is_yes_or_no() => {
                let spread = Spread::Trials(values.len() as f64);
                return Ok(Some(Self {
                    value: mean,
                    spread,
                }));
            }
            Statistic::Mean => (mean, variance_of_mean(&values)),
        };
        // More seeds lessen neither of these, since they share their targets and their test words.
        let (mut means, mut words) = (Vec::new(), 0.0);
        for dataset in runs.split(&[Key::Problem, Key::Instance])? {
            means.extend(
                measure
                    .summary(&dataset)?
                    .mean
                    .filter(|_| statistic == Statistic::Mean),
            );
            words += Measure::TestTraces.summary(&dataset)?.mean.unwrap_or(0.0);
        }
        let of_words = match measure {
            Measure::TestAccuracy if words > 0.0 => value * (100.0 - value) / words,
            _ => 0.0,
        };
        let variance = variance.max(variance_of_mean(&means)).max(of_words);
        let spread = Spread::Error(STANDARD_ERRORS * variance.sqrt());
        Ok(Some(Self { value, spread }))
    }

    /// How far apart chance alone may put the two.
    pub fn error_against(self, other: Self) -> f64 {
        // A share varies as it would if the two were equal, so one failure refutes "always".
        let (share, weight) = match (self.spread, other.spread) {
            (Spread::Error(own), Spread::Error(theirs)) => return own.hypot(theirs),
            (Spread::Trials(own), Spread::Trials(theirs)) => (
                (self.value * own + other.value * theirs) / (own + theirs),
                own.recip() + theirs.recip(),
            ),
            (Spread::Trials(own), _) => (other.value, own.recip()),
            (_, Spread::Trials(theirs)) => (self.value, theirs.recip()),
        };
        STANDARD_ERRORS * (share * (100.0 - share) * weight).max(0.0).sqrt()
    }
}

fn variance_of_mean(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    squares / (count * (count - 1.0)).max(1.0)
}

/// They interpolate between neighbouring values. There must be a value.
pub fn quartiles(values: &[f64]) -> [f64; 3] {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    [0.25, 0.5, 0.75].map(|share| {
        let rank = share * (values.len() - 1) as f64;
        let (below, above) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
        below + rank.fract() * (above - below)
    })
}
