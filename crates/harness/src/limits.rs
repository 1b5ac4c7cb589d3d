//! A run's limits.

use deepdfa_learner::SettingError;

const YEAR_IN_SECONDS: f64 = 31_536_000.0;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// Infinite for none.
    pub seconds: f64,
    pub megabytes: usize,
}

impl Limits {
    pub fn check(self, is_peer: bool) -> Result<(), SettingError> {
        // A peer is stopped by a timer, so it needs a limit.
        if self.seconds != f64::INFINITY || is_peer {
            SettingError::check("time_limit", self.seconds, 0.0..=YEAR_IN_SECONDS)?;
        }
        SettingError::check("memory_limit_mb", self.megabytes, 0..=100_000_000)
    }
}
