//! The tables, figures and claims that an experiment file asks for, each drawn from some runs.

pub mod axis;
mod claim;
mod figure;
mod key;
pub mod markup;
pub mod measure;
mod notes;
pub mod plot;
mod runs;
mod status;
mod table;
mod terminal;

pub use claim::Claim;
pub use figure::Figure;
pub use runs::Runs;
pub use table::Table;
