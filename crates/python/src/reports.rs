//! Reports on a log, and on how two differ.

use deepdfa::reports::{CaseLog, diff};
use deepdfa::{Automaton, Emission, Origin, Table};
use pyo3::prelude::*;
use serde_json::{json, to_string};

use crate::errors::{detached, explained, invalid, without_panic};
use crate::model::Model;
use crate::traces::Traces;

/// The figures as JSON, the summary and the page.
type Answer = (String, String, String);

/// Traces with a name, and their times.
#[pyclass(frozen, module = "deepdfa._native")]
pub struct Cases(CaseLog);

#[pymethods]
impl Cases {
    /// `ids` stand in for those that the traces have.
    #[new]
    fn new(name: String, read: &Traces, ids: Vec<String>) -> Self {
        let mut traces = read.traces.clone();
        for (index, id) in (0..traces.len()).zip(ids) {
            traces.set_origin(index, Origin::Id(id.into()));
        }
        Self(CaseLog {
            name,
            traces,
            times: read.times.clone(),
            has_templates: !read.reading.templates.is_empty(),
        })
    }

    fn report(&self, py: Python<'_>, model: &Model) -> PyResult<Answer> {
        detached(py, || {
            let found = model.0.report(&self.0);
            Ok((
                to_string(&found).map_err(invalid)?,
                found.to_string(),
                found.to_html(),
            ))
        })
    }

    fn diff(&self, py: Python<'_>, after: &Self) -> PyResult<Answer> {
        detached(py, || {
            let found = diff(&self.0, &after.0);
            Ok((
                to_string(&found).map_err(invalid)?,
                found.to_string(),
                found.to_html(),
            ))
        })
    }

    /// By their classes.
    fn split(&self, before: Option<&str>, after: Option<&str>) -> PyResult<(Self, Self)> {
        let sides = without_panic(|| self.0.split(before, after).map_err(|own| explained(&own)));
        Ok(sides?.map(Self).into())
    }
}

/// A model that accepts anything, and only lends the names of these traces and how they were read.
#[pyfunction]
pub fn reader_like(read: &Traces) -> PyResult<Model> {
    let alphabet = read.traces.alphabet().clone();
    let table = Table::one_state(alphabet.len());
    let automaton = Automaton::new(alphabet, table, Emission::Dfa(vec![true])).map_err(invalid)?;
    let learned = json!({ "reading": read.reading });
    Ok(Model(deepdfa::Model { automaton, learned }))
}
