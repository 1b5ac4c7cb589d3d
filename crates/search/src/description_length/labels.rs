use super::{UNITS_PER_BIT, adaptive_bits, distribution_bits, sparse_bits};
use crate::distinct_traces::Words;
use crate::machine::Machine;
use crate::tally::Tally;

/// Claiming that any label is wrong costs this much more on up to `FEW_LABELS` labels, and less
/// in proportion on more. People who type a dozen examples mean every one.
const NOISE_SURCHARGE: f64 = 24.0;
const FEW_LABELS: f64 = 16.0;
/// The price of each wrong label when labels are trusted: several states' worth.
const TRUSTED_ERROR_BITS: f64 = 64.0;

/// The code for wrong labels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LabelCode {
    pub labels: f64,
    /// If set, each wrong label costs this, however many there are.
    price: Option<f64>,
    /// The bits that say what a wrong label is instead. With two classes they are none.
    bits_per_value: f64,
    /// In a probabilistic automaton, the bits of all the steps.
    step_bits: Option<f64>,
}

impl LabelCode {
    pub fn noisy(words: Words<'_>) -> Self {
        Self {
            labels: words.total_weight().max(1) as f64,
            price: None,
            bits_per_value: uniform_bits(words.traces().outputs().len()),
            step_bits: None,
        }
    }

    /// Noise may favour some outputs. The wrong ones are named by shares that are learned for each
    /// answer, if that is shorter: otherwise a machine could gain by telling apart chance.
    pub fn fitted_to(self, machine: &Machine, tally: &Tally) -> Self {
        if machine.is_probabilistic() {
            let each = (0..machine.states()).map(|state| distribution_bits(tally.at(state)));
            return Self {
                step_bits: Some(each.sum()),
                ..self
            };
        }
        let mut instead = vec![Vec::new(); machine.choices];
        for (site, &answer) in machine.outputs.iter().enumerate() {
            let row = &mut instead[usize::from(answer)];
            row.resize(machine.choices - 1, 0.0);
            let (before, after) = tally.at(site).split_at(answer.into());
            for (sum, &weight) in row.iter_mut().zip(before.iter().chain(&after[1..])) {
                *sum += weight as f64;
            }
        }
        let errors: f64 = instead.iter().flatten().sum();
        let rows = instead.iter().filter(|row| row.len() > 1);
        let learned = rows.map(|row| sparse_bits(row)).sum::<f64>() / errors;
        Self {
            // With no errors that is not a number, which `min` passes over.
            bits_per_value: learned.min(uniform_bits(machine.choices)),
            ..self
        }
    }

    pub fn trusted(self) -> Self {
        Self {
            price: Some(TRUSTED_ERROR_BITS),
            ..self
        }
    }

    /// Prices every error as the last of this many. Where half of the labels are wrong, one more costs nothing otherwise.
    pub fn priced_at(self, errors: f64) -> Self {
        Self {
            price: Some(self.bits_per_error(errors).max(1.0)),
            ..self
        }
    }

    /// The same code for another number of labels.
    pub fn of_count(self, labels: f64) -> Self {
        Self { labels, ..self }
    }

    pub fn bits(self, errors: f64) -> f64 {
        if let Some(bits) = self.step_bits {
            return bits;
        }
        if let Some(price) = self.price {
            return errors * price;
        }
        self.fair_bits(errors)
            + errors.min(1.0) * NOISE_SURCHARGE * (FEW_LABELS / self.labels).min(1.0)
    }

    /// The bits with no leaning towards clean labels.
    pub fn fair_bits(self, errors: f64) -> f64 {
        adaptive_bits(&[errors, self.labels - errors]) + errors * self.bits_per_value
    }

    /// What one error fewer would save.
    pub fn bits_per_error(self, errors: f64) -> f64 {
        if self.step_bits.is_some() {
            return UNITS_PER_BIT.recip();
        }
        self.bits(errors.max(1.0)) - self.bits(errors.max(1.0) - 1.0)
    }
}

fn uniform_bits(choices: usize) -> f64 {
    ((choices - 1) as f64).log2()
}
