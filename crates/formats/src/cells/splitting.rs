//! From a cell that holds a whole trace to its symbols. All the cells of a log split alike.

use std::collections::{BTreeMap, HashSet};

use deepdfa_datasets::{Message, message, option_at};

use super::names::{Known, without_zero_fraction};
use super::{lists, sets};
use crate::{Problem, ReadOptions, Splitting};

/// What may stand between symbols. One that holds another comes first.
#[rustfmt::skip]
const JOINERS: [&str; 24] = [
    "||", ";", "|", "-->", "->", "=>", "→", "⇒", ",", "，", "、", ">>", "»", ">", " - ", " / ", " : ", "::", "-", "/", "_", ":", ".", "+",
];
/// The first so many are seldom anything else, and the last so many are common in names.
const CLEAR_JOINERS: usize = 11;
const JOINERS_IN_NAMES: usize = 7;
/// About how many cells are tried in each way.
const SAMPLE: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Splitter<'a> {
    pub splitting: Splitting,
    pub separator: &'a str,
    has_commas: bool,
    /// Whether the words are sets, which may hold spaces and need none between them.
    has_sets: bool,
}

impl<'a> Splitter<'a> {
    pub const WORDS: Self = Self::of(Splitting::Words);
    const CHARS: Self = Self::of(Splitting::Chars);

    const fn of(splitting: Splitting) -> Self {
        Self {
            splitting,
            separator: "",
            has_commas: true,
            has_sets: false,
        }
    }

    fn at(separator: &'a str) -> Self {
        match separator {
            "," => Self::of(Splitting::List),
            _ => Self {
                separator,
                ..Self::of(Splitting::Separator)
            },
        }
    }

