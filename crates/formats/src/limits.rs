//! The largest input that is read. The alphabet's limit is
//! [`Alphabet::MAX_SYMBOLS`](deepdfa_automata::Alphabet::MAX_SYMBOLS).

/// Bytes in a file, after gzip.
pub const FILE_BYTES: usize = 1_000_000_000;

/// Bytes in one line, row or JSON record.
pub const LINE_BYTES: usize = 50_000_000;

/// Traces in a log.
pub const TRACES: usize = 5_000_000;

/// Events in a log.
pub const EVENTS: usize = 1_000_000_000;

/// Events in one trace.
pub const TRACE_LENGTH: usize = deepdfa_datasets::Traces::MAX_LENGTH;

/// Bytes in the name of one symbol.
pub const SYMBOL_BYTES: usize = 10_000;

/// Events times symbols in a file of beliefs, which are stored densely.
pub const BELIEF_VALUES: usize = 250_000_000;

/// Columns in a table.
pub const COLUMNS: usize = 20_000;

/// Depth of elements in XES, and of objects in JSON.
pub const NESTING: usize = 128;

/// Bytes in the id of a case in a stream, which is kept while the case is open.
pub const STREAM_ID_BYTES: usize = 1_000;

/// Different case ids that a pattern finds in one record.
pub const IDS_IN_RECORD: usize = 10_000;
