//! The search for a probabilistic automaton: merging and repair, under two readings of repeated traces.
//!
//! Independent traces repeat as often as their probability says, and every copy is evidence. Real logs
//! also replay whole traces, and an automaton would grow a chain of states to learn each by heart. So
//! one reading counts every copy, the other only distinct traces, and the shorter description of
//! the merged automaton decides which is repaired.

use deepdfa_automata::Automaton;
use deepdfa_datasets::Traces;
use deepdfa_learner::{Interruption, LearnError, Progress, Run};
use deepdfa_merging::{Breadth, merge_by_frequencies};

use crate::candidate::Candidate;
use crate::context::Context;
use crate::description_length::repeat_bits;
use crate::distinct_traces::DistinctTraces;
use crate::machine::Machine;
use crate::repair::repaired;
use crate::{AutoReport, AutoSettings, Stop, verdict};

/// Counting every copy is not tried where it makes the other reading's automaton this much longer.
const HOPELESS: f64 = 1.5;

/// The traces are the normal ones.
pub(crate) fn search(
    traces: &Traces,
    earlier: Option<&Automaton>,
    settings: &AutoSettings,
    run: &Run<'_>,
) -> Result<(Machine, AutoReport), LearnError> {
    let (distinct, copies) = traces.by_majority();
    let copies = Vec::from_iter(copies.into_iter().map(|copies| copies as u32));
    let reading = |weight: fn(u32) -> u32| {
        let weights = copies.iter().copied().map(weight).collect();
        Context::new(
            DistinctTraces::weighted(distinct.clone(), weights),
            settings,
            run,
        )
    };
    let (counted, once) = (reading(|copies| copies), reading(|_| 1));
    let mut sketch = merged(&once)?;
    let mut has_replays = distinct.len() < traces.len();
    if has_replays {
        let replayed_bits = scored(&sketch, &once).bits + repeat_bits(&copies);
        if scored(&sketch, &counted).bits < HOPELESS * replayed_bits {
            let rival = merged(&counted)?;
            if scored(&rival, &counted).bits < replayed_bits {
                (sketch, has_replays) = (rival, false);
            }
        }
    }
    let context = if has_replays { &once } else { &counted };
    let detail = format!("repairing {} states", sketch.states());
    run.report(Progress::new("start", 1, None, detail));
    let sketches = earlier
        .map(|earlier| Machine::translated(earlier, traces))
        .into_iter()
        .chain([sketch]);
    let repaired = sketches.map(|sketch| repaired(context, sketch, f64::INFINITY, &mut 0));
    let allowed = repaired.filter(|found| found.machine.states() <= context.most_states());
    let shorter =
        |best: Candidate, next: Candidate| if next.bits < best.bits { next } else { best };
    let best = allowed.fold(context.baseline.clone(), shorter);
    let stop = Stop::of_interruption(run.check().err()).unwrap_or(Stop::Converged);
    // A poor automaton makes any repeats look like replays.
    let is_hampered = stop != Stop::Converged || settings.states == Some(best.machine.states());
    let report = verdict::estimate(context, &best, has_replays && !is_hampered, stop);
    Ok((with_likely_guesses(best.machine, context), report))
}

fn scored(machine: &Machine, context: &Context<'_>) -> Candidate {
    Candidate::tidied(machine.clone(), context.sample.all(), context.labels())
}

/// One state, if it is cut short.
fn merged(context: &Context<'_>) -> Result<Machine, LearnError> {
    let (sample, run) = (&context.sample, context.run);
    let folding = merge_by_frequencies(
        &sample.traces,
        sample.weights(),
        Breadth::Greedy,
        context.settings.states,
        run,
    );
    match folding.and_then(|folding| folding.finish(run)) {
        Ok(merged) => Ok(Machine::from_automaton(&merged.automaton)),
        Err(Interruption::OutOfTime | Interruption::Cancelled) => {
            Ok(context.baseline.machine.clone())
        }
        Err(error) => Err(error.into()),
    }
}

/// After a step that no trace took, the best guess is where its symbol most often leads.
fn with_likely_guesses(mut machine: Machine, context: &Context<'_>) -> Machine {
    let (uses, states, symbols) = (
        machine.visit_counts(context.sample.all()).uses,
        machine.states(),
        machine.symbols,
    );
    for symbol in 0..symbols {
        let (edges, mut arrivals) = ((symbol..uses.len()).step_by(symbols), vec![0_u64; states]);
        edges
            .clone()
            .for_each(|edge| arrivals[machine.targets[edge] as usize] += u64::from(uses[edge]));
        let usual = (0..states)
            .max_by_key(|&state| arrivals[state])
            .unwrap_or(0);
        edges
            .filter(|&edge| uses[edge] == 0)
            .for_each(|edge| machine.targets[edge] = usual as u32);
    }
    machine
}
