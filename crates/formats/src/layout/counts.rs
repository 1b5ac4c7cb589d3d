//! Columns whose numbers, and not their names, show that they may order a case's events.

use std::collections::HashMap;

use super::Place;
use super::evidence::Evidence;
use super::timing::{Basis, Clock};
use crate::cells::names::is_blank;
use crate::cells::time::{Spelling, is_since_epoch};
use crate::records::Record;
use crate::roles::{MAYBE_COUNTS, Role};

/// The latest of a log's first times as a multiple of the earliest: about a year later.
const WIDEST_TIMES: f64 = 1.02;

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

    /// Whether it is named as a symbol's code may be, and each symbol has one value in it.
    pub(super) fn codes_symbols(&self, column: usize) -> bool {
        let (name, mut codes) = (&self.names.simple[column], HashMap::new());
        let is_named = name.ends_with("id")
            || name.ends_with("code")
            || matches!(&**name, "eventnum" | "eventidx");
        is_named
            && !name.starts_with("step")
            && !name.starts_with("seq")
            && self.place(Role::Symbol).is_ok_and(|symbol| {
                self.sample.iter().all(|record| {
                    let code = record.cell(column);
                    *codes.entry(symbol.text(record)).or_insert(code) == code
                })
            })
    }

    /// Whether most cases have one value in their first record, as they would not if the rows were shuffled.
    pub(super) fn begins_alike(&self, column: usize, case: &Place) -> bool {
        let backwards = self.sample.iter().rev();
        let firsts =
            HashMap::<_, _>::from_iter(backwards.map(|own| (case.text(own), own.cell(column))));
        let mut counts = HashMap::<_, usize>::new();
        firsts
            .values()
            .for_each(|&own| *counts.entry(own).or_default() += 1);
        counts.values().any(|count| count * 4 > firsts.len() * 3)
    }

    /// Whether its numbers are as large as the seconds since 1970, and as close together as a log's times. Sizes and ids spread.
    pub(super) fn is_like_times(&self, column: usize) -> bool {
        let cells = self.sample.iter().map(|record| record.cell(column));
        let times = cells
            .filter(|text| !is_blank(text))
            .map(|text| Spelling::Number.read(text));
        let times = Vec::from_iter(times.map(|own| own.filter(|&own| is_since_epoch(own))));
        match (times.iter().min(), times.iter().max()) {
            (Some(&Some(first)), Some(&Some(last))) => {
                first < last && last.as_secs_f64() < WIDEST_TIMES * first.as_secs_f64()
            }
            _ => false,
        }
    }

    /// Whether it runs 0, 1, 2… or 1, 2, 3… in each case. The sample may lack parts of a few.
    pub(super) fn has_runs(&self, column: usize, case: &Place) -> bool {
        let cases = self.counted_by(column, case).unwrap_or_default();
        let runs = cases
            .iter()
            .filter(|own| own[0].0 <= 1 && own[own.len() - 1].0 - own[0].0 == own.len() as u64 - 1);
        runs.clone().count() * 4 > cases.len() * 3 && runs.map(Vec::len).sum::<usize>() > 2
    }

    /// How surely it orders events of one time, if it never contradicts the times. A number of the rows adds nothing.
    pub(super) fn breaks_ties(&self, column: usize, case: &Place, clock: &Clock) -> Option<Basis> {
        let numbers = self
            .sample
            .iter()
            .map(|own| own.cell(column).parse::<u64>().ok());
        let is_named = MAYBE_COUNTS.contains(&&*self.names.simple[column]) && !numbers.is_sorted();
        let has_runs = self.has_runs(column, case);
        if !is_named && !has_runs {
            return None;
        }
        let cases = self.counted_by(column, case).unwrap_or_default();
        let time = |own: &(u64, &Record)| clock.spelling.read(&clock.text(own.1));
        let pairs = cases.iter().flat_map(|own| own.array_windows());
        let times = Vec::from_iter(pairs.filter_map(|[one, next]| time(one).zip(time(next))));
        let fits = times.iter().all(|own| own.0 <= own.1) && times.iter().any(|own| own.0 == own.1);
        // Times that all tie bear nothing out.
        let is_sure = is_named && has_runs || times.iter().any(|own| own.0 < own.1);
        fits.then_some(if is_sure { Basis::Count } else { Basis::Unsure })
    }
}
