//! Learn deterministic finite automata from noisy labelled traces.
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
//! assert!(model.dfa.accepts_names(["connect", "login", "open", "read", "close", "quit"]));
//! assert!(!model.dfa.accepts_names(["connect", "open"]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`learn`] is all that the command does between reading and printing, and a [`Model`] predicts,
//! explains and exports. A [`Run`] holds the seed, the limits on time and memory, and an observer
//! for progress and cancellation. Threads come from the current rayon pool. Each learner in
//! [`methods`] can also be called alone, for a typed report.

mod error;
mod evaluation;
mod export;
mod learning;
pub mod memory;
pub mod methods;
mod model_files;

pub use deepdfa_automata::{
    Alphabet, AutomatonError, Dfa, DotError, DotWarning, ModelFileError, StateId, Symbol,
};
pub use deepdfa_datasets::learner::{LearnError, Learned, Learner, Run};
pub use deepdfa_datasets::{Example, Origin, Score, TraceError, Traces, classify, files, learner};
pub use error::WorkflowError;
pub use evaluation::{Evaluation, Explanation};
pub use export::{ExportError, ExportFormat};
pub use learning::{Fit, LearnOptions, Report, learn};
pub use model_files::{LoadError, Model, load_model, save_model, write_atomically};
