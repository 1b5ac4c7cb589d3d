//! From a cell that holds a whole trace to its symbols.

use deepdfa_automata::Alphabet;

use super::{Collector, Problem, ReadOptions, Splitting, Warning, labels, lists};

/// These may stand between symbols or be symbols, so only the user can say. One that holds
/// another comes first.
const JOINERS: [&str; 21] = [
    "||", ";", "|", "-->", "->", "=>", ">>", "→", "⇒", "»", ">", " - ", " / ", " : ", "::", "-",
    "/", "_", ":", ".", "+",
];

/// How many cells are searched for a joiner.
const JOINER_SAMPLE: usize = 1000;

/// What a file's trace cells look like, gathered in one pass before any is split.
#[derive(Default)]
pub(super) struct Survey<'a> {
    known_alphabet: Option<&'a Alphabet>,
    /// The remembered splitting, with the text that stands between its symbols if any does.
    remembered: Option<(Splitting, Option<&'a str>)>,
    has_remembered_separator: bool,
    has_unknown_cell: bool,
    /// Cells of more than one character. The others split alike either way.
    long: usize,
    spaced: usize,
    with_commas: usize,
    with_joiners: [usize; JOINERS.len()],
    bracketed: usize,
    quoted_lists: usize,
    has_spaced_array: bool,
    has_r_vector: bool,
    has_unknown_character: bool,
}

/// How the cells of one file split.
#[derive(Clone, Copy)]
pub(super) struct Splitter<'a> {
    splitting: Splitting,
    separator: &'a str,
    has_commas: bool,
}

impl<'a> Survey<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        let remembered = options.remembered.as_ref().and_then(|reading| {
            match (reading.symbol_separator.as_deref(), reading.splitting) {
                (Some(separator), _) => Some((Splitting::Separator, Some(separator))),
                (None, Some(Splitting::List)) => Some((Splitting::List, Some(","))),
                (None, other) => Some((other?, None)),
            }
        });
        Self {
            known_alphabet: options.known_alphabet.as_ref(),
            remembered,
            ..Self::default()
        }
    }

    pub fn add(&mut self, cell: &str) {
        if cell.chars().nth(1).is_none() {
            return;
        }
        self.long += 1;
        self.spaced += usize::from(cell.contains(char::is_whitespace));
        if self.long <= JOINER_SAMPLE {
            for (cells, joiner) in self.with_joiners.iter_mut().zip(JOINERS) {
                *cells += usize::from(seems_joined(cell, joiner));
            }
        }
        let items = lists::inside(cell);
        self.with_commas += usize::from(items.unwrap_or(cell).contains(','));
        if let Some(items) = items {
            self.bracketed += 1;
            self.quoted_lists += usize::from(lists::starts_quoted(items));
            self.has_spaced_array = self.has_spaced_array || lists::is_spaced_array(cell, items);
            self.has_r_vector |= cell.starts_with("c(\"");
        }
        if let Some((_, Some(separator))) = self.remembered {
            self.has_remembered_separator |= cell.contains(separator);
            self.has_unknown_cell = self.has_unknown_cell || !self.is_known(cell);
        }
        if self.known_alphabet.is_some() {
            self.has_unknown_character =
                self.has_unknown_character || characters(cell).any(|name| !self.is_known(name));
        }
    }

    fn is_known(&self, name: &str) -> bool {
        self.known_alphabet
            .is_some_and(|known| known.symbol(name).is_some())
    }

    /// Records the choice in the collector, with a warning if the cells leave room for doubt.
    pub fn decide(&self, collector: &mut Collector<'a>) -> Splitter<'a> {
        let options = collector.options;
        let separator = options.symbol_separator.as_deref();
        let given = separator
            .map(|_| Splitting::Separator)
            .or(options.splitting);
        let splitting = given.or_else(|| self.recalled()).unwrap_or_else(|| {
            let splitting = collector.agree_on(self.likeliest(), self.long > 0);
            collector.warnings.extend(self.doubt(splitting));
            splitting
        });
        collector.splitting.get_or_insert(splitting);
        Splitter {
            splitting,
            separator: separator.or_else(|| self.remembered?.1).unwrap_or(","),
            has_commas: self.with_commas > 0,
        }
    }

    /// The remembered splitting, unless the cells are plainly written in another way.
    fn recalled(&self) -> Option<Splitting> {
        let (splitting, separator) = self.remembered.filter(|_| !self.are_lists())?;
        let fits = match separator {
            Some(_) => self.has_remembered_separator || !self.has_unknown_cell,
            None => self.likeliest() != Splitting::List,
        };
        fits.then_some(splitting)
    }

    /// R prints a vector of one symbol bare, so not every cell need have brackets.
    fn are_lists(&self) -> bool {
        let has_items = self.with_commas + self.quoted_lists > 0 || self.has_spaced_array;
        self.bracketed == self.long && has_items
            || self.quoted_lists * 2 > self.long
            || self.has_r_vector
    }

    fn likeliest(&self) -> Splitting {
        if self.are_lists() {
            return Splitting::List;
        }
        if let Some(alphabet) = self.known_alphabet {
            let names = alphabet.names();
            if self.with_commas > 0 && !names.iter().any(|name| name.contains(',')) {
                return Splitting::List;
            }
            if names.iter().any(|name| name.chars().nth(1).is_some()) {
                return Splitting::Words;
            }
            if self.is_rarely_spaced() && !self.has_unknown_character {
                return Splitting::Chars;
            }
        }
        if self.spaced > 0 {
            Splitting::Words
        } else {
            Splitting::Chars
        }
    }

    fn doubt(&self, splitting: Splitting) -> Option<Warning> {
        match splitting {
            Splitting::List => None,
            _ if self.with_commas * one_in(splitting) > self.long => {
                Some(Warning::Commas { splitting })
            }
            _ if let Some(joiner) = self.usual_joiner(splitting) => {
                Some(Warning::Joined { joiner, splitting })
            }
            Splitting::Words
                if self.known_alphabet.is_none() && self.spaced > 0 && self.is_rarely_spaced() =>
            {
                Some(Warning::FewSpaces { cells: self.spaced })
            }
            _ => None,
        }
    }

    /// A model that has the joiner as a symbol settles the doubt.
    fn usual_joiner(&self, splitting: Splitting) -> Option<&'static str> {
        let mut counted = JOINERS.into_iter().zip(self.with_joiners);
        let (joiner, _) = counted.find(|&(joiner, cells)| {
            // Traces of one event have no joiner, and may be most.
            (cells * one_in(splitting) > self.long.min(JOINER_SAMPLE)
                || self.spaced > 0 && cells >= self.spaced)
                && !self.is_known(joiner.trim())
                && (splitting == Splitting::Chars || !is_common_in_names(joiner))
        })?;
        Some(joiner)
    }

    fn is_rarely_spaced(&self) -> bool {
        self.spaced * 2 < self.long
    }
}

