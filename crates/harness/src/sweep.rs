use std::collections::HashMap;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use crate::dataset::Dataset;
use crate::job::Job;
use crate::journal::Journal;
use crate::method::Runner;
use crate::{Experiment, HarnessError, Outcome, Profile, Record, Source};

/// The jobs of one experiment at one profile, and which of them to run.
pub struct Sweep {
    jobs: Vec<Job>,
    /// Positions in `jobs`.
    chosen: Vec<usize>,
    selection: Selection,
    folder: PathBuf,
    peers: Vec<OsString>,
    resumes: bool,
    deadline: Option<Instant>,
}

/// Which jobs to run.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// The profile that plans them.
    pub profile: Profile,
    /// Only these methods, or all.
    pub methods: Option<Vec<String>>,
    /// The folder in which problems find their files.
    pub data: Option<PathBuf>,
    /// Only this part of the jobs.
    pub shard: Option<Shard>,
}

/// Part `I` of `N`, from 1, parsed from `I/N`. Jobs are dealt round the shards.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

/// A chosen job with its data.
type Loaded<'a> = (&'a Job, Arc<Dataset>);

impl Sweep {
    /// Plans a sweep whose records go in `folder`. Reads no data and writes nothing.
    pub fn new(
        experiment: &Experiment,
        selection: &Selection,
        folder: &Path,
    ) -> Result<Self, HarnessError> {
        let sweep = Self {
            jobs: experiment.jobs(selection.profile, selection.data.is_some())?,
            chosen: Vec::new(),
            selection: selection.clone(),
            folder: folder.to_owned(),
            peers: Vec::new(),
            resumes: false,
            deadline: None,
        };
        Ok(sweep.with_peers(Vec::new()))
    }

    /// Runs other tools' learners by this program and arguments. With none, their jobs are not run.
    pub fn with_peers(mut self, command: Vec<OsString>) -> Self {
        let Shard { number, count } = self.selection.shard.unwrap_or(Shard {
            number: 1,
            count: 1,
        });
        let is_wanted = |job: &Job| {
            job.method.seeds > 0
                && (!matches!(job.method.runner, Runner::Peer) || !command.is_empty())
                && self.selection.includes(job.method.name)
                && job.problem.is_available(self.selection.data.as_deref())
        };
        let wanted = (0..self.jobs.len()).filter(|&index| is_wanted(&self.jobs[index]));
        self.chosen = wanted.skip(number - 1).step_by(count).collect();
        self.peers = command;
        self
    }

    /// Whether to reuse the runs in `runs.csv` that have the same settings, limits and data, even
    /// if another version of the program made them.
    pub fn resuming(self, resumes: bool) -> Self {
        Self { resumes, ..self }
    }

