//! From flags to a validated learner.

use std::fmt;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use deepdfa::learner::Device;
use deepdfa::methods::{
    Auto, AutoSettings, Backend, DeepDfa, DeepDfaSettings, Edsm, EdsmSettings, Generator,
    GeneratorSettings, Loss, Lstar, LstarSettings, RnnBackend, RnnCell, Sat, SatEncoding,
    SatSettings,
};

use super::account::{Configured, configured};
use crate::input::one_of;

const DEVICES: &[(&str, Device)] = &[("cpu", Device::Cpu), ("cuda", Device::Cuda)];
const BACKENDS: &[(&str, Backend)] = &[("fused", Backend::Fused), ("candle", Backend::Candle)];
const LOSSES: &[(&str, Loss)] = &[("paper", Loss::Paper), ("released", Loss::Released)];
const CELLS: &[(&str, RnnCell)] = &[("gru", RnnCell::Gru), ("lstm", RnnCell::Lstm)];
const ENCODINGS: &[(&str, SatEncoding)] = &[
    ("counterexample-guided", SatEncoding::CounterexampleGuided),
    ("breadth-first", SatEncoding::BreadthFirst),
    ("naive", SatEncoding::Naive),
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    /// Finds the size and the wrong labels by itself, and says how far to trust the result
    Auto,
    /// The paper's recipe: one training run of a fixed size
    Deepdfa,
    /// A smallest automaton that fits every trace
    Sat,
    /// State merging: fast, and fits every trace
    Edsm,
    /// Train a recurrent network, then extract an automaton from it with L*
    Lstar,
    /// DFA Generator
    Generator,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.to_possible_value().ok_or(fmt::Error)?;
        f.write_str(value.get_name())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Methods")]
pub struct MethodFlags {
    /// How to learn
    #[arg(long, value_enum, default_value_t = Method::Auto)]
    pub method: Method,
    /// The model's size for deepdfa [default: 100] and generator [10]; the most that auto, sat and edsm may return
    #[arg(long, value_name = "N")]
    states: Option<usize>,
    /// deepdfa: train exactly this many epochs; lstar and generator: at most this many
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Fit every trace, or fail and say why
    #[arg(long)]
    pub trust_labels: bool,
    /// deepdfa and lstar: where to train; cuda needs a build with `--features cuda` [default: cpu]
    #[arg(long, value_parser = one_of(DEVICES))]
    device: Option<Device>,
    /// deepdfa and lstar: what computes the model on the CPU [default: fused]
    #[arg(long, value_parser = one_of(BACKENDS))]
    backend: Option<Backend>,
    /// deepdfa: the loss of the paper's text, or of its released code [default: paper]
    #[arg(long, value_parser = one_of(LOSSES))]
    loss: Option<Loss>,
    /// sat: how the question is put to the solver [default: counterexample-guided]
    #[arg(long, value_parser = one_of(ENCODINGS))]
    encoding: Option<SatEncoding>,
    /// lstar: the recurrent unit [default: gru]
    #[arg(long, value_parser = one_of(CELLS))]
    cell: Option<RnnCell>,
    /// lstar: 1 or 2 layers [default: 1]
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// lstar: the units in each layer [default: 30]
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// lstar: a time limit on extraction alone [default: 50]
    #[arg(long, value_name = "SECONDS")]
    extraction_seconds: Option<f64>,
}

impl MethodFlags {
    pub fn learner(&self) -> Result<Box<dyn Configured>> {
        self.check_flags_apply()?;
        match self.method {
            Method::Auto => configured(Auto::new, |settings: &mut AutoSettings| {
                settings.states = self.states;
                settings.trust_labels = self.trust_labels;
            }),
            Method::Deepdfa => configured(DeepDfa::new, |settings: &mut DeepDfaSettings| {
                set(&mut settings.states, self.states);
                set(&mut settings.device, self.device);
                set(&mut settings.backend, self.backend);
                set(&mut settings.loss, self.loss);
                settings.epochs = self.epochs;
            }),
            Method::Sat => configured(Sat::new, |settings: &mut SatSettings| {
                set(&mut settings.encoding, self.encoding);
                settings.max_states = self.states;
            }),
            Method::Edsm => configured(Edsm::new, |settings: &mut EdsmSettings| {
                settings.max_states = self.states;
            }),
            Method::Lstar => configured(Lstar::new, |settings: &mut LstarSettings| {
                set(&mut settings.cell, self.cell);
                set(&mut settings.layers, self.layers);
                set(&mut settings.hidden, self.hidden);
                set(&mut settings.epochs, self.epochs);
                set(&mut settings.extraction_seconds, self.extraction_seconds);
                set(&mut settings.device, self.device);
                set(
                    &mut settings.cpu_backend,
                    self.uses_candle().then_some(RnnBackend::Candle),
                );
            }),
            Method::Generator => configured(Generator::new, |settings: &mut GeneratorSettings| {
                set(&mut settings.states, self.states);
                set(&mut settings.epochs, self.epochs);
            }),
        }
    }

    /// A flag that the method would ignore is a mistake, and better found now.
    fn check_flags_apply(&self) -> Result<()> {
        use Method::{Auto, Deepdfa, Edsm, Generator, Lstar, Sat};
        let flags: &[(&str, bool, &[Method])] = &[
            (
                "--states",
                self.states.is_some(),
                &[Auto, Deepdfa, Sat, Edsm, Generator],
            ),
            (
                "--epochs",
                self.epochs.is_some(),
                &[Deepdfa, Lstar, Generator],
            ),
            (
                "--device cuda",
                self.device == Some(Device::Cuda),
                &[Deepdfa, Lstar],
            ),
            ("--backend", self.backend.is_some(), &[Deepdfa, Lstar]),
            ("--loss", self.loss.is_some(), &[Deepdfa]),
            ("--encoding", self.encoding.is_some(), &[Sat]),
            ("--cell", self.cell.is_some(), &[Lstar]),
            ("--layers", self.layers.is_some(), &[Lstar]),
            ("--hidden", self.hidden.is_some(), &[Lstar]),
            (
                "--extraction-seconds",
                self.extraction_seconds.is_some(),
                &[Lstar],
            ),
        ];
        for &(flag, is_given, methods) in flags {
            let names: Vec<_> = methods.iter().map(Method::to_string).collect();
            ensure!(
                !is_given || methods.contains(&self.method),
                "{flag} does not apply to --method {}, only to {}",
                self.method,
                names.join(", ")
            );
        }
        Ok(())
    }

    pub fn rounds_beliefs(&self) -> bool {
        !matches!(self.method, Method::Auto | Method::Deepdfa)
    }

    pub fn uses_candle(&self) -> bool {
        self.backend == Some(Backend::Candle)
    }
}

fn set<T>(setting: &mut T, flag: Option<T>) {
    if let Some(value) = flag {
        *setting = value;
    }
}
