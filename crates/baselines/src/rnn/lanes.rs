//! Arithmetic on sixteen numbers at a time, in a form that the compiler turns into vector code.
//!
//! It is all inlined, so that it takes the instruction set of the caller that `pulp` chose.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::{Add, Mul, Sub};

use pulp::Simd;

pub(super) const LANES: usize = 16;

/// The rows of a product that are summed at once. They fit the registers of AVX2.
const BLOCK_ROWS: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Lanes([f32; LANES]);

impl Lanes {
    pub(super) const ONE: Self = Self([1.0; LANES]);

    #[inline(always)]
    pub(super) fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub(super) fn load(values: &[f32], at: usize) -> Self {
        let mut lanes = [0.0; LANES];
        lanes.copy_from_slice(&values[at..at + LANES]);
        Self(lanes)
    }

    #[inline(always)]
    pub(super) fn store(self, values: &mut [f32], at: usize) {
        values[at..at + LANES].copy_from_slice(&self.0);
    }

    #[inline(always)]
    pub(super) fn sigmoid(mut self) -> Self {
        for x in &mut self.0 {
            *x = 1.0 / (1.0 + exp(-*x));
        }
        self
    }

    #[inline(always)]
    pub(super) fn tanh(self) -> Self {
        let half = (self + self).sigmoid();
        half + half - Self::ONE
    }

    /// `self += factor · other`. Without vector instructions, rounding only once is a slow library call.
    #[inline(always)]
    fn add_scaled<S: Simd>(&mut self, factor: f32, other: Self) {
        for lane in 0..LANES {
            self.0[lane] = if S::F32_LANES > 1 {
                factor.mul_add(other.0[lane], self.0[lane])
            } else {
                factor * other.0[lane] + self.0[lane]
            };
        }
    }

    /// Zeroes what is too small to matter, before it shrinks to slow subnormal numbers.
    #[inline(always)]
    pub(super) fn flushed(mut self) -> Self {
        for x in &mut self.0 {
            *x = if x.abs() < 1e-14 { 0.0 } else { *x };
        }
        self
    }
}

macro_rules! lanewise {
    ($operator:ident, $method:ident) => {
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..LANES {
                    self.0[lane] = self.0[lane].$method(other.0[lane]);
                }
                self
            }
        }
    };
}
lanewise!(Add, add);
lanewise!(Sub, sub);
lanewise!(Mul, mul);

/// A power of 2 times a Taylor series. It levels off where a sigmoid has already saturated.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let x = x.clamp(-20.0, 20.0);
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
    let mut series = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series * rest + coefficient;
    }
    series * f32::from_bits((rounded.to_bits() << 23).wrapping_add(1.0_f32.to_bits()))
}

/// The left factor of a product: a matrix stored by rows, or the transpose of one.
#[derive(Clone, Copy)]
pub(super) enum Left<'a> {
    Plain(&'a [f32]),
    Transposed(&'a [f32]),
}

/// `sums += left · right`, where `sums` and `right` have `columns`, a multiple of [`LANES`]. The stored
/// rows of `left` may end in padding, which is skipped.
///
/// A row's result does not depend on the rows beside it.
#[inline(always)]
pub(super) fn add_product<S: Simd>(
    sums: &mut [f32],
    left: Left<'_>,
    right: &[f32],
    columns: usize,
) {
    let (rows, inner) = (sums.len() / columns, right.len() / columns);
    let stride = match left {
        Left::Plain(values) => values.len() / rows,
        Left::Transposed(values) => values.len() / inner,
    };
    let sizes = [stride, inner, columns];
    for column in (0..columns).step_by(LANES) {
        let mut row = 0;
        while row < rows {
            let at = (row, column);
            row += match rows - row {
                1 => add_block::<S, 1>(sums, left, right, at, sizes),
                2 | 3 => add_block::<S, 2>(sums, left, right, at, sizes),
                4..BLOCK_ROWS => add_block::<S, 4>(sums, left, right, at, sizes),
                _ => add_block::<S, BLOCK_ROWS>(sums, left, right, at, sizes),
            };
        }
    }
}

/// Returns `ROWS`.
#[inline(always)]
fn add_block<S: Simd, const ROWS: usize>(
    sums: &mut [f32],
    left: Left<'_>,
    right: &[f32],
    (row, column): (usize, usize),
    [stride, inner, columns]: [usize; 3],
) -> usize {
    let mut block = [Lanes::splat(0.0); ROWS];
    match left {
        Left::Plain(values) => {
            // Slicing first leaves the inner loop no bounds to check.
            let mut lines = [values; ROWS];
            for (offset, line) in lines.iter_mut().enumerate() {
                *line = &values[(row + offset) * stride..][..inner];
            }
            for step in 0..inner {
                let factors = Lanes::load(right, step * columns + column);
                for (sum, line) in block.iter_mut().zip(&lines) {
                    sum.add_scaled::<S>(line[step], factors);
                }
            }
        }
        Left::Transposed(values) => {
            for step in 0..inner {
                let factors = Lanes::load(right, step * columns + column);
                let entries = &values[step * stride + row..][..ROWS];
                for (sum, &entry) in block.iter_mut().zip(entries) {
                    sum.add_scaled::<S>(entry, factors);
                }
            }
        }
    }
    for (offset, sum) in block.into_iter().enumerate() {
        let at = (row + offset) * columns + column;
        (Lanes::load(sums, at) + sum).store(sums, at);
    }
    ROWS
}

/// `sums += values`, for a multiple of [`LANES`].
#[inline(always)]
pub(super) fn add(sums: &mut [f32], values: &[f32]) {
    for at in (0..sums.len()).step_by(LANES) {
        (Lanes::load(sums, at) + Lanes::load(values, at)).store(sums, at);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_activations_match_the_standard_library() {
        for x in (-3000..=3000)
            .map(|step| step as f32 / 100.0)
            .chain([1e30, -1e30])
        {
            let lanes = Lanes::splat(x);
            assert!(
                (lanes.sigmoid().0[0] - 1.0 / (1.0 + (-x).exp())).abs() < 3e-7,
                "{x}"
            );
            assert!((lanes.tanh().0[0] - x.tanh()).abs() < 5e-7, "{x}");
        }
    }
}
