//! What a run is made on, and how much of it the run takes.

use std::fs;
use std::time::Duration;

use cpu_time::ThreadTime;
use deepdfa_model::InstructionSet;

/// The processor where Linux names it, and the kernel's instructions. A virtual machine often has
/// only a brand for a name, so the family and model go with it.
pub fn processor() -> String {
    let field = |key| proc_field("/proc/cpuinfo", key);
    let name = field("model name").unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    let generation = (field("cpu family").zip(field("model")))
        .map(|(family, model)| format!(" (family {family} model {model})"));
    let instructions = InstructionSet::best().name();
    format!(
        "{name}{} with {instructions}",
        generation.unwrap_or_default()
    )
}

/// The value on a line `key: value` of one of Linux's files under `/proc`.
pub fn proc_field(path: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(path).ok()?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = fields.find(|(name, _)| name.trim() == key)?;
    Some(value.trim().to_owned())
}

/// The processor time of the current pool's threads so far. Jobs share a process, so its own total says nothing.
pub(crate) fn pool_time() -> Duration {
    let times = rayon::broadcast(|_| ThreadTime::now().as_duration());
    times.into_iter().sum()
}
