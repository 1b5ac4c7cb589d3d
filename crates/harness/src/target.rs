//! The automata that label sampled problems.

use std::hash::Hash;
use std::path::Path;

use deepdfa::Model;
use deepdfa_automata::{
    Alphabet, Automaton, Emission, Kind, Syntax, Table, Tomita, random_target, uniform_target,
};
use deepdfa_datasets::ProcessFamily;
use rand::Rng;
use serde::Serialize;

use crate::constraints;
use crate::error::Cause;

/// Serialised, it is part of each seed.
#[derive(Debug, Clone, Serialize)]
pub(crate) enum Target {
    Tomita(usize),
    Paper {
        states: usize,
        symbols: usize,
    },
    Uniform {
        states: usize,
        symbols: usize,
    },
    UniformOfKind {
        kind: Kind,
        states: usize,
        symbols: usize,
        outputs: usize,
    },
    /// A path from the folder given by `--data`.
    Model(String),
    Process {
        family: ProcessFamily,
        states: usize,
        symbols: usize,
    },
    /// The statements of a DFA in DOT.
    Dot(String),
    /// A formula, over these symbols or else its own.
    Formula {
        text: String,
        syntax: Syntax,
        alphabet: Option<Vec<String>>,
    },
    /// A uniform target, each of whose symbols is split into some that act alike.
    Alike {
        states: usize,
        symbols: usize,
        copies: usize,
    },
    /// A uniform target that rejects whatever holds a random run of this many symbols.
    Exception {
        states: usize,
        symbols: usize,
        run: usize,
    },
    /// A cycle of states with a few more transitions. All others reject.
    Protocol {
        states: usize,
        symbols: usize,
    },
    /// The same, but all others are loops and half of the states accept.
    Looping {
        states: usize,
        symbols: usize,
    },
    /// The count of symbol 0 is a multiple of the states.
    Cycle {
        states: usize,
        symbols: usize,
    },
    /// There are more of symbol 0 than of 1. With more states than twice a word's length, it stands for
    /// that rule exactly, which no DFA has.
    Majority {
        states: usize,
        symbols: usize,
    },
    /// Symbols 0 and 1 are matched brackets, to the depth that the states can count.
    Nesting {
        states: usize,
        symbols: usize,
    },
    /// It rejects whatever holds one of some random words of this length: as a run or, with gaps, in order.
    Forbidding {
        symbols: usize,
        words: usize,
        length: usize,
        has_gaps: bool,
    },
    /// Digits that pass Luhn's check, as the numbers of payment cards do.
    Luhn,
    /// This many of Declare's constraints, on random symbols.
    Constraints {
        count: usize,
        symbols: usize,
    },
    /// This many branches of three steps, in parallel.
    Branches(usize),
}

impl Target {
    /// Draws again when one state would do, which leaves nothing to learn.
    pub fn make(&self, data: &Path, rng: &mut impl Rng) -> Result<Automaton, Cause> {
        loop {
            let automaton = self.draw(data, rng)?;
            if automaton.state_count() > 1
                || matches!(self, Self::Model(_) | Self::Dot(_) | Self::Formula { .. })
            {
                return Ok(automaton);
            }
        }
    }

