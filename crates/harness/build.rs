//! Names the program by its sources. The package version stays the same while a learner is edited,
//! and a run must not be reused across such an edit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    let mut hasher = Xxh3::new();
    let crates = entries(Path::new(".."))?.into_iter().map(|c| c.join("src"));
    for source in crates
        .filter(|src| src.is_dir())
        .chain(["../../Cargo.lock".into()])
    {
        println!("cargo::rerun-if-changed={}", source.display());
        absorb(&source, &mut hasher)?;
    }
    let digest = hasher.digest() as u32;
    println!("cargo::rustc-env=DEEPDFA_SOURCE_DIGEST={digest:08x}");
    Ok(())
}

fn entries(folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
    fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect()
}

fn absorb(path: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    // No run depends on the command or the binding.
    if path.is_dir() && !path.ends_with("command") && !path.ends_with("python/src") {
        return entries(path)?.iter().try_for_each(|e| absorb(e, hasher));
    }
    if path.extension().is_some_and(|e| e == "rs" || e == "lock") {
        hasher.update(&fs::read(path)?);
    }
    Ok(())
}
