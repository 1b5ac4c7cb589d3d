use deepdfa_automata::{Alphabet, Automaton, Kind, Output, Symbol};
use deepdfa_datasets::Traces;

use crate::distinct_traces::Words;
use crate::tally::Tally;

/// An automaton of any kind that can be edited.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Machine {
    pub kind: Kind,
    pub symbols: usize,
    /// How many different outputs there are, or next steps in a probabilistic automaton.
    pub choices: usize,
    /// The output at each site, which is a state or, in a Mealy machine, an edge. A probabilistic
    /// automaton's distributions follow from the words, so it has 0 throughout.
    pub outputs: Vec<Output>,
    /// The target of each edge, at `state * symbols + symbol`.
    pub targets: Vec<u32>,
    pub initial: u32,
}

/// Where a machine gives one of a word's labels or outputs.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    /// Its position among them.
    pub slot: usize,
    pub site: usize,
    /// The edge by which the site's state was entered. That into the initial state is past the last.
    pub entrance: usize,
}

/// How a sample's words use a machine.
pub(crate) struct VisitCounts {
    /// The words through each edge, counting a word once.
    pub uses: Vec<u32>,
    pub tally: Tally,
}

impl Machine {
    pub fn from_automaton(automaton: &Automaton) -> Self {
        Self {
            kind: automaton.kind(),
            symbols: automaton.alphabet().len(),
            choices: choices(automaton.kind(), automaton.alphabet(), automaton.outputs()),
            outputs: automaton
                .site_outputs()
                .iter()
                .map(|output| output.unwrap_or(0))
                .collect(),
            targets: automaton
                .states()
                .flat_map(|state| automaton.successors(state))
                .map(|target| target.index() as u32)
                .collect(),
            initial: automaton.initial().index() as u32,
        }
    }

    /// An automaton's states and transitions, in the symbols and outputs of these traces. A new symbol
    /// leads where [`Automaton::over`] sends it, and an output that they lack becomes their first.
    pub fn translated(automaton: &Automaton, traces: &Traces) -> Self {
        let automaton = automaton.over(traces.alphabet());
        let mut machine = Self::from_automaton(&automaton);
        for output in &mut machine.outputs {
            let name = automaton.outputs().name(*output);
            *output = traces.outputs().symbol(name).unwrap_or(0);
        }
        Self {
            choices: choices(traces.kind(), traces.alphabet(), traces.outputs()),
            ..machine
        }
    }

    pub fn one_state(traces: &Traces) -> Self {
        let (kind, symbols) = (traces.kind(), traces.alphabet().len());
        Self {
            kind,
            symbols,
            choices: choices(kind, traces.alphabet(), traces.outputs()),
            outputs: vec![0; kind.sites_per_state(symbols)],
            targets: vec![0; symbols],
            initial: 0,
        }
    }

    /// Over the symbols and outputs of these traces.
    pub fn to_automaton(&self, traces: &Traces) -> Automaton {
        Automaton::new(
            self.kind,
            traces.alphabet().clone(),
            self.initial as usize,
            self.targets.iter().map(|&target| target as usize).collect(),
            traces.outputs().clone(),
            self.outputs
                .iter()
                .map(|&output| (!self.is_probabilistic()).then_some(output))
                .collect(),
        )
        .expect("edits keep targets in range")
    }

    pub fn minimized(&self, traces: &Traces) -> Self {
        let automaton = self.to_automaton(traces);
        Self::from_automaton(&if self.is_probabilistic() {
            automaton.trimmed()
        } else {
            automaton.minimized()
        })
    }

    #[inline]
    pub fn is_probabilistic(&self) -> bool {
        self.kind == Kind::Pdfa
    }

    #[inline]
    pub fn sites_per_state(&self) -> usize {
        self.kind.sites_per_state(self.symbols)
    }

    pub fn states(&self) -> usize {
        self.outputs.len() / self.sites_per_state()
    }

