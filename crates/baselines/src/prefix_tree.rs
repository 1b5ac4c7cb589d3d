//! The tree of all prefixes of the labelled traces, where both exact methods start.

use deepdfa_automata::Symbol;
use deepdfa_datasets::Traces;
use deepdfa_datasets::learner::{
    Interruption, LearnError, Run, require_both_classes, require_consistent_labels,
};

use crate::budget::Pacer;

/// A position in a [`PrefixTree`].
pub(crate) type NodeId = u32;

/// The empty prefix. It is nobody's child or sibling, so in those fields it means none.
pub(crate) const ROOT: NodeId = 0;

/// One prefix. Children are a linked list, so a node's size does not depend on the alphabet's.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Node {
    pub(crate) first_child: NodeId,
    pub(crate) next_sibling: NodeId,
    /// The last symbol of the prefix.
    pub(crate) symbol: Symbol,
    pub(crate) label: Option<bool>,
}

/// Nodes in dictionary order, whatever the order of the traces. A parent precedes its children.
pub(crate) struct PrefixTree {
    pub(crate) nodes: Vec<Node>,
    pub(crate) parents: Vec<NodeId>,
}

impl PrefixTree {
    /// Fails unless an exact method can learn from the traces with `bytes_per_node` of memory.
    pub(crate) fn new(
        traces: &Traces,
        bytes_per_node: usize,
        run: &Run<'_>,
    ) -> Result<Self, LearnError> {
        require_both_classes(traces)?;
        require_consistent_labels(traces)?;
        let mut words: Vec<_> = traces.labelled().map(|e| (e.word, e.label)).collect();
        words.sort_unstable();
        let shared_with_previous = |index: usize| {
            let previous = index.checked_sub(1).map_or(&[][..], |i| words[i].0);
            let pairs = previous.iter().zip(words[index].0);
            pairs.take_while(|(a, b)| a == b).count()
        };

        let new_nodes = (0..words.len()).map(|i| words[i].0.len() - shared_with_previous(i));
        let size = 1 + new_nodes.sum::<usize>();
        let needed = size * bytes_per_node;
        run.check_memory(needed)?;
        if NodeId::try_from(size).is_err() {
            let limit = NodeId::MAX as usize * bytes_per_node;
            return Err(Interruption::OutOfMemory { needed, limit }.into());
        }

        let (mut nodes, mut parents) = (Vec::with_capacity(size), Vec::with_capacity(size));
        nodes.push(Node::default());
        parents.push(ROOT);
        let mut path = vec![ROOT];
        let mut pacer = Pacer::new(run);
        for (index, &(word, label)) in words.iter().enumerate() {
            pacer.spend(1 + word.len())?;
            let shared = shared_with_previous(index);
            path.truncate(shared + 1);
            let mut current = path[shared];
            for &symbol in &word[shared..] {
                let child = nodes.len() as NodeId;
                let next_sibling =
                    std::mem::replace(&mut nodes[current as usize].first_child, child);
                nodes.push(Node {
                    next_sibling,
                    symbol,
                    ..Node::default()
                });
                parents.push(current);
                path.push(child);
                current = child;
            }
            nodes[current as usize].label = Some(label);
        }
        Ok(Self { nodes, parents })
    }

    /// For each node, the number of labels at or below it.
    pub(crate) fn label_counts(&self) -> Vec<u32> {
        let own = |node: &Node| u32::from(node.label.is_some());
        let mut counts: Vec<_> = self.nodes.iter().map(own).collect();
        for node in (1..counts.len()).rev() {
            counts[self.parents[node] as usize] += counts[node];
        }
        counts
    }
}

/// A node's children. As the tree is built, their symbols descend.
#[inline]
pub(crate) fn children(nodes: &[Node], parent: NodeId) -> impl Iterator<Item = NodeId> {
    let mut next = nodes[parent as usize].first_child;
    std::iter::from_fn(move || {
        let child = next;
        (child != ROOT).then(|| {
            next = nodes[child as usize].next_sibling;
            child
        })
    })
}
