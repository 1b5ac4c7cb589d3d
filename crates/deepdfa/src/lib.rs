//! Learn deterministic finite automata from noisy labelled traces.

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
}
