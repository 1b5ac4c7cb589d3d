//! Traces that a learner has not seen.

use std::collections::{BTreeMap, HashSet};

use rand::Rng;
use rand::seq::SliceRandom;

use crate::Traces;

impl Traces {
    /// Splits the labelled traces into training and held-out ones. Each class keeps a word.
    ///
    /// The share is of each class's distinct words, and all copies of a word go to one side: a
    /// repeat of a training trace would flatter the score. The order of the traces plays no part.
    pub fn hold_out(&self, share: f64, rng: &mut impl Rng) -> (Self, Self) {
        let mut copies = BTreeMap::<_, (isize, Vec<_>)>::new();
        for example in self.labelled() {
            let (votes, indices) = copies.entry(example.word).or_default();
            *votes += if example.label { 1 } else { -1 };
            indices.push(example.index);
        }
        let (positive, negative): (Vec<_>, Vec<_>) =
            copies.into_values().partition(|&(votes, _)| votes > 0);

        let mut is_held = vec![false; self.len()];
        for mut class in [positive, negative] {
            class.shuffle(rng);
            let held = (share * class.len() as f64).round() as usize;
            for (_, indices) in &class[..held.min(class.len().saturating_sub(1))] {
                indices.iter().for_each(|&index| is_held[index] = true);
            }
        }
        let labelled = self.labelled().map(|example| example.index);
        let (held, training): (Vec<_>, Vec<_>) = labelled.partition(|&index| is_held[index]);
        (self.select(training), self.select(held))
    }

    /// The positions of the labelled traces whose words `seen` lacks, matching symbols by name.
    /// Only a word's first copy counts, or its first with each label if it has both.
    pub fn distinct_unseen(&self, seen: &Self) -> Vec<usize> {
        let (seen, _) = seen.over(self.alphabet());
        let seen: HashSet<_> = (0..seen.len()).map(|index| seen.word(index)).collect();
        let mut kept = HashSet::new();
        let unseen = self
            .labelled()
            .filter(|e| !seen.contains(e.word) && kept.insert((e.word, e.label)));
        unseen.map(|example| example.index).collect()
    }
}
