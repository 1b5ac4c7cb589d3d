//! Symbols that act alike, found from the labels that follow them at the end of a trace.
//!
//! The last two symbols' groups give a distribution over labels. Each symbol's membership of the groups
//! is fitted to that by expectation-maximisation, as in a stochastic block model. That alone often leaves two
//! groups as one, so each round first halves every group, and afterwards joins those that the labels do not tell apart.

use deepdfa_automata::{Alphabet, Symbol};
use deepdfa_datasets::Traces;
use rand::Rng;
use rayon::prelude::*;

use super::{VIEW_WORK, View, WayBack};
use crate::code::adaptive_bits;
use crate::context::{Context, Work};
use crate::evidence::Evidence;
use crate::standings::Standings;

/// Smaller alphabets are learned as they are.
const LEAST_SYMBOLS: usize = 24;
const ATTEMPTS: u64 = 4;
const ROUNDS: usize = 8;
const REFITS_PER_ROUND: usize = 15;
/// An attempt ends before a round that would take more work than this.
const MOST_ROUND_WORK: Work = 300_000_000;
const MOST_TRACES: usize = 50_000;
/// The random streams from here on are not those of the starts.
const STREAM: u64 = 1 << 40;

/// The last two symbols of a trace, and its label.
type Ending = ([usize; 2], usize);

/// The traces with each group as one symbol. Repair parts those that differ afterwards.
pub(super) fn view(context: &Context<'_>, standings: &mut Standings) -> Option<View> {
    let (traces, groups) = (
        &context.evidence.traces,
        symbol_groups(context, &mut standings.work)?,
    );
    let alphabet = Alphabet::numbered(usize::from(*groups.iter().max()?) + 1).ok()?;
    let mut grouped = Traces::new(alphabet).of_kind(traces.kind(), traces.outputs().clone());
    for index in 0..traces.len() {
        let word = traces.word(index).iter();
        let word = Vec::from_iter(word.map(|&symbol| groups[usize::from(symbol)]));
        let pushed = grouped.push(&word, None);
        (pushed.and_then(|()| grouped.set_observed(index, traces.observed(index))))
            .expect("it is as long as the original");
    }
    Some(View {
        evidence: Evidence::new(&grouped),
        budget: VIEW_WORK,
        way_back: WayBack(Some(groups)),
    })
}

/// Each symbol's group, if grouping describes the labels in fewer bits than one group does.
fn symbol_groups(context: &Context<'_>, work: &mut Work) -> Option<Vec<Symbol>> {
    let (words, machine) = (context.evidence.all(), &context.baseline.machine);
    let (symbols, labels) = (machine.table.symbols, machine.choices);
    if symbols < LEAST_SYMBOLS || !context.has_labels() || words.traces().has_beliefs() {
        return None;
    }
    let ending = |index| {
        let pair: &[Symbol; 2] = words.word(index).last_chunk()?;
        Some((
            pair.map(usize::from),
            usize::from(words.observed(index)[0]?),
        ))
    };
    let chosen = (0..words.len()).step_by(words.len().div_ceil(MOST_TRACES));
    let endings = Endings {
        all: chosen.filter_map(ending).collect(),
        symbols,
        labels,
    };
    let attempt = |number| {
        let goes_on = || context.run.check().is_ok();
        endings.search(goes_on, &mut context.run.rng(STREAM + number))
    };
    let mut attempts: Vec<_> = (0..ATTEMPTS).into_par_iter().map(attempt).collect();
    *work += attempts.iter().map(|(_, work)| work).sum::<Work>();
    attempts.sort_by(|a, b| a.0.bits.total_cmp(&b.0.bits));
    // Joining symbols wrongly does harm that splitting them does not, so the best two must agree.
    let (best, second) = (&attempts[0].0, &attempts[1].0);
    let (both, count) = numbered(&Vec::from_iter(best.groups.iter().zip(&second.groups)));
    let numbers = both.into_iter().map(|group| group as Symbol);
    (2..=symbols / 2)
        .contains(&count)
        .then(|| numbers.collect())
}

/// Each key's rank among the distinct ones, and their number.
fn numbered<Key: Ord>(keys: &[Key]) -> (Vec<usize>, usize) {
    let mut distinct = Vec::from_iter(keys);
    distinct.sort_unstable();
    distinct.dedup();
    let rank = |key| distinct.partition_point(|&other| other < key);
    (keys.iter().map(rank).collect(), distinct.len())
}

