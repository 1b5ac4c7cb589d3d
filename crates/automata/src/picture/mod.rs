//! An automaton as people read it: parallel transitions are joined, and what explains nothing is left out.

mod dot;
mod labels;
mod mermaid;

use std::collections::BTreeMap;

use crate::{Automaton, Dfa, Kind, Output, StateId, Symbol};
pub(crate) use dot::GRAPH_NAME;
use labels::{percentage, wrapped};

/// An arrow is rare if a trace is expected to take it fewer times, within so many steps.
const RARE_USES: f64 = 0.02;
const COUNTED_STEPS: usize = 1000;
/// A state that ends fewer of its traces is not drawn as an end.
const LEAST_ENDING: f64 = 0.005;
/// The widths of the least and the most used arrow.
const WIDTHS: (f64, f64) = (0.7, 4.0);

/// The fills of states with outputs, light enough to write on and taken in turn.
const FILLS: [&str; 8] = [
    "#dcefdc", "#dbe7f6", "#fbe3cf", "#eadff3", "#f9f3c9", "#f8dcdf", "#d5eeee", "#e6e6e6",
];

/// The states and arrows to draw, in no tool's syntax.
#[derive(Debug)]
pub struct Picture {
    initial: usize,
    nodes: Vec<Node>,
    arrows: Vec<Arrow>,
    legend: Vec<String>,
    thinning: Option<String>,
}

#[derive(Debug)]
struct Node {
    state: usize,
    shape: Shape,
    /// Those under its name.
    lines: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
enum Shape {
    Plain,
    Accepting,
    /// With the number of its fill.
    Output(Output),
}

#[derive(Debug)]
struct Arrow {
    source: usize,
    /// `None` rejects for good.
    target: Option<usize>,
    lines: Vec<String>,
    /// Whether the label has words of ours, which must not be taken for a symbol.
    is_phrase: bool,
    is_guess: bool,
    is_rare: bool,
    uses: Option<u64>,
    width: f64,
}

impl Dfa {
    /// DOT for people: parallel edges are joined, and the rejecting sink is hidden.
    pub fn to_picture_dot(&self) -> String {
        self.0.to_picture_dot()
    }
}

impl Automaton {
    /// The whole [`Automaton::picture`] as DOT.
    pub fn to_picture_dot(&self) -> String {
        self.picture(0).to_dot()
    }

