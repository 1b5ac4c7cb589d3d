//! Distinct words, labelled by a target, shortest first.

mod near_misses;
mod paper;
mod paths;
mod process;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use deepdfa_automata::{Automaton, Kind, Symbol};
use rand::Rng;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedIndex;
use serde::{Deserialize, Serialize};

use crate::Traces;
use paths::PathCounts;
pub use process::{Process, ProcessFamily};

/// How far one class may outnumber the other at one length, unless the size asked for needs more.
/// Without it, lengths that have a single class would go unseen.
const SURPLUS: usize = 10;

/// A sample that cannot be drawn.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SamplingError {
    #[error("{wanted} distinct words were asked for, and only {available} have these lengths")]
    TooFewWords { wanted: usize, available: usize },
    #[error("this sampler needs a size")]
    SizeMissing,
    #[error("the paper's samplers take no size: the target and the lengths decide it")]
    SizeGiven,
    #[error(
        "this sampler balances a DFA's two classes: for other kinds, draw `by_length` or `by_word`"
    )]
    OnlyDfa,
    #[error("the traces ran past {0} events, which is the limit: the target ends too rarely")]
    Endless(usize),
    #[error(
        "{wanted} distinct words were asked for, and this sampler found only {found} of these lengths"
    )]
    TooFewNearMisses { wanted: usize, found: usize },
}

/// A way to draw words.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sampler {
    /// [`sample_balanced`].
    #[default]
    Balanced,
    /// [`sample_by_word`].
    ByWord,
    /// [`sample_by_length`].
    ByLength,
    /// As the DeepDFA paper below 30 states: every length to 15, then every fifth. Of 1,000 random
    /// words of a length it keeps up to 150 of each class, with the larger at most 20 ahead.
    Paper,
    /// As the paper at 30 states: the same at every length.
    PaperEveryLength,
    /// As a system's log: random walks that the target accepts, half of them then with one event
    /// added, dropped or replaced, or cut short.
    Walks,
    /// As MLRegTest's adversarial tests: pairs of words that are one edit apart, and have different labels.
    Pairs,
    /// Accepted words, and as many that were accepted until events were added, dropped or replaced.
    Edits,
}

impl Sampler {
    /// Whether the caller chooses the number of words.
    pub fn takes_size(self) -> bool {
        !matches!(self, Self::Paper | Self::PaperEveryLength)
    }

    /// Distinct words, with the target's answers. There is a `size` exactly if the sampler takes one.
    pub fn draw(
        self,
        target: &Automaton,
        lengths: RangeInclusive<usize>,
        size: Option<usize>,
        rng: &mut impl Rng,
    ) -> Result<Traces, SamplingError> {
        if target.kind() != Kind::Dfa {
            if !matches!(self, Self::ByLength | Self::ByWord) {
                return Err(SamplingError::OnlyDfa);
            }
            let alphabet = target.alphabet();
            let any = Automaton::dfa(alphabet.clone(), vec![true], vec![0; alphabet.len()]);
            let words = self.draw(&any.expect("every edge loops"), lengths, size, rng)?;
            return Ok(words.answered_by(target));
        }
        match (self, size) {
            (Self::Balanced, Some(size)) => sample_balanced(target, lengths, size, rng),
            (Self::ByWord, Some(size)) => sample_by_word(target, lengths, size, rng),
            (Self::ByLength, Some(size)) => sample_by_length(target, lengths, size, rng),
            (Self::Pairs, Some(size)) => near_misses::pairs(target, lengths, size, rng),
            (Self::Edits, Some(size)) => near_misses::edits(target, lengths, size, rng),
            (Self::Walks, Some(size)) => near_misses::walks(target, lengths, size, rng),
            (Self::Paper, None) => Ok(paper::sample(
                target,
                lengths.filter(paper::is_scheduled),
                rng,
            )),
            (Self::PaperEveryLength, None) => Ok(paper::sample(target, lengths, rng)),
            (_, Some(_)) => Err(SamplingError::SizeGiven),
            (_, None) => Err(SamplingError::SizeMissing),
        }
    }
}

