//! Angluin's L* (1987), which knows its teacher only through two kinds of question.

use std::collections::HashMap;

use deepdfa_automata::{Alphabet, Automaton, Symbol};
use deepdfa_learner::{Interruption, LearnError, Progress, Run};

/// Says whether words are in the language. A prefix that has been read can be read on from, so
/// that a row of the table pays for it once.
pub(super) trait Membership {
    /// What is kept of a prefix.
    type Prefix;

    fn empty_prefix(&self) -> Self::Prefix;

    fn extend(
        &mut self,
        prefix: &Self::Prefix,
        word: &[Symbol],
    ) -> Result<Self::Prefix, Interruption>;

    fn accepts(&mut self, prefix: &Self::Prefix, suffix: &[Symbol]) -> Result<bool, Interruption>;

    /// The memory that one prefix takes.
    fn prefix_bytes(&self) -> usize;
}

/// Looks for a word on which a hypothesis and the [`Membership`] answers differ.
pub(super) trait Equivalence {
    /// The hypothesis is minimal. The learner holds `bytes_in_use` of the memory budget.
    fn counterexample(
        &mut self,
        hypothesis: &Automaton,
        bytes_in_use: usize,
    ) -> Result<Option<Vec<Symbol>>, Interruption>;

    /// The memory that it holds between questions.
    fn bytes(&self) -> usize;
}

/// The last hypothesis, and why it is the last unless the teacher accepted it.
pub(super) struct Extraction {
    pub(super) dfa: Automaton,
    pub(super) hypotheses: usize,
    pub(super) interruption: Option<Interruption>,
}

/// Fails only if it is cut short before its first hypothesis.
pub(super) fn learn(
    alphabet: &Alphabet,
    membership: &mut impl Membership,
    equivalence: &mut impl Equivalence,
    run: &Run<'_>,
) -> Result<Extraction, LearnError> {
    let mut table = Table::new(alphabet, membership, run)?;
    let mut extraction = Extraction {
        dfa: table.hypothesis()?,
        hypotheses: 1,
        interruption: None,
    };
    let mut improve = |dfa: &Automaton| -> Result<Option<Automaton>, LearnError> {
        let Some(word) = equivalence.counterexample(dfa, table.bytes())? else {
            return Ok(None);
        };
        table.other_bytes = equivalence.bytes();
        table.add_prefixes(&word)?;
        table.hypothesis().map(Some)
    };
    loop {
        let detail = format!("{} states", extraction.dfa.state_count());
        run.report(Progress::new(
            "hypothesis",
            extraction.hypotheses,
            None,
            detail,
        ));
        match improve(&extraction.dfa) {
            Ok(Some(dfa)) => {
                (extraction.dfa, extraction.hypotheses) = (dfa, extraction.hypotheses + 1)
            }
            Ok(None) => return Ok(extraction),
            Err(LearnError::Interrupted(interruption)) => {
                extraction.interruption = Some(interruption);
                return Ok(extraction);
            }
            Err(error) => return Err(error),
        }
    }
}

/// The observation table. Its rows form a tree: Angluin's set S is the inner nodes.
struct Table<'a, M: Membership> {
    alphabet: &'a Alphabet,
    membership: &'a mut M,
    run: &'a Run<'a>,
    other_bytes: usize,
    rows: Vec<Row<M::Prefix>>,
    /// The first is empty.
    suffixes: Vec<Vec<Symbol>>,
}

struct Row<Prefix> {
    prefix: Prefix,
    /// The answer for each suffix.
    answers: Vec<bool>,
    /// The rows that are one symbol longer are consecutive.
    first_child: Option<usize>,
}

/// The rows, grouped by their answers.
struct Classes {
    /// The first inner row of each class that has one.
    representatives: Vec<usize>,
    of_row: Vec<usize>,
    /// One row of each class that has none.
    unclosed: Vec<usize>,
}

