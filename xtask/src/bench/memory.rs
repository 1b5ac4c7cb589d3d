//! Peak memory, each in a process of its own.

use std::io::{self, Write};
use std::process::Command;

use anyhow::{Result, ensure};
use deepdfa_harness::machine::proc_field;
use deepdfa_learner::{Learner, Run};
use deepdfa_model::{DeepDfa, DeepDfaSettings};
use deepdfa_search::Auto;

use super::{Measure, Probe, Reading, Subject, Workload, on_threads};

pub(super) fn probes() -> Vec<Probe> {
    let probe = |workload: Workload| Probe {
        measure: Measure::Memory,
        subject: workload.states.map_or(Subject::Auto, |_| Subject::Fused),
        workload: Some(workload),
        take: Box::new(move || {
            let mut command = Command::new(std::env::current_exe()?);
            let output = command
                .arg("bench-memory")
                .arg(serde_json::to_string(&workload)?)
                .output()?;
            ensure!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            let megabytes: Option<f64> = serde_json::from_slice(&output.stdout)?;
            Ok(megabytes.map_or_else(|| Reading::not_run("it needs Linux's /proc"), Reading::of))
        }),
    };
    [
        Workload::model(100),
        Workload::TENFOLD,
        Workload::LARGEST,
        Workload::PAPER,
    ]
    .map(probe)
    .into()
}

#[derive(clap::Args)]
pub struct MemoryCase {
    /// As JSON
    workload: String,
}

impl MemoryCase {
    /// Runs two epochs of the recipe, or the default learner if the workload has no model.
    pub fn print_peak(&self) -> Result<()> {
        let workload: Workload = serde_json::from_str(&self.workload)?;
        let (_, traces) = workload.draw()?;
        on_threads(1, || {
            let Some(states) = workload.states else {
                return Ok(Auto::default()
                    .learn(&traces, &Run::new(0))?
                    .automaton
                    .clone()
                    .without_support());
            };
            let mut settings = DeepDfaSettings::default();
            (settings.states, settings.epochs) = (states, Some(2));
            Ok(DeepDfa::new(settings)?
                .learn(&traces, &Run::new(0))?
                .automaton
                .clone()
                .without_support())
        })?;
        let peak = proc_field("/proc/self/status", "VmHWM");
        let kibibytes = peak.and_then(|peak| peak.trim_end_matches(" kB").parse::<f64>().ok());
        let megabytes = kibibytes.map(|size| size * 1024.0 / 1e6);
        Ok(writeln!(io::stdout(), "{}", serde_json::json!(megabytes))?)
    }
}
