//! What normal traces did, as counts from which one trace can be taken out again.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::{Score, thousandths};
use crate::{Rules, Symbol};

pub(super) type Map<Key, Value> = HashMap<Key, Value, FixedState>;

/// A run of steps, the latest in the lowest bits. No step is 0, so the bits tell its length.
pub(super) type Gram = u64;
pub(super) const STEP_BITS: u32 = 12;
/// The start and the end of a trace, and a symbol outside the alphabet. Any other is its number plus 1.
pub(super) const EDGE: Gram = (1 << STEP_BITS) - 1;
pub(super) const STRANGER: Gram = EDGE - 1;
/// The most steps before one that its chance depends on.
pub(super) const LONGEST_CONTEXT: u32 = 4;

pub(super) fn last_steps(gram: Gram, steps: u32) -> Gram {
    gram & ((1 << (STEP_BITS * steps)) - 1)
}

/// What comes before a trace.
pub(super) const START: Gram = (1 << (STEP_BITS * LONGEST_CONTEXT)) - 1;

/// The runs of this many steps in a word, each once.
pub(super) fn grams(word: &[Symbol], lengths: impl Iterator<Item = u32> + Clone) -> Vec<Gram> {
    let (mut gram, mut grams) = (START, Vec::new());
    for step in word.iter().map(|&own| Gram::from(own) + 1).chain([EDGE]) {
        gram = gram << STEP_BITS | step;
        grams.extend(lengths.clone().map(|length| last_steps(gram, length)));
    }
    grams.sort_unstable();
    grams.dedup();
    grams
}

/// Each symbol of a word with its count, in order.
pub(super) fn counts(word: &[Symbol]) -> Vec<(Symbol, u32)> {
    let mut sorted = word.to_vec();
    sorted.sort_unstable();
    let runs = sorted.chunk_by(|a, b| a == b);
    runs.map(|run| (run[0], run.len() as u32)).collect()
}

/// SplitMix64's mixing. It is stored, so it may never change.
pub(super) fn digest(counts: &[(Symbol, u32)]) -> u32 {
    let mixed = counts.iter().fold(0_u64, |sum, &(symbol, count)| {
        let own =
            (sum ^ u64::from(symbol) << 32 ^ u64::from(count)).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let own = (own ^ own >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let own = (own ^ own >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        own ^ own >> 31
    });
    mixed as u32
}

fn set_digest(counts: &[(Symbol, u32)]) -> u32 {
    digest(&Vec::from_iter(counts.iter().map(|own| (own.0, 0))))
}

/// The traces with each outcome of some question, and the kinds of outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Spread {
    pub total: u64,
    kinds: u64,
}

impl Spread {
    /// Witten and Bell's: the more kinds there were, the likelier is one more.
    fn chance(self, seen: u64, coarser: f64) -> f64 {
        (seen as f64 + self.kinds as f64 * coarser) / (self.total + self.kinds) as f64
    }

    fn add(&mut self, seen: &mut u64, copies: i64) {
        let before = std::mem::replace(seen, seen.saturating_add_signed(copies));
        self.total = self.total.saturating_add_signed(copies);
        self.kinds = self.kinds + u64::from(*seen > 0) - u64::from(before > 0);
    }
}

/// Everything is counted once a trace, so that a long loop is not a thousand witnesses.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Tallies {
    pub traces: u64,
    pub context: u32,
    pub steps: Map<Gram, u64>,
    after: Map<Gram, Spread>,
    /// The traces that have a symbol this many times, from 1.
    pub counts: Map<(Symbol, u32), u64>,
    pub of_symbol: Vec<Spread>,
    /// By the [`digest`] of all of a trace's counts.
    pub totals: Map<u32, u64>,
    /// By the [`set_digest`] of their symbols, unless a new set is nothing special.
    pub sets: Option<Map<u32, u64>>,
    /// Whether so few traces had a pair of neighbours of their own that a new pair is an alarm.
    pub has_all_pairs: bool,
    pub rules: Rules,
    pub broken: Vec<u64>,
    /// The symbols that most traces have. Lacking another is no surprise.
    pub staples: Vec<Symbol>,
}

impl Tallies {
    pub fn new(symbols: usize, context: u32, rules: Rules) -> Self {
        Self {
            traces: 0,
            context,
            steps: Map::default(),
            after: Map::default(),
            counts: Map::default(),
            of_symbol: vec![Spread::default(); symbols],
            totals: Map::default(),
            sets: Some(Map::default()),
            has_all_pairs: true,
            broken: vec![0; rules.each.len()],
            rules,
            staples: Vec::new(),
        }
    }

