//! Tries the templates directly. A rule that only a few traces break gives no gradient above the noise.

use deepdfa_automata::Symbol;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::draft::{Draft, TEMPLATES};
use super::examples::{Example, steps, weights};
use super::polish::{Open, SWEEP_WORK};
use super::sweep::sweep;
use crate::context::Work;

/// They are ranked on this many traces of each label, within this much work, and so many go on.
const TRACES: usize = 250;
const MOST_WORK: Work = 300_000_000;
const BEST: usize = 12;

/// The templates over one symbol or two that seem to save most. One sweep tries every second symbol.
pub(super) fn screened(open: &Open<'_, '_>, rng: &mut impl Rng, work: &mut Work) -> Vec<Draft> {
    let (symbols, totals) = (open.examples.symbols, weights(open.each.iter().copied()));
    let mut sample = Vec::<Example<'_>>::new();
    for label in [false, true] {
        let own = Vec::from_iter(open.each.iter().filter(|own| own.1 == label));
        sample.extend(own.choose_multiple(rng, TRACES).copied());
    }
    let (sampled, alone) = (
        weights(sample.iter().copied()),
        Vec::from_iter(0..symbols as Symbol),
    );
    let templates = TEMPLATES
        .iter()
        .filter(|template| template.columns.len() <= 3);
    let mut firsts = Vec::from_iter(
        templates.flat_map(|template| (0..symbols).map(move |first| (template, first))),
    );
    firsts.shuffle(rng);
    let each_work = SWEEP_WORK.0 * steps(&sample) + 100 * symbols as Work;
    let mut found = Vec::new();
    for (template, first) in firsts.into_iter().take((MOST_WORK / each_work) as usize) {
        *work += each_work;
        let mut draft = Draft {
            columns: vec![template.columns[0]; symbols],
            accepting: template.accepting,
        };
        draft.columns[first] = template.columns[1];
        let kept = weights(
            sample
                .iter()
                .copied()
                .filter(|own| draft.may_end(draft.end(own.0))),
        );
        let mut changes = vec![(first, template.columns[1], [0.0; 2])];
        if let Some(&column) = template.columns.get(2) {
            let accepted = sweep(&draft, &alone, symbols, sample.iter().copied());
            let change = |own: [u32; _]| {
                f64::from(own[usize::from(column)])
                    - f64::from(own[usize::from(template.columns[0])])
            };
            changes = (0..symbols)
                .filter(|&second| second != first)
                .map(|second| (second, column, accepted[second].map(change)))
                .collect();
        }
        let bits = |change: [f64; 2]| {
            open.examples.bits([0, 1].map(|label| {
                (kept[label] + change[label]) * totals[label] / sampled[label].max(1.0)
            }))
        };
        let each = changes
            .into_iter()
            .map(|(symbol, column, change)| (bits(change), symbol, column));
        if let Some((bits, symbol, column)) = each.min_by(|a, b| a.0.total_cmp(&b.0)) {
            draft.columns[symbol] = column;
            found.push((bits, draft));
        }
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Those that reject the same traces would crowd out the others.
    found.dedup_by(|a, b| a.0 == b.0);
    found.into_iter().take(BEST).map(|own| own.1).collect()
}
