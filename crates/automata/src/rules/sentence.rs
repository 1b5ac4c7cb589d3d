//! A rule in words.

use std::collections::BTreeMap;

use super::templates::{TEMPLATES, Template, is_in};
use super::{Acceptor, Rule};
use crate::formulas::Conjunct;
use crate::{Alphabet, Symbol};

/// Each class is tried in each role, so a rule with more has no sentence. Nor has one with more states.
const MOST_CLASSES: usize = 6;
const MOST_STATES: usize = 6;
/// A formula may have more clauses than a sentence, which must be read at a glance.
const MOST_FORMULAS: usize = 8;
/// Clauses are ranked by the words up to this length that they rule out.
const LONGEST_WORD: usize = 6;

/// Words a set of symbols.
pub(super) type Spell<'s> = &'s dyn Fn(&[Symbol]) -> String;

/// A template with a role for each of a rule's classes.
struct Clause {
    template: &'static Template,
    roles: Vec<Symbol>,
    acceptor: Acceptor,
}

impl Rule {
    /// A sentence that says exactly what it asks, if it is a template or two, or is about one word. That of a
    /// formula's rule is its conjunct.
    pub fn sentence(&self, alphabet: &Alphabet) -> Option<String> {
        let quoted = |symbols: &[Symbol]| set_in_words(symbols, alphabet);
        (self.conjunct.as_ref().map(Conjunct::shown)).or_else(|| self.said(false, &quoted))
    }

    /// The same in LTLf. `spell` gives a formula for a set of symbols.
    pub(crate) fn formula(&self, spell: Spell<'_>) -> Option<String> {
        self.said(true, spell)
    }

    fn said(&self, is_ltlf: bool, spell: Spell<'_>) -> Option<String> {
        (self.as_clauses(is_ltlf, spell, 1))
            .or_else(|| self.about_one_word(is_ltlf, spell))
            .or_else(|| self.as_clauses(is_ltlf, spell, if is_ltlf { MOST_FORMULAS } else { 2 }))
    }

    fn as_clauses(&self, is_ltlf: bool, spell: Spell<'_>, most: usize) -> Option<String> {
        if self.class_count() > MOST_CLASSES || self.state_count() > MOST_STATES {
            return None;
        }
        if let [accepts] = self.acceptor.accepting[..] {
            return Some(match is_ltlf {
                true => accepts.to_string(),
                false => format!("{} trace keeps it", if accepts { "every" } else { "no" }),
            });
        }
        let (mut implied, classes) = (
            self.implied(),
            Vec::from_iter(0..self.class_count() as Symbol),
        );
        implied.retain(|clause| !is_ltlf || !clause.template.formula.is_empty());
        let says_all = |said: &Acceptor| said.implies(&self.acceptor, 0, &classes);
        let together = |clauses: &[&Clause]| {
            let each = clauses.iter().map(|clause| clause.acceptor.clone());
            each.reduce(|said, next| said.and(&next))
        };
        let mut chosen = Vec::new();
        while !together(&chosen).is_some_and(|said| says_all(&said)) {
            if chosen.len() == most {
                return None;
            }
            let said = together(&chosen);
            let left = |own: &Acceptor| own.share_with(said.as_ref().unwrap_or(own), LONGEST_WORD);
            // Rounded, so that the order of sums breaks no tie.
            let rank = |clause: &&Clause| (1e9 * left(&clause.acceptor)).round() as u64;
            chosen.push(implied.iter().min_by_key(rank)?);
        }
        let clauses = chosen.iter().map(|clause| match (is_ltlf, chosen.len()) {
            (false, _) => self.filled(clause.template.sentence, clause, spell),
            (true, 1) => self.filled(clause.template.formula, clause, spell),
            (true, _) => format!("({})", self.filled(clause.template.formula, clause, spell)),
        });
        Some(Vec::from_iter(clauses).join(if is_ltlf { " & " } else { "; " }))
    }