    /// Leaves out the arrows that training traces took fewer than `min_count` times, if that is
    /// known. An untaken transition is dashed, or left out where it has no output or next to no chance.
    pub fn picture(&self, min_count: u64) -> Picture {
        let is_probabilistic = self.kind == Kind::Pdfa;
        let visits = self.expected_visits(if is_probabilistic { COUNTED_STEPS } else { 0 });
        let is_sink = Vec::from_iter(
            self.states()
                .map(|state| state != self.initial && self.is_rejecting_sink(state)),
        );
        let live = || self.states().filter(|state| !is_sink[state.index()]);
        let arrows_from =
            |state: StateId| self.arrows_from(state, &is_sink, visits[state.index()], min_count);
        let (mut arrows, hidden): (Vec<_>, Vec<_>) = live()
            .flat_map(arrows_from)
            .partition(|arrow| arrow.uses.is_none_or(|uses| uses >= min_count));
        // A busy state stays even if every way into it is rare.
        let mut is_shown = vec![hidden.is_empty(); self.state_count()];
        let ends = arrows
            .iter()
            .flat_map(|arrow| [Some(arrow.source), arrow.target]);
        ends.flatten()
            .chain([self.initial.index()])
            .for_each(|state| is_shown[state] = true);
        let entered = self.entrances();
        let nodes = Vec::from_iter(
            live()
                .filter(|state| is_shown[state.index()])
                .map(|state| self.node(state, entered.get(state.index()))),
        );

        let uses =
            |arrows: &[Arrow]| arrows.iter().filter_map(|arrow| arrow.uses).sum::<u64>() as f64;
        let thinning = (!hidden.is_empty()).then(|| {
            let share = percentage(uses(&hidden) / (uses(&hidden) + uses(&arrows)).max(1.0));
            let (arrows, states) = (hidden.len(), live().count() - nodes.len());
            format!("Hidden, as taken fewer than {min_count} times: {arrows} of the arrows, with {share} of the steps, and {states} of the states.")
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
            (self.kind == Kind::Mealy, "An arrow reads input / output."),
            (
                is_probabilistic,
                "Percentages are the chances of the next step. A trace rarely takes a faded arrow.",
            ),
            (
                self.has_uses(),
                "A number in brackets is how often the training traces came that way.",
            ),
            (
                arrows.iter().any(|arrow| arrow.is_guess),
                "No trace took a dashed arrow, so it is a guess.",
            ),
            (
                self.kind.is_stepwise() && self.untaken_count() > 0 && hidden.is_empty(),
                "An input with no arrow was never seen in that state.",
            ),
        ];
        let legend = legend
            .iter()
            .filter(|note| note.0)
            .map(|note| note.1.to_owned());
        Picture {
            initial: self.initial.index(),
            legend: legend.chain(thinning.clone()).collect(),
            nodes,
            arrows,
            thinning,
        }
    }

    /// How often the training traces were in each state, if that is known. The initial one has at
    /// least those that leave it or end there.
    fn entrances(&self) -> Vec<u64> {
        let mut entered = vec![0_u64; usize::from(self.has_uses()) * self.state_count()];
        for (target, &uses) in self.transitions.iter().zip(&self.uses) {
            entered[target.index()] = entered[target.index()].saturating_add(uses);
        }
        if let Some(visits) = entered.get_mut(self.initial.index()) {
            let counts = self
                .row(&self.uses, self.initial)
                .iter()
                .chain(self.row(&self.endings, self.initial));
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
            _ if self.kind == Kind::Dfa && self.is_accepting(state) => {
                (Shape::Accepting, Vec::new())
            }
            (Some(&end), _) => (Shape::Output(0), vec![format!("end {}", percentage(end))]),
            (_, Some(output)) if !self.kind.is_binary() => {
                (Shape::Output(output), wrapped(self.outputs.name(output)))
            }
            _ => (Shape::Plain, Vec::new()),
        };
        lines.extend(visits.map(|visits| format!("({visits})")));
        Node {
            state: state.index(),
            shape,
            lines,
        }
    }

    fn arrows_from(
        &self,
        state: StateId,
        is_sink: &[bool],
        visits: f64,
        min_count: u64,
    ) -> Vec<Arrow> {
        let is_probabilistic = self.kind == Kind::Pdfa;
        let mut bundles = BTreeMap::<_, Vec<Symbol>>::new();
        for symbol in self.alphabet.symbols() {
            let (target, is_guess) = (
                self.next(state, symbol).index(),
                self.is_untaken(state, symbol),
            );
            let is_hidden = is_guess
                && (self.kind.is_stepwise() || is_probabilistic || is_sink[target])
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
        let uses = |symbols: &[Symbol]| -> Option<u64> {
            symbols.iter().map(|&symbol| self.uses(state, symbol)).sum()
        };
        let shown = bundles
            .values()
            .filter(|symbols| uses(symbols).is_none_or(|uses| uses >= min_count));
        let shows_all = shown.map(Vec::len).sum::<usize>() == self.alphabet.len();
        let arrow = |((target, is_guess), symbols): (_, Vec<Symbol>)| {
            let (mut lines, is_phrase) = self.label(state, &symbols, shows_all);
            let uses = uses(&symbols);
            lines.extend(
                uses.filter(|&uses| uses > 0)
                    .map(|uses| format!("({uses})")),
            );
            let chance = |&symbol: &Symbol| self.probabilities(state)[usize::from(symbol)];
            Arrow {
                source: state.index(),
                is_rare: is_probabilistic
                    && visits * symbols.iter().map(chance).sum::<f64>() < RARE_USES,
                target,
                lines,
                is_phrase,
                is_guess,
                uses,
                width: 1.0,
            }
        };
        bundles.into_iter().map(arrow).collect()
    }
}

impl Picture {
    /// How many arrows it has.
    pub fn arrow_count(&self) -> usize {
        self.arrows.len()
    }

    /// A sentence on what was left out for being rare, if anything was.
    pub fn thinning(&self) -> Option<&str> {
        self.thinning.as_deref()
    }
}
