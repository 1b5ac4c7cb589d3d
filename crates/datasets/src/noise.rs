use rand::Rng;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use crate::Traces;
use crate::traces::nearest_symbol;

/// A level of noise that makes no sense.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum NoiseError {
    #[error("the share of labels to flip must be from 0 to 1, not {0}")]
    Share(f64),
    #[error("the variance of symbol noise must be from 0 to {MAX_VARIANCE}, not {0}")]
    Variance(f64),
}

/// Far past the point where no trace of the symbols is left.
const MAX_VARIANCE: f64 = 1e6;

impl Traces {
    /// Flips exactly this share of the labels, rounded to a whole number, and returns which.
    pub fn flip_labels(
        &mut self,
        share: f64,
        rng: &mut impl Rng,
    ) -> Result<Vec<usize>, NoiseError> {
        if !(0.0..=1.0).contains(&share) {
            return Err(NoiseError::Share(share));
        }
        let labelled: Vec<_> = self.labelled().map(|example| example.index).collect();
        let count = (share * labelled.len() as f64).round() as usize;
        let mut flipped: Vec<_> = labelled.choose_multiple(rng, count).copied().collect();
        flipped.sort_unstable();
        for &index in &flipped {
            self.set_label(index, self.label(index).map(|label| !label));
        }
        Ok(flipped)
    }

    /// Beliefs made by adding Gaussian noise to each one-hot symbol, clipping at 0 and rescaling.
    ///
    /// Where every entry is clipped, the largest one takes the whole belief.
    pub fn with_symbol_noise(&self, variance: f64, rng: &mut impl Rng) -> Result<Self, NoiseError> {
        if !(0.0..=MAX_VARIANCE).contains(&variance) {
            return Err(NoiseError::Variance(variance));
        }
        let deviation = variance.sqrt() as f32;
        let mut noisy = Self::new(self.alphabet().clone());
        let mut beliefs = Vec::new();
        for index in 0..self.len() {
            beliefs.clear();
            for &hot in self.word(index) {
                let start = beliefs.len();
                let entry = |symbol| {
                    f32::from(symbol == hot) + deviation * rng.sample::<f32, _>(StandardNormal)
                };
                beliefs.extend(self.alphabet().symbols().map(entry));
                let step = &mut beliefs[start..];
                let largest = usize::from(nearest_symbol(step));
                step.iter_mut().for_each(|p| *p = p.max(0.0));
                if !step[largest].is_normal() {
                    step[largest] = 1.0;
                }
            }
            noisy
                .push_beliefs(&beliefs, self.label(index))
                .expect("each step has a positive entry");
            noisy.set_origin(index, self.origin(index).clone());
        }
        Ok(noisy)
    }
}
