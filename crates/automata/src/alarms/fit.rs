//! Alarms from a log that is mostly normal: fit, set the oddest aside, and fit again.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use super::dirt::{DIRT, dirt, on_the_brink};
use super::tallies::{Gram, LONGEST_CONTEXT, Tallies, grams, last_steps};
use super::watch::Scores;
use super::*;

/// The default rate, past what is set aside. It is the highest where many traces are new in both steps and totals, since
/// anomalies then stand out less.
const USUAL: (f64, f64) = (0.001, 0.02);
/// With what is set aside it is, within those, at least this many traces, a little over one for each score.
const LEAST_ALARMS: f64 = 8.0;
/// A new pair of symbols is an alarm if at most this many training traces had one of their own.
const MOST_WITH_NEW_PAIRS: f64 = 2.0;
/// Contexts are shortened until the model has no more of their runs than this.
const MOST_RUNS: usize = 100_000;

/// A distinct training trace.
#[derive(Debug, Clone, Copy)]
pub struct NormalTrace<'a> {
    /// Its symbols.
    pub word: &'a [Symbol],
    /// How often it occurs.
    pub copies: u64,
    /// That of its least likely step, had the automaton not counted it, as far as it keeps to [well-used](Watch::WELL_USED) transitions.
    pub surprise: f64,
}

impl Alarms {
    /// The most symbols that alarms can be over.
    pub const MAX_SYMBOLS: usize = 4000;
    /// A [default rate](Alarms::usual_rate) above this is so for odd training traces.
    pub const HIGHEST_CLEAN_RATE: f64 = USUAL.1;

