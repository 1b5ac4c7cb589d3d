//! The likelihood of [`crate::likelihood`] where there are two outputs, and only the lead of one counts.

use deepdfa_automata::Output;

use crate::MergeScore;
use crate::beam::{HOPELESS, LikelihoodScore, MOST_LOSS};

/// Past this lead a site's output is certain.
const CERTAIN: i32 = 255;

/// A label is the votes for output 1 less those for output 0.
pub(crate) struct Margins {
    /// For each margin from `-CERTAIN` on: the likelihood, over what it would be if the leader were certain.
    nats: Vec<f32>,
    nats_per_vote: f32,
    is_exact: bool,
}

impl Margins {
    /// `log_priors` are those of the true outputs.
    pub fn new(log_priors: &[f32], nats_per_vote: f32, is_exact: bool) -> Self {
        let nats = |margin: i32| {
            let leader = usize::from(margin > 0);
            let behind = log_priors[1 - leader] - nats_per_vote * margin.abs() as f32;
            libm::logf(libm::expf(log_priors[leader]) + libm::expf(behind))
        };
        Self {
            nats: (-CERTAIN..=CERTAIN).map(nats).collect(),
            nats_per_vote,
            is_exact,
        }
    }

    pub fn label(counts: impl IntoIterator<Item = (Output, u32)>) -> i16 {
        let signed = |(output, count)| i64::from(count) * (2 * i64::from(output) - 1);
        let margin: i64 = counts.into_iter().map(signed).sum();
        margin.clamp((-CERTAIN).into(), CERTAIN.into()) as i16
    }

    #[inline]
    fn nats(&self, margin: i32) -> f32 {
        self.nats[(margin + CERTAIN) as usize]
    }
}

impl MergeScore for Margins {
    type Label = i16;
    type Gain = f32;

    #[inline]
    fn join(&self, kept: i16, folded: i16) -> Option<(i16, f32)> {
        let (kept, folded) = (i32::from(kept), i32::from(folded));
        let outvoted = (kept.abs() + folded.abs() - (kept + folded).abs()) / 2;
        if self.is_exact && outvoted > 0 {
            return None;
        }
        // An exact label needs no more votes, and one that stays as it is needs no undoing.
        let joined = if self.is_exact {
            kept
        } else {
            (kept + folded).clamp(-CERTAIN, CERTAIN)
        };
        let gain = self.nats(joined)
            - self.nats(kept)
            - self.nats(folded)
            - self.nats_per_vote * outvoted as f32;
        (gain > -MOST_LOSS).then_some((joined as i16, gain))
    }

    #[inline]
    fn is_hopeless(&self, &so_far: &f32) -> bool {
        so_far < HOPELESS
    }
}

impl LikelihoodScore for Margins {}
