//! From what was gathered to [`Traces`].

use std::collections::HashSet;

use deepdfa_automata::{Kind, Output, Symbol};
use deepdfa_datasets::{Origin, Traces, message, option};

use super::words::Weight;
use super::{CaseTimes, Log, Trace};
use crate::cells::names::{is_missing, similar_symbols, sorted};
use crate::cells::splitting::Splitter;
use crate::error::{printable, quoted};
use crate::roles::Role;
use crate::{Format, Problem, ReadError, Schema, Splitting, Warning};

/// How texts write the trace with no events.
const EMPTY_WORDS: [&str; 5] = ["ε", "ϵ", "λ", "<eps>", "<empty>"];

/// What a trace file held, and how it was understood.
#[derive(Debug, Clone, PartialEq)]
pub struct TraceFile {
    /// The traces in file order. Their alphabet is sorted, with numbers first and by value.
    pub traces: Traces,
    /// The format that was named or recognised; of several files, the first one's.
    pub format: Format,
    /// All that was decided, to be given as [`ReadOptions::remembered`](crate::ReadOptions::remembered).
    pub schema: Schema,
    /// The columns that were not read.
    pub unused: Vec<String>,
    /// How many cases had their events put in another order by their times.
    pub reordered: usize,
    /// Those of each trace. It is empty unless
    /// [asked for](crate::ReadOptions::keep_waits), and where the times leave that open.
    pub times: Vec<CaseTimes>,
    /// What the user should be told.
    pub warnings: Vec<Warning>,
}

