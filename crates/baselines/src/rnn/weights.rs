//! A network's weights, in one buffer.

use std::ops::Range;

use rand::Rng;

use super::RnnCell;
use super::lanes::LANES;

/// The sizes of a network.
///
/// Hidden vectors are padded to whole groups of lanes. The padding's weights start at 0, so its
/// values and gradients are always 0.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) cell: RnnCell,
    pub(crate) layers: usize,
    pub(crate) hidden: usize,
    pub(crate) symbols: usize,
}

/// Where a layer's matrices are. Each row has the gates side by side: reset, update and
/// candidate in a GRU; input, forget, candidate and output in an LSTM.
pub(super) struct Layer {
    /// A row for each symbol, or for each unit of the layer below.
    pub(super) input: Range<usize>,
    pub(super) recurrent: Range<usize>,
    pub(super) bias: Range<usize>,
}

impl Shape {
    pub(super) fn width(self) -> usize {
        self.hidden.next_multiple_of(LANES)
    }

    pub(super) fn gates(self) -> usize {
        match self.cell {
            RnnCell::Gru => 3,
            RnnCell::Lstm => 4,
        }
    }

    pub(super) fn row_width(self) -> usize {
        self.gates() * self.width()
    }

    /// A matrix with a row for each unit, without the padding's rows.
    pub(super) fn unpadded(self, matrix: Range<usize>) -> Range<usize> {
        matrix.start..matrix.start + self.hidden * self.row_width()
    }

    pub(super) fn layer(self, layer: usize) -> Layer {
        let (start, inputs) = match layer.checked_sub(1) {
            None => (0, self.symbols),
            Some(below) => (self.layer(below).bias.end, self.width()),
        };
        let row = |row: usize| start + row * self.row_width();
        let bias_row = inputs + self.width();
        Layer {
            input: row(0)..row(inputs),
            recurrent: row(inputs)..row(bias_row),
            bias: row(bias_row)..row(bias_row + 1),
        }
    }

    /// A weight for each unit of the top layer. The output's bias follows, and ends the buffer.
    pub(super) fn readout(self) -> Range<usize> {
        let start = self.layer(self.layers - 1).bias.end;
        start..start + self.width()
    }

    pub(super) fn stored_weights(self) -> usize {
        self.readout().end + 1
    }

    pub(super) fn trained_weights(self) -> usize {
        let rows = self.symbols + (2 * self.layers - 1) * self.hidden + self.layers;
        rows * self.gates() * self.hidden + self.hidden + 1
    }
}

#[derive(Debug, Clone)]
pub(super) struct Weights {
    pub(super) shape: Shape,
    pub(super) values: Vec<f32>,
}

impl Weights {
    /// Uniform within 1/√hidden of 0, as PyTorch starts its recurrent layers.
    pub(super) fn random(shape: Shape, rng: &mut impl Rng) -> Self {
        let (hidden, row_width) = (shape.hidden, shape.row_width());
        let bound = (hidden as f32).sqrt().recip();
        let mut values = vec![0.0; shape.stored_weights()];
        let mut draw = |start: usize, length: usize| {
            for units in values[start..][..length].chunks_mut(shape.width()) {
                units
                    .iter_mut()
                    .take(hidden)
                    .for_each(|w| *w = rng.random_range(-bound..bound));
            }
        };
        for index in 0..shape.layers {
            let (layer, inputs) = (
                shape.layer(index),
                if index == 0 { shape.symbols } else { hidden },
            );
            draw(layer.input.start, inputs * row_width);
            draw(layer.recurrent.start, hidden * row_width);
            draw(layer.bias.start, row_width);
        }
        draw(shape.readout().start, shape.width() + 1);
        Self { shape, values }
    }

    /// The log-odds of acceptance, given the top layer's hidden vector.
    pub(super) fn logit(&self, hidden: &[f32]) -> f32 {
        let readout = self.shape.readout();
        let bias = self.values[readout.end];
        let products = self.values[readout].iter().zip(hidden).map(|(w, h)| w * h);
        bias + products.sum::<f32>()
    }
}