    /// Each pattern that has a sentence of its own, with its number of symbols. Symbol 0 is any other event, and each later one a set of symbols.
    pub fn templates() -> impl Iterator<Item = (usize, Self)> {
        TEMPLATES.iter().map(|template| {
            let roles = Vec::from_iter(0..template.acceptor.table.symbols as Symbol);
            (roles.len(), Self::of(&roles, &template.acceptor))
        })
    }

    /// What each symbol does in each state. One that is not named changes nothing.
    pub fn transitions_in_words(&self, alphabet: &Alphabet) -> String {
        let live = (0..self.state_count() as u8).filter(|&state| Some(state) != self.dead);
        let states = live.map(|state| self.state_in_words(state, alphabet));
        Vec::from_iter(states).join(" ")
    }

    /// Such as "In s0 a trace may end: `a` leads to s1; `b` breaks it."
    fn state_in_words(&self, state: u8, alphabet: &Alphabet) -> String {
        let mut by_target = BTreeMap::<_, Vec<_>>::new();
        for symbol in alphabet.symbols() {
            by_target
                .entry(self.next(state, symbol))
                .or_default()
                .push(symbol);
        }
        by_target.remove(&state);
        let moves = by_target.iter().map(|(&target, symbols)| {
            let symbols = any_of(symbols, alphabet);
            match Some(target) == self.dead {
                true => format!("{symbols} breaks it"),
                false => format!("{symbols} leads to s{target}"),
            }
        });
        let ending = if self.may_end(state) { "" } else { " not" };
        let moves = Vec::from_iter(moves).join("; ");
        let colon = if moves.is_empty() { "" } else { ": " };
        format!("In s{state} a trace may{ending} end{colon}{moves}.")
    }

    /// The clauses that every word which keeps the rule keeps too. Those that name fewer symbols come first.
    fn implied(&self) -> Vec<Clause> {
        let mut implied = Vec::new();
        for template in TEMPLATES.iter() {
            let count = template.acceptor.table.symbols as Symbol;
            let mut roles = vec![0; self.class_count()];
            while let Some(class) = roles.iter().position(|&role| role + 1 < count) {
                roles[..class].fill(0);
                roles[class] += 1;
                if template
                    .sets()
                    .all(|set| roles.iter().any(|&role| is_in(set, role)))
                    && self.acceptor.implies(&template.acceptor, 0, &roles)
                {
                    implied.push(Clause {
                        template,
                        acceptor: template.acceptor.with_columns(&roles),
                        roles: roles.clone(),
                    });
                }
            }
        }
        implied.sort_by_cached_key(|clause| self.members(|class| clause.roles[class] > 0).len());
        implied
    }

    fn filled(&self, text: &str, clause: &Clause, spell: Spell<'_>) -> String {
        let parts = text.split(['{', '}']).enumerate();
        let spelled = parts.map(|(position, part)| {
            let is_named = |class: usize| is_in(part, clause.roles[class]);
            match position % 2 {
                0 => part.to_owned(),
                _ => spell(&self.members(is_named)),
            }
        });
        spelled.collect()
    }
}

fn set_in_words(symbols: &[Symbol], alphabet: &Alphabet) -> String {
    match symbols {
        [_] => any_of(symbols, alphabet),
        _ => format!("({})", any_of(symbols, alphabet)),
    }
}

/// Such as "`a`, `b` or `c`". Most of the alphabet is named by what it lacks.
fn any_of(symbols: &[Symbol], alphabet: &Alphabet) -> String {
    let is_other = |symbol: &Symbol| symbols.binary_search(symbol).is_err();
    let others = Vec::from_iter(alphabet.symbols().filter(is_other));
    if symbols.len() > 1 && others.is_empty() {
        return "any event".to_owned();
    }
    if symbols.len() > MOST_CLASSES.max(others.len()) {
        return format!("anything but {}", any_of(&others, alphabet));
    }
    let quoted = |&symbol: &Symbol| match alphabet.name(symbol) {
        name if name.contains('`') || name.escape_debug().ne(name.chars()) => format!("{name:?}"),
        name => format!("`{name}`"),
    };
    let names = Vec::from_iter(symbols.iter().map(quoted));
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
