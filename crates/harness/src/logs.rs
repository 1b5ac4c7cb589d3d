//! Logs that need no labels: traces to learn from, and normal and anomalous ones to test on.

use std::path::PathBuf;

use deepdfa_automata::Kind;
use deepdfa_datasets::Traces;
use deepdfa_formats::{Format, ReadOptions, Splitting, read_path, read_paths};
use rand::seq::SliceRandom;

use crate::digest;
use crate::error::Cause;
use crate::problem::Files;

/// The training traces, the test traces, and how many normal traces each one of those stands for.
pub(crate) fn read(
    files: &Files,
    instance: usize,
    path: impl Fn(&str) -> PathBuf,
) -> Result<(Traces, Traces, f64), Cause> {
    let mut options = ReadOptions::default();
    let kind = if files.are_for_rules {
        Kind::Rules
    } else {
        Kind::Pdfa
    };
    (options.kind, options.ignore_labels) = (Some(kind), !files.are_for_rules);
    options.join_files = Some(false);
    if files.characters {
        (options.format, options.header) = (Some(Format::Table), Some(false));
        (options.separator, options.splitting) = (Some(b'\t'), Some(Splitting::Chars));
    }
    let test = files.test.as_deref().ok_or("a log needs a `test` file")?;
    let mut paths = Vec::from_iter(
        [test]
            .into_iter()
            .chain(files.anomalies.as_deref())
            .map(&path),
    );
    let mut train = read_path(path(&files.train), &options)?.traces;
    let normal = read_path(&paths[0], &options)?.traces.len();
    let mut all = read_paths(&paths, &options)?.traces;
    let (anomalies, mut rng) = (normal..all.len(), digest::rng(&(&files.train, instance)));
    let mut shuffled = |mut positions: Vec<usize>| {
        if files.reshuffled {
            positions.shuffle(&mut rng);
        }
        positions
    };
    let [good, bad] = if let Some(split) = files.split {
        // The files have the same cases, and an anomaly is one only where it differs.
        let order = shuffled(Vec::from_iter(0..normal));
        let (first, rest) = order.split_at(split.min(normal));
        train = train.select(first.iter().copied().filter(|&at| at < train.len()));
        let is_changed =
            |&at: &usize| anomalies.contains(&at) && all.word(at) != all.word(at - normal);
        [
            rest.to_vec(),
            rest.iter()
                .map(|at| normal + at)
                .filter(is_changed)
                .collect(),
        ]
    } else if files.reshuffled {
        paths.push(path(&files.train));
        all = read_paths(&paths, &options)?.traces;
        let mut good = shuffled((0..normal).chain(anomalies.end..all.len()).collect());
        let mut bad = shuffled(anomalies.clone().collect());
        let hidden = ((files.hidden * train.len() as f64).round() as usize).min(bad.len());
        let seen = good.split_off(normal).into_iter().skip(hidden);
        train = all.select(seen.chain(bad.drain(..hidden)));
        [good, bad]
    } else if files.are_for_rules {
        let is_changed = |&at: &usize| all.word(at) != all.word(at - normal);
        [
            (0..normal).collect(),
            anomalies.clone().filter(is_changed).collect(),
        ]
    } else {
        [(0..normal).collect(), anomalies.clone().collect()]
    };
    anomalies.for_each(|index| all.set_label(index, Some(false)));
    let weight = files
        .normal_population
        .map_or(1.0, |own| own as f64 / good.len() as f64);
    Ok((train, all.select([good, bad].concat()), weight))
}
