//! Which training traces look like anomalies.

use super::fit::{NormalTrace, count, share};
use super::ranks::Ranks;
use super::tallies::{Tallies, counts, grams};
use super::watch::Scores;
use super::*;

/// A sort of oddity marks anomalies if between these shares of the traces have it. Fewer hide little, and more are the log's own variety.
pub(super) const DIRT: (f64, f64) = (0.01, 0.05);
/// More may break a rule, since it was kept in spite of them.
const MOST_BREAKING: f64 = 0.25;
/// But this share of those must have a new step and a rare pair, and as many of the others no rare pair.
/// A quarter must be new within a short context. Otherwise they are variants, and no accidents.
const ACCIDENTS: f64 = 0.75;
/// A step that is new only after more symbols than this may be a proper one that has not come up yet.
const SHORT_CONTEXT: u8 = 2;
/// A symbol is rare in up to this share of the traces, and a staple that twice as many lack.
const RARE: f64 = 0.01;
/// Rare traces stand apart if all others are this many times commoner, or the second if some of those are as rare as dirt can be.
const GAP: (f64, f64) = (4.0, 10.0);

/// Which traces look like anomalies.
pub(super) fn dirt(traces: &[NormalTrace<'_>], scores: &[Scores], tallies: &Tallies) -> Vec<bool> {
    let breaks = |at: usize| scores[at].each[RULE] > 0;
    let has_rare_pair =
        |at: usize| rarest_pair(tallies, traces[at].word) as f64 <= RARE * tallies.traces as f64;
    let breaking = share(traces, breaks);
    let is_new_early = |at: usize| scores[at].new_after.is_some_and(|own| own <= SHORT_CONTEXT);
    let are_accidents = breaking > 0.0
        && share(traces, |at| breaks(at) && is_new_early(at)) >= (1.0 - ACCIDENTS) * breaking
        && share(traces, |at| {
            breaks(at) && has_rare_pair(at) && scores[at].new_after.is_some()
        }) >= ACCIDENTS * breaking
        && share(traces, |at| !breaks(at) && !has_rare_pair(at)) >= ACCIDENTS * (1.0 - breaking);
    let is_novel = |at: usize| scores[at].each[NEW_STEPS] > 0 && is_new_early(at);
    // In a varied log, those are only the newest of many new traces.
    let stand_out =
        share(traces, is_novel) >= ACCIDENTS * share(traces, |at| scores[at].each[NEW_STEPS] > 0);
    let least = DIRT.0.max(2.0 / count(traces));
    let oddities: [(&dyn Fn(usize) -> bool, _, _); 4] = [
        (&|at| scores[at].has_new_symbol, 0.0, DIRT.1),
        (
            &|at| has_odd_symbols(tallies, traces[at].word),
            least,
            DIRT.1,
        ),
        (&|at| stand_out && is_novel(at), least, DIRT.1),
        (&|at| are_accidents && breaks(at), least, MOST_BREAKING),
    ];
    let marks = Vec::from_iter(oddities.into_iter().filter_map(|(has_it, least, most)| {
        let share = share(traces, has_it);
        (least < share && share <= most).then_some(has_it)
    }));
    let [by_pair, by_count] =
        [rarest_pair, rarest_count].map(|rarest| apart(traces, tallies, rarest));
    Vec::from_iter(
        (0..traces.len())
            .map(|at| by_pair[at] || by_count[at] || marks.iter().any(|has_it| has_it(at))),
    )
}

/// The traces that would have been set aside with one copy fewer. A new trace meets that fate as often, so p-values count them.
pub(super) fn on_the_brink(
    traces: &[NormalTrace<'_>],
    is_aside: &[bool],
    tallies: &Tallies,
) -> Vec<bool> {
    let witnesses = Vec::from_iter(traces.iter().map(|own| rarest_pair(tallies, own.word)));
    let of = |side: bool| {
        (witnesses.iter().zip(is_aside))
            .filter(move |own| *own.1 == side)
            .map(|own| *own.0)
    };
    let brink = of(false)
        .min()
        .filter(|&least| of(true).any(|own| own + 1 == least));
    Vec::from_iter(
        (witnesses.iter().zip(is_aside)).map(|(&own, is_aside)| !is_aside && Some(own) == brink),
    )
}

/// Copies of one anomaly hide each other from every score, but are still rare in what they have or lack.
fn has_odd_symbols(tallies: &Tallies, word: &[Symbol]) -> bool {
    let share = |symbol: Symbol| {
        tallies.of_symbol[usize::from(symbol)].total as f64 / tallies.traces as f64
    };
    let lacks = |&symbol: &Symbol| share(symbol) >= 1.0 - 2.0 * RARE && !word.contains(&symbol);
    counts(word).iter().any(|own| share(own.0) <= RARE) || tallies.staples.iter().any(lacks)
}

/// The traces whose rarest part is rare, if a gap lies between them and all others. Without one they are the tail of the log's variety.
fn apart(
    traces: &[NormalTrace<'_>],
    tallies: &Tallies,
    rarest: fn(&Tallies, &[Symbol]) -> u64,
) -> Vec<bool> {
    let witnesses = Vec::from_iter(traces.iter().map(|own| rarest(tallies, own.word)));
    let ranks = Ranks::of(
        (witnesses.iter().zip(traces)).map(|(&own, trace)| (-(own as i64), trace.copies)),
    );
    let rising = Vec::from_iter(
        ranks
            .values()
            .map(|own| (own.unsigned_abs(), ranks.at_least(own))),
    );
    let is_gap = |&&[(rare, so_far), (next, _)]: &&[(u64, u64); 2]| {
        let [rare, so_far, next, all] = [rare, so_far, next, tallies.traces].map(|own| own as f64);
        // One oddity alone may be a proper branch, so it must be rarer than one among several.
        rare <= (RARE * all).max(so_far / 2.0).max(2.0)
            && so_far <= (DIRT.1 * ranks.len() as f64).max(1.0)
            && next >= (GAP.0 * rare.max(2.0)).max((GAP.1 * rare).min(DIRT.1 * all))
    };
    let common = rising
        .array_windows()
        .rfind(is_gap)
        .map_or(0, |pair| pair[1].0);
    witnesses.into_iter().map(|own| own < common).collect()
}

fn rarest_pair(tallies: &Tallies, word: &[Symbol]) -> u64 {
    let pairs = grams(word, [2].into_iter()).into_iter();
    pairs
        .filter_map(|pair| tallies.steps.get(&pair).copied())
        .min()
        .unwrap_or(0)
}

fn rarest_count(tallies: &Tallies, word: &[Symbol]) -> u64 {
    let counts = counts(word);
    let each = tallies
        .counts_with_lacks(&counts)
        .map(|own| tallies.with_count(own));
    each.min().unwrap_or(tallies.traces)
}
