//! The fused CPU kernel.

#![allow(unsafe_code)]

mod batch;
mod dispatch;
mod lanes;
mod parameters;
mod passes;
mod plan;
mod products;
mod range;
mod rows;
mod vectors;

use deepdfa_datasets::Traces;
use deepdfa_learner::{LearnError, Run};
use rayon::prelude::*;

pub use lanes::{LaneExample, Lanes};

use crate::head::Head;
use crate::{Engine, Step, Weights};
pub use batch::{FusedBatch, Layout};
pub use dispatch::InstructionSet;
use parameters::{Activate, Activations, Descend, Moments};
use passes::{Backward, Forward, Workspace};
use plan::Plan;
use rows::Rows;

/// The model on fused vector code. Its methods fail only when a run is interrupted.
pub struct Fused {
    instructions: InstructionSet,
    layout: Layout,
    logits: Rows,
    moments: Moments,
    activations: Activations,
    gradient: Rows,
    workspaces: Vec<Workspace>,
    loss: f64,
}

impl Fused {
    /// Starts from these weights, on the fastest instructions.
    pub fn new(weights: &Weights) -> Self {
        let logits = parameters::padded(weights);
        Self {
            instructions: InstructionSet::best(),
            layout: Layout::default(),
            moments: Moments::for_logits(&logits),
            activations: Activations::for_logits(weights.head, &logits),
            gradient: Rows::zeroed(0, weights.states()),
            workspaces: Vec::new(),
            loss: 0.0,
            logits,
        }
    }

    /// Uses these instructions instead.
    pub fn with_instructions(self, instructions: InstructionSet) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// Arranges batches this way instead.
    pub fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// An upper estimate of the bytes needed to train this many states on these traces.
    pub fn memory(traces: &Traces, states: usize, layout: Layout) -> usize {
        let (symbols, steps) = (traces.alphabet().len(), traces.symbol_count());
        let lengths = (0..traces.len()).map(|index| traces.word(index).len());
        let (longest, threads) = (lengths.max().unwrap_or(0), layout.most_threads());
        // Each row of outputs past the first is also a node, with two rows, on every thread.
        let table = (symbols * states + 3 * Head::of(traces).rows().max(1) - 2)
            .saturating_mul(Rows::stride_for(states) * size_of::<f32>());
        let rows = (threads * batch::workspace_bytes(states, steps, longest))
            .min(batch::workspace_bytes(states, 0, 0) * (steps + 2));
        // A meeting is as large as a link.
        let meetings = if traces.kind().is_stepwise() {
            steps
        } else {
            0
        };
        // Mixing outputs takes one more node at each step, and one more link for each symbol.
        let mixes = usize::from(Head::of(traces).mixes_rows(traces));
        let links = meetings + (2 + mixes) * steps * if traces.has_beliefs() { symbols } else { 1 };
        table
            .saturating_mul(7 + threads)
            .saturating_add((1 + mixes) * rows + links * size_of::<products::Link>())
    }

    fn activate(&mut self, temperature: f32, threads: usize) {
        self.instructions.run(Activate {
            logits: &self.logits,
            temperature,
            activations: &mut self.activations,
        });
        while self.workspaces.len() < threads {
            self.workspaces.push(Workspace::new(self.logits.width()));
        }
    }

    /// Leaves the mean loss's scaled gradient by the probabilities, and returns the summed loss.
    fn both_passes(
        &mut self,
        batch: &FusedBatch,
        step: &Step,
        run: &Run<'_>,
    ) -> Result<f64, LearnError> {
        let threads = match self.layout.most_threads().min(batch.shards.len()) {
            1 => 1,
            most => most.min(rayon::current_num_threads()),
        };
        self.activate(step.temperature, threads);
        let (instructions, activations) = (self.instructions, &self.activations);
        let (workspaces, gradient) = (&mut self.workspaces, &mut self.gradient);
        let share = range::GRADIENT_SCALE / batch.observations.max(1) as f32;
        let passes = |(plan, workspace): (&Plan, &mut Workspace)| {
            let acceptance = &instructions.run(Forward {
                plan,
                activations,
                workspace,
            });
            instructions.run(Backward {
                plan,
                activations,
                workspace,
                acceptance,
                objective: step.objective,
                share,
            })
        };

        let mut total = 0.0;
        for (wave, plans) in batch.shards.chunks(threads).enumerate() {
            // On a wide alphabet, all the waves of a batch take many seconds.
            run.check()?;
            let losses: Vec<_> = match plans {
                [plan] => vec![passes((plan, &mut workspaces[0]))],
                _ => plans
                    .par_iter()
                    .zip(workspaces.par_iter_mut())
                    .map(passes)
                    .collect(),
            };
            for (slot, (loss, workspace)) in losses.iter().zip(workspaces.iter_mut()).enumerate() {
                total += loss;
                if (wave, slot) == (0, 0) {
                    std::mem::swap(gradient, &mut workspace.gradient);
                } else {
                    let pairs = gradient.all_mut().iter_mut().zip(workspace.gradient.all());
                    pairs.for_each(|(sum, part)| *sum += part);
                }
            }
        }
        Ok(total)
    }
}

