//! What the default learner promises beyond the table of cases that every learner shares.

mod answers;
mod hard_data;
mod public_data;
mod rules;
mod small_rules;
mod unlabelled;
mod verdicts;

use deepdfa_automata::{Alphabet, Automaton, Tomita, random_target};
use deepdfa_datasets::{Traces, sample_balanced};
use deepdfa_learner::{Learned, Learner, Run};
use deepdfa_search::{Auto, AutoReport};

fn learn(traces: &Traces) -> Learned<AutoReport> {
    Auto::default().learn(traces, &Run::new(0)).unwrap()
}

fn tomita(number: usize) -> Automaton {
    Tomita::new(number).unwrap().dfa()
}

fn random(states: usize, symbols: usize, seed: u64) -> Automaton {
    let alphabet = Alphabet::numbered(symbols).unwrap();
    let target = random_target(states, alphabet, &mut Run::new(seed).rng(0));
    target.unwrap().minimized()
}

fn noisy_sample(target: &Automaton, size: usize, flipped: f64) -> Traces {
    let rng = &mut Run::new(1).rng(0);
    let mut traces = sample_balanced(target, 0..=14, size, rng).unwrap();
    traces.flip_labels(flipped, rng).unwrap();
    traces
}