    /// Starts no job after this moment. Jobs start in the order of their seed's number, then of
    /// their instance's, so what is done by then covers every problem and method alike.
    pub fn until(self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self }
    }

    /// The jobs that [`Sweep::run`] would run or reuse, as records with the outcome "not run".
    pub fn chosen(&self) -> Vec<Record> {
        self.chosen
            .iter()
            .map(|&index| self.jobs[index].not_run())
            .collect()
    }

    /// The training files that the problems look for under [`Selection::data`].
    pub fn files(&self) -> Vec<String> {
        let mut files: Vec<_> = self
            .jobs
            .iter()
            .filter_map(|job| job.problem.training_file())
            .collect();
        files.dedup();
        files
    }

    /// Runs the chosen jobs that the journal lacks, `workers` at a time, and returns the records
    /// of those that are done. `on_record` hears of each once it is on disk, and whether it was reused.
    ///
    /// Unless this is a shard, it then writes `runs.csv`, with a row for every job of the profile:
    /// a job that was not chosen keeps the record that it had there, or is marked as not run.
    pub fn run(
        &self,
        workers: NonZeroUsize,
        on_record: impl Fn(&Record, bool) + Sync,
    ) -> Result<Vec<Record>, HarnessError> {
        let loaded = self.load()?;
        // Refuse before the work, not after it.
        let mut recorded = self.records_to_keep(&loaded)?;
        recorded.retain(|_, run| self.resumes && run.outcome != Outcome::Failed);
        let journal = Journal::open(&self.folder)?;

        // Plain threads hand out the jobs. A rayon worker that waited for a job's own pool would
        // steal further jobs meanwhile, and more than `workers` would run at once.
        let mut queue: Vec<_> = loaded.iter().enumerate().collect();
        queue.sort_by_key(|(_, (job, _))| (job.repeat, job.problem.instance));
        let queue = Mutex::new(queue.into_iter());
        let next = || queue.lock().expect("nothing panics under this lock").next();
        let work = || -> Result<Vec<(usize, Record)>, HarnessError> {
            let mut done = Vec::new();
            while let Some((position, (job, data))) = next() {
                let before = job.about_to_run(data);
                let found = journal.find(&before)?;
                let found = found.or_else(|| recorded.get(&before.seed).cloned());
                let reused = found.is_some();
                if !reused && self.deadline.is_some_and(|end| Instant::now() >= end) {
                    continue;
                }
                let record = found.unwrap_or_else(|| job.run(data, &self.peers));
                if !reused {
                    journal.add(&before, &record)?;
                }
                on_record(&record, reused);
                done.push((position, record));
            }
            Ok(done)
        };
        let mut done = thread::scope(|scope| {
            let threads: Vec<_> = (0..workers.get().min(loaded.len()))
                .map(|_| scope.spawn(work))
                .collect();
            let results = threads
                .into_iter()
                .map(|thread| thread.join().expect("jobs catch their panics"));
            results.collect::<Result<Vec<_>, _>>()
        })?
        .concat();
        done.sort_by_key(|&(position, _)| position);
        let runs: Vec<_> = done.into_iter().map(|(_, record)| record).collect();

        if self.selection.shard.is_none() {
            let mut known = self.records_to_keep(&loaded)?;
            known.extend(runs.iter().map(|run| (run.seed, run.clone())));
            let row = |job: &Job| match known.remove(&job.seed()) {
                Some(run) => job.relabelled(run),
                None => job.not_run(),
            };
            let rows: Vec<_> = self.jobs.iter().map(row).collect();
            Record::write(&rows, &self.folder.join(Record::FILE))?;
        }
        Ok(runs)
    }

    /// Makes each problem's data once, and all of it first, so that a bad file fails at the start.
    fn load(&self) -> Result<Vec<Loaded<'_>>, HarnessError> {
        let folder = self.selection.data.as_deref().unwrap_or(Path::new(""));
        let mut loaded: Vec<Loaded<'_>> = Vec::new();
        for job in self.chosen.iter().map(|&index| &self.jobs[index]) {
            let data = match loaded.last() {
                Some((last, data)) if Arc::ptr_eq(&last.problem, &job.problem) => data.clone(),
                _ => Arc::new(Dataset::new(&job.problem, folder)?),
            };
            loaded.push((job, data));
        }
        Ok(loaded)
    }

    /// The runs in `runs.csv` that still answer a job of this sweep, by seed. Fails if a method
    /// that was left out has one that does not.
    fn records_to_keep(&self, loaded: &[Loaded<'_>]) -> Result<HashMap<u64, Record>, HarnessError> {
        let path = self.folder.join(Record::FILE);
        if !path.exists() {
            return Ok(HashMap::new());
        }
        let jobs: HashMap<_, _> = self.jobs.iter().map(|job| (job.seed(), job)).collect();
        let digests: HashMap<_, _> = loaded
            .iter()
            .map(|(job, data)| (Arc::as_ptr(&job.problem), &data.digest))
            .collect();
        let still_answers = |run: &Record| {
            jobs.get(&run.seed).is_some_and(|job| {
                let digest = digests.get(&Arc::as_ptr(&job.problem));
                protocol(run) == protocol(&job.not_run())
                    && job.method.has_settings(&run.settings)
                    && digest.is_none_or(|&digest| run.data.as_ref() == Some(digest))
            })
        };
        let runs = Record::read(&path)?
            .into_iter()
            .filter(|run| run.outcome != Outcome::NotRun);
        let (kept, stale): (Vec<_>, Vec<_>) = runs.partition(still_answers);
        if let Some(lost) = stale
            .into_iter()
            .find(|run| !self.selection.includes(&run.method))
        {
            return Err(HarnessError::WouldLoseRecords {
                path,
                method: lost.method,
            });
        }
        Ok(kept.into_iter().map(|run| (run.seed, run)).collect())
    }
}

fn protocol(record: &Record) -> (Profile, Source, f64, usize, usize, Option<bool>) {
    (
        record.profile,
        record.source,
        record.time_limit,
        record.memory_limit_mb,
        record.threads,
        record.majority_labels,
    )
}

impl Selection {
    fn includes(&self, method: &str) -> bool {
        self.methods
            .as_ref()
            .is_none_or(|methods| methods.iter().any(|name| name == method))
    }
}

impl std::str::FromStr for Shard {
    type Err = HarnessError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            let (number, count) = (number.parse().ok()?, count.parse().ok()?);
            (1..=count)
                .contains(&number)
                .then_some(Self { number, count })
        };
        parse().ok_or_else(|| HarnessError::Shard(text.to_owned()))
    }
}
