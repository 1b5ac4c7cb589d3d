//! Finite automata of every [`Kind`]: minimisation, equivalence, formulas, benchmark targets and model files.
//!
//! ```
//! use deepdfa_automata::{Automaton, Tomita};
//!
//! let target = Tomita::new(5).unwrap().dfa();
//! let (loaded, _) = Automaton::from_json(&target.to_json(&Default::default())).unwrap();
//! assert!(loaded.accepts_names(["0", "1", "1", "0"]));
//! assert_eq!(loaded.separating_word(&target), None);
//! ```

mod alarms;
mod alphabet;
mod automaton;
mod dfa;
mod dot;
mod emission;
mod equivalence;
mod error;
mod formulas;
mod kind;
mod minimize;
mod model_file;
mod open;
mod pfa;
mod picture;
mod probabilities;
mod products;
mod regex;
mod rules;
mod support;
mod table;
mod targets;

pub use alarms::{Alarms, NormalTrace, Oddness, Sign, Watch};
pub use alphabet::{Alphabet, Symbol};
pub use automaton::{Automaton, StateId};
pub use dot::DotError;
pub use emission::{Chances, Emission, Output, Outputs};
pub use error::AutomatonError;
pub use formulas::{FormulaError, Syntax, Written};
pub use kind::Kind;
pub use model_file::ModelFileError;
pub use pfa::Pfa;
pub use picture::Picture;
pub use probabilities::{Likelihood, Next};
pub use products::ProductTooLarge;
pub use regex::{Regex, RegexError};
pub use rules::{Rule, RuleCounts, Rules};
pub use table::Table;
pub use targets::{Tomita, random_target, uniform_target};
