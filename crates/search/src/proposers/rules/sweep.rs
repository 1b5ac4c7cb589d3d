//! What a rule would accept with each column for each group of symbols, from one pass over the traces.
//!
//! The 64 columns are the bits of a word. For each group a trace keeps, for each state, the columns that would
//! have brought it there.

use std::array::from_fn;
use std::sync::LazyLock;

use deepdfa_automata::Symbol;

use super::draft::{COLUMNS, Column, Draft, LIVE, LOOPS, SINK, next};

/// For each column, and each label, the weight of the group's traces that the rule would accept.
pub(super) type Accepted = [[u32; COLUMNS]; 2];

struct Tables {
    /// The columns that lead from one live state to another.
    leading: [[u64; LIVE]; LIVE],
    /// One column after another.
    composed: [[Column; COLUMNS]; COLUMNS],
    /// A byte's bits, as masks.
    spread: [[u32; 8]; 256],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let leading = |from: usize, to: usize| {
        let leads = |&column: &usize| next(column as Column, from as u8) == to as u8;
        (0..COLUMNS).filter(leads).map(|column| 1 << column).sum()
    };
    let composed = |second: usize, first: usize| {
        let target = |state| next(second as Column, next(first as Column, state));
        (0..SINK).map(|state| target(state) << (2 * state)).sum()
    };
    Tables {
        leading: from_fn(|from| from_fn(|to| leading(from, to))),
        composed: from_fn(|second| from_fn(|first| composed(second, first))),
        spread: from_fn(|byte| from_fn(|bit| (byte as u32 >> bit & 1).wrapping_neg())),
    }
});

/// The columns that would have a trace in each live state after the group's last symbol.
type Places = [u64; LIVE];

pub(super) fn sweep<'w>(
    draft: &Draft,
    group_of: &[Symbol],
    groups: usize,
    examples: impl Iterator<Item = (&'w [Symbol], bool, u32)>,
) -> Vec<Accepted> {
    let (tables, mut accepted) = (&*TABLES, vec![[[0; COLUMNS]; 2]; groups]);
    // Of the groups that a trace has shown, in that order. `since` is what the later symbols do together.
    let (mut shown, mut places, mut since) =
        (Vec::new(), Vec::<Places>::new(), Vec::<Column>::new());
    let mut slots = vec![usize::MAX; groups];
    for (word, label, weight) in examples {
        let mut state = 0;
        for &symbol in word {
            let (group, column) = (
                group_of[usize::from(symbol)],
                draft.columns[usize::from(symbol)],
            );
            let slot = &mut slots[usize::from(group)];
            if let Some(own) = places.get_mut(*slot) {
                let before = moved(own, since[*slot]);
                *own = from_fn(|to| {
                    (0..LIVE).fold(0, |all, from| all | before[from] & tables.leading[from][to])
                });
            } else if let Some(&first) = tables.leading.get(usize::from(state)) {
                *slot = shown.len();
                shown.push(usize::from(group));
                places.push(first);
                since.push(LOOPS);
            }
            if column != LOOPS {
                let after = &tables.composed[usize::from(column) % COLUMNS];
                since
                    .iter_mut()
                    .for_each(|own| *own = after[usize::from(*own) % COLUMNS]);
                state = next(column, state);
            }
            if let Some(own) = since.get_mut(*slot) {
                *own = LOOPS;
            }
        }
        for ((group, places), since) in shown.drain(..).zip(places.drain(..)).zip(since.drain(..)) {
            slots[group] = usize::MAX;
            let kept = |from: usize| {
                places[from] & u64::from(draft.may_end(next(since, from as u8))).wrapping_neg()
            };
            let columns = (0..LIVE).fold(0, |all, from| all | kept(from));
            let (sums, _) = accepted[group][usize::from(label)].as_chunks_mut::<8>();
            for (sums, byte) in sums.iter_mut().zip(columns.to_le_bytes()) {
                let masks = &tables.spread[usize::from(byte)];
                *sums = from_fn(|bit| sums[bit] + (masks[bit] & weight));
            }
        }
    }
    accepted
}

#[inline]
fn moved(places: &Places, column: Column) -> [u64; LIVE + 1] {
    let mut moved = [0; LIVE + 1];
    for (from, &columns) in (0..).zip(places) {
        moved[usize::from(next(column, from))] |= columns;
    }
    moved
}

#[cfg(test)]
mod tests {
    use deepdfa_learner::Run;
    use rand::Rng;

    use super::*;

    #[test]
    fn it_tells_what_each_column_would_change() {
        let rng = &mut Run::new(0).rng(0);
        for _ in 0..30 {
            let mut column = || {
                if rng.random() {
                    LOOPS
                } else {
                    rng.random_range(0..COLUMNS as Column)
                }
            };
            let (columns, group_of) = (vec![column(), column(), column(), column()], [0, 1, 2, 2]);
            let draft = Draft {
                columns: [&columns[..3], &columns[2..3]].concat(),
                accepting: rng.random_range(1..8),
            };
            let word = |length| Vec::from_iter((0..length % 9).map(|_| rng.random_range(0..4)));
            let words = Vec::from_iter((0..40).map(word));
            let found = sweep(
                &draft,
                &group_of,
                3,
                words.iter().map(|word| (&word[..], true, 2)),
            );
            let weight = |draft: &Draft| {
                2 * words
                    .iter()
                    .filter(|word| draft.may_end(draft.end(word)))
                    .count() as u32
            };
            for (group, column) in
                (0..3).flat_map(|group| (0..COLUMNS).map(move |own| (group, own)))
            {
                let mut edited = draft.clone();
                let members = edited
                    .columns
                    .iter_mut()
                    .zip(group_of)
                    .filter(|own| usize::from(own.1) == group);
                members.for_each(|own| *own.0 = column as Column);
                let (own, now) = (found[group][1], usize::from(draft.columns[group]));
                assert_eq!(weight(&draft) + own[column] - own[now], weight(&edited));
                assert!(
                    words.iter().all(|word| edited.tidied().rule().holds(word)
                        == edited.may_end(edited.end(word)))
                );
            }
        }
    }
}
