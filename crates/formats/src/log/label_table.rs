//! Labels in a table of their own, joined to the traces by case id.

use std::collections::HashMap;
use std::path::Path;

use deepdfa_datasets::{Origin, message, option};
use foldhash::fast::RandomState;

use super::{File, Log};
use crate::cells::names::as_symbol;
use crate::error::{listed, quoted};
use crate::records::{self, Pace, Record, Source};
use crate::roles::{Names, Role};
use crate::{CaseLabel, Problem, ReadError, ReadOptions, Warning};

impl Log<'_> {
    /// The user's label column is one of this table's.
    pub(super) fn join_labels(&mut self, path: &Path) -> Result<(), ReadError> {
        let mut ids = HashMap::<String, Vec<usize>, RandomState>::default();
        for (at, trace) in self.traces.iter().enumerate() {
            if let Origin::Id(id) = &trace.origin {
                ids.entry(as_symbol(id).into_owned()).or_default().push(at);
            }
        }
        let Some(example) = ids.keys().min().cloned() else {
            return Err(Problem::Unfit(message![
                "the traces have no ids by which to find these labels: name theirs with ",
                option("case_column")
            ])
            .into());
        };
        let (names, rows) = self.read_label_table(path, |id| ids.contains_key(&*as_symbol(id)))?;
        let first = rows.first().ok_or_else(Problem::no_traces)?;
        let (case, label) = self
            .label_columns(&names, &rows, |id| ids.contains_key(&*as_symbol(id)))
            .map_err(|problem| problem.at(first.line))?;
        if let Some(schema) = self.schema.as_mut().filter(|_| !names[label].is_empty()) {
            schema
                .columns
                .insert(Role::Label.name().to_owned(), vec![names[label].clone()]);
        }

        self.labels.path = Some(path.to_owned());
        let takes_last = self.case_label() == Some(CaseLabel::Last);
        let (mut is_matched, mut unused) = (vec![false; self.traces.len()], Vec::new());
        for row in &rows {
            let Some(traces) = ids.get(&*as_symbol(row.cell(case))) else {
                unused.push(row.cell(case));
                continue;
            };
            let label = self
                .labels
                .number(row.cell(label), Some(row.line))
                .map_err(|problem| problem.at(row.line))?;
            for &trace in traces {
                is_matched[trace] = true;
                let own = &mut self.traces[trace].label;
                own.take_if(|_| label.is_some() && takes_last);
                label
                    .into_iter()
                    .for_each(|label| self.labels.state(trace, own, label, row.line));
            }
        }
        if !is_matched.contains(&true) {
            let cause = message![
                "no id here is that of a trace: these are like ",
                quoted(unused[0]),
                ", and the traces' like ",
                quoted(&example)
            ];
            return Err(Problem::Unfit(cause).into());
        }
        let unmatched = || {
            self.traces
                .iter()
                .zip(&is_matched)
                .filter(|own| !own.1)
                .map(|own| &own.0.origin)
        };
        let lacking = unmatched().find_map(|origin| {
            if let Origin::Id(id) = origin {
                Some(&**id)
            } else {
                None
            }
        });
        let examples = Vec::from_iter(
            lacking
                .into_iter()
                .chain(unused.first().copied())
                .map(str::to_owned),
        );
        let warning = Warning::UnmatchedIds {
            traces: unmatched().count(),
            rows: unused.len(),
            examples,
        };
        let warnings = Vec::from_iter((unmatched().count() + unused.len() > 0).then_some(warning));
        self.files.push(File {
            path: Some(path.to_owned()),
            first_trace: self.traces.len(),
            warnings,
        });
        Ok(())
    }

    /// A first row that has a trace's id, or that is like the others, is no header.
    fn read_label_table(
        &self,
        path: &Path,
        is_id: impl Fn(&str) -> bool,
    ) -> Result<(Vec<String>, Vec<Record>), ReadError> {
        let read = |has_header| {
            // Any columns will do here, since they are chosen later.
            let (text_encoding, symbol_column) =
                (self.options.text_encoding.clone(), Some("1".into()));
            let options = ReadOptions {
                header: Some(has_header),
                text_encoding,
                symbol_column,
                ..ReadOptions::default()
            };
            let mut records = records::open(Source::of_file(path)?, Pace::Whole, &options)?.records;
            let (mut rows, mut row) = (Vec::new(), Record::default());
            while records.read(&mut row)? {
                rows.push(row.clone());
            }
            Ok::<_, ReadError>((records.names().to_vec(), rows))
        };
        let (names, rows) = read(false)?;
        let Some((first, others)) = rows
            .split_first()
            .filter(|_| names.iter().all(String::is_empty))
        else {
            return Ok((names, rows));
        };
        let recurs = |column| {
            others
                .iter()
                .any(|row| row.cell(column) == first.cell(column))
        };
        let is_data = is_id(first.cell(0))
            || first.texts().any(|cell| cell.len() > 1 && is_id(cell))
            || first.cell(0).contains(|c: char| c.is_ascii_digit()) && recurs(1);
        if is_data {
            Ok((names, rows))
        } else {
            read(true)
        }
    }

    /// By their names, or else the ids by their values, and the label as the only other column.
    fn label_columns(
        &self,
        names: &[String],
        rows: &[Record],
        is_id: impl Fn(&str) -> bool,
    ) -> Result<(usize, usize), Problem> {
        let options = ReadOptions {
            label_column: self.options.label_column.clone(),
            remembered: self.options.remembered.clone(),
            ..ReadOptions::default()
        };
        let own = Names::new(names, None, &options);
        let label = match &options.label_column {
            Some(given) => Some(
                *own.find(Role::Label, given)
                    .first()
                    .ok_or_else(|| own.lacks(Role::Label, given))?,
            ),
            None => own
                .recalled(Role::Label)
                .unwrap_or_else(|| own.usual(Role::Label))
                .first()
                .copied(),
        };
        let of_traces = self
            .schema
            .iter()
            .flat_map(|schema| schema.columns.get(Role::Case.name()))
            .flatten()
            .filter(|name| name.parse::<usize>().is_err());
        // Row numbers may be ids too, by chance. They have no name, or only `id`.
        let matches = |&column: &usize| {
            (
                rows.iter().filter(|row| is_id(row.cell(column))).count(),
                !names[column].is_empty() && !own.is_weak(column),
            )
        };
        let by_values = (0..names.len())
            .filter(|&column| Some(column) != label)
            .rev()
            .max_by_key(matches);
        let usual = own
            .usual(Role::Case)
            .into_iter()
            .filter(|&column| !own.is_weak(column));
        let case = of_traces
            .flat_map(|name| own.find(Role::Case, name))
            .chain(usual)
            .chain(by_values)
            .next();
        // Beside named columns, one with no name is pandas' index.
        let others = Vec::from_iter((0..names.len()).filter(|&column| {
            Some(column) != case && (names.len() == 2 || !names[column].is_empty())
        }));
        case.zip(label.or(others.first().copied().filter(|_| others.len() == 1)))
            .ok_or_else(|| {
                Problem::Unfit(message![
                    "cannot tell which columns hold the id and the label, among ",
                    listed(&if names.concat().is_empty() {
                        rows[0].texts().map(str::to_owned).collect()
                    } else {
                        names.to_vec()
                    }),
                    ": put commas or tabs between them, and name the label's with ",
                    option("label_column")
                ])
            })
    }
}
