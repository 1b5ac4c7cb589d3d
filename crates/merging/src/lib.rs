//! State merging: a prefix tree is folded into an automaton along the blue fringe.
//!
//! What is learned depends only on the [`MergeScore`]. [`Edsm`] counts pairs of equal labels.

mod edsm;
mod folding;
mod fringe;
pub mod prefix_tree;

pub use edsm::{Edsm, EdsmReport, EdsmSettings};
pub use folding::{MergeScore, Merged};
pub use fringe::{Caps, merge_states};
