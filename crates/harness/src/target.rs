//! The automata that label sampled problems.

use std::path::Path;

use deepdfa::Model;
use deepdfa_automata::{Alphabet, Automaton, Dfa, Kind, Tomita, random_target, uniform_target};
use deepdfa_datasets::ProcessFamily;
use rand::Rng;
use serde::Serialize;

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
}

impl Target {
    /// Draws again when one state would do, which leaves nothing to learn.
    pub fn make(&self, data: &Path, rng: &mut impl Rng) -> Result<Automaton, Cause> {
        loop {
            let automaton = self.draw(data, rng)?;
            if automaton.state_count() > 1 || matches!(self, Self::Model(_) | Self::Dot(_)) {
                return Ok(automaton);
            }
        }
    }

    fn draw(&self, data: &Path, rng: &mut impl Rng) -> Result<Automaton, Cause> {
        let numbered = Alphabet::numbered;
        let dfa = match *self {
            Self::Model(ref file) => return Ok(Model::load(data.join(file))?.automaton),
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
            Self::Dot(ref text) => Dfa::from_dot(&format!("digraph {{ {text} }}"))?,
            Self::Paper { states, symbols } => random_target(states, numbered(symbols)?, rng)?,
            Self::Uniform { states, symbols } => Table::uniform(states, symbols, rng).dfa()?,
            Self::Alike {
                states,
                symbols,
                copies,
            } => {
                let plain = Table::uniform(states, symbols, rng);
                let next = |state, symbol| plain.next(state, symbol % symbols);
                Table::new(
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
                Table::uniform(states, symbols, rng).without(&run).dfa()?
            }
            Self::Protocol { states, symbols } => {
                let rejecting = Table::new(states + 1, symbols, |state| state == 0, |_, _| states);
                rejecting.with_cycle(states, rng).dfa()?
            }
            Self::Looping { states, symbols } => {
                let loops = Table::new(
                    states,
                    symbols,
                    |state| 2 * state < states,
                    |state, _| state,
                );
                loops.with_cycle(states, rng).dfa()?
            }
            Self::Cycle { states, symbols } => {
                let next = |count, symbol| (count + usize::from(symbol == 0)) % states;
                Table::new(states, symbols, |count| count == 0, next).dfa()?
            }
            Self::Majority { states, symbols } => {
                // Counts below 0 are the upper half of the states.
                let steps = |symbol: usize| [1, states - 1, 0][symbol.min(2)];
                let is_ahead = |count| (1..=states / 2).contains(&count);
                Table::new(states, symbols, is_ahead, |count, symbol| {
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
                Table::new(states, symbols, |depth| depth == 0, next).dfa()?
            }
        };
        Ok(dfa.into())
    }
}

/// A DFA that starts in state 0, before it is minimised.
struct Table {
    symbols: usize,
    accepting: Vec<bool>,
    targets: Vec<usize>,
}

impl Table {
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
            let seen = [&run[..state / states], &[symbol]].concat();
            let is_matched =
                |&length: &usize| seen.len() > run.len() || seen.ends_with(&run[..length]);
            (0..=run.len()).rfind(is_matched).unwrap_or(0) * states
                + self.next(state % states, symbol)
        };
        let accepts = |state| state / states < run.len() && self.accepting[state % states];
        Self::new(states * (run.len() + 1), self.symbols, accepts, next)
    }

    fn next(&self, state: usize, symbol: usize) -> usize {
        self.targets[state * self.symbols + symbol]
    }

    fn dfa(self) -> Result<Dfa, Cause> {
        Ok(Dfa::new(
            Alphabet::numbered(self.symbols)?,
            0,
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
        let rules: [(Target, Rule); 3] = [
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
            let dfa = target.make(Path::new(""), rng).unwrap().into_dfa().unwrap();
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
    fn an_exception_rejects_only_the_words_with_its_run() {
        let rng = &mut Run::new(0).rng(0);
        let plain = Table::uniform(6, 2, rng);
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
