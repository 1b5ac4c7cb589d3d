//! A DFA as a regular expression, by eliminating states (Brzozowski and McCluskey, 1963).

use std::collections::{BTreeMap, BTreeSet};

use crate::{Alphabet, Automaton, Symbol};

/// The first of these that no symbol holds goes between symbols.
pub(crate) const SEPARATORS: [char; 5] = [' ', ',', ';', '\t', '\n'];
/// PCRE compiles to at most 65,535 units, of which `[ab]` takes 33.
const PCRE_BYTES: usize = 7000;
/// PCRE and Rust nest at most 250 deep, and Rust counts a group, its repetition and its choice.
const PCRE_NESTING: usize = 60;
/// To say that a symbol is none of a formula's takes a group for each of their characters.
const LONGEST_NAME: usize = 100;

/// A regular expression for the traces that a DFA accepts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Regex {
    /// It is anchored, and in the syntax that POSIX's extended expressions share with Rust's,
    /// Python's, JavaScript's and PCRE's.
    pub pattern: String,
    /// What a trace's symbols are joined with. There is none if each is one character.
    pub separator: Option<char>,
    /// False if it needs `\x` escapes for control characters, which POSIX lacks.
    pub is_posix: bool,
    /// Whether PCRE may refuse it for its length or its nesting.
    pub is_large: bool,
}

/// Why a DFA has no [`Regex`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RegexError {
    #[error(
        "the regular expression would pass the limit of {} bytes: a table or DOT holds any model",
        Regex::MAX_BYTES
    )]
    TooLong,
    #[error(
        "a regular expression could not tell these symbols apart: one is empty, or they hold spaces, commas, semicolons, tabs and line breaks"
    )]
    NoSeparator,
    #[error("the model is a regular expression already")]
    Already,
    #[error(
        "a regular expression could not say which symbols this formula leaves unnamed: its steps are sets, or its names are not up to {LONGEST_NAME} letters, digits, spaces and `_.:`"
    )]
    Open,
}

impl Regex {
    /// An expression can grow exponentially with the states.
    pub const MAX_BYTES: usize = 100_000;
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Sequence,
    Atom,
}

/// The empty text matches the empty word.
#[derive(Clone)]
struct Expression(String, Binding);

impl Expression {
    const EMPTY: Self = Self(String::new(), Binding::Atom);

    fn bound(&self, binding: Binding) -> String {
        if self.1 < binding {
            format!("({})", self.0)
        } else {
            self.0.clone()
        }
    }

    fn then(&self, next: &Self) -> Self {
        match (self.0.is_empty(), next.0.is_empty()) {
            (true, _) => next.clone(),
            (_, true) => self.clone(),
            _ => Self(
                self.bound(Binding::Sequence) + &next.bound(Binding::Sequence),
                Binding::Sequence,
            ),
        }
    }

    fn or(&self, other: &Self) -> Self {
        match (self.0.is_empty(), other.0.is_empty()) {
            (true, _) => other.with('?'),
            (_, true) => self.with('?'),
            _ => Self(format!("{}|{}", self.0, other.0), Binding::Choice),
        }
    }

    fn with(&self, repetition: char) -> Self {
        Self(
            format!("{}{repetition}", self.bound(Binding::Atom)),
            Binding::Sequence,
        )
    }
}

