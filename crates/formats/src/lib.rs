//! Trace files and streams of events, which one reader reads or refuses.
//!
//! | folder | step |
//! |---|---|
//! | `records` | Bytes of any format to records of named cells |
//! | `layout` | Which cell holds what: from the options, a model's [`Schema`] and the first records |
//! | `cells` | What a cell says: a time, a label, a name or several symbols |
//! | `templates` | Which template a message in free text has |
//! | `log` | Records to traces, for [`read`], [`read_path`], [`read_paths`] and [`values`] |
//! | `stream` | Records to events as they come, for [`EventStream`] |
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

mod cells;
mod error;
mod files;
mod format;
mod layout;
pub mod limits;
mod log;
mod options;
mod records;
mod roles;
mod rows;
mod schema;
mod stream;
mod templates;
pub mod values;
mod warning;
mod window;
mod writing;

pub use error::{Problem, ReadError, WriteError};
pub use files::{files_of, read, read_path, read_paths, read_text};
pub use format::Format;
pub use log::{CaseTimes, TraceFile};
pub use options::ReadOptions;
pub use schema::{CaseLabel, Columns, Lifecycle, Schema, Splitting};
pub use stream::{Backlog, Event, EventStream, StreamLine};
pub use templates::joint_templates;
pub use warning::Warning;
pub use window::Window;
pub use writing::{write_abbadingo, write_json_lines};
