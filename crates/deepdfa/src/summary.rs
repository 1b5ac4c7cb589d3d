//! A [`Report`] in words.

use deepdfa_datasets::wording::{Summary, count, percent, some_symbols};
use deepdfa_datasets::{Explain, Message, message};

use crate::{Changes, Evaluation, Kind, Report, notes};

impl Report {
    /// A few lines for a person. `conflicts` counts the words that have different labels or outputs,
    /// and `spell` words what names options.
    pub fn summary(
        &self,
        dev: Option<&Evaluation>,
        conflicts: usize,
        spell: impl Fn(&Message) -> String,
    ) -> Summary {
        let mut summary = Summary::default();
        let (states, symbols) = (count(self.states, "state"), count(self.symbols, "symbol"));
        let (method, seconds) = (self.method, self.seconds);
        let size = match self.kind {
            Kind::Dfa => format!("{states} over {symbols}"),
            Kind::Rules => format!("{} over {symbols}", count(self.rules.len(), "rule")),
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
        if let Some(heading) = self.rules_heading {
            summary.add("rules", format_args!("a trace is {heading}"));
            self.rules.iter().for_each(|rule| summary.add("", rule));
        }
        if !self.levels.is_empty() {
            let names = some_symbols(&self.levels);
            summary.add(
                "levels",
                format_args!("the numbers are noisy, and were grouped about {names}"),
            );
        }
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
        let contradicted = self.contradicted.as_deref().map(crate::Contradicted::lines);
        for (position, line) in contradicted.into_iter().flatten().enumerate() {
            summary.add(if position == 0 { "required" } else { "" }, line);
        }
        if let Some(rate) = self.false_alarms {
            summary.add("alarm", format_args!("at a p-value of {} or less, so for about that share of new traces like these at most", percent(rate)));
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
            summary.add("memory", spell(&allowance.message()));
        }
        let cut_short = self
            .interruption
            .map(|cause| spell(&notes::on_interruption(cause)));
        summary.add(
            "stopped",
            cut_short.as_ref().unwrap_or(&self.details.ending),
        );
        summary
    }

    /// What its user should be told even without reading it.
    pub fn warnings(&self) -> impl Iterator<Item = Message> {
        let cut_short = self.interruption.map(notes::on_interruption);
        let cramped = (self.short_of_memory).map(|allowance| {
            message![
                allowance.message(),
                ", too little for part of it: more may give a better model"
            ]
        });
        cut_short
            .into_iter()
            .chain(cramped)
            .chain(notes::on_rare_classes(&self.rare_classes).map(Message::from))
    }
}
