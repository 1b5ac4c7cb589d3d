//! A prefix tree that is being folded into an automaton, with merges undone in place.

use std::ops::AddAssign;

use deepdfa_automata::Symbol;

use crate::prefix_tree::{Node, NodeId, PrefixTree, ROOT, children};

/// The evidence for a merge: the sum of what is gained by each pair of labels that it joins.
pub trait MergeScore {
    /// What is observed at the end of a prefix.
    type Label: Copy + PartialEq;
    /// The evidence.
    type Gain: Default + AddAssign;

    /// Whether [`MergeScore::join_entrances`] is asked.
    const HAS_ENTRANCES: bool = false;

    /// The label of two joined nodes and what that gains, or `None` if they conflict.
    fn join(&self, kept: Self::Label, folded: Self::Label) -> Option<(Self::Label, Self::Gain)>;

    /// Whether a label belongs to the transition into its node, and stays there when that is
    /// redirected, as in a Mealy machine.
    fn on_transitions(&self) -> bool {
        false
    }

    /// For a label with a part that belongs to the transition and a part that belongs to the state,
    /// which [`MergeScore::join`] leaves alone and joins: the first part joined, and its gain.
    fn join_entrances(
        &self,
        _kept: Self::Label,
        _folded: Self::Label,
    ) -> Option<(Self::Label, Self::Gain)> {
        None
    }

    /// Whether a merge may go on after a pair of nodes gained this, with the transitions out of them.
    fn allows(&self, _gain: &Self::Gain) -> bool {
        true
    }

    /// Whether a trial may end, having gained this in all.
    fn is_hopeless(&self, _so_far: &Self::Gain) -> bool {
        false
    }

    /// Whether a trial need not look at a node that lies this far below the blue one, nor under it.
    fn is_negligible(&self, _label: Self::Label, _depth: u32) -> bool {
        false
    }
}

/// What merging leaves. State 0 is initial, and `None` is what no trace decides.
#[derive(Debug)]
pub struct Merged<Label> {
    /// Each state's label, or each transition's if the score has them there.
    pub labels: Vec<Option<Label>>,
    /// The next state, at `state * symbols + symbol`.
    pub transitions: Vec<Option<u32>>,
    /// The merges that were kept.
    pub merges: usize,
    /// The nodes that trial merges visited.
    pub steps: u64,
}

/// A transition of a red state, and its share of building and minimising the automaton.
pub const BYTES_PER_TRANSITION: usize = 48;

/// No transition yet.
const MISSING: NodeId = NodeId::MAX;

/// A transition out of a red state, as its position in the red states' table.
pub type Edge = usize;

/// Red states, which are final, and the trees that hang from them. A tree's root is blue.
///
/// Red states are numbered in order of promotion, and each has a full row of transitions.
pub struct Merger<S: MergeScore> {
    pub(crate) scoring: S,
    symbols: usize,
    /// A red node holds its red number in `first_child`, and [`MISSING`] in `next_sibling`.
    nodes: Vec<Node<S::Label>>,
    label_counts: Vec<u32>,
    reds: Vec<NodeId>,
    table: Vec<NodeId>,
    /// For each entry of the table, the node that it first led to, which has its label.
    carriers: Vec<NodeId>,
    /// A node that is kept, one to fold into it, the one that takes the folded label or [`MISSING`], and
    /// how deep they are.
    pending: Vec<(NodeId, NodeId, NodeId, u32)>,
    changes: Vec<Change<S::Label>>,
    steps: u64,
}

/// One write of a fold, with what it takes to undo it.
enum Change<Label> {
    Labelled(NodeId, Option<Label>),
    Filled(Edge),
    Adopted {
        parent: NodeId,
        old_sibling: NodeId,
    },
    Redirected(Edge, NodeId),
    Counted(NodeId, u32),
    Promoted {
        old_child: NodeId,
        old_sibling: NodeId,
    },
}

/// A moment to which a [`Merger`] can go back.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

impl<S: MergeScore> Merger<S> {
    /// A tree whose root is the only red state.
    pub fn new(tree: PrefixTree<S::Label>, symbols: usize, scoring: S) -> Self {
        let mut merger = Self {
            scoring,
            symbols,
            label_counts: tree.label_counts(),
            nodes: tree.nodes,
            reds: Vec::new(),
            table: Vec::new(),
            carriers: Vec::new(),
            pending: Vec::new(),
            changes: Vec::new(),
            steps: 0,
        };
        merger.make_red(ROOT);
        merger
    }

