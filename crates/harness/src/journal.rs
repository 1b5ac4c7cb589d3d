//! The finished runs of an experiment, a file each, so that a sweep can resume.
//!
//! Files appear whole or not at all and no two jobs share one, so shards need no lock, and
//! journals merge by copying.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{HarnessError, Outcome, Record, digest};

pub(crate) struct Journal {
    folder: PathBuf,
}

impl Journal {
    /// Opens the journal in an experiment's folder. It hides itself from git, so that a fresh
    /// clone really runs.
    pub fn open(results: &Path) -> Result<Self, HarnessError> {
        let folder = results.join("journal");
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
            .map_err(HarnessError::in_file(&folder))?;
        Ok(Self { folder })
    }

    /// The run that was made from this record of a job about to run. One that failed is tried
    /// again, since its cause may be gone.
    pub fn find(&self, job: &Record) -> Result<Option<Record>, HarnessError> {
        let path = self.path(job);
        if !path.exists() {
            return Ok(None);
        }
        Ok(Record::read(&path)?
            .pop()
            .filter(|run| run.outcome != Outcome::Failed))
    }

    pub fn add(&self, job: &Record, run: &Record) -> Result<(), HarnessError> {
        Record::write(std::slice::from_ref(run), &self.path(job))
    }

    /// Named by everything known before the run: identity, settings, limits, data and program.
    fn path(&self, job: &Record) -> PathBuf {
        self.folder.join(format!("{}.csv", digest::hex(job)))
    }
}
