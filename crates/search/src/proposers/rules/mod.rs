//! A language as several small rules that all hold, or of which any does.
//!
//! Its minimal DFA is their product, which no sample shows. So the rules themselves are learned: gradient descent
//! trains [`Lanes`](deepdfa_model::Lanes) side by side, each is rounded to a [`draft`], and a [`conjunction`] keeps and
//! [`polish`]es those that save bits. A union is a conjunction that is fitted to the opposite labels.

mod conjunction;
mod draft;
mod examples;
mod fragility;
mod line;
mod polish;
mod screening;
mod sweep;

use deepdfa_automata::{Kind, Rules};
use deepdfa_learner::LearnError;
use deepdfa_model::Lanes;
use rayon::prelude::*;

use super::{Claim, Offer, Proposer, Turn};
use crate::code::{Candidate, Statement, significant_bits};
use crate::context::{Context, STEP, Work};
use crate::evidence::GLANCE;
use crate::standings::Standings;
pub(crate) use examples::MOST_STEPS;
pub(crate) use fragility::errors_if_left_out;
use line::Line;

/// Each step of training touches every symbol's matrix.
pub(crate) const MOST_SYMBOLS: usize = 1000;
/// A table of fewer states is as plain as any rules.
const LEAST_PRODUCT: usize = 6;

pub(super) struct RuleSearch {
    /// One for all the rules and one for any, unless the rules to keep have settled that.
    lines: Vec<Line>,
    /// A round cannot be paused, so the next waits until slices have paid for it, unless a line is on course.
    credit: i64,
}

impl RuleSearch {
    pub fn begin(context: &Context<'_>) -> Option<Box<dyn Proposer>> {
        let (traces, words) = (&context.evidence.traces, context.evidence.all());
        let (symbols, longest) = (
            traces.alphabet().len(),
            words.word(words.len().checked_sub(1)?).len(),
        );
        let serves = traces.kind() == Kind::Dfa
            && !traces.has_beliefs()
            && (1..=MOST_SYMBOLS).contains(&symbols)
            && (context
                .within_a_share()
                .check_memory(2 * Lanes::memory(symbols, longest)))
            .is_ok();
        let kept = context.rules_to_keep.filter(|kept| !kept.each.is_empty());
        let joins = [false, true]
            .into_iter()
            .filter(|&own| kept.is_none_or(|kept| kept.is_union == own));
        serves.then(|| {
            Box::new(Self {
                lines: joins.map(|is_union| Line::new(context, is_union)).collect(),
                credit: -((100 * STEP * words.steps().min(GLANCE)) as i64),
            }) as _
        })
    }

    fn is_new(&self) -> bool {
        self.lines.iter().all(|line| line.rounds == 0)
    }

    /// The shortest of the lines that are on course.
    fn leader(&self, context: &Context<'_>, standings: &Standings) -> Option<usize> {
        let lines =
            (0..self.lines.len()).filter(|&at| self.lines[at].is_on_course(context, standings));
        lines.min_by(|&a, &b| {
            self.lines[a]
                .offered_bits
                .total_cmp(&self.lines[b].offered_bits)
        })
    }

    /// Whether the first round is yet to come, though the best is a product or looks like one.
    fn is_owed_a_round(&self, context: &Context<'_>, best: &Candidate) -> bool {
        let is_like_a_product = best.rules.is_none()
            && best.machine.states() >= LEAST_PRODUCT
            && (best.machine.mostly_loops()
                || best.statement == Statement::Factors && best.errors > 0.0);
        self.is_new()
            && (is_like_a_product || !best.machine.has_table() || context.rules_to_keep.is_some())
    }
}

impl Proposer for RuleSearch {
    fn claim(&self, context: &Context<'_>, standings: &Standings) -> Claim {
        if standings.has_rules_far_ahead(context)
            && (self.leader(context, standings).is_some() || self.is_new())
        {
            Claim::Opening
        } else if self.lines.iter().any(Line::has_hope) {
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
        for line in &mut self.lines {
            let is_news = best.bits < line.offered_bits - significant_bits(best.bits);
            if let Some(rules) = best.rules.as_ref().filter(|_| is_news) {
                line.adopt(context, rules, best.bits, &mut turn.work);
            }
        }
        let leader = self.leader(context, standings);
        self.credit += slice as i64;
        if self.credit < 0 && leader.is_none() && !self.is_owed_a_round(context, best) {
            return Ok(turn);
        }
        let lines = self.lines.par_iter_mut().enumerate().with_max_len(1);
        let lines =
            lines.filter(|(at, line)| leader.map_or(line.has_hope(), |leader| leader == *at));
        let rounds = lines.map(|(_, line)| {
            let mut work = 0;
            let has_gained = line.round(context, leader.is_some(), &mut work);
            let candidate = has_gained
                .then(|| line.candidate(context, &mut work))
                .flatten();
            (candidate, Some(("rules", usize::from(line.is_union))), work)
        });
        for (candidate, finder, work) in rounds.collect::<Vec<_>>() {
            let candidate = candidate.unwrap_or_else(|| context.baseline.clone());
            turn.offers.push(Offer { candidate, finder });
            turn.work += work;
        }
        self.credit = -(turn.work as i64);
        Ok(turn)
    }

    fn objects_to_ending(&self, context: &Context<'_>, standings: &Standings) -> bool {
        self.leader(context, standings).is_some() || self.is_owed_a_round(context, &standings.best)
    }
}

/// The rules that best tell a log from edits of it, and their bits. Some edits break no rule, so the code for labels
/// cannot judge, and no other proposer has a part.
pub(crate) fn contrasting(context: &Context<'_>, report: impl Fn(usize)) -> (Rules, f64) {
    let mut line = Line::new(context, false);
    while line.is_improving() && context.run.check().is_ok() {
        line.round(context, true, &mut 0);
        report(line.rule_count());
    }
    (line.rules(context), line.bits)
}

/// Those of some earlier rules that the traces do not clearly contradict.
pub(crate) fn uncontradicted(context: &Context<'_>, mut rules: Rules) -> Rules {
    let examples = examples::Examples::new(context, rules.is_union);
    let bits = |rules: &Rules| {
        let kept = examples
            .each
            .iter()
            .filter(|own| rules.accepts(own.0) != rules.is_union);
        examples.bits(examples::weights(kept.copied()))
    };
    let mut least = bits(&rules);
    for position in (0..rules.each.len()).rev() {
        let mut fewer = rules.clone();
        fewer.each.remove(position);
        let own = bits(&fewer);
        if own < least - crate::code::CONVINCING_BITS {
            (rules, least) = (fewer, own);
        }
    }
    rules
}
