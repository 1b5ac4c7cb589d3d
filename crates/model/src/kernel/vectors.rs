//! Arithmetic on single rows, which are padded to whole vectors.

use std::ops::Range;

use pulp::Simd;

use super::range::LEAST_PROBABILITY;
use super::rows::Rows;

#[inline(always)]
pub(super) fn lanes<S: Simd>(row: &[f32]) -> &[S::f32s] {
    S::as_simd_f32s(row).0
}

#[inline(always)]
pub(super) fn lanes_mut<S: Simd>(row: &mut [f32]) -> &mut [S::f32s] {
    S::as_mut_simd_f32s(row).0
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let mut sum = simd.splat_f32s(0.0);
    for (&left, &right) in lanes::<S>(left).iter().zip(lanes::<S>(right)) {
        sum = simd.mul_add_e_f32s(left, right, sum);
    }
    simd.reduce_sum_f32s(sum)
}

/// `rows[to] += factor · rows[from]`.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(simd: S, rows: &mut Rows, to: usize, factor: f32, from: usize) {
    let (count, stride) = (
        rows.width().div_ceil(S::F32_LANES),
        rows.stride() / S::F32_LANES,
    );
    let all = lanes_mut::<S>(rows.all_mut());
    for vector in 0..count {
        let (to, from) = (to * stride + vector, from * stride + vector);
        all[to] = simd.mul_add_e_f32s(simd.splat_f32s(factor), all[from], all[to]);
    }
}

/// The softmax of `logits / temperature`. No entry is under the least probability.
#[inline(always)]
pub(super) fn softmax<S: Simd>(
    simd: S,
    logits: &[f32],
    temperature: f32,
    probabilities: &mut [f32],
) {
    let (logits, probabilities) = (lanes::<S>(logits), lanes_mut::<S>(probabilities));
    let mut largest = logits[0];
    for &logit in logits {
        largest = simd.max_f32s(largest, logit);
    }
    let largest = simd.splat_f32s(simd.reduce_max_f32s(largest));
    let scale = simd.splat_f32s(std::f32::consts::LOG2_E / temperature);
    let mut total = simd.splat_f32s(0.0);
    for (probability, &logit) in probabilities.iter_mut().zip(logits) {
        *probability = exp2(simd, simd.mul_f32s(simd.sub_f32s(logit, largest), scale));
        total = simd.add_f32s(total, *probability);
    }
    let scale = simd.splat_f32s(simd.reduce_sum_f32s(total).recip());
    let least = simd.splat_f32s(LEAST_PROBABILITY);
    for probability in probabilities {
        *probability = simd.max_f32s(simd.mul_f32s(*probability, scale), least);
    }
}

/// The same down each column of some rows.
#[inline(always)]
pub(super) fn softmax_of_columns<S: Simd>(
    simd: S,
    logits: &Rows,
    rows: Range<usize>,
    temperature: f32,
    probabilities: &mut Rows,
) {
    let scale = simd.splat_f32s(std::f32::consts::LOG2_E / temperature);
    let least = simd.splat_f32s(LEAST_PROBABILITY);
    for vector in 0..logits.width().div_ceil(S::F32_LANES) {
        // Finite, since every logit of the padding is minus infinity.
        let mut largest = simd.splat_f32s(f32::MIN);
        for row in rows.clone() {
            largest = simd.max_f32s(largest, lanes::<S>(logits.row(row))[vector]);
        }
        let mut total = simd.splat_f32s(0.0);
        for row in rows.clone() {
            let below = simd.sub_f32s(lanes::<S>(logits.row(row))[vector], largest);
            let weight = exp2(simd, simd.mul_f32s(below, scale));
            lanes_mut::<S>(probabilities.row_mut(row))[vector] = weight;
            total = simd.add_f32s(total, weight);
        }
        for row in rows.clone() {
            let probability = &mut lanes_mut::<S>(probabilities.row_mut(row))[vector];
            *probability = simd.max_f32s(simd.div_f32s(*probability, total), least);
        }
    }
}

/// `2^x` for `x <= 0`, to a relative error of 2e-7, and never under 2^-100.
#[inline(always)]
pub(super) fn exp2<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding 1.5 · 2^23 rounds to a whole number, which lands in the low bits with f32's bias.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    /// The Taylor series of 2^x, highest power first.
    const SERIES: [f32; 7] = {
        let mut terms = [1.0; 7];
        let mut power = 1;
        while power < 7 {
            terms[6 - power] = terms[7 - power] * std::f32::consts::LN_2 / power as f32;
            power += 1;
        }
        terms
    };

    let x = simd.max_f32s(x, simd.splat_f32s(-100.0));
    let rounded = simd.add_f32s(x, simd.splat_f32s(ROUNDER));
    let fraction = simd.sub_f32s(x, simd.sub_f32s(rounded, simd.splat_f32s(ROUNDER)));
    let mut series = simd.splat_f32s(SERIES[0]);
    for &term in &SERIES[1..] {
        series = simd.mul_add_e_f32s(series, fraction, simd.splat_f32s(term));
    }
    let exponent =
        simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded), simd.splat_u32s(23));
    simd.mul_f32s(series, simd.transmute_f32s_u32s(exponent))
}