    /// Also says which traces it set aside. Those count in p-values and in the default rate, but are not learned from.
    ///
    /// `earlier` alarms are added to, and bring their own rules. Their alphabet must be a beginning of this one. Their traces would
    /// score otherwise now, so some that they find normal are ranked in their place.
    pub fn fit(
        new: &[NormalTrace<'_>],
        symbols: usize,
        rules: Rules,
        earlier: Option<(&Self, &[NormalTrace<'_>])>,
    ) -> (Self, Vec<bool>) {
        let (earlier, stand_ins) = earlier.unzip();
        let (fresh, traces) = (
            || Tallies::new(symbols, longest_context(new), rules),
            &[new, stand_ins.unwrap_or_default()].concat()[..],
        );
        let mut tallies = earlier.map_or_else(fresh, |earlier| widened(&earlier.tallies, symbols));
        for trace in new {
            tallies.adder(trace.word)(&mut tallies, trace.copies as i64);
        }
        let mut scores = held_out(&mut tallies, traces, |at| at < new.len());
        let is_varied = share(new, |at| scores[at].each[NEW_STEPS] > 0) > DIRT.1;
        let mut is_aside = dirt(new, &scores, &tallies);
        let is_on_the_brink = on_the_brink(new, &is_aside, &tallies);
        is_aside.resize(traces.len(), false);
        let mut has_stranger = Vec::from_iter(scores.iter().map(|own| own.has_new_symbol));
        if is_aside.contains(&true) {
            for (trace, _) in traces.iter().zip(&is_aside).filter(|own| *own.1) {
                tallies.adder(trace.word)(&mut tallies, -(trace.copies as i64));
            }
            scores = held_out(&mut tallies, traces, |at| at < new.len() && !is_aside[at]);
        }
        // In a log of one trace, all of it is new.
        if scores.iter().all(|own| own.has_new_symbol) {
            scores.iter_mut().for_each(|own| own.has_new_symbol = false);
            has_stranger.fill(false);
        }
        (scores.iter_mut().zip(has_stranger)).for_each(|(own, has_it)| own.has_stranger = has_it);
        if share(new, |at| !is_aside[at] && scores[at].is_new_set) > DIRT.0 {
            tallies.sets = None;
            scores.iter_mut().for_each(|own| own.is_new_set = false);
        }
        if share(new, |at| !is_aside[at] && scores[at].has_new_pair)
            > DIRT.1.min(MOST_WITH_NEW_PAIRS / count(new))
        {
            tallies.has_all_pairs = false;
            scores.iter_mut().for_each(|own| own.has_new_pair = false);
        }
        (scores.iter_mut().zip(is_on_the_brink))
            .for_each(|(own, is_so)| own.has_new_symbol |= is_so);
        tallies.prune();

        let ranks = |score: usize| {
            let kept = (0..traces.len()).filter(|&at| !is_aside[at]);
            let ours = kept.map(|at| (scores[at].each[score], traces[at].copies));
            // No stand-in scores as high as the earlier traces that would have raised an alarm.
            let highest = earlier.into_iter().flat_map(|own| {
                let ranks = &own.scores[score];
                ranks.copies().take_while(|top| ranks.at_least(top.0) <= 2)
            });
            Ranks::of(ours.chain(highest))
        };
        let mut alarms = Self {
            tallies,
            scores: std::array::from_fn(ranks),
            oddness: Ranks::default(),
            usual_rate: 0.0,
            asked_rate: earlier.and_then(|own| own.asked_rate),
        };
        let oddness = Vec::from_iter(
            (scores.iter().zip(&is_aside)).map(|(own, is_aside)| alarms.oddness_of(own, !is_aside)),
        );
        let kept_share = (count(traces) - count(new)) / earlier.map_or(1, Self::traces) as f64;
        let oddest = Vec::from_iter(
            earlier
                .into_iter()
                .flat_map(|own| own.oddest(kept_share.min(1.0))),
        );
        let ours = oddness
            .iter()
            .zip(traces)
            .map(|(&own, trace)| (own, trace.copies));
        alarms.oddness = Ranks::of(ours.chain(oddest.iter().copied()));

        let (total, all) = (count(new), alarms.traces() as f64);
        let is_odd = |at: usize| is_aside[at] || oddness[at] > NEW_SET / 2;
        // So that no one trace sets the limit of any score.
        let extreme = share(new, |at| !is_odd(at) && oddness[at] >= -1) + total.recip();
        let usual = if is_varied {
            USUAL.1
        } else {
            extreme.clamp(USUAL.0, USUAL.1)
        };
        let odd = (share(new, is_odd) * total).round()
            + oddest.iter().map(|own| own.1).sum::<u64>() as f64;
        let allowed = (odd + (usual * total).max(1.0)).max(LEAST_ALARMS.min(USUAL.1 * all));
        alarms.usual_rate = (allowed + 1e-6).floor().min(all) / (all + 1.0);
        is_aside.truncate(new.len());
        (alarms, is_aside)
    }

    /// About this share of its traces that would raise an alarm at the default rate, by their oddness.
    fn oddest(&self, share: f64) -> impl Iterator<Item = (Oddness, u64)> {
        let (limit, thinned) = (self.usual_limit(), move |count: u64| {
            (share * count as f64).round() as u64
        });
        let alarming = self.oddness.copies().take_while(move |own| own.0 >= limit);
        let each = alarming.map(move |(oddness, copies)| {
            let so_far = self.oddness.at_least(oddness);
            (oddness, thinned(so_far) - thinned(so_far - copies))
        });
        each.filter(|own| own.1 > 0)
    }
}

pub(super) fn count(traces: &[NormalTrace<'_>]) -> f64 {
    traces.iter().map(|own| own.copies).sum::<u64>() as f64
}

pub(super) fn share(traces: &[NormalTrace<'_>], is_counted: impl Fn(usize) -> bool) -> f64 {
    let counted = (0..traces.len()).filter(|&at| is_counted(at));
    counted.map(|at| traces[at].copies).sum::<u64>() as f64 / count(traces)
}

/// Each trace is scored with one copy taken out: its twins stay, as they would for a new trace.
fn held_out(
    tallies: &mut Tallies,
    traces: &[NormalTrace<'_>],
    is_in: impl Fn(usize) -> bool,
) -> Vec<Scores> {
    tallies.find_staples();
    let scores = traces.iter().enumerate().map(|(at, trace)| {
        let (add, mut watch) = (tallies.adder(trace.word), Watch::new(tallies));
        add(tallies, -i64::from(is_in(at)));
        for &symbol in trace.word {
            watch.tally(tallies, Next::Symbol(Some(symbol)), 0.0);
        }
        watch.tally(tallies, Next::End, trace.surprise);
        let scores = watch.scores(tallies);
        add(tallies, i64::from(is_in(at)));
        scores
    });
    scores.collect()
}

fn longest_context(traces: &[NormalTrace<'_>]) -> u32 {
    let longest = |trace: &NormalTrace<'_>| grams(trace.word, [LONGEST_CONTEXT + 1].into_iter());
    let mut runs = HashSet::<Gram, FixedState>::from_iter(traces.iter().flat_map(longest));
    let mut context = LONGEST_CONTEXT;
    while runs.len() > MOST_RUNS && context > 1 {
        runs = runs.iter().map(|&run| last_steps(run, context)).collect();
        context -= 1;
    }
    context
}

fn widened(earlier: &Tallies, symbols: usize) -> Tallies {
    let (mut tallies, known) = (earlier.clone(), earlier.of_symbol.len());
    let ours =
        Vec::from_iter((0..symbols).map(|symbol| (symbol < known).then_some(symbol as Symbol)));
    tallies.of_symbol.resize(symbols, Default::default());
    tallies.rules = earlier.rules.over(&ours, true);
    tallies
}