    /// The nodes of the tree.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn label_count(&self) -> usize {
        self.label_counts[ROOT as usize] as usize
    }

    /// The states so far.
    pub fn red_count(&self) -> usize {
        self.reds.len()
    }

    /// The nodes that trial merges have visited.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The red state that an edge leaves.
    pub fn source(&self, edge: Edge) -> usize {
        edge / self.symbols
    }

    /// The labels in a blue tree.
    pub fn labels_below(&self, blue: Edge) -> u32 {
        self.label_counts[self.table[blue] as usize]
    }

    /// The label of a blue tree's root.
    pub(crate) fn label(&self, blue: Edge) -> Option<S::Label> {
        self.nodes[self.table[blue] as usize].label
    }

    /// The edges to blue nodes from the newest red state.
    pub fn newest_blues(&self) -> impl Iterator<Item = Edge> {
        let row = self.table.len() - self.symbols..self.table.len();
        row.filter(|&edge| self.table[edge] != MISSING)
    }

    /// Makes a blue node red.
    pub fn promote(&mut self, blue: Edge) {
        self.make_red(self.table[blue]);
    }

    /// What a merge would gain, or `None` if it conflicts.
    pub fn score(&mut self, red: usize, blue: Edge) -> Option<S::Gain> {
        let mark = self.mark();
        let score = self.fold(red, blue, true, |_| {});
        self.undo(mark);
        score
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.changes.len())
    }

    /// Frees what going back would take. Earlier marks are void.
    pub fn forget(&mut self) {
        self.changes.clear();
    }

    #[inline]
    pub(crate) fn undo(&mut self, mark: Mark) {
        for change in self.changes.drain(mark.0..).rev() {
            match change {
                Change::Labelled(node, old) => self.nodes[node as usize].label = old,
                Change::Filled(edge) => self.table[edge] = MISSING,
                Change::Adopted {
                    parent,
                    old_sibling,
                } => {
                    let child = self.nodes[parent as usize].first_child as usize;
                    self.nodes[parent as usize].first_child =
                        std::mem::replace(&mut self.nodes[child].next_sibling, old_sibling);
                }
                Change::Redirected(edge, old) => self.table[edge] = old,
                Change::Counted(node, old) => self.label_counts[node as usize] = old,
                Change::Promoted {
                    old_child,
                    old_sibling,
                } => {
                    let node = self.reds.pop().expect("it was promoted") as usize;
                    self.nodes[node].first_child = old_child;
                    self.nodes[node].next_sibling = old_sibling;
                    self.table.truncate(self.reds.len() * self.symbols);
                    self.carriers.truncate(self.table.len());
                }
            }
        }
    }

    /// Makes a merge that has a score. Returns the edges to nodes that it made blue, and the nodes visited.
    pub fn merge(&mut self, red: usize, blue: Edge) -> (Vec<Edge>, u64) {
        let (mut grown, mark, trial_steps) = (Vec::new(), self.mark(), self.steps);
        self.fold(red, blue, false, |node| grown.push(node));
        let steps = std::mem::replace(&mut self.steps, trial_steps) - trial_steps;
        // A node was first visited before any visit to its children.
        for &node in grown.iter().rev() {
            if red_number(self.nodes[node as usize]).is_none() {
                let below = children(&self.nodes, node).map(|c| self.label_counts[c as usize]);
                let own = u32::from(self.nodes[node as usize].label.is_some());
                let count = own + below.sum::<u32>();
                let old = std::mem::replace(&mut self.label_counts[node as usize], count);
                if old != count {
                    self.changes.push(Change::Counted(node, old));
                }
            }
        }
        let filled = self.changes[mark.0..]
            .iter()
            .filter_map(|change| match *change {
                Change::Filled(edge) => Some(edge),
                _ => None,
            });
        (filled.collect(), steps)
    }

    /// The red states. An edge to a blue node is undecided.
    pub fn finish(&self, merges: usize) -> Merged<S::Label> {
        let state = |&node: &NodeId| Some(red_number(*self.nodes.get(node as usize)?)? as u32);
        let label = |&node: &NodeId| self.nodes.get(node as usize)?.label;
        let filled = |(&next, carrier)| if next == MISSING { &MISSING } else { carrier };
        let labels = if self.scoring.on_transitions() {
            self.table
                .iter()
                .zip(&self.carriers)
                .map(filled)
                .map(label)
                .collect()
        } else {
            self.reds.iter().map(label).collect()
        };
        Merged {
            labels,
            transitions: self.table.iter().map(state).collect(),
            merges,
            steps: self.steps,
        }
    }

    fn make_red(&mut self, node: NodeId) {
        let row = self.table.len();
        self.table.resize(row + self.symbols, MISSING);
        for child in children(&self.nodes, node) {
            self.table[row + usize::from(self.nodes[child as usize].symbol)] = child;
        }
        self.carriers.extend(&self.table[row..]);
        let Node {
            first_child,
            next_sibling,
            ..
        } = &mut self.nodes[node as usize];
        self.changes.push(Change::Promoted {
            old_child: std::mem::replace(first_child, self.reds.len() as NodeId),
            old_sibling: std::mem::replace(next_sibling, MISSING),
        });
        self.reds.push(node);
    }

    /// Redirects the edge to the red state, and folds the blue tree in until labels conflict.
    #[inline]
    fn fold(
        &mut self,
        red: usize,
        blue: Edge,
        is_trial: bool,
        mut visit: impl FnMut(NodeId),
    ) -> Option<S::Gain> {
        let red = self.reds[red];
        let (edge, blue) = (blue, std::mem::replace(&mut self.table[blue], red));
        self.changes.push(Change::Redirected(edge, blue));
        self.pending.clear();
        let on_transitions = self.scoring.on_transitions();
        self.pending
            .push((red, blue, if on_transitions { MISSING } else { red }, 0));
        let mut score = S::Gain::default();
        while let Some((kept, folded, carrier, depth)) = self.pending.pop() {
            self.steps += 1;
            visit(kept);
            let (folded, mut gain) = (self.nodes[folded as usize], S::Gain::default());
            if let Some(theirs) = folded
                .label
                .filter(|_| !on_transitions || carrier != MISSING)
            {
                if is_trial && self.scoring.is_negligible(theirs, depth) {
                    continue;
                }
                let joined = match self.nodes[carrier as usize].label {
                    Some(ours) => self.scoring.join(ours, theirs)?,
                    None => (theirs, S::Gain::default()),
                };
                gain += self.relabel(carrier, joined);
            }
            let mut child = folded.first_child;
            while child != ROOT {
                let Node {
                    next_sibling,
                    symbol,
                    label,
                    ..
                } = self.nodes[child as usize];
                if let Some(rival) = self.follow_or_adopt(kept, symbol, child) {
                    let red = red_number(self.nodes[kept as usize])
                        .filter(|_| on_transitions || S::HAS_ENTRANCES);
                    let entrance = red.map_or(rival, |red| {
                        self.carriers[red * self.symbols + usize::from(symbol)]
                    });
                    if S::HAS_ENTRANCES
                        && let (Some(ours), Some(theirs)) =
                            (self.nodes[entrance as usize].label, label)
                        && let Some(joined) = self.scoring.join_entrances(ours, theirs)
                    {
                        gain += self.relabel(entrance, joined);
                    }
                    let carrier = if on_transitions { entrance } else { rival };
                    self.pending.push((rival, child, carrier, depth + 1));
                }
                child = next_sibling;
            }
            if is_trial && !self.scoring.allows(&gain) {
                return None;
            }
            score += gain;
            if is_trial && self.scoring.is_hopeless(&score) {
                return None;
            }
        }
        Some(score)
    }

    #[inline]
    fn relabel(&mut self, node: NodeId, (label, gain): (S::Label, S::Gain)) -> S::Gain {
        let old = self.nodes[node as usize].label;
        if old != Some(label) {
            self.nodes[node as usize].label = Some(label);
            self.changes.push(Change::Labelled(node, old));
        }
        gain
    }

    /// The parent's successor on the symbol. If it has none, `child` becomes that successor.
    #[inline]
    fn follow_or_adopt(&mut self, parent: NodeId, symbol: Symbol, child: NodeId) -> Option<NodeId> {
        if let Some(red) = red_number(self.nodes[parent as usize]) {
            let edge = red * self.symbols + usize::from(symbol);
            if self.table[edge] != MISSING {
                return Some(self.table[edge]);
            }
            (self.table[edge], self.carriers[edge]) = (child, child);
            self.changes.push(Change::Filled(edge));
            return None;
        }
        for (passed, rival) in children(&self.nodes, parent).enumerate() {
            if self.nodes[rival as usize].symbol == symbol {
                return Some(rival);
            }
            // Long lists are real work, which the caps on steps and time have to see.
            self.steps += u64::from(passed > 0);
        }
        let first = std::mem::replace(&mut self.nodes[parent as usize].first_child, child);
        let old_sibling = std::mem::replace(&mut self.nodes[child as usize].next_sibling, first);
        self.changes.push(Change::Adopted {
            parent,
            old_sibling,
        });
        None
    }
}

#[inline]
fn red_number<Label>(node: Node<Label>) -> Option<usize> {
    (node.next_sibling == MISSING).then_some(node.first_child as usize)
}
