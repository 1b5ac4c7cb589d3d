//! A regular expression over a trace's text, as an automaton over its symbols.
//!
//! There is no end to the names that it can tell apart, but only so many things that a name can do to its states.
//! The alphabet lists a name for each, and any other name is read as the one that does the same.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};

use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde::{Deserialize, Serialize};

use super::{Conjunct, FormulaError, MAX_STATES, MAX_WORK, Syntax};
use crate::alphabet::Open;
use crate::regex::{SEPARATORS, escaped};
use crate::rules::Acceptor;
use crate::{Alphabet, Rule, Symbol, Table};

/// A character that no expression is likely to name.
const UNNAMED: char = '\u{10fffd}';
/// A class of characters, or of words that do the same, is listed in full up to this size.
const LISTED: usize = 128;
const MAX_MEMORY: usize = 32 << 20;

/// Whether the trace may end after a symbol, and the state in which the next one begins.
type Rest = (bool, u32);
/// Where a run of characters starts, and its class.
type Run = (char, Symbol);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Pattern {
    text: String,
    /// What stands between symbols. With none, a symbol is one character or one of the `words`.
    pub separator: Option<char>,
    words: BTreeSet<String>,
    runs: Vec<Run>,
    /// Over those classes.
    acceptor: Acceptor,
    /// The states in which a symbol can begin.
    entries: Vec<u32>,
    names: Vec<String>,
    by_effect: HashMap<Vec<Rest>, usize>,
}

impl TryFrom<String> for Pattern {
    type Error = FormulaError;