impl<'a, M: Membership> Table<'a, M> {
    fn new(
        alphabet: &'a Alphabet,
        membership: &'a mut M,
        run: &'a Run<'a>,
    ) -> Result<Self, Interruption> {
        let empty = membership.empty_prefix();
        let mut table = Self {
            alphabet,
            membership,
            run,
            other_bytes: 0,
            rows: Vec::new(),
            suffixes: vec![Vec::new()],
        };
        table.add_row(empty)?;
        Ok(table)
    }

    /// Grows the table until it is closed and consistent, and reads off its automaton.
    fn hypothesis(&mut self) -> Result<Automaton, LearnError> {
        let classes = loop {
            self.run.check()?;
            let classes = self.classes();
            if !classes.unclosed.is_empty() {
                for row in classes.unclosed {
                    self.expand(row)?;
                }
            } else if let Some(suffix) = self.missing_suffix(&classes) {
                self.add_suffix(suffix)?;
            } else {
                break classes;
            }
        };
        let rows = classes.representatives.iter();
        let accepting = rows.clone().map(|&row| self.rows[row].answers[0]).collect();
        let children = rows.flat_map(|&row| self.children(row));
        let transitions = children.map(|child| classes.of_row[child]);
        Automaton::dfa(self.alphabet.clone(), accepting, transitions).map_err(LearnError::backend)
    }

    fn add_prefixes(&mut self, counterexample: &[Symbol]) -> Result<(), Interruption> {
        let mut row = 0;
        for &symbol in counterexample {
            row = self.expand(row)? + usize::from(symbol);
        }
        self.expand(row).map(drop)
    }

    fn classes(&self) -> Classes {
        let mut classes = Classes {
            representatives: Vec::new(),
            of_row: vec![0; self.rows.len()],
            unclosed: Vec::new(),
        };
        let mut numbers = HashMap::new();
        for (inner, firsts) in [
            (true, &mut classes.representatives),
            (false, &mut classes.unclosed),
        ] {
            let rows = self.rows.iter().enumerate();
            for (index, row) in rows.filter(|(_, row)| row.first_child.is_some() == inner) {
                let unused = numbers.len();
                classes.of_row[index] = *numbers.entry(&row.answers).or_insert_with(|| {
                    firsts.push(index);
                    unused
                });
            }
        }
        classes
    }

    /// A suffix that separates two inner rows which look alike but whose children do not.
    fn missing_suffix(&self, classes: &Classes) -> Option<Vec<Symbol>> {
        (0..self.rows.len()).find_map(|row| {
            let twin = classes.representatives[classes.of_row[row]];
            let mut pairs = self
                .children(row)
                .zip(self.children(twin))
                .zip(self.alphabet.symbols());
            let ((ours, theirs), symbol) =
                pairs.find(|&((a, b), _)| classes.of_row[a] != classes.of_row[b])?;
            let mut answers = self.rows[ours]
                .answers
                .iter()
                .zip(&self.rows[theirs].answers);
            let column = answers.position(|(a, b)| a != b)?;
            Some([&[symbol], &self.suffixes[column][..]].concat())
        })
    }

    fn children(&self, row: usize) -> std::ops::Range<usize> {
        self.rows[row]
            .first_child
            .map_or(0..0, |first| first..first + self.alphabet.len())
    }

    /// Makes the row an inner one, and returns its first child.
    fn expand(&mut self, row: usize) -> Result<usize, Interruption> {
        if let Some(first_child) = self.rows[row].first_child {
            return Ok(first_child);
        }
        let first_child = self.rows.len();
        for symbol in self.alphabet.symbols() {
            let prefix = self.membership.extend(&self.rows[row].prefix, &[symbol])?;
            self.add_row(prefix)?;
        }
        self.rows[row].first_child = Some(first_child);
        Ok(first_child)
    }

    fn add_row(&mut self, prefix: M::Prefix) -> Result<(), Interruption> {
        self.run.check_memory(self.bytes() + self.other_bytes)?;
        let answers = self
            .suffixes
            .iter()
            .map(|suffix| self.membership.accepts(&prefix, suffix));
        self.rows.push(Row {
            answers: answers.collect::<Result<_, _>>()?,
            prefix,
            first_child: None,
        });
        Ok(())
    }

