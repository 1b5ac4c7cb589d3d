//! The paper's training recipe.

use deepdfa_automata::{Alphabet, Kind};
use deepdfa_datasets::Traces;
use deepdfa_datasets::learner::{
    Conclusion, Device, LearnError, Learned, LearnedAutomaton, Learner, Network, Progress, Run,
    SettingError, classify_over, require_both_classes, training_ending, training_set,
};
use serde::{Deserialize, Serialize};

use crate::head::{Head, observation_count};
use crate::{Engine, Fused, Layout, Objective, Step, Weights};

const START_DEVIATION: f32 = 0.1;
const COOLING: f32 = 0.999;
const MIN_TEMPERATURE: f32 = 1e-5;
const MAX_EPOCHS: usize = 200;
const MAX_STATES: usize = 4096;

/// The loss has converged when it gains under `CONVERGED_GAIN` an epoch over this many epochs.
const CONVERGED_EPOCHS: usize = 10;
const CONVERGED_GAIN: f64 = 1e-4;
/// The loss is also flat before anything is learned, so it must be under this share of a guess's.
const CONVERGED_SHARE: f64 = 0.25;

/// The paper's learner: train the relaxation, read off the automaton and minimise it.
#[derive(Debug, Clone)]
pub struct DeepDfa {
    settings: DeepDfaSettings,
}

/// Settings for [`DeepDfa`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DeepDfaSettings {
    /// The model's states, from 1 to 4,096. Several times the target's works best.
    pub states: usize,
    /// Train exactly this many epochs, instead of to convergence or 200.
    pub epochs: Option<usize>,
    /// What computes the model on the CPU. CUDA always uses candle.
    pub backend: Backend,
    /// Where it runs.
    pub device: Device,
    /// What it minimises.
    pub loss: Loss,
}

impl Default for DeepDfaSettings {
    fn default() -> Self {
        Self {
            states: 100,
            epochs: None,
            backend: Backend::Fused,
            device: Device::Cpu,
            loss: Loss::Paper,
        }
    }
}

/// What computes the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Backend {
    /// [`Fused`].
    Fused,
    /// The candle module. Needs the `candle` feature.
    Candle,
}

/// The paper and its released code minimise different losses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Loss {
    /// Binary cross-entropy.
    Paper,
    /// [`Objective::DoubleSoftmax`].
    Released,
}

/// How a run of [`DeepDfa`] went.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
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
        SettingError::check("states", settings.states, 1..=MAX_STATES)?;
        SettingError::check("epochs", settings.epochs.unwrap_or(1), 1..=1_000_000)?;
        Ok(Self { settings })
    }

    fn train(
        &self,
        mut engine: impl Engine,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<LearnedAutomaton<DeepDfaReport>, LearnError> {
        let prepare = |members: &Vec<usize>| {
            run.check()?;
            engine.batch(traces, members)
        };
        let batches = length_batches(traces);
        let batches: Vec<_> = batches.iter().map(prepare).collect::<Result<_, _>>()?;
        let mut step = Step::default();
        if self.settings.loss == Loss::Released {
            step.objective = Objective::DoubleSoftmax;
        }
        let observations = observation_count(traces, 0..traces.len()) as f64;
        let plateau = plateau_edge(traces, step.objective);
        let epochs = self.settings.epochs.unwrap_or(MAX_EPOCHS);

        let mut losses = Vec::new();
        let (mut interruption, mut converged) = (None, false);
        while losses.len() < epochs && !converged {
            step.temperature = COOLING.powi(losses.len() as i32).max(MIN_TEMPERATURE);
            let descend = |batch| engine.step_within(batch, &step, run);
            match batches.iter().try_for_each(descend) {
                Err(LearnError::Interrupted(cause)) => {
                    interruption = Some(cause);
                    break;
                }
                epoch => epoch?,
            }
            let loss = engine.take_loss()? / observations;
            losses.push(loss);
            converged = self.settings.epochs.is_none() && loss < plateau && is_flat(&losses);
            let detail = format!("loss {loss:.4}");
            run.report(Progress::new("epoch", losses.len(), Some(epochs), detail));
        }

        let Step { temperature, .. } = step;
        let report = DeepDfaReport {
            epochs: losses.len(),
            loss: losses.last().copied(),
            temperature,
            converged,
        };
        let network = Relaxation {
            alphabet: traces.alphabet().clone(),
            weights: engine.weights()?,
            temperature,
        };
        let automaton = network
            .weights
            .to_automaton(traces.alphabet(), traces.outputs());
        let mut learned = LearnedAutomaton::new(&automaton, traces, report);
        learned.interruption = interruption;
        learned.network = (traces.kind() == Kind::Dfa).then(|| Box::new(network) as _);
        Ok(learned)
    }
}

