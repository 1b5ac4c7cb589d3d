//! What a probabilistic automaton needs beside its states: rules for its alarms, and what an earlier one knew.

use deepdfa_automata::{Alarms, Automaton, Kind, Rules, Symbol};
use deepdfa_datasets::{Process, Traces};
use deepdfa_learner::{LearnError, MAX_OUTPUTS, Run};

use crate::{AutoSettings, Ingredient, only_rules};

/// The random stream of an earlier automaton's traces.
const STREAM: u64 = 1 << 44;
/// They have about as many steps as the new ones at most, or these.
const LEAST_REPLAYED: f64 = 2e5;
/// For each that is wanted. An automaton cannot count, so many of its traces may be odd to its alarms.
const MOST_DRAWS: usize = 10;
/// Rules are learned from half of the traces, or fewer that have this many steps. The others test them.
const RULE_STEPS: usize = 20_000;
/// From fewer traces, rules are mostly accidents.
const LEAST_FOR_RULES: usize = 100;

/// The traces over the earlier automaton's symbols and then their own. After them come as many as it was learned from, drawn from what it finds normal.
pub(crate) fn with_replays(
    traces: &Traces,
    earlier: &Automaton,
    run: &Run<'_>,
) -> Result<Traces, LearnError> {
    let mut alphabet = earlier.alphabet().clone();
    for name in traces.alphabet().names() {
        alphabet.intern(name).map_err(LearnError::backend)?;
    }
    if alphabet.len() > MAX_OUTPUTS {
        let (found, kind) = (alphabet.len(), Kind::Pdfa);
        return Err(LearnError::TooManySymbols { found, kind });
    }
    let (count, steps) =
        training_size(earlier).unwrap_or((traces.len() as f64, traces.symbol_count() as f64));
    let share = (LEAST_REPLAYED.max(traces.symbol_count() as f64) / steps).min(1.0);
    let (wanted, mut both) = ((share * count).ceil() as usize, traces.over(&alphabet).0);
    let (process, rng) = (
        Process::of(earlier).expect("it is probabilistic"),
        &mut run.rng(STREAM),
    );
    let limit = earlier.alarms().map(Alarms::usual_limit);
    let is_normal = |word: &[Symbol]| {
        let is_usual = |limit| earlier.oddness(word.iter().copied().map(Some)) < limit;
        earlier.first_untaken(word).is_none() && limit.is_none_or(is_usual)
    };
    for _ in 0..MOST_DRAWS {
        let missing = traces.len() + wanted - both.len();
        let drawn = process
            .sample(wanted * usize::from(missing > 0), rng)
            .map_err(LearnError::backend)?;
        for example in drawn
            .labelled()
            .filter(|own| is_normal(own.word))
            .take(missing)
        {
            (both.push(example.word, None)).expect("its symbols come first");
        }
    }
    Ok(both)
}

/// Its training traces and their steps. A visit to the initial state that no transition made began a trace.
fn training_size(automaton: &Automaton) -> Option<(f64, f64)> {
    let (initial, mut steps, mut exits, mut returns) = (automaton.initial(), 0.0, 0.0, 0.0);
    for state in automaton.states() {
        for symbol in automaton.alphabet().symbols() {
            let uses = automaton.uses(state, symbol)? as f64;
            steps += uses;
            exits += uses * f64::from(state == initial);
            returns += uses * f64::from(automaton.next(state, symbol) == initial);
        }
    }
    let visits = exits / (1.0 - automaton.probabilities(initial).last()?);
    Some((
        (visits - returns)
            .round()
            .min(LEAST_REPLAYED.max(steps))
            .max(1.0),
        steps,
    ))
}

/// Rules from some of the traces, but for those that the others break clearly more often.
pub(crate) fn tested_rules(
    traces: &Traces,
    settings: &AutoSettings,
    run: &Run<'_>,
) -> Result<Rules, LearnError> {
    let stride = ((traces.symbol_count() + traces.len()).div_ceil(RULE_STEPS)).max(2);
    if traces.len() / stride < LEAST_FOR_RULES
        || settings.without.contains(&Ingredient::Rules)
        || run.check().is_err()
    {
        return Ok(Rules::default());
    }
    let mut order = Vec::from_iter(0..traces.len());
    order.sort_unstable_by_key(|&index| traces.word(index));
    rand::seq::SliceRandom::shuffle(&mut order[..], &mut run.rng(STREAM + 1));
    let (seen, others) = order.split_at(traces.len() / stride);
    let settings = AutoSettings {
        states: None,
        ..settings.clone()
    };
    let mut accepted = Traces::new(traces.alphabet().clone());
    for &index in seen {
        (accepted.push(traces.word(index), Some(true))).expect("the alphabet is the same");
    }
    let (mut rules, _) = only_rules::find(&accepted, None, &settings, run)?;
    rules.each.retain(|rule| {
        let broken = |some: &[usize]| {
            some.iter()
                .filter(|&&at| !rule.holds(traces.word(at)))
                .count() as f64
        };
        broken(others) <= 2.0 * (broken(seen) + 1.0) * others.len() as f64 / seen.len() as f64
    });
    Ok(rules)
}
