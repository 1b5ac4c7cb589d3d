//! Workbooks and Parquet files, as openpyxl and pyarrow write them.

use std::path::Path;

use deepdfa_formats::read_path;

use crate::{options, spelled};

fn outcome(name: &str, flags: &str) -> Result<String, String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/files/binary")
        .join(name);
    read_path(path, &options(flags))
        .map(|file| spelled(&file.traces))
        .map_err(|error| error.to_string())
}

#[test]
fn each_file_gives_its_traces() {
    for (name, flags) in [
        // A title, true dates, truths, whole numbers for ids, and a sheet of notes before it.
        ("events.xlsx", ""),
        ("two-sheets.xlsx", "sheet=may"),
        // Times in nanoseconds under a name of their own, and a dictionary, in Zstandard.
        ("events.parquet", ""),
        ("lists.parquet", ""),
        ("nested.parquet", "case=context.run symbol=name"),
    ] {
        assert_eq!(
            outcome(name, flags).as_deref(),
            Ok("+log in|b -b"),
            "{name}"
        );
    }
}

#[test]
fn a_sheet_is_never_guessed() {
    for flags in ["", "sheet=july"] {
        let message = outcome("two-sheets.xlsx", flags).unwrap_err();
        assert!(
            message.contains("\"May\", \"June\"") && message.contains("`sheet`"),
            "{message}"
        );
    }
}
