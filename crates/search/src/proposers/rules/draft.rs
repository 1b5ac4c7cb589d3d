//! A rule while it is edited: three live states and a sink, and a byte for what each symbol does.

use std::collections::HashSet;
use std::sync::LazyLock;

use deepdfa_automata::{Rule, Symbol, Table};
use deepdfa_model::Lanes;

pub(super) const LIVE: usize = Lanes::LIVE_STATES;
pub(super) const SINK: u8 = LIVE as u8;
/// A column has two bits for the target of each live state, and the sink's above those.
pub(super) type Column = u8;
pub(super) const COLUMNS: usize = 1 << (2 * LIVE);
/// That of a symbol which changes nothing.
pub(super) const LOOPS: Column = 0b10_01_00;

/// The bits to announce a column that is no template's. They are many, so that rules with a sentence come first.
const COLUMN_BITS: f64 = 10.0;
/// And a class's first symbol and each later one, so that two plain rules beat one that mixes them.
const SYMBOL_BITS: [f64; 2] = [1.0, 3.0];
/// Those of a loop, of the sink and of another state. Where the traces cannot tell, a rule is thus strict.
const TARGET_BITS: [f64; 3] = [1.0, 2.0, 3.0];

/// Each template that is small enough, with a symbol for each of its roles.
pub(super) static TEMPLATES: LazyLock<Vec<Draft>> = LazyLock::new(|| {
    let drafts = Rule::templates().filter_map(|(roles, rule)| Draft::of_rule(&rule, roles));
    drafts.collect()
});

/// Their columns and accepting states, however their states are numbered.
static SHAPES: LazyLock<HashSet<(u64, u8)>> = LazyLock::new(|| {
    let both = TEMPLATES
        .iter()
        .flat_map(|draft| [draft.renumbered(), draft.clone()]);
    both.map(|draft| draft.census().shape()).collect()
});

#[inline]
pub(super) const fn next(column: Column, state: u8) -> u8 {
    (column | SINK << (2 * SINK)) >> (2 * state) & 3
}

