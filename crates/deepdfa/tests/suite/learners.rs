//! One table of named cases, run against every learner.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use deepdfa::learner::{Interruption, Observer, Progress};
use deepdfa::methods::*;
use deepdfa::{Alphabet, Automaton, LearnError, Learner, Run, Score, Traces};
use deepdfa_datasets::sample_by_length;

type Answer = Result<(Automaton, Option<Interruption>), LearnError>;
type Learn = dyn Fn(&Traces, &Run<'_>) -> Answer + Sync;

/// A learner, with what it promises.
struct Subject {
    learn: Box<Learn>,
    /// It fits every trace or fails.
    is_exact: bool,
}

impl Subject {
    fn new(learner: impl Learner + Sync + 'static, is_exact: bool) -> Self {
        let learn = move |traces: &Traces, run: &Run<'_>| {
            let learned = learner.learn(traces, run)?;
            assert_eq!(
                learned.automaton.clone().without_support(),
                learned.automaton.clone().without_support().minimized()
            );
            assert_eq!(*learned.automaton.alphabet(), traces.used_alphabet());
            if let Some(network) = learned.network {
                assert_eq!(network.classify(traces).unwrap().len(), traces.len());
            }
            Ok((
                learned.automaton.clone().without_support(),
                learned.interruption,
            ))
        };
        Self {
            learn: Box::new(learn),
            is_exact,
        }
    }

    fn on(&self, traces: &Traces) -> Answer {
        (self.learn)(traces, &Run::new(0))
    }

    fn assert_learns_the_target(&self, traces: &Traces) {
        let (dfa, interruption) = self.on(traces).unwrap();
        assert_eq!((dfa.separating_word(&target()), interruption), (None, None));
    }

    /// What cut the run short, with or without an automaton to show.
    fn interruption(&self, run: Run<'_>) -> Option<Interruption> {
        match (self.learn)(&sample(), &run) {
            Ok((_, interruption)) => interruption,
            Err(LearnError::Interrupted(interruption)) => Some(interruption),
            Err(other) => panic!("{other}"),
        }
    }
}

/// Words that end in `b`.
fn target() -> Automaton {
    let alphabet = Alphabet::new(["a", "b"]).unwrap();
    Automaton::dfa(alphabet, vec![false, true], vec![0, 1, 0, 1]).unwrap()
}

/// Every word of up to 6 symbols, from the empty one.
fn sample() -> Traces {
    sample_by_length(&target(), 0..=6, 127, &mut Run::new(0).rng(0)).unwrap()
}

fn clean_traces_give_the_target(subject: &Subject) {
    subject.assert_learns_the_target(&sample());
}

fn beliefs_give_the_target(subject: &Subject) {
    let beliefs = sample().with_symbol_noise(0.01, &mut Run::new(0).rng(0));
    subject.assert_learns_the_target(&beliefs.unwrap());
}

fn unlabelled_traces_are_ignored(subject: &Subject) {
    let mut traces = sample();
    for _ in 0..200 {
        traces.push(&[0, 1], None).unwrap();
        traces.push(&[1, 0], None).unwrap();
    }
    subject.assert_learns_the_target(&traces);
}

fn symbols_that_no_labelled_trace_uses_change_nothing(subject: &Subject) {
    let mut traces = sample().select(0..31);
    traces.flip_labels(0.1, &mut Run::new(0).rng(0)).unwrap();
    let mut wider = Traces::new(Alphabet::new(["never", "a", "unlabelled", "b"]).unwrap());
    for example in traces.labelled() {
        let word: Vec<_> = example.word.iter().map(|symbol| 2 * symbol + 1).collect();
        wider.push(&word, Some(example.label)).unwrap();
    }
    wider.push(&[2, 1], None).unwrap();
    assert_eq!(subject.on(&wider).unwrap(), subject.on(&traces).unwrap());
}

fn no_labels_are_refused(subject: &Subject) {
    let outcome = subject.on(&Traces::new(target().alphabet().clone()));
    assert!(matches!(outcome, Err(LearnError::NoLabels)));
}

fn one_class_is_refused(subject: &Subject) {
    let traces = sample();
    for class in [false, true] {
        let members = traces.labelled().filter(|example| example.label == class);
        let outcome = subject.on(&traces.select(members.map(|example| example.index)));
        assert!(matches!(outcome, Err(LearnError::OneClass { label }) if label == class));
    }
}

