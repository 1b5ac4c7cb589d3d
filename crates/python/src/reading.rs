//! From files and from Python's containers to [`Traces`]. A model at hand lends its names and how its
//! own traces were read.

use std::collections::HashMap;
use std::path::PathBuf;

use deepdfa::files::{self, ReadOptions, Schema, values};
use deepdfa::{Alphabet, Kind, Origin};
use pyo3::prelude::*;

use crate::arguments::{Arguments, floats, kind_named, numbers, pieces};
use crate::background::in_background;
use crate::errors::{detached, invalid, of_reading, without_panic};
use crate::model::Model;
use crate::traces::Traces;

fn read_options(json: &str, model: Option<&Model>) -> PyResult<ReadOptions> {
    let (mut given, mut options) = (Arguments::parse(json)?, ReadOptions::default());
    let first_and_more = |names: Option<Vec<String>>| {
        let mut names = names.into_iter().flatten();
        (names.next(), names.collect())
    };
    let separator = given.take::<char>("separator")?;
    if separator.is_some_and(|separator| !separator.is_ascii() || "\"\n\r".contains(separator)) {
        return Err(invalid(
            "`separator` must be one ASCII character other than a quote",
        ));
    }
    options.separator = separator.map(|separator| separator as u8);
    options.symbol_separator = given.take("symbol_separator")?;
    if options.symbol_separator.as_deref() == Some("") {
        return Err(invalid(
            "`symbol_separator` cannot be empty: `splitting=\"chars\"` splits into characters",
        ));
    }
    (options.symbol_column, options.more_symbol_columns) =
        first_and_more(given.take("symbol_column")?);
    (options.time_column, options.more_time_columns) = first_and_more(given.take("time_column")?);
    options.kind = given.take("kind")?;
    options.format = given.take("format")?;
    options.text_encoding = given.take("text_encoding")?;
    options.sheet = given.take("sheet")?;
    options.join_files = given.take("join_files")?;
    options.header = given.take("header")?;
    options.trace_column = given.take("trace_column")?;
    options.label_column = given.take("label_column")?;
    options.case_column = given.take("case_column")?;
    options.case_pattern = given.take("case_pattern")?;
    options.window = given.take("window")?;
    options.output_column = given.take("output_column")?;
    options.classifier = given.take("classifier")?;
    options.time_format = given.take("time_format")?;
    options.file_order = given.flag("file_order")?;
    options.lifecycle_column = given.take("lifecycle_column")?;
    options.lifecycle = given.take("lifecycle")?;
    options.labels = given.take("labels")?;
    options.label_by_file = given.flag("label_by_file")?;
    options.case_label = given.take("case_label")?;
    options.positive = given.take("positive")?;
    options.ignore_labels = given.flag("ignore_labels")?;
    options.keep_waits = given.flag("keep_waits")?;
    options.plain_labels = given.flag("plain_labels")?;
    options.exact_numbers = given.flag("exact_numbers")?;
    options.splitting = given.take("splitting")?;
    Ok(match model {
        Some(model) => model.0.read_options(options),
        None => options,
    })
}

/// Words alone: what is observed on them comes later.
fn word_options(json: &str, model: Option<&Model>) -> PyResult<ReadOptions> {
    let mut options = read_options(json, model)?;
    (options.kind, options.positive) = (Some(Kind::Dfa), None);
    Ok(options)
}

/// Reads files as the command does.
#[pyfunction]
pub fn read_paths(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    options: &str,
    model: Option<&Model>,
) -> PyResult<Traces> {
    let options = read_options(options, model)?;
    let read = move || {
        files::read_paths(&paths, &options)
            .map(Traces::from)
            .map_err(of_reading)
    };
    in_background(py, read, || Ok(()))
}

