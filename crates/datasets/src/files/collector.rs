use deepdfa_automata::{Alphabet, Symbol};

use super::error::line_of;
use super::labels::Labels;
use super::{Format, Problem, ReadError, ReadOptions, Splitting, TraceFile, Warning, limits};
use crate::{Origin, Traces};

/// Gathers what a reader finds and holds it to the limits. [`Traces`] are made only at the end,
/// when the alphabet is known and can be sorted.
pub(super) struct Collector<'a> {
    pub options: &'a ReadOptions,
    pub labels: Labels<'a>,
    pub splitting: Option<Splitting>,
    pub warnings: Vec<Warning>,
    alphabet: Alphabet,
    symbols: Vec<Symbol>,
    traces: Vec<Collected>,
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
            alphabet: Alphabet::default(),
            symbols: Vec::new(),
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
        Problem::check_limit(length, limits::TRACE_LENGTH, "events in one trace")
    }

    pub fn end_trace(&mut self, label: Option<bool>, origin: Origin) -> Result<(), Problem> {
        check_trace_count(self.traces.len() + 1)?;
        let end = self.symbols.len();
        self.traces.push(Collected { end, label, origin });
        Ok(())
    }

    pub fn finish(mut self, format: Format) -> Result<TraceFile, ReadError> {
        if self.traces.is_empty() {
            return Err(Problem::NoTraces.into());
        }
        self.warnings.extend(self.labels.finish()?);
        let (alphabet, new_numbers) = sorted(&self.alphabet);
        for symbol in &mut self.symbols {
            *symbol = new_numbers[usize::from(*symbol)];
        }

        let mut traces = Traces::new(alphabet);
        let mut start = 0;
        for Collected { end, label, origin } in self.traces {
            let pushed = traces.push(&self.symbols[start..end], label);
            pushed.map_err(|error| ReadError {
                line: line_of(&origin),
                ..Problem::Trace(error).into()
            })?;
            traces.set_origin(traces.len() - 1, origin);
            start = end;
        }
        Ok(TraceFile {
            traces,
            format,
            splitting: self.splitting,
            warnings: self.warnings,
        })
    }
}

pub(super) fn check_trace_count(count: usize) -> Result<(), Problem> {
    Problem::check_limit(count, limits::TRACES, "traces in a file")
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
