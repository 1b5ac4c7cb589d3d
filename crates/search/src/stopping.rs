//! When the search ends by itself.

use crate::Stop;
use crate::context::{Context, SECOND, Work};

/// The most work for a sample of ordinary size, in seconds of one core.
const MOST_WORK: f64 = 64.0;
/// Samples with this many steps are of ordinary size. Others get work in proportion.
const ORDINARY_STEPS: (f64, f64) = (15_000.0, 1_000_000.0);
/// Even a handful of traces needs enough work for a few starts to finish.
const LEAST_SCALE: f64 = 0.02;
/// Work is divided by the labels that a trace shows, up to this many.
const MOST_LABELS_PER_TRACE: f64 = 16.0;
/// The least wait for progress, in the same seconds, when the answer is confirmed and when not.
const CONFIRMED_WAIT: f64 = 0.5;
const UNCONFIRMED_WAIT: f64 = 8.0;
/// A description under one part in this many of the baseline's leaves little to find, so the
/// unconfirmed wait shrinks with it, as far as the confirmed one.
const TINY_ONE_IN: f64 = 10.0;
/// The wait grows with this power of the unexplained share. Clustered errors point to a missing
/// rule, so it grows fastest for them; once starts agree, most of what is left is noise.
const CLUSTERED_POWER: i32 = 1;
const UNCONFIRMED_POWER: i32 = 2;
const CONFIRMED_POWER: i32 = 6;

/// The facts that the rule goes by.
pub(crate) struct SearchState {
    pub work: Work,
    /// The work done when the best description last got much shorter.
    pub work_at_progress: Work,
    /// The best description's length, as a share of the baseline's. Both are less the bits of
    /// the noise that repeats show.
    pub whole_share: f64,
    /// The same for only the part of it that states labels.
    pub unexplained: f64,
    pub is_confirmed: bool,
    pub errors_cluster: bool,
}

/// Waits for progress at least as long as the last took to come, and longer the more there is
/// left to explain: many starts share the same poor optimum when the real one is hard to find.
pub(crate) fn stop(context: &Context<'_>, state: &SearchState) -> Option<Stop> {
    let words = context.sample.all();
    let steps = words.steps() as f64;
    // An output at every step leaves less of a trace's path hidden than one label does.
    let labels_per_trace =
        (words.observations() as f64 / words.len() as f64).clamp(1.0, MOST_LABELS_PER_TRACE);
    let scale = (steps / ORDINARY_STEPS.0).clamp(LEAST_SCALE, 1.0)
        * (steps / ORDINARY_STEPS.1).max(1.0)
        * SECOND;
    let (work, at_progress) = (state.work as f64, state.work_at_progress as f64);
    let unsure = (TINY_ONE_IN * state.whole_share * UNCONFIRMED_WAIT)
        .clamp(CONFIRMED_WAIT, UNCONFIRMED_WAIT);
    let (stop, least, power) = match (state.errors_cluster, state.is_confirmed) {
        (true, _) => (Stop::NoProgress, unsure, CLUSTERED_POWER),
        (false, false) => (Stop::NoProgress, unsure, UNCONFIRMED_POWER),
        (false, true) => (Stop::Agreement, CONFIRMED_WAIT, CONFIRMED_POWER),
    };
    let wait = least + MOST_WORK * state.unexplained.powi(power);
    let patience = scale * (wait / labels_per_trace).max(CONFIRMED_WAIT);
    if work - at_progress >= patience.max(at_progress) {
        return Some(stop);
    }
    (work >= scale * MOST_WORK / labels_per_trace).then_some(Stop::WorkLimit)
}
