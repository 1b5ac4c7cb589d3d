//! Turns traces into lists of products.
//!
//! A word `uv` is accepted with probability `(start · T[u]) · (T[v] · outputs)`. So each word is
//! cut in the middle, first halves form a tree that grows from the start, and second halves a tree
//! that grows from the outputs. Each node is one product however many words pass through it.

use std::ops::Range;

use deepdfa_datasets::Traces;

use super::products::Link;

/// A node owns two rows of the workspace: its value, and then its gradient.
pub(super) const START: u32 = 0;
pub(super) const OUTPUTS: u32 = 2;

/// The products for some traces, in an order in which each needs only earlier ones.
pub(super) struct Plan {
    pub rows: usize,
    pub groups: Vec<Group>,
    pub links: Vec<Link>,
    /// The outer products of each symbol's gradient.
    pub outer_groups: Vec<(usize, Range<usize>)>,
    pub outer_links: Vec<Link>,
    pub weighted: bool,
    pub meetings: Vec<Meeting>,
}

/// Links at one depth of one tree that share a matrix.
pub(super) struct Group {
    pub symbol: usize,
    pub side: Side,
    pub links: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Prefix,
    Suffix,
}

/// The two nodes at which a trace's halves meet.
pub(super) struct Meeting {
    pub nodes: [u32; 2],
    pub label: Option<bool>,
}

impl Plan {
    pub fn new(traces: &Traces, members: &[usize], share: bool) -> Self {
        let meeting = |&member: &usize| Meeting {
            nodes: [START, OUTPUTS],
            label: traces.label(member),
        };
        let mut plan = Self {
            rows: 4,
            groups: Vec::new(),
            links: Vec::new(),
            outer_groups: Vec::new(),
            outer_links: Vec::new(),
            weighted: traces.has_beliefs(),
            meetings: members.iter().map(meeting).collect(),
        };
        plan.grow(Side::Prefix, traces, members, share);
        plan.grow(Side::Suffix, traces, members, share);
        plan.list_outer_products();
        plan
    }

    fn grow(&mut self, side: Side, traces: &Traces, members: &[usize], share: bool) {
        let symbols = traces.alphabet().len();
        let mut active: Vec<_> = (0..members.len()).collect();
        let mut level = Vec::new();
        for depth in 0.. {
            active.retain(|&slot| {
                side.position(traces.word(members[slot]).len(), depth)
                    .is_some()
            });
            if active.is_empty() {
                break;
            }
            level.clear();
            for &slot in &active {
                let word = traces.word(members[slot]);
                let position = side
                    .position(word.len(), depth)
                    .expect("the trace is active");
                let from = self.meetings[slot].nodes[side as usize];
                match traces.beliefs(members[slot]) {
                    None => level.push(Edge::new(usize::from(word[position]), from, slot)),
                    Some(beliefs) => {
                        self.meetings[slot].nodes[side as usize] = self.new_node();
                        let belief = &beliefs[position * symbols..][..symbols];
                        let possible = (0..symbols).filter(|&symbol| belief[symbol] > 0.0);
                        level.extend(possible.map(|symbol| Edge {
                            weight: belief[symbol],
                            ..Edge::new(symbol, from, slot)
                        }));
                    }
                }
            }
            level.sort_unstable_by_key(|edge| edge.key);
            for edges in level.chunk_by(|a, b| a.symbol() == b.symbol()) {
                self.add_group(side, edges, share);
            }
        }
    }

    fn add_group(&mut self, side: Side, edges: &[Edge], share: bool) {
        let first = self.links.len();
        for edge in edges {
            let from = edge.key as u32;
            let to = match self.links[first..].last() {
                _ if self.weighted => self.meetings[edge.slot as usize].nodes[side as usize],
                Some(last) if share && last.from == from => last.to,
                _ => self.new_node(),
            };
            if self.links[first..].last().is_none_or(|last| last.to != to) {
                self.links.push(Link {
                    from,
                    to,
                    weight: edge.weight,
                });
            }
            self.meetings[edge.slot as usize].nodes[side as usize] = to;
        }
        self.groups.push(Group {
            symbol: edges[0].symbol(),
            side,
            links: first..self.links.len(),
        });
    }

    fn new_node(&mut self) -> u32 {
        self.rows += 2;
        u32::try_from(self.rows - 2).expect("a shard has fewer than 2^31 steps")
    }

    fn list_outer_products(&mut self) {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|group| group.symbol);
        self.outer_links.reserve_exact(self.links.len());
        for groups in groups.chunk_by(|a, b| a.symbol == b.symbol) {
            let first = self.outer_links.len();
            for group in groups {
                self.outer_links
                    .extend(
                        self.links[group.links.clone()]
                            .iter()
                            .map(|&link| match group.side {
                                Side::Prefix => Link {
                                    to: link.to + 1,
                                    ..link
                                },
                                Side::Suffix => Link {
                                    from: link.to + 1,
                                    to: link.from,
                                    ..link
                                },
                            }),
                    );
            }
            self.outer_groups
                .push((groups[0].symbol, first..self.outer_links.len()));
        }
    }
}

impl Side {
    /// Where in a word this side reads at a depth, if its half is that long.
    fn position(self, length: usize, depth: usize) -> Option<usize> {
        match self {
            Self::Prefix => (depth < length.div_ceil(2)).then_some(depth),
            Self::Suffix => (depth < length / 2).then(|| length - 1 - depth),
        }
    }
}

/// One trace's step at the depth being planned.
struct Edge {
    /// The symbol, above the node that it leaves, so that one sort groups by both.
    key: u64,
    slot: u32,
    weight: f32,
}

impl Edge {
    fn new(symbol: usize, from: u32, slot: usize) -> Self {
        Self {
            key: (symbol as u64) << 32 | u64::from(from),
            slot: slot as u32,
            weight: 1.0,
        }
    }

    fn symbol(&self) -> usize {
        (self.key >> 32) as usize
    }
}