    /// The state of a DFA from which nothing is accepted.
    pub fn rejecting_sink(&self) -> Option<u32> {
        let is_sink = |&state: &u32| {
            let row = &self.targets[self.edge(state, 0)..][..self.symbols];
            self.outputs[state as usize] == 0 && row.iter().all(|&target| target == state)
        };
        (0..self.states() as u32)
            .filter(|_| self.kind == Kind::Dfa)
            .find(is_sink)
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

    /// Calls `take` with each edge that the word takes, and returns its last state.
    #[inline]
    pub fn walk(&self, word: &[Symbol], mut take: impl FnMut(usize)) -> u32 {
        word.iter().fold(self.initial, |state, &symbol| {
            let edge = self.edge(state, symbol);
            take(edge);
            self.targets[edge]
        })
    }

    /// The same, and calls `see` for each of the word's labels or outputs, observed or not.
    #[inline]
    pub fn observe(
        &self,
        word: &[Symbol],
        mut take: impl FnMut(usize),
        mut see: impl FnMut(Sighting),
    ) {
        let (mut slot, mut last) = (0, self.targets.len());
        if !self.kind.is_stepwise() && !self.is_probabilistic() {
            let end = self.walk(word, |edge| {
                take(edge);
                last = edge;
            });
            return see(Sighting {
                slot,
                site: end as usize,
                entrance: last,
            });
        }
        if self.is_probabilistic() {
            see(Sighting {
                slot,
                site: self.initial as usize,
                entrance: last,
            });
            slot += 1;
        }
        self.walk(word, |edge| {
            take(edge);
            let (site, entrance) = match self.kind {
                Kind::Mealy => (edge, last),
                _ => (self.targets[edge] as usize, edge),
            };
            see(Sighting {
                slot,
                site,
                entrance,
            });
            (slot, last) = (slot + 1, edge);
        });
    }

    /// Calls `see` with each label or output that a word shows, and where the machine gives it.
    #[inline]
    pub fn compare(
        &self,
        word: &[Symbol],
        observed: &[Option<Output>],
        mut see: impl FnMut(Sighting, Output),
    ) {
        self.observe(
            word,
            |_| {},
            |at| {
                if let Some(output) = observed[at.slot] {
                    see(at, output);
                }
            },
        );
    }

    /// The labels or outputs of one trace that it gets wrong.
    pub fn errors_in(&self, traces: &Traces, index: usize) -> u64 {
        let mut errors = 0;
        self.compare(traces.word(index), traces.observed(index), |at, output| {
            errors += u64::from(self.outputs[at.site] != output)
        });
        errors
    }

    /// The weight of the labels or outputs that it gets wrong.
    pub fn errors(&self, words: Words<'_>) -> u64 {
        let weighted =
            |index| self.errors_in(words.traces(), index) * u64::from(words.weight(index));
        (0..words.len()).map(weighted).sum()
    }

    /// The share of the words, judged on a few thousand, for which another machine answers otherwise.
    pub fn disagreement(&self, other: &Self, words: Words<'_>) -> f64 {
        const TRACES: usize = 4000;
        if self == other {
            return 0.0;
        }
        let chosen = (0..words.len()).step_by(words.len().div_ceil(TRACES).max(1));
        let mut answers = [Vec::new(), Vec::new()];
        let differs = |&index: &usize| {
            for (machine, answers) in [self, other].into_iter().zip(&mut answers) {
                answers.clear();
                machine.observe(
                    words.word(index),
                    |_| {},
                    |at| answers.push(machine.outputs[at.site]),
                );
            }
            answers[0] != answers[1]
        };
        chosen.clone().filter(differs).count() as f64 / chosen.len() as f64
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
        let (mut uses, mut tally) = (
            vec![0; self.targets.len()],
            Tally::new(self.outputs.len(), self.choices),
        );
        let mut last_user = vec![usize::MAX; self.targets.len()];
        for index in 0..words.len() {
            let (observed, weight) = (words.observed(index), words.weight(index));
            self.observe(
                words.word(index),
                |edge| {
                    uses[edge] += u32::from(std::mem::replace(&mut last_user[edge], index) != index)
                },
                |at| tally.add(at.site, observed[at.slot], weight.into()),
            );
        }
        VisitCounts { uses, tally }
    }
}

fn choices(kind: Kind, symbols: &Alphabet, outputs: &Alphabet) -> usize {
    if kind == Kind::Pdfa {
        symbols.len() + 1
    } else {
        outputs.len()
    }
}