    /// Gives a function that adds so many copies of a word, or takes them away.
    pub fn adder(&self, word: &[Symbol]) -> impl Fn(&mut Self, i64) + use<> {
        let (grams, counts) = (grams(word, 1..=self.context + 1), counts(word));
        let is_broken = Vec::from_iter(self.rules.each.iter().map(|rule| !rule.holds(word)));
        move |tallies, copies| {
            grams.iter().for_each(|&own| tallies.add_step(own, copies));
            counts
                .iter()
                .for_each(|&own| tallies.add_count(own, copies));
            let broken = tallies.broken.iter_mut().zip(&is_broken);
            let broken = broken.filter_map(|(count, &is_broken)| is_broken.then_some(count));
            let totals = tallies.totals.entry(digest(&counts)).or_default();
            let set =
                (tallies.sets.as_mut()).map(|sets| sets.entry(set_digest(&counts)).or_default());
            for count in broken.chain([totals, &mut tallies.traces]).chain(set) {
                *count = count.saturating_add_signed(copies);
            }
        }
    }

    pub fn add_step(&mut self, gram: Gram, copies: i64) {
        let spread = self.after.entry(gram >> STEP_BITS).or_default();
        spread.add(self.steps.entry(gram).or_default(), copies);
    }

    pub fn add_count(&mut self, count: (Symbol, u32), copies: i64) {
        self.of_symbol[usize::from(count.0)].add(self.counts.entry(count).or_default(), copies);
    }

    pub fn find_staples(&mut self) {
        let symbols = (0..).zip(&self.of_symbol);
        let staples = symbols.filter(|own| 2 * own.1.total > self.traces);
        self.staples = staples.map(|own| own.0).collect();
    }

    /// Forgets what no score needs.
    pub fn prune(&mut self) {
        self.steps.retain(|_, seen| *seen > 0);
        self.after.retain(|_, spread| spread.total > 0);
        self.counts.retain(|_, seen| *seen > 0);
        (self.sets.iter_mut()).for_each(|sets| sets.retain(|_, seen| *seen > 0));
        self.totals.retain(|_, seen| *seen >= Self::TWINS);
    }

    /// Totals that this many traces had are usual. One is too few: that may be the very trace that is being scored.
    const TWINS: u64 = 2;

    pub fn has_twins(&self, counts: &[(Symbol, u32)]) -> bool {
        self.totals.get(&digest(counts)) >= Some(&Self::TWINS)
    }

    pub fn is_new_set(&self, counts: &[(Symbol, u32)]) -> bool {
        (self.sets.as_ref()).is_some_and(|sets| sets.get(&set_digest(counts)) < Some(&1))
    }

    /// The surprise of a run's last step, and the fewest steps before it after which it is new.
    #[inline]
    pub fn surprise(&self, gram: Gram) -> (Score, Option<u32>) {
        let mut chance = 1.0 / (self.of_symbol.len() + 2) as f64;
        let mut new_after = None;
        for context in 0..=self.context {
            let own = last_steps(gram, context + 1);
            let seen = new_after.map_or_else(|| self.steps.get(&own).copied(), |_| None);
            let seen = seen.unwrap_or(0);
            new_after = new_after.or((seen == 0).then_some(context));
            match self.after.get(&(own >> STEP_BITS)) {
                Some(spread) if spread.total > 0 => chance = spread.chance(seen, chance),
                _ => break,
            }
        }
        (thousandths(-chance.ln()), new_after)
    }

    /// The traces that have a symbol this many times.
    pub fn with_count(&self, count: (Symbol, u32)) -> u64 {
        match count.1 {
            0 => (self.traces).saturating_sub(self.of_symbol[usize::from(count.0)].total),
            _ => self.counts.get(&count).copied().unwrap_or(0),
        }
    }

    /// A trace's counts, and 0 for each staple that it lacks.
    pub fn counts_with_lacks(
        &self,
        counts: &[(Symbol, u32)],
    ) -> impl Iterator<Item = (Symbol, u32)> {
        let is_absent =
            |symbol: &&Symbol| counts.binary_search_by_key(*symbol, |own| own.0).is_err();
        let absent = self.staples.iter().filter(is_absent);
        counts
            .iter()
            .copied()
            .chain(absent.map(|&symbol| (symbol, 0)))
    }

    /// The surprise of the rarest of a trace's counts, and which that is.
    pub fn rarest_count(&self, counts: &[(Symbol, u32)]) -> (Score, (Symbol, u32)) {
        let chance = |count: (Symbol, u32)| {
            let present = self.of_symbol[usize::from(count.0)];
            let all = Spread {
                total: self.traces,
                kinds: (present.kinds + u64::from(present.total < self.traces)).max(1),
            };
            (all.chance(self.with_count(count), 1.0), count)
        };
        let chances = self.counts_with_lacks(counts).map(chance);
        let rarest = chances.min_by(|a, b| a.0.total_cmp(&b.0));
        rarest.map_or((0, (0, 0)), |own| (thousandths(-own.0.ln()), own.1))
    }

    /// The surprise of breaking a rule.
    pub fn breach(&self, rule: usize) -> Score {
        thousandths(((self.traces + 1) as f64 / (self.broken[rule] as f64 + 0.5)).ln())
    }
}
