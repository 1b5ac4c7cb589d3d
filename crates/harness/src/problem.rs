//! A problem as an experiment file describes it.

use std::path::Path;

use deepdfa_automata::{Kind, Tomita};
use deepdfa_datasets::{ProcessFamily, Sampler};
use deepdfa_learner::{MAX_OUTPUTS, SettingError};
use serde::Deserialize;
use toml::{Table, Value};

use crate::Source;
use crate::error::Cause;
use crate::expand::Expanded;
use crate::target::Target;

const MAX_INSTANCES: usize = 10_000;
const MAX_LENGTH: usize = 10_000;
/// Of one sample, if every word had the greatest length.
const MAX_SAMPLE_SYMBOLS: usize = 1_000_000_000;

/// One instance of a problem at one level of noise: what one dataset is made from.
#[derive(Debug)]
pub(crate) struct Problem {
    pub name: String,
    pub group: Option<String>,
    pub instance: usize,
    pub flipped: f64,
    pub symbol_noise: Option<f64>,
    pub dropped: Option<f64>,
    pub garbled: Option<f64>,
    pub nominal_states: Option<usize>,
    pub data_spec: DataSpec,
}

#[derive(Debug, Clone)]
pub(crate) enum DataSpec {
    Sampled(SampledSpec),
    Files(Files),
}

#[derive(Debug, Clone)]
pub(crate) struct SampledSpec {
    pub target: Target,
    /// The target is a task, and the traces show its [rewards](crate::rewards::reward_machine).
    pub has_rewards: bool,
    pub train: SampleSpec,
    pub dev: Option<SampleSpec>,
    pub test: Option<SampleSpec>,
    pub mixed: Option<SampleSpec>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SampleSpec {
    #[serde(default)]
    pub sampler: Sampler,
    /// A process draws its own.
    pub lengths: Option<[usize; 2]>,
    pub size: Option<usize>,
    /// Leaves out the words of the training sample.
    #[serde(default)]
    pub unseen: bool,
    /// Thins one class until this share of the words is positive.
    pub positive: Option<f64>,
}

impl SampleSpec {
    pub fn range(&self) -> std::ops::RangeInclusive<usize> {
        let [shortest, longest] = self.lengths.unwrap_or_default();
        shortest..=longest
    }
}

/// Paths from the folder given by `--data`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Files {
    pub train: String,
    pub dev: Option<String>,
    pub test: Option<String>,
    pub target: Option<String>,
    /// Scores only the distinct test traces that are not in the training file.
    #[serde(default)]
    pub unseen: bool,
    /// Anomalous test traces. The other files are then normal, and a probabilistic automaton is learned.
    pub anomalies: Option<String>,
    /// The number of normal traces that the test file is a sample of, for precision and F1.
    pub normal_population: Option<usize>,
    /// Each line is a trace, and each character a symbol.
    #[serde(default)]
    pub characters: bool,
    /// With rules or a pdfa: it learns from this many cases, and is tested on the others. The files have the same cases in the same order.
    pub split: Option<usize>,
    /// Each instance draws its own training traces from all the normal ones.
    #[serde(default)]
    pub reshuffled: bool,
    /// This share of those is anomalies.
    #[serde(default)]
    pub hidden: f64,
    /// Whether the problem's `kind` is rules.
    #[serde(skip)]
    pub are_for_rules: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    group: Option<String>,
    #[serde(rename = "id")]
    _id: Option<Value>,
    instances: Option<usize>,
    target: Option<TargetKind>,
    language: Option<usize>,
    states: Option<usize>,
    symbols: Option<usize>,
    #[serde(default)]
    kind: Kind,
    outputs: Option<usize>,
    model: Option<String>,
    dot: Option<String>,
    formula: Option<String>,
    #[serde(default)]
    syntax: deepdfa::Syntax,
    alphabet: Option<Vec<String>>,
    copies: Option<usize>,
    run: Option<usize>,
    family: Option<ProcessFamily>,
    train: Option<SampleSpec>,
    dev: Option<SampleSpec>,
    test: Option<SampleSpec>,
    mixed: Option<SampleSpec>,
    files: Option<Files>,
    #[serde(default)]
    flipped: f64,
    symbol_noise: Option<f64>,
    dropped: Option<f64>,
    garbled: Option<f64>,
    #[serde(rename = "cases")]
    _cases: Option<Expanded>,
    #[serde(rename = "vary")]
    _vary: Option<Expanded>,
    #[serde(rename = "standard")]
    _standard: Option<Expanded>,
    #[serde(rename = "quick")]
    _quick: Option<Expanded>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TargetKind {
    Tomita,
    Paper,
    Uniform,
    Model,
    Process,
    Dot,
    Formula,
    Alike,
    Exception,
    Protocol,
    Looping,
    Cycle,
    Majority,
    Nesting,
    Runs,
    Subsequences,
    Luhn,
    Constraints,
    Branches,
}

impl Problem {
    /// The instances of one expanded entry. One that can be either sampled or read is read if
    /// `prefer_files`.
    pub fn instances(table: Table, prefer_files: bool) -> Result<Vec<Self>, Cause> {
        let entry: Entry = Value::Table(table).try_into()?;
        let instances = entry.instances.unwrap_or(1);
        SettingError::check("instances", instances, 0..=MAX_INSTANCES)?;
        SettingError::check("flipped", entry.flipped, 0.0..=1.0)?;
        SettingError::check("symbol_noise", entry.symbol_noise.unwrap_or(0.0), 0.0..=1e6)?;
        SettingError::check("dropped", entry.dropped.unwrap_or(0.0), 0.0..=1.0)?;
        SettingError::check("garbled", entry.garbled.unwrap_or(0.0), 0.0..=1.0)?;
        let are_for_rules = entry.kind == Kind::Rules;
        let files = (entry.files.clone()).map(|files| Files {
            are_for_rules,
            ..files
        });
        if let Some(files) = &files {
            SettingError::check("hidden", files.hidden, 0.0..=1.0)?;
            if files.split.is_some() && !entry.kind.needs_no_labels() {
                return Err("`split` goes with the `kind` `rules` or `pdfa`".into());
            } else if files.reshuffled && files.split.is_none() && files.anomalies.is_none() {
                return Err("`reshuffled` goes with `anomalies` or `split`".into());
            } else if files.hidden > 0.0 && (!files.reshuffled || files.split.is_some()) {
                return Err("`hidden` goes with `reshuffled`, and not with `split`".into());
            }
        }
        let data_spec = match (entry.samples()?, files) {
            (Some(_), Some(files)) if prefer_files => DataSpec::Files(files),
            (Some(samples), _) => DataSpec::Sampled(samples),
            (None, Some(files)) => DataSpec::Files(files),
            (None, None) => return Err("a problem needs a `target` to sample, or `files`".into()),
        };
        let instance = |instance| Self {
            name: entry.name.clone(),
            group: entry.group.clone(),
            instance,
            flipped: entry.flipped,
            symbol_noise: entry.symbol_noise,
            dropped: entry.dropped,
            garbled: entry.garbled,
            nominal_states: entry.states,
            data_spec: data_spec.clone(),
        };
        Ok((0..instances).map(instance).collect())
    }

