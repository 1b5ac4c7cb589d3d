//! Finds the factors that are a [`Pattern`]. A beam grows them a symbol at a time.

use rayon::prelude::*;

use super::glance::{Glance, PLACES};
use super::pattern::{Pattern, WAYS};
use super::product::{Factor, Groups, Product};
use crate::code::CONVINCING_BITS;
use crate::context::{Context, STEP, Work};
use crate::disputes::likeliest_run;
use crate::evidence::{GLANCE, Words};

/// A pattern of this many symbols takes in a neighbour that this share of its matches have. Labels cannot
/// tell a long run from a part that never occurs without it.
const CLOSING: (usize, f64) = (3, 0.98);
/// An exact run takes in any neighbour that so many have, if chance would give a third of that at most.
const FREQUENT: f64 = 0.15;
/// To it, a doubt about the labels of its matches weighs this many times any other.
pub(super) const DOUBT_WEIGHT: f64 = 64.0;
/// The beam ends when this many more symbols have found nothing better.
const PATIENCE: usize = 2;

/// What makes a pattern good.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// It says much about the labels.
    Telling,
    /// A run or a subsequence whose matches have one label, with all that they share. Where rules have
    /// symbols in common, that part of them says most, and would lead away from the rules themselves.
    Exact,
}

/// A pattern, with its bits and those of the labels that it does not match, and of those that it does.
#[derive(Clone)]
struct Ranked {
    pattern: Pattern,
    bits: f64,
    matched_bits: f64,
}

impl Ranked {
    fn cost(&self, aim: Aim) -> f64 {
        match aim {
            Aim::Telling => self.bits + self.matched_bits,
            Aim::Exact => self.bits + DOUBT_WEIGHT * self.matched_bits,
        }
    }
}

/// The best pattern of a beam that widens with `effort`, and the best runs, each in its closed form.
pub(super) fn best(
    context: &Context<'_>,
    product: &Product,
    aim: Aim,
    effort: usize,
) -> (Vec<Factor>, Work) {
    let (words, symbols) = (
        context.evidence.all(),
        context.baseline.machine.table.symbols,
    );
    let steps = words.steps().min(GLANCE * effort.min(4) as u64 / 4);
    let glance = Glance::new(context, &product.groups, words.thinned(steps).collect());
    let (width, counts) = (
        (2 * effort).clamp(8, 32),
        symbols * WAYS * glance.totals.len(),
    );
    if context
        .within_a_share()
        .check_memory(width * counts * size_of::<u32>())
        .is_err()
    {
        return Default::default();
    }
    let mut passes = 8;
    let grown = grown(context, &glance, aim, width, &mut passes);
    let runs = telling_runs(words, &product.groups, steps.div_ceil(2));
    let mut factors = Vec::new();
    for open in runs.into_iter().chain(grown) {
        let is_exact_run = aim == Aim::Exact && open.inner_gaps().count() == 0;
        let share = match is_exact_run {
            true => Some(FREQUENT.max(3.0 / symbols as f64).min(CLOSING.1)),
            false => (open.symbols.len() >= CLOSING.0).then_some(CLOSING.1),
        };
        let closed = share.and_then(|share| open.closed(words, &glance, share, &mut passes));
        let is_left_open = closed.is_none() || !is_exact_run;
        // The few matches that only the open form has are chance, unless the labels insist.
        let surcharges = [0.0, 2.0 * CONVINCING_BITS];
        for (form, surcharge) in closed
            .iter()
            .chain(is_left_open.then_some(&open))
            .zip(surcharges)
        {
            let bits = form.bits(&glance, form.matched(words, &glance));
            factors.extend(form.factor(symbols, bits + surcharge));
        }
    }
    (factors, passes * (5 * STEP * steps + counts as Work))
}

/// The beam follows what is telling, whatever the aim: a short pattern is never exact.
fn grown(
    context: &Context<'_>,
    glance: &Glance,
    aim: Aim,
    width: usize,
    passes: &mut Work,
) -> Option<Pattern> {
    let words = context.evidence.all();
    let (mut beam, mut best) = (vec![Pattern::of_run(Vec::new())], None::<Ranked>);
    for length in 1..PLACES {
        let best_length = best.as_ref().map_or(1, |best| best.pattern.symbols.len());
        if length > best_length + PATIENCE + usize::from(aim == Aim::Exact)
            || context.run.check().is_err()
        {
            break;
        }
        *passes += beam.len() as Work;
        let each = beam
            .par_iter()
            .map(|pattern| extensions(pattern, words, glance, aim));
        let mut longer = each.collect::<Vec<_>>().concat();
        let contenders = best.into_iter().chain(longer.iter().cloned());
        best = contenders.min_by(|a, b| a.cost(aim).total_cmp(&b.cost(aim)));
        longer.sort_by(|a, b| a.cost(Aim::Telling).total_cmp(&b.cost(Aim::Telling)));
        // Patterns that match the same traces would crowd out the others.
        longer.dedup_by(|a, b| a.bits == b.bits);
        beam = longer
            .into_iter()
            .take(width)
            .map(|ranked| ranked.pattern)
            .collect();
    }
    best.map(|best| best.pattern)
}

/// A run may show in none of its parts, so every one is tried. It is looked for in the traces without
/// their group's commonest label and, where that is no clear lead, in those with it.
fn telling_runs(words: Words<'_>, groups: &Groups, steps: u64) -> Vec<Pattern> {
    let among = |is_usual: bool| {
        let outcome = |(index, &group): (usize, &u32)| {
            let (group, tally) = (group as usize, &groups.tally);
            let usual = tally.plurality(group, 0);
            let is_close = 2 * tally.errors_at(group, usual) > tally.at(group)[usize::from(usual)];
            let has_usual = words.observed(index)[0] == Some(usual);
            (group, has_usual == is_usual && (is_close || !is_usual))
        };
        let outcomes = Vec::from_iter(groups.of_trace.iter().enumerate().map(outcome));
        likeliest_run(words, &outcomes, steps).map(|(_, run)| Pattern::of_run(run))
    };
    [false, true].into_iter().filter_map(among).collect()
}

/// The most telling patterns with one more symbol.
fn extensions(pattern: &Pattern, words: Words<'_>, glance: &Glance, aim: Aim) -> Vec<Ranked> {
    let (counts, mut rest) = (pattern.matches(words, glance), glance.totals.clone());
    // Of ways that match the same traces, the one with the most gaps comes first.
    let ways = counts.chunks(rest.len()).enumerate().rev();
    let ways = ways.filter(|(_, matched)| matched.iter().any(|&count| count > 0));
    let mut ranked = Vec::from_iter(ways.map(|(way, matched)| {
        let pairs = glance.totals.iter().zip(matched);
        (rest.iter_mut().zip(pairs)).for_each(|(rest, (all, matched))| *rest = all - matched);
        (
            glance.bits(&rest),
            glance.bits(matched),
            way,
            matched.iter().sum(),
        )
    }));
    ranked.retain(|&(_, _, way, _)| aim == Aim::Telling || pattern.with(way).is_plain());
    ranked.sort_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
    ranked.dedup_by(|a, b| a.0 == b.0);
    let priced = |(rest_bits, matched_bits, way, matched)| {
        let pattern = pattern.with(way);
        Ranked {
            bits: rest_bits + pattern.bits(glance, matched),
            matched_bits,
            pattern,
        }
    };
    ranked.into_iter().take(WAYS / 2).map(priced).collect()
}
