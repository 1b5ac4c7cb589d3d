//! The paper's training recipe.

mod settings;
mod stopping;

use deepdfa_automata::{Alphabet, Kind};
use deepdfa_datasets::{Traces, option_at};
use deepdfa_learner::{
    Conclusion, Device, LearnError, Learned, Learner, Network, Progress, Run, SettingError,
    classify_over, training_ending, training_set,
};
use rand::Rng;
use rand::seq::SliceRandom;
use serde::Serialize;

use crate::head::{Head, observation_count};
use crate::{Engine, Fused, Layout, Objective, Step, Weights};
pub use settings::{Activation, Backend, DeepDfaSettings, Loss};
use stopping::Convergence;
pub use stopping::Stopping;

const MIN_TEMPERATURE: f32 = 1e-5;

/// The paper's learner: train the relaxation, read off the automaton and minimise it.
#[derive(Debug, Clone)]
pub struct DeepDfa {
    settings: DeepDfaSettings,
}

/// How a run of [`DeepDfa`] went.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DeepDfaReport {
    /// The epochs that finished.
    pub epochs: usize,
    /// The last one's mean loss.
    pub loss: Option<f64>,
    /// The last one's temperature.
    pub temperature: f32,
    /// Whether it stopped because the loss converged.
    pub converged: bool,
}

impl Conclusion for DeepDfaReport {
    fn ending(&self) -> String {
        training_ending(self.converged, self.epochs)
    }
}

impl DeepDfa {
    /// Validates the settings.
    pub fn new(settings: DeepDfaSettings) -> Result<Self, SettingError> {
        settings.check()?;
        Ok(Self { settings })
    }

    /// `traces` are the `given` ones, in the kind whose head is trained.
    fn train(
        &self,
        mut engine: impl Engine,
        traces: &Traces,
        given: &Traces,
        run: &Run<'_>,
    ) -> Result<Learned<DeepDfaReport>, LearnError> {
        let settings = &self.settings;
        let mut step = Step {
            learning_rate: settings.learning_rate as f32,
            ..Step::default()
        };
        if settings.loss == Loss::Released {
            step.objective = Objective::DoubleSoftmax;
        }
        let convergence = Convergence::new(settings.stopping, traces, step.objective);
        let total = settings.epochs.or(convergence.most_epochs());
        let epochs = total.unwrap_or(stopping::MOST_EPOCHS);

        let (mut rng, mut losses) = (run.rng(1), Vec::new());
        let mut batches = self.batches(&engine, traces, &mut rng, run)?;
        let (mut interruption, mut converged) = (None, false);
        while losses.len() < epochs && !converged {
            let cooled = (settings.cooling as f32).powi(losses.len() as i32);
            step.temperature = cooled.max(MIN_TEMPERATURE);
            let mut epoch = || {
                if settings.batch_size.is_some() && !losses.is_empty() {
                    batches.clear();
                    batches = self.batches(&engine, traces, &mut rng, run)?;
                }
                self.descend(&mut engine, &batches, &step, run)
            };
            let loss = match epoch() {
                Err(LearnError::Interrupted(cause)) => {
                    interruption = Some(cause);
                    break;
                }
                loss => loss?,
            };
            losses.push(loss);
            converged = settings.epochs.is_none() && convergence.is_reached(&losses);
            let detail = format!("loss {loss:.4}");
            run.report(Progress::new("epoch", losses.len(), total, detail));
        }

        let Step { temperature, .. } = step;
        let report = DeepDfaReport {
            epochs: losses.len(),
            loss: losses.last().copied(),
            temperature,
            converged,
        };
        let weights = engine.weights()?;
        let network = Relaxation {
            alphabet: traces.alphabet().clone(),
            trained: weights.values().len(),
            weights: if given.kind() == traces.kind() {
                weights
            } else {
                weights.with_sigmoid()
            },
            temperature,
        };
        let automaton = network
            .weights
            .to_automaton(traces.alphabet(), traces.outputs());
        let mut learned = Learned::new(&automaton, given, report);
        learned.interruption = interruption;
        learned.network = (given.kind() == Kind::Dfa).then(|| Box::new(network) as _);
        Ok(learned)
    }

    /// An epoch's batches, each with the number of its observations.
    fn batches<E: Engine>(
        &self,
        engine: &E,
        traces: &Traces,
        rng: &mut impl Rng,
        run: &Run<'_>,
    ) -> Result<Vec<(E::Batch, usize)>, LearnError> {
        let mut batches = length_batches(traces);
        if let Some(size) = self.settings.batch_size {
            let mut members = batches.concat();
            members.shuffle(rng);
            batches = members.chunks(size).map(<[_]>::to_vec).collect();
        }
        let prepare = |members: &Vec<usize>| {
            run.check()?;
            let observations = observation_count(traces, members.iter().copied());
            Ok((engine.batch(traces, members)?, observations))
        };
        batches.iter().map(prepare).collect()
    }

