//! The picture of a flat table.

use std::collections::BTreeMap;

use super::labels::{percentage, wrapped};
use super::thinning::{Bundle, Ways};
use super::{Arrow, Node, Picture, Shape};
use crate::{Automaton, Kind, StateId, Symbol};

/// An arrow is rare if a trace is expected to take it fewer times, within so many steps.
const RARE_USES: f64 = 0.02;
const COUNTED_STEPS: usize = 1000;
/// A state that ends fewer of its traces is not drawn as an end.
const LEAST_ENDING: f64 = 0.005;
/// The widths of the least and the most used arrow.
const WIDTHS: (f64, f64) = (0.7, 4.0);

impl Automaton {
    /// Leaves out the arrows that training traces took fewer than `min_count` times, if that is known. It keeps the
    /// main path, an arrow for each symbol that was taken so often, and a way from the start and to an end for each
    /// state. An untaken transition is dashed, or left out where it has no output or next to no chance.
    ///
    /// One that [is plainer as rules](Automaton::is_plainer_as_rules) is drawn as those, unless its table is to be thinned.
    pub fn picture(&self, min_count: u64) -> Picture {
        let is_whole = min_count == 0 || self.kind() == Kind::Rules;
        if let Some(rules) = self
            .rules()
            .filter(|_| is_whole && self.is_plainer_as_rules())
        {
            return self.picture_of_rules(rules);
        }
        let visits = (self.kind() == Kind::Pdfa).then(|| self.expected_visits(COUNTED_STEPS));
        self.picture_of_table("the training traces", visits, |_| min_count)
    }

    /// Its table with the counts of these words, thinned to `most_arrows` if the main path allows. A word
    /// counts up to its first `None`, which is a symbol that the automaton lacks.
    pub fn picture_with(
        &self,
        words: impl Iterator<Item = impl Iterator<Item = Option<Symbol>>>,
        most_arrows: usize,
    ) -> Picture {
        let labels = self.outputs().len().max(1);
        let mut uses = vec![0; self.table.targets.len()];
        let mut endings = vec![0; self.state_count() * labels];
        for word in words {
            let mut state = self.initial();
            for symbol in word.map_while(|symbol| symbol) {
                if self.kind().is_stepwise() && self.is_untaken(state, symbol) {
                    break;
                }
                uses[self.edge(state, symbol)] += 1;
                state = self.next(state, symbol);
            }
            endings[state.index() * labels] += 1;
        }
        let mut counted = self.clone().with_uses(uses);
        counted.support.endings = Some(endings);
        counted.picture_of_table("these cases", None, |ways| ways.min_count_for(most_arrows))
    }

