//! Accepted traces as walks through the automaton, as a system's own runs are. Which steps they take
//! then pays for states that the labels alone cannot.

use super::{Candidate, Statement, distribution_bits};
use crate::emission::Machine;
use crate::evidence::Words;

/// The share of a table's bits that is left to the labels when the walks have paid for it. It is
/// not 0, since a rich process can have a simple rule.
const UNPAID_SHARE: f64 = 0.7;
/// Nor is it under this share of the labels' bits: a table that small they can judge by themselves.
const SETTLED_SHARE: f64 = 0.25;

/// The bits of the accepted traces, with a distribution of the next step for each state.
pub(crate) fn walk_bits(machine: &Machine, words: Words<'_>) -> f64 {
    let (table, steps) = (&machine.table, machine.table.symbols + 1);
    let mut counts = vec![0; machine.states() * steps];
    for index in (0..words.len()).filter(|&index| words.traces().label(index) == Some(true)) {
        let end = table.walk(words.word(index), |edge| {
            counts[edge + table.source(edge) as usize] += 1
        });
        counts[end as usize * steps + table.symbols] += 1;
    }
    counts.chunks(steps).map(distribution_bits).sum()
}

/// The candidate at a discount, if the walks save all the bits of its table. A wrongly accepted trace
/// would be taken for a walk, so its errors count once more.
pub(crate) fn as_process(
    candidate: Candidate,
    baseline: &Candidate,
    words: Words<'_>,
) -> Candidate {
    let saved = walk_bits(&baseline.machine, words) - walk_bits(&candidate.machine, words);
    let unpaid = f64::max(
        UNPAID_SHARE * candidate.machine_bits,
        SETTLED_SHARE * baseline.bits,
    );
    if saved < candidate.machine_bits {
        return candidate;
    }
    let error_bits = candidate.code.bits(candidate.errors) - candidate.code.bits(0.0);
    candidate.stated_as(Statement::Process, unpaid + error_bits)
}
