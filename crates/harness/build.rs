//! Names the program by its sources. The package version stays the same while a learner is edited,
//! and a run must not be reused across such an edit.

use std::path::Path;
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

/// Everything that a run's result depends on, from this crate's folder.
const SOURCES: [&str; 8] = [
    "../../Cargo.lock",
    "../automata/src",
    "../baselines/src",
    "../datasets/src",
    "../merging/src",
    "../model/src",
    "../search/src",
    "src",
];

fn main() -> io::Result<()> {
    let mut hasher = Xxh3::new();
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        absorb(Path::new(source), &mut hasher)?;
    }
    let digest = hasher.digest() as u32;
    println!("cargo::rustc-env=DEEPDFA_SOURCE_DIGEST={digest:08x}");
    Ok(())
}

fn absorb(path: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| absorb(entry, hasher));
    }
    if path.extension().is_some_and(|e| e == "rs" || e == "lock") {
        hasher.update(&fs::read(path)?);
    }
    Ok(())
}
