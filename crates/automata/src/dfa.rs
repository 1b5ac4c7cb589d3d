use crate::{Alphabet, AutomatonError, Symbol};

/// A complete deterministic finite automaton, stored as one flat table.
///
/// `==` compares tables. To compare languages, use [`Dfa::separating_word`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dfa {
    alphabet: Alphabet,
    initial: StateId,
    accepting: Vec<bool>,
    transitions: Vec<StateId>,
}

/// A state of a [`Dfa`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(u32);

impl StateId {
    /// The state's number, from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Dfa {
    /// The most states that an automaton has.
    pub const MAX_STATES: usize = 1 << 24;

    /// Checks and builds an automaton. `transitions[state * symbols + symbol]` is the next state.
    pub fn new(
        alphabet: Alphabet,
        initial: usize,
        accepting: Vec<bool>,
        transitions: Vec<usize>,
    ) -> Result<Self, AutomatonError> {
        let (states, symbols) = (accepting.len(), alphabet.len());
        check_state_count(states)?;
        if initial >= states {
            return Err(AutomatonError::InitialOutOfRange { initial, states });
        }
        if transitions.len() != states * symbols {
            return Err(AutomatonError::WrongSize {
                part: "the transition table".to_owned(),
                found: transitions.len(),
                expected: states * symbols,
            });
        }
        if let Some(entry) = transitions.iter().position(|&target| target >= states) {
            return Err(AutomatonError::TargetOutOfRange {
                state: entry / symbols,
                symbol: alphabet.names()[entry % symbols].clone(),
                target: transitions[entry],
                states,
            });
        }
        Ok(Self::from_valid(alphabet, initial, accepting, transitions))
    }

    pub(crate) fn from_valid(
        alphabet: Alphabet,
        initial: usize,
        accepting: Vec<bool>,
        transitions: impl IntoIterator<Item = usize>,
    ) -> Self {
        let id = |state| StateId(state as u32);
        let transitions = transitions.into_iter().map(id).collect();
        Self {
            alphabet,
            initial: id(initial),
            accepting,
            transitions,
        }
    }

    /// The symbols that the automaton reads.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.accepting.len()
    }

    /// Every state, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.state_count() as u32).map(StateId)
    }

    /// The state before any symbol is read.
    pub fn initial(&self) -> StateId {
        self.initial
    }

    /// Whether a word that ends in this state is accepted.
    #[inline]
    pub fn is_accepting(&self, state: StateId) -> bool {
        self.accepting[state.index()]
    }

    /// The state after reading `symbol` in `state`.
    #[inline]
    pub fn next(&self, state: StateId, symbol: Symbol) -> StateId {
        let (symbols, symbol) = (self.alphabet.len(), usize::from(symbol));
        assert!(symbol < symbols, "the symbol is outside the alphabet");
        self.transitions[state.index() * symbols + symbol]
    }

    /// The next state for each symbol in turn.
    #[inline]
    pub fn successors(&self, state: StateId) -> &[StateId] {
        let symbols = self.alphabet.len();
        &self.transitions[state.index() * symbols..][..symbols]
    }

    /// The state after reading `word` from `state`.
    #[inline]
    pub fn run_from(&self, state: StateId, word: &[Symbol]) -> StateId {
        word.iter()
            .fold(state, |state, &symbol| self.next(state, symbol))
    }

    /// Whether the word, written in this automaton's alphabet, is accepted.
    #[inline]
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        self.is_accepting(self.run_from(self.initial, word))
    }

    /// The probability of accepting beliefs: one distribution over the alphabet after another.
    pub fn acceptance_of_beliefs(&self, beliefs: &[f32]) -> f64 {
        let mut current = vec![0.0; self.state_count()];
        let mut next = current.clone();
        current[self.initial.index()] = 1.0;
        for belief in beliefs.chunks(self.alphabet.len().max(1)) {
            next.fill(0.0);
            for (state, &mass) in self.states().zip(&current) {
                for (target, &p) in self.successors(state).iter().zip(belief) {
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

    /// Whether the word of symbol names is accepted. A name outside the alphabet rejects it.
    pub fn accepts_names<S: AsRef<str>>(&self, word: impl IntoIterator<Item = S>) -> bool {
        word.into_iter()
            .try_fold(self.initial, |state, name| {
                Some(self.next(state, self.alphabet.symbol(name.as_ref())?))
            })
            .is_some_and(|state| self.is_accepting(state))
    }

    /// The same automaton over another alphabet, with symbols matched by name.
    ///
    /// States keep their numbers. Symbols that are new lead to one more state, which rejects.
    pub fn over(&self, alphabet: &Alphabet) -> Self {
        let ours: Vec<_> = alphabet
            .names()
            .iter()
            .map(|name| self.alphabet.symbol(name))
            .collect();
        let sink = self.state_count();
        let mut accepting = self.accepting.clone();
        let mut transitions = Vec::with_capacity((sink + 1) * ours.len());
        for state in self.states() {
            let target =
                |symbol: &Option<Symbol>| symbol.map_or(sink, |s| self.next(state, s).index());
            transitions.extend(ours.iter().map(target));
        }
        if ours.contains(&None) {
            accepting.push(false);
            transitions.extend(ours.iter().map(|_| sink));
        }
        Self::from_valid(
            alphabet.clone(),
            self.initial.index(),
            accepting,
            transitions,
        )
    }
}

pub(crate) fn check_state_count(states: usize) -> Result<(), AutomatonError> {
    match states {
        0 => Err(AutomatonError::NoStates),
        1..=Dfa::MAX_STATES => Ok(()),
        _ => Err(AutomatonError::TooManyStates {
            states,
            limit: Dfa::MAX_STATES,
        }),
    }
}
