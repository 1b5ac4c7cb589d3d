//! Adam (Kingma and Ba, 2015) on one buffer of weights.

/// The paper's rate for recurrent networks. There is no weight decay.
pub(super) const RATE: f64 = 0.001;
pub(super) const BETA1: f64 = 0.9;
pub(super) const BETA2: f64 = 0.999;
pub(super) const EPSILON: f64 = 1e-8;

/// Moments that decay past this become 0, and never slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-30;

pub(super) struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: f64,
}

impl Adam {
    pub(super) fn new(weights: usize) -> Self {
        Self {
            means: vec![0.0; weights],
            squares: vec![0.0; weights],
            steps: 0.0,
        }
    }

    pub(super) fn step(&mut self, weights: &mut [f32], gradient: &[f32]) {
        self.steps += 1.0;
        let rate = (RATE / (1.0 - BETA1.powf(self.steps))) as f32;
        let square_scale = (1.0 - BETA2.powf(self.steps)).recip() as f32;
        let blend = |old: f32, new: f32, beta: f64| {
            let value = beta as f32 * old + (1.0 - beta) as f32 * new;
            if value.abs() < NEGLIGIBLE { 0.0 } else { value }
        };
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((weight, &derivative), (mean, square)) in weights.iter_mut().zip(gradient).zip(moments)
        {
            *mean = blend(*mean, derivative, BETA1);
            *square = blend(*square, derivative * derivative, BETA2);
            *weight -= rate * *mean / ((*square * square_scale).sqrt() + EPSILON as f32);
        }
    }
}
