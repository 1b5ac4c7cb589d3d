//! Trace files: every format is read through [`read`], [`read_path`] or [`read_paths`].
//!
//! ```
//! use deepdfa_formats::{Format, ReadOptions, read};
//!
//! let text = "2 2\n1 2 open close\n0 1 close\n";
//! let file = read(text.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(file.format, Format::Abbadingo);
//! assert_eq!(file.traces.alphabet().names(), ["close", "open"]);
//! # Ok::<(), deepdfa_formats::ReadError>(())
//! ```

mod abbadingo;
mod cases;
mod collector;
mod error;
mod format;
mod json;
mod labels;
pub mod limits;
mod lists;
mod options;
mod output_names;
mod pautomac;
mod reading;
mod roles;
mod sources;
mod spelling;
mod splitting;
mod stamina;
mod stream;
mod table;
mod text;
mod time;
pub mod values;
mod warning;
mod xes;

use std::io::Read;
use std::path::Path;

pub use abbadingo::write_abbadingo;
pub use error::{Problem, ReadError, WriteError};
pub use format::Format;
pub use json::write_json_lines;
pub use options::{CaseLabel, Lifecycle, ReadOptions, Splitting};
pub use reading::{Columns, Reading};
pub use stream::{Event, EventStream, StreamLine};
pub use text::read_text;
pub use warning::Warning;

use collector::Collector;
use deepdfa_datasets::Traces;
use sources::Source;

/// What a trace file held, and how it was understood.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TraceFile {
    /// The traces in file order. Their alphabet is sorted, with numbers first and by value.
    pub traces: Traces,
    /// The format that was named or recognised; of several files, the first one's.
    pub format: Format,
    /// How trace cells were split into symbols, in a table with a row for each trace.
    pub splitting: Option<Splitting>,
    /// The columns, keys or attributes that were read.
    pub columns: Columns,
    /// How many cases had their events put in another order by their times.
    pub reordered: usize,
    /// What to remember, for [`ReadOptions::remembered`].
    pub reading: Reading,
    /// What the user should be told.
    pub warnings: Vec<Warning>,
}

/// Reads a trace file, which may be compressed with gzip. Its name plays no part in its format.
pub fn read_path(path: impl AsRef<Path>, options: &ReadOptions) -> Result<TraceFile, ReadError> {
    let path = path.as_ref();
    read_paths(&[path], options).map_err(|error| error.in_file(path))
}

/// Reads several files as one set of traces. Each may have its own format, and no case runs on
/// from one into the next. A trace with no id is named by its file and line.
pub fn read_paths(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
) -> Result<TraceFile, ReadError> {
    let sources = paths
        .iter()
        .map(|path| Source::open(path.as_ref(), options));
    sources::parse(&sources.collect::<Result<Vec<_>, _>>()?, options)
}

/// Reads traces from a stream, which may be compressed with gzip.
pub fn read(reader: impl Read, options: &ReadOptions) -> Result<TraceFile, ReadError> {
    let text = text::read_all(reader, 0, options.text_encoding.as_deref())?;
    sources::parse(&[Source { path: None, text }], options)
}
