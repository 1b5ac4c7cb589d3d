//! A table as it was published: its last key goes across, and only the published columns appear.

use anyhow::Result;

use super::{Group, Published, Table, texts_once};
use crate::presentation::key::Filter;
use crate::presentation::markup::Grid;
use crate::presentation::measure::Measure;
use crate::presentation::status::Status;
use crate::presentation::{Runs, notes};

/// Stands in for the full table's count of runs.
const UNFINISHED: &str = "‡";

impl Table {
    pub(super) fn as_published(
        &self,
        published: &Published,
        groups: &[Group],
        all: &Runs,
    ) -> Result<Grid> {
        let (keys, fields) = (self.keys(), self.fields());
        let last = keys.len() - 1;
        let mut grid = Grid {
            title: self.title.clone(),
            header: keys[..last]
                .iter()
                .map(|key| key.title().to_owned())
                .collect(),
            groups: vec![String::new(); last],
            key_columns: last,
            ..Grid::default()
        };
        // Each value of the last key, with the fields that were published for it.
        let mut blocks = Vec::new();
        for first in first_of_each(groups, |group| &group.keys[last..]) {
            let alike = groups
                .iter()
                .filter(|group| group.keys[last] == first.keys[last]);
            let is_published = |&field: &usize| {
                alike
                    .clone()
                    .any(|group| !group.figures[field].1.is_empty())
            };
            let shown = Vec::from_iter((0..fields.len()).filter(is_published));
            let titles = shown
                .iter()
                .map(|&field| short_title(fields[field].measure));
            grid.header.extend(titles.map(String::from));
            grid.groups
                .resize(grid.header.len(), keys[last].label(&first.runs)?);
            blocks.push((&first.keys[last], shown));
        }

        for first in first_of_each(groups, |group| &group.keys[..last]) {
            let labels = keys[..last].iter().map(|key| key.label(&first.runs));
            let mut ours = labels.collect::<Result<Vec<_>>>()?;
            let mut theirs = vec![String::new(); last];
            theirs[last - 1].clone_from(&published.heading);
            for (value, shown) in &blocks {
                let is_here = |group: &&Group| {
                    group.keys[..last] == first.keys[..last] && group.keys[last] == **value
                };
                let width = ours.len() + shown.len();
                if let Some(group) = groups.iter().find(is_here) {
                    ours.extend(marked_cells(group, shown)?);
                    theirs.extend(shown.iter().map(|&field| group.figures[field].1.clone()));
                }
                ours.resize(width, String::new());
                theirs.resize(width, String::new());
            }
            grid.rows.push(ours);
            grid.beneath.push(theirs);
        }

        grid.notes.push("Our figures are above the published ones. Accuracies are in percent, as a mean ± its deviation.".to_owned());
        if !self.best_half.is_empty() {
            grid.notes.push(
                "Ours are of the better half of each target's seeds, on dev accuracy.".to_owned(),
            );
        }
        grid.notes.extend(self.note.clone());
        if grid
            .rows
            .iter()
            .flatten()
            .any(|cell| cell.ends_with(UNFINISHED))
        {
            grid.notes.push(format!(
                "{UNFINISHED} Not every run finished: the full table counts them."
            ));
        }
        let values = published.rows.iter().map(|row| row[last].clone());
        let shown = all.filtered(&Filter::from([(keys[last], values.collect())]))?;
        grid.notes.extend(notes::protocol(&shown, &keys)?);
        Ok(grid)
    }
}

fn short_title(measure: Measure) -> &'static str {
    match measure {
        Measure::TestAccuracy => "Test acc.",
        Measure::Seconds => "Time (s)",
        other => other.title(),
    }
}

fn marked_cells(group: &Group, fields: &[usize]) -> Result<Vec<String>> {
    let mut cells = texts_once(fields.iter().map(|&field| &group.figures[field].0));
    let has_figure = fields
        .first()
        .is_some_and(|&field| group.figures[field].0.mean.is_some());
    if has_figure && group.runs.count(Status::Finished)? < group.runs.len() {
        cells[0] += UNFINISHED;
    }
    Ok(cells)
}

fn first_of_each(groups: &[Group], keys: impl Fn(&Group) -> &[String]) -> Vec<&Group> {
    let mut firsts = Vec::new();
    for group in groups {
        if firsts.iter().all(|&first| keys(first) != keys(group)) {
            firsts.push(group);
        }
    }
    firsts
}
