use deepdfa_automata::Kind;

use super::{UNITS_PER_BIT, adaptive_bits, distribution_bits, sparse_bits};
use crate::emission::{Machine, Tally};
use crate::evidence::Words;

/// Up to this many labels were typed by someone who means every one.
pub(crate) const FEW_LABELS: f64 = 32.0;
/// So claiming that any is wrong costs this much more on half as many, and less in proportion on more.
const NOISE_SURCHARGE: f64 = 24.0;
/// The price of each wrong label when labels are trusted: several states' worth.
const TRUSTED_ERROR_BITS: f64 = 64.0;

/// The code for what was observed, given an automaton. A label here is also an output at one step.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Code {
    /// Says which of so many labels are wrong, at a rate that is learned, and what each is instead.
    Noisy { labels: f64, bits_per_value: f64 },
    /// Each wrong label has a price, however many there are.
    Priced(f64),
    /// A probabilistic automaton gets nothing wrong. It pays for every step, by how unlikely that is.
    Steps { bits: f64 },
}

impl Code {
    pub fn of(words: Words<'_>) -> Self {
        match words.traces().kind() {
            Kind::Pdfa => Self::Steps { bits: 0.0 },
            _ => Self::noisy(words.total_weight(), words.traces().outputs().len()),
        }
    }

    /// For this many labels, each with one of `choices` values.
    pub fn noisy(labels: u64, choices: usize) -> Self {
        Self::Noisy {
            labels: labels.max(1) as f64,
            bits_per_value: uniform_bits(choices),
        }
    }

    pub fn trusted() -> Self {
        Self::Priced(TRUSTED_ERROR_BITS)
    }

    /// Prices every error as the last of this many. Where half of the labels are wrong, one more costs nothing otherwise.
    pub fn priced_at(self, errors: f64) -> Self {
        Self::Priced(self.bits_per_error(errors).max(1.0))
    }

    /// With the shares that it learns from where the observations fall.
    pub fn fitted_to(self, machine: &Machine, tally: &Tally) -> Self {
        match self {
            Self::Noisy { labels, .. } => Self::Noisy {
                labels,
                bits_per_value: bits_per_value(machine, tally),
            },
            Self::Priced(_) => self,
            Self::Steps { .. } => {
                let each = (0..machine.states()).map(|state| distribution_bits(tally.at(state)));
                Self::Steps { bits: each.sum() }
            }
        }
    }

    pub fn bits(self, errors: f64) -> f64 {
        let surcharge = match self {
            Self::Noisy { labels, .. } => NOISE_SURCHARGE * (FEW_LABELS / 2.0 / labels).min(1.0),
            _ => 0.0,
        };
        self.fair_bits(errors) + errors.min(1.0) * surcharge
    }

    /// The bits with no leaning towards clean labels.
    pub fn fair_bits(self, errors: f64) -> f64 {
        match self {
            Self::Noisy {
                labels,
                bits_per_value,
            } => adaptive_bits(&[errors, labels - errors]) + errors * bits_per_value,
            Self::Priced(price) => errors * price,
            Self::Steps { bits } => bits,
        }
    }

    /// What one error fewer would save.
    pub fn bits_per_error(self, errors: f64) -> f64 {
        match self {
            Self::Steps { .. } => UNITS_PER_BIT.recip(),
            _ => self.bits(errors.max(1.0)) - self.bits(errors.max(1.0) - 1.0),
        }
    }
}

/// Noise may favour some outputs. The wrong ones are named by shares that are learned for each
/// answer, if that is shorter: otherwise a machine could gain by telling apart chance.
fn bits_per_value(machine: &Machine, tally: &Tally) -> f64 {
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
    // With no errors that is not a number, which `min` passes over.
    learned.min(uniform_bits(machine.choices))
}

fn uniform_bits(choices: usize) -> f64 {
    ((choices - 1) as f64).log2()
}