/// A mark raises a doubt if more than one cell in this many has it. Among characters it stands out.
fn one_in(splitting: Splitting) -> usize {
    if splitting == Splitting::Chars { 10 } else { 2 }
}

fn is_common_in_names(joiner: &str) -> bool {
    matches!(joiner, "::" | "-" | "/" | "_" | ":" | "." | "+")
}

/// Tags such as `<a>`, and characters among which is a hyphen, are not joined.
fn seems_joined(cell: &str, joiner: &str) -> bool {
    let mut pieces = cell.split(joiner);
    cell.contains(joiner)
        && match joiner {
            ">" => !cell.contains('<'),
            _ if is_common_in_names(joiner) => pieces.all(|piece| piece.len() > 1),
            _ => true,
        }
}

impl Splitter<'_> {
    /// Adds the cell's symbols to the collector's open trace.
    pub fn add_events(
        &self,
        cell: &str,
        line: usize,
        collector: &mut Collector<'_>,
    ) -> Result<(), Problem> {
        let is_separated = self.splitting == Splitting::Separator;
        self.split(cell, |name| match name {
            "" if is_separated => Ok(()),
            name => collector.add_event(name, line),
        })
    }

    /// Gives the open trace's events the outputs in a cell, unless that is empty.
    pub fn add_outputs(&self, cell: &str, collector: &mut Collector<'_>) -> Result<(), Problem> {
        if labels::is_missing(cell) {
            return Ok(());
        }
        let is_bare =
            |word| !cell.contains(&format!("'{word}'")) && !cell.contains(&format!("\"{word}\""));
        let (mut outputs, is_list) = (Vec::new(), self.splitting == Splitting::List);
        self.split(cell, |name| {
            let is_null = is_list && name == "None" && is_bare("None");
            outputs.push(collector.output(if is_null { "" } else { name })?);
            Ok(())
        })?;
        collector.set_outputs(&outputs)
    }

    #[inline]
    fn split(
        &self,
        cell: &str,
        visit: impl FnMut(&str) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        match self.splitting {
            Splitting::Words => cell.split_whitespace().try_for_each(visit),
            Splitting::Chars => characters(cell).try_for_each(visit),
            Splitting::List => lists::visit_items(cell, self.has_commas, visit),
            Splitting::Separator => cell
                .split(self.separator)
                .map(str::trim)
                .try_for_each(visit),
        }
    }
}

fn characters(cell: &str) -> impl Iterator<Item = &str> {
    cell.matches(|character: char| !character.is_whitespace())
}
