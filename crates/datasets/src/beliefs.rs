//! Runs an automaton on beliefs.

use deepdfa_automata::{Automaton, Kind, Output};

use crate::Traces;

/// What an automaton makes of one label or output, given the beliefs and the outputs before it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Forecast<'a> {
    /// The trace's position.
    pub index: usize,
    /// Its place among the trace's labels or outputs.
    pub position: usize,
    /// The chance that the automaton gives what was observed.
    pub chance: f64,
    /// The chance of each of the automaton's outputs.
    pub chances: &'a [f64],
    /// What it most likely gives, if that is known.
    pub likeliest: Option<Output>,
}

/// Calls `see` for each label or output that these traces show. The automaton has a table over their alphabet.
///
/// An output shows which symbols were meant, so later steps allow for it. `noise` is the share of the
/// outputs that are taken to be wrong, and must be above 0.
pub fn forecast(
    automaton: &Automaton,
    traces: &Traces,
    indices: impl IntoIterator<Item = usize>,
    noise: f64,
    mut see: impl FnMut(Forecast<'_>),
) {
    let (table, unknown) = (automaton.table(), automaton.outputs().len());
    let number = |output: Option<Output>| output.map_or(unknown, usize::from);
    let names = traces.outputs().names().iter();
    let ours = Vec::from_iter(names.map(|name| automaton.outputs().symbol(name)));
    let row = |state| (automaton.alphabet().symbols()).map(move |own| (state, own));
    let edges = automaton.states().flat_map(row);
    let of_edge =
        Vec::from_iter(edges.map(|(state, own)| number(automaton.step_output(state, own))));
    let (is_stepwise, symbols) = (traces.kind().is_stepwise(), table.symbols.max(1));
    let odds_if_wrong = noise / (1.0 - noise) / (unknown.max(2) - 1) as f64;

    let mut current = vec![0.0; automaton.state_count()];
    let (mut next, mut chances) = (current.clone(), vec![0.0; unknown + 1]);
    for index in indices {
        let observed = traces.observed(index);
        let mut report = |position, seen: Output, chances: &[f64]| {
            let chance = |own: usize| match (automaton.kind(), own) {
                // Whatever rounding has lost, a DFA rejects.
                (Kind::Dfa, 0) => 1.0 - chances[1].min(1.0),
                _ => chances[own].min(1.0),
            };
            let likeliest = (0..=unknown).max_by(|&a, &b| chance(a).total_cmp(&chance(b)));
            see(Forecast {
                index,
                position,
                chance: ours[usize::from(seen)].map_or(0.0, |own| chance(own.into())),
                chances: &chances[..unknown],
                likeliest: likeliest
                    .filter(|&own| own < unknown)
                    .map(|own| own as Output),
            });
        };
        current.fill(0.0);
        current[table.initial as usize] = 1.0;
        let beliefs = traces.beliefs(index).unwrap_or_default();
        for (position, belief) in beliefs.chunks(symbols).enumerate() {
            next.fill(0.0);
            let rows = table.targets.chunks(symbols).zip(of_edge.chunks(symbols));
            let rows = rows.zip(&current).filter(|own| *own.1 > 0.0);
            let Some(seen) = is_stepwise.then(|| observed[position]).flatten() else {
                for ((targets, _), mass) in rows {
                    for (&target, &p) in targets.iter().zip(belief) {
                        next[target as usize] += mass * f64::from(p);
                    }
                }
                std::mem::swap(&mut current, &mut next);
                continue;
            };
            let right = ours[usize::from(seen)].map_or(usize::MAX, usize::from);
            chances.fill(0.0);
            for ((targets, outputs), mass) in rows {
                for ((&target, &output), &p) in targets.iter().zip(outputs).zip(belief) {
                    let mass = mass * f64::from(p);
                    chances[output] += mass;
                    next[target as usize] +=
                        mass * if output == right { 1.0 } else { odds_if_wrong };
                }
            }
            report(position, seen, &chances);
            let scale = next.iter().sum::<f64>().recip();
            for (mass, &next) in current.iter_mut().zip(&next) {
                // Much less would end as a subnormal, and those are slow.
                *mass = if next > 1e-100 { next * scale } else { 0.0 };
            }
        }
        if let (false, &[Some(label)]) = (is_stepwise, observed) {
            chances.fill(0.0);
            for (state, mass) in automaton.states().zip(&current) {
                chances[number(automaton.state_output(state))] += mass;
            }
            report(0, label, &chances);
        }
    }
}
