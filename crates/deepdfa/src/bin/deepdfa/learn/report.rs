//! What `learn` prints, and its list of suspects.

use anyhow::Result;
use deepdfa::learner::Interruption;
use deepdfa::{Evaluation, Example, Report, Traces};
use serde::Serialize;

use crate::wording::{Summary, answer, cell, count, id_cell, word};

/// The library's report with what the command knows: this as JSON, or [`Printed::summary`].
#[derive(Serialize)]
pub struct Printed<'a> {
    pub model: String,
    pub format: String,
    /// Words that occur with both labels.
    pub conflicts: usize,
    pub dev: Option<Evaluation>,
    pub suspects: Option<String>,
    pub suspect_count: Option<usize>,
    #[serde(flatten)]
    pub report: &'a Report,
}

impl Printed<'_> {
    pub fn summary(&self) -> Summary {
        let (report, mut summary) = (self.report, Summary::default());
        let (states, symbols) = (
            count(report.states, "state"),
            count(report.symbols, "symbol"),
        );
        let (method, seconds) = (report.method, report.seconds);
        summary.add("read as", &self.format);
        let learned = format!("{states} over {symbols}, by {method} in {seconds:.1} s");
        summary.add("learned", learned);
        summary.add("training", report.training);
        for (name, evaluation) in [("dev", self.dev), ("held out", report.holdout)] {
            evaluation.inspect(|evaluation| summary.add(name, evaluation));
        }
        if self.conflicts > 0 {
            let words = count(self.conflicts, "word");
            summary.add("conflicts", format_args!("{words} with both labels"));
        }
        for (heading, finding) in &report.details.findings {
            summary.add(heading, finding);
        }
        let cut_short = report.interruption.map(cut_short);
        summary.add(
            "stopped",
            cut_short.as_ref().unwrap_or(&report.details.ending),
        );
        summary.add("model", &self.model);
        if let Some((path, suspects)) = self.suspects.as_ref().zip(self.suspect_count) {
            let disputed = count(suspects, "trace");
            summary.add("suspects", format_args!("{path} ({disputed})"));
        }
        summary
    }
}

pub fn cut_short(interruption: Interruption) -> String {
    format!("{}; this is the best automaton so far", cause(interruption))
}

/// The interruption by name, for a person.
pub fn cause(interruption: Interruption) -> String {
    match interruption {
        Interruption::OutOfTime => "out of time: the time limit was reached".to_owned(),
        Interruption::OutOfMemory { .. } => {
            format!("{interruption} (--memory-limit, or the system's cap)")
        }
        Interruption::Cancelled => "interrupted".to_owned(),
        other => other.to_string(),
    }
}

pub fn suspects_csv(suspects: &[Example<'_>], traces: &Traces) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["id", "label", "prediction", "trace"])?;
    for example in suspects {
        table.write_record([
            &id_cell(traces.origin(example.index)),
            answer(example.label),
            answer(!example.label),
            &cell(&word(traces.names(example.index))),
        ])?;
    }
    Ok(table.into_inner()?)
}
