//! The recipe that both backends follow: batches of one length, shortest first, under Adam.

use deepdfa_datasets::Traces;
use deepdfa_datasets::learner::{Device, Interruption, LearnError, Progress, Run};
use rand::seq::SliceRandom;

use super::adam::Adam;
use super::backward::Tape;
use super::batch::Batch;
use super::forward::Frame;
use super::module::{self, Module};
use super::weights::{Shape, Weights};
use super::{Rnn, RnnBackend};
use crate::budget::Pacer;

/// An epoch's mean cross-entropy under which training has converged.
const CONVERGED_LOSS: f32 = 1e-4;

/// candle's backward pass recurses through every operation of every step.
const CANDLE_STACK_PER_LAYER_STEP: usize = 16 << 10;
const CANDLE_BASE_STACK: usize = 4 << 20;

/// candle keeps every intermediate value and its gradient, where a frame keeps a few.
const CANDLE_FRAMES_PER_STEP: usize = 10;

/// What to train, and where.
pub(crate) struct Recipe {
    pub(crate) shape: Shape,
    pub(crate) epochs: usize,
    pub(crate) backend: RnnBackend,
    pub(crate) device: Device,
}

/// How training went.
#[derive(Default)]
pub(crate) struct Training {
    pub(crate) epochs: usize,
    /// The mean cross-entropy during the last whole epoch.
    pub(crate) loss: Option<f32>,
    pub(crate) interruption: Option<Interruption>,
}

#[derive(Debug, thiserror::Error)]
#[error("the network's training diverged, as it can on very long traces")]
struct Diverged;

