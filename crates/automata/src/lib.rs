//! Finite automata of every [`Kind`]: minimisation, equivalence, benchmark targets and model files.
//!
//! ```
//! use deepdfa_automata::{Dfa, Tomita};
//!
//! let target = Tomita::new(5).unwrap().dfa();
//! let loaded = Dfa::from_json(&target.to_json()).unwrap();
//! assert!(loaded.accepts_names(["0", "1", "1", "0"]));
//! assert_eq!(loaded.separating_word(&target), None);
//! ```

mod alphabet;
mod automaton;
mod dfa;
mod dot;
mod equivalence;
mod error;
mod kind;
mod minimize;
mod model_file;
mod pfa;
mod picture;
mod probabilities;
mod regex;
mod targets;

pub use alphabet::{Alphabet, Symbol};
pub use automaton::{Automaton, Output, StateId};
pub use dfa::Dfa;
pub use dot::{DotError, DotWarning};
pub use error::AutomatonError;
pub use kind::Kind;
pub use model_file::ModelFileError;
pub use pfa::Pfa;
pub use picture::Picture;
pub use probabilities::{Likelihood, Next};
pub use regex::{Regex, RegexError};
pub use targets::{Tomita, random_target, uniform_target};