    /// The counts are `whose`. Without the expected `visits` of each state, no arrow is faded.
    fn picture_of_table(
        &self,
        whose: &str,
        visits: Option<Vec<f64>>,
        min_count: impl FnOnce(&Ways<'_>) -> u64,
    ) -> Picture {
        let is_sink = Vec::from_iter(
            self.states()
                .map(|state| state != self.initial() && self.is_rejecting_sink(state)),
        );
        let live = || self.states().filter(|state| !is_sink[state.index()]);
        let bundles = Vec::from_iter(live().flat_map(|state| self.bundles_from(state, &is_sink)));
        let entered = self.entrances();
        let ends = Vec::from_iter(self.states().map(|state| self.ends_in(state, &entered)));
        let ways = Ways::new(self, &bundles, &ends);
        let min_count = min_count(&ways);
        let (mut shown, mut hidden) = (Vec::new(), Vec::new());
        for (bundle, is_kept) in bundles.iter().zip(ways.kept(min_count)) {
            if is_kept { &mut shown } else { &mut hidden }.push(bundle);
        }

        let mut is_shown = vec![hidden.is_empty(); self.state_count()];
        is_shown[self.initial().index()] = true;
        let mut arrows = Vec::new();
        for own in shown.chunk_by(|one, next| one.source == next.source) {
            let symbols = own.iter().map(|bundle| bundle.symbols.len());
            let shows_all = symbols.sum::<usize>() == self.alphabet.len();
            for bundle in own {
                let states = bundle.target.into_iter().chain([bundle.source.index()]);
                states.for_each(|state| is_shown[state] = true);
                arrows.push(self.arrow(bundle, shows_all, visits.as_deref()));
            }
        }
        let nodes = Vec::from_iter(
            live()
                .filter(|state| is_shown[state.index()])
                .map(|state| self.node(state, entered.get(state.index()))),
        );

        let uses = |own: &[&Bundle]| {
            own.iter()
                .map(|own| own.uses.unwrap_or(0) as f64)
                .sum::<f64>()
        };
        let thinning = (!hidden.is_empty()).then(|| {
            let share = percentage(uses(&hidden) / (uses(&hidden) + uses(&shown)).max(1.0));
            let (arrows, states) = (hidden.len(), live().count() - nodes.len());
            match min_count {
                1 => format!("Hidden, as never taken: {arrows} of the arrows, and {states} of the states."),
                _ => format!("Hidden, as taken fewer than {min_count} times: {arrows} of the arrows, with {share} of the steps, and {states} of the states."),
            }
        });
        let most = arrows
            .iter()
            .filter_map(|arrow| arrow.uses)
            .max()
            .unwrap_or(0)
            .max(1);
        for arrow in &mut arrows {
            let share = arrow.uses.map(|uses| (uses as f64 / most as f64).sqrt());
            arrow.width = share.map_or(1.0, |share| WIDTHS.0 + (WIDTHS.1 - WIDTHS.0) * share);
        }

        let rejects = |state, symbol| is_sink[self.next(state, symbol).index()];
        let mut edges =
            live().flat_map(|state| self.alphabet.symbols().map(move |symbol| (state, symbol)));
        let counts = format!("A number in brackets is how often {whose} came that way.");
        let legend = [
            (
                is_sink.contains(&true) && hidden.is_empty(),
                "A double circle accepts. A symbol with no arrow rejects.",
            ),
            (
                is_sink.contains(&true) && !hidden.is_empty(),
                "A double circle accepts. A symbol with no arrow rejects, or is hidden.",
            ),
            (
                edges.any(|(state, symbol)| {
                    rejects(state, symbol) && self.is_untaken(state, symbol)
                }),
                "Some of those rejections are guesses that no trace tried.",
            ),
            (self.kind() == Kind::Mealy, "An arrow reads input / output."),
            (
                self.kind() == Kind::Pdfa,
                "Percentages are the chances of the next step.",
            ),
            (visits.is_some(), "A trace rarely takes a faded arrow."),
            (self.has_uses(), &*counts),
            (
                arrows.iter().any(|arrow| arrow.is_guess),
                "No training trace took a dashed arrow, so it is a guess.",
            ),
            (
                (shown.iter()).any(|own| own.uses.is_some_and(|uses| uses < min_count)),
                "A rare arrow stays if it joins the rest, or shows a symbol that is common in all.",
            ),
            (
                self.kind().is_stepwise() && self.untaken_count() > 0 && hidden.is_empty(),
                "An input with no arrow was never seen in that state.",
            ),
        ];
        let legend = legend
            .iter()
            .filter(|note| note.0)
            .map(|note| note.1.to_owned());
        Picture {
            initial: Some(self.initial().index()),
            legend: legend.chain(thinning.clone()).collect(),
            nodes,
            arrows,
            thinning,
            panels: Vec::new(),
        }
    }

    /// How often the training traces were in each state, if that is known. The initial one has at
    /// least those that leave it or end there.
    fn entrances(&self) -> Vec<u64> {
        let mut entered = vec![0_u64; usize::from(self.has_uses()) * self.state_count()];
        let uses = self.support.uses.as_deref().unwrap_or_default();
        for (&target, &uses) in self.table.targets.iter().zip(uses) {
            entered[target as usize] = entered[target as usize].saturating_add(uses);
        }
        if let Some(visits) = entered.get_mut(self.initial().index()) {
            let leaving = &uses[self.table.edges_from(self.table.initial)];
            let counts = (leaving.iter()).chain(self.endings(self.initial()).unwrap_or_default());
            *visits = counts
                .fold(0_u64, |sum, &count| sum.saturating_add(count))
                .max(*visits);
        }
        entered
    }

    fn node(&self, state: StateId, visits: Option<&u64>) -> Node {
        let end = self
            .probabilities(state)
            .last()
            .filter(|&&end| end >= LEAST_ENDING);
        let (shape, mut lines) = match (end, self.state_output(state)) {
            _ if self.kind() == Kind::Dfa && self.is_accepting(state) => {
                (Shape::Accepting, Vec::new())
            }
            (Some(&end), _) => (Shape::Output(0), vec![format!("end {}", percentage(end))]),
            (_, Some(output)) if !self.kind().is_binary() => {
                (Shape::Output(output), wrapped(self.outputs().name(output)))
            }
            _ => (Shape::Plain, Vec::new()),
        };
        lines.splice(..0, self.state_name(state).map(wrapped).unwrap_or_default());
        lines.extend(visits.map(|visits| format!("({visits})")));
        Node {
            state: state.index(),
            shape,
            lines,
        }
    }

    /// How many of the counted traces ended in a state, or `None` if it is no place to end.
    fn ends_in(&self, state: StateId, entered: &[u64]) -> Option<u64> {
        let uses = |symbol| self.uses(state, symbol);
        let left = (self.alphabet.symbols().filter_map(uses)).fold(0, u64::saturating_add);
        let ended = entered.get(state.index())?.saturating_sub(left);
        match self.probabilities(state).last() {
            Some(&end) => (end >= LEAST_ENDING).then_some(ended),
            None => (self.kind() != Kind::Dfa || self.is_accepting(state)).then_some(ended),
        }
    }

    fn bundles_from(&self, state: StateId, is_sink: &[bool]) -> Vec<Bundle> {
        let is_probabilistic = self.kind() == Kind::Pdfa;
        let mut bundles = BTreeMap::<_, Vec<Symbol>>::new();
        for symbol in self.alphabet.symbols() {
            let (target, is_guess) = (
                self.next(state, symbol).index(),
                self.is_untaken(state, symbol),
            );
            let is_hidden = is_guess
                && (self.kind().is_stepwise() || is_probabilistic || is_sink[target])
                || self.probabilities(state).get(usize::from(symbol)) == Some(&0.0);
            if !is_hidden {
                let target = (!is_sink[target]).then_some(target);
                bundles.entry((target, is_guess)).or_default().push(symbol);
            }
        }
        // Where most symbols are allowed, those that are not are the rule.
        let allowed = bundles.iter().filter(|(key, _)| key.0.is_some());
        if 2 * allowed.map(|(_, symbols)| symbols.len()).sum::<usize>() <= self.alphabet.len() {
            bundles.remove(&(None, false));
        }
        let bundle = |((target, is_guess), symbols): (_, Vec<Symbol>)| Bundle {
            source: state,
            target,
            is_guess,
            uses: symbols.iter().map(|&symbol| self.uses(state, symbol)).sum(),
            symbols,
        };
        bundles.into_iter().map(bundle).collect()
    }

    fn arrow(&self, bundle: &Bundle, shows_all: bool, visits: Option<&[f64]>) -> Arrow {
        let (state, symbols, uses) = (bundle.source, &bundle.symbols, bundle.uses);
        let (mut lines, is_phrase) = self.label(state, symbols, shows_all);
        lines.extend(
            uses.filter(|&uses| uses > 0)
                .map(|uses| format!("({uses})")),
        );
        let chance = |&symbol: &Symbol| self.probabilities(state)[usize::from(symbol)];
        Arrow {
            source: state.index(),
            target: bundle.target,
            lines,
            is_phrase,
            is_guess: bundle.is_guess,
            is_rare: visits.is_some_and(|visits| {
                visits[state.index()] * symbols.iter().map(chance).sum::<f64>() < RARE_USES
            }),
            uses,
            width: 1.0,
        }
    }
}
