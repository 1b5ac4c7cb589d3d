//! A method as an experiment file describes it.

use std::collections::BTreeSet;
use std::sync::Arc;

use deepdfa::methods::{self, AnyLearner};
use deepdfa_learner::{Run, SettingError};
use serde::Deserialize;
use toml::{Table, Value};

use crate::detectors::{DETECTORS, Detector};
use crate::error::Cause;
use crate::expand::Expanded;
use crate::limits::Limits;
use crate::peer::PEERS;
use crate::problem::Problem;

/// One learner with one set of settings, and how to run it.
pub(crate) struct Method {
    pub name: &'static str,
    pub label: String,
    pub variant: String,
    /// Sets it apart from the other entries of its learner, in tables, claims and figures.
    pub series: Option<String>,
    pub addition: bool,
    /// It is given each distinct word once, under its majority label.
    pub majority_labels: bool,
    /// Its automaton counts only if its network fitted the training traces.
    pub must_fit: bool,
    pub runner: Runner,
    /// As JSON, with our learners' defaults filled in.
    pub settings: String,
    /// With 0, the method is listed as not run.
    pub seeds: usize,
    pub limits: Limits,
    pub threads: usize,
    groups: Option<Vec<String>>,
    /// It runs on only so many of each problem's instances.
    instances: Option<usize>,
}

pub(crate) enum Runner {
    Learner(AnyLearner),
    Detector(Detector),
    /// Another tool, in a process of its own.
    Peer,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    label: Option<String>,
    variant: Option<String>,
    series: Option<String>,
    #[serde(default)]
    addition: bool,
    #[serde(default)]
    majority_labels: bool,
    #[serde(default)]
    must_fit: bool,
    instances: Option<usize>,
    #[serde(default)]
    settings: methods::Settings,
    seeds: Option<usize>,
    time_limit: f64,
    memory_limit_mb: Option<usize>,
    threads: Option<usize>,
    groups: Option<Vec<String>>,
    #[serde(rename = "cases")]
    _cases: Option<Expanded>,
    #[serde(rename = "vary")]
    _vary: Option<Expanded>,
    #[serde(rename = "standard")]
    _standard: Option<Expanded>,
    #[serde(rename = "quick")]
    _quick: Option<Expanded>,
}

impl Method {
    pub fn new(table: Table) -> Result<Self, Cause> {
        let entry: Entry = Value::Table(table).try_into()?;
        let detector = DETECTORS
            .iter()
            .find(|detector| detector.name == entry.name);
        let (name, title, runner) = match (PEERS.iter().find(|peer| peer.0 == entry.name), detector)
        {
            (Some(&(name, title)), _) => (name, title, Runner::Peer),
            (_, Some(&detector)) => (detector.name, detector.title, Runner::Detector(detector)),
            _ => {
                let listed = methods::Method::named(&entry.name)?;
                (
                    listed.name,
                    listed.title,
                    Runner::Learner(listed.learner(&entry.settings)?),
                )
            }
        };
        let label = entry.label.unwrap_or_else(|| title.to_owned());
        let settings = match &runner {
            Runner::Learner(learner) => learner.settings_json.clone(),
            _ => serde_json::to_string(&entry.settings)?,
        };
        let method = Self {
            name,
            variant: entry.variant.unwrap_or_else(|| label.clone()),
            label,
            series: entry.series,
            addition: entry.addition,
            majority_labels: entry.majority_labels,
            must_fit: entry.must_fit,
            instances: entry.instances,
            runner,
            settings,
            seeds: entry.seeds.unwrap_or(1),
            limits: Limits {
                seconds: entry.time_limit,
                megabytes: (entry.memory_limit_mb).unwrap_or(Run::DEFAULT_MEMORY_LIMIT / 1_000_000),
            },
            threads: entry.threads.unwrap_or(1),
            groups: entry.groups,
        };
        // TOML has no null, so one is a number that JSON cannot hold.
        if let Some((name, _)) = entry.settings.iter().find(|(_, value)| value.is_null()) {
            return Err(format!("`{name}` must be a finite number").into());
        }
        SettingError::check("seeds", method.seeds, 0..=10_000)?;
        method.limits.check(method.runner.is_peer())?;
        SettingError::check("threads", method.threads, 1..=1024)?;
        Ok(method)
    }

    /// Whether a record's settings are these. One that an earlier release lacked had its default.
    pub fn has_settings(&self, recorded: &str) -> bool {
        let completed = || {
            let (method, settings) = (
                methods::Method::named(self.name),
                serde_json::from_str(recorded),
            );
            Some(method.ok()?.learner(&settings.ok()?).ok()?.settings_json)
        };
        self.settings == recorded || completed().as_ref() == Some(&self.settings)
    }

    pub fn runs_on(&self, problem: &Problem) -> bool {
        let includes = |groups: &Vec<String>| {
            problem
                .group
                .as_ref()
                .is_some_and(|group| groups.contains(group))
        };
        self.groups.as_ref().is_none_or(includes)
            && self.instances.is_none_or(|count| problem.instance < count)
    }

    /// Fails if `groups` names one that no problem is in.
    pub fn check_groups(&self, problems: &[Arc<Problem>]) -> Result<(), Cause> {
        let known: BTreeSet<_> = problems.iter().flat_map(|problem| &problem.group).collect();
        match self
            .groups
            .iter()
            .flatten()
            .find(|group| !known.contains(group))
        {
            Some(group) => {
                Err(format!("unknown group `{group}`, expected one of {known:?}").into())
            }
            None => Ok(()),
        }
    }
}

impl Runner {
    pub fn is_peer(&self) -> bool {
        matches!(self, Self::Peer)
    }
}
