//! Factors that add up a weight for each step, round a cycle.
//!
//! The weight belongs to an edge of a carrier: one state, a clock, or the product so far. So a check
//! digit is a counter modulo 2 and one modulo 5, each on a clock.
//!
//! The traces of one class then share a linear equation, modulo a prime, in how often they take each edge.
//! It is solved on a few traces and edges at a time, drawn at random until they are free of wrong labels, as in
//! information-set decoding (Prange, 1962).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use deepdfa_automata::{Symbol, Table};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;

use super::equations::{inverse, solutions};
use super::glance::Glance;
use super::product::{Factor, Product};
use crate::code::adaptive_bits;
use crate::context::{Context, STEP, Work};
use crate::evidence::GLANCE;

const PRIMES: [u16; 6] = [2, 3, 5, 7, 11, 13];
/// The weights that a prime shows are also tried modulo its multiples, up to this.
const MOST_MODULUS: u16 = 32;
/// Equations are ranked on this many traces.
const TRACES: usize = 1000;
/// With more unknowns, no draw would be free of wrong labels.
const MOST_UNKNOWNS: usize = 160;
/// A draw has this many more equations than unknowns, so that chance seldom solves it.
const SPARE_EQUATIONS: usize = 2;

/// The best counter, if any tells something. More `effort` tries longer clocks and more draws.
pub(super) fn best(
    context: &Context<'_>,
    product: &Product,
    effort: usize,
    stream: u64,
) -> (Vec<Factor>, Work) {
    let (words, symbols) = (
        context.evidence.all(),
        context.baseline.machine.table.symbols,
    );
    let indices = (0..words.len()).step_by(words.len().div_ceil(TRACES).max(1));
    let glance = Glance::new(context, &product.groups, indices.collect());
    let clock = |states| {
        Table::new(
            symbols,
            (0..states * symbols).map(|edge| (edge / symbols + 1) % states),
        )
    };
    let longest = (2 + effort / 2).min(PRIMES[PRIMES.len() - 1].into());
    let mut carriers = Vec::from_iter((1..=longest).map(clock));
    let so_far = product
        .table(MOST_UNKNOWNS.pow(2) / 16)
        .map(|(table, _)| table);
    carriers.extend(so_far.filter(|table| !carriers.contains(table)));
    carriers.retain(|carrier| carrier.states() == 1 || carrier.targets.len() <= MOST_UNKNOWNS);

    let glanced = words.steps().min(GLANCE);
    let budget = effort as Work * 25 * STEP * glanced / (carriers.len() * PRIMES.len()) as Work;
    let search = |(number, carrier): (usize, &Table)| {
        let (counts, rng) = (
            Counts::new(context, &glance, carrier),
            &mut context.run.rng(stream + number as u64),
        );
        let primes = PRIMES
            .into_iter()
            .take_while(|_| context.run.check().is_ok());
        let best = primes.filter_map(|prime| counts.best_equation(prime, budget, rng));
        let best = best.flat_map(|(_, counter)| counts.at_multiples(counter));
        let best = best.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((best.0, best.1.factor(carrier, carriers.len())))
    };
    let found: Vec<_> = carriers.par_iter().enumerate().filter_map(search).collect();
    let best = found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    let counting =
        2 * STEP * words.steps() * glance.indices.len() as Work / words.len().max(1) as Work;
    let work = carriers.len() as Work * (counting + PRIMES.len() as Work * budget);
    (Vec::from_iter(best.map(|(_, factor)| factor)), work)
}

#[derive(Clone)]
struct Counter {
    modulus: u16,
    /// Edges of the carrier, each with a weight that is not 0.
    weights: Vec<(usize, u16)>,
    /// If set, the sum says something only of traces that end in this state of the carrier.
    end: Option<u32>,
}

impl Counter {
    /// Which edges have a weight, what that is, and the end.
    fn bits(&self, carrier: &Table) -> f64 {
        let (weighted, edges) = (self.weights.len() as f64, carrier.targets.len() as f64);
        adaptive_bits(&[weighted, edges - weighted])
            + weighted * f64::from(self.modulus - 1).log2()
            + (carrier.states() as f64 + 1.0).log2()
    }

    fn answer(&self, state: u32, sum: u16) -> u32 {
        match self.end {
            Some(end) if end != state => self.modulus.into(),
            _ => sum.into(),
        }
    }

    fn factor(&self, carrier: &Table, carriers: usize) -> Factor {
        let mut weights = vec![0; carrier.targets.len()];
        self.weights
            .iter()
            .for_each(|&(edge, weight)| weights[edge] = weight);
        let next = |&(state, sum): &(u32, u16), symbol: Symbol| {
            let edge = carrier.edge(state, symbol);
            (carrier.targets[edge], (sum + weights[edge]) % self.modulus)
        };
        let reached = Table::reached_from((carrier.initial, 0), carrier.symbols, usize::MAX, next);
        let (table, states) = reached.expect("there is no limit");
        Factor {
            table,
            answers: states
                .iter()
                .map(|&(state, sum)| self.answer(state, sum))
                .collect(),
            bits: 1.0 + (carriers as f64 * f64::from(MOST_MODULUS)).log2() + self.bits(carrier),
        }
    }
}

