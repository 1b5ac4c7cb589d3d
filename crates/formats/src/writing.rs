use std::io::{BufWriter, Write};

use deepdfa_automata::{Kind, Symbol};
use deepdfa_datasets::{Origin, Traces};
use serde_json::{Map, Value, json};

use crate::WriteError;
use crate::cells::sets;

/// Writes traces as JSON Lines, which can hold ids, symbols with spaces in them, sets, beliefs, classes and outputs.
pub fn write_json_lines(traces: &Traces, writer: impl Write) -> Result<(), WriteError> {
    let (mut writer, alphabet) = (BufWriter::new(writer), traces.alphabet());
    let belief = |step: &[f32]| -> Map<String, Value> {
        // Going through text keeps 0.9 from becoming 0.8999999761581421.
        let weights = step
            .iter()
            .map(|p| json!(p.to_string().parse::<f64>().ok()));
        alphabet.names().iter().cloned().zip(weights).collect()
    };
    let sets: Option<Vec<_>> = alphabet
        .names()
        .iter()
        .map(|name| sets::members(name))
        .collect();
    let step = |&symbol: &Symbol| match &sets {
        Some(sets) => json!(sets[usize::from(symbol)]),
        None => json!(alphabet.name(symbol)),
    };
    for index in 0..traces.len() {
        let (key, steps) = match traces.beliefs(index) {
            Some(beliefs) => (
                "beliefs",
                Value::from_iter(beliefs.chunks(alphabet.len().max(1)).map(belief)),
            ),
            None => ("trace", traces.word(index).iter().map(step).collect()),
        };
        let mut observed = traces.observed_names(index);
        let (what, observed) = match traces.kind() {
            Kind::Dfa | Kind::Pdfa | Kind::Rules => ("label", json!(traces.label(index))),
            Kind::Classifier => ("label", json!(observed.next())),
            _ => ("outputs", Value::from_iter(observed)),
        };
        let id = match traces.origin(index) {
            Origin::Id(id) => format!("\"id\":{},", json!(id)),
            _ => String::new(),
        };
        writeln!(writer, "{{{id}\"{key}\":{steps},\"{what}\":{observed}}}")?;
    }
    Ok(writer.flush()?)
}

/// Writes traces of symbols in the Abbadingo format, or in PAutomaC's if they are a probabilistic
/// automaton's and all normal.
pub fn write_abbadingo(traces: &Traces, writer: impl Write) -> Result<(), WriteError> {
    let alphabet = traces.alphabet();
    let is_unwritable = |name: &&String| name.is_empty() || name.contains(char::is_whitespace);
    if let Some(name) = alphabet.names().iter().find(is_unwritable) {
        return Err(WriteError::Symbol(name.clone()));
    }
    if traces.has_beliefs() {
        return Err(WriteError::Beliefs);
    }
    if !traces.kind().is_binary() {
        return Err(WriteError::Outputs);
    }
    let has_labels = traces.kind().is_acceptor() || traces.labelled().any(|example| !example.label);
    let mut writer = BufWriter::new(writer);
    writeln!(writer, "{} {}", traces.len(), alphabet.len())?;
    for index in 0..traces.len() {
        let word = traces.word(index);
        if has_labels {
            write!(writer, "{} ", traces.label(index).map_or(-1, i8::from))?;
        }
        write!(writer, "{}", word.len())?;
        for &symbol in word {
            write!(writer, " {}", alphabet.name(symbol))?;
        }
        writeln!(writer)?;
    }
    Ok(writer.flush()?)
}
