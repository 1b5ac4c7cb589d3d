//! Alarms as a model file has them.

use serde::{Deserialize, Serialize};

use super::tallies::{EDGE, Gram, LONGEST_CONTEXT, Map, STEP_BITS, Tallies, last_steps};
use super::*;
use crate::rules::StoredRule;
use crate::{Alphabet, AutomatonError};

/// Each list of pairs ends in a number of traces.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredAlarms {
    usual_rate: f64,
    asked_rate: Option<f64>,
    traces: u64,
    context: u32,
    /// Runs of symbols' numbers, with null for the start and the end.
    steps: Vec<(Vec<Option<Symbol>>, u64)>,
    counts: Vec<((Symbol, u32), u64)>,
    totals: Vec<(u32, u64)>,
    sets: Option<Vec<(u32, u64)>>,
    has_all_pairs: bool,
    rules: Vec<StoredRule>,
    broken: Vec<u64>,
    scores: [Ranks; SCORES],
    oddness: Ranks,
}

fn sorted<Key: Ord + Copy>(map: &Map<Key, u64>) -> Vec<(Key, u64)> {
    let mut entries = Vec::from_iter(map.iter().map(|(&key, &count)| (key, count)));
    entries.sort_unstable();
    entries
}

impl Alarms {
    pub(crate) fn stored(&self, alphabet: &Alphabet) -> StoredAlarms {
        let tallies = &self.tallies;
        let run = |gram: Gram| {
            let steps = (0..=LONGEST_CONTEXT)
                .rev()
                .map(|back| last_steps(gram >> (STEP_BITS * back), 1));
            let symbols = steps.filter(|&step| step > 0);
            symbols
                .map(|step| (step != EDGE).then(|| step as Symbol - 1))
                .collect()
        };
        StoredAlarms {
            usual_rate: self.usual_rate,
            asked_rate: self.asked_rate,
            traces: tallies.traces,
            context: tallies.context,
            steps: (sorted(&tallies.steps).into_iter())
                .map(|(gram, count)| (run(gram), count))
                .collect(),
            counts: sorted(&tallies.counts),
            totals: sorted(&tallies.totals),
            sets: tallies.sets.as_ref().map(sorted),
            has_all_pairs: tallies.has_all_pairs,
            rules: tallies.rules.stored(alphabet),
            broken: tallies.broken.clone(),
            scores: self.scores.clone(),
            oddness: self.oddness.clone(),
        }
    }
}

impl StoredAlarms {
    pub fn alarms(&self, alphabet: &Alphabet) -> Result<Alarms, AutomatonError> {
        let is_known = |&symbol: &Symbol| usize::from(symbol) < alphabet.len();
        let is_run = |run: &[Option<Symbol>]| {
            (1..=self.context as usize + 1).contains(&run.len())
                && run.iter().flatten().all(is_known)
        };
        let is_small = |count: u64| count <= self.traces && count <= u32::MAX.into();
        let is_valid = alphabet.len() <= Alarms::MAX_SYMBOLS
            && self.context <= LONGEST_CONTEXT
            && self
                .steps
                .iter()
                .all(|own| is_run(&own.0) && is_small(own.1))
            && self
                .counts
                .iter()
                .all(|own| is_known(&own.0.0) && is_small(own.1))
            && is_small(self.traces)
            && self.broken.len() == self.rules.len()
            && self
                .scores
                .iter()
                .chain([&self.oddness])
                .all(Ranks::is_valid)
            && self
                .asked_rate
                .iter()
                .chain([&self.usual_rate])
                .all(|rate| (0.0..=1.0).contains(rate));
        if !is_valid {
            return Err(AutomatonError::BadAlarms);
        }
        let rules = Rules::from_stored(&self.rules, false, alphabet)?;
        let mut tallies = Tallies::new(alphabet.len(), self.context, rules);
        for (run, count) in &self.steps {
            let steps = run
                .iter()
                .map(|own| own.map_or(EDGE, |symbol| Gram::from(symbol) + 1));
            tallies.add_step(
                steps.fold(0, |gram, step| gram << STEP_BITS | step),
                *count as i64,
            );
        }
        self.counts
            .iter()
            .for_each(|own| tallies.add_count(own.0, own.1 as i64));
        tallies.totals.extend(self.totals.iter().copied());
        (tallies.traces, tallies.broken) = (self.traces, self.broken.clone());
        tallies.sets = (self.sets.as_ref()).map(|sets| sets.iter().copied().collect());
        tallies.has_all_pairs = self.has_all_pairs;
        tallies.find_staples();
        Ok(Alarms {
            tallies,
            scores: self.scores.clone(),
            oddness: self.oddness.clone(),
            usual_rate: self.usual_rate,
            asked_rate: self.asked_rate,
        })
    }
}
