//! GRU and LSTM classifiers: one hidden state in, one answer out.
//!
//! Training runs on candle, or on fused loops that compute the same thing faster on a processor.
//! A trained network always runs on those loops, since extraction steps one vector at a time.

mod adam;
mod backward;
mod batch;
mod forward;
mod lanes;
#[cfg(feature = "candle")]
mod module;
mod training;
mod weights;

use deepdfa_automata::{Alphabet, Symbol};
use deepdfa_datasets::Traces;
use deepdfa_learner::{Interruption, LearnError, Network, Pacer, Run, classify_over};
use serde::{Deserialize, Serialize};

use batch::Batch;
use forward::Frame;
pub(crate) use training::{TrainingPlan, plateau_edge, train};
pub(crate) use weights::Shape;
use weights::Weights;

/// The recurrent unit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RnnCell {
    /// A gated recurrent unit.
    #[default]
    Gru,
    /// Long short-term memory.
    Lstm,
}

/// What computes a recurrent network's gradient. Both follow one recipe from the same weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RnnBackend {
    /// Loops written for the processor.
    Fused,
    /// candle's automatic differentiation, on either device.
    Candle,
}

/// A trained classifier.
#[derive(Debug)]
pub(crate) struct Rnn {
    alphabet: Alphabet,
    weights: Weights,
}

impl Rnn {
    /// The state before any symbol: each layer's hidden vector and, in an LSTM, its memory.
    pub(crate) fn initial_state(&self) -> Vec<f32> {
        Frame::zeros(self.weights.shape, 1).state()
    }

    /// The state after reading on from `state`.
    pub(crate) fn read(
        &self,
        state: &[f32],
        word: &[Symbol],
        pacer: &mut Pacer<'_>,
    ) -> Result<Vec<f32>, Interruption> {
        let start = Frame::of_state(self.weights.shape, state);
        Ok(forward::read(&self.weights, start, word, pacer)?.state())
    }

    /// The answer for a word that ends in this state.
    pub(crate) fn accepts(&self, state: &[f32]) -> bool {
        let width = self.weights.shape.width();
        self.weights.logit(&state[state.len() - width..]) > 0.0
    }

    /// An answer for each trace.
    pub(crate) fn answers(
        &self,
        traces: &Traces,
        pacer: &mut Pacer<'_>,
    ) -> Result<Vec<bool>, Interruption> {
        let mut answers = vec![false; traces.len()];
        for batch in Batch::by_length(traces, (0..traces.len()).collect()) {
            let start = Frame::zeros(self.weights.shape, batch.rows());
            let end = forward::read(&self.weights, start, &batch.symbols, pacer)?;
            for (&index, hidden) in batch.traces.iter().zip(end.outputs()) {
                answers[index] = self.weights.logit(hidden) > 0.0;
            }
        }
        Ok(answers)
    }
}

impl Network for Rnn {
    fn weights(&self) -> usize {
        self.weights.shape.trained_weights()
    }

    fn classify(&self, traces: &Traces) -> Result<Vec<bool>, LearnError> {
        classify_over(&self.alphabet, traces, |traces| {
            Ok(self.answers(traces, &mut Pacer::new(&Run::new(0)))?)
        })
    }
}
