//! When the search ends by itself.

use crate::Stop;
use crate::candidate::Candidate;
use crate::context::{Context, SECOND, Work};

/// The longest wait for progress on a sample of ordinary size, in seconds of one core.
const LONGEST_WAIT: f64 = 64.0;
/// A search that keeps making progress ends after this many of those.
const MOST_WAITS: f64 = 3.0;
/// A time limit of more seconds than this lengthens the waits for an open question in proportion.
const ORDINARY_LIMIT: f64 = 60.0;
/// The wait where no automaton beats chance and the labels show no pattern.
const HOPELESS_WAIT: f64 = 12.0;
/// An exact fit that leaves less than this share of the bits is beyond doubt, and the wait falls
/// with this power of the share.
const OVERWHELMING: (f64, i32) = (0.25, 4);
/// Samples with this many steps are of ordinary size. Others get work in proportion.
const ORDINARY_STEPS: (f64, f64) = (15_000.0, 1_000_000.0);
/// Even a handful of traces needs enough work for a few starts to finish.
const LEAST_SCALE: f64 = 0.02;
/// Work is divided by the labels that a trace shows, up to this many.
const MOST_LABELS_PER_TRACE: f64 = 16.0;
/// The least wait for progress, in the same seconds, when the answer is confirmed and when not.
const CONFIRMED_WAIT: f64 = 0.5;
const UNCONFIRMED_WAIT: f64 = 8.0;
/// So few errors, in number and as a share of the traces, are as likely a missed rule as noise, and get this wait.
const FEW_ERRORS: (f64, f64) = (12.0, 0.002);
const NEARLY_EXACT_WAIT: f64 = 8.0;
/// A description under one part in this many of the baseline's leaves little to find, so the
/// unconfirmed wait shrinks with it, as far as the confirmed one.
const TINY_ONE_IN: f64 = 10.0;
/// The wait grows with this power of the unexplained share. Clustered errors point to a missing
/// rule, so it grows fastest for them; once starts agree, most of what is left is noise.
const CLUSTERED_POWER: i32 = 1;
const UNCONFIRMED_POWER: i32 = 2;
const CONFIRMED_POWER: i32 = 6;

/// Under this share, there is no wait at all.
const BEYOND_DOUBT: f64 = 0.1;

/// Whether a candidate fits so many labels with so few bits that a search could add nothing.
pub(crate) fn is_overwhelming(context: &Context<'_>, best: &Candidate) -> bool {
    best.errors == 0.0 && best.bits < BEYOND_DOUBT * context.baseline.bits
}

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
    /// The weight of the labels that it disputes.
    pub errors: f64,
    pub is_confirmed: bool,
    /// Whether the disputed labels have something in common.
    pub has_pattern: bool,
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
    let (stop, least, power) = match (state.has_pattern, state.is_confirmed) {
        (true, _) => (Stop::NoProgress, unsure, CLUSTERED_POWER),
        (false, false) => (Stop::NoProgress, unsure, UNCONFIRMED_POWER),
        (false, true) => (Stop::Agreement, CONFIRMED_WAIT, CONFIRMED_POWER),
    };
    if state.errors == 0.0 && state.whole_share < OVERWHELMING.0 {
        let wait = LONGEST_WAIT
            * (state.whole_share.powi(OVERWHELMING.1) - BEYOND_DOUBT.powi(OVERWHELMING.1));
        return (work - at_progress >= scale * wait).then_some(Stop::Agreement);
    }
    if state.whole_share >= 1.0 && !state.has_pattern && work >= HOPELESS_WAIT * scale.min(SECOND) {
        return Some(Stop::NoProgress);
    }
    let limit = context
        .run
        .time_limit()
        .map_or(0.0, |limit| limit.as_secs_f64());
    let effort = match stop {
        Stop::Agreement => 1.0,
        _ => (limit / ORDINARY_LIMIT).max(1.0),
    };
    let wait = (least + LONGEST_WAIT * state.unexplained.powi(power)).min(LONGEST_WAIT);
    let is_nearly_exact = state.errors <= FEW_ERRORS.0.min(FEW_ERRORS.1 * words.len() as f64);
    let wait = if is_nearly_exact && state.errors > 0.0 {
        wait.max(NEARLY_EXACT_WAIT * (SECOND / scale).min(1.0))
    } else {
        wait
    };
    let patience = effort * scale * (wait / labels_per_trace).max(CONFIRMED_WAIT);
    let as_long_again = if stop == Stop::Agreement {
        at_progress / 4.0
    } else {
        at_progress
    };
    if work - at_progress >= patience.max(as_long_again) {
        return Some(stop);
    }
    let most = effort * scale * MOST_WAITS * LONGEST_WAIT / labels_per_trace;
    (work >= most).then_some(Stop::WorkLimit)
}
