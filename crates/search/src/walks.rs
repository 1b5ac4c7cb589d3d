//! Accepted traces as walks through the automaton, as a system's own runs are. Which steps they take
//! then shows states that the labels alone cannot pay for.

use deepdfa_merging::Folded;

use crate::candidate::Candidate;
use crate::context::{Context, Work};
use crate::description_length::distribution_bits;
use crate::machine::Machine;
use crate::repair::Repair;

/// The traces choose only among automata whose descriptions of the labels are within this factor: a
/// rich process can have a simple rule.
const NEAR: f64 = 1.4;
/// They do not if an automaton leaves under this share of the labels' bits.
const SETTLED_SHARE: f64 = 0.25;
/// Nor where labels are wrong, which would be taken for walks: they must explain all but this share of its errors.
const MOST_ERRORS: f64 = 0.25;

/// What merging by frequencies found, with only the edits that wrong answers ask for.
pub(crate) fn candidate(context: &Context<'_>, folded: &Folded, work: &mut Work) -> Candidate {
    let mut machine = Machine::from_automaton(&folded.automaton);
    // Where no accepted trace goes, none is accepted.
    let sink = machine.states() as u32;
    let edges = machine.targets.iter_mut().zip(&folded.is_decided);
    edges.for_each(|(target, &is_decided)| *target = if is_decided { *target } else { sink });
    machine.targets.extend(vec![sink; machine.symbols]);
    machine.outputs.push(false.into());
    let mut repair = Repair::new(context, context.sample.all());
    (repair.amends, repair.edits) = (true, repair.edits && folded.is_complete);
    let amended = repair.apply(machine, work);
    // A log has no empty traces, so that none ends at the start is no reason for a state.
    let (words, mut other) = (context.sample.all(), amended.machine.clone());
    other.outputs[other.initial as usize] ^= 1;
    let other = other.minimized(words.traces());
    let is_simpler =
        other.states() < amended.machine.states() && other.errors(words) as f64 <= amended.errors;
    let machine = if is_simpler { other } else { amended.machine };
    Candidate::scored(machine, amended.errors, context.labels())
}

/// Whether it describes the labels nearly as well as `rival`, and those with the accepted traces better.
pub(crate) fn is_better(context: &Context<'_>, walked: &Candidate, rival: &Candidate) -> bool {
    walked.bits < NEAR * rival.bits
        && walked.errors <= MOST_ERRORS * rival.errors
        && walked.machine.states() <= context.most_states()
        && rival.bits > SETTLED_SHARE * context.baseline.bits
        && joint_bits(context, walked) < joint_bits(context, rival)
}

pub(crate) fn joint_bits(context: &Context<'_>, candidate: &Candidate) -> f64 {
    let (words, machine) = (context.sample.all(), &candidate.machine);
    let steps = machine.symbols + 1;
    let mut counts = vec![0; machine.states() * steps];
    for index in (0..words.len()).filter(|&index| words.traces().label(index) == Some(true)) {
        let end = machine.walk(words.word(index), |edge| {
            counts[edge + edge / machine.symbols] += 1
        });
        counts[end as usize * steps + machine.symbols] += 1;
    }
    candidate.bits + counts.chunks(steps).map(distribution_bits).sum::<f64>()
}
