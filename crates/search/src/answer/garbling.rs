//! Logs that lose, add or swap events. Their labels reward an automaton for accepting the usual slips,
//! so the accepted traces are judged instead: as walks through it, read through a faulty channel.

use deepdfa_automata::{Kind, Symbol, Table};

use crate::code::{CONVINCING_BITS, Candidate};
use crate::context::Context;
use crate::emission::Machine;
use crate::repair::every_merge;

/// The chances that an event is garbled. Each automaton is judged at the one that suits it.
const CHANCES: [f64; 4] = [0.004, 0.012, 0.03, 0.07];
/// A step is left out if it has less than one of these shares of its state's steps.
const RARE_SHARES: [f64; 5] = [0.005, 0.01, 0.02, 0.04, 0.08];
/// The chance that an accepted trace is no walk at all.
const STRAY: f64 = 0.01;
/// Garbling makes accepted traces look wrong, and seldom the reverse: at most one error in this many.
const ONE_SIDED: f64 = 5.0;
/// What is left may dispute this many times the labels.
const MOST_ERRORS: f64 = 2.5;
/// Fewer disputed labels than this show no garbling.
const LEAST_ERRORS: f64 = 10.0;
const MOST_EDGES: usize = 2048;
/// Traces are thinned until their steps times the edges are about this many.
const MOST_WORK: u64 = 10_000_000;

/// `best` without the rare steps that garbling explains better, if there are any.
pub(crate) fn ungarbled(context: &Context<'_>, best: &Candidate) -> Option<Candidate> {
    let (words, machine) = (context.evidence.all(), &best.machine);
    let is_small = machine.has_table() && machine.table.targets.len() <= MOST_EDGES;
    if machine.kind != Kind::Dfa
        || !is_small
        || best.errors < LEAST_ERRORS
        || words.traces().has_beliefs()
    {
        return None;
    }
    let stride = (words.steps() * machine.table.targets.len() as u64).div_ceil(MOST_WORK) as usize;
    let accepted = (0..words.len()).filter(|&index| words.traces().label(index) == Some(true));
    let accepted = Vec::from_iter(accepted.map(|index| words.word(index)));
    // Only the costly reading is thinned. Shares from a sample would leave out the steps that it happens to lack.
    let bits = |candidate: &Candidate| {
        let walks = Walks::of(&candidate.machine, &accepted);
        let at = |chance| {
            let thinned = accepted.iter().step_by(stride);
            thinned.map(|word| walks.bits(word, chance)).sum::<f64>()
        };
        let least = CHANCES.map(at).into_iter().fold(f64::INFINITY, f64::min);
        least + (walks.own_bits() + candidate.machine_bits) / stride as f64
    };
    let judged = |machine: Machine| {
        let machine = machine.minimized();
        let tally = machine.visit_counts(words).tally;
        let errors = tally.errors(&machine.outputs) as f64;
        let accepting = (0..machine.states()).filter(|&state| machine.outputs[state] == 1);
        let wrongly_accepted = accepting
            .map(|state| tally.errors_at(state, 1))
            .sum::<u64>() as f64;
        let is_allowed = ONE_SIDED * wrongly_accepted <= errors
            && errors <= MOST_ERRORS * best.errors
            && machine.states() <= context.most_states();
        let candidate = is_allowed.then(|| Candidate::scored(machine, errors, context.code()))?;
        Some((bits(&candidate), candidate))
    };
    let shortest = |machines: &mut dyn Iterator<Item = Machine>| {
        machines
            .filter_map(judged)
            .min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let prunings = |machine: &Machine| {
        let walks = Walks::of(machine, &accepted);
        RARE_SHARES
            .map(|share| walks.without_steps_under(share))
            .into_iter()
    };

    let (mut least, mut pruned) =
        shortest(&mut prunings(machine)).filter(|(_, pruned)| pruned.errors > best.errors)?;
    // States that only remembered a slip are now alike but for chance.
    loop {
        let merges = every_merge(&pruned.machine, context.run);
        let next = shortest(&mut merges.chain(prunings(&pruned.machine)));
        let Some(next) = next.filter(|next| next.0 < least) else {
            break;
        };
        (least, pruned) = next;
    }
    // Traces that the symbols' frequencies explain as well are no walks, and their errors no slips.
    let mut accepts_all = context.baseline.clone();
    accepts_all.machine.outputs = vec![1];
    let to_beat = bits(best).min(bits(&accepts_all)) - CONVINCING_BITS;
    (pruned.errors > best.errors && least < to_beat).then_some(pruned)
}

/// How the accepted words that a machine accepts go through it.
struct Walks<'a> {
    machine: &'a Machine,
    /// The share of its state's steps that each edge has, and that each state's end has.
    of_edge: Vec<f64>,
    of_end: Vec<f64>,
    visits: Vec<f64>,
}

