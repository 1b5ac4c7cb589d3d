//! When the search ends by itself.

use crate::Stop;
use crate::problem::{Problem, SECOND, Work};

/// The most work for a sample of ordinary size, in seconds of one core.
const MOST_WORK: f64 = 64.0;
/// Samples with this many steps are of ordinary size. Others get work in proportion.
const ORDINARY_STEPS: (f64, f64) = (15_000.0, 1_000_000.0);
const LEAST_SCALE: f64 = 0.02;

/// The facts that the rule goes by.
pub(crate) struct Standing {
    pub work: Work,
    /// The work done when the best description last got much shorter.
    pub work_at_progress: Work,
    /// The best description's length, as a share of the baseline's.
    pub whole_share: f64,
    /// The same for only the part of it that states labels.
    pub unexplained: f64,
    pub is_confirmed: bool,
    pub errors_cluster: bool,
}

/// Waits for progress at least as long as the last took to come, and longer the more there is
/// left to explain: many starts share the same poor optimum when the real one is hard to find.
pub(crate) fn stop(problem: &Problem<'_>, standing: &Standing) -> Option<Stop> {
    let steps = problem.sample.all().steps() as f64;
    let scale = (steps / ORDINARY_STEPS.0).clamp(LEAST_SCALE, 1.0)
        * (steps / ORDINARY_STEPS.1).max(1.0)
        * SECOND;
    let (work, at_progress) = (standing.work as f64, standing.work_at_progress as f64);
    // A description that is already tiny leaves little to find.
    let unsure = (10.0 * standing.whole_share).clamp(1.0 / 16.0, 1.0) * 8.0;
    let (stop, least, power) = match (standing.errors_cluster, standing.is_confirmed) {
        (true, _) => (Stop::NoProgress, unsure, 1),
        (false, false) => (Stop::NoProgress, unsure, 2),
        (false, true) => (Stop::Agreement, 0.5, 6),
    };
    let patience = scale * (least + MOST_WORK * standing.unexplained.powi(power));
    if work - at_progress >= patience.max(at_progress) {
        return Some(stop);
    }
    (work >= scale * MOST_WORK).then_some(Stop::WorkLimit)
}
