//! A [`Conformance`] as a page.

use deepdfa_datasets::wording::count;
use maud::{Markup, PreEscaped, html};

use super::html::{bar, excerpts, name, page, sentence};
use super::{Conformance, MOST_SHOWN, duration, percent_of, share};
use crate::export::draw;
use crate::{Kind, Picture};

/// No table has more rows, and no picture more arrows.
const MOST_ROWS: usize = 150;
/// Nor has a picture, or its table, more bytes.
const PICTURE_BYTES: usize = 300_000;
/// A picture shrinks to this share of its size to fit the page, and then scrolls.
const LEAST_SCALE: f64 = 0.55;

impl Conformance {
    /// One page that loads nothing and has no scripts. Without Graphviz, a table stands for the picture.
    pub fn to_html(&self) -> String {
        let body = html! {
            (self.heading())
            @if !self.violations.is_empty() { (self.violations_section()) }
            @if !self.classes.is_empty() { (self.classes_section()) }
            (self.steps_section())
            h2 { "The model" }
            p { "It is " (self.size) "." }
            @if let Some(heading) = self.rules_heading { (self.rules_section(heading)) }
            @if let Some(picture) = &self.picture { (picture_section(picture)) }
        };
        page("report", &format!("Report on {}", self.log), body)
    }

    fn heading(&self) -> Markup {
        let (conforming, cases) = (self.conforming as f64, self.cases as f64);
        let meaning = match self.kind {
            Kind::Pdfa => {
                "the model raises no alarm on it. Some alarms on normal cases are to be expected"
                    .into()
            }
            kind if kind.is_binary() => "the model accepts it".into(),
            kind if self.has_answers => {
                format!("each {} that it has is the model's", kind.observation())
            }
            kind => format!(
                "the model has an answer for it: the log has no {}s to compare",
                kind.observation()
            ),
        };
        html! {
            header {
                p.quiet { (name(&self.log)) ": " (count(self.cases, "case")) ", " (count(self.events, "event")) }
                h1 { (percent_of(conforming, cases)) " of the cases conform" }
                (bar(conforming, cases))
                p {
                    "That is " (self.conforming) " of " (self.cases) ". A case conforms if " (meaning) "."
                    @if self.unknown > 0 { " For " (self.unknown) " of the others it has no answer." }
                }
                @if let Some(absent) = self.on_absent() { p { b { "Check the names: " } (absent) "." } }
                @if let [verdict, doubts @ ..] = &self.verdict[..] {
                    p { b { "The learner's verdict on the model" } br; (sentence(verdict)) }
                    @if !doubts.is_empty() { ul { @for doubt in doubts { li { (sentence(doubt)) } } } }
                } @else {
                    p.quiet { "The model has no verdict from a learner, so it is taken as it stands." }
                }
            }
        }
    }

    fn violations_section(&self) -> Markup {
        let failing = self.cases - self.conforming;
        html! {
            h2 { "Why " (count(failing, "case")) @if failing == 1 { " does not" } @else { " do not" } }
            p.quiet { "Each counts once, under its first fault. Open a reason for examples." }
            @for (rank, violation) in self.violations.iter().take(MOST_SHOWN).enumerate() {
                details.finding.violation open[rank == 0] {
                    summary {
                        span { (sentence(&violation.reason)) }
                        span.counts { (share(violation.cases, self.cases)) (bar(violation.cases as f64, failing as f64)) }
                    }
                    div { (excerpts(&violation.examples, &[])) }
                }
            }
            @if let Some(others) = self.other_violations() { p.quiet { "… " (others) "." } }
        }
    }

    fn classes_section(&self) -> Markup {
        html! {
            h2 { "Classes" }
            table {
                tr { th { "The model gives" } th.number { "Cases" } th.share {} }
                @for (class, &cases) in self.classes.iter().take(MOST_ROWS) {
                    tr { td { (name(class)) } td.number { (cases) } td.share { (bar(cases as f64, self.cases as f64)) } }
                }
            }
            (more_rows(self.classes.len()))
        }
    }

