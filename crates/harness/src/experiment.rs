use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs};

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::Profile;
use crate::error::Cause;
use crate::exception::Exception;
use crate::expand::{expand, merge};
use crate::job::Job;
use crate::method::Method;
use crate::problem::Problem;
use crate::{HarnessError, Record};

/// One experiment file, checked at every profile.
#[derive(Debug)]
pub struct Experiment {
    path: PathBuf,
    name: String,
    file: File,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    title: String,
    #[serde(default)]
    description: String,
    command: Command,
    position: Option<u32>,
    extends: Option<String>,
    #[serde(default)]
    every_problem: Table,
    #[serde(default)]
    problems: Vec<Table>,
    #[serde(default)]
    every_method: Table,
    #[serde(default)]
    methods: Vec<Table>,
    #[serde(default)]
    limits: Vec<Table>,
    #[serde(default)]
    tables: Vec<Table>,
    #[serde(default)]
    figures: Vec<Table>,
    #[serde(default)]
    claims: Vec<Table>,
}

/// The command that runs an experiment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// `cargo xtask reproduce`
    Reproduce,
    /// `cargo xtask ablation`
    Ablation,
}

impl Experiment {
    /// Loads `NAME.toml`. With `extends`, it takes its problems and methods from that file beside it.
    pub fn load(path: &Path) -> Result<Self, HarnessError> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut experiment = Self {
            path: path.to_owned(),
            name: name.into_owned(),
            file: File::read(path)?,
        };
        if let Some(base) = &experiment.file.extends {
            let base = File::read(&path.with_file_name(format!("{base}.toml")))?;
            if base.extends.is_some() {
                return Err(experiment.fault("`extends`", "that file extends another itself"));
            }
            experiment.file.inherit(base);
        }
        for profile in [Profile::Paper, Profile::Standard, Profile::Quick] {
            experiment.jobs(profile, false)?;
        }
        Ok(experiment)
    }

    /// The file's name without its ending.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The heading of its results.
    pub fn title(&self) -> &str {
        &self.file.title
    }

    /// The protocol in a few sentences of Markdown.
    pub fn description(&self) -> &str {
        self.file.description.trim()
    }

    /// The command that runs it.
    pub fn command(&self) -> Command {
        self.file.command
    }

    /// Its place among the experiments. Those with none come last.
    pub fn position(&self) -> u32 {
        self.file.position.unwrap_or(u32::MAX)
    }

    /// A record with the outcome "not run" for each job of a profile.
    pub fn planned(&self, profile: Profile) -> Result<Vec<Record>, HarnessError> {
        Ok(self
            .jobs(profile, false)?
            .iter()
            .map(Job::not_run)
            .collect())
    }

    /// The `[[tables]]`, which only the caller understands.
    pub fn tables<T: DeserializeOwned>(&self) -> Result<Vec<T>, HarnessError> {
        self.section("tables", &self.file.tables)
    }

    /// The `[[figures]]`, which only the caller understands.
    pub fn figures<T: DeserializeOwned>(&self) -> Result<Vec<T>, HarnessError> {
        self.section("figures", &self.file.figures)
    }

    /// The `[[claims]]`, which only the caller understands.
    pub fn claims<T: DeserializeOwned>(&self) -> Result<Vec<T>, HarnessError> {
        self.section("claims", &self.file.claims)
    }

    fn section<T: DeserializeOwned>(
        &self,
        name: &str,
        entries: &[Table],
    ) -> Result<Vec<T>, HarnessError> {
        let parse = |(index, entry): (usize, &Table)| {
            let parsed = Value::Table(entry.clone()).try_into();
            parsed.map_err(|error| self.fault(&entry_name(name, index), error))
        };
        entries.iter().enumerate().map(parse).collect()
    }

    /// Every job of a profile, problem by problem. With `files`, problems that name files use them.
    pub(crate) fn jobs(&self, profile: Profile, files: bool) -> Result<Vec<Job>, HarnessError> {
        let problems = self.problems(profile, files)?;
        let (defaults, entries) = (&self.file.every_method, &self.file.methods);
        let methods = self.expanded("methods", defaults, entries, profile, |table| {
            let method = Method::new(table)?;
            // A smaller profile may leave out a group that a method names.
            if profile == Profile::Paper {
                method.check_groups(&problems)?;
            }
            Ok(Arc::new(method))
        })?;

        let mut jobs = Vec::new();
        for problem in &problems {
            for method in methods.iter().filter(|method| method.runs_on(problem)) {
                jobs.extend((0..method.seeds.max(1)).map(|repeat| Job {
                    profile,
                    problem: problem.clone(),
                    method: method.clone(),
                    limits: method.limits,
                    repeat,
                }));
            }
        }
        self.expanded(
            "limits",
            &Table::new(),
            &self.file.limits,
            profile,
            |entry| {
                // A smaller profile may leave its runs out.
                match Exception::apply(entry, &mut jobs)? || profile != Profile::Paper {
                    true => Ok(()),
                    false => Err("no run has this `method`, `problem` and `instance`".into()),
                }
            },
        )?;
        let mut seen = HashSet::new();
        if let Some(twin) = jobs.iter().find(|job| !seen.insert(job.seed())) {
            let cause = format!(
                "two jobs are both `{}`: give the problems different `name`s, or the methods different `variant`s",
                twin.not_run()
            );
            return Err(self.fault("its problems and methods", cause));
        }
        Ok(jobs)
    }

    fn problems(&self, profile: Profile, files: bool) -> Result<Vec<Arc<Problem>>, HarnessError> {
        let (defaults, entries) = (&self.file.every_problem, &self.file.problems);
        let instances = |table| Problem::instances(table, files);
        let problems = self.expanded("problems", defaults, entries, profile, instances)?;
        Ok(problems.into_iter().flatten().map(Arc::new).collect())
    }

    fn expanded<T>(
        &self,
        section: &str,
        defaults: &Table,
        entries: &[Table],
        profile: Profile,
        mut parse: impl FnMut(Table) -> Result<T, Cause>,
    ) -> Result<Vec<T>, HarnessError> {
        let mut parsed = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let fault = |cause| {
                let part = format!("{} at profile {profile}", entry_name(section, index));
                self.fault(&part, cause)
            };
            for table in expand(defaults, entry, profile).map_err(fault)? {
                parsed.push(parse(table).map_err(fault)?);
            }
        }
        Ok(parsed)
    }

    fn fault(&self, part: &str, cause: impl Into<Cause>) -> HarnessError {
        HarnessError::Experiment {
            path: self.path.clone(),
            part: part.to_owned(),
            cause: cause.into(),
        }
    }
}

fn entry_name(section: &str, index: usize) -> String {
    format!("[[{section}]] number {}", index + 1)
}

impl File {
    fn read(path: &Path) -> Result<Self, HarnessError> {
        let text = fs::read_to_string(path).map_err(HarnessError::in_file(path))?;
        toml::from_str(&text).map_err(HarnessError::in_file(path))
    }

    fn inherit(&mut self, base: Self) {
        for (own, mut inherited) in [
            (&mut self.every_problem, base.every_problem),
            (&mut self.every_method, base.every_method),
        ] {
            merge(&mut inherited, std::mem::take(own));
            *own = inherited;
        }
        for (own, inherited) in [
            (&mut self.problems, base.problems),
            (&mut self.methods, base.methods),
        ] {
            if own.is_empty() {
                *own = inherited;
            }
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl std::str::FromStr for Profile {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}
