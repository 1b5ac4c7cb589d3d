//! The default learner: state merging and DeepDFA starts, repair, and choice by description length.
//!
//! ```
//! use deepdfa_automata::Tomita;
//! use deepdfa_learner::{Learner, Run};
//! use deepdfa_search::{Auto, Verdict};
//!
//! let (target, run) = (Tomita::new(4).unwrap().dfa(), Run::new(0));
//! let mut traces = deepdfa_datasets::sample_balanced(&target, 0..=12, 500, &mut run.rng(1))?;
//! traces.flip_labels(0.02, &mut run.rng(2))?;
//!
//! let learned = Auto::default().learn(&traces, &run)?;
//! assert_eq!(learned.dfa, target);
//! assert_eq!(learned.report.verdict, Verdict::Trusted);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod candidate;
mod context;
mod counters;
mod description_length;
mod disputes;
mod distinct_traces;
mod exact_fit;
mod garbling;
mod hyperparameters;
mod ladder;
mod learner;
mod machine;
mod merging;
mod repair;
mod report;
mod search;
mod settings;
mod sharpening;
mod slots;
mod stages;
mod start;
mod stopping;
mod symbol_groups;
mod tally;
mod unlabelled;
mod verdict;
mod walks;

pub use learner::Auto;
pub use report::{AutoReport, Doubt, Stop, Verdict};
pub use settings::{AutoSettings, Ingredient};
