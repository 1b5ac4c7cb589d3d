//! Parquet's rows. Nested values and lists are read as JSON's are.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::LogicalType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use serde_json::Value;

use super::json::Cells;
use super::record::{Keys, Opened, Record, Records};
use crate::{Problem, ReadError, ReadOptions, Schema, limits};

/// The magic number, and the first byte of a page's header.
pub(super) const SIGNATURE: &[u8] = b"PAR1\x15";

struct Parquet {
    rows: RowIter<'static>,
    keys: Keys,
    /// For each column, whether a plain number in it is a time in nanoseconds.
    are_times: Vec<bool>,
    count: usize,
}

pub(super) fn open<'a>(bytes: Vec<u8>, options: &ReadOptions) -> Result<Opened<'a>, ReadError> {
    let reader = guarded(|| SerializedFileReader::new(bytes::Bytes::from(bytes)))?;
    let metadata = reader.metadata();
    let sizes = metadata
        .row_groups()
        .iter()
        .map(|group| usize::try_from(group.total_byte_size()).unwrap_or(0));
    Problem::check_limit(
        sizes.fold(0, usize::saturating_add),
        limits::FILE_BYTES,
        "bytes in a file, once unpacked",
    )?;
    let fields = metadata.file_metadata().schema().get_fields().iter();
    let are_times = fields
        .map(|field| {
            matches!(
                field.get_basic_info().logical_type_ref(),
                Some(LogicalType::Timestamp { .. })
            )
        })
        .collect();
    let rows = RowIter::from_file_into(Box::new(reader));
    Ok(Opened {
        records: Box::new(Parquet {
            rows,
            keys: Keys::new(options),
            are_times,
            count: 0,
        }),
        schema: Schema::default(),
        declared: Vec::new(),
        has_nulls: true,
    })
}

impl Records for Parquet {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        let Some(row) = guarded(|| self.rows.next().transpose())? else {
            return Ok(false);
        };
        self.count += 1;
        record.clear(self.count);
        let mut cells = Cells {
            keys: &mut self.keys,
            record,
            name: String::new(),
            depth: 0,
        };
        for ((name, field), &is_time) in row.get_column_iter().zip(&self.are_times) {
            let time = |nanoseconds| {
                jiff::Timestamp::from_nanosecond(nanoseconds)
                    .map_or(Value::Null, |time| time.to_string().into())
            };
            let value = match field {
                &Field::Long(nanoseconds) if is_time => time(nanoseconds.into()),
                &Field::TimestampMicros(microseconds) => time(i128::from(microseconds) * 1_000),
                &Field::TimestampMillis(milliseconds) => time(i128::from(milliseconds) * 1_000_000),
                // Older writers do not mark their text as such.
                Field::Bytes(bytes) if let Ok(text) = bytes.as_utf8() => text.into(),
                field => guarded(|| Ok(field.to_json_value()))?,
            };
            cells
                .add_under(name, &value.to_string())
                .map_err(|error| Problem::damaged("Parquet", error))?;
        }
        Ok(true)
    }

    fn names(&self) -> &[String] {
        &self.keys.names
    }
}

/// The library panics on a type that it lacks, and on some damage.
fn guarded<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T, Problem> {
    let result = catch_unwind(AssertUnwindSafe(read)).map_err(|_| {
        Problem::damaged("Parquet", "it is damaged, or has a type that is not read")
    })?;
    result.map_err(|error| Problem::damaged("Parquet", error))
}
