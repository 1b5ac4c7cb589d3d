//! Which numeric outputs are grouped, and into what.

use deepdfa_automata::{Alphabet, Kind, uniform_target};
use deepdfa_datasets::{Levels, Thinning, Traces, sample_by_length};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

type Noise = fn(&mut ChaCha8Rng) -> f64;

const GAUSSIAN: Noise = |rng| rng.sample(StandardNormal);
const SHAPES: [Noise; 3] = [
    GAUSSIAN,
    |rng| rng.random_range(-1.7..1.7),
    |rng| 0.7 * (rng.sample::<f64, _>(Exp1) - rng.sample::<f64, _>(Exp1)),
];

/// Walks of a random machine that has these outputs.
fn log(kind: Kind, outputs: &[impl AsRef<str>], size: usize, rng: &mut ChaCha8Rng) -> Traces {
    let (symbols, outputs) = (
        Alphabet::numbered(3).unwrap(),
        Alphabet::new(outputs).unwrap(),
    );
    let target = uniform_target(kind, 6 * outputs.len(), symbols, outputs, rng).unwrap();
    sample_by_length(&target, 1..=12, size, rng)
        .unwrap()
        .answered_by(&target)
        .without_unseen_outputs()
}

/// The traces with each output as `measure` writes it.
fn measured(clean: &Traces, mut measure: impl FnMut(f64) -> String) -> Traces {
    let (mut names, mut thinning) = (Alphabet::default(), Thinning::default());
    let mut number = |name: Option<&str>| {
        let name = measure(name?.parse().ok()?);
        let near = thinning.stand_in(names.names(), &name);
        Some(near.map_or_else(|| names.intern(&name).unwrap(), |own| own as u16))
    };
    let each =
        (0..clean.len()).map(|own| Vec::from_iter(clean.observed_names(own).map(&mut number)));
    let observed = Vec::from_iter(each);
    let mut noisy = clean.clone().of_kind(clean.kind(), names);
    (observed.iter().enumerate()).for_each(|(index, own)| noisy.set_observed(index, own).unwrap());
    noisy
}

#[track_caller]
fn assert_restored(clean: &Traces, noisy: Traces, case: &str) {
    let levels = Levels::of(&noisy).unwrap_or_else(|| panic!("no levels: {case}"));
    // A long tail may leave a stray number on its own.
    let extra = levels.names().len() - clean.outputs().len();
    assert!(extra <= 1, "{case}: {levels:?}");
    let grouped = noisy.in_levels(&levels);
    let pairs =
        (0..clean.len()).flat_map(|own| clean.observed_names(own).zip(grouped.observed_names(own)));
    let (right, all) = pairs.fold((0, 0), |(right, all), (a, b)| {
        (right + usize::from(a == b), all + 1)
    });
    assert!(
        100 * right >= 99 * all,
        "{case}: {right} of {all}, {levels:?}"
    );
}

#[test]
fn noise_of_several_shapes_and_precisions_gives_the_levels_under_their_names() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let cases = [
        (["0", "0.5", "1"], 0.05, 2),
        (["-1", "0", "10"], 0.1, 15),
        (["-1", "0", "1"], 0.15, 1),
        (["0", "100", "200"], 5.0, 0),
    ];
    for (outputs, deviation, digits) in cases {
        for (shape, noise) in SHAPES.iter().enumerate() {
            for (kind, size) in [(Kind::Moore, 200), (Kind::Mealy, 3000)] {
                let clean = log(kind, &outputs, size, rng);
                let noisy = measured(&clean, |own| {
                    format!("{:.digits$}", own + deviation * noise(rng))
                });
                if (digits, shape) == (0, 1) {
                    // Whole numbers with no peak may as well be codes.
                    assert_eq!(Levels::of(&noisy), None);
                    continue;
                }
                assert_restored(
                    &clean,
                    noisy,
                    &format!("{outputs:?}, shape {shape}, {kind}"),
                );
            }
        }
    }
}

#[test]
fn labels_copies_exact_levels_and_more_numbers_than_names_are_grouped_too() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for (kind, size, copies, exact) in [
        (Kind::Classifier, 500, 1, None),
        (Kind::Moore, 300, 10, None),
        (Kind::Moore, 1000, 1, Some(0.0)),
        (Kind::Mealy, 15_000, 1, None),
    ] {
        let clean = log(kind, &["0", "1", "2"], size, rng);
        let deviation = |own| if Some(own) == exact { 0.0 } else { 0.1 };
        let noisy = measured(&clean, |own| {
            (own + deviation(own) * GAUSSIAN(rng)).to_string()
        });
        let [clean, noisy] =
            [clean, noisy].map(|own| own.select((0..size).cycle().take(copies * size)));
        assert_restored(&clean, noisy, &format!("{size} of a {kind}"));
    }
}

