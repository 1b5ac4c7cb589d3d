use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::learner::{Observer, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The shell's status for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// Shows progress on a terminal. The first Ctrl-C cancels the run, and a second one exits.
pub struct Watcher {
    bar: ProgressBar,
    cancelled: Arc<AtomicBool>,
}

impl Watcher {
    pub fn start() -> io::Result<Self> {
        let cancelled = Arc::new(AtomicBool::new(false));
        // Handlers run in this order, so the first signal finds the flag unset.
        let pressed = Arc::new(AtomicBool::new(false));
        flag::register_conditional_shutdown(SIGINT, INTERRUPTED, Arc::clone(&pressed))?;
        for signal in [SIGINT, SIGTERM] {
            flag::register(signal, Arc::clone(&cancelled))?;
        }
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let bar = ProgressBar::new_spinner().with_style(style.map_err(io::Error::other)?);
        bar.set_message("learning");
        bar.enable_steady_tick(Duration::from_millis(100));
        // `timeout` sends its signal twice, so a second counts only after a pause.
        let seen = Arc::clone(&cancelled);
        std::thread::spawn(move || {
            while !pressed.load(Ordering::Relaxed) {
                let was_cancelled = seen.load(Ordering::Relaxed);
                std::thread::sleep(Duration::from_millis(200));
                pressed.store(was_cancelled, Ordering::Relaxed);
            }
        });
        Ok(Self { bar, cancelled })
    }
}

impl Observer for Watcher {
    fn progress(&self, progress: &Progress) {
        self.bar.set_message(progress.to_string());
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
