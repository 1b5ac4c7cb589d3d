//! One set of rules as it improves, round by round.

use deepdfa_automata::{Rule, Rules};
use rayon::prelude::*;

use super::conjunction::Conjunction;
use super::draft::Draft;
use super::examples::Examples;
use super::screening::screened;
use crate::code::{CONVINCING_BITS, Candidate};
use crate::context::{Context, STEP, Work};
use crate::repair::HORIZON;
use crate::standings::Standings;

/// The random streams from here on are no other proposer's.
const STREAM: u64 = 1 << 42;
/// It ends after this many rounds in a row that bring nothing: as many as it has rules while it is on course, within these
/// bounds, and otherwise the fewest.
const PATIENCE: (usize, usize) = (5, 2);
/// And after this many in all.
const MOST_ROUNDS: usize = 16;
/// To be on course it must save this share of the labels' bits. A random target yields a little to any rule.
const LEAST_SAVED: f64 = 0.1;
/// The share of the rules that is forgotten before a try that is to get out of a rut.
const SHAKEN: f64 = 0.25;

pub(super) struct Line {
    pub is_union: bool,
    conjunction: Conjunction,
    /// By the examples' own code, which rewards a rule before the others are found.
    pub bits: f64,
    /// The shortest description that it has offered, by the code of all candidates.
    pub offered_bits: f64,
    saved_bits: f64,
    last_saving: f64,
    misses: usize,
    pub rounds: usize,
}

impl Line {
    pub fn new(context: &Context<'_>, is_union: bool) -> Self {
        let examples = Examples::new(context, is_union);
        let kept = context.rules_to_keep.filter(|kept| !kept.each.is_empty());
        let is_lost = |word: &[_]| kept.is_some_and(|kept| kept.accepts(word) == is_union);
        let conjunction = Conjunction::new(&examples, is_lost);
        Self {
            is_union,
            bits: conjunction.bits(&examples),
            conjunction,
            offered_bits: context.baseline.bits,
            saved_bits: 0.0,
            last_saving: 0.0,
            misses: 0,
            rounds: 0,
        }
    }

    pub fn has_hope(&self) -> bool {
        self.misses < PATIENCE.1 && self.rounds < MOST_ROUNDS
    }

    pub fn is_improving(&self) -> bool {
        self.misses < self.rule_count().clamp(PATIENCE.1, PATIENCE.0) && self.rounds < MOST_ROUNDS
    }

    /// Whether it still improves, and fast enough to come near the best.
    pub fn is_on_course(&self, context: &Context<'_>, standings: &Standings) -> bool {
        let hope = f64::from(self.misses == 0) * HORIZON * self.last_saving;
        let labels = context.evidence.all();
        let share = (super::MOST_STEPS as f64 / labels.steps() as f64).min(1.0);
        self.is_improving()
            && (self.offered_bits - hope / share <= standings.best.bits
                || self.has_hope() && !standings.is_ahead_of(context, self.offered_bits))
            && self.saved_bits >= LEAST_SAVED * share * context.baseline.bits
    }

    /// Goes on from rules that were found elsewhere, if it can edit them all and they are shorter.
    pub fn adopt(&mut self, context: &Context<'_>, rules: &Rules, bits: f64, work: &mut Work) {
        let (examples, mut other) = (
            Examples::new(context, self.is_union),
            Self::new(context, self.is_union),
        );
        let draft = |rule| Draft::of_rule(&self.turned(rule), examples.symbols);
        let drafts = rules.each.iter().map(draft).collect::<Option<Vec<_>>>();
        for draft in drafts
            .filter(|_| rules.is_union == self.is_union)
            .into_iter()
            .flatten()
        {
            other.conjunction.add(&examples, draft, work);
        }
        if self.take(other.conjunction, &examples) {
            self.offered_bits = bits;
        }
    }

    /// Tries for better rules, twice if it `leads`, and says whether it found any.
    pub fn round(&mut self, context: &Context<'_>, leads: bool, work: &mut Work) -> bool {
        let (examples, run) = (Examples::new(context, self.is_union), context.run);
        let tries = (0..1 + usize::from(leads))
            .into_par_iter()
            .with_max_len(1)
            .map(|number| {
                let rng = &mut run
                    .rng(STREAM + (4 * self.rounds + 2 * number) as u64 + u64::from(self.is_union));
                let (mut own, mut work) = (self.conjunction.clone(), 0);
                let screens = leads && self.misses % 2 == 1;
                let mut forgotten = Vec::from_iter(
                    (screens && number > 0)
                        .then(|| own.forget_an_odd_one(rng))
                        .flatten(),
                );
                if forgotten.is_empty() && (number > 0 || self.misses > 1) {
                    forgotten = own.shake(SHAKEN, rng);
                }
                if screens {
                    let drafts = screened(&own.open(&examples), rng, &mut work);
                    own.offer_all(&examples, drafts, run, &mut work);
                } else {
                    own.grow(&examples, number == 0, run, rng, &mut work);
                }
                // They come back, for as much as the new ones have left.
                own.offer_all(&examples, forgotten, run, &mut work);
                own.settle(&examples, run, &mut work);
                (own, work)
            });
        let (tries, works): (Vec<_>, Vec<Work>) = tries.unzip();
        *work += works.iter().sum::<Work>();
        (self.rounds, self.misses) = (self.rounds + 1, self.misses + 1);
        let best = tries
            .into_iter()
            .min_by(|a, b| a.bits(&examples).total_cmp(&b.bits(&examples)));
        best.is_some_and(|best| self.take(best, &examples))
    }

    fn take(&mut self, other: Conjunction, examples: &Examples<'_>) -> bool {
        let saving = self.bits - other.bits(examples);
        if saving > CONVINCING_BITS {
            (self.misses, self.last_saving) = (0, saving);
        }
        if saving > 0.0 {
            (self.conjunction, self.bits, self.saved_bits) =
                (other, self.bits - saving, self.saved_bits + saving);
        }
        saving > 0.0
    }

    pub fn rule_count(&self) -> usize {
        self.conjunction.drafts().len()
    }

    /// With the rules that are to be kept.
    pub fn rules(&self, context: &Context<'_>) -> Rules {
        let kept = context
            .rules_to_keep
            .iter()
            .flat_map(|kept| kept.each.clone());
        let own = self
            .conjunction
            .drafts()
            .map(|draft| self.turned(&draft.rule()));
        Rules::new(kept.chain(own).collect(), self.is_union)
    }

    /// `None` if a limit on states might be passed.
    pub fn candidate(&mut self, context: &Context<'_>, work: &mut Work) -> Option<Candidate> {
        let (rules, words) = (self.rules(context), context.evidence.all());
        *work += STEP * words.steps() * rules.each.len() as Work;
        let candidate = Candidate::of_rules(rules, self.conjunction.rule_bits(), words);
        self.offered_bits = self.offered_bits.min(candidate.bits);
        match context.settings.states {
            Some(_) => candidate.with_table(),
            None => Some(candidate),
        }
    }

    /// A union's rule holds where its conjunction's does not.
    fn turned(&self, rule: &Rule) -> Rule {
        if self.is_union {
            rule.complement()
        } else {
            rule.clone()
        }
    }
}