    fn draw(&self, data: &Path, rng: &mut impl Rng) -> Result<Automaton, Cause> {
        let numbered = Alphabet::numbered;
        let dfa = match *self {
            Self::Model(ref file) => Model::load(data.join(file))?
                .automaton
                .closed()?
                .into_owned(),
            Self::Formula {
                ref text,
                syntax,
                ref alphabet,
            } => {
                let mut formula = Automaton::from_formula(text, syntax)?;
                if let Some(names) = alphabet {
                    formula = formula.restricted_to(&Alphabet::new(names)?)?;
                }
                formula.closed()?.minimized()
            }
            Self::Constraints { count, symbols } => constraints::declared(count, symbols, rng)?,
            Self::Branches(count) => constraints::branches(count)?,
            Self::Process { .. } => return Err("a process labels no words".into()),
            Self::UniformOfKind {
                kind,
                states,
                symbols,
                outputs,
            } => {
                return Ok(uniform_target(
                    kind,
                    states,
                    numbered(symbols)?,
                    numbered(outputs)?,
                    rng,
                )?);
            }
            Self::Tomita(number) => Tomita::new(number).expect("checked when loaded").dfa(),
            Self::Dot(ref text) => Automaton::from_dot(&format!("digraph {{ {text} }}"))?
                .closed()?
                .into_owned(),
            Self::Paper { states, symbols } => random_target(states, numbered(symbols)?, rng)?,
            Self::Uniform { states, symbols } => Draft::uniform(states, symbols, rng).dfa()?,
            Self::Alike {
                states,
                symbols,
                copies,
            } => {
                let plain = Draft::uniform(states, symbols, rng);
                let next = |state, symbol| plain.next(state, symbol % symbols);
                Draft::new(
                    states,
                    symbols * copies,
                    |state| plain.accepting[state],
                    next,
                )
                .dfa()?
            }
            Self::Exception {
                states,
                symbols,
                run,
            } => {
                let run = Vec::from_iter((0..run).map(|_| rng.random_range(0..symbols)));
                Draft::uniform(states, symbols, rng).without(&run).dfa()?
            }
            Self::Protocol { states, symbols } => {
                let rejecting = Draft::new(states + 1, symbols, |state| state == 0, |_, _| states);
                rejecting.with_cycle(states, rng).dfa()?
            }
            Self::Looping { states, symbols } => {
                let loops = Draft::new(
                    states,
                    symbols,
                    |state| 2 * state < states,
                    |state, _| state,
                );
                loops.with_cycle(states, rng).dfa()?
            }
            Self::Cycle { states, symbols } => {
                let next = |count, symbol| (count + usize::from(symbol == 0)) % states;
                Draft::new(states, symbols, |count| count == 0, next).dfa()?
            }
            Self::Majority { states, symbols } => {
                // Counts below 0 are the upper half of the states.
                let steps = |symbol: usize| [1, states - 1, 0][symbol.min(2)];
                let is_ahead = |count| (1..=states / 2).contains(&count);
                Draft::new(states, symbols, is_ahead, |count, symbol| {
                    (count + steps(symbol)) % states
                })
                .dfa()?
            }
            Self::Nesting { states, symbols } => {
                let dead = states - 1;
                let next = |depth: usize, symbol| match symbol {
                    0 => (depth + 1).min(dead),
                    1 if depth < dead => depth.checked_sub(1).unwrap_or(dead),
                    _ => depth,
                };
                Draft::new(states, symbols, |depth| depth == 0, next).dfa()?
            }
            Self::Forbidding {
                symbols,
                words,
                length,
                has_gaps,
            } => {
                let word = |_| Vec::from_iter((0..length).map(|_| rng.random_range(0..symbols)));
                let words = Vec::from_iter((0..words).map(word));
                // How much of each word has been seen, until one is whole.
                let next = |seen: &Option<Vec<usize>>, symbol| {
                    let each =
                        words
                            .iter()
                            .zip(seen.as_ref()?)
                            .map(|(word, &seen)| match has_gaps {
                                true => seen + usize::from(word[seen] == symbol),
                                false => matched_after(word, seen, symbol),
                            });
                    Some(Vec::from_iter(each)).filter(|seen| !seen.contains(&length))
                };
                reached(Some(vec![0; words.len()]), symbols, next, Option::is_some)?
            }
            Self::Luhn => {
                // The sum if the word ends here, and if one more digit follows.
                let doubled = |digit| 2 * digit % 10 + digit / 5;
                let next = |&(sum, other): &(usize, usize), digit| {
                    ((other + digit) % 10, (sum + doubled(digit)) % 10)
                };
                reached((0, 0), 10, next, |&(sum, _)| sum == 0)?
            }
        };
        Ok(dfa)
    }
}

/// The DFA whose states are what `next` reaches.
fn reached<State: Clone + Eq + Hash>(
    start: State,
    symbols: usize,
    next: impl Fn(&State, usize) -> State,
    accepts: impl Fn(&State) -> bool,
) -> Result<Automaton, Cause> {
    const MOST_STATES: usize = 100_000;
    let found = Table::reached_from(start, symbols, MOST_STATES, |state, symbol| {
        next(state, symbol.into())
    });
    let (table, states) =
        found.ok_or_else(|| format!("this `target` has over {MOST_STATES} states"))?;
    let emission = Emission::Dfa(states.iter().map(accepts).collect());
    Ok(Automaton::new(Alphabet::numbered(symbols)?, table, emission)?.minimized())
}

/// How much of a run has just been seen, if `matched` of it had been before this symbol. A whole one stays so.
fn matched_after(run: &[usize], matched: usize, symbol: usize) -> usize {
    let seen = [&run[..matched], &[symbol]].concat();
    let is_matched = |&length: &usize| matched == run.len() || seen.ends_with(&run[..length]);
    (0..=run.len()).rfind(is_matched).unwrap_or(0)
}

/// A DFA that starts in state 0, before it is minimised.
struct Draft {
    symbols: usize,
    accepting: Vec<bool>,
    targets: Vec<usize>,
}

impl Draft {
    fn new(
        states: usize,
        symbols: usize,
        accepts: impl Fn(usize) -> bool,
        next: impl Fn(usize, usize) -> usize,
    ) -> Self {
        Self {
            symbols,
            accepting: (0..states).map(accepts).collect(),
            targets: (0..states * symbols)
                .map(|edge| next(edge / symbols, edge % symbols))
                .collect(),
        }
    }

