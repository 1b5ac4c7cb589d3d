//! Runs of symbols that disputed traces share.

use deepdfa_automata::Symbol;

use super::nats_apart;
use crate::evidence::Words;

const LONGEST_RUN: usize = 8;
/// A run is followed up only if this many disputed traces have it.
const LEAST_DISPUTED: f64 = 3.0;
const MOST_RUNS: usize = 1 << 20;

/// The run that best sets disputed traces apart, and its evidence less that of having tried so many.
/// `outcomes` has each trace's stratum, and whether it is disputed. Each side is thinned to about `steps`.
pub(crate) fn likeliest_run(
    words: Words<'_>,
    outcomes: &[(usize, bool)],
    steps: u64,
) -> Option<(f64, Vec<Symbol>)> {
    let mut strata = Vec::<[Vec<&[Symbol]>; 2]>::new();
    for (index, &(stratum, is_wrong)) in outcomes.iter().enumerate() {
        strata.resize(strata.len().max(stratum + 1), Default::default());
        strata[stratum][usize::from(is_wrong)].push(words.word(index));
    }
    let symbols = words.traces().alphabet().len();
    let each = strata
        .into_iter()
        .filter_map(|sides| likeliest_among(sides.map(|side| thinned(side, steps)), symbols));
    each.max_by(|a, b| a.0.total_cmp(&b.0))
}

fn thinned(words: Vec<&[Symbol]>, most: u64) -> Vec<&[Symbol]> {
    let steps: usize = words.iter().map(|word| word.len()).sum();
    words
        .into_iter()
        .step_by(1 + steps / most as usize)
        .collect()
}

/// Grows runs a symbol at a time, keeping for each position the run that starts there.
fn likeliest_among(sides: [Vec<&[Symbol]>; 2], symbols: usize) -> Option<(f64, Vec<Symbol>)> {
    let all = [0, 1].map(|side| sides[side].len() as f64);
    let traces = || (0..2).flat_map(|side| sides[side].iter().map(move |&word| (side, word)));
    // Each position where a run that is followed starts, with that run's number.
    let mut starts = Vec::from_iter(
        traces().map(|(_, word)| Vec::from_iter((0..word.len() as u32).map(|at| (at, 0_u32)))),
    );
    let (mut runs, mut tried, mut best) = (vec![Vec::new()], 0, None::<(f64, Vec<Symbol>)>);
    for length in 0..LONGEST_RUN {
        if all[1] < LEAST_DISPUTED || runs.is_empty() || runs.len() * symbols > MOST_RUNS {
            break;
        }
        let mut counts = vec![([0.0; 2], usize::MAX); runs.len() * symbols];
        for (trace, ((side, word), starts)) in traces().zip(&mut starts).enumerate() {
            starts.retain_mut(|(at, run)| {
                let Some(&next) = word.get(*at as usize + length) else {
                    return false;
                };
                *run = *run * symbols as u32 + u32::from(next);
                let (counts, last_trace) = &mut counts[*run as usize];
                counts[side] += f64::from(std::mem::replace(last_trace, trace) != trace);
                true
            });
        }
        let (mut longer, mut numbers) = (Vec::new(), vec![None; counts.len()]);
        for (code, &(counts, _)) in counts.iter().enumerate() {
            tried += usize::from(counts[0] + counts[1] >= LEAST_DISPUTED);
            if counts[1] < LEAST_DISPUTED {
                continue;
            }
            let run = [&runs[code / symbols][..], &[(code % symbols) as Symbol]].concat();
            let nats = nats_apart(counts, all);
            let is_commoner = counts[1] * all[0] > counts[0] * all[1];
            if is_commoner && best.as_ref().is_none_or(|best| nats > best.0) {
                best = Some((nats, run.clone()));
            }
            numbers[code] = Some(longer.len() as u32);
            longer.push(run);
        }
        for starts in &mut starts {
            starts.retain_mut(|(_, run)| {
                numbers[*run as usize].map(|number| *run = number).is_some()
            });
        }
        runs = longer;
    }
    best.map(|(nats, run)| (nats - libm::log(tried as f64), run))
}
