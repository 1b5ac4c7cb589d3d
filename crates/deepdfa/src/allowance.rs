//! The memory that a learner was allowed, and by whom.

use deepdfa_datasets::{Explain, Message, message, option};
use serde::Serialize;

use crate::{Run, memory};

/// What a learner could plan to use.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Allowance {
    /// Its size.
    pub bytes: usize,
    /// Whether the system's cap set it, and not the run's own limit.
    pub is_system_cap: bool,
}

impl Allowance {
    /// A quarter of what the system leaves is for what no estimate counts.
    pub(crate) fn of(run: &Run<'_>) -> Self {
        let capped = memory::left().map_or(usize::MAX, |left| left / 4 * 3);
        Self {
            bytes: capped.min(run.memory_limit()),
            is_system_cap: capped < run.memory_limit(),
        }
    }
}

impl Explain for Allowance {
    fn message(&self) -> Message {
        let cause = match self.is_system_cap {
            true => "the system's cap on memory (see ulimit -a, or the container's limit)".into(),
            false => option("memory_limit"),
        };
        let megabytes = self.bytes.div_ceil(1_000_000);
        message![cause, " left the search {megabytes} MB"]
    }
}
