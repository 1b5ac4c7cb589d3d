//! The code for labels and outputs when symbols are uncertain.

use deepdfa_datasets::forecast;

use super::{Candidate, Code};
use crate::emission::Machine;
use crate::evidence::Words;

/// Rounds of expectation-maximisation for the share of wrong labels.
const NOISE_ROUNDS: usize = 12;
/// Much smaller chances would end as subnormals, and those are slow.
const NEGLIGIBLE: f64 = 1e-100;

/// How often [`on_beliefs`] runs a machine. What an output says of the next ones depends on the share that
/// are wrong, which a first run finds.
pub(crate) fn runs_on_beliefs(machine: &Machine) -> usize {
    if machine.has_labels() { 1 } else { 2 }
}

/// The description length when each label or output is coded by its probability under the beliefs.
pub(crate) fn on_beliefs(machine: &Machine, words: Words<'_>) -> Candidate {
    let (machine, traces) = (machine.minimized(), words.traces());
    let automaton = machine.to_automaton(traces);
    let boosts = machine.has_labels().then(|| class_boosts(&machine, words));
    let runs = runs_on_beliefs(&machine);
    let mut plain = Fit::new(&machine, words);
    let mut by_class = plain.clone();
    for _ in 0..runs {
        plain.chances.clear();
        forecast(&automaton, traces, 0..words.len(), plain.noise, |own| {
            let weight = f64::from(words.weight(own.index));
            plain.chances.push((own.chance, weight));
            if let (Some(boosts), &[Some(label)]) = (&boosts, words.observed(own.index)) {
                let boosts = &boosts[words.word(own.index).len()];
                let boosted = |class: usize| own.chances[class] * boosts[class];
                let total: f64 = (0..machine.choices).map(boosted).sum();
                let chance = boosted(label.into()) / total;
                by_class.chances.push((chance, weight));
            }
        });
        plain.settle(NOISE_ROUNDS / runs);
    }
    if boosts.is_none() {
        return plain.candidate(machine, words);
    }
    by_class.settle(NOISE_ROUNDS);
    let plain = plain.candidate(machine.clone(), words);
    plain.or_shorter(by_class.candidate(machine, words))
}

/// For each length, how much commoner each class is in the sample than among all words.
///
/// Beliefs take all words to be as likely, but samples are often drawn class by class. Unless the code
/// allows for that, a machine gains by extra states that lean towards the rare class.
fn class_boosts(machine: &Machine, words: Words<'_>) -> Vec<Vec<f64>> {
    let mut counts = vec![0.5; machine.choices];
    for index in 0..words.len() {
        for &label in words.observed(index).iter().flatten() {
            counts[usize::from(label)] += f64::from(words.weight(index));
        }
    }
    let (table, lengths) = (
        &machine.table,
        (0..words.len()).map(|own| words.word(own).len()),
    );
    let mut masses = vec![0.0; machine.states()];
    masses[table.initial as usize] = 1.0;
    let of_length = |_| {
        let (mut shares, mut next) = (vec![NEGLIGIBLE; machine.choices], vec![0.0; masses.len()]);
        for (state, &mass) in masses.iter().enumerate().filter(|own| *own.1 > NEGLIGIBLE) {
            shares[usize::from(machine.outputs[state])] += mass;
            for &target in &table.targets[state * table.symbols..][..table.symbols] {
                next[target as usize] += mass / table.symbols as f64;
            }
        }
        masses = next;
        Vec::from_iter(
            counts
                .iter()
                .zip(shares)
                .map(|(count, share)| count / share),
        )
    };
    (0..=lengths.max().unwrap_or(0)).map(of_length).collect()
}

/// The chance that a machine gives each label, with its weight, and the share of wrong labels that suits those.
#[derive(Clone)]
struct Fit {
    chances: Vec<(f64, f64)>,
    noise: f64,
    errors: f64,
    labels: f64,
    /// The values that a wrong label may have.
    others: f64,
}

impl Fit {
    fn new(machine: &Machine, words: Words<'_>) -> Self {
        Self {
            chances: Vec::new(),
            noise: 0.1,
            errors: 0.0,
            labels: words.total_weight().max(1) as f64,
            others: (machine.choices - 1) as f64,
        }
    }

    /// Sums a function of each label's chance of being shown wrongly, and of being shown at all.
    fn total(&self, of: impl Fn(f64, f64) -> f64) -> f64 {
        let each = self.chances.iter().map(|&(right, weight)| {
            let wrong = (1.0 - right) * (self.noise / self.others);
            weight * of(wrong, right * (1.0 - self.noise) + wrong)
        });
        each.sum()
    }

    fn settle(&mut self, rounds: usize) {
        for _ in 0..rounds {
            self.errors = self.total(|wrong, shown| wrong / shown);
            let most = self.others / (self.others + 1.0);
            self.noise = (self.errors / self.labels).clamp(1e-12, most);
        }
    }

    fn candidate(&self, machine: Machine, words: Words<'_>) -> Candidate {
        // What the labels cost beyond the count of errors, which is nothing for one-hot beliefs.
        let uncertainty = self.total(|_, shown| -shown.log2())
            + self.errors * (self.noise / self.others).log2()
            + (self.labels - self.errors) * (1.0 - self.noise).log2();
        let mut candidate = Candidate::scored(machine, self.errors, Code::of(words));
        candidate.bits += uncertainty;
        candidate
    }
}
