//! Whether the numbers between two valleys are noise. In doubt they are not: to merge clean outputs is far worse.

use std::ops::Range;

use super::contexts::Contexts;
use super::histogram::Counted;
use super::{LEAST_VALUES, at_rank, total};

/// Fewer different numbers than this show no bell.
const BELL_VALUES: usize = 10;
/// Each measured fraction on one hill beyond this many is a bit against their being chosen.
const CHOSEN_FRACTIONS: usize = 16;
/// A hill is cut in the middle if the contexts explain this share of which side a number is on.
const SEPARATE: f64 = 0.3;
/// At an end beside another level they must explain this much more, as its tail lies there.
const SEPARATE_AT_END: f64 = 0.35;
/// Cuts are tried this far apart in log-odds, so that a rare level at an end has its own.
const STEP: f64 = 0.25;

/// The numbers between two valleys.
pub(super) struct Hill<'a> {
    pub values: &'a [Counted],
    /// The place of the first among the values of all hills.
    pub start: usize,
    pub contexts: Contexts,
    /// Whether there is a hill below it, and above it.
    pub has_neighbours: [bool; 2],
}

impl Hill<'_> {
    /// Whether its numbers may be noise, and the bits that they give for there being noise in the traces.
    pub fn weigh(&self, facts: &Facts) -> (bool, f64) {
        let (values, is_wide) = (self.values, self.values.len() >= LEAST_VALUES);
        // An exact or clipped reward may lie among noisy ones.
        let (mut others, mode) = (values.to_vec(), mode(values));
        let ignored = is_wide.then(|| {
            others.remove(mode);
            (self.start + mode) as u16
        });
        let is_predicted = self.contexts.predict(coincidence(&others), ignored);

        let mut usual = without_strays(values);
        let (is_bell, digit) = (is_bell(&usual), last_digit(&usual));
        let second = others.iter().map(|own| own.1).max().unwrap_or(1);
        usual.iter_mut().for_each(|own| own.1 = own.1.min(second));
        let is_sparse = span(values) > 4.0 * digit * values.len() as f64;
        let is_rarely_repeated = facts.is_thinned || 2 * others.len() > total(&others);
        let is_measured = is_bell || (is_sparse && is_rarely_repeated);
        let is_whole = digit == 1.0;
        let has_shape = match is_whole {
            true => values.len() == 1 || (is_bell && !facts.has_classes),
            false => !is_wide || is_measured || is_smooth(&usual, digit),
        };

        let mut bits = 0.0;
        if facts.has_exact_symbols && (is_wide || facts.is_coarse) {
            bits += self.contexts.bits_in_repeats(coincidence(values));
        }
        if is_measured && !is_whole {
            bits += values.len().saturating_sub(CHOSEN_FRACTIONS) as f64;
        }
        let is_noise = has_shape && !is_predicted;
        (is_noise, if is_noise { bits } else { bits.min(0.0) })
    }

    /// Its values at `part`, cut wherever levels overlap too far for a valley but follow different symbols.
    pub fn parts(&self, part: Range<usize>) -> Vec<Range<usize>> {
        let best = |steps: &mut dyn Iterator<Item = f64>| {
            let cuts = steps
                .filter_map(|odds| self.cut(&part, odds))
                .filter(|own| own.is_enough);
            cuts.max_by(|a, b| a.gain.total_cmp(&b.gain))
        };
        // Few numbers lie between two levels, so one step may pass far into one of them.
        let finer =
            |rough: Cut| best(&mut (-4..=4).map(|own| rough.odds + STEP * f64::from(own) / 5.0));
        match best(&mut steps()).and_then(finer) {
            Some(Cut { at, .. }) => [self.parts(part.start..at), self.parts(at..part.end)].concat(),
            None => vec![part],
        }
    }

    /// Whether it is a bell of which no side depends on the symbols.
    pub fn is_constant(&self) -> bool {
        is_bell(self.values)
            && steps().all(|odds| self.cut(&(0..self.values.len()), odds).is_none())
    }

    /// The cut of `part` with these log-odds of a number's being below it, if the contexts explain its sides.
    fn cut(&self, part: &Range<usize>, odds: f64) -> Option<Cut> {
        let values = &self.values[part.clone()];
        let (count, places) = (
            total(values) as f64,
            self.start + part.start..self.start + part.end,
        );
        let below = at_rank(values, (count / (1.0 + (-odds).exp())) as usize);
        let share = self.contexts.explained(&places, places.start + below)?;
        let off_middle = (2.0 * total(&values[..below]) as f64 / count - 1.0).abs();
        let has_neighbour = match odds < 0.0 {
            true => self.has_neighbours[0] || part.start > 0,
            false => self.has_neighbours[1] || part.end < self.values.len(),
        };
        let is_enough = share > SEPARATE + SEPARATE_AT_END * f64::from(has_neighbour) * off_middle;
        Some(Cut {
            odds,
            at: part.start + below,
            gain: share * (1.0 - off_middle.powi(2)),
            is_enough,
        })
    }
}

