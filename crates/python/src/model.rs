//! A model, and all that it answers.

use std::path::PathBuf;

use deepdfa::{Alphabet, Automaton, ExportFormat, Exported, notes, write_atomically};
use deepdfa_datasets::{answers, likelihoods};
use pyo3::prelude::*;
use serde_json::json;

use crate::arguments::{Arguments, float_bytes, number_bytes};
use crate::errors::{detached, invalid, of_export, of_file, of_loading, without_panic};
use crate::traces::{Traces, output_code};

/// An automaton, with how it was made.
#[pyclass(frozen, module = "deepdfa._native")]
pub struct Model(pub deepdfa::Model);

/// A trace's position, the step if each has an output, and the names of what was observed and predicted.
type Suspect = (usize, Option<usize>, String, String);

/// The path of states, the reason, and the step from which the trace takes a guessed transition.
type Explanation = (Vec<usize>, String, Option<usize>);

#[pymethods]
impl Model {
    /// Reads a model file's text.
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        let (automaton, learned) = without_panic(|| Automaton::from_json(json).map_err(invalid))?;
        let mut model = deepdfa::Model::from(automaton);
        model.learned = learned;
        Ok(Self(model))
    }

    /// Loads JSON, DOT or a formula.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        detached(py, || {
            deepdfa::Model::load(path).map(Self).map_err(of_loading)
        })
    }

    /// Reads a formula. `options` has its `syntax`, and `symbols` closes its alphabet.
    #[staticmethod]
    fn formula(
        py: Python<'_>,
        text: &str,
        options: &str,
        symbols: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let syntax = Arguments::parse(options)?
            .take("syntax")?
            .unwrap_or_default();
        detached(py, || {
            let mut formula = Automaton::from_formula(text, syntax).map_err(invalid)?;
            if let Some(symbols) = symbols {
                let symbols = Alphabet::new(symbols).map_err(invalid)?;
                formula = formula.restricted_to(&symbols).map_err(invalid)?;
            }
            Ok(Self(formula.into()))
        })
    }

    /// The smallest flat table that behaves as this model does.
    fn minimized(&self) -> PyResult<Self> {
        let mut model = self.0.clone();
        model.automaton =
            without_panic(|| Ok(model.automaton.flattened().map_err(invalid)?.minimized()))?;
        Ok(Self(model))
    }

    /// Gives the contents and a warning, and writes the contents to `path` in one step if there is one.
    fn export(
        &self,
        py: Python<'_>,
        path: Option<PathBuf>,
        options: &str,
    ) -> PyResult<(Vec<u8>, Option<String>)> {
        let mut given = Arguments::parse(options)?;
        let (min_count, is_partial) = (given.take("min_count")?, given.flag("partial")?);
        let to = given
            .take("to")?
            .or_else(|| ExportFormat::of_path(path.as_ref()?));
        let to = to.ok_or_else(|| {
            invalid(
                "give `to`, or a `path` that ends in .svg, .png, .pdf, .mmd, .dot, .csv, .txt, .ltlf, .decl or .json",
            )
        })?;
        detached(py, || {
            let exported = match min_count {
                None => self.0.export_formula(to, is_partial),
                _ => self.0.export_thinned(to, min_count),
            };
            let Exported { contents, note, .. } = exported.map_err(of_export)?;
            if let Some(path) = path {
                write_atomically(&path, &contents).map_err(|error| of_file(&error, &path))?;
            }
            Ok((
                contents,
                match to {
                    ExportFormat::Dot => notes::on_dot(&self.0),
                    // A picture says itself what it hides, and the manual promises a space and a
                    // dialect that Python reads.
                    ExportFormat::Regex => {
                        note.filter(|note| note.contains("joined by") && !note.ends_with("\" \""))
                    }
                    ExportFormat::Ltlf | ExportFormat::Decl => note.filter(|_| is_partial),
                    _ => None,
                },
            ))
        })
    }

    /// A warning, if the traces have symbols that the model lacks.
    fn mismatch(&self, traces: &Traces) -> PyResult<Option<String>> {
        without_panic(|| {
            let readable = (self.0.automaton.alphabet()).check_reads(traces.traces.alphabet());
            readable.map_err(invalid)?;
            let unknown = notes::on_unknown_symbols(&self.0, &traces.traces);
            Ok(unknown.or_else(|| self.0.on_unmatched_names(&traces.traces)))
        })
    }

    /// Its labels or outputs for the traces, numbered as `Traces.observed` gives them.
    fn answers(&self, py: Python<'_>, traces: &Traces) -> PyResult<Vec<u8>> {
        let (automaton, traces) = (&self.0.automaton, &traces.traces);
        detached(py, || {
            let answers = answers(automaton, traces);
            let answers = (0..traces.len()).flat_map(|index| answers.of(traces, index));
            Ok(number_bytes(
                answers.map(|&output| output_code(output, automaton.outputs())),
            ))
        })
    }

    /// A row for each trace, with a probability for each class. With no counts to go by, the answer is
    /// certain, and a row is NaN if there is none.
    fn probabilities(&self, py: Python<'_>, traces: &Traces) -> PyResult<Vec<u8>> {
        detached(py, || {
            let (predictions, classes) = (
                self.0.predict(&traces.traces),
                self.0.automaton.outputs().names(),
            );
            let row = |index| match predictions.probabilities(index) {
                Some(row) => Vec::from_iter(row.into_iter().map(|(_, probability)| probability)),
                None => {
                    let answer = predictions.outputs(index).next().flatten();
                    let certainty =
                        |class| answer.map_or(f64::NAN, |answer| f64::from(answer == class));
                    classes.iter().map(certainty).collect()
                }
            };
            Ok(float_bytes((0..traces.traces.len()).flat_map(row)))
        })
    }

    /// A row for each trace: its log probability, and the greatest surprise of any step.
    fn likelihoods(&self, py: Python<'_>, traces: &Traces) -> PyResult<Vec<u8>> {
        detached(py, || {
            let found = likelihoods(&self.0.automaton, &traces.traces);
            Ok(float_bytes(
                found.flat_map(|found| [found.log_probability, found.surprise]),
            ))
        })
    }

    /// For each trace, if it has alarms.
    fn p_values(&self, py: Python<'_>, traces: &Traces) -> PyResult<Vec<u8>> {
        detached(py, || {
            let predictions = self.0.predict(&traces.traces);
            let each = (0..traces.traces.len()).map(|index| predictions.p_value(index));
            Ok(float_bytes(each.map(|own| own.unwrap_or(f64::NAN))))
        })
    }

    /// The oddest traces' positions, with their reasons.
    fn oddest(
        &self,
        py: Python<'_>,
        traces: &Traces,
        count: usize,
    ) -> PyResult<Vec<(usize, String)>> {
        detached(py, || Ok(self.0.predict(&traces.traces).oddest(count)))
    }

    /// The rate that its alarms promise.
    fn false_alarms(&self) -> Option<f64> {
        self.0.automaton.alarms().map(|own| own.false_alarms())
    }

    /// The same model with another, and why it may not do as asked.
    fn with_false_alarms(&self, rate: f64) -> PyResult<(Self, Option<String>)> {
        without_panic(|| {
            let model = self.0.clone().with_false_alarms(rate);
            let model = model.map_err(crate::errors::of_learning)?;
            let note = notes::on_rate(&model);
            Ok((Self(model), note))
        })
    }

    /// How it comes to each answer.
    fn explanations(&self, py: Python<'_>, traces: &Traces) -> PyResult<Vec<Explanation>> {
        detached(py, || {
            let predictions = self.0.predict(&traces.traces);
            let explain = |index| {
                let explanation = predictions.explanation(index);
                (
                    explanation.path,
                    explanation.reason,
                    predictions.guessed_from(index),
                )
            };
            Ok((0..traces.traces.len()).map(explain).collect())
        })
    }

    /// For each trace, the numbers of the rules that it breaks.
    fn broken_rules(&self, py: Python<'_>, traces: &Traces) -> PyResult<Vec<Vec<usize>>> {
        detached(py, || Ok(self.0.broken_rules(&traces.traces)))
    }

    /// Its rules in words, as JSON.
    fn rules(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(json!(self.0.rules()).to_string()))
    }

    /// Its score, as JSON and in words.
    fn evaluate(&self, py: Python<'_>, traces: &Traces) -> PyResult<(String, String)> {
        let evaluation = detached(py, || Ok(self.0.evaluate(&traces.traces)))?;
        Ok((json!(evaluation).to_string(), evaluation.to_string()))
    }

    /// The labels or outputs that it disputes.
    fn suspects(&self, py: Python<'_>, traces: &Traces) -> PyResult<Vec<Suspect>> {
        detached(py, || {
            let suspects = self.0.suspects(&traces.traces).into_iter();
            Ok(suspects
                .map(|s| {
                    (
                        s.index,
                        s.step,
                        s.observed.to_owned(),
                        s.predicted.to_owned(),
                    )
                })
                .collect())
        })
    }

    /// A shortest input on which the two differ, if there is one.
    fn compare(&self, py: Python<'_>, other: &Self) -> PyResult<Option<Vec<String>>> {
        detached(py, || {
            Ok(self
                .0
                .compare(&other.0)
                .map_err(invalid)?
                .map(|difference| difference.word))
        })
    }
}
