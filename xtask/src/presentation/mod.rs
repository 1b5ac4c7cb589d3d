//! The tables, figures and claims that an experiment file asks for, each drawn from some runs.

pub mod axis;
mod claim;
mod estimate;
mod figure;
mod judgement;
mod key;
mod latex;
pub mod markup;
pub mod measure;
mod notes;
pub mod plot;
mod runs;
mod status;
mod table;
mod terminal;

pub use claim::Claim;
pub use figure::{Figure, Picture};
pub use runs::Runs;
pub use table::{Drawn, Table};
