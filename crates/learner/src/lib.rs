//! The one shape of every learner: settings, traces, a seed and a budget go in; a minimal
//! automaton and a report come out.

mod error;
mod pacer;
mod requirements;
mod support;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use deepdfa_automata::{Alphabet, Automaton};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use deepdfa_datasets::Traces;
use deepdfa_datasets::wording::count;
pub use error::{Interruption, LearnError, MAX_OUTPUTS, SettingError};
pub use pacer::Pacer;
pub use requirements::{
    require_both_classes, require_consistent_labels, require_two_outputs, training_set,
};

/// A method with validated settings.
///
/// It never prints or reads files, and takes its threads from the current rayon pool. The same
/// seed gives the same automaton at any thread count, unless a time limit cuts in.
pub trait Learner {
    /// What the method has to say about a run.
    type Report: Serialize;

    /// Learns an automaton of the traces' [kind](Traces::kind), and ignores those that show nothing. A
    /// method that serves only DFAs fails on the others with [`LearnError::OnlyDfa`].
    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<Self::Report>, LearnError>;
}

/// A learner's report, in words.
pub trait Conclusion {
    /// Why the method stopped, if nothing interrupted it.
    fn ending(&self) -> String;

    /// Anything else that a person should know, each under a short heading.
    fn findings(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// The [`Conclusion::ending`] of a method that trains in epochs.
pub fn training_ending(converged: bool, epochs: usize) -> String {
    let how = if converged {
        "converged after"
    } else {
        "reached its limit of"
    };
    format!("training {how} {}", count(epochs, "epoch"))
}

/// What a [`Learner`] returns.
#[derive(Debug)]
pub struct Learned<Report> {
    /// The minimal automaton over [`Traces::used_alphabet`], with states in breadth-first order and
    /// the transitions that no trace took marked.
    pub automaton: Automaton,
    /// The method's own account of the run.
    pub report: Report,
    /// Set if the run was cut short, so that the automaton is only the best so far.
    pub interruption: Option<Interruption>,
    /// The continuous model that a DFA was read from, if there is one.
    pub network: Option<Box<dyn Network>>,
}

impl<Report> Learned<Report> {
    /// The result of a run that finished. Minimises the automaton, and notes what of it the
    /// training traces back.
    pub fn new(automaton: &Automaton, training: &Traces, report: Report) -> Self {
        Self::amending(None, automaton, training, report)
    }

    /// The same for one that may be an earlier automaton with some edits. What it keeps of that is no guess.
    pub fn amending(
        earlier: Option<&Automaton>,
        automaton: &Automaton,
        training: &Traces,
        report: Report,
    ) -> Self {
        Self {
            automaton: support::with_support(automaton, training, earlier),
            report,
            interruption: None,
            network: None,
        }
    }

    /// The same result with another report.
    pub fn with_report<Other>(self, report: Other) -> Learned<Other> {
        Learned {
            report,
            automaton: self.automaton,
            interruption: self.interruption,
            network: self.network,
        }
    }

    /// Records what, if anything, cut the run short.
    pub fn interrupted_by(self, interruption: Option<Interruption>) -> Self {
        Self {
            interruption,
            ..self
        }
    }

    /// Attaches the continuous model.
    pub fn with_network(self, network: impl Network + 'static) -> Self {
        Self {
            network: Some(Box::new(network)),
            ..self
        }
    }
}

/// A trained continuous model. The caller scores it, since learners see no held-out traces.
pub trait Network: fmt::Debug + Send {
    /// The number of trained weights.
    fn weights(&self) -> usize;

    /// An answer for each trace. Symbols are matched by name, and one that it was not trained on
    /// rejects its trace. If that is every trace, it fails with [`LearnError::OtherAlphabet`].
    fn classify(&self, traces: &Traces) -> Result<Vec<bool>, LearnError>;
}

/// The seed, budget and observer of one run. The clock starts when it is made.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    seed: u64,
    started: Instant,
    time_limit: Option<Duration>,
    memory_limit: usize,
    observer: &'a dyn Observer,
    shortage: Option<&'a AtomicBool>,
}

impl<'a> Run<'a> {
    /// The memory budget unless another is given, in bytes.
    pub const DEFAULT_MEMORY_LIMIT: usize = 4_000_000_000;

