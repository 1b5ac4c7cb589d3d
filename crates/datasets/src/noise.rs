use deepdfa_automata::{Output, Symbol};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use crate::Traces;
use crate::traces::nearest_symbol;

/// A level of noise that makes no sense.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum NoiseError {
    #[error("the share of labels to flip must be from 0 to 1, not {0}")]
    Share(f64),
    #[error("the variance of symbol noise must be from 0 to {MAX_VARIANCE}, not {0}")]
    Variance(f64),
    #[error("the share of steps to drop must be from 0 to 1, not {0}")]
    Dropped(f64),
    #[error("the share of events to garble must be from 0 to 1, not {0}")]
    Garbled(f64),
    #[error("events can be garbled only where a trace has one label")]
    GarbledOutputs,
}

/// Far past the point where no trace of the symbols is left.
const MAX_VARIANCE: f64 = 1e6;

impl Traces {
    /// Makes exactly this share of the labels or outputs wrong, rounded to a whole number, and
    /// returns the traces that changed. A wrong one is any other, with equal chances.
    pub fn flip_labels(
        &mut self,
        share: f64,
        rng: &mut impl Rng,
    ) -> Result<Vec<usize>, NoiseError> {
        if !(0.0..=1.0).contains(&share) {
            return Err(NoiseError::Share(share));
        }
        let (outputs, before) = (self.outputs().len(), self.observations.clone());
        let values = &mut self.observations.values;
        let seen: Vec<_> = (0..values.len())
            .filter(|&slot| values[slot].is_some())
            .collect();
        let count = (share * seen.len() as f64).round() as usize;
        for slot in Vec::from_iter(seen.choose_multiple(rng, count).copied()) {
            let shift = if outputs > 2 {
                rng.random_range(1..outputs)
            } else {
                1
            };
            values[slot] = values[slot].map(|old| ((usize::from(old) + shift) % outputs) as Output);
        }
        let has_changed = |&index: &usize| before.of(self, index) != self.observed(index);
        Ok((0..self.len()).filter(has_changed).collect())
    }

    /// The traces as a log has them that loses each step, with its output, by this chance.
    /// Beliefs are rounded.
    pub fn with_dropped_steps(&self, chance: f64, rng: &mut impl Rng) -> Result<Self, NoiseError> {
        if !(0.0..=1.0).contains(&chance) {
            return Err(NoiseError::Dropped(chance));
        }
        let mut logged = self.none_over(self.alphabet());
        for index in 0..self.len() {
            let (word, mut observed) = (self.word(index), self.observed(index).to_vec());
            let kept = Vec::from_iter((0..word.len()).filter(|_| !rng.random_bool(chance)));
            if self.kind().is_stepwise() {
                observed = kept.iter().map(|&step| observed[step]).collect();
            }
            let word: Vec<_> = kept.iter().map(|&step| word[step]).collect();
            logged.push_in_place_of(self, index, &word, &observed);
        }
        Ok(logged)
    }

    /// The traces as a log has them that, by this chance for each event, drops it, puts a random one
    /// before it, or swaps it with the one before. Labels stay, and beliefs are rounded.
    pub fn with_garbled_events(&self, chance: f64, rng: &mut impl Rng) -> Result<Self, NoiseError> {
        if !(0.0..=1.0).contains(&chance) {
            return Err(NoiseError::Garbled(chance));
        }
        if self.kind().is_stepwise() {
            return Err(NoiseError::GarbledOutputs);
        }
        let mut logged = self.none_over(self.alphabet());
        for index in 0..self.len() {
            let mut word = Vec::new();
            for &symbol in self.word(index) {
                match rng.random_bool(chance).then(|| rng.random_range(0..3)) {
                    None => word.push(symbol),
                    Some(0) => {}
                    Some(1) => word.extend([rng.random_range(self.alphabet().symbols()), symbol]),
                    Some(_) => word.insert(word.len().saturating_sub(1), symbol),
                }
            }
            logged.push_in_place_of(self, index, &word, self.observed(index));
        }
        Ok(logged)
    }

    fn push_in_place_of(
        &mut self,
        original: &Self,
        index: usize,
        word: &[Symbol],
        observed: &[Option<Output>],
    ) {
        let pushed = self
            .push(word, None)
            .and_then(|()| self.set_observed(index, observed));
        pushed.expect("the alphabets are the same");
        self.set_origin(index, original.origin(index).clone());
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
                .push_beliefs(&beliefs, None)
                .expect("each step has a positive entry");
            noisy.set_origin(index, self.origin(index).clone());
        }
        noisy.observations = self.observations.clone();
        Ok(noisy)
    }
}
