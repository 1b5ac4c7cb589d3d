//! One run of one method on one dataset.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use deepdfa::Kind;
use deepdfa::methods::AnyLearner;
use deepdfa_datasets::{Process, Traces};
use deepdfa_learner::{Interruption, LearnError, Learned, Learner, Observer, Progress, Run};

use crate::dataset::Dataset;
use crate::detectors::Detector;
use crate::error::Cause;
use crate::limits::Limits;
use crate::method::{Method, Runner};
use crate::peer::Answer;
use crate::problem::Problem;
use crate::scoring::{score, score_answers, score_automaton, share};
use crate::{Outcome, PROGRAM, Profile, Record, digest, machine};

/// The share of the training labels, beyond the flipped ones, that a fitted network may miss.
const FIT_TOLERANCE: f64 = 0.01;

/// Notes whether a learner began its search.
#[derive(Default)]
struct Started(AtomicBool);

impl Observer for Started {
    fn progress(&self, _: &Progress) {
        self.0.store(true, Ordering::Relaxed);
    }
}

pub(crate) struct Job {
    pub profile: Profile,
    pub problem: Arc<Problem>,
    pub method: Arc<Method>,
    pub limits: Limits,
    pub repeat: usize,
}

impl Job {
    /// A hash of the job's identity, which leaves out the profile and the order of jobs.
    pub fn seed(&self) -> u64 {
        let (problem, method) = (&self.problem, &self.method);
        let identity = (
            (
                &problem.name,
                problem.instance,
                problem.flipped,
                problem.symbol_noise,
            ),
            (method.name, &method.variant, self.repeat),
        );
        // Records from before steps could be dropped keep their seeds.
        match (problem.dropped, problem.garbled) {
            (None, None) => digest::of(&identity),
            (Some(chance), None) => digest::of(&(identity, chance)),
            chances => digest::of(&(identity, chances)),
        }
    }

    /// All that the experiment file says of the job.
    pub fn not_run(&self) -> Record {
        let (problem, method) = (&self.problem, &self.method);
        Record {
            format: Record::FORMAT,
            profile: self.profile,
            problem: problem.name.clone(),
            group: problem.group.clone(),
            instance: problem.instance,
            flipped: problem.flipped,
            symbol_noise: problem.symbol_noise,
            dropped: problem.dropped,
            garbled: problem.garbled,
            source: problem.source(),
            method: method.name.to_string(),
            label: method.label.clone(),
            variant: method.variant.clone(),
            series: method.series.clone(),
            addition: method.addition,
            majority_labels: method.majority_labels.then_some(true),
            repeat: self.repeat,
            seed: self.seed(),
            nominal_states: problem.nominal_states,
            time_limit: self.limits.seconds,
            memory_limit_mb: self.limits.megabytes,
            threads: method.threads,
            settings: method.settings.clone(),
            ..Record::default()
        }
    }

    /// A kept run, under the names that the experiment file now shows it by.
    pub fn relabelled(&self, run: Record) -> Record {
        let Record {
            group,
            label,
            series,
            addition,
            ..
        } = self.not_run();
        Record {
            group,
            label,
            series,
            addition,
            ..run
        }
    }

    /// All that is known before the learner starts.
    pub fn about_to_run(&self, data: &Dataset) -> Record {
        let count = |traces: &Traces| traces.informative().count();
        let (train, target) = (&data.train, data.target.as_ref());
        let positive = train.labelled().filter(|example| example.label).count();
        Record {
            target_states: target
                .map(|target| target.minimized().state_count())
                .or(data.process.as_ref().map(Process::state_count)),
            symbols: Some(data.train.alphabet().len()),
            train_traces: Some(count(&data.train)),
            train_positive: share(positive as f64 / train.labelled().count() as f64),
            train_length: train
                .informative()
                .map(|index| train.word(index).len())
                .max(),
            dev_traces: data.dev.as_ref().map(count),
            test_traces: data.test.as_ref().map(count),
            data: Some(data.digest.clone()),
            program: Some(PROGRAM.to_owned()),
            ..self.not_run()
        }
    }

