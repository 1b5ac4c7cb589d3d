//! From flags to the library's options.

use crate::LearnOptions;
use crate::methods::{METHODS, Method};
use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::Serialize;

// All but the skipped ones are the method's settings, by name.
#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Methods")]
pub struct MethodFlags {
    /// How to learn
    #[arg(long, default_value = METHODS[0].name, value_parser = methods())]
    #[serde(skip)]
    method: Method,
    /// The model's size for deepdfa [default: 100] and generator [10]; the most that auto, sat and edsm may return
    #[arg(long, value_name = "N")]
    states: Option<usize>,
    /// deepdfa: train exactly this many epochs; lstar and generator: at most this many
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Fit every trace, or fail and say why
    #[arg(long)]
    #[serde(skip)]
    trust_labels: bool,
    /// deepdfa and lstar: where to train; cuda needs a build with `--features cuda` [default: cpu]
    #[arg(long, value_parser = ["cpu", "cuda"])]
    device: Option<String>,
    /// deepdfa and lstar: what computes the model on the CPU [default: fused]
    #[arg(long, value_parser = ["fused", "candle"])]
    backend: Option<String>,
    /// deepdfa: the loss of the paper's text, or of its released code [default: paper]
    #[arg(long, value_parser = ["paper", "released"])]
    loss: Option<String>,
    /// deepdfa: Adam's learning rate [default: 0.01]
    #[arg(long, value_name = "RATE", value_parser = finite)]
    learning_rate: Option<f64>,
    /// deepdfa: each epoch multiplies the temperature by this [default: 0.999]
    #[arg(long, value_name = "FACTOR", value_parser = finite)]
    cooling: Option<f64>,
    /// deepdfa: the standard deviation of the first weights [default: 0.1]
    #[arg(long, value_name = "DEVIATION", value_parser = finite)]
    initial_spread: Option<f64>,
    /// deepdfa: train on random batches of this many traces [default: a batch for each length]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// deepdfa: stop by 200 epochs as the paper's text does, or by the rule of its released code [default: paper]
    #[arg(long, value_parser = ["paper", "released"])]
    stopping: Option<String>,
    /// deepdfa: a DFA's outputs as in the paper's equations, or as in its released code [default: sigmoid]
    #[arg(long, value_parser = ["sigmoid", "softmax"])]
    head: Option<String>,
    /// sat: how the question is put to the solver [default: counterexample-guided]
    #[arg(long, value_parser = ["counterexample-guided", "breadth-first", "naive"])]
    encoding: Option<String>,
    /// lstar: the recurrent unit [default: gru]
    #[arg(long, value_parser = ["gru", "lstm"])]
    cell: Option<String>,
    /// lstar: 1 or 2 layers [default: 1]
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// lstar: the units in each layer [default: 30]
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// lstar: a time limit on extraction alone [default: 50]
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds)]
    extraction_seconds: Option<f64>,
}

/// JSON has no other numbers, and would pass them on as not given.
fn finite(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or("give a number")
}

fn methods() -> impl TypedValueParser<Value = Method> {
    let value = |method: &Method| PossibleValue::new(method.name).help(method.about);
    PossibleValuesParser::new(METHODS.iter().map(value)).try_map(|name| Method::named(&name))
}

impl MethodFlags {
    pub fn options(&self) -> Result<LearnOptions> {
        let mut options = LearnOptions::default();
        (options.method, options.trust_labels) = (self.method, self.trust_labels);
        options.settings = serde_json::from_value(serde_json::to_value(self)?)?;
        options.settings["encoding"] = self.encoding.as_ref().map(|e| e.replace('-', "_")).into();
        // Every method runs there.
        options.settings.retain(|_, value| value != "cpu");
        Ok(options)
    }
}
