//! What `learn` prints.

use crate::{Evaluation, Fit, Report, Traces};
use serde::Serialize;

use super::outputs::Saved;
use crate::command::inspect::Counts;
use crate::command::output::in_flags;
use deepdfa_datasets::wording::{Summary, count};

/// The library's report with what the command knows: this as JSON, or [`Printed::summary`].
#[derive(Serialize)]
pub struct Printed<'a> {
    pub model: String,
    pub format: String,
    /// Words that occur with different labels or outputs.
    pub conflicts: usize,
    pub dev: Option<Evaluation>,
    /// The traces of `dev` that training showed too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dev_seen: Option<usize>,
    /// The score on the others, each once, if there are both and no earlier model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dev_unseen: Option<Evaluation>,
    pub suspects: Option<String>,
    pub suspect_count: Option<usize>,
    #[serde(flatten)]
    pub report: &'a Report,
}

impl<'a> Printed<'a> {
    pub fn new(fit: &'a Fit, saved: Saved, format: String, dev: Option<&Traces>) -> Self {
        let unseen = dev.map(|dev| (dev, dev.unseen(&fit.training)));
        let dev_seen =
            (unseen.as_ref()).map(|(dev, unseen)| dev.informative().count() - unseen.len());
        // Nothing tells which of them an earlier model has seen.
        let unseen = unseen.filter(|_| dev_seen != Some(0) && fit.report.changes.is_none());
        let unseen = unseen.map(|(dev, unseen)| dev.once_each(unseen));
        let (suspects, suspect_count) = saved.suspects.unzip();
        Self {
            model: saved.model.display().to_string(),
            format,
            conflicts: Counts::of(&fit.training).conflicts,
            dev: dev.map(|dev| fit.evaluate(dev)),
            dev_seen,
            dev_unseen: (unseen.filter(|unseen| !unseen.is_empty()))
                .map(|unseen| fit.evaluate(&unseen)),
            suspects: suspects.map(|path| path.display().to_string()),
            suspect_count,
            report: &fit.report,
        }
    }

    fn on_seen_dev_traces(&self) -> Option<String> {
        let seen = self.dev_seen?;
        let rest = match &self.dev_unseen {
            _ if self.report.changes.is_some() => "and the earlier model may have seen any of them",
            _ if seen == 0 => return None,
            Some(unseen) => &format!("and the others, once each, get {unseen}"),
            None => "so this says nothing of new ones",
        };
        Some(format!("training showed {seen} of these traces, {rest}"))
    }

    pub fn summary(&self) -> Summary {
        let (report, mut summary) = (self.report, Summary::default());
        summary.add("read as", &self.format);
        let own = report.summary(self.dev.as_ref(), self.conflicts, in_flags::<super::Args>);
        for (heading, text) in own.rows() {
            summary.add(heading, text);
            if heading == "dev" {
                self.on_seen_dev_traces()
                    .inspect(|line| summary.add("", line));
            }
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
