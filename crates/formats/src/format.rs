use std::fmt;

use deepdfa_automata::Kind;

use super::text::content_lines;
use super::{ReadOptions, abbadingo, json, pautomac, stamina};

/// How many lines are looked at to recognise a format.
const SAMPLE: usize = 50;

/// The layout of a trace file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// A header `N K`, then `label length symbol...` on each line.
    Abbadingo,
    /// `+`, `-` or `?`, then symbols, on each line.
    Stamina,
    /// A table with a row for each trace.
    Table,
    /// A table with a row for each event.
    Events,
    /// The XML event logs of process mining.
    Xes,
    /// JSON records, one on each line or in one array. Each is a trace or an event.
    #[serde(rename = "jsonl")]
    JsonLines,
    /// A header `N K`, then `length symbol...` on each line.
    Pautomac,
}

impl Format {
    /// Either kind of table is [`Format::Table`] here: its columns tell them apart.
    pub(super) fn recognise(text: &str, options: &ReadOptions) -> Self {
        let lines = content_lines(text).map(|(_, line)| line).take(SAMPLE);
        let lines: Vec<_> = lines.collect();
        let Some(first) = lines.first() else {
            return Self::Table;
        };
        let is_xml = ["<?xml", "<log ", "<log>", "<!"];
        if *first == "<log" || is_xml.iter().any(|start| first.starts_with(start)) {
            Self::Xes
        } else if json::is_json(text) {
            Self::JsonLines
        } else if options.describes_table() {
            Self::Table
        } else if is_pautomac(&lines, options.kind == Some(Kind::Pdfa)) {
            Self::Pautomac
        } else if is_abbadingo(&lines) {
            Self::Abbadingo
        } else if is_stamina(&lines) {
            Self::Stamina
        } else {
            Self::Table
        }
    }
}

/// `1 0` is a trace in both formats, so more lines must be PAutomaC's than Abbadingo's, unless
/// no labels are needed.
fn is_pautomac(lines: &[&str], wins_ties: bool) -> bool {
    let rows = &lines[1..];
    let traces = rows
        .iter()
        .filter(|row| pautomac::split_trace(row).is_ok())
        .count();
    abbadingo::claimed_count(lines[0]).is_some()
        && traces * 2 > rows.len()
        && traces + usize::from(wins_ties)
            > rows
                .iter()
                .filter(|row| abbadingo::has_its_length(row))
                .count()
}

fn is_abbadingo(lines: &[&str]) -> bool {
    let has_header = abbadingo::claimed_count(lines[0]).is_some();
    let rows = &lines[usize::from(has_header)..];
    let traces = rows.iter().filter(|row| abbadingo::is_trace(row)).count();
    // Words of digits, a tab and a label look like a header and some empty words.
    let has_one_tab = |line: &&str| line.matches('\t').count() == 1;
    if lines.iter().filter(|line| has_one_tab(line)).count() * 2 > lines.len() {
        return traces == rows.len() && rows.iter().any(|row| row.split_whitespace().count() > 2);
    }
    let starts_with_label = |row: &&str| {
        let label = row.split_whitespace().next();
        matches!(label, Some("0" | "1" | "-1"))
    };
    let has_classes = rows.iter().all(|row| abbadingo::has_its_length(row));
    traces * 2 > rows.len()
        || has_header && (traces > 0 || has_classes || rows.iter().all(starts_with_label))
}

fn is_stamina(lines: &[&str]) -> bool {
    let signed = lines.iter().filter_map(|line| stamina::split_trace(line));
    let rests: Vec<_> = signed.map(|(_, rest)| rest.trim_start()).collect();
    let is_padded_table = rests.iter().all(|rest| rest.starts_with([',', ';', '|']));
    let is_tab_table = lines.iter().any(|line| line.contains('\t'))
        && lines
            .iter()
            .all(|line| line.split_whitespace().count() <= 2);
    rests.len() * 2 > lines.len() && !is_padded_table && !is_tab_table
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Abbadingo => "abbadingo",
            Self::Stamina => "stamina",
            Self::Table => "table",
            Self::Events => "events",
            Self::Xes => "xes",
            Self::JsonLines => "jsonl",
            Self::Pautomac => "pautomac",
        })
    }
}
