use std::io::{BufWriter, Write};

use deepdfa_automata::Kind;
use serde_json::{Value, json};

use super::{BELIEFS, Object};
use crate::WriteError;
use deepdfa_datasets::Traces;

/// Writes traces as JSON Lines, which can hold symbols with spaces in them, beliefs, classes and outputs.
pub fn write_json_lines(traces: &Traces, writer: impl Write) -> Result<(), WriteError> {
    let (mut writer, alphabet) = (BufWriter::new(writer), traces.alphabet());
    let belief = |step: &[f32]| -> Object {
        // Going through text keeps 0.9 from becoming 0.8999999761581421.
        let weights = step
            .iter()
            .map(|p| json!(p.to_string().parse::<f64>().ok()));
        alphabet.names().iter().cloned().zip(weights).collect()
    };
    for index in 0..traces.len() {
        let (key, steps) = match traces.beliefs(index) {
            Some(beliefs) => (
                BELIEFS,
                Value::from_iter(beliefs.chunks(alphabet.len().max(1)).map(belief)),
            ),
            None => (
                "trace",
                traces
                    .word(index)
                    .iter()
                    .map(|&s| alphabet.name(s))
                    .collect(),
            ),
        };
        let mut observed = traces.observed_names(index);
        let (what, observed) = match traces.kind() {
            Kind::Dfa | Kind::Pdfa => ("label", json!(traces.label(index))),
            Kind::Classifier => ("label", json!(observed.next())),
            _ => ("outputs", Value::from_iter(observed)),
        };
        writeln!(writer, "{{\"{key}\":{steps},\"{what}\":{observed}}}")?;
    }
    Ok(writer.flush()?)
}
