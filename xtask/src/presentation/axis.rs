//! An axis whose ticks we choose.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

#[derive(Clone)]
pub struct Axis {
    range: Range<f64>,
    ticks: Vec<f64>,
    logarithmic: bool,
    spare_row: Option<f64>,
}

impl Axis {
    /// Evenly spaced places, at 0, 1 and so on.
    pub fn of_places(count: usize) -> Self {
        Self {
            range: -0.5..count.max(1) as f64 - 0.5,
            ticks: (0..count).map(|place| place as f64).collect(),
            logarithmic: false,
            spare_row: None,
        }
    }

    /// Round ticks that cover `low` to `high`, with a margin so that nothing lies on the frame.
    pub fn linear(low: f64, high: f64) -> Self {
        let wanted = (high - low).max(1e-3) / 6.0;
        let power = 10_f64.powf(wanted.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        let step = steps
            .into_iter()
            .find(|&step| step >= wanted)
            .unwrap_or(10.0 * power);
        let (first, last) = ((low / step).floor() as i64, (high / step).ceil() as i64);
        Self {
            range: (first as f64 - 0.2) * step..(last as f64 + 0.2) * step,
            ticks: (first..=last).map(|tick| tick as f64 * step).collect(),
            logarithmic: false,
            spare_row: None,
        }
    }

    /// Ticks at powers of ten. Both ends must be positive.
    pub fn logarithmic(low: f64, high: f64) -> Self {
        let (first, last) = (low.log10().floor() as i32, high.log10().ceil() as i32);
        Self {
            range: 0.8 * 10_f64.powi(first)..1.25 * 10_f64.powi(last),
            ticks: (first..=last).map(|power| 10_f64.powi(power)).collect(),
            logarithmic: true,
            spare_row: None,
        }
    }

    /// With one more tick under the others, for what has no value.
    pub fn with_spare_row(mut self) -> Self {
        let Range { start, end } = self.range;
        let below = |share: f64| match self.logarithmic {
            true => start * (start / end).powf(share),
            false => start - share * (end - start),
        };
        (self.spare_row, self.range.start) = (Some(below(0.08)), below(0.14));
        self.ticks.insert(0, below(0.08));
        self
    }

    pub fn spare_row(&self) -> Option<f64> {
        self.spare_row
    }

    pub fn is_logarithmic(&self) -> bool {
        self.logarithmic
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (from, to): (i32, i32)) -> i32 {
        let scaled = |value: f64| if self.logarithmic { value.ln() } else { value };
        let (start, end) = (scaled(self.range.start), scaled(self.range.end));
        from + (f64::from(to - from) * (scaled(value) - start) / (end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _hint: Hint) -> Vec<f64> {
        self.ticks.clone()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}
