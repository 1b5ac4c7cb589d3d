//! The merger under a score and an order of the caller's own.

use std::collections::VecDeque;

use deepdfa_automata::Symbol;
use deepdfa_learner::Run;
use deepdfa_merging::prefix_tree::PrefixTree;
use deepdfa_merging::{MergeScore, Merged, Merger};

/// Labels are sets of possible classes, as bits. Joining two leaves the classes that both allow.
struct SharedClass;

impl MergeScore for SharedClass {
    type Label = u8;
    type Gain = u32;

    fn join(&self, kept: u8, folded: u8) -> Option<(u8, u32)> {
        (kept & folded != 0).then_some((kept & folded, u32::from(kept == folded)))
    }
}

/// Every binary word of up to 6 symbols, and what merging makes of them.
fn merged(label: impl Fn(&[Symbol]) -> u8) -> (Vec<Vec<Symbol>>, Merged<u8>) {
    let spell = |number: u16| (0..number.ilog2()).map(|bit| number >> bit & 1).collect();
    let words: Vec<Vec<_>> = (1..128).map(spell).collect();
    let labelled = words.iter().map(|word| (&word[..], label(word))).collect();
    let run = &Run::new(0);
    let tree = PrefixTree::of_words(labelled, 0, run).unwrap();
    let mut merger = Merger::new(tree, 2, SharedClass);
    let mut blues = VecDeque::from_iter(merger.newest_blues());
    while let Some(blue) = blues.pop_front() {
        let scores =
            (0..merger.red_count()).filter_map(|red| Some((merger.score(red, blue)?, red)));
        if let Some((_, red)) = scores.max() {
            blues.extend(merger.merge(red, blue).0);
        } else {
            merger.promote(blue);
            blues.extend(merger.newest_blues());
        }
    }
    (words, merger.finish(0))
}

fn ones_modulo_three(word: &[Symbol]) -> u8 {
    1 << (word.iter().sum::<Symbol>() % 3)
}

#[test]
fn three_classes_give_their_counter() {
    let (_, merged) = merged(ones_modulo_three);
    assert_eq!(merged.labels, [1, 2, 4].map(Some));
    assert_eq!(merged.transitions, [0, 1, 1, 2, 2, 0].map(Some));
}

#[test]
fn labels_that_a_trial_narrowed_are_restored() {
    let vague = |word: &[Symbol]| ones_modulo_three(word) | 1 << (word.len() % 3);
    let (words, merged) = merged(vague);
    let mut allowed = vec![u8::MAX; merged.labels.len()];
    for word in &words {
        let next = |state: usize, &symbol| {
            merged.transitions[2 * state + usize::from(symbol)].unwrap() as usize
        };
        allowed[word.iter().fold(0, next)] &= vague(word);
    }
    assert!(!allowed.contains(&0));
    assert_eq!(
        merged.labels,
        allowed.into_iter().map(Some).collect::<Vec<_>>()
    );
}
