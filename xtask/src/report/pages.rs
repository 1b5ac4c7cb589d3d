//! The Markdown pages: one that sums up every experiment, and one for each.

use std::fmt::Write;

use anyhow::Result;
use deepdfa_harness::Record;

use crate::catalog::Entry;
use crate::presentation::markup::escape_markdown;
use crate::presentation::{Figure, Runs};

pub const FILE: &str = "README.md";

const INTRODUCTION: &str = "\
# Results

The paper is Umili and Capobianco, \"DeepDFA: Automata Learning through Neural Probabilistic
Relaxations\", ECAI 2024, doi:10.3233/FAIA240596. Each of its claims is tested on our runs by a fixed rule. An
experiment's own page has that rule, every case, the limits, and the paper's figures beside ours. docs/experiments.md
explains the protocol. `cargo xtask report` draws these pages from each `runs.csv`, so edits here are lost.
";

/// The page that sums up the others.
#[derive(Default)]
pub struct Overview {
    list: String,
    sections: String,
}

impl Overview {
    /// `folder` is that of its page, if it has one.
    pub fn list(&mut self, title: &str, command: &str, folder: Option<&str>, runs: &str) {
        let title = escape_markdown(title);
        self.list += &match folder {
            Some(folder) => {
                format!("| [{title}](<{folder}/{FILE}>) | `cargo xtask {command}` | {runs} |\n")
            }
            None => format!("| {title} | `cargo xtask {command}` | not run |\n"),
        };
    }

    /// Adds an experiment's verdicts and main figures, if it has any.
    pub fn sum_up(&mut self, entry: &Entry, runs: &Runs) -> Result<()> {
        let mut section = claims(entry, runs, false)?;
        for figure in entry.figures.iter().filter(|figure| figure.main) {
            section += &picture(figure, &format!("{}/", entry.name()));
        }
        if !section.is_empty() {
            let (title, name) = (escape_markdown(entry.experiment.title()), entry.name());
            write!(self.sections, "\n## [{title}](<{name}/{FILE}>)\n{section}")?;
        }
        Ok(())
    }

    pub fn to_markdown(&self) -> String {
        let header = "\n| Experiment | Command | Runs made |\n|---|---|---|\n";
        [INTRODUCTION, header, &self.list, &self.sections].concat()
    }
}

/// An experiment's page, around its tables. `own` are its runs, unless it only borrows.
pub fn of_experiment(entry: &Entry, own: Option<&Runs>, tables: &str) -> Result<String> {
    let experiment = &entry.experiment;
    let mut page = format!(
        "# {}\n\n`cargo xtask {} {}` makes this page. [All results](../{FILE}).\n\n{}\n",
        escape_markdown(experiment.title()),
        experiment.command(),
        entry.name(),
        experiment.description()
    );
    let Some(runs) = own else {
        return Ok(page + tables);
    };
    page += &claims(entry, runs, true)?;
    page.extend(entry.figures.iter().map(|figure| picture(figure, "")));
    write!(
        page,
        "{tables}\nEvery run is in [{0}]({0}).\n",
        Record::FILE
    )?;
    Ok(page)
}

fn claims(entry: &Entry, runs: &Runs, in_full: bool) -> Result<String> {
    if entry.claims.is_empty() {
        return Ok(String::new());
    }
    let mut text = format!(
        "\n| The paper's claim | Verdict | Evidence at profile {} |\n|---|---|---|\n",
        runs.first("profile")?
    );
    for claim in &entry.claims {
        let judgement = claim.judge(runs)?;
        let evidence = if in_full {
            judgement.in_full()
        } else {
            judgement.in_a_line()
        };
        let (claim, evidence) = (escape_markdown(&claim.text), escape_markdown(&evidence));
        writeln!(
            text,
            "| {claim} | **{}** | {evidence} |",
            judgement.verdict()
        )?;
    }
    Ok(text)
}

fn picture(figure: &Figure, folder: &str) -> String {
    let title = escape_markdown(&figure.title);
    format!("\n![{title}](<{folder}{}.svg>)\n", figure.name)
}
