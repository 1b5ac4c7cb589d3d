mod finish;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use deepdfa_automata::{Alphabet, Kind, Output, Symbol};
use foldhash::fast::RandomState;

use super::labels::{Label, Labels, is_missing};
use super::output_names::OutputNames;
use super::roles::Role;
use super::{Columns, Problem, ReadError, ReadOptions, Reading, Splitting, Warning, limits};
use deepdfa_datasets::Origin;

/// Gathers what a reader finds and holds it to the limits. [`Traces`](deepdfa_datasets::Traces) are made only at the end,
/// when the alphabet is known and can be sorted.
pub(super) struct Collector<'a> {
    pub options: &'a ReadOptions,
    pub labels: Labels<'a>,
    pub splitting: Option<Splitting>,
    pub warnings: Vec<Warning>,
    pub reading: Reading,
    pub columns: Columns,
    pub reordered: usize,
    /// Whether some file's cells were taken for words, and some file's for characters.
    pub has_words: bool,
    pub has_characters: bool,
    /// Whether the format has its own way to leave a value out, so that `NA` is only text.
    pub has_nulls: bool,
    first_without_symbol: Option<usize>,
    /// The traces from this position on that have no id are named by this file and their line.
    file_starts: Vec<(usize, String)>,
    /// Each name, numbered in order of appearance.
    numbers: HashMap<Box<str>, Symbol, RandomState>,
    symbols: Vec<Symbol>,
    output_names: OutputNames,
    /// Of each symbol, up to the last that has one.
    outputs: Vec<Option<Output>>,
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
    label: Option<Label>,
    origin: Origin,
}

impl<'a> Collector<'a> {
    /// The two sets of options differ when labels come from outside the trace files.
    pub fn new(options: &'a ReadOptions, for_labels: &'a ReadOptions, has_words: bool) -> Self {
        Self {
            options,
            labels: Labels::new(for_labels),
            splitting: None,
            warnings: Vec::new(),
            reading: Reading::of(options),
            columns: Columns::new(),
            reordered: 0,
            has_words,
            has_characters: false,
            has_nulls: false,
            first_without_symbol: None,
            file_starts: Vec::new(),
            numbers: HashMap::default(),
            symbols: Vec::new(),
            output_names: OutputNames::default(),
            outputs: Vec::new(),
            weights: Vec::new(),
            traces: Vec::new(),
        }
    }

    pub fn trace_count(&self) -> usize {
        self.traces.len()
    }

    /// Runs a reader. Its errors name the file, and so do its warnings if it `is_one_of_several`.
    pub fn read_file(
        &mut self,
        path: Option<&Path>,
        is_one_of_several: bool,
        read: impl FnOnce(&mut Self) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let (traces, earlier) = (self.traces.len(), self.warnings.len());
        self.labels.path = path.map(Path::to_owned);
        read(self).map_err(|error| match path {
            Some(path) => error.in_file(path),
            None => error,
        })?;
        self.note_missing_symbols();
        if let Some(path) = path.filter(|_| is_one_of_several) {
            for warning in &mut self.warnings[earlier..] {
                *warning = Warning::InFile {
                    path: path.to_owned(),
                    warning: Box::new(warning.clone()),
                };
            }
            self.file_starts.push((traces, path.display().to_string()));
        }
        Ok(())
    }

    /// Warns once of all the events since the last call that had no symbol.
    pub fn note_missing_symbols(&mut self) {
        let line = self.first_without_symbol.take();
        self.warnings
            .extend(line.map(|line| Warning::NoSymbol { line }));
    }

    /// Files that are read together split as one file would: into words if any has whitespace.
    pub fn agree_on(&mut self, splitting: Splitting, matters: bool) -> Splitting {
        match splitting {
            Splitting::Chars if self.has_words => return Splitting::Words,
            Splitting::Chars => self.has_characters |= matters,
            Splitting::Words => self.has_words = true,
            _ => {}
        }
        splitting
    }

    /// The meaning of a label that stands in a trace file.
    #[inline]
    pub fn label(&mut self, label: &str, line: usize) -> Result<Option<Label>, ReadError> {
        if self.options.ignore_labels {
            return Ok(None);
        }
        self.labels.meaning(label, line)
    }

    /// Each trace's id, if it has one, and its label to be set.
    pub fn labels_by_id(&mut self) -> impl Iterator<Item = (Option<&str>, &mut Option<Label>)> {
        self.traces.iter_mut().map(|trace| match &trace.origin {
            Origin::Id(id) => (Some(&**id), &mut trace.label),
            _ => (None, &mut trace.label),
        })
    }

    /// A text with no last line end may stop in the middle of a symbol, which is then a new one.
    pub fn warn_of_cut_symbol(&mut self, text: &str) {
        let is_newest =
            |&(_, &symbol): &(_, &Symbol)| usize::from(symbol) + 1 == self.numbers.len();
        if let Some((name, symbol)) = self.numbers.iter().find(is_newest)
            && text.ends_with(&**name)
            && name.starts_with(char::is_alphabetic)
            && self
                .numbers
                .keys()
                .any(|other| other.len() > name.len() && other.starts_with(&**name))
            && self.symbols.iter().filter(|&other| other == symbol).count() == 1
            && let cut = (Warning::CutOff {
                line: text.lines().count(),
            })
            && !self.warnings.contains(&cut)
        {
            self.warnings.push(cut);
        }
    }

