//! Rules that forbid one word or ask for it, as a run or with anything between its symbols.

use std::collections::VecDeque;

use super::sentence::Spell;
use super::{Acceptor, Rule};
use crate::Symbol;

impl Rule {
    /// Its sentence or formula, if it is such a rule.
    pub(super) fn about_one_word(&self, is_ltlf: bool, spell: Spell<'_>) -> Option<String> {
        let (own, is_forbidden) = (&self.acceptor, self.may_end(0));
        let word = shortest_word_to(own, !is_forbidden)?;
        let is_it = |has_gaps: &bool| {
            let next = |&seen: &usize, class| matched_after(&word, seen, class, *has_gaps);
            let accepts = |&seen: &usize| (seen == word.len()) != is_forbidden;
            Acceptor::reached_from(0, own.table.symbols, usize::MAX, next, accepts).as_ref()
                == Some(own)
        };
        let has_gaps = [false, true].into_iter().find(is_it)?;
        let spelled = |&class: &Symbol| spell(&self.members(|own| own == usize::from(class)));
        if is_ltlf {
            let then = if has_gaps { " & X F(" } else { " & X(" };
            let steps = Vec::from_iter(word.iter().map(spelled)).join(then);
            let not = if is_forbidden { "!" } else { "" };
            return Some(format!("{not}F({steps}{}", ")".repeat(word.len())));
        }
        let has = if is_forbidden {
            "no trace has"
        } else {
            "a trace has"
        };
        let then = if has_gaps { ", later " } else { " " };
        let how = if has_gaps { "" } else { " in a row" };
        Some(format!(
            "{has} {}{how}",
            Vec::from_iter(word.iter().map(spelled)).join(then)
        ))
    }
}

/// A shortest word that gets this answer.
fn shortest_word_to(acceptor: &Acceptor, answer: bool) -> Option<Vec<Symbol>> {
    let mut is_seen = vec![false; acceptor.accepting.len()];
    let mut pending = VecDeque::from([(acceptor.table.initial, Vec::new())]);
    while let Some((state, word)) = pending.pop_front() {
        if acceptor.accepts(state) == answer {
            return Some(word);
        }
        for (symbol, &next) in (0..).zip(acceptor.table.row(state)) {
            if !std::mem::replace(&mut is_seen[next as usize], true) {
                pending.push_back((next, [&word[..], &[symbol]].concat()));
            }
        }
    }
    None
}

/// How much of the word has been seen after one more symbol.
fn matched_after(word: &[Symbol], seen: usize, symbol: Symbol, has_gaps: bool) -> usize {
    if seen == word.len() || has_gaps {
        return seen + usize::from(word.get(seen) == Some(&symbol));
    }
    let last = [&word[..seen], &[symbol]].concat();
    (0..=seen + 1)
        .rfind(|&length| last.ends_with(&word[..length]))
        .unwrap_or(0)
}
