//! Experiments, tables, plots and benchmarks.

mod bench;
mod catalog;
mod presentation;
mod report;
mod run;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser};
use deepdfa_harness::Command;

use catalog::Catalog;
use report::Report;

/// Runs the experiments and draws their results. See docs/experiments.md.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run a comparison of methods: table1 to table4, authors, appendix, frontier, languages, scale, calibration, outputs, unlabelled, rules, formulas, or all
    Reproduce(run::Options),
    /// Run an ablation: noise, states, symbols, recipe, or all
    Ablation(run::Options),
    /// Measure speed and memory beside the peers. See docs/speed.md
    Bench {
        #[command(flatten)]
        options: bench::Options,
        #[command(flatten)]
        folders: Folders,
    },
    /// Train in a process that does nothing else, and print its peak memory
    #[command(hide = true)]
    BenchMemory(bench::MemoryCase),
    /// Redraw every table and figure from the recorded runs
    Report {
        /// Write nothing, and fail if a file is stale
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        folders: Folders,
    },
}

#[derive(Args)]
struct Folders {
    /// Where results go, a folder for each experiment [default: the repository's results, or DIR/results with --experiments DIR]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where the experiment files are
    #[arg(long, value_name = "DIR", default_value_os_t = in_repository("experiments"))]
    experiments: PathBuf,
}

impl Folders {
    fn has_the_projects_experiments(&self) -> bool {
        let [given, ours] =
            [self.experiments.clone(), in_repository("experiments")].map(fs::canonicalize);
        given.ok() == ours.ok()
    }

    /// Experiments of one's own never write among the committed results unasked.
    fn out(&self) -> PathBuf {
        self.out
            .clone()
            .unwrap_or_else(|| match self.has_the_projects_experiments() {
                true => in_repository("results"),
                false => self.experiments.join("results"),
            })
    }

    /// Finds a mistake in either folder before any run.
    fn catalog(&self) -> Result<Catalog> {
        let catalog = Catalog::load(&self.experiments, self.has_the_projects_experiments())?;
        Report::check_folder(&catalog, &self.out())?;
        Ok(catalog)
    }
}

fn in_repository(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(folder)
}

fn main() -> ExitCode {
    match perform(Task::parse()) {
        Err(error) if !is_closed_pipe(&error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

fn perform(task: Task) -> Result<()> {
    match task {
        Task::Reproduce(options) => run::run(Command::Reproduce, &options),
        Task::Ablation(options) => run::run(Command::Ablation, &options),
        Task::Bench { options, folders } => {
            let catalog = folders.catalog()?;
            bench::run(&options, &folders.out())?;
            let report = redraw(&catalog, &folders)?;
            let ratios = report.tables_of(bench::Sample::FOLDER).first();
            Ok(ratios.map_or(Ok(()), |ratios| {
                writeln!(io::stdout(), "{}", ratios.to_markdown())
            })?)
        }
        Task::BenchMemory(case) => case.print_peak(),
        Task::Report { check, folders } => {
            let catalog = folders.catalog()?;
            if check {
                Report::draw(&catalog, &folders.out())?.check()
            } else {
                redraw(&catalog, &folders).map(drop)
            }
        }
    }
}

fn redraw(catalog: &Catalog, folders: &Folders) -> Result<Report> {
    let report = Report::draw(catalog, &folders.out())?;
    report.write()?;
    eprintln!("The results are in {}", report.overview().display());
    Ok(report)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    kind == Some(io::ErrorKind::BrokenPipe)
}
