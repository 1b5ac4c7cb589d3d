//! One product as it grows, and how hard to look for its next factor.

use super::counters;
use super::patterns::{self, Aim};
use super::product::Product;
use crate::Ingredient;
use crate::code::Candidate;
use crate::context::{Context, STEP, Work};
use crate::repair::{HORIZON, repaired};

/// After each failure it looks four times as hard, this many times.
pub(super) const MOST_FAILURES: usize = 4;

pub(super) struct Line {
    aim: Aim,
    pub product: Product,
    /// The shortest description that it has offered or grew from.
    pub offered_bits: f64,
    /// What its last new factor saved.
    last_saving: f64,
    /// The attempts since then. They take turns: one more factor, and then a better one in the place of each.
    misses: usize,
}

impl Line {
    pub fn new(root: &Candidate, aim: Aim, context: &Context<'_>) -> Self {
        Self {
            aim,
            product: Product::new(root, context),
            offered_bits: root.bits,
            last_saving: f64::INFINITY,
            misses: 0,
        }
    }

    /// The attempts in a turn. A lone factor is already the best that there is in its place.
    fn turn(&self) -> usize {
        match self.product.added() {
            ..=1 => 1,
            factors => factors + 1,
        }
    }

    /// The whole turns that have brought nothing.
    pub fn failures(&self) -> usize {
        self.misses / self.turn()
    }

    /// Whether it still improves, and fast enough to reach this many bits.
    pub fn is_on_course(&self, goal: f64) -> bool {
        let hope = match (self.misses, self.aim) {
            (0, Aim::Telling) => HORIZON * self.last_saving,
            // Each exact pattern explains only its own traces, and the last saves most.
            (0, Aim::Exact) => HORIZON.powi(2) * self.last_saving,
            _ => 0.0,
        };
        self.failures() == 0 && self.offered_bits - hope <= goal
    }

    /// Looks for better factors, and returns what it has to offer. Repair has to be on course for `goal` bits.
    pub fn attempt(
        &mut self,
        context: &Context<'_>,
        goal: f64,
        stream: u64,
        work: &mut Work,
    ) -> Option<Candidate> {
        let replaced = self.misses % self.turn();
        let base = match replaced {
            0 => self.product.clone(),
            factor => self.product.without(factor, context),
        };
        let effort = 1 << (2 * self.failures().min(MOST_FAILURES - 1));
        let (patterns, counters) = rayon::join(
            || {
                (context.uses(Ingredient::Patterns))
                    .then(|| patterns::best(context, &base, self.aim, effort))
            },
            || {
                (context.uses(Ingredient::Counters) && self.aim == Aim::Telling)
                    .then(|| counters::best(context, &base, effort, stream))
            },
        );
        context.run.check().ok()?;
        let (bits, mut found) = (self.product.bits(), Vec::new());
        for (factors, own_work) in patterns.into_iter().chain(counters) {
            *work += own_work + factors.len() as Work * 2 * STEP * context.evidence.all().steps();
            found.extend(factors);
        }
        let divisions = found.len() * (base.added() + 2).pow(2);
        *work += 3 * STEP * (divisions * context.evidence.all().len()) as Work;
        let grown = base.times(found, context);
        if grown.bits() < bits - 1.0 {
            let candidate = grown.candidate(context);
            let offered_bits = candidate.as_ref().map_or(grown.bits(), |own| own.bits);
            // An exact fit needs no further factor, but may have better ones.
            let is_exact = candidate.as_ref().is_some_and(|own| own.errors == 0.0);
            (self.misses, self.last_saving) = (is_exact.into(), bits - grown.bits());
            (self.product, self.offered_bits) = (grown, offered_bits.min(self.offered_bits));
            return candidate;
        }
        self.misses += 1;
        // What the factors leave, edits of the table may explain.
        let has_just_stalled = self.misses == 1 && self.product.added() > 0;
        let machine = has_just_stalled
            .then(|| self.product.candidate(context))??
            .machine;
        let tabled = Candidate::scored(machine, 0.0, context.code());
        (tabled.bits < goal).then(|| repaired(context, tabled.machine, goal, work))
    }
}
