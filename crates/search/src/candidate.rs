use crate::description_length::{LabelCode, MachineCode};
use crate::distinct_traces::Words;
use crate::machine::{Machine, errors};

/// A minimal machine with its description length on some words.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub machine: Machine,
    /// The weight of the words that it gets wrong.
    pub errors: f64,
    pub machine_bits: f64,
    pub bits: f64,
}

impl Candidate {
    /// Labels the states by majority, gives unused edges their default, minimises and scores.
    pub fn tidied(mut machine: Machine, words: Words<'_>, labels: LabelCode) -> Self {
        let counts = machine.visit_counts(words);
        machine.relabel(&counts.endings);
        if counts.uses.contains(&0) {
            let code = MachineCode::fit(&machine, |edge| counts.uses[edge] > 0);
            for edge in (0..machine.targets.len()).filter(|&edge| counts.uses[edge] == 0) {
                machine.targets[edge] =
                    code.default_target((edge / machine.symbols) as u32, edge % machine.symbols);
            }
        }
        Self::scored(
            machine.minimized(words.alphabet()),
            errors(&counts.endings) as f64,
            labels,
        )
    }

    pub fn scored(machine: Machine, errors: f64, labels: LabelCode) -> Self {
        let machine_bits = MachineCode::fit(&machine, |_| true).total_bits;
        Self {
            machine,
            errors,
            machine_bits,
            bits: machine_bits + labels.bits(errors),
        }
    }
}
