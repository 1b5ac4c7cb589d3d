//! The trace readers and writers.

mod binary;
mod cells;
mod encodings;
mod events;
mod labels;
mod limits;
mod mutation;
mod outputs;
mod public_data;
mod raw_logs;
mod remembered;
mod round_trip;
mod sets;
mod several_files;
mod spellings;
mod streams;
mod times;

use deepdfa_automata::Alphabet;
use deepdfa_datasets::Traces;
use deepdfa_formats::{Format, ReadError, ReadOptions, TraceFile, Warning, read};

/// `flags` is `name=value` pairs between spaces. `~` in a value is a space.
fn options(flags: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    for (name, value) in flags.split(' ').filter_map(|flag| flag.split_once('=')) {
        let text = Some(value.replace('~', " "));
        match name {
            "trace" => options.trace_column = text,
            "label" => options.label_column = text,
            "case" => options.case_column = text,
            "symbol" => options.more_symbol_columns.extend(text),
            "time" => options.more_time_columns.extend(text),
            "spelled" => options.time_format = text,
            "order" => options.file_order = true,
            "phase" => options.lifecycle_column = text,
            "lifecycle" => options.lifecycle = serde_json::from_value(value.into()).unwrap(),
            "rule" => options.case_label = serde_json::from_value(value.into()).unwrap(),
            "classifier" => options.classifier = text,
            "encoding" => options.text_encoding = text,
            "join" => options.join_files = value.parse().ok(),
            "sheet" => options.sheet = text,
            "kind" => options.kind = serde_json::from_value(value.into()).unwrap(),
            "by" => options.label_by_file = true,
            "positive" => options.positive = text,
            "header" => options.header = value.parse().ok(),
            "labels" => options.ignore_labels = true,
            "format" if value == "log" => options.format = Some(Format::Log),
            "format" => options.format = Some(Format::Table),
            "pattern" => options.case_pattern = text,
            "window" => options.window = value.parse().ok(),
            "split" => options.splitting = serde_json::from_value(value.into()).unwrap(),
            "separator" => options.separator = value.bytes().next(),
            "between" => options.symbol_separator = text,
            "model" => {
                options.known_alphabet = Alphabet::new(value.replace('~', " ").split(',')).ok()
            }
            other => panic!("no flag {other}"),
        }
    }
    options
}

fn read_with(text: &str, flags: &str) -> Result<TraceFile, ReadError> {
    read(text.as_bytes(), &options(flags))
}

/// Name, text, flags, traces.
type Clear = (&'static str, &'static str, &'static str, &'static str);
/// Name, text, flags, traces, words of the first warning.
type Noted = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    &'static str,
);
/// Name, text, flags, words of the message.
type Bad = (
    &'static str,
    &'static str,
    &'static str,
    &'static [&'static str],
);

/// Reports every case that gives other than its traces, its warning or its message.
#[track_caller]
fn check(clear: &[Clear], noted: &[Noted], bad: &[Bad]) {
    let outcome = |text, flags| {
        let file = read_with(text, flags).map_err(|error| error.to_string())?;
        Ok::<_, String>((
            spelled(&file.traces),
            file.warnings.first().map(Warning::to_string),
        ))
    };
    let mut wrong = Vec::new();
    let clear = clear
        .iter()
        .map(|&(name, text, flags, traces)| (name, text, flags, traces, ""));
    for (name, text, flags, traces, words) in clear.chain(noted.iter().copied()) {
        match outcome(text, flags) {
            Ok((found, None)) if found == traces && words.is_empty() => {}
            Ok((found, Some(warning)))
                if found == traces && !words.is_empty() && warning.contains(words) => {}
            other => wrong.push(format!("{name}: {other:?}")),
        }
    }
    for &(name, text, flags, words) in bad {
        match outcome(text, flags) {
            Err(message) if words.iter().all(|word| message.contains(word)) => {}
            other => wrong.push(format!("{name}: {other:?}")),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Each trace as its sign and its symbols, as in `+a|b`, with spaces between traces.
fn spelled(traces: &Traces) -> String {
    let spell = |index| {
        let sign = traces
            .label(index)
            .map_or('?', |yes| if yes { '+' } else { '-' });
        let names = traces
            .word(index)
            .iter()
            .map(|&s| traces.alphabet().name(s));
        format!("{sign}{}", names.collect::<Vec<_>>().join("|"))
    };
    (0..traces.len()).map(spell).collect::<Vec<_>>().join(" ")
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut zipped = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(bytes, flate2::Compression::fast());
    std::io::copy(&mut encoder, &mut zipped).unwrap();
    zipped
}
