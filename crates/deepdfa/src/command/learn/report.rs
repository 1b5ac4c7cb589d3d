//! What `learn` prints, and its list of suspects.

use crate::{Evaluation, Report, Suspect, Traces};
use anyhow::Result;
use serde::Serialize;

use crate::command::input::as_flags;
use deepdfa_datasets::wording::{Summary, cell, count, id_cell, word};

/// The events that are shown up to a suspect output, which has a row to itself.
const EVENTS_SHOWN: usize = 10;

/// The library's report with what the command knows: this as JSON, or [`Printed::summary`].
#[derive(Serialize)]
pub struct Printed<'a> {
    pub model: String,
    pub format: String,
    /// Words that occur with different labels or outputs.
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
        summary.add("read as", &self.format);
        for (heading, text) in report.summary(self.dev.as_ref(), self.conflicts).rows() {
            // Only this row names options. Others hold the user's own text.
            let respelled = (heading == "stopped").then(|| as_flags::<super::Args>(text));
            summary.add(heading, respelled.as_deref().unwrap_or(text));
        }
        summary.add("model", &self.model);
        if let Some((path, suspects)) = self.suspects.as_ref().zip(self.suspect_count) {
            let disputed = count(
                suspects,
                if report.kind.is_stepwise() {
                    "step"
                } else {
                    "trace"
                },
            );
            summary.add("suspects", format_args!("{path} ({disputed})"));
        }
        summary
    }
}

pub fn suspects_csv(suspects: &[Suspect<'_>], traces: &Traces) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    if traces.kind().is_stepwise() {
        table.write_record(["id", "step", "output", "prediction", "last_inputs"])?;
    } else {
        table.write_record(["id", "label", "prediction", "trace"])?;
    }
    for suspect in suspects {
        table.write_field(&*id_cell(traces.origin(suspect.index)))?;
        let mut events = traces.word(suspect.index);
        if let Some(step) = suspect.step {
            table.write_field(step.to_string())?;
            events = &events[step.saturating_sub(EVENTS_SHOWN)..step];
        }
        let events = word(events.iter().map(|&symbol| traces.alphabet().name(symbol)));
        table.write_record(
            [suspect.observed, suspect.predicted, &events].map(|text| cell(text).into_owned()),
        )?;
    }
    Ok(table.into_inner()?)
}
