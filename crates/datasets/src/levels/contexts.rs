//! Whether the numbers on a hill depend on what came before them. Noise does not.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;

use deepdfa_automata::Output;

use crate::Traces;

/// A dependence must be this many standard deviations from chance.
const DEVIATIONS: f64 = 4.0;
/// Numbers are not noise if a context explains this share of their differences.
const PREDICTED: f64 = 0.05;
/// An output is known roughly by the log-odds of its place, in steps of this. So a rare level at an end stands out.
const ROUGH_STEP: f64 = 1.0 / 3.0;

/// The hash of a context, and the place of the number that followed it among all the rising values.
type Sighting = (u64, u16);

/// A hill's numbers, sorted by each kind of context: all the symbols so far, those in any order, the last one, the
/// last two, and the last one with the output before it, exactly and roughly.
#[derive(Clone, Default)]
pub(super) struct Contexts([Vec<Sighting>; 6]);

impl Contexts {
    /// Those of each hill, in the traces at `order`. `places` has the hill and place of each output that is a number.
    pub fn of(
        traces: &Traces,
        order: &[usize],
        places: &[Option<(usize, u16)>],
        hills: usize,
    ) -> Vec<Self> {
        let mut all = vec![Self::default(); hills];
        let values = places
            .iter()
            .flatten()
            .map(|own| f64::from(own.1) + 1.0)
            .fold(0.0, f64::max);
        let roughly = |own: Output| {
            let place = f64::from(places[usize::from(own)]?.1) + 0.5;
            Some(((place / (values - place)).ln() / ROUGH_STEP).floor() as i32)
        };
        for &index in order {
            let (word, observed) = (traces.word(index), traces.observed(index));
            let (mut prefix, mut bag, mut previous) = (0, 0_u64, None);
            for end in 0..=word.len() {
                let last = word[..end].last();
                let symbol = hash(last);
                (prefix, bag) = (hash((prefix, last)), bag.wrapping_add(symbol));
                let slot = (end + observed.len()).checked_sub(word.len() + 1);
                let output = slot.and_then(|own| observed[own]);
                if let Some((hill, place)) = output.and_then(|own| places[usize::from(own)]) {
                    let pair = hash(&word[end.saturating_sub(2)..end]);
                    let [exact, rough] =
                        [hash((previous, last)), hash((previous.map(roughly), last))];
                    let contexts = [prefix, bag, symbol, pair, exact, rough];
                    for (seen, context) in all[hill].0.iter_mut().zip(contexts) {
                        seen.push((context, place));
                    }
                }
                previous = output;
            }
        }
        (all.iter_mut().flat_map(|own| &mut own.0)).for_each(|own| own.sort_unstable());
        all
    }

    /// Whether some context gives the same number again more often than `chance`, leaving out the place `ignored`.
    pub fn predict(&self, chance: f64, ignored: Option<u16>) -> bool {
        self.0.iter().any(|seen| {
            let kept = seen.iter().copied().filter(|own| Some(own.1) != ignored);
            let (repeats, differing) = differences(&Vec::from_iter(kept));
            let expected = repeats * (1.0 - chance);
            let luck = DEVIATIONS * (expected * chance + 1.0).sqrt();
            expected - differing > luck.max(PREDICTED * expected)
        })
    }

    /// The bits that noise saves on the numbers after the same symbols, if they then differ as any two do, up to
    /// three times in four, and otherwise a third as often. Two are alike by this `chance`.
    pub fn bits_in_repeats(&self, chance: f64) -> f64 {
        let ((repeats, differing), rate) = (differences(&self.0[0]), (1.0 - chance).min(0.75));
        let alike = (1.0 - rate) / (1.0 - rate / 3.0);
        differing * 3_f64.log2() + (repeats - differing) * alike.log2()
    }

    /// The share that the best context explains, beyond doubt, of whether a number at `places` is before `cut`.
    pub fn explained(&self, places: &Range<usize>, cut: usize) -> Option<f64> {
        let share = |seen: &Vec<Sighting>| {
            let [mut all, mut all_below, mut repeats, mut differing] = [0.0; 4];
            for group in seen.chunk_by(|a, b| a.0 == b.0).filter(|own| own.len() > 1) {
                let [start, cut, end] = [places.start, cut, places.end]
                    .map(|place| group.partition_point(|own| usize::from(own.1) < place) as f64);
                if end - start > 1.0 {
                    (all, all_below) = (all + end - start, all_below + cut - start);
                    repeats += end - start - 1.0;
                    differing += 2.0 * (cut - start) * (end - cut) / (end - start);
                }
            }
            let rate = 2.0 * all_below * (all - all_below) / (all * all);
            // By luck, each context explains a chi-square's worth.
            let (expected, luck) = (repeats * rate, rate * (2.0 * (all - repeats)).sqrt());
            let is_sure = expected - differing > DEVIATIONS * (luck + 1.0);
            is_sure.then(|| 1.0 - differing / expected)
        };
        self.0.iter().filter_map(share).reduce(f64::max)
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// How often a context came again, and how many of those times are expected to differ from another in their number.
fn differences(seen: &[Sighting]) -> (f64, f64) {
    let groups = seen.chunk_by(|a, b| a.0 == b.0);
    groups.fold((0.0, 0.0), |(repeats, differing), group| {
        let (count, same) = (group.len() as f64, group.chunk_by(|a, b| a == b));
        let alike: f64 = same.map(|own| (own.len() as f64).powi(2)).sum();
        (repeats + count - 1.0, differing + count - alike / count)
    })
}
