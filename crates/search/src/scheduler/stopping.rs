//! When the search ends by itself.
//!
//! It waits for progress at least as long as the last took to come, and longer the more there is left
//! to explain: many starts share the same poor optimum when the real one is hard to find.

use crate::Stop;
use crate::context::{Context, SECOND};
use crate::disputes::is_one_sided;
use crate::standings::Standings;

/// The longest wait for progress, in units: seconds of one core on evidence of ordinary size.
const LONGEST_WAIT: f64 = 64.0;
/// The least, when the answer is confirmed and when not.
const CONFIRMED_WAIT: f64 = 0.5;
const UNCONFIRMED_WAIT: f64 = 8.0;
/// The wait where no automaton beats chance and the errors do not cluster.
const HOPELESS_WAIT: f64 = 12.0;
/// A time limit of more seconds than this lengthens the waits for an open question in proportion.
const ORDINARY_LIMIT: f64 = 60.0;
/// Evidence with this many steps is of ordinary size. Other sizes get work in proportion.
const ORDINARY_STEPS: (f64, f64) = (15_000.0, 1_000_000.0);
/// Even a handful of traces needs enough work for a few starts to finish.
const LEAST_SCALE: f64 = 0.02;
/// Work is divided by the labels that a trace shows, up to this many.
const MOST_LABELS_PER_TRACE: f64 = 16.0;
/// A description under this share of the baseline's leaves little to find.
const TINY_SHARE: f64 = 0.1;
/// An exact fit under this share needs no second attempt.
const OVERWHELMING_SHARE: f64 = 0.25;
/// So few errors, in number and as a share of the traces, are as likely a missed rule as noise.
const FEW_ERRORS: (f64, f64) = (12.0, 0.002);

pub(super) fn stop(context: &Context<'_>, standings: &mut Standings) -> Option<Stop> {
    if context.baseline.machine.is_probabilistic() {
        return None;
    }
    by_patience(context, standings)?;
    // Clustered errors only ever make it wait longer, so they are looked for when it would end.
    standings.clustering(context.evidence.all());
    by_patience(context, standings)
}

fn by_patience(context: &Context<'_>, standings: &Standings) -> Option<Stop> {
    let (words, best) = (context.evidence.all(), &standings.best);
    let steps = words.steps() as f64;
    let scale =
        (steps / ORDINARY_STEPS.0).clamp(LEAST_SCALE, 1.0) * (steps / ORDINARY_STEPS.1).max(1.0);
    let [work, at_progress] = [standings.work, standings.work_at_progress]
        .map(|work| work as f64 / SECOND as f64 / scale);
    let noise_bits = noise_bits(context, standings);
    let share = |bits: f64| (bits - noise_bits) / (context.baseline.bits - noise_bits).max(1.0);
    let (whole, unexplained) = (share(best.bits), share(best.bits - best.machine_bits));
    let is_clustered = standings.has_clustering();

    if standings.has_waited && !is_clustered {
        return Some(Stop::Agreement);
    }
    if best.errors == 0.0 && whole < OVERWHELMING_SHARE {
        let wait = LONGEST_WAIT * (whole.powi(4) - TINY_SHARE.powi(4));
        return (work - at_progress >= wait).then_some(Stop::Agreement);
    }
    if whole >= 1.0 && !is_clustered && work * scale.max(1.0) >= HOPELESS_WAIT {
        return Some(Stop::NoProgress);
    }
    // Rules that lead go on alone until they are done. Then tables get their turn, unless they had it in a view.
    if standings.has_rules_far_ahead(context) && standings.is_confirmed(context) {
        let shared = standings.shared_work as f64 / SECOND as f64 / scale;
        let has_had = |power| {
            standings.has_reduced
                || shared >= CONFIRMED_WAIT + LONGEST_WAIT * unexplained.powi(power)
        };
        let is_open = || is_clustered || is_one_sided(best, words);
        return (has_had(6) && (has_had(2) || !is_open())).then_some(if is_clustered {
            Stop::NoProgress
        } else {
            Stop::Agreement
        });
    }
    // Clustered errors point to a missing rule, so the wait grows fastest for them. Once attempts
    // agree, most of what is left is noise.
    let unsure = (UNCONFIRMED_WAIT * whole / TINY_SHARE).clamp(CONFIRMED_WAIT, UNCONFIRMED_WAIT);
    let limit = context.run.time_limit().unwrap_or_default().as_secs_f64();
    let effort = (limit / ORDINARY_LIMIT).max(1.0);
    let (stop, least, power, effort, as_long_again) = match standings.is_confirmed(context) {
        _ if is_clustered => (Stop::NoProgress, unsure, 1, effort, at_progress),
        false => (Stop::NoProgress, unsure, 2, effort, at_progress),
        true => (Stop::Agreement, CONFIRMED_WAIT, 6, 1.0, at_progress / 4.0),
    };
    let mut wait =
        (least + LONGEST_WAIT * unexplained.clamp(0.0, 1.0).powi(power)).min(LONGEST_WAIT);
    if best.errors > 0.0 && best.errors <= FEW_ERRORS.0.min(FEW_ERRORS.1 * words.len() as f64) {
        wait = wait.max(UNCONFIRMED_WAIT / scale.max(1.0));
    }
    // An output at every step leaves less of a trace's path hidden than one label does. Beliefs hide it again.
    let labels_per_trace = match stop {
        Stop::NoProgress if words.traces().has_beliefs() => 1.0,
        _ => (words.observations() as f64 / words.len() as f64).clamp(1.0, MOST_LABELS_PER_TRACE),
    };
    let patience = effort * (wait / labels_per_trace).max(CONFIRMED_WAIT);
    if work >= effort * 3.0 * LONGEST_WAIT / labels_per_trace {
        return Some(Stop::WorkLimit);
    }
    (work - at_progress >= patience.max(as_long_again)).then_some(stop)
}

/// The bits of the outputs that are wrong under any automaton, by two standard errors: those that
/// differ after the same symbols.
fn noise_bits(context: &Context<'_>, standings: &Standings) -> f64 {
    // Before any work, a reduction may yet spare it the tree.
    let is_wanted = !context.has_labels() && standings.work > 0 && !standings.has_waited;
    // Beliefs that round alike need not stand for the same symbols.
    let is_wanted = is_wanted && !context.evidence.traces.has_beliefs();
    let Some(tree) = is_wanted.then(|| context.tree()).flatten() else {
        return 0.0;
    };
    let (noise, repeats) = tree.noise_in_repeats();
    let least = (noise - 2.0 * (noise / repeats.max(1) as f64).sqrt()).max(0.0);
    context.code().bits(least * context.labels()) - context.code().bits(0.0)
}
