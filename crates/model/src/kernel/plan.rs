//! Turns traces into lists of products.
//!
//! A word `uv` is accepted with probability `(start · T[u]) · (T[v] · outputs)`. So each word is
//! cut in the middle, first halves form a tree that grows from the start, and second halves a tree
//! that grows from the outputs. Each node is one product however many words pass through it.
//! A word with an output at each step is not cut: each of its prefixes meets a row of outputs.

use std::ops::Range;

use deepdfa_automata::Symbol;
use deepdfa_datasets::Traces;

use super::products::Link;
use super::range::LEAST_PROBABILITY;
use crate::head::Head;

/// A node owns two rows of the workspace: its value, and then its gradient.
pub(super) const START: u32 = 0;

/// The node that holds a row of outputs.
pub(super) fn output_node(row: usize) -> usize {
    2 + 2 * row
}

/// The products for some traces, in an order in which each needs only earlier ones.
pub(super) struct Plan {
    pub rows: usize,
    pub groups: Vec<Group>,
    pub links: Vec<Link>,
    /// The outer products of each symbol's gradient.
    pub outer_groups: Vec<(usize, Range<usize>)>,
    pub outer_links: Vec<Link>,
    pub weighted: bool,
    /// Each adds a row of outputs to a node that mixes several.
    pub mixtures: Vec<Link>,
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

/// The two nodes whose product is the probability of one readout.
pub(super) struct Meeting {
    pub nodes: [u32; 2],
    pub is_seen: Option<bool>,
}

impl Plan {
    pub fn new(traces: &Traces, members: &[usize], share: bool) -> Self {
        let head = Head::of(traces);
        let mut plan = Self {
            rows: output_node(head.rows()),
            groups: Vec::new(),
            links: Vec::new(),
            outer_groups: Vec::new(),
            outer_links: Vec::new(),
            weighted: traces.has_beliefs(),
            mixtures: Vec::new(),
            meetings: Vec::new(),
        };
        let mut walks = Vec::with_capacity(members.len());
        for &member in members {
            let (word, first) = (traces.word(member), plan.meetings.len());
            let mut symbols_read = 0;
            for readout in head.readouts(traces, member) {
                symbols_read = readout.symbols_read;
                let mut outputs = output_node(readout.row) as u32;
                if head.mixes_rows(traces) {
                    outputs = plan.mix(head.mixture(traces, member, readout));
                }
                plan.meetings.push(Meeting {
                    nodes: [START, outputs],
                    is_seen: readout.is_seen,
                });
            }
            let suffix = if head.kind.is_stepwise() {
                0
            } else {
                word.len() / 2
            };
            walks.push(Walk {
                member,
                word,
                depths: [symbols_read - suffix, suffix],
                meetings: first..plan.meetings.len(),
                node: START,
            });
        }
        plan.grow(Side::Prefix, traces, &mut walks, share);
        plan.grow(Side::Suffix, traces, &mut walks, share);
        plan.list_outer_products();
        plan
    }

    /// A node for the weighted sum of these rows of outputs.
    fn mix(&mut self, rows: impl Iterator<Item = (usize, f32)>) -> u32 {
        let to = self.new_node();
        let possible = rows.filter(|&(_, weight)| weight > LEAST_PROBABILITY);
        self.mixtures.extend(possible.map(|(row, weight)| Link {
            from: output_node(row) as u32,
            to,
            weight,
        }));
        to
    }

