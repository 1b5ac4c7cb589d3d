//! A problem's traces, sampled or read.

use std::path::Path;

use deepdfa::Model;
use deepdfa_automata::{Alphabet, Automaton, Kind};
use deepdfa_datasets::{Process, Traces};
use deepdfa_formats::{ReadOptions, read_path};
use rand::Rng;
use rand::seq::IndexedRandom;
use xxhash_rust::xxh3::Xxh3;

use crate::error::Cause;
use crate::problem::{DataSpec, Files, Problem, SampleSpec, SampledSpec};
use crate::rewards::reward_machine;
use crate::target::Target;
use crate::{HarnessError, digest};

/// A process's test words are the first distinct ones among this many times their number.
const DRAWS_PER_TEST_WORD: usize = 100;
/// A sample with a given share of positive words is thinned from this many times their number.
const DRAWS_PER_THINNED_WORD: usize = 8;

/// What the jobs of one problem share. Only `train` is noisy, and only it reaches a learner.
pub(crate) struct Dataset {
    pub train: Traces,
    pub dev: Option<Traces>,
    pub test: Option<Traces>,
    pub mixed: Option<Traces>,
    pub target: Option<Automaton>,
    /// What drew the traces, in place of a target that labels them.
    pub process: Option<Process>,
    /// How many normal traces each one in `test` stands for.
    pub normal_weight: f64,
    pub digest: String,
}

impl Dataset {
    pub fn new(problem: &Problem, data: &Path) -> Result<Self, HarnessError> {
        let clean = match &problem.data_spec {
            DataSpec::Sampled(samples) => Self::sampled(samples, problem.instance, data),
            DataSpec::Files(files) => Self::read(files, problem, data),
        };
        let dataset = clean.and_then(|clean| clean.with_noise(problem));
        dataset.map_err(|cause| HarnessError::Data {
            problem: problem.name.clone(),
            cause,
        })
    }

    /// The seeds leave out the problem's name and noise, so that every experiment and every level
    /// of noise sees the same target and words.
    fn sampled(samples: &SampledSpec, instance: usize, data: &Path) -> Result<Self, Cause> {
        let rng = |part: &str| digest::rng(&(&samples.target, instance, part));
        if let Target::Process {
            family,
            states,
            symbols,
        } = samples.target
        {
            let process = Process::random(
                family,
                states,
                Alphabet::numbered(symbols)?,
                &mut rng("target"),
            );
            return Self::emitted(process, samples, rng);
        }
        let mut target = samples.target.make(data, &mut rng("target"))?;
        if samples.has_rewards {
            target = reward_machine(&target)?;
        }
        let train = draw(
            &target,
            &samples.train,
            samples.train.size,
            &mut rng("train"),
        )?;
        let held_out = |sample: &Option<SampleSpec>, part| {
            let draw = |sample| draw_held_out(&target, sample, &train, &mut rng(part));
            sample.as_ref().map(draw).transpose()
        };
        Ok(Self {
            dev: held_out(&samples.dev, "dev")?,
            test: held_out(&samples.test, "test")?,
            mixed: held_out(&samples.mixed, "mixed")?,
            target: Some(target),
            ..Self::of_training(train)
        })
    }

    fn of_training(train: Traces) -> Self {
        Self {
            train,
            dev: None,
            test: None,
            mixed: None,
            target: None,
            process: None,
            normal_weight: 1.0,
            digest: String::new(),
        }
    }

    /// The test words are distinct, as PAutomaC's score needs.
    fn emitted<R: Rng>(
        process: Process,
        samples: &SampledSpec,
        rng: impl Fn(&str) -> R,
    ) -> Result<Self, Cause> {
        let size = |sample: &Option<SampleSpec>| sample.as_ref()?.size;
        let draw = |size, part| process.sample(size, &mut rng(part));
        let distinct = |size| {
            let pool = draw(DRAWS_PER_TEST_WORD * size, "test")?;
            Ok::<_, Cause>(
                pool.select(
                    pool.distinct_unseen(&pool.select([]))
                        .into_iter()
                        .take(size),
                ),
            )
        };
        let train = draw(samples.train.size.unwrap_or(0), "train")?;
        Ok(Self {
            dev: size(&samples.dev)
                .map(|size| draw(size, "dev"))
                .transpose()?,
            test: size(&samples.test).map(distinct).transpose()?,
            process: Some(process),
            ..Self::of_training(train)
        })
    }

