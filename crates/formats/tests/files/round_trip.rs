use deepdfa_automata::{Alphabet, random_target};
use deepdfa_datasets::{Traces, sample_by_length};
use deepdfa_formats::{ReadOptions, WriteError, read, write_abbadingo, write_json_lines};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::spelled;

type Writer = fn(&Traces, &mut Vec<u8>) -> Result<(), WriteError>;

const ABBADINGO: Writer = |traces, bytes| write_abbadingo(traces, bytes);
const JSON_LINES: Writer = |traces, bytes| write_json_lines(traces, bytes);

fn sample(seed: u64) -> Traces {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let target = random_target(5, Alphabet::numbered(3).unwrap(), &mut rng).unwrap();
    let mut traces = sample_by_length(&target, 0..=8, 40, &mut rng).unwrap();
    traces.set_label(seed as usize, None);
    traces
}

fn through(write: Writer, traces: &Traces) -> Traces {
    let mut bytes = Vec::new();
    write(traces, &mut bytes).unwrap();
    let file = read(&bytes[..], &ReadOptions::default()).unwrap();
    assert_eq!(file.warnings, []);
    file.traces
}

#[test]
fn symbols_and_labels_survive() {
    for traces in (0..20).map(sample) {
        for write in [ABBADINGO, JSON_LINES] {
            assert_eq!(spelled(&through(write, &traces)), spelled(&traces));
        }
    }
}

#[test]
fn beliefs_survive_json_lines_and_are_refused_by_abbadingo() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let noisy = sample(0).with_symbol_noise(0.2, &mut rng).unwrap();
    let loaded = through(JSON_LINES, &noisy);
    for index in 0..noisy.len() {
        let (before, after) = (
            noisy.beliefs(index).unwrap(),
            loaded.beliefs(index).unwrap(),
        );
        assert_eq!(before.len(), after.len());
        assert!(before.iter().zip(after).all(|(a, b)| (a - b).abs() < 1e-6));
    }
    assert!(matches!(
        ABBADINGO(&noisy, &mut Vec::new()),
        Err(WriteError::Beliefs)
    ));
}

#[test]
fn abbadingo_refuses_a_symbol_with_a_space() {
    let traces = Traces::new(Alphabet::new(["log in"]).unwrap());
    assert!(matches!(
        ABBADINGO(&traces, &mut Vec::new()),
        Err(WriteError::Symbol(_))
    ));
}
