use crate::{Automaton, Kind, StateId, Symbol};

/// Probabilities that differ by less are the same number, written and read back.
const SAME: f64 = 1e-9;

impl Automaton {
    /// A shortest word on which two of its states differ, if there is one.
    pub fn separating_suffix(&self, first: StateId, second: StateId) -> Option<Vec<Symbol>> {
        shortest_witness((self, first), (self, second))
    }

    /// A shortest word whose last output differs between the two, or `None` if they behave alike.
    ///
    /// Symbols and outputs are matched by name, as in [`Automaton::over`], and an output that is not
    /// known differs from any that is. Where both give an output at each step, the empty word has
    /// none; otherwise it is the states' outputs or probabilities that are compared.
    ///
    /// A formula is compared with a model on the model's symbols, and on any others that it mentions.
    ///
    /// Panics on [`Kind::Rules`], which [`Automaton::difference`] serves.
    pub fn separating_word(&self, other: &Self) -> Option<Vec<String>> {
        assert!(
            ![self.kind(), other.kind()].contains(&Kind::Rules),
            "rules have no table"
        );
        if self.alphabet.is_open() || other.alphabet.is_open() {
            let names = self.alphabet.shared_with(&other.alphabet);
            let names = names.unwrap_or_else(|_| self.alphabet.mentioned());
            return self.over(&names).separating_word(&other.over(&names));
        }
        // After symbols from both sides that the other lacks, the two agree, so each alphabet can
        // be searched alone.
        let mut searches = vec![(self, other)];
        let is_new = |name: &String| self.alphabet.listed(name).is_none();
        if other.alphabet.names().iter().any(is_new) {
            searches.push((other, self));
        }
        let witnesses = searches.into_iter().filter_map(|(own, foreign)| {
            let [own, foreign] = [own, foreign].map(|side| side.over(&own.alphabet));
            let word = shortest_witness((&own, own.initial()), (&foreign, foreign.initial()))?;
            let names = word
                .iter()
                .map(|&symbol| own.alphabet.name(symbol).to_owned());
            Some(names.collect())
        });
        witnesses.min_by_key(Vec::len)
    }
}

/// Hopcroft and Karp's test, breadth first so that the witness is shortest. Nearly O(k n).
fn shortest_witness(
    (left, left_start): (&Automaton, StateId),
    (right, right_start): (&Automaton, StateId),
) -> Option<Vec<Symbol>> {
    struct Visit {
        pair: (StateId, StateId),
        reached_by: Option<(usize, Symbol)>,
    }

    let mut classes = Classes::new(left.state_count() + right.state_count());
    let mut join =
        |(l, r): (StateId, StateId)| classes.join(l.index(), left.state_count() + r.index());
    let mut visits = vec![Visit {
        pair: (left_start, right_start),
        reached_by: None,
    }];
    join(visits[0].pair);

    let names = right.outputs().names().iter();
    let on_the_left: Vec<_> = names.map(|name| left.outputs().listed(name)).collect();
    let differ = |ours: Option<Symbol>, theirs: Option<Symbol>| {
        ours.map(Some) != theirs.map(|output| on_the_left[usize::from(output)])
    };
    let mut current = 0;
    while let Some(&Visit {
        pair: (l, r),
        reached_by,
    }) = visits.get(current)
    {
        let last_step = if left.kind().is_stepwise() && right.kind().is_stepwise() {
            let differs = |&symbol: &Symbol| {
                differ(left.step_output(l, symbol), right.step_output(r, symbol))
            };
            left.alphabet.symbols().find(differs).map(Some)
        } else {
            let mut chances = left.probabilities(l).iter().zip(right.probabilities(r));
            let is_alike = chances.all(|(ours, theirs)| (ours - theirs).abs() < SAME);
            (!is_alike || differ(left.state_output(l), right.state_output(r))).then_some(None)
        };
        if let Some(last_step) = last_step {
            let steps = std::iter::successors(reached_by, |&(parent, _)| visits[parent].reached_by);
            let mut word: Vec<_> = steps.map(|(_, symbol)| symbol).collect();
            word.reverse();
            word.extend(last_step);
            return Some(word);
        }
        // Where a step has no chance, it does not matter where it leads.
        let can_happen =
            |&symbol: &Symbol| left.probabilities(l).get(usize::from(symbol)) != Some(&0.0);
        for symbol in left.alphabet().symbols().filter(can_happen) {
            let pair = (left.next(l, symbol), right.next(r, symbol));
            if join(pair) {
                visits.push(Visit {
                    pair,
                    reached_by: Some((current, symbol)),
                });
            }
        }
        current += 1;
    }
    None
}

/// Disjoint sets, with path halving.
struct Classes {
    parents: Vec<usize>,
}

impl Classes {
    fn new(size: usize) -> Self {
        Self {
            parents: (0..size).collect(),
        }
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// Returns whether the two were apart.
    fn join(&mut self, first: usize, second: usize) -> bool {
        let (first, second) = (self.root(first), self.root(second));
        self.parents[second] = first;
        first != second
    }
}