    fn read(files: &Files, problem: &Problem, data: &Path) -> Result<Self, Cause> {
        let path = |file: &str| data.join(problem.file(file));
        if files.are_for_rules || files.anomalies.is_some() || files.split.is_some() {
            let (train, test, normal_weight) = crate::logs::read(files, problem.instance, path)?;
            return Ok(Self {
                test: Some(test),
                normal_weight,
                ..Self::of_training(train)
            });
        }
        let target = files
            .target
            .as_deref()
            .map(|file| Model::load(path(file)))
            .transpose()?;
        let target = target.map(|model| model.automaton);
        let train = read_traces(&path(&files.train), target.as_ref().map(Automaton::kind))?;
        let traces = |file: &str| read_traces(&path(file), Some(train.kind()));
        let mut test = files.test.as_deref().map(traces).transpose()?;
        if files.unseen {
            test = test.map(|test| test.select(test.distinct_unseen(&train)));
        }
        Ok(Self {
            dev: files.dev.as_deref().map(traces).transpose()?,
            test,
            target,
            ..Self::of_training(train)
        })
    }

    fn with_noise(mut self, problem: &Problem) -> Result<Self, Cause> {
        let clean = digest_of([Some(&self.train)], None);
        let mut rng = digest::rng(&(
            clean,
            problem.instance,
            problem.flipped,
            problem.symbol_noise,
        ));
        self.train.flip_labels(problem.flipped, &mut rng)?;
        if let Some(chance) = problem.dropped {
            self.train = self.train.with_dropped_steps(chance, &mut rng)?;
        }
        if let Some(chance) = problem.garbled {
            self.train = self.train.with_garbled_events(chance, &mut rng)?;
        }
        if let Some(variance) = problem.symbol_noise {
            self.train = self.train.with_symbol_noise(variance, &mut rng)?;
        }
        let parts = [
            Some(&self.train),
            self.dev.as_ref(),
            self.test.as_ref(),
            self.mixed.as_ref(),
        ];
        self.digest = digest_of(parts, self.target.as_ref());
        Ok(self)
    }
}

fn read_traces(path: &Path, kind: Option<Kind>) -> Result<Traces, Cause> {
    let options = ReadOptions {
        kind,
        ..ReadOptions::default()
    };
    let file = read_path(path, &options).map_err(HarnessError::in_file(path))?;
    Ok(file.traces)
}

fn draw(
    target: &Automaton,
    sample: &SampleSpec,
    size: Option<usize>,
    rng: &mut impl Rng,
) -> Result<Traces, Cause> {
    let Some((share, size)) = sample.positive.zip(size) else {
        return Ok(sample.sampler.draw(target, sample.range(), size, rng)?);
    };
    let pool = Some(DRAWS_PER_THINNED_WORD * size);
    let pool = sample.sampler.draw(target, sample.range(), pool, rng)?;
    let (positives, mut kept) = ((share * size as f64).round() as usize, Vec::new());
    for (label, wanted) in [(true, positives), (false, size - positives)] {
        let class =
            Vec::from_iter((0..pool.len()).filter(|&index| pool.label(index) == Some(label)));
        if class.len() < wanted {
            return Err("one class of this target is too rare for that `positive`".into());
        }
        kept.extend(class.choose_multiple(rng, wanted));
    }
    kept.sort_unstable();
    Ok(pool.select(kept))
}

