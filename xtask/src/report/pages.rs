//! The Markdown pages: one for each experiment, and one with the main tables and figures of all.

use std::fmt::Write;

use anyhow::Result;
use deepdfa_harness::Record;

use crate::catalog::Entry;
use crate::presentation::markup::escape_markdown;
use crate::presentation::{Drawn, Figure, Picture, Runs};

pub const FILE: &str = "README.md";
const OVERVIEW_MARK: &str = "`cargo xtask report` draws these pages";
const PAGE_MARK: &str = "` makes this page.";

/// Whether the text is one of these pages, and no file of the user's.
pub fn is_drawn(text: &str) -> bool {
    text.contains(OVERVIEW_MARK) || text.contains(PAGE_MARK)
}

/// What one experiment has to show.
pub struct Exhibits<'a> {
    pub entry: &'a Entry,
    /// Its runs, unless it only borrows.
    pub runs: Option<&'a Runs>,
    /// One for each of its tables, unless the runs are missing.
    pub tables: Vec<Option<Drawn>>,
    pub figures: Vec<(&'a Figure, Picture)>,
}

/// The page that sums up the others.
#[derive(Default)]
pub struct Overview {
    sections: String,
    list: String,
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

    /// Adds an experiment's main tables and figures and its verdicts, if it has any.
    pub fn sum_up(&mut self, exhibits: &Exhibits<'_>) -> Result<()> {
        let (entry, mut section) = (exhibits.entry, exhibits.tables_as_published());
        let main = exhibits.figures.iter().filter(|(figure, _)| figure.main);
        section += &pictures(main, &format!("{}/", entry.name()));
        section += &exhibits.claims(false)?;
        if !section.is_empty() {
            let (title, name) = (escape_markdown(entry.experiment.title()), entry.name());
            write!(self.sections, "\n## [{title}](<{name}/{FILE}>)\n{section}")?;
        }
        Ok(())
    }

    pub fn to_markdown(&self, introduction: &str) -> String {
        let Self { sections, list } = self;
        format!(
            "# Results\n\n{introduction}{OVERVIEW_MARK} from each `runs.csv`, so edits here are lost.\n{sections}\n\
             ## Every experiment\n\n| Experiment | Command | Runs made |\n|---|---|---|\n{list}"
        )
    }
}

impl Exhibits<'_> {
    pub fn has_page(&self) -> bool {
        self.runs.is_some() || self.tables.iter().any(Option::is_some)
    }

    pub fn page(&self) -> Result<String> {
        let (entry, experiment) = (self.entry, &self.entry.experiment);
        let mut page = format!(
            "# {}\n\n`cargo xtask {}{PAGE_MARK} [All results](../{FILE}).\n\n{}\n",
            escape_markdown(experiment.title()),
            entry.command,
            experiment.description()
        );
        page += &self.tables_as_published();
        page += &self.claims(true)?;
        page += &pictures(self.figures.iter(), "");
        for (table, drawn) in entry.tables.iter().zip(&self.tables) {
            let (title, source) = (escape_markdown(&table.title), entry.source_of(table));
            page += &match drawn {
                Some(drawn) => format!("\n{}", drawn.full.to_markdown()),
                None => format!("\n**{title}**: not run. It needs the runs of `{source}`.\n"),
            };
        }
        if self.runs.is_some() {
            write!(page, "\nEvery run is in [{0}]({0}).\n", Record::FILE)?;
        }
        Ok(page)
    }

    fn tables_as_published(&self) -> String {
        let grids = self
            .tables
            .iter()
            .flatten()
            .flat_map(|drawn| &drawn.as_published);
        grids
            .map(|grid| format!("\n{}", grid.to_markdown()))
            .collect()
    }

    fn claims(&self, in_full: bool) -> Result<String> {
        let Some(runs) = self.runs.filter(|_| !self.entry.claims.is_empty()) else {
            return Ok(String::new());
        };
        let mut text = format!(
            "\n| Claim | Verdict | Evidence at profile {} |\n|---|---|---|\n",
            runs.first("profile")?
        );
        for claim in &self.entry.claims {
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
}

/// A caption leaves out the sentences that an earlier one has.
fn pictures<'a>(figures: impl Iterator<Item = &'a (&'a Figure, Picture)>, folder: &str) -> String {
    let (mut text, mut said) = (String::new(), Vec::new());
    for (figure, Picture { notes, .. }) in figures {
        let mut new = Vec::from_iter(notes.iter().filter(|note| !said.contains(*note)).cloned());
        said.extend_from_slice(&new);
        new.extend((new.len() < notes.len()).then(|| "Otherwise as above.".to_owned()));
        text += &picture(&figure.title, &format!("{folder}{}.svg", figure.name), &new);
    }
    text
}

pub fn picture(title: &str, path: &str, notes: &[String]) -> String {
    let (title, notes) = (escape_markdown(title), escape_markdown(&notes.join(" ")));
    format!("\n![{title}](<{path}>)\n\n**{title}.** {notes}\n")
}
