//! Where a value stands among those of the training traces.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::Oddness;

/// A rank is kept to within one part in this many, so that a million traces need a thousand entries.
const PRECISION: u64 = 100;

/// Falling values, each with the number of traces that have at least that.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ranks(Vec<(i64, u64)>);

impl Ranks {
    /// From values and their copies. Close ranks share the highest of their values, which errs towards fewer alarms.
    pub fn of(values: impl IntoIterator<Item = (i64, u64)>) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_unstable_by_key(|own| Reverse(own.0));
        let (mut ranks, mut total, mut before_last) = (Vec::<(i64, u64)>::new(), 0, 0);
        for ties in values.chunk_by(|a, b| a.0 == b.0) {
            let before = total;
            total += ties.iter().map(|own| own.1).sum::<u64>();
            match ranks.last_mut() {
                Some(last) if total <= before_last + before_last / PRECISION => last.1 = total,
                _ => {
                    before_last = before;
                    ranks.push((ties[0].0, total));
                }
            }
        }
        Self(ranks)
    }

    pub fn len(&self) -> u64 {
        self.0.last().map_or(0, |last| last.1)
    }

    pub fn values(&self) -> impl Iterator<Item = i64> {
        self.0.iter().map(|own| own.0)
    }

    /// Each value with its copies.
    pub fn copies(&self) -> impl Iterator<Item = (i64, u64)> {
        let before = [0].into_iter().chain(self.0.iter().map(|own| own.1));
        (self.0.iter().zip(before)).map(|(own, before)| (own.0, own.1 - before))
    }

    pub fn at_least(&self, value: i64) -> u64 {
        let higher = self.0.partition_point(|own| own.0 >= value);
        higher.checked_sub(1).map_or(0, |last| self.0[last].1)
    }

    /// Against the others, if it `is_among` these. A lead is in thousandths of the highest, so that those of all scores compare.
    pub fn oddness(&self, value: i64, is_among: bool) -> Oddness {
        match self.at_least(value) - u64::from(is_among) {
            0 => {
                let highest = self.values().nth(is_among.into()).unwrap_or(value);
                ((value - highest) as f64 * 1000.0 / highest.max(1000) as f64).ceil() as Oddness
            }
            others => -(others as Oddness),
        }
    }

    /// Whether a file's are in order, and small enough to add up.
    pub fn is_valid(&self) -> bool {
        let is_small =
            |own: &(i64, u64)| own.0.unsigned_abs() < 1 << 52 && (1..1 << 48).contains(&own.1);
        self.0.is_sorted_by(|a, b| a.0 > b.0 && a.1 < b.1) && self.0.iter().all(is_small)
    }
}
