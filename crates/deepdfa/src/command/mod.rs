//! The `deepdfa` command, which the binary and the Python wheel both run. It alone prints, handles
//! signals and may restart the process. Not part of the public interface.

mod caps;
mod compare;
mod convert;
mod eval;
mod export;
mod generate;
mod guard;
mod input;
mod inspect;
mod learn;
mod monitor;
mod output;
mod predict;
mod rate;
mod report;
mod signals;

use std::ffi::OsString;
use std::io;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

pub use caps::exit_for_memory;

const SUCCESS: u8 = 0;
const FAILURE: u8 = 2;

/// Learn an automaton from traces with labels or outputs, even when some of those are wrong, or from normal traces alone.
#[derive(Parser)]
#[command(
    name = "deepdfa",
    version,
    after_help = "\
Examples:
  deepdfa inspect log.csv
  deepdfa learn log.csv -o model.json
  deepdfa export model.json -o model.svg
  deepdfa predict model.json new.csv
  deepdfa report model.json new.csv -o report.html

Exit status: 0 for success, 1 when `compare` finds a difference, 2 for a failure, 130 or 143 after Ctrl-C or SIGTERM."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Learn(Box<learn::Args>),
    Eval(eval::Args),
    Predict(predict::Args),
    Monitor(monitor::Args),
    Report(report::ReportArgs),
    Diff(report::DiffArgs),
    Compare(compare::Args),
    Inspect(inspect::Args),
    Convert(convert::Args),
    Export(export::Args),
    Generate(generate::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(deepdfa completions bash)")]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

/// Runs the command on these words, of which the first is its name, and gives its exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    let matches = Cli::command().get_matches_from(&words);
    let status = match run(&matches, &words[1..]) {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => SUCCESS,
        Err(error) => {
            output::tell("error", format_args!("{error:#}"));
            FAILURE
        }
    };
    signals::obey().map_or(FAILURE, |()| status)
}

fn run(matches: &ArgMatches, words: &[OsString]) -> Result<u8> {
    caps::room_for_threads(1)?;
    match Cli::from_arg_matches(matches)?.command {
        Command::Compare(args) => return compare::run(&args),
        Command::Learn(args) => learn::run(&args, words)?,
        Command::Eval(args) => eval::run(&args, matches)?,
        Command::Predict(args) => predict::run(&args)?,
        Command::Monitor(args) => monitor::run(&args)?,
        Command::Report(args) => report::report(&args)?,
        Command::Diff(args) => report::compare_logs(&args)?,
        Command::Inspect(args) => inspect::run(&args)?,
        Command::Convert(args) => convert::run(&args)?,
        Command::Export(args) => export::run(&args)?,
        Command::Generate(args) => generate::run(&args)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "deepdfa", &mut script);
            output::print(script)?;
        }
    }
    Ok(SUCCESS)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
