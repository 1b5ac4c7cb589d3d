//! Experiment files, sweeps and records, on tiny experiments.

mod files;
mod records;
mod sweeps;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use deepdfa_harness::{Experiment, HarnessError, Record, Selection, Sweep};
use tempfile::TempDir;

const TINY: &str = r#"
title = "Tiny"
command = "reproduce"

[[problems]]
name = "T{language}"
target = "tomita"
vary.language = [4, 6]
train = { lengths = [0, 8], size = 150 }
dev = { lengths = [12, 12], size = 20 }
test = { lengths = [16, 16], size = 20 }
mixed = { lengths = [0, 16], size = 50 }

[every_method]
time_limit = 600

[[methods]]
name = "edsm"

[[methods]]
name = "deepdfa"
variant = "{settings.states} states"
settings.epochs = 3
vary.settings.states = [4, 8]
seeds = 3
standard.seeds = 2
quick.seeds = 1
"#;

/// A folder for one experiment file and its results.
struct Lab(TempDir);

impl Lab {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn load(&self, text: &str) -> Result<Experiment, HarnessError> {
        self.write("tiny.toml", text);
        Experiment::load(&self.path("tiny.toml"))
    }

    /// Returns how many jobs really ran.
    fn run(&self, text: &str, selection: &Selection) -> Result<usize, HarnessError> {
        let ran = AtomicUsize::new(0);
        let sweep = Sweep::new(&self.load(text)?, selection, &self.path("out"))?;
        sweep.run(NonZeroUsize::new(2).unwrap(), |_, reused| {
            ran.fetch_add(usize::from(!reused), Ordering::Relaxed);
        })?;
        Ok(ran.into_inner())
    }

    fn records(&self) -> Vec<Record> {
        Record::read(&self.path("out").join(Record::FILE)).unwrap()
    }
}

/// The tiny experiment with one edit.
fn edited(from: &str, to: &str) -> String {
    assert!(TINY.contains(from), "{from}");
    TINY.replacen(from, to, 1)
}
