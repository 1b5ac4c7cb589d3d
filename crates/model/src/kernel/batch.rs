use deepdfa_datasets::Traces;

use super::plan::Plan;
use super::rows::Rows;
use crate::head::observation_count;

/// A shard aims for this many traces, so that each product has rows enough to fill its tiles.
const SHARD_TRACES: usize = 64;
/// Fewer steps are not worth a gradient of their own; more take too much memory.
const SHARD_STEPS: std::ops::RangeInclusive<usize> = 4096..=32_768;
/// The fewest steps worth waking a second thread for.
const PARALLEL_STEPS: usize = 512;

/// How [`Fused`](super::Fused) arranges a batch. It changes the speed, and the result only by rounding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    /// Common prefixes and suffixes are computed once, and shards run on the pool's threads.
    #[default]
    Shared,
    /// The same on the calling thread, for callers that train several models at once.
    SharedOnOneThread,
    /// Every step of every trace is computed, on the pool's threads. For benchmarks.
    Dense,
}

impl Layout {
    /// The most shards in flight, which bounds the memory on any machine.
    pub(super) fn most_threads(self) -> usize {
        if self == Self::SharedOnOneThread {
            1
        } else {
            8
        }
    }
}

/// Traces prepared for [`Fused`](super::Fused).
///
/// They are cut into shards by their sizes alone, and the shards' gradients are summed in order,
/// so the thread count never changes a result.
pub struct FusedBatch {
    pub(super) shards: Vec<Plan>,
    pub(super) observations: usize,
}

impl FusedBatch {
    pub(super) fn new(traces: &Traces, members: &[usize], layout: Layout) -> Self {
        let length = |member: usize| traces.word(member).len();
        let steps: usize = members.iter().map(|&member| length(member)).sum();
        let shard_steps = (SHARD_TRACES * steps / members.len().max(1))
            .clamp(*SHARD_STEPS.start(), *SHARD_STEPS.end());
        let count = match layout {
            Layout::SharedOnOneThread => steps.div_ceil(*SHARD_STEPS.end()).max(1),
            _ if steps < PARALLEL_STEPS => 1,
            _ => steps.div_ceil(shard_steps).next_multiple_of(2),
        };

        let mut shards = Vec::with_capacity(count);
        let (mut first, mut filled) = (0, 0);
        for (position, &member) in members.iter().enumerate() {
            filled += length(member);
            if shards.len() + 1 < count && filled * count >= steps * (shards.len() + 1) {
                shards.push(Plan::new(
                    traces,
                    &members[first..=position],
                    layout != Layout::Dense,
                ));
                first = position + 1;
            }
        }
        shards.push(Plan::new(
            traces,
            &members[first..],
            layout != Layout::Dense,
        ));
        Self {
            shards,
            observations: observation_count(traces, members.iter().copied()),
        }
    }

    /// The products of a vector with a matrix in one forward pass. A step does three times as many.
    pub fn products(&self) -> usize {
        self.shards.iter().map(|plan| plan.links.len()).sum()
    }
}

/// The bytes of one thread's rows, at most, for traces of which the longest has this length.
pub(super) fn workspace_bytes(states: usize, steps: usize, longest: usize) -> usize {
    let nodes = steps.min(SHARD_STEPS.end() + longest) + 2;
    2 * nodes * Rows::stride_for(states) * size_of::<f32>()
}
