//! Description length: the bits to state an automaton, and then the labels that it gets wrong.

use std::f64::consts::LN_2;

use crate::distinct_traces::Words;
use crate::machine::Machine;

/// Claiming that any label is wrong costs this much more on up to `FEW_LABELS` labels, and less
/// in proportion on more. People who type a dozen examples mean every one.
const NOISE_SURCHARGE: f64 = 24.0;
const FEW_LABELS: f64 = 16.0;
/// The price of each wrong label when labels are trusted: several states' worth.
const TRUSTED_ERROR_BITS: f64 = 64.0;

/// The code for wrong labels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LabelCode {
    pub labels: f64,
    pub trusted: bool,
}

impl LabelCode {
    pub fn noisy(words: Words<'_>) -> Self {
        Self {
            labels: words.total_weight().max(1) as f64,
            trusted: false,
        }
    }

    pub fn bits(self, errors: f64) -> f64 {
        if self.trusted {
            return errors * TRUSTED_ERROR_BITS;
        }
        self.fair_bits(errors)
            + errors.min(1.0) * NOISE_SURCHARGE * (FEW_LABELS / self.labels).min(1.0)
    }

    /// The bits with no leaning towards clean labels.
    pub fn fair_bits(self, errors: f64) -> f64 {
        adaptive_bits(&[errors, self.labels - errors])
    }

    /// What one error fewer would save.
    pub fn bits_per_error(self, errors: f64) -> f64 {
        self.bits(errors.max(1.0)) - self.bits(errors.max(1.0) - 1.0)
    }
}

/// The code for one automaton, fitted to it.
///
/// An edge is a loop, goes to its symbol's usual target, or names another state. The shares of the
/// three are learned, so an automaton that mostly loops or falls into a sink is cheap, and a random
/// one costs about what naming every target does.
pub(crate) struct MachineCode {
    usual: Vec<u32>,
    /// The bits for one edge of each kind.
    prices: [f64; 3],
    /// What a state adds apart from its own edges.
    pub state_bits: f64,
    pub total_bits: f64,
}

const LOOP: usize = 0;
const USUAL: usize = 1;
const OTHER: usize = 2;

impl MachineCode {
    /// Fits the code to the edges for which `counts` holds.
    pub fn fit(machine: &Machine, counts: impl Fn(usize) -> bool) -> Self {
        let (states, symbols) = (machine.states(), machine.symbols);
        let name_bits = (states as f64).log2();
        let edges_on = |symbol| {
            let edges = (0..states).map(move |state| (state as u32, state * symbols + symbol));
            edges
                .filter(|&(_, edge)| counts(edge))
                .map(|(state, edge)| (state, machine.targets[edge]))
        };

        let leaving = |symbol| {
            edges_on(symbol)
                .filter(|(state, target)| state != target)
                .map(|(_, target)| target)
        };
        let hub = most_common(tally((0..symbols).flat_map(leaving), states).into_iter());
        let usual_target = |symbol| {
            let mut votes = tally(leaving(symbol), states);
            // Naming another target costs as much as one edge to it saves.
            votes[hub as usize] += 1.5;
            most_common(votes.into_iter())
        };
        let usual: Vec<_> = (0..symbols).map(usual_target).collect();

        let (mut kinds, mut either) = ([0.0; 3], 0.0);
        for (symbol, &usual) in usual.iter().enumerate() {
            for (state, target) in edges_on(symbol) {
                match (target == state, target == usual) {
                    (true, true) => either += 1.0,
                    (true, false) => kinds[LOOP] += 1.0,
                    (false, true) => kinds[USUAL] += 1.0,
                    (false, false) => kinds[OTHER] += 1.0,
                }
            }
        }
        kinds[if kinds[LOOP] > kinds[USUAL] {
            LOOP
        } else {
            USUAL
        }] += either;
        let edges: f64 = kinds.iter().sum();
        let own_targets = usual.iter().filter(|&&target| target != hub).count() as f64;
        let usual_bits = (1.0 + own_targets) * name_bits
            + adaptive_bits(&[own_targets, symbols as f64 - own_targets]);
        let patterned_bits = usual_bits + adaptive_bits(&kinds) + kinds[OTHER] * name_bits;

        let (edge_bits, prices, named) = if patterned_bits < edges * name_bits {
            let mut prices = kinds.map(|count| ((edges + 1.5) / (count + 0.5)).log2());
            prices[OTHER] += name_bits;
            (patterned_bits, prices, kinds[OTHER])
        } else {
            (edges * name_bits, [name_bits; 3], edges)
        };
        // The count of states, their labels, and which edge code; every numbering of the states
        // but the first is the same automaton, which earns those bits back.
        let n = states as f64;
        let total_bits = (n * (n + 1.0)).log2() + n + 1.0 + edge_bits - libm::lgamma(n) / LN_2;
        Self {
            usual,
            prices,
            state_bits: 1.0 + named * ((n + 1.0) / n).log2() - name_bits,
            total_bits,
        }
    }

