//! A probabilistic automaton's probabilities and alarms, from the traces that run through it.

use std::collections::HashSet;

use deepdfa_automata::{Alarms, Automaton, Chances, Emission, NormalTrace, Rules, Symbol, Watch};

use crate::Traces;

/// Each distribution is smoothed towards a coarser one, which has the weight of this many steps.
const BACKOFF: f64 = 2.0;

/// The automaton with probabilities counted from the normal traces. A trace with a symbol that it lacks is left out.
///
/// Panics unless the automaton is probabilistic.
pub fn with_estimates(automaton: Automaton, traces: &Traces) -> Automaton {
    let counts = Counts::new(&automaton, &traces.normal().over(automaton.alphabet()).0);
    let entries = 0..automaton.state_count() * counts.width;
    let probabilities =
        entries.map(|entry| counts.probability(entry / counts.width, entry % counts.width));
    let chances = Chances {
        probabilities: probabilities.collect(),
        threshold: None,
        alarms: None,
    };
    let estimated = automaton.emitting(Emission::Pdfa(chances));
    estimated.expect("smoothed counts are distributions")
}

/// An automaton whose [estimates](with_estimates) are from these traces, with [alarms](Alarms::fit) from them, and the positions of those that
/// were set aside. All are normal, and over its alphabet. With `earlier` alarms only so many are new, and the rest stand in for theirs.
pub fn with_alarms(
    automaton: Automaton,
    traces: &Traces,
    rules: Rules,
    earlier: Option<(&Alarms, usize)>,
) -> (Automaton, Vec<usize>) {
    let (mut counts, new) = (
        Counts::new(&automaton, traces),
        earlier.map_or(traces.len(), |own| own.1),
    );
    let parts = [0..new, new..traces.len()].map(|part| traces.select(part).by_majority());
    let [each, stand_ins] = parts.each_ref().map(|(distinct, copies)| {
        Vec::from_iter(
            distinct
                .labelled()
                .zip(copies)
                .map(|(own, &copies)| NormalTrace {
                    word: own.word,
                    copies: copies as u64,
                    surprise: counts.held_out_surprise(own.word),
                }),
        )
    });
    let earlier = earlier.map(|own| (own.0, &stand_ins[..]));
    let (alarms, is_aside) = Alarms::fit(&each, automaton.alphabet().len(), rules, earlier);
    let aside = each.iter().zip(is_aside).filter(|own| own.1);
    let aside = HashSet::<_>::from_iter(aside.map(|own| own.0.word));
    let positions = (0..new).filter(|&index| aside.contains(traces.word(index)));
    (automaton.with_alarms(alarms), positions.collect())
}

/// What came next: in each state, after each symbol, and anywhere. A state is smoothed towards the
/// row of the symbol that most often leads into it, and that towards the row of all steps.
struct Counts<'a> {
    automaton: &'a Automaton,
    /// A column for each symbol, and one for the end.
    width: usize,
    /// Those of the states, of the symbols, of the start and of all steps.
    rows: Vec<Row>,
    usual_entrance: Vec<usize>,
}

#[derive(Clone)]
struct Row {
    counts: Vec<f64>,
    total: f64,
}

impl<'a> Counts<'a> {
    fn new(automaton: &'a Automaton, traces: &Traces) -> Self {
        let (states, width) = (automaton.state_count(), automaton.alphabet().len() + 1);
        let empty = Row {
            counts: vec![0.0; width],
            total: 0.0,
        };
        let mut counts = Self {
            automaton,
            width,
            rows: vec![empty; states + width + 1],
            usual_entrance: Vec::new(),
        };
        let mut entrances = vec![0_u64; states * width];
        for word in (0..traces.len()).map(|index| traces.word(index)) {
            counts.add(word, 1.0);
            steps(automaton, word)
                .for_each(|step| entrances[step.state * width + step.previous] += 1);
        }
        let commonest = |row: &[u64]| (0..width).max_by_key(|&symbol| row[symbol]).unwrap_or(0);
        counts.usual_entrance = entrances.chunks(width).map(commonest).collect();
        counts
    }

    /// From the coarsest.
    fn rows_of(&self, state: usize, previous: usize) -> [usize; 3] {
        let states = self.automaton.state_count();
        [states + self.width, states + previous, state]
    }

    fn add(&mut self, word: &[Symbol], copies: f64) {
        for step in steps(self.automaton, word) {
            for row in self.rows_of(step.state, step.previous) {
                let Row { counts, total } = &mut self.rows[row];
                counts[step.next] += copies;
                *total += copies;
            }
        }
    }

    fn probability(&self, state: usize, next: usize) -> f64 {
        let rows = self
            .rows_of(state, self.usual_entrance[state])
            .map(|row| &self.rows[row]);
        rows.into_iter()
            .fold((self.width as f64).recip(), |coarser, row| {
                (row.counts[next] + BACKOFF * coarser) / (row.total + BACKOFF)
            })
    }

    /// See [`NormalTrace::surprise`].
    fn held_out_surprise(&mut self, word: &[Symbol]) -> f64 {
        let least = |counts: &Self| {
            let is_rare =
                |step: Step| counts.rows[step.state].counts[step.next] < Watch::WELL_USED as f64;
            let last = steps(counts.automaton, word).position(is_rare);
            let on_track = steps(counts.automaton, word).take(last.unwrap_or(word.len()) + 1);
            (on_track.map(|step| counts.probability(step.state, step.next))).fold(1.0, f64::min)
        };
        self.add(word, -1.0);
        let held_out = least(self);
        self.add(word, 1.0);
        // With very few traces, leaving one out can flatten what it finds unlikely.
        held_out.min(least(self)).recip().ln()
    }
}

/// The start and the end both have the number past the last symbol's.
struct Step {
    previous: usize,
    state: usize,
    next: usize,
}

fn steps(automaton: &Automaton, word: &[Symbol]) -> impl Iterator<Item = Step> {
    let edge_of_word = automaton.alphabet().len();
    let (mut previous, mut state) = (edge_of_word, automaton.initial());
    word.iter()
        .copied()
        .map(Some)
        .chain([None])
        .map(move |symbol| {
            let next = symbol.map_or(edge_of_word, usize::from);
            let step = Step {
                previous,
                state: state.index(),
                next,
            };
            (previous, state) = (
                next,
                symbol.map_or(state, |symbol| automaton.next(state, symbol)),
            );
            step
        })
}
