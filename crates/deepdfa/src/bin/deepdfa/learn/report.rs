//! What `learn` prints, and its list of suspects.

use anyhow::Result;
use deepdfa::learner::Interruption;
use deepdfa::{Evaluation, Kind, Report, Suspect, Traces};
use serde::Serialize;

use crate::inspect::conflict_note;
use crate::wording::{Summary, cell, count, id_cell, percent, word};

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
        let (states, symbols) = (
            count(report.states, "state"),
            count(report.symbols, "symbol"),
        );
        let (method, seconds) = (report.method, report.seconds);
        summary.add("read as", &self.format);
        let size = match report.kind {
            Kind::Dfa => format!("{states} over {symbols}"),
            Kind::Pdfa => format!("a {} of {states} over {symbols}", report.kind.title()),
            Kind::Classifier => format!(
                "a classifier of {states} over {symbols}, with {} classes",
                report.outputs
            ),
            kind => format!(
                "a {} of {states} over {symbols}, with {} outputs",
                kind.title(),
                report.outputs
            ),
        };
        summary.add(
            "learned",
            format_args!("{size}, by {method} in {seconds:.1} s"),
        );
        summary.add("training", &report.training);
        for (name, evaluation) in [("dev", &self.dev), ("held out", &report.holdout)] {
            evaluation
                .as_ref()
                .inspect(|evaluation| summary.add(name, evaluation));
        }
        if let Some((rate, nats)) = report.false_alarms.zip(report.threshold) {
            let (rate_shown, odds) = (percent(rate), nats.exp());
            summary.add("alarm", format_args!("at a step less likely than 1 in {odds:.0} ({nats:.2} nats), for about {rate_shown} of new normal traces"));
            let normal = report
                .training
                .detection
                .as_ref()
                .map_or(0, |found| found.normal);
            if rate * ((normal + 1) as f64) < 1.0 {
                summary.add(
                    "",
                    format_args!(
                        "so few traces cannot show a rate below 1 in {}: expect about that",
                        normal + 1
                    ),
                );
            }
        }
        if self.conflicts > 0 {
            summary.add("conflicts", conflict_note(self.conflicts, report.kind));
        }
        if report.untaken_transitions > 0 {
            let (untaken, all) = (report.untaken_transitions, report.states * report.symbols);
            let fate = if report.kind.is_stepwise() {
                "unknown"
            } else if report.kind == Kind::Pdfa {
                "unlikely"
            } else {
                "guesses"
            };
            summary.add(
                "untaken",
                format_args!(
                    "no trace took {untaken} of {all} transitions, which the model marks as {fate}"
                ),
            );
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
