//! The symbols and outputs of all traces, end to end.

use std::ops::Range;

use deepdfa_automata::{Output, Symbol};
use deepdfa_datasets::message;

use crate::cells::names::{Numbering, as_output, as_symbol, is_blank, is_missing};
use crate::cells::sets;
use crate::cells::splitting::Splitter;
use crate::records::{Item, visit_items};
use crate::templates::Templates;
use crate::{Problem, ReadOptions, Splitting, limits};

/// A cell of outputs, and whether it is a JSON array.
type Outputs<'c> = (&'c str, bool);

pub(crate) struct Words {
    pub symbol_names: Numbering,
    pub output_names: Numbering,
    pub templates: Templates,
    pub symbols: Vec<Symbol>,
    /// Of each symbol, up to the last that has one.
    pub outputs: Vec<Option<Output>>,
    pub weights: Vec<Weight>,
    /// Where the open trace begins.
    start: usize,
}

/// One entry of a belief. Its step's place among the symbols holds a stand-in.
pub(crate) struct Weight {
    pub step: usize,
    pub symbol: Symbol,
    pub weight: f32,
}

impl Words {
    pub fn new(options: &ReadOptions) -> Self {
        let mut output_names = Numbering::new(as_output, options.known_outputs.as_ref());
        output_names.thinning = (!options.exact_numbers).then(Default::default);
        Self {
            symbol_names: Numbering::new(as_symbol, options.known_alphabet.as_ref()),
            templates: Templates::new(options),
            output_names,
            symbols: Vec::new(),
            outputs: Vec::new(),
            weights: Vec::new(),
            start: 0,
        }
    }

    /// Extends the open trace. An empty name is no symbol.
    #[inline]
    pub fn add(&mut self, name: &str) -> Result<(), Problem> {
        if !name.is_empty() {
            self.symbols.push(self.symbol_names.number(name)?);
        }
        check_length(self.symbols.len() - self.start)
    }

    /// Gives each symbol its new number.
    pub fn renumber(&mut self, numbers: &[Symbol]) {
        let weighted = self.weights.iter_mut().map(|own| &mut own.symbol);
        for symbol in self.symbols.iter_mut().chain(weighted) {
            *symbol = numbers[usize::from(*symbol)];
        }
    }

    /// Ends the open trace, and says where it is.
    pub fn end(&mut self) -> Result<Range<u32>, Problem> {
        let end = self.symbols.len();
        check_length(end - self.start)?;
        Problem::check_limit(end, limits::EVENTS, "events in a log")?;
        if !self.weights.is_empty() {
            Problem::check_limit(
                end * self.symbol_names.names.len(),
                limits::BELIEF_VALUES,
                "belief values (events times symbols)",
            )?;
        }
        Ok(std::mem::replace(&mut self.start, end) as u32..end as u32)
    }

    /// With no splitter, the cell is of words. `is_unended` says that the file ends in it.
    #[inline]
    pub fn add_cell(
        &mut self,
        cell: &str,
        splitter: Option<Splitter<'_>>,
        is_unended: bool,
    ) -> Result<(), Problem> {
        splitter.unwrap_or(Splitter::WORDS).split(cell, |name| {
            let is_last =
                || name.as_bytes().as_ptr_range().end == cell.as_bytes().as_ptr_range().end;
            if is_unended && is_last() && self.symbol_names.seems_cut(name) {
                Err(Problem::cut_off())
            } else {
                self.add(name)
            }
        })
    }

