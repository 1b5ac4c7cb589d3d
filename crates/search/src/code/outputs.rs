use deepdfa_automata::{Kind, Output};

use super::{distribution_bits, sparse_bits};
use crate::emission::Machine;

/// The code for the outputs of one automaton, fitted to it.
///
/// A state names one of all the outputs. An edge of a Mealy machine chooses by shares that are
/// learned for its symbol, since an input gives the same few outputs in most states. A state of a
/// probabilistic automaton names none, and has the bits of its steps as a surcharge.
pub(crate) struct OutputCode {
    choices: usize,
    is_probabilistic: bool,
    /// The bits beyond those of the symbol's usual output, at `symbol * choices + output`. Empty
    /// if all outputs cost the same.
    surcharges: Vec<f64>,
    /// What a state adds if it has no surcharge.
    pub state_bits: f64,
    pub total_bits: f64,
}

/// An output for one site, with what it costs there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choice {
    pub output: Output,
    pub errors: u64,
    pub surcharge: f64,
}

impl OutputCode {
    /// Fits the code to the sites for which `counts` holds.
    pub fn fit(machine: &Machine, counts: impl Fn(usize) -> bool) -> Self {
        let choices = machine.choices;
        let mut code = Self {
            choices,
            is_probabilistic: machine.is_probabilistic(),
            surcharges: Vec::new(),
            state_bits: 0.0,
            total_bits: 0.0,
        };
        if code.is_probabilistic {
            return code;
        }
        if machine.kind != Kind::Mealy {
            code.state_bits = (choices as f64).log2();
            code.total_bits = machine.states() as f64 * code.state_bits;
            return code;
        }
        let mut uses = vec![0.0; machine.table.symbols * choices];
        for (edge, &output) in machine
            .outputs
            .iter()
            .enumerate()
            .filter(|&(edge, _)| counts(edge))
        {
            uses[edge % machine.table.symbols * choices + usize::from(output)] += 1.0;
        }
        for uses in uses.chunks(choices) {
            // An edge's own use is left out, or an output would pay for itself.
            let edges = uses.iter().sum::<f64>().max(1.0);
            let price = |&uses: &f64| {
                (edges / ((uses - 1.0).max(0.5 * uses / choices as f64) + 1.0 / choices as f64))
                    .log2()
            };
            let least = uses.iter().map(price).fold(f64::INFINITY, f64::min);
            code.surcharges
                .extend(uses.iter().map(|uses| price(uses) - least));
            code.state_bits += least;
            code.total_bits += sparse_bits(uses);
        }
        code
    }

    pub fn is_uniform(&self) -> bool {
        self.surcharges.is_empty()
    }

    /// The output that costs least at a site where these weights were observed.
    #[inline]
    pub fn cheapest(&self, site: usize, weights: &[u64], bits_per_error: f64) -> Choice {
        if self.is_probabilistic {
            return Choice {
                surcharge: distribution_bits(weights),
                ..Choice::default()
            };
        }
        let total: u64 = weights.iter().sum();
        let surcharges = (site * self.choices).checked_rem(self.surcharges.len());
        let choice = |output: usize| Choice {
            output: output as Output,
            errors: total - weights[output],
            surcharge: surcharges.map_or(0.0, |first| self.surcharges[first + output]),
        };
        // Where most labels are wrong an error has no price, and should still count.
        let cost =
            |choice: &Choice| choice.surcharge + bits_per_error.max(1.0) * choice.errors as f64;
        let cheaper = |best, next| {
            if cost(&next) < cost(&best) {
                next
            } else {
                best
            }
        };
        (1..self.choices).map(choice).fold(choice(0), cheaper)
    }
}