#[test]
fn codes_class_numbers_and_exact_rewards_stay_even_where_some_are_wrong() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let codes = (200..=206)
        .chain(301..=304)
        .chain(400..=410)
        .chain(500..=504);
    let families = [
        Vec::from_iter(codes.map(|own| own.to_string())),
        Vec::from_iter((0..40).map(|own| own.to_string())),
        Vec::from_iter((-10..=10).map(|own| (f64::from(own) / 10.0).to_string())),
        Vec::from_iter((0..30).map(|own| 0.9_f64.powi(own).to_string())),
    ];
    for outputs in families {
        for kind in [Kind::Classifier, Kind::Moore, Kind::Mealy] {
            for (size, wrong) in [(100, 0.0), (3000, 0.0), (3000, 0.2)] {
                let mut traces = log(kind, &outputs, size, rng);
                traces.flip_labels(wrong, rng).unwrap();
                assert!(traces.outputs().len() > 10);
                assert_eq!(
                    Levels::of(&traces),
                    None,
                    "{size} of a {kind}, {wrong} wrong: {outputs:?}"
                );
            }
        }
    }
}

#[test]
fn a_number_far_from_every_level_is_not_taken_for_one() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let (clean, mut jackpot) = (log(Kind::Moore, &["0", "1"], 500, rng), Some(50.0));
    let noisy = measured(&clean, |own| {
        format!(
            "{:.2}",
            jackpot.take().unwrap_or(own + 0.05 * GAUSSIAN(rng))
        )
    });
    let levels = Levels::of(&noisy).unwrap();
    assert_eq!(Vec::from_iter(levels.names()), ["0", "1", "50"]);
    let matched = ["-0.1234", "1.21", "7.5", "done"].map(|own| levels.name_of(own));
    assert_eq!(matched, ["0", "1", "7.5", "done"]);

    let renamed = |names: &[&str]| levels.clone().named_after(&Alphabet::new(names).unwrap());
    assert_eq!(renamed(&["1.0", "done"]).unwrap().name_of("0.97"), "1.0");
    assert_eq!(renamed(&["1", "1.02"]), None);
}

/// Random words of one length. `output` is given the word up to each step, or the whole word for a class.
fn written(
    kind: Kind,
    [symbols, size, length]: [u16; 3],
    mut output: impl FnMut(&[u16], &mut ChaCha8Rng) -> f64,
) -> Traces {
    let (rng, mut names) = (&mut ChaCha8Rng::seed_from_u64(4), Alphabet::default());
    let mut traces = Traces::new(Alphabet::numbered(symbols.into()).unwrap());
    let observed = Vec::from_iter((0..size).map(|_| {
        let word = Vec::from_iter((0..length).map(|_| rng.random_range(0..symbols)));
        traces.push(&word, None).unwrap();
        let first = if kind.is_stepwise() { 1 } else { word.len() };
        Vec::from_iter((first..=word.len()).map(|end| {
            let name = format!("{:.2}", output(&word[..end], rng));
            Some(names.intern(&name).unwrap())
        }))
    }));
    let mut traces = traces.of_kind(kind, names);
    (observed.iter().enumerate()).for_each(|(index, own)| traces.set_observed(index, own).unwrap());
    traces
}

fn last(word: &[u16]) -> f64 {
    word[word.len() - 1].into()
}

/// One of 47 states, which no few symbols give away.
fn state(word: &[u16]) -> f64 {
    (word.iter().fold(0, |state, own| (state * 3 + own + 1) % 47)).into()
}

fn names(traces: &Traces) -> Vec<String> {
    let levels = Levels::of(traces);
    Vec::from_iter(levels.iter().flat_map(|own| own.names().map(String::from)))
}

#[test]
fn clean_fractions_stay_though_no_trace_repeats_another() {
    let code = |own: f64| 250.01 + (own % 24.0) / 100.0 + 151.0 * (own / 24.0).floor();
    let walk = |word: &[u16]| {
        word.iter()
            .map(|&own| f64::from(own % 2) - 0.5)
            .sum::<f64>()
    };
    let cases = [
        written(Kind::Mealy, [48, 30, 40], |word, _| code(last(word))),
        written(Kind::Moore, [3, 1, 2000], |word, _| code(state(word))),
        written(Kind::Classifier, [3, 2500, 30], |word, _| code(state(word))),
        written(Kind::Classifier, [3, 100, 30], |word, _| code(state(word))),
        // A count is a bell, and yet no noise.
        written(Kind::Classifier, [2, 2000, 100], |word, _| {
            walk(word) / 100.0
        }),
        written(Kind::Mealy, [40, 30, 200], |word, _| walk(word) / 100.0),
    ];
    for (case, traces) in cases.iter().enumerate() {
        assert_eq!(Levels::of(traces), None, "case {case}");
    }
}