/// Cut short, it returns the network as it stands.
pub(crate) fn train(
    recipe: &Recipe,
    traces: &Traces,
    run: &Run<'_>,
) -> Result<(Rnn, Training), LearnError> {
    let device = module::open(recipe.device)?;
    let mut indices: Vec<_> = traces.labelled().map(|example| example.index).collect();
    indices.shuffle(&mut run.rng(1));
    let batches = Batch::by_length(traces, indices);
    let stack = match recipe.backend {
        RnnBackend::Fused => 0,
        RnnBackend::Candle => {
            let longest = batches.last().map_or(0, Batch::steps);
            CANDLE_BASE_STACK + longest * recipe.shape.layers * CANDLE_STACK_PER_LAYER_STEP
        }
    };
    run.check_memory(stack + heap_bytes(recipe, &batches))?;

    let weights = Weights::random(recipe.shape, &mut run.rng(0));
    let (weights, training) = match recipe.backend {
        RnnBackend::Fused => train_fused(weights, &batches, recipe.epochs, run)?,
        RnnBackend::Candle => std::thread::scope(|scope| {
            let work = || train_on_candle(&weights, &batches, recipe.epochs, &device, run);
            let builder = std::thread::Builder::new().stack_size(stack);
            let thread = builder
                .spawn_scoped(scope, work)
                .map_err(LearnError::backend)?;
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?,
    };
    if !weights.values.iter().all(|weight| weight.is_finite()) {
        return Err(LearnError::backend(Diverged));
    }
    let alphabet = traces.alphabet().clone();
    Ok((Rnn { alphabet, weights }, training))
}

fn heap_bytes(recipe: &Recipe, batches: &[Batch]) -> usize {
    let (frames_per_step, weight_copies) = match recipe.backend {
        // A reused frame keeps the size of the widest batch that it has held.
        RnnBackend::Fused => (2, 5),
        RnnBackend::Candle => (CANDLE_FRAMES_PER_STEP, 12),
    };
    let frames = |batch: &Batch| (batch.steps() + 3) * Frame::len(recipe.shape, batch.rows());
    let floats = frames_per_step * batches.iter().map(frames).max().unwrap_or(0)
        + weight_copies * recipe.shape.stored_weights()
        + batches
            .iter()
            .map(|batch| 2 * batch.symbols.len() + 3 * batch.rows())
            .sum::<usize>();
    floats * size_of::<f32>()
}

fn train_fused(
    mut weights: Weights,
    batches: &[Batch],
    epochs: usize,
    run: &Run<'_>,
) -> Result<(Weights, Training), LearnError> {
    let mut gradient = vec![0.0; weights.values.len()];
    let (mut adam, mut tape, mut pacer) =
        (Adam::new(gradient.len()), Tape::default(), Pacer::new(run));
    let training = run_epochs(batches, epochs, run, |batch| {
        gradient.fill(0.0);
        let loss = tape.differentiate(&weights, &batches[batch], &mut gradient, &mut pacer)?;
        adam.step(&mut weights.values, &gradient);
        Ok(loss)
    })?;
    Ok((weights, training))
}

fn train_on_candle(
    weights: &Weights,
    batches: &[Batch],
    epochs: usize,
    device: &candle_core::Device,
    run: &Run<'_>,
) -> Result<(Weights, Training), LearnError> {
    let mut module = Module::new(weights, batches, device).map_err(LearnError::backend)?;
    let training = run_epochs(batches, epochs, run, |batch| {
        let mut states = module.start(batch).map_err(LearnError::backend)?;
        for step in 0..batches[batch].steps() {
            run.check()?;
            module
                .read(batch, step, &mut states)
                .map_err(LearnError::backend)?;
        }
        module.descend(batch, &states).map_err(LearnError::backend)
    })?;
    Ok((module.weights().map_err(LearnError::backend)?, training))
}

/// `descend` takes one step on the batch at a position, and returns that batch's mean loss.
fn run_epochs(
    batches: &[Batch],
    epochs: usize,
    run: &Run<'_>,
    mut descend: impl FnMut(usize) -> Result<f32, LearnError>,
) -> Result<Training, LearnError> {
    let rows: usize = batches.iter().map(Batch::rows).sum();
    let mut training = Training::default();
    while training.epochs < epochs && training.loss.is_none_or(|loss| loss >= CONVERGED_LOSS) {
        let losses = batches.iter().enumerate().map(|(position, batch)| {
            run.check()?;
            Ok(descend(position)? * batch.rows() as f32 / rows as f32)
        });
        let loss: f32 = match losses.sum() {
            Err(LearnError::Interrupted(interruption)) => {
                training.interruption = Some(interruption);
                break;
            }
            other => other?,
        };
        training.epochs += 1;
        training.loss = Some(loss);
        run.report(Progress::new(
            "epoch",
            training.epochs,
            Some(epochs),
            format!("loss {loss:.4}"),
        ));
    }
    Ok(training)
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{Alphabet, random_target};
    use deepdfa_datasets::sample_by_length;

    use super::*;
    use crate::RnnCell;

    /// candle derives its gradient itself, so this checks the fused forward pass, backward pass
    /// and optimiser together.
    fn assert_candle_matches_fused(device: Device) {
        let run = Run::new(3);
        let target = random_target(6, Alphabet::numbered(3).unwrap(), &mut run.rng(5)).unwrap();
        let traces = sample_by_length(&target, 0..=6, 60, &mut run.rng(6)).unwrap();
        for cell in [RnnCell::Gru, RnnCell::Lstm] {
            for (layers, hidden) in [(1, 5), (2, 20)] {
                let shape = Shape {
                    cell,
                    layers,
                    hidden,
                    symbols: 3,
                };
                let with = |backend, device| {
                    train(
                        &Recipe {
                            shape,
                            epochs: 4,
                            backend,
                            device,
                        },
                        &traces,
                        &run,
                    )
                    .unwrap()
                };
                let (fused, fused_training) = with(RnnBackend::Fused, Device::Cpu);
                let (candle, candle_training) = with(RnnBackend::Candle, device);
                let widest_gap = |other: &Weights| {
                    let pairs = fused.weights.values.iter().zip(&other.values);
                    pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
                };
                assert!(widest_gap(&Weights::random(shape, &mut run.rng(0))) > 5e-3);
                assert!(widest_gap(&candle.weights) < 5e-5, "{shape:?}");
                assert!(
                    (fused_training.loss.unwrap() - candle_training.loss.unwrap()).abs() < 1e-5
                );
                let in_use = fused.weights.values.iter().filter(|&&weight| weight != 0.0);
                assert_eq!(in_use.count(), shape.trained_weights());
            }
        }
    }

    #[test]
    fn candle_matches_fused_on_the_processor() {
        assert_candle_matches_fused(Device::Cpu);
    }

    #[test]
    #[cfg(feature = "cuda")]
    fn candle_matches_fused_on_cuda() {
        assert_candle_matches_fused(Device::Cuda);
    }
}
