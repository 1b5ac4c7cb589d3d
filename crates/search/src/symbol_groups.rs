//! Symbols that act alike, found from the labels that follow them at the end of a trace.
//!
//! The last two symbols' groups give a distribution over labels. Each symbol's membership of the groups
//! is fitted to that by expectation-maximisation, as in a stochastic block model.

use deepdfa_automata::Symbol;
use rand::Rng;
use rayon::prelude::*;

use crate::context::{Context, Work};
use crate::description_length::adaptive_bits;

/// Smaller alphabets are learned as they are.
const LEAST_SYMBOLS: usize = 24;
/// The numbers of groups to try. Too many do little harm: two groups may still act alike.
const GROUPS: [usize; 8] = [3, 5, 8, 8, 12, 12, 16, 24];
const ROUNDS: usize = 60;
const MOST_TRACES: usize = 50_000;
/// The random streams from here on are not those of the starts.
const STREAM: u64 = 1 << 40;

/// The last two symbols of a trace, and its label.
type Ending = ([usize; 2], usize);

/// Each symbol's group, if grouping describes the labels in fewer bits than one group does.
pub(crate) fn symbol_groups(context: &Context<'_>, work: &mut Work) -> Option<Vec<Symbol>> {
    let (words, machine) = (context.sample.all(), &context.baseline.machine);
    let (symbols, labels) = (machine.symbols, machine.choices);
    if symbols < LEAST_SYMBOLS {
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
    let endings: Vec<Ending> = chosen.filter_map(ending).collect();
    let bits = |groups: &[Symbol], count: usize| {
        let mut cells = vec![0.0; count * count * labels];
        for &(pair, label) in &endings {
            let [before, last] = pair.map(|symbol| usize::from(groups[symbol]));
            cells[(before * count + last) * labels + label] += 1.0;
        }
        cells.chunks(labels).map(adaptive_bits).sum::<f64>()
            + symbols as f64 * (count as f64).log2()
    };
    let round_work =
        |count: usize| (3 * count * (endings.len() + symbols * count * labels)) as Work;
    let is_affordable = |&count: &usize| 2 * count <= symbols && round_work(count) < 20_000_000;
    let counts = Vec::from_iter(GROUPS.into_iter().filter(is_affordable));
    *work += ROUNDS as Work * counts.iter().copied().map(round_work).sum::<Work>();
    let attempt = |(number, &count): (usize, &usize)| {
        let mut blocks = Blocks::random(
            symbols,
            count,
            labels,
            &mut context.run.rng(STREAM + number as u64),
        );
        for _ in (0..ROUNDS).take_while(|_| context.run.check().is_ok()) {
            blocks.refit(&endings);
        }
        let groups = blocks.likeliest();
        (bits(&groups, count), groups)
    };
    let mut attempts: Vec<_> = counts.par_iter().enumerate().map(attempt).collect();
    attempts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [(least, best), (_, second), ..] = &attempts[..] else {
        return None;
    };
    // Joining symbols wrongly does harm that splitting them does not, so the best two must agree.
    let mut pairs = Vec::from_iter(best.iter().zip(second));
    pairs.sort_unstable();
    pairs.dedup();
    let group = |pair| pairs.partition_point(|&other| other < pair) as Symbol;
    let helps = *least < bits(&vec![0; symbols], 1) && 2 * pairs.len() <= symbols;
    helps.then(|| best.iter().zip(second).map(group).collect())
}

struct Blocks {
    groups: usize,
    labels: usize,
    /// At `symbol * groups + group`.
    memberships: Vec<f32>,
}

impl Blocks {
    fn random(symbols: usize, groups: usize, labels: usize, rng: &mut impl Rng) -> Self {
        let mut memberships = vec![0.5 / groups as f32; symbols * groups];
        for row in memberships.chunks_mut(groups) {
            row[rng.random_range(0..groups)] += 0.5;
        }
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
