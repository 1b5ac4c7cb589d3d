//! Trace files: every format is read through [`read`] or [`read_path`].
//!
//! ```
//! use deepdfa_datasets::files::{Format, ReadOptions, read};
//!
//! let text = "2 2\n1 2 open close\n0 1 close\n";
//! let file = read(text.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(file.format, Format::Abbadingo);
//! assert_eq!(file.traces.alphabet().names(), ["close", "open"]);
//! # Ok::<(), deepdfa_datasets::files::ReadError>(())
//! ```

mod abbadingo;
mod collector;
mod error;
mod format;
mod json_lines;
mod labels;
pub mod limits;
mod options;
mod reading;
mod roles;
mod splitting;
mod stamina;
mod table;
mod text;
mod xes;

use std::io::Read;
use std::path::Path;

pub use abbadingo::write_abbadingo;
pub use error::{Problem, ReadError, Warning, WriteError};
pub use format::Format;
pub use json_lines::write_json_lines;
pub use options::{ReadOptions, Splitting};
pub use reading::{Columns, Reading};
pub use text::read_text;

use crate::Traces;
use collector::Collector;

/// What a trace file held, and how it was understood.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TraceFile {
    /// The traces in file order. Their alphabet is sorted, with numbers first and by value.
    pub traces: Traces,
    /// The format that was named or recognised.
    pub format: Format,
    /// How trace cells were split into symbols, in a table with a row for each trace.
    pub splitting: Option<Splitting>,
    /// The columns, keys or attributes that were read.
    pub columns: Columns,
    /// What to remember, for [`ReadOptions::remembered`].
    pub reading: Reading,
    /// What the user should be told.
    pub warnings: Vec<Warning>,
}

/// Reads a trace file, which may be compressed with gzip. Its name plays no part.
pub fn read_path(path: impl AsRef<Path>, options: &ReadOptions) -> Result<TraceFile, ReadError> {
    let path = path.as_ref();
    parse(&read_text(path)?, options).map_err(|error| error.in_file(path))
}

/// Reads traces from a stream, which may be compressed with gzip.
pub fn read(reader: impl Read, options: &ReadOptions) -> Result<TraceFile, ReadError> {
    parse(&text::read_all(reader, 0)?, options)
}

fn parse(text: &str, options: &ReadOptions) -> Result<TraceFile, ReadError> {
    // Whether the remembered labels fit shows only once the file is read.
    if let Some(remembered) = &options.remembered
        && remembered.positive.is_some()
        && options.positive.is_none()
    {
        let mut recalled = options.clone();
        recalled.positive.clone_from(&remembered.positive);
        let (collector, format) = collect(text, &recalled)?;
        if collector.labels.fit(remembered) {
            return collector.finish(format);
        }
    }
    let (collector, format) = collect(text, options)?;
    collector.finish(format)
}

fn collect<'a>(text: &str, options: &'a ReadOptions) -> Result<(Collector<'a>, Format), ReadError> {
    let mut collector = Collector::new(options);
    let mut format = options
        .format
        .unwrap_or_else(|| Format::recognise(text, options));
    match format {
        Format::Abbadingo => abbadingo::parse(text, &mut collector)?,
        Format::Stamina => stamina::parse(text, &mut collector)?,
        Format::Table | Format::Events => format = table::parse(text, &mut collector)?,
        Format::Xes => xes::parse(text, &mut collector)?,
        Format::JsonLines => json_lines::parse(text, &mut collector)?,
    }
    Ok((collector, format))
}
