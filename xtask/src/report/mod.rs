//! Run records to the files of `results/`.

mod bench;
mod pages;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use deepdfa_harness::Record;

use crate::bench::Sample;
use crate::catalog::{Catalog, Entry};
use crate::presentation::Runs;
use crate::presentation::markup::Grid;
use pages::{Exhibits, Overview};

const DRAWN_ENDINGS: [&str; 4] = ["md", "csv", "tex", "svg"];

/// Every file that the records in one folder give.
pub struct Report {
    folder: PathBuf,
    files: BTreeMap<PathBuf, String>,
    /// The tables of each folder.
    tables: HashMap<String, Vec<Grid>>,
}

impl Report {
    /// Fails if a page would replace a file that was not drawn.
    pub fn check_folder(catalog: &Catalog, folder: &Path) -> Result<()> {
        let own = catalog
            .entries
            .iter()
            .map(|entry| folder.join(entry.name()));
        for path in own
            .chain([folder.to_owned()])
            .map(|folder| folder.join(pages::FILE))
        {
            ensure!(
                !path.exists()
                    || fs::read_to_string(&path).is_ok_and(|text| pages::is_drawn(&text)),
                "{} is not a page of results, and would be replaced: give --out a folder of its own",
                path.display()
            );
        }
        Ok(())
    }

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
            tables: HashMap::new(),
        };
        let (mut overview, methods) = (Overview::default(), catalog.methods()?);
        for entry in &catalog.entries {
            let (name, experiment) = (entry.name(), &entry.experiment);
            let exhibits = report
                .draw_experiment(entry, &recorded, &methods)
                .with_context(|| format!("cannot draw `{name}`"))?;
            overview.sum_up(&exhibits)?;
            let (has_page, mut made) = (exhibits.has_page(), String::new());
            if let Some(runs) = exhibits.runs {
                made = format!("{} of {}", runs.made()?.len(), runs.len());
            }
            overview.list(
                experiment.title(),
                &entry.command,
                has_page.then_some(name),
                &made,
            );
        }
        let has_page = report.draw_benchmark()?;
        if has_page || catalog.is_the_projects {
            overview.list("Speed", "bench", has_page.then_some(Sample::FOLDER), "");
        }
        report.files.insert(
            folder.join(pages::FILE),
            overview.to_markdown(&catalog.introduction),
        );
        Ok(report)
    }

    fn draw_experiment<'a>(
        &mut self,
        entry: &'a Entry,
        recorded: &'a HashMap<&str, Runs>,
        methods: &[String],
    ) -> Result<Exhibits<'a>> {
        let name = entry.name();
        let mut exhibits = Exhibits {
            entry,
            runs: recorded.get(name),
            tables: Vec::new(),
            figures: Vec::new(),
        };
        for table in &entry.tables {
            let drawn = recorded
                .get(entry.source_of(table))
                .map(|runs| table.draw(runs));
            let drawn = drawn
                .transpose()
                .with_context(|| format!("table `{}`", table.name))?;
            if let Some(drawn) = &drawn {
                self.add(name, &format!("{}.csv", table.name), drawn.csv.clone());
                if drawn.as_published.is_some() {
                    self.add_table(name, &table.name_in_full(), &drawn.full);
                }
                self.add_table(
                    name,
                    &table.name,
                    drawn.as_published.as_ref().unwrap_or(&drawn.full),
                );
            }
            exhibits.tables.push(drawn);
        }
        if let Some(runs) = exhibits.runs {
            for figure in &entry.figures {
                let picture = figure
                    .draw(runs, methods)
                    .with_context(|| format!("figure `{}`", figure.name))?;
                self.add(name, &format!("{}.svg", figure.name), picture.svg.clone());
                exhibits.figures.push((figure, picture));
            }
        }
        if exhibits.has_page() {
            self.add(name, pages::FILE, exhibits.page()?);
        }
        Ok(exhibits)
    }

    /// Returns whether it has been run.
    fn draw_benchmark(&mut self) -> Result<bool> {
        let path = self.folder.join(Sample::FOLDER).join(Record::FILE);
        if !path.exists() {
            return Ok(false);
        }
        let samples = Sample::read(&path)?;
        let mut page = "# Speed\n\ndocs/speed.md explains what is measured.\n".to_owned();
        for (name, grid) in [
            ("ratios", bench::ratios(&samples)),
            ("table", bench::table(&samples)),
        ] {
            write!(page, "\n{}", grid.to_markdown())?;
            self.add(Sample::FOLDER, &format!("{name}.csv"), grid.to_csv()?);
            self.add_table(Sample::FOLDER, name, &grid);
        }
        let plot = bench::epoch_plot(&samples)?;
        page += &pages::picture("The time of an epoch on one core", "epoch.svg", &plot.notes);
        self.add(Sample::FOLDER, "epoch.svg", plot.svg);
        self.add(Sample::FOLDER, pages::FILE, page);
        Ok(true)
    }

    fn add_table(&mut self, folder: &str, name: &str, grid: &Grid) {
        // Other characters may mean something to LaTeX.
        let plain = folder.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let label = match name {
            "table" => format!("tab:{plain}"),
            _ => format!("tab:{plain}:{name}"),
        };
        self.add(folder, &format!("{name}.md"), grid.to_markdown());
        self.add(folder, &format!("{name}.tex"), grid.to_latex(&label));
        self.tables
            .entry(folder.to_owned())
            .or_default()
            .push(grid.clone());
    }

    fn add(&mut self, folder: &str, file: &str, text: String) {
        self.files.insert(self.folder.join(folder).join(file), text);
    }

    /// The tables of an experiment, or of the benchmark.
    pub fn tables_of(&self, folder: &str) -> &[Grid] {
        self.tables.get(folder).map_or(&[], Vec::as_slice)
    }

    /// Its records, and what is drawn from them.
    pub fn paths_of(&self, folder: &str) -> Vec<PathBuf> {
        let folder = self.folder.join(folder);
        let records = Some(folder.join(Record::FILE)).filter(|path| path.exists());
        let drawn = self.files.keys().filter(|path| path.starts_with(&folder));
        drawn.cloned().chain(records).collect()
    }

    /// The page that sums up every experiment.
    pub fn overview(&self) -> PathBuf {
        self.folder.join(pages::FILE)
    }

    pub fn write(&self) -> Result<()> {
        for (path, text) in &self.files {
            let folder = path.parent().unwrap_or(&self.folder);
            fs::create_dir_all(folder)
                .and_then(|()| fs::write(path, text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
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
