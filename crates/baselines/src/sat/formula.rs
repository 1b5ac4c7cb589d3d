//! The clauses that say "an automaton of n states fits these words".

use deepdfa_automata::{Alphabet, Automaton};
use deepdfa_learner::{Interruption, LearnError, Run};
use deepdfa_merging::prefix_tree::{NodeId, PrefixTree, ROOT};

use super::conflicts::Conflicts;
use super::solver::{Grid, Literal, Solver};
use super::{BYTES_PER_NODE, symmetry};

/// A formula for one number of states, to which words can be added between solves.
pub(super) struct Formula<'a> {
    tree: &'a PrefixTree,
    conflicts: &'a Conflicts,
    alphabet: &'a Alphabet,
    states: usize,
    solver: Solver<'a>,
    /// A row for each symbol and state, and a column for the next state.
    transitions: Grid,
    /// One row, with a column for each state.
    accepting: Grid,
    /// For each node in the formula, the variable that puts it in state 0. The others follow.
    colours: Vec<Option<Literal>>,
    has_automaton_clauses: bool,
}

impl<'a> Formula<'a> {
    /// Adds no clauses yet, so that a formula past the budget is refused before any work.
    pub(super) fn new(
        tree: &'a PrefixTree,
        conflicts: &'a Conflicts,
        alphabet: &'a Alphabet,
        states: usize,
        run: &Run<'a>,
    ) -> Result<Self, Interruption> {
        let mut solver = Solver::new(run, tree.nodes.len() * BYTES_PER_NODE);
        let rows = alphabet.len() * states;
        solver.plan_clauses(rows.saturating_mul(exactly_one_clauses(states)))?;
        Ok(Self {
            tree,
            conflicts,
            alphabet,
            states,
            transitions: solver.grid(rows, states)?,
            accepting: solver.grid(1, states)?,
            solver,
            colours: vec![None; tree.nodes.len()],
            has_automaton_clauses: false,
        })
    }

    /// Requires the labels of these nodes, having checked that their clauses fit in memory.
    pub(super) fn add_words(&mut self, words: &[NodeId]) -> Result<(), Interruption> {
        let states = self.states;
        let mut is_new = vec![false; self.colours.len()];
        for &word in words {
            let mut node = word as usize;
            // The root is its own parent, which ends the climb.
            while self.colours[node].is_none() && !is_new[node] {
                is_new[node] = true;
                node = self.tree.parents[node] as usize;
            }
        }
        let new_nodes: Vec<_> = (0..is_new.len()).filter(|&node| is_new[node]).collect();
        let is_in = |node: NodeId| is_new[node as usize] || self.colours[node as usize].is_some();
        let pairs = self.conflicts.pairs();
        let new_conflicts: Vec<_> = pairs
            .filter(|&(a, b)| is_in(a) && is_in(b) && (is_new[a as usize] || is_new[b as usize]))
            .collect();

        let per_node = exactly_one_clauses(states) + 2 * states * states;
        let others = (words.len() + new_conflicts.len()) * states;
        self.solver.plan_clauses(
            new_nodes
                .len()
                .saturating_mul(per_node)
                .saturating_add(others),
        )?;
        let colours = self.solver.grid(new_nodes.len(), states)?;

        if !std::mem::replace(&mut self.has_automaton_clauses, true) {
            for row in 0..self.alphabet.len() * states {
                self.add_exactly_one(self.transitions.at(row, 0))?;
            }
        }
        for (row, &node) in new_nodes.iter().enumerate() {
            self.colours[node] = Some(colours.at(row, 0));
            self.add_node(node as NodeId)?;
        }
        for state in 0..states {
            for &(a, b) in &new_conflicts {
                self.solver
                    .add([-self.colour(a, state), -self.colour(b, state)])?;
            }
            for &word in words {
                let is_positive = self.tree.nodes[word as usize].label == Some(true);
                let answer = self.accepting.at(0, state) * if is_positive { 1 } else { -1 };
                self.solver.add([-self.colour(word, state), answer])?;
            }
        }
        Ok(())
    }

    /// Leaves one numbering of each automaton, where there were (n - 1)!.
    pub(super) fn require_breadth_first_order(&mut self) -> Result<(), Interruption> {
        let (transitions, states) = (self.transitions, self.states);
        let transition = |symbol, from, to| transitions.at(symbol * states + from, to);
        symmetry::break_symmetry(&mut self.solver, self.alphabet.len(), states, transition)
    }

    /// An automaton that fits the words so far, if there is one.
    pub(super) fn solve(&mut self) -> Result<Option<Automaton>, LearnError> {
        if !self.solver.solve()? {
            return Ok(None);
        }
        let states = 0..self.states;
        let is_accepting = |state| self.solver.is_true(self.accepting.at(0, state));
        let accepting = states.clone().map(is_accepting).collect();
        let mut transitions = Vec::new();
        for from in states.clone() {
            for row in (0..self.alphabet.len()).map(|symbol| symbol * self.states + from) {
                let is_target = |&to: &usize| self.solver.is_true(self.transitions.at(row, to));
                transitions.extend(states.clone().find(is_target));
            }
        }
        let dfa = Automaton::dfa(self.alphabet.clone(), accepting, transitions);
        dfa.map(Some).map_err(LearnError::backend)
    }

    pub(super) fn variables_and_clauses(&self) -> (usize, usize) {
        self.solver.variables_and_clauses()
    }

    /// Ties a node's colour to its parent's through the transitions, in both directions.
    fn add_node(&mut self, node: NodeId) -> Result<(), Interruption> {
        self.add_exactly_one(self.colour(node, 0))?;
        if node == ROOT {
            return self.solver.add([self.colour(ROOT, 0)]);
        }
        let symbol = usize::from(self.tree.nodes[node as usize].symbol);
        for from in 0..self.states {
            let parent = self.colour(self.tree.parents[node as usize], from);
            for to in 0..self.states {
                let child = self.colour(node, to);
                let transition = self.transitions.at(symbol * self.states + from, to);
                self.solver.add([-parent, -transition, child])?;
                self.solver.add([-parent, -child, transition])?;
            }
        }
        Ok(())
    }

    /// One of the variables from `first` on, of which there is one for each state, is true.
    fn add_exactly_one(&mut self, first: Literal) -> Result<(), Interruption> {
        let variables = first..first + self.states as Literal;
        self.solver.add(variables.clone())?;
        for one in variables {
            for other in first..one {
                self.solver.add([-one, -other])?;
            }
        }
        Ok(())
    }

    fn colour(&self, node: NodeId, state: usize) -> Literal {
        self.colours[node as usize].expect("parents join the formula before their children")
            + state as Literal
    }
}

fn exactly_one_clauses(states: usize) -> usize {
    1 + states * (states - 1) / 2
}