    fn try_from(text: String) -> Result<Self, FormulaError> {
        Self::new(&text)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, FormulaError> {
        let text = text.trim_end_matches(['\n', '\r']);
        let hir = parsed(text)?;
        let too_large = || FormulaError::TooLarge(conjunct(text).shown());
        let (mut sets, mut words) = (BTreeSet::new(), BTreeSet::new());
        gather(&hir, &mut sets, &mut words);
        let looks = hir.properties().look_set();
        for (is_needed, letters) in [
            (looks.contains_word_unicode(), r"\w"),
            (looks.contains_word_ascii(), "[[:word:]]"),
        ] {
            if is_needed {
                gather(&parsed(letters)?, &mut sets, &mut words);
            }
        }
        let has_space = looks.contains_word()
            || words.iter().any(|word| word.contains(' '))
            || [r"\s", r"\S", "[^ ", "[ "]
                .iter()
                .any(|own| text.contains(own));
        let is_exported = |own: &char| text.contains(&format!("({}|$)", escaped(&own.to_string())));
        let separator = SEPARATORS.into_iter().find(is_exported);
        let separator = separator.or(has_space.then_some(' '));
        sets.extend(separator.map(|own| vec![(own, own)]));
        let (runs, characters) = classes(&sets).ok_or_else(too_large)?;
        if looks.contains_word_unicode() && !characters.iter().all(char::is_ascii) {
            let problem = r"this expression tells characters outside ASCII apart, so write `\b` as `(?-u:\b)`";
            return Err(FormulaError::at(
                text,
                text.find(r"\b").unwrap_or(0),
                problem,
            ));
        }
        let acceptor = acceptor(&hir, &characters).ok_or_else(too_large)?;
        let mut pattern = Self {
            text: text.to_owned(),
            separator,
            words,
            runs,
            acceptor,
            entries: Vec::new(),
            names: Vec::new(),
            by_effect: HashMap::new(),
        };
        let states = 0..pattern.acceptor.accepting.len() as u32;
        let entries = states.map(|state| pattern.rest(state).1).chain([0]);
        pattern.entries = Vec::from_iter(BTreeSet::from_iter(entries));
        pattern.list(&characters).ok_or_else(too_large)?;
        Ok(pattern)
    }

    /// The listed name that does what this one does.
    pub fn listed(&self, name: &str) -> Option<&str> {
        Some(&self.names[*self.by_effect.get(&self.effect(name))?])
    }

    /// Fails on such as `a b? c` and `a (b|c)* d`, which seem to repeat symbols, and repeat letters with no space.
    pub(super) fn check_repeats(&self) -> Result<(), FormulaError> {
        let text = &*self.text;
        if self.separator != Some(' ') || text.contains("( |$)") || text.contains("(?x") {
            return Ok(());
        }
        let is_letter = |own: char| own.is_alphanumeric() || "_-".contains(own);
        for (at, mark) in text.match_indices(['?', '*', '+', '{']) {
            let end = at + 1 + text[at..].find('}').filter(|_| mark == "{").unwrap_or(0);
            let start = match text[..at].strip_suffix(')') {
                Some(open) => open.rfind('(').unwrap_or(at),
                None => text[..at].trim_end_matches(is_letter).len(),
            };
            let (before, item, after) = (&text[..start], &text[start..at], &text[end..]);
            let inner = item.strip_suffix(')').unwrap_or(item);
            let mut choices = inner.trim_start_matches(['(', '?', ':']).split('|');
            let is_words = |own: &str| {
                own.split(' ')
                    .all(|word| !word.is_empty() && word.chars().all(is_letter))
            };
            if choices.all(is_words)
                && (before.is_empty() || before.ends_with([' ', '(', '|', '^']))
                && (after.is_empty() || after.starts_with([' ', ')', '|', '$']))
                && (before.ends_with(' ') || after.starts_with(' '))
            {
                let repeat = &text[at..end];
                let (theirs, ours) = match before.ends_with(' ') {
                    true => (format!(" {item}{repeat}"), format!("( {item}){repeat}")),
                    false => (format!("{item}{repeat} "), format!("({item} ){repeat}")),
                };
                let problem = format!(
                    "symbols are joined by spaces, and `{repeat}` here applies to letters with no space: write `{ours}` in place of `{theirs}`, or use a class such as `[s]{repeat}` for letters"
                );
                return Err(FormulaError::at(text, at, problem));
            }
        }
        Ok(())
    }

    pub(super) fn into_rule(self) -> Result<(Alphabet, Rule), FormulaError> {
        let effects = Vec::from_iter(self.names.iter().map(|name| self.effect(name)));
        let next = |&(_, entry): &Rest, symbol: Symbol| {
            effects[usize::from(symbol)][self.entries.partition_point(|&own| own < entry)]
        };
        let (alphabet, start) = (Alphabet::new(&self.names)?, (self.acceptor.accepts(0), 0));
        let acceptor = Acceptor::reached_from(start, effects.len(), usize::MAX, next, |own| own.0);
        let acceptor = acceptor.expect("there is no limit");
        let mut rule = Rule::of(&Vec::from_iter(alphabet.symbols()), &acceptor);
        rule.conjunct = Some(conjunct(&self.text));
        Ok((alphabet.opened(Some(Open::Regex(self.into()))), rule))
    }

    fn list(&mut self, characters: &[char]) -> Option<()> {
        let unnamed = self.class(UNNAMED);
        let names = match self.separator {
            Some(_) => self.words_of_each_effect(characters)?,
            None => {
                let named = characters.iter().filter(|&&own| self.class(own) != unnamed);
                let words = self.words.iter().filter(|word| word.chars().count() > 1);
                let names = named.map(char::to_string).chain(words.cloned());
                names.map(|name| (name, true)).collect()
            }
        };
        let bytes: usize = names.iter().map(|own| own.0.len() + 4).sum();
        (bytes * self.entries.len() <= MAX_WORK).then_some(())?;
        let other = self.effect(Alphabet::OTHER);
        for (name, is_named) in names {
            let effect = self.effect(&name);
            let is_wanted = is_named || !self.by_effect.contains_key(&effect);
            if is_wanted && name != Alphabet::OTHER && (effect != other || self.separator.is_none())
            {
                self.by_effect.entry(effect).or_insert(self.names.len());
                self.names.push(name);
            }
        }
        self.by_effect.insert(other, self.names.len());
        self.names.push(Alphabet::OTHER.to_owned());
        Some(())
    }

    /// Words that do all that any word can, and whether each is one of only so many that lead the same way.
    fn words_of_each_effect(&self, characters: &[char]) -> Option<Vec<(String, bool)>> {
        let mut characters = characters.to_vec();
        characters.retain(|&own| !self.separates(own));
        characters.sort_by_key(|&own| legibility(own));
        let classes = Vec::from_iter(characters.iter().map(|&own| self.class(own)));
        let next = |states: &Option<Vec<u32>>, at: Symbol| {
            let step = |&state| self.acceptor.table.next(state, classes[usize::from(at)]);
            Some(
                states
                    .as_ref()
                    .unwrap_or(&self.entries)
                    .iter()
                    .map(step)
                    .collect(),
            )
        };
        let most = MAX_WORK / (classes.len() * (self.entries.len() + 8)).max(1);
        let (table, states) = Table::reached_from(None, classes.len(), most, next)?;
        let (mut words, mut ways_in) = (vec![Vec::new(); states.len()], vec![0; states.len()]);
        (table.targets.iter()).for_each(|&target| ways_in[target as usize] += 1);
        words[0].push(String::new());
        let mut extend = |state: u32, most: usize| {
            let own = words[state as usize].clone();
            for (&target, character) in table.row(state).iter().zip(&characters) {
                let (words, longer) = (&mut words[target as usize], own.iter());
                let room = most.saturating_sub(words.len());
                words.extend(longer.take(room).map(|word| format!("{word}{character}")));
            }
        };
        // In topological order, which never reaches a state that lies on or after a cycle.
        let mut ready = vec![0];
        while let Some(state) = ready.pop() {
            extend(state, LISTED.min(MAX_WORK / 16 / states.len()));
            for &target in table.row(state) {
                ways_in[target as usize] -= 1;
                ready.extend((ways_in[target as usize] == 0).then_some(target));
            }
        }
        (0..states.len() as u32).for_each(|state| extend(state, 1));
        let each = words.into_iter().zip(ways_in).skip(1);
        let each =
            each.flat_map(|(words, left)| words.into_iter().map(move |own| (own, left == 0)));
        Some(each.collect())
    }

    fn effect(&self, name: &str) -> Vec<Rest> {
        let is_spelled = match name.chars().count() {
            0 => false,
            length => length == 1 || self.separator.is_some() || self.words.contains(name),
        };
        let class = |own| self.class(if self.separates(own) { UNNAMED } else { own });
        let classes = match is_spelled {
            true => name.chars().map(class).collect(),
            false => vec![self.class(UNNAMED)],
        };
        let step = |state, &class| self.acceptor.table.next(state, class);
        let after = |&entry: &u32| self.rest(classes.iter().fold(entry, step));
        self.entries.iter().map(after).collect()
    }

    fn rest(&self, state: u32) -> Rest {
        let after = |own| self.acceptor.table.next(state, self.class(own));
        let next = self.separator.map_or(state, after);
        (self.acceptor.accepts(state), next)
    }

    /// Inside a name, such a character must not pass for the gap between two.
    fn separates(&self, character: char) -> bool {
        Some(character) == self.separator || character.is_whitespace() && self.text.contains(r"\s")
    }

    fn class(&self, character: char) -> Symbol {
        self.runs[self.runs.partition_point(|run| run.0 <= character) - 1].1
    }
}

fn conjunct(text: &str) -> Conjunct {
    let (syntax, text) = (Syntax::Regex, text.to_owned());
    Conjunct { syntax, text }
}

fn parsed(text: &str) -> Result<Hir, FormulaError> {
    if text.is_empty() {
        return Err(FormulaError::at(text, 0, "there is no expression"));
    } else if let Some(at) = text.find('\n').filter(|_| !text.starts_with("(?x")) {
        let problem = "an expression has one line, unless it starts with `(?x)`";
        return Err(FormulaError::at(text, at + 1, problem));
    }
    let mut parser = regex_syntax::ParserBuilder::new();
    let parsed = parser.dot_matches_new_line(true).build().parse(text);
    parsed.map_err(|error| {
        let (at, problem) = match &error {
            regex_syntax::Error::Parse(own) => (own.span().start.offset, own.kind().to_string()),
            regex_syntax::Error::Translate(own) => {
                (own.span().start.offset, own.kind().to_string())
            }
            _ => (0, error.to_string()),
        };
        FormulaError::at(text, at, problem)
    })
}

type Ranges = Vec<(char, char)>;

/// The sets of characters that an expression tells apart, and its literal text.
fn gather(hir: &Hir, sets: &mut BTreeSet<Ranges>, words: &mut BTreeSet<String>) {
    let ranges: Ranges = match hir.kind() {
        HirKind::Literal(literal) => {
            let word = String::from_utf8_lossy(&literal.0);
            sets.extend(word.chars().map(|own| vec![(own, own)]));
            return words.extend([word.into_owned()]);
        }
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().map(|own| (own.start(), own.end())).collect()
        }
        HirKind::Class(Class::Bytes(class)) => {
            let ranges = class.iter();
            (ranges.map(|own| (own.start().into(), own.end().into()))).collect()
        }
        kind => return (kind.subs().iter()).for_each(|inner| gather(inner, sets, words)),
    };
    let members = ranges.iter().flat_map(|own| own.0..=own.1);
    if members.clone().nth(LISTED).is_none() && !members.clone().all(char::is_whitespace) {
        sets.extend(members.map(|own| vec![(own, own)]));
    } else {
        sets.insert(ranges);
    }
}

