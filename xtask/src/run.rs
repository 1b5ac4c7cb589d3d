//! `cargo xtask reproduce` and `cargo xtask ablation`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use clap::Args;
use deepdfa_harness::{Command, Experiment, Outcome, Profile, Record, Selection, Shard, Sweep};
use indicatif::{ProgressBar, ProgressStyle};

use crate::Folders;
use crate::catalog::Entry;
use crate::report::Report;

const PEER_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/passive.py");

#[derive(Args)]
pub struct Options {
    /// An experiment file's name without its ending, or all
    experiment: String,
    /// How much of the protocol to run: quick, standard or paper
    #[arg(long, default_value_t)]
    profile: Profile,
    /// Run only these methods, and keep the others' records
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    methods: Option<Vec<String>>,
    /// Read the problems that name files from this folder
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A Python that has AALpy or pm4py, to run those where an experiment has them as methods
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// How many runs at once [default: as many as the cores can hold]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run part I of N, from 1. The same command without --shard then merges the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep the runs that runs.csv already holds, and make only the missing ones
    #[arg(long)]
    resume: bool,
    /// Start no run after this many minutes, and report what is done
    #[arg(long, value_name = "MINUTES")]
    stop_after: Option<u32>,
    /// List the jobs and the most time that they can take, and run nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    folders: Folders,
}

pub fn run(command: Command, options: &Options) -> Result<()> {
    let catalog = options.folders.catalog()?;
    let shown = catalog.named(command, &options.experiment)?;
    let sweeps = plan(&catalog.sources(&shown), options)?;
    if options.dry_run {
        return list(&sweeps, options);
    }

    let mut failed = 0;
    for (name, sweep) in &sweeps {
        let runs = run_with_progress(name, sweep, options)?;
        failed += runs
            .iter()
            .filter(|run| run.outcome == Outcome::Failed)
            .count();
    }
    let printed = if options.shard.is_some() {
        eprintln!("When every shard is done, the same command without --shard merges them.");
        Ok(())
    } else {
        let report = Report::draw(&catalog, &options.folders.out())?;
        report.write()?;
        print(&report, &shown)
    };
    ensure!(
        failed == 0,
        "{failed} of the runs failed: see `message` in their records"
    );
    Ok(printed?)
}

/// The tables, then the files that hold them.
fn print(report: &Report, shown: &[&Entry]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for table in shown
        .iter()
        .flat_map(|entry| report.tables_of(entry.name()))
    {
        writeln!(out, "{}", table.to_terminal())?;
    }
    writeln!(out, "Wrote:")?;
    let paths = shown.iter().flat_map(|entry| report.paths_of(entry.name()));
    paths
        .chain([report.overview()])
        .try_for_each(|path| writeln!(out, "  {}", path.display()))
}

/// The sweeps that have jobs to run.
fn plan<'a>(experiments: &[&'a Experiment], options: &Options) -> Result<Vec<(&'a str, Sweep)>> {
    let selection = Selection {
        profile: options.profile,
        methods: options.methods.clone(),
        data: options.data.clone(),
        shard: options.shard,
    };
    let (mut sweeps, mut methods, mut files) = (Vec::new(), BTreeSet::new(), Vec::new());
    let deadline = options
        .stop_after
        .map(|minutes| Instant::now() + Duration::from_mins(minutes.into()));
    let peers = options
        .python
        .iter()
        .flat_map(|python| [python.into(), PEER_SCRIPT.into()]);
    let peers: Vec<_> = peers.collect();
    for experiment in experiments {
        let sweep = Sweep::new(
            experiment,
            &selection,
            &options.folders.out().join(experiment.name()),
        )?
        .with_peers(peers.clone())
        .resuming(options.resume)
        .until(deadline);
        methods.extend(
            experiment
                .planned(options.profile)?
                .into_iter()
                .map(|job| job.method),
        );
        files.extend(sweep.files());
        if !sweep.chosen().is_empty() {
            sweeps.push((experiment.name(), sweep));
        }
    }
    if let Some(unknown) = options
        .methods
        .iter()
        .flatten()
        .find(|&name| !methods.contains(name))
    {
        let methods = Vec::from_iter(methods).join(", ");
        bail!(
            "`{}` has no method `{unknown}`: choose from {methods}",
            options.experiment
        );
    }
    if let Some(data) = &options.data {
        let missing = files.iter().filter(|file| !data.join(file).exists());
        let missing: Vec<_> = missing.map(String::as_str).collect();
        ensure!(
            !files.is_empty(),
            "no problem of `{}` names files for --data",
            options.experiment
        );
        ensure!(
            missing.len() < files.len(),
            "{} holds none of the training files, such as {}",
            data.display(),
            files[0]
        );
        if !missing.is_empty() {
            eprintln!(
                "warning: not in {}, so not run: {}",
                data.display(),
                missing.join(", ")
            );
        }
    }
    ensure!(
        !sweeps.is_empty() || options.shard.is_some(),
        "there is nothing to run: the profile leaves these methods out, they need --python, or the problems need --data"
    );
    Ok(sweeps)
}

