//! A network as L*'s teacher (Weiss, Goldberg and Yahav, 2018).

use std::collections::HashMap;

use deepdfa_automata::{Automaton, StateId, Symbol};
use deepdfa_learner::{Interruption, Pacer, Run};

use super::angluin::{Equivalence, Membership};
use super::partition::{Cell, Partition};
use crate::rnn::Rnn;

/// Answers membership queries with the network's own answers.
pub(super) struct NetworkOracle<'a> {
    rnn: &'a Rnn,
    pacer: Pacer<'a>,
    state_bytes: usize,
    pub(super) queries: usize,
}

impl<'a> NetworkOracle<'a> {
    pub(super) fn new(rnn: &'a Rnn, run: &Run<'a>) -> Self {
        Self {
            rnn,
            pacer: Pacer::new(run),
            state_bytes: size_of_val(&rnn.initial_state()[..]),
            queries: 0,
        }
    }
}

impl Membership for NetworkOracle<'_> {
    type Prefix = Vec<f32>;

    fn empty_prefix(&self) -> Vec<f32> {
        self.rnn.initial_state()
    }

    fn extend(&mut self, state: &Vec<f32>, word: &[Symbol]) -> Result<Vec<f32>, Interruption> {
        self.rnn.read(state, word, &mut self.pacer)
    }

    fn accepts(&mut self, state: &Vec<f32>, suffix: &[Symbol]) -> Result<bool, Interruption> {
        self.queries += 1;
        if suffix.is_empty() {
            return Ok(self.rnn.accepts(state));
        }
        Ok(self.rnn.accepts(&self.extend(state, suffix)?))
    }

    fn prefix_bytes(&self) -> usize {
        self.state_bytes
    }
}

/// Answers equivalence queries by walking the hypothesis and a partition of the states together.
pub(super) struct Abstraction<'a, Oracle> {
    oracle: Oracle,
    run: &'a Run<'a>,
    /// Tried before any walk. Without them, a hypothesis of one state would never be refuted.
    starting_words: Vec<&'a [Symbol]>,
    partition: Partition,
}

/// A word that the walk has reached.
struct Visit {
    vector: Vec<f32>,
    state: StateId,
    /// The visit that is one symbol shorter, and that symbol.
    reached_by: Option<(usize, Symbol)>,
}

enum Verdict {
    Equivalent,
    Counterexample(Vec<Symbol>),
    /// A refinement moved vectors that had been visited.
    StartAgain,
}

impl<'a, Oracle: Membership<Prefix = Vec<f32>>> Abstraction<'a, Oracle> {
    pub(super) fn new(oracle: Oracle, starting_words: Vec<&'a [Symbol]>, run: &'a Run<'a>) -> Self {
        Self {
            oracle,
            run,
            starting_words,
            partition: Partition::default(),
        }
    }

    pub(super) fn refinements(&self) -> usize {
        self.partition.refinements()
    }

    /// Breadth first, going on only from the first visit to each cell.
    fn walk(
        &mut self,
        hypothesis: &Automaton,
        bytes_in_use: usize,
    ) -> Result<Verdict, Interruption> {
        let visit_bytes = self.oracle.prefix_bytes() + 4 * size_of::<Visit>();
        let mut visits = vec![Visit {
            vector: self.oracle.empty_prefix(),
            state: hypothesis.initial(),
            reached_by: None,
        }];
        let mut visitors: HashMap<Cell, Vec<usize>> = HashMap::new();
        let mut current = 0;
        while let Some(visit) = visits.get(current) {
            self.run.check()?;
            self.run
                .check_memory(bytes_in_use + self.bytes() + visits.len() * visit_bytes)?;
            if self.disagrees(hypothesis, visit, &[])? {
                return Ok(Verdict::Counterexample(word_of(&visits, current, &[])));
            }
            let earlier = visitors
                .entry(self.partition.cell(&visit.vector))
                .or_default();
            let first_state = earlier
                .first()
                .map_or(visit.state, |&first| visits[first].state);
            if first_state != visit.state
                && let Some(suffix) = hypothesis.separating_suffix(first_state, visit.state)
            {
                for &index in earlier.iter().chain([&current]) {
                    if self.disagrees(hypothesis, &visits[index], &suffix)? {
                        return Ok(Verdict::Counterexample(word_of(&visits, index, &suffix)));
                    }
                }
                // The network separates them too, so the cell is too coarse.
                let others: Vec<_> = earlier
                    .iter()
                    .map(|&index| &visits[index].vector[..])
                    .collect();
                if !self.partition.refine(&visit.vector, &others) {
                    return Ok(Verdict::StartAgain);
                }
                continue;
            }
            earlier.push(current);
            if earlier.len() == 1 {
                for symbol in hypothesis.alphabet().symbols() {
                    visits.push(Visit {
                        vector: self.oracle.extend(&visits[current].vector, &[symbol])?,
                        state: hypothesis.next(visits[current].state, symbol),
                        reached_by: Some((current, symbol)),
                    });
                }
            }
            current += 1;
        }
        Ok(Verdict::Equivalent)
    }

