//! A [`Diff`] as a text and as a page.

use std::fmt;

use deepdfa_datasets::wording::{Summary, count, without_controls, word};
use maud::{Markup, html};

use super::findings::FALSE_ALARMS;
use super::{Change, Diff, Trend};
use crate::reports::html::{bar, excerpts, name, page, sentence};
use crate::reports::{MOST_SHOWN, duration, share};

/// A page shows so many of the differences that a change explains.
const RELATED_SHOWN: usize = 3;

impl Change {
    fn heading(&self) -> &'static str {
        match self.trend {
            Trend::Appeared => "New",
            Trend::Vanished => "Gone",
            Trend::NoLongerAlways => "No longer always",
            Trend::NowAlways => "Now always",
            Trend::Rose => "More often",
            Trend::Fell => "Less often",
            Trend::Slower => "Slower",
            Trend::Faster => "Faster",
        }
    }

    fn shares(&self) -> [String; 2] {
        [
            share(self.before, self.before_of),
            share(self.after, self.after_of),
        ]
    }

    fn evidence(&self) -> String {
        let medians = self.median_seconds.map(|both| both.map(duration));
        let medians =
            medians.map(|[before, after]| format!("median {before} before and {after} after; "));
        match self.p_value {
            ..1e-300 => format!("{}p < 1e-300", medians.unwrap_or_default()),
            p => format!("{}p = {p:.0e}", medians.unwrap_or_default()),
        }
    }

    fn to_markup(&self, is_open: bool) -> Markup {
        let [before, after] = self.shares();
        html! {
            details.finding open[is_open] {
                summary {
                    span { b { (self.heading()) ": " } (sentence(&self.statement)) br; span.quiet { (self.evidence()) } }
                    span.counts {
                        span.earlier { "before " (before) } (bar(self.before as f64, self.before_of as f64))
                        span { "after " (after) } (bar(self.after as f64, self.after_of as f64))
                    }
                }
                div {
                    h3 { "More cases are now like these" }
                    (excerpts(&self.examples, &self.symbols))
                    h3 { "and fewer like this earlier one" }
                    (excerpts(&self.examples_before[..1], &self.symbols))
                    @if !self.related.is_empty() {
                        h3 { "With it came " (count(self.related.len(), "other difference")) }
                        ul.case {
                            @for own in self.related.iter().take(RELATED_SHOWN) {
                                li { (own.heading()) ": " (sentence(&own.statement)) span.quiet { ", from " (own.shares().join(" to ")) } }
                            }
                            @if self.related.len() > RELATED_SHOWN { li { "…" } }
                        }
                    }
                }
            }
        }
    }
}

impl Diff {
    /// One page that loads nothing and has no scripts.
    pub fn to_html(&self) -> String {
        let body = html! {
            h1 { (self.headline()) }
            @for (when, side) in [("Before", &self.before), ("After", &self.after)] {
                p { b { (when) ": " } (name(&side.name)) span.quiet { ", with " (count(side.cases, "case")) " and " (count(side.events, "event")) } }
            }
            p.quiet {
                "Counts are of the cases to which a statement applies. Each p-value is corrected for all " (count(self.tested, "test"))
                ", so two samples of one source show a change at most once in " (1.0 / FALSE_ALARMS) " times."
            }
            @if !self.changes.is_empty() { h2 { "Strongest first" } }
            @for (rank, change) in self.changes.iter().take(MOST_SHOWN).enumerate() { (change.to_markup(rank == 0)) }
            @if let Some(others) = self.other_changes() { p.quiet { "… " (others) "." } }
        };
        page(
            "diff",
            &format!("{} against {}", self.after.name, self.before.name),
            body,
        )
    }

    fn headline(&self) -> String {
        match self.changes.len() {
            0 if self.tested == 0 => {
                "No change could show: the cases are too few, or all alike".to_owned()
            }
            0 => "No change beyond chance".to_owned(),
            changes => count(changes, "change"),
        }
    }

    fn other_changes(&self) -> Option<String> {
        let others = self.changes.len().saturating_sub(MOST_SHOWN);
        (others > 0).then(|| format!("and {}", count(others, "weaker change")))
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = Summary::default();
        for (when, side) in [("before", &self.before), ("after", &self.after)] {
            summary.add(
                when,
                format_args!("{} ({})", count(side.cases, "case"), side.name),
            );
        }
        summary.add("tests", self.tested);
        writeln!(f, "{summary}\n{}", self.headline())?;
        for (number, change) in (1..).zip(self.changes.iter().take(MOST_SHOWN)) {
            let ([before, after], statement) =
                (change.shares(), without_controls(&change.statement));
            writeln!(f, "\n{number:>2}. {}: {statement}", change.heading())?;
            writeln!(
                f,
                "    {before} before, {after} after; {}",
                change.evidence()
            )?;
            write!(
                f,
                "    see {}",
                word(change.examples.iter().map(|own| &*own.id))
            )?;
            match change.related.len() {
                0 => writeln!(f)?,
                related => writeln!(f, "; with it came {}", count(related, "other difference"))?,
            }
        }
        self.other_changes()
            .map_or(Ok(()), |others| writeln!(f, "\n{others}"))
    }
}
