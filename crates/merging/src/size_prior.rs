//! The chance of a sequence of decisions, if the target is a random automaton of unknown size.
//!
//! With `n` states of which `k` are known, a transition leads to a given known one with chance `1 / n`,
//! and to a new one with chance `(n - k) / n`. Sizes have the prior `1 / n`, and are summed out.

pub(crate) struct SizePrior {
    /// The labels could not pay for a larger automaton.
    most_states: f64,
    /// What was asked at the last depth, by the number of states.
    depth: usize,
    known: Vec<(usize, f64)>,
}

impl SizePrior {
    pub fn new(labels: usize, symbols: usize) -> Self {
        let labels = labels as f64;
        Self {
            most_states: labels / (symbols.max(1) as f64 * labels.max(2.0).log2()) * 2.0,
            depth: 0,
            known: Vec::new(),
        }
    }

    /// The logarithm of the chance of `decisions` that found this many states.
    pub fn nats(&mut self, states: usize, decisions: usize) -> f64 {
        if std::mem::replace(&mut self.depth, decisions) != decisions {
            self.known.clear();
        }
        if let Some(&(_, nats)) = self.known.iter().find(|known| known.0 == states) {
            return nats;
        }
        let known = states as f64;
        // The unknown states are counted in ever wider steps, each with its width as a weight.
        let (mut terms, mut unknown) = (Vec::new(), 0.0_f64);
        while unknown == 0.0 || known + unknown <= self.most_states {
            let (size, width) = (known + unknown, (unknown / 4.0).floor() + 1.0);
            let orders = libm::lgamma(size) - libm::lgamma(unknown + 1.0);
            terms.push(orders - (decisions + 1) as f64 * libm::log(size) + libm::log(width));
            unknown += width;
        }
        let most = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let nats = most + libm::log(terms.iter().map(|term| libm::exp(term - most)).sum());
        self.known.push((states, nats));
        nats
    }
}
