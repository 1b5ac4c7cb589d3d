//! The default learner: propose automata in several ways, and keep the one that describes the data in
//! the fewest bits.
//!
//! | folder | part |
//! |---|---|
//! | `emission` | What a model emits, and where a trace shows it |
//! | `code` | The bits of a model, and of the data with its help |
//! | `proposers` | Merging, factors, rules and gradient descent, which offer candidates |
//! | `reductions` | Smaller views of the data, each with a way back |
//!
//! The `scheduler` shares work among the last two, `repair` edits any candidate by the code, and the
//! `verdict` says how far to trust the answer.
//!
//! ```
//! use deepdfa_automata::Tomita;
//! use deepdfa_learner::{Learner, Run};
//! use deepdfa_search::{Auto, Verdict};
//!
//! let (target, run) = (Tomita::new(4).unwrap().dfa(), Run::new(0));
//! let mut traces = deepdfa_datasets::sample_balanced(&target, 0..=12, 1000, &mut run.rng(1))?;
//! traces.flip_labels(0.02, &mut run.rng(2))?;
//!
//! let learned = Auto::default().learn(&traces, &run)?;
//! assert_eq!(learned.automaton.separating_word(&target), None);
//! assert_eq!(learned.report.verdict, Verdict::Trusted);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod code;
mod context;
mod contrast;
mod copies;
mod disputes;
mod emission;
mod evidence;
mod learner;
mod normality;
mod only_rules;
mod proposers;
mod reductions;
mod repair;
mod replays;
mod scheduler;
mod settings;
mod sharpening;
mod standings;
mod stop;
mod verdict;

pub use learner::Auto;
pub use settings::{AutoSettings, Ingredient};
pub use stop::Stop;
pub use verdict::{AutoReport, Doubt, Guessing, Verdict};
