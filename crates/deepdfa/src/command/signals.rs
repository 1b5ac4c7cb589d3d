//! Ctrl-C and SIGTERM. They end the command at once, except that learning first hands over its best so far, and the monitor its open cases.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// `timeout` sends its signal twice, so a second counts only after this pause.
const PAUSE: Duration = Duration::from_millis(200);

/// The number of the signal that was put off, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// While this lives, a first signal is only noted.
pub struct Deferral(());

impl Deferral {
    pub fn start() -> io::Result<Self> {
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, Arc::clone(&IS_FATAL))?;
            flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize)?;
        }
        thread::Builder::new().spawn(|| {
            while !IS_FATAL.load(SeqCst) {
                let was_caught = is_caught();
                thread::sleep(PAUSE);
                IS_FATAL.fetch_or(was_caught, SeqCst);
            }
        })?;
        Ok(Self(()))
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        IS_FATAL.fetch_or(!is_caught(), SeqCst);
    }
}

pub fn is_caught() -> bool {
    CAUGHT.load(SeqCst) != 0
}

/// Ends the process by the signal that was put off, if one was. A shell's loop stops only for that,
/// and not for an exit status.
pub fn obey() -> io::Result<()> {
    match CAUGHT.load(SeqCst) {
        0 => Ok(()),
        signal => low_level::emulate_default_handler(signal as i32),
    }
}
