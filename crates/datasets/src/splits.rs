//! Traces that a learner has not seen.

use std::collections::{BTreeMap, HashSet};

use rand::Rng;
use rand::seq::SliceRandom;

use crate::Traces;
use crate::majority::plurality;

impl Traces {
    /// Splits the informative traces into training and held-out ones. Each class keeps a word.
    ///
    /// The share is of each class's distinct words, and all copies of a word go to one side: a
    /// trace that is not [unseen](Traces::unseen) would flatter the score. The order of the traces plays no part.
    pub fn hold_out(&self, share: f64, rng: &mut impl Rng) -> (Self, Self) {
        let mut is_held = vec![false; self.len()];
        for class in self.shuffled_classes(rng) {
            let held = (share * class.len() as f64).round() as usize;
            for indices in &class[..held.min(class.len().saturating_sub(1))] {
                indices.iter().for_each(|&index| is_held[index] = true);
            }
        }
        let training = self.informative().filter(|&index| !is_held[index]);
        let held = self.unseen(&self.select(training));
        let training = self
            .informative()
            .filter(|index| held.binary_search(index).is_err());
        (self.select(training), self.select(held.iter().copied()))
    }

    /// The positions of the informative traces, dealt into this many parts as [`Traces::hold_out`]
    /// would: evenly by class, and all copies of a word together. Fewer if the words run out.
    pub fn folds(&self, count: usize, rng: &mut impl Rng) -> Vec<Vec<usize>> {
        let words = self.shuffled_classes(rng).concat();
        let mut folds = vec![Vec::new(); count.min(words.len())];
        for (fold, copies) in (0..folds.len()).cycle().zip(words) {
            folds[fold].extend(copies);
        }
        folds
    }

    /// For each class and each of its distinct words, the positions of the copies.
    fn shuffled_classes(&self, rng: &mut impl Rng) -> Vec<Vec<Vec<usize>>> {
        let mut copies = BTreeMap::<_, Vec<_>>::new();
        for index in self.informative() {
            copies.entry(self.word(index)).or_default().push(index);
        }
        // Traces with an output at each step are all of one class.
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for indices in copies.into_values() {
            let labels = indices.iter().filter(|_| !self.kind().is_stepwise());
            let label = plurality(labels.filter_map(|&index| self.observed(index)[0]));
            classes
                .entry(label.map(|(label, _)| label))
                .or_default()
                .push(indices);
        }
        let mut classes = Vec::from_iter(classes.into_values().rev());
        classes.iter_mut().for_each(|class| class.shuffle(rng));
        classes
    }

    /// The positions of the informative traces that `seen` does not show, matching symbols by name.
    /// With an output at each step, a trace also shows each of its beginnings.
    pub fn unseen(&self, seen: &Self) -> Vec<usize> {
        let own = Vec::from_iter(
            seen.alphabet()
                .names()
                .iter()
                .map(|name| self.alphabet().symbol(name)),
        );
        let is_stepwise = self.kind().is_stepwise();
        let in_own_symbols = |index| {
            let word = seen.word(index);
            let known = Vec::from_iter(word.iter().map_while(|&symbol| own[usize::from(symbol)]));
            (is_stepwise || known.len() == word.len()).then_some(known)
        };
        let mut shown = Vec::from_iter((0..seen.len()).filter_map(in_own_symbols));
        shown.sort_unstable();
        let is_shown = |word| {
            let next = shown.get(shown.partition_point(|other| &other[..] < word));
            next.is_some_and(|next| next == word || is_stepwise && next.starts_with(word))
        };
        self.informative()
            .filter(|&index| !is_shown(self.word(index)))
            .collect()
    }

    /// The traces at these positions, without their repeats.
    pub fn once_each(&self, positions: Vec<usize>) -> Self {
        let mut kept = HashSet::new();
        let is_first = |&index: &usize| kept.insert((self.word(index), self.observed(index)));
        self.select(positions.into_iter().filter(is_first))
    }

    /// The positions of the informative traces whose words `seen` lacks, matching symbols by name.
    /// Only a word's first copy counts, or its first with each label or list of outputs if it has several.
    pub fn distinct_unseen(&self, seen: &Self) -> Vec<usize> {
        let (seen, _) = seen.over(self.alphabet());
        let seen: HashSet<_> = (0..seen.len()).map(|index| seen.word(index)).collect();
        let mut kept = HashSet::new();
        let is_new = |&index: &usize| {
            let word = self.word(index);
            !seen.contains(word) && kept.insert((word, self.observed(index)))
        };
        self.informative().filter(is_new).collect()
    }
}
