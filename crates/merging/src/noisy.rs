//! State merging that allows for wrong labels and outputs, for every kind of automaton.

use std::sync::OnceLock;

use deepdfa_automata::{Kind, Output, Symbol};
use deepdfa_datasets::Traces;
use deepdfa_learner::{Interruption, Run};

use crate::Folding;
use crate::beam::{BYTES_PER_NODE, Beam, Breadth};
use crate::likelihood::{Likelihood, Votes};
use crate::margin::Margins;
use crate::prefix_tree::{NodeId, PrefixTree, ROOT};

/// The noise that is assumed before any is seen, with the weight of this many observations.
const FIRST_GUESS: (f64, f64) = (0.1, 10.0);

/// Traces as a prefix tree with everything that was observed at each node, ready to be merged.
pub struct NoisyMerging {
    kind: Kind,
    symbols: usize,
    outputs: usize,
    tree: PrefixTree<()>,
    /// In order of node, then of output, with how often each was seen.
    seen: Vec<(NodeId, Output, u32)>,
    repeats: OnceLock<(f64, usize)>,
}

impl NoisyMerging {
    /// The traces must have two outputs or more. Their order plays no part.
    pub fn new(traces: &Traces, run: &Run<'_>) -> Result<Self, Interruption> {
        let mut order: Vec<_> = traces.informative().collect();
        order.sort_unstable_by_key(|&index| traces.word(index));
        let words = order
            .iter()
            .map(|&index| (traces.word(index), ()))
            .collect();
        let tree = PrefixTree::of_words(words, BYTES_PER_NODE, run)?;

        // Nodes are in dictionary order, so each word's new ones are the next.
        let (mut path, mut nodes, mut previous) = (vec![ROOT], 1.., &[][..]);
        let mut observations = Vec::new();
        for index in order {
            let (word, observed) = (traces.word(index), traces.observed(index));
            let shared = word
                .iter()
                .zip(previous)
                .take_while(|(a, b)| a == b)
                .count();
            path.truncate(shared + 1);
            path.extend(nodes.by_ref().take(word.len() - shared));
            let pairs = path.iter().rev().zip(observed.iter().rev());
            observations.extend(pairs.filter_map(|(&node, &output)| Some((node, output?))));
            previous = word;
        }
        observations.sort_unstable();
        let runs = observations.chunk_by(|a, b| a == b);
        let seen = runs
            .map(|run| (run[0].0, run[0].1, run.len() as u32))
            .collect();
        Ok(Self {
            kind: traces.kind(),
            symbols: traces.alphabet().len(),
            outputs: traces.outputs().len(),
            tree,
            seen,
            repeats: OnceLock::new(),
        })
    }

    fn by_node(&self) -> impl Iterator<Item = &[(NodeId, Output, u32)]> {
        self.seen.chunk_by(|a, b| a.0 == b.0)
    }

    /// The share of wrong observations, judged by how those after the same symbols differ, and the
    /// number that this rests on. No automaton can explain these differences.
    pub fn noise_in_repeats(&self) -> (f64, usize) {
        *self.repeats.get_or_init(|| self.compare_repeats())
    }

    fn compare_repeats(&self) -> (f64, usize) {
        let (mut differing, mut repeats) = (0.0, 0);
        for node in self.by_node() {
            let total: f64 = node.iter().map(|seen| f64::from(seen.2)).sum();
            let alike: f64 = node.iter().map(|seen| f64::from(seen.2).powi(2)).sum();
            // Each repeat counts once, by the chance that it differs from another at its node.
            differing += (total * total - alike) / total;
            repeats += total as usize - 1;
        }
        // Two observations differ with chance 2e - e² K / (K - 1), where e is the noise.
        let outputs = self.outputs as f64;
        let (chance, most) = (differing / repeats.max(1) as f64, 1.0 - outputs.recip());
        (
            most * (1.0 - (1.0 - chance / most).max(0.0).sqrt()),
            repeats,
        )
    }

    /// A share of wrong observations to merge with: that in the repeats, or a guess if they are few.
    pub fn estimated_noise(&self) -> f64 {
        let ((noise, repeats), (guess, weight)) = (self.noise_in_repeats(), FIRST_GUESS);
        (noise * repeats as f64 + guess * weight) / (repeats as f64 + weight)
    }

    /// Begins to merge as if this share of the observations were wrong. With 0, a complete result
    /// fits every trace.
    pub fn begin(&self, noise: f64, breadth: Breadth, most_states: Option<usize>) -> Folding {
        let (score, symbols) = (self.likelihood(noise), self.symbols);
        if let Some(margins) = score.by_margins() {
            let tree = self.labelled(|_, counts| Margins::label(counts));
            let beam = Beam::new(tree, symbols, margins, breadth, most_states);
            return Folding::new(beam, symbols, |margin| (margin > 0).into());
        }
        let tree = self.labelled(|node, counts| score.votes(self.group(node), counts));
        let beam = Beam::new(tree, symbols, score, breadth, most_states);
        Folding::new(beam, symbols, Votes::leader)
    }

    fn group(&self, node: NodeId) -> Symbol {
        if self.kind == Kind::Mealy {
            self.tree.nodes[node as usize].symbol
        } else {
            0
        }
    }

    fn likelihood(&self, noise: f64) -> Likelihood {
        let (kind, outputs) = (self.kind, self.outputs);
        let mut counts = vec![0.0; kind.sites_per_state(self.symbols) * outputs];
        for &(node, output, count) in &self.seen {
            counts[usize::from(self.group(node)) * outputs + usize::from(output)] +=
                f64::from(count);
        }
        // At chance, a vote would count for nothing.
        let noise = noise.min(0.9 * (1.0 - (outputs as f64).recip()));
        Likelihood::new(&counts, outputs, noise, kind == Kind::Mealy)
    }

    fn labelled<Label: Copy>(
        &self,
        label: impl Fn(NodeId, &mut dyn Iterator<Item = (Output, u32)>) -> Label,
    ) -> PrefixTree<Label> {
        let mut labels = vec![None; self.tree.nodes.len()];
        for node in self.by_node() {
            let mut counts = node.iter().map(|&(_, output, count)| (output, count));
            labels[node[0].0 as usize] = Some(label(node[0].0, &mut counts));
        }
        self.tree.with_labels(labels)
    }
}