impl Automaton {
    /// A DFA's expression, which matches a trace's symbols joined by its separator. Panics on rules that are not
    /// [flattened](Automaton::flattened).
    pub fn to_regex(&self) -> Result<Regex, RegexError> {
        assert_ne!(self.kind(), crate::Kind::Rules, "rules have no table");
        if !self.alphabet.lists_all_it_tells_apart() {
            return Err(RegexError::Already);
        }
        let dfa = self
            .needed_symbols()
            .and_then(|names| self.flat_over(&names));
        let mut dfa = dfa.expect("it is flat");
        if self.alphabet.is_open() {
            dfa = dfa.without_fatal_other();
        }
        let dfa = dfa.without_support().minimized();
        let other = (dfa.alphabet.listed(Alphabet::OTHER)).filter(|_| self.alphabet.is_open());
        let mentioned = self.alphabet.mentioned();
        let names = mentioned.names();
        let is_plain = |own: char| own.is_ascii_alphanumeric() || " _.:".contains(own);
        if dfa.alphabet.len() > names.len() + usize::from(other.is_some())
            || other.is_some()
                && !names
                    .iter()
                    .all(|own| own.len() <= LONGEST_NAME && own.chars().all(is_plain))
        {
            return Err(RegexError::Open);
        }
        let is_free = |separator: &char| {
            names
                .iter()
                .all(|name| !name.is_empty() && !name.contains(*separator))
        };
        let separator = match names.iter().all(|name| name.chars().count() == 1) {
            true => None,
            false => Some(
                SEPARATORS
                    .into_iter()
                    .find(is_free)
                    .ok_or(RegexError::NoSeparator)?,
            ),
        };
        let (start, end) = (dfa.state_count(), dfa.state_count() + 1);
        let mut graph = Graph::new(end + 1);
        graph.add(start, dfa.initial().index(), Expression::EMPTY)?;
        let live = Vec::from_iter(dfa.states().filter(|&state| !dfa.is_rejecting_sink(state)));
        let is_live = |state| live.binary_search(&state).is_ok();
        for &state in &live {
            let mut bundles = BTreeMap::<_, Vec<Symbol>>::new();
            for symbol in dfa
                .alphabet()
                .symbols()
                .filter(|&symbol| is_live(dfa.next(state, symbol)))
            {
                bundles
                    .entry(dfa.next(state, symbol).index())
                    .or_default()
                    .push(symbol);
            }
            for (target, symbols) in bundles {
                let names =
                    Vec::from_iter(symbols.iter().map(|&symbol| match other == Some(symbol) {
                        true => none_of(&Vec::from_iter(names.iter().map(|own| &**own)), separator),
                        false => escaped(dfa.alphabet().name(symbol)),
                    }));
                graph.add(state.index(), target, any_of(&names, separator))?;
            }
            if dfa.is_accepting(state) {
                graph.add(state.index(), end, Expression::EMPTY)?;
            }
        }
        let mut left = Vec::from_iter(live.iter().map(|state| state.index()));
        while let Some(cheapest) = (0..left.len()).min_by_key(|&at| graph.growth(left[at])) {
            graph.eliminate(left.swap_remove(cheapest))?;
        }
        let whole = graph.out[start]
            .get(&end)
            .map(|whole| whole.bound(Binding::Sequence));
        // Nothing comes before the start, so `a^` matches nothing.
        let pattern = format!("^{}$", whole.as_deref().unwrap_or("a^"));
        let mut characters = names.iter().flat_map(|name| name.chars()).chain(separator);
        Ok(Regex {
            is_posix: !characters.any(needs_escape),
            is_large: pattern.len() > PCRE_BYTES || nesting(&pattern) > PCRE_NESTING,
            pattern,
            separator,
        })
    }
}

fn any_of(names: &[String], separator: Option<char>) -> Expression {
    let is_simple =
        |name: &String| name.len() == 1 && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let choice = match names {
        [one] if is_simple(one) => Expression(one.clone(), Binding::Atom),
        [one] => Expression(one.clone(), Binding::Sequence),
        _ if names.iter().all(is_simple) => {
            Expression(format!("[{}]", names.concat()), Binding::Atom)
        }
        _ => Expression(names.join("|"), Binding::Choice),
    };
    let after = separator.map(|separator| format!("({}|$)", escaped(&separator.to_string())));
    choice.then(&Expression(after.unwrap_or_default(), Binding::Atom))
}

