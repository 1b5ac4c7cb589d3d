//! The experiment files of one folder.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use deepdfa_harness::{Command, Experiment, Profile};

use crate::presentation::{Claim, Figure, Runs, Table};

/// Every experiment, in the order of `position`.
pub struct Catalog {
    pub entries: Vec<Entry>,
    /// The folder's `introduction.md`, which opens the page of all results.
    pub introduction: String,
    /// Whether these are the repository's own experiments.
    pub is_the_projects: bool,
}

/// An experiment, and how its results are shown.
pub struct Entry {
    pub experiment: Experiment,
    /// The arguments of `cargo xtask` that run it.
    pub command: String,
    pub tables: Vec<Table>,
    pub figures: Vec<Figure>,
    pub claims: Vec<Claim>,
}

impl Catalog {
    /// Loads and checks every file, so that a mistake shows before the runs and not after them.
    pub fn load(folder: &Path, is_the_projects: bool) -> Result<Self> {
        let mut entries = Vec::new();
        for file in
            fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?
        {
            let path = file?.path();
            let is_hidden = path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if path.extension().is_some_and(|ending| ending == "toml") && !is_hidden {
                let experiment = Experiment::load(&path)?;
                let flag = if is_the_projects {
                    ""
                } else {
                    " --experiments DIR"
                };
                entries.push(Entry {
                    command: format!("{} {}{flag}", experiment.command(), experiment.name()),
                    tables: experiment.tables()?,
                    figures: experiment.figures()?,
                    claims: experiment.claims()?,
                    experiment,
                });
            }
        }
        entries.sort_by_key(|entry| (entry.experiment.position(), entry.name().to_owned()));
        let path = folder.join("introduction.md");
        let text = path.exists().then(|| fs::read_to_string(&path)).transpose();
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        let introduction = text
            .map(|text| format!("{}\n\n", text.trim()))
            .unwrap_or_default();
        let catalog = Self {
            entries,
            introduction,
            is_the_projects,
        };
        for entry in &catalog.entries {
            let file = folder.join(format!("{}.toml", entry.name()));
            catalog
                .check(entry)
                .with_context(|| file.display().to_string())?;
        }
        Ok(catalog)
    }

    /// The experiment of this name, or with `all` each one that the command runs.
    pub fn named(&self, command: Command, name: &str) -> Result<Vec<&Entry>> {
        let entries = self
            .entries
            .iter()
            .filter(|entry| entry.experiment.command() == command);
        let named: Vec<_> = entries
            .clone()
            .filter(|entry| name == "all" || name == entry.name())
            .collect();
        if named.is_empty() {
            let names: Vec<_> = entries.map(Entry::name).chain(["all"]).collect();
            bail!(
                "`{command}` has no experiment `{name}`: choose from {}",
                names.join(", ")
            );
        }
        Ok(named)
    }

    /// The experiments whose runs these show, each once.
    pub fn sources(&self, shown: &[&Entry]) -> Vec<&Experiment> {
        let names: HashSet<_> = shown.iter().flat_map(|entry| entry.sources()).collect();
        let experiments = self.entries.iter().map(|entry| &entry.experiment);
        experiments
            .filter(|experiment| names.contains(experiment.name()))
            .collect()
    }

    /// Each method of any experiment, once. Its position here is its colour in every figure.
    pub fn methods(&self) -> Result<Vec<String>> {
        let mut methods = Vec::new();
        for entry in &self.entries {
            let planned = entry.experiment.planned(Profile::Paper)?;
            methods.extend(
                planned
                    .into_iter()
                    .map(|job| job.series.unwrap_or(job.method)),
            );
        }
        let mut seen = HashSet::new();
        methods.retain(|method| seen.insert(method.clone()));
        Ok(methods)
    }

    fn check(&self, entry: &Entry) -> Result<()> {
        let main = entry.tables.iter().filter(|table| table.main);
        let in_full = Vec::from_iter(main.map(Table::name_in_full));
        let mut taken = HashSet::from(["runs", "README"]);
        for name in (entry.tables.iter().map(|table| &*table.name))
            .chain(in_full.iter().map(String::as_str))
        {
            check_file_name(name)?;
            ensure!(
                taken.insert(name),
                "the `name` {name:?} is taken: give each table its own"
            );
        }
        taken.clear();
        for name in entry.figures.iter().map(|figure| figure.name.as_str()) {
            check_file_name(name)?;
            ensure!(taken.insert(name), "two figures have the `name` {name:?}");
        }
        for source in entry.sources() {
            let Some(other) = self.entries.iter().find(|other| other.name() == source) else {
                let names: Vec<_> = self.entries.iter().map(Entry::name).collect();
                bail!(
                    "unknown experiment `{source}` in `from`, expected one of {}",
                    names.join(", ")
                );
            };
            let planned = other.experiment.planned(Profile::Paper)?;
            ensure!(
                !planned.is_empty(),
                "`{source}` needs [[problems]] and [[methods]]"
            );
            let planned = Runs::new(&planned)?;
            for table in entry
                .tables
                .iter()
                .filter(|table| entry.source_of(table) == source)
            {
                table
                    .check(&planned)
                    .with_context(|| format!("table `{}`", table.name))?;
            }
            if source == entry.name() {
                for figure in &entry.figures {
                    figure
                        .check(&planned)
                        .with_context(|| format!("figure `{}`", figure.name))?;
                }
                for claim in &entry.claims {
                    claim
                        .check(&planned)
                        .with_context(|| format!("claim {:?}", claim.text))?;
                }
            }
        }
        Ok(())
    }
}

fn check_file_name(name: &str) -> Result<()> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    ensure!(
        !name.is_empty() && name.chars().all(is_plain),
        "the `name` {name:?} names a file, so it takes only letters, digits, `-` and `_`"
    );
    Ok(())
}

impl Entry {
    pub fn name(&self) -> &str {
        self.experiment.name()
    }

    /// The experiment whose runs a table shows.
    pub fn source_of<'a>(&'a self, table: &'a Table) -> &'a str {
        table.from.as_deref().unwrap_or(self.name())
    }

    /// Those of its tables, and itself unless all that it shows is borrowed.
    fn sources(&self) -> Vec<&str> {
        let mut sources: Vec<_> = self
            .tables
            .iter()
            .map(|table| self.source_of(table))
            .collect();
        if sources.is_empty() || !self.figures.is_empty() || !self.claims.is_empty() {
            sources.push(self.name());
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }
}
