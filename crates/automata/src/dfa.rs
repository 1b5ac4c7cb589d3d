//! A DFA, which is an automaton that accepts or rejects. Rules accept whole words too, and no other kind does.

use crate::{Alphabet, Automaton, AutomatonError, Emission, Kind, StateId, Symbol, Table};

impl Automaton {
    /// Checks and builds a DFA that starts in state 0. `targets[state * symbols + symbol]` is the next state.
    pub fn dfa(
        alphabet: Alphabet,
        accepting: Vec<bool>,
        targets: impl IntoIterator<Item = usize>,
    ) -> Result<Self, AutomatonError> {
        let table = Table::new(alphabet.len(), targets);
        Self::new(alphabet, table, Emission::Dfa(accepting))
    }

    /// Whether a word that ends in this state is accepted.
    #[inline]
    pub fn is_accepting(&self, state: StateId) -> bool {
        matches!(&self.emission, Emission::Dfa(accepting) if accepting[state.index()])
    }

    /// Whether this is a DFA's state that rejects and can never be left.
    pub fn is_rejecting_sink(&self, state: StateId) -> bool {
        self.kind() == Kind::Dfa && !self.is_accepting(state) && self.table.is_sink(state.0)
    }

    /// Whether the word, written in this automaton's alphabet, is accepted.
    #[inline]
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        match &self.emission {
            Emission::Rules(rules) => rules.accepts(word),
            _ => self.is_accepting(self.run_from(self.initial(), word)),
        }
    }

    /// Whether the word of symbol names is accepted. A name outside the alphabet rejects it.
    pub fn accepts_names<S: AsRef<str>>(&self, word: impl IntoIterator<Item = S>) -> bool {
        let symbols = (word.into_iter()).map(|name| self.alphabet.symbol(name.as_ref()));
        (symbols.collect::<Option<Vec<_>>>()).is_some_and(|word| self.accepts(&word))
    }

    /// The probability of accepting beliefs: one distribution over the alphabet after another.
    pub fn acceptance_of_beliefs(&self, beliefs: &[f32]) -> f64 {
        let mut current = vec![0.0; self.state_count()];
        let mut next = current.clone();
        current[self.initial().index()] = 1.0;
        for belief in beliefs.chunks(self.alphabet().len().max(1)) {
            next.fill(0.0);
            for (state, &mass) in self.states().zip(&current) {
                for (target, &p) in self.successors(state).zip(belief) {
                    next[target.index()] += mass * f64::from(p);
                }
            }
            std::mem::swap(&mut current, &mut next);
        }
        let accepting = self.states().filter(|&state| self.is_accepting(state));
        accepting
            .map(|state| current[state.index()])
            .sum::<f64>()
            .min(1.0)
    }
}
