use std::sync::atomic::{AtomicUsize, Ordering};

use deepdfa_automata::{Alphabet, Automaton};
use deepdfa_datasets::{Sampler, Score, Traces, sample_balanced, sample_by_length};
use deepdfa_learner::{Interruption, LearnError, Learner, Observer, Progress, Run};
use deepdfa_search::{Auto, AutoSettings, Doubt, Stop};
use rand::seq::SliceRandom;

use crate::{learn, noisy_sample, random, tomita};

#[test]
fn random_targets_survive_wrong_labels() {
    for seed in 0..3 {
        let target = random(12, 2, seed);
        let learned = learn(&noisy_sample(&target, 1500, 0.05));
        assert_eq!(
            learned.automaton.clone().without_support(),
            target,
            "seed {seed}"
        );
        assert!((learned.report.wrong_label_share.unwrap() - 0.05).abs() < 0.001);
    }
}

#[test]
fn fourteen_clean_words_are_all_fitted() {
    let alphabet = Alphabet::numbered(2).unwrap();
    let rules = [
        tomita(2),
        tomita(6),
        // Holds "11"; ends in "01".
        Automaton::dfa(
            alphabet.clone(),
            vec![false, false, true],
            vec![0, 1, 0, 2, 2, 2],
        )
        .unwrap(),
        Automaton::dfa(alphabet, vec![false, false, true], vec![1, 0, 1, 2, 1, 0]).unwrap(),
    ];
    for (rule, seed) in rules
        .iter()
        .flat_map(|rule| (0..4).map(move |seed| (rule, seed)))
    {
        let traces = sample_balanced(rule, 0..=5, 14, &mut Run::new(seed).rng(0)).unwrap();
        let dfa = learn(&traces).automaton.clone().without_support();
        assert_eq!(
            Score::of(&dfa, &traces).errors(),
            0,
            "{rule:?}, seed {seed}"
        );
        assert!(dfa.state_count() <= 3, "{rule:?}, seed {seed}");
    }
}

#[test]
fn an_automaton_that_mostly_loops_is_found_among_many_symbols() {
    // Symbols 3, 7 and 11 occur in that order, with anything between.
    let next = |edge: usize| edge / 16 + usize::from([3, 7, 11, 16][edge / 16] == edge % 16);
    let accepting = vec![false, false, false, true];
    let alphabet = Alphabet::numbered(16).unwrap();
    let target = Automaton::dfa(alphabet, accepting, (0..64).map(next)).unwrap();
    assert_eq!(
        learn(&noisy_sample(&target, 600, 0.03))
            .automaton
            .separating_word(&target),
        None
    );
}

#[test]
fn beliefs_that_round_wrongly_still_give_the_target() {
    let (target, rng) = (tomita(4), &mut Run::new(0).rng(0));
    let beliefs = noisy_sample(&target, 600, 0.0)
        .with_symbol_noise(0.15, rng)
        .unwrap();
    assert!(Score::of(&target, &beliefs.clone().rounded()).errors() > 20);
    assert_eq!(learn(&beliefs).automaton.clone().without_support(), target);
}

#[test]
fn beliefs_that_are_too_soft_add_no_states() {
    let (target, rng) = (tomita(7), &mut Run::new(0).rng(0));
    let traces = Sampler::Paper.draw(&target, 0..=30, None, rng).unwrap();
    assert_eq!(
        learn(&traces.with_symbol_noise(0.1, rng).unwrap())
            .automaton
            .clone()
            .without_support(),
        target
    );
    let vague = learn(&traces.with_symbol_noise(0.5, rng).unwrap());
    assert!(vague.report.doubts.contains(&Doubt::UncertainSymbols));
}

/// Few long words are accepted, but half of the sample's are.
#[test]
fn beliefs_in_a_sample_balanced_by_class_add_no_states() {
    for (language, variance) in [(3, 0.2), (4, 0.4), (7, 0.4)] {
        let (target, rng) = (tomita(language), &mut Run::new(0).rng(0));
        let traces = Sampler::Paper.draw(&target, 0..=30, None, rng).unwrap();
        let learned = learn(&traces.with_symbol_noise(variance, rng).unwrap());
        let automaton = learned.automaton.without_support();
        assert_eq!(automaton, target, "Tomita {language}");
    }
}

/// So noisy that the answer depends on the path taken to it.
#[test]
fn the_order_of_traces_changes_nothing() {
    let traces = noisy_sample(&random(10, 2, 0), 120, 0.1);
    let mut order: Vec<_> = (0..traces.len()).collect();
    order.shuffle(&mut Run::new(0).rng(0));
    let (first, second) = (learn(&traces), learn(&traces.select(order)));
    assert_eq!(
        (first.automaton.clone().without_support(), first.report),
        (second.automaton.clone().without_support(), second.report)
    );
}

#[test]
fn repeating_the_whole_file_changes_nothing() {
    let traces = noisy_sample(&tomita(6), 150, 0.07);
    let (once, often) = (
        learn(&traces),
        learn(&traces.select((0..16).flat_map(|_| 0..traces.len()))),
    );
    assert_eq!(
        (once.automaton.clone().without_support(), once.report),
        (often.automaton.clone().without_support(), often.report)
    );
}