    pub fn warn_of_repeated_id(&mut self) {
        let mut seen = HashSet::<_, RandomState>::default();
        let id = self
            .labels_by_id()
            .find_map(|(id, _)| id.filter(|&id| !seen.insert(id)));
        let warning = id.map(|id| Warning::RepeatedId { id: id.to_owned() });
        self.warnings.extend(warning);
    }

    /// Adds a whole trace that stands on one line.
    pub fn add_line<S: AsRef<str>>(
        &mut self,
        line: usize,
        names: impl IntoIterator<Item = S>,
        label: &str,
    ) -> Result<(), ReadError> {
        for name in names {
            self.add_event(name.as_ref(), line)
                .map_err(|p| p.at(line))?;
        }
        let label = self.label(label, line)?;
        self.end_trace(label, Origin::Line(line))
            .map_err(|problem| problem.at(line))
    }

    /// Every format's symbols pass here, to be trimmed alike. A name stays whole if nothing
    /// would be left, or if the model at hand has it so.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Result<Symbol, Problem> {
        match self.numbers.get(name) {
            Some(&symbol) => Ok(symbol),
            None => self.intern_new(name),
        }
    }

    fn intern_new(&mut self, name: &str) -> Result<Symbol, Problem> {
        let (trimmed, known) = (name.trim(), self.options.known_alphabet.as_ref());
        if (1..name.len()).contains(&trimmed.len()) && known.and_then(|k| k.symbol(name)).is_none()
        {
            return self.intern(trimmed);
        }
        let symbol = self.numbers.len();
        Problem::check_limit(name.len(), limits::SYMBOL_BYTES, "bytes in one symbol")?;
        Problem::check_limit(symbol + 1, Alphabet::MAX_SYMBOLS, "different symbols")?;
        self.numbers.insert(name.into(), symbol as Symbol);
        Ok(symbol as Symbol)
    }

    pub fn note_no_symbol(&mut self, line: usize) {
        self.first_without_symbol.get_or_insert(line);
    }

    /// Extends the trace that the next [`Collector::end_trace`] closes.
    #[inline]
    pub fn add_event(&mut self, name: &str, line: usize) -> Result<(), Problem> {
        if name.is_empty() {
            self.note_no_symbol(line);
            return Ok(());
        }
        let symbol = self.intern(name)?;
        self.add_symbol(symbol)
    }

    #[inline]
    pub fn add_symbol(&mut self, symbol: Symbol) -> Result<(), Problem> {
        self.symbols.push(symbol);
        let length = self.symbols.len() - self.traces.last().map_or(0, |trace| trace.end);
        check_trace_length(length)
    }

    /// The number of an output, or `None` for one that was not seen.
    #[inline]
    pub fn output(&mut self, name: &str) -> Result<Option<Output>, Problem> {
        if name.is_empty() || name.trim().is_empty() || !self.has_nulls && is_missing(name) {
            if name.eq_ignore_ascii_case("null") && !self.warnings.contains(&Warning::NullOutputs) {
                self.warnings.push(Warning::NullOutputs);
            }
            return Ok(None);
        }
        self.output_names.number(name.trim()).map(Some)
    }

    pub fn set_last_output(&mut self, output: Option<Output>) {
        self.outputs.resize(self.symbols.len() - 1, None);
        self.outputs.push(output);
    }

    /// Gives each event of the open trace its output.
    pub fn set_outputs(&mut self, outputs: &[Option<Output>]) -> Result<(), Problem> {
        let start = self.traces.last().map_or(0, |trace| trace.end);
        let (events, found) = (self.symbols.len() - start, outputs.len());
        if events != found {
            return Err(Problem::WrongOutputCount { events, found });
        }
        self.outputs.resize(start, None);
        self.outputs.extend(outputs);
        Ok(())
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
    pub fn note_columns(&mut self, role: Role, names: Vec<String>, options: &ReadOptions) {
        if names.is_empty() || role == Role::Time && options.file_order {
            return;
        }
        if role.is_given(options) {
            let remembered = self.reading.columns.entry(role.name().to_owned());
            remembered.or_insert_with(|| names.clone());
        }
        self.columns.entry(role.name().to_owned()).or_insert(names);
    }

    /// `names` are the places where a label was looked for.
    pub fn warn_of_no_labels(&mut self, names: Vec<String>) {
        if self.options.ignore_labels
            || self.has_output_column()
            || self.options.kind == Some(Kind::Pdfa)
        {
            return;
        }
        self.warnings.push(match self.options.kind {
            Some(kind) if kind.is_stepwise() => Warning::NoOutputColumn { names },
            _ => Warning::NoLabelColumn { names },
        });
    }

    fn has_output_column(&self) -> bool {
        self.columns.contains_key(Role::Output.name())
    }

    pub fn end_trace(&mut self, label: Option<Label>, origin: Origin) -> Result<(), Problem> {
        check_trace_count(self.traces.len() + 1)?;
        let end = self.symbols.len();
        if !self.weights.is_empty() {
            let what = "belief values (events times symbols)";
            Problem::check_limit(end * self.numbers.len(), limits::BELIEF_VALUES, what)?;
        }
        self.traces.push(Collected { end, label, origin });
        Ok(())
    }
}

pub(super) fn check_trace_length(length: usize) -> Result<(), Problem> {
    Problem::check_limit(length, limits::TRACE_LENGTH, "events in one trace")
}

pub(super) fn check_trace_count(count: usize) -> Result<(), Problem> {
    Problem::check_limit(count, limits::TRACES, "traces in a file")
}