    /// One epoch, and its loss as the stopping rule takes it.
    fn descend<E: Engine>(
        &self,
        engine: &mut E,
        batches: &[(E::Batch, usize)],
        step: &Step,
        run: &Run<'_>,
    ) -> Result<f64, LearnError> {
        // The released code weighs every batch alike.
        let averaged_together = match self.settings.stopping {
            Stopping::Paper => batches.len().max(1),
            Stopping::Released => 1,
        };
        let mut means = Vec::new();
        for batches in batches.chunks(averaged_together) {
            for (batch, _) in batches {
                engine.step_within(batch, step, run)?;
            }
            let observations: usize = batches.iter().map(|batch| batch.1).sum();
            means.push(engine.take_loss()? / observations.max(1) as f64);
        }
        Ok(means.iter().sum::<f64>() / means.len() as f64)
    }
}

impl Learner for DeepDfa {
    type Report = DeepDfaReport;

    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<DeepDfaReport>, LearnError> {
        if traces.kind() == Kind::Rules {
            let (setting, kind) = (option_at("method", "deepdfa"), Kind::Rules);
            return Err(LearnError::SettingNotForKind { setting, kind });
        }
        if traces.kind() == Kind::Pdfa {
            return Err(LearnError::NeedsObservations);
        }
        let traces = &*training_set(traces)?;
        if self.settings.loss == Loss::Released && traces.kind() != Kind::Dfa {
            let (setting, kind) = (option_at("loss", "released"), traces.kind());
            return Err(LearnError::SettingNotForKind { setting, kind });
        }
        let has_two_logits =
            self.settings.head == Activation::Softmax && traces.kind() == Kind::Dfa;
        let (given, classes) = (traces, has_two_logits.then(|| as_classes(traces)));
        let traces = classes.as_ref().unwrap_or(given);
        let (states, device) = (self.settings.states, self.settings.device);
        let is_fused = (self.settings.backend, device) == (Backend::Fused, Device::Cpu);
        run.check_memory(if is_fused {
            Fused::memory(traces, states, Layout::Shared)
        } else {
            candle_memory(traces, states, self.settings.batch_size)
        })?;
        let spread = self.settings.initial_spread as f32;
        let weights = Weights::random_for(traces, states, spread, &mut run.rng(0));
        // On a wide alphabet, drawing the weights and laying them out each take a while.
        run.check()?;
        match device {
            _ if is_fused => self.train(Fused::new(&weights), traces, given, run),
            #[cfg(feature = "candle")]
            _ => self.train(crate::Candle::new(&weights, device)?, traces, given, run),
            #[cfg(not(feature = "candle"))]
            _ => Err(LearnError::without_candle(device)),
        }
    }
}

/// A DFA's traces as a classifier's, which has a softmax over its two classes.
fn as_classes(traces: &Traces) -> Traces {
    let mut classes = traces
        .clone()
        .of_kind(Kind::Classifier, traces.outputs().clone());
    for index in 0..traces.len() {
        let copied = classes.set_observed(index, traces.observed(index));
        copied.expect("both kinds show one of these outputs for a trace");
    }
    classes
}

/// The informative traces in one batch for each length, shortest first, as the authors train.
/// Each batch is sorted, so that its shards keep common prefixes together.
pub fn length_batches(traces: &Traces) -> Vec<Vec<usize>> {
    let mut members: Vec<_> = traces.informative().collect();
    let length = |&member: &usize| traces.word(member).len();
    members.sort_by_key(|member| {
        (
            length(member),
            traces.word(*member),
            traces.observed(*member),
        )
    });
    let batches = members.chunk_by(|a, b| length(a) == length(b));
    batches.map(<[_]>::to_vec).collect()
}

/// candle keeps each step's products with all matrices, and a few tensors of that size beside them.
fn candle_memory(traces: &Traces, states: usize, batch_size: Option<usize>) -> usize {
    let steps = |batch: &Vec<usize>| {
        let members = batch_size.map_or(batch.len(), |size| size.min(traces.len()));
        members * traces.word(batch[0]).len()
    };
    let largest = length_batches(traces).iter().map(steps).max().unwrap_or(0);
    let rows = (4 * largest + 16 * states).saturating_mul(traces.alphabet().len() + 1);
    (rows + 16 * Head::of(traces).rows()).saturating_mul(states * size_of::<f32>())
}

/// The trained model before it is made crisp.
#[derive(Debug)]
struct Relaxation {
    alphabet: Alphabet,
    /// The number of weights that were trained.
    trained: usize,
    weights: Weights,
    temperature: f32,
}

impl Network for Relaxation {
    fn weights(&self) -> usize {
        self.trained
    }

    fn classify(&self, traces: &Traces) -> Result<Vec<bool>, LearnError> {
        classify_over(&self.alphabet, traces, |traces| {
            let mut engine = Fused::new(&self.weights);
            let batch = engine.batch(traces, &(0..traces.len()).collect::<Vec<_>>())?;
            let acceptance = engine.acceptance(&batch, self.temperature)?;
            Ok(acceptance.iter().map(|&p| p > 0.5).collect())
        })
    }
}