#[test]
fn a_workflow_with_many_copies_is_not_noise_among_its_edits() {
    let workflow = Vec::from_iter(0..10);
    let mut traces = Traces::new(Alphabet::numbered(10).unwrap());
    for at in 0..10 {
        let (before, after) = workflow.split_at(at);
        for edit in [
            before,
            &[before, &after[1..]].concat(),
            &[before, &after[..1], after].concat(),
        ] {
            traces.push(edit, Some(false)).unwrap();
        }
    }
    for _ in 0..1000 {
        traces.push(&workflow, Some(true)).unwrap();
    }
    assert_eq!(Score::of(&learn(&traces).automaton, &traces).errors(), 0);
}

#[test]
fn common_traces_are_fitted_unless_their_labels_look_like_copied_mistakes() {
    let target = tomita(4);
    // Each word has its copies, whether its label is right or wrong.
    let noisy = noisy_sample(&target, 600, 0.1);
    let copies = (0..noisy.len()).flat_map(|at| vec![at; if at % 10 == 0 { 30 } else { 1 }]);
    let learned = learn(&noisy.select(copies));
    assert_eq!(learned.automaton.separating_word(&target), None);

    let mut clean = noisy_sample(&target, 600, 0.0);
    let odd = [1, 0, 0, 0, 1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 1];
    assert!(!target.accepts(&odd));
    for _ in 0..60 {
        clean.push(&odd, Some(true)).unwrap();
    }
    assert_eq!(learn(&clean).automaton.separating_word(&target), None);

    // Other traces repeat too and no other label is wrong, so it is an exception to the rule.
    let common = clean.select((0..clean.len()).chain((0..400).map(|at| at % 10 * 50)));
    assert_eq!(Score::of(&learn(&common).automaton, &common).errors(), 0);
}

#[test]
fn trusted_labels_are_all_fitted_or_the_limit_is_named() {
    let traces = noisy_sample(&tomita(4), 200, 0.02);
    let mut settings = AutoSettings {
        trust_labels: true,
        ..AutoSettings::default()
    };
    let run = |settings| Auto::new(settings).unwrap().learn(&traces, &Run::new(0));
    assert_eq!(
        Score::of(
            &run(settings.clone())
                .unwrap()
                .automaton
                .clone()
                .without_support(),
            &traces
        )
        .errors(),
        0
    );

    settings.states = Some(4);
    assert!(matches!(
        run(settings),
        Err(LearnError::NoFit { states: 4 })
    ));
}

#[test]
fn the_answer_keeps_to_a_limit_on_states() {
    let settings = AutoSettings {
        states: Some(3),
        ..AutoSettings::default()
    };
    let traces = sample_by_length(&tomita(7), 0..=7, 150, &mut Run::new(0).rng(0)).unwrap();
    let learned = Auto::new(settings).unwrap().learn(&traces, &Run::new(0));
    let learned = learned.unwrap();
    assert!(learned.automaton.state_count() <= 3);
    assert!(learned.report.doubts.contains(&Doubt::StateLimit));
}

/// Cancels once the learner has reported some structure.
#[derive(Default)]
struct Impatient(AtomicUsize);

impl Observer for Impatient {
    fn progress(&self, progress: &Progress) {
        self.0.fetch_add(
            usize::from(progress.unit == "start" && !progress.detail.contains(": 1 state")),
            Ordering::Relaxed,
        );
    }

    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }
}

#[test]
fn a_cancelled_search_keeps_its_best_automaton() {
    let (observer, traces) = (Impatient::default(), noisy_sample(&tomita(3), 800, 0.05));
    let learned = Auto::default()
        .learn(&traces, &Run::new(0).with_observer(&observer))
        .unwrap();
    assert!(learned.automaton.state_count() > 1);
    assert_eq!(learned.interruption, Some(Interruption::Cancelled));
    assert_eq!(learned.report.stop, Stop::Cancelled);
    assert!(learned.report.doubts.contains(&Doubt::CutShort));
}

#[test]
fn a_cancelled_search_still_fits_trusted_labels() {
    let (observer, traces) = (Impatient::default(), noisy_sample(&tomita(3), 400, 0.05));
    let settings = AutoSettings {
        trust_labels: true,
        ..AutoSettings::default()
    };
    let learned = Auto::new(settings)
        .unwrap()
        .learn(&traces, &Run::new(0).with_observer(&observer))
        .unwrap();
    assert_eq!(learned.interruption, Some(Interruption::Cancelled));
    assert_eq!(
        Score::of(&learned.automaton.clone().without_support(), &traces).errors(),
        0
    );
}

#[test]
fn traces_whose_labels_all_tie_or_that_are_empty_give_one_state() {
    for words in [&[&[0_u16, 1][..], &[1]][..], &[&[]]] {
        let mut traces = Traces::new(Alphabet::numbered(2).unwrap());
        for (word, label) in words.iter().flat_map(|word| [(word, true), (word, false)]) {
            traces.push(word, Some(label)).unwrap();
        }
        assert_eq!(learn(&traces).automaton.state_count(), 1);
    }
}