/// Any symbol but these, whose characters need no escape between brackets.
fn none_of(names: &[&str], separator: Option<char>) -> String {
    let firsts = BTreeSet::from_iter(names.iter().filter_map(|name| name.chars().next()));
    let barred = String::from_iter(firsts.iter().chain(&separator));
    let Some(gap) = separator else {
        return if barred.is_empty() {
            ".".to_owned()
        } else {
            format!("[^{barred}]")
        };
    };
    let longer = firsts.iter().map(|&first| {
        let rests = Vec::from_iter(names.iter().filter_map(|name| name.strip_prefix(first)));
        let may_end = if rests.contains(&"") { "" } else { "?" };
        format!(
            "|{}{}{may_end}",
            escaped(&first.to_string()),
            none_of(&rests, separator)
        )
    });
    format!("([^{barred}][^{gap}]*{})", String::from_iter(longer))
}

pub(crate) fn escaped(name: &str) -> String {
    let spelled = name.chars().map(|character| match character {
        _ if r"\^$.|?*+()[]{}".contains(character) => format!("\\{character}"),
        // It would end the expression in sed, awk and JavaScript, and grep objects to `\/`.
        '/' => "[/]".to_owned(),
        _ if needs_escape(character) => format!("\\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    });
    spelled.collect()
}

/// Written as they are, these would split the line or drive a terminal.
fn needs_escape(character: char) -> bool {
    character.is_control() && character != '\t'
}

/// The depth of its groups.
fn nesting(pattern: &str) -> usize {
    let (mut depth, mut deepest, mut characters) = (0, 0, pattern.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Transitions that are expressions.
struct Graph {
    out: Vec<BTreeMap<usize, Expression>>,
    sources: Vec<BTreeSet<usize>>,
    /// Those of all the expressions. Each ends up in the result at least once.
    bytes: usize,
}

impl Graph {
    fn new(states: usize) -> Self {
        Self {
            out: vec![BTreeMap::new(); states],
            sources: vec![BTreeSet::new(); states],
            bytes: 0,
        }
    }

    fn add(
        &mut self,
        source: usize,
        target: usize,
        expression: Expression,
    ) -> Result<(), RegexError> {
        let joined = self
            .take(source, target)
            .map_or(expression.clone(), |old| old.or(&expression));
        self.bytes += joined.0.len();
        self.out[source].insert(target, joined);
        self.sources[target].insert(source);
        (self.bytes <= Regex::MAX_BYTES)
            .then_some(())
            .ok_or(RegexError::TooLong)
    }

    fn take(&mut self, source: usize, target: usize) -> Option<Expression> {
        self.sources[target].remove(&source);
        let taken = self.out[source].remove(&target)?;
        self.bytes -= taken.0.len();
        Some(taken)
    }

    /// The bytes that eliminating a state adds: Delgado and Morais's order (2004).
    fn growth(&self, state: usize) -> usize {
        let bytes =
            |source: usize, target| self.out[source].get(&target).map_or(0, |it| it.0.len());
        let sources = self.sources[state]
            .iter()
            .filter(|&&source| source != state);
        let targets = self.out[state].keys().filter(|&&target| target != state);
        let (ins, outs) = (sources.clone().count(), targets.clone().count());
        sources.map(|&source| bytes(source, state)).sum::<usize>() * outs.saturating_sub(1)
            + targets.map(|&target| bytes(state, target)).sum::<usize>() * ins.saturating_sub(1)
            + bytes(state, state) * (ins * outs).saturating_sub(1)
    }

    fn eliminate(&mut self, state: usize) -> Result<(), RegexError> {
        let loops = self
            .take(state, state)
            .map_or(Expression::EMPTY, |once| once.with('*'));
        let targets = Vec::from_iter(self.out[state].keys().copied());
        let exits = Vec::from_iter(
            targets
                .into_iter()
                .filter_map(|to| Some((to, self.take(state, to)?))),
        );
        for source in self.sources[state].clone() {
            let entrance = self
                .take(source, state)
                .expect("it is a source")
                .then(&loops);
            for (target, exit) in &exits {
                self.add(source, *target, entrance.then(exit))?;
            }
        }
        Ok(())
    }
}
