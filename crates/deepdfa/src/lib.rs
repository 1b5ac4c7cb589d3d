//! Learn DFAs, rules, classifiers, Moore and Mealy machines and probabilistic automata from noisy traces.
//!
//! ```
//! use deepdfa::files::{ReadOptions, read_path};
//! use deepdfa::{LearnOptions, Model, Run, learn};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("model.json");
//!
//! let traces = read_path("samples/sessions.csv", &ReadOptions::default())?.traces;
//! let fit = learn(traces, &LearnOptions::default(), &Run::new(0))?;
//! assert_eq!(fit.report.states, 5);
//! assert_eq!(fit.model.suspects(&fit.training).len(), 12);
//! fit.model.save(&path)?;
//!
//! let model = Model::load(&path)?;
//! let new = read_path("samples/new-sessions.csv", &ReadOptions::default())?.traces;
//! assert!(model.predict(&new).outputs(0).eq([Some("accept")]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`learn`] is all that the command does between reading and printing. It learns the [`Kind`] that
//! the traces show, and a [`Model`] predicts,
//! explains and exports; a [`Monitor`] runs it on a live stream. A [`Run`] holds the seed, the limits on time and memory, and an observer
//! for progress and cancellation. Threads come from the current rayon pool. Each learner in
//! [`methods`] can also be called alone, for a typed report.

mod allowance;
mod changes;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod command;
mod comparison;
mod cross_validation;
mod edits;
mod error;
mod evaluation;
mod export;
mod fault;
mod learning;
mod levels;
pub mod memory;
pub mod methods;
mod model_files;
mod monitor;
pub mod notes;
mod prediction;
pub mod reports;
mod required;
mod rules;
mod saving;
mod sheet;
mod signs;
mod stepping;
mod summary;
mod surprise;
mod unmatched;

pub use allowance::Allowance;
pub use changes::Changes;
pub use comparison::{Difference, Incomparable};
pub use cross_validation::{CrossValidation, Spread};
pub use deepdfa_automata::{
    Alphabet, Automaton, AutomatonError, DotError, Emission, FormulaError, Kind, Likelihood,
    ModelFileError, Next, Output, Picture, ProductTooLarge, Regex, RegexError, Rule, RuleCounts,
    Rules, StateId, Symbol, Syntax, Table,
};
pub use deepdfa_datasets::{
    AtRate, ConfusionCell, Detection, Example, Explain, Message, Origin, Score, TraceError, Traces,
    classify,
};
pub use deepdfa_learner::{LearnError, Learned, Learner, Run};
pub use edits::Edit;
pub use error::WorkflowError;
pub use evaluation::{Evaluation, Suspect};
pub use export::{ExportError, ExportFormat, Exported};
pub use learning::{Fit, LearnOptions, Report, learn, rare_classes};
pub use model_files::{LoadError, Model};
pub use monitor::{Closing, Monitor, MonitorOptions, MonitorTotals, Notice, Status};
pub use prediction::{Breach, Explanation, Predictions};
pub use required::Contradicted;
pub use rules::RuleSummary;
pub use saving::write_atomically;
pub use surprise::{Expected, Surprise};
#[doc(inline)]
pub use {deepdfa_formats as files, deepdfa_learner as learner};