    fn uniform(states: usize, symbols: usize, rng: &mut impl Rng) -> Self {
        Self {
            symbols,
            accepting: (0..states).map(|_| rng.random()).collect(),
            targets: (0..states * symbols)
                .map(|_| rng.random_range(0..states))
                .collect(),
        }
    }

    /// With a cycle through the first `states`, and one or two more transitions from each.
    fn with_cycle(mut self, states: usize, rng: &mut impl Rng) -> Self {
        for state in 0..states {
            let others =
                Vec::from_iter((0..rng.random_range(1..=2)).map(|_| rng.random_range(0..states)));
            for target in others.into_iter().chain([(state + 1) % states]) {
                self.targets[state * self.symbols + rng.random_range(0..self.symbols)] = target;
            }
        }
        self
    }

    /// A copy of the states for each part of the run that has just been seen.
    fn without(&self, run: &[usize]) -> Self {
        let states = self.accepting.len();
        let next = |state: usize, symbol| {
            matched_after(run, state / states, symbol) * states + self.next(state % states, symbol)
        };
        let accepts = |state| state / states < run.len() && self.accepting[state % states];
        Self::new(states * (run.len() + 1), self.symbols, accepts, next)
    }

    fn next(&self, state: usize, symbol: usize) -> usize {
        self.targets[state * self.symbols + symbol]
    }

    fn dfa(self) -> Result<Automaton, Cause> {
        Ok(Automaton::dfa(
            Alphabet::numbered(self.symbols)?,
            self.accepting,
            self.targets,
        )?
        .minimized())
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_datasets::sample_by_length;
    use deepdfa_learner::Run;

    use super::*;

    #[test]
    fn each_rule_labels_words_as_it_says() {
        let (rng, states, symbols) = (&mut Run::new(0).rng(0), 21, 3);
        fn depths(word: &[u16]) -> Vec<i32> {
            let step = |depth: &mut i32, &symbol: &u16| {
                *depth += [1, -1, 0][usize::from(symbol)];
                Some(*depth)
            };
            word.iter().scan(0, step).collect()
        }
        type Rule = fn(&[u16]) -> bool;
        let rules: [(Target, Rule); 4] = [
            (Target::Luhn, |word| {
                let weighted = word
                    .iter()
                    .rev()
                    .zip([1, 2].iter().cycle())
                    .map(|(digit, weight)| digit * weight);
                weighted
                    .map(|product| product / 10 + product % 10)
                    .sum::<u16>()
                    % 10
                    == 0
            }),
            (Target::Cycle { states: 2, symbols }, |word| {
                word.iter().filter(|&&symbol| symbol == 0).count() % 2 == 0
            }),
            (Target::Majority { states, symbols }, |word| {
                depths(word).last() > Some(&0)
            }),
            (Target::Nesting { states, symbols }, |word| {
                depths(word).iter().all(|&depth| depth >= 0) && depths(word).last() <= Some(&0)
            }),
        ];
        for (target, rule) in rules {
            let dfa = target.make(Path::new(""), rng).unwrap();
            for example in sample_by_length(&dfa, 0..=10, 500, rng).unwrap().labelled() {
                assert_eq!(
                    example.label,
                    rule(example.word),
                    "{target:?}, {:?}",
                    example.word
                );
            }
        }
    }

    #[test]
    fn a_formula_labels_words_over_the_symbols_given() {
        let entry = "name = 'p'\ntarget = 'formula'\nsyntax = 'decl'\nformula = 'End[b]'
                     alphabet = ['x', 'b']\ntrain = { lengths = [0, 8], size = 50 }";
        let problems = crate::problem::Problem::instances(entry.parse().unwrap(), false).unwrap();
        let data = crate::dataset::Dataset::new(&problems[0], Path::new("")).unwrap();
        assert_eq!(data.train.len(), 50);
        for example in data.train.labelled() {
            assert_eq!(example.label, example.word.last() == Some(&1));
        }
    }

    #[test]
    fn an_exception_rejects_only_the_words_with_its_run() {
        let rng = &mut Run::new(0).rng(0);
        let plain = Draft::uniform(6, 2, rng);
        let (strict, plain) = (
            plain.without(&[0, 0, 1]).dfa().unwrap(),
            plain.dfa().unwrap(),
        );
        for example in sample_by_length(&plain, 0..=10, 500, rng)
            .unwrap()
            .labelled()
        {
            let has_run = example.word.windows(3).any(|part| part == [0, 0, 1]);
            assert_eq!(strict.accepts(example.word), example.label && !has_run);
        }
    }
}
