//! Adam (Kingma and Ba, 2015) on one buffer of weights.

use candle_nn::ParamsAdamW;

/// The paper's rate for recurrent networks, and no weight decay.
pub(super) const ADAM: ParamsAdamW = ParamsAdamW {
    lr: 0.001,
    beta1: 0.9,
    beta2: 0.999,
    eps: 1e-8,
    weight_decay: 0.0,
};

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
        let rate = (ADAM.lr / (1.0 - ADAM.beta1.powf(self.steps))) as f32;
        let square_scale = (1.0 - ADAM.beta2.powf(self.steps)).recip() as f32;
        let blend = |old: f32, new: f32, beta: f64| {
            let value = beta as f32 * old + (1.0 - beta) as f32 * new;
            if value.abs() < NEGLIGIBLE { 0.0 } else { value }
        };
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((weight, &slope), (mean, square)) in weights.iter_mut().zip(gradient).zip(moments) {
            *mean = blend(*mean, slope, ADAM.beta1);
            *square = blend(*square, slope * slope, ADAM.beta2);
            *weight -= rate * *mean / ((*square * square_scale).sqrt() + ADAM.eps as f32);
        }
    }
}
