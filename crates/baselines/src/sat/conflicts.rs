//! Pairs of prefixes that no automaton can send to one state, since a suffix separates them.

use std::cmp::Reverse;

use deepdfa_learner::{Interruption, Pacer, Run};
use deepdfa_merging::prefix_tree::{NodeId, PrefixTree, ROOT, children};

/// The whole graph is quadratic in the tree, and nodes with few labels below them add little.
const MOST_NODES: usize = 200;

/// Giving up on a pair only loses a hint.
const MOST_SUFFIXES: usize = 1000;

/// The conflicts among the nodes that most words pass through.
pub(super) struct Conflicts {
    nodes: Vec<NodeId>,
    /// For each pair of positions in `nodes`.
    in_conflict: Vec<Vec<bool>>,
}

impl Conflicts {
    pub(super) fn find(tree: &PrefixTree, run: &Run<'_>) -> Result<Self, Interruption> {
        let counts = tree.label_counts();
        let mut nodes: Vec<_> = (ROOT..counts.len() as NodeId).collect();
        nodes.sort_by_key(|&node| Reverse(counts[node as usize]));
        nodes.truncate(MOST_NODES);
        let mut in_conflict = vec![vec![false; nodes.len()]; nodes.len()];
        let mut pacer = Pacer::new(run);
        for (i, j) in (0..nodes.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let separated = are_separated(tree, nodes[i], nodes[j], &mut pacer)?;
            (in_conflict[i][j], in_conflict[j][i]) = (separated, separated);
        }
        Ok(Self { nodes, in_conflict })
    }

    /// Each conflict, once.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        (0..self.nodes.len()).flat_map(move |i| {
            let earlier = (0..i).filter(move |&j| self.in_conflict[i][j]);
            earlier.map(move |j| (self.nodes[i], self.nodes[j]))
        })
    }

    /// The size of a greedily grown set of nodes that all conflict: a lower bound on the states.
    pub(super) fn clique_size(&self) -> usize {
        let grown_from = |first: usize| {
            let mut clique = vec![first];
            for (node, conflicts) in self.in_conflict.iter().enumerate() {
                if clique.iter().all(|&member| conflicts[member]) {
                    clique.push(node);
                }
            }
            clique.len()
        };
        (0..self.nodes.len()).map(grown_from).max().unwrap_or(0)
    }
}

/// Walks the two subtrees together, short suffixes first.
fn are_separated(
    tree: &PrefixTree,
    first: NodeId,
    second: NodeId,
    pacer: &mut Pacer<'_>,
) -> Result<bool, Interruption> {
    let node = |id: NodeId| tree.nodes[id as usize];
    let mut pairs = vec![(first, second)];
    for position in 0..MOST_SUFFIXES {
        let Some(&(left, right)) = pairs.get(position) else {
            break;
        };
        if node(left)
            .label
            .zip(node(right).label)
            .is_some_and(|(l, r)| l != r)
        {
            return Ok(true);
        }
        let mut rivals = children(&tree.nodes, right).peekable();
        for child in children(&tree.nodes, left) {
            let symbol = node(child).symbol;
            pacer.spend(1)?;
            while rivals
                .next_if(|&rival| node(rival).symbol > symbol)
                .is_some()
            {
                pacer.spend(1)?;
            }
            let rival = rivals.next_if(|&rival| node(rival).symbol == symbol);
            pairs.extend(rival.map(|rival| (child, rival)));
        }
    }
    Ok(false)
}