    fn disagrees(
        &mut self,
        hypothesis: &Automaton,
        visit: &Visit,
        suffix: &[Symbol],
    ) -> Result<bool, Interruption> {
        let predicted = hypothesis.is_accepting(hypothesis.run_from(visit.state, suffix));
        Ok(self.oracle.accepts(&visit.vector, suffix)? != predicted)
    }
}

impl<Oracle: Membership<Prefix = Vec<f32>>> Equivalence for Abstraction<'_, Oracle> {
    fn counterexample(
        &mut self,
        hypothesis: &Automaton,
        bytes_in_use: usize,
    ) -> Result<Option<Vec<Symbol>>, Interruption> {
        let start = self.oracle.empty_prefix();
        for &word in &self.starting_words {
            if self.oracle.accepts(&start, word)? != hypothesis.accepts(word) {
                return Ok(Some(word.to_vec()));
            }
        }
        loop {
            match self.walk(hypothesis, bytes_in_use)? {
                Verdict::Equivalent => return Ok(None),
                Verdict::Counterexample(word) => return Ok(Some(word)),
                Verdict::StartAgain => {}
            }
        }
    }

    fn bytes(&self) -> usize {
        self.partition.bytes()
    }
}

fn word_of(visits: &[Visit], index: usize, suffix: &[Symbol]) -> Vec<Symbol> {
    let steps = std::iter::successors(visits[index].reached_by, |&(shorter, _)| {
        visits[shorter].reached_by
    });
    let mut word: Vec<_> = steps.map(|(_, symbol)| symbol).collect();
    word.reverse();
    word.extend(suffix);
    word
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::Alphabet;

    use super::*;
    use crate::lstar::angluin;

    /// A stand-in for a network: its one dimension counts 1s modulo 7, and it accepts 0 and 4.
    struct Counter;

    impl Membership for Counter {
        type Prefix = Vec<f32>;

        fn empty_prefix(&self) -> Vec<f32> {
            vec![0.0]
        }

        fn extend(&mut self, count: &Vec<f32>, word: &[Symbol]) -> Result<Vec<f32>, Interruption> {
            Ok(vec![
                (count[0] + f32::from(word.iter().sum::<Symbol>())) % 7.0,
            ])
        }

        fn accepts(&mut self, count: &Vec<f32>, suffix: &[Symbol]) -> Result<bool, Interruption> {
            Ok(self.extend(count, suffix)?[0] % 4.0 == 0.0)
        }

        fn prefix_bytes(&self) -> usize {
            4
        }
    }

    #[test]
    fn refinements_give_each_state_its_own_cell() {
        let (run, alphabet) = (Run::new(0), Alphabet::numbered(2).unwrap());
        let mut abstraction = Abstraction::new(Counter, vec![&[], &[1, 1, 1, 1]], &run);
        let outcome = angluin::learn(&alphabet, &mut Counter, &mut abstraction, &run).unwrap();
        let transitions = (0..7).flat_map(|count| [count, (count + 1) % 7]);
        let accepting = (0..7).map(|count| count % 4 == 0).collect();
        let target = Automaton::dfa(alphabet, accepting, transitions).unwrap();
        assert_eq!(outcome.dfa.separating_word(&target), None);
        assert_eq!(abstraction.refinements(), 6);
    }
}
