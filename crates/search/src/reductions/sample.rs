//! A sample of many traces. A small automaton shows in it, at a fraction of the work.

use super::{VIEW_WORK, View, WayBack};
use crate::context::{Context, Work};
use crate::standings::Standings;

/// A sample has one step in this many, within these bounds, and at least this many traces.
const ONE_IN: u64 = 5;
const STEPS: (u64, u64) = (20_000, 500_000);
const LEAST_TRACES: usize = 400;

/// Half of its steps are in the shortest traces, which merging needs, and half in an even share of the rest.
pub(super) fn view(context: &Context<'_>, _: &mut Standings) -> Option<View> {
    let (evidence, all) = (&context.evidence, context.evidence.all());
    let steps = (all.steps() / ONE_IN).min(STEPS.1);
    if steps < STEPS.0 || context.baseline.machine.is_probabilistic() {
        return None;
    }
    let steps_before = |index| evidence.shortest(index).steps();
    let shortest = (0..all.len()).take_while(|&index| steps_before(index) < steps / 2);
    let shortest = shortest.count();
    let stride = (all.steps() - steps_before(shortest)).div_ceil(steps / 2);
    let chosen = (0..shortest).chain((shortest..all.len()).step_by(stride.max(1) as usize));
    // Training takes as long on few traces as on many, so a sample that saves little gets a merge or two.
    let saving = (all.steps() as f64 / (2 * ONE_IN * STEPS.1) as f64).min(1.0);
    (chosen.clone().count() >= LEAST_TRACES).then(|| View {
        evidence: evidence.chosen(chosen, |_| 1),
        budget: (saving.powi(2) * VIEW_WORK as f64) as Work,
        way_back: WayBack(None),
    })
}