/// How often each trace of a glance takes each edge of a carrier.
struct Counts<'a> {
    glance: &'a Glance,
    carrier: &'a Table,
    /// The busiest edges, each with a count for every trace.
    edges: Vec<(usize, Vec<u32>)>,
    ends: Vec<u32>,
    pools: Vec<Pool>,
}

/// The traces of one cell that a draw is from: all, or those that end in one state of the carrier.
struct Pool {
    traces: Vec<usize>,
    end: Option<u32>,
    weight: f64,
}

impl<'a> Counts<'a> {
    fn new(context: &Context<'_>, glance: &'a Glance, carrier: &'a Table) -> Self {
        let (words, traces) = (context.evidence.all(), glance.indices.len());
        let mut uses = vec![0; carrier.targets.len()];
        for &index in &glance.indices {
            carrier.walk(words.word(index), |edge| uses[edge] += 1);
        }
        let mut busiest = Vec::from_iter((0..uses.len()).filter(|&edge| uses[edge] > 0));
        busiest.sort_by_key(|&edge| Reverse::<u64>(uses[edge]));
        busiest.truncate(MOST_UNKNOWNS);
        let mut columns = vec![Vec::new(); uses.len()];
        busiest
            .iter()
            .for_each(|&edge| columns[edge] = vec![0; traces]);
        let end = |(trace, &index): (usize, &usize)| {
            carrier.walk(words.word(index), |edge| {
                columns[edge]
                    .get_mut(trace)
                    .into_iter()
                    .for_each(|count| *count += 1);
            })
        };
        let ends = Vec::from_iter(glance.indices.iter().enumerate().map(end));
        let mut pools = BTreeMap::<_, Vec<_>>::new();
        for (trace, (&cell, &end)) in glance.cells.iter().zip(&ends).enumerate() {
            pools.entry((cell, None)).or_default().push(trace);
            if carrier.states() > 1 {
                pools.entry((cell, Some(end))).or_default().push(trace);
            }
        }
        // A group with hardly any other label has nothing left to explain.
        let weighted = |((cell, end), traces): ((u32, _), Vec<_>)| {
            let first = cell as usize - cell as usize % glance.choices;
            let group: u32 = glance.totals[first..][..glance.choices].iter().sum();
            let others = 1.0 - f64::from(glance.totals[cell as usize]) / f64::from(group);
            let weight = others * traces.len() as f64;
            Pool {
                traces,
                end,
                weight,
            }
        };
        let pools = pools.into_iter().map(weighted).collect();
        let column = |edge| (edge, std::mem::take(&mut columns[edge]));
        let edges = busiest.into_iter().map(column).collect();
        Self {
            glance,
            carrier,
            edges,
            ends,
            pools,
        }
    }

    /// The counter that leaves the fewest bits, with those. Draws of few edges and of all get equal work.
    fn best_equation(
        &self,
        prime: u16,
        budget: Work,
        rng: &mut impl Rng,
    ) -> Option<(f64, Counter)> {
        let (glance, traces) = (self.glance, self.ends.len());
        let residues = |(_, counts): &(usize, Vec<u32>)| {
            Vec::from_iter(counts.iter().map(|&count| remainder(count, prime)))
        };
        let columns = Vec::from_iter(self.edges.iter().map(residues));
        let mut order = Vec::from_iter(0..columns.len());
        let sizes = [3, 12, MOST_UNKNOWNS].map(|size| size.min(columns.len()));
        let (mut spent, mut best) = ([0; 3], None::<(f64, Counter)>);
        while let Some(size) = (0..sizes.len()).find(|&size| 3 * spent[size] < budget) {
            let unknowns = &*order.partial_shuffle(rng, sizes[size]).0;
            let pool = self.pools.choose_weighted(rng, |pool| pool.weight).ok()?;
            let rows = pool
                .traces
                .choose_multiple(rng, unknowns.len() + SPARE_EQUATIONS);
            let rows = Vec::from_iter(rows.copied());
            let equation = |&trace: &usize| {
                let counts = unknowns.iter().map(|&column| columns[column][trace]);
                Vec::from_iter([1].into_iter().chain(counts))
            };
            spent[size] += (100 * rows.len() + rows.len().pow(3) / 8) as Work;
            for solution in solutions(rows.iter().map(equation).collect(), prime) {
                let terms = unknowns.iter().copied().zip(solution[1..].iter().copied());
                let terms = Vec::from_iter(terms.filter(|&(_, weight)| weight != 0));
                let mut sums = vec![0; traces];
                for &(column, weight) in &terms {
                    let pairs = sums.iter_mut().zip(&columns[column]);
                    pairs.for_each(|(sum, count)| *sum += weight * count);
                }
                spent[size] += (traces * (3 + terms.len() / 8)) as Work;
                let counter = Counter {
                    modulus: prime,
                    weights: terms
                        .iter()
                        .map(|&(column, w)| (self.edges[column].0, w))
                        .collect(),
                    end: pool.end,
                };
                let bits = self.label_bits(&counter, &sums) + counter.bits(self.carrier);
                if bits
                    < best
                        .as_ref()
                        .map_or(glance.bits(&glance.totals), |best| best.0)
                {
                    best = Some((bits, counter));
                }
            }
        }
        best
    }

