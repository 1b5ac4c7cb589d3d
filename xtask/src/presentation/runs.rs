//! Run records as a data frame, and the ways to narrow and split it.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::io::Cursor;

use anyhow::{Result, ensure};
use deepdfa_harness::Record;
use polars::prelude::*;

use super::key::{Filter, Key, is_same};
use super::status::{MARKS, Status};

/// The keys that tell one problem from another. Its instances share them.
const PROBLEM: [Key; 5] = [
    Key::Problem,
    Key::Flipped,
    Key::SymbolNoise,
    Key::Dropped,
    Key::Garbled,
];

/// Some rows of `runs.csv`. Every column is text, so that a problem named `1` stays as it is.
///
/// `outcome` holds a [`Status`], and `method` the series of a run that has one.
#[derive(Clone)]
pub struct Runs(DataFrame);

impl Runs {
    pub fn new(records: &[Record]) -> Result<Self> {
        let options = CsvReadOptions::default()
            .with_infer_schema_length(Some(0))
            .with_rechunk(true);
        let reader = options.into_reader_with_file_handle(Cursor::new(Record::to_csv(records)));
        let mut frame = reader.finish()?;
        let statuses: Vec<_> = records
            .iter()
            .map(|run| Status::of(run).to_string())
            .collect();
        let methods: Vec<_> = records
            .iter()
            .map(|run| run.series.as_deref().unwrap_or(&run.method))
            .collect();
        frame.with_column(Column::new("outcome".into(), statuses))?;
        frame.with_column(Column::new("method".into(), methods))?;
        Ok(Self(frame))
    }

    pub fn len(&self) -> usize {
        self.0.height()
    }

    /// A column, with `""` where it is empty.
    pub fn texts(&self, column: &str) -> Result<Vec<&str>> {
        Ok(self
            .0
            .column(column)?
            .str()?
            .iter()
            .map(Option::unwrap_or_default)
            .collect())
    }

    pub fn first(&self, column: &str) -> Result<&str> {
        Ok(self.texts(column)?.first().copied().unwrap_or_default())
    }

    /// A column's values in the order of their first use, without the empty one.
    pub fn distinct(&self, column: &str) -> Result<Vec<&str>> {
        let (mut texts, mut seen) = (self.texts(column)?, HashSet::from([""]));
        texts.retain(|&text| seen.insert(text));
        Ok(texts)
    }

    pub fn numbers(&self, column: &str) -> Result<Float64Chunked> {
        Ok(self
            .0
            .column(column)?
            .cast(&DataType::Float64)?
            .f64()?
            .clone())
    }

    pub fn count(&self, status: Status) -> Result<usize> {
        let name = status.to_string();
        Ok(self
            .texts("outcome")?
            .into_iter()
            .filter(|&text| text == name)
            .count())
    }

    pub fn with_status(&self, status: Status) -> Result<Self> {
        let name = status.to_string();
        self.keep("outcome", |outcome| outcome == name)
    }

    /// The marks of the outcomes here, each with its count.
    fn marks(&self) -> Result<Vec<(usize, &'static str)>> {
        let mut marks = Vec::new();
        for mark in MARKS {
            marks.push((self.count(mark.status)?, mark.text));
        }
        marks.retain(|&(count, _)| count > 0);
        Ok(marks)
    }

    /// How many runs were made, then how many did not finish and why: `5 (2 o.o.t.)`.
    pub fn tally(&self) -> Result<String> {
        let made = self.len() - self.count(Status::NotRun)?;
        let marks: Vec<_> = self
            .marks()?
            .iter()
            .map(|(count, mark)| format!("{count} {mark}"))
            .collect();
        Ok(match made {
            0 => "0".to_owned(),
            _ if marks.is_empty() => made.to_string(),
            _ => format!("{made} ({})", marks.join(", ")),
        })
    }

    /// The runs whose text in a column passes a test.
    pub fn keep(&self, column: &str, mut test: impl FnMut(&str) -> bool) -> Result<Self> {
        let mask: BooleanChunked = self
            .texts(column)?
            .into_iter()
            .map(|text| Some(test(text)))
            .collect();
        Ok(Self(self.0.filter(&mask)?))
    }

    /// The runs that were made.
    pub fn made(&self) -> Result<Self> {
        self.without(&[Status::NotRun])
    }

    /// Those that say something of their method.
    pub fn telling(&self) -> Result<Self> {
        self.without(&[Status::NotRun, Status::Refused, Status::Unfitted])
    }

