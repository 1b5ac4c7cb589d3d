//! Run records to tables, figures and a page that shows them all.

mod axis;
mod bench;
mod claim;
mod figure;
mod key;
mod markup;
mod measure;
mod notes;
mod plot;
mod runs;
mod table;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use deepdfa_harness::Record;

use crate::bench::Sample;
use crate::catalog::{Catalog, Entry};
pub use claim::Claim;
pub use figure::Figure;
use markup::escape_markdown;
pub use runs::Runs;
pub use table::Table;

const INTRODUCTION: &str = "\
# Results

`cargo xtask report` draws this page from the `runs.csv` in each folder, so edits here are lost.
The paper is Umili and Capobianco, \"DeepDFA: Automata Learning through Neural Probabilistic
Relaxations\", ECAI 2024, doi:10.3233/FAIA240596. Its figures stand beside ours, and each of its claims
is tested on our runs by the rule beside it. docs/experiments.md explains the protocol and the columns.
";

const DRAWN_ENDINGS: [&str; 4] = ["md", "csv", "tex", "svg"];

/// Every file that the records in one folder give.
pub struct Report {
    folder: PathBuf,
    files: BTreeMap<PathBuf, String>,
}

impl Report {
    pub fn draw(catalog: &Catalog, folder: &Path) -> Result<Self> {
        let mut recorded = HashMap::new();
        for entry in &catalog.entries {
            let path = folder.join(entry.name()).join(Record::FILE);
            if path.exists() {
                let records = Record::read(&path)?;
                ensure!(!records.is_empty(), "{} holds no records", path.display());
                recorded.insert(entry.name(), Runs::new(&records)?);
            }
        }

        let mut report = Self {
            folder: folder.to_owned(),
            files: BTreeMap::new(),
        };
        let mut index = "\n| Experiment | Command | Results |\n|---|---|---|\n".to_owned();
        let mut sections = String::new();
        for entry in &catalog.entries {
            let (name, experiment) = (entry.name(), &entry.experiment);
            let title = escape_markdown(experiment.title());
            let section = report
                .section(entry, &recorded)
                .with_context(|| format!("cannot draw `{name}`"))?;
            let results = if section.is_empty() {
                "not run".to_owned()
            } else {
                write!(
                    sections,
                    "\n## {title}\n\n{}\n{section}",
                    experiment.description()
                )?;
                format!("[{name}/](<{name}/>)")
            };
            writeln!(
                index,
                "| {title} | `cargo xtask {} {name}` | {results} |",
                experiment.command()
            )?;
        }
        let speed = report.bench_section()?;
        let results = if speed.is_empty() {
            "not run"
        } else {
            "[bench/](bench/)"
        };
        writeln!(index, "| Speed | `cargo xtask bench` | {results} |")?;
        sections += &speed;
        let page = [INTRODUCTION, &index, &sections].concat();
        report.files.insert(folder.join("README.md"), page);
        Ok(report)
    }

    /// Draws an experiment's files, and returns its part of the page: nothing if it has no records.
    fn section(&mut self, entry: &Entry, recorded: &HashMap<&str, Runs>) -> Result<String> {
        let (name, mut section) = (entry.name(), String::new());
        let own = recorded.get(name);
        if let Some(runs) = own.filter(|_| !entry.claims.is_empty()) {
            write!(section, "\n{}", claim::to_markdown(&entry.claims, runs)?)?;
        }
        let mut absent = String::new();
        for table in &entry.tables {
            let source = entry.source_of(table);
            let Some(runs) = recorded.get(source) else {
                let title = escape_markdown(&table.title);
                write!(
                    absent,
                    "\n**{title}**: not run. It needs the runs of `{source}`.\n"
                )?;
                continue;
            };
            let (grid, csv) = table
                .draw(runs)
                .with_context(|| format!("table `{}`", table.name))?;
            let markdown = grid.to_markdown();
            write!(section, "\n{markdown}")?;
            for (ending, text) in [("md", markdown), ("csv", csv), ("tex", grid.to_latex())] {
                self.files
                    .insert(self.path(entry, &table.name, ending), text);
            }
        }
        if let Some(runs) = own {
            for figure in &entry.figures {
                let svg = figure
                    .draw(runs)
                    .with_context(|| format!("figure `{}`", figure.name))?;
                self.files
                    .insert(self.path(entry, &figure.name, "svg"), svg);
                let title = escape_markdown(&figure.title);
                write!(section, "\n![{title}](<{name}/{}.svg>)\n", figure.name)?;
            }
            write!(
                section,
                "\nEvery run is in [{0}](<{name}/{0}>).\n",
                Record::FILE
            )?;
        }
        Ok(if section.is_empty() {
            section
        } else {
            section + &absent
        })
    }

