use std::sync::Arc;

use deepdfa_automata::{Rules, Table};

use super::{CONVINCING_BITS, Code, MachineCode, OutputCode};
use crate::emission::{Machine, Tally};
use crate::evidence::Words;

/// A product with more edges has no table. Finding its minimal one may visit this many times as many.
pub(crate) const MOST_PRODUCT_EDGES: usize = 1 << 16;
const VISITED_PER_EDGE: usize = 4;
/// Tables take up to three quarters of the space of codes, which leaves products this many bits short.
pub(crate) const PRODUCT_FLAG_BITS: f64 = 2.0;

/// A minimal machine with its description length on some words.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub machine: Machine,
    /// The weight of the labels or outputs that it gets wrong.
    pub errors: f64,
    /// The code for those.
    pub code: Code,
    pub statement: Statement,
    /// If it is a product of rules, those.
    pub rules: Option<Arc<Rules>>,
    pub machine_bits: f64,
    pub bits: f64,
}

/// How a candidate's machine is stated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Statement {
    /// Edge by edge.
    Table,
    /// The same, with a part paid for by these accepted traces, which are walks through it.
    Process,
    /// As the small automata whose product it is.
    Factors,
}

impl Candidate {
    /// Gives each site its best output and each unused edge its default, minimises and scores.
    pub fn tidied(mut machine: Machine, words: Words<'_>, code: Code) -> Self {
        let counts = machine.visit_counts(words);
        let mut errors = 0;
        if !machine.is_probabilistic() {
            relabel(&mut machine, &counts.tally, code);
            errors = counts.tally.errors(&machine.outputs);
        }
        if counts.uses.contains(&0) {
            let edges = MachineCode::fit(&machine, |edge| counts.uses[edge] > 0);
            let table = &mut machine.table;
            for edge in (0..table.targets.len()).filter(|&edge| counts.uses[edge] == 0) {
                table.targets[edge] =
                    edges.default_target(table.source(edge), edge % table.symbols);
            }
        }
        let code = code.fitted_to(&machine, &counts.tally);
        Self::scored(machine.minimized(), errors as f64, code)
    }

    /// The same, but unused edges and a rejecting sink stay as they are.
    pub fn relabelled(mut machine: Machine, words: Words<'_>, code: Code) -> Self {
        let (tally, sink) = (machine.visit_counts(words).tally, machine.rejecting_sink());
        let sites = machine.outputs.iter_mut().enumerate();
        for (site, output) in sites.filter(|&(site, _)| Some(site as u32) != sink) {
            *output = tally.plurality(site, *output);
        }
        let errors = tally.errors(&machine.outputs) as f64;
        Self::scored(machine.minimized(), errors, code)
    }

    /// Only minimises and scores.
    pub fn as_it_is(machine: &Machine, words: Words<'_>) -> Self {
        let tally = machine.visit_counts(words).tally;
        let errors = tally.errors(&machine.outputs) as f64;
        let code = Code::of(words).fitted_to(machine, &tally);
        Self::scored(machine.minimized(), errors, code)
    }

    pub fn scored(machine: Machine, errors: f64, code: Code) -> Self {
        let machine_bits = MachineCode::fit(&machine, |_| true).total_bits;
        Self {
            machine,
            errors,
            code,
            statement: Statement::Table,
            rules: None,
            machine_bits,
            bits: machine_bits + code.bits(errors),
        }
    }

    /// Rules that take this many bits, with no table.
    pub fn of_rules(rules: Rules, rule_bits: f64, words: Words<'_>) -> Self {
        let rules = Arc::new(rules);
        let (machine, code) = (
            Machine::of_rules(rules.clone(), words.traces()),
            Code::of(words),
        );
        let errors = machine.errors(words) as f64;
        // Many products fit a sample of a small table about as well as it does, so one must win clearly.
        let machine_bits = PRODUCT_FLAG_BITS + CONVINCING_BITS + rule_bits;
        Self {
            machine,
            errors,
            code,
            statement: Statement::Factors,
            rules: Some(rules),
            machine_bits,
            bits: machine_bits + code.bits(errors),
        }
    }

    /// The same candidate with a table, unless that is too large.
    pub fn with_table(&self) -> Option<Self> {
        let Some(rules) = &self.machine.in_place_of_table else {
            return Some(self.clone());
        };
        let (table, accepting) = small_product(rules, self.machine.table.symbols)?;
        Some(Self {
            machine: self
                .machine
                .with(table, accepting.into_iter().map(Into::into).collect()),
            ..self.clone()
        })
    }

    /// The same candidate, if its machine can also be stated in this many bits.
    pub fn stated_as(self, statement: Statement, machine_bits: f64) -> Self {
        if machine_bits >= self.machine_bits {
            return self;
        }
        Self {
            statement,
            machine_bits,
            bits: self.bits - self.machine_bits + machine_bits,
            ..self
        }
    }

    /// A tie goes to this one.
    pub fn or_shorter(self, other: Self) -> Self {
        if other.bits < self.bits { other } else { self }
    }
}

/// The table of some rules and its accepting states, unless it is too large.
pub(crate) fn small_product(rules: &Rules, symbols: usize) -> Option<(Table, Vec<bool>)> {
    let product = rules.product(symbols, VISITED_PER_EDGE * MOST_PRODUCT_EDGES);
    product.filter(|(table, _)| table.targets.len() <= MOST_PRODUCT_EDGES)
}

/// Each site takes the output that is seen there most, unless a usual one is cheaper to state.
fn relabel(machine: &mut Machine, tally: &Tally, code: Code) {
    for (site, output) in machine.outputs.iter_mut().enumerate() {
        *output = tally.plurality(site, *output);
    }
    let outputs = OutputCode::fit(machine, |site| {
        tally.at(site).iter().any(|&weight| weight > 0)
    });
    if outputs.is_uniform() {
        return;
    }
    let bits_per_error = code.bits_per_error(tally.errors(&machine.outputs) as f64);
    for (site, output) in machine.outputs.iter_mut().enumerate() {
        *output = outputs
            .cheapest(site, tally.at(site), bits_per_error)
            .output;
    }
}
