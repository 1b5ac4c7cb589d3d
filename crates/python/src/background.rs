//! Long work that Ctrl-C can leave.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors::without_panic;

const POLL: Duration = Duration::from_millis(50);

/// Runs `work` on a thread of its own, since Python handles signals only on the caller's. If a signal
/// or `meanwhile` raises, the thread is left to end by itself.
pub fn in_background<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> PyResult<T> + Send + 'static,
    mut meanwhile: impl FnMut() -> PyResult<()>,
) -> PyResult<T> {
    let (sender, mut receiver) = channel();
    std::thread::Builder::new().spawn(move || sender.send(without_panic(work)).is_ok())?;
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(POLL)) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => py.check_signals().and_then(|()| meanwhile())?,
            Err(error) => return Err(PyRuntimeError::new_err(error.to_string())),
        }
    }
}
