//! `deepdfa._native`: the library as the Python package calls it.
//!
//! Options and reports cross as JSON, and arrays as bytes in the machine's order. Python's own values
//! never cross: the package gives each a name, and puts it back.

#![cfg(feature = "extension")]

mod arguments;
mod background;
mod errors;
mod learning;
mod model;
mod reading;
mod relaxation;
mod reports;
mod traces;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        learning::learn,
        model::Model,
        reading::{
            Frame, label_meaning, read_beliefs, read_paths, read_strings, read_words, sorted_names,
        },
        relaxation::{relaxation, table_over},
        reports::{Cases, reader_like},
        traces::{Traces, stand_ins},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command on these words, and gives its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, words: Vec<OsString>) -> PyResult<u8> {
        crate::errors::detached(py, || Ok(deepdfa::command::main(words)))
    }
}
