//! The moves worth an exact check, best first.

use super::editor::{Editor, Move};
use super::gains::Gains;
use crate::code::distribution_bits;
use crate::emission::Machine;
use crate::emission::Tally;
use crate::evidence::Words;

/// The most entries in the tables that propose splits. Past that, they cover only the likeliest edges.
pub(super) const MAX_PAIR_ENTRIES: usize = 1 << 24;

/// A merge is hopeless if it seems to lose this many times the bits of the state's edges. A word may
/// pass a state many times, which overstates the loss, so with labels it is that many times its length.
const HOPELESS_LOSS: f64 = 10.0;

/// For each edge its best redirection, and for each state its best merge.
pub(super) fn redirections_and_merges(
    editor: &Editor<'_>,
    words: Words<'_>,
    gains: &Gains,
) -> Vec<Move> {
    let bits_per_error = editor.ledger.bits_per_error;
    let passes = if editor.machine.is_probabilistic() {
        1
    } else {
        words.steps() / words.len().max(1) as u64
    };
    let (states, symbols) = (editor.machine.states(), editor.machine.table.symbols);
    let mut merge_savings = vec![0.0; states * states];
    let (mut moves, mut savings) = (Vec::new(), Vec::new());
    for edge in editor.edges() {
        let current = editor.target(edge);
        let current_bits = editor.edge_bits(edge, current);
        savings.clear();
        savings.extend(gains.against(edge, current).map(|(target, gain)| {
            bits_per_error * gain + current_bits - editor.edge_bits(edge, target)
        }));
        if edge.checked_div(symbols) != Some(current as usize) {
            let sums = &mut merge_savings[current as usize * states..][..states];
            sums.iter_mut()
                .zip(&savings)
                .for_each(|(sum, saving)| *sum += saving);
        }
        let best = best_target(&savings, current).filter(|&(saving, _)| saving > 0.0);
        moves.extend(best.map(|(saving, target)| (saving, Move::Redirect { edge, target })));
    }
    for (state, savings) in (0..).zip(merge_savings.chunks(states)) {
        let own_bits = editor.state_bits(state);
        let has_hope =
            |&(saving, _): &(f64, u32)| -saving < HOPELESS_LOSS * passes as f64 * own_bits;
        let best = best_target(savings, state).filter(has_hope);
        moves.extend(
            best.map(|(saving, target)| (saving + own_bits, Move::Merge { state, target })),
        );
    }
    best_first(moves)
}

/// For each edge, a new state of its own: a copy of its target, with whichever edges and outputs
/// would suit the words that come this way.
pub(super) fn splits(editor: &Editor<'_>, words: Words<'_>, memory: usize) -> Vec<Move> {
    let machine = &editor.machine;
    let (states, symbols, sites) = (
        machine.states(),
        machine.table.symbols,
        machine.sites_per_state(),
    );
    let places = places(
        editor,
        words,
        MAX_PAIR_ENTRIES.min(memory / size_of::<i32>()),
    );
    let gains = Gains::of_edge_pairs(editor, words, &places, memory);
    let (bits_per_error, new) = (editor.ledger.bits_per_error, states as u32);
    let (mut moves, tally) = (Vec::new(), tally_by_entrance(machine, words, &places));
    for (edge, place) in editor
        .edges()
        .filter_map(|edge| Some((edge, places[edge]?)))
    {
        let (old, mut errors_saved) = (editor.target(edge), 0.0);
        let mut bits =
            editor.code.state_bits + editor.edge_bits(edge, new) - editor.edge_bits(edge, old);
        for (site, &output) in
            (place * sites..).zip(&machine.outputs[old as usize * sites..][..sites])
        {
            if machine.is_probabilistic() {
                errors_saved +=
                    bits_saved_apart(tally.at(site), editor.ledger.tally.at(old as usize))
                        / bits_per_error;
                continue;
            }
            let own = editor
                .code
                .outputs
                .cheapest(site, tally.at(site), bits_per_error);
            errors_saved += tally.errors_at(site, output) as f64 - own.errors as f64;
            bits += own.surcharge;
        }
        let mut row = Vec::with_capacity(symbols);
        for symbol in 0..symbols {
            let current = machine.table.targets[old as usize * symbols + symbol];
            let loop_instead = (current == old).then_some((new, 0.0));
            let options = gains
                .against(place * symbols + symbol, current)
                .chain(loop_instead);
            let priced = options
                .map(|(target, gain)| (target, gain, editor.code.edge_bits(new, symbol, target)));
            let saving = |&(target, gain, bits): &(u32, f64, f64)| {
                (bits_per_error * gain - bits, target == current)
            };
            let best =
                priced.max_by(|a, b| saving(a).partial_cmp(&saving(b)).expect("bits are finite"));
            let (target, gain, edge_bits) = best.expect("there is a state");
            row.push(target);
            errors_saved += gain;
            bits += edge_bits;
        }
        if errors_saved > 0.0 && bits_per_error * errors_saved > bits / 2.0 {
            moves.push((
                bits_per_error * errors_saved - bits,
                Move::Split { edge, row },
            ));
        }
    }
    best_first(moves)
}

