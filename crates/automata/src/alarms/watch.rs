//! The scores of one trace, as its events come.

use std::cmp::Reverse;

use super::tallies::{EDGE, Gram, START, STEP_BITS, STRANGER, Tallies, last_steps};
use super::*;
use crate::StateId;

/// A trace so far. It grows with the symbols that occur in it, and not with its length.
#[derive(Debug, Clone)]
pub struct Watch {
    gram: Gram,
    counts: Vec<(Symbol, u32)>,
    rule_states: Box<[u8]>,
    /// The first three scores.
    worst: [i32; 3],
    worst_rule: u16,
    steps: u32,
    new_steps: u32,
    new_after: Option<u8>,
    /// Of all steps, and of the new ones.
    sums: [Score; 2],
    has_new_symbol: bool,
    has_stranger: bool,
    has_new_pair: bool,
    is_after_new_symbol: bool,
    has_left_the_track: bool,
    has_ended: bool,
}

/// Why a trace is an alarm. All but the last four are of its latest step.
#[derive(Debug, Clone, PartialEq)]
pub enum Sign {
    /// No normal trace has the symbol.
    NewSymbol,
    /// The automaton finds it unlikely.
    Step,
    /// It is rare or new after these symbols.
    Order {
        /// The latest last. `None` is outside the alphabet.
        after: Vec<Option<Symbol>>,
        /// Whether the trace begins with them.
        is_at_start: bool,
        /// Whether no normal trace has it.
        is_new: bool,
    },
    /// It breaks this one of the [rules](Alarms::rules), from 0.
    Rule(usize),
    /// The trace has a symbol a rare number of times.
    Count {
        /// The symbol.
        symbol: Symbol,
        /// How often.
        count: u32,
        /// The normal traces that have it as often.
        alike: u64,
        /// How often most have it.
        usual: u32,
    },
    /// So many of its steps are in no normal trace, after the same few symbols.
    NewSteps(u32),
    /// No normal trace has just its symbols. That with the rarest count is named, and whether it lacks it.
    NewSet(Symbol, bool),
    /// Its mean step is unlikely.
    Mean,
}

pub(super) struct Scores {
    pub each: [Score; SCORES],
    /// One that no normal trace has.
    pub has_new_symbol: bool,
    /// One that no other trace has, even of those that were set aside.
    pub has_stranger: bool,
    /// Of normal symbols in a row.
    pub has_new_pair: bool,
    /// Of its symbols, whatever their order and counts.
    pub is_new_set: bool,
    /// The fewest symbols after which no normal trace takes one of its steps.
    pub new_after: Option<u8>,
}

impl Alarms {
    /// A trace with no events yet.
    pub fn watch(&self) -> Watch {
        Watch::new(&self.tallies)
    }

    fn each_oddness(&self, scores: &Scores, is_among: bool) -> impl Iterator<Item = Oddness> {
        let lead = UNKNOWN_SYMBOL * Oddness::from(scores.has_stranger)
            + NEW_PAIR * Oddness::from(scores.has_new_pair)
            + NEW_SYMBOL * Oddness::from(scores.has_new_symbol)
            + NEW_SET * Oddness::from(scores.is_new_set);
        let each = self.scores.iter().zip(scores.each);
        each.map(move |(ranks, score)| lead + ranks.oddness(score, is_among))
    }

    pub(super) fn oddness_of(&self, scores: &Scores, is_among: bool) -> Oddness {
        self.each_oddness(scores, is_among).max().unwrap_or(0)
    }
}

impl Watch {
    /// A trace that takes a transition with fewer uses may have shaped the automaton, which then has no more say.
    pub const WELL_USED: u64 = 3;

    pub(super) fn new(tallies: &Tallies) -> Self {
        Self {
            gram: START,
            counts: Vec::new(),
            rule_states: tallies.rules.start(),
            worst: [0; 3],
            worst_rule: 0,
            steps: 0,
            new_steps: 0,
            new_after: None,
            sums: [0; 2],
            has_new_symbol: false,
            has_stranger: false,
            has_new_pair: false,
            is_after_new_symbol: false,
            has_left_the_track: false,
            has_ended: false,
        }
    }

    /// Takes a step out of `state`, and says why if that brings its oddness to `limit`. Panics unless the automaton has alarms.
    #[inline]
    pub fn step(
        &mut self,
        automaton: &Automaton,
        state: StateId,
        next: Next,
        limit: Oddness,
    ) -> Option<Sign> {
        let before = self.novelty();
        if !self.take(automaton, state, next) && self.steps > 1 {
            return None;
        }
        let alarms = automaton.alarms().expect("a watch is of alarms");
        let mut scores = self.scores(&alarms.tallies);
        if scores.is_new_set {
            let is_alarm = alarms.oddness_of(&scores, false) >= limit;
            scores.is_new_set = false;
            if is_alarm && alarms.oddness_of(&scores, false) < limit {
                let (symbol, count) = alarms.tallies.rarest_count(&self.counts).1;
                return Some(Sign::NewSet(symbol, count == 0));
            }
        }
        let known = if self.has_ended { SCORES } else { COUNT };
        let plainest = |scores: &Scores| {
            let each = alarms.each_oddness(scores, false).take(known).enumerate();
            // The automaton's step is plainest, and a rule says more than the rest.
            let over = each.filter(|own| own.1 >= limit).map(|own| own.0);
            over.min_by_key(|&score| (scores.each[score] == 0, score != STEP, score != RULE))
        };
        let mut score = plainest(&scores)?;
        if self.has_new_pair != before[2] {
            scores.has_new_pair = false;
            score = plainest(&scores)
                .filter(|&own| own < COUNT)
                .unwrap_or(ORDER);
        }
        Some(match self.novelty()[..2] != before[..2] {
            true => Sign::NewSymbol,
            false => self.sign(score, &alarms.tallies),
        })
    }

