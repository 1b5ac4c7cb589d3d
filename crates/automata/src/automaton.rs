use crate::probabilities::Chances;
use crate::{Alphabet, AutomatonError, Kind, Symbol};

/// An output's position among [`Automaton::outputs`].
pub type Output = Symbol;

/// A complete deterministic automaton of any [`Kind`]: one flat table, and an output at each
/// [site](Kind::sites_per_state).
///
/// A transition may be marked as untaken: no training trace took it, so its target is a guess. A
/// Moore or Mealy machine knows no output from there on, and the other kinds follow the guess.
///
/// `==` compares tables. To compare behaviour, use [`Automaton::separating_word`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Automaton {
    pub(crate) kind: Kind,
    pub(crate) alphabet: Alphabet,
    pub(crate) initial: StateId,
    pub(crate) transitions: Vec<StateId>,
    pub(crate) outputs: Alphabet,
    pub(crate) site_outputs: Vec<Option<Output>>,
    /// Empty if every transition was taken.
    pub(crate) untaken: Vec<bool>,
    /// The training traces that ended in each state, by label. Empty if that is not known.
    pub(crate) endings: Vec<u64>,
    /// How often the training traces took each transition. Empty if that is not known.
    pub(crate) uses: Vec<u64>,
    pub(crate) chances: Chances,
}

/// A state of an automaton.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub(crate) u32);

impl StateId {
    /// The state's number, from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Automaton {
    /// The most states that an automaton has.
    pub const MAX_STATES: usize = 1 << 24;

    /// A DFA's outputs: `reject`, then `accept`.
    pub fn dfa_outputs() -> Alphabet {
        Kind::Dfa.two_answers().expect("it accepts or rejects")
    }

    /// Checks and builds an automaton. `transitions[state * symbols + symbol]` is the next state,
    /// and a site's output is `None` if it is not known. A probabilistic automaton begins with
    /// equal [probabilities](Automaton::with_probabilities).
    pub fn new(
        kind: Kind,
        alphabet: Alphabet,
        initial: usize,
        transitions: Vec<usize>,
        outputs: Alphabet,
        site_outputs: Vec<Option<Output>>,
    ) -> Result<Self, AutomatonError> {
        let (symbols, sites) = (alphabet.len(), kind.sites_per_state(alphabet.len()));
        let states = site_outputs.len().checked_div(sites).unwrap_or(0);
        check_state_count(states)?;
        if initial >= states {
            return Err(AutomatonError::InitialOutOfRange { initial, states });
        }
        AutomatonError::check_size("the transition table", transitions.len(), states * symbols)?;
        AutomatonError::check_size("the table of outputs", site_outputs.len(), states * sites)?;
        if let Some(entry) = transitions.iter().position(|&target| target >= states) {
            return Err(AutomatonError::TargetOutOfRange {
                state: entry / symbols,
                symbol: alphabet.names()[entry % symbols].clone(),
                target: transitions[entry],
                states,
            });
        }
        let highest = site_outputs.iter().flatten().max().map(|&o| usize::from(o));
        if let Some(output) = highest.filter(|&output| output >= outputs.len()) {
            let outputs = outputs.len();
            return Err(AutomatonError::OutputOutOfRange { output, outputs });
        }
        if kind == Kind::Dfa && (outputs != Self::dfa_outputs() || site_outputs.contains(&None)) {
            return Err(AutomatonError::NotAcceptOrReject);
        }
        let id = |state| StateId(state as u32);
        Ok(Self {
            kind,
            alphabet,
            initial: id(initial),
            transitions: transitions.into_iter().map(id).collect(),
            outputs: kind.two_answers().unwrap_or(outputs),
            site_outputs,
            untaken: Vec::new(),
            endings: Vec::new(),
            uses: Vec::new(),
            chances: Chances::uniform(kind, states, symbols),
        })
    }