fn draw_held_out(
    target: &Automaton,
    sample: &SampleSpec,
    train: &Traces,
    rng: &mut impl Rng,
) -> Result<Traces, Cause> {
    let Some(size) = sample.size.filter(|_| sample.unseen) else {
        return draw(target, sample, sample.size, rng);
    };
    // Enough to leave `size` even if every training word of these lengths is drawn again.
    let lengths = sample.range();
    let clashes = train
        .informative()
        .filter(|&index| lengths.contains(&train.word(index).len()));
    let pool = draw(target, sample, Some(size + clashes.count()), rng)?;
    let unseen = pool.distinct_unseen(train);
    Ok(pool.select(unseen.choose_multiple(rng, size).copied()))
}

fn digest_of<const N: usize>(parts: [Option<&Traces>; N], target: Option<&Automaton>) -> String {
    let mut hasher = Xxh3::new();
    let mut absorb = |digest: u64| hasher.update(&digest.to_le_bytes());
    for part in parts {
        absorb(digest::of(
            &part.map(|traces| (traces.alphabet().names(), traces.len())),
        ));
        let Some(traces) = part else { continue };
        for index in 0..traces.len() {
            absorb(digest::of(&(
                traces.word(index),
                traces.beliefs(index),
                traces.label(index),
            )));
            if traces.kind() != Kind::Dfa {
                absorb(digest::of(&Vec::from_iter(traces.observed_names(index))));
            }
        }
    }
    absorb(digest::of(
        &target.map(|target| target.to_json(&serde_json::Value::Null)),
    ));
    format!("{:016x}", hasher.digest())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn dataset(entry: &str) -> Dataset {
        let problems = Problem::instances(entry.parse().unwrap(), false).unwrap();
        Dataset::new(&problems[0], Path::new("")).unwrap()
    }

    fn words(traces: &Traces) -> HashSet<&[u16]> {
        traces.labelled().map(|example| example.word).collect()
    }

    #[test]
    fn an_unseen_test_set_shares_no_word_with_training() {
        for sampler in ["balanced", "by_word", "by_length"] {
            // 127 words have these lengths, so a blind draw would repeat most of the training set.
            let data = dataset(&format!(
                "name = 'p'\ntarget = 'uniform'\nstates = 8\nsymbols = 2
                 train = {{ sampler = '{sampler}', lengths = [0, 6], size = 80 }}
                 test = {{ sampler = '{sampler}', lengths = [0, 6], size = 40, unseen = true }}"
            ));
            let test = data.test.unwrap();
            assert_eq!(words(&test).len(), 40, "{sampler}");
            assert!(words(&test).is_disjoint(&words(&data.train)), "{sampler}");
        }
    }

    #[test]
    fn a_class_is_thinned_to_its_share() {
        let data = dataset(
            "name = 'p'\ntarget = 'cycle'\nstates = 2\nsymbols = 3\ntrain = { lengths = [5, 12], size = 200, positive = 0.05 }",
        );
        let positives = data
            .train
            .labelled()
            .filter(|example| example.label)
            .count();
        assert_eq!((data.train.len(), positives), (200, 10));
    }

    #[test]
    fn noise_changes_only_the_training_labels() {
        let entry = "target = 'paper'\nstates = 10\nsymbols = 2
                     train = { lengths = [0, 12], size = 200 }\ntest = { lengths = [20, 20], size = 50 }";
        let clean = dataset(&format!("name = 'clean'\n{entry}"));
        let noisy = dataset(&format!("name = 'noisy'\nflipped = 0.1\n{entry}"));
        let pairs = clean.train.labelled().zip(noisy.train.labelled());
        assert!(pairs.clone().all(|(a, b)| a.word == b.word));
        assert_eq!(pairs.filter(|(a, b)| a.label != b.label).count(), 20);
        assert!(clean.train.word(0).is_empty());
        assert_eq!((clean.test, clean.target), (noisy.test, noisy.target));
        assert_ne!(clean.digest, noisy.digest);
    }
}
