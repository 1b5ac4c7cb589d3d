//! What is particular to each baseline. The cases that all learners share are in `deepdfa`.

mod edsm;
mod generator;
mod lstar;
mod public_data;
mod sat;

use deepdfa_automata::{Alphabet, Automaton, Symbol, Tomita, random_target};
use deepdfa_datasets::{Traces, sample_by_length};
use deepdfa_learner::{Interruption, LearnError, Run};
use rand::Rng;
use serde::de::DeserializeOwned;

/// Settings as an experiment file would give them.
fn settings<S: DeserializeOwned>(fields: serde_json::Value) -> S {
    serde_json::from_value(fields).unwrap()
}

fn traces_of(symbols: usize, words: &[(&[Symbol], bool)]) -> Traces {
    let mut traces = Traces::new(Alphabet::numbered(symbols).unwrap());
    for &(word, label) in words {
        traces.push(word, Some(label)).unwrap();
    }
    traces
}

/// A Tomita language, and 400 of its words of up to 12 symbols.
fn tomita(number: usize) -> (Automaton, Traces) {
    let target = Tomita::new(number).unwrap().dfa();
    let traces = sample_by_length(&target, 0..=12, 400, &mut Run::new(0).rng(0)).unwrap();
    (target, traces)
}

/// Distinct words with random labels, of which the first two differ.
fn random_labels(symbols: usize, longest: usize, size: usize, seed: u64) -> Traces {
    let rng = &mut Run::new(seed).rng(0);
    let any = random_target(1, Alphabet::numbered(symbols).unwrap(), rng).unwrap();
    let mut traces = sample_by_length(&any, 0..=longest, size, rng).unwrap();
    for index in 0..size {
        traces.set_label(index, Some(index == 0 || (index > 1 && rng.random())));
    }
    traces
}

fn is_out_of_memory(error: &LearnError) -> bool {
    matches!(
        error,
        LearnError::Interrupted(Interruption::OutOfMemory { .. })
    )
}
