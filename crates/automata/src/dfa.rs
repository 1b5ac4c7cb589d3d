use crate::{Alphabet, Automaton, AutomatonError, Kind, StateId, Symbol};

/// A complete deterministic finite automaton, stored as one flat table.
///
/// `==` compares tables. To compare languages, use [`Dfa::separating_word`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dfa(pub(crate) Automaton);

impl From<Dfa> for Automaton {
    fn from(dfa: Dfa) -> Self {
        dfa.0
    }
}

impl AsRef<Automaton> for Dfa {
    fn as_ref(&self) -> &Automaton {
        &self.0
    }
}

impl Automaton {
    /// The language alone, if this is a DFA.
    pub fn into_dfa(mut self) -> Option<Dfa> {
        (self.untaken, self.endings, self.uses) = Default::default();
        (self.kind == Kind::Dfa).then_some(Dfa(self))
    }

    /// Whether this is a DFA's state that accepts.
    #[inline]
    pub fn is_accepting(&self, state: StateId) -> bool {
        self.kind == Kind::Dfa && self.state_output(state) == Some(true.into())
    }

    /// Whether this is a DFA's state that rejects and can never be left.
    pub fn is_rejecting_sink(&self, state: StateId) -> bool {
        let is_sink = self.successors(state).iter().all(|&next| next == state);
        self.kind == Kind::Dfa && !self.is_accepting(state) && is_sink
    }
}

impl Dfa {
    /// The most states that an automaton has.
    pub const MAX_STATES: usize = Automaton::MAX_STATES;

    /// Checks and builds an automaton. `transitions[state * symbols + symbol]` is the next state.
    pub fn new(
        alphabet: Alphabet,
        initial: usize,
        accepting: Vec<bool>,
        transitions: Vec<usize>,
    ) -> Result<Self, AutomatonError> {
        let answers = accepting.iter().map(|&yes| Some(yes.into())).collect();
        let outputs = Automaton::dfa_outputs();
        Automaton::new(Kind::Dfa, alphabet, initial, transitions, outputs, answers).map(Self)
    }

    pub(crate) fn from_valid(
        alphabet: Alphabet,
        initial: usize,
        accepting: Vec<bool>,
        transitions: impl IntoIterator<Item = usize>,
    ) -> Self {
        let transitions = transitions.into_iter().collect();
        Self::new(alphabet, initial, accepting, transitions).expect("the caller has checked it")
    }

    /// The symbols that the automaton reads.
    pub fn alphabet(&self) -> &Alphabet {
        self.0.alphabet()
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.0.state_count()
    }

    /// Every state, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        self.0.states()
    }

    /// The state before any symbol is read.
    pub fn initial(&self) -> StateId {
        self.0.initial()
    }

    /// Whether a word that ends in this state is accepted.
    #[inline]
    pub fn is_accepting(&self, state: StateId) -> bool {
        self.0.is_accepting(state)
    }

    /// Whether this state rejects and can never be left.
    pub fn is_rejecting_sink(&self, state: StateId) -> bool {
        self.0.is_rejecting_sink(state)
    }

    /// The state after reading `symbol` in `state`.
    #[inline]
    pub fn next(&self, state: StateId, symbol: Symbol) -> StateId {
        self.0.next(state, symbol)
    }

    /// The next state for each symbol in turn.
    #[inline]
    pub fn successors(&self, state: StateId) -> &[StateId] {
        self.0.successors(state)
    }

    /// The state after reading `word` from `state`.
    #[inline]
    pub fn run_from(&self, state: StateId, word: &[Symbol]) -> StateId {
        self.0.run_from(state, word)
    }

    /// Whether the word, written in this automaton's alphabet, is accepted.
    #[inline]
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        self.is_accepting(self.run_from(self.initial(), word))
    }

    /// The probability of accepting beliefs: one distribution over the alphabet after another.
    pub fn acceptance_of_beliefs(&self, beliefs: &[f32]) -> f64 {
        let mut current = vec![0.0; self.state_count()];
        let mut next = current.clone();
        current[self.initial().index()] = 1.0;
        for belief in beliefs.chunks(self.alphabet().len().max(1)) {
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
            .try_fold(self.initial(), |state, name| {
                Some(self.next(state, self.alphabet().symbol(name.as_ref())?))
            })
            .is_some_and(|state| self.is_accepting(state))
    }

    /// The same automaton over another alphabet, with symbols matched by name.
    ///
    /// States keep their numbers. Symbols that are new lead to one more state, which rejects.
    pub fn over(&self, alphabet: &Alphabet) -> Self {
        self.0.over(alphabet).into_dfa().expect("the kind stays")
    }
}
