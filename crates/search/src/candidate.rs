use crate::description_length::{LabelCode, MachineCode, OutputCode};
use crate::distinct_traces::Words;
use crate::machine::Machine;
use crate::tally::Tally;

/// A minimal machine with its description length on some words.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub machine: Machine,
    /// The weight of the labels or outputs that it gets wrong.
    pub errors: f64,
    /// The code for those.
    pub labels: LabelCode,
    pub machine_bits: f64,
    pub bits: f64,
}

impl Candidate {
    /// Gives each site its best output and each unused edge its default, minimises and scores.
    pub fn tidied(mut machine: Machine, words: Words<'_>, labels: LabelCode) -> Self {
        let counts = machine.visit_counts(words);
        let mut errors = 0;
        if !machine.is_probabilistic() {
            relabel(&mut machine, &counts.tally, labels);
            errors = counts.tally.errors(&machine.outputs);
        }
        if counts.uses.contains(&0) {
            let code = MachineCode::fit(&machine, |edge| counts.uses[edge] > 0);
            for edge in (0..machine.targets.len()).filter(|&edge| counts.uses[edge] == 0) {
                machine.targets[edge] =
                    code.default_target((edge / machine.symbols) as u32, edge % machine.symbols);
            }
        }
        Self::scored(
            machine.minimized(words.traces()),
            errors as f64,
            labels.fitted_to(&machine, &counts.tally),
        )
    }

    /// The same, but unused edges and a rejecting sink stay as they are.
    pub fn relabelled(mut machine: Machine, words: Words<'_>, labels: LabelCode) -> Self {
        let (tally, sink) = (machine.visit_counts(words).tally, machine.rejecting_sink());
        let sites = machine.outputs.iter_mut().enumerate();
        for (site, output) in sites.filter(|&(site, _)| Some(site as u32) != sink) {
            *output = tally.plurality(site, *output);
        }
        let errors = tally.errors(&machine.outputs) as f64;
        Self::scored(machine.minimized(words.traces()), errors, labels)
    }

    pub fn scored(machine: Machine, errors: f64, labels: LabelCode) -> Self {
        let machine_bits = MachineCode::fit(&machine, |_| true).total_bits;
        Self {
            machine,
            errors,
            labels,
            machine_bits,
            bits: machine_bits + labels.bits(errors),
        }
    }
}

/// Each site takes the output that is seen there most, unless a usual one is cheaper to state.
fn relabel(machine: &mut Machine, tally: &Tally, labels: LabelCode) {
    for (site, output) in machine.outputs.iter_mut().enumerate() {
        *output = tally.plurality(site, *output);
    }
    let code = OutputCode::fit(machine, |site| {
        tally.at(site).iter().any(|&weight| weight > 0)
    });
    if code.is_uniform() {
        return;
    }
    let bits_per_error = labels.bits_per_error(tally.errors(&machine.outputs) as f64);
    for (site, output) in machine.outputs.iter_mut().enumerate() {
        *output = code.cheapest(site, tally.at(site), bits_per_error).output;
    }
}
