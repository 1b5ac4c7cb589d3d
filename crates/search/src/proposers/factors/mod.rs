//! The best so far, times a small automaton.
//!
//! Languages that people write are several small rules, and one symbol anywhere in a trace can change a
//! rule's answer. Neither a gradient nor a merge leads towards those. So factors are looked for directly,
//! among the two sorts into which any automaton decomposes (Krohn and Rhodes, 1965): [`counters`], which
//! go round a cycle, and [`patterns`], which never do. A [`Product`](product::Product) keeps those that save bits.

mod counters;
mod equations;
mod glance;
mod line;
mod pattern;
mod patterns;
mod product;

use deepdfa_learner::LearnError;

use super::{Claim, Offer, Proposer, Turn};
use crate::code::{Candidate, Statement, significant_bits};
use crate::context::{Context, STEP, Work};
use crate::evidence::GLANCE;
use crate::standings::Standings;
use line::{Line, MOST_FAILURES};
use patterns::{Aim, DOUBT_WEIGHT};

/// Its tables have an entry for each pair of classes.
const MOST_CLASSES: usize = 32;
/// The random streams from here on are not those of the starts.
const STREAM: u64 = 1 << 41;

pub(super) struct Factors {
    /// One line grows from a single state. Once that has halved the bits, another does so by exact patterns.
    own: Line,
    exact: Line,
    /// One grows from the best automaton.
    borrowed: Option<Line>,
    attempts: u64,
    /// An attempt cannot be paused, so the next waits until slices have paid for it, unless it is on course.
    credit: i64,
}

impl Factors {
    pub fn begin(context: &Context<'_>) -> Option<Box<dyn Proposer>> {
        let glance = context.evidence.all().steps().min(GLANCE);
        let serves =
            context.has_labels() && glance > 0 && context.baseline.machine.choices <= MOST_CLASSES;
        serves.then(|| {
            Box::new(Self {
                own: Line::new(&context.baseline, Aim::Telling, context),
                exact: Line::new(&context.baseline, Aim::Exact, context),
                borrowed: None,
                attempts: 0,
                credit: -((50 * STEP * glance) as i64),
            }) as _
        })
    }

    /// Whether it is the exact line's turn. A count or much noise leaves it nothing to find.
    fn wants_exact(&self, context: &Context<'_>, best: &Candidate) -> bool {
        2.0 * self.own.product.bits() < context.baseline.bits
            && DOUBT_WEIGHT * best.errors < context.baseline.errors
            && self.exact.is_on_course(best.bits)
    }

    /// Whether the best automaton leaves errors, and is news to both lines.
    fn has_new_root(&self, best: &Candidate) -> bool {
        let is_new = |line: &Line| best.bits < line.offered_bits - significant_bits(best.bits);
        best.errors > 0.0
            && best.machine.has_table()
            && is_new(&self.own)
            && self.borrowed.as_ref().is_none_or(is_new)
    }
}

impl Proposer for Factors {
    fn claim(&self, context: &Context<'_>, standings: &Standings) -> Claim {
        let lines = [Some(&self.own), self.borrowed.as_ref()];
        let has_hope = lines
            .into_iter()
            .flatten()
            .any(|line| line.failures() < MOST_FAILURES);
        if self.own.is_on_course(standings.best.bits) {
            Claim::early(context, standings)
        } else if has_hope
            || self.wants_exact(context, &standings.best)
            || self.has_new_root(&standings.best)
        {
            Claim::Share
        } else {
            Claim::Nothing
        }
    }

    fn advance(
        &mut self,
        context: &Context<'_>,
        standings: &Standings,
        slice: Work,
    ) -> Result<Turn, LearnError> {
        let (mut turn, best) = (Turn::default(), &standings.best);
        let is_exact = !self.own.is_on_course(best.bits) && self.wants_exact(context, best);
        let is_on_course = is_exact || self.own.is_on_course(best.bits);
        self.credit += slice as i64;
        if self.credit < 0 && !(is_on_course && self.attempts > 0) {
            return Ok(turn);
        }
        if !is_on_course && self.has_new_root(best) {
            self.borrowed = Some(Line::new(best, Aim::Telling, context));
        }
        let is_spent = self.own.failures() >= MOST_FAILURES;
        let takes_turn = !is_on_course && (is_spent || self.attempts % 2 == 1);
        let (line, finder) = match &mut self.borrowed {
            _ if is_exact => (&mut self.exact, Some(("factors", 0))),
            Some(line) if takes_turn && line.failures() < MOST_FAILURES => (line, None),
            _ => (&mut self.own, Some(("factors", 0))),
        };
        let stream = STREAM + (self.attempts << 8);
        let candidate = line.attempt(context, standings.best_table.bits, stream, &mut turn.work);
        let candidate = candidate.unwrap_or_else(|| context.baseline.clone());
        turn.offers.push(Offer { candidate, finder });
        (self.attempts, self.credit) = (self.attempts + 1, -(turn.work as i64));
        Ok(turn)
    }

    /// A table has to guess the edges that few traces take, where factors would not.
    fn objects_to_ending(&self, context: &Context<'_>, standings: &Standings) -> bool {
        let best = &standings.best;
        let is_open = || {
            best.errors > 0.0
                || best.statement == Statement::Factors
                || best.machine.thin_edges(context.evidence.all()) > 0
        };
        !standings.has_waited
            && (self.wants_exact(context, best) || self.own.is_on_course(best.bits) && is_open())
    }
}
