//! Baseline DFA learners: SAT, EDSM, L* extraction and DFA Generator.
//!
//! All of them read symbols. Given beliefs, they use the nearest symbols and say so in their
//! reports.

mod edsm;
mod generator;
mod lstar;
mod rnn;
#[cfg(feature = "sat")]
mod sat;

pub use edsm::{Edsm, EdsmReport, EdsmSettings};
pub use generator::{Generator, GeneratorReport, GeneratorSettings};
pub use lstar::{Lstar, LstarReport, LstarSettings};
pub use rnn::{RnnBackend, RnnCell};
#[cfg(feature = "sat")]
pub use sat::{Sat, SatEncoding, SatReport, SatSettings};