    /// Draws the benchmark's files, and returns its part of the page.
    fn bench_section(&mut self) -> Result<String> {
        let folder = self.folder.join(Sample::FOLDER);
        let path = folder.join(Record::FILE);
        if !path.exists() {
            return Ok(String::new());
        }
        let samples = Sample::read(&path)?;
        let mut section = "\n## Speed\n\ndocs/speed.md explains what is measured.\n".to_owned();
        for (name, grid) in [
            ("ratios", bench::ratios(&samples)),
            ("table", bench::table(&samples)),
        ] {
            write!(section, "\n{}", grid.to_markdown())?;
            for (ending, text) in [
                ("md", grid.to_markdown()),
                ("csv", grid.to_csv()?),
                ("tex", grid.to_latex()),
            ] {
                self.files
                    .insert(folder.join(name).with_extension(ending), text);
            }
        }
        self.files
            .insert(folder.join("epoch.svg"), bench::epoch_plot(&samples)?);
        Ok(section + "\n![The time of an epoch](bench/epoch.svg)\n")
    }

    /// The benchmark's ratios as Markdown, if it has been run.
    pub fn bench_ratios(&self) -> Option<&String> {
        self.files
            .get(&self.folder.join(Sample::FOLDER).join("ratios.md"))
    }

    fn path(&self, entry: &Entry, name: &str, ending: &str) -> PathBuf {
        self.folder
            .join(entry.name())
            .join(format!("{name}.{ending}"))
    }

    /// An experiment's tables as Markdown.
    pub fn tables_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a String> {
        let markdown = |table: &Table| self.files.get(&self.path(entry, &table.name, "md"));
        entry.tables.iter().filter_map(markdown)
    }

    pub fn write(&self) -> Result<()> {
        for (path, text) in &self.files {
            let folder = path.parent().unwrap_or(&self.folder);
            fs::create_dir_all(folder)
                .and_then(|()| fs::write(path, text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        eprintln!(
            "The results are in {}",
            self.folder.join("README.md").display()
        );
        Ok(())
    }

    /// Fails if a file differs from what the records give, is missing, or is left over.
    pub fn check(&self) -> Result<()> {
        let is_current = |path, text: &str| {
            fs::read_to_string(path).is_ok_and(|found| found.lines().eq(text.lines()))
        };
        let stale = self
            .files
            .iter()
            .filter(|(path, text)| !is_current(*path, text));
        let mut faults: Vec<_> = stale
            .map(|(path, _)| format!("{} is stale: run `cargo xtask report`", path.display()))
            .collect();
        for path in self.left_over()? {
            faults.push(format!(
                "{} is drawn by no experiment: delete it",
                path.display()
            ));
        }
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(())
    }

    /// Tables and figures that lie beside ours and are not ours.
    fn left_over(&self) -> Result<Vec<PathBuf>> {
        let mut folders: Vec<_> = self.files.keys().filter_map(|path| path.parent()).collect();
        folders.retain(|&folder| folder != self.folder && folder.exists());
        folders.dedup();
        let mut left_over = Vec::new();
        for folder in folders {
            for file in fs::read_dir(folder)? {
                let path = file?.path();
                let looks_drawn = path
                    .extension()
                    .is_some_and(|ending| DRAWN_ENDINGS.iter().any(|drawn| ending == *drawn));
                if looks_drawn && !path.ends_with(Record::FILE) && !self.files.contains_key(&path) {
                    left_over.push(path);
                }
            }
        }
        Ok(left_over)
    }
}
