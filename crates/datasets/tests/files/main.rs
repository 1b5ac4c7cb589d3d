//! The trace readers and writers.

mod limits;
mod mutation;
mod public_data;
mod remembered;
mod round_trip;
mod spellings;

use deepdfa_automata::Alphabet;
use deepdfa_datasets::Traces;
use deepdfa_datasets::files::{Format, ReadError, ReadOptions, TraceFile, read};

/// `flags` is `name=value` pairs between spaces.
fn options(flags: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    for (name, value) in flags.split(' ').filter_map(|flag| flag.split_once('=')) {
        let text = Some(value.to_owned());
        match name {
            "trace" => options.trace_column = text,
            "label" => options.label_column = text,
            "case" => options.case_column = text,
            "symbol" => options.symbol_column = text,
            "positive" => options.positive = text,
            "header" => options.header = value.parse().ok(),
            "labels" => options.ignore_labels = true,
            "format" => options.format = Some(Format::Table),
            "split" => options.splitting = serde_json::from_value(value.into()).unwrap(),
            "separator" => options.separator = value.bytes().next(),
            "between" => options.symbol_separator = text,
            "model" => options.known_alphabet = Alphabet::new(value.split(',')).ok(),
            other => panic!("no flag {other}"),
        }
    }
    options
}

fn read_with(text: &str, flags: &str) -> Result<TraceFile, ReadError> {
    read(text.as_bytes(), &options(flags))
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
