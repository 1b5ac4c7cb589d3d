//! The forward and backward passes over one plan.

use pulp::{Simd, WithSimd};

use super::parameters::Activations;
use super::plan::{Plan, START, Side, output_node};
use super::products::{Link, add_outer_products, multiply};
use super::rows::Rows;
use super::vectors::{add_scaled, dot};
use crate::Objective;

/// One thread's memory.
pub(super) struct Workspace {
    pub rows: Rows,
    reversed: Vec<Link>,
    /// By the probabilities: each symbol's matrix, then the outputs.
    pub gradient: Rows,
}

impl Workspace {
    pub fn new(states: usize) -> Self {
        Self {
            rows: Rows::zeroed(0, states),
            reversed: Vec::new(),
            gradient: Rows::zeroed(0, states),
        }
    }
}

/// Gives the probability at each meeting.
pub(super) struct Forward<'a> {
    pub plan: &'a Plan,
    pub activations: &'a Activations,
    pub workspace: &'a mut Workspace,
}

impl WithSimd for Forward<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let (plan, activations, rows) = (self.plan, self.activations, &mut self.workspace.rows);
        rows.reset(plan.rows);
        rows.row_mut(START as usize)[0] = 1.0;
        for (number, row) in activations.output_rows().enumerate() {
            let outputs = activations.matrices(false).row(row);
            rows.row_mut(output_node(number)).copy_from_slice(outputs);
        }
        for link in &plan.mixtures {
            add_scaled(
                simd,
                rows,
                link.to as usize,
                link.weight,
                link.from as usize,
            );
        }
        for group in &plan.groups {
            let matrices = activations.matrices(group.side == Side::Suffix);
            let links = &plan.links[group.links.clone()];
            multiply(simd, rows, links, matrices, group.symbol);
        }
        let mut acceptance = Vec::with_capacity(plan.meetings.len());
        for meeting in &plan.meetings {
            let [prefix, suffix] = meeting.nodes;
            let accepted = dot(simd, rows.row(prefix as usize), rows.row(suffix as usize));
            acceptance.push(accepted.clamp(0.0, 1.0));
        }
        acceptance
    }
}

/// After [`Forward`], fills the workspace's gradient and gives the summed loss.
pub(super) struct Backward<'a> {
    pub plan: &'a Plan,
    pub activations: &'a Activations,
    pub workspace: &'a mut Workspace,
    pub acceptance: &'a [f32],
    pub objective: Objective,
    /// Each observation's share of the mean loss, times the gradient's scale.
    pub share: f32,
}

impl WithSimd for Backward<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let (plan, activations) = (self.plan, self.activations);
        let Workspace {
            rows,
            reversed,
            gradient,
        } = self.workspace;
        let mut total = 0.0;
        for (meeting, &accepted) in plan.meetings.iter().zip(self.acceptance) {
            let Some(label) = meeting.is_seen else {
                continue;
            };
            let right = if label { accepted } else { 1.0 - accepted };
            let (loss, derivative) = self
                .objective
                .loss_and_derivative(right, activations.head.outputs);
            total += f64::from(loss);
            let derivative = if label { derivative } else { -derivative } * self.share;
            let [prefix, suffix] = meeting.nodes;
            add_scaled(simd, rows, prefix as usize + 1, derivative, suffix as usize);
            add_scaled(simd, rows, suffix as usize + 1, derivative, prefix as usize);
        }

        for group in plan.groups.iter().rev() {
            let links = plan.links[group.links.clone()].iter();
            reversed.clear();
            reversed.extend(links.map(|&link| Link {
                from: link.to + 1,
                to: link.from + 1,
                ..link
            }));
            let matrices = activations.matrices(group.side == Side::Prefix);
            multiply(simd, rows, reversed, matrices, group.symbol);
        }

        for link in &plan.mixtures {
            let (from, to) = (link.from as usize, link.to as usize);
            add_scaled(simd, rows, from + 1, link.weight, to + 1);
        }
        gradient.reset(activations.output_rows().end);
        for (number, row) in activations.output_rows().enumerate() {
            let partials = rows.row(output_node(number) + 1);
            gradient.row_mut(row).copy_from_slice(partials);
        }
        for (symbol, links) in &plan.outer_groups {
            let links = &plan.outer_links[links.clone()];
            if plan.weighted {
                add_outer_products::<S, true>(simd, rows, links, gradient, *symbol);
            } else {
                add_outer_products::<S, false>(simd, rows, links, gradient, *symbol);
            }
        }
        total
    }
}