fn column(target: impl Fn(u8) -> u8) -> Column {
    (0..SINK).map(|state| target(state) << (2 * state)).sum()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Draft {
    pub columns: Vec<Column>,
    /// A bit for each state in which a trace may end.
    pub accepting: u8,
}

/// All that a rule's bits depend on.
pub(super) struct Census {
    /// How many symbols have each column.
    pub sizes: [u16; COLUMNS],
    accepting: u8,
}

impl Draft {
    /// One lane's likeliest transitions. Where it may end is left to the traces.
    pub fn of_lane(lanes: &Lanes, lane: usize, symbols: usize) -> Self {
        let own = |symbol| column(|state| lanes.target(lane, state.into(), symbol) as u8);
        Self {
            columns: (0..symbols as Symbol).map(own).collect(),
            accepting: (1 << LIVE) - 1,
        }
    }

    /// `None` if it has too many states.
    pub fn of_rule(rule: &Rule, symbols: usize) -> Option<Self> {
        let is_live = |&state: &u8| Some(state) != rule.dead_state();
        let live = Vec::from_iter((0..rule.state_count() as u8).filter(is_live));
        let target = |symbol, state: u8| {
            live.get(usize::from(state)).map_or(state, |&own| {
                let target = rule.next(own, symbol);
                live.binary_search(&target).map_or(SINK, |at| at as u8)
            })
        };
        (1..=LIVE).contains(&live.len()).then(|| Self {
            columns: (0..symbols as Symbol)
                .map(|symbol| column(|state| target(symbol, state)))
                .collect(),
            accepting: (0..)
                .zip(&live)
                .map(|(at, &own)| u8::from(rule.may_end(own)) << at)
                .sum(),
        })
    }

    pub fn rule(&self) -> Rule {
        let row = |state| (0..COLUMNS as Column).map(move |column| next(column, state).into());
        let table = Table::new(COLUMNS, (0..=SINK).flat_map(row));
        let classes = Vec::from_iter(self.columns.iter().map(|&column| Symbol::from(column)));
        let accepting = (0..=SINK).map(|state| self.may_end(state)).collect();
        Rule::new(&classes, table, accepting).expect("a draft is complete")
    }

    /// The same language with no more states than it needs, and loops in the others.
    pub fn tidied(&self) -> Self {
        Self::of_rule(&self.rule(), self.columns.len()).unwrap_or_else(|| self.clone())
    }

    /// With the two later states exchanged.
    fn renumbered(&self) -> Self {
        let other = |state: u8| [0, 2, 1, SINK][usize::from(state)];
        let exchanged = |&own: &Column| column(|state| other(next(own, other(state))));
        Self {
            columns: self.columns.iter().map(exchanged).collect(),
            accepting: (0..SINK)
                .map(|state| u8::from(self.may_end(other(state))) << state)
                .sum(),
        }
    }

    #[inline]
    pub fn end(&self, word: &[Symbol]) -> u8 {
        (word.iter()).fold(0, |state, &symbol| {
            next(self.columns[usize::from(symbol)], state)
        })
    }

    #[inline]
    pub fn may_end(&self, state: u8) -> bool {
        self.accepting >> state & 1 == 1
    }

    pub fn census(&self) -> Census {
        let mut sizes = [0; COLUMNS];
        for &column in &self.columns {
            sizes[usize::from(column)] += 1;
        }
        Census {
            sizes,
            accepting: self.accepting,
        }
    }

    pub fn bits(&self) -> f64 {
        self.census().bits()
    }
}

impl Census {
    /// The rule is stated as a template, or else column by column. Then come the symbols of each class but the largest.
    pub fn bits(&self) -> f64 {
        let largest = self.largest();
        let mut left: f64 = self.classes().map(|class| f64::from(class.1)).sum();
        let mut bits = 0.0;
        for (_, size) in self.classes().filter(|class| class.0 != largest) {
            for chosen in 1..=size {
                bits += SYMBOL_BITS[usize::from(chosen > 1)] + (left / f64::from(chosen)).log2();
                left -= 1.0;
            }
        }
        // States are numbered as they are reached, so the highest target tells how many there are.
        let steps = |own| (0..SINK).map(move |from| (from, next(own, from)));
        let targets = self.classes().flat_map(|class| steps(class.0));
        let onward = targets.filter(|&(from, to)| to != from && to != SINK);
        let states = onward.map(|(_, to)| to).max().unwrap_or(0) + 1;
        let target_bits = |(from, to)| {
            TARGET_BITS[usize::from(to != from) + usize::from(to != from && to != SINK)]
        };
        let column_bits =
            |own| COLUMN_BITS + steps(own).take(states.into()).map(target_bits).sum::<f64>();
        let stated = self
            .classes()
            .filter(|class| (class.0, largest) != (LOOPS, LOOPS));
        let spelled_out = f64::from(states) + stated.map(|class| column_bits(class.0)).sum::<f64>();
        match self.is_template() {
            // A little of that breaks the tie between templates, towards the stricter.
            true => bits + 1.0 + (SHAPES.len() as f64).log2() + 1e-3 * spelled_out,
            false => bits + spelled_out,
        }
    }

    pub fn is_template(&self) -> bool {
        SHAPES.contains(&self.shape())
    }

    fn largest(&self) -> Column {
        let largest = self
            .classes()
            .max_by_key(|&(own, size)| (size, own == LOOPS));
        largest.map_or(LOOPS, |class| class.0)
    }

    fn classes(&self) -> impl Iterator<Item = (Column, u16)> {
        (0..).zip(self.sizes).filter(|class| class.1 > 0)
    }

    fn shape(&self) -> (u64, u8) {
        (
            self.classes().map(|class| 1 << class.0).sum(),
            self.accepting,
        )
    }
}
