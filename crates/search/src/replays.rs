//! Two readings of repeated traces, for a probabilistic automaton.
//!
//! Independent traces repeat as often as their probability says, and every copy is evidence. Real logs
//! also replay whole traces, and an automaton would grow a chain of states to learn each by heart. So
//! one reading counts every copy, the other only distinct traces, and the shorter description of
//! the merged automaton decides between them. Replays are still some evidence, by their share of the log.

use deepdfa_datasets::Traces;
use deepdfa_learner::{Interruption, LearnError, Run};
use deepdfa_merging::{Breadth, merge_by_frequencies};

use crate::AutoSettings;
use crate::code::{Candidate, repeat_bits};
use crate::context::Context;
use crate::emission::Machine;
use crate::evidence::Evidence;

/// Counting every copy is not tried where it makes the other reading's automaton this much longer.
const HOPELESS: f64 = 1.5;
/// All replays together count as this many traces: enough to pay for a few workflows, and too few to learn many by heart.
const REPLAYS_WORTH: f64 = 100.0;

/// The context of the better reading of some normal traces, what merging makes of it, and whether
/// whole traces are replayed.
pub(crate) fn better_reading<'a>(
    traces: &Traces,
    settings: &'a AutoSettings,
    run: &'a Run<'a>,
) -> Result<(Context<'a>, Machine, bool), LearnError> {
    let (distinct, copies) = traces.by_majority();
    let copies = Vec::from_iter(copies.into_iter().map(|copies| copies as u32));
    let reading = |weight: &dyn Fn(u32) -> u32| {
        let weights = copies.iter().copied().map(weight).collect();
        Context::new(Evidence::weighted(distinct.clone(), weights), settings, run)
    };
    let (counted, once) = (reading(&|copies| copies), reading(&|_| 1));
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
    if has_replays {
        let tempered = reading(&|copies| {
            copies.min(1 + (REPLAYS_WORTH * f64::from(copies) / traces.len() as f64) as u32)
        });
        let sketch = merged(&tempered)?;
        return Ok((tempered, sketch, true));
    }
    Ok((counted, sketch, false))
}

fn scored(machine: &Machine, context: &Context<'_>) -> Candidate {
    Candidate::tidied(machine.clone(), context.evidence.all(), context.code())
}

/// One state, if it is cut short.
fn merged(context: &Context<'_>) -> Result<Machine, LearnError> {
    let (evidence, run) = (&context.evidence, context.run);
    let folding = merge_by_frequencies(
        &evidence.traces,
        evidence.weights(),
        Breadth::Greedy,
        context.settings.states,
        run,
    );
    match folding.and_then(|folding| folding.finish(run)) {
        Ok(merged) => Ok(context.baseline.machine.with(merged.table, merged.outputs)),
        Err(Interruption::OutOfTime | Interruption::Cancelled) => {
            Ok(context.baseline.machine.clone())
        }
        Err(error) => Err(error.into()),
    }
}
