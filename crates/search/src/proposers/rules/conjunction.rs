//! Some rules that must all hold, and how they grow: gradient descent on the traces that they still accept.

use std::sync::Arc;

use deepdfa_automata::Symbol;
use deepdfa_learner::Run;
use deepdfa_model::{InstructionSet, Lanes};
use rand::Rng;
use rand::seq::{IteratorRandom, SliceRandom};

use super::draft::Draft;
use super::examples::{Example, Examples, steps, weights};
use super::polish::{Judged, Open};
use crate::context::{STEP, Work};

/// Training takes this many batches of this size, unless that is more epochs or steps than these.
const BATCHES: usize = 300;
const BATCH: usize = 128;
const EPOCHS: usize = 60;
const MOST_TRAINED_STEPS: f32 = 2e7;
/// The weight that balancing gives the negative traces, for each of the positive.
const LEAST_NEGATIVE: f64 = 0.6;
/// Nobody would read more.
const MOST_RULES: usize = 100;
/// The work of training: for each step of a trace, and for each symbol of the alphabet in each batch.
const TRAINING_WORK: (Work, Work) = (12, 300);

#[derive(Clone)]
pub(super) struct Conjunction {
    members: Vec<Arc<Member>>,
    /// How many rules each trace breaks.
    broken: Vec<u16>,
}

struct Member {
    draft: Draft,
    /// The traces that break it.
    rejected: Vec<u32>,
}

impl Conjunction {
    /// `is_lost` says which traces are rejected whatever it does.
    pub fn new(examples: &Examples<'_>, is_lost: impl Fn(&[Symbol]) -> bool) -> Self {
        Self {
            members: Vec::new(),
            broken: examples
                .each
                .iter()
                .map(|own| is_lost(own.0).into())
                .collect(),
        }
    }

    pub fn drafts(&self) -> impl ExactSizeIterator<Item = &Draft> {
        self.members.iter().map(|member| &member.draft)
    }

    pub fn rule_bits(&self) -> f64 {
        self.drafts().map(Draft::bits).sum()
    }

    pub fn bits(&self, examples: &Examples<'_>) -> f64 {
        self.rule_bits() + examples.bits(weights(self.accepted(examples)))
    }

    pub fn accepted<'w>(&self, examples: &Examples<'w>) -> impl Iterator<Item = Example<'w>> {
        let each = examples.each.iter().zip(&self.broken);
        each.filter(|own| *own.1 == 0).map(|own| *own.0)
    }

    pub fn open<'a, 'w>(&self, examples: &'a Examples<'w>) -> Open<'a, 'w> {
        Open::new(examples, self.accepted(examples).collect())
    }

    /// Keeps a rule if it saves bits, and says whether it did.
    fn offer(
        &mut self,
        examples: &Examples<'_>,
        work: &mut Work,
        judge: impl FnOnce(&Open<'_, '_>, &mut Work) -> Judged,
    ) -> bool {
        let open = self.open(examples);
        let (without, judged) = (
            examples.bits(weights(open.each.iter().copied())),
            judge(&open, work),
        );
        let is_kept = judged.bits < without && self.members.len() < MOST_RULES;
        if is_kept {
            self.add(examples, judged.draft, work);
        }
        is_kept
    }

    pub fn add(&mut self, examples: &Examples<'_>, draft: Draft, work: &mut Work) {
        *work += STEP * steps(&examples.each);
        let each = (0..).zip(&examples.each);
        let rejected = each.filter(|(_, own)| !draft.may_end(draft.end(own.0)));
        let rejected = Vec::from_iter(rejected.map(|(index, _)| index));
        (rejected.iter()).for_each(|&index: &u32| self.broken[index as usize] += 1);
        self.members.push(Arc::new(Member { draft, rejected }));
    }

    pub fn remove(&mut self, position: usize) -> Draft {
        let member = self.members.remove(position);
        (member.rejected.iter()).for_each(|&index| self.broken[index as usize] -= 1);
        member.draft.clone()
    }

    /// Offers each rule again, given all the others.
    pub fn settle(&mut self, examples: &Examples<'_>, run: &Run<'_>, work: &mut Work) {
        for _ in (0..self.members.len()).take_while(|_| run.check().is_ok()) {
            let draft = self.remove(0);
            self.offer(examples, work, |open, work| open.polished(&draft, work));
        }
    }

    /// Forgets about this share of the rules, and returns them.
    pub fn shake(&mut self, share: f64, rng: &mut impl Rng) -> Vec<Draft> {
        let count = (share * self.members.len() as f64).ceil() as usize;
        Vec::from_iter((0..count).map(|_| self.remove(rng.random_range(0..self.members.len()))))
    }

    /// Forgets one rule that is no template, if it has any.
    pub fn forget_an_odd_one(&mut self, rng: &mut impl Rng) -> Option<Draft> {
        let odd = (self.drafts().enumerate()).filter(|own| !own.1.census().is_template());
        let (position, _) = odd.choose(rng)?;
        Some(self.remove(position))
    }

    /// Trains lanes on the traces that it accepts, and offers each. The last rules are broken by few traces, which
    /// hardly pull unless it `is_balanced`.
    pub fn grow(
        &mut self,
        examples: &Examples<'_>,
        is_balanced: bool,
        run: &Run<'_>,
        rng: &mut impl Rng,
        work: &mut Work,
    ) {
        let mut open = self.open(examples).each;
        let totals = weights(open.iter().copied());
        if totals.contains(&0.0) {
            return;
        }
        let least = f64::from(is_balanced) * LEAST_NEGATIVE;
        let pulls = [(least * totals[1] / totals[0]).max(1.0) as f32, 1.0];
        let length = steps(&open) as f32 / open.len() as f32;
        let mut lanes = Lanes::new(examples.symbols, length, InstructionSet::best(), rng);
        let by_steps = (MOST_TRAINED_STEPS / (length * BATCH.min(open.len()) as f32)) as usize;
        let (mut batches, most) = (
            0,
            BATCHES
                .min(EPOCHS * open.len().div_ceil(BATCH))
                .min(by_steps),
        );
        while batches < most {
            open.shuffle(rng);
            for batch in open.chunks(BATCH).take(most - batches) {
                if run.check().is_err() {
                    return;
                }
                *work +=
                    TRAINING_WORK.0 * steps(batch) + TRAINING_WORK.1 * examples.symbols as Work;
                lanes.step(&Vec::from_iter(batch.iter().map(|own| {
                    (own.0, own.1, pulls[usize::from(own.1)] * own.2 as f32)
                })));
                batches += 1;
            }
        }
        let drafts = (0..Lanes::COUNT).map(|lane| Draft::of_lane(&lanes, lane, examples.symbols));
        self.offer_all(examples, drafts.collect(), run, work);
    }

    /// Those that save bits as they are come first. One that is polished alone grows to fit two rules roughly, and
    /// keeps both out.
    pub fn offer_all(
        &mut self,
        examples: &Examples<'_>,
        mut drafts: Vec<Draft>,
        run: &Run<'_>,
        work: &mut Work,
    ) {
        drafts.retain(|draft| {
            !self.offer(examples, work, |open, work| {
                open.judged(draft.clone(), work)
            })
        });
        for draft in drafts.iter().take_while(|_| run.check().is_ok()) {
            self.offer(examples, work, |open, work| open.polished(draft, work));
        }
    }
}
