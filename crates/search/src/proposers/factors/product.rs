//! An automaton times some factors, stated as those and not as its table.
//!
//! The traces fall into groups, each with its own shares of the labels. A factor divides every group
//! by its answer, and the parts whose labels are alike are joined again. So a factor earns its place as
//! soon as it tells something, even if no group's commonest label changes yet.

use std::f64::consts::LN_2;
use std::sync::Arc;

use deepdfa_automata::{Kind, Output, Rule, Rules, Symbol, Table};

use crate::code::{
    Candidate, MOST_PRODUCT_EDGES, PRODUCT_FLAG_BITS, Statement, adaptive_bits, on_beliefs,
};
use crate::context::Context;
use crate::emission::Tally;
use crate::evidence::Words;

/// A small automaton with an answer in each state.
pub(super) struct Factor {
    pub table: Table,
    pub answers: Vec<u32>,
    pub bits: f64,
}

/// A factor with its answer for each trace.
struct Applied {
    factor: Factor,
    of_trace: Vec<u32>,
    choices: usize,
}

#[derive(Clone)]
pub(super) struct Product {
    /// The first is the automaton that it grew from, with its outputs for answers.
    factors: Vec<Arc<Applied>>,
    pub groups: Groups,
}

#[derive(Clone)]
pub(super) struct Groups {
    pub of_trace: Vec<u32>,
    pub count: usize,
    pub tally: Tally,
    /// For each factor, the group that each earlier group and answer lead to.
    joins: Vec<Vec<u32>>,
    /// Of the factors and the joins, and of the labels.
    own_bits: f64,
    label_bits: f64,
}

impl Applied {
    fn new(factor: Factor, words: Words<'_>) -> Arc<Self> {
        let answer = |index| factor.answers[factor.table.walk(words.word(index), |_| {}) as usize];
        Arc::new(Self {
            of_trace: (0..words.len()).map(answer).collect(),
            choices: factor
                .answers
                .iter()
                .max()
                .map_or(1, |&last| last as usize + 1),
            factor,
        })
    }
}

impl Product {
    pub fn new(root: &Candidate, context: &Context<'_>) -> Self {
        let factor = Factor {
            table: root.machine.table.clone(),
            answers: root
                .machine
                .outputs
                .iter()
                .copied()
                .map(u32::from)
                .collect(),
            bits: root.machine_bits,
        };
        Self::of(vec![Applied::new(factor, context.evidence.all())], context)
    }

    fn of(factors: Vec<Arc<Applied>>, context: &Context<'_>) -> Self {
        let groups = Groups::of(&factors, context);
        Self { factors, groups }
    }

    pub fn bits(&self) -> f64 {
        self.groups.bits()
    }

    /// The factors beside the automaton that it grew from.
    pub fn added(&self) -> usize {
        self.factors.len() - 1
    }

    /// Without one of those, counted from 1.
    pub fn without(&self, factor: usize, context: &Context<'_>) -> Self {
        let fewer = [&self.factors[..factor], &self.factors[factor + 1..]].concat();
        Self::of(fewer, context)
    }

    /// With each of these factors that saves bits, the best first, and without any that they make needless.
    /// A factor that fits several rules roughly may save most, and the exact ones then replace it.
    pub fn times(mut self, offered: Vec<Factor>, context: &Context<'_>) -> Self {
        let applied = |factor| Applied::new(factor, context.evidence.all());
        let mut offered = Vec::from_iter(offered.into_iter().map(applied));
        while context.run.check().is_ok() {
            let with = |factor: &Arc<Applied>| {
                let mut larger = self.clone();
                larger.factors.push(factor.clone());
                larger.groups.divide(factor, context);
                larger.pruned(context)
            };
            let each = offered.iter().map(with).enumerate();
            let shortest = each.min_by(|a, b| a.1.bits().total_cmp(&b.1.bits()));
            let Some((chosen, shortest)) = shortest.filter(|own| own.1.bits() < self.bits()) else {
                break;
            };
            offered.remove(chosen);
            self = shortest;
        }
        self
    }

    /// Without the earlier factors that the last has made needless.
    fn pruned(mut self, context: &Context<'_>) -> Self {
        for spare in (1..self.added())
            .rev()
            .take_while(|_| context.run.check().is_ok())
        {
            let fewer = self.without(spare, context);
            if fewer.bits() < self.bits() {
                self = fewer;
            }
        }
        self
    }

