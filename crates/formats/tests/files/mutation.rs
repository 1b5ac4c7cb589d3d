use std::fs;

use deepdfa_formats::{Format, ReadOptions, read};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const FORMATS: [Format; 6] = [
    Format::Abbadingo,
    Format::Stamina,
    Format::Table,
    Format::Events,
    Format::Xes,
    Format::JsonLines,
];

#[rustfmt::skip]
const PIECES: [&str; 20] = [
    "\"", "'", ",", ";", "\t", "\n", "\r", " ", "ø", "\u{feff}", "[", "{", "<", "&", "\\", "-1",
    "1e39", "99999999999999999999", "sep=", "label",
];

fn mutate(bytes: &mut Vec<u8>, rng: &mut impl Rng) {
    let start = rng.random_range(0..=bytes.len());
    let end = bytes.len().min(start + rng.random_range(0..12));
    let replacement = match rng.random_range(0..8) {
        0 => return bytes.truncate(start),
        1 => vec![rng.random()],
        2 => bytes[start..end].repeat(2),
        3 => Vec::new(),
        _ => PIECES.choose(rng).unwrap().as_bytes().to_vec(),
    };
    bytes.splice(start..end, replacement);
}

#[test]
fn a_mutated_file_gives_traces_or_a_printable_message() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/cases"));
    let mut paths: Vec<_> = folder.unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut read_formats = Vec::new();
    for original in paths.iter().map(|path| fs::read(path).unwrap()) {
        for _ in 0..600 {
            let mut bytes = original.clone();
            for _ in 0..rng.random_range(1..4) {
                mutate(&mut bytes, &mut rng);
            }
            let options = ReadOptions {
                format: FORMATS
                    .choose(&mut rng)
                    .copied()
                    .filter(|_| rng.random_bool(0.2)),
                label_column: rng
                    .random_bool(0.1)
                    .then(|| rng.random_range(0..4).to_string()),
                ..ReadOptions::default()
            };
            match read(&bytes[..], &options) {
                Ok(file) => {
                    assert!(!file.traces.is_empty());
                    read_formats.push(file.format);
                }
                Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
            }
        }
    }
    assert!(FORMATS.iter().all(|format| read_formats.contains(format)));
}