    fn steps_section(&self) -> Markup {
        let all: Option<f64> =
            (self.steps.iter().filter_map(|own| own.total_seconds)).reduce(|a, b| a + b);
        let time = |seconds: Option<f64>| seconds.map_or("–".to_owned(), duration);
        html! {
            @if all.is_some() {
                h2 { "Where the time goes" }
                p.quiet {
                    @if self.has_durations { "A step's time is how long its span takes, with the spans inside it." }
                    @else { "A step's time is that since the event before it in its case." }
                    @if let Some(median) = self.median_case_seconds { " The median case takes " (duration(median)) "." }
                }
            } @else {
                h2 { "Steps" }
                p.quiet { "The log has no times, or none that can be read in only one way." }
            }
            table.timed[all.is_some()] {
                tr {
                    th { "Step" } th.number { "Cases" } th.number { "Events" }
                    @if all.is_some() { th.number { "Median" } th.number { "Total" } }
                    th.share { @if all.is_some() { "Share of all time" } @else { "Share of cases" } }
                }
                @for step in self.steps.iter().take(MOST_ROWS) {
                    tr {
                        td { (name(&step.symbol)) } td.number { (step.cases) } td.number { (step.events) }
                        @if let Some(all) = all {
                            td.number { (time(step.median_seconds)) } td.number { (time(step.total_seconds)) }
                            td.share { (bar(step.total_seconds.unwrap_or(0.0), all)) }
                        } @else {
                            td.share { (bar(step.cases as f64, self.cases as f64)) }
                        }
                    }
                }
            }
            (more_rows(self.steps.len()))
        }
    }

    fn rules_section(&self, heading: &str) -> Markup {
        html! {
            p { "A case is " (heading) ". " span.quiet { "The counts are of these cases, but for those with a symbol that the model lacks." } }
            table {
                tr { th.number {} th { "Rule" } th.number { "Exercised" } th.number { "Broken" } }
                @for rule in self.rules.iter().take(MOST_ROWS) {
                    @let counts = rule.counts.unwrap_or_default();
                    tr {
                        td.number { (rule.number) } td { (sentence(&rule.text)) } td.number { (counts.exercised) }
                        td.number { @if counts.broken > 0 { b { (counts.broken) } } @else { "0" } }
                    }
                }
            }
            (more_rows(self.rules.len()))
        }
    }
}

fn more_rows(rows: usize) -> Markup {
    html! { @if rows > MOST_ROWS { p.quiet { "… and " (rows - MOST_ROWS) " more." } } }
}

fn picture_section(picture: &Picture) -> Markup {
    let drawing = drawing(picture);
    let (mut arrows, mut bytes) = (0, 0);
    let states = picture.rows().map(|(state, own)| {
        let rows = html! {
            @if own.is_empty() { tr { td { (state) } td colspan="3" {} } }
            @for (at, (label, target, uses)) in own.iter().enumerate() {
                tr { @if at == 0 { td rowspan=(own.len()) { (state) } } td { (label) } td.number { (target) } td.number { (uses) } }
            }
        };
        (own.len(), rows)
    });
    let states = Vec::from_iter(states.map_while(|(count, rows)| {
        bytes += rows.0.len();
        let fits = arrows < MOST_ROWS && bytes <= PICTURE_BYTES;
        arrows += if fits { count } else { 0 };
        fits.then_some(rows)
    }));
    html! {
        @if let Some(drawing) = &drawing {
            div.scroll { (drawing) }
            p.quiet { (picture.legend().join(" ")) }
        }
        details open[drawing.is_none()] {
            summary { "Its steps as a table" }
            table.lines {
                tr { th { "In state" } th { "The step" } th.number { "Leads to" } th.number { "Taken" } }
                @for rows in states { (rows) }
            }
            p.quiet {
                @if arrows < picture.arrow_count() { "… and " (picture.arrow_count() - arrows) " more. " }
                (picture.thinning().unwrap_or_default())
            }
        }
    }
}

/// Graphviz's drawing, in which it has escaped all text, under an opening tag that fits the page.
fn drawing(picture: &Picture) -> Option<Markup> {
    let fits = picture.arrow_count() <= MOST_ROWS;
    let svg = fits.then(|| draw(&picture.clone().without_legend(), "svg").ok())??;
    let svg = String::from_utf8(svg)
        .ok()
        .filter(|svg| svg.len() <= PICTURE_BYTES)?;
    let (tag, inner) = svg.split_once("<svg")?.1.split_once('>')?;
    let view = tag.split_once("viewBox=\"")?.1.split_once('"')?.0;
    let width: f64 = view.split(' ').nth(2)?.parse().ok()?;
    let style = format!(
        "width:100%;max-width:{width:.0}pt;min-width:{:.0}pt",
        LEAST_SCALE * width
    );
    let inner = PreEscaped(inner.rsplit_once("</svg>")?.0);
    Some(
        html! { svg role="img" aria-label="The model's states and steps" viewBox=(view) style=(style) { (inner) } },
    )
}
