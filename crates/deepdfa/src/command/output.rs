//! Results and messages. Nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow};
use deepdfa_datasets::{Explain, Message, Named};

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

/// With the options that it names as this command's flags.
pub fn in_flags<Flags: clap::Args>(message: &Message) -> String {
    let flags = Flags::augment_args(clap::Command::new(""));
    message.spelled(|Named { name, value }| {
        let mut flags = flags.get_arguments();
        let long = flags.find(|flag| flag.get_id() == name)?.get_long()?;
        Some(match value.as_deref().unwrap_or("true") {
            "true" => format!("--{long}"),
            "false" => format!("--no-{long}"),
            value => format!("--{long} {value}"),
        })
    })
}

/// The library's error as this command's.
pub fn failure<Flags: clap::Args>(error: &impl Explain) -> anyhow::Error {
    anyhow!(in_flags::<Flags>(&error.message()))
}
