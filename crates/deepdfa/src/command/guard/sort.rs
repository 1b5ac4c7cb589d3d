//! The sorts of file that the command writes, and how to tell one that is already there.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::command::learn::suspects::HEADERS;
use crate::{ExportFormat, Model};

/// Every sort but a model shows in its first bytes.
const HEAD_BYTES: u64 = 1024;

#[derive(Clone, Copy)]
pub enum Sort {
    Export(ExportFormat),
    Suspects,
    /// As `generate` writes them.
    Traces,
}

impl Sort {
    pub const MODEL: Self = Self::Export(ExportFormat::Json);

    /// Whether the file is of this sort. Its name plays no part.
    pub fn is_in(self, path: &Path) -> io::Result<bool> {
        let mut bytes = Vec::new();
        File::open(path)?.take(HEAD_BYTES).read_to_end(&mut bytes)?;
        let head = String::from_utf8_lossy(&bytes);
        let head = head.trim_start_matches('\u{feff}').trim_start();
        let first_line = head.lines().next().unwrap_or_default();
        let format = match self {
            Self::Export(format) => format,
            Self::Suspects => return Ok(HEADERS.iter().any(|own| own.join(",") == first_line)),
            Self::Traces => return Ok(starts_traces(first_line)),
        };
        Ok(match format {
            ExportFormat::Json => head.starts_with('{') && Model::load(path).is_ok(),
            // That of a probabilistic automaton is not read back.
            ExportFormat::Dot if first_line == "digraph pdfa {" => true,
            ExportFormat::Dot => !head.starts_with('{') && Model::load(path).is_ok(),
            ExportFormat::Picture => first_line == "digraph deepdfa_picture {",
            ExportFormat::Svg => {
                head.starts_with('<') && head.contains("<svg") && !head.contains("<html")
            }
            ExportFormat::Png => bytes.starts_with(b"\x89PNG"),
            ExportFormat::Pdf => bytes.starts_with(b"%PDF"),
            ExportFormat::Csv => first_line.starts_with("state,initial"),
            ExportFormat::Mermaid => first_line.starts_with("flowchart"),
            ExportFormat::Regex => head.starts_with('^') && head.lines().count() == 1,
        })
    }
}

/// Abbadingo's two counts, or one of our JSON records.
fn starts_traces(line: &str) -> bool {
    let is_count = |text: &str| text.parse::<usize>().is_ok();
    let counts = line.split_once(' ');
    counts.is_some_and(|(traces, symbols)| is_count(traces) && is_count(symbols))
        || [r#"{"trace":["#, r#"{"beliefs":["#]
            .iter()
            .any(|start| line.starts_with(start))
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Export(ExportFormat::Json) => "a model file",
            Self::Export(ExportFormat::Dot) => "a model in DOT",
            Self::Export(ExportFormat::Picture) => "a picture's DOT",
            Self::Export(ExportFormat::Svg) => "an SVG picture",
            Self::Export(ExportFormat::Png) => "a PNG picture",
            Self::Export(ExportFormat::Pdf) => "a PDF",
            Self::Export(ExportFormat::Csv) => "a transition table",
            Self::Export(ExportFormat::Mermaid) => "a Mermaid flowchart",
            Self::Export(ExportFormat::Regex) => "a regular expression",
            Self::Suspects => "a list of suspects",
            Self::Traces => "traces as `generate` writes them",
        })
    }
}
