use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use deepdfa::{Alphabet, Traces};
use rand::Rng;
use rand::seq::SliceRandom;

/// Splits the labelled traces into training and held-out ones.
///
/// The share is of each class's distinct words, and all copies of a word go to one side: a repeat
/// of a training trace would flatter the score. The order of the file plays no part.
pub fn split(traces: &Traces, share: f64, rng: &mut impl Rng) -> Result<(Traces, Traces)> {
    let mut copies = BTreeMap::<_, (isize, Vec<_>)>::new();
    for example in traces.labelled() {
        let (votes, indices) = copies.entry(example.word).or_default();
        *votes += if example.label { 1 } else { -1 };
        indices.push(example.index);
    }
    let (positive, negative): (Vec<_>, Vec<_>) =
        copies.into_values().partition(|&(votes, _)| votes > 0);

    let mut is_held = vec![false; traces.len()];
    for mut class in [positive, negative] {
        class.shuffle(rng);
        let held = (share * class.len() as f64).round() as usize;
        for (_, indices) in &class[..held.min(class.len().saturating_sub(1))] {
            indices.iter().for_each(|&index| is_held[index] = true);
        }
    }
    let labelled = traces.labelled().map(|example| example.index);
    let (held, training): (Vec<_>, Vec<_>) = labelled.partition(|&index| is_held[index]);
    ensure!(
        !held.is_empty(),
        "there are too few distinct traces to hold out a share of {share}"
    );
    Ok((traces.select(training), traces.select(held)))
}

/// The labelled traces, over only the symbols that they use: a learner has no evidence about the
/// others, and the model should reject them as unknown.
pub fn without_unused_symbols(traces: Traces) -> Result<Traces> {
    let mut is_used = vec![traces.has_beliefs(); traces.alphabet().len()];
    for &symbol in traces.labelled().flat_map(|example| example.word) {
        is_used[usize::from(symbol)] = true;
    }
    if !is_used.contains(&false) {
        return Ok(traces);
    }
    let (mut alphabet, mut renamed) = (Alphabet::default(), Vec::new());
    for (name, is_used) in traces.alphabet().names().iter().zip(is_used) {
        renamed.push(if is_used { alphabet.intern(name)? } else { 0 });
    }
    let mut narrowed = Traces::new(alphabet);
    for (position, example) in traces.labelled().enumerate() {
        let word: Vec<_> = example
            .word
            .iter()
            .map(|&s| renamed[usize::from(s)])
            .collect();
        narrowed.push(&word, Some(example.label))?;
        narrowed.set_origin(position, traces.origin(example.index).clone());
    }
    Ok(narrowed)
}