#[test]
fn codes_and_prices_stay_though_the_symbols_do_not_decide_them() {
    for (count, step) in [(5, 1.0), (20, 1.0), (6, 0.25)] {
        let codes = written(Kind::Mealy, [2, 300, 5], |word, rng| {
            200.0 * (1.0 + last(word)) + step * f64::from(rng.random_range(0..count))
        });
        assert_eq!(Levels::of(&codes), None, "{count} by {step}");
    }
    let bell = |word: &[u16], rng: &mut _| (100.0 * last(word) + 4.0 * GAUSSIAN(rng)).round();
    assert_eq!(
        names(&written(Kind::Mealy, [2, 600, 4], bell)),
        ["0", "100"]
    );
    assert_eq!(
        Levels::of(&written(Kind::Classifier, [2, 2400, 4], bell)),
        None
    );
}

#[test]
fn clean_outputs_stay_beside_noisy_ones() {
    let traces = written(Kind::Mealy, [3, 300, 8], |word, rng| match last(word) {
        2.0 => 1.0 + 0.05 * GAUSSIAN(rng),
        own => own / 100.0,
    });
    let levels = Levels::of(&traces).unwrap();
    let matched = ["0.00", "0.01", "1.04"].map(|own| levels.name_of(own));
    assert_eq!(matched, ["0.00", "0.01", "1"]);
}

#[test]
fn coarse_lone_and_overlapping_levels_are_found() {
    let coarse = written(Kind::Mealy, [2, 200, 8], |word, rng| {
        (10.0 * last(word) + 0.3 * GAUSSIAN(rng)).round() / 10.0
    });
    assert_eq!(names(&coarse), ["0", "1"]);
    let lone = written(Kind::Mealy, [2, 200, 8], |_, rng| {
        1.0 + 0.05 * GAUSSIAN(rng)
    });
    assert_eq!(names(&lone), ["1"]);
    for (count, deviation) in [(2, 0.25), (2, 0.3), (3, 0.3), (4, 0.35)] {
        let overlapping = written(Kind::Mealy, [count, 300, 8], |word, rng| {
            last(word) + deviation * GAUSSIAN(rng)
        });
        let expected = Vec::from_iter((0..count).map(|own| own.to_string()));
        assert_eq!(names(&overlapping), expected, "{deviation}");
    }
}

#[test]
fn a_rare_level_is_found_and_none_is_made_of_two_tails() {
    for (size, deviation) in [(500, 0.2), (1500, 0.2), (1500, 0.25)] {
        let sparse = written(Kind::Mealy, [6, size, 8], |word, rng| {
            f64::from(word.ends_with(&[0, 1])) + deviation * GAUSSIAN(rng)
        });
        let levels = Levels::of(&sparse).unwrap();
        let found = ["0.5", "0.8"].map(|own| levels.name_of(own));
        // The zeros' tail may pull the rare level's name down.
        assert!(
            levels.names().eq(found) && matches!(found, ["0", "1" | "0.9"]),
            "{size} at {deviation}: {levels:?}"
        );
    }
    for size in (1000..2000).step_by(100) {
        let three = written(Kind::Mealy, [4, size, 6], |word, rng| {
            let reward = if word.contains(&0) {
                -1.0
            } else {
                f64::from(word.contains(&1) && word.contains(&2))
            };
            reward + 0.25 * GAUSSIAN(rng)
        });
        assert_eq!(names(&three), ["-1", "0", "1"], "{size}");
    }
}

#[test]
fn strays_with_more_digits_do_not_hide_the_levels() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    let noisy = measured(&log(Kind::Moore, &["0", "1"], 500, rng), |own| {
        match rng.random_bool(0.02) {
            true => rng.random_range(-3.0..3.0_f64).to_string(),
            false => format!("{:.2}", own + 0.05 * GAUSSIAN(rng)),
        }
    });
    let levels = Levels::of(&noisy).unwrap();
    assert_eq!(["0.04", "0.93"].map(|own| levels.name_of(own)), ["0", "1"]);
}
