//! Files, folders and pipes, read as one log.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use deepdfa_datasets::{message, option};

use crate::log::Log;
use crate::records::{Pace, Source, Text};
use crate::rows::Rows;
use crate::{Problem, ReadError, ReadOptions, TraceFile};

/// Reads a trace file, or a folder of them. A file's name plays no part in its format.
pub fn read_path(path: impl AsRef<Path>, options: &ReadOptions) -> Result<TraceFile, ReadError> {
    let path = path.as_ref();
    read_paths(&[path], options).map_err(|error| error.in_file(Some(path)))
}

/// Reads files and folders as one log. Each file may have its own format. Of several, a trace with
/// no id is named by its file and line.
pub fn read_paths(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
) -> Result<TraceFile, ReadError> {
    let (mut log, for_traces) = (Log::new(options)?, for_traces(options));
    let groups = paths.iter().map(|path| files_of(path.as_ref()));
    let groups = groups.collect::<Result<Vec<_>, _>>()?;
    log.has_several_files = groups.iter().flatten().count() > 1;
    for group in groups {
        let mut first_format = None;
        for path in &group {
            let mut add = || {
                // A quiet day leaves only a header. A file with no bytes may be an export that failed.
                let may_be_empty = (first_format.is_some() || Some(path) != group.last())
                    && path.metadata().is_ok_and(|own| own.len() > 0);
                let rows = match Rows::open(Source::of_file(path)?, Pace::Whole, &for_traces) {
                    Err(error) if may_be_empty && error.problem.is_no_traces() => return Ok(()),
                    rows => rows?,
                };
                let format = rows.format();
                if let Some(first) = first_format
                    .replace(format)
                    .filter(|&first| first != format)
                {
                    let cause = message![
                        "this is read as {format}, and the files before it in its folder as {first}: name the files to read"
                    ];
                    return Err(Problem::Ambiguous(cause).into());
                }
                log.add(
                    rows,
                    Some(path),
                    options.label_by_file.then(|| label_of(path)),
                )
            };
            add().map_err(|error: ReadError| error.in_file(Some(path)))?;
        }
    }
    log.finish()
}

/// Reads traces from a stream, to its end.
pub fn read(reader: impl Read, options: &ReadOptions) -> Result<TraceFile, ReadError> {
    if options.label_by_file {
        return Err(Problem::Unfit(message![
            option("label_by_file"),
            " needs a file with a name"
        ])
        .into());
    }
    let mut log = Log::new(options)?;
    log.add(
        Rows::open(Source::new(reader), Pace::Whole, &for_traces(options))?,
        None,
        None,
    )?;
    log.finish()
}

/// A file's text as the readers see it: unzipped, decoded, and with `\n` ending each line.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let read = || {
        Text::new(
            Source::of_file(path)?.unzipped(Pace::Whole)?,
            &ReadOptions::default(),
        )?
        .whole()
    };
    read().map_err(|error| error.in_file(Some(path)))
}

/// The path itself or, of a folder, the files in and under it, by name. Hidden files, READMEs and
/// markers such as Spark's `_SUCCESS` are none.
pub fn files_of(path: &Path) -> Result<Vec<PathBuf>, ReadError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let (mut files, mut folders) = (Vec::new(), vec![path.to_owned()]);
    let in_folder = |error| ReadError::from(error).in_file(Some(path));
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).map_err(in_folder)? {
            let entry = entry.map_err(in_folder)?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if name.starts_with(['.', '_']) || name.starts_with("readme") || name.starts_with("~$")
            {
                continue;
            }
            // A link to a folder is not followed, since it may lead in a circle.
            match entry.file_type().map_err(in_folder)?.is_dir() {
                true => folders.push(entry.path()),
                false => files.push(entry.path()),
            }
        }
    }
    files.sort_by_cached_key(|file| with_whole_numbers(file));
    match files.is_empty() {
        true => Err(
            ReadError::from(Problem::Unfit("this folder has no files".into())).in_file(Some(path)),
        ),
        false => Ok(files),
    }
}

/// A path in pieces, by which `day9` comes before `day10`.
fn with_whole_numbers(path: &Path) -> Vec<(Option<u128>, Vec<u8>)> {
    let pieces = path
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    pieces
        .map(|piece| (String::from_utf8_lossy(piece).parse().ok(), piece.to_vec()))
        .collect()
}

/// Where the labels come from elsewhere, the files' own are not read.
fn for_traces(options: &ReadOptions) -> ReadOptions {
    let mut own = options.clone();
    if options.labels.is_some() || options.label_by_file {
        (own.ignore_labels, own.label_column) = (true, None);
    }
    own
}

/// `normal.txt` and `normal.txt.gz` are both `normal`.
fn label_of(mut path: &Path) -> String {
    if path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("gz"))
    {
        path = path.file_stem().map_or(path, Path::new);
    }
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