/// Reads words of these lengths, whose symbols are positions among `names`. `None` is padding.
#[pyfunction]
pub fn read_words(
    py: Python<'_>,
    names: Vec<Option<String>>,
    symbols: &[u8],
    lengths: &[u8],
    options: &str,
    model: Option<&Model>,
) -> PyResult<Traces> {
    let options = word_options(options, model)?;
    detached(py, || {
        let words = pieces(symbols, lengths, size_of::<u32>()).map(numbers);
        values::read_words(&names, words, &options)
            .map(Traces::from)
            .map_err(of_reading)
    })
}

/// Reads strings, which split as a table's cells do.
#[pyfunction]
pub fn read_strings(
    py: Python<'_>,
    strings: Vec<String>,
    options: &str,
    model: Option<&Model>,
) -> PyResult<Traces> {
    let options = word_options(options, model)?;
    detached(py, || {
        values::read_strings(&strings, &options)
            .map(Traces::from)
            .map_err(of_reading)
    })
}

/// Reads traces of these lengths, with a weight for each of `names` at each step.
#[pyfunction]
pub fn read_beliefs(
    py: Python<'_>,
    names: Vec<String>,
    weights: &[u8],
    lengths: &[u8],
) -> PyResult<Traces> {
    detached(py, || {
        let mut traces = deepdfa::Traces::new(Alphabet::new(&names).map_err(invalid)?);
        for (index, beliefs) in pieces(weights, lengths, names.len() * size_of::<f32>()).enumerate()
        {
            let pushed = traces.push_beliefs(&floats(beliefs), None);
            pushed.map_err(|cause| invalid(format_args!("line {index}: {cause}")))?;
            traces.set_origin(index, Origin::Line(index));
        }
        Ok(Traces {
            traces,
            reading: Schema::default(),
            times: Vec::new(),
            warnings: Vec::new(),
        })
    })
}

/// Which of a data frame's columns holds what.
#[pyclass(frozen, module = "deepdfa._native")]
pub struct Frame(values::Frame);

#[pymethods]
impl Frame {
    #[new]
    fn new(
        header: Vec<String>,
        first_rows: Vec<Vec<String>>,
        options: &str,
        model: Option<&Model>,
    ) -> PyResult<Self> {
        let options = read_options(options, model)?;
        without_panic(|| {
            values::Frame::new(header, &first_rows, &options)
                .map(Self)
                .map_err(of_reading)
        })
    }

    /// Whether a row is an event, and not a whole trace.
    #[getter]
    fn has_events(&self) -> bool {
        self.0.has_events()
    }

    /// The positions of each role's columns, and of those that must hold the same values.
    #[getter]
    fn roles(&self) -> HashMap<&str, (&[usize], &[usize])> {
        self.0
            .roles()
            .map(|(role, parts, twins)| (role, (parts, twins)))
            .collect()
    }

    /// The names of the columns that are read, by role.
    #[getter]
    fn columns(&self) -> files::Columns {
        self.0.schema().columns.clone()
    }

    /// Reads the rows as events. A column is its different texts, and each row's place among them.
    fn read_events(
        &self,
        py: Python<'_>,
        kind: &str,
        rows: usize,
        columns: Vec<(Vec<String>, Vec<u8>)>,
    ) -> PyResult<Traces> {
        let kind = kind_named(kind)?;
        detached(py, || {
            let cell = |row: usize, column: usize| {
                let (texts, places) = &columns[column];
                let place = numbers(&places[row * size_of::<u32>()..]).next();
                place.map_or("", |place| &texts[place])
            };
            self.0
                .read_events(kind, rows, cell)
                .map(Traces::from)
                .map_err(of_reading)
        })
    }
}

/// Whether a label is the positive one, if that needs no saying.
#[pyfunction]
pub fn label_meaning(label: &str, kind: &str) -> PyResult<Option<bool>> {
    Ok(values::label_meaning(label, kind_named(kind)?))
}

/// These names, each once, in the order of an alphabet.
#[pyfunction]
pub fn sorted_names(names: Vec<String>) -> PyResult<Vec<String>> {
    Ok(values::sorted_alphabet(&names)
        .map_err(invalid)?
        .names()
        .to_vec())
}
