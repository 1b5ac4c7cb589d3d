//! The fewest edits that would make a DFA accept a trace.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use serde::Serialize;

use crate::fault::event;
use crate::{Automaton, StateId, Symbol};

/// The search gives up after this many pairs of a position and a state.
const MOST_VISITS: usize = 1 << 18;
const EDITS_SHOWN: usize = 5;
/// An edit's cost. Ties are broken by adding a little to it.
const EDIT: u64 = 1 << 24;

/// One event added, dropped or replaced.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Edit {
    /// The event, from 1, that is dropped or replaced, or after which one is added.
    pub step: usize,
    /// What goes.
    pub removed: Option<String>,
    /// What comes.
    pub added: Option<String>,
}

/// For each state, the states that it leads to, each with its most used symbol and what that adds to
/// an edit's cost: a guess most, and a usual step least.
pub(crate) fn ways_on(dfa: &Automaton) -> Vec<Vec<(StateId, Symbol, u64)>> {
    let from = |state| {
        let way = |symbol| {
            let rarity = u64::from(dfa.uses(state, symbol).unwrap_or(0).leading_zeros());
            (
                dfa.next(state, symbol),
                symbol,
                rarity + 256 * u64::from(dfa.is_untaken(state, symbol)),
            )
        };
        let mut ways = Vec::from_iter(dfa.alphabet().symbols().map(way));
        ways.sort_by_key(|&(next, symbol, cost)| (next, cost, Reverse(dfa.uses(state, symbol))));
        ways.dedup_by_key(|way| way.0);
        ways
    };
    dfa.states().map(from).collect()
}

/// Dijkstra's search. Among equally few edits it would rather add than drop, drop than replace, and add late.
pub(crate) fn fewest_edits(
    dfa: &Automaton,
    ways: &[Vec<(StateId, Symbol, u64)>],
    word: &[Symbol],
) -> Option<Vec<Edit>> {
    let start = (0, dfa.initial());
    let mut pending = BinaryHeap::from([(Reverse(0), start, start, None)]);
    let mut reached = HashMap::new();
    while let Some((Reverse(cost), here, from, edit)) = pending.pop() {
        if reached.contains_key(&here) {
            continue;
        }
        reached.insert(here, (from, edit));
        let (read, state): (usize, StateId) = here;
        if read == word.len() && dfa.is_accepting(state) {
            let path = std::iter::successors(Some(here), |at| {
                Some(reached[at].0).filter(|_| *at != start)
            });
            let name = |symbol: Option<Symbol>| {
                symbol.map(|symbol| dfa.alphabet().name(symbol).to_owned())
            };
            let spelled = |at: (usize, StateId)| {
                let (removed, added) = reached[&at].1?;
                Some(Edit {
                    step: at.0,
                    removed: name(removed),
                    added: name(added),
                })
            };
            let mut edits = Vec::from_iter(path.filter_map(spelled));
            edits.reverse();
            return Some(edits);
        }
        if reached.len() + pending.len() / 8 > MOST_VISITS {
            return None;
        }
        let mut go =
            |extra: u64, there, edit| pending.push((Reverse(cost + extra), there, here, edit));
        let next = word.get(read).copied();
        if let Some(symbol) = next {
            go(0, (read + 1, dfa.next(state, symbol)), None);
            go(EDIT + 100, (read + 1, state), Some((next, None)));
        }
        for &(target, symbol, rarity) in &ways[state.index()] {
            go(
                EDIT + rarity + u64::from(next.is_some()),
                (read, target),
                Some((None, Some(symbol))),
            );
            if next.is_some() {
                go(
                    EDIT + rarity + 128,
                    (read + 1, target),
                    Some((next, Some(symbol))),
                );
            }
        }
    }
    None
}

/// What a trace of these symbols lacks, and how to mend it.
pub(crate) fn in_words(edits: &[Edit], names: &[&str]) -> String {
    let mut unseen = Vec::from_iter(
        edits
            .iter()
            .filter(|edit| edit.removed.is_none())
            .filter_map(|edit| edit.added.as_deref()),
    );
    unseen.retain(|name| !names.contains(name));
    unseen.dedup();
    let unseen = Vec::from_iter(
        unseen
            .iter()
            .take(EDITS_SHOWN)
            .map(|name| format!("{name:?}")),
    );
    let phrase = |edit: &Edit| match (&edit.removed, &edit.added) {
        (Some(removed), Some(added)) => {
            format!("with {added:?} in place of {}", event(edit.step, removed))
        }
        (Some(removed), None) => format!("without {}", event(edit.step, removed)),
        (None, added) => {
            let added = added.as_deref().unwrap_or_default();
            match edit.step {
                step if step == names.len() => format!("with {added:?} at the end"),
                0 => format!("with {added:?} at the start"),
                step => format!("with {added:?} after {}", event(step, names[step - 1])),
            }
        }
    };
    let mut phrases = Vec::from_iter(edits.iter().take(EDITS_SHOWN).map(phrase));
    phrases.extend(
        (edits.len() > EDITS_SHOWN)
            .then(|| format!("with {} more edits", edits.len() - EDITS_SHOWN)),
    );
    let lack = if unseen.is_empty() {
        String::new()
    } else {
        format!("never saw {}: ", unseen.join(" or "))
    };
    format!("{lack}it would pass {}", phrases.join(", then "))
}
