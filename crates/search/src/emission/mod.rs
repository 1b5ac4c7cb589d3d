//! What a model emits: a table, with an output at each site, and where a word shows each.

mod tally;

use std::sync::Arc;

use deepdfa_automata::{Automaton, Emission, Kind, Output, Rules, Symbol, Table};
use deepdfa_datasets::Traces;

use crate::evidence::{GLANCE, Words};
pub(crate) use tally::Tally;

/// An edge is thin when fewer distinct traces take it.
pub(crate) const WELL_USED: u32 = 5;

/// An [`Automaton`] while it is edited: its table, and its [`Emission`] as one number for each site.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Machine {
    pub table: Table,
    pub kind: Kind,
    /// How many different outputs there are, or next steps in a probabilistic automaton.
    pub choices: usize,
    /// The output at each site, which is a state or, in a Mealy machine, an edge. A probabilistic
    /// automaton's distributions follow from the words, so it has 0 throughout.
    pub outputs: Vec<Output>,
    /// Rules whose product may be too large for a table. They stand in for it, and a word ends in the state of
    /// their answer. Such a machine is only run, and never edited.
    pub in_place_of_table: Option<Arc<Rules>>,
}

/// Where a machine gives one of a word's labels or outputs.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    /// Its position among them.
    pub position: usize,
    pub site: usize,
    /// The edge by which the site's state was entered. That into the initial state is past the last.
    pub entrance: usize,
}

/// How some words use a machine.
pub(crate) struct VisitCounts {
    /// The words through each edge, counting a word once.
    pub uses: Vec<u32>,
    pub tally: Tally,
}

impl Machine {
    pub fn one_state(traces: &Traces) -> Self {
        let (kind, symbols) = (traces.kind(), traces.alphabet().len());
        Self {
            table: Table::one_state(symbols),
            kind,
            choices: match kind {
                Kind::Pdfa => symbols + 1,
                _ => traces.outputs().len(),
            },
            outputs: vec![0; kind.sites_per_state(symbols)],
            in_place_of_table: None,
        }
    }

    pub fn of_rules(rules: Arc<Rules>, traces: &Traces) -> Self {
        let symbols = traces.alphabet().len();
        Self {
            table: Table::new(symbols, vec![0; 2 * symbols]),
            outputs: vec![false.into(), true.into()],
            in_place_of_table: Some(rules),
            ..Self::one_state(traces)
        }
    }

    pub fn has_table(&self) -> bool {
        self.in_place_of_table.is_none()
    }

    /// Whether most edges are loops, beyond the sinks that any small automaton has.
    pub fn mostly_loops(&self) -> bool {
        let (table, edges) = (&self.table, 0..self.table.targets.len());
        let loops = edges.filter(|&edge| table.targets[edge] == table.source(edge));
        table.states() > 2 && 2 * loops.count() > table.targets.len()
    }

    /// Another machine of the same kind.
    pub fn with(&self, table: Table, outputs: Vec<Output>) -> Self {
        Self {
            table,
            outputs,
            in_place_of_table: None,
            ..*self
        }
    }

    /// An automaton in the symbols and outputs of these traces. A new symbol leads where
    /// [`Automaton::over`] sends it, and an output that they lack becomes their first.
    pub fn of(automaton: &Automaton, traces: &Traces) -> Self {
        let automaton = automaton.over(traces.alphabet());
        let translated = |output| traces.outputs().symbol(automaton.outputs().name(output));
        let outputs = automaton.site_outputs();
        let outputs = outputs.map(|output| output.and_then(translated).unwrap_or(0));
        Self::one_state(traces).with(automaton.table().clone(), outputs.collect())
    }

    /// Over the symbols and outputs of these traces.
    pub fn to_automaton(&self, traces: &Traces) -> Automaton {
        let outputs = self.outputs.iter().copied().map(Some);
        let emission = Emission::of_kind(self.kind, self.table.symbols, traces.outputs(), outputs);
        Automaton::new(traces.alphabet().clone(), self.table.clone(), emission)
            .expect("edits keep targets in range")
    }

