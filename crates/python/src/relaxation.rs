//! For the PyTorch layer: the table that it starts from, and the Rust model's values and gradients as its reference.

use deepdfa::{Alphabet, Run};
use deepdfa_model::{Engine, Fused, Step, Weights};
use pyo3::prelude::*;

use crate::errors::{invalid, without_panic};
use crate::model::Model;
use crate::traces::Traces;

/// The text of a model file with the model's smallest flat table over these symbols, in their order.
#[pyfunction]
pub fn table_over(model: &Model, symbols: Vec<String>) -> PyResult<String> {
    without_panic(|| {
        let automaton = (model.0.automaton).over(&Alphabet::new(symbols).map_err(invalid)?);
        let table = automaton.flattened().map_err(invalid)?.minimized();
        Ok(table.to_json(&serde_json::Value::Null))
    })
}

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
