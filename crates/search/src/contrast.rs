//! A log with few labels or none as labelled evidence: its own traces against edits of them.

use std::collections::HashSet;

use deepdfa_automata::Symbol;
use deepdfa_datasets::Traces;
use rand::Rng;

use crate::evidence::Evidence;
use crate::proposers::rules::MOST_STEPS;

/// The edits for each unit of a trace's weight. With more, rare behaviour would pass for a disturbance.
const EDITS: usize = 4;
/// The weight of a trace that occurs once. With less, a rule that few edits break would not pay.
const WEIGHT: f64 = 3.0;
/// Up to this many traces, copies weigh in full: a few edits of one workflow would pay for no rule.
const FEW_TRACES: f64 = 100.0;

/// A trace weighs as the root of its copies, so that the commonest do not crowd out the rest. A large log is thinned.
/// An edit that the log has is left out, and a negative trace stands for itself.
pub(crate) fn contrast(log: &Traces, rng: &mut impl Rng) -> Evidence {
    let (distinct, copies) = log.by_majority();
    let words = || (0..distinct.len()).map(|index| distinct.word(index));
    let roots = || copies.iter().map(|&copies| (copies as f64).sqrt());
    let steps: f64 = words()
        .zip(roots())
        .map(|(word, root)| root * (word.len() + 2) as f64)
        .sum();
    let in_full = FEW_TRACES.min(copies.iter().sum::<usize>() as f64) / roots().sum::<f64>();
    let scale = (WEIGHT * in_full.max(1.0)).min(MOST_STEPS as f64 / ((1 + EDITS) as f64 * steps));
    let (known, symbols) = (HashSet::<_>::from_iter(words()), log.alphabet().symbols());
    let (mut both, mut due) = (Traces::new(log.alphabet().clone()), 0.5);
    for (example, root) in distinct.labelled().zip(roots()) {
        let (word, edits) = (example.word, EDITS * usize::from(example.label));
        due += scale * root;
        // One very long trace still counts.
        while due >= 1.0 || both.is_empty() {
            due -= 1.0;
            let edits = (0..edits).map(|_| edited(word, rng.random_range(symbols.clone()), rng));
            let edits = edits
                .filter(|edit| !known.contains(&edit[..]))
                .map(|edit| (edit, false));
            for (word, label) in edits.chain([(word.to_vec(), example.label)]) {
                both.push(&word, Some(label))
                    .expect("the alphabet is the log's");
            }
        }
    }
    let (distinct, weights) = both.by_majority();
    Evidence::weighted(
        distinct,
        weights.into_iter().map(|own| own as u32).collect(),
    )
}

/// With one event added, dropped, replaced, moved, or swapped with the one before.
fn edited(word: &[Symbol], symbol: Symbol, rng: &mut impl Rng) -> Vec<Symbol> {
    let (mut edit, at, place) = (
        word.to_vec(),
        rng.random_range(0..word.len().max(1)),
        rng.random_range(0..=word.len()),
    );
    match rng.random_range(0..5) * usize::from(!word.is_empty()) {
        0 => edit.insert(place, symbol),
        1 => drop(edit.remove(at)),
        2 => edit[at] = symbol,
        3 => {
            let moved = edit.remove(at);
            edit.insert(place.min(edit.len()), moved);
        }
        _ => edit.swap(at, at.saturating_sub(1)),
    }
    edit
}
