use std::fmt;

/// The layout of a trace file. A workbook or a Parquet file holds one of the two tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// Lines of free text, whose templates are the symbols.
    Log,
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
            Self::Log => "log",
        })
    }
}
