//! The gradient of a batch's mean cross-entropy, by backpropagation through time.

use deepdfa_automata::Symbol;
use deepdfa_learner::{Interruption, Pacer};

use super::RnnCell;
use super::batch::Batch;
use super::forward::{self, Frame, LayerValues, Place};
use super::lanes::{LANES, Lanes, Left, add, add_product};
use super::weights::{Shape, Weights};

/// Buffers that are kept from one batch to the next.
#[derive(Default)]
pub(super) struct Tape {
    frames: Vec<Frame>,
    scratch: Vec<f32>,
}

/// What flows back through one layer. Each part has a row for each trace.
struct Flow {
    hidden: Vec<f32>,
    memory: Vec<f32>,
    /// At each gate's sum from the input.
    input_sums: Vec<f32>,
    /// At each gate's sum from the last hidden vector.
    recurrent_sums: Vec<f32>,
}

/// A layer's matrices, transposed. Symbols take no gradient, so the first layer has no `input`.
struct Transposed {
    input: Vec<f32>,
    recurrent: Vec<f32>,
}

impl Tape {
    /// Returns the batch's mean loss, and adds its gradient to `gradient`.
    pub(super) fn differentiate(
        &mut self,
        weights: &Weights,
        batch: &Batch,
        gradient: &mut [f32],
        pacer: &mut Pacer<'_>,
    ) -> Result<f32, Interruption> {
        let (shape, rows) = (weights.shape, batch.rows());
        self.record(weights, batch, pacer)?;
        let mut flows: Vec<_> = (0..shape.layers)
            .map(|_| Flow::zeros(shape, rows))
            .collect();
        let (end, top) = (&self.frames[batch.steps()], &mut flows[shape.layers - 1]);
        let loss = through_readout(weights, end, &batch.labels, &mut top.hidden, gradient);

        let transposed: Vec<_> = (0..shape.layers)
            .map(|l| Transposed::of(weights, l))
            .collect();
        for (step, symbols) in batch.symbols.chunks(rows).enumerate().rev() {
            pacer.spend(Frame::len(shape, rows) * shape.width() / LANES)?;
            pulp::Arch::new().dispatch(StepBack {
                shape,
                transposed: &transposed,
                symbols,
                before: &self.frames[step],
                after: &self.frames[step + 1],
                flows: &mut flows,
                gradient,
            });
        }
        Ok(loss)
    }

    fn record(
        &mut self,
        weights: &Weights,
        batch: &Batch,
        pacer: &mut Pacer<'_>,
    ) -> Result<(), Interruption> {
        let (shape, rows) = (weights.shape, batch.rows());
        self.frames
            .resize_with(batch.steps() + 1, || Frame::zeros(shape, 0));
        self.frames[0] = Frame::zeros(shape, rows);
        for (step, symbols) in batch.symbols.chunks(rows).enumerate() {
            let (past, future) = self.frames.split_at_mut(step + 1);
            future[0].resize(rows);
            forward::step(
                weights,
                symbols,
                &past[step],
                &mut future[0],
                &mut self.scratch,
                pacer,
            )?;
        }
        Ok(())
    }
}

impl Flow {
    fn zeros(shape: Shape, rows: usize) -> Self {
        let (units, gates) = (rows * shape.width(), rows * shape.row_width());
        Self {
            hidden: vec![0.0; units],
            memory: vec![0.0; units],
            input_sums: vec![0.0; gates],
            recurrent_sums: vec![0.0; gates],
        }
    }
}

impl Transposed {
    fn of(weights: &Weights, index: usize) -> Self {
        let (layer, columns) = (weights.shape.layer(index), weights.shape.row_width());
        let transpose = |matrix: &[f32]| {
            let mut transposed = Vec::with_capacity(matrix.len());
            for column in 0..columns {
                transposed.extend(matrix.chunks_exact(columns).map(|row| row[column]));
            }
            transposed
        };
        Self {
            input: transpose(if index == 0 {
                &[]
            } else {
                &weights.values[layer.input]
            }),
            recurrent: transpose(&weights.values[layer.recurrent]),
        }
    }
}

fn through_readout(
    weights: &Weights,
    end: &Frame,
    labels: &[f32],
    hidden_flow: &mut [f32],
    gradient: &mut [f32],
) -> f32 {
    let (readout, share) = (weights.shape.readout(), 1.0 / labels.len() as f32);
    let mut loss = 0.0;
    for ((hidden, label), flow) in end
        .outputs()
        .zip(labels)
        .zip(hidden_flow.chunks_mut(readout.len()))
    {
        let logit = weights.logit(hidden);
        loss += share * (logit.max(0.0) - logit * label + (-logit.abs()).exp().ln_1p());
        let derivative = share * (1.0 / (1.0 + (-logit).exp()) - label);
        gradient[readout.end] += derivative;
        for (unit, weight) in readout.clone().enumerate() {
            gradient[weight] += derivative * hidden[unit];
            flow[unit] = derivative * weights.values[weight];
        }
    }
    loss
}

