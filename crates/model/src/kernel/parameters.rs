//! Logits, their activations, and Adam. Each is the symbols' matrices, then the rows of outputs.

use std::iter::zip;
use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::range::{GRADIENT_SCALE, LEAST_GRADIENT, LEAST_PROBABILITY};
use super::rows::Rows;
use super::vectors::{dot, lanes, lanes_mut, softmax, softmax_of_columns};
use crate::engine::{BETA1, EPSILON};
use crate::head::Head;
use crate::{Step, Weights};

pub(super) fn padded(weights: &Weights) -> Rows {
    let states = weights.states();
    let mut logits = Rows::zeroed(weights.values().len() / states, states);
    // The padding then has the least probability, whatever steps are taken.
    logits.all_mut().fill(f32::NEG_INFINITY);
    for (index, row) in weights.values().chunks(states).enumerate() {
        logits.row_mut(index)[..states].copy_from_slice(row);
    }
    logits
}

pub(super) fn unpadded(head: Head, rows: &Rows) -> Weights {
    let values = (0..rows.count()).flat_map(|index| &rows.row(index)[..rows.width()]);
    Weights::from_values(head, rows.width(), values.copied().collect())
}

/// The probabilities of equation 5.
pub(super) struct Activations {
    pub head: Head,
    probabilities: Rows,
    transposed: Rows,
}

impl Activations {
    pub fn for_logits(head: Head, logits: &Rows) -> Self {
        let zeroed = Rows::zeroed(logits.count(), logits.width());
        Self {
            head,
            probabilities: zeroed.clone(),
            transposed: zeroed,
        }
    }

    #[inline(always)]
    pub fn matrices(&self, transposed: bool) -> &Rows {
        if transposed {
            &self.transposed
        } else {
            &self.probabilities
        }
    }

    #[inline(always)]
    pub fn output_rows(&self) -> Range<usize> {
        self.probabilities.count() - self.head.rows()..self.probabilities.count()
    }
}

/// Computes the activations from the logits.
pub(super) struct Activate<'a> {
    pub logits: &'a Rows,
    pub temperature: f32,
    pub activations: &'a mut Activations,
}

impl WithSimd for Activate<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (outputs, head) = (self.activations.output_rows(), self.activations.head);
        let (logits, temperature) = (self.logits, self.temperature);
        let probabilities = &mut self.activations.probabilities;
        let (states, stride) = (logits.width(), logits.stride());
        for first in (0..outputs.start).step_by(states) {
            for row in first..first + states {
                let target = probabilities.row_mut(row);
                softmax(simd, logits.row(row), temperature, target);
            }
            let matrix = first * stride..(first + states) * stride;
            let target = &mut self.activations.transposed.all_mut()[matrix.clone()];
            transpose(&probabilities.all()[matrix], target, states, stride);
        }
        if !head.is_sigmoid() {
            for first in outputs.step_by(head.outputs) {
                softmax_of_columns(
                    simd,
                    logits,
                    first..first + head.outputs,
                    temperature,
                    probabilities,
                );
            }
            return;
        }
        let logits = &logits.row(outputs.start)[..states];
        for (probability, logit) in zip(probabilities.row_mut(outputs.start), logits) {
            let odds_against = (-logit / temperature).exp();
            *probability = (1.0 + odds_against).recip().max(LEAST_PROBABILITY);
        }
    }
}

#[inline(always)]
fn transpose(matrix: &[f32], transposed: &mut [f32], size: usize, stride: usize) {
    const BLOCK: usize = 8;
    let whole = size - size % BLOCK;
    for first in (0..whole).step_by(BLOCK) {
        let rows: [&[f32]; BLOCK] =
            std::array::from_fn(|row| &matrix[(first + row) * stride..][..size]);
        for (column, target) in transposed.chunks_exact_mut(stride).enumerate().take(size) {
            target[first..first + BLOCK].copy_from_slice(&rows.map(|row| row[column]));
        }
    }
    for row in whole..size {
        for column in 0..size {
            transposed[column * stride + row] = matrix[row * stride + column];
        }
    }
}

/// Adam's running means.
pub(super) struct Moments {
    pub mean: Rows,
    pub mean_square: Rows,
    steps: i32,
}

impl Moments {
    pub fn for_logits(logits: &Rows) -> Self {
        let zeroed = Rows::zeroed(logits.count(), logits.width());
        Self {
            mean: zeroed.clone(),
            mean_square: zeroed,
            steps: 0,
        }
    }
}

/// Turns a scaled gradient by the probabilities into one by the logits, in place, and with
/// `update` takes Adam's step on each row while it is in cache.
pub(super) struct Descend<'a> {
    pub gradient: &'a mut Rows,
    pub activations: &'a Activations,
    pub step: &'a Step,
    pub update: Option<(&'a mut Rows, &'a mut Moments)>,
}

