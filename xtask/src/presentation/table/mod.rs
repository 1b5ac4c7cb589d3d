//! A `[[tables]]` entry, and the table that it makes of some runs.

mod csv;
mod published_layout;

use anyhow::{Result, ensure};
use serde::Deserialize;
use toml::Value;

use super::key::{Filter, Key, check_filter, is_same};
use super::markup::Grid;
use super::measure::{Measure, Summary};
use super::{Runs, notes};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    #[serde(default = "default_name")]
    pub name: String,
    pub title: String,
    /// The experiment whose runs it shows, if not this one.
    pub from: Option<String>,
    #[serde(default, rename = "where")]
    filter: Filter,
    rows: Vec<Key>,
    /// Repeats the columns for each value of this key.
    across: Option<Key>,
    /// Measures of the better half of each target's seeds. They come before `columns`.
    #[serde(default)]
    best_half: Vec<Measure>,
    columns: Vec<Measure>,
    published: Option<Published>,
    note: Option<String>,
    /// Whether it is also drawn as it was published, for the page of all results.
    #[serde(default)]
    pub main: bool,
}

/// A table in each of its forms.
pub struct Drawn {
    pub full: Grid,
    /// Of a `main` table.
    pub as_published: Option<Grid>,
    /// With a number in each cell.
    pub csv: String,
}

/// Other people's figures, as they printed them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Published {
    heading: String,
    columns: Vec<Measure>,
    /// The table's keys, then a text for each column.
    rows: Vec<Vec<Value>>,
}

fn default_name() -> String {
    "table".to_owned()
}

/// One measure of a table.
#[derive(Clone, Copy)]
struct Field {
    measure: Measure,
    best_half: bool,
    /// Its position in the published rows, if they have it.
    published: Option<usize>,
}

/// The runs that share all of a table's keys.
struct Group {
    runs: Runs,
    keys: Vec<String>,
    /// For each field, ours and the published text.
    figures: Vec<(Summary, String)>,
}

impl Table {
    pub fn check(&self, planned: &Runs) -> Result<()> {
        let keys = self.keys();
        ensure!(
            !self.rows.is_empty() && !self.fields().is_empty(),
            "it needs `rows` and `columns`"
        );
        ensure!(
            is_distinct(&keys) && is_distinct(&self.columns) && is_distinct(&self.best_half),
            "it lists a key or a column twice"
        );
        check_filter(&self.filter, planned)?;
        ensure!(
            !self.main || self.published.is_some() && keys.len() >= 2,
            "`main` needs `published`, and two keys, of which the last goes across"
        );
        let Some(published) = &self.published else {
            return Ok(());
        };
        for measure in &published.columns {
            let is_shown = self.fields().iter().any(|field| field.measure == *measure);
            ensure!(
                is_shown,
                "`{measure}` is published, and is not one of the table's columns"
            );
        }
        for row in &published.rows {
            ensure!(
                row.len() == keys.len() + published.columns.len()
                    && row[keys.len()..].iter().all(Value::is_str),
                "the published row {} needs {} keys, then {} figures in quotes",
                Value::Array(row.clone()),
                keys.len(),
                published.columns.len()
            );
        }
        for (position, key) in keys.iter().enumerate() {
            let mut values: Vec<_> = published.rows.iter().map(|row| &row[position]).collect();
            values.dedup();
            values
                .into_iter()
                .try_for_each(|value| key.check(value, planned))?;
        }
        Ok(())
    }

    pub fn draw(&self, runs: &Runs) -> Result<Drawn> {
        let all = runs.filtered(&self.filter)?;
        let shown = if self.is_of_data() {
            all.clone()
        } else {
            all.chosen_on_dev(&self.keys())?
        };
        let groups = shown
            .split(&self.keys())?
            .into_iter()
            .map(|runs| self.group(runs));
        let groups = groups.collect::<Result<Vec<_>>>()?;

        let with_variant = !self.is_of_data() && notes::has_choice(&all, &self.keys())?;
        let mut grid = self.grid(&shown, &groups, with_variant)?;
        grid.notes.extend(self.note.clone());
        if !self.is_of_data() {
            grid.notes.extend(notes::protocol(&all, &self.keys())?);
            grid.notes.extend(self.legend(&shown)?);
        }
        let published = self.published.as_ref().filter(|_| self.main);
        let as_published = published.map(|published| self.as_published(published, &groups, &all));
        Ok(Drawn {
            full: grid,
            as_published: as_published.transpose()?,
            csv: self.csv(&groups)?,
        })
    }

    /// The file name of a `main` table's full form.
    pub fn name_in_full(&self) -> String {
        format!("{}-full", self.name)
    }

    fn keys(&self) -> Vec<Key> {
        self.rows.iter().copied().chain(self.across).collect()
    }

    fn is_of_data(&self) -> bool {
        self.fields().iter().all(|field| field.measure.is_of_data())
    }

    /// A published figure stands beside the first column of its measure.
    fn fields(&self) -> Vec<Field> {
        let field = |measure: Measure, best_half: bool| {
            let is_first = best_half || !self.best_half.contains(&measure);
            let published = self.published.as_ref().filter(|_| is_first);
            Field {
                measure,
                best_half,
                published: published
                    .and_then(|p| p.columns.iter().position(|&other| other == measure)),
            }
        };
        let best = self.best_half.iter().map(|&measure| field(measure, true));
        best.chain(self.columns.iter().map(|&measure| field(measure, false)))
            .collect()
    }