    /// The smallest table that tells the groups apart, and each state's group, unless that is too large.
    pub fn table(&self, most_edges: usize) -> Option<(Table, Vec<u32>)> {
        let symbols = self.factors[0].factor.table.symbols;
        let (mut table, mut of_state) = (Table::one_state(symbols), vec![0]);
        for (applied, joins) in self.factors.iter().zip(&self.groups.joins) {
            let factor = &applied.factor;
            let next = |&(earlier, own): &(u32, u32), symbol| {
                (table.next(earlier, symbol), factor.table.next(own, symbol))
            };
            let start = (table.initial, factor.table.initial);
            let (both, pairs) =
                Table::reached_from(start, symbols, most_edges / symbols.max(1), next)?;
            let group = |state: u32| {
                let (earlier, own) = pairs[state as usize];
                let cell = of_state[earlier as usize] as usize * applied.choices;
                joins[cell + factor.answers[own as usize] as usize]
            };
            let (smallest, kept) = both.minimized(group);
            (table, of_state) = (smallest, kept.into_iter().map(group).collect());
        }
        Some((table, of_state))
    }

    /// Each group has its commonest label.
    pub fn candidate(&self, context: &Context<'_>) -> Option<Candidate> {
        let words = context.evidence.all();
        // Beliefs run every edge at every step.
        let most_edges = match words.traces().has_beliefs() {
            true => MOST_PRODUCT_EDGES.isqrt(),
            false => MOST_PRODUCT_EDGES,
        };
        let (table, of_state) = self.table(most_edges)?;
        let label = |&group: &u32| self.groups.tally.plurality(group as usize, 0);
        let machine = context
            .baseline
            .machine
            .with(table, of_state.iter().map(label).collect());
        let candidate = match words.traces().has_beliefs() {
            true => on_beliefs(&machine, words),
            false => Candidate::as_it_is(&machine, words),
        };
        let output_bits = self.groups.count as f64 * (machine.choices as f64).log2();
        let bits = PRODUCT_FLAG_BITS + self.groups.own_bits + output_bits;
        let candidate = candidate.stated_as(Statement::Factors, bits);
        let rules = [false, true]
            .into_iter()
            .find_map(|is_union| self.as_rules(&candidate, is_union, context));
        Some(Candidate {
            rules: rules.map(Arc::new),
            ..candidate
        })
    }

    /// The factors as rules, if its DFA asks no more than that all of them hold, or any.
    fn as_rules(
        &self,
        candidate: &Candidate,
        is_union: bool,
        context: &Context<'_>,
    ) -> Option<Rules> {
        let (machine, factors) = (&candidate.machine, &self.factors[1..]);
        let is_whole =
            self.factors[0].factor.answers.len() == 1 && !context.evidence.traces.has_beliefs();
        if machine.kind != Kind::Dfa || !is_whole {
            return None;
        }
        let label = |&group: &u32| self.groups.tally.plurality(group as usize, 0) == 1;
        let symbols = Vec::from_iter(0..machine.table.symbols as Symbol);
        // An answer that an accepted trace has breaks no rule. In a union, one that a rejected trace has keeps none.
        let rule = |applied: &Arc<Applied>| {
            let mut is_kept = vec![is_union; applied.choices];
            let traces = applied.of_trace.iter().zip(&self.groups.of_trace);
            traces
                .filter(|own| label(own.1) != is_union)
                .for_each(|own| is_kept[*own.0 as usize] = !is_union);
            let accepting = applied
                .factor
                .answers
                .iter()
                .map(|&answer| is_kept[answer as usize]);
            Rule::new(&symbols, applied.factor.table.clone(), accepting.collect()).ok()
        };
        let rules = Rules::new(factors.iter().map(rule).collect::<Option<_>>()?, is_union);
        let (table, accepting) = rules.product(
            symbols.len(),
            2 * machine.table.targets.len() + 4 * symbols.len(),
        )?;
        (machine.with(table, accepting.into_iter().map(Into::into).collect()) == *machine)
            .then_some(rules)
    }
}

impl Groups {
    fn of(factors: &[Arc<Applied>], context: &Context<'_>) -> Self {
        let (words, labels) = (context.evidence.all(), context.baseline.machine.choices);
        let mut groups = Self {
            of_trace: vec![0; words.len()],
            count: 1,
            tally: Tally::new(1, labels),
            joins: Vec::new(),
            own_bits: 0.0,
            label_bits: 0.0,
        };
        factors
            .iter()
            .for_each(|factor| groups.divide(factor, context));
        groups
    }

