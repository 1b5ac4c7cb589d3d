//! Results, messages and output files. Nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, path};

use anyhow::{Context, Result, anyhow, ensure};

/// Whether the path stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// The path's extension in lower case.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// Writes to standard output. A reader that has gone does not change the exit status.
pub fn print(contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(contents.as_ref())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(print(serde_json::to_string_pretty(value)? + "\n")?)
}

pub fn print_to_stderr(text: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes a line such as `warning: ...` to standard error.
pub fn tell(kind: &str, message: impl Display) {
    let message = deepdfa_datasets::wording::without_controls(&message.to_string()).into_owned();
    print_to_stderr(&format!("{kind}: {message}\n"));
}

/// The library's error, with the options that it names spelled as this command's flags.
pub fn in_flags<Flags: clap::Args>(error: impl Display) -> anyhow::Error {
    anyhow!(crate::command::input::as_flags::<Flags>(&error.to_string()))
}

/// Hands out a command's outputs, so that none lands on an input or on another output.
pub struct Outputs {
    taken: Vec<(PathBuf, &'static str)>,
}

/// A place that was found writable before the work began.
pub struct Output {
    pub path: PathBuf,
}

impl Outputs {
    pub fn apart_from<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        // Standard input may be a redirected file.
        let named = |path: &PathBuf| {
            if is_dash(path) {
                "/dev/stdin".into()
            } else {
                path.clone()
            }
        };
        let files = inputs.into_iter().map(named).filter(|path| path.is_file());
        let taken = files.filter_map(|path| Some((fs::canonicalize(path).ok()?, "an input")));
        Self {
            taken: taken.collect(),
        }
    }

    pub fn reserve(&mut self, path: &Path) -> Result<Output> {
        let mut check = || {
            let place = if is_dash(path) {
                path.to_owned()
            } else {
                writable_place(path)?
            };
            if let Some((_, user)) = self.taken.iter().find(|(taken, _)| *taken == place) {
                return Err(anyhow!("it is also {user} of this command"));
            }
            self.taken.push((place, "another output"));
            Ok(())
        };
        check().with_context(|| cannot_write(path))?;
        let path = path.to_owned();
        Ok(Output { path })
    }
}

/// The path with links resolved, once a file has been made beside it.
fn writable_place(path: &Path) -> Result<PathBuf> {
    let names_folder = path.is_dir() || path.to_string_lossy().ends_with(path::is_separator);
    ensure!(!names_folder, "it is a folder");
    match fs::metadata(path) {
        Ok(existing) if !existing.is_file() => return Ok(path.to_owned()),
        Ok(existing) => ensure!(!existing.permissions().readonly(), "it is read-only"),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
    let (folder, name) = path
        .parent()
        .zip(path.file_name())
        .context("it names no file")?;
    let folder = fs::canonicalize(folder).context("its folder cannot be found")?;
    tempfile::tempfile_in(&folder)
        .map_err(|error| anyhow!("its folder takes no new file: {}", error.kind()))?;
    Ok(folder.join(name))
}

impl Output {
    /// Whether a file with something in it is there now.
    pub fn would_replace(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|file| file.is_file() && file.len() > 0)
    }

    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<()> {
        if is_dash(&self.path) {
            return Ok(print(contents)?);
        }
        crate::write_atomically(&self.path, contents.as_ref())
            .with_context(|| cannot_write(&self.path))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