/// Takes the flows back through one step.
struct StepBack<'a> {
    shape: Shape,
    transposed: &'a [Transposed],
    symbols: &'a [Symbol],
    before: &'a Frame,
    after: &'a Frame,
    flows: &'a mut [Flow],
    gradient: &'a mut [f32],
}

impl pulp::WithSimd for StepBack<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self {
            shape,
            transposed,
            symbols,
            before,
            after,
            flows,
            gradient,
        } = self;
        let (width, row_width) = (shape.width(), shape.row_width());
        for index in (0..shape.layers).rev() {
            let (lower_flows, flows) = flows.split_at_mut(index);
            let (flow, layer) = (&mut flows[0], shape.layer(index));
            let (old, new) = (before.layer(index), after.layer(index));
            for row in 0..symbols.len() {
                for unit in (0..width).step_by(LANES) {
                    let place = Place::new(shape, row, unit);
                    match shape.cell {
                        RnnCell::Gru => through_gru(place, &old, &new, flow),
                        RnnCell::Lstm => through_lstm(place, &old, &new, flow),
                    }
                }
            }

            let sums = match shape.cell {
                RnnCell::Gru => &flow.recurrent_sums,
                RnnCell::Lstm => &flow.input_sums,
            };
            let source = Left::Transposed(old.hidden);
            add_product::<S>(
                &mut gradient[shape.unpadded(layer.recurrent)],
                source,
                sums,
                row_width,
            );
            add_product::<S>(
                &mut flow.hidden,
                Left::Plain(sums),
                &transposed[index].recurrent,
                width,
            );

            for (sums, &symbol) in flow.input_sums.chunks(row_width).zip(symbols) {
                add(&mut gradient[layer.bias.clone()], sums);
                if index == 0 {
                    let row = layer.input.start + usize::from(symbol) * row_width;
                    add(&mut gradient[row..][..row_width], sums);
                }
            }
            if let Some(below) = lower_flows.last_mut() {
                let source = Left::Transposed(after.layer(index - 1).hidden);
                add_product::<S>(
                    &mut gradient[shape.unpadded(layer.input)],
                    source,
                    &flow.input_sums,
                    row_width,
                );
                let sums = Left::Plain(&flow.input_sums);
                add_product::<S>(&mut below.hidden, sums, &transposed[index].input, width);
            }
        }
    }
}

/// Leaves in `flow.hidden` the part that skips the matrices.
#[inline(always)]
fn through_gru(
    Place {
        unit,
        gates: [r, z, n, _],
    }: Place,
    old: &LayerValues<&[f32]>,
    new: &LayerValues<&[f32]>,
    flow: &mut Flow,
) {
    let (reset, update) = (Lanes::load(new.gates, r), Lanes::load(new.gates, z));
    let candidate = Lanes::load(new.gates, n);
    let at_hidden = Lanes::load(&flow.hidden, unit).flushed();
    let at_candidate = (at_hidden * (Lanes::ONE - update) * tanh_slope(candidate)).flushed();
    let at_update = at_hidden * (Lanes::load(old.hidden, unit) - candidate) * sigmoid_slope(update);
    let at_reset = at_candidate * Lanes::load(new.memory, unit) * sigmoid_slope(reset);
    for sums in [&mut flow.input_sums, &mut flow.recurrent_sums] {
        at_reset.store(sums, r);
        at_update.store(sums, z);
    }
    at_candidate.store(&mut flow.input_sums, n);
    (at_candidate * reset).store(&mut flow.recurrent_sums, n);
    (at_hidden * update).store(&mut flow.hidden, unit);
}

/// Both of a gate's sums take the same gradient, so only `flow.input_sums` is written.
#[inline(always)]
fn through_lstm(
    Place {
        unit,
        gates: [i, f, g, o],
    }: Place,
    old: &LayerValues<&[f32]>,
    new: &LayerValues<&[f32]>,
    flow: &mut Flow,
) {
    let (input, forget) = (Lanes::load(new.gates, i), Lanes::load(new.gates, f));
    let (candidate, output) = (Lanes::load(new.gates, g), Lanes::load(new.gates, o));
    let squashed = Lanes::load(new.memory, unit).tanh();
    let at_hidden = Lanes::load(&flow.hidden, unit).flushed();
    let at_memory =
        (Lanes::load(&flow.memory, unit) + at_hidden * output * tanh_slope(squashed)).flushed();
    let sums = &mut flow.input_sums;
    (at_memory * candidate * sigmoid_slope(input)).store(sums, i);
    (at_memory * Lanes::load(old.memory, unit) * sigmoid_slope(forget)).store(sums, f);
    (at_memory * input * tanh_slope(candidate)).store(sums, g);
    (at_hidden * squashed * sigmoid_slope(output)).store(sums, o);
    (at_memory * forget).store(&mut flow.memory, unit);
    Lanes::splat(0.0).store(&mut flow.hidden, unit);
}

#[inline(always)]
fn sigmoid_slope(value: Lanes) -> Lanes {
    value * (Lanes::ONE - value)
}

#[inline(always)]
fn tanh_slope(value: Lanes) -> Lanes {
    Lanes::ONE - value * value
}
