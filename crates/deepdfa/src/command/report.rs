//! `report` and `diff`, which each give a text, JSON or a page.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::command::guard::{Guard, Output, Sort};
use crate::command::input::{self, ReadFlags};
use crate::command::output::{extension, failure, is_dash, print, print_json};
use crate::command::rate::RateFlag;
use crate::reports::{CaseLog, diff};

/// Say how many cases conform to a model, why the others do not, and where the time goes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa report model.json log.csv -o report.html
  deepdfa report drawn.dot log.csv --json")]
pub struct ReportArgs {
    /// A model, as JSON or DOT, or a formula
    model: PathBuf,
    /// Traces, or - for standard input; they need no labels
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    #[command(flatten)]
    answer: AnswerFlags,
    #[command(flatten)]
    rate: RateFlag,
    #[command(flatten)]
    read: ReadFlags,
}

/// List the steps, orders, rules and times that changed between two logs, strongest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  deepdfa diff last-week.csv this-week.csv -o diff.html
  deepdfa diff log.csv --by release --before 1.4 --after 1.5

The exit status is 0 whether or not anything changed.")]
pub struct DiffArgs {
    /// BEFORE and AFTER, each a file, a folder or - for standard input; or one log, with --by
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Split the log by this column; a case goes by its last value
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["label_column", "label_by_file", "case_label", "positive"])]
    by: Option<String>,
    /// The value of the earlier cases [default: the earlier of two by time or name, or all but --after]
    #[arg(
        long = "before",
        value_name = "VALUE",
        requires = "by",
        allow_hyphen_values = true
    )]
    before_value: Option<String>,
    /// The value of the later cases
    #[arg(
        long = "after",
        value_name = "VALUE",
        requires = "by",
        allow_hyphen_values = true
    )]
    after_value: Option<String>,
    #[command(flatten)]
    answer: AnswerFlags,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(clap::Args)]
struct AnswerFlags {
    /// Write one HTML page that needs no network, or - to print it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the figures as JSON in place of the summary
    #[arg(long)]
    json: bool,
}

impl AnswerFlags {
    fn reserve<'a>(
        &self,
        command: &'static str,
        inputs: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<Option<Output>> {
        let Some(path) = &self.output else {
            return Ok(None);
        };
        let mut guard = Guard::default();
        guard.protect(inputs);
        let output = guard.reserve(path, Sort::Page(command))?;
        let (ending, is_printed) = (extension(path), is_dash(&output.path));
        ensure!(
            ["", "html", "htm"].contains(&&*ending),
            "a page is written as .html, and not as .{ending}; --json prints the figures"
        );
        ensure!(
            !(self.json && is_printed),
            "the page and --json cannot both go to standard output"
        );
        Ok(Some(output))
    }

    fn give<A: Serialize + Display>(
        &self,
        output: Option<Output>,
        answer: &A,
        page: fn(&A) -> String,
    ) -> Result<()> {
        match output
            .map(|output| output.write(page(answer)))
            .transpose()?
        {
            Some(path) if is_dash(&path) => Ok(()),
            _ if self.json => print_json(answer),
            _ => Ok(print(answer.to_string())?),
        }
    }
}

/// With no folders, since a page is handed on.
fn name<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    let own = |path: &PathBuf| path.file_name().map_or_else(|| path.clone(), PathBuf::from);
    input::name(&Vec::from_iter(paths.into_iter().map(own)))
}

pub fn report(args: &ReportArgs) -> Result<()> {
    let inputs = (args.traces.iter().chain([&args.model])).chain(&args.read.labels);
    let output = args.answer.reserve("report", inputs)?;
    let model = args.rate.load(&args.model)?;
    let file = input::read(&args.traces, &model.report_options(args.read.options(None)))?;
    let log = CaseLog::new(name(&args.traces), file);
    input::warn_of_mismatch(&model, &log.traces, &input::name(&args.traces));
    (args.answer).give(output, &model.report(&log), |own| own.to_html())
}

pub fn compare_logs(args: &DiffArgs) -> Result<()> {
    let output = (args.answer).reserve("diff", args.logs.iter().chain(&args.read.labels))?;
    let options = || args.read.options(None);
    let [before, after] = match (&args.by, &args.logs[..]) {
        (Some(column), _) => {
            let file = input::read(&args.logs, &CaseLog::read_options_by(options(), column))
                .with_context(|| format!("reading {column:?} as each case's label"))?;
            let log = CaseLog::new(format!("{} by {column}", name(&args.logs)), file);
            log.split(args.before_value.as_deref(), args.after_value.as_deref())
                .map_err(|error| failure::<DiffArgs>(&error))?
        }
        (None, [before, after]) => {
            ensure!(
                !(is_dash(before) && is_dash(after)),
                "only one log can be standard input"
            );
            let earlier = input::read(before, &CaseLog::read_options(options(), None))?;
            let later = input::read(after, &CaseLog::read_options(options(), Some(&earlier)))?;
            [(before, earlier), (after, later)].map(|(path, file)| CaseLog::new(name([path]), file))
        }
        (None, _) => bail!(
            "give two logs, BEFORE and AFTER, or one with --by COLUMN; a folder of files is one log"
        ),
    };
    (args.answer).give(output, &diff(&before, &after), |own| own.to_html())
}
