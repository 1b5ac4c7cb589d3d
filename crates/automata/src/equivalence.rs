use crate::{Dfa, StateId, Symbol};

impl Dfa {
    /// A shortest word that only one of the two accepts, or `None` if the languages are equal.
    ///
    /// Symbols are matched by name, and a symbol that an automaton lacks makes it reject.
    pub fn separating_word(&self, other: &Self) -> Option<Vec<String>> {
        // A word with symbols from both sides that the other lacks is rejected by both, so each
        // alphabet can be searched alone.
        let mut searches = vec![(self, other)];
        if other
            .alphabet()
            .names()
            .iter()
            .any(|name| self.alphabet().symbol(name).is_none())
        {
            searches.push((other, self));
        }
        let witnesses = searches.into_iter().filter_map(|(own, foreign)| {
            let foreign = foreign.over(own.alphabet());
            let word = shortest_witness((own, own.initial()), (&foreign, foreign.initial()))?;
            Some(
                word.iter()
                    .map(|&symbol| own.alphabet().name(symbol).to_owned())
                    .collect(),
            )
        });
        witnesses.min_by_key(Vec::len)
    }

    /// A shortest word that is accepted from only one of two states, if there is one.
    pub fn separating_suffix(&self, first: StateId, second: StateId) -> Option<Vec<Symbol>> {
        shortest_witness((self, first), (self, second))
    }
}

/// Hopcroft and Karp's test, breadth first so that the witness is shortest. Nearly O(k n).
fn shortest_witness(
    (left, left_start): (&Dfa, StateId),
    (right, right_start): (&Dfa, StateId),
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

    let mut current = 0;
    while let Some(&Visit {
        pair: (l, r),
        reached_by,
    }) = visits.get(current)
    {
        if left.is_accepting(l) != right.is_accepting(r) {
            let steps = std::iter::successors(reached_by, |&(parent, _)| visits[parent].reached_by);
            let mut word: Vec<_> = steps.map(|(_, symbol)| symbol).collect();
            word.reverse();
            return Some(word);
        }
        for symbol in left.alphabet().symbols() {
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