/// Runs of characters with their classes, in which all are in the same sets, and a character of each class.
fn classes(sets: &BTreeSet<Ranges>) -> Option<(Vec<Run>, Vec<char>)> {
    let ends = sets.iter().flatten();
    let starts = ends.flat_map(|own| [Some(own.0), (own.1..=char::MAX).nth(1)]);
    let starts = BTreeSet::from_iter(starts.flatten().chain(['\0', '!', '0', 'a']));
    (starts.len() * sets.len() <= MAX_WORK).then_some(())?;
    let (mut numbers, mut characters) = (HashMap::new(), Vec::new());
    let run = |start: char| {
        let holds = |set: &Ranges| {
            let range = set.get(set.partition_point(|own| own.1 < start));
            range.is_some_and(|own| own.0 <= start)
        };
        let within = numbers.entry(Vec::from_iter(sets.iter().map(holds)));
        let class = *within.or_insert_with(|| {
            characters.push(start);
            characters.len() - 1
        });
        characters[class] = std::cmp::min_by_key(characters[class], start, |&own| legibility(own));
        (start, class as Symbol)
    };
    Some((starts.into_iter().map(run).collect(), characters))
}

/// The least makes the best name.
fn legibility(character: char) -> [bool; 3] {
    [
        character.is_ascii(),
        character.is_ascii_graphic(),
        character.is_alphanumeric(),
    ]
    .map(|own| !own)
}

