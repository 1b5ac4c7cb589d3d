//! The `deepdfa` command.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::ExitCode;

fn main() -> ExitCode {
    deepdfa::command::main(std::env::args_os().collect()).into()
}

/// The system's allocator, but a failure exits with a message and does not abort.
struct Explaining;

#[global_allocator]
static ALLOCATOR: Explaining = Explaining;

fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        deepdfa::command::exit_for_memory();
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
