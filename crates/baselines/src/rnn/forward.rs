//! One step of the network, for any number of traces side by side.

use deepdfa_automata::Symbol;
use deepdfa_learner::{Interruption, Pacer};

use super::RnnCell;
use super::lanes::{LANES, Lanes, Left, add, add_product};
use super::weights::{Shape, Weights};

/// What the network holds after a step, and what the backward pass needs of that step.
#[derive(Clone)]
pub(super) struct Frame {
    shape: Shape,
    rows: usize,
    values: Vec<f32>,
}

/// One layer of a frame. Each part has a row for each trace.
pub(super) struct LayerValues<Part> {
    pub(super) hidden: Part,
    /// An LSTM's memory, or the recurrent part of a GRU's candidate before its reset.
    pub(super) memory: Part,
    pub(super) gates: Part,
}

impl Frame {
    pub(super) fn len(shape: Shape, rows: usize) -> usize {
        shape.layers * rows * (2 * shape.width() + shape.row_width())
    }

    pub(super) fn zeros(shape: Shape, rows: usize) -> Self {
        let values = vec![0.0; Self::len(shape, rows)];
        Self {
            shape,
            rows,
            values,
        }
    }

    /// The inverse of [`Frame::state`].
    pub(super) fn of_state(shape: Shape, state: &[f32]) -> Self {
        let mut frame = Self::zeros(shape, 1);
        let parts = state.chunks(state.len() / shape.layers);
        for (layer, part) in frame.layers_mut().zip(parts) {
            let (memory, hidden) = part.split_at(part.len() - shape.width());
            layer.memory[..memory.len()].copy_from_slice(memory);
            layer.hidden.copy_from_slice(hidden);
        }
        frame
    }

    /// All that a frame of one row passes to the next. It ends with the top hidden vector.
    pub(super) fn state(&self) -> Vec<f32> {
        let mut state = Vec::new();
        for layer in (0..self.shape.layers).map(|layer| self.layer(layer)) {
            if self.shape.cell == RnnCell::Lstm {
                state.extend(layer.memory);
            }
            state.extend(layer.hidden);
        }
        state
    }

    /// Reuses the buffer for another number of rows. Its values are then arbitrary.
    pub(super) fn resize(&mut self, rows: usize) {
        self.rows = rows;
        self.values.resize(Self::len(self.shape, rows), 0.0);
    }

    /// The top layer's hidden vector for each row.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &[f32]> {
        self.layer(self.shape.layers - 1)
            .hidden
            .chunks(self.shape.width())
    }

    pub(super) fn layer(&self, layer: usize) -> LayerValues<&[f32]> {
        let (size, part) = (
            self.values.len() / self.shape.layers,
            self.rows * self.shape.width(),
        );
        let (hidden, rest) = self.values[layer * size..][..size].split_at(part);
        let (memory, gates) = rest.split_at(part);
        LayerValues {
            hidden,
            memory,
            gates,
        }
    }

    fn layers_mut(&mut self) -> impl Iterator<Item = LayerValues<&mut [f32]>> {
        let (size, part) = (
            self.values.len() / self.shape.layers,
            self.rows * self.shape.width(),
        );
        self.values.chunks_mut(size).map(move |layer| {
            let (hidden, rest) = layer.split_at_mut(part);
            let (memory, gates) = rest.split_at_mut(part);
            LayerValues {
                hidden,
                memory,
                gates,
            }
        })
    }
}

/// The frame after these symbols, which are indexed by step, then row.
pub(super) fn read(
    weights: &Weights,
    mut frame: Frame,
    symbols: &[Symbol],
    pacer: &mut Pacer<'_>,
) -> Result<Frame, Interruption> {
    let (mut next, mut scratch) = (frame.clone(), Vec::new());
    for symbols in symbols.chunks(frame.rows) {
        step(weights, symbols, &frame, &mut next, &mut scratch, pacer)?;
        std::mem::swap(&mut frame, &mut next);
    }
    Ok(frame)
}

/// Reads one symbol in each row.
pub(super) fn step(
    weights: &Weights,
    symbols: &[Symbol],
    before: &Frame,
    after: &mut Frame,
    scratch: &mut Vec<f32>,
    pacer: &mut Pacer<'_>,
) -> Result<(), Interruption> {
    let shape = weights.shape;
    pacer.spend(before.values.len() * shape.width() / LANES)?;
    scratch.resize(symbols.len() * shape.row_width(), 0.0);
    pulp::Arch::new().dispatch(Step {
        weights,
        symbols,
        before,
        after,
        scratch,
    });
    Ok(())
}