/// The minimal DFA over these characters.
fn acceptor(hir: &Hir, characters: &[char]) -> Option<Acceptor> {
    let plain = thompson::Config::new().which_captures(WhichCaptures::None);
    let mut compiler = thompson::Compiler::new();
    let compiler = compiler.configure(plain.nfa_size_limit(Some(MAX_MEMORY / 8)));
    // A full cache is an error, since clearing it would renumber the states.
    let lazy = (DFA::config().match_kind(MatchKind::All))
        .unicode_word_boundary(true)
        .cache_capacity(MAX_MEMORY)
        .minimum_cache_clear_count(Some(0));
    let nfa = compiler.build_from_hir(hir).ok()?;
    let dfa = DFA::builder().configure(lazy).build_from_nfa(nfa).ok()?;
    let (cache, has_failed) = (RefCell::new(dfa.create_cache()), Cell::new(false));
    let anchored = start::Config::new().anchored(Anchored::Yes);
    let start = dfa.start_state(&mut cache.borrow_mut(), &anchored).ok()?;
    let checked = |state: Option<_>| {
        has_failed.set(has_failed.get() || state.is_none());
        state.unwrap_or(start)
    };
    let next = |&state: &_, class: Symbol| {
        let step = |state, byte| {
            let next = dfa.next_state(&mut cache.borrow_mut(), state, byte).ok();
            next.filter(|next| !next.is_quit())
        };
        let character = characters[usize::from(class)].to_string();
        checked(character.bytes().try_fold(state, step))
    };
    let accepts =
        |&state: &_| checked(dfa.next_eoi_state(&mut cache.borrow_mut(), state).ok()).is_match();
    let most = MAX_STATES.min(MAX_WORK / 8 / characters.len());
    Acceptor::reached_from(start, characters.len(), most, next, accepts)
        .filter(|_| !has_failed.get())
}
