use std::path::Path;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use crate::{HarnessError, Profile};

/// One job and what came of it: a row of `runs.csv`.
///
/// Every later release must read these. A new column is an `Option`, which an old file leaves
/// empty; any other change needs a new [`Record::FORMAT`] and a conversion in [`Record::read`].
/// Accuracies are from 0 to 1, and training accuracy is against the labels as the learner saw them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The version of this format.
    pub format: u32,
    /// The profile that planned the job.
    pub profile: Profile,
    /// The problem's name.
    pub problem: String,
    /// The family of problems that it is in.
    pub group: Option<String>,
    /// Which of the problem's targets, from 0.
    pub instance: usize,
    /// The share of training labels or outputs that were made wrong.
    pub flipped: f64,
    /// The variance of the noise on training symbols, if they are beliefs.
    pub symbol_noise: Option<f64>,
    /// Where the traces came from.
    pub source: Source,
    /// The learner, as `--methods` spells it.
    pub method: String,
    /// The method's name in tables.
    pub label: String,
    /// The name of these settings.
    pub variant: String,
    /// Whether the paper leaves the method out.
    pub addition: bool,
    /// Which of the method's seeds, from 0.
    pub repeat: usize,
    /// The learner's seed, a hash of the job's identity.
    pub seed: u64,
    /// How the run ended.
    pub outcome: Outcome,
    /// The learner's wall time.
    pub seconds: Option<f64>,
    /// The size of the minimal automaton.
    pub states: Option<usize>,
    /// Whether its language is the target's.
    pub exact: Option<bool>,
    /// The automaton on the training traces.
    pub train_accuracy: Option<f64>,
    /// The automaton on the dev traces.
    pub dev_accuracy: Option<f64>,
    /// The automaton on the test traces.
    pub test_accuracy: Option<f64>,
    /// The mean of its accuracies on the two classes of test traces.
    pub balanced_accuracy: Option<f64>,
    /// The automaton on the test traces of mixed lengths.
    pub mixed_accuracy: Option<f64>,
    /// The continuous model's number of weights.
    pub weights: Option<usize>,
    /// The continuous model on the training traces.
    pub network_train_accuracy: Option<f64>,
    /// The continuous model on the dev traces.
    pub network_dev_accuracy: Option<f64>,
    /// The default learner's verdict on its answer.
    pub verdict: Option<String>,
    /// Whether that verdict says to trust it.
    pub trusted: Option<bool>,
    /// The default learner's estimate of the share of wrong labels.
    pub estimated_flipped: Option<f64>,
    /// The size that the target was asked or is published to have.
    pub nominal_states: Option<usize>,
    /// The target's real size.
    pub target_states: Option<usize>,
    /// The size of the training alphabet.
    pub symbols: Option<usize>,
    /// The number of labelled training traces.
    pub train_traces: Option<usize>,
    /// The share of them that are positive.
    pub train_positive: Option<f64>,
    /// The length of the longest.
    pub train_length: Option<usize>,
    /// The number of labelled dev traces.
    pub dev_traces: Option<usize>,
    /// The number of labelled test traces.
    pub test_traces: Option<usize>,
    /// The limit on wall time, in seconds. It is `inf` if there was none.
    pub time_limit: f64,
    /// The limit on memory.
    pub memory_limit_mb: usize,
    /// The threads that the learner had.
    pub threads: usize,
    /// The learner's settings as JSON, defaults included.
    pub settings: String,
    /// A digest of all the traces and the target.
    pub data: Option<String>,
    /// The program's version and a digest of its sources.
    pub program: Option<String>,
    /// Why there is no automaton, or what cut the run short.
    pub message: Option<String>,
    /// The name that sets these runs apart from the learner's others.
    pub series: Option<String>,
    /// True if the learner was given each distinct word once, under its majority label.
    pub majority_labels: Option<bool>,
    /// The mean of the automaton's accuracies on the two classes of the traces of mixed lengths.
    pub mixed_balanced_accuracy: Option<f64>,
    /// For a run that is out of memory: whether an estimate stopped it before any search.
    pub refused: Option<bool>,
    /// For a method whose network must fit: whether it did, missing at most 1% of the training
    /// labels beyond the share that was flipped.
    pub fitted: Option<bool>,
    /// The chance that each step of a training trace was dropped.
    pub dropped: Option<f64>,
    /// The automaton on single steps of the test traces, where each has an output. The other
    /// accuracies are then of whole traces, and the balanced ones of steps by their outputs.
    pub step_accuracy: Option<f64>,
    /// A probabilistic automaton's PAutomaC score on the test words, over the target's own, less 1.
    pub excess_perplexity: Option<f64>,
    /// The share of normal traces that raise an alarm: the dev traces, or else those of the test.
    pub false_alarms: Option<f64>,
    /// The share of alarms on the test traces that are right.
    pub precision: Option<f64>,
    /// The share of anomalous test traces that raise an alarm.
    pub recall: Option<f64>,
    /// The harmonic mean of the two.
    pub f1: Option<f64>,
    /// The chance that an anomalous test trace scores above a normal one.
    pub auc: Option<f64>,
    /// The chance that each event of a training trace was dropped, swapped or given a random one before it.
    pub garbled: Option<f64>,
    /// The doubts behind the default learner's verdict, separated by spaces.
    pub doubts: Option<String>,
    /// The processor that made the run, and the vector instructions that it has.
    pub processor: Option<String>,
    /// The processor time of the learner's threads, over the span of `seconds`. It leaves out a GPU,
    /// and the threads that the back end `candle` starts.
    pub cpu_seconds: Option<f64>,
    /// For a run that is out of memory: the estimate that passed the limit.
    pub needed_memory_mb: Option<usize>,
    /// The rules that the automaton is, or is the product of. With no table, `states` are theirs.
    pub rules: Option<usize>,
    /// The share of false alarms that a probabilistic automaton promises.
    pub promised: Option<f64>,
}