/// `size` distinct words, spread evenly over the lengths and as balanced as each length allows.
///
/// Within one length and class every word is equally likely, however thin the language.
pub fn sample_balanced(
    target: &Automaton,
    lengths: RangeInclusive<usize>,
    size: usize,
    rng: &mut impl Rng,
) -> Result<Traces, SamplingError> {
    check_size(target, &lengths, size)?;
    let classes = [false, true].map(|label| PathCounts::new(target, label, *lengths.end()));
    let available: Vec<_> = lengths
        .clone()
        .map(|length| classes.each_ref().map(|c| c.words(length)))
        .collect();

    let mut words = Vec::with_capacity(size);
    for (length, quotas) in lengths.zip(balanced_quotas(&available, size)) {
        for (class, quota) in classes.iter().zip(quotas) {
            words.extend(distinct(quota, || class.draw(length, rng)));
        }
    }
    Ok(labelled_by(target, words))
}

/// `size` distinct words, uniform among all words of these lengths, as in the Abbadingo contest.
/// Most of them are long.
pub fn sample_by_word(
    target: &Automaton,
    lengths: RangeInclusive<usize>,
    size: usize,
    rng: &mut impl Rng,
) -> Result<Traces, SamplingError> {
    let (symbols, longest) = (target.alphabet().len().max(1) as f64, *lengths.end() as f64);
    sample_weighted(
        target,
        lengths,
        size,
        |length| symbols.powf(length as f64 - longest),
        rng,
    )
}

/// `size` distinct words, each drawn by choosing a length uniformly and then its symbols.
pub fn sample_by_length(
    target: &Automaton,
    lengths: RangeInclusive<usize>,
    size: usize,
    rng: &mut impl Rng,
) -> Result<Traces, SamplingError> {
    sample_weighted(target, lengths, size, |_| 1.0, rng)
}

fn sample_weighted(
    target: &Automaton,
    lengths: RangeInclusive<usize>,
    size: usize,
    weight: impl Fn(usize) -> f64,
    rng: &mut impl Rng,
) -> Result<Traces, SamplingError> {
    check_size(target, &lengths, size)?;
    let symbols = target.alphabet().symbols();
    let lengths: Vec<_> = lengths
        .filter(|&length| length == 0 || !symbols.is_empty())
        .collect();
    let Ok(choice) = WeightedIndex::new(lengths.iter().map(|&length| weight(length))) else {
        return Ok(labelled_by(target, Vec::new()));
    };
    let words = distinct(size, || {
        (0..lengths[choice.sample(rng)])
            .map(|_| rng.random_range(symbols.clone()))
            .collect()
    });
    Ok(labelled_by(target, words))
}

fn check_size(
    target: &Automaton,
    lengths: &RangeInclusive<usize>,
    wanted: usize,
) -> Result<(), SamplingError> {
    let words = |length| words_of_length(target, length);
    let available = lengths.clone().map(words).fold(0, usize::saturating_add);
    if available < wanted {
        return Err(SamplingError::TooFewWords { wanted, available });
    }
    Ok(())
}

fn words_of_length(target: &Automaton, length: usize) -> usize {
    let length = u32::try_from(length).unwrap_or(u32::MAX);
    target.alphabet().len().saturating_pow(length)
}

/// Deals `size` words round the lengths and classes, one at a time.
fn balanced_quotas(available: &[[usize; 2]], size: usize) -> Vec<[usize; 2]> {
    let mut quotas = vec![[0; 2]; available.len()];
    let (mut left, mut surplus) = (size, SURPLUS);
    while left > 0 && quotas != available {
        let before = left;
        for (quota, available) in quotas.iter_mut().zip(available) {
            for class in 0..2 {
                if left > 0 && quota[class] < available[class].min(quota[1 - class] + surplus) {
                    quota[class] += 1;
                    left -= 1;
                }
            }
        }
        surplus += usize::from(left == before);
    }
    quotas
}

fn distinct(count: usize, mut draw: impl FnMut() -> Vec<Symbol>) -> Vec<Vec<Symbol>> {
    let mut words = HashSet::with_capacity(count);
    while words.len() < count {
        words.insert(draw());
    }
    words.into_iter().collect()
}

fn labelled_by(target: &Automaton, mut words: Vec<Vec<Symbol>>) -> Traces {
    words.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let mut traces = Traces::new(target.alphabet().clone());
    for word in words {
        traces
            .push(&word, Some(target.accepts(&word)))
            .expect("the word is over the target's alphabet");
    }
    traces
}
