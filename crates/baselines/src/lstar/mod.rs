//! L* extraction (Weiss, Goldberg and Yahav, 2018): train a recurrent network, then learn the
//! automaton that it has come to imitate.

mod angluin;
mod partition;
mod teacher;

use std::time::Duration;

use deepdfa_automata::Symbol;
use deepdfa_datasets::wording::count;
use deepdfa_datasets::{Score, Traces};
use deepdfa_learner::{
    Conclusion, Device, LearnError, Learned, Learner, Pacer, Run, SettingError,
    require_both_classes, training_set,
};
use serde::{Deserialize, Serialize};

use crate::rnn::{self, RnnBackend, RnnCell, Shape, TrainingPlan};
use teacher::{Abstraction, NetworkOracle};

/// Training may use this share of a run's time limit, so that there is time to extract.
const TRAINING_SHARE: f64 = 0.75;

/// Scoring the network may use this share of what training leaves.
const SCORING_SHARE: f64 = 0.5;

/// L* extraction from a GRU or an LSTM. Cut short, it returns its last hypothesis.
#[derive(Debug, Clone)]
pub struct Lstar {
    settings: LstarSettings,
}

/// The settings of [`Lstar`]. The default network is GRU(1, 30).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct LstarSettings {
    /// The recurrent unit.
    pub cell: RnnCell,
    /// 1 or 2.
    pub layers: usize,
    /// The units in each layer.
    pub hidden: usize,
    /// The most epochs of training.
    pub epochs: usize,
    /// Also stop once the network has learned most of the labels and its loss has settled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub until_settled: bool,
    /// A limit on extraction alone, which never ends if the network imitates no automaton.
    pub extraction_seconds: f64,
    /// Where the network trains. Extraction always runs on the processor.
    pub device: Device,
    /// What trains it on the processor. On CUDA it is always candle.
    pub cpu_backend: RnnBackend,
}

impl Default for LstarSettings {
    fn default() -> Self {
        Self {
            cell: RnnCell::Gru,
            layers: 1,
            hidden: 30,
            epochs: 200,
            until_settled: false,
            extraction_seconds: 50.0,
            device: Device::Cpu,
            cpu_backend: RnnBackend::Fused,
        }
    }
}

/// What a run of [`Lstar`] did.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LstarReport {
    /// The epochs that were finished.
    pub epochs: usize,
    /// The mean cross-entropy during the last of them.
    pub loss: Option<f32>,
    /// The share of the training traces that the network gets right, if there was time to see.
    pub network_accuracy: Option<f64>,
    /// The share of them that the automaton gets right.
    pub automaton_accuracy: f64,
    /// The entries of the observation table that the network was asked for.
    pub membership_queries: usize,
    /// The hypotheses that were put to it.
    pub equivalence_queries: usize,
    /// The refinements of the partition of its states.
    pub refinements: usize,
    /// The wall time of training.
    pub training_seconds: f64,
    /// The wall time of extraction.
    pub extraction_seconds: f64,
    /// Whether beliefs were rounded to symbols.
    pub rounded_beliefs: bool,
}

impl Conclusion for LstarReport {
    fn ending(&self) -> String {
        "no word was found on which the automaton and the network differ".to_owned()
    }

    fn findings(&self) -> Vec<(&'static str, String)> {
        let (epochs, seconds) = (count(self.epochs, "epoch"), self.extraction_seconds);
        let phases = format!("{epochs} of training, then {seconds:.1} s of extraction");
        vec![("network", phases)]
    }
}

impl Lstar {
    /// Checks the settings.
    pub fn new(settings: LstarSettings) -> Result<Self, SettingError> {
        SettingError::check("layers", settings.layers, 1..=2)?;
        SettingError::check("hidden", settings.hidden, 1..=1_000_000)?;
        SettingError::check("epochs", settings.epochs, 1..=usize::MAX)?;
        let seconds = settings.extraction_seconds;
        SettingError::check("extraction_seconds", seconds, 0.001..=1e9)?;
        Ok(Self { settings })
    }

    fn plan(&self, traces: &Traces) -> TrainingPlan {
        let settings = &self.settings;
        TrainingPlan {
            shape: Shape {
                cell: settings.cell,
                layers: settings.layers,
                hidden: settings.hidden,
                symbols: traces.alphabet().len(),
            },
            epochs: settings.epochs,
            settles_under: settings.until_settled.then(|| rnn::plateau_edge(traces)),
            backend: match settings.device {
                Device::Cpu => settings.cpu_backend,
                _ => RnnBackend::Candle,
            },
            device: settings.device,
        }
    }
}

impl Learner for Lstar {
    type Report = LstarReport;

    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<LstarReport>, LearnError> {
        require_both_classes(traces)?;
        let traces = &*training_set(traces)?;
        let started = run.elapsed();
        let training_run = share_of_time_left(run, TRAINING_SHARE);
        let (rnn, training) = rnn::train(&self.plan(traces), traces, &training_run)?;
        let trained = run.elapsed();
        let scoring_run = share_of_time_left(run, SCORING_SHARE);
        let answers = rnn.answers(traces, &mut Pacer::new(&scoring_run)).ok();

        let extraction_started = run.elapsed();
        let deadline =
            extraction_started + Duration::from_secs_f64(self.settings.extraction_seconds);
        let run = &run.with_time_limit(deadline.min(run.time_limit().unwrap_or(deadline)));
        let mut oracle = NetworkOracle::new(&rnn, run);
        let shortest = shortest_of_each_class(traces);
        let mut abstraction = Abstraction::new(NetworkOracle::new(&rnn, run), shortest, run);
        let extraction = angluin::learn(traces.alphabet(), &mut oracle, &mut abstraction, run)?;

        let report = LstarReport {
            epochs: training.epochs,
            loss: training.loss,
            network_accuracy: answers.map(|answers| Score::of_answers(&answers, traces).accuracy()),
            automaton_accuracy: Score::of(&extraction.dfa, traces).accuracy(),
            membership_queries: oracle.queries,
            equivalence_queries: extraction.hypotheses,
            refinements: abstraction.refinements(),
            training_seconds: (trained - started).as_secs_f64(),
            extraction_seconds: (run.elapsed() - extraction_started).as_secs_f64(),
            rounded_beliefs: traces.has_beliefs(),
        };
        let interruption = extraction.interruption.or(training.interruption);
        Ok(Learned::new(&extraction.dfa, traces, report)
            .interrupted_by(interruption)
            .with_network(rnn))
    }
}

fn share_of_time_left<'a>(run: &Run<'a>, share: f64) -> Run<'a> {
    run.time_limit().map_or(*run, |limit| {
        run.with_time_limit(limit - limit.saturating_sub(run.elapsed()).mul_f64(1.0 - share))
    })
}

fn shortest_of_each_class(traces: &Traces) -> Vec<&[Symbol]> {
    let shortest = |label| {
        let words = traces
            .labelled()
            .filter(|e| e.label == label)
            .map(|e| e.word);
        words.min_by_key(|&word| (word.len(), word))
    };
    [true, false].into_iter().filter_map(shortest).collect()
}
