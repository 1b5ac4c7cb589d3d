//! Seeded properties of sampling, noise and scoring.

use std::collections::{HashMap, HashSet};

use deepdfa_automata::{Alphabet, Automaton, Tomita, random_target};
use deepdfa_datasets::{
    Sampler, SamplingError, Score, Traces, classify, sample_balanced, sample_by_length,
    sample_by_word,
};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn tomita(number: usize) -> Automaton {
    Tomita::new(number).unwrap().dfa()
}

fn positives(traces: &Traces) -> usize {
    traces.labelled().filter(|example| example.label).count()
}

#[test]
fn samples_are_distinct_of_the_size_asked_for_and_labelled_by_the_target() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut targets: Vec<_> = Tomita::all().map(Tomita::dfa).collect();
    targets.extend(
        (2..12).map(|n| random_target(3 * n, Alphabet::numbered(2 + n % 2).unwrap(), rng).unwrap()),
    );
    for target in &targets {
        for sample in [sample_balanced, sample_by_length, sample_by_word] {
            for (lengths, size) in [(0..=30, 700), (150..=150, 40), (0..=3, 15)] {
                let traces = sample(target, lengths.clone(), size, rng).unwrap();
                assert_eq!(
                    traces
                        .labelled()
                        .map(|e| e.word)
                        .collect::<HashSet<_>>()
                        .len(),
                    size
                );
                assert_eq!(traces.len(), size);
                assert!(
                    traces
                        .labelled()
                        .all(|e| e.label == target.accepts(e.word)
                            && lengths.contains(&e.word.len()))
                );
            }
        }
    }
}

#[test]
fn samples_are_as_balanced_as_the_language_allows() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for (language, lengths, size, expected) in [
        (1, 150..=150, 20, 1),
        (2, 150..=150, 20, 1),
        (7, 150..=150, 300, 150),
        (1, 1..=30, 325, 30),
        (1, 3000..=3000, 4, 1),
    ] {
        assert_eq!(
            positives(&sample_balanced(&tomita(language), lengths, size, rng).unwrap()),
            expected
        );
    }
}

#[test]
fn words_of_one_length_and_class_are_equally_likely() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let mut counts = HashMap::new();
    for _ in 0..2600 {
        let traces = sample_balanced(&tomita(4), 4..=4, 2, rng).unwrap();
        *counts
            .entry(traces.labelled().find(|e| e.label).unwrap().word.to_vec())
            .or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 13);
    assert!(
        counts.values().all(|count| (150..250).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn asking_for_more_words_than_exist_is_an_error() {
    let error =
        sample_balanced(&tomita(1), 0..=2, 8, &mut ChaCha8Rng::seed_from_u64(4)).unwrap_err();
    assert!(error.to_string().contains("only 7"));
}

#[test]
fn an_exact_share_of_labels_is_flipped() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    let mut traces = sample_balanced(&tomita(5), 0..=20, 1000, rng).unwrap();
    assert_eq!(traces.flip_labels(0.013, rng).unwrap().len(), 13);
    assert_eq!(Score::of(&tomita(5), &traces).errors(), 13);
    assert!(traces.flip_labels(1.5, rng).is_err());
}

#[test]
fn symbol_noise_gives_distributions_that_round_wrongly_at_the_expected_rate() {
    let rng = &mut ChaCha8Rng::seed_from_u64(6);
    let clean = sample_balanced(&tomita(5), 20..=20, 500, rng).unwrap();
    assert_eq!(clean.with_symbol_noise(0.0, rng).unwrap().rounded(), clean);

    let noisy = clean.with_symbol_noise(0.5, rng).unwrap();
    let mut changed = 0;
    for index in 0..clean.len() {
        for step in noisy.beliefs(index).unwrap().chunks(2) {
            assert!(step.iter().all(|&p| p >= 0.0) && (step[0] + step[1] - 1.0).abs() < 1e-6);
        }
        changed += clean
            .word(index)
            .iter()
            .zip(noisy.word(index))
            .filter(|(a, b)| a != b)
            .count();
    }
    // The two entries differ by N(1, 1), which is negative 15.9% of the time.
    assert!((1450..1730).contains(&changed), "{changed}");
}

#[test]
fn scores_count_labelled_traces_and_match_symbols_by_name() {
    let mut traces = Traces::new(Alphabet::new(["1", "x", "0"]).unwrap());
    let rows: [(&[u16], _); 5] = [
        (&[0], Some(true)),
        (&[1], Some(true)),
        (&[], Some(true)),
        (&[2], Some(false)),
        (&[0], None),
    ];
    for (word, label) in rows {
        traces.push(word, label).unwrap();
    }
    assert_eq!(
        classify(&tomita(1), &traces),
        [true, false, true, false, true]
    );
    let score = Score::of(&tomita(1), &traces);
    let counts = [
        score.true_positives,
        score.false_negatives,
        score.true_negatives,
        score.false_positives,
    ];
    assert_eq!(counts, [2, 1, 1, 0]);
    assert_eq!(score.accuracy(), 0.75);
    assert!((score.balanced_accuracy() - 5.0 / 6.0).abs() < 1e-12);
}

#[test]
fn walks_are_accepted_or_nearly_so() {
    let (target, rng) = (
        Tomita::new(2).unwrap().dfa(),
        &mut ChaCha8Rng::seed_from_u64(0),
    );
    let traces = Sampler::Walks.draw(&target, 1..=30, Some(12), rng).unwrap();
    assert_eq!(traces.len(), 12);
    assert!(traces.labelled().filter(|example| example.label).count() >= 6);
    assert!(traces.labelled().any(|example| !example.label));
    let too_many = Sampler::Walks.draw(&target, 1..=6, Some(100), rng);
    assert!(matches!(
        too_many,
        Err(SamplingError::TooFewNearMisses { wanted: 100, .. })
    ));
}

#[test]
fn garbling_changes_its_share_of_events_and_no_label() {
    let (target, rng) = (
        Tomita::new(5).unwrap().dfa(),
        &mut ChaCha8Rng::seed_from_u64(0),
    );
    let clean = Sampler::ByLength
        .draw(&target, 20..=20, Some(3000), rng)
        .unwrap();
    let garbled = clean.with_garbled_events(0.003, rng).unwrap();
    let of_length = |length| {
        (0..3000)
            .filter(|&index| garbled.word(index).len() == length)
            .count()
    };
    assert!((35..85).contains(&of_length(19)) && (35..85).contains(&of_length(21)));
    assert!((0..3000).all(|index| garbled.label(index) == clean.label(index)));
}

#[test]
fn each_word_of_a_pair_is_one_edit_from_a_word_with_the_other_label() {
    let (target, rng) = (
        Tomita::new(4).unwrap().dfa(),
        &mut ChaCha8Rng::seed_from_u64(0),
    );
    let traces = Sampler::Pairs
        .draw(&target, 30..=30, Some(100), rng)
        .unwrap();
    assert_eq!(traces.len(), 100);
    for one in traces.labelled() {
        let differences = |word: &[u16]| word.iter().zip(one.word).filter(|(a, b)| a != b).count();
        let mut others = traces.labelled().filter(|other| other.label != one.label);
        assert!(others.any(|other| differences(other.word) == 1));
    }
}