    /// Marks the transitions that no trace took, by their place in the table. In a Moore or Mealy
    /// machine they become loops with no output of their own. Panics if the sizes differ.
    pub fn with_untaken(mut self, untaken: Vec<bool>) -> Self {
        assert_eq!(untaken.len(), self.transitions.len());
        for edge in (0..untaken.len()).filter(|&edge| untaken[edge] && self.kind.is_stepwise()) {
            self.transitions[edge] = StateId((edge / self.alphabet.len()) as u32);
        }
        let is_mealy = self.kind == Kind::Mealy;
        self = self.with_unknown_outputs(|edge| is_mealy && untaken[edge]);
        self.untaken = Some(untaken)
            .filter(|all| all.contains(&true))
            .unwrap_or_default();
        self
    }

    /// Forgets the outputs at the sites of a Moore or Mealy machine for which `is_unknown` holds.
    /// Other kinds stay as they are.
    pub fn with_unknown_outputs(mut self, is_unknown: impl Fn(usize) -> bool) -> Self {
        for (site, output) in self.site_outputs.iter_mut().enumerate() {
            output.take_if(|_| self.kind.is_stepwise() && is_unknown(site));
        }
        self
    }

    /// Records how many training traces ended in each state with each label, at
    /// `state * outputs + output`. Panics if that is not the size.
    pub fn with_endings(self, endings: Vec<u64>) -> Self {
        assert_eq!(endings.len(), self.state_count() * self.outputs.len());
        Self { endings, ..self }
    }

    /// Records how often the training traces took each transition. Panics if that is not the size.
    pub fn with_uses(self, uses: Vec<u64>) -> Self {
        assert_eq!(uses.len(), self.transitions.len());
        Self { uses, ..self }
    }

    /// Whether it knows its [`Automaton::uses`], as one that was learned does.
    pub fn has_uses(&self) -> bool {
        !self.uses.is_empty()
    }

    /// How often the training traces took this transition.
    pub fn uses(&self, state: StateId, symbol: Symbol) -> Option<u64> {
        self.uses.get(self.edge(state, symbol)).copied()
    }

    /// What it gives along a word.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The symbols that it reads.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The names of its classes or outputs.
    pub fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    /// The output at each site: by state and then, in a Mealy machine, by symbol.
    pub fn site_outputs(&self) -> &[Option<Output>] {
        &self.site_outputs
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        let sites = self.kind.sites_per_state(self.alphabet.len());
        // With no symbols, only the initial state can be reached.
        self.site_outputs
            .len()
            .checked_div(sites)
            .unwrap_or(self.initial.index() + 1)
    }