fn a_word_with_both_labels_is_named_or_outvoted(subject: &Subject) {
    let mut traces = sample();
    traces.push(&[1; 6], Some(false)).unwrap();
    if !subject.is_exact {
        return subject.assert_learns_the_target(&traces);
    }
    let message = subject.on(&traces).unwrap_err().to_string();
    assert!(
        message.contains("trace 127") && message.contains("trace 128"),
        "{message}"
    );
}

fn one_symbol_and_two_traces_are_enough_to_run(subject: &Subject) {
    let mut traces = Traces::new(Alphabet::new(["a"]).unwrap());
    traces.push(&[], Some(true)).unwrap();
    traces.push(&[0], Some(false)).unwrap();
    let (dfa, _) = subject.on(&traces).unwrap();
    assert!(!subject.is_exact || Score::of(&dfa, &traces).errors() == 0);
}

fn running_out_of_time_is_named(subject: &Subject) {
    let run = Run::new(0).with_time_limit(Duration::ZERO);
    assert_eq!(subject.interruption(run), Some(Interruption::OutOfTime));
}

fn running_out_of_memory_is_named(subject: &Subject) {
    let interruption = subject.interruption(Run::new(0).with_memory_limit(100));
    assert!(matches!(
        interruption,
        Some(Interruption::OutOfMemory { limit: 100, .. })
    ));
}

/// Counts reports of progress, and cancels from the start if it is told to.
#[derive(Default)]
struct Watcher {
    reports: AtomicUsize,
    cancels: bool,
}

impl Observer for Watcher {
    fn progress(&self, _: &Progress) {
        self.reports.fetch_add(1, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.cancels
    }
}

fn cancelling_is_named(subject: &Subject) {
    let watcher = Watcher {
        cancels: true,
        ..Watcher::default()
    };
    let run = Run::new(0).with_observer(&watcher);
    assert_eq!(subject.interruption(run), Some(Interruption::Cancelled));
}

fn progress_is_reported(subject: &Subject) {
    let watcher = Watcher::default();
    assert_eq!(
        subject.interruption(Run::new(0).with_observer(&watcher)),
        None
    );
    assert!(watcher.reports.into_inner() > 0);
}

/// With wrong labels, so that the answer depends on the path taken to it.
fn a_seed_gives_one_model_at_1_and_2_threads(subject: &Subject) {
    let mut traces = sample().select(0..31);
    traces.flip_labels(0.1, &mut Run::new(0).rng(0)).unwrap();
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| subject.on(&traces)).unwrap()
    });
    assert_eq!((one.1, &one), (None, &two));
}

/// Default settings, as `adjust` leaves them.
fn with<S: Default>(adjust: impl FnOnce(&mut S)) -> S {
    let mut settings = S::default();
    adjust(&mut settings);
    settings
}

/// Makes a test of each case for each learner, named `learner::case`.
macro_rules! table {
    ($cases:tt $($learner:ident: $make:expr, exact: $is_exact:literal;)*) => {
        $(mod $learner {
            use super::*;
            table!(@row Subject::new($make.unwrap(), $is_exact), $cases);
        })*
    };
    (@row $subject:expr, [$($case:ident,)*]) => {
        $(#[test]
        fn $case() {
            super::$case(&$subject);
        })*
    };
}

table! {
    [
        clean_traces_give_the_target,
        beliefs_give_the_target,
        unlabelled_traces_are_ignored,
        symbols_that_no_labelled_trace_uses_change_nothing,
        no_labels_are_refused,
        one_class_is_refused,
        a_word_with_both_labels_is_named_or_outvoted,
        one_symbol_and_two_traces_are_enough_to_run,
        running_out_of_time_is_named,
        running_out_of_memory_is_named,
        cancelling_is_named,
        progress_is_reported,
        a_seed_gives_one_model_at_1_and_2_threads,
    ]
    auto: Auto::new(AutoSettings::default()), exact: false;
    trusting: Auto::new(with(|s: &mut AutoSettings| s.trust_labels = true)), exact: true;
    recipe: DeepDfa::new(with(|s: &mut DeepDfaSettings| s.states = 16)), exact: false;
    sat: Sat::new(SatSettings::default()), exact: true;
    edsm: Edsm::new(EdsmSettings::default()), exact: true;
    lstar: Lstar::new(with(|s: &mut LstarSettings| s.extraction_seconds = 10.0)), exact: false;
    generator: Generator::new(GeneratorSettings::default()), exact: false;
}