struct Endings {
    all: Vec<Ending>,
    symbols: usize,
    labels: usize,
}

struct Grouping {
    /// Each symbol's, from 0 and with no gaps.
    groups: Vec<usize>,
    count: usize,
    /// For each pair of groups, how often each label follows it.
    cells: Vec<Vec<f64>>,
    /// To state the groups and the labels.
    bits: f64,
}

impl Endings {
    /// The best grouping of one attempt, and the work that it took.
    fn search(&self, goes_on: impl Fn() -> bool, rng: &mut impl Rng) -> (Grouping, Work) {
        let (mut best, mut work) = (self.grouping(&vec![0; self.symbols]), 0);
        for _ in 0..ROUNDS {
            // From few groups, the labels may show nothing until there are more.
            let parts = if best.count < 4 { 4 } else { 2 };
            let count = parts * best.count;
            if self.round_work(count) > MOST_ROUND_WORK || !goes_on() {
                break;
            }
            work += self.round_work(count);
            let split = |group| parts * group + rng.random_range(0..parts);
            let mut blocks = Blocks::new(best.groups.iter().map(split), count, self.labels);
            for _ in 0..REFITS_PER_ROUND {
                blocks.refit(&self.all);
            }
            let found = self.joined(self.grouping(&blocks.likeliest()));
            if found.bits < best.bits {
                best = found;
            }
        }
        (best, work)
    }

    fn round_work(&self, count: usize) -> Work {
        let refit = 3 * count * (self.all.len() + self.symbols * count * self.labels);
        let joining = 2 * count.pow(3) * (self.labels + 2) * 20;
        (REFITS_PER_ROUND * refit + joining) as Work
    }

    /// Symbols with equal keys share a group.
    fn grouping<Key: Ord>(&self, keys: &[Key]) -> Grouping {
        let (groups, count) = numbered(keys);
        let mut cells = vec![vec![0.0; self.labels]; count * count];
        for &([before, last], label) in &self.all {
            cells[groups[before] * count + groups[last]][label] += 1.0;
        }
        let label_bits: f64 = cells.iter().map(|cell| adaptive_bits(cell)).sum();
        Grouping {
            bits: label_bits + self.symbols as f64 * libm::log2(count as f64),
            groups,
            count,
            cells,
        }
    }

    /// Joins pairs of groups, the best first and each group once a pass, while that saves bits.
    fn joined(&self, mut grouping: Grouping) -> Grouping {
        loop {
            let mut into = Vec::from_iter(0..grouping.count);
            let mut is_free = vec![true; grouping.count];
            for (a, b) in grouping.pairs_worth_joining() {
                if is_free[a] && is_free[b] {
                    (into[a], is_free[a], is_free[b]) = (b, false, false);
                }
            }
            let keys = Vec::from_iter(grouping.groups.iter().map(|&group| into[group]));
            let joined = self.grouping(&keys);
            if joined.bits >= grouping.bits {
                return grouping;
            }
            grouping = joined;
        }
    }
}

impl Grouping {
    /// From the one that saves most.
    fn pairs_worth_joining(&self) -> impl Iterator<Item = (usize, usize)> {
        let count = self.count;
        let bits = Vec::from_iter(self.cells.iter().map(|cell| adaptive_bits(cell)));
        let saved_by_pooling = |places: &[[usize; 2]]| {
            let (mut pooled, mut apart) = (vec![0.0; self.cells[0].len()], 0.0);
            for cell in places.iter().map(|[before, last]| before * count + last) {
                apart += bits[cell];
                for (sum, times) in pooled.iter_mut().zip(&self.cells[cell]) {
                    *sum += times;
                }
            }
            apart - adaptive_bits(&pooled)
        };
        let saved = |(a, b)| {
            let beside =
                |x| saved_by_pooling(&[[a, x], [b, x]]) + saved_by_pooling(&[[x, a], [x, b]]);
            let others = (0..count).filter(|&x| x != a && x != b);
            others.map(beside).sum::<f64>()
                + saved_by_pooling(&[[a, a], [a, b], [b, a], [b, b]])
                + self.groups.len() as f64 * libm::log2(count as f64 / (count - 1) as f64)
        };
        let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
        let mut pairs = Vec::from_iter(pairs.map(|pair| (saved(pair), pair)));
        pairs.retain(|&(saved, _)| saved > 0.0);
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.into_iter().map(|(_, pair)| pair)
    }
}

