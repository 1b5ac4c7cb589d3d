//! A `[[tables]]` entry, and the table that it makes of some runs.

use anyhow::{Result, ensure};
use polars::prelude::*;
use serde::Deserialize;
use toml::Value;

use super::key::{Filter, Key, check_filter, is_same};
use super::markup::Grid;
use super::measure::{Measure, Summary};
use super::status::MARKS;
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

    /// The table for people, and as CSV with a number in each cell.
    pub fn draw(&self, runs: &Runs) -> Result<(Grid, String)> {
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
        Ok((grid, self.csv(&groups)?))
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

        let best = if self.best_half.is_empty() {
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
        for block in &blocks {
            let prefix = self.across.map(|key| key.label(block)).transpose()?;
            let prefixed = |heading: &String| {
                prefix
                    .as_ref()
                    .map_or(heading.clone(), |prefix| format!("{prefix}: {heading}"))
            };
            header.extend(headings.iter().map(prefixed));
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
            rows: rows.into_iter().map(|(_, cells)| cells).collect(),
            key_columns: self.rows.len(),
            notes: Vec::new(),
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
        for (field, (ours, published)) in self.fields().iter().zip(&group.figures) {
            cells.push(ours.text.clone());
            cells.extend(field.published.map(|_| published.clone()));
        }
        Ok(cells)
    }

    fn legend(&self, shown: &Runs) -> Result<Vec<String>> {
        let mut legend = vec![
            "Accuracies are in percent. A mean ± its deviation is over the runs that gave an automaton.".to_owned(),
        ];
        if !self.best_half.is_empty() {
            legend.push("Best half: of each target's seeds, by dev accuracy.".to_owned());
        }
        legend.extend(
            self.fields()
                .iter()
                .filter_map(|field| field.measure.explanation()),
        );
        legend.extend(notes::marks(shown)?);
        let programs = shown.distinct("program")?;
        legend
            .extend((!programs.is_empty()).then(|| format!("Program {}.", programs.join(" and "))));
        Ok(legend)
    }

    fn csv(&self, groups: &[Group]) -> Result<String> {
        let mut columns = Vec::new();
        let texts = |name: String, texts: Vec<String>| {
            let cells: Vec<_> = texts
                .into_iter()
                .map(|text| Some(text).filter(|text| !text.is_empty()))
                .collect();
            Column::new(name.into(), cells)
        };
        let of_runs = |name: String, text: &dyn Fn(&Runs) -> Result<String>| -> Result<Column> {
            Ok(texts(
                name,
                groups
                    .iter()
                    .map(|group| text(&group.runs))
                    .collect::<Result<_>>()?,
            ))
        };
        for key in self.keys() {
            columns.push(of_runs(key.to_string(), &|runs| {
                Ok(runs.first(&key.to_string())?.to_owned())
            })?);
        }
        if !self.is_of_data() {
            columns.push(of_runs("variants".to_owned(), &|runs| {
                Ok(runs.made()?.distinct("variant")?.join("; "))
            })?);
            columns.push(of_runs("runs".to_owned(), &|runs| {
                Ok(runs.made()?.len().to_string())
            })?);
            for mark in MARKS {
                columns.push(of_runs(mark.status.to_string(), &|runs| {
                    Ok(runs.count(mark.status)?.to_string())
                })?);
            }
        }
        for (index, field) in self.fields().iter().enumerate() {
            let name = format!(
                "{}{}",
                field.measure,
                if field.best_half { "_best_half" } else { "" }
            );
            let figures = groups.iter().map(|group| &group.figures[index]);
            let (means, deviations): (Vec<_>, Vec<_>) = figures
                .clone()
                .map(|(ours, _)| (ours.mean, ours.deviation))
                .unzip();
            columns.push(Column::new(name.as_str().into(), means));
            if !field.measure.is_yes_or_no() {
                columns.push(Column::new(format!("{name}_deviation").into(), deviations));
            }
            if field.published.is_some() {
                columns.push(texts(
                    format!("{name}_published"),
                    figures.map(|(_, text)| text.clone()).collect(),
                ));
            }
        }
        let mut csv = Vec::new();
        CsvWriter::new(&mut csv).finish(&mut DataFrame::new(groups.len(), columns)?)?;
        Ok(String::from_utf8(csv)?)
    }
}

fn is_distinct<T: PartialEq>(items: &[T]) -> bool {
    (0..items.len()).all(|index| !items[..index].contains(&items[index]))
}