impl Learner for DeepDfa {
    type Report = DeepDfaReport;

    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<DeepDfaReport>, LearnError> {
        require_both_classes(traces)?;
        self.learn_automaton(traces, run)?.into_dfa()
    }

    fn learn_automaton(
        &self,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<LearnedAutomaton<DeepDfaReport>, LearnError> {
        if traces.kind() == Kind::Pdfa {
            return Err(LearnError::NeedsObservations);
        }
        let traces = &*training_set(traces)?;
        if self.settings.loss == Loss::Released && traces.kind() != Kind::Dfa {
            let (setting, kind) = ("loss = released", traces.kind());
            return Err(LearnError::SettingNotForKind { setting, kind });
        }
        let (states, device) = (self.settings.states, self.settings.device);
        let is_fused = (self.settings.backend, device) == (Backend::Fused, Device::Cpu);
        run.check_memory(if is_fused {
            Fused::memory(traces, states, Layout::Shared)
        } else {
            candle_memory(traces, states)
        })?;
        let weights = Weights::random_for(traces, states, START_DEVIATION, &mut run.rng(0));
        // On a wide alphabet, drawing the weights and laying them out each take a while.
        run.check()?;
        match device {
            _ if is_fused => self.train(Fused::new(&weights), traces, run),
            #[cfg(feature = "candle")]
            _ => self.train(crate::Candle::new(&weights, device)?, traces, run),
            #[cfg(not(feature = "candle"))]
            _ => Err(LearnError::without_candle(device)),
        }
    }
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

/// The loss under which training has left the plateau where it only knows the outputs' shares.
fn plateau_edge(traces: &Traces, objective: Objective) -> f64 {
    let counts = traces.output_counts();
    let total = counts.iter().sum::<usize>() as f32;
    let loss = |p| f64::from(objective.loss_and_derivative(p, counts.len()).0);
    let shares = counts.iter().map(|&count| count as f32 / total);
    let guess: f64 = shares.map(|share| f64::from(share) * loss(share)).sum();
    loss(1.0) + CONVERGED_SHARE * (guess - loss(1.0))
}

fn is_flat(losses: &[f64]) -> bool {
    let recent = losses.last_chunk::<{ CONVERGED_EPOCHS + 1 }>();
    recent.is_some_and(|[first, .., last]| {
        (first - last).abs() < CONVERGED_GAIN * CONVERGED_EPOCHS as f64
    })
}

/// candle keeps each step's products with all matrices, and a few tensors of that size beside them.
fn candle_memory(traces: &Traces, states: usize) -> usize {
    let steps = |batch: &Vec<usize>| batch.len() * traces.word(batch[0]).len();
    let largest = length_batches(traces).iter().map(steps).max().unwrap_or(0);
    let rows = (4 * largest + 16 * states).saturating_mul(traces.alphabet().len() + 1);
    (rows + 16 * Head::of(traces).rows()).saturating_mul(states * size_of::<f32>())
}

/// The trained model before it is made crisp.
#[derive(Debug)]
struct Relaxation {
    alphabet: Alphabet,
    weights: Weights,
    temperature: f32,
}

impl Network for Relaxation {
    fn weights(&self) -> usize {
        self.weights.values().len()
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
