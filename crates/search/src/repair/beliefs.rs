//! Scoring and repair when symbols are uncertain.

use crate::Ingredient;
use crate::candidate::Candidate;
use crate::context::{Context, Work};
use crate::machine::Machine;

/// Rounds of expectation-maximisation for the share of wrong labels.
const NOISE_ROUNDS: usize = 12;
/// Merges are judged on beliefs only up to this size, since each check reruns every trace.
const MOST_STATES_TO_MERGE: usize = 16;

/// The machine that the beliefs favour, after it has shed what states it can.
pub(super) fn shortest(
    context: &Context<'_>,
    machines: [Machine; 2],
    goal: f64,
    work: &mut Work,
) -> Candidate {
    let [before, after] = machines.map(|machine| scored_on_beliefs(context, &machine, work));
    let mut best = std::cmp::min_by(after, before, |a, b| a.bits.total_cmp(&b.bits));
    let edits = context.uses(Ingredient::Repair);
    while best.bits < goal && best.machine.states() <= MOST_STATES_TO_MERGE && edits {
        let states = best.machine.states() as u32;
        let both_ways = |state| (0..state).flat_map(move |other| [(state, other), (other, state)]);
        let pairs = (1..states).rev().flat_map(both_ways);
        let shorter = pairs
            .take_while(|_| context.run.check().is_ok())
            .map(|(state, target)| {
                scored_on_beliefs(context, &best.machine.merged(state, target), work)
            })
            .find(|merged| merged.bits < best.bits);
        let Some(shorter) = shorter else { break };
        best = shorter;
    }
    best
}

/// The description length when each label is coded by its probability under the beliefs.
pub(crate) fn scored_on_beliefs(
    context: &Context<'_>,
    machine: &Machine,
    work: &mut Work,
) -> Candidate {
    let (words, labels) = (context.sample.all(), context.labels());
    let minimal = machine.to_automaton(words.traces()).minimized();
    let machine = Machine::from_automaton(&minimal);
    let dfa = minimal
        .into_dfa()
        .expect("other kinds have their beliefs rounded");
    *work += words.steps() * (machine.targets.len() as u64 + 8) + 60 * words.len() as u64;
    let chance = |index| {
        let beliefs = context.sample.traces.beliefs(index).unwrap_or_default();
        let p = dfa.acceptance_of_beliefs(beliefs);
        let right = if words.traces().label(index) == Some(true) {
            p
        } else {
            1.0 - p
        };
        (right, f64::from(words.weight(index)))
    };
    let chances: Vec<_> = (0..words.len()).map(chance).collect();
    let total = |of: &dyn Fn(f64) -> f64| -> f64 { chances.iter().map(|&(p, w)| w * of(p)).sum() };

    let likelihood = |right: f64, noise: f64| right * (1.0 - noise) + (1.0 - right) * noise;
    let flipped = |right: f64, noise: f64| (1.0 - right) * noise / likelihood(right, noise);
    let (mut noise, mut errors) = (0.1, 0.0);
    for _ in 0..NOISE_ROUNDS {
        errors = total(&|right| flipped(right, noise));
        noise = (errors / labels.labels).clamp(1e-12, 0.5);
    }
    // What the labels cost beyond the count of errors, which is nothing for one-hot beliefs.
    let coded = total(&|right| -likelihood(right, noise).log2());
    let uncertainty =
        coded + errors * noise.log2() + (labels.labels - errors) * (1.0 - noise).log2();
    let mut candidate = Candidate::scored(machine, errors, labels);
    candidate.bits += uncertainty;
    candidate
}
