//! The one way to an output file. It replaces no input, and no file of another sort than it writes.

mod sort;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use same_file::Handle;

use crate::command::output::{is_dash, print};
use crate::files::files_of;
use crate::saving::{place_of, write_atomically, write_new};
pub use sort::Sort;

/// The files that one command reads and writes.
#[derive(Default)]
pub struct Guard {
    /// Each with what it is to the command.
    taken: Vec<(Identity, &'static str)>,
}

/// Links, and letter case where it is ignored, give one file many paths.
#[derive(PartialEq)]
enum Identity {
    File(Handle),
    /// Of a stream, or of a file that is not there yet.
    Place(String),
}

impl Identity {
    /// Nothing tells beforehand whether the file system will ignore letter case.
    fn place(path: &Path) -> Self {
        Self::Place(path.to_string_lossy().to_lowercase())
    }
}

/// A place that was found writable before the work began.
pub struct Output {
    pub path: PathBuf,
    sort: Sort,
    /// Whether the user chose the name. One that we chose replaces nothing.
    is_named: bool,
}

impl Guard {
    pub fn protect<'a>(&mut self, inputs: impl IntoIterator<Item = &'a PathBuf>) {
        // Standard input may be a redirected file. An input that cannot be opened fails when it is read.
        let open = |path: PathBuf| match is_dash(&path) {
            true => Handle::stdin().ok(),
            false => handle(&path),
        };
        let files = inputs
            .into_iter()
            .flat_map(|path| files_of(path).unwrap_or_default())
            .filter_map(open);
        (self.taken).extend(files.map(|file| (Identity::File(file), "an input")));
    }

    /// Checks a path that the user gave, before the work.
    pub fn reserve(&mut self, path: &Path, sort: Sort) -> Result<Output> {
        // `/dev/stdout` may lead to a file that the shell has open, perhaps to append to.
        let is_stdout =
            handle(path).is_some_and(|file| Handle::stdout().is_ok_and(|out| out == file));
        let output = Output {
            path: if is_stdout {
                "-".into()
            } else {
                path.to_owned()
            },
            sort,
            is_named: true,
        };
        let mut check = || {
            let identity = identify(path)?;
            if let Some((_, user)) = self.taken.iter().find(|(taken, _)| *taken == identity) {
                bail!("it is also {user} of this command");
            }
            self.taken.push((identity, "another output"));
            output.check_sort()
        };
        check().with_context(|| cannot_write(path))?;
        Ok(output)
    }

    /// Reserves the first of `name`, then the same with `-2` and so on, that is free.
    pub fn reserve_unused(&mut self, name: &Path, sort: Sort) -> Result<Output> {
        let free = numbered(name).find(|path| !path.exists());
        self.reserve(&free.expect("the numbers go on"), sort)?;
        Ok(Output {
            path: name.to_owned(),
            sort,
            is_named: false,
        })
    }
}

impl Output {
    /// Whether writing would now replace a file with something in it.
    pub fn would_replace(&self) -> bool {
        let is_filled = |file: fs::Metadata| file.is_file() && file.len() > 0;
        self.is_named && !is_dash(&self.path) && fs::metadata(&self.path).is_ok_and(is_filled)
    }

    /// Returns where the contents went. If a file of another sort has appeared meanwhile, they go
    /// beside it, and the error says where.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let (path, contents) = (&self.path, contents.as_ref());
        if is_dash(path) {
            print(contents)?;
        } else if !self.is_named {
            return write_unused(path, contents);
        } else if let Err(cause) = self.check_sort() {
            let beside = write_unused(path, contents)?;
            let (cannot, beside) = (cannot_write(path), beside.display());
            bail!("{cannot}, so the result is in {beside}: {cause}");
        } else {
            write_atomically(path, contents).with_context(|| cannot_write(path))?;
        }
        Ok(path.clone())
    }

    /// For what an interrupted run has to show: a file that is there stays, and this goes beside it.
    pub fn write_without_replacing(&self, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        match self.would_replace() {
            true => write_unused(&with_suffix(&self.path, "-interrupted"), contents.as_ref()),
            false => self.write(contents),
        }
    }

    fn check_sort(&self) -> Result<()> {
        ensure!(
            !self.would_replace() || self.sort.is_in(&self.path)?,
            "the file there is not {}; choose another name, or remove it",
            self.sort
        );
        Ok(())
    }
}

/// Only a regular file is opened, since opening a pipe would wait for its other end.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Fails unless a file can be made there.
fn identify(path: &Path) -> Result<Identity> {
    if is_dash(path) {
        return Ok(Identity::place(path));
    }
    let names_folder = path.is_dir() || path.to_string_lossy().ends_with(path::is_separator);
    ensure!(!names_folder, "it is a folder");
    match fs::metadata(path) {
        Ok(existing) if !existing.is_file() => return Ok(Identity::place(path)),
        Ok(existing) => ensure!(!existing.permissions().readonly(), "it is read-only"),
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    let place = place_of(path).context("its folder cannot be found")?;
    tempfile::tempfile_in(place.parent().unwrap_or(&place))
        .map_err(|error| anyhow!("its folder takes no new file: {}", error.kind()))?;
    Ok(handle(&place).map_or(Identity::place(&place), Identity::File))
}

fn write_unused(name: &Path, contents: &[u8]) -> Result<PathBuf> {
    let is_taken = |written: &io::Result<()>| {
        (written.as_ref()).is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
    };
    let mut attempts = numbered(name).map(|path| (write_new(&path, contents), path));
    let free = attempts.find(|(written, _)| !is_taken(written));
    let (written, path) = free.expect("the numbers go on");
    written.with_context(|| cannot_write(&path))?;
    Ok(path)
}

/// `model.json`, `model-2.json` and so on.
fn numbered(name: &Path) -> impl Iterator<Item = PathBuf> {
    let later = (2_u64..).map(|number| with_suffix(name, &format!("-{number}")));
    [name.to_owned()].into_iter().chain(later)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    let extension = path.extension().unwrap_or_default();
    path.with_file_name(name).with_added_extension(extension)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
