use std::collections::HashMap;

use deepdfa_automata::{Alphabet, Symbol};

use super::labels::Labels;
use super::roles::Role;
use super::{
    Columns, Format, Problem, ReadError, ReadOptions, Reading, Splitting, TraceFile, Warning,
    limits,
};
use crate::{Origin, Traces};

/// Gathers what a reader finds and holds it to the limits. [`Traces`] are made only at the end,
/// when the alphabet is known and can be sorted.
pub(super) struct Collector<'a> {
    pub options: &'a ReadOptions,
    pub labels: Labels<'a>,
    pub splitting: Option<Splitting>,
    pub warnings: Vec<Warning>,
    pub reading: Reading,
    columns: Columns,
    alphabet: Alphabet,
    symbols: Vec<Symbol>,
    weights: Vec<Weight>,
    traces: Vec<Collected>,
}

/// One entry of a belief. Its step's place in `symbols` holds a stand-in.
struct Weight {
    step: usize,
    symbol: Symbol,
    weight: f32,
}

struct Collected {
    end: usize,
    label: Option<bool>,
    origin: Origin,
}

impl<'a> Collector<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            labels: Labels::new(options),
            splitting: None,
            warnings: Vec::new(),
            reading: Reading::of(options),
            columns: Columns::new(),
            alphabet: Alphabet::default(),
            symbols: Vec::new(),
            weights: Vec::new(),
            traces: Vec::new(),
        }
    }

    pub fn trace_count(&self) -> usize {
        self.traces.len()
    }

    /// Adds a whole trace that stands on one line.
    pub fn add_line<S: AsRef<str>>(
        &mut self,
        line: usize,
        names: impl IntoIterator<Item = S>,
        label: &str,
    ) -> Result<(), ReadError> {
        for name in names {
            self.add_event(name.as_ref()).map_err(|p| p.at(line))?;
        }
        let label = self.labels.meaning(label, line)?;
        self.end_trace(label, Origin::Line(line))
            .map_err(|problem| problem.at(line))
    }

    pub fn intern(&mut self, name: &str) -> Result<Symbol, Problem> {
        Problem::check_limit(name.len(), limits::SYMBOL_BYTES, "bytes in one symbol")?;
        self.alphabet.intern(name).map_err(|_| Problem::PastLimit {
            what: "different symbols",
            limit: Alphabet::MAX_SYMBOLS,
        })
    }

    /// Extends the trace that the next [`Collector::end_trace`] closes.
    pub fn add_event(&mut self, name: &str) -> Result<(), Problem> {
        let symbol = self.intern(name)?;
        self.add_symbol(symbol)
    }

    pub fn add_symbol(&mut self, symbol: Symbol) -> Result<(), Problem> {
        self.symbols.push(symbol);
        let length = self.symbols.len() - self.traces.last().map_or(0, |trace| trace.end);
        check_trace_length(length)
    }

    /// Extends the open trace by one belief.
    pub fn add_belief<'n>(
        &mut self,
        belief: impl Iterator<Item = (&'n str, f32)>,
    ) -> Result<(), Problem> {
        for (name, weight) in belief {
            let (step, symbol) = (self.symbols.len(), self.intern(name)?);
            self.weights.push(Weight {
                step,
                symbol,
                weight,
            });
        }
        self.add_symbol(0)
    }

    /// Notes where a role was read from, to be remembered too if it was asked for.
    pub fn note_columns(&mut self, role: Role, names: Vec<String>, was_asked_for: bool) {
        if names.is_empty() {
            return;
        }
        if was_asked_for {
            let remembered = self.reading.columns.entry(role.name().to_owned());
            remembered.or_insert_with(|| names.clone());
        }
        self.columns.entry(role.name().to_owned()).or_insert(names);
    }

    /// `names` are the places where a label was looked for.
    pub fn warn_of_no_labels(&mut self, names: Vec<String>) {
        if !self.options.ignore_labels {
            self.warnings.push(Warning::NoLabelColumn { names });
        }
    }

    pub fn end_trace(&mut self, label: Option<bool>, origin: Origin) -> Result<(), Problem> {
        check_trace_count(self.traces.len() + 1)?;
        let end = self.symbols.len();
        if !self.weights.is_empty() {
            let what = "belief values (events times symbols)";
            Problem::check_limit(end * self.alphabet.len(), limits::BELIEF_VALUES, what)?;
        }
        self.traces.push(Collected { end, label, origin });
        Ok(())
    }

    pub fn finish(mut self, format: Format) -> Result<TraceFile, ReadError> {
        if self.traces.is_empty() {
            return Err(Problem::NoTraces.into());
        }
        if self.reading.positive.is_some() {
            self.reading.negative = self.labels.others();
        }
        self.warnings.extend(self.labels.finish()?);
        let (alphabet, new_numbers) = sorted(&self.alphabet);
        self.warnings.extend(similar_symbols(&alphabet));
        for symbol in &mut self.symbols {
            *symbol = new_numbers[usize::from(*symbol)];
        }

        for weight in &mut self.weights {
            weight.symbol = new_numbers[usize::from(weight.symbol)];
        }

        let mut traces = Traces::new(alphabet);
        let (mut start, mut weights) = (0, &self.weights[..]);
        for Collected { end, label, origin } in self.traces {
            let word = &self.symbols[start..end];
            let (own, later) = weights.split_at(weights.partition_point(|w| w.step < end));
            weights = later;
            let pushed = if own.is_empty() {
                traces.push(word, label)
            } else {
                traces.push_beliefs(&dense(word, start, own, new_numbers.len()), label)
            };
            pushed.map_err(Problem::Trace)?;
            traces.set_origin(traces.len() - 1, origin);
            start = end;
        }
        Ok(TraceFile {
            traces,
            format,
            splitting: self.splitting,
            columns: self.columns,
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
            step[usize::from(entry.symbol)] = entry.weight;
        }
    }
    beliefs
}

