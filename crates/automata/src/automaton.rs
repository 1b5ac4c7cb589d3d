use crate::{Alphabet, AutomatonError, Chances, Emission, Kind, Output, Rules, Symbol, Table};

/// A complete deterministic automaton of any [`Kind`]: a [`Table`] over named symbols, and an [`Emission`].
///
/// A transition may be marked as untaken: no training trace took it, so its target is a guess. A
/// Moore or Mealy machine knows no output from there on, and the other kinds follow the guess.
///
/// `==` compares tables. To compare behaviour, use [`Automaton::separating_word`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Automaton {
    pub(crate) alphabet: Alphabet,
    pub(crate) table: Table,
    pub(crate) emission: Emission,
    pub(crate) support: Support,
}

/// What the training traces showed, as far as that is known.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Support {
    /// For each transition, unless all were taken.
    pub untaken: Option<Vec<bool>>,
    /// Those that ended in each state, by label.
    pub endings: Option<Vec<u64>>,
    /// How often they took each transition.
    pub uses: Option<Vec<u64>>,
    /// The rules that a DFA was learned as.
    pub rules: Option<Rules>,
    /// What a drawing calls its states, unless it is our own.
    pub names: Vec<String>,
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

    /// Checks that the parts suit each other, and that every state that they name exists.
    pub fn new(
        alphabet: Alphabet,
        table: Table,
        emission: Emission,
    ) -> Result<Self, AutomatonError> {
        let symbols = alphabet.len();
        AutomatonError::check_size("a row of transitions", table.symbols, symbols)?;
        let sites = emission.kind().sites_per_state(symbols);
        let states = emission.sites(symbols).checked_div(sites).unwrap_or(0);
        check_state_count(states)?;
        let initial = table.initial as usize;
        if initial >= states {
            return Err(AutomatonError::InitialOutOfRange { initial, states });
        }
        let targets = &table.targets;
        AutomatonError::check_size("the transition table", targets.len(), states * symbols)?;
        if let Some(edge) = targets.iter().position(|&next| next as usize >= states) {
            return Err(AutomatonError::TargetOutOfRange {
                state: edge / symbols,
                symbol: alphabet.names()[edge % symbols].clone(),
                target: targets[edge] as usize,
                states,
            });
        }
        emission.check(&table, states)?;
        Ok(Self {
            alphabet,
            table,
            emission,
            support: Support::default(),
        })
    }

    /// The same table and marks with another emission. The counts of labels are dropped, and so are a DFA's rules.
    pub fn emitting(mut self, emission: Emission) -> Result<Self, AutomatonError> {
        (self.support.endings, self.support.rules) = (None, None);
        Ok(Self {
            support: self.support,
            ..Self::new(self.alphabet, self.table, emission)?
        })
    }

    /// Its transitions.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// What it gives along a word.
    pub fn emission(&self) -> &Emission {
        &self.emission
    }

    /// The kind of its emission.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.emission.kind()
    }

    /// The symbols that it reads.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The names of its classes or outputs.
    pub fn outputs(&self) -> &Alphabet {
        self.emission.names()
    }

    /// The output at each site: by state and then, in a Mealy machine, by symbol.
    pub fn site_outputs(&self) -> impl ExactSizeIterator<Item = Option<Output>> {
        (0..self.emission.sites(self.table.symbols)).map(|site| self.emission.output(site))
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        match self.emission {
            Emission::Mealy(_) => self.table.states(),
            _ => self.emission.sites(self.table.symbols),
        }
    }

    /// Every state, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.state_count() as u32).map(StateId)
    }

    /// The state before any symbol is read.
    pub fn initial(&self) -> StateId {
        StateId(self.table.initial)
    }

    /// A transition's place in the table.
    #[inline]
    pub fn edge(&self, state: StateId, symbol: Symbol) -> usize {
        let is_known = usize::from(symbol) < self.table.symbols;
        assert!(is_known, "the symbol is outside the alphabet");
        self.table.edge(state.0, symbol)
    }

    /// The state after reading `symbol` in `state`.
    #[inline]
    pub fn next(&self, state: StateId, symbol: Symbol) -> StateId {
        StateId(self.table.targets[self.edge(state, symbol)])
    }

    /// The next state for each symbol in turn.
    #[inline]
    pub fn successors(&self, state: StateId) -> impl ExactSizeIterator<Item = StateId> + Clone {
        self.table.row(state.0).iter().copied().map(StateId)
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
        match self.emission {
            Emission::Mealy(_) => None,
            _ => self.emission.output(state.index()),
        }
    }

    /// The site whose output a step gives: the transition, or else the next state.
    #[inline]
    pub fn step_site(&self, state: StateId, symbol: Symbol) -> usize {
        match self.emission {
            Emission::Mealy(_) => self.edge(state, symbol),
            _ => self.next(state, symbol).index(),
        }
    }

    /// The output of reading `symbol` in `state`.
    #[inline]
    pub fn step_output(&self, state: StateId, symbol: Symbol) -> Option<Output> {
        self.emission.output(self.step_site(state, symbol))
    }

    /// Whether this transition is only a guess.
    #[inline]
    pub fn is_untaken(&self, state: StateId, symbol: Symbol) -> bool {
        let marks = self.support.untaken.as_ref();
        marks.is_some_and(|marks| marks[self.edge(state, symbol)])
    }

    /// The position of a word's first step on an untaken transition.
    pub fn first_untaken(&self, word: &[Symbol]) -> Option<usize> {
        let mut state = self.initial();
        word.iter().position(|&symbol| {
            let next = self.next(state, symbol);
            self.is_untaken(std::mem::replace(&mut state, next), symbol)
        })
    }

    /// What it gives for a word: an output for each step, or one for the end.
    pub fn answers(&self, word: &[Symbol]) -> Vec<Option<Output>> {
        let mut state = self.initial();
        match &self.emission {
            Emission::Rules(rules) => vec![Some(rules.accepts(word).into())],
            Emission::Dfa(_) | Emission::Classifier(_) => {
                vec![self.state_output(self.run_from(state, word))]
            }
            Emission::Moore(_) | Emission::Mealy(_) => {
                let known = &word[..self.first_untaken(word).unwrap_or(word.len())];
                let outputs = known.iter().map(|&symbol| {
                    let next = self.next(state, symbol);
                    self.step_output(std::mem::replace(&mut state, next), symbol)
                });
                let padded = outputs.chain(std::iter::repeat(None));
                padded.take(word.len()).collect()
            }
            Emission::Pdfa(_) => {
                let oddness = self.oddness(word.iter().copied().map(Some));
                vec![Some((oddness < self.alarm_limit()).into())]
            }
        }
    }

    /// The same automaton over another alphabet, with symbols matched by name.
    ///
    /// States keep their numbers. Symbols that are new count as untaken, and lead to one more
    /// state, which rejects in a DFA and otherwise has no output. So do all the untaken transitions
    /// of a Moore or Mealy machine. In a probabilistic automaton they have no chance, and the chance of a
    /// symbol that is left out is lost. They break every rule.
    pub fn over(&self, alphabet: &Alphabet) -> Self {
        let names = alphabet.names().iter();
        let ours = Vec::from_iter(names.map(|name| self.alphabet.symbol(name)));
        if let Emission::Rules(rules) = &self.emission {
            return Self {
                alphabet: alphabet.clone(),
                table: Table::one_state(ours.len()),
                // A rule needs a symbol, and with none only the empty word is left.
                emission: match ours.is_empty() {
                    true => Emission::Dfa(vec![rules.accepts(&[])]),
                    false => Emission::Rules(rules.over(&ours, false)),
                },
                support: Support::default(),
            };
        }
        let (kind, sink) = (self.kind(), self.state_count());
        let (mut targets, mut untaken, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for state in self.states() {
            for &symbol in &ours {
                let taken = symbol.filter(|&symbol| !self.is_untaken(state, symbol));
                let followed = if kind.is_stepwise() { taken } else { symbol };
                targets.push(followed.map_or(sink, |symbol| self.next(state, symbol).index()));
                untaken.push(taken.is_none());
                if kind == Kind::Mealy {
                    outputs.push(taken.and_then(|symbol| self.step_output(state, symbol)));
                }
            }
            outputs.extend((kind != Kind::Mealy).then(|| self.state_output(state)));
        }
        if targets.contains(&sink) {
            targets.extend(ours.iter().map(|_| sink));
            untaken.extend(ours.iter().map(|_| true));
            outputs.extend(vec![None; kind.sites_per_state(ours.len())]);
        }
        let mut emission = Emission::of_kind(kind, ours.len(), self.outputs(), outputs);
        if let Emission::Pdfa(chances) = &mut emission {
            self.copy_chances(&ours, chances);
        }
        Self {
            alphabet: alphabet.clone(),
            table: Table {
                initial: self.table.initial,
                ..Table::new(ours.len(), targets)
            },
            emission,
            support: Support {
                untaken: untaken.contains(&true).then_some(untaken),
                endings: self.support.endings.clone(),
                ..Support::default()
            },
        }
    }

    /// `ours` has our number for each symbol of the other's alphabet.
    fn copy_chances(&self, ours: &[Option<Symbol>], other: &mut Chances) {
        let symbols = ours.iter().map(|symbol| symbol.map(usize::from));
        let steps = symbols.chain([Some(self.alphabet.len())]);
        let rows = other.probabilities.chunks_mut(ours.len() + 1);
        for (state, row) in self.states().zip(rows) {
            for (entry, step) in row.iter_mut().zip(steps.clone()) {
                *entry = step.map_or(0.0, |step| self.probabilities(state)[step]);
            }
        }
        other.threshold = self.threshold();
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
