//! Whether the labels that an automaton disputes look like noise, or like a rule that it misses.
//!
//! Each answer has its own rate here, and the verdict compares those. Repeated traces have
//! rates of their own, since their copies outvote most of it.

mod prediction;
mod runs;
mod sides;

use std::f64::consts::LN_2;

use deepdfa_automata::Symbol;

use crate::code::CONVINCING_BITS;
use crate::emission::Machine;
use crate::evidence::{GLANCE, Words};
pub(crate) use prediction::foretold_bits;
pub(crate) use runs::likeliest_run;
pub(crate) use sides::is_one_sided;

/// The multiples of the usual odds of an error that a group with a rule of its own may have.
const ODDS: [f64; 8] = [0.1, 0.5, 0.75, 1.33, 2.0, 6.0, 50.0, 2000.0];
/// Traces are grouped by their length into this many parts.
const LENGTH_PARTS: usize = 4;
/// And by as many last symbols as leave about this many traces in a group.
const TRACES_PER_ENDING: [usize; 2] = [40, 400];

/// What disputed traces have in common.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Clustering {
    /// Some states, transitions or last symbols.
    Places,
    /// They are long.
    Length,
    /// These symbols in a row.
    Run(Vec<Symbol>),
    /// They are accepted traces with an event lost, added or swapped.
    Garbled,
}

/// Right and wrong answers.
type Counts = [f64; 2];

/// The clearest clustering, if chance would hardly give it.
pub(crate) fn clustering(machine: &Machine, words: Words<'_>) -> Option<Clustering> {
    if words.traces().has_beliefs() {
        // Errors on rounded symbols cluster by nature.
        return None;
    }
    let symbols = machine.table.symbols;
    let is_stepwise = machine.kind.is_stepwise();
    let endings = TRACES_PER_ENDING.map(|traces| {
        let symbols = symbols.max(2);
        let length = (words.len() / traces).max(1).ilog(symbols) * u32::from(!is_stepwise);
        (length as usize, symbols.pow(length))
    });
    let sizes = [
        machine.outputs.len(),
        machine.table.targets.len() + 1,
        endings[0].1,
        endings[1].1,
        LENGTH_PARTS,
    ];
    let mut groupings = sizes.map(Grouping::new);
    let mut rates = vec![[0.0; 2]; 2 * machine.choices];
    let mut outcomes = Vec::with_capacity(words.len());
    for index in 0..words.len() {
        let word = words.word(index);
        let [long, short] = endings.map(|(length, _)| {
            let last = word.iter().rev().take(length);
            last.fold(0, |code, &symbol| code * symbols + usize::from(symbol))
        });
        machine.compare(word, words.observed(index), |at, observed| {
            let answer = machine.outputs[at.site];
            let stratum = 2 * usize::from(answer) + usize::from(words.is_repeated(index));
            let is_wrong = answer != observed;
            rates[stratum][usize::from(is_wrong)] += 1.0;
            // The words are in order of length.
            let groups = [
                at.site,
                at.entrance,
                long,
                short,
                index * LENGTH_PARTS / words.len(),
            ];
            for (grouping, group) in groupings.iter_mut().zip(groups) {
                grouping.add(group, stratum, is_wrong);
            }
            if !is_stepwise {
                outcomes.push((stratum, is_wrong));
            }
        });
    }
    if rates.iter().all(|rate| rate[1] == 0.0) {
        return None;
    }
    let [places @ .., lengths] = &groupings;
    let places = places
        .iter()
        .map(|grouping| (grouping.nats(&rates), Clustering::Places));
    let wrong_share = |part: &[(usize, Counts)]| {
        let sum = |side: usize| part.iter().map(|(_, counts)| counts[side]).sum::<f64>();
        sum(1) / (sum(0) + sum(1))
    };
    let grows = wrong_share(&lengths.0[LENGTH_PARTS - 1]) > wrong_share(&lengths.0[0]);
    let length = (
        lengths.nats(&rates),
        if grows {
            Clustering::Length
        } else {
            Clustering::Places
        },
    );
    let run =
        likeliest_run(words, &outcomes, GLANCE).map(|(nats, run)| (nats, Clustering::Run(run)));
    let clusterings = places.chain([length]).chain(run);
    let (nats, clustering) = clusterings.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (nats > CONVINCING_BITS * LN_2).then_some(clustering)
}

/// For each group, the counts in each stratum that it has.
struct Grouping(Vec<Vec<(usize, Counts)>>);

impl Grouping {
    fn new(groups: usize) -> Self {
        Self(vec![Vec::new(); groups])
    }

    #[inline]
    fn add(&mut self, group: usize, stratum: usize, is_wrong: bool) {
        let strata = &mut self.0[group];
        let position = strata
            .iter()
            .position(|&(own, _)| own == stratum)
            .unwrap_or_else(|| {
                strata.push((stratum, [0.0; 2]));
                strata.len() - 1
            });
        strata[position].1[usize::from(is_wrong)] += 1.0;
    }

    /// The evidence that one group, some, or half of them have a rate of their own.
    fn nats(&self, rates: &[Counts]) -> f64 {
        let groups = self.0.iter().flatten();
        let each =
            Vec::from_iter(groups.map(|&(stratum, counts)| nats_apart(counts, rates[stratum])));
        let with_share = |share: f64| -> f64 {
            let mixed = |&nats: &f64| log_sum([libm::log1p(-share), libm::log(share) + nats]);
            each.iter().map(mixed).sum()
        };
        let shares = [(each.len() as f64 + 1.0).recip(), 0.1, 0.5];
        log_sum(shares.map(with_share)) - libm::log(shares.len() as f64)
    }
}

/// How much likelier a group's errors are under some other rate than under that of all.
fn nats_apart([right, wrong]: Counts, all: Counts) -> f64 {
    let rate = all[1] / (all[0] + all[1]);
    let nats =
        |odds: f64| wrong * libm::log(odds) - (right + wrong) * libm::log1p(rate * (odds - 1.0));
    log_sum(ODDS.map(nats)) - libm::log(ODDS.len() as f64)
}

fn log_sum<const N: usize>(logs: [f64; N]) -> f64 {
    let most = logs.into_iter().fold(f64::NEG_INFINITY, f64::max);
    most + libm::log(logs.iter().map(|log| libm::exp(log - most)).sum())
}