    fn grow(&mut self, side: Side, traces: &Traces, walks: &mut [Walk<'_>], share: bool) {
        let symbols = traces.alphabet().len();
        // The traces that go on, in the order of the nodes that they have reached.
        let mut active =
            Vec::from_iter((0..walks.len()).filter(|&slot| walks[slot].depths[side as usize] > 0));
        for &slot in &active {
            walks[slot].node = self.meetings[walks[slot].meetings.start].nodes[side as usize];
        }
        active.sort_by_key(|&slot| walks[slot].node);
        let (mut level, mut sorter) = (Vec::new(), SymbolSorter::new(symbols));
        for depth in 0.. {
            active.retain(|&slot| depth < walks[slot].depths[side as usize]);
            if active.is_empty() {
                break;
            }
            level.clear();
            for &slot in &active {
                let walk = &mut walks[slot];
                let (position, from) = (side.position(walk.word.len(), depth), walk.node);
                if self.weighted {
                    walk.node = self.new_node();
                    let beliefs = traces
                        .beliefs(walk.member)
                        .expect("all traces have beliefs");
                    let belief = &beliefs[position * symbols..][..symbols];
                    let possible =
                        (0..symbols).filter(|&symbol| belief[symbol] > LEAST_PROBABILITY);
                    level.extend(possible.map(|symbol| Edge {
                        weight: belief[symbol],
                        ..Edge::new(symbol, from, slot)
                    }));
                } else {
                    level.push(Edge::new(usize::from(walk.word[position]), from, slot));
                }
            }
            sorter.sort(&mut level);
            for edges in level.chunk_by(|a, b| a.symbol == b.symbol) {
                self.add_group(side, edges, walks, share);
            }
            if !self.weighted {
                active.clear();
                active.extend(level.iter().map(|edge| edge.slot as usize));
            }
            for walk in active.iter().map(|&slot| &walks[slot]) {
                // The last meeting is at the last depth, and each earlier one a step before.
                let steps_left = walk.depths[side as usize] - depth - 1;
                if let Some(meeting) = walk.meetings.clone().nth_back(steps_left) {
                    self.meetings[meeting].nodes[side as usize] = walk.node;
                }
            }
        }
    }

    fn add_group(&mut self, side: Side, edges: &[Edge], walks: &mut [Walk<'_>], share: bool) {
        let first = self.links.len();
        for edge in edges {
            let (from, walk) = (edge.from, &mut walks[edge.slot as usize]);
            let to = match self.links[first..].last() {
                _ if self.weighted => walk.node,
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
            walk.node = to;
        }
        self.groups.push(Group {
            symbol: edges[0].symbol as usize,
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
                let operands = |&Link { from, to, weight }: &Link| {
                    let (from, to) = match group.side {
                        Side::Prefix => (from, to + 1),
                        Side::Suffix => (to + 1, from),
                    };
                    Link { from, to, weight }
                };
                let links = &self.links[group.links.clone()];
                self.outer_links.extend(links.iter().map(operands));
            }
            self.outer_groups
                .push((groups[0].symbol, first..self.outer_links.len()));
        }
    }
}

impl Side {
    /// Where in a word this side reads at a depth.
    fn position(self, length: usize, depth: usize) -> usize {
        match self {
            Self::Prefix => depth,
            Self::Suffix => length - 1 - depth,
        }
    }
}

/// One trace's way through the trees.
struct Walk<'a> {
    member: usize,
    word: &'a [Symbol],
    /// The symbols that each side reads.
    depths: [usize; 2],
    meetings: Range<usize>,
    /// Where it has got to, on the side that is growing.
    node: u32,
}

/// One trace's step at the depth being planned.
#[derive(Clone, Copy)]
struct Edge {
    symbol: u32,
    from: u32,
    slot: u32,
    weight: f32,
}

impl Edge {
    fn new(symbol: usize, from: u32, slot: usize) -> Self {
        Self {
            symbol: symbol as u32,
            from,
            slot: slot as u32,
            weight: 1.0,
        }
    }
}

/// A stable sort, which leaves the edges from one node side by side. The default learner plans a
/// new batch at every step, so this is a counting sort where that is cheaper.
struct SymbolSorter {
    places: Vec<usize>,
    sorted: Vec<Edge>,
}

impl SymbolSorter {
    fn new(symbols: usize) -> Self {
        Self {
            places: vec![0; symbols],
            sorted: Vec::new(),
        }
    }

    fn sort(&mut self, edges: &mut Vec<Edge>) {
        if 4 * edges.len() < self.places.len() {
            return edges.sort_by_key(|edge| edge.symbol);
        }
        self.places.fill(0);
        for edge in edges.iter() {
            self.places[edge.symbol as usize] += 1;
        }
        let mut total = 0;
        for place in &mut self.places {
            total += std::mem::replace(place, total);
        }
        self.sorted.clone_from(edges);
        for &edge in edges.iter() {
            let place = &mut self.places[edge.symbol as usize];
            self.sorted[*place] = edge;
            *place += 1;
        }
        std::mem::swap(edges, &mut self.sorted);
    }
}
