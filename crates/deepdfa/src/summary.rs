//! A [`Report`] in words.

use deepdfa_datasets::wording::{Summary, count, percent};

use crate::{Changes, Evaluation, Kind, Report, notes};

impl Report {
    /// A few lines for a person. `conflicts` counts the words that have different labels or outputs.
    pub fn summary(&self, dev: Option<&Evaluation>, conflicts: usize) -> Summary {
        let mut summary = Summary::default();
        let (states, symbols) = (count(self.states, "state"), count(self.symbols, "symbol"));
        let (method, seconds) = (self.method, self.seconds);
        let size = match self.kind {
            Kind::Dfa => format!("{states} over {symbols}"),
            Kind::Pdfa => format!("a {} of {states} over {symbols}", self.kind.title()),
            Kind::Classifier => format!(
                "a classifier of {states} over {symbols}, with {} classes",
                self.outputs
            ),
            kind => format!(
                "a {} of {states} over {symbols}, with {} outputs",
                kind.title(),
                self.outputs
            ),
        };
        summary.add(
            "learned",
            format_args!("{size}, by {method} in {seconds:.1} s"),
        );
        summary.add("training", &self.training);
        for (name, evaluation) in [("dev", dev), ("held out", self.holdout.as_ref())] {
            evaluation.inspect(|evaluation| summary.add(name, evaluation));
        }
        if let Some(found) = &self.cross_validation {
            let whole = if self.kind.is_stepwise() {
                "whole-trace "
            } else {
                ""
            };
            summary.add(
                "folds",
                format_args!("{}, with {whole}{found}", found.folds),
            );
            let sizes = Vec::from_iter(found.states.iter().map(usize::to_string)).join(", ");
            let (identical, agreeing) = (found.identical, found.agreeing);
            summary.add("", format_args!("{identical} learned this very model, and {agreeing} one that answers these traces alike; states: {sizes}"));
            if found.cut_short > 0 {
                summary.add(
                    "",
                    format_args!("{} reached the time limit", found.cut_short),
                );
            }
        }
        if self.changes.is_some() && (self.holdout.is_some() || self.cross_validation.is_some()) {
            summary.add("", "held-out scores are of models learned without the earlier one, which may have seen those traces");
        }
        for (position, line) in self.changes.iter().flat_map(Changes::lines).enumerate() {
            summary.add(if position == 0 { "changed" } else { "" }, line);
        }
        if let Some((rate, nats)) = self.false_alarms.zip(self.threshold) {
            let (rate_shown, odds) = (percent(rate), nats.exp());
            summary.add("alarm", format_args!("at a step less likely than 1 in {odds:.0} ({nats:.2} nats), for about {rate_shown} of new normal traces"));
            let normal = self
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
        if conflicts > 0 {
            summary.add("conflicts", notes::on_conflicts(conflicts, self.kind));
        }
        if self.untaken_transitions > 0 {
            let (untaken, all) = (self.untaken_transitions, self.states * self.symbols);
            let fate = if self.kind.is_stepwise() {
                "unknown"
            } else if self.kind == Kind::Pdfa {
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
        for (heading, finding) in &self.details.findings {
            summary.add(heading, finding);
        }
        if let Some(allowance) = self.short_of_memory {
            summary.add("memory", allowance);
        }
        let cut_short = self.interruption.map(notes::on_interruption);
        summary.add(
            "stopped",
            cut_short.as_ref().unwrap_or(&self.details.ending),
        );
        summary
    }

    /// What its user should be told even without reading it.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let cut_short = self.interruption.map(notes::on_interruption);
        let cramped = (self.short_of_memory).map(|allowance| {
            format!("{allowance}, too little for part of it: more may give a better model")
        });
        cut_short
            .into_iter()
            .chain(cramped)
            .chain(notes::on_rare_classes(&self.rare_classes))
    }
}
