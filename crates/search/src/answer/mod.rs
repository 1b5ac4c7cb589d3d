//! From the shortest description to the answer, where the caller asks for something else or the labels
//! cannot judge.

mod exact_fit;
mod garbling;

use deepdfa_automata::{Automaton, Rules};
use deepdfa_datasets::Traces;

use crate::code::{Candidate, Code};
use crate::context::Context;
use crate::emission::Machine;
use crate::repair::Repair;
pub(crate) use exact_fit::{exact_fit, merged_exactly, with_fewest_states};
pub(crate) use garbling::ungarbled;

/// A candidate over the symbols and outputs of these traces. A DFA keeps its rules, unless it is just one that has no sentence.
pub(crate) fn automaton(best: &Candidate, traces: &Traces) -> Automaton {
    let (alphabet, table) = (traces.alphabet(), || best.machine.to_automaton(traces));
    let says_more = |rules: &&Rules| {
        rules.each.len() > 1
            || rules
                .each
                .iter()
                .any(|own| own.sentence(alphabet).is_some())
    };
    let automaton = match (
        best.rules.as_deref().filter(says_more),
        &best.machine.in_place_of_table,
    ) {
        (_, Some(rules)) => Automaton::of_rules(alphabet.clone(), Rules::clone(rules)),
        (Some(rules), None) => table().with_rules(rules.clone()),
        (None, None) => Ok(table()),
    };
    automaton.expect("the rules are over that alphabet")
}

/// An earlier machine with only the edits that the labels pay for, unless `rival` fits them
/// clearly better. What no trace speaks of stays as it was.
pub(crate) fn amended(
    context: &Context<'_>,
    earlier: &Machine,
    rival: &Candidate,
) -> Option<Candidate> {
    let (code, earlier) = (context.code(), earlier.minimized());
    let repair = Repair {
        amends: true,
        code: match context.settings.trust_labels {
            true => Code::trusted(),
            false => code.priced_at(rival.errors),
        },
        ..Repair::new(context, context.evidence.all())
    };
    let size = earlier.states();
    let amended = repair.apply(earlier, &mut 0);
    let states = amended.machine.states();
    let added = states.saturating_sub(size) as f64 / states as f64;
    let is_as_good = code.bits(amended.errors) + added * amended.machine_bits <= rival.bits
        && amended.errors <= rival.errors + (2.0 * rival.errors).sqrt()
        && states <= context.most_states();
    is_as_good.then(|| Candidate::scored(amended.machine, amended.errors, code))
}

/// After a step that no trace took, a probabilistic automaton's best guess is where its symbol most often leads.
pub(crate) fn with_likely_guesses(mut machine: Machine, context: &Context<'_>) -> Machine {
    let (uses, states, symbols) = (
        machine.visit_counts(context.evidence.all()).uses,
        machine.states(),
        machine.table.symbols,
    );
    for symbol in 0..symbols {
        let (edges, mut arrivals) = ((symbol..uses.len()).step_by(symbols), vec![0_u64; states]);
        edges.clone().for_each(|edge| {
            arrivals[machine.table.targets[edge] as usize] += u64::from(uses[edge])
        });
        let usual = (0..states)
            .max_by_key(|&state| arrivals[state])
            .unwrap_or(0);
        edges
            .filter(|&edge| uses[edge] == 0)
            .for_each(|edge| machine.table.targets[edge] = usual as u32);
    }
    machine
}
