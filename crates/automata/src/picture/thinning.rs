//! Which arrows stay when rare ones are left out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Automaton, StateId, Symbol};

/// The transitions that one arrow stands for.
pub(super) struct Bundle {
    pub source: StateId,
    /// `None` rejects for good.
    pub target: Option<usize>,
    pub symbols: Vec<Symbol>,
    pub is_guess: bool,
    pub uses: Option<u64>,
}

/// The busiest ways through an automaton. An arrow is its position among the bundles.
pub(super) struct Ways<'b> {
    bundles: &'b [Bundle],
    /// For each state, the last arrow of the way from the start whose rarest arrow is busiest.
    way_in: Vec<Option<usize>>,
    /// Likewise the first arrow of the way to an end, unless it is best to end here.
    way_on: Vec<Option<usize>>,
    /// From the start, always along the busiest arrow to a new state.
    main_path: Vec<usize>,
    /// For each symbol, its uses in all states, and the arrows that have it, busiest first.
    of_symbols: Vec<(u64, Vec<usize>)>,
}

impl<'b> Ways<'b> {
    /// `ends` has how many traces end in each state, if any may.
    pub fn new(automaton: &Automaton, bundles: &'b [Bundle], ends: &[Option<u64>]) -> Self {
        let uses = |arrow: usize| bundles[arrow].uses.unwrap_or(0);
        let (mut onward, mut back) = (vec![Vec::new(); ends.len()], vec![Vec::new(); ends.len()]);
        let mut of_symbols = vec![(0_u64, Vec::new()); automaton.alphabet().len()];
        for (arrow, bundle) in bundles.iter().enumerate() {
            let Some(target) = bundle.target else {
                continue;
            };
            onward[bundle.source.index()].push((uses(arrow), target, Some(arrow)));
            back[target].push((uses(arrow), bundle.source.index(), Some(arrow)));
            for &symbol in &bundle.symbols {
                let own = automaton.uses(bundle.source, symbol).unwrap_or(0);
                let (total, arrows) = &mut of_symbols[usize::from(symbol)];
                *total = total.saturating_add(own);
                arrows.extend((own > 0).then_some(arrow));
            }
        }
        for (symbol, (_, arrows)) in (0..).zip(&mut of_symbols) {
            arrows.sort_by_key(|&arrow| Reverse(automaton.uses(bundles[arrow].source, symbol)));
        }

        let initial = automaton.initial().index();
        let (mut main_path, mut is_passed) = (Vec::new(), vec![false; ends.len()]);
        let mut state = initial;
        loop {
            is_passed[state] = true;
            let ways = onward[state].iter().filter(|way| !is_passed[way.1]);
            let ending = ends[state].filter(|_| state != initial).unwrap_or(0);
            let Some(&(_, next, arrow)) = ways.max().filter(|way| way.0 > ending) else {
                break;
            };
            main_path.extend(arrow);
            state = next;
        }
        let endings = (0..ends.len()).filter_map(|state| Some((ends[state]?, state, None)));
        Self {
            bundles,
            way_in: busiest_tree([(0, initial, None)].into(), &onward),
            way_on: busiest_tree(endings.collect(), &back),
            main_path,
            of_symbols,
        }
    }

    /// Whether each arrow stays: those that were taken `min_count` times, the main path, an arrow for
    /// each symbol that was taken so often in all, and what joins those to the start and to an end.
    pub fn kept(&self, min_count: u64) -> Vec<bool> {
        let is_busy = |&arrow: &usize| self.bundles[arrow].uses.is_none_or(|own| own >= min_count);
        let spread_thin = (self.of_symbols.iter())
            .filter(|(total, arrows)| *total >= min_count && !arrows.iter().any(is_busy))
            .filter_map(|(_, arrows)| arrows.first());
        let mut waiting = Vec::from_iter((0..self.bundles.len()).filter(is_busy));
        waiting.extend(self.main_path.iter().chain(spread_thin));
        let mut is_kept = vec![false; self.bundles.len()];
        while let Some(arrow) = waiting.pop() {
            if !std::mem::replace(&mut is_kept[arrow], true) {
                let Bundle { source, target, .. } = self.bundles[arrow];
                for state in target.into_iter().chain([source.index()]) {
                    waiting.extend(self.way_in[state].into_iter().chain(self.way_on[state]));
                }
            }
        }
        is_kept
    }

    /// The least of 0, 1, 2, 5, 10, 20 and so on that keeps no more than `most_arrows`, or else keeps only the main path.
    pub fn min_count_for(&self, most_arrows: usize) -> u64 {
        let busiest = self.of_symbols.iter().map(|own| own.0).sum::<u64>();
        let round = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
        let fits = |&count: &u64| {
            count > busiest || self.kept(count).iter().filter(|&&own| own).count() <= most_arrows
        };
        [0].into_iter().chain(round).find(fits).unwrap_or(u64::MAX)
    }
}

/// How often it was taken, the state that it reaches, and its arrow.
type Way = (u64, usize, Option<usize>);

/// Prim's algorithm. Gives the arrow by which each state was reached.
fn busiest_tree(mut frontier: BinaryHeap<Way>, ways: &[Vec<Way>]) -> Vec<Option<usize>> {
    let mut reached = vec![None; ways.len()];
    while let Some((_, state, arrow)) = frontier.pop() {
        if reached[state].is_none() {
            reached[state] = Some(arrow);
            frontier.extend(&ways[state]);
        }
    }
    reached.into_iter().map(Option::flatten).collect()
}
