//! `monitor`, for every kind of model.

mod cases;
mod live;
mod reading;
mod verdicts;

use serde_json::Value;

use crate::shell::Ran;

const PROTOCOL: &str = "deepdfa monitor \"$SAMPLES/protocol.dot\"";

/// Such as `a violated 2`, a line after another.
fn fates(ran: &Ran) -> String {
    let fate = |line: &Value| {
        format!("{} {} {}", line["case"], line["status"], line["step"]).replace('"', "")
    };
    Vec::from_iter(ran.json_lines().iter().map(fate)).join("; ")
}