fn workers(jobs: &[Record], options: &Options) -> NonZeroUsize {
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let threads = jobs.iter().map(|job| job.threads).max().unwrap_or(1);
    let fitting = NonZeroUsize::new(cores / threads).unwrap_or(NonZeroUsize::MIN);
    options.jobs.unwrap_or(fitting)
}

fn list(sweeps: &[(&str, Sweep)], options: &Options) -> Result<()> {
    let mut out = io::stdout().lock();
    for (name, sweep) in sweeps {
        let jobs = sweep.chosen();
        for job in &jobs {
            // slurm.sh reads the threads from here.
            let threads = (job.threads > 1).then(|| format!(" on {} threads", job.threads));
            let threads = threads.unwrap_or_default();
            let limit = match job.time_limit {
                f64::INFINITY => "no time limit".to_owned(),
                seconds => format!("at most {seconds} s"),
            };
            writeln!(out, "{name}: {job}, {limit}{threads}")?;
        }
        let limits = jobs.iter().map(|job| job.time_limit);
        let (total, longest) = (limits.clone().sum::<f64>(), limits.fold(0.0, f64::max));
        let workers = workers(&jobs, options);
        // At worst the longest job starts when all the others have been shared out.
        let most = (total - longest) / workers.get() as f64 + longest;
        let time = if total.is_finite() {
            format!("if each runs to its limit, {}", duration(most))
        } else {
            "some stop only by their own rule,".to_owned()
        };
        writeln!(
            out,
            "{name}: {} jobs at profile {}; {time} with {workers} at a time",
            jobs.len(),
            options.profile,
        )?;
    }
    Ok(())
}

fn run_with_progress(name: &str, sweep: &Sweep, options: &Options) -> Result<Vec<Record>> {
    let (jobs, started) = (sweep.chosen(), Instant::now());
    let workers = workers(&jobs, options);
    eprintln!(
        "{name}: {} jobs at profile {}, {workers} at a time",
        jobs.len(),
        options.profile
    );
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let bar = ProgressBar::new(jobs.len() as u64).with_style(style);
    bar.enable_steady_tick(Duration::from_secs(1));
    let (done, reused) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let runs = sweep.run(workers, |run, was_reused| {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        bar.inc(1);
        let line = format!("{run}: {}", result(run));
        if was_reused {
            reused.fetch_add(1, Ordering::Relaxed);
        } else if bar.is_hidden() || run.outcome == Outcome::Failed {
            bar.suspend(|| eprintln!("[{done}/{}] {line}", jobs.len()));
        } else {
            bar.set_message(line);
        }
    });
    bar.finish_and_clear();
    let (runs, reused) = (runs?, reused.into_inner());
    eprintln!(
        "{name}: {} run and {reused} reused, in {}",
        runs.len() - reused,
        duration(started.elapsed().as_secs_f64())
    );
    if runs.len() < jobs.len() {
        let left = jobs.len() - runs.len();
        eprintln!("{name}: {left} are left, which the same command with --resume runs");
    }
    Ok(runs)
}

fn result(run: &Record) -> String {
    let parts = [
        run.message.clone(),
        run.states.map(|states| format!("{states} states")),
        run.test_accuracy
            .map(|share| format!("test accuracy {share:.3}")),
        run.seconds.map(|seconds| format!("{seconds:.1} s")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn duration(seconds: f64) -> String {
    let seconds = seconds.ceil() as u64;
    match seconds {
        0..60 => format!("{seconds} s"),
        60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}
