//! Whether an automaton is the first rungs of a count that may have no end.

use deepdfa_automata::Symbol;

use crate::code::Candidate;
use crate::emission::Machine;
use crate::evidence::Words;

/// A ladder is states in a row, which one symbol climbs and another descends. Fewer rungs are no count.
const LEAST_RUNGS: usize = 4;
/// A place for its top is a state and two symbols.
const MOST_PLACES: usize = 20_000_000;
const MOST_LADDERS: usize = 8;
/// The rungs that stand for a count with no end.
const ADDED_RUNGS: u32 = 32;
/// The errors that they may add, which chance would explain.
const SLACK: f64 = 2.0;

/// Whether some ladder could go on upwards and fit the words as well.
pub(crate) fn is_open_ended(best: &Candidate, words: Words<'_>) -> bool {
    let machine = &best.machine;
    if machine.table.targets.len() * machine.table.symbols > MOST_PLACES {
        return false;
    }
    let next = |state, symbol| machine.table.next(state, symbol);
    let below = |state, [up, down]: [Symbol; 2]| {
        Some(next(state, down)).filter(|&lower| lower != state && next(lower, up) == state)
    };
    let is_top = |&(state, symbols): &(u32, [Symbol; 2])| {
        let rungs = std::iter::successors(below(state, symbols), |&rung| below(rung, symbols));
        rungs.take(LEAST_RUNGS).count() == LEAST_RUNGS
            && below(next(state, symbols[0]), symbols) != Some(state)
    };
    let symbols = || 0..machine.table.symbols as Symbol;
    let pairs = || symbols().flat_map(move |up| symbols().map(move |down| [up, down]));
    let places =
        (0..machine.states() as u32).flat_map(|state| pairs().map(move |pair| (state, pair)));
    let fits = |(top, symbols)| {
        extended(machine, top, symbols).errors(words) as f64 <= best.errors + SLACK
    };
    places.filter(is_top).take(MOST_LADDERS).any(fits)
}

fn extended(machine: &Machine, top: u32, [up, down]: [Symbol; 2]) -> Machine {
    let (mut longer, mut last) = (machine.clone(), top);
    for _ in 0..ADDED_RUNGS {
        let rung = longer.states() as u32;
        let row = machine.table.row(top).iter();
        let row = row.map(|&target| if target == top { rung } else { target });
        longer.table.targets.extend(row);
        longer.outputs.extend(machine.outputs_of(top));
        longer.table.targets[machine.table.edge(last, up)] = rung;
        longer.table.targets[machine.table.edge(rung, down)] = last;
        last = rung;
    }
    longer
}