/// What a part of a state's steps saves by having a distribution of its own.
fn bits_saved_apart(part: &[u64], whole: &[u64]) -> f64 {
    let rest = Vec::from_iter(whole.iter().zip(part).map(|(whole, part)| whole - part));
    distribution_bits(whole) - distribution_bits(&rest) - distribution_bits(part)
}

/// The edges that splits are proposed for, numbered: as many as tables of this many entries, of four
/// bytes, hold. Those that the most wrong answers follow come first, and then the busiest.
fn places(editor: &Editor<'_>, words: Words<'_>, entries: usize) -> Vec<Option<usize>> {
    let machine = &editor.machine;
    let entries_per_edge = (machine.table.symbols * machine.states())
        .max(2 * machine.sites_per_state() * machine.choices);
    let mut edges = Vec::from_iter(editor.edges().filter(|&edge| editor.uses(edge) > 0));
    if edges.len() > entries / entries_per_edge {
        let mut errors = vec![0; machine.table.targets.len() + 1];
        for index in (0..words.len()).filter(|_| !machine.is_probabilistic()) {
            let wrong = machine.errors_in(words.traces(), index);
            machine
                .table
                .walk(words.word(index), |edge| errors[edge] += wrong);
        }
        edges.sort_by_key(|&edge| std::cmp::Reverse((errors[edge], editor.uses(edge))));
        edges.truncate(entries / entries_per_edge);
    }
    let mut places = vec![None; machine.table.targets.len() + 1];
    (0..)
        .zip(edges)
        .for_each(|(place, edge)| places[edge] = Some(place));
    places
}

/// The observations at the sites that a new state would have at the end of each edge.
fn tally_by_entrance(machine: &Machine, words: Words<'_>, places: &[Option<usize>]) -> Tally {
    let sites = machine.sites_per_state();
    let mut tally = Tally::new(places.iter().flatten().count() * sites, machine.choices);
    for index in 0..words.len() {
        machine.compare(words.word(index), words.observed(index), |at, output| {
            if let Some(place) = places[at.entrance] {
                tally.add(
                    place * sites + at.site % sites,
                    Some(output),
                    words.weight(index).into(),
                );
            }
        });
    }
    tally
}

/// The largest saving, and the first target that has it.
fn best_target(savings: &[f64], except: u32) -> Option<(f64, u32)> {
    let others = savings
        .iter()
        .copied()
        .zip(0..)
        .filter(|&(_, target)| target != except);
    others.reduce(|best, next| if next.0 > best.0 { next } else { best })
}

fn best_first(mut moves: Vec<(f64, Move)>) -> Vec<Move> {
    moves.sort_by(|a, b| b.0.total_cmp(&a.0));
    moves.into_iter().map(|(_, change)| change).collect()
}
