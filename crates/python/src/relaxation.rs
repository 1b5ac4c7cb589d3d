//! The Rust model's values and gradients, which are the reference for the PyTorch layer.

use deepdfa::Run;
use deepdfa_model::{Engine, Fused, Step, Weights};
use pyo3::prelude::*;

use crate::errors::{invalid, without_panic};
use crate::traces::Traces;

/// The probabilities that these weights give, the mean cross-entropy, and its gradient. Weights are in
/// the order of the layer's parameters.
#[pyfunction]
pub fn relaxation(
    traces: &Traces,
    states: usize,
    weights: Vec<f32>,
    temperature: f32,
) -> PyResult<(Vec<f32>, f64, Vec<f32>)> {
    without_panic(|| {
        let mut logits = Weights::random_for(&traces.traces, states, 0.0, &mut Run::new(0).rng(0));
        logits.values_mut().copy_from_slice(&weights);
        let (mut engine, mut step) = (Fused::new(&logits), Step::default());
        step.temperature = temperature;
        let members = Vec::from_iter(0..traces.traces.len());
        let batch = engine.batch(&traces.traces, &members).map_err(invalid)?;
        let values = engine.acceptance(&batch, temperature).map_err(invalid)?;
        let (loss, gradient) = engine.gradient(&batch, &step).map_err(invalid)?;
        Ok((values, loss, gradient.values().to_vec()))
    })
}
