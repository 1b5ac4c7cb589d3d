//! What learners ask of their traces.

use std::borrow::Cow;
use std::collections::HashMap;

use deepdfa_automata::Kind;

use super::{LearnError, MAX_OUTPUTS};
use deepdfa_datasets::Traces;

/// What a learner trains on: traces with something to tell apart, over only the symbols and outputs
/// that they use. It has no evidence about the others, so its automaton should not know them.
///
/// Beliefs are rounded for rules and for a probabilistic automaton, which has only the normal traces.
pub fn training_set(traces: &Traces) -> Result<Cow<'_, Traces>, LearnError> {
    if traces.kind() == Kind::Rules {
        let traces = traces.clone().rounded().accepted_if_unlabelled();
        require_two_outputs(&traces)?;
        let (traces, used) = (traces.select(traces.informative()), traces.used_alphabet());
        return match used.is_empty() {
            true => Err(LearnError::NoNormalEvents),
            false => Ok(Cow::Owned(traces.over(&used).0)),
        };
    }
    require_two_outputs(traces)?;
    if traces.kind() == Kind::Pdfa {
        let normal = traces.normal();
        let used = normal.used_alphabet();
        return match used.len() {
            0 => Err(LearnError::NoNormalEvents),
            found if found > MAX_OUTPUTS => Err(LearnError::TooManySymbols {
                found,
                kind: Kind::Pdfa,
            }),
            _ => Ok(Cow::Owned(normal.over(&used).0)),
        };
    }
    if traces.kind() != Kind::Dfa {
        let seen = traces.select(traces.informative());
        return Ok(Cow::Owned(
            seen.over(&seen.used_alphabet()).0.without_unseen_outputs(),
        ));
    }
    Ok(match traces.used_alphabet() {
        used if used == *traces.alphabet() => Cow::Borrowed(traces),
        used => Cow::Owned(traces.over(&used).0),
    })
}

/// Fails unless the traces are a DFA's, and both classes occur.
pub fn require_both_classes(traces: &Traces) -> Result<(), LearnError> {
    match traces.kind() {
        Kind::Dfa => require_two_outputs(traces),
        kind => Err(LearnError::OnlyDfa { kind }),
    }
}

/// Fails unless the traces show from two to [`MAX_OUTPUTS`] different labels or outputs. Those
/// of a probabilistic automaton need none, and those of rules may all be positive.
pub fn require_two_outputs(traces: &Traces) -> Result<(), LearnError> {
    let (counts, kind) = (traces.output_counts(), traces.kind());
    let seen = Vec::from_iter(
        traces
            .outputs()
            .symbols()
            .filter(|&o| counts[usize::from(o)] > 0),
    );
    match seen[..] {
        _ if kind == Kind::Pdfa => Ok(()),
        [] | [1] if kind == Kind::Rules => Ok(()),
        [] => Err(LearnError::NoLabels),
        [only] if kind.is_acceptor() => Err(LearnError::OneClass { label: only == 1 }),
        [only] => {
            let name = traces.outputs().name(only).to_owned();
            Err(LearnError::OneOutput { kind, name })
        }
        _ if seen.len() > MAX_OUTPUTS => Err(LearnError::TooManyOutputs {
            kind,
            found: seen.len(),
        }),
        _ => Ok(()),
    }
}

/// Fails if one word has two labels, or one start of a word two outputs, naming the first such pair.
pub fn require_consistent_labels(traces: &Traces) -> Result<(), LearnError> {
    let (mut prefixes, mut first_seen) = (HashMap::new(), HashMap::new());
    for index in traces.informative() {
        let (word, observed) = (traces.word(index), traces.observed(index));
        // Each observation is reached by the symbols since the one before.
        let (mut prefix, mut start) = (0, 0);
        for (end, &output) in (word.len() + 1 - observed.len()..).zip(observed) {
            let number = prefixes.len() + 1;
            (prefix, start) = (
                *prefixes
                    .entry((prefix, &word[start..end]))
                    .or_insert(number),
                end,
            );
            let Some(output) = output else { continue };
            let (earlier, its_output) = *first_seen.entry(prefix).or_insert((index, output));
            if its_output == output {
                continue;
            }
            let [first, second] = [earlier, index].map(|trace| traces.origin(trace).clone());
            return Err(match (traces.kind(), output) {
                (Kind::Dfa | Kind::Rules, 0) => LearnError::Contradiction {
                    positive: first,
                    negative: second,
                },
                (Kind::Dfa | Kind::Rules, _) => LearnError::Contradiction {
                    positive: second,
                    negative: first,
                },
                (kind, _) => LearnError::OutputsDiffer {
                    kind,
                    first,
                    second,
                    events: end,
                },
            });
        }
    }
    Ok(())
}