    fn group(&self, runs: Runs) -> Result<Group> {
        let keys = self
            .keys()
            .into_iter()
            .map(|key| Ok(runs.first(&key.to_string())?.to_owned()));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let mut rows = self.published.iter().flat_map(|published| &published.rows);
        let row = rows.find(|row| {
            row.iter()
                .zip(&keys)
                .all(|(value, key)| is_same(value, key))
        });

        // With no automaton there is no better half, and every run's fate is told.
        let best = if self.best_half.is_empty() || Measure::States.values(&runs)?.is_empty() {
            runs.clone()
        } else {
            runs.best_half()?
        };
        let mut figures = Vec::new();
        for field in self.fields() {
            let summary = match field {
                _ if field.measure.is_of_data() => field.measure.summary(&runs.datasets()?)?,
                Field {
                    best_half: true, ..
                } => field.measure.summary(&best)?,
                _ => field.measure.summary(&runs)?,
            };
            let published = field
                .published
                .and_then(|position| row?[keys.len() + position].as_str());
            figures.push((summary, published.unwrap_or_default().to_owned()));
        }
        Ok(Group {
            runs,
            keys,
            figures,
        })
    }

    fn grid(&self, shown: &Runs, groups: &[Group], with_variant: bool) -> Result<Grid> {
        let blocks = shown.split(self.across.as_slice())?;
        let headings = self.headings(with_variant);
        let mut header: Vec<_> = self.rows.iter().map(|key| key.title().to_owned()).collect();
        let mut column_groups = vec![String::new(); header.len()];
        for block in &blocks {
            let prefix = self.across.map(|key| key.label(block)).transpose()?;
            header.extend_from_slice(&headings);
            column_groups.resize(header.len(), prefix.unwrap_or_default());
        }

        let mut rows: Vec<(&[String], Vec<String>)> = Vec::new();
        for group in groups {
            let keys = &group.keys[..self.rows.len()];
            let row = rows
                .iter()
                .position(|row| row.0 == keys)
                .unwrap_or(rows.len());
            if row == rows.len() {
                let mut cells = self
                    .rows
                    .iter()
                    .map(|key| key.label(&group.runs))
                    .collect::<Result<Vec<_>>>()?;
                cells.resize(header.len(), String::new());
                rows.push((keys, cells));
            }
            let block = match self.across.map(|key| key.to_string()) {
                Some(column) => blocks.iter().position(|block| {
                    block.first(&column).ok() == group.keys.last().map(String::as_str)
                }),
                None => None,
            };
            let start = self.rows.len() + headings.len() * block.unwrap_or(0);
            rows[row].1.splice(
                start..start + headings.len(),
                self.cells(group, with_variant)?,
            );
        }
        Ok(Grid {
            title: self.title.clone(),
            header,
            groups: column_groups,
            rows: rows.into_iter().map(|(_, cells)| cells).collect(),
            key_columns: self.rows.len(),
            ..Grid::default()
        })
    }

    fn headings(&self, with_variant: bool) -> Vec<String> {
        let mut headings = Vec::new();
        headings.extend(with_variant.then(|| "Chosen".to_owned()));
        headings.extend((!self.is_of_data()).then(|| "Runs".to_owned()));
        for field in self.fields() {
            let suffix = if field.best_half { ", best half" } else { "" };
            headings.push(format!("{}{suffix}", field.measure.title()));
            headings.extend(
                field
                    .published
                    .and(self.published.as_ref())
                    .map(|published| published.heading.clone()),
            );
        }
        headings
    }

    /// One for each of the headings.
    fn cells(&self, group: &Group, with_variant: bool) -> Result<Vec<String>> {
        let mut cells = Vec::new();
        if with_variant {
            let (made, label) = (group.runs.made()?, group.runs.first("label")?);
            let mut variants = made.distinct("variant")?;
            variants.retain(|&variant| variant != label);
            cells.push(variants.join(", "));
        }
        if !self.is_of_data() {
            cells.push(group.runs.tally()?);
        }
        let texts = texts_once(group.figures.iter().map(|figure| &figure.0));
        for (field, (ours, (_, published))) in self
            .fields()
            .iter()
            .zip(texts.into_iter().zip(&group.figures))
        {
            cells.push(ours);
            cells.extend(field.published.map(|_| published.clone()));
        }
        Ok(cells)
    }

    fn legend(&self, shown: &Runs) -> Result<Vec<String>> {
        let mut legend = vec![
            "Accuracies are in percent. A mean ± its deviation is over the runs that gave an automaton.".to_owned(),
        ];
        if !self.best_half.is_empty() {
            legend.push(
                "Best half: of each target's seeds, by dev accuracy and then training accuracy."
                    .to_owned(),
            );
        }
        legend.extend(
            self.fields()
                .iter()
                .filter_map(|field| field.measure.explanation()),
        );
        legend.extend(notes::marks(shown)?);
        legend.extend(notes::provenance(shown)?);
        Ok(legend)
    }
}

/// Why there is no automaton is said in the first cell, and not in every one.
fn texts_once<'a>(figures: impl Iterator<Item = &'a Summary>) -> Vec<String> {
    let mut texts = Vec::new();
    for figure in figures {
        let is_repeat =
            figure.mean.is_none() && !figure.text.is_empty() && texts.contains(&figure.text);
        texts.push(if is_repeat {
            "–".to_owned()
        } else {
            figure.text.clone()
        });
    }
    texts
}

fn is_distinct<T: PartialEq>(items: &[T]) -> bool {
    (0..items.len()).all(|index| !items[..index].contains(&items[index]))
}