/// How a run ended. Only the first two have an automaton.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The learner stopped by itself.
    Finished,
    /// It reached a limit and returned what it had.
    CutShort,
    /// It reached the time limit with nothing to return.
    OutOfTime,
    /// It reached the memory limit with nothing to return.
    OutOfMemory,
    /// An exact method found that no automaton fits, as when a word has both labels.
    NoFit,
    /// An error or a panic.
    Failed,
    /// The job is planned and has not been run.
    #[default]
    NotRun,
}

/// Where a problem's traces came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// Drawn from a target.
    #[default]
    Sampled,
    /// Read from the folder given by `--data`.
    Files,
}

impl Record {
    /// The format that this program writes.
    pub const FORMAT: u32 = 1;

    /// The file in an experiment's folder that holds its records.
    pub const FILE: &str = "runs.csv";

    /// Reads a file of records. Columns that it does not know are ignored.
    pub fn read(path: &Path) -> Result<Vec<Self>, HarnessError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let bytes = fs::read(path).map_err(HarnessError::in_file(path))?;
        for row in csv::Reader::from_reader(&bytes[..]).deserialize() {
            let Versioned { format } = row.map_err(HarnessError::in_file(path))?;
            if format != Self::FORMAT {
                return Err(HarnessError::RecordFormat {
                    path: path.to_owned(),
                    found: format,
                    known: Self::FORMAT,
                });
            }
        }
        let records = csv::Reader::from_reader(&bytes[..]).into_deserialize();
        records
            .collect::<Result<_, _>>()
            .map_err(HarnessError::in_file(path))
    }

    /// The records as CSV, with a header.
    pub fn to_csv(records: &[Self]) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in records {
            writer.serialize(record).expect("a record is flat");
        }
        writer.into_inner().expect("memory can be written")
    }

    /// Replaces a file in one step, so that a kill leaves the old one or the new one.
    pub(crate) fn write(records: &[Self], path: &Path) -> Result<(), HarnessError> {
        deepdfa::write_atomically(path, &Self::to_csv(records)).map_err(HarnessError::in_file(path))
    }
}

/// The job's identity, for a person.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} #{}", self.problem, self.instance)?;
        if self.flipped > 0.0 {
            write!(f, ", {} flipped", self.flipped)?;
        }
        if let Some(chance) = self.dropped {
            write!(f, ", {chance} dropped")?;
        }
        if let Some(chance) = self.garbled {
            write!(f, ", {chance} garbled")?;
        }
        if let Some(variance) = self.symbol_noise {
            write!(f, ", symbol noise {variance}")?;
        }
        write!(
            f,
            ", {} [{}], seed #{}",
            self.method, self.variant, self.repeat
        )
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
