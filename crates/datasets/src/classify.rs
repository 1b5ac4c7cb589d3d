//! Runs an automaton on many traces.

use deepdfa_automata::{Automaton, Kind, Likelihood, Oddness, Output, StateId, Symbol};

use crate::{Observations, Traces};

/// Each step waits for the table lookup before it, so this many traces are run side by side.
const LANES: usize = 8;
/// Shorter traces run beside others of their own length; longer ones, of up to twice it.
const EXACT_LENGTHS: usize = 64;

/// The automaton's answer for each trace. Symbols are matched by name, a symbol that the
/// automaton lacks rejects its trace, and beliefs are rounded.
pub fn classify(dfa: &Automaton, traces: &Traces) -> Vec<bool> {
    let answers = answers(dfa, traces).values.into_iter();
    answers.map(|answer| answer == Some(true.into())).collect()
}

/// What an automaton of any kind gives for each trace. Symbols are matched as by
/// [`Automaton::over`], and beliefs are rounded.
pub fn answers(automaton: &Automaton, traces: &Traces) -> Observations {
    let respelled = || automaton.over(traces.alphabet());
    let values = match automaton.kind() {
        Kind::Pdfa => {
            let limit = automaton.alarm_limit();
            Vec::from_iter(oddness(automaton, traces).map(|own| Some((own < limit).into())))
        }
        kind if kind.is_stepwise() || kind == Kind::Rules => {
            let automaton = respelled();
            Vec::from_iter(
                (0..traces.len()).flat_map(|index| automaton.answers(traces.word(index))),
            )
        }
        _ => last_outputs(&respelled(), traces),
    };
    Observations {
        kind: automaton.kind(),
        outputs: automaton.outputs().clone(),
        values,
    }
}

/// Each trace's likelihood under a probabilistic automaton, with symbols matched by name.
pub fn likelihoods(automaton: &Automaton, traces: &Traces) -> impl Iterator<Item = Likelihood> {
    each_respelled(automaton, traces, |word| automaton.likelihood(word))
}

/// Likewise, how odd it finds each.
pub fn oddness(automaton: &Automaton, traces: &Traces) -> impl Iterator<Item = Oddness> {
    each_respelled(automaton, traces, |word| automaton.oddness(word))
}

fn each_respelled<T>(
    automaton: &Automaton,
    traces: &Traces,
    of_word: impl Fn(&mut dyn Iterator<Item = Option<Symbol>>) -> T,
) -> impl Iterator<Item = T> {
    let names = traces.alphabet().names().iter();
    let theirs = Vec::from_iter(names.map(|name| automaton.alphabet().symbol(name)));
    (0..traces.len()).map(move |index| {
        of_word(
            &mut traces
                .word(index)
                .iter()
                .map(|&own| theirs[usize::from(own)]),
        )
    })
}

impl Traces {
    /// The same traces, showing what the automaton gives for them.
    pub fn answered_by(mut self, automaton: &Automaton) -> Self {
        self.observations = answers(automaton, &self);
        self
    }
}

fn last_outputs(automaton: &Automaton, traces: &Traces) -> Vec<Option<Output>> {
    let rows = Rows::new(automaton);
    let mut answers = vec![None; traces.len()];
    let mut waiting = vec![Vec::new(); length_class(usize::MAX) + 1];
    for index in 0..traces.len() {
        let class = &mut waiting[length_class(traces.word(index).len())];
        class.push(index);
        if let Ok(members) = <[usize; LANES]>::try_from(&class[..]) {
            let outputs = rows.run_each(members.map(|member| traces.word(member)));
            for (member, answer) in members.into_iter().zip(outputs) {
                answers[member] = answer;
            }
            class.clear();
        }
    }
    for index in waiting.concat() {
        answers[index] = automaton.answers(traces.word(index))[0];
    }
    answers
}

fn length_class(length: usize) -> usize {
    if length < EXACT_LENGTHS {
        length
    } else {
        EXACT_LENGTHS + length.ilog2() as usize
    }
}

/// The automaton with each state named by the start of its row, so that a step is one addition and
/// one lookup. A row ends with the state's output, or a number too large to be one.
struct Rows {
    /// Padded to a power of two, so that masking an index replaces its bounds check.
    entries: Vec<usize>,
    initial: usize,
    symbols: usize,
}

impl Rows {
    fn new(automaton: &Automaton) -> Self {
        let symbols = automaton.alphabet().len();
        let row_of = |state: StateId| state.index() * (symbols + 1);
        let row = |state| {
            automaton.successors(state).map(row_of).chain([automaton
                .state_output(state)
                .map_or(usize::MAX, usize::from)])
        };
        let mut entries: Vec<_> = automaton.states().flat_map(row).collect();
        entries.resize(entries.len().next_power_of_two(), 0);
        Self {
            entries,
            initial: row_of(automaton.initial()),
            symbols,
        }
    }

    fn run_each(&self, words: [&[Symbol]; LANES]) -> [Option<Output>; LANES] {
        let mask = self.entries.len() - 1;
        let entries = &self.entries[..=mask];
        let next = |row: usize, &symbol: &Symbol| entries[(row + usize::from(symbol)) & mask];
        let shortest = words.iter().map(|word| word.len()).min().unwrap_or(0);
        let heads = words.map(|word| &word[..shortest]);
        let mut rows = [self.initial; LANES];
        for position in 0..shortest {
            for (row, head) in rows.iter_mut().zip(&heads) {
                *row = next(*row, &head[position]);
            }
        }
        std::array::from_fn(|lane| {
            let last = words[lane][shortest..].iter().fold(rows[lane], next);
            Output::try_from(entries[last + self.symbols]).ok()
        })
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{Alphabet, random_target};

    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::sample_by_length;

    #[test]
    fn side_by_side_answers_are_those_of_each_trace_alone() {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let target = random_target(20, Alphabet::numbered(3).unwrap(), rng).unwrap();
        let traces = sample_by_length(&target, 0..=200, 3001, rng).unwrap();
        let labels: Vec<_> = traces.labelled().map(|example| example.label).collect();
        assert!(labels.contains(&true) && labels.contains(&false));
        assert_eq!(classify(&target, &traces), labels);
    }
}