    /// Runs the learner on threads of its own, or a peer by this command. Whatever goes wrong becomes
    /// the record's outcome.
    pub fn run(&self, data: &Dataset, peers: &[OsString]) -> Record {
        let mut record = self.about_to_run(data);
        record.processor = Some(machine::processor());
        let settled = self
            .method
            .majority_labels
            .then(|| data.train.clone().rounded().by_majority().0);
        let train = settled.as_ref().unwrap_or(&data.train);
        let learner = match &self.method.runner {
            Runner::Learner(learner) => learner,
            other => {
                let ran = match other {
                    &Runner::Detector(detector) => detect(detector, data, &mut record),
                    _ => ask_peer(peers, train, data, &mut record),
                };
                if let Err(cause) = ran {
                    (record.outcome, record.message) = (Outcome::Failed, Some(cause.to_string()));
                }
                return record;
            }
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.method.threads)
            .build();
        let attempt = AssertUnwindSafe(|| {
            let pool = pool.map_err(LearnError::backend)?;
            pool.install(|| self.learn(learner, train, data, &mut record))
        });
        let ended = catch_unwind(attempt);
        (record.outcome, record.message) = match ended {
            Ok(Ok(None)) => (Outcome::Finished, None),
            Ok(Ok(Some(interruption))) => (Outcome::CutShort, Some(interruption.to_string())),
            Ok(Err(error)) => (outcome_of(&error), Some(error.to_string())),
            Err(_) => (Outcome::Failed, Some("the learner panicked".to_owned())),
        };
        record
    }

    fn learn(
        &self,
        learner: &AnyLearner,
        train: &Traces,
        data: &Dataset,
        record: &mut Record,
    ) -> Result<Option<Interruption>, LearnError> {
        let method = &self.method;
        let (started, cpu_before) = (Started::default(), machine::pool_time());
        let mut run = Run::new(self.seed())
            .with_observer(&started)
            .with_memory_limit(self.limits.megabytes.saturating_mul(1_000_000));
        if self.limits.seconds.is_finite() {
            run = run.with_time_limit(Duration::from_secs_f64(self.limits.seconds));
        }
        let answer = learner.learn(train, &run);
        record.seconds = Some(seconds(run.elapsed()));
        record.cpu_seconds = Some(seconds(machine::pool_time() - cpu_before));
        if let Err(LearnError::Interrupted(Interruption::OutOfMemory { needed, .. })) = &answer {
            record.needed_memory_mb = Some(needed.div_ceil(1_000_000));
            record.refused = Some(!started.0.load(Ordering::Relaxed));
        }
        let answer = answer?;
        score(&answer, data, record)?;
        let least = 1.0 - self.problem.flipped - FIT_TOLERANCE;
        let accuracy = record.network_train_accuracy.filter(|_| method.must_fit);
        record.fitted = accuracy.map(|accuracy| accuracy >= least);
        Ok(answer.interruption)
    }
}

fn detect(detector: Detector, data: &Dataset, record: &mut Record) -> Result<(), Cause> {
    let test = data.test.as_ref().ok_or("a detector needs test traces")?;
    let (started, cpu_started) = (Instant::now(), ThreadTime::now());
    let scores = detector.scores(&data.train.normal(), test);
    record.seconds = Some(seconds(started.elapsed()));
    record.cpu_seconds = Some(seconds(cpu_started.elapsed()));
    let accepted = Vec::from_iter(scores.iter().map(|&score| score == 0.0));
    score_answers(&accepted, test, data.normal_weight, record);
    record.outcome = Outcome::Finished;
    Ok(())
}

fn ask_peer(
    command: &[OsString],
    train: &Traces,
    data: &Dataset,
    record: &mut Record,
) -> Result<(), Cause> {
    let answer = Answer::of(command, record, train, data.test.as_ref())?;
    if let Some((accepted, test)) = answer.accepted.as_ref().zip(data.test.as_ref()) {
        if accepted.len() != test.len() {
            return Err("the peer did not answer each question".into());
        }
        score_answers(accepted, test, data.normal_weight, record);
    }
    if let Some(automaton) = answer.automaton()? {
        // A peer's probabilistic automaton is only a table, and gets our smoothing and alarms, with no rules.
        let automaton = match automaton.kind() {
            Kind::Pdfa => {
                let estimated = Learned::new(&automaton, train, ()).automaton;
                let train = &train.normal().over(estimated.alphabet()).0;
                deepdfa_datasets::with_alarms(estimated, train, Default::default(), None).0
            }
            _ => automaton.minimized(),
        };
        score_automaton(&automaton, data, record);
    }
    let rounded = |seconds: f64| (seconds * 1000.0).round() / 1000.0;
    record.seconds = Some(rounded(answer.seconds));
    record.cpu_seconds = answer.cpu_seconds.map(rounded);
    record.program = Some(answer.program);
    (record.outcome, record.message) = (answer.outcome, answer.message);
    Ok(())
}

fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

fn outcome_of(error: &LearnError) -> Outcome {
    match error {
        LearnError::Interrupted(Interruption::OutOfTime) => Outcome::OutOfTime,
        LearnError::Interrupted(Interruption::OutOfMemory { .. }) => Outcome::OutOfMemory,
        LearnError::Contradiction { .. } | LearnError::NoFit { .. } => Outcome::NoFit,
        _ => Outcome::Failed,
    }
}
