//! Numeric outputs with noise, such as rewards, as a few levels.
//!
//! The shortest histogram of the numbers says where the levels would be. The traces then say whether the
//! numbers within one are noise: if they are not, what came before tells which of them comes next.

mod contexts;
mod hill;
mod histogram;
mod thinning;

use deepdfa_automata::Alphabet;
use serde::{Deserialize, Serialize};

use crate::Traces;
use contexts::Contexts;
use hill::{Facts, Hill};
use histogram::Counted;
pub use thinning::Thinning;

/// Only a level with at least this many different numbers speaks of noise. Codes come in smaller families.
const LEAST_VALUES: usize = 5;
/// Noise must be the shorter account by this many bits.
const CONVINCING_BITS: f64 = 10.0;
/// A level's spread is between the first and the last twentieth of its numbers. It reaches this many spreads further.
const REACH: f64 = 2.0;
/// A sliver has less than this share of a neighbour's spread, and of its numbers.
const SLIVER: f64 = 0.6;

/// The levels of noisy numeric outputs, in rising order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Levels(Vec<Level>);

/// The output that stands for the numbers from `low` to `high`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Level {
    name: String,
    low: f64,
    high: f64,
}

impl Levels {
    /// `None` unless the traces' classes or outputs hold numbers that scatter about levels as noise does.
    pub fn of(traces: &Traces) -> Option<Self> {
        let numbers = Vec::from_iter(traces.outputs().names().iter().map(|name| number(name)));
        if numbers.iter().flatten().count() <= LEAST_VALUES {
            return None;
        }
        let mut order = Vec::from_iter(traces.informative());
        let key = |index: usize| (traces.word(index), traces.observed(index));
        order.sort_unstable_by_key(|&index| key(index));
        if traces.kind().is_stepwise() {
            // Noise does not come out the same at every step, so these are copies.
            order.dedup_by_key(|index| key(*index));
        }
        let mut counts = vec![0; numbers.len()];
        let seen = order.iter().flat_map(|&index| traces.observed(index));
        seen.flatten()
            .for_each(|&own| counts[usize::from(own)] += 1);
        let counted = numbers.iter().zip(counts).filter(|own| own.1 > 0);
        let mut values = Vec::from_iter(counted.filter_map(|(&own, count)| Some((own?, count))));
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let same = values.chunk_by(|a, b| a.0 == b.0);
        let values = Vec::from_iter(same.map(|own| (own[0].0, total(own))));
        if values.len() <= LEAST_VALUES {
            return None;
        }

        let resolution = histogram::resolution(&values);
        let valleys = histogram::valleys(&values, resolution);
        let hill_of = |value: f64| valleys.partition_point(|&valley| valley < value);
        let hills = Vec::from_iter(values.chunk_by(|a, b| hill_of(a.0) == hill_of(b.0)));
        let starts = Vec::from_iter(hills.iter().map(|hill| place_among(&values, hill[0].0)));
        let places = Vec::from_iter(numbers.into_iter().map(|own| {
            let place = place_among(&values, own?);
            let hill = starts.partition_point(|&start| start <= place) - 1;
            Some((hill, place as u16))
        }));
        let contexts = Contexts::of(traces, &order, &places, hills.len());
        let facts = Facts {
            has_classes: !traces.kind().is_stepwise(),
            has_exact_symbols: !traces.has_beliefs(),
            is_thinned: traces.outputs().len() >= thinning::EXACT,
            is_coarse: hills.iter().all(|own| hill::is_spike(own)),
        };
        let (is_alone, mut bits, mut noisy) = (hills.len() == 1, 0.0, Vec::new());
        let count = values.len();
        for ((values, start), contexts) in hills.into_iter().zip(starts).zip(contexts) {
            let hill = Hill {
                has_neighbours: [start > 0, start + values.len() < count],
                values,
                start,
                contexts,
            };
            let (is_noise, own) = hill.weigh(&facts);
            bits += own;
            noisy.extend(is_noise.then_some(hill));
        }
        if bits < CONVINCING_BITS {
            return None;
        }

        let (mut pieces, ends) = (Vec::new(), [&[f64::MIN], &*valleys, &[f64::MAX]].concat());
        for hill in noisy {
            let (values, parts) = (hill.values, hill.parts(0..hill.values.len()));
            if is_alone && parts.len() == 1 && !hill.is_constant() {
                return None;
            }
            let place = hill_of(values[0].0);
            let mut low = ends[place];
            for part in &parts {
                // Two neighbouring floats have no number between them.
                let before =
                    |next: f64| next.midpoint(values[part.end - 1].0).min(next.next_down());
                let high = (values.get(part.end)).map_or(ends[place + 1], |own| before(own.0));
                pieces.push(([low, high], parts.len() > 1));
                low = high;
            }
        }
        join_slivers(&mut pieces, &values);
        let mut levels = Vec::new();
        for (bounds @ [low, high], _) in pieces {
            add_levels(
                within(&values, bounds),
                [low.next_up(), high],
                resolution,
                &mut levels,
            );
        }
        Some(Self(levels))
    }