impl WithSimd for Descend<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self {
            gradient,
            activations,
            step,
            mut update,
        } = self;
        let steps = update.as_mut().map_or(1, |(_, moments)| {
            moments.steps = moments.steps.saturating_add(1);
            moments.steps
        });
        let adam = Adam::new(simd, step, steps);
        let (outputs, head) = (activations.output_rows(), activations.head);
        let (inverse_temperature, unscale) = (step.temperature.recip(), GRADIENT_SCALE.recip());
        let offset = simd.splat_f32s(-LEAST_PROBABILITY * inverse_temperature);
        // Only the part of a probability above the least one depends on the logits.
        let mut means = Vec::new();
        for row in 0..outputs.end {
            if row >= outputs.start
                && !head.is_sigmoid()
                && (row - outputs.start) % head.outputs == 0
            {
                means = column_means(
                    gradient,
                    &activations.probabilities,
                    row..row + head.outputs,
                );
            }
            let (partials, probabilities) =
                (gradient.row_mut(row), activations.probabilities.row(row));
            if row >= outputs.start && !head.is_sigmoid() {
                for ((partial, p), mean) in zip(zip(&mut *partials, probabilities), &means) {
                    let factor = (p - LEAST_PROBABILITY) * inverse_temperature;
                    *partial = (*partial - mean) * factor * unscale + LEAST_GRADIENT;
                }
            } else if row >= outputs.start {
                for (partial, p) in partials.iter_mut().zip(probabilities) {
                    let factor = (p - LEAST_PROBABILITY) * (1.0 - p) * inverse_temperature;
                    *partial = *partial * factor * unscale + LEAST_GRADIENT;
                }
            } else {
                let mean = simd.splat_f32s(dot(simd, partials, probabilities));
                for (partial, &p) in zip(lanes_mut::<S>(partials), lanes::<S>(probabilities)) {
                    let factor =
                        simd.mul_add_e_f32s(p, simd.splat_f32s(inverse_temperature), offset);
                    *partial = simd.mul_add_e_f32s(
                        simd.mul_f32s(simd.sub_f32s(*partial, mean), factor),
                        simd.splat_f32s(unscale),
                        simd.splat_f32s(LEAST_GRADIENT),
                    );
                }
            }
            if let Some((logits, moments)) = &mut update {
                let (means, squares) =
                    (moments.mean.row_mut(row), moments.mean_square.row_mut(row));
                adam.update(partials, means, squares, logits.row_mut(row));
            }
        }
    }
}

/// For each state, the mean of some rows of partials, weighted by their probabilities.
#[inline(always)]
fn column_means(partials: &Rows, probabilities: &Rows, rows: Range<usize>) -> Vec<f32> {
    let mut means = vec![0.0; partials.row(rows.start).len()];
    for row in rows {
        for (mean, (partial, p)) in zip(&mut means, zip(partials.row(row), probabilities.row(row)))
        {
            *mean += partial * p;
        }
    }
    means
}

/// The constants of one step, with the bias corrections folded in.
struct Adam<S: Simd> {
    simd: S,
    beta2: f32,
    rate: f32,
    epsilon: f32,
    shrink: f32,
}

impl<S: Simd> Adam<S> {
    #[inline(always)]
    fn new(simd: S, step: &Step, steps: i32) -> Self {
        let root_correction = (1.0 - f64::from(step.beta2).powi(steps)).sqrt() as f32;
        Self {
            simd,
            beta2: step.beta2,
            rate: step.learning_rate * root_correction / (1.0 - BETA1.powi(steps)),
            epsilon: EPSILON * root_correction,
            shrink: 1.0 - step.learning_rate * step.weight_decay,
        }
    }

    #[inline(always)]
    fn update(&self, partials: &[f32], means: &mut [f32], squares: &mut [f32], logits: &mut [f32]) {
        let simd = self.simd;
        let moments = zip(lanes_mut::<S>(means), lanes_mut::<S>(squares));
        let weights = zip(lanes::<S>(partials), lanes_mut::<S>(logits));
        for ((&partial, logit), (mean, square)) in zip(weights, moments) {
            *mean = self.blend(*mean, BETA1, partial);
            *square = self.blend(*square, self.beta2, simd.mul_f32s(partial, partial));
            let deviation = simd.add_f32s(simd.sqrt_f32s(*square), simd.splat_f32s(self.epsilon));
            let shrunk = simd.mul_f32s(*logit, simd.splat_f32s(self.shrink));
            *logit = simd.mul_add_e_f32s(
                simd.div_f32s(*mean, deviation),
                simd.splat_f32s(-self.rate),
                shrunk,
            );
        }
    }

    #[inline(always)]
    fn blend(&self, old: S::f32s, kept: f32, new: S::f32s) -> S::f32s {
        let simd = self.simd;
        simd.mul_add_e_f32s(
            old,
            simd.splat_f32s(kept),
            simd.mul_f32s(new, simd.splat_f32s(1.0 - kept)),
        )
    }
}
