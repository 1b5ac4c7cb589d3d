//! Whether disputed labels fall on both classes alike, as random flips would.
//!
//! A rule that an automaton misses makes it accept too much, or too little. Those errors may have nothing else in common.

use crate::code::Candidate;
use crate::evidence::Words;

/// Chance gives a difference of this many standard errors about once in 80 times. Less will do on the side where one
/// more rule would show, since a product often lacks a rare one.
const LEAST_DEVIATIONS: [f64; 2] = [2.5, 1.5];
/// One side's surplus of errors matters from this share of the traces.
const LEAST_SURPLUS: f64 = 0.005;

/// Whether the traces that get one of two answers are disputed more often than the others, by enough to matter.
pub(crate) fn is_one_sided(best: &Candidate, words: Words<'_>) -> bool {
    let machine = &best.machine;
    if !machine.has_labels() || machine.choices != 2 || words.traces().has_beliefs() {
        return false;
    }
    // The copies of a repeated trace outvote most of its noise.
    let once = (0..words.len()).filter(|&index| !words.is_repeated(index));
    let (mut traces, mut errors) = ([0.0_f64; 2], [0.0; 2]);
    for index in once {
        machine.compare(words.word(index), words.observed(index), |at, label| {
            let answer = machine.outputs[at.site];
            traces[usize::from(answer)] += 1.0;
            errors[usize::from(answer)] += f64::from(answer != label);
        });
    }
    let (all, rates) = (
        traces[0] + traces[1],
        [0, 1].map(|side| errors[side] / traces[side]),
    );
    let (rate, gap) = ((errors[0] + errors[1]) / all, (rates[1] - rates[0]).abs());
    let deviation = (rate * (1.0 - rate) * all / (traces[0] * traces[1])).sqrt();
    let surplus = gap * traces[usize::from(rates[1] > rates[0])];
    // A single rule is a table like any other, whichever proposer found it.
    let product = best.rules.as_ref().filter(|own| own.each.len() > 1);
    let may_lack_a_rule = product.is_some_and(|own| own.is_union != (rates[1] > rates[0]));
    gap > LEAST_DEVIATIONS[usize::from(may_lack_a_rule)] * deviation
        && surplus > LEAST_SURPLUS * all
}
