//! More different measurements than an alphabet holds.

use std::collections::BTreeMap;

use super::number;

/// This many different outputs keep their names. So many can be learned only as levels.
pub(super) const EXACT: usize = 1 << 15;
/// Later ones move by at most the usual span of this many of those, which is far finer than a histogram's cell.
const NEIGHBOURS: usize = 16;

/// Lets a fraction stand in for those very near it, once there are many.
#[derive(Debug, Default)]
pub struct Thinning {
    /// The numbers so far by [`rank`], each with its position among the names.
    known: BTreeMap<i64, (f64, usize)>,
    /// How many of the names that covers.
    covered: usize,
    tolerance: Option<f64>,
}

impl Thinning {
    /// The position of the one of `names` that stands for a new name, if any does. They may only grow between calls.
    pub fn stand_in(&mut self, names: &[String], name: &str) -> Option<usize> {
        let value = (names.len() >= EXACT).then(|| number(name))?;
        let value = value.filter(|own| own.fract() != 0.0)?;
        for (position, name) in names.iter().enumerate().skip(self.covered) {
            (self.known).extend(number(name).map(|own| (rank(own), (own, position))));
        }
        self.covered = names.len();
        let tolerance = *self.tolerance.get_or_insert_with(|| {
            let values = Vec::from_iter(self.known.values().map(|own| own.0));
            super::histogram::usual_span(&values, NEIGHBOURS)
        });
        let below = self.known.range(..rank(value)).next_back();
        let neighbours = below
            .into_iter()
            .chain(self.known.range(rank(value)..).next());
        let distances = neighbours.map(|(_, &(own, position))| ((own - value).abs(), position));
        let (distance, position) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (distance <= tolerance).then_some(position)
    }
}

/// A whole number that sorts as the float does.
fn rank(value: f64) -> i64 {
    value.abs().to_bits() as i64 * value.signum() as i64
}