struct Blocks {
    groups: usize,
    labels: usize,
    /// At `symbol * groups + group`.
    memberships: Vec<f32>,
}

impl Blocks {
    /// Each symbol is wholly in its group.
    fn new(own: impl Iterator<Item = usize>, groups: usize, labels: usize) -> Self {
        let row = |own| (0..groups).map(move |group| f32::from(group == own));
        let memberships = own.flat_map(row).collect();
        Self {
            groups,
            labels,
            memberships,
        }
    }

    fn of(&self, symbol: usize) -> &[f32] {
        &self.memberships[symbol * self.groups..][..self.groups]
    }

    fn refit(&mut self, endings: &[Ending]) {
        let (groups, labels) = (self.groups, self.labels);
        let symbols = self.memberships.len() / groups;
        // For each symbol, its place in the pair and a label: the weight of each group in the other place.
        let row = |symbol, place: usize, label| ((symbol * 2 + place) * labels + label) * groups;
        let mut partners = vec![0.0; row(symbols, 0, 0)];
        for &(pair, label) in endings {
            for place in 0..2 {
                let sums = &mut partners[row(pair[place], place, label)..][..groups];
                sums.iter_mut()
                    .zip(self.of(pair[1 - place]))
                    .for_each(|(sum, share)| *sum += share);
            }
        }
        let cell = |before, last| (before * groups + last) * labels;
        let mut cells = vec![0.5_f32; cell(groups, 0)];
        for (symbol, label) in (0..symbols).flat_map(|s| (0..labels).map(move |label| (s, label))) {
            for (before, share) in self.of(symbol).iter().enumerate() {
                for (last, weight) in partners[row(symbol, 0, label)..][..groups]
                    .iter()
                    .enumerate()
                {
                    cells[cell(before, last) + label] += share * weight;
                }
            }
        }
        for counts in cells.chunks_mut(labels) {
            let total: f32 = counts.iter().sum();
            counts
                .iter_mut()
                .for_each(|count| *count = libm::logf(*count / total));
        }
        for (symbol, shares) in self.memberships.chunks_mut(groups).enumerate() {
            let nats = |own| -> f32 {
                let pairs =
                    (0..labels).flat_map(|label| (0..groups).map(move |other| (label, other)));
                let both_places = |(label, other): (usize, usize)| {
                    partners[row(symbol, 0, label) + other] * cells[cell(own, other) + label]
                        + partners[row(symbol, 1, label) + other] * cells[cell(other, own) + label]
                };
                pairs.map(both_places).sum()
            };
            let nats = Vec::from_iter((0..groups).map(nats));
            let most = nats.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            let odds = Vec::from_iter(nats.iter().map(|nats| libm::expf((nats - most).max(-30.0))));
            let total: f32 = odds.iter().sum();
            shares
                .iter_mut()
                .zip(odds)
                .for_each(|(share, odds)| *share = odds / total);
        }
    }

    fn likeliest(&self) -> Vec<Symbol> {
        let likeliest = |shares: &[f32]| {
            let best = (0..).zip(shares).max_by(|a, b| a.1.total_cmp(b.1));
            best.map_or(0, |(group, _)| group)
        };
        self.memberships
            .chunks(self.groups)
            .map(likeliest)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_learner::Run;

    use super::*;

    /// Groups that differ in only a few pairs are the ones that fitting alone leaves as one.
    #[test]
    fn planted_groups_are_found_whole_and_apart() {
        let (groups, symbols) = (10, 100);
        for seed in 0..5 {
            let rng = &mut Run::new(seed).rng(0);
            let shares = Vec::from_iter((0..groups * groups).map(|_| rng.random_range(0.2..0.8)));
            let ending = |_| {
                let pair = [(); 2].map(|()| rng.random_range(0..symbols));
                let share = shares[pair[0] % groups * groups + pair[1] % groups];
                (pair, usize::from(rng.random_bool(share)))
            };
            let endings = Endings {
                all: (0..20_000).map(ending).collect(),
                symbols,
                labels: 2,
            };
            let (found, _) = endings.search(|| true, rng);
            assert_eq!(found.count, groups, "seed {seed}");
            let is_with_its_like = |s: usize| found.groups[s] == found.groups[s % groups];
            assert!((0..symbols).all(is_with_its_like), "seed {seed}");
        }
    }
}
