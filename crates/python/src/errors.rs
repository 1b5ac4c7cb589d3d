//! The library's errors as Python's own exceptions, naming Python's arguments.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use deepdfa::files::{Problem, ReadError};
use deepdfa::learner::Interruption;
use deepdfa::{ExportError, LearnError, LoadError, WorkflowError, notes};
use deepdfa_datasets::{Explain, Message, Named};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyTimeoutError, PyValueError};
use pyo3::prelude::*;

/// With the options that it names as keyword arguments, such as `method="edsm"`.
pub fn in_python(message: &Message) -> String {
    message.spelled(|Named { name, value }| {
        Some(match value.as_deref()? {
            "true" => format!("`{name}=True`"),
            "false" => format!("`{name}=False`"),
            number if number.parse::<u64>().is_ok() => format!("`{name}={number}`"),
            value => format!("`{name}={:?}`", value.trim_matches('\'')),
        })
    })
}

pub fn invalid(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}

pub fn explained(error: &impl Explain) -> PyErr {
    invalid(in_python(&error.message()))
}

/// Python makes the number into a subclass, such as `FileNotFoundError`.
pub fn of_file(error: &io::Error, path: &Path) -> PyErr {
    match error.raw_os_error() {
        Some(number) => PyOSError::new_err((
            number,
            error.kind().to_string(),
            path.as_os_str().to_owned(),
        )),
        None => PyOSError::new_err(format!("{}: {error}", path.display())),
    }
}

pub fn of_reading(error: ReadError) -> PyErr {
    match (&*error.problem, &error.path) {
        (Problem::Io(cause), Some(path)) => of_file(cause, path),
        _ => explained(&error),
    }
}

pub fn of_loading(error: LoadError) -> PyErr {
    match error {
        LoadError::Read(error) => of_reading(error),
        error => explained(&error),
    }
}

pub fn of_export(error: ExportError) -> PyErr {
    match error {
        ExportError::NoGraphviz | ExportError::Graphviz(_) | ExportError::Io(_) => {
            PyRuntimeError::new_err(error.to_string())
        }
        error => explained(&error),
    }
}

pub fn of_learning(error: WorkflowError) -> PyErr {
    let WorkflowError::Learn(cause) = &error else {
        return explained(&error);
    };
    match cause {
        &LearnError::Interrupted(interruption) => {
            let message = format!(
                "{}, before there was an automaton",
                notes::cause(interruption)
            );
            match interruption {
                Interruption::OutOfMemory { .. } => PyMemoryError::new_err(message),
                _ => PyTimeoutError::new_err(message),
            }
        }
        LearnError::NoLabels => invalid(
            "there is nothing to learn from: give `labels` or `outputs`, or `kind=\"pdfa\"` or `kind=\"rules\"` if the traces are normal behaviour",
        ),
        LearnError::OneClass { .. } | LearnError::OneOutput { .. } => invalid(format_args!(
            "{error}. If these traces are normal behaviour, `kind=\"pdfa\"` learns what is normal, and `kind=\"rules\"` the rules that they keep"
        )),
        LearnError::Contradiction { .. } | LearnError::OutputsDiffer { .. } => {
            invalid(format_args!(
                "{error}; without `trust_labels`, the default method allows for wrong labels"
            ))
        }
        _ => explained(&error),
    }
}

/// pyo3 would raise a panic as a `BaseException`, which ends most programs.
pub fn without_panic<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause
            .or(panic.downcast_ref::<&str>().copied())
            .unwrap_or_default();
        Err(PyRuntimeError::new_err(format!(
            "a bug in deepdfa: {cause}"
        )))
    })
}

/// Works with the GIL released, and [`without_panic`].
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    py.detach(|| without_panic(work))
}
