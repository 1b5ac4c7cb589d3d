//! The trace readers and writers.

mod limits;
mod mutation;
mod public_data;
mod round_trip;
mod spellings;

use deepdfa_datasets::Traces;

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