    /// A cell a step, filled out at the end with missing values.
    pub fn add_steps<'c>(
        &mut self,
        cells: impl DoubleEndedIterator<Item = &'c str> + Clone,
    ) -> Result<(), Problem> {
        let length = cells
            .clone()
            .rev()
            .skip_while(|cell| is_blank(cell) && self.symbol_names.known.spelling(cell).is_none())
            .count();
        cells.take(length).try_for_each(|name| self.add(name))
    }

    pub fn add_list(&mut self, list: &str) -> Result<(), Problem> {
        let expected = "a symbol, a set of propositions such as [\"door\", \"key\"], or a belief such as {\"a\": 0.9, \"b\": 0.1} whose weights are 0 or more, and not all 0";
        visit_items(list, expected, |item| match item {
            Item::Text(name) => self.add(name).map(|()| true),
            Item::Set(propositions) => self.add(&sets::name_of(&propositions)?).map(|()| true),
            Item::Belief(weights)
                if weights.values().all(|&own| own >= 0.0)
                    && weights.values().sum::<f32>().is_normal() =>
            {
                for (name, weight) in weights {
                    self.weights.push(Weight {
                        step: self.symbols.len(),
                        symbol: self.symbol_names.number(&name)?,
                        weight,
                    });
                }
                self.symbols.push(0);
                Ok(true)
            }
            _ => Ok(false),
        })
    }

    /// Gives each event of the open trace its output, unless the cell is empty.
    pub fn add_outputs(
        &mut self,
        (cell, is_list): Outputs<'_>,
        splitter: Option<Splitter<'_>>,
    ) -> Result<(), Problem> {
        if is_missing(cell) {
            return Ok(());
        }
        self.outputs.resize(self.start, None);
        let (splitter, names, outputs) = (
            splitter.unwrap_or(Splitter::WORDS),
            &mut self.output_names,
            &mut self.outputs,
        );
        if is_list {
            visit_items(cell, "an output, which is text, a number or null", |item| {
                outputs.push(match item {
                    Item::Text(name) if !name.trim().is_empty() => Some(names.number(name)?),
                    Item::Belief(_) | Item::Set(_) => return Ok(false),
                    _ => None,
                });
                Ok(true)
            })?;
        } else {
            let is_null = |name: &str| {
                name == "None"
                    && splitter.splitting == Splitting::List
                    && !cell.contains("'None'")
                    && !cell.contains("\"None\"")
            };
            splitter.split(cell, |name| {
                let is_seen =
                    !(is_missing(name) || is_null(name)) || names.known.spelling(name).is_some();
                outputs.push(is_seen.then(|| names.number(name)).transpose()?);
                Ok(())
            })?;
        }
        match (
            self.symbols.len() - self.start,
            self.outputs.len() - self.start,
        ) {
            (events, found) if events == found => Ok(()),
            (events, found) => Err(Problem::BadRecord(message![
                "the trace has {events} events and {found} outputs: each event needs one, with ? or null where none was seen",
            ])),
        }
    }
}

#[inline]
pub(super) fn check_length(length: usize) -> Result<(), Problem> {
    Problem::check_limit(length, limits::TRACE_LENGTH, "events in one trace")
}

/// Traces that are each in one cell of text. How they split shows once all are read.
#[derive(Default)]
pub(crate) struct Cells {
    text: String,
    cells: Vec<Waiting>,
}

pub(super) struct Waiting {
    pub trace: u32,
    pub line: u32,
    start: usize,
    lengths: [u32; 2],
    has_list_of_outputs: bool,
    pub is_unended: bool,
}

impl Cells {
    pub fn push(
        &mut self,
        trace: usize,
        line: usize,
        cell: &str,
        (outputs, has_list_of_outputs): Outputs<'_>,
        is_unended: bool,
    ) {
        let (start, lengths) = (self.text.len(), [cell.len() as u32, outputs.len() as u32]);
        self.text.extend([cell, outputs]);
        self.cells.push(Waiting {
            trace: trace as u32,
            line: line as u32,
            start,
            lengths,
            has_list_of_outputs,
            is_unended,
        });
    }

    pub(super) fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&Waiting, &str, Outputs<'_>)> + Clone {
        self.cells.iter().map(|own| {
            let (cell, rest) = self.text[own.start..].split_at(own.lengths[0] as usize);
            (
                own,
                cell,
                (&rest[..own.lengths[1] as usize], own.has_list_of_outputs),
            )
        })
    }
}