    /// The bits for one edge, with the code held fixed.
    #[inline]
    pub fn edge_bits(&self, state: u32, symbol: usize, target: u32) -> f64 {
        let price = |kind, applies| {
            if applies {
                self.prices[kind]
            } else {
                f64::INFINITY
            }
        };
        self.prices[OTHER]
            .min(price(LOOP, target == state))
            .min(price(USUAL, target == self.usual[symbol]))
    }

    /// The best guess for an edge about which the traces say nothing.
    pub fn default_target(&self, state: u32, symbol: usize) -> u32 {
        if self.prices[LOOP] < self.prices[USUAL] {
            state
        } else {
            self.usual[symbol]
        }
    }
}

fn tally(targets: impl Iterator<Item = u32>, states: usize) -> Vec<f64> {
    let mut votes = vec![0.0; states];
    targets.for_each(|target| votes[target as usize] += 1.0);
    votes
}

fn most_common(votes: impl Iterator<Item = f64>) -> u32 {
    (0..)
        .zip(votes)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |(state, _)| state)
}

/// Krichevsky and Trofimov's code for a sequence with these counts, whose shares are not known.
pub(crate) fn adaptive_bits(counts: &[f64]) -> f64 {
    let prior = counts.len() as f64 / 2.0;
    let each: f64 = counts
        .iter()
        .map(|count| libm::lgamma(count + 0.5) - libm::lgamma(0.5))
        .sum();
    (libm::lgamma(counts.iter().sum::<f64>() + prior) - libm::lgamma(prior) - each) / LN_2
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use deepdfa_automata::Alphabet;

    use super::*;

    fn bits(machine: &Machine) -> f64 {
        MachineCode::fit(machine, |_| true).total_bits
    }

    /// Kraft's inequality, on which the claim that chance cannot save many bits rests.
    #[test]
    fn the_codes_of_all_small_automata_fit_in_one_code_space() {
        let (alphabet, mut seen, mut total) = (Alphabet::numbered(2).unwrap(), HashSet::new(), 0.0);
        for states in 1..=3_u32 {
            for number in 0..states.pow(2 * states) << states {
                let machine = Machine {
                    symbols: 2,
                    accepting: (0..states).map(|state| number >> state & 1 == 1).collect(),
                    targets: (0..2 * states)
                        .map(|edge| (number >> states) / states.pow(edge) % states)
                        .collect(),
                    initial: 0,
                }
                .minimized(&alphabet);
                if seen.insert((machine.accepting.clone(), machine.targets.clone())) {
                    total += (-bits(&machine)).exp2();
                }
            }
        }
        // 2, 24 and 1,028 languages need exactly 1, 2 and 3 states.
        assert_eq!(seen.len(), 1054);
        assert!(total <= 0.75, "{total}");
    }

    #[test]
    fn loops_and_sinks_are_cheap() {
        let chain = |otherwise: fn(u32) -> u32| Machine {
            symbols: 30,
            accepting: (0..10).map(|state| state == 8).collect(),
            targets: (0..300)
                .map(|edge| {
                    if edge % 31 == 0 {
                        (edge / 30 + 1).min(9)
                    } else {
                        otherwise(edge)
                    }
                })
                .collect(),
            initial: 0,
        };
        let tangled = bits(&chain(|edge| (edge * edge / 7 + edge / 30) % 10));
        assert!(bits(&chain(|edge| edge / 30)) < tangled / 5.0);
        assert!(bits(&chain(|_| 9)) < tangled / 5.0);
    }
}