impl Engine for Fused {
    type Batch = FusedBatch;

    fn batch(&self, traces: &Traces, members: &[usize]) -> Result<FusedBatch, LearnError> {
        assert_eq!(
            Head::of(traces),
            self.activations.head,
            "the kind differs, or an alphabet has another size"
        );
        Ok(FusedBatch::new(traces, members, self.layout))
    }

    fn acceptance(&mut self, batch: &FusedBatch, temperature: f32) -> Result<Vec<f32>, LearnError> {
        self.activate(temperature, 1);
        let forward = |plan| {
            self.instructions.run(Forward {
                plan,
                activations: &self.activations,
                workspace: &mut self.workspaces[0],
            })
        };
        // So little may be only what the least probability let through.
        let leak = range::LEAST_PROBABILITY.sqrt();
        let shown = |p: f32| if p < leak { 0.0 } else { p };
        Ok(batch.shards.iter().flat_map(forward).map(shown).collect())
    }

    fn gradient(&mut self, batch: &FusedBatch, step: &Step) -> Result<(f64, Weights), LearnError> {
        let loss = self.both_passes(batch, step, &Run::new(0))? / batch.observations.max(1) as f64;
        self.instructions.run(Descend {
            gradient: &mut self.gradient,
            activations: &self.activations,
            step,
            update: None,
        });
        Ok((
            loss,
            parameters::unpadded(self.activations.head, &self.gradient),
        ))
    }

    fn step(&mut self, batch: &FusedBatch, step: &Step) -> Result<(), LearnError> {
        self.step_within(batch, step, &Run::new(0))
    }

    fn step_within(
        &mut self,
        batch: &FusedBatch,
        step: &Step,
        run: &Run<'_>,
    ) -> Result<(), LearnError> {
        self.loss += self.both_passes(batch, step, run)?;
        let update = Some((&mut self.logits, &mut self.moments));
        self.instructions.run(Descend {
            gradient: &mut self.gradient,
            activations: &self.activations,
            step,
            update,
        });
        Ok(())
    }

    fn take_loss(&mut self) -> Result<f64, LearnError> {
        Ok(std::mem::take(&mut self.loss))
    }

    fn weights(&self) -> Result<Weights, LearnError> {
        Ok(parameters::unpadded(self.activations.head, &self.logits))
    }
}

#[cfg(test)]
mod tests {
    use deepdfa_automata::Tomita;
    use deepdfa_datasets::sample_by_length;
    use deepdfa_learner::Run;

    use super::*;

    #[test]
    fn a_sharp_softmax_makes_no_subnormal() {
        let rng = &mut Run::new(0).rng(0);
        let traces = sample_by_length(&Tomita::new(4).unwrap().dfa(), 0..=40, 30, rng).unwrap();
        let mut engine = Fused::new(&Weights::random(2, 19, 30.0, rng));
        let batch = engine.batch(&traces, &Vec::from_iter(0..30)).unwrap();
        let step = Step {
            beta2: 0.9,
            ..Step::default()
        };
        for _ in 0..1000 {
            engine.step(&batch, &step).unwrap();
            let Moments {
                mean, mean_square, ..
            } = &engine.moments;
            let passes = engine.workspaces.iter().map(|workspace| &workspace.rows);
            for rows in passes.chain([&engine.gradient, mean, mean_square]) {
                assert!(!rows.all().iter().any(|value| value.is_subnormal()));
            }
        }
    }
}
