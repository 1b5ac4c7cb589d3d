//! State merging: a prefix tree is folded into an automaton along the blue fringe.
//!
//! What is learned depends only on the [`MergeScore`]. [`Edsm`] counts pairs of equal labels,
//! [`NoisyMerging`] weighs the likelihood of outputs that may be wrong, and [`merge_by_frequencies`] that of
//! the symbols themselves.

mod beam;
mod edsm;
mod folding;
mod frequencies;
mod fringe;
mod likelihood;
mod margin;
mod noisy;
pub mod prefix_tree;
mod progress;
mod size_prior;

pub use beam::Breadth;
pub use edsm::{Edsm, EdsmReport, EdsmSettings};
pub use folding::{MergeScore, Merged};
pub use frequencies::{PRIOR_PER_STEP, merge_by_frequencies};
pub use fringe::{Caps, merge_states};
pub use noisy::NoisyMerging;
pub use progress::{Folded, Folding};