    pub fn source(&self) -> Source {
        match self.data_spec {
            DataSpec::Sampled(_) => Source::Sampled,
            DataSpec::Files(_) => Source::Files,
        }
    }

    /// Whether it needs no file, or its [`Problem::training_file`] is in the folder.
    pub fn is_available(&self, data: Option<&Path>) -> bool {
        let is_there = |file| data.is_some_and(|data| data.join(file).exists());
        self.training_file().is_none_or(is_there)
    }

    /// The file that its training traces are read from, or whose model they are sampled from.
    pub fn training_file(&self) -> Option<String> {
        match &self.data_spec {
            DataSpec::Sampled(SampledSpec {
                target: Target::Model(file),
                ..
            }) => Some(file.clone()),
            DataSpec::Sampled(_) => None,
            DataSpec::Files(files) => Some(self.file(&files.train)),
        }
    }

    /// This instance's name for one of the files.
    pub fn file(&self, template: &str) -> String {
        template.replace("{instance}", &self.instance.to_string())
    }
}

impl Entry {
    fn samples(&self) -> Result<Option<SampledSpec>, Cause> {
        let Some(kind) = self.target else {
            return Ok(None);
        };
        let needed = |value: Option<usize>, key, range| -> Result<usize, Cause> {
            let value = value.ok_or_else(|| format!("this `target` needs `{key}`"))?;
            SettingError::check(key, value, range)?;
            Ok(value)
        };
        let size = || -> Result<_, Cause> {
            Ok((
                needed(self.states, "states", 2..=100_000)?,
                needed(self.symbols, "symbols", 1..=1000)?,
            ))
        };
        let target = match kind {
            TargetKind::Tomita => Target::Tomita(needed(
                self.language,
                "language",
                1..=Tomita::all().count(),
            )?),
            TargetKind::Paper => {
                size().map(|(states, symbols)| Target::Paper { states, symbols })?
            }
            TargetKind::Dot => Target::Dot(self.dot.clone().ok_or("this `target` needs `dot`")?),
            TargetKind::Formula => Target::Formula {
                text: (self.formula.clone()).ok_or("this `target` needs `formula`")?,
                syntax: self.syntax,
                alphabet: self.alphabet.clone(),
            },
            TargetKind::Alike => {
                let ((states, symbols), copies) =
                    (size()?, needed(self.copies, "copies", 1..=100)?);
                Target::Alike {
                    states,
                    symbols,
                    copies,
                }
            }
            TargetKind::Exception => {
                let ((states, symbols), run) = (size()?, needed(self.run, "run", 1..=20)?);
                Target::Exception {
                    states,
                    symbols,
                    run,
                }
            }
            TargetKind::Protocol => {
                size().map(|(states, symbols)| Target::Protocol { states, symbols })?
            }
            TargetKind::Cycle => {
                size().map(|(states, symbols)| Target::Cycle { states, symbols })?
            }
            TargetKind::Majority => {
                size().map(|(states, symbols)| Target::Majority { states, symbols })?
            }
            TargetKind::Looping => {
                size().map(|(states, symbols)| Target::Looping { states, symbols })?
            }
            TargetKind::Nesting => {
                size().map(|(states, symbols)| Target::Nesting { states, symbols })?
            }
            TargetKind::Runs | TargetKind::Subsequences => Target::Forbidding {
                symbols: needed(self.symbols, "symbols", 2..=1000)?,
                words: needed(self.copies, "copies", 1..=100)?,
                length: needed(self.run, "run", 1..=20)?,
                has_gaps: matches!(kind, TargetKind::Subsequences),
            },
            TargetKind::Constraints => Target::Constraints {
                count: needed(self.copies, "copies", 1..=100)?,
                symbols: needed(self.symbols, "symbols", 2..=1000)?,
            },
            TargetKind::Branches => Target::Branches(needed(self.copies, "copies", 1..=8)?),
            TargetKind::Uniform if self.kind == Kind::Rules => {
                return Err("a `target` of rules is `constraints` or `branches`".into());
            }
            TargetKind::Luhn => Target::Luhn,
            TargetKind::Process => {
                let family = self.family.unwrap_or_default();
                size().map(|(states, symbols)| Target::Process {
                    family,
                    states,
                    symbols,
                })?
            }
            TargetKind::Uniform if self.kind == Kind::Pdfa => {
                return Err("a probabilistic `target` is a `process`".into());
            }
            TargetKind::Model => {
                Target::Model(self.model.clone().ok_or("this `target` needs `model`")?)
            }
            TargetKind::Uniform if self.kind != Kind::Dfa => {
                let ((states, symbols), kind) = (size()?, self.kind);
                let outputs = needed(self.outputs, "outputs", 2..=MAX_OUTPUTS)?;
                Target::UniformOfKind {
                    kind,
                    states,
                    symbols,
                    outputs,
                }
            }
            TargetKind::Uniform => {
                size().map(|(states, symbols)| Target::Uniform { states, symbols })?
            }
        };
        let is_of_kind = matches!(target, Target::UniformOfKind { .. });
        let has_rewards = self.kind == Kind::Moore
            && matches!(
                target,
                Target::Dot(_) | Target::Model(_) | Target::Formula { .. }
            );
        if (self.kind != Kind::Dfa && !has_rewards || self.outputs.is_some()) && !is_of_kind {
            return Err("`kind` and `outputs` go together, with the `target` `uniform`".into());
        }
        for sample in [&self.train, &self.dev, &self.test, &self.mixed]
            .into_iter()
            .flatten()
        {
            let [shortest, longest] = match (sample.lengths, &target) {
                (Some(_), Target::Process { .. }) => {
                    return Err("a `process` takes no `lengths`".into());
                }
                (None, Target::Process { .. }) => [0, 1],
                (lengths, _) => lengths.ok_or("missing field `lengths`")?,
            };
            SettingError::check("lengths", longest, shortest..=MAX_LENGTH)?;
            SettingError::check("positive", sample.positive.unwrap_or(0.0), 0.0..=1.0)?;
            let most = MAX_SAMPLE_SYMBOLS / longest.max(1);
            match (sample.sampler.takes_size(), sample.size) {
                (true, Some(size)) => SettingError::check("size", size, 1..=most)?,
                (true, None) => return Err("missing field `size`".into()),
                (false, None) if !sample.unseen && sample.positive.is_none() => {}
                (false, _) => {
                    return Err(
                        "the paper's samplers take no `size`, `unseen` or `positive`".into(),
                    );
                }
            }
        }
        Ok(Some(SampledSpec {
            target,
            has_rewards,
            train: self
                .train
                .clone()
                .ok_or("a `target` needs a `train` sample")?,
            dev: self.dev.clone(),
            test: self.test.clone(),
            mixed: self.mixed.clone(),
        }))
    }
}
