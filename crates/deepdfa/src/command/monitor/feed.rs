//! The thread that waits for events, so that the other can keep time and heed signals.

use std::fs::File;
use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::files::{Backlog, EventStream, ReadError, ReadOptions, StreamLine, Warning};

/// A batch is handed over at this many events or bytes, or when the other thread has waited this long.
pub const BATCH_EVENTS: usize = 10_000;
pub const BATCH_BYTES: usize = 4_000_000;
const TICK: Duration = Duration::from_millis(20);

pub enum Source {
    File(File),
    Pipe(Box<dyn io::Read + Send>),
}

#[derive(Default)]
pub struct Batch {
    pub events: Backlog,
    /// The first fault of each sort, and whether its event was skipped.
    pub faults: Vec<(ReadError, bool)>,
    /// The records so far that were skipped, and those whose time was not read.
    pub skipped: usize,
    pub untimed: usize,
    pub warnings: Vec<Warning>,
    pub end: Option<Result<(), ReadError>>,
}

pub struct Feed {
    filling: Arc<Mutex<Batch>>,
    full: Receiver<Batch>,
}

impl Feed {
    /// The thread is never joined, since it may wait for ever.
    pub fn start(source: Source, options: ReadOptions) -> io::Result<Self> {
        let (filling, (sender, full)) = (Arc::<Mutex<Batch>>::default(), mpsc::sync_channel(1));
        let own = Arc::clone(&filling);
        std::thread::Builder::new().spawn(move || {
            let end = read(source, &options, &own, &sender);
            if let Ok(mut batch) = own.lock() {
                sender
                    .send(Batch {
                        end: Some(end),
                        ..batch.take()
                    })
                    .ok();
            }
        })?;
        Ok(Self { filling, full })
    }

    /// What has come, which may be nothing.
    pub fn next(&self) -> Batch {
        match self.full.recv_timeout(TICK) {
            Ok(batch) => batch,
            // A full batch is sent under the lock, so none can be overtaken.
            Err(RecvTimeoutError::Timeout) => match self.filling.try_lock() {
                Ok(mut batch) => self.full.try_recv().unwrap_or_else(|_| batch.take()),
                Err(_) => Batch::default(),
            },
            Err(RecvTimeoutError::Disconnected) => Batch {
                end: Some(Err(io::Error::other("reading broke off").into())),
                ..Batch::default()
            },
        }
    }
}

impl Batch {
    /// Leaves the counts, which run on.
    fn take(&mut self) -> Self {
        let next = Self {
            skipped: self.skipped,
            untimed: self.untimed,
            warnings: self.warnings.clone(),
            ..Self::default()
        };
        std::mem::replace(self, next)
    }
}

fn read(
    source: Source,
    options: &ReadOptions,
    filling: &Mutex<Batch>,
    sender: &SyncSender<Batch>,
) -> Result<(), ReadError> {
    let mut stream = match source {
        Source::File(file) => EventStream::of_file(file, options)?,
        Source::Pipe(pipe) => EventStream::new(pipe, options)?,
    };
    let mut told = Vec::new();
    loop {
        let line = stream.next_line()?;
        let (has_ended, Ok(mut batch)) = (line.is_none(), filling.lock()) else {
            return Ok(());
        };
        let is_skipped = matches!(line, Some(StreamLine::Bad(_)));
        match line {
            Some(StreamLine::Event(event)) => batch.events.push(&event),
            Some(StreamLine::Bad(fault) | StreamLine::Untimed(fault)) => {
                *if is_skipped {
                    &mut batch.skipped
                } else {
                    &mut batch.untimed
                } += 1;
                // Faults are of one sort if they are worded alike, apart from what they quote or count.
                let wording = fault.problem.to_string();
                let sort = String::from_iter(
                    wording
                        .split(['"', ':'])
                        .next()
                        .unwrap_or_default()
                        .chars()
                        .filter(|c| !c.is_ascii_digit()),
                );
                if !told.contains(&sort) {
                    told.push(sort);
                    batch.faults.push((fault, is_skipped));
                }
            }
            _ => {}
        }
        if batch.warnings != stream.warnings() {
            batch.warnings = stream.warnings().to_vec();
        }
        let is_full = batch.events.len() >= BATCH_EVENTS || batch.events.bytes() >= BATCH_BYTES;
        if has_ended || is_full && sender.send(batch.take()).is_err() {
            return Ok(());
        }
    }
}
