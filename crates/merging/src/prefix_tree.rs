//! The tree of all prefixes of the labelled traces, where merging and SAT start.

use deepdfa_automata::Symbol;
use deepdfa_datasets::Traces;
use deepdfa_learner::{
    Interruption, LearnError, Pacer, Run, require_both_classes, require_consistent_labels,
};

/// A position in a [`PrefixTree`].
pub type NodeId = u32;

/// The empty prefix. It is nobody's child or sibling, so in those fields it means none.
pub const ROOT: NodeId = 0;

/// One prefix. Children are a linked list, so a node's size does not depend on the alphabet's.
#[derive(Debug, Clone, Copy)]
pub struct Node<Label = bool> {
    pub(crate) first_child: NodeId,
    pub(crate) next_sibling: NodeId,
    /// The last symbol of the prefix.
    pub symbol: Symbol,
    /// What was observed of the word that ends here.
    pub label: Option<Label>,
}

/// Nodes in dictionary order, whatever the order of the traces. A parent precedes its children.
pub struct PrefixTree<Label = bool> {
    /// Each node, at its [`NodeId`].
    pub nodes: Vec<Node<Label>>,
    /// Each node's parent.
    pub parents: Vec<NodeId>,
}

impl PrefixTree {
    /// Fails unless an exact method can learn from the traces with `bytes_per_node` of memory.
    pub fn new(traces: &Traces, bytes_per_node: usize, run: &Run<'_>) -> Result<Self, LearnError> {
        require_both_classes(traces)?;
        require_consistent_labels(traces)?;
        let words = traces.labelled().map(|e| (e.word, e.label)).collect();
        Ok(Self::of_words(words, bytes_per_node, run)?)
    }
}

impl<Label: Copy> PrefixTree<Label> {
    /// The tree of these words. Copies of a word must have the same label.
    pub fn of_words(
        mut words: Vec<(&[Symbol], Label)>,
        bytes_per_node: usize,
        run: &Run<'_>,
    ) -> Result<Self, Interruption> {
        words.sort_unstable_by_key(|&(word, _)| word);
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
            return Err(Interruption::OutOfMemory { needed, limit });
        }

        let (mut nodes, mut parents) = (Vec::with_capacity(size), Vec::with_capacity(size));
        let leaf = |symbol, next_sibling| Node {
            first_child: ROOT,
            next_sibling,
            symbol,
            label: None,
        };
        nodes.push(leaf(0, ROOT));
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
                nodes.push(leaf(symbol, next_sibling));
                parents.push(current);
                path.push(child);
                current = child;
            }
            nodes[current as usize].label = Some(label);
        }
        Ok(Self { nodes, parents })
    }

    /// The same tree with these labels, by node.
    pub(crate) fn with_labels<Other>(&self, labels: Vec<Option<Other>>) -> PrefixTree<Other> {
        let relabelled = |(node, label): (&Node<Label>, _)| Node {
            first_child: node.first_child,
            next_sibling: node.next_sibling,
            symbol: node.symbol,
            label,
        };
        PrefixTree {
            nodes: self.nodes.iter().zip(labels).map(relabelled).collect(),
            parents: self.parents.clone(),
        }
    }

    /// For each node, the number of labels at or below it.
    pub fn label_counts(&self) -> Vec<u32> {
        let own = |node: &Node<Label>| u32::from(node.label.is_some());
        let mut counts: Vec<_> = self.nodes.iter().map(own).collect();
        for node in (1..counts.len()).rev() {
            counts[self.parents[node] as usize] += counts[node];
        }
        counts
    }
}

/// A node's children. As the tree is built, their symbols descend.
#[inline]
pub fn children<Label>(nodes: &[Node<Label>], parent: NodeId) -> impl Iterator<Item = NodeId> {
    let mut next = nodes[parent as usize].first_child;
    std::iter::from_fn(move || {
        let child = next;
        (child != ROOT).then(|| {
            next = nodes[child as usize].next_sibling;
            child
        })
    })
}
