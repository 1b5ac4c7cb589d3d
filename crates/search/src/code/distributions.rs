//! The code for the steps of traces, in a probabilistic automaton.

use std::f64::consts::LN_2;

use deepdfa_merging::PRIOR_PER_STEP;

use super::dirichlet_bits;
use crate::emission::Tally;

/// Gains are estimated in whole units, which stand in for errors.
pub(crate) const UNITS_PER_BIT: f64 = 64.0;

/// The bits for the steps out of one state, its probabilities included.
pub(crate) fn distribution_bits(weights: &[u64]) -> f64 {
    dirichlet_bits(
        &Vec::from_iter(weights.iter().map(|&weight| weight as f64)),
        PRIOR_PER_STEP,
    )
}

/// Minus the units that one more step would cost, at `step * states + state`.
pub(crate) fn step_credits(tally: &Tally, states: usize, steps: usize) -> Vec<i32> {
    let mut credits = vec![0; steps * states];
    for state in 0..states {
        let total = tally.at(state).iter().sum::<u64>() as f64 + PRIOR_PER_STEP * steps as f64;
        for (step, &weight) in tally.at(state).iter().enumerate() {
            let probability = (weight as f64 + PRIOR_PER_STEP) / total;
            credits[step * states + state] =
                (UNITS_PER_BIT * libm::log2(probability)).round() as i32;
        }
    }
    credits
}

/// The bits to say which traces are copies of an earlier one, when each distinct trace is stated once.
/// It is Pitman and Yor's process, with the best of a grid of its two parameters.
pub(crate) fn repeat_bits(copies: &[u32]) -> f64 {
    let (distinct, total) = (
        copies.len() as f64,
        copies.iter().map(|&n| f64::from(n)).sum::<f64>(),
    );
    let rising = |start: f64, factors: f64| libm::lgamma(start + factors) - libm::lgamma(start);
    let mut best = f64::NEG_INFINITY;
    for discount in (1..20).map(|step| f64::from(step) / 20.0) {
        let repeated = copies.iter().filter(|&&n| n > 1);
        let repeats: f64 = repeated
            .map(|&n| rising(1.0 - discount, f64::from(n - 1)))
            .sum();
        for novelty in (0..32).map(|power| f64::from(power).exp2()) {
            let firsts = distinct * discount.ln() + rising(novelty / discount, distinct);
            best = best.max(firsts + repeats - rising(novelty, total));
        }
    }
    -best / LN_2
}
