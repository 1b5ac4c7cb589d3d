//! The recipe that both backends follow: batches of one length, shortest first, under Adam.

use deepdfa_datasets::Traces;
use deepdfa_learner::{Device, Interruption, LearnError, Pacer, Progress, Run};
use rand::seq::SliceRandom;

use super::adam::Adam;
use super::backward::Tape;
use super::batch::Batch;
use super::forward::Frame;
#[cfg(feature = "candle")]
use super::module::{self, Module};
use super::weights::{Shape, Weights};
use super::{Rnn, RnnBackend};

/// An epoch's mean cross-entropy under which training has converged.
const CONVERGED_LOSS: f32 = 1e-4;

/// The loss has settled when its lowest value gains under `SETTLED_GAIN` an epoch over this many
/// epochs. That is DeepDFA's rule over twice the span, since a recurrent network's loss has spikes.
const SETTLED_EPOCHS: usize = 20;
const SETTLED_GAIN: f32 = 1e-4;
/// The loss is also flat before anything is learned, so it must be under this share of a guess's.
const SETTLED_SHARE: f32 = 0.25;

/// candle's backward pass recurses through every operation of every step.
const CANDLE_STACK_PER_LAYER_STEP: usize = 16 << 10;
const CANDLE_BASE_STACK: usize = 4 << 20;

/// candle keeps every intermediate value and its gradient, where a frame keeps a few.
const CANDLE_FRAMES_PER_STEP: usize = 10;

/// What to train, and where.
pub(crate) struct TrainingPlan {
    pub(crate) shape: Shape,
    pub(crate) epochs: usize,
    /// Stop too when the loss has settled under this.
    pub(crate) settles_under: Option<f32>,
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
    plan: &TrainingPlan,
    traces: &Traces,
    run: &Run<'_>,
) -> Result<(Rnn, Training), LearnError> {
    #[cfg(feature = "candle")]
    let device = module::open(plan.device)?;
    let mut indices: Vec<_> = traces.labelled().map(|example| example.index).collect();
    indices.shuffle(&mut run.rng(1));
    let batches = Batch::by_length(traces, indices);
    let stack = match plan.backend {
        RnnBackend::Fused => 0,
        RnnBackend::Candle => {
            let longest = batches.last().map_or(0, Batch::steps);
            CANDLE_BASE_STACK + longest * plan.shape.layers * CANDLE_STACK_PER_LAYER_STEP
        }
    };
    run.check_memory(stack + heap_bytes(plan, &batches))?;

    let weights = Weights::random(plan.shape, &mut run.rng(0));
    let (weights, training) = match plan.backend {
        RnnBackend::Fused => train_fused(weights, &batches, plan, run)?,
        #[cfg(not(feature = "candle"))]
        RnnBackend::Candle => return Err(LearnError::without_candle(plan.device)),
        #[cfg(feature = "candle")]
        RnnBackend::Candle => std::thread::scope(|scope| {
            let work = || train_on_candle(&weights, &batches, plan, &device, run);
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

/// The loss under which training has left the plateau where it only knows the classes' shares.
pub(crate) fn plateau_edge(traces: &Traces) -> f32 {
    let positive = traces.labelled().filter(|example| example.label).count() as f32
        / traces.labelled().count() as f32;
    let entropy: f32 = [positive, 1.0 - positive]
        .map(|share| -share * share.ln())
        .iter()
        .sum();
    SETTLED_SHARE * entropy
}

/// Training never ends on a spike: the last loss must be near the lowest.
fn has_settled(losses: &[f32], edge: f32) -> bool {
    let lowest = |losses: &[f32]| losses.iter().copied().fold(f32::INFINITY, f32::min);
    let Some((earlier, recent @ [.., last])) = losses.split_last_chunk::<SETTLED_EPOCHS>() else {
        return false;
    };
    let slack = SETTLED_GAIN * SETTLED_EPOCHS as f32;
    *last < edge && lowest(earlier) - lowest(recent) < slack && last - lowest(losses) < slack
}

fn heap_bytes(plan: &TrainingPlan, batches: &[Batch]) -> usize {
    let (frames_per_step, weight_copies) = match plan.backend {
        // A reused frame keeps the size of the widest batch that it has held.
        RnnBackend::Fused => (2, 5),
        RnnBackend::Candle => (CANDLE_FRAMES_PER_STEP, 12),
    };
    let frames = |batch: &Batch| (batch.steps() + 3) * Frame::len(plan.shape, batch.rows());
    let floats = frames_per_step * batches.iter().map(frames).max().unwrap_or(0)
        + weight_copies * plan.shape.stored_weights()
        + batches
            .iter()
            .map(|batch| 2 * batch.symbols.len() + 3 * batch.rows())
            .sum::<usize>();
    floats * size_of::<f32>()
}

fn train_fused(
    mut weights: Weights,
    batches: &[Batch],
    plan: &TrainingPlan,
    run: &Run<'_>,
) -> Result<(Weights, Training), LearnError> {
    let mut gradient = vec![0.0; weights.values.len()];
    let (mut adam, mut tape, mut pacer) =
        (Adam::new(gradient.len()), Tape::default(), Pacer::new(run));
    let training = run_epochs(batches, plan, run, |batch| {
        gradient.fill(0.0);
        let loss = tape.differentiate(&weights, &batches[batch], &mut gradient, &mut pacer)?;
        adam.step(&mut weights.values, &gradient);
        Ok(loss)
    })?;
    Ok((weights, training))
}

#[cfg(feature = "candle")]
fn train_on_candle(
    weights: &Weights,
    batches: &[Batch],
    plan: &TrainingPlan,
    device: &candle_core::Device,
    run: &Run<'_>,
) -> Result<(Weights, Training), LearnError> {
    let mut module = Module::new(weights, batches, device).map_err(LearnError::backend)?;
    let training = run_epochs(batches, plan, run, |batch| {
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
    plan: &TrainingPlan,
    run: &Run<'_>,
    mut descend: impl FnMut(usize) -> Result<f32, LearnError>,
) -> Result<Training, LearnError> {
    let rows: usize = batches.iter().map(Batch::rows).sum();
    let mut training = Training::default();
    let mut history = Vec::new();
    while training.epochs < plan.epochs
        && training.loss.is_none_or(|loss| loss >= CONVERGED_LOSS)
        && !plan
            .settles_under
            .is_some_and(|edge| has_settled(&history, edge))
    {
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
        history.push(loss);
        run.report(Progress::new(
            "epoch",
            training.epochs,
            Some(plan.epochs),
            format!("loss {loss:.4}"),
        ));
    }
    Ok(training)
}

#[cfg(all(test, feature = "candle"))]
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
                        &TrainingPlan {
                            shape,
                            epochs: 4,
                            settles_under: None,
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
    fn a_loss_settles_only_when_it_is_low_flat_and_not_on_a_spike() {
        let falling: Vec<_> = (0..40).map(|epoch| 0.1 - 0.001 * epoch as f32).collect();
        assert!(has_settled(&[0.05; 40], 0.17));
        assert!(!has_settled(&[0.05; SETTLED_EPOCHS], 0.17));
        assert!(!has_settled(&[0.69; 40], 0.17));
        assert!(!has_settled(&falling, 0.17));
        assert!(!has_settled(&[&[0.05; 40][..], &[0.1]].concat(), 0.17));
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