impl<'a> Walks<'a> {
    fn of(machine: &'a Machine, words: &[&[Symbol]]) -> Self {
        let (mut of_edge, mut of_end) = (
            vec![0.0; machine.table.targets.len()],
            vec![0.0; machine.states()],
        );
        for word in words
            .iter()
            .filter(|word| machine.outputs[machine.table.walk(word, |_| {}) as usize] == 1)
        {
            of_end[machine.table.walk(word, |edge| of_edge[edge] += 1.0) as usize] += 1.0;
        }
        let mut visits = Vec::new();
        for (edges, end) in of_edge.chunks_mut(machine.table.symbols).zip(&mut of_end) {
            let total = f64::max(edges.iter().sum::<f64>() + *end, 1.0);
            edges
                .iter_mut()
                .chain([end])
                .for_each(|count| *count /= total);
            visits.push(total);
        }
        Self {
            machine,
            of_edge,
            of_end,
            visits,
        }
    }

    /// Those that state the shares.
    fn own_bits(&self) -> f64 {
        let rows = self
            .of_edge
            .chunks(self.machine.table.symbols)
            .zip(&self.visits);
        rows.map(|(row, visits)| {
            row.iter().filter(|&&share| share > 0.0).count() as f64 * visits.log2() / 2.0
        })
        .sum()
    }

    fn without_steps_under(&self, least: f64) -> Machine {
        let (machine, sink) = (self.machine, self.machine.states() as u32);
        let edges = machine.table.targets.iter().zip(&self.of_edge);
        let targets = edges.map(|(&target, &share)| if share < least { sink } else { target });
        // No log shows an empty trace, so the start keeps its answer unless others end there.
        let is_end = |(state, &share): (usize, &f64)| {
            share >= least
                || (state == machine.table.initial as usize && machine.outputs[state] == 1)
        };
        let table = Table {
            targets: targets.collect(),
            ..machine.table
        };
        let ends = self.of_end.iter().enumerate().map(is_end);
        let mut pruned = machine.with(table, ends.map(u16::from).collect());
        pruned.push_state(vec![sink; machine.table.symbols], false.into());
        pruned
    }

    /// The forward algorithm over the machine's states, with a slip of each sort at a third of `chance`.
    fn bits(&self, word: &[Symbol], chance: f64) -> f64 {
        let (machine, slip) = (self.machine, chance / 3.0);
        let step = |state: usize, symbol| {
            let edge = machine.table.edge(state as u32, symbol);
            (machine.table.targets[edge] as usize, self.of_edge[edge])
        };
        let [mut now, mut next, mut after] = [(); 3].map(|()| vec![0.0; machine.states()]);
        now[machine.table.initial as usize] = 1.0;
        let mut bits = 0.0;
        for position in 0..=word.len() {
            for (state, weight) in now
                .clone()
                .into_iter()
                .enumerate()
                .filter(|&(_, weight)| weight > 0.0)
            {
                for (target, share) in
                    (0..machine.table.symbols).map(|lost| step(state, lost as Symbol))
                {
                    now[target] += weight * share * slip;
                }
            }
            let Some(&symbol) = word.get(position) else {
                break;
            };
            for (state, &weight) in now.iter().enumerate() {
                let (target, share) = step(state, symbol);
                next[target] += weight * share * (1.0 - chance);
                next[state] += weight * slip / machine.table.symbols as f64;
                if let Some((between, first)) =
                    word.get(position + 1).map(|&early| step(state, early))
                {
                    let (target, second) = step(between, symbol);
                    after[target] += weight * first * second * slip;
                }
            }
            let total: f64 = next.iter().sum();
            next.iter_mut()
                .chain(&mut after)
                .for_each(|weight| *weight /= total);
            bits -= libm::log2(total);
            (now, next, after) = (next, after, now);
            after.fill(0.0);
        }
        let ending: f64 = now
            .iter()
            .zip(&self.of_end)
            .map(|(weight, end)| weight * end)
            .sum();
        let stray = (word.len() + 1) as f64 * libm::log2(machine.table.symbols as f64 + 1.0)
            - libm::log2(STRAY);
        (bits - libm::log2(ending)).min(stray)
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{Alphabet, random_target};
    use deepdfa_datasets::sample_by_length;
    use deepdfa_learner::Run;

    use super::*;
    use crate::AutoSettings;
    use crate::evidence::Evidence;

    #[test]
    fn flipped_labels_never_cost_the_target_a_step() {
        let settings = AutoSettings::default();
        for (states, symbols, size, flipped, seed) in [
            (200, 2, 40_000, 0.3, 7),
            (400, 2, 40_000, 0.05, 1),
            (100, 10, 20_000, 0.2, 5),
        ] {
            let (run, alphabet) = (Run::new(seed), Alphabet::numbered(symbols).unwrap());
            let rng = &mut run.rng(0);
            let target = random_target(states, alphabet, rng).unwrap().minimized();
            let mut traces = sample_by_length(&target, 1..=30, size, rng).unwrap();
            traces.flip_labels(flipped, rng).unwrap();
            let context = Context::new(Evidence::new(&traces), &settings, &run);
            let machine = Machine::of(&target, &traces);
            let best = Candidate::tidied(machine, context.evidence.all(), context.code());
            assert!(ungarbled(&context, &best).is_none(), "{states} states");
        }
    }
}
