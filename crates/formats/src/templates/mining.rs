//! Finds the words that are names, by how many others take their place.
//!
//! Two events that are taken for one hide an anomaly, so it takes more to merge shapes that say little else.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::BuildHasher;

use foldhash::fast::{FixedState, RandomState};

use super::shape::{REST, VALUE, push, tokens};
use super::vocabulary::{is_outcome, is_telling, precedes_either, precedes_event, precedes_name};

pub(super) const NAME: &str = "<name>";
/// Like a name, but it fits what looks like a verb too.
pub(super) const WORD: &str = "<word>";
/// So many words in one place only look like verbs.
const VERBS: usize = 100;
/// More words than a program has events to put in one place.
const OPEN_ENDED: usize = 50;
/// So many different values of a key are names.
const VALUES_OF_A_KEY: usize = 8;
/// Elsewhere, the different words in a place times the words that their lines share.
const EVIDENCE: usize = 30;
/// Each round can find one more name in a line.
const ROUNDS: usize = 4;

/// The templates that stand for several of these shapes, the most exact first. Each shape has its number of lines.
pub(super) fn mine<'a>(shapes: impl Iterator<Item = (&'a str, usize)>) -> Vec<String> {
    let mut shapes =
        BTreeMap::from_iter(shapes.map(|(shape, lines)| (Vec::from_iter(tokens(shape)), lines)));
    for _ in 0..ROUNDS {
        let merged = with_names(&shapes);
        if std::mem::replace(&mut shapes, merged) == shapes {
            break;
        }
    }
    let open = shapes
        .keys()
        .filter(|shape| shape.contains(&NAME) || shape.contains(&WORD))
        .cloned();
    let mut open = Vec::from_iter(open);
    open.sort_by_key(|shape| {
        (
            shape.contains(&WORD),
            shape.iter().filter(|&&token| token == NAME).count(),
        )
    });
    let mut starts = Vec::new();
    find_free_text(&Vec::from_iter(shapes), 0, &mut starts);
    // What was merged by chance within free text is no template.
    open.retain(|shape| {
        !starts
            .iter()
            .any(|start| shape.starts_with(&start[..start.len() - 1]))
    });
    let spelled = open.iter().chain(&starts).map(|shape| {
        let mut template = String::new();
        for token in shape {
            push(&mut template, token, token.ends_with('='));
        }
        template
    });
    spelled.collect()
}

pub(super) fn may_be_word(token: &str) -> bool {
    !token.ends_with('=') && token != REST && !is_outcome(token)
}

pub(super) fn may_be_name(token: &str) -> bool {
    // `Ahmed` and `Fleming` only look like verbs.
    let is_proper =
        token.starts_with(char::is_uppercase) && token.chars().skip(1).all(char::is_lowercase);
    may_be_word(token) && (is_proper || !is_telling(token))
}

fn is_word(token: &str) -> bool {
    token.starts_with(char::is_alphabetic)
}

fn with_names<'a>(shapes: &BTreeMap<Vec<&'a str>, usize>) -> BTreeMap<Vec<&'a str>, usize> {
    let mut seen = HashMap::<u64, HashSet<&str, RandomState>, RandomState>::default();
    let mut shared = HashMap::<u64, u8, RandomState>::default();
    // Most places are in one shape alone, and need no set.
    for (_, place, _) in shapes.keys().flat_map(|shape| places(shape)) {
        shared
            .entry(place)
            .and_modify(|count| *count = 2)
            .or_insert(1);
    }
    for shape in shapes.keys() {
        for (at, place, _) in places(shape).filter(|own| shared[&own.1] > 1) {
            seen.entry(place).or_default().insert(shape[at]);
        }
    }
    let mut merged = BTreeMap::new();
    for (shape, lines) in shapes {
        let mut own = shape.clone();
        for (at, place, [alone, beside_value]) in places(shape) {
            let Some(words) = seen.get(&place) else {
                continue;
            };
            let has_value = words.contains(VALUE) || words.contains(NAME);
            if words.len() >= if has_value { beside_value } else { alone } {
                own[at] = if may_be_name(shape[at]) { NAME } else { WORD };
            }
        }
        *merged.entry(own).or_default() += lines;
    }
    merged
}