/// A closure would not be inlined into `pulp`'s choice of instruction set.
struct Step<'a> {
    weights: &'a Weights,
    symbols: &'a [Symbol],
    before: &'a Frame,
    after: &'a mut Frame,
    scratch: &'a mut [f32],
}

impl pulp::WithSimd for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self {
            weights,
            symbols,
            before,
            after,
            scratch,
        } = self;
        let shape = weights.shape;
        let (width, row_width) = (shape.width(), shape.row_width());
        let mut below: Option<&[f32]> = None;
        for (index, mut after) in after.layers_mut().enumerate() {
            let (layer, before) = (shape.layer(index), before.layer(index));
            let input = &weights.values[layer.input.clone()];
            for (gates, &symbol) in after.gates.chunks_mut(row_width).zip(symbols) {
                gates.copy_from_slice(&weights.values[layer.bias.clone()]);
                if below.is_none() {
                    add(gates, &input[usize::from(symbol) * row_width..]);
                }
            }
            if let Some(below) = below {
                let input = &weights.values[shape.unpadded(layer.input)];
                add_product::<S>(after.gates, Left::Plain(below), input, row_width);
            }
            let recurrent = &weights.values[shape.unpadded(layer.recurrent)];
            scratch.fill(0.0);
            add_product::<S>(scratch, Left::Plain(before.hidden), recurrent, row_width);
            for row in 0..symbols.len() {
                for unit in (0..width).step_by(LANES) {
                    let place = Place::new(shape, row, unit);
                    match shape.cell {
                        RnnCell::Gru => gru(place, scratch, &before, &mut after),
                        RnnCell::Lstm => lstm(place, scratch, &before, &mut after),
                    }
                }
            }
            below = Some(after.hidden);
        }
    }
}

/// Where a group of one row's units is, among hidden vectors and among each of the gates.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) unit: usize,
    pub(super) gates: [usize; 4],
}

impl Place {
    #[inline(always)]
    pub(super) fn new(shape: Shape, row: usize, unit: usize) -> Self {
        let (width, first) = (shape.width(), row * shape.row_width() + unit);
        Self {
            unit: row * width + unit,
            gates: [first, first + width, first + 2 * width, first + 3 * width],
        }
    }
}

#[inline(always)]
fn gru(
    Place {
        unit,
        gates: [r, z, n, _],
    }: Place,
    recurrent: &[f32],
    before: &LayerValues<&[f32]>,
    after: &mut LayerValues<&mut [f32]>,
) {
    let reset = (Lanes::load(after.gates, r) + Lanes::load(recurrent, r)).sigmoid();
    let update = (Lanes::load(after.gates, z) + Lanes::load(recurrent, z)).sigmoid();
    let recalled = Lanes::load(recurrent, n);
    let candidate = (Lanes::load(after.gates, n) + reset * recalled).tanh();
    let hidden = candidate + update * (Lanes::load(before.hidden, unit) - candidate);
    reset.store(after.gates, r);
    update.store(after.gates, z);
    candidate.store(after.gates, n);
    recalled.store(after.memory, unit);
    hidden.store(after.hidden, unit);
}

#[inline(always)]
fn lstm(
    Place {
        unit,
        gates: [i, f, g, o],
    }: Place,
    recurrent: &[f32],
    before: &LayerValues<&[f32]>,
    after: &mut LayerValues<&mut [f32]>,
) {
    let input = (Lanes::load(after.gates, i) + Lanes::load(recurrent, i)).sigmoid();
    let forget = (Lanes::load(after.gates, f) + Lanes::load(recurrent, f)).sigmoid();
    let candidate = (Lanes::load(after.gates, g) + Lanes::load(recurrent, g)).tanh();
    let output = (Lanes::load(after.gates, o) + Lanes::load(recurrent, o)).sigmoid();
    let memory = (forget * Lanes::load(before.memory, unit) + input * candidate).flushed();
    input.store(after.gates, i);
    forget.store(after.gates, f);
    candidate.store(after.gates, g);
    output.store(after.gates, o);
    memory.store(after.memory, unit);
    (output * memory.tanh()).store(after.hidden, unit);
}
