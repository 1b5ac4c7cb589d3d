//! Columns whose numbers, and not their names, show that they may count a case's events.

use std::collections::HashMap;

use super::Place;
use super::evidence::Evidence;
use super::timing::Clock;
use crate::records::Record;
use crate::roles::MAYBE_COUNTS;

impl Evidence<'_> {
    /// The sample's cases that have several records, each in the order of this column. None if a cell is no whole
    /// number, or a case has one twice.
    fn counted_by(&self, column: usize, case: &Place) -> Option<Vec<Vec<(u64, &Record)>>> {
        let mut cases = HashMap::<_, Vec<_>>::new();
        for &record in self.sample {
            let number = record.cell(column).parse().ok()?;
            cases
                .entry(case.text(record))
                .or_default()
                .push((number, record));
        }
        let mut cases = Vec::from_iter(cases.into_values().filter(|own| own.len() > 1));
        cases
            .iter_mut()
            .for_each(|own| own.sort_by_key(|own| own.0));
        let mut pairs = cases.iter().flat_map(|own| own.array_windows());
        pairs.all(|[one, next]| one.0 < next.0).then_some(cases)
    }

    /// Whether it runs 0, 1, 2… or 1, 2, 3… in each case. The sample may lack parts of a few.
    pub(super) fn has_runs(&self, column: usize, case: &Place) -> bool {
        let cases = self.counted_by(column, case).unwrap_or_default();
        let runs = cases
            .iter()
            .filter(|own| own[0].0 <= 1 && own[own.len() - 1].0 - own[0].0 == own.len() as u64 - 1);
        runs.clone().count() * 4 > cases.len() * 3 && runs.map(Vec::len).sum::<usize>() > 2
    }

    /// Whether it orders events of one time, and never contradicts the times. A number of the rows adds nothing.
    pub(super) fn breaks_ties(&self, column: usize, case: &Place, clock: &Clock) -> bool {
        let numbers = self
            .sample
            .iter()
            .map(|own| own.cell(column).parse::<u64>().ok());
        let is_named = MAYBE_COUNTS.contains(&&*self.names.simple[column]) && !numbers.is_sorted();
        if !is_named && !self.has_runs(column, case) {
            return false;
        }
        let cases = self.counted_by(column, case).unwrap_or_default();
        let time = |own: &(u64, &Record)| clock.spelling.read(&clock.text(own.1));
        let pairs = cases.iter().flat_map(|own| own.array_windows());
        let times = Vec::from_iter(pairs.filter_map(|[one, next]| time(one).zip(time(next))));
        times.iter().all(|own| own.0 <= own.1) && times.iter().any(|own| own.0 == own.1)
    }
}