/// Each token that may be a name, with a hash of its place, and the different tokens that make that a name's place: in
/// general, and if a value is among them. A place is all the rest of the shape, or only the key or word before it.
fn places<'s>(shape: &'s [&str]) -> impl Iterator<Item = (usize, u64, [usize; 2])> + 's {
    let hash = |at: usize, token: &str| FixedState::default().hash_one((at, token));
    let whole = (0..shape.len()).fold(0, |all, at| all ^ hash(at, shape[at]));
    let words = shape.iter().filter(|token| is_word(token)).count();
    let open = (0..shape.len()).filter(|&at| may_be_word(shape[at]) && shape[at] != WORD);
    open.flat_map(move |at| {
        let others = words - usize::from(is_word(shape[at]));
        let before = at.checked_sub(1).map_or("", |before| shape[before]);
        let is_login = at > 1 && shape[at - 2..at] == ["in", "as"];
        let is_event = at == 0 || precedes_event(before);
        // In `user signup`, the second word is no name, as it is in `user ann logged in`.
        let has_verb = || {
            shape
                .get(at + 1)
                .is_some_and(|next| is_telling(next) || ["is", "has", "was"].contains(next))
        };
        let is_announced = precedes_name(before) && (at > 1 || has_verb());
        let is_verb = !may_be_name(shape[at]);
        let needed = match others {
            0 => [usize::MAX; 2],
            _ if is_verb => [VERBS; 2],
            _ if is_event || others == 1 => [OPEN_ENDED; 2],
            _ if precedes_either(before) && !is_login => {
                [VALUES_OF_A_KEY.max(EVIDENCE / others); 2]
            }
            2 if is_announced => [4; 2],
            2 => [EVIDENCE / 2; 2],
            _ if is_announced => [2; 2],
            _ => [EVIDENCE.div_ceil(others).max(3), 2],
        };
        let anywhere = match before.ends_with('=') {
            true if !is_event => Some(VALUES_OF_A_KEY),
            // In `user user from`, the second is the name.
            _ => (precedes_name(before) && (at < 2 || !precedes_name(shape[at - 2])))
                .then_some(OPEN_ENDED),
        };
        let anywhere = anywhere
            .filter(|_| !is_verb)
            .map(|needed| (at, hash(usize::MAX, before), [needed; 2]));
        [(
            at,
            whole ^ hash(at, shape[at]) ^ hash(at, if is_verb { WORD } else { NAME }),
            needed,
        )]
        .into_iter()
        .chain(anywhere)
    })
}

/// Finds the starts after which lines go on in ever new ways, as with a query or a comment. The shapes are sorted, and
/// share their first `depth` tokens.
fn find_free_text<'a>(
    shapes: &[(Vec<&'a str>, usize)],
    depth: usize,
    starts: &mut Vec<Vec<&'a str>>,
) {
    if shapes.len() < OPEN_ENDED {
        return;
    }
    let start = &shapes[0].0[..depth];
    let once = BTreeSet::from_iter(
        shapes
            .iter()
            .filter(|own| own.1 == 1)
            .map(|own| own.0.get(depth)),
    );
    let lines: usize = shapes.iter().map(|own| own.1).sum();
    // One name before a few fixed endings is no free text, and the endings matter.
    let is_free = || {
        let endings = BTreeSet::from_iter(
            shapes
                .iter()
                .map(|own| own.0.get(depth + 1..).unwrap_or_default()),
        );
        endings.len() * 2 >= OPEN_ENDED || endings.iter().all(|own| own.is_empty())
    };
    // In a program's own messages, most lines are repeats.
    if once.len() >= OPEN_ENDED
        && is_free()
        && shapes.len() * 2 > lines
        && start.iter().any(|token| is_word(token))
    {
        return starts.push([start, &[REST]].concat());
    }
    for branch in shapes.chunk_by(|one, next| one.0.get(depth) == next.0.get(depth)) {
        find_free_text(branch, depth + 1, starts);
    }
}
