//! The paper's samplers, against their rule and against the authors' files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use deepdfa_automata::{Automaton, Tomita};
use deepdfa_datasets::{Sampler, SamplingError, Traces};
use deepdfa_formats::{ReadOptions, read_path};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn draw(sampler: Sampler, target: &Automaton, longest: usize) -> Traces {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    sampler.draw(target, 0..=longest, None, rng).unwrap()
}

/// The negative and the positive words of each length.
fn counts(traces: &Traces) -> BTreeMap<usize, [usize; 2]> {
    let mut counts = BTreeMap::<_, [usize; 2]>::new();
    for example in traces.labelled() {
        counts.entry(example.word.len()).or_default()[usize::from(example.label)] += 1;
    }
    counts
}

#[test]
fn tomita_5_and_6_have_the_sizes_of_the_papers_table_5() {
    for (language, size) in [(5, 1991), (6, 3423)] {
        let target = Tomita::new(language).unwrap().dfa();
        let traces = draw(Sampler::Paper, &target, 30);
        assert_eq!(traces.len(), size);
        assert!(counts(&traces).into_keys().eq((0..=15).chain([20, 25, 30])));
        assert_eq!(traces, draw(Sampler::Paper, &target, 30));
    }
}

#[test]
fn a_size_is_needed_exactly_where_the_sampler_takes_one() {
    let (target, rng) = (
        Tomita::new(4).unwrap().dfa(),
        &mut ChaCha8Rng::seed_from_u64(0),
    );
    let mut error = |sampler: Sampler, size| sampler.draw(&target, 0..=9, size, rng).unwrap_err();
    assert_eq!(error(Sampler::Paper, Some(5)), SamplingError::SizeGiven);
    assert_eq!(error(Sampler::Balanced, None), SamplingError::SizeMissing);
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn each_length_and_class_has_as_many_words_as_in_the_authors_sets() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/paper");
    let kinds = ["q10p2", "q10p3", "q20p2", "q20p3", "q30p2", "q30p3"];
    let random = kinds
        .iter()
        .flat_map(|kind| (0..3).map(move |n| format!("{kind}n{n}")));
    for set in (1..=7).map(|n| format!("tomita{n}")).chain(random) {
        let target = fs::read_to_string(folder.join(format!("{set}.target.json"))).unwrap();
        let (target, _) = Automaton::from_json(&target).unwrap();
        let file = read_path(
            folder.join(format!("{set}.train.abd")),
            &ReadOptions::default(),
        );
        let theirs = counts(&file.unwrap().traces);
        let ours = counts(&if set.starts_with("q30") {
            draw(Sampler::PaperEveryLength, &target, 49)
        } else {
            draw(Sampler::Paper, &target, 30)
        });
        assert!(ours.keys().eq(theirs.keys()), "{set}");
        for (&length, counts) in &theirs {
            let is_exhaustive = target.alphabet().len().saturating_pow(length as u32) <= 1000;
            // Otherwise both are binomial draws: allow four deviations of their difference.
            let rarer = counts[0].min(counts[1]) as f64;
            let slack = if is_exhaustive {
                0.0
            } else {
                4.0 * (2.0 * (rarer + 1.0)).sqrt()
            };
            for (theirs, ours) in counts.iter().zip(ours[&length]) {
                assert!(
                    ours.abs_diff(*theirs) as f64 <= slack,
                    "{set} at {length}: {ours}, not {theirs}"
                );
            }
        }
    }
}
