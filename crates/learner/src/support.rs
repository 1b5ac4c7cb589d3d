//! What of a learned automaton rests on traces, and what is a guess.

use std::cmp::Reverse;
use std::collections::HashSet;

use deepdfa_automata::{Automaton, Kind, Rules, StateId, Symbol};

use deepdfa_datasets::{Traces, with_estimates};

/// The minimal automaton, with its untaken transitions marked and the labels that end in each state counted.
/// The output of a Mealy transition or Moore state that never showed one becomes unknown. A probabilistic automaton
/// gets its probabilities here, so its states are kept apart.
///
/// What it keeps of an `earlier` automaton needs no trace.
pub(crate) fn with_support(
    automaton: &Automaton,
    traces: &Traces,
    earlier: Option<&Automaton>,
) -> Automaton {
    let Some(rules) = automaton.rules() else {
        return with_table_support(automaton, traces, earlier);
    };
    let traces = &traces.over(automaton.alphabet()).0;
    let supported = match automaton.kind() {
        Kind::Rules => automaton.clone(),
        // A product's transitions follow from its rules, so none is a guess.
        _ if automaton.is_plainer_as_rules() => with_uses_counted(automaton.minimized(), traces),
        _ => with_table_support(automaton, traces, earlier),
    };
    (supported.with_rules(counted(rules.clone(), traces))).expect("they are its own")
}

fn with_table_support(
    automaton: &Automaton,
    traces: &Traces,
    earlier: Option<&Automaton>,
) -> Automaton {
    let kind = automaton.kind();
    let minimal = if kind == Kind::Pdfa {
        automaton.trimmed()
    } else {
        automaton.minimized()
    };
    let respelled =
        (traces.alphabet() != minimal.alphabet()).then(|| traces.over(minimal.alphabet()).0);
    let traces = respelled.as_ref().unwrap_or(traces);
    let (symbols, labels) = (minimal.alphabet().len(), minimal.outputs().len());
    let mut uses = vec![0; minimal.state_count() * symbols];
    let mut silent = vec![kind.is_stepwise(); minimal.site_outputs().len()];
    let has_labels = matches!(kind, Kind::Dfa | Kind::Classifier);
    let mut endings = vec![0; usize::from(has_labels) * minimal.state_count() * labels];
    for index in traces.informative() {
        let (observed, mut state) = (traces.observed(index), minimal.initial());
        for (step, &symbol) in traces.word(index).iter().enumerate() {
            let edge = minimal.edge(state, symbol);
            uses[edge] += 1;
            let site = minimal.step_site(state, symbol);
            state = minimal.next(state, symbol);
            if kind.is_stepwise() && observed[step].is_some() {
                silent[site] = false;
            }
        }
        if let (true, &[Some(label)]) = (has_labels, observed) {
            endings[state.index() * labels + usize::from(label)] += 1;
        }
    }
    let mut untaken = Vec::from_iter(uses.iter().map(|&uses| uses == 0));
    for (state, symbol) in earlier.map_or_else(Vec::new, |earlier| inherited(&minimal, earlier)) {
        let edge = minimal.edge(state, symbol);
        untaken[edge] = false;
        silent[minimal.step_site(state, symbol)] = false;
    }
    let marked = minimal
        .with_unknown_outputs(|site| silent[site])
        .with_untaken(untaken);
    match kind {
        Kind::Dfa | Kind::Classifier => marked.with_endings(endings).with_uses(uses),
        Kind::Pdfa => with_estimates(marked, traces).with_uses(uses),
        // A state that only guesses led to is out of reach now.
        _ => with_uses_counted(marked.minimized(), traces),
    }
}

/// Those with a sentence come first, and then those that most traces exercise.
fn counted(mut rules: Rules, traces: &Traces) -> Rules {
    let mut endings = [[0; 2]; 2];
    for example in traces.labelled() {
        endings[usize::from(rules.accepts(example.word))][usize::from(example.label)] += 1;
    }
    rules.endings = (endings[0][0] + endings[1][0] > 0).then_some(endings);
    for rule in &mut rules.each {
        rule.counts = Some(rule.count(traces.labelled().map(|example| example.word)));
    }
    (rules.each).sort_by_cached_key(|rule| {
        let has_sentence = rule.sentence(traces.alphabet()).is_some();
        Reverse((
            has_sentence,
            rule.counts.map(|own| (own.exercised, own.broken)),
        ))
    });
    rules
}

fn with_uses_counted(automaton: Automaton, traces: &Traces) -> Automaton {
    let mut uses = vec![0; automaton.state_count() * automaton.alphabet().len()];
    for index in traces.informative() {
        traces
            .word(index)
            .iter()
            .fold(automaton.initial(), |state, &symbol| {
                uses[automaton.edge(state, symbol)] += 1;
                automaton.next(state, symbol)
            });
    }
    automaton.with_uses(uses)
}

/// The transitions that give what a known one of the earlier automaton does after the same symbols.
fn inherited(automaton: &Automaton, earlier: &Automaton) -> Vec<(StateId, Symbol)> {
    let earlier = &earlier.over(automaton.alphabet());
    let mut pending = vec![(automaton.initial(), earlier.initial())];
    let (mut seen, mut kept) = (HashSet::new(), Vec::new());
    while let Some((state, before)) = pending.pop() {
        for symbol in automaton
            .alphabet()
            .symbols()
            .filter(|&symbol| !earlier.is_untaken(before, symbol))
        {
            let [output, old] = [(automaton, state), (earlier, before)].map(|(side, state)| {
                side.step_output(state, symbol)
                    .map(|output| side.outputs().name(output))
            });
            kept.extend((output == old).then_some((state, symbol)));
            let next = (automaton.next(state, symbol), earlier.next(before, symbol));
            pending.extend(seen.insert(next).then_some(next));
        }
    }
    kept
}
