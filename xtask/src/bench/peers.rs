//! PyTorch and AALpy, through `xtask/peers/peers.py`.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::rc::Rc;

use anyhow::{Context, Result};
use deepdfa_automata::Automaton;
use serde::Deserialize;
use serde_json::json;

use super::learning::judge;
use super::{Reading, Subject, Workload};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/peers.py");

/// One Python process for the whole benchmark, which answers a line with a line; or why there is
/// none.
#[derive(Clone)]
pub(super) struct Peers(Rc<Result<RefCell<Child>, String>>);

#[derive(Deserialize)]
struct Answer {
    #[serde(flatten)]
    reading: Reading,
    /// What a learner found, as DOT.
    dot: Option<String>,
}

impl Peers {
    pub fn new(python: &Path) -> Self {
        let mut command = Command::new(python);
        let child = command
            .arg(SCRIPT)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        Self(Rc::new(
            child
                .map(RefCell::new)
                .map_err(|error| format!("Python did not start: {error}")),
        ))
    }

    pub fn measure(&self, subject: Subject, workload: Workload) -> Result<Reading> {
        let mut child = match &*self.0 {
            Ok(child) => child.borrow_mut(),
            Err(cause) => return Ok(Reading::not_run(cause)),
        };
        let (target, traces) = workload.draw()?;
        let examples: Vec<_> = traces
            .labelled()
            .map(|example| (example.word, example.label))
            .collect();
        let request = json!({
            "subject": subject,
            "states": workload.states,
            "symbols": workload.symbols,
            "examples": examples,
        });
        let input = child.stdin.as_mut().expect("it is piped");
        input.write_all(format!("{request}\n").as_bytes()).ok();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().expect("it is piped")).read_line(&mut line)?;
        let Answer { mut reading, dot } =
            serde_json::from_str(&line).context("the Python script gave no answer")?;
        if let Some(dot) = dot {
            let judgement = judge(&Automaton::from_dot(&dot)?, &target)?;
            reading.note = Some(format!(
                "{judgement} ({})",
                reading.note.unwrap_or_default()
            ));
        }
        Ok(reading)
    }
}