    /// The counter at each multiple of its modulus that the labels go round, with the bits that it leaves.
    /// The first weight becomes 1, and the others stay as near 0 as they can.
    fn at_multiples(&self, counter: Counter) -> Vec<(f64, Counter)> {
        let (prime, first) = (counter.modulus, counter.weights.first());
        let scale = inverse(first.map_or(1, |first| first.1), prime);
        let signed =
            |weight: u16| i64::from((weight * scale + prime / 2) % prime) - i64::from(prime / 2);
        let weights = counter.weights.iter().map(|&(edge, weight)| match prime {
            2 => (edge, 1),
            _ => (edge, signed(weight)),
        });
        let mut sums = vec![0; self.ends.len()];
        for (edge, weight) in weights.clone() {
            let counts = self
                .edges
                .iter()
                .find(|own| own.0 == edge)
                .expect("it was drawn");
            (sums.iter_mut().zip(&counts.1))
                .for_each(|(sum, &count)| *sum += weight * i64::from(count));
        }
        let totals = Totals::new(self.glance, &sums);
        let at = |modulus: u16| {
            let reduced = |number: i64| number.rem_euclid(modulus.into()) as u16;
            let weights = weights
                .clone()
                .map(|(edge, weight)| (edge, reduced(weight)))
                .collect();
            let wider = Counter {
                modulus,
                weights,
                ..counter
            };
            let bits = self.label_bits(&wider, &Vec::from_iter(sums.iter().copied().map(reduced)));
            (totals.go_round(modulus, bits)).then(|| (bits + wider.bits(self.carrier), wider))
        };
        (prime..=MOST_MODULUS)
            .step_by(prime.into())
            .filter_map(at)
            .collect()
    }

    fn label_bits(&self, counter: &Counter, sums: &[u16]) -> f64 {
        let cells = self.glance.totals.len();
        let mut counts = vec![0; (usize::from(counter.modulus) + 1) * cells];
        for ((&sum, &end), &cell) in sums.iter().zip(&self.ends).zip(&self.glance.cells) {
            let answer = counter.answer(end, remainder(sum.into(), counter.modulus));
            counts[answer as usize * cells + cell as usize] += 1;
        }
        self.glance.fitted_bits(&counts)
    }
}

#[inline]
fn remainder(number: u32, modulus: u16) -> u16 {
    (number % u32::from(modulus)) as u16
}

/// What the labels are at each value of a sum that is not yet reduced.
struct Totals {
    /// For each label, the sums at which it is clearly commoner than elsewhere.
    favoured: Vec<Vec<i64>>,
    /// The bits of the labels, halfway between knowing the sum and not.
    halfway: f64,
}

impl Totals {
    fn new(glance: &Glance, sums: &[i64]) -> Self {
        let mut at = BTreeMap::<_, Vec<u32>>::new();
        for (&sum, &cell) in sums.iter().zip(&glance.cells) {
            at.entry(sum)
                .or_insert_with(|| vec![0; glance.totals.len()])[cell as usize] += 1;
        }
        let of =
            |counts: &[u32], label| counts[label..].iter().step_by(glance.choices).sum::<u32>();
        let favoured = |label| {
            let is_favoured = |counts: &[u32]| {
                let (own, all) = (of(counts, label), counts.iter().sum::<u32>());
                own > 2 && own * sums.len() as u32 > all * of(&glance.totals, label)
            };
            at.iter()
                .filter(|(_, counts)| is_favoured(counts))
                .map(|(&sum, _)| sum)
                .collect()
        };
        let known = glance.fitted_bits(&at.values().flatten().copied().collect::<Vec<_>>());
        Self {
            favoured: (0..glance.choices).map(favoured).collect(),
            halfway: (known + glance.bits(&glance.totals)) / 2.0,
        }
    }

    /// Whether two labels each come round again, and the remainder, which leaves `bits`, tells most of
    /// what the sum does. Otherwise a cycle would stand in for a threshold, and be wrong on longer traces.
    fn go_round(&self, modulus: u16, bits: f64) -> bool {
        let recurs = |sums: &&Vec<i64>| {
            let remainders =
                BTreeSet::from_iter(sums.iter().map(|sum| sum.rem_euclid(modulus.into())));
            remainders.len() < sums.len()
        };
        bits < self.halfway && self.favoured.iter().filter(recurs).count() >= 2
    }
}
