//! The histogram that describes some numbers in the fewest bits. It assumes no shape for their noise.

/// Cells are about so wide that this many would hold all the different values, were those evenly spread.
const CELLS: usize = 256;
/// Bins that are most alike join first: the bits that a join may lose double this many times.
const DOUBLINGS: i32 = 8;

/// A number, and how often it was seen.
pub(super) type Counted = (f64, usize);

#[derive(Clone, Copy)]
struct Bin {
    start: f64,
    width: f64,
    count: f64,
}

impl Bin {
    fn density(self) -> f64 {
        self.count / self.width
    }

    /// The bits of its values, less a constant for each.
    fn bits(self) -> f64 {
        -self.count * self.density().max(f64::MIN_POSITIVE).log2()
    }

    fn joined(self, next: Self) -> Self {
        Self {
            start: self.start,
            width: self.width + next.width,
            count: self.count + next.count,
        }
    }
}

/// The usual width of a cell, for two or more different values in rising order.
pub(super) fn resolution(values: &[Counted]) -> f64 {
    let values = Vec::from_iter(values.iter().map(|own| own.0));
    usual_span(&values, values.len().div_ceil(CELLS))
}

/// The median distance between rising values that are this many places apart, or 0 if none are.
pub(super) fn usual_span(values: &[f64], places: usize) -> f64 {
    let mut spans = Vec::from_iter(values.windows(places + 1).map(|own| own[places] - own[0]));
    spans.sort_by(f64::total_cmp);
    *spans.get(spans.len().saturating_sub(1) / 2).unwrap_or(&0.0)
}

/// The middle of each bin that is emptier than both of its neighbours, in rising order.
pub(super) fn valleys(values: &[Counted], resolution: f64) -> Vec<f64> {
    let mut bins = cells(values, resolution);
    let total: f64 = bins.iter().map(|bin| bin.count).sum();
    // A bin states where it ends, and its share.
    let price = (bins.len() as f64).log2() + total.log2() / 2.0;
    for halvings in (0..=DOUBLINGS).rev() {
        let most = price / 2_f64.powi(halvings);
        for mut bin in std::mem::take(&mut bins) {
            while let Some(last) =
                bins.pop_if(|last| last.joined(bin).bits() - last.bits() - bin.bits() < most)
            {
                bin = last.joined(bin);
            }
            bins.push(bin);
        }
    }
    let is_valley = |own: &&[Bin]| own[1].density() < own[0].density().min(own[2].density());
    let valleys = bins.windows(3).filter(is_valley);
    Vec::from_iter(valleys.map(|own| own[1].start + own[1].width / 2.0))
}

/// The finest bins. They follow the values, so that none is fuller for how it meets the grid of their last digit.
fn cells(mut values: &[Counted], resolution: f64) -> Vec<Bin> {
    let (mut bins, mut start) = (Vec::new(), values[0].0 - resolution / 2.0);
    let mut end_at = |end: f64, count: usize| {
        let (width, count) = ((end - start).max(resolution / 4.0), count as f64);
        let start = std::mem::replace(&mut start, end);
        bins.push(Bin {
            start,
            width,
            count,
        });
    };
    while let Some(&(first, _)) = values.first() {
        let within = values.partition_point(|own| own.0 - first < 0.99 * resolution);
        let (cell, rest) = values.split_at(within.max(1));
        let (last, count) = (cell[cell.len() - 1].0, cell.iter().map(|own| own.1).sum());
        match rest.first() {
            Some(&(next, _)) if next - last < 1.5 * resolution => {
                end_at(last.midpoint(next), count)
            }
            next => {
                end_at(last + resolution / 2.0, count);
                next.inspect(|next| end_at(next.0 - resolution / 2.0, 0));
            }
        }
        values = rest;
    }
    bins
}