    /// Every state, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.state_count() as u32).map(StateId)
    }

    /// The state before any symbol is read.
    pub fn initial(&self) -> StateId {
        self.initial
    }

    /// A transition's place in the table.
    #[inline]
    pub fn edge(&self, state: StateId, symbol: Symbol) -> usize {
        let (symbols, symbol) = (self.alphabet.len(), usize::from(symbol));
        assert!(symbol < symbols, "the symbol is outside the alphabet");
        state.index() * symbols + symbol
    }

    /// The state after reading `symbol` in `state`.
    #[inline]
    pub fn next(&self, state: StateId, symbol: Symbol) -> StateId {
        self.transitions[self.edge(state, symbol)]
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

    /// A state's own output. A Mealy machine's states have none.
    #[inline]
    pub fn state_output(&self, state: StateId) -> Option<Output> {
        (self.kind != Kind::Mealy).then(|| self.site_outputs[state.index()])?
    }

    /// The output of reading `symbol` in `state`: the transition's, or else the next state's.
    #[inline]
    pub fn step_output(&self, state: StateId, symbol: Symbol) -> Option<Output> {
        match self.kind {
            Kind::Mealy => self.site_outputs[self.edge(state, symbol)],
            _ => self.state_output(self.next(state, symbol)),
        }
    }

    /// Whether this transition is only a guess.
    #[inline]
    pub fn is_untaken(&self, state: StateId, symbol: Symbol) -> bool {
        self.untaken.get(self.edge(state, symbol)) == Some(&true)
    }

    /// The number of transitions that are only guesses.
    pub fn untaken_count(&self) -> usize {
        self.untaken.iter().filter(|&&untaken| untaken).count()
    }

    /// The position of a word's first step on an untaken transition.
    pub fn first_untaken(&self, word: &[Symbol]) -> Option<usize> {
        let mut state = self.initial;
        word.iter().position(|&symbol| {
            let next = self.next(state, symbol);
            self.is_untaken(std::mem::replace(&mut state, next), symbol)
        })
    }

    /// What it gives for a word: an output for each step, or one for the end.
    pub fn answers(&self, word: &[Symbol]) -> Vec<Option<Output>> {
        if self.kind == Kind::Pdfa {
            let likelihood = self.likelihood(word.iter().copied().map(Some));
            return vec![Some((!self.is_alarming(likelihood.surprise)).into())];
        }
        if !self.kind.is_stepwise() {
            return vec![self.state_output(self.run_from(self.initial, word))];
        }
        let mut state = self.initial;
        let known = &word[..self.first_untaken(word).unwrap_or(word.len())];
        let outputs = known.iter().map(|&symbol| {
            let next = self.next(state, symbol);
            self.step_output(std::mem::replace(&mut state, next), symbol)
        });
        outputs
            .chain(std::iter::repeat(None))
            .take(word.len())
            .collect()
    }

    /// The chance of each label for a trace that ends in this state: the shares among the training
    /// traces that did, with half a trace added to each. `None` if those were not recorded.
    pub fn label_probabilities(&self, state: StateId) -> Option<Vec<f64>> {
        let labels = self.outputs.len();
        let counts = self.endings.get(state.index() * labels..)?.get(..labels)?;
        let weights = counts.iter().map(|&count| count as f64 + 0.5);
        let total: f64 = weights.clone().sum();
        Some(weights.map(|weight| weight / total).collect())
    }

    /// The same automaton over another alphabet, with symbols matched by name.
    ///
    /// States keep their numbers. Symbols that are new count as untaken, and lead to one more
    /// state, which rejects in a DFA and otherwise has no output. So do all the untaken transitions
    /// of a Moore or Mealy machine. In a probabilistic automaton they have no chance, and the chance of a
    /// symbol that is left out is lost.
    pub fn over(&self, alphabet: &Alphabet) -> Self {
        let ours = Vec::from_iter(
            alphabet
                .names()
                .iter()
                .map(|name| self.alphabet.symbol(name)),
        );
        let sink = StateId(self.state_count() as u32);
        let (mut transitions, mut untaken, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for state in self.states() {
            for &symbol in &ours {
                let taken = symbol.filter(|&symbol| !self.is_untaken(state, symbol));
                let followed = if self.kind.is_stepwise() {
                    taken
                } else {
                    symbol
                };
                transitions.push(followed.map_or(sink, |symbol| self.next(state, symbol)));
                untaken.push(taken.is_none());
                if self.kind == Kind::Mealy {
                    outputs.push(taken.and_then(|symbol| self.step_output(state, symbol)));
                }
            }
            outputs.extend((self.kind != Kind::Mealy).then(|| self.state_output(state)));
        }
        if transitions.contains(&sink) {
            transitions.extend(ours.iter().map(|_| sink));
            untaken.extend(ours.iter().map(|_| true));
            let rejection = (self.kind == Kind::Dfa).then_some(0);
            outputs.extend(vec![rejection; self.kind.sites_per_state(ours.len())]);
        }
        Self {
            chances: self.chances_over(&ours, outputs.len()),
            kind: self.kind,
            alphabet: alphabet.clone(),
            initial: self.initial,
            transitions,
            outputs: self.outputs.clone(),
            site_outputs: outputs,
            untaken: Some(untaken)
                .filter(|all| all.contains(&true))
                .unwrap_or_default(),
            endings: self.endings.clone(),
            uses: Vec::new(),
        }
    }
}

pub(crate) fn check_state_count(states: usize) -> Result<(), AutomatonError> {
    match states {
        0 => Err(AutomatonError::NoStates),
        1..=Automaton::MAX_STATES => Ok(()),
        _ => Err(AutomatonError::TooManyStates {
            states,
            limit: Automaton::MAX_STATES,
        }),
    }
}
