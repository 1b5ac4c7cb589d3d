//! Whether the disputed labels can be told from their traces, by many weak signs together.

use std::f64::consts::LN_2;

use crate::emission::Machine;
use crate::evidence::{GLANCE, Words};

/// Symbols and pairs of neighbours are hashed into two to this power of weights, for each answer.
const HASH_BITS: u32 = 12;
/// One learner for each of these rates. The best pays for being chosen.
const RATES: [f64; 3] = [0.03, 0.15, 0.6];

/// The bits by which a logistic model of each trace's symbols and pairs foretells the disputes better than one rate for each
/// answer does. It learns from a trace only after foretelling it, so chance gives `b` bits at most once in `2^b` times.
pub(crate) fn foretold_bits(machine: &Machine, words: Words<'_>) -> f64 {
    if !machine.has_labels() || words.traces().has_beliefs() {
        return 0.0;
    }
    let (mut outcomes, mut counts) = (Vec::new(), vec![[0.5_f64; 2]; machine.choices]);
    for index in words
        .thinned(4 * GLANCE)
        .filter(|&index| !words.is_repeated(index))
    {
        machine.compare(words.word(index), words.observed(index), |at, label| {
            let (answer, is_wrong) = (
                usize::from(machine.outputs[at.site]),
                machine.outputs[at.site] != label,
            );
            counts[answer][usize::from(is_wrong)] += 1.0;
            outcomes.push((index, answer, is_wrong));
        });
    }
    // They are in order of length, which would teach it late about the long ones.
    outcomes.sort_by_key(|outcome| hash(outcome.0 as u64));
    let (mut weights, mut nats) = (vec![[0.0; RATES.len()]; 1 << HASH_BITS], [0.0; RATES.len()]);
    for (index, answer, is_wrong) in outcomes {
        let symbols = || {
            words
                .word(index)
                .iter()
                .map(|&symbol| u64::from(symbol) + 1)
        };
        let pairs = [0].into_iter().chain(symbols()).zip(symbols().chain([0]));
        let signs = pairs
            .map(|(first, second)| (first + 1) << 20 | second)
            .chain(symbols());
        let mut signs = Vec::from_iter(
            signs.map(|sign| (hash(sign | (answer as u64) << 40) >> (64 - HASH_BITS)) as usize),
        );
        signs.sort_unstable();
        signs.dedup();
        let (usual, size) = (
            libm::log(counts[answer][1] / counts[answer][0]),
            (signs.len() as f64).sqrt(),
        );
        let cost = |logit: f64| libm::log1p(libm::exp(if is_wrong { -logit } else { logit }));
        for (learner, rate) in RATES.into_iter().enumerate() {
            let logit = usual
                + signs
                    .iter()
                    .map(|&sign| weights[sign][learner])
                    .sum::<f64>()
                    / size;
            nats[learner] += cost(usual) - cost(logit);
            let step = rate * (f64::from(is_wrong) - (1.0 + libm::exp(-logit)).recip()) / size;
            signs
                .iter()
                .for_each(|&sign| weights[sign][learner] += step);
        }
    }
    nats.into_iter().fold(0.0, f64::max) / LN_2 - (RATES.len() as f64).log2()
}

/// Fibonacci hashing, whose high bits are the good ones.
fn hash(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
