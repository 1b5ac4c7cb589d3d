//! Living under a cap on memory, where the outcome is a result or a message.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use anyhow::{Result, ensure};
use deepdfa::memory;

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

/// The system's allocator, but a failure exits with a message and does not abort.
struct Explaining;

#[global_allocator]
static ALLOCATOR: Explaining = Explaining;

fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        // Neither call allocates or unwinds.
        ["error: ", OUT_OF_MEMORY, "\n"]
            .into_iter()
            .for_each(crate::output::print_to_stderr);
        signal_hook::low_level::exit(crate::FAILURE.into());
    }
    block
}

// SAFETY: every call goes to `System` with the caller's own arguments.
unsafe impl GlobalAlloc for Explaining {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
