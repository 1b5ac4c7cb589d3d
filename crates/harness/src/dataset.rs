//! A problem's traces, sampled or read.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use deepdfa_automata::{Alphabet, Dfa, Tomita, random_target};
use deepdfa_datasets::Traces;
use deepdfa_datasets::files::{ReadOptions, read_path};
use rand::Rng;
use rand::seq::IndexedRandom;
use xxhash_rust::xxh3::Xxh3;

use crate::error::Cause;
use crate::problem::{DataSpec, Files, Problem, SampleSpec, SampledSpec, Target};
use crate::{HarnessError, digest};

/// What the jobs of one problem share. Only `train` is noisy, and only it reaches a learner.
pub(crate) struct Dataset {
    pub train: Traces,
    pub dev: Option<Traces>,
    pub test: Option<Traces>,
    pub mixed: Option<Traces>,
    pub target: Option<Dfa>,
    pub digest: String,
}

impl Dataset {
    pub fn new(problem: &Problem, data: &Path) -> Result<Self, HarnessError> {
        let clean = match &problem.data_spec {
            DataSpec::Sampled(samples) => Self::sampled(samples, problem.instance),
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
    fn sampled(samples: &SampledSpec, instance: usize) -> Result<Self, Cause> {
        let rng = |part: &str| digest::rng(&(samples.target, instance, part));
        let target = make_target(samples.target, &mut rng("target"))?;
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
            train,
            target: Some(target),
            digest: String::new(),
        })
    }

    fn read(files: &Files, problem: &Problem, data: &Path) -> Result<Self, Cause> {
        let traces = |file: &str| read_traces(&data.join(problem.file(file)));
        let target = |file: &str| {
            let path = data.join(problem.file(file));
            let text = fs::read_to_string(&path).map_err(HarnessError::in_file(&path))?;
            Dfa::from_json(&text).map_err(HarnessError::in_file(&path))
        };
        let train = traces(&files.train)?;
        let mut test = files.test.as_deref().map(traces).transpose()?;
        if files.unseen {
            test = test.map(|test| test.select(test.distinct_unseen(&train)));
        }
        Ok(Self {
            dev: files.dev.as_deref().map(traces).transpose()?,
            test,
            mixed: None,
            target: files.target.as_deref().map(target).transpose()?,
            train,
            digest: String::new(),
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

    /// Each distinct training word, with beliefs rounded, under its majority label. A tie drops it.
    pub fn train_by_majority(&self) -> Traces {
        let mut margins = BTreeMap::new();
        for example in self.train.labelled() {
            *margins.entry(example.word).or_insert(0_i64) += if example.label { 1 } else { -1 };
        }
        let mut settled = Traces::new(self.train.alphabet().clone());
        for (word, margin) in margins.into_iter().filter(|&(_, margin)| margin != 0) {
            settled
                .push(word, Some(margin > 0))
                .expect("the alphabet is the same");
        }
        settled
    }
}

fn read_traces(path: &Path) -> Result<Traces, Cause> {
    let file = read_path(path, &ReadOptions::default()).map_err(HarnessError::in_file(path))?;
    Ok(file.traces)
}

/// Draws again when the language is everything or nothing, which leaves nothing to learn.
fn make_target(target: Target, rng: &mut impl Rng) -> Result<Dfa, Cause> {
    loop {
        let dfa = match target {
            Target::Tomita(number) => Tomita::new(number).expect("checked when loaded").dfa(),
            Target::Paper { states, symbols } => {
                random_target(states, Alphabet::numbered(symbols)?, rng)?
            }
            Target::Uniform { states, symbols } => {
                let accepting = (0..states).map(|_| rng.random()).collect();
                let transitions = (0..states * symbols).map(|_| rng.random_range(0..states));
                Dfa::new(
                    Alphabet::numbered(symbols)?,
                    0,
                    accepting,
                    transitions.collect(),
                )?
                .minimized()
            }
        };
        if dfa.state_count() > 1 {
            return Ok(dfa);
        }
    }
}

fn draw(
    target: &Dfa,
    sample: &SampleSpec,
    size: Option<usize>,
    rng: &mut impl Rng,
) -> Result<Traces, Cause> {
    let lengths = sample.lengths[0]..=sample.lengths[1];
    Ok(sample.sampler.draw(target, lengths, size, rng)?)
}

fn draw_held_out(
    target: &Dfa,
    sample: &SampleSpec,
    train: &Traces,
    rng: &mut impl Rng,
) -> Result<Traces, Cause> {
    let Some(size) = sample.size.filter(|_| sample.unseen) else {
        return draw(target, sample, sample.size, rng);
    };
    // Enough to leave `size` even if every training word of these lengths is drawn again.
    let lengths = sample.lengths[0]..=sample.lengths[1];
    let clashes = train
        .labelled()
        .filter(|example| lengths.contains(&example.word.len()));
    let pool = draw(target, sample, Some(size + clashes.count()), rng)?;
    let unseen = pool.distinct_unseen(train);
    Ok(pool.select(unseen.choose_multiple(rng, size).copied()))
}

fn digest_of<const N: usize>(parts: [Option<&Traces>; N], target: Option<&Dfa>) -> String {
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
        }
    }
    absorb(digest::of(&target.map(Dfa::to_json)));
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
    fn a_word_takes_its_majority_label_and_a_tie_drops_it() {
        let mut data = dataset(
            "name = 'p'\ntarget = 'tomita'\nlanguage = 1\ntrain = { lengths = [0, 3], size = 5 }",
        );
        data.train = Traces::new(data.train.alphabet().clone());
        let labels: [(&[u16], &[bool]); 3] = [
            (&[0], &[false, true, true]),
            (&[0, 1], &[true, false]),
            (&[1], &[false]),
        ];
        for (word, labels) in labels {
            for &label in labels {
                data.train.push(word, Some(label)).unwrap();
            }
        }
        let settled = data.train_by_majority();
        let settled: Vec<_> = settled.labelled().map(|e| (e.word, e.label)).collect();
        assert_eq!(settled, [(&[0][..], true), (&[1][..], false)]);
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
