//! Results and messages. Nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow};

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