impl Log<'_> {
    pub fn finish(mut self) -> Result<TraceFile, ReadError> {
        let options = self.options;
        if let Some(pattern) = self
            .schema
            .as_ref()
            .and_then(|own| own.case_pattern.as_ref())
            && self.traces.is_empty()
        {
            let cause = message![
                option("case_pattern"),
                " is `",
                printable(pattern),
                "`, which finds an id in no event"
            ];
            return Err(Problem::Unfit(cause).into());
        }
        self.name_cases();
        self.settle_templates()?;
        let splitter = self.split_cells()?;
        if let Some(path) = options.labels.as_deref().filter(|_| !options.ignore_labels) {
            self.join_labels(path)
                .map_err(|error| error.in_file(Some(path)))?;
        }
        let mut meanings = self.labels.meanings(options)?;
        let mut labels = Vec::from_iter(self.traces.iter().map(|trace| trace.label));
        self.labels
            .merge(&mut labels, &mut meanings, self.case_label())?;
        let reordered = self.arrange_cases(|case, label| {
            labels[case] = meanings.class[usize::from(label)]
                .map(|_| (label, 0))
                .or(labels[case])
        })?;

        let mut schema = self.schema.take().unwrap_or_default();
        if self.labels.is_weak && labels.iter().all(Option::is_none) {
            schema.columns.remove(Role::Label.name());
        }
        (schema.splitting, schema.symbol_separator) = splitter.unzip();
        schema
            .symbol_separator
            .take_if(|_| schema.splitting != Some(Splitting::Separator));
        schema.case_label = self
            .case_label()
            .filter(|_| options.case_label.is_some() || self.labels.mark_anomalies);
        if self.has_messages {
            schema.templates = std::mem::take(&mut self.words.templates).into_list();
        }
        let asked = options.kind.or(schema
            .columns
            .contains_key(Role::Output.name())
            .then_some(Kind::Mealy));
        let (kind, warning) =
            self.labels
                .judge(&labels, &mut meanings, (asked, options), &mut schema)?;
        let has_lost_rows = self.files.iter().any(|file| !file.warnings.is_empty());
        if self.traces.is_empty() && has_lost_rows
            || self.words.symbols.is_empty()
                && self.traces.len() > 1
                && !schema.columns.is_empty()
                && schema.format != Some(Format::JsonLines)
        {
            return Err(Problem::Unfit(message![
                "every trace is empty: ",
                option("trace_column"),
                " or ",
                option("symbol_column"),
                " says where the symbols are"
            ])
            .into());
        }

        let classes = (self.labels.names().iter().zip(&meanings.class))
            .filter(|own| own.1.is_some())
            .map(|own| own.0.clone());
        let (outputs, output_numbers) = sorted(&if kind == Kind::Classifier {
            classes.collect()
        } else {
            self.words.output_names.names.clone()
        });
        let class_numbers =
            Vec::from_iter(self.labels.names().iter().map(|name| outputs.symbol(name)));
        let (alphabet, numbers) = sorted(&self.words.symbol_names.names);
        let mut warnings = self.take_warnings();
        warnings.extend(warning.into_iter().chain(similar_symbols(&alphabet)));
        let words = &mut self.words;
        words.renumber(&numbers);
        words.outputs.resize(
            if kind.is_stepwise() {
                words.symbols.len()
            } else {
                0
            },
            None,
        );
        words
            .outputs
            .iter_mut()
            .flatten()
            .for_each(|output| *output = output_numbers[usize::from(*output)]);

        let mut traces = Traces::new(alphabet).of_kind(kind, outputs);
        for (index, (Trace { steps, origin, .. }, label)) in std::mem::take(&mut self.traces)
            .into_iter()
            .zip(labels)
            .enumerate()
        {
            let (steps, words) = (steps.start as usize..steps.end as usize, &self.words);
            let (word, label) = (
                &words.symbols[steps.clone()],
                label.map(|own| usize::from(own.0)),
            );
            let [first, end] = [steps.start, steps.end]
                .map(|step| words.weights.partition_point(|own| own.step < step));
            let sign = label.and_then(|label| meanings.sign[label]);
            let pushed = match &words.weights[first..end] {
                [] => traces.push(word, sign),
                weights => {
                    traces.push_beliefs(&dense(word, steps.start, weights, numbers.len()), sign)
                }
            };
            let observed = pushed.and_then(|()| match kind {
                Kind::Classifier => {
                    traces.set_observed(index, &[label.and_then(|label| class_numbers[label])])
                }
                _ if kind.is_stepwise() => traces.set_observed(index, &words.outputs[steps]),
                _ => Ok(()),
            });
            observed.map_err(|error| Problem::Unfit(error.to_string().into()))?;
            traces.set_origin(
                index,
                match (
                    origin,
                    self.has_several_files
                        .then(|| self.path_of(index))
                        .flatten(),
                ) {
                    (Origin::Line(line), Some(path)) => {
                        Origin::Id(format!("{}:{line}", path.display()).into())
                    }
                    (origin, _) => origin,
                },
            );
        }
        let format = schema.format.unwrap_or(Format::Table);
        let mut file = TraceFile {
            traces: traces.accepted_if_unlabelled(),
            format,
            schema,
            unused: std::mem::take(&mut self.unused),
            reordered,
            times: std::mem::take(&mut self.times),
            warnings,
        };
        self.leave_out_edges(&mut file)?;
        Ok(file)
    }

    /// Returns how they split, and at what.
    fn split_cells(&mut self) -> Result<Option<(Splitting, String)>, ReadError> {
        let cells = std::mem::take(&mut self.cells);
        let Some((first, ..)) = cells.iter().next() else {
            return Ok(None);
        };
        let splitter = Splitter::choose(
            cells.iter().map(|own| own.1),
            &self.words.symbol_names.known,
            self.options,
        );
        let splitter = splitter.map_err(|problem| {
            ReadError::from(problem).in_file(self.path_of(first.trace as usize))
        })?;
        let marks = self.marks_among(cells.iter().map(|own| own.1), splitter);
        for (own, mut cell, outputs) in cells.iter() {
            if marks.contains(&cell) && is_missing(cell) {
                let cause = message![
                    quoted(cell),
                    " may be a missing trace or an empty one: remove the row, empty the cell or, if it is meant as it stands, give ",
                    option("splitting"),
                ];
                let error = Problem::Ambiguous(cause).at(own.line as usize);
                return Err(error.in_file(self.path_of(own.trace as usize)));
            } else if marks.contains(&cell) {
                cell = "";
            }
            let added = self
                .words
                .add_cell(cell, Some(splitter), own.is_unended)
                .and_then(|()| self.words.add_outputs(outputs, Some(splitter)));
            let closed = added.and_then(|()| self.close(own.trace as usize));
            closed.map_err(|problem| {
                problem
                    .at(own.line as usize)
                    .in_file(self.path_of(own.trace as usize))
            })?;
        }
        Ok(Some((splitter.splitting, splitter.separator.to_owned())))
    }

    /// The cells such as `NULL` and `ε` whose symbols neither another cell nor the model has.
    fn marks_among<'c>(
        &self,
        cells: impl Iterator<Item = &'c str> + Clone,
        splitter: Splitter<'_>,
    ) -> Vec<&'c str> {
        let is_mark = |cell: &&str| {
            (2..=7).contains(&cell.len()) && (is_missing(cell) || EMPTY_WORDS.contains(cell))
        };
        let marks = HashSet::<_>::from_iter(cells.clone().filter(is_mark));
        if marks.is_empty()
            || self.options.splitting.is_some()
            || self.options.symbol_separator.is_some()
        {
            return Vec::new();
        }
        let (names, _) = splitter.vocabulary(&Vec::from_iter(cells.filter(|cell| !is_mark(cell))));
        let is_new = |name: &String| {
            !names.contains(name) && self.words.symbol_names.known.spelling(name).is_none()
        };
        Vec::from_iter(
            marks
                .into_iter()
                .filter(|mark| splitter.vocabulary(&[mark]).0.iter().any(is_new)),
        )
    }

    /// Visits the labels that were kept with events, in their order. Returns how many cases were reordered.
    fn arrange_cases(
        &mut self,
        mut visit_label: impl FnMut(usize, Output),
    ) -> Result<usize, ReadError> {
        let mut cases = std::mem::take(&mut self.cases);
        if cases.steps.is_empty() {
            return Ok(0);
        }
        let arranged = cases.arrange(self.traces.len())?;
        if self.options.keep_waits {
            self.times = cases.case_times(&arranged);
        }
        cases.forget_times();
        for (case, steps) in arranged.cases().enumerate().filter(|own| !own.1.is_empty()) {
            for step in steps.iter().map(|&step| step as usize) {
                cases
                    .labels
                    .get(step)
                    .into_iter()
                    .flatten()
                    .for_each(|&label| visit_label(case, label));
                if cases.steps[step].is_event {
                    if let Some(&output) = cases.outputs.get(step) {
                        self.words.outputs.resize(self.words.symbols.len(), None);
                        self.words.outputs.push(output);
                    }
                    self.words.symbols.push(cases.steps[step].symbol);
                }
            }
            self.close(case)?;
        }
        Ok(arranged.cases().filter(|steps| !steps.is_sorted()).count())
    }

    /// A reason that several files share comes once, with the first.
    fn take_warnings(&mut self) -> Vec<Warning> {
        let (has_several, mut all) = (self.files.len() > 1, Vec::<(_, Warning)>::new());
        for file in &mut self.files {
            for warning in file.warnings.drain(..) {
                let earlier = all.iter_mut().find_map(|(_, own)| match (own, &warning) {
                    (
                        Warning::LeftOut { why, rows, .. },
                        Warning::LeftOut {
                            why: again,
                            rows: more,
                            ..
                        },
                    ) if why == again => Some((rows, *more)),
                    _ => None,
                });
                match earlier {
                    Some((rows, more)) => *rows += more,
                    None => all.push((file.path.clone().filter(|_| has_several), warning)),
                }
            }
        }
        let placed = |(path, warning): (Option<_>, _)| match path {
            Some(path) => Warning::InFile {
                path,
                warning: Box::new(warning),
            },
            None => warning,
        };
        all.into_iter().map(placed).collect()
    }
}

/// A weight for every symbol at every step of a word that starts at step `start`.
fn dense(word: &[Symbol], start: usize, weights: &[Weight], symbols: usize) -> Vec<f32> {
    let mut beliefs = vec![0.0; word.len() * symbols];
    for (step, &symbol) in beliefs.chunks_mut(symbols).zip(word) {
        step[usize::from(symbol)] = 1.0;
    }
    for belief in weights.chunk_by(|a, b| a.step == b.step) {
        let step = &mut beliefs[(belief[0].step - start) * symbols..][..symbols];
        step.fill(0.0);
        for entry in belief {
            step[usize::from(entry.symbol)] += entry.weight;
        }
    }
    beliefs
}
