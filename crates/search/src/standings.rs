//! The candidates so far: which is the shortest, and who else has reached it.

use deepdfa_automata::Rules;

use crate::code::{Candidate, Statement, significant_bits};
use crate::context::{Context, Work};
use crate::disputes::{self, Clustering};
use crate::evidence::Words;

/// Attempts agree if their answers differ on at most this share of the traces.
const AGREEMENT: f64 = 0.003;
/// No more attempts are compared than this.
const MOST_FINDERS: usize = 6;
/// An automaton needs no second attempt if it saves this many bits for each of its own.
const SAVED_PER_BIT: f64 = 4.0;
/// A description lags if it saves under this share of the bits that the best does.
const LAGGING: f64 = 0.8;

/// Who found a candidate: a proposer's name, and a number for each attempt that does not share the
/// others' mistakes.
pub(crate) type Finder = (&'static str, usize);

pub(crate) struct Standings {
    /// The shortest description.
    pub best: Candidate,
    /// The shortest of those that state a table, which says what size of table the traces bear out.
    pub best_table: Candidate,
    /// The independent attempts that answer as `best` does, or nearly.
    pub finders: usize,
    /// The shortest description by an attempt that does not.
    pub rival_bits: f64,
    /// The shortest that had too many states.
    pub refused_bits: f64,
    /// The work done so far, and when the description last got much shorter.
    pub work: Work,
    pub work_at_progress: Work,
    /// The part of the work that was done in rounds of several proposers.
    pub shared_work: Work,
    /// Whether rules have come from a smaller view, where tables competed with them.
    pub has_reduced: bool,
    /// The training runs that were begun.
    pub starts: usize,
    /// Whether a search of a smaller view has already waited for something better than `best`.
    pub has_waited: bool,
    bits_at_progress: f64,
    /// The last candidate of each independent attempt that came near the best.
    near: Vec<(Finder, Candidate)>,
    /// Of the labels that `best` disputes, once it has been looked for.
    clustering: Option<Option<Clustering>>,
}

impl Standings {
    pub fn new(context: &Context<'_>) -> Self {
        let baseline = &context.baseline;
        let best = context.rules_to_keep.map_or_else(
            || baseline.clone(),
            |kept| {
                // With no rule at all, a union rejects everything.
                let is_union = if kept.each.is_empty() {
                    baseline.machine.outputs[0] == 0
                } else {
                    kept.is_union
                };
                Candidate::of_rules(
                    Rules::new(kept.each.clone(), is_union),
                    0.0,
                    context.evidence.all(),
                )
            },
        );
        Self {
            best,
            best_table: baseline.clone(),
            finders: 0,
            rival_bits: f64::INFINITY,
            refused_bits: f64::INFINITY,
            work: 0,
            work_at_progress: 0,
            shared_work: 0,
            has_reduced: false,
            starts: 0,
            has_waited: false,
            bits_at_progress: baseline.bits,
            near: Vec::new(),
            clustering: None,
        }
    }

    pub fn consider(
        &mut self,
        context: &Context<'_>,
        candidate: &Candidate,
        finder: Option<Finder>,
    ) {
        if context.rules_to_keep.is_some() && candidate.rules.is_none() {
            return;
        }
        if candidate.machine.states() > context.most_states() {
            self.refused_bits = self.refused_bits.min(candidate.bits);
            return;
        }
        if candidate.statement == Statement::Table && candidate.bits < self.best_table.bits {
            self.best_table = candidate.clone();
        }
        let mut is_news = candidate.bits < self.best.bits;
        if is_news && candidate.machine != self.best.machine {
            self.clustering = None;
            if candidate.bits < self.bits_at_progress - significant_bits(candidate.bits) {
                (self.bits_at_progress, self.work_at_progress) = (candidate.bits, self.work);
                self.has_waited = false;
            }
        }
        if is_news {
            self.best = candidate.clone();
        }
        let bits = self.best_table.bits;
        let far = bits + 0.1 * (context.baseline.bits - bits).max(30.0);
        let is_known = |(own, known): &(Finder, Candidate)| {
            Some(*own) == finder && known.bits <= candidate.bits
        };
        if let Some(finder) =
            finder.filter(|_| candidate.bits < far && !self.near.iter().any(is_known))
        {
            self.near.retain(|&(own, _)| own != finder);
            self.near.push((finder, candidate.clone()));
            is_news = true;
        }
        if is_news {
            self.near.retain(|(_, near)| near.bits < far);
            self.near.sort_by(|a, b| a.1.bits.total_cmp(&b.1.bits));
            self.near.truncate(MOST_FINDERS);
            self.compare_attempts(context.evidence.all());
        }
    }

    /// Makes a candidate the best, however long it is.
    pub fn overrule(&mut self, context: &Context<'_>, answer: Candidate) {
        if answer.machine != self.best.machine {
            (self.best, self.clustering) = (answer, None);
            self.compare_attempts(context.evidence.all());
        }
    }

    /// Whether a description of this length lags.
    pub fn is_ahead_of(&self, context: &Context<'_>, bits: f64) -> bool {
        context.baseline.bits - bits < LAGGING * (context.baseline.bits - self.best.bits)
    }

    /// Whether the best is rules, and every table lags.
    pub fn has_rules_far_ahead(&self, context: &Context<'_>) -> bool {
        !self.best.machine.has_table() && self.is_ahead_of(context, self.best_table.bits)
    }

    /// Whether the best automaton is more than one attempt's luck.
    pub fn is_confirmed(&self, context: &Context<'_>) -> bool {
        let saved = context.baseline.bits - self.best.bits;
        let is_well_paid = saved >= SAVED_PER_BIT * self.best.machine_bits;
        self.finders >= 2 || is_well_paid && !context.rewards_any_sketch()
    }

    /// What the labels that the best disputes have in common. The first call for each best looks for it.
    pub fn clustering(&mut self, words: Words<'_>) -> Option<&Clustering> {
        let look = || {
            self.work += 20 * words.steps();
            disputes::clustering(&self.best.machine, words)
        };
        self.clustering.get_or_insert_with(look).as_ref()
    }

    /// Whether those labels are already known to cluster.
    pub fn has_clustering(&self) -> bool {
        matches!(self.clustering, Some(Some(_)))
    }

    fn compare_attempts(&mut self, words: Words<'_>) {
        (self.finders, self.rival_bits) = (0, f64::INFINITY);
        for (_, near) in &self.near {
            if near.machine.disagreement(&self.best.machine, words) <= AGREEMENT {
                self.finders += 1;
            } else {
                self.rival_bits = self.rival_bits.min(near.bits);
            }
        }
    }
}
