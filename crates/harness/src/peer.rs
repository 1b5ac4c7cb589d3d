//! Another tool's learner, in a process of its own.
//!
//! It reads a line of JSON with its name, the kind, its settings and its limits, and then the traces as JSON
//! Lines. It keeps to the limits itself, and prints an [`Answer`].

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::process::Command;

use deepdfa::files::write_json_lines;
use deepdfa::{Automaton, Traces};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::Cause;
use crate::{Outcome, Record};

/// The name and the title of each peer.
pub(crate) const PEERS: &[(&str, &str)] =
    &[("aalpy", "AALpy"), (ANSWERS_QUESTIONS, "Inductive miner")];
/// Its model is no automaton, so it is given the test's words, without their labels.
const ANSWERS_QUESTIONS: &str = "pm4py";

#[derive(Deserialize)]
pub(crate) struct Answer {
    pub outcome: Outcome,
    /// Of learning alone, without starting the process or reading the traces.
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    /// The peer's name and version.
    pub program: String,
    pub message: Option<String>,
    /// As a model file has it.
    model: Option<Value>,
    /// In place of that: whether it accepts each word that it was asked about.
    pub accepted: Option<Vec<bool>>,
}

impl Answer {
    /// `command` is a program and its arguments, and `job` is about to run.
    pub fn of(
        command: &[OsString],
        job: &Record,
        traces: &Traces,
        test: Option<&Traces>,
    ) -> Result<Self, Cause> {
        let asked = test.filter(|_| job.method == ANSWERS_QUESTIONS).into_iter();
        let questions =
            asked.flat_map(|test| (0..test.len()).map(|index| Vec::from_iter(test.names(index))));
        let request = json!({
            "peer": job.method,
            "questions": Vec::from_iter(questions),
            "kind": traces.kind(),
            "settings": job.settings.parse::<Value>()?,
            "time_limit": job.time_limit,
            "memory_limit_mb": job.memory_limit_mb,
        });
        let mut input = tempfile::tempfile()?;
        writeln!(input, "{request}")?;
        write_json_lines(traces, &input)?;
        input.rewind()?;
        let (program, arguments) = command.split_first().ok_or("no command runs the peers")?;
        let ran = Command::new(program).args(arguments).stdin(input).output();
        let ran = ran.map_err(|error| format!("{} did not start: {error}", program.display()))?;
        if !ran.status.success() {
            let told = String::from_utf8_lossy(&ran.stderr);
            return Err(told.lines().last().unwrap_or("the peer failed").into());
        }
        Ok(serde_json::from_slice(&ran.stdout)?)
    }

    pub fn automaton(&self) -> Result<Option<Automaton>, Cause> {
        let read = |model: &Value| Automaton::from_json(&model.to_string());
        let read = self.model.as_ref().map(read).transpose()?;
        Ok(read.map(|(automaton, _)| automaton))
    }
}
