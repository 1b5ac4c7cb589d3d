//! Copies of a trace, folded into one.

use deepdfa_automata::{Output, Symbol};

use crate::Traces;

impl Traces {
    /// Each distinct trace once, shortest first, with the label or outputs that most of its copies
    /// show, and their greatest lead in votes. A tie is left unobserved, and drops a trace that then
    /// shows nothing. Only origins depend on the order of the traces.
    pub fn by_majority(&self) -> (Self, Vec<usize>) {
        let belief_bits = |index| {
            self.beliefs(index)
                .unwrap_or_default()
                .iter()
                .map(|p| p.to_bits())
        };
        let order = |&(a, one): &(usize, &[Symbol]), &(b, other): &(usize, &[Symbol])| {
            (one.len(), one)
                .cmp(&(other.len(), other))
                .then_with(|| belief_bits(a).cmp(belief_bits(b)))
        };
        let mut examples: Vec<_> = self
            .informative()
            .map(|index| (index, self.word(index)))
            .collect();
        examples.sort_unstable_by(order);

        let (mut kept, mut leads, mut settled) = (Vec::new(), Vec::new(), Vec::new());
        for copies in examples.chunk_by(|a, b| order(a, b).is_eq()) {
            let (first, mut lead) = (copies[0].0, 1);
            if copies.len() > 1 {
                let vote = |slot| {
                    plurality(
                        copies
                            .iter()
                            .filter_map(|&(copy, _)| self.observed(copy)[slot]),
                    )
                };
                let votes = (0..self.observed(first).len())
                    .map(|slot| vote(slot).filter(|&(_, lead)| lead > 0));
                let votes: Vec<_> = votes.collect();
                let Some(most) = votes.iter().flatten().map(|&(_, lead)| lead).max() else {
                    continue;
                };
                lead = most;
                settled.push((
                    kept.len(),
                    Vec::from_iter(votes.iter().map(|&vote| Some(vote?.0))),
                ));
            }
            kept.push(first);
            leads.push(lead);
        }
        let mut distinct = self.select(kept);
        for (index, observed) in settled {
            distinct
                .set_observed(index, &observed)
                .expect("the copies have one length");
        }
        (distinct, leads)
    }
}

/// The output that is seen most, and its lead over the next. A tie gives the first, with no lead.
pub(crate) fn plurality(seen: impl IntoIterator<Item = Output>) -> Option<(Output, usize)> {
    let mut seen: Vec<_> = seen.into_iter().collect();
    seen.sort_unstable();
    let mut runs: Vec<_> = seen.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let (first, second) = (runs.first()?, runs.get(1).map_or(0, |run| run.len()));
    Some((first[0], first.len() - second))
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{Alphabet, Kind};

    use super::*;

    #[test]
    fn each_step_takes_its_majority_and_a_tie_is_left_out() {
        let numbered = |size| Alphabet::numbered(size).unwrap();
        let mut traces = Traces::new(numbered(2)).of_kind(Kind::Mealy, numbered(3));
        let log: [(&[Symbol], &[Option<Output>]); 6] = [
            (&[0, 1], &[Some(2), Some(0)]),
            (&[1], &[Some(0)]),
            (&[0, 1], &[Some(1), Some(1)]),
            (&[0, 1], &[Some(2), None]),
            (&[1], &[Some(1)]),
            (&[0], &[Some(1)]),
        ];
        for (index, (word, observed)) in log.into_iter().enumerate() {
            traces.push(word, None).unwrap();
            traces.set_observed(index, observed).unwrap();
        }
        let (distinct, leads) = traces.by_majority();
        let found: Vec<_> = (0..distinct.len())
            .map(|i| (distinct.word(i), distinct.observed(i)))
            .collect();
        assert_eq!(found, [log[5], log[3]]);
        assert_eq!(leads, [1, 1]);
    }
}
