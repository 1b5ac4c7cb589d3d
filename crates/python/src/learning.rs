//! Learning, on threads of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use deepdfa::learner::{Observer, Progress, SettingError};
use deepdfa::methods::Method;
use deepdfa::{LearnOptions, Run, notes};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::arguments::Arguments;
use crate::background::in_background;
use crate::errors::{in_python, invalid, of_learning};
use crate::model::Model;
use crate::traces::Traces;

const MEGABYTE: f64 = 1e6;
const MAX_THREADS: usize = 1024;

#[derive(Default)]
struct Watcher {
    latest: Mutex<Option<String>>,
    is_cancelled: AtomicBool,
}

impl Observer for Watcher {
    fn progress(&self, progress: &Progress) {
        if let Ok(mut latest) = self.latest.lock() {
            *latest = Some(progress.to_string());
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Gives the model, the report as JSON and in words, and warnings. `progress` is called with a line of text.
#[pyfunction]
pub fn learn(
    py: Python<'_>,
    traces: &Traces,
    options: &str,
    earlier: Option<&Model>,
    required: Option<&Model>,
    progress: Option<Bound<'_, PyAny>>,
) -> PyResult<(Model, String, String, Vec<String>)> {
    let mut given = Arguments::parse(options)?;
    let seed = given.take("seed")?.unwrap_or_default();
    let time_limit = above_zero(&mut given, "time_limit")?
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let memory_limit =
        above_zero(&mut given, "memory_limit")?.map(|megabytes| (megabytes * MEGABYTE) as usize);
    let threads = given
        .take("threads")?
        .unwrap_or(std::thread::available_parallelism().map_or(1, usize::from));
    SettingError::check("threads", threads, 1..=MAX_THREADS).map_err(invalid)?;
    let mut options = learn_options(given)?;
    options.from = earlier.map(|earlier| earlier.0.clone());
    options.require = required.map(|required| required.0.clone());
    options.schema = traces.reading.clone();

    let (traces, watcher) = (traces.traces.clone(), Arc::new(Watcher::default()));
    let observer = Arc::clone(&watcher);
    let work = move || {
        let mut run = Run::new(seed).with_observer(&*observer);
        run = time_limit.map_or(run, |limit| run.with_time_limit(limit));
        run = memory_limit.map_or(run, |limit| run.with_memory_limit(limit));
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let left_out = [
            notes::on_unobserved(&traces).map(Into::into),
            notes::on_anomalies_left_out(&traces),
        ];
        let fit = pool
            .install(|| deepdfa::learn(traces, &options, &run))
            .map_err(of_learning)?;
        let on_rate = notes::on_rate(&fit.model).map(Into::into);
        let notes = left_out.into_iter().chain([on_rate]).flatten();
        let warnings = notes.chain(fit.report.warnings());
        let report = serde_json::to_string(&fit.report).map_err(invalid)?;
        let summary = fit.report.summary(None, 0, in_python).to_string();
        Ok((
            Model(fit.model),
            report,
            summary,
            warnings.map(|warning| in_python(&warning)).collect(),
        ))
    };
    let show = || {
        let latest = watcher
            .latest
            .lock()
            .ok()
            .and_then(|mut latest| latest.take());
        progress
            .as_ref()
            .zip(latest)
            .map_or(Ok(()), |(progress, line)| progress.call1((line,)).map(drop))
    };
    in_background(py, work, show)
        .inspect_err(|_| watcher.is_cancelled.store(true, Ordering::Relaxed))
}

fn above_zero(given: &mut Arguments, name: &str) -> PyResult<Option<f64>> {
    match given.take(name)? {
        Some(value) if value <= 0.0 => Err(invalid(format_args!(
            "`{name}` must be above 0, not {value}"
        ))),
        value => Ok(value),
    }
}

/// What is left of the arguments is the method's settings.
fn learn_options(mut given: Arguments) -> PyResult<LearnOptions> {
    let mut options = LearnOptions::default();
    if let Some(name) = given.take::<String>("method")? {
        options.method =
            Method::named(&name).map_err(|error| invalid(format_args!("`method`: {error}")))?;
    }
    options.trust_labels = given.flag("trust_labels")?;
    options.no_require = given.flag("no_require")?;
    options.holdout = given.take("holdout")?;
    options.folds = given.take("folds")?;
    options.false_alarms = given.take("false_alarms")?;
    options.settings = given.0;
    Ok(options)
}