struct Cut {
    odds: f64,
    at: usize,
    /// How much it explains. The share alone would favour a cut far out in a rare level.
    gain: f64,
    is_enough: bool,
}

/// The last leaves one number in 250 beyond it.
fn steps() -> impl Iterator<Item = f64> {
    (-22..=22).map(|own| STEP * f64::from(own))
}

/// What holds of the traces as a whole.
pub(super) struct Facts {
    /// Whole numbers that label traces are names.
    pub has_classes: bool,
    /// Beliefs that round alike need not stand for the same symbols.
    pub has_exact_symbols: bool,
    /// Numbers recur because they stand in for others.
    pub is_thinned: bool,
    /// Every hill [is a spike](is_spike), so that even the narrow ones speak of noise.
    pub is_coarse: bool,
}

/// Whether one number holds most of a hill, with a fraction one digit to each side: noise finer than its rounding.
pub(super) fn is_spike(values: &[Counted]) -> bool {
    let (mode, digit) = (mode(values), last_digit(values));
    let around = values.get(mode.wrapping_sub(1)..mode + 2);
    digit < 1.0
        && 2 * values[mode].1 > total(values)
        && around.is_some_and(|own| span(own) < 2.5 * digit)
}

/// The numbers that recur, if those are several and nearly all. A few others may have any digits.
fn without_strays(values: &[Counted]) -> Vec<Counted> {
    let recurring = Vec::from_iter(values.iter().copied().filter(|own| own.1 > 1));
    let is_most = recurring.len() >= LEAST_VALUES && 10 * total(&recurring) > 9 * total(values);
    let has_strays = is_most && last_digit(&recurring) > last_digit(values);
    if has_strays {
        recurring
    } else {
        values.to_vec()
    }
}

/// Whether many numbers rise smoothly to a peak, and fall away on both sides.
fn is_bell(values: &[Counted]) -> bool {
    let count = total(values);
    let [least, median, most] =
        [count / 50, count / 2, count - 1 - count / 50].map(|rank| values[at_rank(values, rank)].0);
    // A little more than a fifth, so that rounding never decides whether a number is within it.
    let width = (most - least) * 0.200_001;
    let middle = values[values.partition_point(|own| own.0 < median - width / 2.0)].0;
    let [low, peak, high] = [least, middle, most - width].map(|start| {
        let within = (values.iter()).filter(|own| (start..=start + width).contains(&own.0));
        within.map(|own| own.1).sum::<usize>() as f64
    });
    let (tail, gaps) = (low.max(high), values.windows(2).map(span));
    values.len() >= BELL_VALUES
        && peak - tail > (0.4 * peak).max(2.0 * (peak + tail).sqrt())
        && is_smooth(values, gaps.fold(f64::MAX, f64::min))
}

/// Whether two numbers are a `step` apart nearly as often as they are equal.
fn is_smooth(values: &[Counted], step: f64) -> bool {
    let adjacent = values.windows(2).filter(|own| span(own) < 1.5 * step);
    let near: f64 = adjacent.map(|own| own[0].1 as f64 * own[1].1 as f64).sum();
    let equal = equal_pairs(values);
    near >= 0.6 * equal - 2.0 * equal.sqrt()
}

/// The chance that two of the numbers are equal.
fn coincidence(values: &[Counted]) -> f64 {
    let count = total(values) as f64;
    equal_pairs(values) / (count * (count - 1.0)).max(1.0)
}

fn equal_pairs(values: &[Counted]) -> f64 {
    let counts = values.iter().map(|own| own.1 as f64);
    counts.map(|own| own * (own - 1.0)).sum()
}

/// The unit of the last decimal that any of them needs: 1 for whole numbers.
fn last_digit(values: &[Counted]) -> f64 {
    let decimals = |own: &Counted| own.0.to_string().split('.').nth(1).map_or(0, str::len);
    0.1_f64.powi(values.iter().map(decimals).max().unwrap_or(0) as i32)
}

fn mode(values: &[Counted]) -> usize {
    let places = 0..values.len();
    places.max_by_key(|&own| values[own].1).unwrap_or(0)
}

fn span(values: &[Counted]) -> f64 {
    values[values.len() - 1].0 - values[0].0
}
