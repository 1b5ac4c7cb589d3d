use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_deepdfa");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn cases() -> PathBuf {
    repository().join("crates/formats/tests/files/cases")
}

/// A temporary folder in which to run shell lines. `$CASES` and `$SAMPLES` name the fixtures.
pub struct Shell(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub line: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn run(&self, line: &str) -> Ran {
        let ours = Path::new(PROGRAM).parent().map(Path::to_owned);
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(ours.into_iter().chain(env::split_paths(&inherited)));
        let output = Command::new("sh")
            .args(["-c", line])
            .current_dir(self.0.path())
            .env("PATH", path.unwrap())
            .env("CASES", cases())
            .env("SAMPLES", repository().join("crates/deepdfa/samples"))
            .output()
            .unwrap();
        Ran {
            line: line.to_owned(),
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "{ran:#?}");
        ran
    }

    #[track_caller]
    pub fn fail(&self, line: &str, words: &[&str]) {
        let ran = self.run(line);
        assert_eq!((ran.status, &*ran.stdout), (Some(2), ""), "{ran:#?}");
        ran.assert_told(words);
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| line.parse().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn assert_told(&self, words: &[&str]) {
        for word in words {
            assert!(
                self.stderr.contains(word),
                "`{}` did not say {word:?}:\n{}",
                self.line,
                self.stderr
            );
        }
    }
}
