//! A table for programs, with a number in each cell.

use anyhow::Result;
use polars::prelude::*;

use super::{Group, Table};
use crate::presentation::Runs;
use crate::presentation::status::MARKS;

impl Table {
    pub(super) fn csv(&self, groups: &[Group]) -> Result<String> {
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