    fn add_suffix(&mut self, suffix: Vec<Symbol>) -> Result<(), Interruption> {
        self.run.check_memory(self.bytes() + self.other_bytes)?;
        for row in &mut self.rows {
            row.answers
                .push(self.membership.accepts(&row.prefix, &suffix)?);
        }
        self.suffixes.push(suffix);
        Ok(())
    }

    /// Growing lists may hold twice their length, and a row has a share of each hypothesis.
    fn bytes(&self) -> usize {
        let row = 2 * (size_of::<Row<M::Prefix>>() + self.suffixes.len()) + 64;
        self.rows.len() * (row + self.membership.prefix_bytes())
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::{StateId, Tomita, random_target};

    use super::*;

    /// Knows the target, and runs out of time after so many counterexamples.
    #[derive(Clone, Copy)]
    struct Teacher<'a>(&'a Automaton, usize);

    impl Membership for Teacher<'_> {
        type Prefix = StateId;

        fn empty_prefix(&self) -> StateId {
            self.0.initial()
        }

        fn extend(&mut self, prefix: &StateId, word: &[Symbol]) -> Result<StateId, Interruption> {
            Ok(self.0.run_from(*prefix, word))
        }

        fn accepts(&mut self, prefix: &StateId, suffix: &[Symbol]) -> Result<bool, Interruption> {
            Ok(self.0.is_accepting(self.0.run_from(*prefix, suffix)))
        }

        fn prefix_bytes(&self) -> usize {
            0
        }
    }

    impl Equivalence for Teacher<'_> {
        fn counterexample(
            &mut self,
            hypothesis: &Automaton,
            _: usize,
        ) -> Result<Option<Vec<Symbol>>, Interruption> {
            assert_eq!(
                hypothesis.state_count(),
                hypothesis.minimized().state_count()
            );
            self.1 = self.1.checked_sub(1).ok_or(Interruption::OutOfTime)?;
            let symbol = |name: &String| self.0.alphabet().symbol(name).unwrap();
            Ok(self
                .0
                .separating_word(hypothesis)
                .map(|word| word.iter().map(symbol).collect()))
        }

        fn bytes(&self) -> usize {
            0
        }
    }

    fn learn_from(target: &Automaton, questions: usize, run: Run<'_>) -> Extraction {
        let teacher = Teacher(target, questions);
        learn(target.alphabet(), &mut { teacher }, &mut { teacher }, &run).unwrap()
    }

    fn random(states: usize, symbols: usize, seed: u64) -> Automaton {
        let alphabet = Alphabet::numbered(symbols).unwrap();
        random_target(states, alphabet, &mut Run::new(seed).rng(0))
            .unwrap()
            .minimized()
    }

    #[test]
    fn learns_known_automata_with_at_most_a_hypothesis_a_state() {
        let targets = (1..60).map(|states| random(states, 1 + states % 4, states as u64));
        for target in Tomita::all().map(Tomita::dfa).chain(targets) {
            let extraction = learn_from(&target, target.state_count(), Run::new(0));
            assert_eq!(extraction.interruption, None);
            assert_eq!(extraction.dfa.minimized(), target.minimized());
        }
    }

    #[test]
    fn either_budget_leaves_the_last_hypothesis() {
        let target = random(200, 3, 0);
        let late = learn_from(&target, 2, Run::new(0));
        assert_eq!(
            (late.hypotheses, late.interruption),
            (3, Some(Interruption::OutOfTime))
        );
        let full = learn_from(&target, usize::MAX, Run::new(0).with_memory_limit(20_000));
        assert!(matches!(
            full.interruption,
            Some(Interruption::OutOfMemory { .. })
        ));
        for extraction in [late, full] {
            assert!((2..target.state_count()).contains(&extraction.dfa.state_count()));
        }
    }
}
