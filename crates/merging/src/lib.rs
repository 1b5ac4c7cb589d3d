//! State merging: a prefix tree is folded into an automaton along the blue fringe.
//!
//! There is one loop, a beam over the order of merges, and what it learns depends only on the
//! [`MergeScore`]. [`NoisyMerging`] weighs the likelihood of outputs that may be wrong, and
//! [`merge_by_frequencies`] that of the symbols themselves. A baseline with a published order of its own
//! can drive the [`Merger`] directly.

mod beam;
mod folding;
mod frequencies;
mod likelihood;
mod margin;
mod merger;
mod noisy;
pub mod prefix_tree;
mod size_prior;

pub use beam::Breadth;
pub use folding::{Folded, Folding};
pub use frequencies::{PRIOR_PER_STEP, merge_by_frequencies};
pub use merger::{BYTES_PER_TRANSITION, Edge, MergeScore, Merged, Merger};
pub use noisy::NoisyMerging;
