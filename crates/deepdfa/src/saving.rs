//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

/// Replaces a file in one step, so that a failure leaves its old contents whole.
///
/// A link is followed, and the file keeps its permissions. A device or pipe is written directly.
pub fn write_atomically(path: impl AsRef<Path>, contents: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return fs::write(path, contents);
    }
    let place = place_of(path)?;
    let permissions = existing.map(|existing| existing.permissions());
    staged(&place, contents, permissions)?.persist(place)?;
    Ok(())
}

/// The same, but fails with [`ErrorKind::AlreadyExists`] rather than replace anything.
#[cfg(feature = "cli")]
pub(crate) fn write_new(path: &Path, contents: &[u8]) -> io::Result<()> {
    if path.exists() {
        return Err(ErrorKind::AlreadyExists.into());
    }
    let place = place_of(path)?;
    staged(&place, contents, None)?.persist_noclobber(place)?;
    Ok(())
}

/// Where a path leads, also through a link to a file that is not there yet.
pub(crate) fn place_of(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        // A circle of links ends here, so the recursion does.
        found => return found,
    }
    let path = path::absolute(path)?;
    let (folder, name) = (path.parent().zip(path.file_name())).ok_or(ErrorKind::InvalidFilename)?;
    match fs::read_link(&path) {
        Ok(target) => place_of(&folder.join(target)),
        Err(_) => Ok(fs::canonicalize(folder)?.join(name)),
    }
}

fn staged(
    place: &Path,
    contents: &[u8],
    permissions: Option<fs::Permissions>,
) -> io::Result<NamedTempFile> {
    // Opened by us, since a temporary file would otherwise be private to its owner.
    let folder = place.parent().unwrap_or(place);
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    Ok(file)
}
