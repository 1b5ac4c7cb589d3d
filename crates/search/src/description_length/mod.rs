//! Description length: the bits to state an automaton, and then the labels that it gets wrong.
//!
//! A label here is anything that is observed, so an output at one step is one too. A probabilistic
//! automaton gets nothing wrong: it pays for every step, by how unlikely that is.

mod distributions;
mod labels;
mod outputs;
mod transitions;

use std::f64::consts::LN_2;

pub(crate) use distributions::{UNITS_PER_BIT, distribution_bits, repeat_bits, step_credits};
pub(crate) use labels::LabelCode;
pub(crate) use outputs::{Choice, OutputCode};
pub(crate) use transitions::MachineCode;

/// Krichevsky and Trofimov's code for a sequence with these counts, whose shares are not known.
pub(crate) fn adaptive_bits(counts: &[f64]) -> f64 {
    dirichlet_bits(counts, 0.5)
}

/// The same where most of the counts are expected to be 0.
fn sparse_bits(counts: &[f64]) -> f64 {
    dirichlet_bits(counts, (counts.len() as f64).recip())
}

/// `each` is the prior's weight for each count.
fn dirichlet_bits(counts: &[f64], each: f64) -> f64 {
    let (prior, unseen) = (counts.len() as f64 * each, libm::lgamma(each));
    let seen = counts.iter().filter(|&&count| count != 0.0);
    let seen: f64 = seen.map(|count| libm::lgamma(count + each) - unseen).sum();
    (libm::lgamma(counts.iter().sum::<f64>() + prior) - libm::lgamma(prior) - seen) / LN_2
}
