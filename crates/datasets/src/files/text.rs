use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::limits::{FILE_BYTES, LINE_BYTES};
use super::{Problem, ReadError};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const PAST_LIMIT: u64 = FILE_BYTES as u64 + 1;

/// A file's text as the readers see it: unzipped, decoded, and with `\n` ending each line.
///
/// A byte order mark decides the encoding; without one it is UTF-8.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        read_all(file, size)
    };
    read().map_err(|error| error.in_file(path))
}

/// `expected` is the size in bytes if it is known, and otherwise 0.
pub(super) fn read_all(reader: impl Read, expected: u64) -> Result<String, ReadError> {
    let mut bytes = read_bytes(reader, expected)?;
    if bytes.starts_with(&GZIP_MAGIC) {
        // Measured before it is kept, so that a bomb costs no memory.
        let unzipped = || MultiGzDecoder::new(&bytes[..]).take(PAST_LIMIT);
        let size = io::copy(&mut unzipped(), &mut io::sink()).map_err(Problem::Gzip)?;
        bytes = read_bytes(unzipped(), size)?;
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let fault = if malformed {
        text.find(char::REPLACEMENT_CHARACTER)
    } else {
        text.find('\0')
    };
    if let Some(offset) = fault {
        return Err(Problem::NotText.at(line_at(&text, offset)));
    }
    let text = match text {
        // Large files are nearly always this case, which needs no copy.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(|_| Problem::NotText)?
        }
        text => text.into_owned(),
    };
    if text.contains('\r') {
        return Ok(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(text)
}

fn read_bytes(reader: impl Read, expected: u64) -> Result<Vec<u8>, ReadError> {
    check_size(expected)?;
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(expected as usize)
        .map_err(io::Error::from)?;
    reader.take(PAST_LIMIT).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

fn check_size(bytes: u64) -> Result<(), Problem> {
    Problem::check_limit(
        bytes.min(PAST_LIMIT) as usize,
        FILE_BYTES,
        "bytes in a file, after gzip",
    )
}

/// For readers that hold a whole line in a form larger than its text.
pub(super) fn check_line_lengths(text: &str) -> Result<(), ReadError> {
    // A line past the limit covers one of these offsets, so the rest need no visit.
    let bytes = text.as_bytes();
    for offset in (LINE_BYTES..bytes.len()).step_by(LINE_BYTES) {
        let in_line = |byte: &&u8| **byte != b'\n';
        let before = bytes[..offset].iter().rev().take_while(in_line).count();
        let after = bytes[offset..]
            .iter()
            .take(LINE_BYTES + 1)
            .take_while(in_line)
            .count();
        Problem::check_limit(before + after, LINE_BYTES, "bytes on one line")
            .map_err(|problem| problem.at(line_at(text, offset)))?;
    }
    Ok(())
}

/// The line, from 1, that holds this byte.
fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&b| b == b'\n').count()
}

/// The trimmed lines that are neither blank nor comments, with their numbers from 1.
pub(super) fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
