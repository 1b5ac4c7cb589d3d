use std::io;
use std::time::Duration;

use crate::command::signals::{self, Deferral};
use crate::learner::{Observer, Progress};
use indicatif::{ProgressBar, ProgressStyle};

/// Shows progress on a terminal, and cancels the run at a signal.
pub struct Watcher {
    bar: ProgressBar,
    _signals: Deferral,
}

impl Watcher {
    pub fn start() -> io::Result<Self> {
        let _signals = Deferral::start()?;
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let bar = ProgressBar::new_spinner().with_style(style.map_err(io::Error::other)?);
        bar.set_message("learning");
        bar.enable_steady_tick(Duration::from_millis(100));
        Ok(Self { bar, _signals })
    }
}

impl Observer for Watcher {
    fn progress(&self, progress: &Progress) {
        self.bar.set_message(progress.to_string());
    }

    fn is_cancelled(&self) -> bool {
        signals::is_caught()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
