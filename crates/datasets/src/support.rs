//! What of a learned automaton rests on traces, and what is a guess.

use deepdfa_automata::{Automaton, Kind};

use crate::{Traces, default_false_alarms, with_estimates};

/// The minimal automaton, with its untaken transitions marked and the labels that end in each state counted.
/// The output of a Mealy transition or Moore state that never showed one becomes unknown. A probabilistic automaton
/// gets its probabilities here, so its states are kept apart.
pub(crate) fn with_support(automaton: &Automaton, traces: &Traces) -> Automaton {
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
    let mut untaken = vec![true; minimal.state_count() * symbols];
    let mut silent = vec![kind.is_stepwise(); minimal.site_outputs().len()];
    let has_labels = matches!(kind, Kind::Dfa | Kind::Classifier);
    let mut endings = vec![0; usize::from(has_labels) * minimal.state_count() * labels];
    for index in traces.informative() {
        let (observed, mut state) = (traces.observed(index), minimal.initial());
        for (step, &symbol) in traces.word(index).iter().enumerate() {
            let edge = minimal.edge(state, symbol);
            untaken[edge] = false;
            state = minimal.next(state, symbol);
            if kind.is_stepwise() && observed[step].is_some() {
                silent[if kind == Kind::Mealy {
                    edge
                } else {
                    state.index()
                }] = false;
            }
        }
        if let (true, &[Some(label)]) = (has_labels, observed) {
            endings[state.index() * labels + usize::from(label)] += 1;
        }
    }
    let marked = minimal
        .with_unknown_outputs(|site| silent[site])
        .with_untaken(untaken);
    match kind {
        Kind::Dfa | Kind::Classifier => marked.with_endings(endings),
        Kind::Pdfa => with_estimates(marked, traces, default_false_alarms(traces.len())),
        // A state that only guesses led to is out of reach now.
        _ => marked.minimized(),
    }
}
