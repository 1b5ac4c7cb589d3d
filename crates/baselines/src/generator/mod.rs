//! DFA Generator (Grachev, Lobanov, Smetannikov and Filchenkov, 2017): a transition tensor
//! trained one trace at a time.

mod network;

use deepdfa_datasets::{Example, Traces};
use deepdfa_learner::{
    Conclusion, Interruption, LearnError, Learned, Learner, Pacer, Progress, Run, SettingError,
    require_both_classes, training_ending, training_set,
};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use network::{GeneratorNetwork, Workspace};

/// One trace in this many is held out of each epoch.
const HELD_OUT_ONE_IN: usize = 10;

/// Training stops under this mean squared error on the held-out traces.
const TARGET_ERROR: f64 = 0.01;

/// DFA Generator. Cut short, it returns the automaton that it has so far.
#[derive(Debug, Clone)]
pub struct Generator {
    settings: GeneratorSettings,
}

/// The settings of [`Generator`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct GeneratorSettings {
    /// The states of the tensor, and so the most that the automaton can have.
    pub states: usize,
    /// The most epochs.
    pub epochs: usize,
}

impl Default for GeneratorSettings {
    fn default() -> Self {
        Self {
            states: 10,
            epochs: 200,
        }
    }
}

/// What a run of [`Generator`] did.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct GeneratorReport {
    /// The epochs that were finished.
    pub epochs: usize,
    /// The mean squared error on the traces held out of the last of them.
    pub held_out_error: Option<f64>,
    /// Whether that error fell under 0.01.
    pub converged: bool,
    /// Whether beliefs were rounded to symbols.
    pub rounded_beliefs: bool,
}

impl Conclusion for GeneratorReport {
    fn ending(&self) -> String {
        training_ending(self.converged, self.epochs)
    }
}

impl Generator {
    /// Checks the settings.
    pub fn new(settings: GeneratorSettings) -> Result<Self, SettingError> {
        SettingError::check("states", settings.states, 1..=10_000)?;
        SettingError::check("epochs", settings.epochs, 1..=usize::MAX)?;
        Ok(Self { settings })
    }

    fn train(
        &self,
        network: &mut GeneratorNetwork,
        traces: &Traces,
        run: &Run<'_>,
        report: &mut GeneratorReport,
    ) -> Result<(), Interruption> {
        let mut examples: Vec<_> = traces.labelled().collect();
        let held_out_count = (examples.len() / HELD_OUT_ONE_IN).max(1);
        let (mut rng, mut pacer) = (run.rng(1), Pacer::new(run));
        let mut workspace = Workspace::default();
        while report.epochs < self.settings.epochs && !report.converged {
            examples.shuffle(&mut rng);
            let (held_out, training) = examples.split_at(held_out_count);
            for example in training {
                network.train(example.word, example.label, &mut workspace, &mut pacer)?;
            }
            let mut error = 0.0;
            for example in held_out {
                let answer = network.answer(example.word, &mut workspace, &mut pacer)?;
                error +=
                    f64::from(answer - f32::from(example.label)).powi(2) / held_out.len() as f64;
            }
            report.epochs += 1;
            report.held_out_error = Some(error);
            report.converged = error < TARGET_ERROR;
            let (total, detail) = (Some(self.settings.epochs), format!("error {error:.4}"));
            run.report(Progress::new("epoch", report.epochs, total, detail));
        }
        Ok(())
    }
}

impl Learner for Generator {
    type Report = GeneratorReport;

    fn learn(
        &self,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<Learned<GeneratorReport>, LearnError> {
        require_both_classes(traces)?;
        let traces = &*training_set(traces)?;
        let (states, alphabet) = (self.settings.states, traces.alphabet());
        let longest = traces.labelled().map(|e| e.word.len()).max().unwrap_or(0);
        let network_bytes = GeneratorNetwork::bytes_to_train(states, alphabet.len(), longest);
        run.check_memory(network_bytes + traces.len() * size_of::<Example<'_>>())?;

        let mut network =
            GeneratorNetwork::new(states, alphabet, &mut run.rng(0), &mut Pacer::new(run))?;
        let mut report = GeneratorReport {
            rounded_beliefs: traces.has_beliefs(),
            ..GeneratorReport::default()
        };
        let interruption = self.train(&mut network, traces, run, &mut report).err();
        let learned = Learned::new(&network.to_dfa()?, traces, report);
        Ok(learned.interrupted_by(interruption).with_network(network))
    }
}
