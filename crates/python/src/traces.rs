//! Traces that have been read, and what is observed on them.

use deepdfa::files::{CaseTimes, Schema, TraceFile};
use deepdfa::{Alphabet, Kind, Origin, Output};
use deepdfa_datasets::{Explain, Thinning};
use pyo3::prelude::*;

use crate::arguments::{kind_named, number_bytes, numbers};
use crate::errors::{in_python, invalid, without_panic};

/// Traces, with how they were read.
#[pyclass(module = "deepdfa._native")]
pub struct Traces {
    pub traces: deepdfa::Traces,
    pub reading: Schema,
    pub times: Vec<CaseTimes>,
    /// What the user should be told.
    #[pyo3(get)]
    pub warnings: Vec<String>,
}

impl From<TraceFile> for Traces {
    fn from(file: TraceFile) -> Self {
        Self {
            traces: file.traces,
            reading: file.schema,
            times: file.times,
            warnings: file
                .warnings
                .iter()
                .map(|warning| in_python(&warning.message()))
                .collect(),
        }
    }
}

/// An output's number among `outputs`, or the one past them if it is not known.
pub fn output_code(output: Option<Output>, outputs: &Alphabet) -> usize {
    output.map_or(outputs.len(), usize::from)
}

/// For each of these different outputs, the position of the one that stands for it.
#[pyfunction]
pub fn stand_ins(names: Vec<String>) -> Vec<usize> {
    let (mut thinning, mut kept, mut positions) = (Thinning::default(), Vec::new(), Vec::new());
    let stand_in = |(position, name): (usize, String)| match thinning.stand_in(&kept, &name) {
        Some(near) => positions[near],
        None => {
            kept.push(name);
            positions.push(position);
            position
        }
    };
    names.into_iter().enumerate().map(stand_in).collect()
}

#[pymethods]
impl Traces {
    /// The kind of automaton whose answers they show.
    #[getter]
    fn kind(&self) -> &'static str {
        self.traces.kind().name()
    }

    /// The names of the symbols.
    #[getter]
    fn alphabet(&self) -> &[String] {
        self.traces.alphabet().names()
    }

    /// The names of the labels or outputs.
    #[getter]
    fn outputs(&self) -> &[String] {
        self.traces.outputs().names()
    }

    /// The options that they were read with, as JSON.
    #[getter]
    fn reading(&self) -> PyResult<String> {
        serde_json::to_string(&self.reading).map_err(invalid)
    }

    #[setter]
    fn set_reading(&mut self, json: &str) -> PyResult<()> {
        self.reading = serde_json::from_str(json).map_err(invalid)?;
        Ok(())
    }

    fn __len__(&self) -> usize {
        self.traces.len()
    }

    /// Each trace's id, or else its line.
    fn ids(&self) -> Vec<Id<'_>> {
        let id = |index| match self.traces.origin(index) {
            Origin::Id(id) => Id::Name(id),
            &Origin::Line(line) => Id::Line(line),
            _ => Id::Line(index),
        };
        (0..self.traces.len()).map(id).collect()
    }

    /// Each trace's length.
    fn lengths(&self) -> Vec<u8> {
        number_bytes((0..self.traces.len()).map(|index| self.traces.word(index).len()))
    }

    /// Every symbol, trace after trace.
    fn symbols(&self) -> Vec<u8> {
        let symbols = (0..self.traces.len()).flat_map(|index| self.traces.word(index));
        number_bytes(symbols.map(|&symbol| symbol.into()))
    }

    /// Every label or output. One that was not seen has the number past the last.
    fn observed(&self) -> Vec<u8> {
        let observed = (0..self.traces.len()).flat_map(|index| self.traces.observed(index));
        number_bytes(observed.map(|&output| output_code(output, self.traces.outputs())))
    }

    /// Sets the kind and what was observed, numbered as `observed` gives it.
    fn observe(&mut self, kind: &str, outputs: Vec<String>, observed: &[u8]) -> PyResult<()> {
        let (kind, outputs) = (kind_named(kind)?, Alphabet::new(outputs).map_err(invalid)?);
        let words = std::mem::replace(&mut self.traces, deepdfa::Traces::new(Alphabet::default()));
        self.traces = words.of_kind(kind, outputs);
        let (unseen, traces) = (self.traces.outputs().len(), &mut self.traces);
        // A probabilistic automaton's traces are normal unless they are labelled otherwise.
        let default = (kind == Kind::Pdfa).then_some(true.into());
        let mut observed =
            numbers(observed).map(|code| (code < unseen).then_some(code as Output).or(default));
        without_panic(|| {
            for index in 0..traces.len() {
                let own = Vec::from_iter(observed.by_ref().take(traces.observed(index).len()));
                traces.set_observed(index, &own).map_err(invalid)?;
            }
            Ok(())
        })?;
        let observed =
            std::mem::replace(&mut self.traces, deepdfa::Traces::new(Alphabet::default()));
        self.traces = observed.accepted_if_unlabelled();
        Ok(())
    }
}

#[derive(IntoPyObject)]
enum Id<'a> {
    Name(&'a str),
    Line(usize),
}
