//! The code for labels and outputs when symbols are uncertain.

use deepdfa_datasets::forecast;

use super::{Candidate, Code};
use crate::emission::Machine;
use crate::evidence::Words;

/// Rounds of expectation-maximisation for the share of wrong labels.
const NOISE_ROUNDS: usize = 12;

/// How often [`on_beliefs`] runs a machine. What an output says of the next ones depends on the share that
/// are wrong, which a first run finds.
pub(crate) fn runs_on_beliefs(machine: &Machine) -> usize {
    if machine.has_labels() { 1 } else { 2 }
}

/// The description length when each label or output is coded by its probability under the beliefs.
pub(crate) fn on_beliefs(machine: &Machine, words: Words<'_>) -> Candidate {
    let (machine, labels) = (machine.minimized(), words.total_weight().max(1) as f64);
    let (traces, others) = (words.traces(), (machine.choices - 1) as f64);
    let automaton = machine.to_automaton(traces);
    let wrong = |right: f64, noise: f64| (1.0 - right) * (noise / others);
    let likelihood = |right: f64, noise: f64| right * (1.0 - noise) + wrong(right, noise);

    let (mut noise, mut errors, mut chances) = (0.1, 0.0, Vec::new());
    let total = |chances: &[(f64, f64)], of: &dyn Fn(f64) -> f64| -> f64 {
        chances.iter().map(|&(p, weight)| weight * of(p)).sum()
    };
    let runs = runs_on_beliefs(&machine);
    for _ in 0..runs {
        chances.clear();
        forecast(&automaton, traces, 0..words.len(), noise, |own| {
            chances.push((own.chance, f64::from(words.weight(own.index))))
        });
        for _ in 0..NOISE_ROUNDS / runs {
            errors = total(&chances, &|right| {
                wrong(right, noise) / likelihood(right, noise)
            });
            noise = (errors / labels).clamp(1e-12, others / (others + 1.0));
        }
    }
    // What the labels cost beyond the count of errors, which is nothing for one-hot beliefs.
    let coded = total(&chances, &|right| -likelihood(right, noise).log2());
    let uncertainty =
        coded + errors * (noise / others).log2() + (labels - errors) * (1.0 - noise).log2();
    let mut candidate = Candidate::scored(machine, errors, Code::of(words));
    candidate.bits += uncertainty;
    candidate
}
