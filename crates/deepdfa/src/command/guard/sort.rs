//! The sorts of file that the command writes, and how to tell one that is already there.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::Value;

use crate::command::learn::suspects::HEADERS;
use crate::reports::html::generator;
use crate::rules::HEADING_START;
use crate::{ExportFormat, Model, Syntax};

/// Most sorts show in their first bytes, and traces in their first record.
const HEAD_BYTES: u64 = 1024;
const TRACE_BYTES: u64 = 50_000_000;

#[derive(Clone, Copy)]
pub enum Sort {
    Export(ExportFormat),
    Suspects,
    /// As `generate` writes them.
    Traces,
    /// The same, or with ids as `convert` writes them.
    Converted,
    /// The page of this subcommand.
    Page(&'static str),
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
            Self::Traces => return holds_generated_traces(path, false),
            Self::Converted => return holds_generated_traces(path, head.starts_with("{\"id\":\"")),
            Self::Page(command) => return Ok(head.contains(&generator(command).0)),
        };
        Ok(match format {
            ExportFormat::Json => head.starts_with('{') && Model::load(path).is_ok(),
            // That of a probabilistic automaton is not read back.
            ExportFormat::Dot if first_line == "digraph pdfa {" => true,
            ExportFormat::Dot => {
                !head.starts_with('{')
                    && Syntax::of_path(path).is_none()
                    && Model::load(path).is_ok()
            }
            ExportFormat::Ltlf => reads_as(path, Syntax::Ltlf),
            ExportFormat::Decl => reads_as(path, Syntax::Decl),
            ExportFormat::Picture => first_line == "digraph deepdfa_picture {",
            ExportFormat::Svg => {
                head.starts_with('<') && head.contains("<svg") && !head.contains("<html")
            }
            ExportFormat::Png => bytes.starts_with(b"\x89PNG"),
            ExportFormat::Pdf => bytes.starts_with(b"%PDF"),
            ExportFormat::Csv => first_line.starts_with("state,initial"),
            ExportFormat::Mermaid => first_line.starts_with("flowchart"),
            ExportFormat::Regex => head.starts_with('^') && head.lines().count() == 1,
            ExportFormat::Rules => {
                first_line.starts_with(HEADING_START) && first_line.contains(" if it keeps ")
                    || first_line.ends_with("there are no rules.")
            }
        })
    }
}

/// Here the name counts too, since any list of words is LTLf.
fn reads_as(path: &Path, syntax: Syntax) -> bool {
    Syntax::of_path(path) == Some(syntax) && Model::load(path).is_ok()
}

/// Whether it starts as Abbadingo's or PAutomaC's files do, or with a JSON record of only our keys.
fn holds_generated_traces(path: &Path, has_ids: bool) -> io::Result<bool> {
    let mut lines = BufReader::new(File::open(path)?.take(TRACE_BYTES))
        .lines()
        .map_while(Result::ok);
    let [first, second] = [(); 2].map(|()| lines.next().unwrap_or_default());
    if let Ok(Value::Object(record)) = first.parse() {
        let is_ours = |key: &String| ["trace", "beliefs", "label", "outputs"].contains(&&**key);
        let keys = || record.keys().filter(|key| !has_ids || *key != "id");
        return Ok(keys().count() == 2 && keys().all(is_ours));
    }
    let [counts, trace] =
        [&first, &second].map(|line| Vec::from_iter(line.split(' ').map(str::parse::<usize>)));
    // The length comes first, or after the label.
    let has_length = |at: usize| {
        trace
            .get(at)
            .is_some_and(|length| *length == Ok(trace.len() - at - 1))
    };
    Ok(matches!(counts[..], [Ok(_), Ok(_)]) && (has_length(0) || has_length(1)))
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
            Self::Export(ExportFormat::Rules) => "a list of rules",
            Self::Page(command) => return write!(f, "a page from `deepdfa {command}`"),
            Self::Export(ExportFormat::Ltlf) => "a formula in LTLf",
            Self::Export(ExportFormat::Decl) => "a Declare model",
            Self::Suspects => "a list of suspects",
            Self::Traces => "traces as `generate` writes them",
            Self::Converted => "traces as `convert` writes them",
        })
    }
}
