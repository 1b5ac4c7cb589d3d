//! From a cell that holds a whole trace to its symbols.

use deepdfa_automata::Alphabet;

use super::{Collector, Problem, ReadOptions, Splitting, Warning};

/// These may stand between symbols or be symbols, so only the user can say.
const JOINERS: [&str; 4] = [";", "|", "->", "→"];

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
    quoted_items: usize,
    has_unknown_character: bool,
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
        self.with_commas += usize::from(cell.contains(','));
        for (cells, joiner) in self.with_joiners.iter_mut().zip(JOINERS) {
            *cells += usize::from(cell.contains(joiner));
        }
        self.bracketed += usize::from(inside_brackets(cell).is_some());
        self.quoted_items += usize::from(cell[cell.ceil_char_boundary(1)..].starts_with(QUOTES));
        if let Some((_, Some(separator))) = self.remembered {
            self.has_remembered_separator |= cell.contains(separator);
            self.has_unknown_cell = self.has_unknown_cell
                || self
                    .known_alphabet
                    .is_none_or(|known| known.symbol(cell).is_none());
        }
        if let Some(alphabet) = self.known_alphabet {
            self.has_unknown_character = self.has_unknown_character
                || characters(cell).any(|name| alphabet.symbol(name).is_none());
        }
    }

    /// Records the choice in the collector, with a warning if the cells leave room for doubt.
    pub fn decide(&self, collector: &mut Collector<'_>) -> Splitting {
        let options = collector.options;
        let separated = options
            .symbol_separator
            .as_ref()
            .map(|_| Splitting::Separator);
        let given = separated.or(options.splitting);
        let splitting = given.or_else(|| self.recalled()).unwrap_or_else(|| {
            let splitting = self.likeliest();
            let warning = match splitting {
                Splitting::List => None,
                _ if self.with_commas * 2 > self.long => Some(Warning::Commas { splitting }),
                _ if let Some(joiner) = self.usual_joiner() => {
                    Some(Warning::Joined { joiner, splitting })
                }
                Splitting::Words if self.known_alphabet.is_none() && self.is_rarely_spaced() => {
                    Some(Warning::FewSpaces { cells: self.spaced })
                }
                _ => None,
            };
            collector.warnings.extend(warning);
            splitting
        });
        *collector.splitting.insert(splitting)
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

    fn are_lists(&self) -> bool {
        self.bracketed == self.long && self.with_commas + self.quoted_items > 0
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

    /// A model that has the joiner as a symbol settles the doubt.
    fn usual_joiner(&self) -> Option<&'static str> {
        let is_symbol = |joiner| {
            self.known_alphabet
                .is_some_and(|known| known.symbol(joiner).is_some())
        };
        let mut counted = JOINERS.into_iter().zip(self.with_joiners);
        let (joiner, _) =
            counted.find(|&(joiner, cells)| cells * 2 > self.long && !is_symbol(joiner))?;
        Some(joiner)
    }

    fn is_rarely_spaced(&self) -> bool {
        self.spaced * 2 < self.long
    }
}

/// Adds the cell's symbols to the collector's open trace.
pub(super) fn add_events(
    cell: &str,
    splitting: Splitting,
    collector: &mut Collector<'_>,
) -> Result<(), Problem> {
    let options = collector.options;
    let mut add = |name: &str| collector.add_event(name);
    match splitting {
        Splitting::Words => cell.split_whitespace().try_for_each(add),
        Splitting::Chars => characters(cell).try_for_each(add),
        Splitting::Separator => {
            let remembered = || options.remembered.as_ref()?.symbol_separator.as_deref();
            let separator = options.symbol_separator.as_deref().or_else(remembered);
            let names = cell.split(separator.unwrap_or(","));
            names
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .try_for_each(add)
        }
        Splitting::List => {
            let mut rest = inside_brackets(cell).unwrap_or(cell).trim();
            while !rest.is_empty() {
                let expected = "a list of symbols with commas between them";
                let (name, after) =
                    first_item(rest).ok_or_else(|| Problem::unexpected(expected, cell))?;
                add(&name)?;
                rest = after.trim_start();
            }
            Ok(())
        }
    }
}

const QUOTES: [char; 2] = ['"', '\''];

fn characters(cell: &str) -> impl Iterator<Item = &str> {
    cell.matches(|character: char| !character.is_whitespace())
}

fn inside_brackets(cell: &str) -> Option<&str> {
    let inside = |(open, close)| cell.strip_prefix(open)?.strip_suffix(close);
    [('[', ']'), ('(', ')')].into_iter().find_map(inside)
}

/// A list's first item, and what follows its comma.
fn first_item(list: &str) -> Option<(String, &str)> {
    let Some(quote) = list.chars().next().filter(|c| QUOTES.contains(c)) else {
        let (name, rest) = list.split_once(',').unwrap_or((list, ""));
        return (!name.is_empty()).then(|| (name.trim_end().to_owned(), rest));
    };
    let (mut name, mut characters) = (String::new(), list[1..].chars());
    loop {
        match characters.next()? {
            // Other escapes differ between Python and JSON, so they are refused.
            '\\' => name.push(
                characters
                    .next()
                    .filter(|c| matches!(c, '\\' | '"' | '\''))?,
            ),
            character if character == quote => break,
            character => name.push(character),
        }
    }
    let rest = characters.as_str().trim_start();
    Some((
        name,
        rest.strip_prefix(',').or(rest.is_empty().then_some(""))?,
    ))
}
