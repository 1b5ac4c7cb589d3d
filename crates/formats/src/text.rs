use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;
use quick_xml::events::Event;

use super::limits::{FILE_BYTES, LINE_BYTES};
use super::{Problem, ReadError};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const PAST_LIMIT: u64 = FILE_BYTES as u64 + 1;

/// How files that are not text begin, and what they are.
const BINARY: [(&[u8], &str); 12] = [
    (b"PAR1", "a Parquet file"),
    (b"ARROW1", "an Arrow or Feather file"),
    (b"PK\x03\x04", "a zip archive"),
    (
        b"\xd0\xcf\x11\xe0",
        "an Excel workbook or another Office file",
    ),
    (b"SQLite format 3", "an SQLite database"),
    (b"\x93NUMPY", "a NumPy array file"),
    (b"\x80\x04\x95", "a Python pickle"),
    (b"\x80\x05\x95", "a Python pickle"),
    (b"X\n\0\0\0", "an R data file"),
    (b"BZh", "a bzip2 archive"),
    (b"\xfd7zXZ", "an xz archive"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
];

/// A file's text as the readers see it: unzipped, decoded, and with `\n` ending each line.
///
/// A byte order mark decides the encoding; without one it is what XML declares, or else UTF-8.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    read_file(path, None)
}

pub(super) fn read_file(path: &Path, encoding: Option<&str>) -> Result<String, ReadError> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        read_all(file, size, encoding)
    };
    read().map_err(|error| error.in_file(path))
}

/// `expected` is the size in bytes if it is known, and otherwise 0.
pub(super) fn read_all(
    reader: impl Read,
    expected: u64,
    encoding: Option<&str>,
) -> Result<String, ReadError> {
    let mut bytes = read_bytes(reader, expected)?;
    if bytes.starts_with(&GZIP_MAGIC) {
        // Measured before it is kept, so that a bomb costs no memory.
        let unzipped = || MultiGzDecoder::new(&bytes[..]).take(PAST_LIMIT);
        let size = io::copy(&mut unzipped(), &mut io::sink()).map_err(Problem::Gzip)?;
        bytes = read_bytes(unzipped(), size)?;
    }
    let encoding =
        encoding.map_or_else(|| declared_encoding(&bytes), |name| named(name.as_bytes()))?;
    let (text, encoding, malformed) = encoding.decode(&bytes);
    let fault = if malformed {
        text.find(char::REPLACEMENT_CHARACTER)
    } else {
        memchr::memchr(0, text.as_bytes())
    };
    if let Some(offset) = fault {
        let line = line_at(&text, offset);
        return Err(match binary_kind(&bytes) {
            Some(kind) => Problem::Binary { kind }.into(),
            None if encoding == UTF_8 => Problem::NotText.at(line),
            None => Problem::WrongEncoding {
                name: encoding.name(),
            }
            .at(line),
        });
    }
    let text = match text {
        // Large files are nearly always this case, which needs no copy.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(|_| Problem::NotText)?
        }
        text => text.into_owned(),
    };
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        return Ok(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(text)
}

pub(super) fn named(name: &[u8]) -> Result<&'static Encoding, Problem> {
    // Python and its XML writers spell one label in their own way.
    let label = if name.eq_ignore_ascii_case(b"latin-1") {
        b"latin1"
    } else {
        name
    };
    Encoding::for_label_no_replacement(label).ok_or_else(|| Problem::UnknownEncoding {
        name: String::from_utf8_lossy(name).into_owned(),
    })
}

fn declared_encoding(bytes: &[u8]) -> Result<&'static Encoding, Problem> {
    if bytes.starts_with(b"<?xml")
        && let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(bytes).read_event()
        && let Some(Ok(name)) = declaration.encoding()
    {
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        return named(&name).map(Encoding::output_encoding);
    }
    Ok(UTF_8)
}

fn binary_kind(bytes: &[u8]) -> Option<&'static str> {
    let (_, kind) = BINARY.iter().find(|(start, _)| bytes.starts_with(start))?;
    let is_workbook =
        bytes.starts_with(b"PK") && memchr::memmem::find(bytes, b"xl/workbook").is_some();
    Some(if is_workbook {
        "an Excel workbook (xlsx)"
    } else {
        kind
    })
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