/// The label of a trace that may state it any number of times, with the line of the first.
#[derive(Default)]
pub(super) struct CaseLabel(Option<(bool, usize)>);

impl CaseLabel {
    pub fn add(&mut self, label: Option<bool>, line: usize) -> Result<(), ReadError> {
        let Some(label) = label else { return Ok(()) };
        let (first, other_line) = *self.0.get_or_insert((label, line));
        if first != label {
            return Err(Problem::TwoLabels { other_line }.at(line));
        }
        Ok(())
    }

    pub fn get(&self) -> Option<bool> {
        self.0.map(|(label, _)| label)
    }
}

pub(super) fn check_trace_length(length: usize) -> Result<(), Problem> {
    Problem::check_limit(length, limits::TRACE_LENGTH, "events in one trace")
}

pub(super) fn check_trace_count(count: usize) -> Result<(), Problem> {
    Problem::check_limit(count, limits::TRACES, "traces in a file")
}

/// The first two names that are probably one, typed twice. `a` and `A` are often meant to differ.
fn similar_symbols(alphabet: &Alphabet) -> Option<Warning> {
    let mut seen = HashMap::new();
    alphabet.names().iter().find_map(|name| {
        let mut plain: String = name.split_whitespace().collect();
        if plain.chars().count() > 2 {
            plain = plain.to_lowercase();
        }
        let other = seen.insert(plain, name)?;
        Some(Warning::SimilarSymbols(vec![other.clone(), name.clone()]))
    })
}

/// The alphabet with whole numbers first and by value, and each old symbol's new number.
fn sorted(alphabet: &Alphabet) -> (Alphabet, Vec<Symbol>) {
    let mut names: Vec<_> = alphabet.names().iter().collect();
    names.sort_by_cached_key(|&name| (name.parse().unwrap_or(i128::MAX), name));
    let sorted = Alphabet::new(names).expect("the names came from an alphabet");
    let new_numbers = alphabet.names().iter();
    let new_numbers = new_numbers.filter_map(|name| sorted.symbol(name)).collect();
    (sorted, new_numbers)
}
