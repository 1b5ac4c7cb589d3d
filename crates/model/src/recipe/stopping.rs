//! When training ends.

use deepdfa_datasets::Traces;
use serde::{Deserialize, Serialize};

use crate::Objective;

pub(super) const MOST_EPOCHS: usize = 1_000_000;
/// A cap in the paper's text, and a floor in its code.
const EPOCHS: usize = 200;
/// The loss is flat when it moves by less than this an epoch.
const FLAT: f64 = 1e-4;
/// The paper says only "convergence". Over fewer epochs, Adam's jitter passes for it.
const FLAT_EPOCHS: usize = 10;
/// The loss is also flat before anything is learned, so it must be under this share of a guess's.
const SHARE_OF_GUESS: f64 = 0.25;
/// The released code asks for a loss under 0.318, which is this far above its least.
const NEAR_FLOOR: f64 = 0.0047;

/// The paper and its released code stop by different rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stopping {
    /// At convergence, or after 200 epochs.
    Paper,
    /// When one epoch hardly moves the mean of its batches' losses: near the least loss, or past 200 epochs.
    Released,
}

/// Judges the losses of one training.
pub(super) struct Convergence {
    rule: Stopping,
    /// A flat loss under this has converged.
    low: f64,
}

impl Convergence {
    pub fn new(rule: Stopping, traces: &Traces, objective: Objective) -> Self {
        let counts = traces.output_counts();
        let total = counts.iter().sum::<usize>() as f32;
        let loss = |p| f64::from(objective.loss_and_derivative(p, counts.len()).0);
        let shares = counts.iter().map(|&count| count as f32 / total);
        let guess: f64 = shares.map(|share| f64::from(share) * loss(share)).sum();
        let low = match rule {
            Stopping::Paper => loss(1.0) + SHARE_OF_GUESS * (guess - loss(1.0)),
            Stopping::Released => loss(1.0) + NEAR_FLOOR,
        };
        Self { rule, low }
    }

    pub fn most_epochs(&self) -> Option<usize> {
        match self.rule {
            Stopping::Paper => Some(EPOCHS),
            Stopping::Released => None,
        }
    }

    /// `losses` has one for each epoch so far.
    pub fn is_reached(&self, losses: &[f64]) -> bool {
        let (span, is_late) = match self.rule {
            Stopping::Paper => (FLAT_EPOCHS, false),
            // The code counts epochs from 0, and asks for one past 200.
            Stopping::Released => (1, losses.len() > EPOCHS + 1),
        };
        let Some(start) = losses.len().checked_sub(span + 1) else {
            return false;
        };
        let (first, last) = (losses[start], losses[start + span]);
        (first - last).abs() < FLAT * span as f64 && (last < self.low || is_late)
    }
}

#[cfg(test)]
mod tests {
    use super::{Convergence, Stopping};

    #[test]
    fn a_flat_high_loss_ends_only_the_released_rule_and_only_past_200_epochs() {
        let [paper, released] =
            [Stopping::Paper, Stopping::Released].map(|rule| Convergence { rule, low: 0.32 });
        assert!(!paper.is_reached(&[0.5; 300]));
        assert!(!released.is_reached(&[0.5; 201]));
        assert!(released.is_reached(&[0.5; 202]));
        assert!(!released.is_reached(&[&[0.5; 300][..], &[0.4]].concat()));
        assert!(released.is_reached(&[0.315; 2]));
        assert!(!paper.is_reached(&[0.315; 10]));
        assert!(paper.is_reached(&[0.315; 11]));
    }
}