    fn without(&self, statuses: &[Status]) -> Result<Self> {
        let names: Vec<_> = statuses.iter().map(Status::to_string).collect();
        self.keep("outcome", |outcome| {
            names.iter().all(|name| name != outcome)
        })
    }

    pub fn filtered(&self, filter: &Filter) -> Result<Self> {
        filter.iter().try_fold(self.clone(), |runs, (key, values)| {
            runs.keep(&key.to_string(), |text| {
                values.iter().any(|value| is_same(value, text))
            })
        })
    }

    /// Groups with the same keys, in the order of their first run.
    pub fn split(&self, keys: &[Key]) -> Result<Vec<Self>> {
        if self.len() == 0 {
            return Ok(Vec::new());
        }
        if keys.is_empty() {
            return Ok(vec![self.clone()]);
        }
        let groups = self
            .0
            .partition_by_stable(keys.iter().map(Key::to_string), true)?;
        Ok(groups.into_iter().map(Self).collect())
    }

    /// The runs that share a key's value with the first of `others`.
    pub fn like(&self, others: &Self, key: Key) -> Result<Self> {
        let column = key.to_string();
        let value = others.first(&column)?;
        self.keep(&column, |text| text == value)
    }

    /// For each problem and method, the runs of the variant with the best mean dev accuracy, with
    /// ties to training accuracy and then to fewer weights. An unfitted run, or one with no automaton,
    /// scores 0. If `keys` tell the variants apart, all stay.
    pub fn chosen_on_dev(&self, keys: &[Key]) -> Result<Self> {
        if keys.contains(&Key::Variant) {
            return Ok(self.clone());
        }
        let mut chosen = Vec::new();
        for runs in self.split(&[&PROBLEM[..], &[Key::Method]].concat())? {
            let variants = runs.made()?.split(&[Key::Variant])?;
            ensure!(
                variants.len() < 2 || !runs.distinct("dev_traces")?.is_empty(),
                "problem `{}` has no dev set to choose a variant on: group by `variant` too",
                runs.first("problem")?
            );
            let mut ranked = Vec::new();
            for variant in &variants {
                let rank = |column| -> Result<i64> {
                    let sum = variant.telling()?.numbers(column)?.sum().unwrap_or(0.0);
                    // Rounded, so that the order of a sum cannot break a tie.
                    Ok(-(sum / variant.len() as f64 * 1e9).round() as i64)
                };
                let weights = variant.numbers("weights")?.max().unwrap_or(f64::MAX);
                ranked.push((
                    (
                        rank("dev_accuracy")?,
                        rank("train_accuracy")?,
                        weights as u64,
                    ),
                    variant,
                ));
            }
            let best = ranked.into_iter().min_by_key(|&(rank, _)| rank);
            let best = runs.like(best.map_or(&runs, |(_, variant)| variant), Key::Variant)?;
            chosen.extend(best.texts("seed")?.into_iter().map(str::to_owned));
        }
        self.with_seeds(chosen)
    }

    /// For each target and variant, the half of the runs with the best dev accuracy, rounded up.
    /// Ties go to training accuracy, and then to the earlier seed.
    pub fn best_half(&self) -> Result<Self> {
        let keys = [&PROBLEM[..], &[Key::Instance, Key::Method, Key::Variant]].concat();
        let mut best = Vec::new();
        for runs in self.telling()?.split(&keys)? {
            let (dev, train) = (
                runs.numbers("dev_accuracy")?,
                runs.numbers("train_accuracy")?,
            );
            let scores = dev.iter().zip(train.iter());
            let mut ranked: Vec<_> = scores.zip(runs.texts("seed")?).collect();
            ranked.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal));
            ranked.truncate(runs.len().div_ceil(2));
            best.extend(ranked.into_iter().map(|(_, seed)| seed.to_owned()));
        }
        if best.is_empty() {
            Ok(self.clone())
        } else {
            self.with_seeds(best)
        }
    }

    /// One run for each dataset.
    pub fn datasets(&self) -> Result<Self> {
        let mut seen = HashSet::from([String::new()]);
        self.keep("data", |digest| seen.insert(digest.to_owned()))
    }

    /// A run's seed is its identity.
    fn with_seeds(&self, seeds: Vec<String>) -> Result<Self> {
        let seeds: HashSet<_> = seeds.into_iter().collect();
        self.keep("seed", |seed| seeds.contains(seed))
    }
}
