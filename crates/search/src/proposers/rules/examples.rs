//! The traces that rules are fitted to, and the bits of their labels.

use deepdfa_automata::Symbol;

use crate::context::Context;
use crate::evidence::GLANCE;

/// Rules are fitted to an even share of the traces with about this many steps.
pub(crate) const MOST_STEPS: u64 = 2 * GLANCE;
/// Among the traces that break a rule, positive ones are taken to be at most this part of their share in all, and at
/// most the second share. Otherwise a rule would gain by rejecting any traces that are only mostly negative.
const MOST_NOISE: (f64, f64) = (0.6, 0.3);
/// The same where labels are trusted.
const NO_NOISE: f64 = 1e-18;

/// The weight of some traces that should be rejected, and of some that should be accepted.
pub(super) type Weights = [f64; 2];

/// A trace, whether all the rules should hold on it, and its weight.
pub(super) type Example<'w> = (&'w [Symbol], bool, u32);

pub(super) struct Examples<'w> {
    pub each: Vec<Example<'w>>,
    pub symbols: usize,
    pub totals: Weights,
    most_noise: f64,
}

impl<'w> Examples<'w> {
    /// For a union, the labels are reversed.
    pub fn new(context: &'w Context<'_>, is_union: bool) -> Self {
        let words = context.evidence.all();
        let example = |index| {
            let label = words.observed(index)[0] == Some(u16::from(!is_union));
            (words.word(index), label, words.weight(index))
        };
        let each = Vec::from_iter(words.thinned(MOST_STEPS).map(example));
        let totals = weights(each.iter().copied());
        let share = (totals[1] + 0.5) / (totals[0] + totals[1] + 1.0);
        Self {
            totals,
            symbols: words.traces().alphabet().len(),
            each,
            most_noise: match context.settings.trust_labels {
                true => NO_NOISE,
                false => (MOST_NOISE.0 * share).min(MOST_NOISE.1),
            },
        }
    }

    /// The bits of the labels, if rules accept these. A trace that breaks a rule is negative but for noise. The others
    /// have shares of their own, so a rule earns its place while others are still to be found.
    pub fn bits(&self, kept: Weights) -> f64 {
        let coded = |[negative, positive]: Weights, most: f64| {
            let share = ((positive + 0.5) / (positive + negative + 1.0)).min(most);
            -positive * share.log2() - negative * (1.0 - share).log2()
        };
        let broken = [self.totals[0] - kept[0], self.totals[1] - kept[1]];
        coded(kept, 1.0) + coded(broken, self.most_noise)
    }
}

pub(super) fn weights<'w>(examples: impl Iterator<Item = Example<'w>>) -> Weights {
    let mut weights = [0.0; 2];
    examples.for_each(|(_, label, weight)| weights[usize::from(label)] += f64::from(weight));
    weights
}

pub(super) fn steps(examples: &[Example<'_>]) -> u64 {
    examples.iter().map(|own| own.0.len() as u64 + 1).sum()
}