    fn bits(&self) -> f64 {
        self.own_bits + self.label_bits
    }

    fn divide(&mut self, applied: &Applied, context: &Context<'_>) {
        let (words, labels) = (context.evidence.all(), context.baseline.machine.choices);
        let cells = self.count * applied.choices;
        let mut tally = Tally::new(cells, labels);
        for (index, (group, answer)) in self.of_trace.iter_mut().zip(&applied.of_trace).enumerate()
        {
            *group = *group * applied.choices as u32 + answer;
            tally.add(
                *group as usize,
                words.observed(index)[0],
                words.weight(index).into(),
            );
        }
        let parts = alike(&tally, cells);
        let mut joins = vec![None; cells];
        self.tally = Tally::new(parts.len(), labels);
        for (group, part) in parts.iter().enumerate() {
            part.cells
                .iter()
                .for_each(|&cell| joins[cell] = Some(group as u32));
            for (label, &weight) in part.weights.iter().enumerate() {
                self.tally.add(group, Some(label as Output), weight as i64);
            }
        }
        // An answer that no trace of a group gives changes nothing: it goes with most of that group.
        let of_most = |cell: usize| {
            let siblings = (cell - cell % applied.choices..).take(applied.choices);
            joins[siblings.max_by_key(|&cell| tally.at(cell).iter().sum::<u64>())?]
        };
        let joins =
            Vec::from_iter((0..cells).map(|cell| joins[cell].or(of_most(cell)).unwrap_or(0)));
        self.of_trace
            .iter_mut()
            .for_each(|cell| *cell = joins[*cell as usize]);
        self.count = parts.len();
        // The first factor's answers are its groups. Later ones have a bit to announce them, and any
        // numbering of their groups is the same.
        let groups = self.count as f64;
        let join_bits = 1.0 + cells as f64 * groups.log2() - libm::lgamma(groups + 1.0) / LN_2;
        self.own_bits += applied.factor.bits + f64::from(!self.joins.is_empty()) * join_bits;
        self.label_bits = parts.iter().map(|part| part.bits).sum();
        self.joins.push(joins);
    }
}

/// Some cells, taken as one group.
struct Part {
    cells: Vec<usize>,
    weights: Vec<f64>,
    bits: f64,
}

impl Part {
    fn new(cells: Vec<usize>, weights: Vec<f64>) -> Self {
        Self {
            cells,
            bits: adaptive_bits(&weights),
            weights,
        }
    }

    fn mean_label(&self) -> f64 {
        let labels = (0..)
            .zip(&self.weights)
            .map(|(label, weight)| f64::from(label) * weight);
        labels.sum::<f64>() / self.weights.iter().sum::<f64>()
    }

    fn with(&self, other: &Self) -> Self {
        let sums = self.weights.iter().zip(&other.weights).map(|(a, b)| a + b);
        Self::new([&self.cells[..], &other.cells].concat(), sums.collect())
    }
}

/// The cells that some trace is in. They are put in order of their labels, and neighbours are joined
/// while that saves bits.
fn alike(tally: &Tally, cells: usize) -> Vec<Part> {
    let seen = (0..cells).filter(|&cell| tally.at(cell).iter().any(|&weight| weight > 0));
    let part = |cell| {
        Part::new(
            vec![cell],
            tally.at(cell).iter().map(|&w| w as f64).collect(),
        )
    };
    let mut parts = Vec::from_iter(seen.map(part));
    parts.sort_by(|a, b| a.mean_label().total_cmp(&b.mean_label()));
    let loss = |pair: &[Part]| pair[0].with(&pair[1]).bits - pair[0].bits - pair[1].bits;
    let mut losses = Vec::from_iter(parts.windows(2).map(loss));
    while let Some(first) = (0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b]))
        && losses[first] < cells as f64 * (parts.len() as f64 / losses.len() as f64).log2()
    {
        parts[first] = parts[first].with(&parts[first + 1]);
        parts.remove(first + 1);
        losses.remove(first);
        for next in first.saturating_sub(1)..losses.len().min(first + 1) {
            losses[next] = loss(&parts[next..]);
        }
    }
    parts
}
