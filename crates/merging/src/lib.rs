//! State merging: a prefix tree is folded into an automaton along the blue fringe.
//!
//! What is learned depends only on the [`MergeScore`]. [`Edsm`] counts pairs of equal labels, and
//! [`NoisyMerging`] weighs the likelihood of outputs that may be wrong.

mod edsm;
mod folding;
mod fringe;
mod likelihood;
mod noisy;
pub mod prefix_tree;

pub use edsm::{Edsm, EdsmReport, EdsmSettings};
pub use folding::{MergeScore, Merged};
pub use fringe::{Caps, merge_states};
pub use noisy::{NoisyMerge, NoisyMerging};