    /// As the options say, or as lists, or as a model's symbols show, or else as the cells do.
    pub fn choose(
        cells: impl ExactSizeIterator<Item = &'a str> + Clone,
        known: &Known,
        options: &'a ReadOptions,
    ) -> Result<Self, Problem> {
        let stated = |separator: Option<&'a str>, splitting: Option<Splitting>| {
            let separated = separator.map(|separator| Self {
                separator,
                ..Self::of(Splitting::Separator)
            });
            separated.or(splitting
                .filter(|&own| own != Splitting::Separator)
                .map(Self::of))
        };
        // A cell of one character splits alike in every way.
        let is_long = |cell: &&str| cell.chars().nth(1).is_some();
        let mut sample = Vec::from_iter(
            cells
                .clone()
                .step_by(cells.len() / SAMPLE + 1)
                .filter(is_long),
        );
        let list = || Self {
            has_commas: cells
                .clone()
                .any(|cell| lists::inside(cell).unwrap_or(cell).contains(',')),
            ..Self::of(Splitting::List)
        };
        match stated(options.symbol_separator.as_deref(), options.splitting) {
            Some(given) if given.splitting != Splitting::List => return Ok(given),
            None if are_in_braces(cells.clone(), options) => {
                // SQL prints a list as one set is written.
                let has_sets = cells.clone().any(|cell| cell.matches('{').nth(1).is_some())
                    || match options.known_alphabet.as_ref().filter(|own| !own.is_open()) {
                        Some(own) => own.names().iter().any(|name| sets::members(name).is_some()),
                        None => !are_lists(&sample) && !list().has_commas,
                    };
                return Ok(if has_sets {
                    Self {
                        has_sets,
                        ..Self::WORDS
                    }
                } else {
                    list()
                });
            }
            given if given.is_some() || are_lists(&sample) => return Ok(list()),
            _ => {}
        }
        if !sample.iter().any(is_spaced) {
            sample.extend(cells.clone().filter(is_spaced).take(SAMPLE));
        }
        let remembered = options
            .remembered
            .as_ref()
            .and_then(|schema| stated(schema.symbol_separator.as_deref(), schema.splitting));
        let has_characters = options
            .known_alphabet
            .as_ref()
            .map(|own| own.mentioned())
            .is_some_and(|own| own.names().iter().all(|name| name.chars().nth(1).is_none()));
        let may_be_characters = has_characters
            && sample.iter().copied().filter(is_spaced).count() * 2 < sample.len().max(1);
        let joiners = JOINERS
            .into_iter()
            .filter(|joiner| sample.iter().any(|cell| cell.contains(joiner)))
            .chain(unlisted_joiner(&sample))
            .map(Self::at);
        let candidates = remembered
            .into_iter()
            .chain([Self::WORDS])
            .chain(may_be_characters.then_some(Self::CHARS))
            .chain(joiners);
        let fit = |splitter: &Self| {
            let (mut covered, mut unknown) = (0, 0_isize);
            splitter.visit_all(&sample, |name| {
                if known.spelling(name).is_some() {
                    covered += name.len()
                } else {
                    unknown -= 1
                }
            });
            (covered, unknown)
        };
        // Of equals `max_by_key` takes the last, and the first is to win.
        match Vec::from_iter(candidates)
            .into_iter()
            .rev()
            .filter(|_| options.known_alphabet.is_some())
            .max_by_key(fit)
        {
            Some(best) if fit(&best).0 > 0 || sample.is_empty() => Ok(best),
            _ => match remembered.filter(|own| {
                own.separator.is_empty() || sample.iter().any(|cell| cell.contains(own.separator))
            }) {
                Some(remembered) => Ok(remembered),
                None if options.known_alphabet.is_some() && !has_characters => Ok(Self::WORDS),
                None => Self::shown_by(&sample),
            },
        }
    }

    /// A splitting is borne out when its symbols recur.
    fn shown_by(sample: &[&'a str]) -> Result<Self, Problem> {
        let (spaced, solid): (Vec<&str>, Vec<&str>) =
            sample.iter().partition(|cell| is_spaced(cell));
        let plain = if spaced.is_empty() {
            Self::CHARS
        } else {
            Self::WORDS
        };
        let either = |one: Message, other: Splitting| {
            Problem::Ambiguous(message![
                "the traces can be split into symbols in two ways: give ",
                one,
                " or ",
                option_at("splitting", other)
            ])
        };
        if spaced.is_empty()
            && solid
                .iter()
                .filter(|cell| without_zero_fraction(cell) != **cell)
                .count()
                * 2
                > solid.len()
        {
            return Err(Problem::Ambiguous(message![
                "the traces seem to have been saved as numbers, which drops their leading zeros: save them as text, or give ",
                option_at("splitting", "chars"),
            ]));
        }
        let joiners = &JOINERS[..JOINERS.len()
            - if spaced.is_empty() {
                0
            } else {
                JOINERS_IN_NAMES
            }];
        let unlisted = unlisted_joiner(sample).map(|own| (JOINERS.len(), own));
        // `==>` is no `=>`.
        let is_part = |joiner: &str| {
            !spaced.is_empty()
                && unlisted.is_some_and(|own| own.1 != joiner && own.1.contains(joiner))
        };
        let listed = joiners.iter().copied().enumerate();
        for (rank, joiner) in listed.filter(|own| !is_part(own.1)).chain(unlisted) {
            let holders = Vec::from_iter(sample.iter().filter(|cell| cell.contains(joiner)));
            // Traces of one event have no joiner, and may be most.
            let is_common = holders.len() * if spaced.is_empty() { 10 } else { 2 } > sample.len()
                || holders.len() >= spaced.len().max(1) && !spaced.is_empty();
            let joining = holders
                .iter()
                .filter(|cell| joins(cell, joiner, rank))
                .count();
            if is_common && joining * 10 > holders.len() * 9 {
                let (joined, (names, uses)) =
                    (Self::at(joiner), Self::at(joiner).vocabulary(sample));
                let recurs = if spaced.is_empty() {
                    names.len() * 2 <= uses
                } else {
                    names.len() < plain.vocabulary(sample).0.len()
                };
                let flag = if joiner == "," {
                    option_at("splitting", "list")
                } else {
                    option_at("symbol_separator", format!("'{}'", joiner.trim()))
                };
                return if recurs && rank < CLEAR_JOINERS {
                    Ok(joined)
                } else {
                    Err(either(flag, plain.splitting))
                };
            }
        }
        // A stray space among words of characters, or a log in which most traces have one event.
        let (words, _) = Self::WORDS.vocabulary(&spaced);
        let lone = HashSet::<_>::from_iter(solid.iter().filter(|cell| !words.contains(**cell)));
        match !spaced.is_empty() && spaced.len() < solid.len() && lone.len() >= words.len() {
            true => Err(either(option_at("splitting", "words"), Splitting::Chars)),
            false => Ok(plain),
        }
    }

    /// The different symbols, and how many there are in all.
    pub fn vocabulary(&self, cells: &[&str]) -> (HashSet<String>, usize) {
        let (mut names, mut uses) = (HashSet::new(), 0);
        self.visit_all(cells, |name| {
            uses += 1;
            if !names.contains(name) {
                names.insert(name.to_owned());
            }
        });
        (names, uses)
    }

    /// A cell that does not split in this way counts as far as it does.
    fn visit_all(&self, cells: &[&str], mut visit: impl FnMut(&str)) {
        for cell in cells {
            let _partly = self.split(&cell[..cell.floor_char_boundary(SAMPLE)], |name| {
                visit(name);
                Ok(())
            });
        }
    }

    #[inline]
    pub fn split(
        &self,
        cell: &str,
        visit: impl FnMut(&str) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        match self.splitting {
            Splitting::Words if self.has_sets && cell.starts_with('{') => {
                sets::visit_run(cell, visit)
            }
            Splitting::Words => cell.split_whitespace().try_for_each(visit),
            Splitting::Chars => cell
                .matches(|character: char| !character.is_whitespace())
                .try_for_each(visit),
            Splitting::List => lists::visit_items(cell, self.has_commas, visit),
            Splitting::Separator => cell
                .split(self.separator)
                .map(str::trim)
                .try_for_each(visit),
        }
    }
}

