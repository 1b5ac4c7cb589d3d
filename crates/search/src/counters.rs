//! Automata that count symbols round a cycle, tried directly. One symbol anywhere in a trace changes
//! their answer, so neither a gradient nor a merge leads towards them.

use deepdfa_automata::Symbol;

use crate::context::{Context, Work};
use crate::distinct_traces::Words;
use crate::machine::Machine;
use crate::tally::Tally;

/// They are judged on this many traces.
const TRACES: usize = 1000;
const LONGEST_CYCLE: usize = 7;
/// Pairs are tried among this many of the commonest symbols, and parities of any set among fewer.
const PAIRED_SYMBOLS: usize = 24;
const PARITY_SYMBOLS: usize = 16;
const WORK_PER_COUNT: Work = 5;

/// The counter that gets the fewest labels wrong, with outputs still to be chosen.
pub(crate) fn best_counter(context: &Context<'_>, work: &mut Work) -> Machine {
    let (words, one_state) = (context.sample.all(), &context.baseline.machine);
    let chosen = Vec::from_iter((0..words.len()).step_by(words.len().div_ceil(TRACES).max(1)));
    let counts = Counts::new(words, &chosen, one_state.symbols);
    let labels = Vec::from_iter(chosen.iter().map(|&index| words.observed(index)[0]));
    let common = &counts.commonest[..PAIRED_SYMBOLS.min(counts.commonest.len())];

    // What each of some symbols adds to the count.
    let mut rules = Vec::from_iter(counts.commonest.iter().map(|&symbol| vec![(symbol, 1)]));
    for (position, &first) in common.iter().enumerate() {
        for &second in &common[..position] {
            rules.extend([1, -1].map(|step| vec![(first, 1), (second, step)]));
        }
    }
    let signs = labels.iter().map(|&label| {
        if label == Some(one_state.outputs[0]) {
            1
        } else {
            -1
        }
    });
    rules.push(counts.best_parity(signs));
    rules.push(counts.commonest.iter().map(|&symbol| (symbol, 1)).collect());

    let mut best = (u64::MAX, 1, &rules[0]);
    for rule in &rules {
        let mut sums = vec![0; chosen.len()];
        for &(symbol, step) in rule {
            for &(trace, count) in &counts.by_symbol[usize::from(symbol)] {
                sums[trace] += step * count;
            }
        }
        for cycle in 2..=LONGEST_CYCLE {
            let mut tally = Tally::new(cycle, one_state.choices);
            for (sum, &label) in sums.iter().zip(&labels) {
                tally.add(sum.rem_euclid(cycle as i32) as usize, label, 1);
            }
            let errors = (0..cycle).map(|state| tally.errors_at(state, tally.plurality(state, 0)));
            best = best.min((errors.sum::<u64>() + cycle as u64, cycle, rule));
        }
    }
    *work += WORK_PER_COUNT * (rules.len() * chosen.len() * LONGEST_CYCLE) as Work;

    let (_, cycle, rule) = best;
    let mut steps = vec![0; one_state.symbols];
    rule.iter()
        .for_each(|&(symbol, step)| steps[usize::from(symbol)] = step);
    let row = |state: i32| {
        steps
            .iter()
            .map(move |step| (state + step).rem_euclid(cycle as i32) as u32)
    };
    Machine {
        outputs: vec![0; cycle],
        targets: (0..cycle as i32).flat_map(row).collect(),
        ..one_state.clone()
    }
}

struct Counts {
    /// For each symbol, the traces that have it and how often.
    by_symbol: Vec<Vec<(usize, i32)>>,
    /// The symbols that occur, those in the most traces first.
    commonest: Vec<Symbol>,
    traces: usize,
}

impl Counts {
    fn new(words: Words<'_>, chosen: &[usize], symbols: usize) -> Self {
        let mut by_symbol = vec![Vec::<(usize, i32)>::new(); symbols];
        for (trace, &index) in chosen.iter().enumerate() {
            for &symbol in words.word(index) {
                let counts = &mut by_symbol[usize::from(symbol)];
                match counts.last_mut() {
                    Some((last, count)) if *last == trace => *count += 1,
                    _ => counts.push((trace, 1)),
                }
            }
        }
        let users = |&symbol: &Symbol| by_symbol[usize::from(symbol)].len();
        let mut commonest =
            Vec::from_iter(words.traces().alphabet().symbols().filter(|s| users(s) > 0));
        commonest.sort_by_key(|symbol| std::cmp::Reverse(users(symbol)));
        Self {
            by_symbol,
            commonest,
            traces: chosen.len(),
        }
    }

    /// The Walsh-Hadamard transform gives every set's correlation with the signs at once.
    fn best_parity(&self, signs: impl Iterator<Item = i32>) -> Vec<(Symbol, i32)> {
        let symbols = &self.commonest[..PARITY_SYMBOLS.min(self.commonest.len())];
        let mut odd_sets = vec![0; self.traces];
        for (bit, &symbol) in symbols.iter().enumerate() {
            for &(trace, count) in &self.by_symbol[usize::from(symbol)] {
                odd_sets[trace] |= (count as usize % 2) << bit;
            }
        }
        let mut sums = vec![0; 1 << symbols.len()];
        signs
            .zip(odd_sets)
            .for_each(|(sign, set)| sums[set] += sign);
        for bit in (0..symbols.len()).map(|bit| 1 << bit) {
            for set in (0..sums.len()).filter(|set| set & bit == 0) {
                let (without, with) = (sums[set], sums[set | bit]);
                (sums[set], sums[set | bit]) = (without + with, without - with);
            }
        }
        let best = (1..sums.len())
            .max_by_key(|&set| sums[set].abs())
            .unwrap_or(0);
        let members = symbols
            .iter()
            .enumerate()
            .filter(|(bit, _)| best >> bit & 1 == 1);
        members.map(|(_, &symbol)| (symbol, 1)).collect()
    }
}
