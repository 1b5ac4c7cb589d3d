use std::f64::consts::LN_2;

use super::{OutputCode, adaptive_bits, sparse_bits};
use crate::emission::Machine;

/// The code for one automaton, fitted to it.
///
/// An edge is a loop, goes to its symbol's usual target, or names another state. The shares of the
/// three are learned, for all symbols or for each, so an automaton that mostly loops or falls into a sink is cheap, and a random
/// one costs about what naming every target does.
pub(crate) struct MachineCode {
    usual: Vec<u32>,
    /// For each symbol, the bits for one edge of each kind.
    prices: Vec<[f64; 3]>,
    pub outputs: OutputCode,
    /// What a state adds apart from its own edges.
    pub state_bits: f64,
    pub total_bits: f64,
}

const LOOP: usize = 0;
const USUAL: usize = 1;
const OTHER: usize = 2;
/// Shares for each symbol are the rarer choice, and take this many bits to announce.
const SEPARATE_SHARES_BITS: f64 = 4.0;

impl MachineCode {
    /// Fits the code to the edges for which `counts` holds.
    pub fn fit(machine: &Machine, counts: impl Fn(usize) -> bool) -> Self {
        let (states, symbols) = (machine.states(), machine.table.symbols);
        let name_bits = (states as f64).log2();
        let edges_on = |symbol| {
            let edges = (0..states).map(move |state| (state as u32, state * symbols + symbol));
            edges
                .filter(|&(_, edge)| counts(edge))
                .map(|(state, edge)| (state, machine.table.targets[edge]))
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

        // An edge that is both a loop and usual is counted apart.
        let sorts_on = |(symbol, &usual): (usize, &u32)| {
            let mut sorts = [0.0; 4];
            for (state, target) in edges_on(symbol) {
                sorts[match (target == state, target == usual) {
                    (true, false) => LOOP,
                    (false, true) => USUAL,
                    (false, false) => OTHER,
                    (true, true) => 3,
                }] += 1.0;
            }
            sorts
        };
        let kinds_of = |[loops, usual, other, either]: [f64; 4]| match loops > usual {
            true => [loops + either, usual, other],
            false => [loops, usual + either, other],
        };
        let sorts = Vec::from_iter(usual.iter().enumerate().map(sorts_on));
        let pooled = kinds_of(std::array::from_fn(|sort| {
            sorts.iter().map(|own| own[sort]).sum()
        }));
        let separate = Vec::from_iter(sorts.into_iter().map(kinds_of));
        let separate_bits =
            SEPARATE_SHARES_BITS + separate.iter().map(|kinds| sparse_bits(kinds)).sum::<f64>();
        let (kind_bits, kinds) = match adaptive_bits(&pooled) {
            bits if bits <= separate_bits => (bits, vec![pooled; symbols]),
            _ => (separate_bits, separate),
        };

        let edges: f64 = pooled.iter().sum();
        let own_targets = usual.iter().filter(|&&target| target != hub).count() as f64;
        let usual_bits = (1.0 + own_targets) * name_bits
            + adaptive_bits(&[own_targets, symbols as f64 - own_targets]);
        let patterned_bits = usual_bits + kind_bits + pooled[OTHER] * name_bits;
        let priced = |kinds: [f64; 3]| {
            let total = kinds.iter().sum::<f64>() + 1.5;
            let mut prices = kinds.map(|count| (total / (count + 0.5)).log2());
            prices[OTHER] += name_bits;
            prices
        };
        let (edge_bits, prices, named) = if patterned_bits < edges * name_bits {
            (
                patterned_bits,
                kinds.into_iter().map(priced).collect(),
                pooled[OTHER],
            )
        } else {
            (edges * name_bits, vec![[name_bits; 3]; symbols], edges)
        };
        // The count of states, their outputs, and which edge code; every numbering of the states
        // but the first is the same automaton, which earns those bits back.
        let (n, outputs) = (states as f64, OutputCode::fit(machine, |_| true));
        let total_bits =
            (n * (n + 1.0)).log2() + outputs.total_bits + 1.0 + edge_bits - libm::lgamma(n) / LN_2;
        Self {
            usual,
            prices,
            state_bits: outputs.state_bits + named * ((n + 1.0) / n).log2() - name_bits,
            outputs,
            total_bits,
        }
    }

    /// The bits for one edge, with the code held fixed.
    #[inline]
    pub fn edge_bits(&self, state: u32, symbol: usize, target: u32) -> f64 {
        let price = |kind, applies| {
            if applies {
                self.prices[symbol][kind]
            } else {
                f64::INFINITY
            }
        };
        self.prices[symbol][OTHER]
            .min(price(LOOP, target == state))
            .min(price(USUAL, target == self.usual[symbol]))
    }

    /// The best guess for an edge about which the traces say nothing.
    pub fn default_target(&self, state: u32, symbol: usize) -> u32 {
        if self.prices[symbol][LOOP] < self.prices[symbol][USUAL] {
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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use deepdfa_automata::{Alphabet, Kind, Table};
    use deepdfa_datasets::Traces;

    use super::*;

    fn bits(machine: &Machine) -> f64 {
        MachineCode::fit(machine, |_| true).total_bits
    }

    /// Kraft's inequality, on which the claim that chance cannot save many bits rests.
    #[test]
    fn the_codes_of_all_small_automata_fit_in_one_code_space() {
        // 2, 24 and 1,028 languages need exactly 1, 2 and 3 states. The other counts are of
        // the distinct behaviours on all short words.
        for (kind, choices, most_states, count) in [
            (Kind::Dfa, 2_u32, 3_u32, 1054),
            (Kind::Classifier, 3, 3, 4455),
            (Kind::Mealy, 3, 2, 873),
        ] {
            let numbered = |size: u32| Alphabet::numbered(size as usize).unwrap();
            let traces = Traces::new(numbered(2)).of_kind(kind, numbered(choices));
            let (mut seen, mut total) = (HashSet::new(), 0.0);
            for states in 1..=most_states {
                let sites = states * kind.sites_per_state(2) as u32;
                for number in 0..states.pow(2 * states) * choices.pow(sites) {
                    let digit = |number: u32, base: u32, place| number / base.pow(place) % base;
                    let outputs = (0..sites).map(|site| digit(number, choices, site) as u16);
                    let target = |edge| digit(number / choices.pow(sites), states, edge) as usize;
                    let table = Table::new(2, (0..2 * states).map(target));
                    let machine = Machine::one_state(&traces)
                        .with(table, outputs.collect())
                        .minimized();
                    if seen.insert((machine.outputs.clone(), machine.table.clone())) {
                        total += (-bits(&machine)).exp2();
                    }
                }
            }
            assert_eq!(seen.len(), count, "{kind}");
            assert!(total <= 0.75, "{kind}: {total}");
        }
    }

    #[test]
    fn loops_and_sinks_are_cheap() {
        let chain = |otherwise: fn(usize) -> usize| {
            let target = |edge| match edge % 31 {
                0 => usize::min(edge / 30 + 1, 9),
                _ => otherwise(edge),
            };
            Machine {
                table: Table::new(30, (0..300).map(target)),
                kind: Kind::Dfa,
                choices: 2,
                outputs: (0..10).map(|state| (state == 8).into()).collect(),
                in_place_of_table: None,
            }
        };
        let tangled = bits(&chain(|edge| (edge * edge / 7 + edge / 30) % 10));
        assert!(bits(&chain(|edge| edge / 30)) < tangled / 5.0);
        assert!(bits(&chain(|_| 9)) < tangled / 5.0);
    }
}