    fn novelty(&self) -> [bool; 3] {
        [self.has_new_symbol, self.has_stranger, self.has_new_pair]
    }

    /// Says whether a score may have risen.
    #[inline]
    pub(super) fn take(&mut self, automaton: &Automaton, state: StateId, next: Next) -> bool {
        let mut surprise = 0.0;
        if !self.has_left_the_track {
            surprise = automaton.surprise(state, next);
            self.has_left_the_track = match next {
                Next::Symbol(Some(symbol)) => {
                    (automaton.uses(state, symbol)).is_some_and(|uses| uses < Self::WELL_USED)
                }
                _ => true,
            };
        }
        let alarms = automaton.alarms().expect("a watch is of alarms");
        self.tally(&alarms.tallies, next, surprise)
    }

    /// The same, given the automaton's surprise.
    #[inline]
    pub(super) fn tally(&mut self, tallies: &Tallies, next: Next, surprise: f64) -> bool {
        let (before, rules) = ((self.worst, self.novelty()), &tallies.rules);
        let (mut is_a_rule_broken, mut step) = (false, EDGE);
        match next {
            Next::Symbol(Some(symbol)) => {
                match self.counts.binary_search_by_key(&symbol, |own| own.0) {
                    Ok(at) => self.counts[at].1 = self.counts[at].1.saturating_add(1),
                    Err(at) => self.counts.insert(at, (symbol, 1)),
                }
                is_a_rule_broken = !rules.advance(&mut self.rule_states, symbol);
                step = Gram::from(symbol) + 1;
            }
            Next::Symbol(None) => (step, self.has_stranger) = (STRANGER, true),
            Next::End => self.has_ended = true,
        }
        if is_a_rule_broken || self.has_ended {
            for ((number, rule), &state) in (0..).zip(&rules.each).zip(&self.rule_states) {
                let is_broken =
                    Some(state) == rule.dead_state() || self.has_ended && !rule.may_end(state);
                if is_broken && tallies.breach(number.into()) > self.worst[RULE].into() {
                    (self.worst[RULE], self.worst_rule) =
                        (tallies.breach(number.into()) as i32, number);
                }
            }
        }
        self.gram = self.gram << STEP_BITS | step;
        let (own, new_after) = tallies.surprise(self.gram);
        self.worst[STEP] = self.worst[STEP].max(thousandths(surprise) as i32);
        self.worst[ORDER] = self.worst[ORDER].max(own as i32);
        self.steps = self.steps.saturating_add(1);
        self.sums[0] += own;
        if let Some(context) = new_after {
            self.new_after = Some(self.new_after.unwrap_or(u8::MAX).min(context as u8));
            self.new_steps = self.new_steps.saturating_add(1);
            self.sums[1] += own;
        }
        self.has_new_pair |=
            new_after == Some(1) && tallies.has_all_pairs && !self.is_after_new_symbol;
        self.is_after_new_symbol = new_after == Some(0) && !self.has_ended;
        self.has_new_symbol |= self.is_after_new_symbol;
        self.has_ended || before != (self.worst, self.novelty())
    }

    /// Those of the whole trace are 0 until it ends, and if normal traces had the same totals.
    pub(super) fn scores(&self, tallies: &Tallies) -> Scores {
        let mut scores = [0; SCORES];
        scores[..COUNT].copy_from_slice(&self.worst.map(Score::from));
        if self.has_ended && !tallies.has_twins(&self.counts) {
            scores[COUNT] = tallies.rarest_count(&self.counts).0;
            // Finer than the rest, for a long trace with one new step.
            [scores[MEAN], scores[NEW_STEPS]] =
                self.sums.map(|sum| 100 * sum / Score::from(self.steps));
        }
        Scores {
            each: scores,
            has_new_symbol: self.has_new_symbol,
            has_stranger: self.has_stranger,
            has_new_pair: self.has_new_pair,
            is_new_set: self.has_ended && tallies.is_new_set(&self.counts),
            new_after: self.new_after,
        }
    }

    fn sign(&self, score: usize, tallies: &Tallies) -> Sign {
        match score {
            STEP => Sign::Step,
            ORDER => {
                let new_after = tallies.surprise(self.gram).1;
                let before = (1..=new_after.unwrap_or(tallies.context)).rev();
                let before = before.map(|back| last_steps(self.gram >> (STEP_BITS * back), 1));
                let symbols = before.clone().filter(|&step| step != EDGE);
                Sign::Order {
                    after: symbols
                        .map(|step| (step != STRANGER).then(|| step as Symbol - 1))
                        .collect(),
                    is_at_start: { before }.any(|step| step == EDGE),
                    is_new: new_after.is_some(),
                }
            }
            RULE if self.worst[RULE] > 0 => Sign::Rule(self.worst_rule.into()),
            COUNT => {
                let (symbol, count) = tallies.rarest_count(&self.counts).1;
                let seen = tallies.counts.keys().filter(|own| own.0 == symbol);
                let seen = seen.map(|own| own.1).chain([0]);
                let usual =
                    seen.max_by_key(|&own| (tallies.with_count((symbol, own)), Reverse(own)));
                Sign::Count {
                    symbol,
                    count,
                    alike: tallies.with_count((symbol, count)),
                    usual: usual.unwrap_or(0),
                }
            }
            NEW_STEPS => Sign::NewSteps(self.new_steps),
            _ => Sign::Mean,
        }
    }
}
