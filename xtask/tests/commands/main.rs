//! The commands as a person runs them, on tiny experiments.

mod bench;
mod drawing;
mod judging;
mod layout;
mod own_folder;
mod project;
mod running;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// A folder with `experiments/tiny.toml` and its `results`.
struct Lab(TempDir);

impl Lab {
    fn new(experiment: &str) -> Self {
        let lab = Self(TempDir::new().unwrap());
        lab.write("experiments/tiny.toml", experiment);
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = xtask(arguments);
        command.current_dir(self.0.path()).args([
            "--experiments",
            "experiments",
            "--out",
            "results",
        ]);
        command
    }

    fn succeed(&self, arguments: &str) -> (String, String) {
        succeed(self.command(arguments))
    }

    /// Expects exit status 2, and a message with each of these parts.
    fn fail(&self, arguments: &str, parts: &[&str]) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}: {message}");
        assert_has(&message, parts);
    }
}

fn xtask(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(arguments.split_whitespace());
    command
}

/// Standard output and standard error.
fn succeed(mut command: Command) -> (String, String) {
    let output = command.output().unwrap();
    let [out, error] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{error}");
    (out, error)
}

/// Ignores how wide a run of spaces is.
#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    let squeezed = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(squeezed.contains(part), "no {part:?} in\n{text}");
    }
}
