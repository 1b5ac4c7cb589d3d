//! Repair where symbols are uncertain. Sweeps see only the rounded ones, so each edit here reruns the beliefs.

use super::{Repair, every_merge};
use crate::code::{CONVINCING_BITS, Candidate, on_beliefs, runs_on_beliefs};
use crate::context::{Context, SECOND, Work};
use crate::emission::Machine;
use crate::evidence::Words;

/// An edit is first tried on the shortest traces, one in this many, where most edits already fail.
const SCREENED_ONE_IN: usize = 4;
/// Editing ends after this much work that gains nothing.
const PATIENCE: Work = SECOND / 2;

/// See [`super::repaired`].
pub(super) fn repaired(
    context: &Context<'_>,
    machine: Machine,
    goal: f64,
    work: &mut Work,
) -> Candidate {
    let words = context.evidence.all();
    let repair = Repair::new(context, words);
    // Rounding may mislead, so the beliefs judge both.
    let edited = repair.apply(machine.clone(), work).machine;
    let mut best = scored(&edited, words, work).or_shorter(scored(&machine, words, work));
    if best.bits >= goal || !repair.edits {
        return best;
    }
    if !machine.has_labels() {
        return with_single_edits(context, best, work);
    }
    loop {
        let merged = every_merge(&best.machine, context.run).map(|own| scored(&own, words, work));
        let Some(shorter) = { merged }.find(|merged| merged.bits < best.bits) else {
            return best;
        };
        best = shorter;
    }
}

fn scored(machine: &Machine, words: Words<'_>, work: &mut Work) -> Candidate {
    let candidate = on_beliefs(machine, words);
    let edges = candidate.machine.table.targets.len() as Work;
    let runs = runs_on_beliefs(machine) as Work;
    *work += runs * words.steps() * (edges + 8) + 60 * words.observations();
    candidate
}

/// One wrong rounding spoils all the outputs after it, which sweeps take for more states. So this goes round
/// all merges, redirections and changes of output, of any machine, until none gains.
fn with_single_edits(context: &Context<'_>, mut best: Candidate, work: &mut Work) -> Candidate {
    let words = context.evidence.all();
    let few = context
        .evidence
        .shortest(words.len().div_ceil(SCREENED_ONE_IN));
    // Merges go first, since each makes all later trials cheaper.
    let mut merges_only = true;
    let mut next = 0;
    loop {
        let machine = &best.machine;
        let count = if merges_only {
            machine.states().pow(2)
        } else {
            edit_count(machine)
        };
        let most_bits = scored(machine, few, work).bits + CONVINCING_BITS;
        let last_work = *work + PATIENCE;
        let mut found = None;
        for number in (next..next + count).map(|number| number % count) {
            if *work > last_work || context.run.check().is_err() {
                break;
            }
            let edited =
                edited(machine, number).filter(|own| scored(own, few, work).bits < most_bits);
            found = (edited.map(|own| scored(&own, words, work)))
                .filter(|own| own.bits < best.bits - 1.0);
            if found.is_some() {
                next = number;
                break;
            }
        }
        match found {
            Some(shorter) => best = shorter,
            None if merges_only => (merges_only, next) = (false, count),
            None => return best,
        }
    }
}

fn edit_count(machine: &Machine) -> usize {
    let (states, edges) = (machine.states(), machine.table.targets.len());
    (states + edges) * states + machine.outputs.len() * machine.choices
}

/// The machine after the edit of this number, unless that changes nothing or merges states whose outputs mostly differ.
fn edited(machine: &Machine, number: usize) -> Option<Machine> {
    let (states, edges) = (machine.states(), machine.table.targets.len());
    let (row, target) = (number / states, (number % states) as u32);
    let mut edited = machine.clone();
    if let Some(number) = number.checked_sub((states + edges) * states) {
        edited.outputs[number / machine.choices] = (number % machine.choices) as _;
    } else if let Some(edge) = row.checked_sub(states) {
        edited.table.targets[edge] = target;
    } else {
        let state = (states - 1 - row) as u32;
        let pairs = machine
            .outputs_of(state)
            .iter()
            .zip(machine.outputs_of(target));
        if 2 * pairs.filter(|(a, b)| a == b).count() >= machine.sites_per_state() {
            edited.table.merge(state, target);
        }
    }
    (edited != *machine).then_some(edited)
}
