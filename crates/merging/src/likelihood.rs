//! The evidence for a merge when any output may be wrong.
//!
//! A site has one true output. Each observation is that with chance `1 - noise`, and otherwise any
//! other. The true output is drawn from a prior, so that agreeing on the usual one is little
//! evidence: without that, a server that mostly stays silent merges into one state.

use deepdfa_automata::{Output, Symbol};

use crate::MergeScore;
use crate::beam::{LikelihoodScore, MOST_LOSS};
use crate::margin::Margins;

/// What was seen at one site. Outputs beyond the two commonest hardly move its likelihood.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Votes {
    /// Which prior it has.
    group: Symbol,
    /// The commonest first. A count of 0 is no output.
    leaders: [(Output, u32); 2],
    /// The logarithm of its likelihood, less what it would be if every observation were wrong.
    nats: f32,
}

impl Votes {
    pub fn leader(self) -> Output {
        self.leaders[0].0
    }
}

pub(crate) struct Likelihood {
    outputs: usize,
    /// At `group * outputs + output`.
    log_priors: Vec<f32>,
    /// What each observation adds to the log odds of its own output.
    nats_per_vote: f32,
    /// With no noise at all, any disagreement is a conflict.
    is_exact: bool,
    on_transitions: bool,
}

impl Likelihood {
    /// `seen` counts each group's outputs, noise included.
    pub fn new(seen: &[f64], outputs: usize, noise: f64, on_transitions: bool) -> Self {
        const LEAST_NOISE: f64 = 1e-4;
        let each_wrong = noise.max(LEAST_NOISE) / (outputs - 1) as f64;
        let log_priors = seen.chunks(outputs).flat_map(|counts| {
            let total: f64 = counts.iter().sum();
            // A true output that few traces reach may hide under the noise.
            let least = 0.5 + 0.01 * total / outputs as f64;
            let weights = counts
                .iter()
                .map(move |count| (count - each_wrong * total).max(least));
            let sum: f64 = weights.clone().sum();
            weights.map(move |weight| (weight / sum).ln() as f32)
        });
        Self {
            outputs,
            log_priors: log_priors.collect(),
            nats_per_vote: ((1.0 - noise) / each_wrong).ln() as f32,
            is_exact: noise == 0.0,
            on_transitions,
        }
    }

    /// The same score in a quicker form, if there are two outputs and one prior.
    pub fn by_margins(&self) -> Option<Margins> {
        (self.log_priors.len() == 2 && !self.on_transitions)
            .then(|| Margins::new(&self.log_priors, self.nats_per_vote, self.is_exact))
    }

    /// `counts` may list an output once only.
    #[inline]
    pub fn votes(&self, group: Symbol, counts: impl IntoIterator<Item = (Output, u32)>) -> Votes {
        let priors = &self.log_priors[usize::from(group) * self.outputs..][..self.outputs];
        let (mut leaders, mut odds) = ([(0, 0); 2], [f32::NEG_INFINITY; 2]);
        for (output, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            let own = priors[usize::from(output)] + self.nats_per_vote * count as f32;
            if own > odds[0] {
                (leaders, odds) = ([(output, count), leaders[0]], [own, odds[0]]);
            } else if own > odds[1] {
                (leaders[1], odds[1]) = ((output, count), own);
            }
        }
        // The outputs with no vote have nearly all the prior, and so odds of about 1 together.
        let most = odds[0].max(0.0);
        let sum: f32 = [odds[0], odds[1], 0.0]
            .iter()
            .map(|odds| (odds - most).max(-30.0).exp())
            .sum();
        Votes {
            group,
            leaders,
            nats: most + sum.ln(),
        }
    }
}

impl MergeScore for Likelihood {
    type Label = Votes;
    type Gain = f32;

    fn on_transitions(&self) -> bool {
        self.on_transitions
    }

    #[inline]
    fn join(&self, kept: Votes, folded: Votes) -> Option<(Votes, f32)> {
        if self.is_exact && kept.leader() != folded.leader() {
            return None;
        }
        let (mut ours, mut theirs) = (kept.leaders, folded.leaders);
        for (output, count) in &mut theirs {
            if let Some(same) = ours.iter_mut().find(|own| own.0 == *output && own.1 > 0) {
                same.1 += std::mem::take(count);
            }
        }
        let joined = self.votes(kept.group, ours.into_iter().chain(theirs));
        let gain = joined.nats - kept.nats - folded.nats;
        (gain > -MOST_LOSS).then_some((joined, gain))
    }
}

impl LikelihoodScore for Likelihood {}
