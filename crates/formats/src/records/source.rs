//! Bytes, unzipped and within the limit.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use deepdfa_datasets::message;
use flate2::read::MultiGzDecoder;

use crate::{Problem, ReadError, limits};

const FILE_BYTES: &str = "bytes in a file, after gzip";
/// Enough to tell a format by, and less than any header with an event under it.
const START_BYTES: u64 = 6;

/// How a source is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// All of it is kept, so its size is limited.
    Whole,
    /// A record at a time, from a file.
    Stored,
    /// A record at a time as they arrive, so that looking ahead would mean waiting.
    Live,
}

pub(crate) struct Source<'a> {
    /// Its first bytes, which `rest` no longer has.
    pub start: Vec<u8>,
    pub rest: Box<dyn Read + 'a>,
}

impl<'a> Source<'a> {
    pub fn new(reader: impl Read + 'a) -> Self {
        Self {
            start: Vec::new(),
            rest: Box::new(reader),
        }
    }

    pub fn of_file(path: &Path) -> Result<Self, ReadError> {
        let file = File::open(path)?;
        let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        Problem::check_limit(size, limits::FILE_BYTES, FILE_BYTES)?;
        Ok(Self::new(file))
    }

    pub fn unzipped(mut self, pace: Pace) -> Result<Self, ReadError> {
        self.look_ahead(START_BYTES)?;
        let is_zipped = self.start.starts_with(&[0x1f, 0x8b]);
        let whole = self.into_reader();
        let mut plain = Self::new(Limited {
            reader: if is_zipped {
                Box::new(MultiGzDecoder::new(whole))
            } else {
                Box::new(whole)
            },
            is_zipped,
            count: (pace == Pace::Whole).then_some(0),
        });
        plain.look_ahead(START_BYTES)?;
        Ok(plain)
    }

    pub fn look_ahead(&mut self, bytes: u64) -> io::Result<usize> {
        (&mut self.rest).take(bytes).read_to_end(&mut self.start)
    }

    pub fn into_reader(self) -> impl Read + 'a {
        Cursor::new(self.start).chain(self.rest)
    }

    /// For a format that is read from its end.
    pub fn into_bytes(mut self) -> Result<Vec<u8>, ReadError> {
        self.look_ahead(limits::FILE_BYTES as u64)?;
        Problem::check_limit(self.start.len(), limits::FILE_BYTES, FILE_BYTES)?;
        Ok(self.start)
    }
}

struct Limited<'a> {
    reader: Box<dyn Read + 'a>,
    is_zipped: bool,
    count: Option<usize>,
}

impl Read for Limited<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.reader.read(buffer).map_err(|error| {
            match self.is_zipped && error.raw_os_error().is_none() {
                true => io::Error::other(Problem::Unreadable(message![
                    "the gzip data is damaged or cut short: {error}"
                ])),
                false => error,
            }
        })?;
        if let Some(count) = &mut self.count {
            *count += bytes;
            Problem::check_limit(*count, limits::FILE_BYTES, FILE_BYTES)
                .map_err(io::Error::other)?;
        }
        Ok(bytes)
    }
}
