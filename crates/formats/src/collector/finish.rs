//! From what was collected to [`Traces`], once the alphabets and the kind are known.

use deepdfa_automata::{Kind, Output, Symbol};

use super::{Collected, Collector, Weight};
use crate::labels::Label;
use crate::spelling::{similar_symbols, sorted};
use crate::{Format, Problem, ReadError, TraceFile, Warning};
use deepdfa_datasets::{Origin, Traces};

impl Collector<'_> {
    pub fn finish(mut self, format: Format) -> Result<TraceFile, ReadError> {
        let by_columns = self.has_output_column().then_some(Kind::Mealy);
        let kind = (self.options.kind.or(by_columns)).unwrap_or_else(|| self.labels.kind());
        if self.reading.positive.is_some() {
            self.reading.negative = self.labels.others();
        }
        // Whatever a training file calls its one class, that is what normal traces are called.
        let is_training = kind == Kind::Pdfa && self.options.known_alphabet.is_none();
        let only_label = self
            .labels
            .only_if_not_anomalous()
            .filter(|_| is_training && self.reading.positive.is_none());
        let is_all_normal = only_label.is_some();
        self.reading.positive = self.reading.positive.or(only_label);
        let mut names = self.output_names;
        match kind {
            _ if is_all_normal => {}
            Kind::Dfa | Kind::Pdfa => self.warnings.extend(self.labels.finish()?),
            Kind::Classifier => names = self.labels.into_names(),
            _ => {}
        }
        let names = names.spelled_as(self.options.known_outputs.as_ref());
        let (outputs, new_outputs) = sorted(names.iter().map(String::as_str).zip(0..=Output::MAX));
        self.outputs.resize(
            if kind.is_stepwise() {
                self.symbols.len()
            } else {
                0
            },
            None,
        );
        for output in self.outputs.iter_mut().flatten() {
            *output = new_outputs[usize::from(*output)];
        }
        if self.symbols.is_empty() && self.traces.len() > 1 {
            self.warnings.push(Warning::NoEvents);
        }
        let (alphabet, new_numbers) =
            sorted(self.numbers.iter().map(|(name, &old)| (&**name, old)));
        self.warnings.extend(similar_symbols(&alphabet));
        for symbol in &mut self.symbols {
            *symbol = new_numbers[usize::from(*symbol)];
        }

        for weight in &mut self.weights {
            weight.symbol = new_numbers[usize::from(weight.symbol)];
        }

        let mut traces = Traces::new(alphabet).of_kind(kind, outputs);
        let (mut start, mut weights) = (0, &self.weights[..]);
        for Collected { end, label, origin } in self.traces {
            let word = &self.symbols[start..end];
            let (own, later) = weights.split_at(weights.partition_point(|w| w.step < end));
            weights = later;
            let is_positive = label
                .and_then(|label| label.is_positive)
                .filter(|_| !is_all_normal);
            let pushed = if own.is_empty() {
                traces.push(word, is_positive)
            } else {
                traces.push_beliefs(&dense(word, start, own, new_numbers.len()), is_positive)
            };
            pushed.map_err(Problem::Trace)?;
            let index = traces.len() - 1;
            let class = |label: Label| new_outputs[usize::from(label.class)];
            let observed = match kind {
                Kind::Dfa | Kind::Pdfa => Ok(()),
                Kind::Classifier => traces.set_observed(index, &[label.map(class)]),
                _ => traces.set_observed(index, &self.outputs[start..end]),
            };
            observed.map_err(Problem::Trace)?;
            let files = &self.file_starts;
            let file = files[..files.partition_point(|&(start, _)| start <= index)].last();
            let origin = match (origin, file) {
                (Origin::Line(line), Some((_, file))) => {
                    Origin::Id(format!("{file}:{line}").into())
                }
                (origin, _) => origin,
            };
            traces.set_origin(index, origin);
            start = end;
        }
        Ok(TraceFile {
            traces,
            format,
            splitting: self.splitting,
            columns: self.columns,
            reordered: self.reordered,
            reading: self.reading,
            warnings: self.warnings,
        })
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
