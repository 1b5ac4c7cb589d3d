//! The network as a candle module, on either device.

use candle_core::{DType, Result, Tensor, Var};
use candle_nn::ops::sigmoid;
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use deepdfa_learner::{Device, LearnError};

use super::RnnCell;
use super::adam::{BETA1, BETA2, EPSILON, RATE};
use super::batch::Batch;
use super::weights::{Shape, Weights};

const ADAM: ParamsAdamW = ParamsAdamW {
    lr: RATE,
    beta1: BETA1,
    beta2: BETA2,
    eps: EPSILON,
    weight_decay: 0.0,
};

/// The weights, and every batch, on the device.
pub(super) struct Module {
    shape: Shape,
    /// Each layer's input, recurrent and bias matrices, then the readout and its bias.
    variables: Vec<Var>,
    optimizer: AdamW,
    batches: Vec<DeviceBatch>,
}

struct DeviceBatch {
    /// Each step's symbols.
    steps: Vec<Tensor>,
    labels: Tensor,
}

/// A layer's hidden vectors and, in an LSTM, its memory.
pub(super) type LayerState = (Tensor, Tensor);

/// The device itself, and never another in its place.
pub(super) fn open(device: Device) -> std::result::Result<candle_core::Device, LearnError> {
    if device == Device::Cpu {
        Ok(candle_core::Device::Cpu)
    } else if cfg!(feature = "cuda") {
        // `new_cuda` would give each thread a stream of its own, with no order between them.
        candle_core::Device::new_cuda_with_stream(0)
            .map_err(|error| LearnError::NoCudaCard(error.into()))
    } else {
        Err(LearnError::CudaNotBuilt)
    }
}

impl Module {
    pub(super) fn new(
        weights: &Weights,
        batches: &[Batch],
        device: &candle_core::Device,
    ) -> Result<Self> {
        let shape = weights.shape;
        let layers = (0..shape.layers).map(|layer| shape.layer(layer));
        let matrices = layers.flat_map(|layer| [layer.input, layer.recurrent, layer.bias]);
        let readout = [shape.readout(), shape.readout().end..shape.stored_weights()];
        let variables = matrices
            .map(|range| (range, shape.row_width()))
            .chain(readout.map(|range| (range, 1)))
            .map(|(range, columns)| {
                let rows = range.len() / columns;
                Var::from_slice(&weights.values[range], (rows, columns), device)
            })
            .collect::<Result<Vec<_>>>()?;
        let upload = |batch: &Batch| {
            let symbols =
                |step: &[u16]| Tensor::from_iter(step.iter().map(|&s| u32::from(s)), device);
            Ok(DeviceBatch {
                steps: batch
                    .symbols
                    .chunks(batch.rows())
                    .map(symbols)
                    .collect::<Result<_>>()?,
                labels: Tensor::from_slice(&batch.labels, (batch.rows(), 1), device)?,
            })
        };
        Ok(Self {
            shape,
            optimizer: AdamW::new(variables.clone(), ADAM)?,
            variables,
            batches: batches.iter().map(upload).collect::<Result<_>>()?,
        })
    }

    /// Each layer's state before a batch's first symbol.
    pub(super) fn start(&self, batch: usize) -> Result<Vec<LayerState>> {
        let labels = &self.batches[batch].labels;
        let zeros = Tensor::zeros(
            (labels.elem_count(), self.shape.width()),
            DType::F32,
            labels.device(),
        )?;
        Ok(vec![(zeros.clone(), zeros); self.shape.layers])
    }

    /// Reads one step of a batch.
    pub(super) fn read(&self, batch: usize, step: usize, states: &mut [LayerState]) -> Result<()> {
        let mut below: Option<Tensor> = None;
        for (state, [input, recurrent, bias]) in states.iter_mut().zip(self.variables.as_chunks().0)
        {
            let from_input = match &below {
                None => input.index_select(&self.batches[batch].steps[step], 0)?,
                Some(below) => below.matmul(input)?,
            };
            let (from_input, recalled) =
                (from_input.broadcast_add(bias)?, state.0.matmul(recurrent)?);
            *state = match self.shape.cell {
                RnnCell::Gru => gru(&from_input, &recalled, state)?,
                RnnCell::Lstm => lstm(&(from_input + recalled)?, state)?,
            };
            below = Some(state.0.clone());
        }
        Ok(())
    }

    /// Takes a step of Adam from the states at a batch's end, and returns the mean loss.
    pub(super) fn descend(&mut self, batch: usize, states: &[LayerState]) -> Result<f32> {
        let layers = self.shape.layers;
        let (readout, bias) = (&self.variables[3 * layers], &self.variables[3 * layers + 1]);
        let logits = states[layers - 1].0.matmul(readout)?.broadcast_add(bias)?;
        // candle's own cross-entropy is NaN once a sigmoid rounds to 1.
        let softplus = (logits.relu()? + (logits.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
        let loss = (softplus - (logits * &self.batches[batch].labels)?)?.mean_all()?;
        let mut gradients = loss.backward()?;
        // The empty word reaches no layer, and candle's Adam would skip them despite their momentum.
        for variable in &self.variables {
            if gradients.get(variable).is_none() {
                gradients.insert(variable, variable.zeros_like()?);
            }
        }
        self.optimizer.step(&gradients)?;
        loss.to_scalar()
    }

    pub(super) fn weights(&self) -> Result<Weights> {
        let mut values = Vec::new();
        for variable in &self.variables {
            values.extend(variable.flatten_all()?.to_vec1::<f32>()?);
        }
        let shape = self.shape;
        Ok(Weights { shape, values })
    }
}

fn gru(
    from_input: &Tensor,
    recalled: &Tensor,
    (hidden, unused): &LayerState,
) -> Result<LayerState> {
    let (input, recalled) = (from_input.chunk(3, 1)?, recalled.chunk(3, 1)?);
    let reset = sigmoid(&(&input[0] + &recalled[0])?)?;
    let update = sigmoid(&(&input[1] + &recalled[1])?)?;
    let candidate = (&input[2] + (reset * &recalled[2])?)?.tanh()?;
    let hidden = (&candidate + (update * (hidden - &candidate)?)?)?;
    Ok((hidden, unused.clone()))
}

fn lstm(sums: &Tensor, (_, memory): &LayerState) -> Result<LayerState> {
    let gates = sums.chunk(4, 1)?;
    let written = (sigmoid(&gates[0])? * gates[2].tanh()?)?;
    let memory = ((sigmoid(&gates[1])? * memory)? + written)?;
    Ok(((sigmoid(&gates[3])? * memory.tanh()?)?, memory))
}
