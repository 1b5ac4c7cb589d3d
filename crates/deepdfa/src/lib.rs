//! Learn deterministic finite automata from noisy labelled traces.
//!
//! ```
//! use deepdfa::files::{ReadOptions, read_path};
//! use deepdfa::methods::{Auto, Verdict};
//! use deepdfa::{Learner, Run, load_model, save_model};
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("model.json");
//!
//! let traces = read_path("samples/sessions.csv", &ReadOptions::default())?.traces;
//! let learned = Auto::default().learn(&traces, &Run::new(0))?;
//! assert_eq!(learned.dfa.state_count(), 5);
//! assert_ne!(learned.report.verdict, Verdict::NoStructure);
//! save_model(&learned.dfa, &path)?;
//!
//! let model = load_model(&path)?;
//! assert!(model.accepts_names(["connect", "login", "open", "read", "close", "quit"]));
//! assert!(!model.accepts_names(["connect", "open"]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Run`] holds the seed, the limits on time and memory, and an observer for progress and
//! cancellation. Learners take their threads from the current rayon pool. [`classify`] and
//! [`Score`] apply a model to many traces at once.

mod model_files;

pub use deepdfa_automata::{
    Alphabet, AutomatonError, Dfa, DotError, ModelFileError, StateId, Symbol,
};
pub use deepdfa_datasets::learner::{LearnError, Learned, Learner, Run};
pub use deepdfa_datasets::{Example, Origin, Score, TraceError, Traces, classify, files, learner};
pub use model_files::{LoadError, load_model, save_model, write_atomically};

/// Every [`Learner`], with its settings and its report.
pub mod methods {
    pub use deepdfa_baselines::{
        Edsm, EdsmReport, EdsmSettings, Generator, GeneratorReport, GeneratorSettings, Lstar,
        LstarReport, LstarSettings, RnnBackend, RnnCell, Sat, SatEncoding, SatReport, SatSettings,
    };
    pub use deepdfa_model::{Backend, DeepDfa, DeepDfaReport, DeepDfaSettings, Loss};
    pub use deepdfa_search::{Auto, AutoReport, AutoSettings, Doubt, Ingredient, Stop, Verdict};
}
