use deepdfa_automata::{Automaton, StateId, Symbol};
use rand::Rng;

/// How many words of each length lead from each state to one class.
///
/// Counts are kept as logarithms, so neither a thin language nor a long word leaves `f64`.
pub(super) struct PathCounts<'a> {
    target: &'a Automaton,
    logarithms: Vec<f64>,
}

impl<'a> PathCounts<'a> {
    /// Counts backwards through the target, in O(length × states × symbols).
    pub fn new(target: &'a Automaton, label: bool, longest: usize) -> Self {
        let at_the_end = target
            .states()
            .map(|state| f64::from(target.is_accepting(state) == label).ln());
        let mut counts = Self {
            target,
            logarithms: at_the_end.collect(),
        };
        for rest in 0..longest {
            for state in target.states() {
                let branches = target
                    .successors(state)
                    .map(|next| counts.logarithm(rest, next));
                counts.logarithms.push(log_of_sum(branches));
            }
        }
        counts
    }

    /// The number of words of this length in the class: exact while small, and saturating.
    pub fn words(&self, length: usize) -> usize {
        self.logarithm(length, self.target.initial()).exp().round() as usize
    }

    /// One of those words, uniformly. There must be one.
    pub fn draw(&self, length: usize, rng: &mut impl Rng) -> Vec<Symbol> {
        let mut state = self.target.initial();
        let mut word = Vec::with_capacity(length);
        for rest in (0..length).rev() {
            let total = self.logarithm(rest + 1, state);
            let mut point: f64 = rng.random();
            // Rounding can leave the point just past the end: the last open branch takes it.
            let mut chosen = 0;
            for symbol in self.target.alphabet().symbols() {
                let share = (self.logarithm(rest, self.target.next(state, symbol)) - total).exp();
                if share > 0.0 && point >= 0.0 {
                    chosen = symbol;
                }
                point -= share;
            }
            word.push(chosen);
            state = self.target.next(state, chosen);
        }
        word
    }

    fn logarithm(&self, length: usize, state: StateId) -> f64 {
        self.logarithms[length * self.target.state_count() + state.index()]
    }
}

fn log_of_sum(logarithms: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = logarithms.clone().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        return largest;
    }
    largest
        + logarithms
            .map(|value| (value - largest).exp())
            .sum::<f64>()
            .ln()
}
