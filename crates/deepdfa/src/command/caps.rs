//! Living under a cap on memory, where the outcome is a result or a message.

#![allow(unsafe_code)]

use crate::memory;
use anyhow::{Result, ensure};

const OUT_OF_MEMORY: &str =
    "out of memory: the system allows this process no more (see `ulimit -a`)";
/// Eight times a thread's stack, so that stacks take little of what is left.
const ROOM_PER_THREAD: usize = 16 << 20;

/// As many of these threads as the cap has room for. Call it before starting any.
pub fn room_for_threads(wanted: usize) -> Result<usize> {
    let Some(left) = memory::reservable() else {
        return Ok(wanted);
    };
    // Or glibc reserves 64 MB for each thread. SAFETY: it only sets the allocator's option.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
    ensure!(left >= ROOM_PER_THREAD, OUT_OF_MEMORY);
    Ok(wanted.min(left / ROOM_PER_THREAD))
}

/// Ends the process with a message. Neither call allocates or unwinds.
pub fn exit_for_memory() -> ! {
    ["error: ", OUT_OF_MEMORY, "\n"]
        .into_iter()
        .for_each(super::output::print_to_stderr);
    signal_hook::low_level::exit(super::FAILURE.into())
}
