//! The simple anomaly detectors that a probabilistic automaton has to beat. Each raises an alarm at
//! anything that the training traces lack.

use std::collections::HashSet;

use deepdfa::Traces;

/// A trace's parts, with `None` for its start and its end.
type Parts = for<'t> fn(Vec<Option<&'t str>>) -> Vec<Vec<Option<&'t str>>>;

#[derive(Clone, Copy)]
pub(crate) struct Detector {
    pub name: &'static str,
    pub title: &'static str,
    parts: Parts,
}

pub(crate) const DETECTORS: &[Detector] = &[
    Detector {
        name: "unseen_bigram",
        title: "Unseen bigram",
        parts: |word| grams(word, 2),
    },
    Detector {
        name: "unseen_trigram",
        title: "Unseen trigram",
        parts: |word| grams(word, 3),
    },
    Detector {
        name: "unseen_counts",
        title: "Unseen count vector",
        parts: |mut word| {
            word.sort_unstable();
            vec![word]
        },
    },
    Detector {
        name: "unseen_set",
        title: "Unseen set of symbols",
        parts: |mut word| {
            word.sort_unstable();
            word.dedup();
            vec![word]
        },
    },
];

fn grams(word: Vec<Option<&str>>, size: usize) -> Vec<Vec<Option<&str>>> {
    let padded = [vec![None; size - 1], word, vec![None]].concat();
    padded.windows(size).map(<[_]>::to_vec).collect()
}

impl Detector {
    /// 1 for each test trace that raises an alarm, and otherwise 0.
    pub fn scores(self, train: &Traces, test: &Traces) -> Vec<f64> {
        let parts = |traces, index| (self.parts)(Traces::names(traces, index).map(Some).collect());
        let known: HashSet<_> = (0..train.len())
            .flat_map(|index| parts(train, index))
            .collect();
        let is_new = |index| parts(test, index).iter().any(|part| !known.contains(part));
        (0..test.len())
            .map(|index| f64::from(is_new(index)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use deepdfa::files::{ReadOptions, read};

    use super::*;

    #[test]
    fn each_detector_alarms_at_its_own_kind_of_novelty() {
        let traces = |text: &str| {
            read(text.as_bytes(), &ReadOptions::default())
                .unwrap()
                .traces
        };
        let (train, test) = (
            traces("? a b c\n? a b b c\n"),
            traces("? a b c\n? a b b b c\n? a c b\n? a b\n? z\n"),
        );
        let scores = Vec::from_iter(
            DETECTORS
                .iter()
                .map(|detector| detector.scores(&train, &test)),
        );
        assert_eq!(
            scores,
            [
                [0., 0., 1., 1., 1.],
                [0., 1., 1., 1., 1.],
                [0., 1., 0., 1., 1.],
                [0., 0., 0., 1., 1.]
            ]
        );
    }
}
