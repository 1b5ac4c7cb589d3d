use deepdfa_automata::{Alphabet, Dfa, Symbol};

use crate::distinct_traces::Words;

/// A DFA that can be edited.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Machine {
    pub symbols: usize,
    pub accepting: Vec<bool>,
    /// The target of each edge, at `state * symbols + symbol`.
    pub targets: Vec<u32>,
    pub initial: u32,
}

/// How a sample's words use a machine.
pub(crate) struct VisitCounts {
    /// The words through each edge, counting a word once.
    pub uses: Vec<u32>,
    /// The weight of the negative and of the positive words that end in each state.
    pub endings: Vec<[u64; 2]>,
}

impl Machine {
    pub fn from_dfa(dfa: &Dfa) -> Self {
        Self {
            symbols: dfa.alphabet().len(),
            accepting: dfa.states().map(|state| dfa.is_accepting(state)).collect(),
            targets: dfa
                .states()
                .flat_map(|state| dfa.successors(state))
                .map(|target| target.index() as u32)
                .collect(),
            initial: dfa.initial().index() as u32,
        }
    }

    pub fn one_state(symbols: usize) -> Self {
        Self {
            symbols,
            accepting: vec![false],
            targets: vec![0; symbols],
            initial: 0,
        }
    }

    pub fn to_dfa(&self, alphabet: &Alphabet) -> Dfa {
        let targets = self.targets.iter().map(|&target| target as usize).collect();
        Dfa::new(
            alphabet.clone(),
            self.initial as usize,
            self.accepting.clone(),
            targets,
        )
        .expect("edits keep targets in range")
    }

    pub fn minimized(&self, alphabet: &Alphabet) -> Self {
        Self::from_dfa(&self.to_dfa(alphabet).minimized())
    }

    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// Whether most edges are loops, beyond the sinks that any small automaton has.
    pub fn mostly_loops(&self) -> bool {
        let loops = (0..self.targets.len())
            .filter(|&edge| self.targets[edge] as usize == edge / self.symbols);
        self.states() > 2 && 2 * loops.count() > self.targets.len()
    }

    #[inline]
    pub fn edge(&self, state: u32, symbol: Symbol) -> usize {
        state as usize * self.symbols + usize::from(symbol)
    }

    #[inline]
    pub fn run(&self, word: &[Symbol]) -> u32 {
        word.iter().fold(self.initial, |state, &symbol| {
            self.targets[self.edge(state, symbol)]
        })
    }

    /// Calls `visit` with each edge that the word takes, and returns its last state.
    #[inline]
    pub fn walk(&self, word: &[Symbol], mut visit: impl FnMut(usize)) -> u32 {
        word.iter().fold(self.initial, |state, &symbol| {
            let edge = self.edge(state, symbol);
            visit(edge);
            self.targets[edge]
        })
    }

    /// The weight of the words that it gets wrong.
    pub fn errors(&self, words: Words<'_>) -> u64 {
        let is_wrong = |&index: &usize| {
            self.accepting[self.run(words.word(index)) as usize] != words.label(index)
        };
        (0..words.len())
            .filter(is_wrong)
            .map(|index| u64::from(words.weight(index)))
            .sum()
    }

    /// The same machine with every way into `state` leading to `target`.
    pub fn merged(&self, state: u32, target: u32) -> Self {
        let mut merged = self.clone();
        let ways = merged.targets.iter_mut().chain([&mut merged.initial]);
        ways.filter(|way| **way == state)
            .for_each(|way| *way = target);
        merged
    }

    pub fn visit_counts(&self, words: Words<'_>) -> VisitCounts {
        let mut counts = VisitCounts {
            uses: vec![0; self.targets.len()],
            endings: vec![[0; 2]; self.states()],
        };
        let mut last_user = vec![usize::MAX; self.targets.len()];
        for index in 0..words.len() {
            let end = self.walk(words.word(index), |edge| {
                counts.uses[edge] +=
                    u32::from(std::mem::replace(&mut last_user[edge], index) != index);
            });
            counts.endings[end as usize][usize::from(words.label(index))] +=
                u64::from(words.weight(index));
        }
        counts
    }

    /// Labels each state by the majority of the words that end there. A tie keeps its label.
    pub fn relabel(&mut self, endings: &[[u64; 2]]) {
        for (accepting, [negative, positive]) in self.accepting.iter_mut().zip(endings) {
            if negative != positive {
                *accepting = positive > negative;
            }
        }
    }
}

/// The weight of the words that majority labels get wrong.
pub(crate) fn errors(endings: &[[u64; 2]]) -> u64 {
    endings
        .iter()
        .map(|[negative, positive]| negative.min(positive))
        .sum()
}