    /// Each level under the name of the one of these outputs that lies in it, if any does. `None` if several do.
    pub fn named_after(mut self, outputs: &Alphabet) -> Option<Self> {
        let mut is_named = vec![false; self.0.len()];
        for name in outputs.names() {
            if let Some(place) = self.place_of(name) {
                (!std::mem::replace(&mut is_named[place], true)).then_some(())?;
                self.0[place].name.clone_from(name);
            }
        }
        Some(self)
    }

    /// The level of an output. One that lies in none stays as it is.
    pub fn name_of<'a>(&'a self, output: &'a str) -> &'a str {
        self.place_of(output)
            .map_or(output, |own| &self.0[own].name)
    }

    /// Their names.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|level| &*level.name)
    }

    fn place_of(&self, output: &str) -> Option<usize> {
        let value = number(output)?;
        let place = self.0.partition_point(|level| level.high < value);
        (self.0.get(place)?.low <= value).then_some(place)
    }
}

impl Traces {
    /// The same traces, showing the level of each output.
    pub fn in_levels(mut self, levels: &Levels) -> Self {
        let (old, mut outputs) = (self.outputs().names(), Alphabet::default());
        let mut order = Vec::from_iter(0..old.len());
        order.sort_by_cached_key(|&own| levels.place_of(&old[own]).unwrap_or(usize::MAX));
        let mut numbers = vec![0; old.len()];
        for own in order {
            numbers[own] = (outputs.intern(levels.name_of(&old[own]))).expect("they grow no more");
        }
        let values = self.observations.values.iter_mut().flatten();
        values.for_each(|output| *output = numbers[usize::from(*output)]);
        self.observations.outputs = outputs;
        self
    }
}

/// Sums and differences of such numbers stay finite.
fn number(name: &str) -> Option<f64> {
    name.parse().ok().filter(|own: &f64| own.abs() < 1e100)
}

fn total(values: &[Counted]) -> usize {
    values.iter().map(|own| own.1).sum()
}

fn place_among(values: &[Counted], value: f64) -> usize {
    values.partition_point(|own| own.0 < value)
}

/// The place of the value that has this rank among all the numbers seen.
fn at_rank(values: &[Counted], rank: usize) -> usize {
    let mut passed = 0;
    let is_reached = |own: &Counted| {
        passed += own.1;
        passed > rank
    };
    values.iter().position(is_reached).unwrap_or(0)
}

/// The values above the first bound, up to the second.
fn within(values: &[Counted], bounds: [f64; 2]) -> &[Counted] {
    let [start, end] = bounds.map(|bound| values.partition_point(|own| own.0 <= bound));
    &values[start..end]
}

/// Cuts and valleys that miss each other leave a sliver between two levels. It holds the tails of both, so each gets
/// half. A piece has its bounds, and whether a cut made it.
fn join_slivers(pieces: &mut Vec<([f64; 2], bool)>, values: &[Counted]) {
    let is_sliver = |&[(below, _), (own, is_cut), (above, _)]: &[([f64; 2], bool); 3]| {
        let dwarfs = |next| {
            let next = within(values, next);
            let [least, _, most] = bulk(next);
            SLIVER * (most - least) > own[1] - own[0]
                && SLIVER * total(next) as f64 > total(within(values, own)) as f64
        };
        is_cut && [below[1], above[0]] == own && (dwarfs(below) || dwarfs(above))
    };
    while let Some(at) = pieces.array_windows().position(is_sliver) {
        let ([low, high], _) = pieces.remove(at + 1);
        [pieces[at].0[1], pieces[at + 1].0[0]] = [low.midpoint(high); 2];
    }
}

/// The first twentieth, the median and the last twentieth of one or more numbers.
fn bulk(values: &[Counted]) -> [f64; 3] {
    let count = total(values);
    [count / 20, (count - 1) / 2, count - 1 - count / 20]
        .map(|rank| values[at_rank(values, rank)].0)
}

/// Adds the level of a hill. Numbers far from its bulk may be too few for a hill of their own, but are not its noise.
fn add_levels(hill: &[Counted], bounds: [f64; 2], resolution: f64, levels: &mut Vec<Level>) {
    let count = total(hill);
    if count == 0 {
        return;
    }
    let [least, median, most] = bulk(hill);
    let reach = REACH * (most - least).max(resolution);
    let (low, high) = (
        (least - reach).max(bounds[0]),
        (most + reach).min(bounds[1]),
    );
    let below = &hill[..hill.partition_point(|own| own.0 < low)];
    add_levels(below, [bounds[0], low.next_down()], resolution, levels);

    // The roundest number within a few standard errors of the median, and a little for a skew.
    let slack = (most - least) * (0.03 + 1.3 / (count as f64).sqrt());
    let is_near = |own: &f64| (own - median).abs() <= slack && (low..=high).contains(own);
    let rounded = (0..16).filter_map(|digits| number(&format!("{median:.digits$e}")));
    let value = [0.0].into_iter().chain(rounded).find(is_near);
    let name = value.unwrap_or(median).to_string();
    levels.push(Level { name, low, high });

    let above = &hill[hill.partition_point(|own| own.0 <= high)..];
    add_levels(above, [high.next_up(), bounds[1]], resolution, levels);
}
