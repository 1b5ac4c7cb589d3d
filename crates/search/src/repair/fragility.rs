//! How often an automaton would be wrong on new traces for want of evidence on its transitions.

use deepdfa_automata::Kind;

use super::Repair;
use super::editor::Editor;
use super::gains::Gains;
use crate::code::{Candidate, MachineCode};

impl Repair<'_> {
    /// The traces that it would get wrong if each were left out in turn, and the edges and outputs that
    /// rest on it chosen anew by their posterior. As in Good and Turing's estimate, what one trace alone
    /// decides stands for what no trace has shown yet.
    pub fn errors_if_left_out(self, candidate: &Candidate) -> f64 {
        let (machine, mut editor) = (
            &candidate.machine,
            Editor::new(candidate, self.words, false),
        );
        // What a trace alone decided must not be the reason to expect it.
        editor.code = MachineCode::fit(machine, |edge| editor.uses(edge) > 1);
        let taken_once = |&edge: &usize| editor.uses(edge) == 1;
        if !self.has_room(machine) {
            return editor.edges().filter(taken_once).count() as f64;
        }
        let gains = Gains::of_edges(&editor, self.words, self.memory);
        let of_edge = |edge: usize| {
            if machine.kind == Kind::Mealy && taken_once(&edge) {
                return 1.0;
            }
            let current = editor.target(edge);
            let (mut errors, mut total) = (0.0, 0.0);
            for (target, gain) in gains.against(edge, current) {
                // A trace that takes the edge twice can make a loss look like a gain.
                let lost = gain.abs();
                let bits = (lost - 1.0).max(0.0) * editor.ledger.bits_per_error.max(1.0)
                    + editor.edge_bits(edge, target)
                    - editor.edge_bits(edge, current);
                let weight = libm::exp2(-bits);
                (errors, total) = (errors + weight * lost, total + weight);
            }
            errors / total
        };
        let of_site = |site: usize| {
            let (tally, output) = (&editor.ledger.tally, machine.outputs[site]);
            let (right, wrong) = (
                tally.at(site)[usize::from(output)],
                tally.errors_at(site, output),
            );
            let is_narrow = machine.kind != Kind::Mealy && right <= wrong + 1;
            // Without one of its traces, such a state's output is a toss of a coin.
            f64::from(is_narrow) * right as f64 / 2.0
        };
        editor
            .edges()
            .map(of_edge)
            .chain((0..machine.outputs.len()).map(of_site))
            .sum()
    }
}
