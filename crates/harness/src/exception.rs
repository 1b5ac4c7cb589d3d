//! The `[[limits]]` entries, which change the limits of a few runs.

use serde::Deserialize;
use toml::{Table, Value};

use crate::error::Cause;
use crate::expand::Expanded;
use crate::job::Job;
use crate::limits::Limits;

/// Other limits for one method on one problem, or on one of its targets.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Exception {
    /// A series, or the name of a method that has none.
    method: String,
    problem: String,
    instance: Option<usize>,
    time_limit: Option<f64>,
    memory_limit_mb: Option<usize>,
    #[serde(rename = "standard")]
    _standard: Option<Expanded>,
    #[serde(rename = "quick")]
    _quick: Option<Expanded>,
}

impl Exception {
    /// Returns whether the entry names any of the jobs.
    pub fn apply(entry: Table, jobs: &mut [Job]) -> Result<bool, Cause> {
        let exception: Self = Value::Table(entry).try_into()?;
        let mut is_used = false;
        for job in jobs.iter_mut().filter(|job| exception.names(job)) {
            job.limits = Limits {
                seconds: exception.time_limit.unwrap_or(job.limits.seconds),
                megabytes: exception.memory_limit_mb.unwrap_or(job.limits.megabytes),
            };
            job.limits.check(job.method.runner.is_peer())?;
            is_used = true;
        }
        Ok(is_used)
    }

    fn names(&self, job: &Job) -> bool {
        self.method == job.method.series.as_deref().unwrap_or(job.method.name)
            && self.problem == job.problem.name
            && self.instance.is_none_or(|own| own == job.problem.instance)
    }
}
