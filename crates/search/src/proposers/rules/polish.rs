//! Edits one rule, given the others, while that shortens the description.

use deepdfa_automata::Symbol;

use super::draft::{COLUMNS, Column, Draft, LIVE};
use super::examples::{Example, Examples, Weights, steps};
use super::sweep::sweep;
use crate::context::{STEP, Work};

/// The work of a sweep: for each step, and for judging a group's columns.
pub(super) const SWEEP_WORK: (Work, Work) = (14, 8_000);
/// Less than this is rounding.
const LEAST_SAVING: f64 = 1e-6;

/// A rule with what it accepts of the open traces, and the bits of both.
pub(super) struct Judged {
    pub draft: Draft,
    pub kept: Weights,
    pub bits: f64,
}

/// The traces that no other rule rejects.
pub(super) struct Open<'a, 'w> {
    pub examples: &'a Examples<'w>,
    pub each: Vec<Example<'w>>,
    steps: u64,
}

impl<'a, 'w> Open<'a, 'w> {
    pub fn new(examples: &'a Examples<'w>, each: Vec<Example<'w>>) -> Self {
        let steps = steps(&each);
        Self {
            examples,
            each,
            steps,
        }
    }

    pub fn polished(&self, draft: &Draft, work: &mut Work) -> Judged {
        let mut best = self.judged(draft.clone(), work);
        let alone = Vec::from_iter(0..self.examples.symbols as Symbol);
        loop {
            let by_class =
                || Vec::from_iter(best.draft.columns.iter().map(|&own| Symbol::from(own)));
            let edited = (self.edited(&best, &alone, alone.len(), work))
                .or_else(|| self.edited(&best, &by_class(), COLUMNS, work));
            match edited {
                Some(edited) => best = edited,
                None => return best,
            }
        }
    }

    /// With the best states to end in.
    pub fn judged(&self, mut draft: Draft, work: &mut Work) -> Judged {
        *work += STEP * self.steps;
        let mut ends = [[0.0; 2]; LIVE + 1];
        for &(word, label, weight) in &self.each {
            ends[usize::from(draft.end(word))][usize::from(label)] += f64::from(weight);
        }
        let of_set = |set: u8| {
            let states = || (0..LIVE).filter(move |state| set >> state & 1 == 1);
            let kept = [0, 1].map(|label| states().map(|state| ends[state][label]).sum());
            (set, kept, self.examples.bits(kept))
        };
        // Where no trace ends, none may.
        let sets = (1..1 << LIVE).map(of_set);
        let (set, kept, bits) = sets
            .min_by(|a, b| a.2.total_cmp(&b.2))
            .expect("there are states");
        draft.accepting = set;
        let draft = draft.tidied();
        let bits = bits + draft.bits();
        Judged { draft, kept, bits }
    }

    /// With the best column for some groups of symbols, if that is shorter. A group's symbols have one column.
    fn edited(
        &self,
        now: &Judged,
        group_of: &[Symbol],
        groups: usize,
        work: &mut Work,
    ) -> Option<Judged> {
        let mut moves = Vec::new();
        self.each_edit(now, group_of, groups, work, |group, edits| {
            let best = edits.iter().min_by(|a, b| a.bits().total_cmp(&b.bits()));
            let best = best.filter(|edit| edit.bits() < now.bits - LEAST_SAVING);
            moves.extend(best.map(|edit| (edit.bits(), group, edit.column)));
        });
        moves.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Edits seldom meet, so all are tried at once, and then the better half.
        let counts = std::iter::successors(Some(moves.len()), |count| Some(count / 2));
        counts.take_while(|&count| count > 0).find_map(|count| {
            let mut new = vec![None; groups];
            (moves[..count].iter()).for_each(|&(_, group, column)| new[group] = Some(column));
            let mut draft = now.draft.clone();
            for (column, &group) in draft.columns.iter_mut().zip(group_of) {
                *column = new[usize::from(group)].unwrap_or(*column);
            }
            let judged = self.judged(draft, work);
            let goal = if count == 1 {
                now.bits - LEAST_SAVING
            } else {
                moves[0].0
            };
            (judged.bits < goal).then_some(judged)
        })
    }

    /// Calls `see` with each group that has symbols, and what each column would make of it.
    pub fn each_edit(
        &self,
        now: &Judged,
        group_of: &[Symbol],
        groups: usize,
        work: &mut Work,
        mut see: impl FnMut(usize, &[Edit]),
    ) {
        let accepted = sweep(&now.draft, group_of, groups, self.each.iter().copied());
        let (mut census, mut members) = (now.draft.census(), vec![(0, 0); groups]);
        for (&group, &column) in group_of.iter().zip(&now.draft.columns) {
            let own = &mut members[usize::from(group)];
            *own = (own.0 + 1, usize::from(column));
        }
        *work += SWEEP_WORK.0 * self.steps;
        // Groups of one size and column cost the same to move.
        let mut prices = std::collections::HashMap::new();
        for (group, &(size, was)) in members.iter().enumerate().filter(|own| own.1.0 > 0) {
            *work += SWEEP_WORK.1;
            let prices: &[f64; COLUMNS] = prices.entry((size, was)).or_insert_with(|| {
                std::array::from_fn(|column| {
                    census.sizes[was] -= size;
                    census.sizes[column] += size;
                    let bits = census.bits();
                    census.sizes[column] -= size;
                    census.sizes[was] += size;
                    bits
                })
            });
            let edit = |column: usize| {
                let change = |own: &[u32; COLUMNS]| f64::from(own[column]) - f64::from(own[was]);
                let kept = [0, 1].map(|label| now.kept[label] + change(&accepted[group][label]));
                Edit {
                    column: column as Column,
                    kept,
                    rule_bits: prices[column],
                    label_bits: self.examples.bits(kept),
                }
            };
            see(group, &std::array::from_fn::<_, COLUMNS, _>(edit));
        }
    }
}

/// Another column for one group.
pub(super) struct Edit {
    column: Column,
    pub kept: Weights,
    pub rule_bits: f64,
    label_bits: f64,
}

impl Edit {
    fn bits(&self) -> f64 {
        self.rule_bits + self.label_bits
    }
}
