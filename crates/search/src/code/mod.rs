//! The one measure: the bits to state an automaton, and then what was observed with its help.
//!
//! A [`Candidate`] has both. An automaton is stated by its table, unless its proposer knows a shorter
//! way, and the [`Code`] for the observations is chosen by their kind.

mod beliefs;
mod candidate;
mod distributions;
mod observations;
mod outputs;
mod transitions;
mod walks;

use std::f64::consts::LN_2;

pub(crate) use beliefs::{on_beliefs, runs_on_beliefs};
pub(crate) use candidate::{
    Candidate, MOST_PRODUCT_EDGES, PRODUCT_FLAG_BITS, Statement, small_product,
};
pub(crate) use distributions::{UNITS_PER_BIT, distribution_bits, repeat_bits, step_credits};
pub(crate) use observations::{Code, FEW_LABELS};
pub(crate) use outputs::{Choice, OutputCode};
pub(crate) use transitions::MachineCode;
pub(crate) use walks::{as_process, walk_bits};

/// Evidence counts from this many bits: odds of a thousand to one.
pub(crate) const CONVINCING_BITS: f64 = 10.0;

/// How much shorter a description of this length must get for that to count as progress.
pub(crate) fn significant_bits(bits: f64) -> f64 {
    (0.01 * bits).clamp(2.0, 2.0 * CONVINCING_BITS)
}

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
