//! The ways to come by candidates. Each takes a slice of counted work and offers what it has found.
//!
//! To add one, write a module that implements [`Proposer`], and give it a line in [`PROPOSERS`].

mod descent;
mod factors;
mod merging;
pub(crate) mod rules;

use deepdfa_learner::LearnError;

use crate::Ingredient;
use crate::code::Candidate;
use crate::context::{Context, Work};
use crate::standings::{Finder, Standings};
pub(crate) use merging::WIDE_NODE_WORK;
use merging::{Assumption, Merging};

/// Every proposer: what leaves it out, the part of a slice that it gets while it lags, and how it begins.
#[rustfmt::skip]
pub(crate) const PROPOSERS: &[Entry] = &[
    Entry { part: Ingredient::Merging, lagging_one_in: 6, begin: |context| Merging::begin(context, Assumption::Exact) },
    Entry { part: Ingredient::Merging, lagging_one_in: 6, begin: |context| Merging::begin(context, Assumption::Noisy) },
    Entry { part: Ingredient::Merging, lagging_one_in: 6, begin: |context| Merging::begin(context, Assumption::Walks) },
    Entry { part: Ingredient::Factors, lagging_one_in: 6, begin: factors::Factors::begin },
    Entry { part: Ingredient::Rules, lagging_one_in: 6, begin: rules::RuleSearch::begin },
    Entry { part: Ingredient::Descent, lagging_one_in: 2, begin: descent::Descent::begin },
];

pub(crate) struct Entry {
    pub part: Ingredient,
    pub lagging_one_in: Work,
    /// `None` if it does not serve these traces.
    pub begin: fn(&Context<'_>) -> Option<Box<dyn Proposer>>,
}

pub(crate) trait Proposer: Send {
    /// What it asks of the next round.
    fn claim(&self, context: &Context<'_>, standings: &Standings) -> Claim;

    /// Works for about `slice` on each attempt that it has under way.
    fn advance(
        &mut self,
        context: &Context<'_>,
        standings: &Standings,
        slice: Work,
    ) -> Result<Turn, LearnError>;

    /// Whether the search should not end before it has had another turn.
    fn objects_to_ending(&self, _context: &Context<'_>, _standings: &Standings) -> bool {
        false
    }
}

/// Only the proposers with the highest claim take part in a round.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    Nothing,
    Share,
    /// It is quick where it works, or far ahead, so the others should wait.
    Opening,
}

impl Claim {
    /// That of a quick proposer: the opening lasts a tenth of a second, and longer on more steps.
    fn early(context: &Context<'_>, standings: &Standings) -> Self {
        const OPENING: (Work, Work) = (100_000_000, 400);
        if standings.work < OPENING.0 + OPENING.1 * context.evidence.all().steps() {
            Self::Opening
        } else {
            Self::Share
        }
    }
}

/// What came of one slice.
#[derive(Default)]
pub(crate) struct Turn {
    pub work: Work,
    pub offers: Vec<Offer>,
    /// The training runs that it began.
    pub starts: usize,
}

pub(crate) struct Offer {
    pub candidate: Candidate,
    /// `None` if it grew out of another's candidate, and so confirms nothing.
    pub finder: Option<Finder>,
}
