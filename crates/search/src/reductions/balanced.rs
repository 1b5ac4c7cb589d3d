//! Classes that weigh the same. Where one is usual, a sketch of the rule makes more errors than no rule.

use super::{VIEW_WORK, View, WayBack};
use crate::context::Context;
use crate::standings::Standings;

const USUAL_PER_RARE: usize = 3;

/// A few of the traces with the commonest label for each of the others, which weigh as much together.
pub(super) fn view(context: &Context<'_>, _: &mut Standings) -> Option<View> {
    let (evidence, baseline) = (&context.evidence, &context.baseline);
    if !context.has_rare_classes() || evidence.traces.has_beliefs() {
        return None;
    }
    let is_usual = |index| evidence.traces.observed(index)[0] == Some(baseline.machine.outputs[0]);
    let count = evidence.traces.len();
    let usual = (0..count).filter(|&index| is_usual(index)).count();
    let stride = (usual / (USUAL_PER_RARE * (count - usual)).max(1)).max(1);
    let mut ranks = 0..;
    let is_kept =
        |&index: &usize| !is_usual(index) || ranks.next().is_some_and(|rank| rank % stride == 0);
    let chosen = Vec::from_iter((0..count).filter(is_kept));
    let multiple = (usual / stride / (count - usual).max(1)).max(1) as u32;
    // Copies alone made the class usual, so there is nothing to thin.
    if stride == 1 && multiple == 1 {
        return None;
    }
    let multiple = |index| if is_usual(index) { 1 } else { multiple };
    Some(View {
        evidence: evidence.chosen(chosen.into_iter(), multiple),
        budget: VIEW_WORK,
        way_back: WayBack(None),
    })
}