    /// A run with no time limit and no observer.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            started: Instant::now(),
            time_limit: None,
            memory_limit: Self::DEFAULT_MEMORY_LIMIT,
            observer: &(),
            shortage: None,
        }
    }

    /// Limits the wall time.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self {
            time_limit: Some(limit),
            ..self
        }
    }

    /// The same run with its clock at 0, and so its whole time limit ahead.
    pub fn restarted(self) -> Self {
        Self {
            started: Instant::now(),
            ..self
        }
    }

    /// Limits the bytes that the learner may plan to use.
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self {
            memory_limit: bytes,
            ..self
        }
    }

    /// Sets who hears of progress and may cancel.
    pub fn with_observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Sets a flag to be raised whenever the run, or one made from it, is short of memory.
    pub fn noting_shortage(self, flag: &'a AtomicBool) -> Self {
        Self {
            shortage: Some(flag),
            ..self
        }
    }

    /// Notes that something was left undone for want of memory. A failed [`Run::check_memory`] does so too.
    pub fn note_shortage(&self) {
        self.shortage
            .inspect(|flag| flag.store(true, Ordering::Relaxed));
    }

    /// Whether a shortage was [noted](Run::noting_shortage).
    pub fn was_short(&self) -> bool {
        self.shortage
            .is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// One of the seed's independent random streams.
    pub fn rng(&self, stream: u64) -> ChaCha8Rng {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(stream);
        rng
    }

    /// The wall time so far.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The limit on wall time, if there is one.
    pub fn time_limit(&self) -> Option<Duration> {
        self.time_limit
    }

    /// The memory budget in bytes.
    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    /// Fails once the time is up or the run is cancelled. Learners call it many times a second.
    pub fn check(&self) -> Result<(), Interruption> {
        if self.observer.is_cancelled() {
            return Err(Interruption::Cancelled);
        }
        match self.time_limit {
            Some(limit) if self.elapsed() >= limit => Err(Interruption::OutOfTime),
            _ => Ok(()),
        }
    }

    /// Fails if an estimated total of bytes is past the budget. Learners ask before allocating,
    /// so that one run's memory never depends on its neighbours.
    pub fn check_memory(&self, bytes: usize) -> Result<(), Interruption> {
        if bytes > self.memory_limit {
            self.note_shortage();
            return Err(Interruption::OutOfMemory {
                needed: bytes,
                limit: self.memory_limit,
            });
        }
        Ok(())
    }

    /// Tells the observer how the run is going.
    pub fn report(&self, progress: Progress) {
        self.observer.progress(&progress);
    }
}

/// Where candle runs a network.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Device {
    /// The processor.
    #[default]
    Cpu,
    /// The first CUDA card. Needs the `cuda` feature, and never falls back to the processor.
    Cuda,
}

/// Hears of a run's progress, and may cancel it. `()` does neither.
pub trait Observer: Sync {
    /// Called from any of the run's threads.
    fn progress(&self, _progress: &Progress) {}

    /// Whether the run should stop and return what it has.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// How a run is going.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    /// What is being counted, such as `epoch`.
    pub unit: &'static str,
    /// The count so far.
    pub done: usize,
    /// The most that it can reach, if that is known.
    pub total: Option<usize>,
    /// A few words for a person, such as the current loss.
    pub detail: String,
}

impl Progress {
    /// A report with these fields.
    pub fn new(unit: &'static str, done: usize, total: Option<usize>, detail: String) -> Self {
        Self {
            unit,
            done,
            total,
            detail,
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.total.map(|total| format!(" of {total}"));
        write!(
            f,
            "{} {}{}  {}",
            self.unit,
            self.done,
            total.unwrap_or_default(),
            self.detail
        )
    }
}

/// [`Network::classify`], for a network whose `answers` needs traces in its own alphabet.
pub fn classify_over(
    alphabet: &Alphabet,
    traces: &Traces,
    answers: impl FnOnce(&Traces) -> Result<Vec<bool>, LearnError>,
) -> Result<Vec<bool>, LearnError> {
    if traces.alphabet() == alphabet {
        return answers(traces);
    }
    let (known, positions) = traces.over(alphabet);
    if known.is_empty() {
        return Err(LearnError::OtherAlphabet);
    }
    let mut accepted = vec![false; traces.len()];
    for (position, answer) in positions.into_iter().zip(answers(&known)?) {
        accepted[position] = answer;
    }
    Ok(accepted)
}
