//! The smallest automaton that fits every trace, by colouring the prefix tree with a SAT solver
//! (Heule and Verwer, 2010), as DFA-Inductor does.

mod conflicts;
mod formula;
mod solver;
mod symmetry;

use deepdfa_automata::Automaton;
use deepdfa_datasets::Traces;
use deepdfa_learner::{
    Conclusion, LearnError, Learned, Learner, Progress, Run, SettingError, require_both_classes,
    training_set,
};
use deepdfa_merging::prefix_tree::{NodeId, PrefixTree, ROOT};
use serde::{Deserialize, Serialize};

use conflicts::Conflicts;
use formula::Formula;

/// The tree, and the tables over its nodes that are kept outside the solver.
const BYTES_PER_NODE: usize = 48;

/// How many misclassified traces join the formula after each hypothesis.
const COUNTEREXAMPLES_PER_ROUND: usize = 10;

/// Exact identification: no automaton with fewer states fits every trace.
#[derive(Debug, Clone)]
pub struct Sat {
    settings: SatSettings,
}

/// The settings of [`Sat`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct SatSettings {
    /// How the question is put to the solver. Each gives the same number of states.
    pub encoding: SatEncoding,
    /// The most states to try before giving [`LearnError::NoFit`].
    pub max_states: Option<usize>,
}

/// How [`Sat`] writes its formula.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SatEncoding {
    /// Every trace at once, with states in any order.
    Naive,
    /// Every trace at once, with states in breadth-first order, as the paper runs DFA-Inductor.
    BreadthFirst,
    /// Breadth-first order, and only those traces that some hypothesis got wrong.
    #[default]
    CounterexampleGuided,
}

/// What a run of [`Sat`] did.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct SatReport {
    /// The number of states that was tried first.
    pub lower_bound: usize,
    /// The calls to the solver, over all numbers of states.
    pub solver_calls: usize,
    /// The distinct words in the last formula.
    pub words_used: usize,
    /// The variables of the last formula.
    pub variables: usize,
    /// The clauses of the last formula.
    pub clauses: usize,
    /// Whether beliefs were rounded to symbols.
    pub rounded_beliefs: bool,
}

impl Conclusion for SatReport {
    fn ending(&self) -> String {
        "every trace fits, and no smaller automaton does that".to_owned()
    }
}

impl Sat {
    /// Checks the settings.
    pub fn new(settings: SatSettings) -> Result<Self, SettingError> {
        if let Some(states) = settings.max_states {
            SettingError::check("max_states", states, 1..=usize::MAX)?;
        }
        Ok(Self { settings })
    }
}

impl Learner for Sat {
    type Report = SatReport;

    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<SatReport>, LearnError> {
        require_both_classes(traces)?;
        let traces = &*training_set(traces)?;
        let encoding = self.settings.encoding;
        let tree = PrefixTree::new(traces, BYTES_PER_NODE, run)?;
        let conflicts = Conflicts::find(&tree, run)?;
        let words = words_by_length(&tree);
        let mut used = match encoding {
            SatEncoding::CounterexampleGuided => {
                &words[..words.len().min(COUNTEREXAMPLES_PER_ROUND)]
            }
            SatEncoding::Naive | SatEncoding::BreadthFirst => &words,
        }
        .to_vec();
        let mut report = SatReport {
            // Both classes occur, so one state is too few.
            lower_bound: conflicts.clique_size().max(2),
            rounded_beliefs: traces.has_beliefs(),
            ..SatReport::default()
        };

        let max_states = self.settings.max_states.unwrap_or(Automaton::MAX_STATES);
        for states in report.lower_bound..=max_states {
            let mut formula = Formula::new(&tree, &conflicts, traces.alphabet(), states, run)?;
            formula.add_words(&used)?;
            if encoding != SatEncoding::Naive {
                formula.require_breadth_first_order()?;
            }
            loop {
                let detail = format!("{} of {} words", used.len(), words.len());
                run.report(Progress::new("state", states, None, detail));
                report.solver_calls += 1;
                let Some(dfa) = formula.solve()? else { break };
                let wrong = misclassified(&dfa, &tree, &words);
                if wrong.is_empty() {
                    report.words_used = used.len();
                    (report.variables, report.clauses) = formula.variables_and_clauses();
                    return Ok(Learned::new(&dfa, traces, report));
                }
                formula.add_words(&wrong)?;
                used.extend(wrong);
            }
        }
        Err(LearnError::NoFit { states: max_states })
    }
}

/// The labelled nodes, shortest first. Short counterexamples add the fewest clauses.
fn words_by_length(tree: &PrefixTree) -> Vec<NodeId> {
    let mut depths = vec![0_u32; tree.nodes.len()];
    for node in 1..depths.len() {
        depths[node] = depths[tree.parents[node] as usize] + 1;
    }
    let nodes = ROOT..depths.len() as NodeId;
    let mut words: Vec<_> = nodes
        .filter(|&n| tree.nodes[n as usize].label.is_some())
        .collect();
    words.sort_by_key(|&word| depths[word as usize]);
    words
}

/// The first few words that the automaton gets wrong.
fn misclassified(dfa: &Automaton, tree: &PrefixTree, words: &[NodeId]) -> Vec<NodeId> {
    let mut states = vec![dfa.initial(); tree.nodes.len()];
    for node in 1..states.len() {
        states[node] = dfa.next(states[tree.parents[node] as usize], tree.nodes[node].symbol);
    }
    let wrong = words.iter().copied().filter(|&word| {
        tree.nodes[word as usize].label != Some(dfa.is_accepting(states[word as usize]))
    });
    wrong.take(COUNTEREXAMPLES_PER_ROUND).collect()
}