fn is_spaced(cell: &&str) -> bool {
    cell.contains(char::is_whitespace)
}

/// The commonest run of marks between names, if those are words that recur and not the parts of a formula or of `01#01`.
/// Among spaces, it must stand alone.
fn unlisted_joiner<'c>(sample: &[&'c str]) -> Option<&'c str> {
    let (has_spaces, mut counts) = (sample.iter().any(is_spaced), BTreeMap::<_, usize>::new());
    let heads = sample
        .iter()
        .map(|cell| &cell[..cell.floor_char_boundary(SAMPLE)]);
    for gap in heads.flat_map(|cell| cell.split(char::is_alphanumeric)) {
        let is_mark = !gap.trim().is_empty() && !gap.trim().contains(|c| "()[]{}'\" ".contains(c));
        if is_mark && (!has_spaces || gap.starts_with(' ') && gap.ends_with(' ')) {
            *counts.entry(gap.trim()).or_default() += 1;
        }
    }
    let marks: usize = counts.values().sum();
    let (joiner, count) = counts.into_iter().max_by_key(|own| own.1)?;
    let (names, uses) = Splitter::at(joiner).vocabulary(sample);
    let letters = HashSet::<_>::from_iter(
        names
            .iter()
            .flat_map(|own| own.matches(char::is_alphabetic)),
    );
    let is_listed = !has_spaces && JOINERS.contains(&joiner);
    let is_between_all =
        !has_spaces || count * 10 >= marks * 9 && count * 3 >= Splitter::WORDS.vocabulary(sample).1;
    (!is_listed && is_between_all && names.len() * 2 <= uses && letters.len() > 5).then_some(joiner)
}

/// Whether every cell is a run of `{…}`, in which the braces are no symbols themselves.
fn are_in_braces<'c>(
    mut cells: impl Iterator<Item = &'c str> + Clone,
    options: &ReadOptions,
) -> bool {
    let is_run = |cell: &str| sets::visit_run(cell, |_| Ok(())).is_ok();
    let is_named = |cell: &str| cell.contains(char::is_alphanumeric);
    let model = options.known_alphabet.as_ref();
    cells.clone().any(|cell| !cell.is_empty())
        && cells.clone().all(is_run)
        && model.map_or_else(|| cells.any(is_named), |own| own.listed("{").is_none())
}

/// R prints a vector of one symbol bare, so not every cell need have brackets.
fn are_lists(cells: &[&str]) -> bool {
    let lists = Vec::from_iter(
        cells
            .iter()
            .filter_map(|cell| Some((*cell, lists::inside(cell)?))),
    );
    let quoted = lists
        .iter()
        .filter(|(_, items)| lists::starts_quoted(items))
        .count();
    let has_items = quoted > 0
        || lists
            .iter()
            .any(|(cell, items)| items.contains(',') || lists::is_spaced_array(cell, items));
    lists.len() == cells.len() && has_items
        || quoted * 2 > cells.len()
        || cells.iter().any(|cell| cell.starts_with("c(\""))
}

/// Whether it stands between names. It does not inside brackets or tags, nor as one character among others.
fn joins(cell: &str, joiner: &str, rank: usize) -> bool {
    // Before a number, it is a sign.
    let led = cell
        .strip_prefix(joiner)
        .filter(|rest| !is_spaced(&cell) && !rest.starts_with(char::is_numeric));
    let cell = led.unwrap_or(cell);
    let least = if rank + JOINERS_IN_NAMES >= JOINERS.len() || led.is_some() {
        2
    } else {
        1
    };
    let is_closed = |piece: &str| {
        piece.matches(['(', '[', '{']).count() == piece.matches([')', ']', '}']).count()
    };
    let mut pieces = cell
        .strip_suffix(joiner)
        .unwrap_or(cell)
        .split(joiner)
        .map(str::trim);
    pieces.all(|piece| piece.len() >= least && is_closed(piece))
        && !(joiner == ">" && cell.contains('<'))
}
