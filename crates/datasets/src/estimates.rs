//! A probabilistic automaton's probabilities and threshold, from the traces that run through it.

use deepdfa_automata::{Automaton, StateId, Symbol};

use crate::Traces;

/// Each distribution is smoothed towards a coarser one, which has the weight of this many steps.
const BACKOFF: f64 = 2.0;
/// A transition that fewer other steps take was fitted to the trace that is being scored.
const WELL_USED: f64 = 3.0;

/// The share of normal traces that may raise an alarm, unless another is asked for. It is 0.1% from
/// 5,000 traces on. With fewer it is five of them, up to 1%, so that one odd trace does not set the threshold.
pub fn default_false_alarms(traces: usize) -> f64 {
    (5.0 / traces as f64).clamp(0.001, 0.01)
}

/// The automaton with probabilities counted from the normal traces, and a threshold that about
/// `false_alarms` of new ones will pass. A trace with a symbol that it lacks is left out.
///
/// Each trace is scored with its own counts taken out. The states were still fitted to it, so the true
/// rate can be higher. With fewer traces than
/// `1 / false_alarms`, the threshold is the highest score.
///
/// Panics unless the automaton is probabilistic.
pub fn with_estimates(automaton: Automaton, traces: &Traces, false_alarms: f64) -> Automaton {
    let normal = traces.normal().over(automaton.alphabet()).0;
    let (distinct, copies) = normal.by_majority();
    let mut counts = Counts::new(&automaton, &normal);
    let mut scores: Vec<_> = (0..distinct.len())
        .map(|index| {
            (
                counts.held_out_surprise(distinct.word(index)),
                copies[index],
            )
        })
        .collect();
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    // A new trace is as likely to rank anywhere among these, so it is one more.
    let (allowed, mut passed) = (false_alarms * (normal.len() + 1) as f64, 0);
    let last_allowed = scores.iter().find(|&&(_, copies)| {
        passed += copies;
        (passed + 1) as f64 > allowed
    });
    let threshold = last_allowed.or(scores.last()).map_or(0.0, |score| score.0);
    let entries = 0..automaton.state_count() * counts.width;
    let probabilities =
        entries.map(|entry| counts.probability(entry / counts.width, entry % counts.width));
    let probabilities = probabilities.collect();
    let estimated = automaton
        .with_probabilities(probabilities)
        .and_then(|done| done.with_threshold(threshold));
    estimated.expect("smoothed counts are distributions")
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
    /// Where each symbol leads if no trace took it.
    guesses: Vec<Option<StateId>>,
}

#[derive(Clone)]
struct Row {
    counts: Vec<f64>,
    total: f64,
}

impl<'a> Counts<'a> {
    fn new(automaton: &'a Automaton, traces: &Traces) -> Self {
        let (states, width) = (automaton.state_count(), automaton.alphabet().len() + 1);
        let guess = |symbol| {
            let untaken = automaton
                .states()
                .find(|&state| automaton.is_untaken(state, symbol));
            untaken.map(|state| automaton.next(state, symbol))
        };
        let empty = Row {
            counts: vec![0.0; width],
            total: 0.0,
        };
        let mut counts = Self {
            automaton,
            width,
            rows: vec![empty; states + width + 1],
            usual_entrance: Vec::new(),
            guesses: automaton.alphabet().symbols().map(guess).collect(),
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

    /// It follows the guess in place of a transition that was fitted to it, as a new trace would.
    fn held_out_surprise(&mut self, word: &[Symbol]) -> f64 {
        self.add(word, -1.0);
        let (mut state, mut least) = (self.automaton.initial(), 1.0_f64);
        for &symbol in word {
            let next = usize::from(symbol);
            least = least.min(self.probability(state.index(), next));
            let guess =
                self.guesses[next].filter(|_| self.rows[state.index()].counts[next] < WELL_USED);
            state = guess.unwrap_or(self.automaton.next(state, symbol));
        }
        least = least.min(self.probability(state.index(), self.width - 1));
        self.add(word, 1.0);
        // With very few traces, leaving one out can flatten what it finds unlikely.
        let fitted =
            steps(self.automaton, word).map(|step| self.probability(step.state, step.next));
        fitted.fold(least, f64::min).recip().ln()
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