    pub fn minimized(&self) -> Self {
        let (table, kept) = if self.is_probabilistic() {
            self.table.trimmed()
        } else {
            self.table.minimized(|state| self.outputs_of(state))
        };
        let outputs = kept.into_iter().flat_map(|state| self.outputs_of(state));
        self.with(table, outputs.copied().collect())
    }

    pub fn outputs_of(&self, state: u32) -> &[Output] {
        let sites = self.sites_per_state();
        &self.outputs[state as usize * sites..][..sites]
    }

    /// Adds a state, and returns its number.
    pub fn push_state(&mut self, row: impl IntoIterator<Item = u32>, output: Output) -> u32 {
        self.table.targets.extend(row);
        let state = self.states();
        (self.outputs).resize((state + 1) * self.sites_per_state(), output);
        state as u32
    }

    #[inline]
    pub fn is_probabilistic(&self) -> bool {
        self.kind == Kind::Pdfa
    }

    /// Whether a trace shows one label, and not something at every step.
    #[inline]
    pub fn has_labels(&self) -> bool {
        matches!(self.kind, Kind::Dfa | Kind::Classifier)
    }

    #[inline]
    pub fn sites_per_state(&self) -> usize {
        self.kind.sites_per_state(self.table.symbols)
    }

    pub fn states(&self) -> usize {
        self.outputs.len() / self.sites_per_state()
    }

    /// The state of a DFA from which nothing is accepted.
    pub fn rejecting_sink(&self) -> Option<u32> {
        let is_sink = |&state: &u32| self.outputs[state as usize] == 0 && self.table.is_sink(state);
        (0..self.states() as u32)
            .filter(|_| self.kind == Kind::Dfa)
            .find(is_sink)
    }

    /// Calls `take` with each edge that a word takes, and `see` for each of its labels or outputs, observed or not.
    #[inline]
    pub fn observe(
        &self,
        word: &[Symbol],
        mut take: impl FnMut(usize),
        mut see: impl FnMut(Sighting),
    ) {
        let (mut position, mut last) = (0, self.table.targets.len());
        if self.has_labels() {
            let end = match &self.in_place_of_table {
                Some(rules) => rules.accepts(word).into(),
                None => self.table.walk(word, |edge| {
                    take(edge);
                    last = edge;
                }),
            };
            return see(Sighting {
                position,
                site: end as usize,
                entrance: last,
            });
        }
        if self.is_probabilistic() {
            see(Sighting {
                position,
                site: self.table.initial as usize,
                entrance: last,
            });
            position += 1;
        }
        self.table.walk(word, |edge| {
            take(edge);
            let (site, entrance) = match self.kind {
                Kind::Mealy => (edge, last),
                _ => (self.table.targets[edge] as usize, edge),
            };
            see(Sighting {
                position,
                site,
                entrance,
            });
            (position, last) = (position + 1, edge);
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
                if let Some(output) = observed[at.position] {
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

    /// The share of the words, judged at a glance, for which another machine answers otherwise.
    pub fn disagreement(&self, other: &Self, words: Words<'_>) -> f64 {
        if self == other {
            return 0.0;
        }
        let chosen = words.thinned(GLANCE / 4);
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
        merged.table.merge(state, target);
        merged
    }

    /// The edges that too few words take to be sure of.
    pub fn thin_edges(&self, words: Words<'_>) -> usize {
        let uses = self.visit_counts(words).uses;
        uses.iter().filter(|&&uses| uses < WELL_USED).count()
    }

    pub fn visit_counts(&self, words: Words<'_>) -> VisitCounts {
        let (mut uses, mut tally) = (
            vec![0; self.table.targets.len()],
            Tally::new(self.outputs.len(), self.choices),
        );
        let mut last_user = vec![usize::MAX; self.table.targets.len()];
        for index in 0..words.len() {
            let (observed, weight) = (words.observed(index), words.weight(index));
            self.observe(
                words.word(index),
                |edge| {
                    uses[edge] += u32::from(std::mem::replace(&mut last_user[edge], index) != index)
                },
                |at| tally.add(at.site, observed[at.position], weight.into()),
            );
        }
        VisitCounts { uses, tally }
    }
}
