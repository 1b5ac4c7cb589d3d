//! The copies of a trace may be one mistake that was copied, or as many votes. They count for little, unless the answer
//! then disputes more of them than copied mistakes explain.

use std::f64::consts::LN_2;

use deepdfa_learner::LearnError;

use crate::Stop;
use crate::code::{CONVINCING_BITS, Candidate};
use crate::context::{Context, Work};
use crate::emission::Machine;
use crate::scheduler::search;
use crate::standings::Standings;

/// Disputed copies matter from this share of all the labels.
const LEAST_SHARE: f64 = 0.01;

/// Searches, and again with every copy counted if the answer overrules them. The context is that of the last search.
pub(crate) fn search_heeding_copies<'a>(
    context: Context<'a>,
    given: Option<Machine>,
) -> Result<(Context<'a>, Standings, Stop), LearnError> {
    let (first, stop) = search(&context, given.clone(), Work::MAX)?;
    if context.run.check().is_err() || !overrules_copies(&context, &first.best) {
        return Ok((context, first, stop));
    }
    let context = context.with_evidence(context.evidence.in_full());
    let table = (context.rules_to_keep.is_none()).then_some(first.best_table.machine);
    let (mut standings, stop) = search(&context, given.into_iter().chain(table), Work::MAX)?;
    standings.starts += first.starts;
    Ok((context, standings, stop))
}

/// Whether a machine disputes the most repeated traces more often than noise would, or most of all the labels.
pub(crate) fn overrules_copies(context: &Context<'_>, best: &Candidate) -> bool {
    let (machine, evidence) = (&best.machine, &context.evidence);
    let (words, copies) = (evidence.all(), evidence.copies());
    if !(0..words.len()).any(|index| words.is_repeated(index)) {
        return false;
    }
    let mut each = Vec::from_iter((0..words.len()).map(|index| {
        let labels = words.observed(index).iter().flatten().count() as f64;
        let errors = machine.errors_in(words.traces(), index) as f64;
        (f64::from(copies[index]), labels, errors)
    }));
    each.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (repeated, once) = each.split_at(each.partition_point(|own| own.0 > 1.0));
    // Where the other traces show a clear rule, one that has most of the copies may owe them and its label to one fault.
    let is_lone = repeated[0].0 > repeated[1..].iter().map(|own| own.0).sum()
        && 2.0 * best.bits < context.baseline.bits;
    let repeated = &repeated[usize::from(is_lone)..];
    let labels: f64 = each.iter().map(|own| own.0 * own.1).sum();
    let noise = once.iter().map(|own| own.2).sum::<f64>()
        / once.iter().map(|own| own.1).sum::<f64>().max(1.0);
    // Noise that strikes each copy alone shows in outvoted ones, and seldom wins a vote.
    let outvoted = evidence.outvoted_share;
    let (copied, odds) = (
        (noise - 2.0 * outvoted).max(0.0),
        outvoted / (1.0 - outvoted),
    );
    let (mut found, mut expected, mut disputed) = (0.0, f64::MIN_POSITIVE, 0.0);
    repeated.iter().any(|&(copies, shown, errors)| {
        (found, disputed) = (found + errors, disputed + copies * errors);
        expected += shown * (copied + libm::pow(odds, copies));
        // Chernoff's bound on a Poisson count.
        let nats = found * (libm::log(found) - libm::log(expected)) - (found - expected);
        let is_too_often = found > expected && nats > CONVINCING_BITS * LN_2;
        disputed > labels * if is_too_often { LEAST_SHARE } else { 0.5 }
    })
}
